//! Line-by-line search of the files' text, narrowed by the word filter and the n-gram filter.

pub mod census;
pub mod glob;
mod literals;
mod messages;
pub mod pattern;
pub mod question;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use rayon::prelude::*;

use super::{FileFilter, Outline, Pattern, View};
use crate::project::RelativePath;
use crate::snapshot::TextReader;
use crate::syntax::facts::Lines;
use crate::syntax::limits::CUT_MARK;
use pattern::Hit;

/// Files searched in parallel before the limit is checked again.
const BATCH: std::ops::RangeInclusive<usize> = 128..=8192;
/// Reading so many is quicker than a look at the n-gram filter.
const FEW_FILES: usize = 200;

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
    /// These lines of an outline, which has its text.
    Lines(Arc<Outline>, Lines),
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

impl TextMatch {
    fn new(
        path: &RelativePath,
        text: &str,
        hit: Hit,
        [lines_before, lines_after]: [u32; 2],
    ) -> Self {
        let Hit { line, start, column } = hit;
        let (before, after) = (text[..start].split_terminator('\n'), &text[start..]);
        let around = |line: &str| part_around(line, 0).0;
        let mut lines: Vec<_> = before.rev().take(lines_before as usize).map(around).collect();
        lines.reverse();
        let (first, mut after) = (line - lines.len() as u32, after.split_terminator('\n'));
        let (own, column) = part_around(after.next().unwrap_or_default(), column);
        lines.push(own);
        lines.extend(after.take(lines_after as usize).map(around));
        let context = Lines::new(first, first + lines.len() as u32 - 1);
        Self { path: path.clone(), line, column, context, lines }
    }
}

#[derive(Default)]
pub struct TextMatches {
    /// By path, then line.
    pub matches: Vec<TextMatch>,
    /// The files in scope, whether they were read or ruled out by a filter.
    pub searched_files: usize,
    pub read_files: usize,
    pub read_bytes: usize,
    pub is_cut: bool,
}

impl TextMatches {
    fn add(&mut self, path: &RelativePath, text: &str, hits: Vec<Hit>, context: u32, limit: usize) {
        let room = limit - self.matches.len();
        self.is_cut |= hits.len() > room;
        let kept = hits.into_iter().take(room);
        self.matches.extend(kept.map(|hit| TextMatch::new(path, text, hit, [context; 2])));
    }

    /// Twice as far as before, unless the limit seems nearer than that.
    fn next_batch(&self, limit: usize) -> usize {
        let likely = (limit - self.matches.len()) * self.read_files / (self.matches.len() + 1);
        likely.min(self.read_files).clamp(*BATCH.start(), *BATCH.end())
    }
}

impl View<'_> {
    pub fn search_text(
        &self,
        pattern: &Pattern,
        scope: &TextScope,
        context: u32,
        limit: usize,
    ) -> Result<TextMatches> {
        let mut found = TextMatches::default();
        let filter = match scope {
            TextScope::Lines(outline, span) => {
                let hits = pattern.lines(outline.text(), *span, limit + 1)?;
                found.add(&outline.file.path, outline.text(), hits, context, limit);
                return Ok(TextMatches { searched_files: 1, ..found });
            }
            TextScope::Files(filter) | TextScope::Ranked(filter) => filter,
        };
        let (mut paths, is_all) = self.sources_to_read(pattern, filter)?;
        found.searched_files = match filter {
            _ if is_all => paths.len(),
            FileFilter::All => self.summary.counts.files as usize,
            _ => self.sources_in(filter)?.len(),
        };
        if matches!(scope, TextScope::Ranked(_)) {
            paths.par_sort_by_cached_key(RelativePath::origin);
        }
        let read_bytes = AtomicUsize::new(0);
        let in_file = |reader: &mut TextReader, path| -> Result<Option<(String, Vec<Hit>)>> {
            let Some(text) = reader.read(path) else { return Ok(None) };
            read_bytes.fetch_add(text.len(), Ordering::Relaxed);
            let hits = pattern.lines(&text, Lines::new(1, u32::MAX), limit + 1)?;
            Ok((!hits.is_empty()).then_some((text, hits)))
        };
        while found.read_files < paths.len() && !found.is_cut {
            crate::base::cancel::check()?;
            let rest = &paths[found.read_files..];
            let batch = &rest[..found.next_batch(limit).min(rest.len())];
            found.read_files += batch.len();
            let per_file = batch.par_iter().with_max_len(32).map_with(self.text_reader(), in_file);
            for (path, read) in batch.iter().zip(per_file.collect::<Result<Vec<_>>>()?) {
                if let Some((text, hits)) = read {
                    found.add(path, &text, hits, context, limit);
                }
            }
        }
        Ok(TextMatches { read_bytes: read_bytes.into_inner(), ..found })
    }

    /// In path order, and whether no filter could narrow them.
    fn sources_to_read(
        &self,
        pattern: &Pattern,
        filter: &FileFilter,
    ) -> Result<(Vec<RelativePath>, bool)> {
        let mut files = self.files_with_words(&pattern.words)?;
        if files.as_ref().is_none_or(|files| files.len() > FEW_FILES)
            && let Some(mut holders) = self.files_holding(&pattern.literals)?
        {
            holders.retain(|file| {
                files.as_ref().is_none_or(|files| files.binary_search(file).is_ok())
            });
            files = Some(holders);
        }
        let Some(files) = files else { return Ok((self.sources_in(filter)?, true)) };
        let mut paths = self.paths_of(&files)?;
        paths.retain(|path| filter.accepts(path));
        paths.sort();
        Ok((paths, false))
    }

    fn sources_in(&self, filter: &FileFilter) -> Result<Vec<RelativePath>> {
        let mut paths = self.paths_where(|_| true)?;
        paths.retain(|path| filter.accepts(path));
        Ok(paths)
    }

    /// Whether any file that a search may read passes the filter.
    pub fn has_file_in(&self, filter: &FileFilter) -> Result<bool> {
        Ok(!self.sources_in(filter)?.is_empty()
            || self.other_files_named(None)?.iter().any(|path| filter.accepts(path)))
    }
}
