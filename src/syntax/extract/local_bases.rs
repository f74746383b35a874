//! The bases of the classes that functions define. No body is parsed for the index, so they are found in the text.

use std::ops::Range;

use crate::syntax::facts::{Facts, Kind};
use crate::syntax::text::type_names::type_names;
use crate::syntax::text::words::places_of;

const LONGEST_HEAD: usize = 1000;

/// Each name in what looks like a base clause, with the offset of its class. Comments and strings may add some.
pub fn base_clauses(text: &str) -> impl Iterator<Item = (usize, &str)> {
    base_clauses_at(text, |_| true)
}

/// Only of the classes at the offsets that `accepts` takes.
fn base_clauses_at(
    text: &str,
    accepts: impl Fn(usize) -> bool,
) -> impl Iterator<Item = (usize, &str)> {
    let clause = |start: usize| {
        let rest = &text[start..];
        let end =
            rest.bytes().take(LONGEST_HEAD).position(|it| matches!(it, b';' | b'{' | b'}'))?;
        let (_, bases) = rest[..end].split_once(':').filter(|_| rest[end..].starts_with('{'))?;
        (!bases.starts_with(':')).then_some((start, bases))
    };
    let keys = places_of(text, "class").chain(places_of(text, "struct"));
    let clauses = keys.filter(move |&start| accepts(start)).filter_map(clause);
    let named =
        clauses.flat_map(|(start, bases)| type_names(bases).map(move |(name, _)| (start, name)));
    named.flat_map(move |(start, name)| {
        let before = &text[text.floor_char_boundary(start.saturating_sub(LONGEST_HEAD))..start];
        type_names(aliasing(before, name))
            .map(|it| it.0)
            .chain([name])
            .map(move |name| (start, name))
    })
}

/// The last statement of `text` that makes the name an alias, or nothing.
fn aliasing<'a>(text: &'a str, name: &str) -> &'a str {
    let mut statements = text.rsplit([';', '{', '}']).map(str::trim);
    let declares_it = |statement: &&str| match statement.strip_prefix("using ") {
        Some(rest) => rest.split_once('=').is_some_and(|it| it.0.trim() == name),
        None => statement.starts_with("typedef ") && statement.rsplit(' ').next() == Some(name),
    };
    statements.find(declares_it).unwrap_or_default()
}

/// Sorted and distinct.
pub(super) fn of_file(facts: &Facts, text: &str) -> Vec<String> {
    let codes =
        facts.declarations.iter().filter(|it| it.kind != Kind::Macro).filter_map(|it| it.code);
    let codes: Vec<Range<usize>> = codes.map(|it| it.range()).collect();
    let (Some(first), Some(last)) = (codes.first(), codes.last()) else { return Vec::new() };
    let is_in_code = |offset: usize| {
        codes
            .get(codes.partition_point(|it| it.end <= offset))
            .is_some_and(|it| it.contains(&offset))
    };
    let text = text.get(first.start..last.end).unwrap_or_default();
    let local = base_clauses_at(text, |offset| is_in_code(first.start + offset));
    let mut names: Vec<String> = local.map(|(_, name)| name.into()).collect();
    names.sort_unstable();
    names.dedup();
    names
}
