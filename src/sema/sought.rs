//! Whether a classified site is a use of the symbol that a search is for.

use std::rc::Rc;

use super::calls::{Callee, Spelling};
use super::catalog::{Catalog, Decl};
use super::classify::{Doubt, Verdict};
use super::evaluate::Resolver;
use super::types::{Class, Found};
use super::unit::TranslationUnit;
use crate::syntax::body::{Role, Site};
use crate::syntax::facts::Kind;

/// A function, a piece of data or a macro whose uses are searched for.
pub struct Sought {
    pub decl: Rc<Decl>,
    pub declarations: Vec<Rc<Decl>>,
    /// Its class, then the bases of that.
    pub lineage: Vec<Rc<Class>>,
    overridden: Vec<Rc<Decl>>,
    /// Something that is no macro has its name.
    has_namesakes: bool,
    /// The declarations of all the overloads that the same question asks about.
    asked_together: Rc<[Rc<Decl>]>,
}

/// That a site may use what is sought.
pub struct SiteUse {
    pub doubt: Option<Doubt>,
    /// What lookup found there. It is empty if that is nothing, and the sought one is only a guess.
    pub candidates: Vec<Found>,
}

impl Sought {
    pub fn new(catalog: &Catalog, decl: Rc<Decl>, asked_together: Rc<[Rc<Decl>]>) -> Self {
        let unit = TranslationUnit::of(catalog, &decl);
        let lineage = unit.owner(&decl).map(|class| unit.ancestry(&class)).unwrap_or_default();
        Self {
            declarations: catalog.declarations_of(&decl),
            overridden: unit.overridden(&decl),
            lineage: lineage.into_iter().map(|(_, class)| class).collect(),
            has_namesakes: catalog
                .places(None, &decl.name)
                .any(|(_, kind)| kind != Some(Kind::Macro)),
            asked_together,
            decl,
        }
    }

    pub fn is_constructor(&self) -> bool {
        self.lineage.first().is_some_and(|class| class.decl.name == self.decl.name)
    }

    pub fn is(&self, found: &Found) -> bool {
        self.declarations.iter().any(|it| it.is(&found.decl))
    }

    /// Nothing if the site cannot be a use of it.
    pub fn judge(&self, site: &Site, resolver: &Resolver) -> Option<SiteUse> {
        let is_data = self.decl.kind.is_data();
        let guess = |doubt| Some(SiteUse { doubt, candidates: Vec::new() });
        if self.decl.kind == Kind::Macro {
            // The preprocessor replaces the word wherever it stands, unless an `#if` chooses a function of that name.
            let has_rival = self.has_namesakes
                && !resolver.classify(site, false).callee.candidates().is_empty();
            return guess(has_rival.then_some(Doubt::Overloaded));
        } else if is_data && site.role == Role::Implicit {
            return None;
        }
        let Verdict { callee, doubt } = resolver.classify(site, is_data);
        let with = |doubt| Some(SiteUse { doubt, candidates: callee.candidates().to_vec() });
        let may_be_meant =
            |found: &Found| self.is(found) || self.is_reached_by_dispatch(found, site, resolver);
        let is_asked = |found: &Found| self.asked_together.iter().any(|it| it.is(&found.decl));
        let (is_call, spelling) = (site.is_call(), resolver.spelling(site.expression));
        match &callee {
            Callee::Resolved(found) | Callee::Forwarded(found) if self.is(found) => with(doubt),
            Callee::Resolved(found) if may_be_meant(found) => {
                with(doubt.max(Some(Doubt::VirtualDispatch)))
            }
            Callee::Resolved(found) if self.specialises(&found.decl) => {
                guess(Some(Doubt::Overloaded))
            }
            // A call that may mean any of the overloads that were asked about means one of them.
            Callee::Ambiguous(found)
                if found.len() > 1
                    && found.iter().all(is_asked)
                    && found.iter().any(may_be_meant) =>
            {
                with(resolver.doubt_by_place(site, is_data))
            }
            Callee::Ambiguous(found) if found.iter().any(may_be_meant) => with(doubt),
            _ if !self.is_plausible(site, resolver) => None,
            Callee::UnknownReceiver
                if !self.lineage.is_empty()
                    && (is_call || is_data || spelling == Spelling::Qualified) =>
            {
                guess(doubt)
            }
            Callee::Outside
                if spelling == Spelling::Plain
                    && (is_call || is_data && resolver.owner.kind == Kind::Macro)
                    && self.may_escape_lookup(resolver) =>
            {
                guess(doubt)
            }
            _ => None,
        }
    }

    /// Whether the site calls `found`, a method that this one overrides, on an object that may be of this class.
    fn is_reached_by_dispatch(&self, found: &Found, site: &Site, resolver: &Resolver) -> bool {
        if !self.overridden.iter().any(|it| it.is(&found.decl)) {
            return false;
        } else if !site.is_call() {
            return true;
        }
        // An object of a sibling class cannot have this override.
        let is_related = |class: Rc<Class>| {
            self.lineage.iter().any(|it| it.decl.is(&class.decl))
                || resolver
                    .unit
                    .ancestry(&class)
                    .iter()
                    .any(|(_, it)| it.decl.is(&self.lineage[0].decl))
        };
        resolver.spelling(site.expression) != Spelling::Qualified
            && !resolver.is_on_value(site.expression)
            && resolver.receiver_class(site.expression).is_none_or(is_related)
    }

    fn specialises(&self, template: &Decl) -> bool {
        let own = &self.decl;
        own.head.is_specialisation
            && own.container() == template.container()
            && own.head.parameters.len() == template.head.parameters.len()
            && own.name == template.name
    }

    /// Whether the site has its name and a number of arguments that it takes.
    fn is_plausible(&self, site: &Site, resolver: &Resolver) -> bool {
        let takes = |count| {
            self.decl.kind.is_data() || self.declarations.iter().any(|it| it.head.takes(count))
        };
        site.name == self.decl.name
            && !self.is_constructor()
            && resolver.argument_count(site.expression).is_none_or(takes)
    }

    /// Friends, the namespaces of unknown arguments and classes that macros make all escape lookup.
    fn may_escape_lookup(&self, resolver: &Resolver) -> bool {
        if !self.lineage.is_empty() {
            return resolver.has_hidden_scope();
        }
        let is_internal = self.declarations.iter().any(|it| it.has_internal_linkage());
        !is_internal
            || resolver.owner.kind == Kind::Macro
            || resolver.owner.path() == self.decl.path()
    }
}
