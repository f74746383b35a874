//! Finds the comments that have their lines to themselves, by lexing, so that `//` in a string is none.

use super::cursor::{Cursor, block_comment_length, line_comment_length};
use crate::syntax::facts::{Lines, Span};
use crate::syntax::text::lines::LineTable;

/// One run of `//` lines, or one `/* */` block.
#[derive(Debug, Clone, Copy)]
pub struct Comment {
    pub lines: Lines,
    pub is_block: bool,
}

/// Those that start before the first token on or after `last_line`, in order.
pub fn comments(source: &str, table: &LineTable, last_line: u32) -> Vec<Comment> {
    let (mut cursor, mut found) = (Cursor::new(source), Vec::new());
    let (mut gap_start, stop) = (0, table.start(last_line));
    loop {
        let token = cursor.peek().map(|byte| cursor.take(byte));
        let gap_end = token.map_or(source.len() as u32, |token| token.start);
        let in_gap = in_gap(source.as_bytes(), table, Span { start: gap_start, end: gap_end });
        if !in_gap.is_empty() {
            let next_code = token.map_or(u32::MAX, |token| table.line(token.start));
            let last_code = gap_start.checked_sub(1).map_or(0, |end| table.line(end));
            let free = Lines::new(last_code + 1, next_code - 1);
            in_gap
                .into_iter()
                .filter(|it| free.contains(it.lines))
                .for_each(|it| add(&mut found, it));
        }
        match token {
            Some(token) if token.start < stop => gap_start = token.end,
            _ => return found,
        }
    }
}

/// Comments that meet on a line count as one block.
fn in_gap(bytes: &[u8], table: &LineTable, gap: Span) -> Vec<Comment> {
    let (mut at, end, mut found) = (gap.start as usize, gap.end as usize, Vec::<Comment>::new());
    while let Some(slash) = memchr::memchr(b'/', &bytes[at.min(end)..end]) {
        let rest = &bytes[at + slash..end];
        let (length, is_block) = match rest {
            [_, b'*', inside @ ..] => {
                (block_comment_length(inside).map_or(rest.len(), |it| it + 2), true)
            }
            _ => (line_comment_length(rest), false),
        };
        let start = at + slash;
        at = start + length;
        let lines = table.lines(Span { start: start as u32, end: at as u32 });
        match found.last_mut().filter(|last| last.lines.end_line == lines.start_line) {
            Some(last) => last.lines.end_line = lines.end_line,
            None => found.push(Comment { lines, is_block }),
        }
    }
    found
}

fn add(found: &mut Vec<Comment>, next: Comment) {
    let continues = |last: &&mut Comment| {
        !last.is_block && !next.is_block && last.lines.end_line + 1 == next.lines.start_line
    };
    match found.last_mut().filter(continues) {
        Some(run) => run.lines.end_line = next.lines.end_line,
        None => found.push(next),
    }
}
