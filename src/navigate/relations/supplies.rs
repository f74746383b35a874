//! Finds in the text of files the calls that have a part of a name as an argument.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use foldhash::HashMap;

use super::mentions::found_in;
use crate::project::RelativePath;
use crate::snapshot::Snapshot;
use crate::store::FileId;
use crate::syntax::expand::{
    arguments_after, callees_around, callees_with_argument, is_gap, is_parameter,
};
use crate::syntax::text::words::has_word;

/// An argument may pass through so many calls before one pastes it.
const MOST_CALLEES: usize = 3;

/// One such call.
pub(super) struct Supply {
    /// Its own first, then those of the calls around it.
    pub callees: Vec<String>,
    pub arguments: String,
    /// Where the part stands, if that may be in a `#define`.
    pub in_directive: Option<usize>,
}

/// Which calls count.
#[derive(Clone, Copy)]
pub(super) enum Calls<'n> {
    All,
    /// Those whose next argument starts with this.
    Followed(&'n str),
    /// Those of this macro.
    Of(&'n str),
}

/// One part of the name, and the files that may give it as an argument.
pub(super) struct PartSearch<'n> {
    pub part: &'n str,
    pub calls: Calls<'n>,
    pub pasters: BTreeSet<String>,
    pub files: Candidates,
}

/// The files that the word filter gives. One that has pasters beside it counts only if it names one of them, since
/// for a huge file the filter says "maybe" to some of any hundred names.
pub(super) type Candidates = BTreeMap<FileId, Vec<String>>;

impl PartSearch<'_> {
    fn supplies_in(&self, text: &str, pasters: &[String]) -> Vec<Supply> {
        let counts = |&(callee, at): &(&str, usize)| match self.calls {
            Calls::All => true,
            Calls::Followed(next) => {
                let rest =
                    text[at + self.part.len()..].trim_start_matches(|it| it == ',' || is_gap(it));
                rest.starts_with(next)
            }
            Calls::Of(name) => callee == name,
        };
        let supply = |(_, at): (&str, usize)| {
            let calls: Vec<_> = callees_around(text, at).take(MOST_CALLEES).collect();
            Supply {
                callees: calls.iter().map(|it| it.0.into()).collect(),
                arguments: calls.iter().take(1).map(|it| arguments_after(text, it.1)).collect(),
                in_directive: may_be_in_directive(text, at).then_some(at),
            }
        };
        let calls = callees_with_argument(text, self.part).filter(counts);
        let all: Vec<_> =
            calls.filter(|it| !is_parameter(text, it.1, self.part)).map(supply).collect();
        let needs_paster = !pasters.is_empty() && !all.is_empty();
        if needs_paster && !pasters.iter().any(|it| has_word(text, it)) { Vec::new() } else { all }
    }
}

/// The files with such calls, in path order.
pub(super) type Suppliers = Vec<(RelativePath, Vec<Supply>)>;

/// Those of each search. A file is read once for all of them.
pub(super) fn suppliers(snapshot: &Snapshot, searches: &[PartSearch]) -> Result<Vec<Suppliers>> {
    let mut by_path: HashMap<RelativePath, Vec<(usize, &[String])>> = HashMap::default();
    for (number, search) in searches.iter().enumerate() {
        for (file, path) in snapshot.with_paths(&Vec::from_iter(search.files.keys().copied()))? {
            by_path.entry(path).or_default().push((number, &search.files[&file]));
        }
    }
    let found = found_in(snapshot, by_path.keys().cloned().collect(), |path, text| {
        let each = by_path[path].iter();
        Some(Vec::from_iter(
            each.map(|&(at, pasters)| (at, searches[at].supplies_in(text, pasters))),
        ))
    });
    let mut all = Vec::from_iter(searches.iter().map(|_| Vec::new()));
    for (path, each) in found {
        for (number, supplies) in each.into_iter().filter(|it| !it.1.is_empty()) {
            all[number].push((path.clone(), supplies));
        }
    }
    Ok(all)
}

/// Unpacking a file's macros takes longer than a look at the line.
fn may_be_in_directive(text: &str, offset: usize) -> bool {
    let (earlier, line) = text[..offset].rsplit_once('\n').unwrap_or(("", &text[..offset]));
    line.contains('#') || line.contains("*/") || earlier.trim_end().ends_with('\\')
}
