//! Brings the index up to date before a question: by the watcher's word, or by a sweep of the tree.

use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;

use super::{Session, Sweeping};
use crate::index::lock::{Lock, Purpose};
use crate::index::tree_cache::TreeCache;
use crate::index::update::Means;
use crate::index::{
    DocumentChange, Progress, UpdateRequest, barrier, locked, notice, reason_to_rebuild,
};
use crate::project::RelativePath;
use crate::store::Store;

/// A sweep of this many files takes about 0.3 s.
const MOST_FILES_TO_SWEEP: u64 = 40_000;
/// How many changed files are parsed for one question when the index cannot be written.
pub const MOST_UNWRITTEN_FILES: usize = 200;
const SLOW_SWEEP: Duration = Duration::from_secs(1);

/// How the index stands to the tree.
#[derive(Debug, Default, Clone)]
pub struct Freshness {
    /// Changed, but not yet in the index.
    pub unwritten: Vec<RelativePath>,
    pub unwritten_documents: Vec<DocumentChange>,
    /// Set when the tree could not be checked now; holds the time of the last check, if known.
    pub unchecked_since: Option<Option<SystemTime>>,
}

#[derive(Default)]
pub struct Sweep {
    /// When it began, and what it found.
    outcome: Option<(Instant, Freshness)>,
    none_before: Option<Instant>,
}

impl Session {
    /// Compares the whole tree with the index, however large. Returns false if that cannot be written just now.
    pub fn catch_up(&self) -> Result<bool> {
        self.write_changes(&mut None)
    }

    pub(super) fn freshen(&self, slot: &mut Option<Store>) -> Result<Freshness> {
        let project = &self.project;
        let vouched = barrier::pass(&project.folder);
        if vouched.is_some() || self.sweeping == Sweeping::Never {
            return Ok(Freshness {
                unwritten: vouched.unwrap_or_default(),
                ..Freshness::default()
            });
        }
        let (asked, mut last) = (Instant::now(), locked(&self.last_sweep));
        // A sweep that began after the question was asked has seen all that it must.
        if let Some((_, freshness)) = last.outcome.as_ref().filter(|(began, _)| *began > asked) {
            return Ok(freshness.clone());
        }
        let (began, freshness) = (Instant::now(), self.sweep(slot, &mut last.none_before)?);
        last.outcome = Some((began, freshness.clone()));
        Ok(freshness)
    }

    fn sweep(
        &self,
        slot: &mut Option<Store>,
        none_before: &mut Option<Instant>,
    ) -> Result<Freshness> {
        let project = &self.project;
        let unchecked =
            || Freshness { unchecked_since: Some(project.last_check()), ..Freshness::default() };
        let (store, start) = (project.current_store(slot)?, Instant::now());
        if Some(start) < *none_before || store.summary()?.counts.files > MOST_FILES_TO_SWEEP {
            return Ok(unchecked());
        }
        let (plan, ..) =
            store.snapshot(|| project.plan_update(store, &UpdateRequest::default(), &()))?;
        let changed: Vec<RelativePath> = plan.changed_paths().cloned().collect();
        if start.elapsed() > SLOW_SWEEP && changed.is_empty() && plan.restamped.is_empty() {
            // As on a network drive.
            *none_before = Some(Instant::now() + start.elapsed() * 10);
        }
        // A few touched files are cheaper to hash again each time than to write.
        if changed.is_empty() && plan.documents.is_empty() && plan.restamped.len() < 16
            || self.write_changes(slot)?
        {
            return Ok(Freshness::default());
        }
        Ok(if changed.len() <= MOST_UNWRITTEN_FILES {
            Freshness {
                unwritten: changed,
                unwritten_documents: plan.documents,
                unchecked_since: None,
            }
        } else {
            unchecked()
        })
    }

    /// Returns false if the index cannot be written just now.
    fn write_changes(&self, slot: &mut Option<Store>) -> Result<bool> {
        let Ok(Some(lock)) = Lock::acquire(&self.project.folder, Purpose::Update, Duration::ZERO)
        else {
            return Ok(false);
        };
        let mut means = Means {
            store: slot,
            trees: &mut TreeCache::default(),
            observer: &(),
            progress: &Progress::default(),
        };
        let updated = self.project.update_holding(&lock, &UpdateRequest::default(), &mut means);
        self.project.release(lock);
        match updated {
            Err(error) if reason_to_rebuild(&error).is_some() => Err(error),
            updated => Ok(updated.inspect_err(|error| notice(format!("{error:#}"))).is_ok()),
        }
    }
}
