//! The watcher's subscriptions, and what each event means for the index.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::sync::{Mutex, MutexGuard};

use notify::{Config, ErrorKind, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::base::mutex::locked;
use crate::project::{
    Delivery, Discovery, Observer, RelativePath, Root, delivery_in, is_query_file,
};

/// inotify cannot filter a recursive watch, so there only the walked folders are watched, one by one.
const WATCHES_EACH_FOLDER: bool = cfg!(any(target_os = "linux", target_os = "android"));

pub struct Watches {
    root: Root,
    cookies: PathBuf,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Absent when polling.
    watcher: Option<RecommendedWatcher>,
    failure: Option<String>,
    /// The worst among the folders so far, since any may be a mount of its own.
    delivery: Delivery,
    /// With whether the sources in each count, or only what decides that.
    folders: HashMap<RelativePath, bool>,
    /// Git's files, each with the paths to look at again when it changes.
    git_files: HashMap<PathBuf, BTreeSet<RelativePath>>,
    /// They may be hidden, ignored or outside the root.
    query_folders: HashSet<PathBuf>,
}

impl Watches {
    /// Without `events`, nothing is watched.
    pub fn new(root: &Root, cookies: &Path, events: Option<Sender<notify::Result<Event>>>) -> Self {
        let mut state = State::default();
        let config =
            Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        match events.map(|events| RecommendedWatcher::new(events, config)) {
            Some(Ok(watcher)) => state.watcher = Some(watcher),
            Some(Err(error)) => state.failure = Some(error.to_string()),
            None => {}
        }
        if !WATCHES_EACH_FOLDER {
            state.watch(root.path(), RecursiveMode::Recursive);
        }
        // Under the root's own watch, cookies are sure to arrive in order with the edits.
        if WATCHES_EACH_FOLDER || !cookies.starts_with(root.path()) {
            state.watch(cookies, RecursiveMode::NonRecursive);
        }
        Self { root: root.clone(), cookies: cookies.into(), state: Mutex::new(state) }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        locked(&self.state)
    }

    /// Why events can no longer be relied on, once.
    pub fn take_failure(&self) -> Option<String> {
        self.state().failure.take()
    }

    pub fn delivery(&self) -> Delivery {
        self.state().delivery
    }

    pub fn stop(&self) {
        self.state().watcher = None;
    }

    /// The paths of the project that an event about `path` may have changed.
    pub fn affected(&self, path: &Path) -> Vec<RelativePath> {
        let state = self.state();
        if let Some(paths) = state.git_files.get(path) {
            return paths.iter().cloned().collect();
        }
        let is_query =
            is_query_file(path) && path.parent().is_some_and(|it| state.query_folders.contains(it));
        if is_query || state.query_folders.iter().any(|folder| folder.starts_with(path)) {
            return vec![RelativePath::default()];
        }
        let inside = self
            .root
            .below(path)
            .filter(|it| it.is_in_further_root() || path.starts_with(self.root.path()));
        let matters = |path: &RelativePath| {
            state
                .folders
                .get(&path.parent())
                .is_some_and(|&is_walked| is_walked || Discovery::reach_of_change(path).is_some())
        };
        inside.filter(matters).into_iter().collect()
    }

    /// Drops the watches at and below `scopes`, which follow inodes and may now stand for other paths.
    /// Discovery sets them again before it looks there.
    pub fn forget(&self, scopes: &[RelativePath]) {
        let state = &mut *self.state();
        let scopes: HashSet<&RelativePath> =
            scopes.iter().filter(|scope| state.folders.contains_key(scope)).collect();
        if scopes.is_empty() {
            return;
        }
        if scopes.iter().any(|scope| scope.is_root()) {
            state.query_folders.clear();
        }
        state.git_files.retain(|file, _| {
            !scopes.iter().any(|scope| scope.is_root() || file.starts_with(self.root.join(scope)))
        });
        let is_inside = |folder: &RelativePath, _: &mut bool| {
            scopes.contains(folder) || folder.ancestors().any(|above| scopes.contains(&above))
        };
        for (folder, _) in state.folders.extract_if(is_inside) {
            if let (true, Some(watcher)) = (WATCHES_EACH_FOLDER, &mut state.watcher)
                && self.root.join(&folder) != self.cookies
            {
                // It has gone by itself if the folder has.
                let _ = watcher.unwatch(&self.root.join(&folder));
            }
        }
    }

    fn watch_folder(&self, path: &RelativePath, is_walked: bool) {
        let mut state = self.state();
        if !state.folders.contains_key(path) {
            let folder = self.root.join(path);
            if WATCHES_EACH_FOLDER {
                state.watch(&folder, RecursiveMode::NonRecursive);
            } else if path.is_in_further_root() && path.parent().is_root() {
                state.watch(&folder, RecursiveMode::Recursive);
            }
            // On a network drive, each look is a round trip.
            if state.delivery < Delivery::Partial {
                state.delivery = state.delivery.max(delivery_in(&folder));
            }
        }
        *state.folders.entry(path.clone()).or_default() |= is_walked;
    }

    fn watch_git_file(&self, file: &Path, path: RelativePath) {
        let mut state = self.state();
        let file = match state.git_files.contains_key(file) {
            true => file.to_path_buf(),
            // Git replaces its files by renaming, so it is their folders that are watched.
            false => match (
                file.parent().and_then(|folder| dunce::canonicalize(folder).ok()),
                file.file_name(),
            ) {
                (Some(folder), Some(name)) => {
                    // A second watch could replace the root's own.
                    let is_covered = !WATCHES_EACH_FOLDER && folder.starts_with(self.root.path());
                    if !is_covered && !state.git_files.contains_key(&folder.join(name)) {
                        state.watch(&folder, RecursiveMode::NonRecursive);
                    }
                    folder.join(name)
                }
                _ => return,
            },
        };
        let paths = state.git_files.entry(file).or_default();
        if !path.ancestors().any(|above| paths.contains(&above)) {
            paths.insert(path);
        }
    }
}

impl State {
    fn watch(&mut self, path: &Path, mode: RecursiveMode) {
        let Some(Err(error)) = self.watcher.as_mut().map(|watcher| watcher.watch(path, mode))
        else {
            return;
        };
        // A folder that is gone or closed to us holds no sources either.
        let is_harmless = match &error.kind {
            ErrorKind::PathNotFound => true,
            ErrorKind::Io(cause) => matches!(
                cause.kind(),
                std::io::ErrorKind::NotFound | std::io::ErrorKind::PermissionDenied
            ),
            _ => false,
        };
        if !is_harmless {
            (self.watcher, self.failure) = (None, Some(error.to_string()));
        }
    }
}

impl Observer for Watches {
    fn folder(&self, path: &RelativePath) {
        self.watch_folder(path, true);
    }

    fn skipped_folder(&self, path: &RelativePath) {
        self.watch_folder(path, false);
    }

    fn query_folder(&self, folder: &Path) {
        let folder = dunce::canonicalize(folder).unwrap_or_else(|_| folder.into());
        let mut state = self.state();
        // The folder above tells when it comes back after a removal.
        let above = folder.ancestors().skip(1).find(|it| it.is_dir());
        for watched in above.into_iter().chain([&*folder]) {
            // A second watch could replace the root's own.
            if WATCHES_EACH_FOLDER || !watched.starts_with(self.root.path()) {
                state.watch(watched, RecursiveMode::NonRecursive);
            }
        }
        state.query_folders.insert(folder);
    }

    fn setting_file(&self, file: &Path) {
        self.watch_git_file(file, RelativePath::default());
    }

    fn git_index(&self, file: &Path, path: &RelativePath) {
        self.watch_git_file(file, path.clone());
    }
}
