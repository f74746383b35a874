//! Who calls a function, and who reads or writes a field or a variable.

use std::rc::Rc;

use anyhow::Result;
use foldhash::HashSet;
use rayon::prelude::*;

use super::bodies::{body_of, code_of};
use super::mentions::Coverage;
use super::outgoing::{Reference, Target, among};
use crate::navigate::resolve::{Callee, Catalog, Class, Found, Resolver, Spelling, Symbol, Unit};
use crate::navigate::{Entity, View};
use crate::syntax::body::{Body, Role, Site};
use crate::syntax::facts::Kind;
use crate::syntax::words::has_word;

/// Files whose bodies are parsed in parallel before they are resolved.
const BATCH: usize = 64;

#[derive(Clone, Copy)]
pub struct UseSearch {
    /// 1 for direct uses, 2 for their callers too, and so on.
    pub depth: u32,
    /// Keeps only the uses that lie in tests.
    pub tests_only: bool,
}

/// Why a use is only possible. The likeliest come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    /// It calls a method that this one overrides.
    VirtualDispatch,
    /// It names the function without calling it.
    AddressTaken,
    /// It lies in a `#define`, whose meaning depends on where that is used.
    InMacro,
    Overloaded,
    UnknownReceiver,
}

pub struct Use {
    pub user: Entity,
    /// The subject of the search at depth 1, and otherwise one of its users.
    pub used: Entity,
    pub reference: Reference,
    /// The greatest along the way from the subject.
    pub doubt: Option<Doubt>,
    pub depth: u32,
}

pub struct Uses {
    /// Certain ones first, then by depth, path and line.
    pub uses: Vec<Use>,
    pub coverage: Coverage,
}

/// What is searched for.
struct Subject {
    symbol: Rc<Symbol>,
    declarations: Vec<Rc<Symbol>>,
    overridden: Vec<Rc<Symbol>>,
    /// Its class, then the bases of that.
    lineage: Vec<Rc<Class>>,
    is_constructor: bool,
    is_operator: bool,
}

impl View<'_> {
    pub fn uses(&self, subject: &Entity, search: UseSearch) -> Result<Uses> {
        rayon::spawn(Body::prepare);
        Catalog::ask(self, |catalog| {
            let (mut uses, mut coverage, mut seen) =
                (Vec::new(), Coverage::default(), HashSet::default());
            let mut level = vec![(subject.clone(), None)];
            for depth in 1..=search.depth {
                let first = uses.len();
                for (entity, doubt) in level {
                    let subject = Subject::new(catalog, catalog.symbol(&entity));
                    if subject.declarations.iter().filter(|it| seen.insert(it.key())).count() > 0 {
                        let found = subject.uses(catalog, &mut coverage)?.into_iter();
                        uses.extend(found.map(|it| Use {
                            doubt: it.doubt.max(doubt),
                            depth,
                            ..it
                        }));
                    }
                }
                // Following every namesake would soon reach the whole project.
                let onward = uses[first..].iter().filter(|it| {
                    it.doubt <= Some(Doubt::AddressTaken)
                        && it.user.kind.is_callable()
                        && it.user.kind != Kind::Test
                });
                level = onward.map(|it| (it.user.clone(), it.doubt)).collect();
                level.sort_by_key(|(_, doubt)| *doubt);
                let mut users = HashSet::default();
                level.retain(|(user, _)| users.insert((user.path().clone(), user.index)));
            }
            uses.retain(|it| !search.tests_only || it.user.kind == Kind::Test);
            uses.sort_by_cached_key(|it| {
                (it.doubt, it.depth, it.user.path().clone(), it.reference.line)
            });
            Ok(Uses { uses, coverage })
        })
    }
}

impl Subject {
    fn new(catalog: &Catalog, symbol: Rc<Symbol>) -> Self {
        let unit = Unit::of(catalog, &symbol);
        let lineage = unit.owner(&symbol).map(|class| unit.ancestry(&class)).unwrap_or_default();
        let after_keyword = symbol.name.strip_prefix("operator");
        Self {
            declarations: catalog.declarations_of(&symbol),
            overridden: unit.overridden(&symbol),
            is_constructor: lineage
                .first()
                .is_some_and(|(_, class)| class.symbol.name == symbol.name),
            is_operator: after_keyword.is_some_and(|rest| {
                rest.starts_with(|next: char| !next.is_alphanumeric() && next != '_')
            }),
            lineage: lineage.into_iter().map(|(_, class)| class).collect(),
            symbol,
        }
    }

    /// A file with a use has one of these words, or for an operator most likely has.
    fn words(&self) -> Vec<&str> {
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

    fn may_be_in(&self, user: &Entity, code: &str) -> bool {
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

    fn uses(&self, catalog: &Catalog, coverage: &mut Coverage) -> Result<Vec<Use>> {
        let view = catalog.view;
        let paths = view.mentions(&self.words(), self.symbol.path())?;
        coverage.candidate_files += paths.len();
        coverage.misses_implicit_uses |=
            self.is_operator || self.is_constructor || self.symbol.name.starts_with('~');
        let mut uses = Vec::new();
        for batch in paths.chunks(BATCH) {
            let mut users: Vec<Entity> = Vec::new();
            for path in batch {
                let outline =
                    if coverage.admit_file() { view.outline_with_text(path)? } else { None };
                for user in outline.iter().flat_map(|outline| outline.entities()) {
                    let code = code_of(&user, user.outline.text());
                    if !code.is_empty() && self.may_be_in(&user, code) {
                        coverage.code_bytes += code.len();
                        users.push(user);
                    }
                }
            }
            let codes: Vec<_> =
                users.iter().map(|user| (&**user, code_of(user, user.outline.text()))).collect();
            let bodies: Vec<_> =
                codes.into_par_iter().map(|(user, code)| body_of(user, code)).collect();
            let users: Vec<_> = users.iter().zip(bodies).collect();
            for in_file in users.chunk_by(|a, b| Rc::ptr_eq(&a.0.outline, &b.0.outline)) {
                let mut unit = None;
                for (user, body) in in_file
                    .iter()
                    .filter(|(_, body)| body.sites.iter().any(|site| self.may_be_at(site)))
                {
                    let owner = catalog.symbol(user);
                    let unit = unit.get_or_insert_with(|| Unit::of(catalog, &owner));
                    let resolver = Resolver::new(unit, &owner, body);
                    let sites = body.sites.iter().filter(|site| self.may_be_at(site));
                    uses.extend(sites.filter_map(|site| self.use_at(site, user, unit, &resolver)));
                }
            }
        }
        Ok(uses)
    }

    fn may_be_at(&self, site: &Site) -> bool {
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

    fn use_at(&self, site: &Site, user: &Entity, unit: &Unit, resolver: &Resolver) -> Option<Use> {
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
                if is_in_macro
                    && is_plausible
                    && spelling == Spelling::Plain
                    && (is_call || is_data) =>
            {
                (None, only())
            }
            _ => return None,
        };
        let doubt = doubt
            .max((!is_call && !is_data).then_some(Doubt::AddressTaken))
            .max(is_in_macro.then_some(Doubt::InMacro));
        let mut reference = Reference::at(site, user, resolver, target);
        if is_data && is_call {
            reference.access = super::Access::Read;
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
