//! The literal pieces that any match of a regular expression holds.

use regex_syntax::hir::{Class, Hir, HirKind};

use crate::syntax::text::grams::{Literals, lookalike_of};

/// More spellings than this of one piece are not worth a look at the filter each.
const MOST_SPELLINGS: usize = 16;

/// What is known of the matches of part of an expression.
enum Known {
    /// Each match is one of these, in any ASCII case.
    Spellings(Vec<Vec<u8>>),
    Holding(Literals),
}

impl Known {
    fn literals(self) -> Literals {
        match self {
            Self::Spellings(all) => Literals::Any(all.into_iter().map(Literals::One).collect()),
            Self::Holding(literals) => literals,
        }
    }
}

pub fn of_regex(source: &str, is_case_sensitive: bool) -> Literals {
    let mut parser = regex_syntax::ParserBuilder::new();
    let parsed = parser.case_insensitive(!is_case_sensitive).build().parse(source);
    parsed.map_or_else(
        |_| of_backtracking_regex(source, is_case_sensitive),
        |it| known(&it).literals(),
    )
}

/// Only the plain text at its top level, which is where it stands beside a look-around.
fn of_backtracking_regex(source: &str, is_case_sensitive: bool) -> Literals {
    use fancy_regex::Expr;
    let Ok(Expr::Concat(parts)) = Expr::parse_tree(source).map(|tree| tree.expr) else {
        return Literals::NOTHING;
    };
    let text = parts.iter().map(|part| match part {
        Expr::Literal { val, casei } if val.is_ascii() || is_case_sensitive && !casei => {
            val.as_str()
        }
        _ => "\n",
    });
    // No gram spans a line's end, so one parts the pieces.
    Literals::One(text.collect::<String>().into())
}

fn known(hir: &Hir) -> Known {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => Known::Spellings(vec![Vec::new()]),
        HirKind::Literal(literal) => Known::Spellings(vec![literal.0.to_vec()]),
        HirKind::Class(class) => {
            members(class).map_or(Known::Holding(Literals::NOTHING), Known::Spellings)
        }
        HirKind::Capture(group) => known(&group.sub),
        HirKind::Repetition(repetition) => {
            match (repetition.min, repetition.max, known(&repetition.sub)) {
                (0, Some(1), Known::Spellings(all)) => {
                    Known::Spellings([all, vec![Vec::new()]].concat())
                }
                (0, ..) => Known::Holding(Literals::NOTHING),
                (_, _, once) => Known::Holding(once.literals()),
            }
        }
        HirKind::Concat(parts) => in_a_row(parts),
        HirKind::Alternation(parts) => {
            let (mut spellings, mut others) = (Vec::new(), Vec::new());
            for part in parts.iter().map(known) {
                match part {
                    Known::Spellings(all) => spellings.extend(all),
                    Known::Holding(literals) => others.push(literals),
                }
            }
            if others.is_empty() {
                return Known::Spellings(spellings);
            }
            others.extend(spellings.into_iter().map(Literals::One));
            Known::Holding(Literals::Any(others))
        }
    }
}

fn in_a_row(parts: &[Hir]) -> Known {
    let (mut ended, mut open) = (Vec::new(), vec![Vec::new()]);
    for part in parts.iter().map(known) {
        match part {
            Known::Holding(literals) => {
                ended.push(
                    Known::Spellings(std::mem::replace(&mut open, vec![Vec::new()])).literals(),
                );
                ended.push(literals);
            }
            Known::Spellings(next) if open.len() * next.len() > MOST_SPELLINGS.max(open.len()) => {
                ended.push(Known::Spellings(std::mem::replace(&mut open, next)).literals());
            }
            Known::Spellings(next) => {
                open = open
                    .iter()
                    .flat_map(|start| next.iter().map(move |end| [&start[..], end].concat()))
                    .collect();
            }
        }
    }
    if ended.is_empty() {
        return Known::Spellings(open);
    }
    ended.push(Known::Spellings(open).literals());
    Known::Holding(Literals::All(ended))
}

/// Nothing if there are more than a few.
fn members(class: &Class) -> Option<Vec<Vec<u8>>> {
    const MOST: usize = 8;
    let class = match class {
        Class::Unicode(class) => class.clone(),
        Class::Bytes(class) => class.to_unicode_class()?,
    };
    let letters: Vec<char> =
        class.iter().flat_map(|range| range.start()..=range.end()).take(MOST + 1).collect();
    let plain = |&letter: &char| {
        lookalike_of(letter).unwrap_or(letter).to_ascii_lowercase().to_string().into_bytes()
    };
    let mut members: Vec<_> = letters.iter().map(plain).collect();
    members.sort();
    members.dedup();
    (letters.len() <= MOST).then_some(members)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(literals: &Literals) -> String {
        let joined = |parts: &[Literals], joint| {
            let parts: Vec<_> = parts.iter().map(written).filter(|it| !it.is_empty()).collect();
            parts.join(joint)
        };
        match literals {
            Literals::One(bytes) => String::from_utf8_lossy(bytes).trim().into(),
            Literals::All(parts) => joined(parts, " & "),
            Literals::Any(parts) => joined(parts, "|"),
        }
    }

    #[test]
    fn the_pieces_are_as_long_as_the_expression_allows() {
        for (source, is_case_sensitive, pieces) in [
            (r"class \w+Persister\b", true, "class & Persister"),
            (r"(Open|Shut)Doors?\(", true, "OpenDoors(|OpenDoor(|ShutDoors(|ShutDoor("),
            (r"Kiln(Lid)+", false, "kiln & lid"),
            (r"(?<!::)OvenDoor", true, "OvenDoor"),
        ] {
            assert_eq!(written(&of_regex(source, is_case_sensitive)), pieces);
        }
    }
}
