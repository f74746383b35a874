//! Brings the index up to date before a question: by the watcher's word, or by a sweep of the tree.

use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;

use super::{Session, Sweeping};
use crate::base::cancel;
use crate::base::mutex::locked;
use crate::index::locks::lock::{Lock, Purpose};
use crate::index::plan::Plan;
use crate::index::tree_cache::TreeCache;
use crate::index::update::UpdateState;
use crate::index::watch::barrier;
use crate::index::watch::barrier::Backlog;
use crate::index::{DocumentChange, Progress, UpdateRequest, reason_to_rebuild};
use crate::project::{Delivery, RelativePath, Skipped};
use crate::store::Store;

/// A sweep of this many files takes about 0.3 s.
const MOST_FILES_TO_SWEEP: u64 = 40_000;
/// A sweep of this many takes about 20 ms.
pub const MOST_FILES_FOR_A_GLANCE: u64 = 2000;
const SLOW_SWEEP: Duration = Duration::from_secs(1);

/// How the index stands to the tree.
#[derive(Debug, Default, Clone)]
pub struct Freshness {
    /// Changed, but not yet in the index.
    pub unwritten: Vec<RelativePath>,
    pub unwritten_documents: Vec<DocumentChange>,
    /// All that a sweep skipped, if it could not write that to the index.
    pub unwritten_skipped: Option<Vec<Skipped>>,
    /// Only the sources were compared with the tree. A question that needs the other files compares those itself.
    pub is_of_sources_only: bool,
    pub gap: Option<Gap>,
}

/// Why newer code may be missing from an answer. The files that it mentions are current all the same.
#[derive(Debug, Clone)]
pub enum Gap {
    /// Only file events vouch for the index, on a system where they can be late or absent.
    UnsureEvents { last_check: Option<SystemTime> },
    /// No watcher vouches for it, and the tree is too large or slow to compare now.
    Unchecked { last_check: Option<SystemTime> },
    /// So many files have changed that they are not parsed for one question, and they cannot be written.
    Unwritten { files: usize, cause: String },
}

impl From<Gap> for Freshness {
    fn from(gap: Gap) -> Self {
        Self { gap: Some(gap), ..Self::default() }
    }
}

impl From<Backlog> for Freshness {
    fn from(backlog: Backlog) -> Self {
        match backlog {
            Backlog::Few(paths) => Self { unwritten: paths, ..Self::default() },
            Backlog::Many { files, cause } => Gap::Unwritten { files, cause }.into(),
        }
    }
}

#[derive(Default)]
pub struct Sweep {
    /// When it began, and what it found.
    outcome: Option<(Instant, Freshness)>,
    none_before: Option<Instant>,
}

impl Session {
    pub(super) fn freshen(&self, slot: &mut Option<Store>) -> Result<Freshness> {
        let (freshness, project) = (self.compare(slot)?, &self.project);
        let store = project.current_store(slot)?;
        if !store.is_shared()
            && !store.summary()?.stale.is_empty()
            && let Ok(lock) = Lock::at_once(&project.folder, Purpose::Update)
        {
            // What cannot be written, the snapshot derives for itself.
            let _ = project.settle(&lock, slot, false, &self.progress);
            project.release(lock);
        }
        Ok(freshness)
    }

    fn compare(&self, slot: &mut Option<Store>) -> Result<Freshness> {
        let project = &self.project;
        let vouched = barrier::pass(&project.folder)?;
        if self.sweeping == Sweeping::Never {
            return Ok(vouched.map(|(backlog, _)| backlog.into()).unwrap_or_default());
        }
        let Some((backlog, delivery)) = vouched else {
            let unchecked = || Gap::Unchecked { last_check: project.last_check() }.into();
            return Ok(self.sweep_up_to(MOST_FILES_TO_SWEEP, slot)?.unwrap_or_else(unchecked));
        };
        let mut freshness = Freshness::from(backlog);
        if delivery == Delivery::Partial
            && let Some(swept) = self.sweep_up_to(MOST_FILES_FOR_A_GLANCE, slot)?
        {
            return Ok(swept);
        }
        if delivery != Delivery::Prompt {
            freshness.gap.get_or_insert(Gap::UnsureEvents { last_check: project.last_check() });
        }
        Ok(freshness)
    }

    /// Before saying that there is no such thing, it is worth looking for new code. Nothing if
    /// that would not close the gap, or would take too long.
    pub(super) fn sweep_after_miss(
        &self,
        gap: &Gap,
        slot: &mut Option<Store>,
    ) -> Result<Option<Freshness>> {
        match (gap, self.sweeping) {
            (Gap::Unwritten { .. }, _) => Ok(None),
            (_, Sweeping::Patiently) => self.sweep(slot, false, &mut None).map(Some),
            (Gap::UnsureEvents { .. }, _) => self.sweep_up_to(MOST_FILES_TO_SWEEP, slot),
            (Gap::Unchecked { .. }, _) => Ok(None),
        }
    }

    /// Nothing if the tree has more files, or has proved slow.
    fn sweep_up_to(&self, most_files: u64, slot: &mut Option<Store>) -> Result<Option<Freshness>> {
        if self.project.current_store(slot)?.summary()?.counts.files > most_files {
            return Ok(None);
        }
        let (asked, mut last) = (Instant::now(), locked(&self.last_sweep));
        // A sweep that began after the question was asked has seen all that it must.
        if let Some((_, freshness)) = last.outcome.as_ref().filter(|(began, _)| *began > asked) {
            return Ok(Some(freshness.clone()));
        }
        let began = Instant::now();
        if Some(began) < last.none_before {
            return Ok(None);
        }
        let freshness = self.sweep(slot, true, &mut last.none_before)?;
        last.outcome = Some((began, freshness.clone()));
        Ok(Some(freshness))
    }

    fn sweep(
        &self,
        slot: &mut Option<Store>,
        sources_only: bool,
        none_before: &mut Option<Instant>,
    ) -> Result<Freshness> {
        cancel::check()?;
        let project = &self.project;
        let (store, start) = (project.current_store(slot)?, Instant::now());
        let request = UpdateRequest { sources_only, ..UpdateRequest::default() };
        let (plan, ..) = store.snapshot(|| project.plan_update(store, &request, &()))?;
        let has_changes = plan.changed_paths().next().is_some()
            || !plan.documents.is_empty()
            || !plan.others.is_empty();
        if start.elapsed() > SLOW_SWEEP && !has_changes && plan.restamped.is_empty() {
            // As on a network drive.
            *none_before = Some(Instant::now() + start.elapsed() * 10);
        }
        // A few touched files are cheaper to hash again each time than to write.
        if !has_changes
            && plan.build_settings.is_none()
            && plan.restamped.len() < 16
            && plan.has_same_skipped(store)?
        {
            return Ok(Freshness { is_of_sources_only: sources_only, ..Freshness::default() });
        }
        match self.write_changes(slot) {
            Ok(()) => Ok(Freshness::default()),
            Err(error) if reason_to_rebuild(&error).is_some() => Err(error),
            Err(cause) => Ok(unwritten(plan, &cause)),
        }
    }

    fn write_changes(&self, slot: &mut Option<Store>) -> Result<()> {
        let lock = Lock::at_once(&self.project.folder, Purpose::Update)?;
        let mut state = UpdateState {
            store: slot,
            trees: &mut TreeCache::default(),
            observer: &(),
            progress: &Progress::default(),
        };
        let updated = self.project.update_holding(&lock, &UpdateRequest::default(), &mut state);
        self.project.release(lock);
        updated.map(drop)
    }
}

fn unwritten(plan: Plan, cause: &anyhow::Error) -> Freshness {
    let freshness = Freshness::from(Backlog::of(&plan, &format!("{cause:#}")));
    Freshness {
        unwritten_skipped: Some(plan.sorted_skipped()),
        unwritten_documents: plan.documents,
        is_of_sources_only: true,
        ..freshness
    }
}
