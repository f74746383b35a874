//! From a message that a program printed to the statement that prints it.

use anyhow::Result;
use foldhash::HashMap;
use rayon::prelude::*;

use super::TextReader;
use crate::navigate::ranking::rarity;
use crate::navigate::{FileFilter, View};
use crate::project::RelativePath;
use crate::store::FileId;
use crate::syntax::text::buckets::{Case, required_words};
use crate::syntax::text::grams::Literals;
use crate::syntax::text::lines::LineTable;
use crate::syntax::text::messages::Message;

/// Of one message. Each costs a look at a filter.
const MOST_WORDS: usize = 24;
const MOST_PAIRS: usize = 12;
/// The likeliest files are read, up to this many, and up to this many tokens of code.
const MOST_FILES: usize = 300;
const MOST_TOKENS: u32 = 2_000_000;

impl View<'_> {
    /// The places whose literals account for the most of `text`, the project's own first.
    pub fn printers_of(&self, text: &str, filter: &FileFilter) -> Result<Vec<(RelativePath, u32)>> {
        let Some(message) = Message::new(text) else { return Ok(Vec::new()) };
        let in_file = |reader: &mut TextReader, path: &RelativePath| {
            let text = reader.read(path).unwrap_or_default();
            let (printers, table) = (message.printers(&text), LineTable::new(&text));
            printers
                .into_iter()
                .map(|it| (it.matched, path.clone(), table.line(it.offset)))
                .collect::<Vec<_>>()
        };
        let paths = self.likeliest_printers(text, filter)?;
        let mut found: Vec<_> =
            paths.par_iter().map_with(self.text_reader(), in_file).flatten_iter().collect();
        // A test may spell the whole message out, and must not hide the statement that fills it in.
        let mut best = HashMap::default();
        for (matched, path, _) in &found {
            best.entry(path.origin())
                .and_modify(|most: &mut usize| *most = (*most).max(*matched))
                .or_insert(*matched);
        }
        let most = best.values().copied().max().unwrap_or(0);
        found.retain(|(matched, path, _)| {
            *matched * 10 >= best[&path.origin()] * 9 && *matched * 5 >= most * 2
        });
        found.sort_by_cached_key(|(matched, path, line)| {
            (path.origin(), std::cmp::Reverse(*matched), path.clone(), *line)
        });
        found.dedup();
        Ok(found.into_iter().map(|(_, path, line)| (path, line)).collect())
    }

    /// No word is sure to be in the source, since any may have been filled in. So files are ranked by those that they have.
    fn likeliest_printers(&self, message: &str, filter: &FileFilter) -> Result<Vec<RelativePath>> {
        let mut scores: HashMap<FileId, f64> = HashMap::default();
        let mut credit = |files: Option<Vec<FileId>>| {
            let files = files.unwrap_or_default();
            let weight = rarity(files.len() as f64, self.summary.counts.files as f64);
            files.into_iter().for_each(|file| *scores.entry(file).or_default() += weight);
        };
        for word in required_words(message, true, Case::Any).into_iter().take(MOST_WORDS) {
            credit(self.files_with_words(&[word])?);
        }
        let words: Vec<&str> =
            message.split(' ').filter(|it| it.contains(char::is_alphabetic)).collect();
        let pairs = words.windows(2).map(|pair| pair.join(" "));
        let unfiled = words.iter().filter(|word| !word.is_ascii()).map(|word| word.to_string());
        let literals: Vec<String> = pairs.chain(unfiled).collect();
        for literal in literals.iter().step_by(literals.len().div_ceil(MOST_PAIRS).max(1)) {
            crate::base::cancel::check()?;
            credit(self.files_holding(&Literals::One(literal.as_bytes().into()))?);
        }
        let mut ranked: Vec<_> = scores.into_iter().collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        let (mut paths, mut tokens) = (Vec::new(), 0);
        for (id, _) in ranked {
            let Some(file) = self.file_row(id)?.filter(|it| filter.accepts(&it.path)) else {
                continue;
            };
            // One huge file must not use up what is meant for many.
            tokens += file.tokens.min(MOST_TOKENS / 40);
            paths.push(file.path);
            if paths.len() == MOST_FILES || tokens > MOST_TOKENS {
                break;
            }
        }
        Ok(paths)
    }
}
