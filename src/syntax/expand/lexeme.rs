//! Preprocessing tokens, which own their text because pasting makes new ones.

use compact_str::CompactString;

use crate::syntax::lex::{TokenKind, plain_tokens};

/// The lexer splits these, for the parser's sake or because it has no use for them.
const JOINED: &[&str] = &["##", ">>", ">>=", "*=", "&=", "->*", ".*"];

#[derive(Debug, Clone)]
pub struct Lexeme {
    /// Empty for the placemarker that an empty argument leaves beside `##`.
    pub text: CompactString,
    pub kind: TokenKind,
    pub is_spaced: bool,
    /// It named a macro while that was being replaced, and is never expanded.
    pub(super) is_painted: bool,
    /// `##` made it.
    pub is_pasted: bool,
    /// Where the source spells it, if it comes from a call's arguments.
    pub offset: Option<u32>,
}

impl Lexeme {
    pub fn new(text: &str, kind: TokenKind) -> Self {
        Self {
            text: text.into(),
            kind,
            is_spaced: false,
            is_painted: false,
            is_pasted: false,
            offset: None,
        }
    }

    pub fn is_word(&self) -> bool {
        self.kind == TokenKind::Word
    }
}

/// Tokens keep nothing of their place.
pub fn lexemes(text: &str) -> Vec<Lexeme> {
    let mut all = Vec::new();
    for token in plain_tokens(text) {
        let is_spaced = token.is_spaced;
        push_joined(&mut all, Lexeme { is_spaced, ..Lexeme::new(token.text(text), token.kind) });
    }
    all
}

pub(super) fn push_joined(all: &mut Vec<Lexeme>, next: Lexeme) {
    let joins =
        |last: &Lexeme| JOINED.iter().any(|it| it.strip_prefix(&*last.text) == Some(&next.text));
    match all.last_mut() {
        Some(last) if !next.is_spaced && !last.is_word() && !next.is_word() && joins(last) => {
            last.text.push_str(&next.text);
            last.kind = TokenKind::Other;
        }
        _ => all.push(next),
    }
}

/// The index after the bracket that closes the one at `open`.
pub fn after_group(tokens: &[Lexeme], open: usize) -> usize {
    let mut depth = 0;
    let closes = |token: &Lexeme| {
        depth += i32::from(token.kind.opens()) - i32::from(token.kind.closes());
        depth <= 0
    };
    tokens[open..].iter().position(closes).map_or(tokens.len(), |at| open + at + 1)
}

/// On one line, which reads back as the same tokens.
pub fn spell(tokens: &[Lexeme]) -> String {
    let mut text = String::new();
    spell_into(&mut text, tokens, |_, _| {});
    text
}

/// `note_start` hears of each token, with the offset at which it starts.
pub(super) fn spell_into(
    text: &mut String,
    tokens: &[Lexeme],
    mut note_start: impl FnMut(&Lexeme, usize),
) {
    for (at, token) in tokens.iter().enumerate() {
        if at > 0 && (token.is_spaced || would_merge(&tokens[at - 1], token)) {
            text.push(' ');
        }
        note_start(token, text.len());
        if token.kind == TokenKind::Text && token.text.contains('\n') {
            text.push_str("\"\"");
        } else {
            text.push_str(&token.text);
        }
    }
}

fn would_merge(left: &Lexeme, right: &Lexeme) -> bool {
    use TokenKind::*;
    match (left.kind, right.kind) {
        (Word | Number, Word | Number | Text) | (Number, Dot | Ellipsis) | (Dot, Number | Dot) => {
            true
        }
        (Word | Text | Comma | Semicolon, _) | (_, Word | Text | Comma | Semicolon) => false,
        (one, other) if one.opens() || one.closes() || other.opens() || other.closes() => false,
        (Greater, Greater) => false,
        _ => lexemes(&[&*left.text, &*right.text].concat())
            .first()
            .is_none_or(|it| it.text != left.text),
    }
}
