//! Finds the expressions in a declaration that the index keeps no code for.

use std::ops::Range;

use super::head::outer;
use super::types::items;
use crate::syntax::facts::Span;
use crate::syntax::lex::{TokenKind, Tokens};

/// The `(` of the parameters of the function whose name starts at the token.
pub fn parameter_list(tokens: &Tokens, name: usize) -> Option<usize> {
    let after_name = if tokens.text(name) == "operator" { name + 2 } else { name + 1 };
    let rest =
        (after_name..tokens.code_end).take_while(|&at| tokens.kind(at) != TokenKind::Semicolon);
    rest.into_iter().find(|&at| tokens.kind(at) == TokenKind::OpenParen)
}

/// The position and the text of each default argument of the function whose name starts at the token.
pub fn default_arguments(tokens: &Tokens, name: usize) -> Vec<(usize, Span)> {
    let Some(open) = parameter_list(tokens, name) else { return Vec::new() };
    let value = |(position, item): (usize, Range<usize>)| {
        let equals =
            outer(tokens, item.clone()).find(|&at| tokens.kind(at) == TokenKind::Equals)?;
        (equals + 1 < item.end).then(|| (position, tokens.span(equals + 1..=item.end - 1)))
    };
    items(tokens, open + 1..tokens.partner(open))
        .into_iter()
        .enumerate()
        .filter_map(value)
        .collect()
}

/// The `= …`, `(…)` or `{…}` after the name of a variable.
pub fn initializer(tokens: &Tokens, name: usize) -> Option<Span> {
    use TokenKind::*;
    let is_end =
        |&at: &usize| matches!(tokens.kind(at), Comma | Semicolon) || tokens.kind(at).closes();
    let mut declarator = outer(tokens, name + 1..tokens.code_end).take_while(|at| !is_end(at));
    let first = declarator.find(|&at| matches!(tokens.kind(at), Equals | OpenParen | OpenBrace))?;
    Some(tokens.span(first..=tokens.after(declarator.last().unwrap_or(first)) - 1))
}
