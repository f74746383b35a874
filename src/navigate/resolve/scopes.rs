//! The class or namespace that a declaration belongs to.

use std::rc::Rc;

use super::catalog::Symbol;
use super::lookup::Query;
use super::types::{Base, Class, Context, Meaning, Scope, Type};
use super::unit::Unit;
use crate::syntax::facts::{qualify, split_scope};

impl Unit<'_> {
    /// The scope that `symbol` belongs to, which an out-of-line definition may spell only in part.
    pub(super) fn scope_of(&self, symbol: &Symbol) -> Scope {
        // Specialisations and the arms of an `#if` give several classes one name.
        let around = || {
            let file = self.catalog.file(symbol.file)?;
            let (outer, name) = split_scope(symbol.container());
            let own = file
                .named(Some(outer), name)
                .find(|it| it.kind.is_class() && it.lines.contains(symbol.lines))?;
            Some(Scope::Class(self.class(&own)))
        };
        around().unwrap_or_else(|| self.scope_named(symbol.container()))
    }

    fn scope_named(&self, qualified: &str) -> Scope {
        if qualified.is_empty() {
            return Scope::Namespace("".into());
        }
        self.scopes.get(qualified, || {
            let (outer, name) = split_scope(qualified);
            let outer = self.scope_named(outer);
            let query = Query { is_type: true, ..Query::value(name) };
            let inner = self.step(|| match &outer {
                Scope::Class(class) => self.in_class(class, query),
                Scope::Namespace(_) => Some(self.unqualified(query, &Context::at(outer.clone()))),
            });
            let plain = qualify(outer.name(), name);
            match inner {
                // Its own members are compiled only where it is the one that is meant.
                Some(Meaning::Type(Type { base: Base::Class(class), .. })) => {
                    Scope::Class(Rc::new(Class { is_doubtful: false, ..Class::clone(&class) }))
                }
                Some(Meaning::Namespace(name)) => Scope::Namespace(name),
                _ => Scope::Namespace(plain.into()),
            }
        })
    }
}
