//! A server's own watcher, which can be stopped and started again.

use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use super::status::{WatcherDetail, WatcherStatus};
use super::{local_time, now};
use crate::base::mutex::locked;
use crate::base::notice::notice;
use crate::index::{Project, Session, Sweeping, WatchSettings};

struct Started {
    project: Project,
    settings: WatchSettings,
    at: String,
    thread: Option<JoinHandle<()>>,
}

#[derive(Default)]
pub struct Watcher(Mutex<Option<Started>>);

impl Started {
    fn is_running(&self) -> bool {
        self.thread.as_ref().is_some_and(|thread| !thread.is_finished())
    }
}

impl Watcher {
    /// Does nothing if it is running. It waits its turn if another process is watching.
    pub fn start(&self, session: &Arc<Session>, jobs: usize, mut settings: WatchSettings) {
        let mut started = locked(&self.0);
        if started.as_ref().is_some_and(Started::is_running) {
            return;
        }
        let project = Project { jobs, ..session.project.clone() };
        // The server's own session shows its callers the progress of a first build.
        let session = match jobs == session.project.jobs {
            true => session.clone(),
            false => Session::new(
                project.clone(),
                Sweeping::WhenQuick(std::time::Duration::MAX),
                settings.options.clone(),
            ),
        };
        settings.control = Arc::default();
        let own = settings.clone();
        let thread = std::thread::spawn(move || {
            // Each question still checks the tree itself.
            session
                .watch(&own, true, &|report| report.log())
                .unwrap_or_else(|error| notice(format!("{error:#}")));
        });
        *started = Some(Started { project, settings, at: now(), thread: Some(thread) });
    }

    /// Returns once it has stopped.
    pub fn stop(&self) {
        let thread = locked(&self.0).as_mut().and_then(|started| {
            started.settings.control.stop();
            started.thread.take()
        });
        drop(thread.map(JoinHandle::join));
    }

    pub fn status(&self) -> WatcherStatus {
        let Some(started) = &*locked(&self.0) else { return WatcherStatus::default() };
        let (settings, state) = (&started.settings, started.settings.control.state());
        let options = settings.options.applied_to(&started.project.folder.remembered().options);
        let result = match (&state.failure, state.has_rival) {
            (Some(_), _) => Some("failed"),
            _ if state.is_updating => Some("updating"),
            (_, true) if started.is_running() => Some("watcher_lock_unavailable"),
            _ if state.last_scan.is_none() => state.is_owner.then_some("watching"),
            _ if state.last_change == state.last_scan => Some("updated"),
            _ => Some(if state.updates == 0 { "watching" } else { "no_index_changes" }),
        };
        let [last_added, last_modified, last_deleted] = state.last_counts;
        let detail = WatcherDetail {
            started_at: started.at.clone(),
            poll_interval_seconds: settings.poll_interval.map(|it| it.as_secs_f64()),
            debounce_seconds: settings.debounce.as_secs_f64(),
            jobs: started.project.threads(),
            module_map: true,
            diagnostic_file_indexes: options.emit_diagnostics,
            include_extensionless_headers: options.include_extensionless_headers,
            use_git_ignore: options.git_ignore,
            last_scan_at: state.last_scan.map(local_time),
            last_change_at: state.last_change.map(local_time),
            last_update_at: state.last_change.map(local_time),
            last_update_result: result.map(String::from),
            update_count: state.updates,
            last_error: state.failure,
            last_added,
            last_modified,
            last_deleted,
        };
        WatcherStatus {
            configured: true,
            running: started.is_running(),
            lock_held: state.is_owner,
            detail: Some(detail),
        }
    }
}
