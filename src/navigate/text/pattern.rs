//! What a text search looks for: a literal, or a regular expression in Python's dialect.

use anyhow::{Result, anyhow};
use memchr::{memchr_iter, memrchr};
use regex::{Regex, RegexBuilder};

use crate::syntax::facts::Lines;
use crate::syntax::text::buckets::{Buckets, Case, required_words};

pub struct Pattern {
    engine: Engine,
    /// Any text that matches has these.
    pub words: Vec<Buckets>,
}

pub struct Hit {
    pub line: u32,
    /// Where the line starts in the text, and where in the line the match does.
    pub start: usize,
    pub column: usize,
}

enum Engine {
    /// Finds candidate lines in the whole text at once.
    Whole(Regex),
    /// For look-around, back-references and anchors to the text's ends.
    ByLine(fancy_regex::Regex),
}

impl Pattern {
    pub fn literal(text: &str, is_case_sensitive: bool, is_whole_word: bool) -> Result<Self> {
        // Unicode folding would let `k` match the Kelvin sign, which the word filter knows nothing of.
        let letters =
            text.chars().map(|letter| match regex::escape(letter.encode_utf8(&mut [0; 4])) {
                escaped if letter.is_ascii() => escaped,
                escaped => format!("(?u:{escaped})"),
            });
        let (before, after) =
            if is_whole_word { (r"\b{start-half}", r"\b{end-half}") } else { ("", "") };
        let source = format!("(?-u){before}{}{after}", letters.collect::<String>());
        let regex = RegexBuilder::new(&source).case_insensitive(!is_case_sensitive).build()?;
        let case = if is_case_sensitive { Case::Exact } else { Case::Any };
        Ok(Self { engine: Engine::Whole(regex), words: required_words(text, is_whole_word, case) })
    }

    /// In the dialect of Python's `re`.
    pub fn regex(source: &str, is_case_sensitive: bool) -> Result<Self> {
        let source = from_python(source);
        let whole = RegexBuilder::new(&source)
            .case_insensitive(!is_case_sensitive)
            .multi_line(true)
            .build();
        let engine = match whole {
            Ok(regex) if !source.contains(r"\A") && !source.contains(r"\z") => Engine::Whole(regex),
            _ => {
                let regex = fancy_regex::RegexBuilder::new(&source)
                    .case_insensitive(!is_case_sensitive)
                    .backtrack_limit(100_000)
                    .build();
                Engine::ByLine(
                    regex.map_err(|error| {
                        anyhow!("query is not a valid regular expression: {error}")
                    })?,
                )
            }
        };
        Ok(Self { engine, words: Vec::new() })
    }

    /// Up to `most` matching lines within `span`.
    pub fn lines(&self, text: &str, span: Lines, most: usize) -> Result<Vec<Hit>> {
        let (mut found, mut at, mut number) = (Vec::new(), 0, 1);
        // Every line that starts up to here must be tried.
        let mut suspect_until = matches!(self.engine, Engine::ByLine(_)).then_some(text.len());
        while at < text.len() && number <= span.end_line && found.len() < most {
            if let Engine::Whole(regex) = &self.engine
                && suspect_until.is_none_or(|end| end < at)
            {
                let Some(next) = regex.find_at(text, at) else { break };
                let passed = &text.as_bytes()[at..next.start()];
                number += memchr_iter(b'\n', passed).count() as u32;
                at += memrchr(b'\n', passed).map_or(0, |end| end + 1);
                suspect_until = Some(next.end());
                continue;
            }
            let line = text[at..].split('\n').next().unwrap_or_default();
            if number >= span.start_line {
                found.extend(self.column(line)?.map(|column| Hit {
                    line: number,
                    start: at,
                    column,
                }));
            }
            (at, number) = (at + line.len() + 1, number + 1);
        }
        Ok(found)
    }

    fn column(&self, line: &str) -> Result<Option<usize>> {
        match &self.engine {
            Engine::Whole(regex) => Ok(regex.find(line).map(|found| found.start())),
            Engine::ByLine(regex) => match regex.find(line) {
                Ok(found) => Ok(found.map(|found| found.start())),
                Err(_) => Err(anyhow!("the regular expression backtracks too much; simplify it")),
            },
        }
    }
}

/// Rewrites what Python reads differently: some escapes and flags, a `{` that starts no count, and
/// the characters that are plain in its classes.
fn from_python(source: &str) -> String {
    static PIECE: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| {
        let pieces = r"\\[pPxu]\{[^}]*\}|\\0[0-7]{0,2}|\\[1-3][0-7]{2}|\\.|\{\d+(,\d*)?\}|\{,\d+\}|\(\?[aiLmsux]+\)|.";
        Regex::new(&format!("(?s){pieces}")).expect("the pattern is valid")
    });
    // Where the members of the open class start.
    let (mut rewritten, mut class) = (String::new(), None);
    for piece in PIECE.find_iter(source).map(|piece| piece.as_str()) {
        let (before, is_first) = (rewritten.len(), class == Some(rewritten.len()));
        let octal =
            piece.strip_prefix('\\').filter(|digits| digits.len() == 3 || digits.starts_with('0'));
        rewritten += &match (piece, class) {
            _ if let Some(Ok(code)) = octal.map(|digits| u8::from_str_radix(digits, 8)) => {
                format!(r"\x{code:02x}")
            }
            (r"\<" | r"\>", _) => piece[1..].into(),
            (r"\Z", None) => r"\z".into(),
            ("{", None) | ("[" | "&" | "~", Some(_)) => format!(r"\{piece}"),
            ("]", Some(_)) if is_first => r"\]".into(),
            ("-", Some(_)) if rewritten.ends_with('-') => r"\-".into(),
            (_, None) if piece.starts_with("(?") => {
                piece.replace(['a', 'L'], "").replace("(?)", "")
            }
            (_, None) => piece.replacen("{,", "{0,", 1),
            _ => piece.into(),
        };
        class = match (piece, class) {
            ("[", None) => Some(rewritten.len()),
            ("^", Some(_)) if is_first && rewritten[..before].ends_with('[') => {
                Some(rewritten.len())
            }
            ("]", Some(_)) if !is_first => None,
            _ => class,
        };
    }
    rewritten
}
