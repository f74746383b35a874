//! K&R definitions, whose parameters are declared between the parentheses and the body.

use super::Scanner;
use crate::syntax::lex::TokenKind;

impl Scanner<'_, '_> {
    /// The `{` of the body, if the parentheses are the parameter names of a K&R definition.
    pub(super) fn old_style_body(&mut self, open: usize) -> Option<usize> {
        let mut index = self.tokens.skip_markers(self.tokens.after(open));
        let is_name = |argument: std::ops::Range<usize>| {
            argument.len() == 1 && self.tokens.kind(argument.start) == TokenKind::Word
        };
        if self.tokens.kind(index) != TokenKind::Word || !self.tokens.arguments(open).all(is_name) {
            return None;
        }
        let names: Vec<&str> =
            self.tokens.arguments(open).map(|argument| self.tokens.text(argument.start)).collect();
        let mut declares_one = false;
        while index < self.scope.close && !names.is_empty() && self.may_look_ahead() {
            match self.tokens.kind(index) {
                TokenKind::Semicolon if std::mem::take(&mut declares_one) => {
                    let next = self.tokens.skip_markers(index + 1);
                    if self.tokens.kind(next) == TokenKind::OpenBrace {
                        return Some(next);
                    }
                }
                TokenKind::Word => {
                    declares_one |=
                        names.iter().take(64).any(|name| *name == self.tokens.text(index))
                }
                TokenKind::Semicolon
                | TokenKind::OpenBrace
                | TokenKind::Equals
                | TokenKind::Colon => break,
                // Only `(*name)()` is worth a look inside; any other call ends the search.
                TokenKind::OpenParen
                    if !declares_one && self.tokens.kind(index + 1) != TokenKind::Star =>
                {
                    break;
                }
                _ => {}
            }
            index = self.tokens.skip_markers(index + 1);
        }
        None
    }
}
