//! Which declarations are one type: a class with its forward declarations and its specialisations, and what the arms
//! of an `#if` each define.

use std::rc::Rc;

use super::MOST_FILES;
use crate::sema::catalog::{Catalog, Decl};
use crate::sema::unit::{TranslationUnit, is_for_other_files};
use crate::syntax::facts::{Flag, Kind};

impl Catalog<'_> {
    /// The declaration that stands for everything of one name that a rename would change together. That is the first
    /// declaration of a function or of data, and the definition of a type. For a specialisation it is its template's.
    pub fn principal(&self, decl: &Rc<Decl>) -> Rc<Decl> {
        if decl.kind.is_class_or_enum() || decl.kind.is_alias() {
            // A file may hold thousands of specialisations, which all have one answer.
            let is_like_its_namesakes = decl.head.is_specialisation && !decl.has(Flag::InClass);
            let first = if is_like_its_namesakes {
                self.file_of(&decl.outline)
                    .named(Some(decl.container()), &decl.name)
                    .find(|it| it.head.is_specialisation)
            } else {
                None
            };
            let decl = first.as_ref().unwrap_or(decl);
            return self.symbols.principals.get(&decl.key(), || self.principal_type(decl));
        }
        self.first_declaration(decl)
    }

    fn principal_type(&self, decl: &Rc<Decl>) -> Rc<Decl> {
        let is_kin = |kind: Kind| {
            if decl.kind.is_alias() { kind.is_alias() } else { kind.is_class_or_enum() }
        };
        let is_primary = |it: &Rc<Decl>| is_kin(it.kind) && !it.head.is_specialisation;
        let file = self.file_of(&decl.outline);
        let mut near: Vec<_> = if decl.has(Flag::InClass) {
            file.siblings_of(decl)
        } else {
            file.named(Some(decl.container()), &decl.name).collect()
        };
        near.retain(is_primary);
        if let Some(definition) = near.iter().find(|it| it.is_definition()) {
            return definition.clone();
        }
        let mut all = self.declared(Some(decl.container()), &decl.name, MOST_FILES, |_, kind| {
            is_kin(kind) && !kind.is_forward_declaration()
        });
        all.retain(|it| {
            is_primary(it)
                && (it.file == decl.file
                    || !it.has_internal_linkage() && !decl.has_internal_linkage())
        });
        if all.len() > 1 {
            let unit = TranslationUnit::of(self, decl);
            let mut narrow = |test: &dyn Fn(&Rc<Decl>) -> bool| {
                if all.iter().any(test) {
                    all.retain(test);
                }
            };
            narrow(&|it| unit.includes(it));
            narrow(&|it| is_for_other_files(it));
            narrow(&|it| TranslationUnit::of(self, it).includes(decl));
            all.sort_by_key(|it| std::cmp::Reverse(it.path().shared_folders(decl.path())));
        }
        if let Some(definition) = all.first() {
            return if definition.file == decl.file {
                definition.clone()
            } else {
                self.principal(definition)
            };
        }
        let others = self.declared(Some(decl.container()), &decl.name, MOST_FILES, |_, kind| {
            kind.is_forward_declaration()
        });
        let shared = others.into_iter().find(|it| {
            is_primary(it) && !it.has_internal_linkage() && !decl.has_internal_linkage()
        });
        shared.or(near.into_iter().next()).unwrap_or_else(|| decl.clone())
    }
}
