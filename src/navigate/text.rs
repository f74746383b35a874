//! Line-by-line search of the files' text, narrowed by the word filter.

use std::rc::Rc;

use anyhow::{Result, anyhow};
use memchr::{memchr_iter, memrchr};
use rayon::prelude::*;
use regex::{Regex, RegexBuilder};

use super::{FileFilter, Outline, View};
use crate::project::{Discovery, FolderReader, RelativePath, decode_lazily};
use crate::syntax::facts::Lines;
use crate::syntax::limits::CUT_MARK;
use crate::syntax::words::{Buckets, Case, required_words};

/// Files searched in parallel before the limit is checked again. It grows as a search goes on.
const BATCH: usize = 512;

pub struct Pattern {
    engine: Engine,
    words: Vec<Buckets>,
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

    /// Up to `most` matching lines within `span`: the number of each, where it starts, and where in it the match does.
    pub(super) fn lines(
        &self,
        text: &str,
        span: Lines,
        most: usize,
    ) -> Result<Vec<(u32, usize, usize)>> {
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
                found.extend(self.column(line)?.map(|column| (number, at, column)));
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

/// More than any reply shows of a line, starting near `column` if that would be cut off, and where that is in it.
fn part_around(line: &str, column: usize) -> (String, usize) {
    let start =
        if column > 1500 && line.len() > 2000 { line.floor_char_boundary(column - 200) } else { 0 };
    let part = &line[start..line.floor_char_boundary(start + 10_000)];
    if start > 0 {
        (format!("{CUT_MARK}{part}"), column - start + CUT_MARK.len_utf8())
    } else {
        (part.into(), column)
    }
}

pub enum TextScope {
    /// In path order.
    Files(FileFilter),
    /// The project's own files first.
    Ranked(FileFilter),
    /// Of an outline that has its text.
    Lines(Rc<Outline>, Lines),
}

pub struct TextMatch {
    pub path: RelativePath,
    pub line: u32,
    /// Where the match starts in its entry of `lines`.
    pub column: usize,
    pub context: Lines,
    /// One for each line of `context`.
    pub lines: Vec<String>,
}

#[derive(Default)]
pub struct TextMatches {
    /// By path, then line.
    pub matches: Vec<TextMatch>,
    /// The files in scope, whether they were read or ruled out by the word filter.
    pub searched_files: usize,
    pub read_files: usize,
    pub is_cut: bool,
}

impl View<'_> {
    pub fn search_text(
        &self,
        pattern: &Pattern,
        scope: &TextScope,
        context: u32,
        limit: usize,
    ) -> Result<TextMatches> {
        let search = |path: &RelativePath, text: &str, span: Lines| -> Result<Vec<TextMatch>> {
            let with_context = |(line, start, column): (u32, usize, usize)| {
                let (before, after) = (text[..start].split_terminator('\n'), &text[start..]);
                let around = |line: &str| part_around(line, 0).0;
                let mut lines: Vec<_> = before.rev().take(context as usize).map(around).collect();
                lines.reverse();
                let (first, mut after) = (line - lines.len() as u32, after.split_terminator('\n'));
                let (own, column) = part_around(after.next().unwrap_or_default(), column);
                lines.push(own);
                lines.extend(after.take(context as usize).map(around));
                let context = Lines::new(first, first + lines.len() as u32 - 1);
                TextMatch { path: path.clone(), line, column, context, lines }
            };
            Ok(pattern.lines(text, span, limit + 1)?.into_iter().map(with_context).collect())
        };
        let mut found = TextMatches::default();
        match scope {
            TextScope::Lines(outline, span) => {
                (found.matches, found.searched_files) =
                    (search(&outline.file.path, outline.text(), *span)?, 1)
            }
            TextScope::Files(filter) | TextScope::Ranked(filter) => {
                let mut paths;
                (paths, found.searched_files) = self.candidates(pattern, filter)?;
                if matches!(scope, TextScope::Ranked(_)) {
                    paths.par_sort_by_cached_key(RelativePath::origin);
                }
                let (root, options, mut rest) = (self.root, &self.summary.options, &paths[..]);
                while !rest.is_empty() {
                    let batch = rest
                        .split_off(..found.read_files.clamp(BATCH, 16 * BATCH).min(rest.len()))
                        .unwrap_or_default();
                    found.read_files += batch.len();
                    let in_file = |reader: &mut FolderReader, path| {
                        let code_page = || {
                            Discovery::new(root, options).reading(path, &mut Vec::new()).encoding
                        };
                        match reader.read(path).and_then(|bytes| decode_lazily(bytes, code_page)) {
                            Ok(decoded) => search(path, &decoded.text, Lines::new(1, u32::MAX)),
                            Err(_) => Ok(Vec::new()),
                        }
                    };
                    let per_file = batch
                        .par_iter()
                        .with_max_len(64)
                        .map_init(|| FolderReader::new(root), in_file);
                    let per_file = per_file.collect::<Result<Vec<_>>>()?;
                    found.matches.extend(per_file.into_iter().flatten());
                    if found.matches.len() > limit {
                        break;
                    }
                }
            }
        }
        found.is_cut = found.matches.len() > limit;
        found.matches.truncate(limit);
        Ok(found)
    }

    /// The files to read, in path order, and how many are in scope.
    fn candidates(
        &self,
        pattern: &Pattern,
        filter: &FileFilter,
    ) -> Result<(Vec<RelativePath>, usize)> {
        let is_all = matches!(filter, FileFilter::All);
        let accepts = |path: &str| {
            is_all || RelativePath::from_stored(path.into()).is_some_and(|it| filter.accepts(&it))
        };
        let Some(files) = self.store.files_with_words(&pattern.words)? else {
            let paths = self.paths_where(accepts)?;
            let count = paths.len();
            return Ok((paths, count));
        };
        let stored = files
            .into_iter()
            .filter_map(|file| self.store.path(file).transpose())
            .collect::<Result<Vec<_>, _>>()?;
        let in_scope = if !is_all {
            self.paths_where(accepts)?.len()
        } else {
            self.summary.counts.files as usize
        };
        Ok((
            self.with_changes(stored.into_iter().filter(|path| accepts(path.as_str())), accepts),
            in_scope,
        ))
    }
}
