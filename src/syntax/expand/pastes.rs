//! The names that a macro can build with `##`, as patterns such as `on_*_changed`.

use super::lexeme::{Lexeme, lexemes};
use crate::syntax::facts::Declaration;
use crate::syntax::lex::TokenKind;
use crate::syntax::text::words::{is_word_byte, whole_places_of};

/// An argument lies within so many bytes of its macro's name.
const LONGEST_CALL: usize = 2000;

/// A macro with one of these in its name is taken to paste its arguments together.
const JOINING_WORDS: &[&str] = &["CAT", "JOIN", "PASTE", "GLUE"];

/// Each has some text of its own and a `*`.
pub fn pasted_patterns(definition: &Declaration) -> Vec<String> {
    let replacement = definition.replacement();
    if !(replacement.contains("##") || replacement.contains(',') && is_joining(replacement)) {
        return Vec::new();
    }
    let (parameters, tokens) =
        (lexemes(definition.text_of(&definition.parts.parameters)), lexemes(replacement));
    let is_open = |token: &Lexeme| {
        token.text.starts_with("__") && token.text.ends_with("__")
            || parameters.iter().any(|it| it.text == token.text)
    };
    let is_piece = |at: usize| {
        tokens.get(at).is_some_and(|it| matches!(it.kind, TokenKind::Word | TokenKind::Number))
    };
    let (mut patterns, mut at) = (Vec::new(), 0);
    while at < tokens.len() {
        let is_argument = at > 1 && tokens[at - 1].text == "(" && is_joining(&tokens[at - 2].text);
        let joins = |next: usize| {
            tokens.get(next).is_some_and(|it| it.text == "##" || is_argument && it.text == ",")
        };
        let mut pattern = String::new();
        while is_piece(at) {
            pattern += if is_open(&tokens[at]) { "*" } else { &tokens[at].text };
            if !joins(at + 1) {
                break;
            }
            at += 2;
        }
        at += 1;
        if pattern.contains('*')
            && pattern.bytes().any(|it| it != b'*')
            && !patterns.contains(&pattern)
        {
            patterns.push(pattern);
        }
    }
    patterns
}

fn is_joining(text: &str) -> bool {
    JOINING_WORDS.iter().any(|word| text.contains(word))
}

/// What the stars of a pattern stand for in a name that fits it. Nothing if that can be read in several ways.
pub fn unspelled_parts<'a>(pattern: &str, name: &'a str) -> Option<Vec<&'a str>> {
    let pieces: Vec<&str> = pattern.split('*').collect();
    let [first, middle @ .., last] = &pieces[..] else { return None };
    let (mut rest, mut parts) = (name.strip_prefix(first)?.strip_suffix(last)?, Vec::new());
    for piece in middle {
        let (part, after) = rest.split_once(piece).filter(|(_, after)| !after.contains(piece))?;
        parts.push(part);
        rest = after;
    }
    parts.push(rest);
    parts.retain(|it| !it.is_empty());
    Some(parts)
}

/// Each word of the text that is called with `part` as a whole argument, with the offset of that argument.
pub fn callees_with_argument<'a>(
    text: &'a str,
    part: &'a str,
) -> impl Iterator<Item = (&'a str, usize)> {
    let is_gap = |letter: char| letter.is_whitespace() || letter == '\\';
    whole_places_of(text, part).filter_map(move |at| {
        let before = text[text.floor_char_boundary(at.saturating_sub(LONGEST_CALL))..at]
            .trim_end_matches(is_gap);
        let is_argument = before.ends_with(['(', ','])
            && text[at + part.len()..].trim_start_matches(is_gap).starts_with([')', ',']);
        let mut depth = 0;
        let opens_call = |byte: u8| {
            depth += i32::from(byte == b')') - i32::from(byte == b'(');
            depth < 0
        };
        let head = before[..is_argument.then(|| before.bytes().rposition(opens_call))??]
            .trim_end_matches(is_gap);
        let length = head.bytes().rev().take_while(|&it| is_word_byte(it)).count();
        (length > 0).then(|| (&head[head.len() - length..], at))
    })
}
