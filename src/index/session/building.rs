//! Builds a missing, outdated or damaged index in the background.

use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};

use super::{Session, Sweeping};
use crate::base::cancel;
use crate::base::mutex::locked;
use crate::base::notice::notice;
use crate::index::locks::lock::{Lock, Purpose};
use crate::index::reason_to_rebuild;
use crate::store::StoreError;

/// How often a call that waits for a build looks whether it was cancelled.
const GLANCE: Duration = Duration::from_millis(20);

#[derive(Default)]
pub struct Building {
    is_running: bool,
    failure: Option<String>,
}

impl Session {
    /// Builds the index if it cannot be opened, and waits for that.
    pub fn ensure_index(self: &Arc<Self>) -> Result<()> {
        if let Some(stand_in) = self.stand_in() {
            return stand_in.ensure_index();
        }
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

    pub(super) fn reason_to_build(&self, error: &anyhow::Error) -> Option<String> {
        let is_missing = matches!(error.downcast_ref(), Some(StoreError::Missing(_)));
        let knows_root = self.sweeping != Sweeping::Never
            || !self.project.folder.remembered().root.as_os_str().is_empty();
        let missing = (is_missing && self.sweeping != Sweeping::Never)
            .then(|| "there is no index yet".into());
        reason_to_rebuild(error).filter(|_| knows_root).or(missing)
    }

    /// `damaged` names a generation that opens, but has failed a query.
    pub(super) fn await_build(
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
        let start = Instant::now();
        while building.is_running && start.elapsed() < patience {
            cancel::check()?;
            let waited = self.build_ended.wait_timeout(building, GLANCE);
            (building, _) = waited.unwrap_or_else(PoisonError::into_inner);
        }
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
        let is_forgotten = project.folder.remembered().root.as_os_str().is_empty();
        let served = locked(&self.last_served).clone();
        let built = match served {
            _ if is_done => Ok(()),
            _ if !is_forgotten => project.rebuild(&lock, reason, &self.options, &self.progress),
            // The folder was deleted, so only this process still knows the options.
            Some(served) => project.rebuild(&lock, reason, &served.options.into(), &self.progress),
            None => {
                let known = self.sibling_index.as_ref();
                project.first_build(&lock, reason, known, &self.options, &self.progress)
            }
        };
        project.release(lock);
        built
    }
}
