//! From a declaration or a place to the symbol that it stands for.

use std::sync::Arc;

use anyhow::Result;

use super::{Entity, Outline, View};
use crate::sema::{Catalog, Classification, Symbol};
use crate::syntax::text::lines::LineTable;

impl View<'_> {
    pub fn symbol_of(&self, declaration: &Entity) -> Result<Symbol> {
        Catalog::ask(self, |catalog| Ok(catalog.symbol_of(declaration)))
    }

    /// The constructors that the class declares, in their order.
    pub fn constructors_of(&self, class: &Entity) -> Result<Vec<Symbol>> {
        let scope = class.qualified_name();
        let is_one =
            |it: &Entity| it.kind.is_callable() && it.name == class.name && it.container() == scope;
        let own =
            class.outline.entities().filter(|it| class.lines.contains(it.lines) && is_one(it));
        let symbols = Catalog::ask(self, |catalog| {
            Ok(catalog.symbols_among(own.map(|it| ((), it)).collect()))
        })?;
        let mut symbols: Vec<_> = symbols.into_iter().map(|(_, symbol)| symbol).collect();
        symbols.sort_by_key(|it| it.declarations[0].index);
        Ok(symbols)
    }

    /// What the name at a line and column stands for. Columns count characters from 1.
    pub fn classify(
        &self,
        file: &Arc<Outline>,
        line: u32,
        column: u32,
    ) -> Result<Option<Classification>> {
        let Some(file) = self.with_text(file)? else { return Ok(None) };
        let table = LineTable::new(file.text());
        let within = table
            .text(line)
            .and_then(|text| text.char_indices().nth((column as usize).checked_sub(1)?));
        let Some((within, _)) = within else { return Ok(None) };
        Catalog::ask(self, |catalog| {
            Ok(catalog.classify(&file, table.start(line) as usize + within))
        })
    }
}
