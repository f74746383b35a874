//! A reader's way to the index: builds it if it is missing, and makes it fresh before each question.

mod building;
mod freshness;
pub mod sessions;
mod stand_in;

use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use anyhow::Result;

use super::locks::lock::Purpose;
use super::{Progress, Project, UpdateReport, WatchSettings};
use crate::base::activity::Activity;
use crate::base::mutex::locked;
use crate::base::notice::notice;
use crate::project::{OptionChanges, RelativePath};
use crate::store::{IndexFolder, ReadTransaction, Store, Summary};
use building::Building;
pub use freshness::{Freshness, Gap};
use freshness::{MOST_FILES_FOR_A_GLANCE, Sweep};
use stand_in::StandIn;

/// Clients allow a server 10 s to list its tools.
const GLANCE_PATIENCE: Duration = Duration::from_secs(2);

/// What to do before a question when no watcher vouches for the index.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sweeping {
    /// Compare the tree with the index, and build a missing index. A question waits this long for that.
    WhenQuick(Duration),
    /// For a terminal: a question waits for any build, and after a miss for a sweep of any tree.
    Patiently,
    /// Report on the index as it is.
    Never,
}

pub struct Answered<T> {
    pub answer: T,
    /// What the asker should be told of its freshness.
    pub gap: Option<Gap>,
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
    /// Those for this work tree and its siblings.
    pub questions: Arc<Activity>,
    building: Mutex<Building>,
    build_ended: Condvar,
    /// The index of another work tree, from which a missing one may start.
    sibling_index: Option<IndexFolder>,
    stand_in: Mutex<StandIn>,
}

impl Session {
    pub fn new(project: Project, sweeping: Sweeping, options: OptionChanges) -> Arc<Self> {
        Arc::new(Self::unshared(project, sweeping, options))
    }

    /// For the same project in another work tree.
    pub(super) fn for_sibling(&self, project: Project) -> Arc<Self> {
        Arc::new(Self {
            questions: self.questions.clone(),
            sibling_index: Some(self.project.folder.clone()),
            ..Self::unshared(project, self.sweeping, self.options.clone())
        })
    }

    fn unshared(project: Project, sweeping: Sweeping, options: OptionChanges) -> Self {
        Self {
            project,
            sweeping,
            options,
            idle_stores: Mutex::default(),
            last_sweep: Mutex::default(),
            last_served: Mutex::default(),
            progress: Progress::default(),
            questions: Arc::default(),
            building: Mutex::default(),
            build_ended: Condvar::new(),
            sibling_index: None,
            stand_in: Mutex::default(),
        }
    }

    /// Runs `question` on one fresh state of the index. If that proves damaged, rebuilds it and asks again.
    pub fn ask<T>(
        self: &Arc<Self>,
        question: impl Fn(&Store, &Freshness) -> Result<T>,
    ) -> Result<T> {
        Ok(self
            .ask_surely(|state, freshness| question(&state.store(), freshness), |_| false)?
            .answer)
    }

    /// Like [`Self::ask`], but does not let "nothing found" rest on a doubtful index if it can check.
    pub fn ask_surely<T>(
        self: &Arc<Self>,
        question: impl Fn(&ReadTransaction, &Freshness) -> Result<T>,
        is_miss: impl Fn(&T) -> bool,
    ) -> Result<Answered<T>> {
        let patience = match self.sweeping {
            Sweeping::WhenQuick(patience) => patience,
            Sweeping::Patiently | Sweeping::Never => Duration::MAX,
        };
        self.ask_within(patience, &question, &is_miss)
    }

    /// The summary of the index, for a caller that must not be kept waiting. It is fresh if the
    /// tree is small, and absent while a missing index takes long to build.
    pub fn glance(self: &Arc<Self>) -> Option<Summary> {
        let is_large = |summary: &Summary| summary.counts.files > MOST_FILES_FOR_A_GLANCE;
        let fresh = || {
            let asked =
                self.ask_within(GLANCE_PATIENCE, &|state, _| Ok(state.store().summary()?), &|_| {
                    false
                });
            Some(asked.ok()?.answer)
        };
        self.stored_summary().filter(is_large).or_else(fresh)
    }

    /// As the index stands, without a look at the tree.
    pub fn stored_summary(&self) -> Option<Summary> {
        let mut slot = locked(&self.idle_stores).pop();
        let summary = self.project.current_store(&mut slot).ok()?.summary().ok();
        locked(&self.idle_stores).extend(slot);
        summary
    }

    /// Likewise, for more than the summary.
    pub fn stored_state(&self) -> Result<ReadTransaction> {
        Ok(ReadTransaction::begin(self.project.open_store()?)?)
    }

    fn ask_within<T>(
        self: &Arc<Self>,
        patience: Duration,
        question: &dyn Fn(&ReadTransaction, &Freshness) -> Result<T>,
        is_miss: &dyn Fn(&T) -> bool,
    ) -> Result<Answered<T>> {
        let _running = self.questions.begin();
        if let Some(stand_in) = self.stand_in() {
            return stand_in.ask_within(patience, question, is_miss);
        }
        let mut slot = locked(&self.idle_stores).pop();
        let attempt = |slot: &mut Option<Store>| self.ask_once(slot, question, is_miss);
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

    fn ask_once<T>(
        &self,
        slot: &mut Option<Store>,
        question: &dyn Fn(&ReadTransaction, &Freshness) -> Result<T>,
        is_miss: &dyn Fn(&T) -> bool,
    ) -> Result<Answered<T>> {
        let run = |slot: &mut Option<Store>, freshness: &Freshness| -> Result<(T, Option<u64>)> {
            self.project.current_store(slot)?;
            let state = ReadTransaction::begin(slot.take().expect("it was just opened"))?;
            let answer = question(&state, freshness).and_then(|answer| {
                // The time of its last change names the state that was asked. Only a gap leads to a second look.
                let written = if freshness.gap.is_some() {
                    Some(state.store().summary()?.written)
                } else {
                    None
                };
                Ok((answer, written))
            });
            *slot = Some(state.end());
            answer
        };
        self.project.current_store(slot)?;
        let first = self.freshen(slot)?;
        let (answer, written) = run(slot, &first)?;
        let Some(gap) = first.gap else { return Ok(Answered { answer, gap: None }) };
        if !is_miss(&answer) {
            let gap = Some(gap).filter(|gap| !matches!(gap, Gap::UnsureEvents { .. }));
            return Ok(Answered { answer, gap });
        }
        let Some(second) = self.sweep_after_miss(&gap, slot)? else {
            return Ok(Answered { answer, gap: Some(gap) });
        };
        let is_same = second.unwritten.is_empty()
            && second.unwritten_documents.is_empty()
            && !second.is_of_sources_only
            && Some(self.project.current_store(slot)?.summary()?.written) == written;
        let answer = if is_same { answer } else { run(slot, &second)?.0 };
        Ok(Answered { answer, gap: second.gap })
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
            match self.watch_once(settings, takes_over, on_update) {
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

    /// Also returns when the index folder is deleted.
    pub(super) fn watch_once(
        self: &Arc<Self>,
        settings: &WatchSettings,
        takes_over: bool,
        on_update: &dyn Fn(&UpdateReport),
    ) -> Result<()> {
        self.project.ensure_not_stashed()?;
        self.ensure_index()?;
        self.project.watch(settings, takes_over, on_update)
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
}
