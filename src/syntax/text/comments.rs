//! The comment above a declaration, and the one that opens a file. Neither is stored.

use super::lines::LineTable;
use crate::syntax::facts::Lines;
use crate::syntax::lex::comments;

/// The comment above `line`, across at most `blank_lines`. A longer run of `//` keeps its last
/// `most_lines`; a longer block gives nothing.
pub fn leading(text: &str, line: u32, blank_lines: u32, most_lines: u32) -> Option<Lines> {
    each_leading(text, &LineTable::new(text), &[line], blank_lines, most_lines).pop()?
}

/// [`leading`] for each of `lines`, in one pass that goes no further than a comment may be.
pub fn each_leading(
    text: &str,
    table: &LineTable,
    lines: &[u32],
    blank_lines: u32,
    most_lines: u32,
) -> Vec<Option<Lines>> {
    // A comment's last line has a slash, or follows a backslash.
    let may_have_one = |line: &&u32| {
        let mut above = line.saturating_sub(blank_lines + 2)..**line;
        above.any(|line| trimmed(table, line).contains(['/', '\\']))
    };
    let last = lines.iter().filter(may_have_one).max();
    let all = last.map(|last| comments(text, table, *last)).unwrap_or_default();
    let above = |&line: &u32| {
        let comment = all[..all.partition_point(|it| it.lines.end_line < line)].last()?;
        let Lines { start_line, end_line } = comment.lines;
        let is_attached = line - end_line - 1 <= blank_lines
            && (end_line + 1..line).all(|line| trimmed(table, line).is_empty());
        let kept = Lines::new(start_line.max((end_line + 1).saturating_sub(most_lines)), end_line);
        (is_attached && (!comment.is_block || kept == comment.lines)).then_some(kept)
    };
    lines.iter().map(above).collect()
}

/// The comment before all code but `module;`, as far as it lies in the first `most_lines`.
/// A block must end there.
pub fn header(text: &str, most_lines: u32) -> Option<Lines> {
    let table = LineTable::new(text);
    let first = (1..=most_lines).find(|&line| !matches!(trimmed(&table, line), "" | "module;"))?;
    let comment =
        *comments(text, &table, first).first().filter(|it| it.lines.start_line == first)?;
    let kept = Lines::new(first, comment.lines.end_line.min(most_lines));
    (!comment.is_block || kept == comment.lines).then_some(kept)
}

fn trimmed<'a>(table: &LineTable<'a>, line: u32) -> &'a str {
    table.text(line).unwrap_or_default().trim()
}
