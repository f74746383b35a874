//! Passes over what the parser need not see: values, initialiser lists, other `#if` arms and damage.

use super::head::{Atom, AtomKind, bare_names};
use super::{Scanner, UNREADABLE};
use crate::syntax::facts::DiagnosticCode;
use crate::syntax::heuristics::keywords::{Keyword, keyword};
use crate::syntax::heuristics::macros::Grade;
use crate::syntax::lex::{TokenKind, names_another};

const ARM_SKIPPED: &str =
    "this #if arm splits a declaration, so another arm was followed and this one is not indexed";

impl Scanner<'_, '_> {
    pub(super) fn pass_marker_between_declarations(&mut self) {
        match self.tokens.kind(self.at) {
            TokenKind::Else if self.entered_midway.contains(&self.tokens.partner(self.at)) => {
                self.skip_other_arms()
            }
            TokenKind::LostArm => {
                self.report(self.at, self.at, DiagnosticCode::ConditionalArmSkipped, ARM_SKIPPED);
                self.at += 1;
            }
            _ => self.at += 1,
        }
    }

    /// Inside a declaration only the first arm of a conditional is read.
    pub(super) fn pass_marker_in_declaration(&mut self) {
        match self.tokens.kind(self.at) {
            TokenKind::Else => return self.skip_other_arms(),
            TokenKind::If => drop(self.entered_midway.insert(self.tokens.partner(self.at))),
            _ => {}
        }
        self.at += 1;
    }

    /// Returns false, without moving, where the head turns out to have been lone macros.
    pub(super) fn pass_marker_in_head(&mut self, head: &[Atom]) -> bool {
        match self.tokens.kind(self.at) {
            TokenKind::If if self.is_only_macros(head) && !self.is_followed_by_continuation() => {
                self.at += 1
            }
            TokenKind::Else
                if self.is_only_macros(head) && !self.goes_on_after_conditional(head) =>
            {
                return false;
            }
            TokenKind::Else if let Some(first) = head.first() => {
                let end = self.tokens.partner(self.at);
                let is_rest_of_head = !self.other_arm_has_statements(1);
                let (own, other) =
                    (&self.tokens.list[first.first..self.at], &self.tokens.list[self.at + 1..end]);
                if is_rest_of_head && names_another(self.tokens.source, other, own) {
                    self.report(self.at, end, DiagnosticCode::ConditionalArmSkipped, ARM_SKIPPED);
                }
                self.skip_other_arms();
            }
            _ => self.pass_marker_in_declaration(),
        }
        true
    }

    /// Whether the code after the current marker cannot start a declaration.
    fn is_followed_by_continuation(&self) -> bool {
        use TokenKind::*;
        let next = self.tokens.kind(self.tokens.skip_markers(self.at));
        matches!(next, OpenBrace | OpenParen | Colon | Semicolon | Comma | Equals | Star | Arrow)
    }

    fn goes_on_after_conditional(&mut self, head: &[Atom]) -> bool {
        let has_keyword =
            head.iter().any(|atom| !matches!(atom.role, AtomKind::Name(_) | AtomKind::Parens));
        let may_be_unfinished = has_keyword || bare_names(head).next().is_some();
        self.is_followed_by_continuation() || may_be_unfinished && !self.other_arm_has_statements(1)
    }

    fn skip_other_arms(&mut self) {
        let end = self.tokens.partner(self.at);
        // One statement is the other half of the declaration in hand; more are a loss.
        if self.other_arm_has_statements(2) {
            self.report(self.at, end, DiagnosticCode::ConditionalArmSkipped, ARM_SKIPPED);
        }
        self.at = end + 1;
    }

    /// Whether any one arm from the current `#else` on has that many.
    fn other_arm_has_statements(&mut self, wanted: usize) -> bool {
        let (mut index, mut count) = (self.at, 0);
        while count < wanted && index < self.tokens.partner(self.at) && self.may_look_ahead() {
            let kind = self.tokens.kind(index);
            let is_body = kind == TokenKind::OpenBrace
                && self.tokens.kind(self.tokens.after(index)) == TokenKind::Word;
            count = if kind == TokenKind::Else {
                0
            } else {
                count + usize::from(kind == TokenKind::Semicolon || is_body)
            };
            index = self.tokens.step(index);
        }
        count == wanted
    }

    /// Moves to the `;` that ends the statement, or to where the next one plainly begins.
    pub(super) fn skip_to_semicolon(&mut self) {
        self.skip_value(|_, _| false);
    }

    /// Like [`skip_to_semicolon`](Self::skip_to_semicolon), but stops at a comma before another declarator.
    pub(super) fn skip_initializer(&mut self) {
        self.skip_value(|scanner, comma| {
            let mut next = scanner.tokens.skip_markers(comma + 1);
            while matches!(scanner.tokens.kind(next), TokenKind::Star | TokenKind::Ampersand) {
                next += 1;
            }
            let is_template_argument =
                matches!(scanner.tokens.kind(next + 1), TokenKind::Greater | TokenKind::Less);
            matches!(scanner.tokens.kind(next), TokenKind::Word | TokenKind::OpenParen)
                && !is_template_argument
        });
    }

    fn skip_value(&mut self, stops_at_comma: impl Fn(&Self, usize) -> bool) {
        let start = self.at;
        loop {
            self.at = match self.kind() {
                TokenKind::Semicolon | TokenKind::End => return,
                TokenKind::Comma if stops_at_comma(self, self.at) => return,
                TokenKind::Word if self.at > start && self.follows_finished_value() => return,
                TokenKind::Less if self.at > start => {
                    self.after_angles_in_value(self.at).unwrap_or(self.at + 1)
                }
                kind if kind.is_marker() => {
                    self.pass_marker_in_declaration();
                    continue;
                }
                _ => self.tokens.after(self.at),
            };
        }
    }

    /// Whether the current word starts a line that cannot continue the expression before it.
    fn follows_finished_value(&self) -> bool {
        if !self.tokens[self.at].starts_line {
            return false;
        }
        let (previous, next) = (self.previous(), self.tokens.kind(self.at + 1));
        let is_after_value = match self.tokens.kind(previous) {
            TokenKind::Word => {
                keyword(self.tokens.text(previous)).is_none() && self.tokens.text(previous) != "new"
            }
            kind => {
                kind.closes()
                    || matches!(kind, TokenKind::Number | TokenKind::Text | TokenKind::Greater)
            }
        };
        is_after_value
            && match keyword(self.tokens.text(self.at)) {
                Some(Keyword::Qualifier) => self.qualifies_a_type(),
                Some(Keyword::Primitive | Keyword::Specifier) => {
                    matches!(next, TokenKind::Word | TokenKind::Star)
                }
                Some(
                    Keyword::Class
                    | Keyword::Enum
                    | Keyword::Typedef
                    | Keyword::Template
                    | Keyword::Namespace
                    | Keyword::Using
                    | Keyword::Access,
                ) => true,
                None if matches!(self.tokens.text(self.at), "and" | "or" | "new") => false,
                None => {
                    next == TokenKind::Word
                        && !self.tokens[self.at + 1].starts_line
                        && self.tokens.kind(self.at + 2) != TokenKind::Word
                        && self.tokens.grade(self.at).max(self.tokens.grade(self.at + 1))
                            == Grade::Plain
                }
                Some(_) => false,
            }
    }

    /// Moves from the `:` of a constructor to its body. Returns false if there is none.
    pub(super) fn skip_member_initializers(&mut self) -> bool {
        loop {
            match self.kind() {
                TokenKind::Semicolon | TokenKind::End => return false,
                TokenKind::OpenBrace => {
                    // Braces that initialise a member follow its name, and more follows them.
                    let next =
                        self.tokens.kind(self.tokens.skip_markers(self.tokens.after(self.at)));
                    if !matches!(
                        next,
                        TokenKind::Comma
                            | TokenKind::OpenBrace
                            | TokenKind::Ellipsis
                            | TokenKind::Greater
                    ) {
                        return true;
                    }
                    self.at = self.tokens.after(self.at);
                }
                kind if kind.is_marker() => self.pass_marker_in_declaration(),
                _ => self.at = self.tokens.after(self.at),
            }
        }
    }

    /// Reports the statement that began at `first` and moves past as little as may belong to it.
    pub(super) fn skip_unreadable(&mut self, first: usize) {
        loop {
            let kind = self.kind();
            let starts_afresh = || {
                let is_continued = matches!(
                    self.tokens.kind(self.previous()),
                    TokenKind::Comma | TokenKind::Equals | TokenKind::Unclosed
                );
                self.at > first && self.tokens[self.at].starts_line && !is_continued
            };
            if kind == TokenKind::End || kind == TokenKind::Word && starts_afresh() {
                break;
            }
            self.at = self.tokens.step(self.at);
            if kind == TokenKind::Semicolon
                || kind == TokenKind::OpenBrace && self.kind() != TokenKind::Comma
            {
                break;
            }
        }
        self.report(
            first,
            self.previous().max(first),
            DiagnosticCode::DeclarationParseFailed,
            UNREADABLE,
        );
    }

    pub(super) fn is_objective_c_method(&self, sign: usize) -> bool {
        self.tokens[sign].starts_line
            && matches!(self.tokens.text(sign), "-" | "+")
            && self.tokens.kind(sign + 1) == TokenKind::OpenParen
    }

    /// Passes one Objective-C line or method. The C and C++ between them is read as usual.
    pub(super) fn skip_objective_c(&mut self) {
        let is_method = self.kind() != TokenKind::At;
        match if is_method { "" } else { self.tokens.text(self.at + 1) } {
            "end" | "optional" | "required" | "public" | "private" | "protected" | "package" => {
                self.at += 2
            }
            "interface" | "implementation" | "protocol"
                if !matches!(
                    self.tokens.kind(self.at + 3),
                    TokenKind::Semicolon | TokenKind::Comma
                ) =>
            {
                self.at += 3;
                loop {
                    self.at = match self.kind() {
                        TokenKind::Colon => self.at + 2,
                        TokenKind::Less => self.after_angles(self.at).unwrap_or(self.at + 1),
                        TokenKind::OpenParen | TokenKind::OpenBrace => self.tokens.after(self.at),
                        _ => break,
                    };
                }
            }
            _ => loop {
                let kind = self.kind();
                if kind == TokenKind::End {
                    break;
                }
                self.at = self.tokens.step(self.at);
                // A method's definition may have a `;` before its body.
                if kind == TokenKind::OpenBrace
                    || kind == TokenKind::Semicolon && self.kind() != TokenKind::OpenBrace
                {
                    break;
                }
            },
        }
    }
}
