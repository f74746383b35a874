//! A function or piece of data whose uses are searched for: where they may be, and whether a site is one.

use std::rc::Rc;

use super::incoming::{Doubt, Use};
use super::outgoing::{Access, Reference, Target, among};
use crate::navigate::Entity;
use crate::navigate::resolve::{Callee, Catalog, Class, Found, Resolver, Spelling, Symbol, Unit};
use crate::syntax::FIXTURE_METHODS;
use crate::syntax::body::{Role, Site};
use crate::syntax::facts::{Kind, is_operator_name};
use crate::syntax::words::has_word;

/// What is searched for.
pub struct Subject {
    pub symbol: Rc<Symbol>,
    pub declarations: Vec<Rc<Symbol>>,
    overridden: Vec<Rc<Symbol>>,
    /// Its class, then the bases of that.
    lineage: Vec<Rc<Class>>,
    is_constructor: bool,
    is_operator: bool,
}

impl Subject {
    pub fn new(catalog: &Catalog, symbol: Rc<Symbol>) -> Self {
        let unit = Unit::of(catalog, &symbol);
        let lineage = unit.owner(&symbol).map(|class| unit.ancestry(&class)).unwrap_or_default();
        Self {
            declarations: unit.declarations_of(&symbol),
            overridden: unit.overridden(&symbol),
            is_constructor: lineage
                .first()
                .is_some_and(|(_, class)| class.symbol.name == symbol.name),
            is_operator: is_operator_name(&symbol.name),
            lineage: lineage.into_iter().map(|(_, class)| class).collect(),
            symbol,
        }
    }

    pub fn has_implicit_uses(&self) -> bool {
        self.is_operator || self.is_constructor || self.symbol.name.starts_with('~')
    }

    /// Its class, if a test framework would run it around each test of that class.
    pub fn fixture(&self) -> Option<&Rc<Class>> {
        let is_run = FIXTURE_METHODS.contains(&&*self.symbol.name)
            || self.is_constructor && self.symbol.head.required() == 0;
        self.lineage.first().filter(|_| is_run)
    }

    /// A file with a use has one of these words, or for an operator most likely has.
    pub fn words(&self) -> Vec<&str> {
        if !self.is_operator {
            return vec![self.symbol.name.trim_start_matches('~')];
        }
        let parameters =
            self.symbol.head.parameters.iter().filter_map(|it| Some(it.written.path()?.last()));
        self.lineage
            .iter()
            .map(|class| class.symbol.name.as_str())
            .chain(parameters)
            .take(if self.lineage.is_empty() { 2 } else { 1 })
            .collect()
    }

    pub fn may_be_in(&self, user: &Entity, code: &str) -> bool {
        let name = self.symbol.name.as_str();
        match name.strip_prefix("operator").filter(|_| self.is_operator) {
            Some(symbol) => code.contains(symbol.trim_end_matches([')', ']'])),
            // An initialiser names the field, not its class.
            None => {
                has_word(code, name)
                    || self.is_constructor && user.kind.is_callable() && code.starts_with(':')
            }
        }
    }

    pub fn may_be_at(&self, site: &Site) -> bool {
        match self.is_constructor {
            true => {
                matches!(site.role, Role::Call | Role::Implicit)
                    && !site.name.starts_with("operator")
            }
            // The call of a functor that is a field has the field's name.
            false => {
                site.name == self.symbol.name
                    || self.symbol.name == "operator()" && site.role == Role::Call
            }
        }
    }

    fn is(&self, found: &Found) -> bool {
        self.declarations.iter().any(|it| it.is(&found.symbol))
    }

    fn specialises(&self, template: &Symbol) -> bool {
        let own = &self.symbol;
        own.head.is_specialisation
            && own.container() == template.container()
            && own.head.parameters.len() == template.head.parameters.len()
            && own.name == template.name
    }

    /// Friends, the namespaces of unknown arguments and classes that macros make all escape lookup.
    fn may_be_missed(&self, user: &Entity, resolver: &Resolver) -> bool {
        let is_private = self.declarations.iter().any(|it| it.is_internal || it.head.is_static);
        match self.lineage.is_empty() {
            true => !is_private || user.kind == Kind::Macro || user.path() == self.symbol.path(),
            false => resolver.has_hidden_scope(),
        }
    }

    pub fn use_at(
        &self,
        site: &Site,
        user: &Entity,
        unit: &Unit,
        resolver: &Resolver,
    ) -> Option<Use> {
        let is_call = matches!(site.role, Role::Call | Role::Implicit);
        let is_data = self.symbol.kind.is_data();
        if is_data && site.role == Role::Implicit {
            return None;
        }
        let callee = if is_call && !is_data {
            resolver.callee(site.expression)
        } else {
            resolver.referent(site.expression)
        };
        let spelling = resolver.spelling(site.expression);
        let dispatches_here = |found: &Found| {
            // An object of a sibling class cannot have this override.
            let is_related = |class: Rc<Class>| {
                self.lineage.iter().any(|it| it.symbol.is(&class.symbol))
                    || unit
                        .ancestry(&class)
                        .iter()
                        .any(|(_, it)| it.symbol.is(&self.lineage[0].symbol))
            };
            self.overridden.iter().any(|it| it.is(&found.symbol))
                && (!is_call
                    || spelling != Spelling::Qualified
                        && !resolver.is_on_value(site.expression)
                        && resolver.receiver_class(site.expression).is_none_or(is_related))
        };
        let is_plausible = site.name == self.symbol.name
            && !self.is_constructor
            && match resolver.argument_count(site.expression) {
                Some(count) if !is_data => self.declarations.iter().any(|it| it.head.takes(count)),
                _ => true,
            };
        let only =
            || Target::Ambiguous { candidates: vec![self.symbol.entity.clone()], is_cut: false };
        let is_in_macro = user.kind == Kind::Macro;
        let (doubt, target) = match &callee {
            _ if self.symbol.kind == Kind::Macro => (Some(Doubt::InMacro), only()),
            Callee::Resolved(found) | Callee::Forwarded(found) if self.is(found) => {
                (None, Target::Resolved(self.symbol.entity.clone()))
            }
            Callee::Resolved(found) if dispatches_here(found) => {
                (Some(Doubt::VirtualDispatch), Target::Resolved(found.symbol.entity.clone()))
            }
            Callee::Resolved(found) if self.specialises(&found.symbol) => {
                (Some(Doubt::Overloaded), only())
            }
            Callee::Ambiguous(found)
                if found.iter().any(|it| self.is(it) || dispatches_here(it)) =>
            {
                (Some(Doubt::Overloaded), among(found))
            }
            Callee::UnknownReceiver
                if is_plausible
                    && !self.lineage.is_empty()
                    && (is_call || is_data || spelling == Spelling::Qualified) =>
            {
                (Some(Doubt::UnknownReceiver), only())
            }
            Callee::Outside
                if is_plausible
                    && spelling == Spelling::Plain
                    && (is_call || is_data && is_in_macro)
                    && self.may_be_missed(user, resolver) =>
            {
                ((!is_in_macro).then_some(Doubt::NotFound), only())
            }
            _ => return None,
        };
        let doubt = doubt
            .max((!is_call && !is_data).then_some(Doubt::AddressTaken))
            .max(is_in_macro.then_some(Doubt::InMacro));
        let mut reference = Reference::at(site, user, resolver, target);
        if is_data && is_call {
            reference.access = Access::Read;
        }
        Some(Use {
            user: user.clone(),
            used: self.symbol.entity.clone(),
            reference,
            doubt,
            depth: 1,
        })
    }
}
