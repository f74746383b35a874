//! What a text search looks for: a literal, or a regular expression.

use anyhow::{Result, anyhow};
use memchr::{memchr, memchr_iter, memrchr};
use regex::{Regex, RegexBuilder};

use super::literals;
use crate::syntax::facts::Lines;
use crate::syntax::text::buckets::{Buckets, Case, required_words};
use crate::syntax::text::grams::Literals;
use crate::syntax::text::lines::line_start;

const WORD_EDGES: [&str; 2] = [r"\b{start-half}", r"\b{end-half}"];

pub struct Pattern {
    engine: Engine,
    /// Any text that matches has these.
    pub words: Vec<Buckets>,
    pub literals: Literals,
}

/// A way to read a query.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Literal,
    /// That of plain grep, in which `a\|b` is a choice and `(` is itself.
    Basic,
    Python,
}

impl Syntax {
    /// The likeliest first. Whoever is used to rg or grep writes a regular expression without saying so.
    pub fn likely(query: &str, is_called_regex: bool) -> Vec<Self> {
        let signs = ["|", "\\", ".*", ".+", "^", "$", "]", "?"];
        let is_basic = [r"\|", r"\<", r"\>"].iter().any(|it| query.contains(it));
        let mut all = vec![if is_called_regex { Self::Python } else { Self::Literal }];
        all.extend(is_basic.then_some(Self::Basic));
        if !is_called_regex && signs.iter().any(|it| query.contains(it)) {
            all.push(Self::Python);
            all.extend((!is_basic && query.contains(['(', '{', '+', '?'])).then_some(Self::Basic));
        }
        all
    }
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
    pub fn new(
        query: &str,
        syntax: Syntax,
        is_case_sensitive: bool,
        is_whole_word: bool,
    ) -> Result<Self> {
        let source = match syntax {
            Syntax::Literal => return Self::literal(query, is_case_sensitive, is_whole_word),
            Syntax::Basic => &from_basic(query),
            Syntax::Python => query,
        };
        match is_whole_word {
            true => Self::of_regex(
                &format!("{}(?:{}){}", WORD_EDGES[0], from_python(source), WORD_EDGES[1]),
                is_case_sensitive,
            ),
            false => Self::regex(source, is_case_sensitive),
        }
    }

    /// As `a || b` does, if it is taken for a regular expression.
    pub fn matches_any_line(&self) -> bool {
        ["", "\u{1}"].iter().all(|line| self.column(line).is_ok_and(|it| it.is_some()))
    }

    pub fn literal(text: &str, is_case_sensitive: bool, is_whole_word: bool) -> Result<Self> {
        // Unicode folding would let `k` match the Kelvin sign, which the word filter knows nothing of.
        let letters =
            text.chars().map(|letter| match regex::escape(letter.encode_utf8(&mut [0; 4])) {
                escaped if letter.is_ascii() => escaped,
                escaped => format!("(?u:{escaped})"),
            });
        // The edges of ASCII words are far quicker to find.
        let [before, after] = WORD_EDGES.map(|edge| match is_whole_word {
            true if text.is_ascii() => edge.to_owned(),
            true => format!("(?u:{edge})"),
            false => String::new(),
        });
        let source = format!("(?-u){before}{}{after}", letters.collect::<String>());
        let regex = RegexBuilder::new(&source).case_insensitive(!is_case_sensitive).build()?;
        let case = if is_case_sensitive { Case::Exact } else { Case::Any };
        // The filter knows the cases of ASCII only, and no gram spans a line's end.
        let filed = |byte: u8| if is_case_sensitive || byte.is_ascii() { byte } else { b'\n' };
        let literals = Literals::One(text.bytes().map(filed).collect());
        Ok(Self {
            engine: Engine::Whole(regex),
            words: required_words(text, is_whole_word, case),
            literals,
        })
    }

    /// In the dialect of Python's `re`.
    pub fn regex(source: &str, is_case_sensitive: bool) -> Result<Self> {
        Self::of_regex(&from_python(source), is_case_sensitive)
    }

    fn of_regex(source: &str, is_case_sensitive: bool) -> Result<Self> {
        let whole =
            RegexBuilder::new(source).case_insensitive(!is_case_sensitive).multi_line(true).build();
        let engine = match whole {
            Ok(regex) if !source.contains(r"\A") && !source.contains(r"\z") => Engine::Whole(regex),
            _ => {
                let regex = fancy_regex::RegexBuilder::new(source)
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
        Ok(Self {
            engine,
            words: Vec::new(),
            literals: literals::of_regex(source, is_case_sensitive),
        })
    }

    /// Up to `most` matching lines within `span`.
    pub fn lines(&self, text: &str, span: Lines, most: usize) -> Result<Vec<Hit>> {
        let (mut found, mut counted, mut line) =
            (Vec::new(), line_start(text, span.start_line), span.start_line);
        let end = span.end_line.checked_add(1).map_or(text.len(), |next| line_start(text, next));
        self.for_each_line(&text[..end.max(counted)], counted, |start, column| {
            line +=
                memchr_iter(b'\n', &text.as_bytes()[std::mem::replace(&mut counted, start)..start])
                    .count() as u32;
            found.push(Hit { line, start, column });
            found.len() < most
        })?;
        Ok(found)
    }

    /// How many lines match.
    pub fn count(&self, text: &str) -> Result<usize> {
        let mut count = 0;
        self.for_each_line(text, 0, |_, _| {
            count += 1;
            true
        })?;
        Ok(count)
    }

    /// From the line that starts at `at`. `found` gets the start of a line and the match's column, and says whether to go on.
    fn for_each_line(
        &self,
        text: &str,
        mut at: usize,
        mut found: impl FnMut(usize, usize) -> bool,
    ) -> Result<()> {
        let bytes = text.as_bytes();
        let end_of_line =
            |from: usize| memchr(b'\n', &bytes[from..]).map_or(bytes.len(), |end| from + end);
        // A match that spans lines is none, but each line that starts up to its end must be tried alone.
        let mut suspect_until = matches!(self.engine, Engine::ByLine(_)).then_some(text.len());
        while at < text.len() {
            let (end, column);
            if let Engine::Whole(regex) = &self.engine
                && suspect_until.is_none_or(|end| end < at)
            {
                let Some(next) = regex.find_at(text, at) else { break };
                at += memrchr(b'\n', &bytes[at..next.start()]).map_or(0, |end| end + 1);
                end = end_of_line(next.start());
                if next.end() > end || at == text.len() {
                    suspect_until = Some(next.end());
                    continue;
                }
                column = Some(next.start() - at);
            } else {
                end = end_of_line(at);
                column = self.column(&text[at..end])?;
            }
            if column.is_some_and(|column| !found(at, column)) {
                break;
            }
            at = end + 1;
        }
        Ok(())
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

/// In grep's basic syntax, some signs are operators only after a backslash.
fn from_basic(source: &str) -> String {
    static PIECE: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| {
        Regex::new(r"\[\^?\]?(\[:\w+:\]|[^\]])*\]|(^|\\[|(])\*|\\.|[|(){}+?]")
            .expect("the pattern is valid")
    });
    let swapped = |found: &regex::Captures| match &found[0] {
        r"\<" | r"\>" => r"\b".into(),
        operator @ (r"\|" | r"\(" | r"\)" | r"\{" | r"\}" | r"\+" | r"\?") => operator[1..].into(),
        // A star with nothing to repeat is itself.
        r"\|*" => r"|\*".into(),
        r"\(*" => r"(\*".into(),
        sign if sign.len() == 1 => format!(r"\{sign}"),
        other => other.to_owned(),
    };
    PIECE.replace_all(source, swapped).into_owned()
}

/// Rewrites what Python reads differently: some escapes and flags, a `{` that starts no count, and
/// the characters that are plain in its classes.
fn from_python(source: &str) -> String {
    static PIECE: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| {
        let pieces = r"\[:[a-z]+:\]\]?|\\[pPxu]\{[^}]*\}|\\0[0-7]{0,2}|\\[1-3][0-7]{2}|\\.|\{\d+(,\d*)?\}|\{,\d+\}|\(\?[aiLmsux]+\)|.";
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
            _ if piece.ends_with(":]]") => None,
            _ => class,
        };
    }
    rewritten
}
