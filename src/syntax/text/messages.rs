//! The statements of a file that could print a message.
//!
//! A statement's string literals are read as *pieces*: the text that it prints for certain. Whatever lies between
//! two pieces, be it `%s`, `{}` or an operand of `<<`, may print anything.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::words::is_word_byte;
use crate::syntax::lex::{TokenKind, plain_tokens};

/// A table of strings is read as several statements.
const MOST_PIECES: usize = 48;
/// Less text than this agrees by chance.
const FEWEST_BYTES: usize = 10;
const LONGEST_WORD: usize = 12;

/// Those of printf, Qt, fmt, Abseil, Boost and `FormatMessage`, and the end of a line.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let forms = r"%%|\{\{|\}\}|%\d+%|%(\d+\$)?[-+#0']*[\d*]*(\.[\d*]*)?(hh|ll|I64|[hlLqjztw])?[diouxXeEfFgGaAcsSpnv@]\b|%[-#0]*[\d*]*(\.[\d*]*)?(hh|ll|[hlz])?[diuxfsc]|%L?\d+|%[-#\d.]*$|\{[\w.]*(:[^{}]*(\{\w*\}[^{}]*)*)?\}|\$\d|\n";
    Regex::new(forms).expect("the pattern is valid")
});

/// A line as a program printed it, or part of one. It is compared in lower case.
pub struct Message(String);

/// A statement that could print the message.
pub struct Printer {
    /// Where the literal with its first matched piece starts.
    pub offset: u32,
    /// How many bytes of the message its pieces account for.
    pub matched: usize,
}

struct Piece {
    text: String,
    /// Where its first literal starts.
    offset: u32,
}

fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Message {
    /// Nothing if it is too short to tell its source.
    pub fn new(text: &str) -> Option<Self> {
        let text = single_spaced(text).to_ascii_lowercase();
        (text.len() >= FEWEST_BYTES && (text.contains(' ') || !text.is_ascii()))
            .then_some(Self(text))
    }

    pub fn printers(&self, source: &str) -> Vec<Printer> {
        let (mut printers, mut pieces) = (Vec::new(), Vec::new());
        // Adjacent literals are one text, whose placeholders may span them.
        let mut run: Option<Piece> = None;
        for token in plain_tokens(source) {
            let spelling = &source[token.start as usize..token.end as usize];
            if let Some(value) = string_value(spelling).filter(|_| token.kind == TokenKind::Text) {
                run.get_or_insert(Piece { text: String::new(), offset: token.start }).text +=
                    &value;
                continue;
            }
            pieces.extend(run.take().into_iter().flat_map(between_placeholders));
            let ends_statement = matches!(
                token.kind,
                TokenKind::Semicolon | TokenKind::OpenBrace | TokenKind::CloseBrace
            ) || spelling == "#";
            if !pieces.is_empty() && ends_statement || pieces.len() > MOST_PIECES {
                printers.extend(self.printed_by(&std::mem::take(&mut pieces)));
            }
        }
        pieces.extend(run.into_iter().flat_map(between_placeholders));
        printers.extend(self.printed_by(&pieces));
        printers
    }

    /// Lines the pieces up with the message, in order. Some may be passed over, as one arm of `?:` is.
    fn printed_by(&self, pieces: &[Piece]) -> Option<Printer> {
        // Each chain ends with a piece at a place, and has a length and a first piece.
        let mut chains: Vec<(usize, Range<usize>, usize, usize)> = Vec::new();
        for (number, piece) in pieces.iter().enumerate().take(4 * MOST_PIECES) {
            for place in self.places_of(&piece.text) {
                let earlier = chains.iter().filter(|it| it.0 < number && it.1.end <= place.start);
                let (before, first) = earlier.map(|it| (it.2, it.3)).max().unwrap_or((0, number));
                chains.push((number, place.clone(), before + place.len(), first));
            }
        }
        let (last, _, matched, first) = chains.into_iter().max_by_key(|it| it.2)?;
        let length = |pieces: &[Piece]| pieces.iter().map(|it| it.text.len()).sum::<usize>();
        // Its other literals, such as a tag or the arguments, may be left out, but not much of what lies between.
        let is_whole =
            matched * 5 >= length(&pieces[first..=last]) * 4 && matched * 2 >= length(pieces);
        let is_phrase =
            first < last || pieces[first].text.contains(' ') || !pieces[first].text.is_ascii();
        // A value that was filled in is mostly one word, however long.
        let size: usize =
            self.0.split(' ').map(|word| word.len().min(LONGEST_WORD) + 1).sum::<usize>() - 1;
        let is_most_of_message = matched * 5 >= size * 3;
        let is_telling =
            is_most_of_message || is_whole && (matched * 4 >= size || matched >= 2 * FEWEST_BYTES);
        (matched >= FEWEST_BYTES && is_phrase && is_telling)
            .then_some(Printer { offset: pieces[first].offset, matched })
    }

    /// Where the piece stands in the message. At either end of that, it may be cut.
    fn places_of(&self, piece: &str) -> Vec<Range<usize>> {
        const SHORTEST_CUT: usize = 4;
        let (message, bytes) = (self.0.as_str(), piece.as_bytes());
        if piece.len() > message.len() && piece.contains(message) {
            return std::iter::once(0..message.len()).collect();
        }
        // A value may follow a piece directly, as in `%dms`, but no letter does.
        let is_edge = |at: usize| {
            let is_letter =
                |at: usize| message.as_bytes().get(at).is_some_and(u8::is_ascii_alphabetic);
            at == 0 || !(is_letter(at - 1) && is_letter(at)) || piece.len() >= FEWEST_BYTES
        };
        let whole = message.match_indices(piece).map(|(at, _)| at..at + piece.len());
        let mut places: Vec<_> =
            whole.filter(|it| is_edge(it.start) && is_edge(it.end)).take(3).collect();
        let mut cuts = (SHORTEST_CUT..piece.len().min(message.len() + 1)).rev();
        let start = cuts.clone().find(|&length| bytes.ends_with(&message.as_bytes()[..length]));
        let end = cuts.find(|&length| message.as_bytes().ends_with(&bytes[..length]));
        places.extend(start.map(|length| 0..length));
        places.extend(end.map(|length| message.len() - length..message.len()));
        places
    }
}

fn between_placeholders(run: Piece) -> Vec<Piece> {
    // A placeholder becomes a line's end, and a doubled sign one sign.
    let text = PLACEHOLDER.replace_all(&run.text, |found: &regex::Captures| match &found[0] {
        doubled @ ("%%" | "{{" | "}}") => doubled[..1].to_owned(),
        _ => "\n".into(),
    });
    let has_word = |text: &String| text.bytes().any(|byte| is_word_byte(byte) || !byte.is_ascii());
    text.split('\n')
        .map(|piece| single_spaced(piece).to_ascii_lowercase())
        .filter(has_word)
        .map(|text| Piece { text, offset: run.offset })
        .collect()
}

/// Nothing for a character. An escape that gives no plain letter becomes a line's end.
fn string_value(literal: &str) -> Option<String> {
    let (prefix, rest) = literal.split_once('"').filter(|(prefix, _)| !prefix.contains('\''))?;
    let (inside, _suffix) = rest.rsplit_once('"')?;
    if prefix.ends_with('R') {
        return Some(inside.split_once('(')?.1.rsplit_once(')')?.0.into());
    }
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        let forms = r"(?s)\\(?:033|x1[bB]|e)\[[\d;]*m|\\(?:u([[:xdigit:]]{4})|U([[:xdigit:]]{8})|x[[:xdigit:]]+|[0-7]{1,3}|.)";
        Regex::new(forms).expect("the pattern is valid")
    });
    let value = ESCAPE.replace_all(inside, |found: &regex::Captures| {
        let code =
            found.get(1).or(found.get(2)).and_then(|it| u32::from_str_radix(it.as_str(), 16).ok());
        match &found[0][1..] {
            _ if let Some(letter) = code.and_then(char::from_u32) => letter.to_string(),
            sign @ ("\"" | "'" | "\\" | "?") => sign.into(),
            "t" => " ".into(),
            "\n" => String::new(),
            _ => "\n".into(),
        }
    });
    Some(value.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn prints(statement: &str, message: &str) -> bool {
        !Message::new(message).unwrap().printers(statement).is_empty()
    }

    #[test]
    fn a_message_is_found_through_what_stands_between_its_pieces() {
        for statement in [
            r#"printf("Tank \"%s\" holds only %5.1f litres\n", name, level);"#,
            r#"log("Tank \"{}\" holds " "only {:.1f} litres", name, level);"#,
            r#"out << "Tank \"" << name << "\" holds " << (low ? "only" : "fully") << ' ' << level << " litres";"#,
            r#"tr(L"Tank \"%1\" holds only %2 litres").arg(name, level);"#,
            r#"Fail(StrCat(R"(Tank ")", name, "\" holds only %" PRIu64 " litres"));"#,
        ] {
            assert!(
                prints(statement, r#"12:00 [error] Tank "north" holds only 2.5 litres"#),
                "{statement}"
            );
            assert!(prints(statement, "holds only 2.5 litres"), "{statement}");
            assert!(!prints(statement, "The jug holds only water from the well"), "{statement}");
        }
    }

    #[test]
    fn comments_and_separate_statements_print_nothing() {
        assert!(!prints("// \"the spare valve is shut\"\n", "the spare valve is shut"));
        assert!(!prints(r#"a("the spare"); b("valve is"); c("shut");"#, "the spare valve is shut"));
    }
}
