//! Compares the index with the tree and says what differs. Writes nothing.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use foldhash::HashMap;
use rayon::prelude::*;

use super::{OtherChanges, Project, UpdateRequest, read_document};
use crate::base::hash::sha256;
use crate::project::{
    BuildSettings, Discovered, Discovery, ReadError, RelativePath, SettingsNote, Skipped,
    SourceFile, Stamp,
};
use crate::store::{DocumentRow, FileId, FileRow, Stamps, Store};

/// Where to look for changes.
#[derive(Debug, Clone, Default)]
pub enum UpdateScope {
    #[default]
    Everything,
    /// Files or folders, which may be new or gone.
    Paths(Vec<RelativePath>),
}

/// Lists are in path order.
#[derive(Default)]
pub struct Plan {
    pub added: Vec<SourceFile>,
    pub modified: Vec<SourceFile>,
    pub deleted: Vec<FileRow>,
    /// Touched, but with the same bytes.
    pub restamped: Vec<(FileId, Stamp)>,
    pub unchanged: usize,
    /// In no order.
    pub documents: Vec<DocumentChange>,
    pub others: OtherChanges,
    /// The paths below which discovery ran, and what it skipped there.
    pub walked: Vec<RelativePath>,
    pub skipped: Vec<Skipped>,
    pub warnings: Vec<String>,
    /// If their inputs have changed.
    pub build_settings: Option<(Arc<BuildSettings>, SettingsNote)>,
    is_forced: bool,
}

/// Either side is absent for a file that comes or goes.
#[derive(Debug, Clone)]
pub struct DocumentChange {
    pub old: Option<DocumentRow>,
    pub new: Option<DocumentRow>,
}

impl Plan {
    pub fn changed_paths(&self) -> impl Iterator<Item = &RelativePath> {
        let sources = self.added.iter().chain(&self.modified).map(|source| &source.path);
        sources.chain(self.deleted.iter().map(|file| &file.path))
    }

    /// For a plan of the whole tree: whether the store already lists what it skips.
    pub fn has_same_skipped(&self, store: &Store) -> Result<bool> {
        Ok(store.skipped()? == self.sorted_skipped())
    }

    /// As the index lists them.
    pub fn sorted_skipped(&self) -> Vec<Skipped> {
        let mut skipped = self.skipped.clone();
        skipped.sort();
        skipped.dedup_by(|a, b| a.path == b.path);
        skipped
    }
}

enum Staleness {
    Same,
    Touched(Stamp),
    Modified,
    Gone,
}

/// A known file, and whether it must be read whatever its stamp says.
type Known = (SourceFile, FileRow, bool);

impl Project {
    pub(super) fn plan(
        &self,
        store: &Store,
        discovery: &Discovery,
        scope: &UpdateScope,
        request: &UpdateRequest,
    ) -> Result<Plan> {
        let UpdateRequest { known_files_only, force, .. } = *request;
        self.ensure_readable()?;
        let (mut plan, mut known) = (Plan { is_forced: force, ..Plan::default() }, Vec::new());
        match scope {
            UpdateScope::Everything if !known_files_only => {
                self.compare(store, discovery, &RelativePath::default(), &mut plan, &mut known)?
            }
            UpdateScope::Everything => {
                self.recheck_documents(store, &RelativePath::default(), &mut plan)?;
                let mut readings = HashMap::default();
                for file in store.files_within(&RelativePath::default())? {
                    let reading = readings
                        .entry(file.path.parent())
                        .or_insert_with(|| discovery.reading(&file.path, &mut plan.warnings));
                    known.push((
                        SourceFile { path: file.path.clone(), reading: reading.clone() },
                        file,
                        false,
                    ));
                }
            }
            UpdateScope::Paths(paths) => {
                let targets = paths.iter().filter_map(|path| self.root.link_target(path));
                for path in outermost(&paths.iter().cloned().chain(targets).collect::<Vec<_>>()) {
                    self.plan_path(store, discovery, path, &mut plan, &mut known)?;
                }
            }
        }
        plan.added.retain(|_| !known_files_only);
        plan.documents.retain(|change| change.old.is_some() || !known_files_only);
        let judge = |known: &Known| self.judge(known, request);
        // Starting the threads costs more than a few files do.
        let verdicts: Vec<Staleness> = if known.len() < 16 {
            known.iter().map(judge).collect()
        } else {
            known.par_iter().map(judge).collect()
        };
        for ((source, file, _), verdict) in known.into_iter().zip(verdicts) {
            plan.unchanged +=
                usize::from(matches!(verdict, Staleness::Same | Staleness::Touched(_)));
            match verdict {
                Staleness::Same => {}
                Staleness::Touched(stamp) => plan.restamped.push((file.id, stamp)),
                Staleness::Modified => plan.modified.push(source),
                Staleness::Gone => plan.deleted.push(file),
            }
        }
        plan.added.sort_by(|a, b| a.path.cmp(&b.path));
        plan.modified.sort_by(|a, b| a.path.cmp(&b.path));
        plan.deleted.sort_by(|a, b| a.path.cmp(&b.path));
        plan.warnings.sort();
        plan.warnings.dedup();
        Ok(plan)
    }

    /// Does work in proportion to the path, and runs git only for something new.
    fn plan_path(
        &self,
        store: &Store,
        discovery: &Discovery,
        path: RelativePath,
        plan: &mut Plan,
        known: &mut Vec<Known>,
    ) -> Result<()> {
        let metadata = std::fs::symlink_metadata(self.root.join(&path)).ok();
        // After a change of case, the old name may still lead to the file.
        let metadata = metadata.filter(|_| self.root.respelt(&path).is_none());
        let is_settled_file = metadata.as_ref().is_some_and(|metadata| metadata.is_file())
            && !Discovery::depends_on_contents(path.name());
        let is_known_other = || -> Result<bool> {
            let is_listed = store.other_files_within(&path)?.iter().any(|it| it.path == path);
            Ok(is_listed && !discovery.has_source_name(&path))
        };
        match (store.file_at(&path)?, metadata) {
            (_, Some(_)) if Discovery::has_document_name(&path) => {
                self.compare(store, discovery, &path, plan, known)?
            }
            (Some(file), _) if is_settled_file => {
                known.push((
                    SourceFile { reading: discovery.reading(&path, &mut plan.warnings), path },
                    file,
                    true,
                ));
            }
            (_, None) => {
                plan.deleted.extend(store.files_within(&path)?);
                self.recheck_documents(store, &path, plan)?;
                plan.others.add(&self.root, store, &path, Vec::new())?;
                plan.walked.push(path);
            }
            (None, _) if is_settled_file && is_known_other()? => {
                let reading = discovery.reading(&path, &mut plan.warnings);
                plan.others.changed.push(SourceFile { path, reading });
            }
            _ => self.compare(store, discovery, &path, plan, known)?,
        }
        Ok(())
    }

    fn judge(&self, (source, file, is_named): &Known, request: &UpdateRequest) -> Staleness {
        let is_outdated = request.force || source.reading.digest() != file.reading;
        if let (Some(twins), false) = (&request.twins, is_outdated)
            && let Some(stamp) = twins.stamp_if_same(&self.root, &source.path, file.stamp)
        {
            return Staleness::Touched(stamp);
        }
        let Some(stamp) = self.root.stamp(&source.path) else { return Staleness::Gone };
        if is_outdated {
            return Staleness::Modified;
        } else if stamp.vouches_for(file.stamp) && !(*is_named && file.hash.is_some()) {
            return Staleness::Same;
        }
        match self.root.read(&source.path) {
            Ok(contents) if file.hash != Some(sha256(&contents.bytes)) => Staleness::Modified,
            Ok(contents) if contents.stamp == file.stamp => Staleness::Same,
            Ok(contents) => Staleness::Touched(contents.stamp),
            Err(ReadError::Missing | ReadError::OutsideRoot) => Staleness::Gone,
            Err(ReadError::Other(_)) if file.hash.is_none() && file.stamp == Stamp::UNSETTLED => {
                Staleness::Same
            }
            Err(_) => Staleness::Modified,
        }
    }

    fn compare(
        &self,
        store: &Store,
        discovery: &Discovery,
        folder: &RelativePath,
        plan: &mut Plan,
        known: &mut Vec<Known>,
    ) -> Result<()> {
        // The index is read while the tree is walked.
        let (mut found, mut stored) = (Discovered::default(), Ok(Stamps::default()));
        if folder.is_root() {
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| found = discovery.find(folder));
                stored = store.stamps(folder);
            });
        } else {
            (found, stored) = (discovery.find(folder), store.stamps(folder));
        }
        let (Discovered { files, documents, others, mut skipped, mut warnings }, mut stored) =
            (found, stored?);
        if discovery.finds_other_files() {
            plan.others.add(&self.root, store, folder, others)?;
        }
        for (source, now) in files {
            match stored.take(&source.path) {
                Some((_, stamp, reading))
                    if !plan.is_forced
                        && now.is_some_and(|now| now.vouches_for(stamp))
                        && reading == source.reading.digest() =>
                {
                    plan.unchanged += 1
                }
                Some((id, ..)) => known.extend(store.file(id)?.map(|file| (source, file, false))),
                None => plan.added.push(source),
            }
        }
        for id in stored.rest() {
            plan.deleted.extend(store.file(id)?);
        }
        let mut stored: HashMap<RelativePath, DocumentRow> = store
            .documents_within(folder)?
            .into_iter()
            .map(|row| (row.path.clone(), row))
            .collect();
        plan.documents.extend(
            documents.iter().filter_map(|path| self.document_change(path, stored.remove(path))),
        );
        plan.documents
            .extend(stored.into_values().map(|old| DocumentChange { old: Some(old), new: None }));
        plan.walked.push(folder.clone());
        plan.skipped.append(&mut skipped);
        plan.warnings.append(&mut warnings);
        Ok(())
    }

    fn recheck_documents(&self, store: &Store, path: &RelativePath, plan: &mut Plan) -> Result<()> {
        let rows = store.documents_within(path)?.into_iter();
        plan.documents
            .extend(rows.filter_map(|row| self.document_change(&row.path.clone(), Some(row))));
        Ok(())
    }

    fn document_change(
        &self,
        path: &RelativePath,
        old: Option<DocumentRow>,
    ) -> Option<DocumentChange> {
        let stamps = old.as_ref().and_then(|old| Some((old.stamp, self.root.stamp(path)?)));
        if stamps.is_some_and(|(old, new)| new.vouches_for(old)) {
            return None;
        }
        let new = read_document(&self.root, path);
        (new != old).then_some(DocumentChange { old, new })
    }
}

/// Widens each path to all that a change of it can affect, and drops those inside others.
pub fn outermost(paths: &[RelativePath]) -> Vec<RelativePath> {
    let widened: BTreeSet<RelativePath> = paths
        .iter()
        .map(|path| Discovery::reach_of_change(path).unwrap_or_else(|| path.clone()))
        .collect();
    let is_inside_another =
        |path: &RelativePath| path.ancestors().any(|ancestor| widened.contains(&ancestor));
    widened.iter().filter(|path| !is_inside_another(path)).cloned().collect()
}
