//! The names that a macro can build with `##`, as patterns such as `on_*_changed`.

use super::lexeme::{Lexeme, lexemes};
use crate::syntax::facts::Declaration;
use crate::syntax::lex::TokenKind;
use crate::syntax::text::words::{is_word_byte, starts_hump, whole_places_of};

/// An argument lies within so many bytes of its macro's name.
const LONGEST_CALL: usize = 2000;

/// A parameter is looked for so many bytes before its use.
const LONGEST_DEFINITION: usize = 20_000;
/// A pattern with many stars fits a long name in countless ways.
const MOST_STEPS: usize = 200;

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

/// Each way in which the stars of a pattern can stand for parts of `name`, without the empty parts.
///
/// Two stars side by side are taken to meet at an end of their text, at a hump or at an underscore.
pub fn unspelled_parts<'a>(pattern: &str, name: &'a str) -> Vec<Vec<&'a str>> {
    let (mut ways, mut steps) = (Vec::new(), 0..MOST_STEPS);
    let mut pending = vec![(pattern, 0, Vec::new())];
    while let Some((pattern, at, parts)) = pending.pop().filter(|_| steps.next().is_some()) {
        let Some((piece, rest)) = pattern.split_once('*') else {
            ways.extend((name[at..] == *pattern && !ways.contains(&parts)).then_some(parts));
            continue;
        };
        let start = at + piece.len();
        let may_end = |&end: &usize| match rest.split('*').next().unwrap_or_default() {
            _ if !name.is_char_boundary(end) => false,
            next if !rest.contains('*') => name[end..] == *next,
            "" => end == start || end == name.len() || is_joint(name, end),
            next => name[end..].starts_with(next),
        };
        for end in (start..=name.len()).filter(|_| name[at..].starts_with(piece)).filter(may_end) {
            let own = (end > start).then(|| &name[start..end]);
            pending.push((rest, end, parts.iter().copied().chain(own).collect()));
        }
    }
    ways
}

/// Whether two arguments are likely to meet before that byte of a name.
pub fn is_joint(name: &str, at: usize) -> bool {
    name.as_bytes()[at] == b'_' || starts_hump(name.as_bytes(), at)
}

/// Whether the word at `offset` stands in a `#define` that has it as a parameter. False where that is not plain to see.
pub fn is_parameter(text: &str, offset: usize, word: &str) -> bool {
    let from = offset.saturating_sub(LONGEST_DEFINITION);
    let ends = memchr::memrchr_iter(b'\n', &text.as_bytes()[from..offset]);
    let mut starts = ends.map(|end| from + end + 1).chain((from == 0).then_some(0));
    let Some(start) = starts.find(|&start| !text[..start].ends_with("\\\n")) else { return false };
    let parameters = || {
        let directive = text[start..].trim_start_matches([' ', '\t']).strip_prefix('#')?;
        let head = directive.trim_start_matches([' ', '\t']).strip_prefix("define")?.trim_start();
        let after_name = head.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_');
        Some(after_name.strip_prefix('(')?.split_once(')')?.0)
    };
    parameters().is_some_and(|all| all.split(',').any(|it| it.trim() == word))
}

/// Each word of the text that is called with `part` as a whole argument, with the offset of that argument.
pub fn callees_with_argument<'a>(
    text: &'a str,
    part: &'a str,
) -> impl Iterator<Item = (&'a str, usize)> {
    whole_places_of(text, part)
        .filter(|at| text[at + part.len()..].trim_start_matches(is_gap).starts_with([')', ',']))
        .filter_map(|at| Some((callees_around(text, at).next()?.0, at)))
}

/// The word whose argument starts at the offset, then the one whose argument that call starts, and so on.
/// Each has the offset of its `(`.
pub fn callees_around(text: &str, mut start: usize) -> impl Iterator<Item = (&str, usize)> {
    std::iter::from_fn(move || {
        let from = text.floor_char_boundary(start.saturating_sub(LONGEST_CALL));
        let before = Some(text[from..start].trim_end_matches(is_gap));
        let (before, mut depth) = (before.filter(|it| it.ends_with(['(', ',']))?, 0);
        let open = before.bytes().rposition(|byte| {
            depth += i32::from(byte == b')') - i32::from(byte == b'(');
            depth < 0
        })?;
        let head = before[..open].trim_end_matches(is_gap);
        let length = head.bytes().rev().take_while(|&it| is_word_byte(it)).count();
        start = from + head.len() - length;
        (length > 0).then(|| (&text[start..start + length], from + open))
    })
}

/// What stands between the `(` at the offset and its partner.
pub fn arguments_after(text: &str, open: usize) -> &str {
    let (rest, mut depth) = (&text[open + 1..text.floor_char_boundary(open + 2 * LONGEST_CALL)], 0);
    let close = rest.bytes().position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth < 0
    });
    &rest[..close.unwrap_or(rest.len())]
}

/// Whether it may stand between two tokens of a call, also in a `#define`.
pub fn is_gap(letter: char) -> bool {
    letter.is_whitespace() || letter == '\\'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_gives_each_way_to_split_a_name() {
        let ways = |pattern, name| {
            let mut all: Vec<_> =
                unspelled_parts(pattern, name).iter().map(|it| it.join(" ")).collect();
            all.sort();
            all
        };
        assert_eq!(ways("on_*_changed", "on_tab_size_changed"), ["tab_size"]);
        assert_eq!(ways("*_*", "a_b_c"), ["a b_c", "a_b c"]);
        assert_eq!(ways("Get**", "GetTabSize"), ["Tab Size", "TabSize"]);
        assert_eq!(ways("*To*", "ToÉ"), ["É"]);
        assert!(ways("on_*_changed", "on_changed").is_empty());
    }

    #[test]
    fn a_parameter_is_told_from_an_argument() {
        let text = "# define A(x, tab) \\\n  B(tab) C(size)\nB(tab)\n#define D (tab) B(tab)";
        let found = |word| -> Vec<bool> {
            callees_with_argument(text, word).map(|(_, at)| is_parameter(text, at, word)).collect()
        };
        assert_eq!(found("tab"), [true, true, false, false, false]);
        assert_eq!(found("size"), [false]);
        assert!(!is_parameter("#define A(x /* size */) B(size)", 26, "size"));
    }
}
