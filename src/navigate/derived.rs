//! What macros, lists and build settings say of a declaration, and where that is unknown.

use std::sync::Arc;

use anyhow::Result;
use foldhash::HashSet;

use crate::navigate::{Entity, Outline, Symbol, View};
use crate::sema::Catalog;
use crate::syntax::facts::{Kind, Lines, Mention};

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

    /// The macro calls among those lines that may declare something, and have neither a definition nor a description.
    pub fn unknown_macro_calls(
        &self,
        outline: &Arc<Outline>,
        lines: Lines,
    ) -> Result<Vec<Mention>> {
        let dialect = &outline.reading.dialect;
        let starts: HashSet<u32> =
            outline.starting_within(lines).map(|it| it.lines.start_line).collect();
        Catalog::ask(self, |catalog| {
            let mut calls = outline.facts.macro_calls();
            calls.retain(|it| {
                lines.contains(it.lines)
                    && !starts.contains(&it.lines.start_line)
                    && dialect.may_expand(&it.name)
                    && dialect.describes(&it.name).is_none()
                    && !catalog.has(&it.name, Kind::Macro)
            });
            Ok(calls)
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
