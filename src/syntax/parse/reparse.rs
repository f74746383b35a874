//! Reparsing by edit. Only the pre-scanned text is compared, so an edit in a body costs no parse.

use std::time::Duration;

use similar::{DiffTag, TextDiff};
use tree_sitter::{InputEdit, Point, Tree};

use super::SkeletonParser;

/// Past this the diff gets coarser, which costs reuse but changes no result.
const DIFF_TIME: Duration = Duration::from_millis(10);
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
    let lines = |text| str::split_inclusive(text, '\n').collect::<Vec<_>>();
    let (old, new) = (lines(old), lines(new));
    let length = |lines: &[&str]| lines.iter().map(|line| line.len()).sum::<usize>();
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_slices(&old, &new);
    let (mut edits, mut start_byte, mut row) = (Vec::new(), 0, 0);
    for operation in diff.ops() {
        let (removed, inserted) = (&old[operation.old_range()], &new[operation.new_range()]);
        let old_end_byte = start_byte + length(removed);
        if operation.tag() != DiffTag::Equal {
            edits.push(InputEdit {
                start_byte,
                old_end_byte,
                new_end_byte: start_byte + length(inserted),
                start_position: Point::new(row, 0),
                old_end_position: Point::new(row + removed.len(), 0),
                new_end_position: Point::new(row + inserted.len(), 0),
            });
        }
        (start_byte, row) = (old_end_byte, row + removed.len());
    }
    edits
}
