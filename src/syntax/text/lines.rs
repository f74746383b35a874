//! Offsets to lines and back, in text whose lines end at LF.

use std::sync::OnceLock;

use super::chunks::{bits, for_each_chunk};
use crate::syntax::facts::{Lines, Span};

pub struct LineTable<'a> {
    text: &'a str,
    starts: Vec<u32>,
    /// How many lines of the file come before the text.
    skipped: u32,
    /// The offsets of the bytes that do not start a character. One line may hold a whole library.
    continuations: OnceLock<Vec<u32>>,
}

impl<'a> LineTable<'a> {
    pub fn new(text: &'a str) -> Self {
        Self::from_line(text, 1)
    }

    /// For a part of a file, whose lines keep their numbers. Offsets count from the start of the part.
    pub fn from_line(text: &'a str, first: u32) -> Self {
        let mut starts = Vec::with_capacity(text.len() / 32 + 1);
        starts.push(0);
        for_each_line_end(text.as_bytes(), |at| starts.push(at as u32 + 1));
        // A final newline ends the last line; it does not start another.
        if starts.last() == Some(&(text.len() as u32)) {
            starts.pop();
        }
        Self { text, starts, skipped: first - 1, continuations: OnceLock::new() }
    }

    pub fn count(&self) -> u32 {
        self.skipped + self.starts.len() as u32
    }

    pub fn line(&self, offset: u32) -> u32 {
        self.skipped + self.starts.partition_point(|&start| start <= offset).max(1) as u32
    }

    /// The end of the text if it has no such line.
    pub fn start(&self, line: u32) -> u32 {
        let index = line.saturating_sub(self.skipped + 1) as usize;
        self.starts.get(index).map_or(self.text.len() as u32, |at| *at)
    }

    pub fn lines(&self, span: Span) -> Lines {
        let start = self.line(span.start);
        let last = span.end.saturating_sub(1);
        let is_one_line = last < self.start(start + 1);
        Lines::new(start, if is_one_line { start } else { self.line(last) })
    }

    /// The 1-based column, in characters.
    pub fn column(&self, offset: u32) -> u32 {
        let start = self.start(self.line(offset));
        let continuations = self.continuations.get_or_init(|| {
            if self.text.is_ascii() {
                return Vec::new();
            }
            (0..self.text.len() as u32)
                .filter(|&at| !self.text.is_char_boundary(at as usize))
                .collect()
        });
        let characters = |end: u32| end - continuations.partition_point(|&at| at < end) as u32;
        characters(offset) - characters(start) + 1
    }

    /// The offset of a 1-based column, which counts characters.
    pub fn offset(&self, line: u32, column: u32) -> u32 {
        let (start, end) = (self.start(line), self.start(line + 1));
        let (mut low, mut high) = ((start + column.saturating_sub(1)).min(end), end);
        while low < high && self.column(low) < column {
            let middle = low + (high - low) / 2;
            if self.column(middle) < column { low = middle + 1 } else { high = middle }
        }
        self.text.ceil_char_boundary(low as usize) as u32
    }

    /// The text of a line, without its end.
    pub fn text(&self, line: u32) -> Option<&'a str> {
        let start = *self.starts.get(line.checked_sub(self.skipped + 1)? as usize)?;
        let text = &self.text[start as usize..self.start(line + 1) as usize];
        Some(text.strip_suffix('\n').unwrap_or(text))
    }

    pub fn texts(&self, lines: Lines) -> impl Iterator<Item = &'a str> {
        (lines.start_line..=lines.end_line).map_while(|line| self.text(line))
    }
}

/// The end of the text if it has no such line. Quicker than a table, for one line.
pub fn line_start(text: &str, line: u32) -> usize {
    let (mut left, mut start) = (line.saturating_sub(1) as usize, 0);
    for chunk in text.as_bytes().chunks(4096) {
        let ends = || memchr::memchr_iter(b'\n', chunk);
        match (left, ends().count()) {
            (0, _) => break,
            (_, count) if count < left => (left, start) = (left - count, start + chunk.len()),
            _ => return start + ends().nth(left - 1).map_or(0, |end| end + 1),
        }
    }
    start
}

/// Lines of code are so short that a search for each end would mostly be starting and stopping.
#[inline(always)]
fn for_each_line_end(text: &[u8], mut found: impl FnMut(usize)) {
    for_each_chunk(text, |start, chunk| {
        let mut ends = bits(chunk, |byte| byte == b'\n');
        while ends != 0 {
            found(start + ends.trailing_zeros() as usize);
            ends &= ends - 1;
        }
    });
}
