//! Counts every hit of a pattern in all the project's text.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use rayon::prelude::*;

use super::{TextMatch, TextReader};
use crate::navigate::{FileFilter, Pattern, View};
use crate::project::{Origin, RelativePath, looks_generated};
use crate::syntax::facts::Lines;

/// Files searched in parallel between two looks at whether the call is cancelled.
const BATCH: usize = 16_384;

pub struct FileHits {
    pub path: RelativePath,
    pub is_source: bool,
    pub origin: Origin,
    /// Matching lines.
    pub count: usize,
}

#[derive(Default)]
pub struct Census {
    /// Which of the patterns has these hits.
    pub pattern: usize,
    /// Sources before other files, and the project's own first among each.
    pub files: Vec<FileHits>,
    pub read_files: usize,
}

impl View<'_> {
    /// The hits of the first of `patterns` that has any.
    pub fn census(&self, patterns: &[Pattern], filter: &FileFilter) -> Result<Census> {
        let mut census = Census::default();
        for (number, pattern) in patterns.iter().enumerate() {
            let (sources, is_all) = self.sources_to_read(pattern, filter)?;
            // A pass through every file serves the later patterns too.
            let tried = if is_all { &patterns[number..] } else { &patterns[number..=number] };
            let mut others = self.other_files_holding(&pattern.literals)?;
            others.retain(|path| filter.accepts(path));
            others.sort();
            census.read_files += sources.len() + others.len();
            let first = AtomicUsize::new(usize::MAX);
            let mut found = self.count_in(&sources, true, tried, &first)?;
            found.extend(self.count_in(&others, false, tried, &first)?);
            let first = first.into_inner();
            census.files.extend(found.into_iter().filter(|it| it.0 == first).map(|it| it.1));
            if !census.files.is_empty() {
                census.pattern = number + first;
                census.files.sort_by_key(|it| (!it.is_source, it.origin));
            }
            if is_all || !census.files.is_empty() {
                break;
            }
        }
        Ok(census)
    }

    /// `first` is the earliest pattern that has a hit anywhere. Later ones are no longer tried.
    fn count_in(
        &self,
        paths: &[RelativePath],
        is_source: bool,
        patterns: &[Pattern],
        first: &AtomicUsize,
    ) -> Result<Vec<(usize, FileHits)>> {
        let in_file =
            |reader: &mut TextReader, path: &RelativePath| -> Result<Option<(usize, FileHits)>> {
                let Some(text) = reader.read(path) else { return Ok(None) };
                for (number, pattern) in patterns.iter().enumerate() {
                    let count = if number <= first.load(Ordering::Relaxed) {
                        pattern.count(&text)?
                    } else {
                        0
                    };
                    if count > 0 {
                        first.fetch_min(number, Ordering::Relaxed);
                        let origin = path.origin().with_contents(looks_generated(&text));
                        return Ok(Some((
                            number,
                            FileHits { path: path.clone(), is_source, origin, count },
                        )));
                    }
                }
                Ok(None)
            };
        let (reader, mut found) = (self.text_reader(), Vec::new());
        for batch in paths.chunks(BATCH) {
            crate::base::cancel::check()?;
            let hits = batch.par_iter().with_max_len(128).map_with(reader.clone(), in_file);
            found.extend(hits.filter_map(Result::transpose).collect::<Result<Vec<_>>>()?);
        }
        Ok(found)
    }

    /// Up to `most` of one file's hits, with so many lines before and after each.
    pub fn hits_in(
        &self,
        path: &RelativePath,
        pattern: &Pattern,
        context: [u32; 2],
        most: usize,
    ) -> Result<Vec<TextMatch>> {
        let text = self.text_reader().read(path).unwrap_or_default();
        let hits = pattern.lines(&text, Lines::new(1, u32::MAX), most)?;
        Ok(hits.into_iter().map(|hit| TextMatch::new(path, &text, hit, context)).collect())
    }
}
