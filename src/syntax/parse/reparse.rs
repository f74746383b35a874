//! Reparsing by edit. Only the pre-scanned text is compared, so an edit in a body costs no parse.

use gix_imara_diff::{Algorithm, Diff, InternedInput};
use tree_sitter::{InputEdit, Point, Tree};

use super::SkeletonParser;
use crate::syntax::text::lines::LineTable;

/// An estimate: a node takes about 100 bytes, small leaves far less, and hidden nodes add some.
const BYTES_PER_NODE: usize = 120;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reuse {
    /// Parsed from scratch.
    None,
    /// The old tree was edited and parsed again.
    Edited,
    /// The old tree served as it was.
    Whole,
}

/// The last clean parse of a file.
pub struct Previous {
    text: String,
    pub(in crate::syntax) tree: Tree,
}

impl Previous {
    pub(in crate::syntax) fn new(text: String, tree: Tree) -> Option<Self> {
        (!tree.root_node().has_error()).then_some(Self { text, tree })
    }

    pub fn bytes(&self) -> usize {
        self.text.capacity() + self.tree.root_node().descendant_count() * BYTES_PER_NODE
    }

    pub(in crate::syntax) fn reparse(
        mut self,
        parser: &mut SkeletonParser,
        text: &str,
    ) -> Option<(Tree, Reuse)> {
        if self.text == text {
            return Some((self.tree, Reuse::Whole));
        }
        // From the last to the first, so that each edit finds the text before it unchanged.
        for edit in edits(&self.text, text).iter().rev() {
            self.tree.edit(edit);
        }
        Some((parser.parse_text(text, Some(&self.tree))?, Reuse::Edited))
    }
}

/// Both texts end with a newline, so every edit starts and ends in the first column.
fn edits(old: &str, new: &str) -> Vec<InputEdit> {
    let diff = Diff::compute(Algorithm::Myers, &InternedInput::new(old, new));
    let (old, new) = (LineTable::new(old), LineTable::new(new));
    let offset = |table: &LineTable, row: u32| table.start(row + 1) as usize;
    let point = |row: u32| Point::new(row as usize, 0);
    let edit = |gix_imara_diff::Hunk { before, after }| InputEdit {
        start_byte: offset(&old, before.start),
        old_end_byte: offset(&old, before.end),
        new_end_byte: offset(&old, before.start) + offset(&new, after.end)
            - offset(&new, after.start),
        start_position: point(before.start),
        old_end_position: point(before.end),
        new_end_position: point(before.start + after.end - after.start),
    };
    diff.hunks().map(edit).collect()
}
