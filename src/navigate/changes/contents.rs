//! What each declaration of a file says, whatever its layout. A diff of lines cannot tell that where they share a line.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::navigate::Entity;
use crate::syntax::lex::for_each_ink;
use crate::syntax::text::lines::LineTable;

/// The hashes of one declaration.
#[derive(Clone, Default)]
struct Content {
    /// Of its text, without that of the declarations in it.
    own: DefaultHasher,
    /// Of what shares a line with it and belongs to its class or to no declaration, such as a comment or a label.
    margin: DefaultHasher,
    outer: Option<usize>,
    /// The first of those that have one text, as in `int a, b;`. It has their `own`.
    first: usize,
    is_shared: bool,
}

/// Numbers are the indexes of the declarations that it was made from.
pub(super) struct Contents {
    each: Vec<Content>,
    outside: DefaultHasher,
}

impl Contents {
    /// `entities` come from a fresh parse of `text`, in order. `owners` has the innermost one for each line.
    pub fn of(
        text: &str,
        table: &LineTable,
        entities: &[Entity],
        owners: &[Option<usize>],
    ) -> Self {
        let span = |at: usize| entities[at].spans.whole;
        let mut each = vec![Content::default(); entities.len()];
        for at in 0..each.len() {
            let twin = at.checked_sub(1).filter(|&before| span(before) == span(at));
            each[at].first = twin.map_or(at, |it| each[it].first);
            twin.into_iter().flat_map(|it| [it, at]).for_each(|it| each[it].is_shared = true);
        }
        let (mut outside, mut open, mut next) = (DefaultHasher::new(), Vec::new(), 0);
        for_each_ink(text, |offset, ink| {
            while open.pop_if(|it| span(*it).end <= offset).is_some() {}
            while next < each.len() && span(next).start <= offset {
                if each[next].first == next {
                    each[next].outer = open.last().copied();
                    open.push(next);
                }
                next += 1;
            }
            let inner = open.last().copied();
            ink.hash(inner.map_or(&mut outside, |it| &mut each[it].own));
            if inner.is_none_or(|it| entities[it].kind.has_members())
                && let Some(&Some(owner)) = owners.get(table.line(offset) as usize)
                && inner != Some(each[owner].first)
            {
                ink.hash(&mut each[owner].margin);
            }
        });
        Self { each, outside }
    }

    pub fn own(&self, at: usize) -> u64 {
        self.each[self.each[at].first].own.finish()
    }

    pub fn margin(&self, at: usize) -> u64 {
        self.each[at].margin.finish()
    }

    /// That of its class, or else of all that lies outside declarations.
    pub fn around(&self, at: usize) -> u64 {
        let outer = self.each[self.each[at].first].outer;
        outer.map_or_else(|| self.outside.finish(), |it| self.own(it))
    }

    pub fn is_shared(&self, at: usize) -> bool {
        self.each[at].is_shared
    }
}
