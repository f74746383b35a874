//! Orders the definitions that `#if` chooses between by how likely each is, and drops those that the build settings rule out.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use super::file_macros::Alternative;
use super::library::{Definer, Library};
use crate::project::{BuildFlags, RelativePath};
use crate::syntax::expand::{Definition, Macros, Usage, holds};
use crate::syntax::has_unit_name;

/// A condition names macros that have conditions of their own. They are followed so far.
pub(super) const DEEPEST: usize = 3;

/// The word that a derivation consults if the build settings may change it, as they may whenever it follows includes.
pub(super) const SETTINGS: &str = "cppidx_build_settings";

#[derive(Default)]
pub struct Ranked {
    /// Each with its likeliest alternative first, and with whether that is likely at all.
    pub definers: Vec<(Definer, bool)>,
    pub consulted: Vec<String>,
}

/// The macros that a condition in one file most likely meets.
struct Assumed<'a> {
    library: &'a Library<'a>,
    path: &'a RelativePath,
    flags: Option<&'a BuildFlags>,
    /// The macro whose definition the condition guards.
    subject: &'a str,
    /// How many more conditions may be followed. With none, only the flags count.
    depth: usize,
    consulted: &'a RefCell<Vec<String>>,
}

impl Macros for Assumed<'_> {
    fn definition(&self, name: &str, usage: Usage) -> Option<Arc<Definition>> {
        let of_project = || {
            if name == "__cplusplus" {
                return Some(Arc::new(Definition::new("", "202002L")));
            } else if name == self.subject || name.starts_with('_') {
                return None;
            }
            let ranked = self.library.ranked(name, self.flags, self.depth - 1);
            self.consulted
                .borrow_mut()
                .extend(ranked.consulted.iter().cloned().chain([name.into()]));
            // Vendored code defines the names that other code tests for.
            let least = if ranked.definers.len() == 1 {
                0
            } else {
                self.path.parts().count().saturating_sub(2)
            };
            let near = ranked.definers.iter().filter(|(it, is_likely)| {
                *is_likely
                    && (it.path == *self.path
                        || !has_unit_name(it.path.name())
                            && it.path.shared_folders(self.path) >= least)
            });
            Some(
                near.max_by_key(|(it, _)| it.path.shared_folders(self.path))?.0.alternatives[0]
                    .definition
                    .clone(),
            )
        };
        let found = self
            .flags
            .and_then(|it| it.definition(name))
            .or_else(|| (self.depth > 0).then(of_project)?);
        found.filter(|it| usage.is_called || !it.is_function_like())
    }
}

impl Library<'_> {
    pub(super) fn ranked(
        &self,
        name: &str,
        flags: Option<&BuildFlags>,
        depth: usize,
    ) -> Rc<Ranked> {
        self.ranked.get_owned((name.into(), flags.map(|it| it.number), depth), || {
            let consulted = RefCell::default();
            let rank = |definer: &Definer| {
                let (alternatives, is_likely) = self.rank(
                    definer.alternatives.clone(),
                    name,
                    &definer.path,
                    flags,
                    depth,
                    &consulted,
                );
                (!alternatives.is_empty())
                    .then(|| (Definer { alternatives, ..definer.clone() }, is_likely))
            };
            let definers = self.definers(name).iter().filter_map(rank).collect();
            let mut consulted: Vec<String> = consulted.into_inner();
            consulted.sort();
            consulted.dedup();
            Rc::new(Ranked { definers, consulted })
        })
    }

    /// `alternatives` are those of `subject` in the file at `path`. Also says whether the first is likely.
    pub(super) fn rank(
        &self,
        alternatives: Vec<Alternative>,
        subject: &str,
        path: &RelativePath,
        flags: Option<&BuildFlags>,
        depth: usize,
        consulted: &RefCell<Vec<String>>,
    ) -> (Vec<Alternative>, bool) {
        let assumed = Assumed { library: self, path, flags, subject, depth, consulted };
        let unlikeliness = |alternative: Alternative| {
            let Some(condition) = &alternative.condition else { return Some((1, alternative)) };
            consulted.borrow_mut().push(SETTINGS.into());
            if flags.is_some_and(|flags| {
                self.holds_with(condition, flags, subject, consulted) == Some(false)
            }) {
                return None;
            }
            Some((
                holds(condition, &assumed, &|_| true).map_or(2, |holds| if holds { 0 } else { 3 }),
                alternative,
            ))
        };
        let mut ranked: Vec<_> = alternatives.into_iter().filter_map(unlikeliness).collect();
        ranked.sort_by_key(|it| it.0);
        let is_likely = ranked.first().is_some_and(|it| it.0 < 3);
        (ranked.into_iter().map(|it| it.1).collect(), is_likely)
    }

    /// Whether the build settings make the condition true in the file. Nothing without them, or if it also depends on the sources.
    pub fn is_active(&self, condition: &str, path: &RelativePath) -> Option<bool> {
        self.holds_with(condition, self.settings().flags_for(path)?, "", &RefCell::default())
    }

    fn holds_with(
        &self,
        condition: &str,
        flags: &BuildFlags,
        subject: &str,
        consulted: &RefCell<Vec<String>>,
    ) -> Option<bool> {
        let path = &RelativePath::default();
        let of_flags =
            Assumed { library: self, path, flags: Some(flags), subject, depth: 0, consulted };
        let is_undefined = |name: &str| {
            consulted.borrow_mut().push(name.into());
            flags.lacks(name) && self.or_note(self.sources.definers(name)).is_empty()
        };
        holds(condition, &of_flags, &is_undefined)
    }
}
