//! The files that are worth reading for a question, going by the terms that the word filter has of each.

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::question::Question;
use super::scores::standing;
use crate::navigate::ranking::rarity;
use crate::navigate::{FileFilter, View};
use crate::store::{FileId, FileRow};
use crate::syntax::text::buckets::{Prominence, term_buckets};
use crate::syntax::text::grams::Literals;
use crate::syntax::text::terms::Stems;

/// So many tokens are read and ranked, which is about 8 MB.
const MOST_TOKENS: u32 = 1_000_000;
/// The rows of so many files are looked at, for their lengths and paths.
const MOST_ROWS: usize = 4000;
/// A word that fewer files have as one part is also looked for across parts, as `tooltip` is in `ToolTip`.
const FEW_HOLDERS: usize = 20;

const LENGTH_DAMPING: f64 = 0.12;
const PATH_WEIGHT: f64 = 0.4;

pub struct Shortlist {
    /// The likeliest first.
    pub files: Vec<FileRow>,
    /// How many files have some of the terms.
    pub candidates: usize,
    /// For each asked term, how many files of the project have it, and how many of `files` do.
    pub holders: Vec<(usize, usize)>,
}

fn strength(prominence: Prominence) -> f64 {
    match prominence {
        Prominence::OneWord => 0.5,
        Prominence::FewWords => 0.7,
        Prominence::ManyWords => 0.85,
        Prominence::DefinedName => 1.2,
    }
}

impl View<'_> {
    pub(super) fn shortlist(&self, question: &Question, filter: &FileFilter) -> Result<Shortlist> {
        let buckets: Vec<_> = question.asked.iter().map(|it| term_buckets(it.term)).collect();
        let mut holders = self.files_with_terms(&buckets)?;
        for (asked, files) in question.asked.iter().zip(&mut holders) {
            if !asked.is_joined && files.len() < FEW_HOLDERS {
                let split = self
                    .files_holding(&Literals::One(asked.word.as_bytes().into()))?
                    .unwrap_or_default();
                let known: HashSet<FileId> = files.iter().map(|it| it.0).collect();
                // A short word has few grams, and so most of these are there by chance.
                if split.len() <= MOST_ROWS / 4 {
                    files.extend(
                        split
                            .into_iter()
                            .filter(|it| !known.contains(it))
                            .map(|it| (it, Prominence::OneWord)),
                    );
                }
            }
        }
        let total = self.summary.counts.files as f64;
        let weights: Vec<f64> = question
            .asked
            .iter()
            .zip(&holders)
            .map(|(asked, files)| asked.weight * rarity(files.len() as f64, total))
            .collect();
        let mut scores: HashMap<FileId, f64> = HashMap::default();
        for (files, weight) in holders.iter().zip(&weights) {
            files.iter().for_each(|&(file, prominence)| {
                *scores.entry(file).or_default() += weight * strength(prominence)
            });
        }
        if !matches!(filter, FileFilter::All) {
            let wanted =
                self.files_where(|_| true)?.into_iter().filter(|(_, path)| filter.accepts(path));
            scores = wanted.filter_map(|(id, _)| Some((id, *scores.get(&id)?))).collect();
        }
        let (candidates, mut scores) = (scores.len(), Vec::from_iter(scores));
        if scores.len() > MOST_ROWS {
            scores
                .select_nth_unstable_by(MOST_ROWS, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
            scores.truncate(MOST_ROWS);
        }
        scores.sort_by_key(|it| it.0);
        let files = self.likeliest(question, scores, &weights)?;
        let listed: HashSet<FileId> = files.iter().map(|it| it.id).collect();
        let counts = |files: &Vec<(FileId, _)>| {
            (files.len(), files.iter().filter(|it| listed.contains(&it.0)).count())
        };
        Ok(Shortlist { files, candidates, holders: holders.iter().map(counts).collect() })
    }

    /// A long file has many terms by chance, and takes long to read.
    fn likeliest(
        &self,
        question: &Question,
        scores: Vec<(FileId, f64)>,
        weights: &[f64],
    ) -> Result<Vec<FileRow>> {
        let (mut rows, stems) = (Vec::new(), &mut Stems::default());
        for (id, score) in scores {
            let Some(file) = self.file_row(id)? else { continue };
            let in_path: HashSet<usize> = question
                .occurrences(file.path.as_str(), stems, drop)
                .iter()
                .filter(|it| it.share == 1.0)
                .map(|it| it.asked)
                .collect();
            let by_path: f64 = in_path.into_iter().map(|asked| weights[asked]).sum();
            let damping = 1.0 + LENGTH_DAMPING * (1.0 + f64::from(file.tokens) / 2000.0).ln();
            rows.push(((score / damping + PATH_WEIGHT * by_path) * standing(file.origin()), file));
        }
        rows.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.path.cmp(&b.1.path)));
        let (mut room, mut files) = (MOST_TOKENS, Vec::new());
        for (_, file) in rows {
            // Opening a file costs as much as reading a few hundred tokens.
            if let Some(rest) = room.checked_sub(file.tokens + 300) {
                room = rest;
                files.push(file);
            }
        }
        Ok(files)
    }
}
