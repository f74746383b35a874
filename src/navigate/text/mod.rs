//! Line-by-line search of the files' text, narrowed by the word filter.

pub mod frames;
pub mod glob;
pub mod pattern;

use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use super::{FileFilter, Outline, Pattern, View};
use crate::project::{Discovery, FolderReader, RelativePath, decode_lazily};
use crate::syntax::facts::Lines;
use crate::syntax::limits::CUT_MARK;
use pattern::Hit;

/// Files searched in parallel before the limit is checked again.
const BATCH: std::ops::RangeInclusive<usize> = 128..=8192;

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
    fn new(path: &RelativePath, text: &str, hit: Hit, context: u32) -> Self {
        let Hit { line, start, column } = hit;
        let (before, after) = (text[..start].split_terminator('\n'), &text[start..]);
        let around = |line: &str| part_around(line, 0).0;
        let mut lines: Vec<_> = before.rev().take(context as usize).map(around).collect();
        lines.reverse();
        let (first, mut after) = (line - lines.len() as u32, after.split_terminator('\n'));
        let (own, column) = part_around(after.next().unwrap_or_default(), column);
        lines.push(own);
        lines.extend(after.take(context as usize).map(around));
        let context = Lines::new(first, first + lines.len() as u32 - 1);
        Self { path: path.clone(), line, column, context, lines }
    }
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

impl TextMatches {
    fn add(&mut self, path: &RelativePath, text: &str, hits: Vec<Hit>, context: u32, limit: usize) {
        let room = limit - self.matches.len();
        self.is_cut |= hits.len() > room;
        let kept = hits.into_iter().take(room);
        self.matches.extend(kept.map(|hit| TextMatch::new(path, text, hit, context)));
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
        let mut paths;
        (paths, found.searched_files) = self.candidates(pattern, filter)?;
        if matches!(scope, TextScope::Ranked(_)) {
            paths.par_sort_by_cached_key(RelativePath::origin);
        }
        let (root, options) = (self.root, &self.summary.options);
        let in_file = |reader: &mut FolderReader, path| -> Result<Option<(String, Vec<Hit>)>> {
            let code_page =
                || Discovery::new(root, options).reading(path, &mut Vec::new()).encoding;
            let read = reader.read(path).and_then(|bytes| decode_lazily(bytes, code_page));
            let Ok(decoded) = read else { return Ok(None) };
            let hits = pattern.lines(&decoded.text, Lines::new(1, u32::MAX), limit + 1)?;
            Ok((!hits.is_empty()).then_some((decoded.text, hits)))
        };
        while found.read_files < paths.len() && !found.is_cut {
            crate::base::cancel::check()?;
            let rest = &paths[found.read_files..];
            let batch = &rest[..found.next_batch(limit).min(rest.len())];
            found.read_files += batch.len();
            let per_file =
                batch.par_iter().with_max_len(32).map_init(|| FolderReader::new(root), in_file);
            for (path, read) in batch.iter().zip(per_file.collect::<Result<Vec<_>>>()?) {
                if let Some((text, hits)) = read {
                    found.add(path, &text, hits, context, limit);
                }
            }
        }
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
        let Some(files) = self.files_with_words(&pattern.words)? else {
            let paths = self.paths_where(accepts)?;
            let count = paths.len();
            return Ok((paths, count));
        };
        let holders = files.into_iter().filter_map(|file| self.path(file).transpose());
        let mut paths = holders.collect::<Result<Vec<_>>>()?;
        paths.retain(|path| accepts(path.as_str()));
        paths.sort();
        let in_scope = if !is_all {
            self.paths_where(accepts)?.len()
        } else {
            self.summary.counts.files as usize
        };
        Ok((paths, in_scope))
    }
}
