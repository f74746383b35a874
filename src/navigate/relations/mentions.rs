//! Finds the files to search for uses. The word filter gives a superset of the files that spell a name, and
//! name lookup then confirms each place.

use std::cmp::Reverse;

use anyhow::Result;
use foldhash::HashSet;
use rayon::prelude::*;

use super::coverage::Coverage;
use crate::project::RelativePath;
use crate::snapshot::{Snapshot, TextReader};
use crate::store::FileId;
use crate::syntax::text::buckets::{Case, required_words};
use crate::syntax::text::words::{has_word, is_word_byte, whole_places_of};

const COUNTED_AT_ONCE: usize = 8192;

/// A rare word may share its bucket with a common one. So many candidates are read first, which is
/// cheap, lest they use up the budget.
const CHECKED_FILES: std::ops::Range<usize> = 150..30_000;
const MOST_CHECKED_WORDS: usize = 8;

/// What `look` finds in the text of each file, in path order.
pub(super) fn found_in<T: Send>(
    snapshot: &Snapshot,
    mut paths: Vec<RelativePath>,
    look: impl Fn(&RelativePath, &str) -> Option<T> + Sync,
) -> Vec<(RelativePath, T)> {
    let read =
        |reader: &mut TextReader, path| look(&path, &reader.read(&path)?).map(|it| (path, it));
    paths.sort();
    paths.into_par_iter().map_with(snapshot.text_reader(), read).flatten().collect()
}

/// The files whose text `accepts` takes, in path order.
pub(super) fn holding(
    snapshot: &Snapshot,
    paths: Vec<RelativePath>,
    accepts: impl Fn(&str) -> bool + Sync,
) -> Vec<RelativePath> {
    let found = found_in(snapshot, paths, |_, text| accepts(text).then_some(()));
    found.into_iter().map(|it| it.0).collect()
}

/// How often the word stands whole in the files.
pub(super) fn count_in(snapshot: &Snapshot, paths: &[RelativePath], word: &str) -> Result<usize> {
    let count = |reader: &mut TextReader, path| {
        reader.read(path).map_or(0, |text| whole_places_of(&text, word).count())
    };
    let mut total = 0;
    for batch in paths.chunks(COUNTED_AT_ONCE) {
        crate::base::cancel::check()?;
        total += batch.par_iter().map_with(snapshot.text_reader(), count).sum::<usize>();
    }
    Ok(total)
}

impl Coverage {
    /// The files that may hold any of `words`, nearest to `origin` first.
    pub(super) fn mentions(
        &mut self,
        snapshot: &Snapshot,
        words: &[&str],
        origin: &RelativePath,
    ) -> Result<Vec<RelativePath>> {
        if !self.admit_name(origin) {
            return Ok(Vec::new());
        }
        self.mentions_beside(snapshot, words, "", origin)
    }

    /// Like [`Self::mentions`], for the files that may also hold `other`.
    pub(super) fn mentions_beside(
        &mut self,
        snapshot: &Snapshot,
        words: &[&str],
        other: &str,
        origin: &RelativePath,
    ) -> Result<Vec<RelativePath>> {
        let mut files = HashSet::default();
        for word in words {
            files.extend(may_hold(snapshot, word, other)?);
        }
        self.candidates += files.len();
        let mut files = Vec::from_iter(files);
        files.sort_unstable();
        Ok(nearest_first(snapshot, snapshot.paths_of(&files)?, words, origin))
    }
}

/// The files that may hold `word`, and `other` too.
pub(super) fn may_hold(snapshot: &Snapshot, word: &str, other: &str) -> Result<Vec<FileId>> {
    let [own, also] = [word, other].map(|it| required_words(it, true, Case::Exact));
    // The filter knows only ASCII words.
    let found =
        if own.is_empty() { None } else { snapshot.files_with_words(&[own, also].concat())? };
    found.map_or_else(
        || Ok(snapshot.files_where(|_| true)?.into_iter().map(|it| it.0).collect()),
        Ok,
    )
}

/// Those of `paths` that may hold one of `words`.
pub(super) fn nearest_first(
    snapshot: &Snapshot,
    mut paths: Vec<RelativePath>,
    words: &[&str],
    origin: &RelativePath,
) -> Vec<RelativePath> {
    let are_plain = words.iter().all(|it| it.bytes().all(is_word_byte));
    if CHECKED_FILES.contains(&paths.len()) && are_plain && words.len() <= MOST_CHECKED_WORDS {
        paths = holding(snapshot, paths, |text| words.iter().any(|word| has_word(text, word)));
    }
    by_nearness(paths, origin)
}

pub(super) fn by_nearness(
    mut paths: Vec<RelativePath>,
    origin: &RelativePath,
) -> Vec<RelativePath> {
    paths.sort();
    paths.sort_by_cached_key(|path| Reverse((path == origin, origin.shared_folders(path))));
    paths
}
