//! What build settings and the descriptions of frameworks say of a declaration.

use anyhow::Result;

use crate::navigate::{Entity, Symbol, View};
use crate::sema::Catalog;

impl View<'_> {
    pub fn is_test(&self, function: Option<&Entity>) -> Result<bool> {
        Catalog::ask(self, |catalog| Ok(function.is_some_and(|it| catalog.is_test(it))))
    }

    /// The methods that a call of the symbol runs, or else the one whose calls run it.
    pub fn companions(&self, symbol: &Symbol) -> Result<Vec<Symbol>> {
        Catalog::ask(self, |catalog| {
            let mut all: Vec<_> =
                symbol.declarations.iter().flat_map(|it| catalog.companions_of(it)).collect();
            all.extend(catalog.runner_of(&catalog.decl(symbol.main())));
            all.extend(symbol.main().test_beside().map(|it| catalog.decl(&it)));
            let symbols =
                catalog.symbols_among(all.iter().map(|it| ((), it.entity.clone())).collect());
            Ok(symbols.into_iter().map(|it| it.1).collect())
        })
    }

    /// What the files included between the braces of a class or an enum declare in it.
    pub fn listed_members(&self, outer: &Entity) -> Result<Vec<Entity>> {
        Catalog::ask(self, |catalog| {
            Ok(catalog
                .listed_members(&catalog.decl(outer))
                .iter()
                .map(|it| it.entity.clone())
                .collect())
        })
    }

    /// The declaration's `#if` condition, with whether the build settings make it true.
    pub fn condition_of(&self, declaration: &Entity) -> Option<(String, Option<bool>)> {
        let condition = declaration.condition()?;
        let is_active =
            crate::derive::Library::new(&**self).is_active(&condition, declaration.path());
        Some((condition, is_active))
    }
}
