//! The class or namespace that a declaration belongs to.

use std::rc::Rc;

use super::catalog::Decl;
use super::lookup::Query;
use super::types::{Base, Class, Context, Found, Meaning, Scope, Type};
use super::unit::TranslationUnit;
use crate::syntax::facts::{qualify, split_scope};
use crate::syntax::written::{Core, Path, WrittenType};

impl TranslationUnit<'_> {
    /// The scope that `decl` belongs to, which an out-of-line definition may spell only in part.
    pub(super) fn scope_of(&self, decl: &Decl) -> Scope {
        // Specialisations and the arms of an `#if` give several classes one name.
        let around = || {
            let file = self.catalog.file(decl.file)?;
            let (outer, name) = split_scope(decl.container());
            let own = file
                .named(Some(outer), name)
                .find(|it| it.kind.is_class() && it.lines.contains(decl.lines))?;
            Some(Scope::Class(self.class(&own)))
        };
        around().unwrap_or_else(|| self.scope_named(decl.container()))
    }

    pub(super) fn found(&self, decl: &Rc<Decl>) -> Found {
        Found { decl: decl.clone(), scope: self.scope_of(decl) }
    }

    /// The definition of a class that `decl` only declares, if there is just one.
    pub fn class_declared_by(&self, decl: &Rc<Decl>) -> Option<Rc<Decl>> {
        Some(self.class_named_by(decl)?.decl.clone())
    }

    /// The same, with the template arguments that an alias gives it.
    pub fn class_named_by(&self, decl: &Rc<Decl>) -> Option<Rc<Class>> {
        let named = WrittenType::of(Core::Named(Path::word(&decl.name)));
        self.type_of(&named, &Context::at(self.scope_of(decl))).class().cloned()
    }

    fn scope_named(&self, qualified: &str) -> Scope {
        if qualified.is_empty() {
            return Scope::Namespace("".into());
        }
        self.remembered.scopes.get(qualified, || {
            let (outer, name) = split_scope(qualified);
            let outer = self.scope_named(outer);
            let query = Query { is_type: true, ..Query::value(name) };
            let inner = self.allowance.step(|| match &outer {
                Scope::Class(class) => self.in_class(class, query),
                Scope::Namespace(_) => Some(self.unqualified(query, &Context::at(outer.clone()))),
            });
            let plain = qualify(outer.name(), name);
            match inner {
                // Its own members are compiled only where it is the one that is meant.
                Some(Meaning::Type(Type { base: Base::Class(class), .. }, _)) => {
                    Scope::Class(class.with_doubt(false))
                }
                Some(Meaning::Namespace(name)) => Scope::Namespace(name),
                _ => Scope::Namespace(plain.into()),
            }
        })
    }
}
