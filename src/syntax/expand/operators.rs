//! What the description of a framework's macro can do with its arguments, beyond the preprocessor's means.

use super::lexeme::{Lexeme, after_group};
use crate::syntax::lex::TokenKind;
use crate::syntax::limits::EXPANSION_DEPTH;

type Operator = fn(&[Lexeme]) -> Vec<Lexeme>;

/// Replaces each operator and its operand. Other words that start with `$` are left for the caller.
pub fn apply(tokens: &[Lexeme], depth: usize) -> Vec<Lexeme> {
    let (mut output, mut at) = (Vec::with_capacity(tokens.len()), 0);
    while let Some(word) = tokens.get(at) {
        let operator: Option<Operator> = match &*word.text {
            "$unparen" => Some(unparen),
            "$list" => Some(list),
            "$result" => Some(|tokens| tokens[..last_group(tokens)].to_vec()),
            "$parameters" => Some(|tokens| tokens[last_group(tokens)..].to_vec()),
            "$until" => Some(until),
            "$words" => Some(words),
            _ => None,
        };
        let is_called = tokens.get(at + 1).is_some_and(|it| it.kind == TokenKind::OpenParen);
        at += 1;
        let Some(operator) = operator.filter(|_| is_called && depth < EXPANSION_DEPTH) else {
            output.push(word.clone());
            continue;
        };
        let end = after_group(tokens, at);
        let mut result =
            operator(&apply(tokens.get(at + 1..end - 1).unwrap_or_default(), depth + 1));
        result.first_mut().into_iter().for_each(|first| first.is_spaced = word.is_spaced);
        output.append(&mut result);
        at = end;
    }
    output
}

/// Without the parentheses that may be around the whole.
fn unparen(tokens: &[Lexeme]) -> Vec<Lexeme> {
    match tokens {
        [open, inside @ .., _]
            if open.kind == TokenKind::OpenParen && after_group(tokens, 0) == tokens.len() =>
        {
            inside.to_vec()
        }
        _ => tokens.to_vec(),
    }
}

/// The index of each token that no bracket holds.
fn outermost(tokens: &[Lexeme]) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(0), |&at| (at < tokens.len()).then(|| after_group(tokens, at)))
        .take_while(|&at| at < tokens.len())
}

/// The items of `(a, (b, c))`, each without its own parentheses.
fn list(tokens: &[Lexeme]) -> Vec<Lexeme> {
    let (inside, mut output, mut start) = (unparen(tokens), Vec::new(), 0);
    for end in
        outermost(&inside).filter(|&at| inside[at].kind == TokenKind::Comma).chain([inside.len()])
    {
        let mut item = unparen(&inside[start..end]);
        item.first_mut().into_iter().for_each(|first| first.is_spaced = start > 0);
        output.extend(item.into_iter().chain(inside.get(end).cloned()));
        start = end + 1;
    }
    output
}

/// The items of a list, with no commas between them.
fn words(tokens: &[Lexeme]) -> Vec<Lexeme> {
    let mut inside = unparen(tokens);
    inside.retain(|it| it.kind != TokenKind::Comma);
    inside
}

fn last_group(tokens: &[Lexeme]) -> usize {
    outermost(tokens)
        .filter(|&at| tokens[at].kind == TokenKind::OpenParen)
        .last()
        .unwrap_or(tokens.len())
}

/// `$until(STOP WORDS, tokens)` gives the tokens before the first of those words.
fn until(tokens: &[Lexeme]) -> Vec<Lexeme> {
    let comma = tokens.iter().position(|it| it.kind == TokenKind::Comma).unwrap_or(tokens.len());
    let is_stop = |token: &Lexeme| tokens[..comma].iter().any(|stop| stop.text == token.text);
    tokens.iter().skip(comma + 1).take_while(|it| !is_stop(it)).cloned().collect()
}
