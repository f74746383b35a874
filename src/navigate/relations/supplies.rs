//! Finds in the text of files the calls that have a part of a name as an argument.

use std::collections::BTreeSet;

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
    pub files: Vec<Candidate>,
}

/// A file that the word filter gives.
pub(super) struct Candidate {
    pub file: FileId,
    /// If there are any, it counts only if it names one. For a huge file, the filter says "maybe" to some of any hundred names.
    pub needs_one_of: Vec<String>,
}

impl From<FileId> for Candidate {
    fn from(file: FileId) -> Self {
        Self { file, needs_one_of: Vec::new() }
    }
}

impl PartSearch<'_> {
    fn supplies_in(&self, text: &str, Candidate { needs_one_of, .. }: &Candidate) -> Vec<Supply> {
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
        let is_needless = !all.is_empty()
            && !needs_one_of.is_empty()
            && !needs_one_of.iter().any(|it| has_word(text, it));
        if is_needless { Vec::new() } else { all }
    }
}

/// The files with such calls, in path order.
pub(super) type Suppliers = Vec<(RelativePath, Vec<Supply>)>;

/// Those of each search. A file is read once for all of them.
pub(super) fn suppliers(snapshot: &Snapshot, searches: &[PartSearch]) -> Result<Vec<Suppliers>> {
    let mut by_file: HashMap<FileId, Vec<(usize, &Candidate)>> = HashMap::default();
    for (number, search) in searches.iter().enumerate() {
        search.files.iter().for_each(|it| by_file.entry(it.file).or_default().push((number, it)));
    }
    let mut files = Vec::from_iter(by_file.keys().copied());
    files.sort_unstable();
    let by_path =
        HashMap::from_iter(snapshot.with_paths(&files)?.into_iter().map(|(id, path)| (path, id)));
    let found = found_in(snapshot, by_path.keys().cloned().collect(), |path, text| {
        let each = by_file[&by_path[path]].iter();
        Some(Vec::from_iter(each.map(|&(at, it)| (at, searches[at].supplies_in(text, it)))))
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
