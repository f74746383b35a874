//! The project's macros and includes, remembered while files are derived. Each thread has its own.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::file_macros::{Alternative, FileMacros};
use super::hosts::Host;
use super::ranking::Ranked;
use super::sources::Sources;
use crate::base::memo::Memo;
use crate::project::{BuildSettings, RelativePath};
use crate::store::{Declarations, FileId, tag};
use crate::syntax::facts::Facts;
use crate::syntax::{Dialect, Reader};

/// The facts of this many files are kept, since a header's macros are asked for one after another.
const MOST_OPEN_FILES: usize = 256;
/// What is known of so many macros or file names is kept from one derivation to the next.
const MOST_KEPT_NAMES: usize = 8192;

type OpenFile = Rc<(RelativePath, Facts<Declarations>)>;

/// A file that leaves a macro defined.
#[derive(Clone)]
pub struct Definer {
    pub file: FileId,
    pub path: RelativePath,
    pub alternatives: Vec<Alternative>,
}

pub struct Library<'a> {
    pub(super) sources: &'a dyn Sources,
    definers: Memo<String, Rc<[Definer]>>,
    no_definers: Rc<[Definer]>,
    /// The hashes of the latest words that are no macros. One may have a hundred thousand declarations to look through.
    plain_words: Memo<u64, ()>,
    open: Memo<FileId, Option<OpenFile>>,
    /// By a macro's name, a set of flags, and how deep conditions are followed.
    pub(super) ranked: Memo<(String, Option<usize>, usize), Rc<Ranked>>,
    pub(super) edges: Memo<FileId, Rc<[FileId]>>,
    pub(super) files_by_name: Memo<String, Rc<[(FileId, RelativePath)]>>,
    /// By a file, and how many others wait for it.
    pub(super) hosts: Memo<(FileId, usize), Option<Rc<Host>>>,
    settings: OnceCell<Arc<BuildSettings>>,
    reader: RefCell<Option<Reader>>,
    /// How many more files it may read. Nothing once it has been refused one.
    reads_left: Cell<Option<usize>>,
    /// The first error. Lookups go on as if nothing was found.
    error: RefCell<Option<anyhow::Error>>,
}

impl<'a> Library<'a> {
    pub fn new(sources: &'a dyn Sources) -> Self {
        Self::reading_at_most(sources, usize::MAX)
    }

    /// For someone who cannot wait. Its results are void once [`Self::is_exhausted`].
    pub fn reading_at_most(sources: &'a dyn Sources, files: usize) -> Self {
        Self {
            sources,
            definers: Memo::default(),
            no_definers: Rc::default(),
            plain_words: Memo::default(),
            open: Memo::default(),
            ranked: Memo::default(),
            edges: Memo::default(),
            files_by_name: Memo::default(),
            hosts: Memo::default(),
            settings: OnceCell::new(),
            reader: RefCell::default(),
            reads_left: Cell::new(Some(files)),
            error: RefCell::default(),
        }
    }

    /// Keeps memory flat while a whole tree is derived.
    pub fn shed(&self) {
        self.definers.clear_beyond(MOST_KEPT_NAMES);
        self.ranked.clear_beyond(MOST_KEPT_NAMES);
        self.files_by_name.clear_beyond(MOST_KEPT_NAMES);
    }

    pub fn is_exhausted(&self) -> bool {
        self.reads_left.get().is_none()
    }

    /// What it has derived is void after an error.
    pub fn check(&self) -> Result<()> {
        self.error.take().map_or(Ok(()), Err)
    }

    pub(super) fn or_note<T: Default>(&self, result: Result<T>) -> T {
        result.unwrap_or_else(|error| {
            self.error.borrow_mut().get_or_insert(error);
            T::default()
        })
    }

    /// Counts the file as read. Nothing if it is gone, or is one too many.
    pub(super) fn path_to_read(&self, file: FileId) -> Option<RelativePath> {
        self.count_read();
        self.reads_left.get().and_then(|_| self.or_note(self.sources.path(file)))
    }

    pub(super) fn count_read(&self) {
        self.reads_left.update(|left| left?.checked_sub(1));
    }

    pub fn settings(&self) -> &BuildSettings {
        self.settings.get_or_init(|| self.or_note(self.sources.settings()))
    }

    pub(super) fn read(&self, text: &str, dialect: &Dialect) -> Facts {
        Reader::kept_in(&mut self.reader.borrow_mut(), dialect.queries())
            .read(text, &dialect.macros)
    }

    /// In path order.
    pub(super) fn definers(&self, name: &str) -> Rc<[Definer]> {
        let hash = xxh3_64(name.as_bytes());
        let files = match self.definers.known(name) {
            Some(known) => return known,
            None if self.plain_words.known(&hash).is_some() => return self.no_definers.clone(),
            None => self.or_note(self.sources.definers(name)),
        };
        if files.is_empty() {
            // Most words are no macros, and would fill the memory.
            self.plain_words.clear_beyond(MOST_KEPT_NAMES);
            self.plain_words.set(hash, ());
            return self.no_definers.clone();
        }
        self.definers.get(name, || {
            let definer = |file| {
                let (path, facts) = &*self.open(file)?;
                let named = facts
                    .declarations
                    .tagged(|it| it.name == tag(name))
                    .map(|at| &facts.declarations[at]);
                let alternatives = FileMacros::of(facts, named).at(name, u32::MAX);
                (!alternatives.is_empty()).then(|| Definer {
                    file,
                    path: path.clone(),
                    alternatives,
                })
            };
            let mut all: Vec<Definer> = files.into_iter().filter_map(definer).collect();
            all.sort_by(|a, b| a.path.cmp(&b.path));
            all.into()
        })
    }

    fn open(&self, file: FileId) -> Option<OpenFile> {
        self.open.clear_beyond(MOST_OPEN_FILES);
        self.open.get(&file, || {
            Some(Rc::new((
                self.path_to_read(file)?,
                self.or_note(self.sources.facts(file).map(Some))?,
            )))
        })
    }
}
