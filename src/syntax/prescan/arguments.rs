//! Judges what a pair of parentheses holds: parameters, values, or a declarator.

use super::Scanner;
use crate::syntax::heuristics::keywords::{Keyword, is_value_word, keyword};
use crate::syntax::heuristics::macros::Grade;
use crate::syntax::heuristics::names::has_variable_prefix;
use crate::syntax::lex::TokenKind;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ListContents {
    Empty,
    /// `(int count)` or `(void)`: parameters for certain.
    Parameters,
    /// `(const char *)`: parameters, or a macro's arguments.
    Types,
    /// `(a, b::c)`: anything.
    Names,
    /// `(1, &x)`: never parameters.
    Values,
}

impl Scanner<'_, '_> {
    pub(super) fn contents(&mut self, open: usize) -> ListContents {
        let close = self.tokens.partner(open);
        if close == open + 2 && self.tokens.text(open + 1) == "void" {
            return ListContents::Parameters;
        }
        let mut contents = ListContents::Empty;
        let mut index = self.tokens.skip_markers(open + 1);
        while index < close {
            match self.argument(&mut index, close) {
                certain @ (ListContents::Parameters | ListContents::Values) => return certain,
                ListContents::Names if contents == ListContents::Types => {}
                likely => contents = likely,
            }
            index = self.tokens.skip_markers(index + 1);
        }
        contents
    }

    /// Judges the argument at `index`, and moves that to its end unless the verdict is certain.
    fn argument(&mut self, index: &mut usize, close: usize) -> ListContents {
        let mut verdict = ListContents::Names;
        let (mut has_type, mut has_name, mut follows_scope) = (false, false, false);
        while *index < close {
            let at = *index;
            let kind = self.tokens.kind(at);
            match kind {
                TokenKind::Comma => break,
                TokenKind::Word if is_value_word(self.tokens.text(at)) => {
                    return ListContents::Values;
                }
                TokenKind::Word => match keyword(self.tokens.text(at)) {
                    Some(Keyword::Primitive | Keyword::TypeOf) => {
                        (has_type, verdict) = (true, ListContents::Types)
                    }
                    Some(Keyword::Qualifier | Keyword::Class | Keyword::Enum) => {
                        verdict = ListContents::Types
                    }
                    _ if follows_scope => has_type = true,
                    _ => (has_name, has_type) = (has_type, true),
                },
                TokenKind::Star | TokenKind::Ampersand if has_type => verdict = ListContents::Types,
                TokenKind::Ellipsis => return ListContents::Parameters,
                TokenKind::Equals if has_name => return ListContents::Parameters,
                TokenKind::Equals => {
                    *index = close;
                    return ListContents::Types;
                }
                TokenKind::Less if self.after_angles(at).is_none() => return ListContents::Values,
                TokenKind::OpenParen if self.is_pointer_declarator(at) && has_type => {
                    return ListContents::Parameters;
                }
                TokenKind::OpenParen if has_type => {
                    // `TEXT("a")` is a value, where `UNUSED(int a)` is a parameter.
                    let holds_literal =
                        matches!(self.tokens.kind(at + 1), TokenKind::Text | TokenKind::Number);
                    let follows_name = verdict == ListContents::Names
                        && !has_name
                        && (self.tokens.grade(at - 1) == Grade::Plain || holds_literal);
                    if follows_name && self.tokens.kind(self.tokens.after(at)) != TokenKind::Word {
                        return ListContents::Values;
                    }
                }
                TokenKind::OpenBracket
                    if self.tokens.kind(at + 1) == TokenKind::OpenBracket || has_type => {}
                TokenKind::Scope | TokenKind::Less => {}
                _ => return ListContents::Values,
            }
            follows_scope = kind == TokenKind::Scope;
            *index = self.tokens.skip_markers(self.tokens.after(at));
        }
        if has_name { ListContents::Parameters } else { verdict }
    }

    /// `(*name)(…)`, `(&name)[…]`, `(Class::*name)(…)` or `(CALLING_CONVENTION *name)(…)`.
    pub(super) fn is_pointer_declarator(&mut self, open: usize) -> bool {
        let after = self.tokens.after(open);
        let is_attribute = self.tokens.kind(after + 1) == TokenKind::OpenBracket;
        let has_suffix = match self.tokens.kind(after) {
            TokenKind::OpenParen => true,
            TokenKind::OpenBracket => !is_attribute,
            // `(*name) PROTO((int))`
            TokenKind::Word => {
                self.is_doubled(after + 1)
                    && keyword(self.tokens.text(after)).is_none()
                    && self.tokens.kind(self.tokens.partner(open) - 2) == TokenKind::Star
                    && (self.tokens.kind(open + 1) == TokenKind::Star
                        || self.tokens.grade(open + 1) != Grade::Plain
                            && self.tokens[open].is_spaced)
            }
            _ => false,
        };
        if !has_suffix
            || self.tokens.arguments(open).nth(1).is_some() && !self.holds_template_list(open)
        {
            return false;
        }
        let mut index = open + 1;
        loop {
            match self.tokens.kind(index) {
                TokenKind::Star | TokenKind::Ampersand => return true,
                TokenKind::Word if keyword(self.tokens.text(index)) == Some(Keyword::Primitive) => {
                    return false;
                }
                TokenKind::Word | TokenKind::Scope | TokenKind::OpenParen => {}
                TokenKind::Less if self.after_angles(index).is_some() => {}
                _ => return false,
            }
            index = self.tokens.after(index);
        }
    }

    /// `((…))`
    pub(super) fn is_doubled(&self, open: usize) -> bool {
        [open, open + 1].iter().all(|&index| self.tokens.kind(index) == TokenKind::OpenParen)
            && self.tokens.after(open + 1) == self.tokens.partner(open)
    }

    fn holds_template_list(&self, open: usize) -> bool {
        (open..self.tokens.partner(open)).any(|index| self.tokens.kind(index) == TokenKind::Less)
    }

    /// Whether the arguments name constants, as in `Dye indigo(kBlue)`, and not types.
    pub(super) fn names_a_constant(&self, open: usize) -> bool {
        self.tokens
            .arguments(open)
            .any(|argument| has_variable_prefix(self.tokens.text(argument.end - 1)))
    }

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
