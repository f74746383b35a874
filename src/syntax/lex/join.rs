//! Spells a run of tokens on one line, for signatures, names and the parts of a head.

use std::ops::RangeInclusive;

use super::{TokenKind, Tokens};
use crate::syntax::limits::{CUT_MARK, SIGNATURE_CHARACTERS};

impl Tokens<'_> {
    /// The tokens on one line: no comments, no directives, one space for any gap, cut if too long.
    pub fn join(&self, range: RangeInclusive<usize>) -> String {
        let span = self.span(range.clone());
        let mut line = OneLine::with_capacity((span.end - span.start) as usize);
        self.join_into(&mut line, range, |_, _| {});
        line.finish()
    }

    /// `note_end` hears of each token that is added, with the length of the line after it.
    pub fn join_into(
        &self,
        line: &mut OneLine,
        range: RangeInclusive<usize>,
        mut note_end: impl FnMut(usize, usize),
    ) {
        let mut index = self.skip_markers(*range.start());
        while index <= *range.end() && line.push(self.text(index), self.keeps_gap(index)) {
            note_end(index, line.text.len());
            index = self.skip_markers(index + 1);
        }
    }

    /// A comment inside a bracket's edge or before a separator leaves no space, as in `f(int /*a*/)`.
    fn keeps_gap(&self, index: usize) -> bool {
        let token = self.list[index];
        let Some(before) =
            index.checked_sub(1).map(|before| self.list[before]).filter(|_| token.is_spaced)
        else {
            return token.is_spaced;
        };
        let is_edge = before.kind == TokenKind::OpenParen
            || matches!(
                token.kind,
                TokenKind::CloseParen | TokenKind::Comma | TokenKind::Semicolon
            );
        !(is_edge
            && self
                .source
                .get(before.end as usize..token.start as usize)
                .is_some_and(|gap| gap.contains('/') && !gap.contains('\n')))
    }

    /// The tokens as a name is written: with a space only between two words.
    pub fn join_tightly(&self, range: RangeInclusive<usize>) -> String {
        let mut line = OneLine::with_capacity(0);
        let mut follows_word = false;
        for index in range.filter(|&index| !self.kind(index).is_marker()) {
            let is_word = self.kind(index) == TokenKind::Word;
            if !line.push(self.text(index), is_word && follows_word) {
                break;
            }
            follows_word = is_word;
        }
        line.finish()
    }
}

/// Builds a line of limited length from tokens.
pub struct OneLine {
    text: String,
    most_characters: usize,
}

impl OneLine {
    /// A line as long as a signature may be.
    pub fn with_capacity(bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes.min(256)), most_characters: SIGNATURE_CHARACTERS }
    }

    pub fn with_limit(most_characters: usize) -> Self {
        Self { text: String::new(), most_characters }
    }

    /// Returns whether there is room for more.
    pub fn push(&mut self, text: &str, is_spaced: bool) -> bool {
        // No character has more than four bytes, so this many always exceed the limit.
        let enough_bytes = 4 * (self.most_characters + 1);
        if is_spaced && !self.text.is_empty() && !text.is_empty() {
            self.text.push(' ');
        }
        let kept = &text[..text.floor_char_boundary(enough_bytes)];
        // Only literals, which are never this short, can hold a line end.
        if text.len() > 2 && text.ends_with('"') && text.contains('\n') {
            self.text.push_str(&kept.split_whitespace().collect::<Vec<_>>().join(" "));
        } else {
            self.text.push_str(kept);
        }
        self.text.len() <= self.most_characters
            || !self.text.is_ascii() && self.text.len() < enough_bytes
    }

    pub fn finish(mut self) -> String {
        if self.text.len() > self.most_characters {
            let mut starts = self.text.char_indices().skip(self.most_characters - 1);
            if let (Some((cut, _)), Some(_)) = (starts.next(), starts.next()) {
                self.text.truncate(cut);
                self.text.push(CUT_MARK);
            }
        }
        self.text
    }
}
