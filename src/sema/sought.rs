//! Whether a classified name is a use of the symbol that a search is for.

use std::rc::Rc;

use super::calls::Spelling;
use super::catalog::{Catalog, Decl};
use super::classify::{Access, Dispatch, Doubt, Verdict};
use super::referent::Referent;
use super::types::{Class, Found};
use super::unit::{TranslationUnit, is_for_other_files};
use crate::syntax::facts::{Flag, Kind, split_scope};

/// Anything whose uses are searched for.
pub struct Sought {
    pub decl: Rc<Decl>,
    pub declarations: Vec<Rc<Decl>>,
    /// Its class, then the bases of that.
    pub lineage: Vec<Rc<Class>>,
    principals: Vec<Rc<Decl>>,
    overridden: Vec<Rc<Decl>>,
    /// The declarations of all the overloads that the same question asks about.
    asked_together: Rc<[Rc<Decl>]>,
}

/// What a place is to the sought symbol. The closest come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Judgement {
    Declaration,
    Use(Option<Doubt>),
    /// It declares or uses a method that overrides this one, or declares one that this overrides.
    Override,
    /// It stands for something else of that name.
    Other,
}

impl Sought {
    pub fn new(catalog: &Catalog, decl: Rc<Decl>, asked_together: Rc<[Rc<Decl>]>) -> Self {
        let unit = TranslationUnit::of(catalog, &decl);
        let lineage = unit.owner(&decl).map(|class| unit.ancestry(&class)).unwrap_or_default();
        let mut principals = vec![catalog.principal(&decl)];
        if decl.kind.is_class_or_enum() || decl.kind.is_alias() {
            // C gives a structure and its typedef one name.
            let is_type = |_, kind: Kind| {
                kind.is_alias() != decl.kind.is_alias()
                    && (kind.is_alias() || kind.is_class_or_enum())
            };
            let twins = catalog.declared(Some(decl.container()), &decl.name, usize::MAX, is_type);
            let is_twin = |it: &&Rc<Decl>| {
                unit.includes(it) || TranslationUnit::of(catalog, it).includes(&decl)
            };
            principals.extend(twins.iter().filter(is_twin).map(|it| catalog.principal(it)));
        }
        Self {
            declarations: catalog.declarations_of(&decl),
            overridden: if decl.kind.is_callable() { unit.overridden(&decl) } else { Vec::new() },
            lineage: lineage.into_iter().map(|(_, class)| class).collect(),
            principals,
            asked_together,
            decl,
        }
    }

    pub fn is(&self, catalog: &Catalog, decl: &Rc<Decl>) -> bool {
        let is_type = decl.kind.is_class_or_enum() || decl.kind.is_alias();
        self.declarations.iter().any(|it| it.is(decl))
            || is_type && self.principals.iter().any(|it| it.is(&catalog.principal(decl)))
    }

    pub fn overrides_something(&self) -> bool {
        !self.overridden.is_empty()
    }

    /// False if a call of the method, or of any overload of it, has nothing to do with this.
    pub(super) fn may_concern(&self, method: &Decl) -> bool {
        let class = split_scope(method.container()).1;
        self.is_virtual()
            || self.decl.kind == Kind::Macro
            || self.declarations.iter().any(|it| split_scope(it.container()).1 == class)
    }

    /// `unit` is that of the place's file.
    pub fn judge(&self, verdict: &Verdict, unit: &TranslationUnit) -> Judgement {
        let Verdict { referent, doubt, access, .. } = verdict;
        let found = referent.candidates();
        let is_it = |found: &Found| self.is(unit.catalog, &found.decl);
        let is_dispatched = |found: &Found| self.is_reached_by_dispatch(found, verdict, unit);
        let at_least = |least| Judgement::Use((*doubt).max(Some(least)));
        let is_named = match referent {
            Referent::Namespace(name) => {
                self.decl.kind == Kind::Namespace && **name == self.decl.qualified_name()
            }
            _ => found.iter().any(is_it),
        };
        match access {
            Access::Override if is_named => return Judgement::Override,
            Access::Declaration if is_named && doubt.is_none() => return Judgement::Declaration,
            _ => {}
        }
        let is_declaration = matches!(access, Access::Declaration | Access::Override);
        if is_named {
            // A call that may mean any of the overloads that were asked about means one of them.
            let is_asked = |found: &Found| self.asked_together.iter().any(|it| it.is(&found.decl));
            let are_all_asked = *doubt == Some(Doubt::Overloaded)
                && found.len() > 1
                && found.iter().all(|it| is_asked(it) && it.decl.kind != Kind::Macro);
            return match access {
                _ if !are_all_asked => Judgement::Use(*doubt),
                _ if verdict.is_in_macro => Judgement::Use(Some(Doubt::InMacro)),
                Access::Call => Judgement::Use(None),
                _ => Judgement::Use(self.decl.kind.is_callable().then_some(Doubt::AddressTaken)),
            };
        } else if !is_declaration && found.iter().any(is_dispatched) {
            return at_least(Doubt::VirtualDispatch);
        } else if found
            .iter()
            .any(|it| self.is_related_by_overriding(&it.decl, is_declaration, unit))
        {
            return Judgement::Override;
        } else if found.iter().any(|it| self.may_be_overridden_by(&it.decl, unit)) {
            return at_least(Doubt::MayOverride);
        } else if !is_declaration && found.iter().any(|it| self.specialises(&it.decl)) {
            return at_least(Doubt::Overloaded);
        } else if !self.is_plausible(verdict, unit) {
            return Judgement::Other;
        }
        let is_member = !self.lineage.is_empty();
        let needs_member = matches!(verdict.spelling, Spelling::Member | Spelling::ThroughThis);
        match referent {
            _ if verdict.needs_macro && self.decl.kind != Kind::Macro => Judgement::Other,
            _ if verdict.is_also_member && is_member => at_least(Doubt::InMacro),
            _ if needs_member && !is_member && self.decl.kind != Kind::Macro => Judgement::Other,
            Referent::UnknownReceiver | Referent::Each { is_open: true, .. } => {
                at_least(Doubt::UnknownReceiver)
            }
            Referent::NotFound if needs_member => Judgement::Use(Some(Doubt::UnknownReceiver)),
            Referent::NotFound
                if is_member
                    && verdict.is_scope_known
                    && *access == Access::Call
                    && verdict.spelling == Spelling::Plain =>
            {
                Judgement::Other
            }
            Referent::NotFound => Judgement::Use(*doubt),
            // Lookup passes over a project's own `namespace std`.
            Referent::Library if self.decl.container().split("::").next() == Some("std") => {
                at_least(Doubt::NotFound)
            }
            // Where the macro is used, its plain names may mean something else.
            Referent::Resolved(other)
                if verdict.is_in_macro
                    && verdict.spelling == Spelling::Plain
                    && other.decl.kind != Kind::Macro =>
            {
                at_least(Doubt::InMacro)
            }
            _ if self.decl.kind == Kind::Macro && self.may_replace(verdict, unit) => {
                at_least(Doubt::Overloaded)
            }
            _ => Judgement::Other,
        }
    }

    /// Whether this macro may replace a name that lookup explains otherwise.
    fn may_replace(&self, verdict: &Verdict, unit: &TranslationUnit) -> bool {
        let is_other_definition =
            verdict.referent.candidates().iter().any(|it| it.decl.kind == Kind::Macro);
        unit.includes(&self.decl)
            && !is_other_definition
            && (!self.decl.head.is_open || verdict.access == Access::Call)
    }

    /// Whether the place calls `found`, a method that this one overrides, on an object that may be of this class.
    fn is_reached_by_dispatch(
        &self,
        found: &Found,
        verdict: &Verdict,
        unit: &TranslationUnit,
    ) -> bool {
        self.overridden.iter().any(|it| it.is(&found.decl))
            && match &verdict.dispatch {
                Dispatch::Static => false,
                Dispatch::OnAny => true,
                // An object of a sibling class cannot have this override.
                Dispatch::On(class) => {
                    self.lineage.iter().any(|it| it.decl.is(&class.decl))
                        || unit
                            .ancestry(class)
                            .iter()
                            .any(|(_, it)| it.decl.is(&self.lineage[0].decl))
                }
            }
    }

    fn is_related_by_overriding(
        &self,
        other: &Rc<Decl>,
        is_declaration: bool,
        unit: &TranslationUnit,
    ) -> bool {
        if !self.is_virtual() || !other.kind.is_callable() || other.name != self.decl.name {
            return false;
        }
        let first = unit.catalog.first_declaration(other);
        is_declaration && self.overridden.iter().any(|it| it.is(&first))
            || unit.overridden(&first).iter().any(|it| self.is(unit.catalog, it))
    }

    fn is_virtual(&self) -> bool {
        !self.overridden.is_empty() || self.declarations.iter().any(|it| it.head.is_virtual)
    }

    /// Whether `other` overrides nothing that lookup finds, though it says `override` or has a base that could be anything.
    fn may_be_overridden_by(&self, other: &Rc<Decl>, unit: &TranslationUnit) -> bool {
        if !self.is_virtual()
            || !other.kind.is_callable()
            || other.head.parameters.len() != self.decl.head.parameters.len()
        {
            return false;
        }
        let first = unit.catalog.first_declaration(other);
        first.name == self.decl.name
            && unit.overridden(&first).is_empty()
            && (first.has(Flag::Override) || first.has(Flag::Final) || unit.has_open_base(&first))
    }

    fn specialises(&self, template: &Decl) -> bool {
        let own = &self.decl;
        own.kind.is_callable()
            && own.head.is_specialisation
            && own.container() == template.container()
            && own.head.parameters.len() == template.head.parameters.len()
            && own.name == template.name
    }

    /// Whether the place gives a number of arguments that it takes, in a file that can refer to it.
    fn is_plausible(&self, verdict: &Verdict, unit: &TranslationUnit) -> bool {
        let takes = |count| {
            !self.decl.kind.is_callable() || self.declarations.iter().any(|it| it.head.takes(count))
        };
        let is_in_one_source = self.decl.kind != Kind::Namespace
            && !self.declarations.iter().any(|it| is_for_other_files(it))
            && (self.decl.has_internal_linkage()
                || !self.decl.kind.is_callable() && !self.decl.kind.is_data());
        // A header may be included after it, and a macro used there.
        let may_see_it = !is_in_one_source
            || unit.includes(&self.decl)
            || TranslationUnit::of(unit.catalog, &self.decl).sees(unit.file);
        verdict.argument_count.is_none_or(takes) && may_see_it
    }
}
