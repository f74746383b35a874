//! The project at one moment: the index, with the files that have changed since laid over it.
//!
//! Every lookup here is already merged, so no question needs to know which files changed. No file's facts
//! leave without a check against the disk. Threads can share a snapshot.

mod deriving;
mod files;
mod footprint;
mod includes;
mod links;
mod loading;
#[cfg(test)]
pub mod memory;
mod modules;
mod names;
mod other_files;
mod outline;
mod overlay;
mod recent;
mod tag_index;
mod texts;

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, Weak};

use anyhow::Result;
use foldhash::HashMap;

pub use footprint::Footprint;
pub use includes::KnownIncludes;
pub use outline::{Entity, Outline};
pub use texts::TextReader;

use crate::base::hash::{hex, sha256};
use crate::base::mutex::locked;
use crate::derive::Library;
use crate::index::Freshness;
use crate::project::{Discovery, Reading, RelativePath, Root, Skipped};
use crate::store::{DocumentRow, FileId, ReadTransaction, Subject, Summary};
use crate::syntax::Reader;
use crate::syntax::text::grams::CommonGrams;
use links::SymbolicLinks;
use overlay::Overlay;

pub struct Snapshot<'a> {
    pub root: &'a Root,
    pub summary: Summary,
    state: &'a ReadTransaction,
    freshness: &'a Freshness,
    common_grams: OnceLock<CommonGrams>,
    other_differences: OnceLock<other_files::Differences>,
    overlay: Mutex<Overlay>,
    reads: Mutex<footprint::Reads>,
    links: OnceLock<SymbolicLinks>,
    names: Mutex<names::KnownNames>,
    /// Outlines that are still in use need not be loaded again.
    loaded: Mutex<HashMap<FileId, Weak<Outline>>>,
    /// These are kept for the next snapshot.
    huge: Mutex<Vec<Arc<Outline>>>,
    /// The settings of files, by their digests.
    readings: Mutex<HashMap<i64, Arc<Reading>>>,
    /// It gets quicker with each file that it reads.
    reader: Mutex<Option<Reader>>,
}

impl<'a> Snapshot<'a> {
    pub fn open(
        root: &'a Root,
        state: &'a ReadTransaction,
        freshness: &'a Freshness,
    ) -> Result<Self> {
        let snapshot = Snapshot {
            root,
            summary: state.store().summary()?,
            state,
            freshness,
            common_grams: OnceLock::new(),
            other_differences: OnceLock::new(),
            overlay: Mutex::default(),
            reads: Mutex::default(),
            links: OnceLock::new(),
            names: Mutex::default(),
            loaded: Mutex::default(),
            huge: Mutex::default(),
            readings: Mutex::default(),
            reader: Mutex::default(),
        };
        snapshot.overlay().stale.clone_from(&snapshot.summary.stale);
        for path in &freshness.unwritten {
            snapshot.lay_over(path, snapshot.parse_file(path, &Library::new(&snapshot))?)?;
        }
        snapshot.settle()?;
        Ok(snapshot)
    }

    /// Returns the paths of all the files that it knows to have changed.
    pub fn close(self) -> Vec<RelativePath> {
        let huge = std::mem::take(&mut *locked(&self.huge));
        for outline in huge.into_iter().filter_map(Arc::into_inner) {
            recent::keep(self.summary.written, outline.file, outline.facts);
        }
        let overlay = self.overlay();
        let changed = overlay.files.iter().filter(|(_, it)| !it.is_only_derived());
        changed.map(|(path, _)| path.clone()).collect()
    }

    fn overlay(&self) -> MutexGuard<'_, Overlay> {
        locked(&self.overlay)
    }

    /// It rises whenever a check finds another changed file. What was looked up before may then lack that file's names.
    pub fn revision(&self) -> usize {
        self.overlay().revision
    }

    /// It changes with anything that the snapshot serves.
    pub fn fingerprint(&self) -> String {
        self.overlay().files.iter().filter(|(_, it)| !it.is_only_derived()).fold(
            self.summary.fingerprint(),
            |fingerprint, (path, changed)| {
                let hash = changed
                    .outline
                    .as_ref()
                    .and_then(|outline| outline.file.hash)
                    .unwrap_or_default();
                hex(&sha256(&[fingerprint.as_bytes(), path.as_str().as_bytes(), &hash].concat()))
            },
        )
    }

    pub fn skipped(&self) -> Result<Vec<Skipped>> {
        let store = self.store(Subject::Everything);
        Ok(self.freshness.unwritten_skipped.clone().map_or_else(|| store.skipped(), Ok)?)
    }

    pub fn orientation_documents(&self) -> Result<Vec<DocumentRow>> {
        let mut rows = self.store(Subject::Everything).orientation_documents()?;
        for change in &self.freshness.unwritten_documents {
            rows.retain(|row| change.old.as_ref().is_none_or(|old| old.path != row.path));
            rows.extend(change.new.clone());
        }
        Ok(rows)
    }

    fn discovery(&self) -> Discovery<'a> {
        Discovery::new(self.root, &self.summary.options)
    }

    /// How the configuration now says that a file is to be read.
    pub fn reading(&self, path: &RelativePath) -> Arc<Reading> {
        self.discovery().reading(path, &mut Vec::new())
    }

    /// What is wrong with git or the configuration at the root, and so with the choice of sources.
    pub fn discovery_warnings(&self) -> Vec<String> {
        self.discovery().warnings_at_root()
    }

    /// Why the queries named for the whole project are not in use. What they would declare is then missing.
    pub fn query_problem(&self) -> Option<String> {
        self.reading(&RelativePath::default()).query_problem.clone()
    }

    /// Tells whether a file of some name could be a source.
    pub fn source_names(&self) -> impl Fn(&RelativePath) -> bool {
        let discovery = self.discovery();
        move |path| discovery.has_source_name(path)
    }
}
