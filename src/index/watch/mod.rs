//! The one process that owns the watcher: gathers changed paths, commits them, and answers the barrier.

pub mod barrier;
pub mod control;
pub mod watches;

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use notify::event::{EventKind, ModifyKind};

use super::locks::lock::{BUSY, Lock, Purpose};
use super::plan::{UpdateScope, outermost};
use super::tree_cache::TreeCache;
use super::update::{LAST_CHECK_FILE, UpdateState};
use super::{Progress, Project, UpdateReport, UpdateRequest, WatchSettings};
use crate::base::files::replace_file;
use crate::base::notice::notice;
use crate::project::{Checkout, Delivery, OptionChanges, RelativePath};
use crate::store::{Store, StoreError};
use barrier::Backlog;
use watches::Watches;

pub(super) const SUMMARY_FILE: &str = ".watch_update_summary.json";
/// How often an idle watcher looks up, polls if it must, and retries a failed update.
const TICK: Duration = Duration::from_secs(1);
/// Outlasts a hook's update, and anyone who is only asking whether a lock is held.
const SHORT_WAIT: Duration = Duration::from_millis(500);
/// More dirty paths than this are cheaper to find again by a sweep.
const MOST_DIRTY_PATHS: usize = 5000;
/// Where some changes bring no event, the tree is also swept this often, or as often as takes this
/// small a share of the time.
const SWEEP_INTERVAL: Duration = Duration::from_secs(2);
const TIME_PER_SWEEP: u32 = 20;

struct Owner<'a> {
    project: &'a Project,
    settings: &'a WatchSettings,
    watches: Watches,
    poll_interval: Option<Duration>,
    store: Option<Store>,
    trees: TreeCache,
    dirty: HashSet<RelativePath>,
    /// What the dirty paths came to when they could not be written; see [`Self::backlog`].
    planned: Option<Option<Backlog>>,
    /// Files that could not be read. No event need tell when they can be.
    unread: Vec<RelativePath>,
    /// What askers have been told of the events.
    delivery: Option<Delivery>,
    /// When to look for changes that brought no event.
    sweep_due: Option<Instant>,
    cookie_folder: PathBuf,
    cookies: Vec<PathBuf>,
    /// When the next update is to start, if nobody asks sooner, and the latest that events may put it off to.
    due: Option<(Instant, Instant)>,
    snapshots_due: Option<Instant>,
    /// A cookie of our own that no event has announced yet.
    probe: Option<(PathBuf, Instant)>,
    /// The flags that it was started with, until they are in the index. A later build may change them.
    options: OptionChanges,
    root_identity: Option<u64>,
}

impl Project {
    /// Watches until it is stopped or the index folder is deleted. If another process is watching,
    /// it returns at once with `takes_over`, and otherwise fails.
    pub(super) fn watch(
        &self,
        settings: &WatchSettings,
        takes_over: bool,
        on_update: &dyn Fn(&UpdateReport),
    ) -> Result<()> {
        let patience = if takes_over { Duration::ZERO } else { SHORT_WAIT };
        let lock = Lock::acquire(&self.folder, Purpose::Watcher, patience)?;
        settings.control.note(|state| state.has_rival = lock.is_none());
        let Some(lock) = lock else {
            return takes_over.then_some(()).with_context(|| {
                format!(
                    "another process is watching for the index in {}",
                    self.folder.path().display()
                )
            });
        };
        let (mut owner, events) = Owner::new(self, settings);
        settings.control.note(|state| state.is_owner = true);
        while lock.is_in_place() && !settings.control.is_stopped() {
            owner.turn(&events, on_update);
        }
        if let (Some(store), false) = (owner.store.take(), lock.is_in_place()) {
            store.abandon();
        }
        settings.control.note(|state| state.is_owner = false);
        Ok(())
    }
}

impl<'a> Owner<'a> {
    fn new(
        project: &'a Project,
        settings: &'a WatchSettings,
    ) -> (Self, Receiver<notify::Result<notify::Event>>) {
        let (sender, events) = channel();
        let folder = barrier::cookie_folder(&project.folder);
        let polls = settings.poll_interval.is_some() || fs::create_dir_all(&folder).is_err();
        let watches = Watches::new(&project.root, &folder, (!polls).then_some(sender));
        let mut owner = Self {
            project,
            settings,
            watches,
            poll_interval: None,
            store: None,
            trees: TreeCache::default(),
            dirty: HashSet::from([RelativePath::default()]),
            planned: None,
            unread: Vec::new(),
            delivery: None,
            sweep_due: None,
            // Whoever asked before the watch was set is answered after the first sweep.
            cookies: barrier::waiting_cookies(&folder),
            cookie_folder: folder,
            due: Some((Instant::now(), Instant::now())),
            snapshots_due: None,
            probe: barrier::new_cookie(&project.folder).map(|cookie| (cookie, Instant::now())),
            options: settings.options.clone(),
            root_identity: project.root.identity(),
        };
        barrier::end_silence(&owner.cookie_folder);
        if polls {
            owner.start_polling();
        }
        (owner, events)
    }

    fn turn(
        &mut self,
        events: &Receiver<notify::Result<notify::Event>>,
        on_update: &dyn Fn(&UpdateReport),
    ) {
        let wait = self
            .due
            .map_or(TICK, |(due, _)| due.saturating_duration_since(Instant::now()).min(TICK));
        match events.recv_timeout(wait) {
            Ok(event) => std::iter::once(event)
                .chain(events.try_iter().take(MOST_DIRTY_PATHS))
                .for_each(|event| self.note(event)),
            Err(RecvTimeoutError::Disconnected) => std::thread::sleep(wait),
            Err(RecvTimeoutError::Timeout) if self.due.is_none() => {
                crate::base::memory::when_idle()
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
        let is_silent = self.probe.as_ref().is_some_and(|(_, sent)| sent.elapsed() > 3 * TICK);
        if let Some(failure) =
            self.watches.take_failure().or_else(|| is_silent.then(|| "no events arrive".into()))
        {
            notice(format!("cannot rely on file events ({failure}); polling instead"));
            self.start_polling();
        }
        // Another build may have read files before our last update, or changed which files belong.
        let pointer = self.project.folder.pointer();
        let is_outdated = |store: &mut Store| !pointer.as_ref().is_ok_and(|it| store.follows(it));
        if let Some(store) = self.store.take_if(is_outdated) {
            if pointer.is_err() {
                store.abandon();
            }
            self.mark(RelativePath::default());
        }
        // No event tells when a folder above the root is replaced.
        let identity = self.project.root.identity();
        if std::mem::replace(&mut self.root_identity, identity) != identity {
            self.mark(RelativePath::default());
        }
        if self.sweep_due.is_some_and(|due| due <= Instant::now()) {
            self.mark(RelativePath::default());
            self.sweep_due = None;
        }
        self.mark_readable_files();
        if self.cookies.is_empty() && self.yields_to_git() {
            return;
        }
        if !self.cookies.is_empty() || self.due.is_some_and(|(due, _)| due <= Instant::now()) {
            let is_committed = self.commit(on_update);
            self.answer_cookies(is_committed);
        } else if self.due.is_none() || self.poll_interval.is_some() {
            self.write_snapshots_when_idle();
        }
    }

    /// Puts off writes that nobody waits for. `git stash --all` and `git clean` fail if a file appears
    /// in the index folder while they are removing it.
    fn yields_to_git(&mut self) -> bool {
        let now = Instant::now();
        let can_wait = match self.due {
            Some((due, latest)) => due <= now && now < latest,
            None => self.snapshots_due.is_some_and(|due| due <= now),
        };
        let root = self.project.root.path();
        let yields = can_wait && Checkout::around(root).is_some_and(|it| it.is_git_at_work());
        if let (Some((due, _)), true) = (&mut self.due, yields) {
            *due = now + TICK / 10;
        }
        yields
    }

    fn mark_readable_files(&mut self) {
        let root = &self.project.root;
        let is_readable = |path: &mut RelativePath| {
            // Opening a pipe would block.
            root.holds_file(path) && fs::File::open(root.join(path)).is_ok()
        };
        let readable: Vec<_> = self.unread.extract_if(.., is_readable).collect();
        readable.into_iter().for_each(|path| self.mark(path));
    }

    fn answer_cookies(&mut self, is_committed: bool) {
        if self.cookies.is_empty() {
            return;
        }
        let mut backlog = if is_committed { Some(Backlog::NONE) } else { self.backlog() };
        let delivery = self.watches.delivery();
        if self.delivery != Some(delivery) {
            match barrier::tell_delivery(&self.cookie_folder, delivery) {
                Ok(()) => self.delivery = Some(delivery),
                Err(_) => backlog = None,
            }
        }
        self.cookies.drain(..).for_each(|it| barrier::answer(&it, backlog.as_ref()));
    }

    fn note(&mut self, event: notify::Result<notify::Event>) {
        let has_failed = event.is_err();
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            // Events were lost, cookies among them. After an error, no more may come.
            self.cookies.extend(barrier::waiting_cookies(&self.cookie_folder));
            let probe = has_failed.then(|| barrier::new_cookie(&self.project.folder)).flatten();
            self.probe = probe.map(|cookie| (cookie, Instant::now()));
            return self.mark(RelativePath::default());
        };
        // Windows reports a folder as modified whenever something in it is.
        let is_echo =
            matches!(event.kind, EventKind::Modify(ModifyKind::Any | ModifyKind::Data(_)));
        for path in event.paths {
            if path.parent() == Some(&self.cookie_folder) {
                self.probe = None;
                if barrier::is_silence_mark(&path) {
                    barrier::end_silence(&self.cookie_folder);
                }
                self.cookies.extend(barrier::is_waiting_cookie(&path).then_some(path));
            } else if !(self.is_index_file(&path) || is_echo && path.is_dir()) {
                self.watches.affected(&path).into_iter().for_each(|path| self.mark(path));
            }
        }
    }

    /// An index folder that is not hidden is walked like any other, and must not wake us with our own writes.
    fn is_index_file(&self, path: &std::path::Path) -> bool {
        let folder = self.project.folder.path();
        let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let is_ours = name.contains(".sqlite")
            || name.starts_with('.') && name.contains(".lock")
            || name.contains(SUMMARY_FILE)
            || name.starts_with(LAST_CHECK_FILE);
        path.starts_with(folder) && is_ours
    }

    fn mark(&mut self, path: RelativePath) {
        if self.dirty.len() >= MOST_DIRTY_PATHS {
            self.dirty = HashSet::from([RelativePath::default()]);
        }
        self.dirty.insert(path);
        self.planned = None;
        // A tree that is never quiet, as under a running compiler, must still be updated.
        let now = Instant::now();
        let latest =
            self.due.map_or(now + TICK.max(4 * self.settings.debounce), |(_, latest)| latest);
        self.due = Some(((now + self.settings.debounce).min(latest), latest));
    }

    fn start_polling(&mut self) {
        self.watches.stop();
        (self.poll_interval, self.probe) =
            (Some(self.settings.poll_interval.unwrap_or(TICK)), None);
        // Renamed first, so that no asker takes the removal of its cookie for an answer.
        let closed = self.cookie_folder.with_extension("closed");
        let _ = fs::rename(&self.cookie_folder, &closed).and_then(|()| fs::remove_dir_all(&closed));
        self.mark(RelativePath::default());
    }

    /// Returns whether the index now holds every change that was noted.
    fn commit(&mut self, on_update: &dyn Fn(&UpdateReport)) -> bool {
        if self.dirty.is_empty() {
            return true;
        }
        let started = Instant::now();
        let is_whole = self.dirty.contains(&RelativePath::default());
        let is_sweeping = self.watches.delivery() == Delivery::Partial && self.store.is_some();
        let control = &self.settings.control;
        control.note(|state| state.is_updating = true);
        let updated = self.update();
        crate::base::memory::after_work();
        control.note(|state| state.is_updating = false);
        let (is_committed, pause) = match updated {
            Ok(Some(report)) => {
                if report.change_count() + report.changed_documents > 0
                    || self.poll_interval.is_none() && !is_sweeping && report.unchanged > 0
                {
                    self.publish(&report);
                }
                // Beside a polling watcher, questions write changes too.
                self.snapshots_due =
                    self.snapshots_due.or(self.poll_interval.map(|_| Instant::now()));
                on_update(&report);
                self.dirty.clear();
                let unread = self.store.iter().flat_map(Store::unread_files).flatten();
                self.unread = unread.map(|file| file.path).collect();
                control.note_update(&report);
                self.options = OptionChanges::default();
                (true, None)
            }
            Ok(None) => (false, Some(TICK / 10)),
            Err(error) => {
                let failure = format!("the update failed and will be tried again: {error:#}");
                if control.note(|state| state.failure.replace(failure.clone())).as_ref()
                    != Some(&failure)
                {
                    notice(&failure);
                }

                (false, Some(TICK))
            }
        };
        if is_whole && self.poll_interval.is_none() && self.watches.delivery() == Delivery::Partial
        {
            // A build takes far longer than the next sweep will.
            let pause = (started.elapsed() * TIME_PER_SWEEP).clamp(SWEEP_INTERVAL, 120 * TICK);
            self.sweep_due = Some(Instant::now() + pause);
        }
        // Polling a large tree gets a tenth of one core at most.
        let next_poll = self
            .poll_interval
            .map(|interval| interval.max(started.elapsed() * 9).min(interval + 60 * TICK));
        self.dirty.extend(next_poll.map(|_| RelativePath::default()));
        self.due =
            pause.or(next_poll).map(|pause| (Instant::now() + pause, Instant::now() + pause));
        is_committed
    }

    /// For the dirty paths. Planning it sets their watches anew.
    fn request(&self) -> UpdateRequest {
        let paths = outermost(&self.dirty.iter().cloned().collect::<Vec<_>>());
        self.watches.forget(&paths);
        let is_whole = paths.iter().any(RelativePath::is_root);
        let scope = if is_whole { UpdateScope::Everything } else { UpdateScope::Paths(paths) };
        UpdateRequest { scope, options: self.options.clone(), ..UpdateRequest::default() }
    }

    /// The changed sources, if they are all that has changed. This spares each question a sweep
    /// while another process builds.
    fn backlog(&mut self) -> Option<Backlog> {
        let cause = self.settings.control.state().failure.unwrap_or(BUSY.into());
        let known = self.planned.take();
        let plan = || {
            let request = self.request();
            let store = self.project.current_store(&mut self.store).ok()?;
            let (plan, ..) =
                store.snapshot(|| self.project.plan_update(store, &request, &self.watches)).ok()?;
            let backlog = Backlog::of(&plan, &cause);
            let are_all_sources = plan.documents.is_empty() && plan.others.is_empty();
            (are_all_sources || !matches!(backlog, Backlog::Few(_))).then_some(backlog)
        };
        let planned = known.unwrap_or_else(plan);
        self.planned.insert(planned).clone()
    }

    /// Nothing if another process is writing.
    fn update(&mut self) -> Result<Option<UpdateReport>> {
        let folder = &self.project.folder;
        // The folder is being deleted, and a new lock file would keep it there.
        if let Err(missing @ StoreError::Missing(_)) = folder.pointer() {
            return Err(missing.into());
        }
        let patience = if Purpose::Build.is_held(folder) { Duration::ZERO } else { SHORT_WAIT };
        let Some(lock) = Lock::acquire(folder, Purpose::Update, patience)? else { return Ok(None) };
        let request = self.request();
        let mut state = UpdateState {
            store: &mut self.store,
            trees: &mut self.trees,
            observer: &self.watches,
            progress: &Progress::default(),
        };
        let report = self.project.update_or_rebuild(&lock, &request, &mut state);
        self.project.release(lock);
        report.map(Some)
    }

    fn publish(&mut self, report: &UpdateReport) {
        let written = replace_file(&self.project.folder.file(SUMMARY_FILE), |file| {
            serde_json::to_writer_pretty(file, report).map_err(std::io::Error::from)
        });
        if let Err(error) = written {
            notice(format!("cannot write {SUMMARY_FILE}: {error}"));
        }
        // Questions wait while they are written, so a larger tree must be idle for longer.
        self.snapshots_due =
            Some(Instant::now() + TICK + Duration::from_micros(report.files * 100));
    }

    fn write_snapshots_when_idle(&mut self) {
        if let (Some(store), true) =
            (&self.store, self.snapshots_due.is_some_and(|due| due <= Instant::now()))
            && let Ok(Some(lock)) =
                Lock::acquire(&self.project.folder, Purpose::Update, Duration::ZERO)
        {
            self.snapshots_due = None;
            self.project
                .write_snapshots(store)
                .unwrap_or_else(|error| notice(format!("{error:#}")));
            if let Ok(pointer) = self.project.folder.pointer() {
                self.project.folder.remove_other_generations(&pointer.database);
            }
            self.project.release(lock);
        }
    }
}
