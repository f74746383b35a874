//! Finds the declarations of one file by the tags of their names and scopes.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::store::{Declarations, Tag};

/// Sorting a file's tags takes about as long as so many passes over them.
const MOST_PASSES: u32 = 24;

/// The tags that are sought, and then the index of a declaration.
type Entry = (u32, u32);

/// Most files are asked for a few names, and a long one may be asked for each of its own.
#[derive(Default)]
pub(super) struct TagIndex {
    passes: AtomicU32,
    by_name: OnceLock<Vec<Entry>>,
    by_name_and_scope: OnceLock<Vec<Entry>>,
}

impl TagIndex {
    /// The indexes, among those given and in order, of the declarations with these tags. Without a scope, in any.
    pub fn find(
        &self,
        all: &Declarations,
        name: Tag,
        scope: Option<Tag>,
        among: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = usize> + use<'_> {
        let key = |[a, b]: Tag, own_scope: Tag| {
            let [c, d] = if scope.is_some() { own_scope } else { Tag::default() };
            u32::from_le_bytes([a, b, c, d])
        };
        let sought = key(name, scope.unwrap_or_default());
        let each = || all.all_tags().map(|it| key(it.name, it.scope)).zip(0..);
        let entries: Cow<[Entry]> = if self.passes.load(Ordering::Relaxed) < MOST_PASSES {
            self.passes.fetch_add(1, Ordering::Relaxed);
            each().filter(|it| it.0 == sought).collect()
        } else {
            let sorted = if scope.is_some() { &self.by_name_and_scope } else { &self.by_name };
            let sort = || {
                let mut entries: Vec<Entry> = each().collect();
                entries.sort_unstable();
                entries
            };
            sorted.get_or_init(sort).into()
        };
        let [start, end] = [among.start, among.end]
            .map(|index| entries.partition_point(|it| (it.0, it.1 as usize) < (sought, index)));
        (start..end).map(move |at| entries[at].1 as usize)
    }
}
