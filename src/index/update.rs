//! Brings the index up to date by rewriting only the files that changed.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use serde::Serialize;

use super::derivation::READS_IN_HASTE;
use super::locks::lock::Lock;
use super::plan::{Plan, UpdateScope, outermost};
use super::tree_cache::TreeCache;
use super::{Progress, Project, Scanned, Stopwatch, Timing, pipeline, reason_to_rebuild};
use crate::base::files::replace_file;
use crate::base::notice::notice;
use crate::derive::{Indexed, Library};
use crate::project::{
    BuildOptions, BuildSettings, Discovery, Observer, OptionChanges, RelativePath, SettingsInputs,
    SettingsNote, SourceFile, Twins,
};
use crate::store::{FileRecord, Pointer, ReadTransaction, Stale, Store, Summary};
use crate::syntax::text::grams::CommonGrams;
use crate::syntax::{Reader, Reuse};

/// Up to this many files are parsed on the calling thread, where their trees can be kept.
pub(super) const FEW_FILES: usize = 16;
/// Its modification time says when the whole tree was last compared with the index.
pub(super) const LAST_CHECK_FILE: &str = "last-check";

#[derive(Debug, Clone, Default)]
pub struct UpdateRequest {
    pub scope: UpdateScope,
    pub options: OptionChanges,
    /// New files are not looked for.
    pub known_files_only: bool,
    /// Files that are not sources are not compared. There may be far more of them, and few questions need them.
    pub sources_only: bool,
    pub force: bool,
    pub dry_run: bool,
    /// What the changes mean for many other files is left to the next writer or question.
    pub is_hasty: bool,
    /// For an index that was made from another work tree.
    pub twins: Option<Arc<Twins>>,
}

impl UpdateRequest {
    pub fn of(paths: Vec<RelativePath>) -> Self {
        Self { scope: UpdateScope::Paths(paths), is_hasty: true, ..Self::default() }
    }
}

/// What a long-lived caller keeps between updates.
pub(super) struct UpdateState<'a> {
    pub store: &'a mut Option<Store>,
    pub trees: &'a mut TreeCache,
    pub observer: &'a dyn Observer,
    pub progress: &'a Progress,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UpdateReport {
    pub root: PathBuf,
    pub index_root: PathBuf,
    pub dry_run: bool,
    pub force: bool,
    pub known_files_only: bool,
    /// The index was damaged or outdated, and was built anew.
    pub state_initialized: bool,
    #[serde(serialize_with = "as_count")]
    pub added: Vec<RelativePath>,
    #[serde(serialize_with = "as_count")]
    pub modified: Vec<RelativePath>,
    #[serde(serialize_with = "as_count")]
    pub deleted: Vec<RelativePath>,
    pub unchanged: usize,
    pub files: u64,
    pub symbols: u64,
    pub names: u64,
    pub data: u64,
    pub data_names: u64,
    pub modules: u64,
    pub diagnostics: u64,
    pub total_code_lines: u64,
    pub total_tokens: u64,
    pub incremental_aggregation_timings: Vec<Timing>,
    pub structural_unchanged: bool,
    pub trees_reused: usize,
    #[serde(skip)]
    pub changed_documents: usize,
}

fn as_count<S: serde::Serializer>(
    paths: &[RelativePath],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.serialize_u64(paths.len() as u64)
}

impl UpdateReport {
    pub fn change_count(&self) -> usize {
        self.added.len() + self.modified.len() + self.deleted.len()
    }

    pub fn log(&self) {
        if self.change_count() > 0 {
            let (added, modified, deleted) =
                (self.added.len(), self.modified.len(), self.deleted.len());
            notice(format!(
                "updated: {added} added, {modified} modified ({} by edit), {deleted} deleted",
                self.trees_reused
            ));
        }
    }

    /// Whether to build anew with `options`, and not to edit the index that `summary` describes.
    pub(super) fn is_build_better(&self, summary: &Summary, options: &BuildOptions) -> bool {
        // Replacing a file rewrites the postings of its names, which a full build writes only once.
        let is_most_of_it = self.change_count() > (summary.counts.files as usize / 8).max(1000);
        is_most_of_it && !self.known_files_only
            || options.case_insensitive_paths != summary.options.case_insensitive_paths
    }

    fn set_totals(&mut self, summary: &Summary) {
        let counts = summary.counts;
        (self.files, self.symbols, self.names, self.data) =
            (counts.files, counts.symbols, counts.names, counts.data);
        (self.data_names, self.modules, self.diagnostics) =
            (counts.data_names, counts.modules, counts.diagnostics);
        (self.total_code_lines, self.total_tokens) = (summary.lines, summary.tokens);
    }
}

impl Project {
    /// Waits for the write lock. Rebuilds an index that is damaged or outdated.
    pub fn update(&self, request: &UpdateRequest, progress: &Progress) -> Result<UpdateReport> {
        let mut state = UpdateState {
            store: &mut None,
            trees: &mut TreeCache::default(),
            observer: &(),
            progress,
        };
        if request.dry_run {
            return Ok(self.plan_update(&self.folder.open()?, request, &())?.1);
        } else if let Err(error) = self.folder.pointer()
            && !error.needs_rebuild()
        {
            self.ensure_not_stashed()?;
            return Err(error.into());
        }
        let lock = Lock::for_writing(&self.folder)?;
        let mut report = self.update_or_rebuild(&lock, request, &mut state);
        if let (Ok(_), Some(store), false) =
            (&report, &state.store, matches!(request.scope, UpdateScope::Paths(_)))
        {
            report = self.write_snapshots(store).and(report);
        }
        self.release(lock);
        report
    }

    pub(super) fn update_or_rebuild(
        &self,
        lock: &Lock,
        request: &UpdateRequest,
        state: &mut UpdateState,
    ) -> Result<UpdateReport> {
        let mut attempt = || {
            if matches!(request.scope, UpdateScope::Everything) && state.store.is_none() {
                self.current_store(state.store)?.verify()?;
            }
            self.update_holding(lock, request, state)
        };
        let error = match attempt() {
            Ok(report) => return Ok(report),
            Err(error) => error,
        };
        *state.store = None;
        self.rebuild(
            lock,
            &reason_to_rebuild(&error).ok_or(error)?,
            &request.options,
            state.progress,
        )?;
        let again = UpdateRequest { force: false, ..request.clone() };
        Ok(UpdateReport {
            state_initialized: true,
            force: request.force,
            ..self.update_holding(lock, &again, state)?
        })
    }

    pub(super) fn rebuild(
        &self,
        lock: &Lock,
        reason: &str,
        changes: &OptionChanges,
        progress: &Progress,
    ) -> Result<()> {
        notice(format!("{reason}; building it from {}", self.root.path().display()));
        self.build_holding(lock, &changes.applied_to(&self.folder.remembered().options), progress)
            .map(drop)
    }

    pub(super) fn update_holding(
        &self,
        lock: &Lock,
        request: &UpdateRequest,
        state: &mut UpdateState,
    ) -> Result<UpdateReport> {
        let mut stopwatch = Stopwatch::start();
        let mut store = self.current_store(state.store)?;
        if store.is_shared() {
            store.copy_into(&self.folder)?.publish()?;
            store = self.current_store(state.store)?;
        }
        let (plan, mut report, options) = self.plan_update(store, request, state.observer)?;
        plan.warnings.iter().for_each(notice);
        stopwatch.lap("compare");
        let summary = store.summary()?;
        let is_whole =
            matches!(request.scope, UpdateScope::Everything) && !request.known_files_only;
        if report.is_build_better(&summary, &options)
            || is_whole && request.force
            || summary.is_worn() && !request.is_hasty && !request.known_files_only
        {
            self.build_holding(lock, &options, state.progress)?;
        } else {
            self.apply(store, plan, &options, state.trees, state.progress, &mut report)?;
            report.structural_unchanged &= !is_whole;
            let pointer =
                Pointer { root: self.root.path().into(), options, ..store.pointer.clone() };
            if pointer != store.pointer {
                self.folder.point_to(&pointer)?;
            }
            self.settle(lock, state.store, request.is_hasty, state.progress)?;
            if !request.is_hasty {
                super::includes::renew_if_outdated(self.current_store(state.store)?)?;
            }
        }
        if is_whole {
            self.note_check();
        }
        stopwatch.lap("apply");
        report.incremental_aggregation_timings.extend(stopwatch.timings);
        report.set_totals(&self.current_store(state.store)?.summary()?);
        Ok(report)
    }

    /// The store in `slot`, opened again if a build has replaced it.
    pub(super) fn current_store<'a>(&self, slot: &'a mut Option<Store>) -> Result<&'a Store> {
        let pointer = self.folder.pointer()?;
        let store = slot
            .take()
            .filter(|store| store.follows(&pointer))
            .map_or_else(|| self.open_store(), Ok)?;
        Ok(slot.insert(store))
    }

    pub(super) fn open_store(&self) -> crate::store::Result<Store> {
        self.folder
            .open()
            .inspect(|store| drop(self.root.mount(&store.pointer.options.further_roots)))
    }

    /// The settings to discover with, and with a note of them if they are not those of the index.
    fn settings_for(
        &self,
        store: &Store,
        discovery: &Discovery,
        scope: &UpdateScope,
        observer: &dyn Observer,
    ) -> Result<(Arc<BuildSettings>, Option<SettingsNote>)> {
        let is_whole = match scope {
            UpdateScope::Everything => true,
            UpdateScope::Paths(paths) => outermost(paths).iter().any(RelativePath::is_root),
        };
        let note = store.summary()?.build_settings;
        let stored = || store.build_settings().unwrap_or_default();
        let is_current = |inputs: &SettingsInputs| {
            inputs.gave(&note) && note.has_responses_of(stored, &self.root, observer)
        };
        if let Some(inputs) =
            is_whole.then(|| discovery.settings_inputs()).filter(|it| !is_current(it))
        {
            let (settings, note) = inputs.load(&self.root);
            return Ok((Arc::new(settings), Some(note)));
        }
        // They may take long to load, and only say which new files belong.
        let is_known = |path: &RelativePath| {
            !Discovery::depends_on_contents(path.name())
                && store.file_at(path).is_ok_and(|it| it.is_some())
        };
        let are_needed = note.digest != 0
            && !matches!(scope, UpdateScope::Paths(paths) if paths.iter().all(is_known));
        Ok((if are_needed { store.build_settings()? } else { Arc::default() }, None))
    }

    pub(super) fn plan_update(
        &self,
        store: &Store,
        request: &UpdateRequest,
        observer: &dyn Observer,
    ) -> Result<(Plan, UpdateReport, BuildOptions)> {
        let options = request.options.applied_to(&store.pointer.options);
        // Other options can change which files belong, anywhere.
        let is_rediscovery =
            options != store.pointer.options && matches!(request.scope, UpdateScope::Paths(_));
        let scope = if is_rediscovery { &UpdateScope::Everything } else { &request.scope };
        let problems = self.root.mount(&options.further_roots);
        let mut discovery =
            Discovery::new(&self.root, &options).observed_by(observer).with_stamps();
        if !request.sources_only {
            discovery = discovery.with_other_files(self.folder.path());
        }
        let (settings, mut note) = self.settings_for(store, &discovery, scope, observer)?;
        let mut plan =
            self.plan(store, &discovery.with_build_settings(settings.clone()), scope, request)?;
        if note.is_none()
            && matches!(scope, UpdateScope::Everything)
            && plan.added.len() + plan.deleted.len() > 0
        {
            note = Some(store.summary()?.build_settings).filter(|it| it.database.is_some());
            note.iter_mut().for_each(|it| it.check_units(&settings, &self.root));
        }
        plan.warnings
            .extend(problems.into_iter().chain(note.iter().flat_map(SettingsNote::problems)));
        plan.build_settings = note.map(|note| (settings, note));
        let paths =
            |sources: &[SourceFile]| sources.iter().map(|source| source.path.clone()).collect();
        let report = UpdateReport {
            root: self.root.path().into(),
            index_root: self.folder.path().into(),
            dry_run: request.dry_run,
            force: request.force,
            known_files_only: request.known_files_only,
            added: paths(&plan.added),
            modified: paths(&plan.modified),
            deleted: plan.deleted.iter().map(|file| file.path.clone()).collect(),
            unchanged: plan.unchanged,
            changed_documents: plan.documents.len(),
            ..UpdateReport::default()
        };
        Ok((plan, report, options))
    }

    /// Carries out the plan in one transaction. Notes in `report` what the parsing took, and whether
    /// every record stayed as it was.
    pub(super) fn apply(
        &self,
        store: &Store,
        plan: Plan,
        options: &BuildOptions,
        trees: &mut TreeCache,
        progress: &Progress,
        report: &mut UpdateReport,
    ) -> Result<()> {
        let mut edit = store.edit()?;
        edit.set_origin(&self.root, options);
        if let Some((settings, note)) = plan.build_settings {
            edit.set_build_settings(&settings, note)?;
        }
        let mut is_same = plan.deleted.is_empty();
        plan.deleted.iter().try_for_each(|file| edit.remove(&file.path))?;
        plan.restamped.iter().try_for_each(|&(file, stamp)| edit.restamp(file, stamp))?;
        plan.documents
            .iter()
            .try_for_each(|it| edit.replace_document(it.old.as_ref(), it.new.as_ref()))?;
        edit.replace_skipped(&plan.walked, &plan.skipped)?;
        let has_texts = plan.added.len() + plan.modified.len() + plan.others.changed.len() > 0;
        let common = if has_texts { store.common_grams()? } else { CommonGrams::new(Vec::new()) };
        plan.others.gone.iter().try_for_each(|path| edit.replace_other(path, None))?;
        self.read_other_files(&plan.others.changed, &common, true, |file, record| {
            Ok(edit.replace_other(&file.path, record)?)
        })?;
        let sources = [plan.added, plan.modified].concat();
        progress.begin(sources.len());
        let mut write = |source: &SourceFile, record: Option<FileRecord>, is_derived: bool| {
            progress.advance();
            if !is_derived {
                edit.note_stale(Stale::File(source.path.clone()));
            }
            is_same &= match record {
                Some(record) => !edit.put(record)?,
                None => edit.remove(&source.path).map(|()| false)?,
            };
            Ok(())
        };
        if sources.len() > FEW_FILES {
            pipeline::parse_all(self, options, &common, &sources, |source, parsed| {
                let record = parsed.map(|(record, _)| record);
                let is_derived = record.as_ref().is_none_or(|it| it.cues.is_empty())
                    && store.hosts(source.path.name())?.is_empty();
                write(source, record, is_derived)
            })?;
        } else if !sources.is_empty() {
            let (mut slot, mut parsing) = (None, Duration::ZERO);
            // They are derived from the index as it was. What they change in it is noted, and settled afterwards.
            let (state, discovery) =
                (&ReadTransaction::begin(store.reopen()?)?, &Discovery::new(&self.root, options));
            let indexed = Indexed { root: &self.root, discovery, state, building: None };
            let library = Library::reading_at_most(&indexed, READS_IN_HASTE);
            for source in &sources {
                let reader = Reader::kept_in(&mut slot, source.reading.dialect.queries());
                let mut scanned =
                    Scanned::new(&self.root, source, self.root.read(&source.path), |text| {
                        let start = Instant::now();
                        let (facts, reuse) = trees.read(reader, source, text);
                        report.trees_reused += usize::from(reuse != Reuse::None);
                        parsing += start.elapsed();
                        facts
                    });
                let is_derived = scanned.as_mut().is_none_or(|it| it.derive(source, &library));
                library.check()?;
                write(
                    source,
                    scanned.map(|scanned| scanned.record(source, options, &common)),
                    is_derived,
                )?;
            }
            report.incremental_aggregation_timings.push(Timing::new("parse", parsing));
        }
        report.structural_unchanged = is_same && !sources.is_empty();
        Ok(edit.commit()?)
    }

    pub(super) fn note_check(&self) {
        // Losing it only makes a later reply name an earlier time.
        let _ = replace_file(&self.folder.file(LAST_CHECK_FILE), |file| {
            file.get_ref().set_modified(SystemTime::now())
        });
    }

    pub(super) fn last_check(&self) -> Option<SystemTime> {
        self.folder.file(LAST_CHECK_FILE).metadata().ok()?.modified().ok()
    }
}
