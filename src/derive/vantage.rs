//! Which definition a macro's name has at a place in a file.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use super::file_macros::{Alternative, FileMacros};
use super::library::{Definer, Library};
use super::ranking::{DEEPEST, SETTINGS};
use super::sight::word_for_sight_of;
use crate::base::memo::Memo;
use crate::project::{BuildFlags, RelativePath};
use crate::store::FileId;
use crate::syntax::expand::{Definition, Expander, Expansion, Macros, Runaway, Usage};
use crate::syntax::heuristics::keywords::is_reserved;
use crate::syntax::limits::expansion_work;
use crate::syntax::{Dialect, has_unit_name};

/// A call is expanded with so many of the definitions that `#if` chooses between.
const MOST_VARIANTS: usize = 8;
/// With more combinations of several macros' definitions, only the first ones go together, then the second ones, and so on.
const MOST_COMBINATIONS: usize = 4;

/// The likeliest first.
type Choices = Rc<[Arc<Definition>]>;

#[derive(Default)]
struct Known {
    /// The file or one of its hosts defines it.
    is_near: bool,
    /// By whether it is called, and whether it must be a macro.
    elsewhere: [[OnceCell<Choices>; 2]; 2],
    /// By the near definitions that hold at a line, and whether it is called. Ranking them evaluates their conditions.
    ranked: Memo<(Vec<*const Definition>, bool), Choices>,
}

pub struct Vantage<'a> {
    library: &'a Library<'a>,
    path: &'a RelativePath,
    pub dialect: &'a Dialect,
    own: Rc<FileMacros>,
    /// Those of the files that include this one, the innermost first, each with the line of its include.
    hosts: &'a [(Rc<FileMacros>, u32)],
    sees: &'a dyn Fn(FileId) -> bool,
    flags: OnceCell<Option<&'a BuildFlags>>,
    /// Nothing for a name that is never expanded.
    names: Memo<String, Option<Rc<Known>>>,
    consulted: RefCell<Vec<String>>,
    work_done: Cell<usize>,
    /// The budget grows with it.
    text_length: usize,
    /// The macros in the bodies of the functions that a call makes are left as they are.
    pub(super) spares_bodies: Cell<bool>,
}

/// One expansion's view.
struct Choice<'a, 'v> {
    vantage: &'a Vantage<'v>,
    line: u32,
    /// The outermost word stands where only a macro can.
    must_be_macro: bool,
    variant: usize,
    /// The macros with several definitions that the call's variants have met, each with their count.
    forks: &'a RefCell<Vec<(String, usize)>>,
}

fn combinations(forks: &[(String, usize)]) -> Option<usize> {
    forks
        .iter()
        .try_fold(1, |product, it| Some(product * it.1).filter(|it| *it <= MOST_COMBINATIONS))
}

impl Macros for Choice<'_, '_> {
    fn definition(&self, name: &str, usage: Usage) -> Option<Arc<Definition>> {
        if name == "__LINE__" {
            return Some(Arc::new(Definition::new("", &self.line.to_string())));
        }
        // What stands in capitals before `(` in a macro's text is another macro.
        let must_be_macro = if usage.is_outermost { self.must_be_macro } else { usage.is_called };
        let all = self.vantage.definitions(name, self.line, usage.is_called, must_be_macro)?;
        if all.len() == 1 {
            return all.first().cloned();
        }
        let mut forks = self.forks.borrow_mut();
        let fork = forks.iter().position(|it| it.0 == name).unwrap_or_else(|| {
            forks.push((name.into(), all.len()));
            forks.len() - 1
        });
        let earlier = combinations(&forks).and_then(|_| combinations(&forks[..fork]));
        all.get(earlier.map_or(self.variant, |it| self.variant / it % all.len()))
            .or(all.first())
            .cloned()
    }

    fn may_define(&self, name: &str) -> bool {
        name == "__LINE__" || self.vantage.known(name).is_some()
    }
}

impl<'a> Vantage<'a> {
    /// `sees` says whether the file includes another, at any distance.
    pub fn new(
        library: &'a Library<'a>,
        path: &'a RelativePath,
        dialect: &'a Dialect,
        own: Rc<FileMacros>,
        hosts: &'a [(Rc<FileMacros>, u32)],
        sees: &'a dyn Fn(FileId) -> bool,
    ) -> Self {
        let (flags, names, consulted, work_done, spares_bodies) = Default::default();
        Self {
            library,
            path,
            dialect,
            own,
            hosts,
            sees,
            flags,
            names,
            consulted,
            work_done,
            text_length: 0,
            spares_bodies,
        }
    }

    /// For expansions in pieces of a file of that length.
    pub fn for_text_of(self, text_length: usize) -> Self {
        Self { text_length, ..self }
    }

    pub(super) fn into_consulted(self) -> impl Iterator<Item = String> {
        self.consulted.into_inner().into_iter()
    }

    /// Whether its expansions so far could have come out otherwise inside those hosts.
    pub fn may_differ_in(&self, others: &[(Rc<FileMacros>, u32)]) -> bool {
        let mut hosts = self.hosts.iter().chain(others);
        hosts.any(|(host, _)| self.consulted.borrow().iter().any(|name| host.has(name)))
    }

    /// Quick, and true for any name that has a definition at some line.
    pub fn may_be_macro(&self, name: &str) -> bool {
        self.is_near(name)
            || self.dialect.describes(name).is_some()
            || !self.library.definers(name).is_empty()
            || self.flags().is_some_and(|it| it.definition(name).is_some())
    }

    fn is_near(&self, name: &str) -> bool {
        self.own.has(name) || self.hosts.iter().any(|(host, _)| host.has(name))
    }

    fn known(&self, name: &str) -> Option<Rc<Known>> {
        self.names.get(name, || {
            let is_word = !is_reserved(name);
            self.consulted.borrow_mut().extend(is_word.then(|| name.into()));
            (is_word && self.may_be_macro(name) && self.dialect.may_expand(name))
                .then(|| Rc::new(Known { is_near: self.is_near(name), ..Known::default() }))
        })
    }

    pub fn is_macro(&self, name: &str, line: u32, is_called: bool, must_be_macro: bool) -> bool {
        self.definitions(name, line, is_called, must_be_macro).is_some()
    }

    /// What the call at `start` of `text` becomes with each choice of definitions, the likeliest first. Empty if it is none.
    pub fn expansions(
        &self,
        text: &str,
        start: usize,
        line: u32,
        must_be_macro: bool,
    ) -> Result<Vec<Expansion>, Runaway> {
        let (mut all, mut variant, mut count) = (Vec::<Expansion>::new(), 0, 1);
        let forks = &RefCell::default();
        while variant < count.min(MOST_VARIANTS) {
            if self.work_done.get() > expansion_work(text.len().max(self.text_length)) {
                return Err(Runaway);
            }
            let choice = Choice { vantage: self, line, must_be_macro, variant, forks };
            let mut expander = Expander::new(&choice);
            expander.spares_bodies = self.spares_bodies.get();
            let expansion = expander.call_at(text, start);
            self.work_done.update(|done| done + expander.work_done());
            let is_new = |new: &Expansion| {
                all.iter().all(|it| {
                    it.end == new.end
                        && !it
                            .tokens
                            .iter()
                            .map(|it| &it.text)
                            .eq(new.tokens.iter().map(|it| &it.text))
                })
            };
            match expansion {
                Ok(expansion) => all.extend(expansion.filter(is_new)),
                Err(runaway) if variant == 0 => return Err(runaway),
                Err(_) => break,
            }
            let forks = forks.borrow();
            (variant, count) = (
                variant + 1,
                combinations(&forks).or(forks.iter().map(|it| it.1).max()).unwrap_or(1),
            );
        }
        Ok(all)
    }

    fn flags(&self) -> Option<&'a BuildFlags> {
        *self.flags.get_or_init(|| self.library.settings().flags_for(self.path))
    }

    /// Never empty.
    fn definitions(
        &self,
        name: &str,
        line: u32,
        is_called: bool,
        must_be_macro: bool,
    ) -> Option<Choices> {
        let known = self.known(name)?;
        let mut near = if known.is_near { self.own.at(name, line) } else { Vec::new() };
        for (host, line) in self.hosts.iter().filter(|_| known.is_near) {
            if near.iter().all(|it| it.is_default_of(name)) {
                near = Some(host.at(name, *line)).filter(|it| !it.is_empty()).unwrap_or(near);
            }
        }
        let elsewhere = |must_be_macro: bool| {
            let slot = &known.elsewhere[usize::from(is_called)][usize::from(must_be_macro)];
            slot.get_or_init(|| self.elsewhere(name, is_called, must_be_macro)).clone()
        };
        let found = if near.is_empty() {
            elsewhere(must_be_macro)
        } else if near.iter().all(|it| it.is_default_of(name)) && !elsewhere(false).is_empty() {
            elsewhere(false)
        } else if let [only] = &near[..] {
            distinct([only], is_called)
        } else {
            let definitions = near.iter().map(|it| Arc::as_ptr(&it.definition)).collect();
            known.ranked.get_owned((definitions, is_called), || {
                let consulted = RefCell::default();
                let (ranked, _) =
                    self.library.rank(near, name, self.path, self.flags(), DEEPEST, &consulted);
                self.consulted.borrow_mut().extend(consulted.into_inner());
                distinct(&ranked, is_called)
            })
        };
        (!found.is_empty()).then_some(found)
    }

    /// A description comes first, then the build's flags, then the project's other files.
    fn elsewhere(&self, name: &str, is_called: bool, must_be_macro: bool) -> Choices {
        let fits = |it: &Arc<Definition>| is_called || !it.is_function_like();
        if let Some(described) = self.dialect.describes(name) {
            return Some(described.clone()).into_iter().filter(fits).collect();
        }
        let consult = |word: &str| self.consulted.borrow_mut().push(word.into());
        if let Some(given) = self.flags().and_then(|it| it.definition(name)) {
            return Some(given).into_iter().filter(fits).collect();
        }
        let is_other = |it: &Definer| {
            it.path != *self.path && it.alternatives.iter().any(|it| fits(&it.definition))
        };
        if !self.library.definers(name).iter().any(is_other) {
            return Choices::default();
        }
        let ranked = self.library.ranked(name, self.flags(), DEEPEST);
        ranked.consulted.iter().for_each(|word| consult(word));
        let mut others: Vec<&Definer> =
            ranked.definers.iter().map(|it| &it.0).filter(|it| is_other(it)).collect();
        others.sort_by_key(|it| std::cmp::Reverse(it.path.shared_folders(self.path)));
        let of = |definers: &[&Definer]| {
            distinct(definers.iter().flat_map(|it| &it.alternatives), is_called)
        };

        // A precompiled or generated header may hide the way to a definition.
        let is_trusted = must_be_macro && self.dialect.macros.looks_like_macro(name);
        let headers: Vec<&Definer> = others
            .iter()
            .copied()
            .filter(|it| is_trusted && !has_unit_name(it.path.name()))
            .collect();
        let nearest = of(&headers[..headers.len().min(1)]);
        if !headers.is_empty() && of(&others).len() == nearest.len() {
            return nearest;
        }
        consult(SETTINGS);
        others.iter().for_each(|it| consult(&word_for_sight_of(&it.path)));
        others.retain(|it| (self.sees)(it.file));
        others.sort_by_key(|it| it.alternatives.iter().all(|it| it.is_default_of(name)));
        if !others.is_empty() {
            return of(&others);
        }
        let nearness = |it: &Definer| it.path.shared_folders(self.path);
        of(headers.chunk_by(|a, b| nearness(a) == nearness(b)).next().unwrap_or_default())
    }
}

fn distinct<'a>(
    alternatives: impl IntoIterator<Item = &'a Alternative>,
    is_called: bool,
) -> Choices {
    let mut all = Vec::<Arc<Definition>>::new();
    for Alternative { definition, .. } in alternatives {
        if (is_called || !definition.is_function_like())
            && all.len() < MOST_VARIANTS
            && !all.iter().any(|it| {
                it.is_same(definition) || it.is_annotation() && definition.is_annotation()
            })
        {
            all.push(definition.clone());
        }
    }
    all.into()
}
