//! The lookups that one translation unit has made. A file asks for the same few names thousands of times.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::sync::Arc;

use super::allowance::Cut;
use super::catalog::Decl;
use super::fingerprint::Fingerprint;
use super::include_graph::Closure;
use super::lookup::Query;
use super::macro_names::Placement;
use super::overload::OverloadChoice;
use super::referent::Referent;
use super::types::{Class, Found, Meaning, Scope, Type};
use super::unit::{SeenUsings, TranslationUnit};
use crate::base::memo::Memo;
use crate::derive::FileMacros;
use crate::store::FileId;

#[derive(Default)]
pub(super) struct Remembered {
    /// Following every include is dear, and a file may name something only in a comment.
    pub closure: OnceCell<Arc<Closure>>,
    pub usings: Memo<String, SeenUsings>,
    pub directives: Memo<String, Rc<[Rc<str>]>>,
    pub scopes: Memo<String, Scope>,
    /// The text of each macro's definition. Nothing for one that cannot declare a local.
    pub declaring_macros: Memo<String, Option<Rc<str>>>,
    pub own_macros: OnceCell<Rc<FileMacros>>,
    /// What `<<` applies to after each macro.
    pub streams: Memo<String, Type>,
    /// By a macro, the position of its parameter, and how deep other macros are followed.
    pub placements: Memo<((FileId, usize), usize, usize), Placement>,
    /// What is found nowhere in a scope, whatever the template arguments are.
    absent: Memo<u64, ()>,
    meanings: Results<Option<Meaning>>,
    /// What a name means from a scope outwards.
    pub unqualified: Results<Option<Meaning>>,
    /// The definitions of a name.
    pub macros: Results<Rc<[Rc<Decl>]>>,
    /// What a template calls for the classes among some arguments.
    pub forwarded: Results<Vec<Referent>>,
    pub bases: Results<Rc<[Type]>>,
    /// What each template parameter of a class is bound to.
    pub bindings: Results<Rc<[Type]>>,
    /// The distinct functions of a set of overloads.
    pub overloads: Results<Rc<[Found]>>,
    /// What some arguments choose from a set of overloads.
    pub choices: Results<OverloadChoice>,
    /// How many lists of using-directives are being worked out, and so are still incomplete.
    open_lists: Cell<usize>,
}

/// By the fingerprint of the question.
pub(super) struct Results<T> {
    whole: Memo<u64, T>,
    /// Also by how many bodies were open. A recursive alias is cut short each time, and dearly.
    cut: Memo<(u64, u32), (T, Cut)>,
}

impl<T> Default for Results<T> {
    fn default() -> Self {
        Self { whole: Memo::default(), cut: Memo::default() }
    }
}

/// Where a name is looked up.
pub(super) enum Place<'a> {
    Namespace(&'a str),
    /// A class that is the same wherever it is met, with its bases.
    Class(&'a Class),
    /// Any other, without its bases, so that what it lacks does not depend on its arguments.
    Instance(&'a Class),
}

impl<'a> Place<'a> {
    pub fn of(class: &'a Class) -> Self {
        let mut around = std::iter::successors(Some(class), |it| it.outer.class().map(|it| &**it));
        match around.all(|it| it.arguments.is_empty() && !it.is_doubtful) {
            true => Self::Class(class),
            false => Self::Instance(class),
        }
    }
}

impl Remembered {
    pub fn while_listing<T>(&self, list: impl FnOnce() -> T) -> T {
        self.open_lists.update(|open| open + 1);
        let listed = list();
        self.open_lists.update(|open| open - 1);
        listed
    }
}

impl TranslationUnit<'_> {
    /// What `work` gave for the question before, unless it could get further now.
    pub(super) fn recall<T: Clone>(
        &self,
        results: &Results<T>,
        question: &Fingerprint,
        work: impl FnOnce() -> T,
    ) -> T {
        let Some(key) = question.finish() else { return work() };
        if let Some(known) = results.whole.known(&key) {
            return known;
        }
        let cut_key = (key, self.allowance.open_bodies());
        if let Some((known, cut)) = results.cut.known(&cut_key)
            && self.allowance.repeats(cut)
        {
            return known;
        }
        match self.allowance.watch(work) {
            (result, _) if self.remembered.open_lists.get() > 0 => result,
            (result, None) => results.whole.set(key, result),
            (result, Some(cut)) => results.cut.set(cut_key, (result, cut)).0,
        }
    }

    pub(super) fn recall_meaning(
        &self,
        place: Place,
        query: Query,
        look: impl FnOnce() -> Option<Meaning>,
    ) -> Option<Meaning> {
        let Remembered { absent, meanings, open_lists, .. } = &*self.remembered;
        let mut question = Fingerprint::of_name(query);
        match place {
            Place::Namespace(name) => question.add((0, name)),
            Place::Class(class) => question.add((1, class.decl.key(), &class.name)),
            Place::Instance(class) => question.add((2, class.decl.key(), &class.name)),
        };
        let instance = if let Place::Instance(class) = place { Some(class) } else { None };
        let key = question.finish().filter(|_| instance.is_some() || query.arguments.is_some());
        let Some(key) = key else { return self.recall(meanings, &question, look) };
        if absent.known(&key).is_some() {
            return None;
        }
        question.optional_types(query.arguments);
        if let Some(class) = instance {
            question.class(class);
        }
        let (meaning, cut) = self.allowance.watch(|| self.recall(meanings, &question, look));
        if meaning.is_none() && cut.is_none() && open_lists.get() == 0 {
            absent.set(key, ());
        }
        meaning
    }
}
