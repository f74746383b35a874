//! Finds template lists within the file's budget of work, and remembers them as groups.

use super::Scanner;
use crate::syntax::heuristics::angles::{Nesting, TemplateLists, angle_close};
use crate::syntax::heuristics::names::{OperatorName, operator_name};
use crate::syntax::lex::{TokenKind, Tokens};

impl TemplateLists for Scanner<'_, '_> {
    fn tokens(&self) -> &Tokens<'_> {
        &self.tokens
    }

    fn after_list(&mut self, open: usize) -> Option<usize> {
        self.after_angles(open)
    }
}

impl Scanner<'_, '_> {
    /// The index after the template list at `open`, if there is one. It becomes a group like any bracket.
    pub(super) fn after_angles(&mut self, open: usize) -> Option<usize> {
        if self.tokens.kind(open) != TokenKind::Less {
            return None;
        }
        if self.tokens.partner(open) == 0 {
            let close =
                self.looking_ahead(|tokens, left| close_in_declaration(tokens, open, left))?;
            self.tokens[open].partner = close as u32;
        }
        Some(self.tokens.after(open))
    }

    /// Like [`after_angles`](Self::after_angles) in an expression, where `<` may well compare.
    pub(super) fn after_angles_in_value(&mut self, open: usize) -> Option<usize> {
        let close = self.looking_ahead(|tokens, left| {
            angle_close(tokens, open, Nesting::AnyAfterWord, |_| spend(left))
        })?;
        let is_comparison =
            matches!(self.tokens.kind(close + 1), TokenKind::Word | TokenKind::Number);
        let assigns = (open..close).any(|index| self.tokens.kind(index) == TokenKind::Equals);
        (self.tokens.kind(open - 1) == TokenKind::Word && !is_comparison && !assigns)
            .then_some(close + 1)
    }

    pub(super) fn operator_name(&mut self, keyword: usize) -> OperatorName {
        self.looking_ahead(|tokens, left| {
            operator_name(tokens, keyword, |open| {
                Some(close_in_declaration(tokens, open, left)? + 1)
            })
        })
    }

    /// Lends `search` the budget, and reports if that ran out.
    fn looking_ahead<T>(&mut self, search: impl FnOnce(&Tokens, &mut usize) -> T) -> T {
        let found = search(&self.tokens, &mut self.lookahead_left);
        if self.lookahead_left == 1 {
            self.may_look_ahead();
        }
        found
    }
}

/// In a declaration the `<` must open a list, so every rule is tried.
fn close_in_declaration(tokens: &Tokens, open: usize, left: &mut usize) -> Option<usize> {
    let rules = [Nesting::AnyAfterWord, Nesting::OnlyUnspaced, Nesting::OnlyUnspacedBeforeWord];
    rules.into_iter().find_map(|nesting| angle_close(tokens, open, nesting, |_| spend(left)))
}

/// Leaves the last step to the scanner, which reports it.
fn spend(left: &mut usize) -> bool {
    let has_some = *left > 1;
    *left -= usize::from(has_some);
    has_some
}
