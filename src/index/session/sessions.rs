//! The project that a process serves, and the same project in other work trees once a call names one.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use anyhow::{Context, Result, ensure};

use crate::base::mutex::locked;
use crate::base::notice::notice;
use crate::index::root::{is_too_wide, stands_apart};
use crate::index::siblings::Sibling;
use crate::index::{Project, Session, WatchSettings};
use crate::project::{Checkout, work_trees_of};

/// Each keeps a watcher and open databases. The one that was asked about longest ago is closed first.
const MOST_OTHER_TREES: usize = 8;

pub struct Sessions {
    /// The one that a call means unless it says otherwise.
    pub home: Arc<Session>,
    /// The asker may well have another folder in mind than the root.
    is_root_doubtful: bool,
    /// Absent if other trees are not watched.
    watch: Option<WatchSettings>,
    /// The one that was asked about last is last.
    others: Mutex<Vec<Other>>,
    /// The other work trees at the start.
    first_tops: Vec<PathBuf>,
    /// The home tree as it was at the start. It still leads to the others once it has been removed.
    first_checkout: Option<Checkout>,
}

struct Other {
    session: Arc<Session>,
    watcher: Option<(WatchSettings, JoinHandle<()>)>,
}

impl Drop for Other {
    fn drop(&mut self) {
        if let Some((settings, _)) = &self.watcher {
            settings.control.stop();
        }
    }
}

/// How the root came to be chosen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    /// By a flag, or by the folder that the asker is in.
    Askers,
    /// By the folder in which a client happened to start the server.
    Clients,
}

impl Sessions {
    pub fn new(home: Arc<Session>, choice: Choice, watch: Option<WatchSettings>) -> Self {
        let root = home.project.root.path();
        let here = std::env::current_dir().and_then(dunce::canonicalize).ok();
        let top_here = here.and_then(|folder| Checkout::around(&folder)).map(|it| it.top);
        let first_checkout = Checkout::around(root);
        let is_inner = |checkout: &Checkout| {
            let outer = checkout.top.parent().and_then(Checkout::around);
            !checkout.is_linked() && outer.is_some_and(|outer| !is_too_wide(&outer.top))
        };
        let is_root_doubtful = match top_here {
            Some(top) => top != root || first_checkout.as_ref().is_some_and(is_inner),
            None => choice == Choice::Clients,
        };
        let first_tops = other_tops(&home.project);
        Self { home, is_root_doubtful, watch, others: Mutex::default(), first_tops, first_checkout }
    }

    /// Whether a miss should say where it was looked for.
    pub fn is_root_doubtful(&self) -> bool {
        self.is_root_doubtful
    }

    pub fn is_home_gone(&self) -> bool {
        !self.home.project.root.path().exists()
    }

    /// The work trees that have been added since the start.
    pub fn new_tops(&self) -> Vec<PathBuf> {
        let mut tops = other_tops(&self.home.project);
        tops.retain(|top| !self.first_tops.contains(top));
        tops
    }

    /// The project in each work tree, the home one first.
    pub fn work_trees(&self) -> WorkTrees {
        let project = self.home.project.clone();
        let home = project.root.path().to_owned();
        if let (Some(first), true) = (&self.first_checkout, self.is_home_gone()) {
            let below_top = home.strip_prefix(&first.top).unwrap_or(Path::new(""));
            let tops = work_trees_of(first.common_folder()).into_iter();
            let trees = tops.filter_map(|top| Sibling::at(top, below_top, project.jobs)).collect();
            return WorkTrees { trees, home };
        }
        let top = Checkout::around(&home).map_or_else(|| home.clone(), |it| it.top);
        let siblings = project.siblings();
        WorkTrees { trees: [Sibling { top, project }].into_iter().chain(siblings).collect(), home }
    }

    /// `project` is one of [`Self::work_trees`].
    pub fn open(&self, project: &Project) -> Arc<Session> {
        if project.root == self.home.project.root {
            return self.home.clone();
        }
        let mut others = locked(&self.others);
        others.retain(|other| other.session.project.root.path().exists());
        let known = others.iter().position(|other| other.session.project.root == project.root);
        let mut other = match known {
            Some(at) => others.remove(at),
            None => Other { session: self.home.for_sibling(project.clone()), watcher: None },
        };
        if other.watcher.as_ref().is_none_or(|(_, thread)| thread.is_finished()) {
            other.watcher = self.watch.as_ref().map(|it| watch_once(&other.session, it));
        }
        let session = other.session.clone();
        others.push(other);
        if others.len() > MOST_OTHER_TREES {
            others.remove(0);
        }
        session
    }
}

/// It ends with its index folder, and only a call starts it again. Otherwise it would build a new
/// index while `git worktree remove` is emptying the tree.
fn watch_once(session: &Arc<Session>, settings: &WatchSettings) -> (WatchSettings, JoinHandle<()>) {
    let settings = WatchSettings { control: Arc::default(), ..settings.clone() };
    let (session, own) = (session.clone(), settings.clone());
    let watch = move || {
        // Without it, each question checks the tree itself.
        if let Err(error) = session.watch_once(&own, true, &|report| report.log()) {
            notice(format!("not watching {}: {error:#}", session.project.root.path().display()));
        }
    };
    (settings, std::thread::spawn(watch))
}

pub fn other_tops(project: &Project) -> Vec<PathBuf> {
    Checkout::around(project.root.path()).map(|it| it.siblings()).unwrap_or_default()
}

pub struct WorkTrees {
    trees: Vec<Sibling>,
    /// The home project's root, where relative paths start.
    home: PathBuf,
}

impl WorkTrees {
    pub fn tops(&self) -> impl Iterator<Item = (&Path, &Project)> {
        self.trees.iter().map(|tree| (&*tree.top, &tree.project))
    }

    fn list(&self) -> String {
        self.tops().map(|(top, _)| top.to_string_lossy()).collect::<Vec<_>>().join(", ")
    }

    /// Fails if it has been removed or moved, and there are others to ask.
    pub fn ensure_home_is_there(&self) -> Result<()> {
        ensure!(
            self.home.exists() || self.tops().all(|(top, _)| !top.exists()),
            "the work tree {} is gone; send as root one of: {}",
            self.home.display(),
            self.list()
        );
        Ok(())
    }

    /// The project in the innermost work tree that holds an absolute path, which need not exist.
    pub fn holding(&self, path: &Path) -> Option<&Project> {
        let real = path.ancestors().find_map(|above| dunce::canonicalize(above).ok())?;
        let around = self.trees.iter().filter(|tree| real.starts_with(&tree.top));
        around.max_by_key(|tree| tree.top.as_os_str().len()).map(|tree| &tree.project)
    }

    /// For a relative path that leads out of the home tree, to a file.
    pub fn other_than_home_holding(&self, path: &Path) -> Option<&Project> {
        let file = Some(self.home.join(path)).filter(|file| file.is_file())?;
        self.holding(&file).filter(|project| project.root.path() != self.home)
    }

    /// The project that a caller means by a folder, which may be relative to the home root.
    pub fn named(&self, folder: &str) -> Result<&Project> {
        let refusal = || format!("root must be a work tree of this project: {}", self.list());
        let real = dunce::canonicalize(self.home.join(folder.trim())).ok().with_context(refusal)?;
        let project = self.holding(&real).with_context(refusal)?;
        let root = project.root.path();
        let is_other_checkout = Checkout::around(&real).is_some_and(|inner| {
            stands_apart(&inner.top, root)
                || !(inner.top.starts_with(root) || root.starts_with(&inner.top))
        });
        ensure!(!is_other_checkout, refusal());
        Ok(project)
    }
}
