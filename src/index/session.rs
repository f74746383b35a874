//! A reader's way to the index: builds it if it is missing, and makes it fresh before each question.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, anyhow, bail};

use super::lock::{Lock, Purpose};
use super::tree_cache::TreeCache;
use super::update::Means;
use super::{
    DocumentChange, Progress, Project, UpdateReport, UpdateRequest, WatchSettings, barrier, locked,
    notice, reason_to_rebuild,
};
use crate::project::{OptionChanges, RelativePath};
use crate::store::{Store, StoreError, Summary};

/// A sweep of this many files takes about 0.3 s.
const MOST_FILES_TO_SWEEP: u64 = 40_000;
/// How many changed files are parsed for one question when the index cannot be written.
pub(super) const MOST_UNWRITTEN_FILES: usize = 200;
/// A sweep of this many takes about 20 ms.
const MOST_FILES_FOR_A_GLANCE: u64 = 2000;
/// Clients allow a server 10 s to list its tools.
const GLANCE_PATIENCE: Duration = Duration::from_secs(2);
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

/// What to do before a question when no watcher vouches for the index.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sweeping {
    /// Compare the tree with the index, and build a missing index. A question waits this long for that.
    WhenQuick(Duration),
    /// Report on the index as it is.
    Never,
}

pub struct Session {
    pub project: Project,
    sweeping: Sweeping,
    options: OptionChanges,
    idle_stores: Mutex<Vec<Store>>,
    /// Also keeps two questions from sweeping at once.
    last_sweep: Mutex<Sweep>,
    last_served: Mutex<Option<Summary>>,
    pub progress: Progress,
    building: Mutex<Building>,
    build_ended: Condvar,
}

#[derive(Default)]
struct Sweep {
    /// When it began, and what it found.
    outcome: Option<(Instant, Freshness)>,
    none_before: Option<Instant>,
}

#[derive(Default)]
struct Building {
    is_running: bool,
    failure: Option<String>,
}

impl Session {
    pub fn new(project: Project, sweeping: Sweeping, options: OptionChanges) -> Arc<Self> {
        Arc::new(Self {
            project,
            sweeping,
            options,
            idle_stores: Mutex::default(),
            last_sweep: Mutex::default(),
            last_served: Mutex::default(),
            progress: Progress::default(),
            building: Mutex::default(),
            build_ended: Condvar::new(),
        })
    }

    /// Runs `question` on one fresh state of the index. If that proves damaged, rebuilds it and asks again.
    pub fn ask<T>(
        self: &Arc<Self>,
        question: impl Fn(&Store, Freshness) -> Result<T>,
    ) -> Result<T> {
        let patience = match self.sweeping {
            Sweeping::WhenQuick(patience) => patience,
            Sweeping::Never => Duration::MAX,
        };
        self.ask_within(patience, question)
    }

    /// The summary of the index, for a caller that must not be kept waiting. It is fresh if the
    /// tree is small, and absent while a missing index takes long to build.
    pub fn glance(self: &Arc<Self>) -> Option<Summary> {
        let is_large = |summary: &Summary| summary.counts.files > MOST_FILES_FOR_A_GLANCE;
        let fresh = || self.ask_within(GLANCE_PATIENCE, |store, _| Ok(store.summary()?)).ok();
        self.stored_summary().filter(is_large).or_else(fresh)
    }

    /// As the index stands, without a look at the tree.
    pub fn stored_summary(&self) -> Option<Summary> {
        let mut slot = locked(&self.idle_stores).pop();
        let summary = self.project.current_store(&mut slot).ok()?.summary().ok();
        locked(&self.idle_stores).extend(slot);
        summary
    }

    fn ask_within<T>(
        self: &Arc<Self>,
        patience: Duration,
        question: impl Fn(&Store, Freshness) -> Result<T>,
    ) -> Result<T> {
        let mut slot = locked(&self.idle_stores).pop();
        let attempt = |slot: &mut Option<Store>| {
            self.project.current_store(slot)?;
            let freshness = self.freshen(slot)?;
            let store = self.project.current_store(slot)?;
            store.snapshot(|| question(store, freshness))
        };
        let mut answer = attempt(&mut slot);
        if let Some(reason) = answer.as_ref().err().and_then(|error| self.reason_to_build(error)) {
            self.await_build(reason, slot.take().map(|store| store.pointer.database), patience)?;
            answer = attempt(&mut slot);
        }
        let mut idle = locked(&self.idle_stores);
        idle.retain(|idle| slot.as_ref().is_some_and(|store| store.pointer == idle.pointer));
        idle.extend(slot);
        answer
    }

    /// Builds the index if it cannot be opened, and waits for that.
    pub fn ensure_index(self: &Arc<Self>) -> Result<()> {
        let error = match self.project.folder.open().and_then(|store| store.summary()) {
            Ok(summary) => {
                locked(&self.last_served).get_or_insert(summary);
                return Ok(());
            }
            Err(error) => anyhow::Error::from(error),
        };
        self.await_build(self.reason_to_build(&error).ok_or(error)?, None, Duration::MAX)
    }

    /// Files done and files in all, while a missing index is being built here.
    pub fn building(&self) -> Option<(usize, usize)> {
        locked(&self.building).is_running.then(|| self.progress.get())
    }

    /// Builds a missing index in the background.
    pub fn prepare(self: &Arc<Self>) {
        let session = self.clone();
        std::thread::spawn(move || {
            session.ensure_index().unwrap_or_else(|error| notice(format!("{error:#}")))
        });
    }

    /// Watches until it is stopped. With `takes_over`, waits its turn if another process is watching.
    pub fn watch(
        self: &Arc<Self>,
        settings: &WatchSettings,
        takes_over: bool,
        on_update: &dyn Fn(&UpdateReport),
    ) -> Result<()> {
        // Also gives whoever deleted the index folder time to finish.
        const PAUSE: Duration = Duration::from_millis(250);
        let (mut pause, mut has_run) = (PAUSE, takes_over);
        while !settings.control.is_stopped() {
            let watch =
                |()| self.project.watch(settings, takes_over.then_some(Duration::ZERO), on_update);
            match self.ensure_index().and_then(watch) {
                Ok(()) => (pause, has_run) = (PAUSE, true),
                Err(error) if !has_run => return Err(error),
                Err(error) => {
                    settings.control.note(|state| state.failure = Some(format!("{error:#}")));
                    if pause == PAUSE {
                        notice(format!("not watching for now: {error:#}"));
                    }
                    pause = (pause * 2).min(Duration::from_secs(60));
                }
            }
            let naps = (0..pause.as_millis() / PAUSE.as_millis())
                .take_while(|_| !settings.control.is_stopped());
            naps.for_each(|_| std::thread::sleep(PAUSE));
        }
        Ok(())
    }

    /// Compares the whole tree with the index, however large. Returns false if that cannot be written just now.
    pub fn catch_up(&self) -> Result<bool> {
        self.write_changes(&mut None)
    }

    /// Returns the state that was served before this one.
    pub fn note_served(&self, summary: &Summary) -> Summary {
        locked(&self.last_served).replace(summary.clone()).unwrap_or_else(|| summary.clone())
    }

    /// Writes files that a question found changed, unless that would mean waiting.
    pub fn write_back(&self, paths: &[RelativePath]) {
        if !paths.is_empty() && !Purpose::Update.is_held(&self.project.folder) {
            // The next question finds them changed again, so a failure loses nothing.
            let _ = self.project.update_without_waiting(paths);
        }
    }

    fn reason_to_build(&self, error: &anyhow::Error) -> Option<String> {
        let is_missing = matches!(error.downcast_ref(), Some(StoreError::Missing(_)));
        let knows_root = self.sweeping != Sweeping::Never
            || !self.project.folder.remembered().root.as_os_str().is_empty();
        let missing = (is_missing && self.sweeping != Sweeping::Never)
            .then(|| "there is no index yet".into());
        reason_to_rebuild(error).filter(|_| knows_root).or(missing)
    }

    /// `damaged` names a generation that opens, but has failed a query.
    fn await_build(
        self: &Arc<Self>,
        reason: String,
        damaged: Option<String>,
        patience: Duration,
    ) -> Result<()> {
        let mut building = locked(&self.building);
        if !std::mem::replace(&mut building.is_running, true) {
            let session = self.clone();
            std::thread::spawn(move || {
                let build =
                    std::panic::AssertUnwindSafe(|| session.build_unless_done(&reason, damaged));
                let result = std::panic::catch_unwind(build)
                    .unwrap_or_else(|_| Err(anyhow!("the build crashed; please report this")));
                *locked(&session.building) = Building {
                    is_running: false,
                    failure: result.err().map(|error| format!("{error:#}")),
                };
                session.build_ended.notify_all();
            });
        }
        let waited =
            self.build_ended.wait_timeout_while(building, patience, |building| building.is_running);
        let (building, _) = waited.unwrap_or_else(PoisonError::into_inner);
        match (&building.failure, self.progress.get()) {
            (_, (_, 0)) if building.is_running => {
                bail!("The index is still being built. Call again shortly.")
            }
            (_, (done, total)) if building.is_running => bail!(
                "The index is still being built: {done} of {total} files. Call again shortly."
            ),
            (Some(failure), _) => bail!("{failure}"),
            (None, _) => Ok(()),
        }
    }

    fn build_unless_done(&self, reason: &str, damaged: Option<String>) -> Result<()> {
        let project = &self.project;
        project.ensure_readable()?;
        project.create_folder()?;
        let Some(lock) = Lock::acquire(&project.folder, Purpose::Update, Duration::MAX)? else {
            return Ok(());
        };
        // Whoever held the lock may have been building.
        let is_done =
            project.folder.open().is_ok_and(|store| Some(store.pointer.database) != damaged);
        // If the folder was deleted, only this process still knows the options.
        let known = locked(&self.last_served)
            .clone()
            .filter(|_| project.folder.remembered().root.as_os_str().is_empty());
        let changes = known.map_or_else(|| self.options.clone(), |summary| summary.options.into());
        let built =
            if is_done { Ok(()) } else { project.rebuild(&lock, reason, &changes, &self.progress) };
        project.release(lock);
        built
    }

    fn freshen(&self, slot: &mut Option<Store>) -> Result<Freshness> {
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
