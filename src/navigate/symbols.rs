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
