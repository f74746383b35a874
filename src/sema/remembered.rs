//! The lookups that one translation unit has made. A file asks for the same few names thousands of times.

use std::cell::Cell;
use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;

use super::lookup::Query;
use super::types::{Class, Meaning};
use crate::base::memo::Memo;
use crate::store::FileId;

#[derive(Default)]
pub(super) struct Remembered {
    /// By a hash of the place and the query.
    meanings: Memo<u64, Option<Meaning>>,
    /// How often a lookup has been cut short, after which its result holds only for that time.
    cuts: Cell<usize>,
    /// How many lists of using-directives are being worked out, and so are still incomplete.
    open_lists: Cell<usize>,
}

/// Where a name is looked up.
#[derive(Hash)]
pub(super) enum Place<'a> {
    Namespace(&'a str),
    /// A class that is the same wherever it is met, with its bases.
    Class((FileId, usize), &'a str),
    /// Any other, without its bases. Only what it lacks is the same each time.
    Instance((FileId, usize), &'a str),
}

impl<'a> Place<'a> {
    pub fn of(class: &'a Class) -> Self {
        let mut around = std::iter::successors(Some(class), |it| it.outer.class().map(|it| &**it));
        match around.all(|it| it.arguments.is_empty() && !it.is_doubtful) {
            true => Self::Class(class.decl.key(), &class.name),
            false => Self::Instance(class.decl.key(), &class.name),
        }
    }
}

impl Remembered {
    /// Template arguments change what a name means, but not whether it is found.
    pub fn get(
        &self,
        place: Place,
        query: Query,
        look: impl FnOnce() -> Option<Meaning>,
    ) -> Option<Meaning> {
        let key = FixedState::default().hash_one((&place, query.name, query.is_type, query.reach));
        let is_plain = query.arguments.is_none() && !matches!(place, Place::Instance(..));
        if let Some(known) = self.meanings.known(&key).filter(|it| is_plain || it.is_none()) {
            return known;
        }
        let (cuts, meaning) = (self.cuts.get(), look());
        let is_whole = cuts == self.cuts.get() && self.open_lists.get() == 0;
        if is_whole && (is_plain || meaning.is_none()) {
            self.meanings.set(key, meaning)
        } else {
            meaning
        }
    }

    pub fn note_cut(&self) {
        self.cuts.update(|cuts| cuts + 1);
    }

    pub fn while_listing<T>(&self, list: impl FnOnce() -> T) -> T {
        self.open_lists.update(|open| open + 1);
        let listed = list();
        self.open_lists.update(|open| open - 1);
        listed
    }
}
