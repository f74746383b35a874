//! Tokens, and the source text that a run of them stands for.

use std::ops::{Index, IndexMut, RangeInclusive};

use crate::syntax::facts::Span;
use crate::syntax::heuristics::macros::{Grade, MacroRules};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    Number,
    /// A string or character literal, or a header name.
    Text,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    Less,
    /// One `>`; `>>` is two, since it may close two template lists.
    Greater,
    Semicolon,
    Comma,
    Colon,
    /// `::`
    Scope,
    Equals,
    /// `*`, and the `^` and `%` that stand for it in C++/CLI and blocks.
    Star,
    /// `&` or `&&`
    Ampersand,
    Tilde,
    Arrow,
    Dot,
    Ellipsis,
    At,
    /// Any other operator or character.
    Other,
    /// A `(` or `[` that nothing closes.
    Unclosed,
    /// `#if` in any of its forms. It and its `Else`s have their `EndIf` as partner.
    If,
    /// `#else` or `#elif`.
    Else,
    EndIf,
    /// Stands for statements that were lost with an `#if` arm that could not be followed.
    LostArm,
    Include,
    Define,
    End,
}

impl TokenKind {
    pub fn opens(self) -> bool {
        matches!(self, Self::OpenParen | Self::OpenBracket | Self::OpenBrace)
    }

    pub fn closes(self) -> bool {
        matches!(self, Self::CloseParen | Self::CloseBracket | Self::CloseBrace)
    }

    /// Left by the preprocessor's conditionals; no part of the code.
    pub fn is_marker(self) -> bool {
        matches!(self, Self::If | Self::Else | Self::EndIf | Self::LostArm)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Token {
    pub start: u32,
    pub end: u32,
    /// For an opening bracket, the index of the closing one; 0 where there is none.
    pub partner: u32,
    pub kind: TokenKind,
    pub starts_line: bool,
    /// White space or a comment comes before it.
    pub is_spaced: bool,
    /// Part of a macro or attribute that the pre-scan dropped from a declaration.
    pub is_annotation: bool,
}

impl Token {
    /// A token that the source lacks.
    pub fn empty(kind: TokenKind, at: u32) -> Self {
        let (starts_line, is_spaced, is_annotation) = (false, false, false);
        Self { start: at, end: at, partner: 0, kind, starts_line, is_spaced, is_annotation }
    }

    pub fn text(self, source: &str) -> &str {
        &source[self.start as usize..self.end as usize]
    }

    pub fn span(self) -> Span {
        Span { start: self.start, end: self.end }
    }
}

/// A file's code up to an `End` token, then its `#include` and `#define` lines up to another.
pub struct Tokens<'a> {
    pub source: &'a str,
    pub rules: &'a MacroRules,
    pub list: Vec<Token>,
    /// The index of the `End` that closes the code.
    pub code_end: usize,
}

impl<'a> Tokens<'a> {
    pub fn kind(&self, index: usize) -> TokenKind {
        self.list.get(index).map_or(TokenKind::End, |token| token.kind)
    }

    pub fn text(&self, index: usize) -> &'a str {
        self.list.get(index).map_or("", |token| token.text(self.source))
    }

    pub fn partner(&self, index: usize) -> usize {
        self.list[index].partner as usize
    }

    /// The index after the token, or after the whole group that it opens.
    pub fn after(&self, index: usize) -> usize {
        self.partner(index).max(index) + 1
    }

    /// Like [`after`](Self::after), but into the arms of a conditional.
    pub fn step(&self, index: usize) -> usize {
        if self.kind(index).is_marker() { index + 1 } else { self.after(index) }
    }

    /// The first token of code at or after `index`, leaving an `#if` at the end of the current arm.
    pub fn skip_markers(&self, mut index: usize) -> usize {
        loop {
            match self.kind(index) {
                TokenKind::Else => index = self.after(index),
                kind if kind.is_marker() => index += 1,
                _ => return index,
            }
        }
    }

    pub fn span(&self, range: RangeInclusive<usize>) -> Span {
        let start = self.list[*range.start()].start;
        Span { start, end: self.list[*range.end()].end.max(start) }
    }

    /// How much the word looks like a macro.
    pub fn grade(&self, word: usize) -> Grade {
        self.rules.grade(self.text(word))
    }

    /// The index after a word and the parentheses that follow it, if any do.
    pub fn after_call(&self, word: usize) -> usize {
        self.after(word + usize::from(self.kind(word + 1) == TokenKind::OpenParen))
    }

    /// The token of the code that starts at a byte of the source.
    pub fn starting_at(&self, offset: u32) -> Option<usize> {
        let index = self.list[..self.code_end].partition_point(|token| token.end <= offset);
        (index < self.code_end && self.list[index].start == offset).then_some(index)
    }

    /// Whether the token is the suffix of a user's string or character literal.
    pub fn is_suffix(&self, index: usize) -> bool {
        index > 0
            && self.kind(index - 1) == TokenKind::Text
            && self.text(index).starts_with('_')
            && !self[index].is_spaced
            && self.grade(index) == Grade::Plain
    }

    /// Whether the token opens `((…))`.
    pub fn is_doubled(&self, open: usize) -> bool {
        [open, open + 1].iter().all(|&index| self.kind(index) == TokenKind::OpenParen)
            && self.after(open + 1) == self.partner(open)
    }

    /// Whether the token opens C++26's `[: reflection :]`.
    pub fn is_splice(&self, open: usize) -> bool {
        self.kind(open) == TokenKind::OpenBracket
            && self.kind(open + 1) == TokenKind::Colon
            && self.partner(open) > open + 2
            && self.kind(self.partner(open) - 1) == TokenKind::Colon
    }

    /// The first token of each item between the parentheses that open at `open`, and its end.
    pub fn arguments(&self, open: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
        let close = self.partner(open);
        let mut next = open + 1;
        std::iter::from_fn(move || {
            let start = self.skip_markers(next);
            let mut end = start;
            while end < close && self.kind(end) != TokenKind::Comma {
                end = if self.kind(end) == TokenKind::If { end + 1 } else { self.after(end) };
            }
            next = end + 1;
            (start < close).then(|| start..end.min(close))
        })
    }
}

impl Index<usize> for Tokens<'_> {
    type Output = Token;

    fn index(&self, index: usize) -> &Token {
        &self.list[index]
    }
}

impl IndexMut<usize> for Tokens<'_> {
    fn index_mut(&mut self, index: usize) -> &mut Token {
        &mut self.list[index]
    }
}
