//! Tokens, and the source text that a run of them stands for.

use std::ops::{Index, IndexMut, RangeInclusive};

use crate::syntax::facts::Span;
use crate::syntax::limits::{CUT_MARK, SIGNATURE_CHARACTERS};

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

    /// The tokens on one line: no comments, no directives, one space for any gap, cut if too long.
    pub fn join(&self, range: RangeInclusive<usize>) -> String {
        let span = self.span(range.clone());
        let mut line = OneLine::with_capacity((span.end - span.start) as usize);
        let mut index = self.skip_markers(*range.start());
        while index <= *range.end() && line.push(self.text(index), self.keeps_gap(index)) {
            index = self.skip_markers(index + 1);
        }
        line.finish()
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

/// Builds a signature-sized line from tokens.
pub struct OneLine(String);

impl OneLine {
    /// No character has more than four bytes, so this many always exceed the limit.
    const ENOUGH_BYTES: usize = 4 * (SIGNATURE_CHARACTERS + 1);

    pub fn with_capacity(bytes: usize) -> Self {
        Self(String::with_capacity(bytes.min(256)))
    }

    /// Returns whether there is room for more.
    pub fn push(&mut self, text: &str, is_spaced: bool) -> bool {
        if is_spaced && !self.0.is_empty() && !text.is_empty() {
            self.0.push(' ');
        }
        // Only literals, which are never this short, can hold a line end.
        if text.len() > 2 && text.ends_with('"') && text.contains('\n') {
            let text = &text[..text.floor_char_boundary(Self::ENOUGH_BYTES)];
            self.0.push_str(&text.split_whitespace().collect::<Vec<_>>().join(" "));
        } else {
            self.0.push_str(&text[..text.floor_char_boundary(Self::ENOUGH_BYTES)]);
        }
        self.0.len() <= SIGNATURE_CHARACTERS
            || !self.0.is_ascii() && self.0.len() < Self::ENOUGH_BYTES
    }

    pub fn finish(mut self) -> String {
        if self.0.len() > SIGNATURE_CHARACTERS {
            let mut starts = self.0.char_indices().skip(SIGNATURE_CHARACTERS - 1);
            if let (Some((cut, _)), Some(_)) = (starts.next(), starts.next()) {
                self.0.truncate(cut);
                self.0.push(CUT_MARK);
            }
        }
        self.0
    }
}
