//! How a watcher is set up and stopped, and what it tells of itself.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use crate::base::mutex::locked;
use crate::index::UpdateReport;
use crate::project::OptionChanges;

const SHORTEST_POLL: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub struct WatchSettings {
    /// How long the tree must be quiet before an update. A question never waits for this.
    pub debounce: Duration,
    /// Poll instead of relying on events.
    pub poll_interval: Option<Duration>,
    pub options: OptionChanges,
    pub control: Arc<WatchControl>,
}

impl WatchSettings {
    pub fn new(
        debounce: Duration,
        poll_interval: Option<Duration>,
        options: OptionChanges,
    ) -> Self {
        let poll_interval = poll_interval.map(|interval| interval.max(SHORTEST_POLL));
        Self { debounce, poll_interval, options, control: Arc::default() }
    }
}

#[derive(Default, Clone)]
pub struct WatchState {
    /// It holds the lock.
    pub is_owner: bool,
    /// Another process held the lock at the last try.
    pub has_rival: bool,
    pub is_updating: bool,
    pub last_scan: Option<SystemTime>,
    pub last_change: Option<SystemTime>,
    /// Those that changed something, and what the last of them added, modified and deleted.
    pub updates: u64,
    pub last_counts: [usize; 3],
    pub failure: Option<String>,
}

#[derive(Default)]
pub struct WatchControl {
    is_stopped: AtomicBool,
    state: Mutex<WatchState>,
}

impl WatchControl {
    /// The watcher notices within a second, or when its update is done.
    pub fn stop(&self) {
        self.is_stopped.store(true, Ordering::Relaxed);
    }

    pub(in crate::index) fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed)
    }

    pub fn state(&self) -> WatchState {
        self.note(|state| state.clone())
    }

    pub(in crate::index) fn note<T>(&self, change: impl FnOnce(&mut WatchState) -> T) -> T {
        change(&mut locked(&self.state))
    }

    pub(in crate::index) fn note_update(&self, report: &UpdateReport) {
        self.note(|state| {
            (state.last_scan, state.failure) = (Some(SystemTime::now()), None);
            if report.change_count() > 0 {
                (state.last_change, state.updates) = (state.last_scan, state.updates + 1);
                state.last_counts =
                    [report.added.len(), report.modified.len(), report.deleted.len()];
            }
        });
    }
}
