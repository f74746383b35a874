//! Reads a type, and perhaps the name after it, from tokens that may have macros among them.

use std::ops::Range;

use super::{Core, Part, Path, Primitive, ReferenceKind, WrittenType};
use crate::syntax::heuristics::angles::angle_end;
use crate::syntax::heuristics::declarators::pointer_name;
use crate::syntax::heuristics::keywords::{Keyword, keyword};
use crate::syntax::heuristics::macros::Grade;
use crate::syntax::heuristics::names::continues_path;
use crate::syntax::lex::{TokenKind, Tokens};

/// Template arguments nested deeper than this are unknown.
const DEEPEST_ARGUMENT: usize = 12;

/// The items of a list, whose commas inside template arguments do not count.
pub(super) fn items(tokens: &Tokens, range: Range<usize>) -> Vec<Range<usize>> {
    let (mut items, mut start, mut index) = (Vec::new(), range.start, range.start);
    while index < range.end {
        if tokens.kind(index) == TokenKind::Comma {
            items.push(std::mem::replace(&mut start, index + 1)..index);
        }
        index = tokens.after(angle_end(tokens, index, range.end).unwrap_or(index));
    }
    items.extend((start < range.end).then_some(start..range.end));
    items
}

/// The path at the start of `range`, and the index after it.
pub fn path_at(tokens: &Tokens, range: Range<usize>, depth: usize) -> (Path, usize) {
    let is_global = tokens.kind(range.start) == TokenKind::Scope;
    let (mut parts, mut index) = (Vec::with_capacity(2), range.start + usize::from(is_global));
    loop {
        index += usize::from(tokens.text(index) == "template");
        let first = index;
        index += usize::from(tokens.kind(index) == TokenKind::Tilde);
        if index >= range.end || tokens.kind(index) != TokenKind::Word {
            break;
        }
        index = if tokens.text(index) == "operator" { range.end } else { index + 1 };
        let name = if index == first + 1 {
            tokens.text(first).into()
        } else {
            tokens.join_tightly(first..=index - 1).into()
        };
        let arguments = angle_end(tokens, index, range.end).map(|close| {
            let list = std::mem::replace(&mut index, close + 1) + 1..close;
            items(tokens, list)
                .into_iter()
                .map(|item| read(tokens, item, false, depth + 1).0)
                .collect()
        });
        parts.push(Part { name, arguments });
        if index >= range.end || !continues_path(tokens, first, index, true) {
            break;
        }
        index += 1;
    }
    (Path { is_global, parts }, index)
}

/// The type in `range`, up to any `=`, and with `may_be_named` the name that it declares.
pub fn typed(
    tokens: &Tokens,
    range: Range<usize>,
    may_be_named: bool,
) -> (WrittenType, Option<String>) {
    read(tokens, range, may_be_named, 0)
}

fn read(
    tokens: &Tokens,
    range: Range<usize>,
    may_be_named: bool,
    depth: usize,
) -> (WrittenType, Option<String>) {
    let mut written = WrittenType::default();
    if range.len() == 1
        && let Some(value) = literal_value(tokens.text(range.start))
    {
        return (WrittenType::of(Core::Value(value)), None);
    }
    // The names before the first `*` or `&`, and those after it.
    let (mut before, mut after) = (Vec::new(), Vec::new());
    let (mut primitives, mut certain, mut index) = (Vec::new(), None, range.start);
    while index < range.end && depth <= DEEPEST_ARGUMENT {
        let (text, is_past_core) =
            (tokens.text(index), written.pointers > 0 || written.reference.is_some());
        let (is_called, mut next) = (
            tokens.kind(index + 1) == TokenKind::OpenParen && index + 1 < range.end,
            tokens.after(index),
        );
        match (tokens.kind(index), keyword(text)) {
            (TokenKind::Word, _) if tokens.rules.ignored.contains(text) => {
                next = tokens.after_call(index)
            }
            (TokenKind::Word, _)
                if range.len() > 1 && tokens.rules.is_parameter_annotation(text) =>
            {
                next = tokens.after_call(index)
            }
            (TokenKind::OpenBracket, _) if tokens.is_splice(index) => certain = Some(Core::Unknown),
            (_, Some(Keyword::Primitive)) => primitives.push(text),
            (_, Some(Keyword::TypeOf | Keyword::Attribute)) if is_called => {
                if keyword(text) == Some(Keyword::TypeOf) {
                    certain.get_or_insert_with(|| type_of(tokens, index + 1));
                }
                next = tokens.after(index + 1);
            }
            (_, Some(word))
                if word != Keyword::GrammarOnly && (word != Keyword::Postfix || !may_be_named) =>
            {
                written.is_const |= text == "const" && !is_past_core;
            }
            (TokenKind::Word, _)
                if is_called
                    && tokens.grade(index) != Grade::Plain
                    && tokens.kind(index + 2) != TokenKind::Star =>
            {
                next = tokens.after(index + 1);
            }
            (TokenKind::Word | TokenKind::Scope, _) => {
                let (path, end) = path_at(tokens, index..range.end, depth);
                next = next.max(end);
                if is_past_core || !primitives.is_empty() || certain.is_some() {
                    after.push(path)
                } else {
                    before.push(path)
                }
            }
            (TokenKind::OpenBracket, _) if tokens.kind(index + 1) == TokenKind::OpenBracket => {}
            (TokenKind::OpenBracket, _) => {
                after.extend(before.pop_if(|_| may_be_named && after.is_empty()));
                written.pointers = written.pointers.saturating_add(1);
                written.bounds = written.bounds.saturating_add(1);
            }
            (TokenKind::Star, _) => written.pointers = written.pointers.saturating_add(1),
            (TokenKind::Ampersand, _) => {
                written.reference =
                    Some(if text == "&" { ReferenceKind::Lvalue } else { ReferenceKind::Rvalue })
            }
            (TokenKind::OpenParen, _) => {
                let is_array = tokens.kind(next) == TokenKind::OpenBracket;
                let name = if may_be_named && next < range.end {
                    pointer_name(tokens, index)
                } else {
                    None
                };
                let name = name.map(|name| tokens.text(name).into());
                if is_array {
                    return (WrittenType::default(), name);
                }
                let has_own_list = next < range.end && tokens.kind(next) == TokenKind::OpenParen;
                let open = if has_own_list { next } else { index };
                let parts = items(tokens, open + 1..tokens.partner(open)).into_iter();
                let parameters = parts.map(|it| read(tokens, it, true, depth + 1).0);
                let signature = [read(tokens, range.start..index, false, depth + 1).0]
                    .into_iter()
                    .chain(
                        parameters
                            .filter(|it| *it != WrittenType::of(Core::Primitive(Primitive::Void))),
                    )
                    .collect();
                return (WrittenType { signature, ..WrittenType::of(Core::Function) }, name);
            }
            (TokenKind::Equals | TokenKind::Colon | TokenKind::Semicolon, _) => break,
            (TokenKind::Ellipsis, _) => written.is_expanded = true,
            (TokenKind::OpenBrace, _) => {}
            (TokenKind::Text, _) if index > range.start => {}
            _ => return (WrittenType::default(), None),
        }
        index = next;
    }
    let is_plain = |path: &Path| {
        path.is_qualified()
            || path.parts.iter().any(|part| part.arguments.is_some())
            || tokens.rules.grade(path.last()) == Grade::Plain
    };
    let likeliest = |paths: &mut Vec<Path>| {
        paths.truncate(paths.iter().rposition(is_plain).map_or(paths.len(), |at| at + 1));
        paths.pop()
    };
    if may_be_named
        && after.is_empty()
        && primitives.is_empty()
        && written.pointers == 0
        && written.reference.is_none()
    {
        // In `Type name UNUSED` the name is not the last word, but in `Type NAME` it is.
        let name = before
            .iter()
            .rposition(is_plain)
            .filter(|&at| at > 0)
            .unwrap_or(before.len().saturating_sub(1).max(1));
        after = before.split_off(name.min(before.len()));
    }
    written.core = match (certain, likeliest(&mut before)) {
        (Some(core), _) => core,
        _ if !primitives.is_empty() => primitive(&primitives),
        (_, path) => path.map_or(Core::Unknown, Core::Named),
    };
    let name = if may_be_named { likeliest(&mut after) } else { None };
    (written, name.map(|path| path.last().into()))
}

fn literal_value(text: &str) -> Option<i64> {
    match text {
        "true" => Some(1),
        "false" => Some(0),
        number => number.parse().ok(),
    }
}

/// `open` is the `(` after `decltype`.
fn type_of(tokens: &Tokens, open: usize) -> Core {
    match tokens.partner(open) - open {
        ..=1 => Core::Unknown,
        2 if tokens.text(open + 1) == "auto" => Core::Auto,
        length => Core::TypeOf(tokens.join_tightly(open + 1..=open + length - 1)),
    }
}

fn primitive(words: &[&str]) -> Core {
    use Primitive::*;
    let has = |word| words.contains(&word);
    let signed_or = |signed, unsigned| if has("unsigned") { unsigned } else { signed };
    Core::Primitive(match words.iter().filter(|word| **word == "long").count() {
        _ if has("auto") => return Core::Auto,
        _ if has("void") => Void,
        _ if has("bool") || has("_Bool") => Bool,
        _ if has("float") => Float,
        0 if has("double") => Double,
        _ if has("double") => LongDouble,
        _ if has("char") => signed_or(if has("signed") { SignedChar } else { Char }, UnsignedChar),
        _ if has("short") => signed_or(Short, UnsignedShort),
        _ if words.iter().any(|word| word.ends_with("_t")) => WideChar,
        _ if has("__int128") => signed_or(Int128, UnsignedInt128),
        0 if words.iter().any(|word| word.starts_with('_')) => return Core::Unknown,
        0 => signed_or(Int, Unsigned),
        1 => signed_or(Long, UnsignedLong),
        _ => signed_or(LongLong, UnsignedLongLong),
    })
}
