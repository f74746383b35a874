//! How much of the project a question looked at. All the searches of one question share a budget.

use foldhash::HashSet;

use crate::navigate::effort::PARSED_BYTES;
use crate::project::RelativePath;
use crate::snapshot::Entity;
use crate::store::FileKey;

/// Counted in work, not time, so that answers repeat. Each comes to a second or two.
const MOST_FILES: usize = 1500;
const MOST_CODE_BYTES: usize = 4 << 20;
/// A file is visited once for each name that it may mention.
const MOST_VISITS: usize = 20_000;
/// What the word filter names for all the names together. The last name may exceed it.
const MOST_CANDIDATES: usize = 100_000;
/// A body that is met again is resolved again, but not parsed.
const REPEAT_DISCOUNT: usize = 8;

/// A search that parses few bodies may open so many.
const MOST_FILES_FOR_HEADS: usize = 50_000;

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

/// What a search is for, which says how much it may do.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    #[default]
    Plain,
    /// The answer is the direct uses, all of them.
    Thorough,
    Hierarchy,
    /// The search among the calls of macros, beside that for a name's occurrences.
    Macros {
        scale: usize,
    },
    /// It only adds to an answer.
    Glance,
}

#[derive(Debug, Default)]
pub struct Coverage {
    admitted: HashSet<RelativePath>,
    /// Searched on a budget of their own.
    swept: HashSet<RelativePath>,
    purpose: Purpose,
    /// Not searched for at least one of the names.
    refused: HashSet<RelativePath>,
    visits: usize,
    pub(super) candidates: usize,
    code_bytes: usize,
    /// What long files add to the effort.
    pub(super) bulk: usize,
    bodies: HashSet<(FileKey, usize)>,
    /// The levels of callers that were searched before the budget ran out.
    pub whole_levels: u32,
    pub gaps: Vec<Gap>,
    /// How many possible uses were not followed to their own users.
    pub unfollowed: usize,
    /// The same question, asked again, goes on where this one was cut.
    pub is_resumable: bool,
}

impl Coverage {
    pub(super) fn new(purpose: Purpose) -> Self {
        Self { purpose, ..Self::default() }
    }

    pub(super) fn is_thorough(&self) -> bool {
        self.purpose == Purpose::Thorough
    }

    fn share(&self, budget: usize) -> usize {
        match self.purpose {
            Purpose::Macros { scale } => budget * scale / 2,
            Purpose::Glance => budget / 8,
            Purpose::Plain | Purpose::Thorough | Purpose::Hierarchy => budget,
        }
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
        self.searched_files().max(self.code_bytes / PARSED_BYTES).max(self.bulk)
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

    pub(super) fn note_swept(&mut self, paths: &[RelativePath]) {
        self.swept.extend(paths.iter().cloned());
    }

    /// Counted in bytes of code to be parsed.
    pub(super) fn work_left(&self) -> usize {
        self.share(MOST_CODE_BYTES).saturating_sub(self.code_bytes)
    }

    pub(super) fn charge_work(&mut self, work: usize) {
        self.code_bytes += work;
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
        (self.visits < MOST_VISITS || self.purpose == Purpose::Hierarchy) && self.work_left() > 0
    }

    /// Whether another name may be searched for. If not, the file that declares it counts as left out.
    pub(super) fn admit_name(&mut self, origin: &RelativePath) -> bool {
        let has_room = self.has_work_left() && self.candidates < self.share(MOST_CANDIDATES);
        self.refused.extend((!has_room).then(|| origin.clone()));
        has_room
    }

    /// Counts a candidate, and says whether the budget allows to search it.
    pub(super) fn admit(&mut self, path: &RelativePath) -> bool {
        let most_files = if self.purpose == Purpose::Hierarchy {
            MOST_FILES_FOR_HEADS
        } else {
            self.share(MOST_FILES)
        };
        let has_room = (self.admitted.len() < most_files || self.admitted.contains(path))
            && self.has_work_left();
        self.visits += usize::from(has_room);
        if has_room { &mut self.admitted } else { &mut self.refused }.insert(path.clone());
        has_room
    }
}
