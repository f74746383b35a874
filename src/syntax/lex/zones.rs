//! Which kind of text each word of a file stands in: code, a directive, a comment, a string or a dead arm.

use super::directives;
use super::token::{Token, TokenKind};
use crate::syntax::facts::Span;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Zone {
    /// In any arm of an `#if` that may be live.
    Code,
    /// After `#define`.
    Definition,
    /// Where only a macro can be named: after `#if` in any form, `#undef` or `#include`.
    Condition,
    Pragma,
    /// The word after `#`, or part of a longer token such as a number.
    NoName,
    Comment,
    /// Also a header's name and the message of `#error`.
    String,
    /// In an arm of `#if 0`.
    Dead,
}

impl Zone {
    /// The zone of what follows a directive's name.
    pub(super) fn of_directive(name: &str) -> Self {
        match name {
            "define" => Self::Definition,
            "pragma" => Self::Pragma,
            "error" | "warning" | "region" | "endregion" | "else" | "endif" => Self::String,
            _ => Self::Condition,
        }
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Comment | Self::String | Self::Dead)
    }
}

/// False if no `#elif` in the text has a condition that starts with `0` or `false`.
pub fn may_have_dead_elif(text: &str) -> bool {
    let mut conditions =
        text.split("elif").skip(1).map(|it| it.trim_start_matches([' ', '\t', '(']));
    // A comment or a continued line may hide it.
    conditions.any(|it| it.starts_with(['0', 'f', '/', '\\']))
}

/// The words, numbers and literals of a file, in order.
pub struct Zones(Vec<(Token, Zone)>);

impl Zones {
    pub fn of(source: &str) -> Self {
        let (code, mut all) = directives::code_and_rest(source);
        let is_kept =
            |it: &Token| matches!(it.kind, TokenKind::Word | TokenKind::Number | TokenKind::Text);
        all.retain(|it| is_kept(&it.0));
        all.reserve_exact(code.iter().filter(|it| is_kept(it)).count());
        all.extend(code.into_iter().filter(is_kept).map(|token| (token, Zone::Code)));
        all.sort_by_key(|(token, _)| token.start);
        Self(all)
    }

    /// The zone of a run of letters, which need not be a whole token.
    pub fn at(&self, word: Span) -> Zone {
        let after = self.0.partition_point(|(token, _)| token.start <= word.start);
        match after.checked_sub(1).map(|index| self.0[index]) {
            Some((token, _)) if token.end <= word.start => Zone::Comment,
            None => Zone::Comment,
            Some((_, Zone::Dead)) => Zone::Dead,
            Some((token, _)) if token.kind == TokenKind::Text => Zone::String,
            Some((token, zone)) if token.kind == TokenKind::Word && token.span() == word => zone,
            Some(_) => Zone::NoName,
        }
    }

    /// The identifiers and keywords outside comments, strings and dead arms.
    pub fn words(&self) -> impl Iterator<Item = Span> {
        let is_word =
            |(token, zone): &&(Token, Zone)| token.kind == TokenKind::Word && !zone.is_text();
        self.0.iter().filter(is_word).map(|(token, _)| token.span())
    }
}
