//! Where a symbol's uses may be: which files, which bodies and which sites are worth resolving.

use std::rc::Rc;

use crate::navigate::Entity;
use crate::sema::{Class, Sought};
use crate::syntax::body::{Role, Site};
use crate::syntax::facts::is_operator_name;
use crate::syntax::heuristics::conventions::FIXTURE_METHODS;
use crate::syntax::text::words::has_word;

impl Sought {
    fn is_operator(&self) -> bool {
        is_operator_name(&self.decl.name)
    }

    pub(super) fn has_implicit_uses(&self) -> bool {
        self.is_operator() || self.is_constructor() || self.decl.name.starts_with('~')
    }

    /// Its class, if a test framework would run it around each test of that class.
    pub(super) fn fixture(&self) -> Option<&Rc<Class>> {
        let is_run = FIXTURE_METHODS.contains(&&*self.decl.name)
            || self.is_constructor() && self.decl.head.required() == 0;
        if is_run { self.lineage.first() } else { None }
    }

    /// A file with a use has one of these words, or for an operator most likely has.
    pub(super) fn words(&self) -> Vec<&str> {
        if !self.is_operator() {
            return vec![self.decl.name.trim_start_matches('~')];
        } else if let Some(class) = self.lineage.first() {
            return vec![&class.decl.name];
        }
        self.decl
            .head
            .parameters
            .iter()
            .filter_map(|it| Some(it.written.path()?.last()))
            .take(2)
            .collect()
    }

    pub(super) fn may_be_in(&self, user: &Entity, code: &str) -> bool {
        let name = self.decl.name.as_str();
        if self.is_operator() {
            return code.contains(name.trim_start_matches("operator").trim_end_matches([')', ']']));
        }
        // An initialiser names the field, not its class.
        has_word(code, name)
            || self.is_constructor() && user.kind.is_callable() && code.starts_with(':')
    }

    pub(super) fn may_be_at(&self, site: &Site) -> bool {
        if self.is_constructor() {
            return site.is_call() && !site.name.starts_with("operator");
        }
        // The call of a functor that is a field has the field's name.
        site.name == self.decl.name || self.decl.name == "operator()" && site.role == Role::Call
    }
}
