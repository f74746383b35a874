//! Keeps the store equal to the sources: builds, updates, the watcher, and freshness when asked.

mod build;
mod derivation;
mod includes;
mod locks;
mod other_files;
mod pipeline;
mod plan;
pub mod records;
mod root;
mod scan;
mod session;
mod siblings;
mod tree_cache;
mod update;
mod watch;

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde::Serialize;

pub use build::Progress;
pub use locks::lock::{PortLock, Purpose};
pub use other_files::OtherChanges;
pub use pipeline::{Pace, in_order};
pub use plan::{DocumentChange, UpdateScope};
pub use records::json_files::{
    DIAGNOSTICS_FILE, DiagnosticRecord, FileRecord, MANIFEST_FILE, MODULE_MAP_FILE, MODULES_FILE,
    PROJECT_SCHEMA, diagnostics, file_id,
};
pub use records::orientation::read_document;
pub use root::{indexed_roots_above, is_too_wide, root_around};
pub use scan::Scanned;
pub use session::sessions::{Choice, Sessions, WorkTrees, other_tops};
pub use session::{Answered, Freshness, Gap, Session, Sweeping};
pub use update::{UpdateReport, UpdateRequest};
pub use watch::control::WatchSettings;

use crate::project::{DEFAULT_INDEX_FOLDER, Root};
use crate::store::{IndexFolder, StoreError};

/// A source tree and the place of its index.
#[derive(Debug, Clone)]
pub struct Project {
    pub root: Root,
    pub folder: IndexFolder,
    /// Parsing threads; 0 means one for each core.
    pub jobs: usize,
}

impl Project {
    /// For a build, which may put any tree's index in the folder.
    pub fn new(root: Root, index: Option<&Path>, jobs: usize) -> Result<Self> {
        let index = index.map_or_else(|| root.path().join(DEFAULT_INDEX_FOLDER), Path::to_path_buf);
        let folder = IndexFolder::new(&index)
            .with_context(|| format!("{:?} cannot be the index folder", index.display()))?;
        if folder.path().exists() && !folder.path().is_dir() {
            bail!("the index folder {} is a file; name a folder", index.display());
        }
        Ok(Self { root, folder, jobs })
    }

    /// For everything but a build. Without a named root, an index that was named supplies it, and
    /// otherwise it is that of the project around `start`.
    pub fn existing(
        root: Option<&Path>,
        index: Option<&Path>,
        start: &Path,
        jobs: usize,
    ) -> Result<Self> {
        let found = match root {
            Some(root) => Root::open(root)?,
            None => Root::open(&root_around(Root::open(start)?.path()))?,
        };
        let mut project = Self::new(found, index, jobs)?;
        let pointer = project.folder.remembered();
        if pointer.root.as_os_str().is_empty() {
            return Ok(project);
        }
        // An index in its default place travels with its tree when that is copied or moved.
        let home = project.folder.path().parent().filter(|_| project.folder.is_default());
        let was_copied = pointer.root.join(DEFAULT_INDEX_FOLDER).is_dir()
            || !pointer.root.is_dir()
            || index.is_none();
        let indexed = home.filter(|_| was_copied).unwrap_or(&pointer.root);
        let is_elsewhere = indexed != project.root.path() && (indexed.is_dir() || root.is_none());
        if is_elsewhere && root.is_none() {
            project.root = Root::open(indexed)?;
        } else if is_elsewhere && !project.folder.path().starts_with(project.root.path()) {
            bail!(
                "the index in {} is that of {}; name that root, or run `cppidx build` to replace the index",
                project.folder.path().display(),
                indexed.display()
            );
        }
        Ok(project)
    }

    /// What deleting the index deletes, the Python indexer's files included. Nothing if the folder holds no index.
    pub fn index_files(&self) -> Vec<std::path::PathBuf> {
        let own = self
            .folder
            .store_files()
            .chain(["index.sqlite".into()])
            .map(|name| self.folder.file(&name));
        let mut files: Vec<_> = own.collect();
        if files
            .iter()
            .any(|path| path.extension().is_some_and(|it| it == "sqlite") && path.exists())
        {
            let rest = records::json_files::SNAPSHOT_FILES
                .into_iter()
                .chain([watch::SUMMARY_FILE, update::LAST_CHECK_FILE]);
            let old = ["update_state.json", "files"]
                .into_iter()
                .filter(|_| self.folder.file("update_state.json").exists());
            files.extend(rest.chain(old).map(|name| self.folder.file(name)));
            files.retain(|path| path.exists());
            return files;
        }
        Vec::new()
    }

    pub fn threads(&self) -> usize {
        match self.jobs {
            0 => std::thread::available_parallelism().map_or(1, usize::from),
            jobs => jobs.min(256),
        }
    }
}

/// The damage or age of the index, if that is what the error is about.
fn reason_to_rebuild(error: &anyhow::Error) -> Option<String> {
    match error.downcast_ref::<StoreError>()? {
        StoreError::Older => Some("the index was written by an older cppidx".into()),
        StoreError::Damaged(cause) => Some(format!("the index is damaged ({cause})")),
        _ => None,
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Timing {
    pub phase: &'static str,
    pub seconds: f64,
}

impl Timing {
    fn new(phase: &'static str, elapsed: Duration) -> Self {
        Self { phase, seconds: elapsed.as_micros() as f64 / 1e6 }
    }
}

struct Stopwatch {
    last: Instant,
    timings: Vec<Timing>,
}

impl Stopwatch {
    fn start() -> Self {
        Self { last: Instant::now(), timings: Vec::new() }
    }

    fn lap(&mut self, phase: &'static str) {
        let elapsed: Duration = std::mem::replace(&mut self.last, Instant::now()).elapsed();
        self.timings.push(Timing::new(phase, elapsed));
    }
}
