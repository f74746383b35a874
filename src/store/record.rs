//! One file made ready for the writer, so that the work of packing falls on the parsing threads.

use std::cell::RefCell;

use super::packed::{Packed, pack};
use super::{BaseKey, FileRow, ImportRow, MacroRows, Result, Tag, bases};
use crate::syntax::facts::{Facts, Kind, split_scope};
use crate::syntax::text::buckets::WordSet;
use crate::syntax::text::grams::GramFilter;

pub struct FileRecord {
    pub file: FileRow,
    pub(super) packed: Vec<u8>,
    pub(super) names: Names,
    pub(super) imports: Vec<ImportRow>,
    pub(super) buckets: Vec<u32>,
    pub(super) grams: GramFilter,
    pub(super) macro_rows: MacroRows,
    /// The words that may be macros which change what it declares.
    pub cues: Vec<String>,
}

/// What the word filter files a text and its facts under.
pub fn buckets_of(text: &str, facts: &Facts, cues: &[String]) -> Vec<u32> {
    thread_local! {
        static WORDS: RefCell<WordSet> = RefCell::default();
    }
    WORDS.with_borrow_mut(|words| words.buckets(text, facts, cues))
}

impl FileRecord {
    pub fn new(
        file: FileRow,
        facts: &Facts,
        text: &str,
        cues: Vec<String>,
        grams: GramFilter,
    ) -> Self {
        let (buckets, macro_rows) = (buckets_of(text, facts, &cues), MacroRows::of(facts));
        let imports = ImportRow::all_of(&file, facts);
        Self {
            packed: pack(&file, facts),
            file,
            names: Names::of(facts),
            imports,
            buckets,
            grams,
            macro_rows,
            cues,
        }
    }

    pub(super) fn facts(&self) -> Result<Facts> {
        Packed::new(self.packed.clone())?.whole()
    }
}

/// The names by which a file can be found.
#[derive(Default)]
pub struct Names {
    pub scopes: Vec<String>,
    text: String,
    /// Where each name ends in `text`, its index in `scopes`, and its kind.
    entries: Vec<(u32, u32, Option<Kind>)>,
    /// What its classes and aliases may be built on, in order. Each has the tag of their own name.
    pub bases: Vec<(BaseKey, Tag)>,
}

impl Names {
    pub fn of(facts: &Facts) -> Self {
        let mut names =
            Self { scopes: facts.scopes.clone(), bases: bases::rows_of(facts), ..Self::default() };
        let mut add = |name: &str, scope: u32, kind: Option<Kind>| {
            names.text.push_str(name);
            names.entries.push((names.text.len() as u32, scope, kind));
        };
        for declaration in &facts.declarations {
            add(&declaration.name, declaration.scope, Some(declaration.kind));
        }
        let indexes: foldhash::HashMap<&str, u32> =
            facts.scopes.iter().map(String::as_str).zip(0..).collect();
        for (parent, name) in facts.scopes.iter().skip(1).map(|scope| split_scope(scope)) {
            add(name, indexes.get(parent).copied().unwrap_or(0), None);
        }
        names
    }

    /// Each name with its index in `scopes` and its kind; no kind means "has members here".
    pub fn iter(&self) -> impl Iterator<Item = (&str, usize, Option<Kind>)> {
        let mut start = 0;
        self.entries.iter().map(move |&(end, scope, kind)| {
            (
                &self.text[std::mem::replace(&mut start, end as usize)..end as usize],
                scope as usize,
                kind,
            )
        })
    }
}
