//! Finds the files to search for uses. The word filter gives a superset of the files that spell a name, and
//! name lookup then confirms each place. All the searches of one question share a budget.

use std::cmp::Reverse;

use anyhow::Result;
use foldhash::HashSet;
use rayon::prelude::*;

use crate::project::{FolderReader, RelativePath, Root, decode};
use crate::snapshot::{Entity, Snapshot};
use crate::store::FileKey;
use crate::syntax::text::buckets::{Buckets, Case, as_base, required_words};
use crate::syntax::text::words::{has_word, is_word_byte, whole_places_of};

/// Counted in work, not time, so that answers repeat. Each comes to a second or two.
const MOST_FILES: usize = 1500;
const MOST_CODE_BYTES: usize = 4 << 20;
/// A file is visited once for each name that it may mention.
const MOST_VISITS: usize = 20_000;
/// What the word filter names for all the names together. The last name may exceed it.
const MOST_CANDIDATES: usize = 100_000;
/// A body that is met again is resolved again, but not parsed.
const REPEAT_DISCOUNT: usize = 8;

/// For the occurrences of the subject's own name, in a search that is for nothing else. It comes to about eight seconds on two cores.
const MOST_SWEPT_WORK: usize = 24 << 20;
const MOST_SWEPT_FILES: usize = 16_000;

const COUNTED_AT_ONCE: usize = 8192;

/// A rare word may share its bucket with a common one. So many candidates are read first, which is
/// cheap, lest they use up the budget.
const CHECKED_FILES: std::ops::Range<usize> = 150..30_000;
const MOST_CHECKED_WORDS: usize = 8;

/// The files whose text `accepts` takes, in path order.
pub(super) fn holding(
    root: &Root,
    mut paths: Vec<RelativePath>,
    accepts: impl Fn(&str) -> bool + Sync,
) -> Vec<RelativePath> {
    let keep = |reader: &mut FolderReader, path: RelativePath| {
        accepts(&text_of(reader, &path)?).then_some(path)
    };
    paths.sort();
    paths.into_par_iter().map_init(|| FolderReader::new(root), keep).flatten().collect()
}

/// How often the word stands whole in the files.
pub(super) fn count_in(root: &Root, paths: &[RelativePath], word: &str) -> Result<usize> {
    let count = |reader: &mut FolderReader, path| {
        text_of(reader, path).map_or(0, |text| whole_places_of(&text, word).count())
    };
    let mut total = 0;
    for batch in paths.chunks(COUNTED_AT_ONCE) {
        crate::base::cancel::check()?;
        total += batch.par_iter().map_init(|| FolderReader::new(root), count).sum::<usize>();
    }
    Ok(total)
}

fn text_of(reader: &mut FolderReader, path: &RelativePath) -> Option<String> {
    Some(reader.read(path).and_then(|bytes| decode(bytes, None)).ok()?.text)
}

/// Calls that a search for one subject did not follow.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Gap {
    /// Of parameters, and of what is owned by something outside the project.
    Destruction,
    /// Those inside the copies that the compiler writes for other classes, and of captures.
    Copies,
    /// Those inside these templates, which the project does not define.
    Libraries(Vec<String>),
    /// The virtual calls on a base, in code that has nothing else to do with the class.
    ThroughBases,
    /// Too many declarations have the class's type for all the code around them to be read.
    TooManyCarriers,
    /// No parameter of the operator has a type of the project, which would say where to look.
    NoClass,
    /// The limit cut the search for constructions that do not name the class.
    Constructions,
    /// Too many macros may lead to the name for all to be expanded.
    Macros,
}

/// How much of the project a question looked at.
#[derive(Debug, Default)]
pub struct Coverage {
    admitted: HashSet<RelativePath>,
    /// Searched on a budget of their own.
    swept: HashSet<RelativePath>,
    is_thorough: bool,
    reads_heads_only: bool,
    /// Not searched for at least one of the names.
    refused: HashSet<RelativePath>,
    visits: usize,
    candidates: usize,
    code_bytes: usize,
    bodies: HashSet<(FileKey, usize)>,
    /// The levels of callers that were searched before the budget ran out.
    pub whole_levels: u32,
    pub gaps: Vec<Gap>,
    /// How many possible uses were not followed to their own users.
    pub unfollowed: usize,
    /// The budget is halved so many times.
    halvings: u32,
}

impl Coverage {
    /// For a search whose answer is the direct uses, all of them.
    pub(super) fn thorough() -> Self {
        Self { is_thorough: true, ..Self::default() }
    }

    /// A search that parses few bodies may open many more files.
    pub(super) fn for_hierarchy() -> Self {
        Self { reads_heads_only: true, ..Self::default() }
    }

    /// For a search that only adds to an answer.
    pub(super) fn for_a_glance() -> Self {
        Self { halvings: 3, ..Self::default() }
    }

    /// For the search among the calls of macros, beside that for a name's occurrences.
    pub(super) fn for_macros() -> Self {
        Self { halvings: 1, ..Self::default() }
    }

    fn share(&self, budget: usize) -> usize {
        budget >> self.halvings
    }

    /// Those that may mention a name that was searched for.
    pub fn candidate_files(&self) -> usize {
        self.searched_files() + self.refused.len()
    }

    pub fn searched_files(&self) -> usize {
        self.admitted.union(&self.swept).filter(|it| !self.refused.contains(it)).count()
    }

    /// How many files of a usual size the search took as long as.
    pub fn effort(&self) -> usize {
        self.searched_files().max(self.code_bytes / 1000)
    }

    pub fn is_complete(&self) -> bool {
        !self.is_cut() && self.gaps.is_empty() && self.unfollowed == 0
    }

    /// Only the gaps of the subject itself are worth telling.
    pub(super) fn note(&mut self, gap: Gap) {
        if self.whole_levels <= u32::from(gap == Gap::Constructions) && !self.gaps.contains(&gap) {
            self.gaps.push(gap);
        }
    }

    pub(super) fn refuse(&mut self, path: &RelativePath) {
        self.refused.insert(path.clone());
    }

    /// Those of `paths` whose occurrences of a name may be classified, and with how much work.
    pub(super) fn admit_to_sweep(
        &mut self,
        paths: &[RelativePath],
        is_subject: bool,
    ) -> (Vec<RelativePath>, usize) {
        if self.is_thorough && is_subject {
            let admitted = paths[..paths.len().min(MOST_SWEPT_FILES)].to_vec();
            self.swept.extend(admitted.iter().cloned());
            return (admitted, MOST_SWEPT_WORK);
        }
        let admitted = paths.iter().filter(|path| self.admit(path)).cloned().collect();
        (admitted, self.share(MOST_CODE_BYTES).saturating_sub(self.code_bytes))
    }

    pub(super) fn charge_sweep(&mut self, work: usize, is_subject: bool) {
        if !(self.is_thorough && is_subject) {
            self.code_bytes += work;
        }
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
        self.visits < MOST_VISITS && self.code_bytes < self.share(MOST_CODE_BYTES)
    }

    /// Whether another name may be searched for. If not, the file that declares it counts as left out.
    pub(super) fn admit_name(&mut self, origin: &RelativePath) -> bool {
        let has_room = self.has_work_left() && self.candidates < self.share(MOST_CANDIDATES);
        self.refused.extend((!has_room).then(|| origin.clone()));
        has_room
    }

    /// Counts a candidate, and says whether the budget allows to search it.
    pub(super) fn admit(&mut self, path: &RelativePath) -> bool {
        let most_files =
            if self.reads_heads_only { MOST_SWEPT_FILES } else { self.share(MOST_FILES) };
        let has_room = (self.admitted.len() < most_files || self.admitted.contains(path))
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
        let as_base = |word: &str| {
            let first =
                required_words(word, true, Case::Exact).first().map(|it| as_base(*it.start()));
            first.filter(|_| only_as_base).map(|base| base..=base).into_iter().collect()
        };
        let found = self.filtered(snapshot, words, as_base)?;
        Ok(nearest_first(snapshot, found, words, origin))
    }

    /// Like [`Self::mentions`], for the files that may also hold `other`.
    pub(super) fn mentions_beside(
        &mut self,
        snapshot: &Snapshot,
        words: &[&str],
        other: &str,
        origin: &RelativePath,
    ) -> Result<Vec<RelativePath>> {
        let found = self.candidates(snapshot, words, Some(other))?;
        Ok(nearest_first(snapshot, found, words, origin))
    }

    /// What the word filter names for any of `words`, together with `other`.
    pub(super) fn candidates(
        &mut self,
        snapshot: &Snapshot,
        words: &[&str],
        other: Option<&str>,
    ) -> Result<Vec<RelativePath>> {
        let also = other.map(|it| required_words(it, true, Case::Exact)).unwrap_or_default();
        self.filtered(snapshot, words, |_| also.clone())
    }

    /// `also` gives what else a file must hold with a word.
    fn filtered(
        &mut self,
        snapshot: &Snapshot,
        words: &[&str],
        also: impl Fn(&str) -> Vec<Buckets>,
    ) -> Result<Vec<RelativePath>> {
        let mut files = HashSet::default();
        for word in words {
            let own = required_words(word, true, Case::Exact);
            // The filter knows only ASCII words.
            let found = if own.is_empty() {
                None
            } else {
                snapshot.files_with_words(&[own, also(word)].concat())?
            };
            match found {
                Some(found) => files.extend(found),
                None => files.extend(snapshot.files_where(|_| true)?.into_iter().map(|(id, _)| id)),
            }
        }
        self.candidates += files.len();
        files.into_iter().filter_map(|file| snapshot.path(file).transpose()).collect()
    }
}

fn nearest_first(
    snapshot: &Snapshot,
    mut paths: Vec<RelativePath>,
    words: &[&str],
    origin: &RelativePath,
) -> Vec<RelativePath> {
    let are_plain = words.iter().all(|it| it.bytes().all(is_word_byte));
    if CHECKED_FILES.contains(&paths.len()) && are_plain && words.len() <= MOST_CHECKED_WORDS {
        paths = holding(snapshot.root, paths, |text| words.iter().any(|word| has_word(text, word)));
    }
    paths.sort();
    paths.sort_by_cached_key(|path| Reverse((path == origin, origin.shared_folders(path))));
    paths
}
