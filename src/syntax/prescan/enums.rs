//! Writes the body of an enum as its enumerators' names alone.

use super::{Enclosure, Scanner, UNREADABLE};
use crate::syntax::facts::DiagnosticCode;
use crate::syntax::heuristics::macros::Grade;
use crate::syntax::lex::TokenKind;

impl Scanner<'_, '_> {
    /// Writes from the current `{` up to its `}`, and moves past that.
    pub(super) fn enumerators(&mut self) {
        let close = self.tokens.partner(self.at);
        self.out.open(Enclosure::Enum, self.at);
        self.at += 1;
        while self.at < close && !self.is_full(self.at) {
            let first = self.at;
            match self.tokens.kind(first) {
                TokenKind::Comma => self.at += 1,
                kind if kind.is_marker() => self.pass_marker_between_declarations(),
                TokenKind::Word if self.is_macro_in_enum(close) => {
                    self.write_macro_call(first, Enclosure::Enum);
                    self.at = self.tokens.after_call(first);
                    if self.tokens.kind(self.at) == TokenKind::Equals {
                        self.skip_enumerator(close);
                    }
                }
                TokenKind::Word => {
                    let start = self.out.pieces.len();
                    self.write_word(first);
                    let last = self.skip_enumerator(close);
                    self.out.cover_to(last);
                    self.out.fixed(",\n", last);
                    self.out.end_unit(start, Enclosure::Enum);
                }
                _ => {
                    let last = self.skip_enumerator(close);
                    self.report(first, last, DiagnosticCode::DeclarationParseFailed, UNREADABLE);
                }
            }
        }
        self.at = close + 1;
    }

    /// A call, or a word on a line of its own before the next enumerator, expands to enumerators.
    fn is_macro_in_enum(&self, close: usize) -> bool {
        let next = self.at + 1;
        let is_before_attribute = || {
            let after = self.tokens.after_call(next);
            after > next + 1
                && (after == close
                    || matches!(self.tokens.kind(after), TokenKind::Comma | TokenKind::Equals))
        };
        self.tokens.rules.ignored.contains(self.tokens.text(self.at))
            || match self.tokens.kind(next) {
                TokenKind::OpenParen => true,
                TokenKind::Word => {
                    self.tokens.grade(self.at) == Grade::Capitals
                        && self.tokens[next].starts_line
                        && !is_before_attribute()
                }
                _ => false,
            }
    }

    /// Moves to the end of the current enumerator and returns its last token.
    fn skip_enumerator(&mut self, close: usize) -> usize {
        let mut last = self.at;
        while self.at < close {
            let kind = self.tokens.kind(self.at);
            if kind == TokenKind::Comma {
                break;
            } else if kind.is_marker() {
                let is_operator = |kind| {
                    matches!(
                        kind,
                        TokenKind::Equals
                            | TokenKind::Other
                            | TokenKind::Star
                            | TokenKind::Ampersand
                    )
                };
                let next = self.tokens.kind(self.tokens.skip_markers(self.at));
                if !is_operator(self.tokens.kind(last)) && !is_operator(next) {
                    break;
                }
                self.pass_marker_in_declaration();
                continue;
            }
            let after_angles =
                if kind == TokenKind::Less { self.after_angles_in_value(self.at) } else { None };
            self.at = after_angles.unwrap_or_else(|| self.tokens.after(self.at));
            last = self.at - 1;
        }
        last
    }
}
