//! What a framework's description says of a method: that it is a test, or that another method does its work.

use std::rc::Rc;

use super::catalog::{Catalog, Decl};
use super::unit::TranslationUnit;
use crate::snapshot::Entity;
use crate::syntax::facts::{Flag, Kind};
use crate::syntax::heuristics::conventions::QT_TEST_HEADERS;

impl Catalog<'_> {
    pub fn is_test(&self, function: &Entity) -> bool {
        if !function.kind.is_callable() || function.kind == Kind::Test {
            return function.kind == Kind::Test;
        }
        let first = self.first_declaration(&self.decl(function));
        let includes_framework = |it: &Entity| {
            it.outline.facts.includes.iter().any(|it| QT_TEST_HEADERS.contains(&it.file_name()))
        };
        let is_run =
            function.has(Flag::Test) || includes_framework(function) || includes_framework(&first);
        match first.has(Flag::Slot) {
            true => is_run && first.has(Flag::Private) && first.head.parameters.is_empty(),
            false => first.has(Flag::Test),
        }
    }

    /// The methods that a call of this one runs, as `Fire_Implementation` is for `Fire`.
    pub fn companions_of(&self, method: &Entity) -> Vec<Rc<Decl>> {
        let endings = method.derived.iter().flat_map(|it| &it.companions);
        let named = |ending| {
            self.declared(
                Some(method.container()),
                &format!("{}{ending}", method.name),
                usize::MAX,
                |_, kind| kind.is_callable(),
            )
        };
        endings.flat_map(named).collect()
    }

    /// The method, of its class or of a base, whose companion this one is.
    pub fn runner_of(&self, companion: &Rc<Decl>) -> Option<Rc<Decl>> {
        let (name, ending) = companion
            .name
            .split_at(companion.name.rfind('_').filter(|_| companion.kind.is_callable())?);
        let unit = Some(name)
            .filter(|it| self.has_method(it))
            .map(|_| TranslationUnit::of(self, companion))?;
        let members = unit
            .ancestry(&unit.owner(companion)?)
            .into_iter()
            .flat_map(|(_, class)| unit.own_members(&class, name));
        members
            .into_iter()
            .find(|it| it.derived.iter().flat_map(|it| &it.companions).any(|it| it == ending))
    }
}
