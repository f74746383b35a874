//! Cuts a source into the pieces that a reader sees in different colours.

use serde::Serialize;

use super::{Token, TokenKind, Zone, directives};
use crate::syntax::facts::Span;
use crate::syntax::heuristics::keywords::{Keyword, is_reserved, keyword};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Highlight {
    Plain,
    Name,
    Keyword,
    Number,
    String,
    /// The name of an included file.
    Header,
    Comment,
    Directive,
    /// In an arm of `#if 0`.
    Dead,
}

/// In order. What lies between them is plain.
pub fn highlights(source: &str) -> Vec<(Span, Highlight)> {
    let (code, mut tokens) = directives::code_and_rest(source);
    tokens.extend(code.into_iter().filter(|it| !it.kind.is_marker()).map(|it| (it, Zone::Code)));
    tokens.sort_by_key(|(token, _)| token.start);
    tokens.push((Token::empty(TokenKind::End, source.len() as u32), Zone::Code));
    let (mut all, mut end, mut previous) = (Vec::new(), 0, "");
    for (token, zone) in tokens {
        let mut span = token.span();
        let gap = &source[end.min(span.start) as usize..span.start as usize];
        // The lexer drops the `#` of a directive, as it does comments.
        let hash = gap.rfind('#').filter(|_| zone == Zone::NoName);
        span.start = hash.map_or(span.start, |at| end + at as u32);
        if let Some(slash) = gap[..hash.unwrap_or(gap.len())].find('/') {
            all.push((Span { start: end + slash as u32, end: span.start }, Highlight::Comment));
        }
        let text = token.text(source);
        let highlight = match (zone, token.kind) {
            (Zone::Dead, _) => Highlight::Dead,
            (Zone::NoName, _) => Highlight::Directive,
            (_, TokenKind::Text) if matches!(previous, "include" | "include_next" | "import") => {
                Highlight::Header
            }
            (Zone::String, _) | (_, TokenKind::Text) => Highlight::String,
            (_, TokenKind::Number) => Highlight::Number,
            (_, TokenKind::Word) if is_keyword(token, text, previous) => Highlight::Keyword,
            (_, TokenKind::Word) => Highlight::Name,
            _ => Highlight::Plain,
        };
        previous = text;
        all.extend((highlight != Highlight::Plain).then_some((span, highlight)));
        end = end.max(span.end);
    }
    all
}

/// Some words are keywords only in their places, and names elsewhere.
fn is_keyword(token: Token, word: &str, previous: &str) -> bool {
    match keyword(word) {
        Some(Keyword::GrammarOnly) => token.starts_line || previous == "export",
        Some(Keyword::Postfix) => !matches!(previous, "." | "->" | "::"),
        _ => is_reserved(word),
    }
}

#[cfg(test)]
mod tests {
    use super::Highlight::*;
    use super::highlights;

    #[test]
    fn text_that_spans_lines_keeps_its_colour() {
        let source = "#include <a/b.h> // why\n/* int\n x */\n#if 0\nint y;\n#endif\nauto é = R\"(//\nint)\" + 1'0 + k.module;";
        let found: Vec<_> = highlights(source)
            .into_iter()
            .map(|(span, it)| (source[span.start as usize..span.end as usize].trim(), it))
            .collect();
        assert_eq!(
            found,
            [
                ("#include", Directive),
                ("<a/b.h>", Header),
                ("// why\n/* int\n x */", Comment),
                ("#if", Directive),
                ("0", Number),
                ("int", Dead),
                ("y", Dead),
                (";", Dead),
                ("#endif", Directive),
                ("auto", Keyword),
                ("é", Name),
                ("R\"(//\nint)\"", String),
                ("1'0", Number),
                ("k", Name),
                ("module", Name),
            ]
        );
    }
}
