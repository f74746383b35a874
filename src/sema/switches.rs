//! The `switch` statements over an enum, and which of its values each leaves out.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::catalog::Decl;
use super::evaluate::Resolver;
use super::types::Base;
use super::unit::TranslationUnit;
use crate::snapshot::Entity;
use crate::syntax::body::{Destination, Id, Switch};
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
        let own = inside.map(|it| self.catalog.decl(&it));
        own.chain(self.catalog.listed_members(enumeration))
            .filter(|it| it.kind == Kind::Enumerator)
            .collect()
    }

    /// Those in the body of `owner`, which is of this unit's file.
    pub fn switches_over(&self, enumeration: &Decl, owner: &Entity) -> Vec<EnumSwitch> {
        let decl = self.catalog.decl(owner);
        let (Some(body), Some(code)) = (self.catalog.body(&decl), owner.code) else {
            return Vec::new();
        };
        let (resolver, values) =
            (Resolver::new(self, &decl, &body), self.enumerators_of(enumeration));
        // `kLast = kHigh` is another name for one value, and a second label for that would not compile.
        let names: HashSet<&str> = values.iter().map(|it| it.name.as_str()).collect();
        let first_name = |value: &Decl| {
            let given = value
                .signature
                .split_once('=')
                .map(|(_, given)| given.trim().trim_end_matches(','));
            given.and_then(|it| names.get(it)).or(names.get(value.name.as_str())).copied()
        };
        let cast_of = |(&operand, destination): (&Id, &Destination)| match *destination {
            Destination::TypeOf { other, is_cast: true } => Some((other, operand)),
            _ => None,
        };
        let casts: HashMap<Id, Id> = body.targets.iter().filter_map(cast_of).collect();
        let over_it = |switch: &Switch| {
            let operand = |label| casts.get(&label).copied().unwrap_or(label);
            let labels: Vec<_> = switch
                .labels
                .iter()
                .flat_map(|&it| resolver.referent(operand(it)).candidates().to_vec())
                .filter(|it| values.iter().any(|own| own.is(&it.decl)))
                .collect();
            let has_label = |value: &Rc<Decl>| {
                labels.iter().any(|it| first_name(&it.decl) == first_name(value))
            };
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
