//! The place of a word in a file.

use std::sync::Arc;

use crate::navigate::Outline;
use crate::project::RelativePath;
use crate::sema::FileClassifier;
use crate::syntax::text::lines::LineTable;

/// On each side of the word, which is more than any reply shows.
const KEPT_BYTES: usize = 256;

/// Where a word starts. Columns count characters from 1.
#[derive(Clone)]
pub struct Position {
    pub file: Arc<Outline>,
    pub line: u32,
    pub column: u32,
    /// What [`Self::on_line`] gives, where `file` no longer has its text.
    kept_line: Option<(Box<str>, usize)>,
}

impl Position {
    pub fn new(file: &Arc<Outline>, line: u32, column: u32) -> Self {
        Self { file: file.clone(), line, column, kept_line: None }
    }

    pub(super) fn of(classifier: &FileClassifier, offset: usize) -> Self {
        let (table, offset) = (&classifier.table, offset as u32);
        Self::new(classifier.outline, table.line(offset), table.column(offset))
    }

    pub fn path(&self) -> &RelativePath {
        &self.file.file.path
    }

    /// Its line without the white space at both ends, and its offset in that. `table` is of the text of its file.
    pub fn on_line<'a>(&'a self, table: &LineTable<'a>) -> (&'a str, usize) {
        if let Some((line, offset)) = &self.kept_line {
            return (line, *offset);
        }
        let line = table.text(self.line).unwrap_or_default();
        let within = (table.offset(self.line, self.column) - table.start(self.line)) as usize;
        (line.trim(), within.saturating_sub(line.len() - line.trim_start().len()))
    }

    /// Takes a copy of its line, before it is moved to an outline without text.
    pub(super) fn keep_line(&mut self, table: &LineTable) {
        let (line, offset) = self.on_line(table);
        let start = line.floor_char_boundary(offset.saturating_sub(KEPT_BYTES));
        let end = line.floor_char_boundary(offset + KEPT_BYTES);
        self.kept_line = Some((line[start..end].into(), offset - start));
    }
}
