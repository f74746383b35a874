//! Puts `#include` and `#define` lines ahead of the code, where they cannot split a declaration.

use super::Scanner;
use super::skeleton::{Enclosure, PieceText};
use crate::syntax::facts::DiagnosticCode;
use crate::syntax::lex::TokenKind;
use crate::syntax::limits::{DIRECTIVE_PIECES, TOO_MANY_DIRECTIVES};

impl Scanner<'_, '_> {
    pub(super) fn directives(&mut self) {
        let mut opening = self.tokens.code_end + 1;
        while self.tokens.kind(opening) != TokenKind::End {
            if self.out.pieces.len() >= DIRECTIVE_PIECES {
                return self.report(
                    opening,
                    opening,
                    DiagnosticCode::LimitReached,
                    TOO_MANY_DIRECTIVES,
                );
            }
            let is_next =
                |kind| matches!(kind, TokenKind::Include | TokenKind::Define | TokenKind::End);
            let mut next = opening + 1;
            while !is_next(self.tokens.kind(next)) {
                next += 1;
            }
            let (start, subject) = (self.out.pieces.len(), opening + 1);
            if self.tokens.kind(opening) == TokenKind::Define {
                self.out.fixed("#define", opening);
                self.out.push(PieceText::Name, subject);
                self.out.cover_to(next - 1);
            } else if self.tokens.kind(subject) == TokenKind::Text {
                self.out.fixed("#include", opening);
                self.out.fixed("<>", subject);
            } else {
                self.out.fixed("#include", opening);
                self.out.push(PieceText::Masked, subject);
                self.out.cover_to(next - 1);
            }
            self.out.fixed("\n", next - 1);
            self.out.end_unit(start, Enclosure::Namespace);
            opening = next;
        }
    }
}
