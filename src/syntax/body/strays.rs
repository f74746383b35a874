//! Finds what looks like a use of a function in a whole file, without parsing it.

use crate::syntax::lex::{self, TokenKind};
use crate::syntax::text::lines::LineTable;
use crate::syntax::text::words::places_of;

/// The lines, among those that `is_wanted` takes, where `name` is called or is a whole argument.
pub fn lines_with_use(text: &str, name: &str, is_wanted: impl Fn(u32) -> bool) -> Vec<u32> {
    use TokenKind::*;
    let table = LineTable::new(text);
    if !places_of(text, name).any(|at| is_wanted(table.line(at as u32))) {
        return Vec::new();
    }
    let tokens = lex::in_every_arm(text);
    let starts_argument = |word: usize| {
        let is_qualifier = |at: usize| {
            matches!(tokens.kind(at), Scope | Ampersand)
                || tokens.kind(at + 1) == Scope && tokens.kind(at) == Word
        };
        (0..word)
            .rev()
            .find(|&at| !is_qualifier(at))
            .is_some_and(|at| matches!(tokens.kind(at), OpenParen | Comma))
    };
    let is_use = |&word: &usize| match tokens.kind(word + 1) {
        OpenParen => true,
        Comma | CloseParen => starts_argument(word),
        _ => false,
    };
    let uses = (0..tokens.code_end).filter(|&at| tokens.text(at) == name).filter(is_use);
    let mut lines: Vec<_> =
        uses.map(|at| table.line(tokens[at].start)).filter(|&line| is_wanted(line)).collect();
    lines.dedup();
    lines
}
