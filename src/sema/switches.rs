//! The `switch` statements over an enum, and which of its values each leaves out.

use std::rc::Rc;

use super::catalog::Decl;
use super::evaluate::Resolver;
use super::types::Base;
use super::unit::TranslationUnit;
use crate::snapshot::Entity;
use crate::syntax::body::Switch;
use crate::syntax::facts::Kind;

pub struct EnumSwitch {
    pub owner: Entity,
    /// In the owner's file.
    pub offset: u32,
    /// The names of the enumerators that have no `case`, in their order.
    pub missing: Vec<String>,
    pub has_default: bool,
}

impl TranslationUnit<'_> {
    /// In their order.
    pub fn enumerators_of(&self, enumeration: &Decl) -> Vec<Rc<Decl>> {
        let later = enumeration.outline.entities().skip(enumeration.index + 1);
        let inside = later.take_while(|it| {
            matches!(it.kind, Kind::Enumerator | Kind::Macro)
                && enumeration.lines.contains(it.lines)
        });
        inside.filter(|it| it.kind == Kind::Enumerator).map(|it| self.catalog.decl(&it)).collect()
    }

    /// Those in the body of `owner`, which is of this unit's file.
    pub fn switches_over(&self, enumeration: &Decl, owner: &Entity) -> Vec<EnumSwitch> {
        let decl = self.catalog.decl(owner);
        let (Some(body), Some(code)) = (self.catalog.body(&decl), owner.code) else {
            return Vec::new();
        };
        let (resolver, values) =
            (Resolver::new(self, &decl, &body), self.enumerators_of(enumeration));
        let over_it = |switch: &Switch| {
            let labels: Vec<_> = switch
                .labels
                .iter()
                .flat_map(|&it| resolver.referent(it).candidates().to_vec())
                .collect();
            let has_label = |value: &Rc<Decl>| labels.iter().any(|it| it.decl.is(value));
            let subject = switch.subject.map(|it| resolver.type_of(it)).unwrap_or_default();
            if !values.iter().any(has_label)
                && !matches!(&subject.base, Base::Enum(it) if it.is(enumeration))
            {
                return None;
            }
            // `CASE(kWest)` most likely makes a label.
            let inside = body.token_at(switch.offsets.start)..=body.token_at(switch.offsets.end);
            let macros = body.macros.iter().filter(|it| {
                inside.contains(&it.reach.start) && (labels.is_empty() || it.name.contains("CASE"))
            });
            let by_macros: Vec<&str> = macros
                .flat_map(|it| &it.arguments)
                .filter_map(|it| it.rsplit("::").next())
                .collect();
            let missing =
                values.iter().filter(|it| !has_label(it) && !by_macros.contains(&&*it.name));
            Some(EnumSwitch {
                owner: owner.clone(),
                offset: code.start + switch.offsets.start,
                missing: missing.map(|it| it.name.clone()).collect(),
                has_default: switch.has_default,
            })
        };
        body.switches.iter().filter_map(over_it).collect()
    }
}
