//! Reads the name that ends in a given word, and what the tokens around it say of its part.

use std::ops::Range;

use super::Path;
use super::types::path_at;
use crate::syntax::heuristics::angles::{angle_end, angle_start};
use crate::syntax::heuristics::conventions::{NAMING_MACROS, names_member_of_type};
use crate::syntax::heuristics::declarators::names_parameter;
use crate::syntax::heuristics::keywords::{Keyword, keyword};
use crate::syntax::heuristics::macros::Grade;
use crate::syntax::heuristics::names::{continues_path, is_name};
use crate::syntax::lex::{TokenKind, Tokens};

/// A search backwards for a bracket, or for the start of a name, passes at most this many tokens.
const FARTHEST: usize = 2000;

/// What can stand where a name does.
#[derive(Debug, Clone, PartialEq)]
pub enum Slot {
    Any,
    /// Before `::`, or before the name that it gives a type.
    TypeOrScope,
    /// After `struct`, `class`, `union` or `enum`.
    Tag,
    /// A member of something that the tokens do not name: after `.`, `->` or `decltype(…)::`.
    Member,
    /// The member in `offsetof(Type, member)`.
    MemberOf(Path),
    /// It declares a parameter.
    Local,
    Label,
}

pub struct WrittenName {
    /// Up to the word, with the word's template arguments.
    pub path: Path,
    pub tokens: Range<usize>,
    pub slot: Slot,
    /// How many arguments follow in parentheses, if any parentheses do.
    pub arguments: Option<usize>,
}

impl WrittenName {
    pub fn at(tokens: &Tokens, word: usize) -> Self {
        let end = angle_end(tokens, word + 1, tokens.code_end).map_or(word + 1, |close| close + 1);
        let (first, is_whole) = start_of_path(tokens, word);
        let is_called = tokens.kind(end) == TokenKind::OpenParen;
        Self {
            path: path_at(tokens, first..end, 0).0,
            slot: if is_whole { slot(tokens, first, word, end) } else { Slot::Member },
            tokens: first..end,
            arguments: is_called
                .then(|| super::types::items(tokens, end + 1..tokens.partner(end)).len()),
        }
    }

    /// The tokens of the chain of members and calls that ends in the name and its arguments.
    pub fn expression(&self, tokens: &Tokens) -> Range<usize> {
        let mut first = self.tokens.start;
        while first > 1
            && first + FARTHEST > self.tokens.start
            && matches!(tokens.kind(first - 1), TokenKind::Dot | TokenKind::Arrow)
        {
            first -= 1;
            while first > 0
                && tokens.kind(first - 1).closes()
                && let Some(open) = opening_around(tokens, first - 1)
            {
                first = open;
            }
            first = first.checked_sub(1).and_then(|it| angle_start(tokens, it)).unwrap_or(first);
            if first > 0 && (is_name(tokens, first - 1) || tokens.text(first - 1) == "this") {
                first = start_of_path(tokens, first - 1).0;
            }
        }
        let end = self.tokens.end;
        first..if self.arguments.is_some() { tokens.after(end) } else { end }
    }

    /// If it is one word that starts an argument, and is all of that or is called: the word before the parentheses,
    /// and which argument it is.
    pub fn as_argument<'a>(&self, tokens: &Tokens<'a>) -> Option<(&'a str, usize)> {
        let word = self.tokens.start;
        let starts_one =
            word > 1 && matches!(tokens.kind(word - 1), TokenKind::Comma | TokenKind::OpenParen);
        if !starts_one
            || !matches!(
                tokens.kind(tokens.after_call(word)),
                TokenKind::Comma | TokenKind::CloseParen
            )
        {
            return None;
        }
        let open = opening_around(tokens, word)
            .filter(|&it| it > 0 && tokens.kind(it) == TokenKind::OpenParen)?;
        Some((tokens.text(open - 1), tokens.arguments(open).position(|it| it.start == word)?))
    }

    /// Whether it stands among the arguments of what looks like a macro, which may make anything of it.
    pub fn is_macro_argument(&self, tokens: &Tokens) -> bool {
        let first = opening_around(tokens, self.tokens.start);
        std::iter::successors(first, |&open| opening_around(tokens, open))
            .take_while(|&open| open > 0 && tokens.kind(open) == TokenKind::OpenParen)
            .any(|open| tokens.grade(open - 1) != Grade::Plain)
    }
}

/// The bracket that is open before the token.
fn opening_around(tokens: &Tokens, index: usize) -> Option<usize> {
    let mut earlier = (index.saturating_sub(FARTHEST)..index).rev();
    earlier.find(|&at| tokens.kind(at).opens() && tokens.partner(at) >= index)
}

/// The first token of the path that ends in `word`, and whether that is all of its scopes.
fn start_of_path(tokens: &Tokens, word: usize) -> (usize, bool) {
    let mut first = word;
    while first + FARTHEST > word {
        let keywords = usize::from(first > 0 && tokens.text(first - 1) == "template");
        let scope = first.checked_sub(1 + keywords);
        let Some(scope) = scope.filter(|&at| tokens.kind(at) == TokenKind::Scope) else { break };
        let Some(last) = scope.checked_sub(1) else { return (scope, true) };
        let is_attached = !tokens[scope].is_spaced;
        let outer = angle_start(tokens, last).map_or(last, |open| open - 1);
        if !is_name(tokens, outer) || !continues_path(tokens, outer, scope, true) {
            let follows_call = is_attached
                && tokens.kind(last) == TokenKind::CloseParen
                && opening_around(tokens, last).is_some_and(|open| {
                    open > 0 && (is_name(tokens, open - 1) || tokens.text(open - 1) == "decltype")
                });
            return (scope, !follows_call);
        }
        first = outer;
    }
    (first, true)
}

fn slot(tokens: &Tokens, first: usize, word: usize, end: usize) -> Slot {
    use TokenKind::*;
    let text_before =
        |distance: usize| first.checked_sub(distance).map_or("", |at| tokens.text(at));
    let is_member = |distance: usize| matches!(text_before(distance), "." | "->");
    let is_scope = tokens.kind(end) == Scope && continues_path(tokens, word, end, true);
    let is_destroyed = text_before(1) == "~" && (is_member(2) || text_before(2) == "::");
    if is_scope || is_destroyed || text_before(1) == "->" && follows_parameters(tokens, first - 1) {
        return Slot::TypeOrScope;
    } else if is_member(1)
        || text_before(1) == "template" && is_member(2)
        || text_before(1) == "(" && NAMING_MACROS.contains(&text_before(2))
    {
        return Slot::Member;
    }
    let is_alone = first == word && end == word + 1;
    let is_label = text_before(1) == "goto"
        || tokens.kind(end) == Colon
            && matches!(text_before(1), ";" | "{" | "}")
            && tokens.kind(end + 1) != Number;
    if is_alone && is_label {
        Slot::Label
    } else if is_alone && names_parameter(tokens, word) {
        Slot::Local
    } else if matches!(keyword(text_before(1)), Some(Keyword::Class | Keyword::Enum)) {
        Slot::Tag
    } else if is_alone && let Some(class) = class_of_offset(tokens, word) {
        Slot::MemberOf(class)
    } else if is_name(tokens, end) && !tokens[end].starts_line && tokens.grade(end) == Grade::Plain
        || text_before(1) == "namespace"
    {
        Slot::TypeOrScope
    } else {
        Slot::Any
    }
}

/// Whether the `->` starts a function's result, and is no access. A member's name is never followed by a body.
fn follows_parameters(tokens: &Tokens, arrow: usize) -> bool {
    let before = arrow.checked_sub(1).map_or("", |at| tokens.text(at));
    let is_spaced = tokens[arrow].is_spaced && tokens[arrow + 1].is_spaced;
    matches!(before, "const" | "noexcept" | "mutable" | "&" | "&&" | "}")
        && (is_spaced || before != "}")
        || before == ")" && is_spaced && tokens.kind(arrow + 2) != TokenKind::OpenParen
}

/// The type before `word` in `offsetof(Type, word)` or `container_of(pointer, Type, word)`.
fn class_of_offset(tokens: &Tokens, word: usize) -> Option<Path> {
    if word < 2 || tokens.kind(word - 1) != TokenKind::Comma {
        return None;
    }
    let open = opening_around(tokens, word)?;
    if !names_member_of_type(tokens.text(open.checked_sub(1)?)) {
        return None;
    }
    let argument = super::types::items(tokens, open + 1..word - 1).pop()?;
    super::typed(tokens, argument, false).0.path().cloned()
}
