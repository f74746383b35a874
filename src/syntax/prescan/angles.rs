//! Pairs the `<` of a template list with its `>`, which only the context can do.

use super::Scanner;
use crate::syntax::lex::TokenKind;

/// Which `<` inside the list open lists of their own, from the most to the least likely reading.
#[derive(Clone, Copy)]
enum Reading {
    AnyAfterWord,
    /// `N < 4` is a comparison.
    OnlyUnspaced,
    /// And so is `N<4`.
    OnlyUnspacedBeforeWord,
}

impl Scanner<'_, '_> {
    /// The index after the template list at `open`, if there is one. It becomes a group like any bracket.
    pub(super) fn after_angles(&mut self, open: usize) -> Option<usize> {
        if self.tokens.kind(open) != TokenKind::Less {
            return None;
        }
        if self.tokens.partner(open) == 0 {
            let readings =
                [Reading::AnyAfterWord, Reading::OnlyUnspaced, Reading::OnlyUnspacedBeforeWord];
            let close = readings.into_iter().find_map(|reading| self.angle_close(open, reading))?;
            self.tokens[open].partner = close as u32;
        }
        Some(self.tokens.after(open))
    }

    /// Like [`after_angles`](Self::after_angles) in an expression, where `<` may well compare.
    pub(super) fn after_angles_in_value(&mut self, open: usize) -> Option<usize> {
        let close = self.angle_close(open, Reading::AnyAfterWord)?;
        let is_comparison =
            matches!(self.tokens.kind(close + 1), TokenKind::Word | TokenKind::Number);
        let assigns = (open..close).any(|index| self.tokens.kind(index) == TokenKind::Equals);
        (self.tokens.kind(open - 1) == TokenKind::Word && !is_comparison && !assigns)
            .then_some(close + 1)
    }

    fn angle_close(&mut self, open: usize, reading: Reading) -> Option<usize> {
        let (mut depth, mut index) = (1, open + 1);
        while self.may_look_ahead() {
            index = self.tokens.skip_markers(index);
            match self.tokens.kind(index) {
                TokenKind::Greater if depth == 1 => return Some(index),
                TokenKind::Greater => depth -= 1,
                TokenKind::Less if self.opens_list(index, reading) => depth += 1,
                // Braces in a list are a value, and a word cannot follow a value.
                TokenKind::OpenBrace
                    if self.tokens.kind(self.tokens.after(index)) == TokenKind::Word =>
                {
                    break;
                }
                kind if kind.opens() => index = self.tokens.partner(index),
                kind if kind.closes() => break,
                TokenKind::Semicolon | TokenKind::End => break,
                _ => {}
            }
            index += 1;
        }
        None
    }

    fn opens_list(&self, less: usize, reading: Reading) -> bool {
        let is_spaced = self.tokens[less].is_spaced
            && self.tokens[less + 1].is_spaced
            && !self.tokens[less + 1].starts_line;
        self.tokens.kind(less - 1) == TokenKind::Word
            && match reading {
                Reading::AnyAfterWord => true,
                Reading::OnlyUnspaced => !is_spaced,
                Reading::OnlyUnspacedBeforeWord => {
                    !is_spaced && self.tokens.kind(less + 1) != TokenKind::Number
                }
            }
    }
}
