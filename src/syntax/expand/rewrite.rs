//! A text with some macro calls replaced by their expansions, and the way back to the places in the original.

use std::ops::Range;

use super::lexeme::{Lexeme, spell_into};

/// Where a byte of the new text comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// This offset of the original.
    Source(u32),
    /// The run of tokens with this number. `spelled` is the offset of the argument that it copies.
    Run { number: usize, spelled: Option<u32> },
    /// What was put before or after the whole.
    Frame,
}

/// Lines keep their numbers, unless a frame adds some in front.
pub struct Rewritten<'a> {
    source: &'a str,
    pub text: String,
    copied: usize,
    /// Where each stretch of one origin starts in `text`.
    stretches: Vec<(u32, Origin)>,
}

impl<'a> Rewritten<'a> {
    pub fn new(source: &'a str, opening: &str) -> Self {
        let mut text = String::with_capacity(source.len() + source.len() / 4);
        text += opening;
        Self { source, text, copied: 0, stretches: vec![(0, Origin::Frame)] }
    }

    /// Calls come in order and do not overlap. Each run has a number of the caller's choice.
    pub fn replace<'t>(
        &mut self,
        call: Range<usize>,
        runs: impl IntoIterator<Item = (usize, &'t [Lexeme])>,
    ) {
        self.copy_to(call.start);
        for (number, tokens) in runs {
            let Self { text, stretches, .. } = self;
            stretches.push((text.len() as u32, Origin::Run { number, spelled: None }));
            text.extend((!text.ends_with([' ', '\t', '\n', '('])).then_some(' '));
            spell_into(text, tokens, |token, start| {
                let origin =
                    Origin::Run { number, spelled: token.offset.filter(|_| token.is_word()) };
                if stretches.last().is_some_and(|last| last.1 != origin) {
                    stretches.push((start as u32, origin));
                }
            });
        }
        let is_apart = self.source[call.end..].starts_with([' ', '\n', ';', ',', '(', ')']);
        self.text.extend((!is_apart).then_some(' '));
        // A `;` on a line of its own would stand apart in a signature.
        let end = call.end + usize::from(self.source[call.end..].starts_with(';'));
        self.copied = call.end;
        self.copy_to(end);
        self.copy_line_ends(call.start..end);
    }

    /// Leaves one word and the line ends of a stretch that need not be read again.
    pub fn skip(&mut self, stretch: Range<usize>) {
        self.copy_to(stretch.start);
        self.text.push('_');
        self.copy_line_ends(stretch);
    }

    fn copy_line_ends(&mut self, of: Range<usize>) {
        let count = memchr::memchr_iter(b'\n', self.source[of.clone()].as_bytes()).count();
        self.text.extend(std::iter::repeat_n('\n', count));
        self.copied = of.end;
    }

    pub fn finish(&mut self, closing: &str) {
        self.copy_to(self.source.len());
        self.stretches.push((self.text.len() as u32, Origin::Frame));
        self.text += closing;
    }

    fn copy_to(&mut self, end: usize) {
        self.stretches.push((self.text.len() as u32, Origin::Source(self.copied as u32)));
        self.text += &self.source[self.copied..end];
    }

    pub fn is_in_opening(&self, offset: u32) -> bool {
        self.stretches.get(1).is_some_and(|second| offset < second.0)
    }

    pub fn origin(&self, offset: u32) -> Origin {
        match self.stretches[self.stretches.partition_point(|it| it.0 <= offset) - 1] {
            (start, Origin::Source(original)) => Origin::Source(original + offset - start),
            (_, other) => other,
        }
    }
}
