//! The same project in the repository's other work trees, and an index that starts from one of theirs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::locks::lock::{Lock, PATIENCE, Purpose};
use super::tree_cache::TreeCache;
use super::{Progress, Project, UpdateRequest};
use crate::base::notice::notice;
use crate::project::{Checkout, OptionChanges, Root, Twins};
use crate::store::{IndexFolder, Store};

/// Hashing this many files is as quick as asking git which of them differ.
const MOST_FILES_TO_HASH: u64 = 2000;

/// A project, and the top of the work tree that it lies in.
pub struct Sibling {
    pub top: PathBuf,
    pub project: Project,
}

impl Sibling {
    /// Its index is in the default place.
    pub fn at(top: PathBuf, below_top: &Path, jobs: usize) -> Option<Self> {
        // On another branch that folder may be a link, which could lead anywhere.
        let root = Root::open(&top.join(below_top)).ok();
        let root = root.filter(|root| root.path().starts_with(&top))?;
        Some(Self { project: Project::new(root, None, jobs).ok()?, top })
    }
}

impl Project {
    pub fn siblings(&self) -> Vec<Sibling> {
        let Some(checkout) = Checkout::around(self.root.path()) else { return Vec::new() };
        let Ok(below_top) = self.root.path().strip_prefix(&checkout.top) else { return Vec::new() };
        let tops = checkout.siblings().into_iter();
        tops.filter_map(|top| Sibling::at(top, below_top, self.jobs)).collect()
    }

    /// Makes the first index, with the options of a sibling's and as a copy of it, if there is one.
    /// `known` is a sibling's index that may not be in the default place.
    pub(super) fn first_build(
        &self,
        lock: &Lock,
        reason: &str,
        known: Option<&IndexFolder>,
        changes: &OptionChanges,
        progress: &Progress,
    ) -> Result<()> {
        let siblings = self.siblings().into_iter().map(|it| it.project.folder);
        let folders: Vec<IndexFolder> = known.cloned().into_iter().chain(siblings).collect();
        // The one that changed last is likely to be the closest.
        let stores = folders.iter().filter_map(|folder| folder.open().ok());
        let source = stores.max_by_key(|store| store.summary().map_or(0, |it| it.written));
        if let Some(source) = &source {
            match self.start_from(lock, source, changes, progress) {
                Ok(true) => return Ok(()),
                Ok(false) => {}
                Err(error) => notice(format!("cannot start from another work tree: {error:#}")),
            }
        }
        // An index in an older format still tells its options.
        let outdated = || folders.iter().find_map(|folder| folder.pointer().ok());
        let pointer = source.map(|store| store.pointer).or_else(outdated).unwrap_or_default();
        let options = changes.applied_to(&pointer.options).into();
        self.rebuild(lock, reason, &options, progress)
    }

    /// Without them, as when git cannot be run, every file is compared by its hash.
    fn twins_in(&self, source: &Store) -> Result<Option<Twins>> {
        if source.summary()?.counts.files <= MOST_FILES_TO_HASH {
            return Ok(None);
        }
        Ok(Root::open(&source.pointer.root).and_then(|other| Twins::of(&self.root, &other)).ok())
    }

    /// Returns false if so much differs that a build is quicker.
    fn start_from(
        &self,
        lock: &Lock,
        source: &Store,
        changes: &OptionChanges,
        progress: &Progress,
    ) -> Result<bool> {
        let building = Lock::acquire(&self.folder, Purpose::Build, PATIENCE)?;
        let twins = self.twins_in(source)?.map(Arc::new);
        let request = UpdateRequest { options: changes.clone(), twins, ..UpdateRequest::default() };
        // The plan holds for the copy only if both are made from one state.
        let planned = source.snapshot(|| -> Result<_> {
            let (plan, report, options) = self.plan_update(source, &request, &())?;
            if report.is_build_better(&source.summary()?, &options) {
                return Ok(None);
            }
            Ok(Some((source.copy_into(&self.folder)?, plan, report, options)))
        })?;
        let Some((copy, plan, mut report, options)) = planned else { return Ok(false) };
        notice(format!(
            "there is no index of {} yet; starting from that of {}, where {} of {} files differ",
            self.root.path().display(),
            source.pointer.root.display(),
            report.change_count(),
            report.change_count() + report.unchanged,
        ));
        plan.warnings.iter().for_each(notice);
        self.apply(&copy.store, plan, &options, &mut TreeCache::default(), progress, &mut report)?;
        copy.publish()?;
        drop(building);
        self.settle(lock, &mut None, false, progress)?;
        self.write_snapshots(&self.folder.open()?)?;
        self.note_check();
        Ok(true)
    }
}
