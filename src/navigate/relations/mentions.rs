//! Finds the files to search for uses. The word filter gives a superset of the files that spell a name, and
//! name lookup then confirms each place. All the searches of one question share a budget.

use std::cmp::Reverse;

use anyhow::Result;
use foldhash::HashSet;
use rayon::prelude::*;

use crate::project::{FolderReader, RelativePath, Root, decode};
use crate::snapshot::{Entity, Snapshot};
use crate::store::FileKey;
use crate::syntax::text::buckets::{Case, as_base, required_words};
use crate::syntax::text::words::{has_word, is_word_byte};

/// Counted in work, not time, so that answers repeat. Each comes to a second or two.
const MOST_FILES: usize = 1500;
const MOST_CODE_BYTES: usize = 4 << 20;
/// A file is visited once for each name that it may mention.
const MOST_VISITS: usize = 20_000;
/// What the word filter names for all the names together. The last name may exceed it.
const MOST_CANDIDATES: usize = 100_000;
/// A body that is met again is resolved again, but not parsed.
const REPEAT_DISCOUNT: usize = 8;

/// A rare word may share its bucket with a common one. So many candidates are read first, which is
/// cheap, lest they use up the budget.
const CHECKED_FILES: std::ops::Range<usize> = 150..30_000;

fn holding_any(root: &Root, mut paths: Vec<RelativePath>, words: &[&str]) -> Vec<RelativePath> {
    let keep = |reader: &mut FolderReader, path: RelativePath| {
        let text = reader.read(&path).and_then(|bytes| decode(bytes, None)).ok()?.text;
        words.iter().any(|word| has_word(&text, word)).then_some(path)
    };
    paths.sort();
    paths.into_par_iter().map_init(|| FolderReader::new(root), keep).flatten().collect()
}

/// How much of the project a question looked at.
#[derive(Debug, Default)]
pub struct Coverage {
    admitted: HashSet<RelativePath>,
    /// Not searched for at least one of the names.
    refused: HashSet<RelativePath>,
    visits: usize,
    candidates: usize,
    code_bytes: usize,
    bodies: HashSet<(FileKey, usize)>,
    /// The levels of callers that were searched before the budget ran out.
    pub whole_levels: u32,
    /// Some uses need not spell any name, as with operators, constructors and destructors.
    pub misses_implicit_uses: bool,
    /// Lines that seem to use a name, where no body or initialiser was read.
    pub other_mentions: Vec<(RelativePath, u32)>,
}

impl Coverage {
    /// Those that may mention a name that was searched for.
    pub fn candidate_files(&self) -> usize {
        self.admitted.union(&self.refused).count()
    }

    pub fn searched_files(&self) -> usize {
        self.admitted.difference(&self.refused).count()
    }

    pub fn is_complete(&self) -> bool {
        !self.is_cut() && !self.misses_implicit_uses && self.other_mentions.is_empty()
    }

    pub(super) fn end_level(&mut self) {
        self.whole_levels += u32::from(!self.is_cut());
    }

    /// The budget has kept some file from being searched.
    pub fn is_cut(&self) -> bool {
        !self.refused.is_empty()
    }

    pub(super) fn charge(&mut self, user: &Entity, code: &str) {
        let is_new = self.bodies.insert((user.outline.file.key, user.index_in_file()));
        self.code_bytes += code.len() / if is_new { 1 } else { REPEAT_DISCOUNT };
    }

    fn has_work_left(&self) -> bool {
        self.visits < MOST_VISITS && self.code_bytes < MOST_CODE_BYTES
    }

    /// Whether another name may be searched for. If not, the file that declares it counts as left out.
    pub(super) fn admit_name(&mut self, origin: &RelativePath) -> bool {
        let has_room = self.has_work_left() && self.candidates < MOST_CANDIDATES;
        self.refused.extend((!has_room).then(|| origin.clone()));
        has_room
    }

    /// Counts a candidate, and says whether the budget allows to search it.
    pub(super) fn admit(&mut self, path: &RelativePath) -> bool {
        let has_room = (self.admitted.len() < MOST_FILES || self.admitted.contains(path))
            && self.has_work_left();
        self.visits += usize::from(has_room);
        if has_room { &mut self.admitted } else { &mut self.refused }.insert(path.clone());
        has_room
    }

    /// The files that may hold any of `words`, nearest to `origin` first.
    pub(super) fn mentions(
        &mut self,
        snapshot: &Snapshot,
        words: &[&str],
        only_as_base: bool,
        origin: &RelativePath,
    ) -> Result<Vec<RelativePath>> {
        if !self.admit_name(origin) {
            return Ok(Vec::new());
        }
        let mut stored = HashSet::default();
        for word in words {
            let mut buckets = required_words(word, true, Case::Exact);
            if only_as_base && let Some(base) = buckets.first().map(|it| as_base(*it.start())) {
                buckets.push(base..=base);
            }
            match snapshot.files_with_words(&buckets)? {
                Some(files) => {
                    for file in files {
                        stored.extend(snapshot.path(file)?);
                    }
                }
                // The filter knows only ASCII words.
                None => stored.extend(snapshot.paths_where(|_| true)?),
            }
        }
        let mut stored: Vec<_> = stored.into_iter().collect();
        self.candidates += stored.len();
        let are_plain = words.iter().all(|it| it.bytes().all(is_word_byte));
        if CHECKED_FILES.contains(&stored.len()) && are_plain {
            stored = holding_any(snapshot.root, stored, words);
        }
        let mut paths = stored;
        paths.sort();
        paths.sort_by_cached_key(|path| Reverse((path == origin, origin.shared_folders(path))));
        Ok(paths)
    }
}
