//! The score of each declaration for a question. The weights were tuned on commit subjects, as `docs/figures.md` says.

use super::fields::{Candidate, CountedFile};
use super::question::Question;
use super::shortlist::Shortlist;
use crate::navigate::View;
use crate::navigate::ranking::{Bm25, Counts, rarity};
use crate::project::Origin;
use crate::syntax::facts::Kind;

const FOR_DECLARATIONS: Bm25 = Bm25 { k1: 1.2, b: 0.45 };
const FOR_FILES: Bm25 = Bm25 { k1: 1.2, b: 0.75 };
/// These are added to a declaration's own score, of which the best is 1.
const FILE_WEIGHT: f64 = 0.7;
const NAME_SHARE_WEIGHT: f64 = 0.35;
/// For a name and a comment that have all of the question. It keeps a small helper above long functions that use it.
const SUMMARY_WEIGHT: f64 = 0.5;
/// For the logarithm of a function's lines: most of what a program does, it does in its long functions.
const LENGTH_WEIGHT: f64 = 0.063;
/// For the logarithm of its branches: a fault is likelier where much is decided.
const BRANCH_WEIGHT: f64 = 0.08;
const MOST_COUNTED_BRANCHES: usize = 30;
/// For having the question's words close together. It is looked at for so many of the best.
const PASSAGE_WEIGHT: f64 = 0.2;
const MOST_PASSAGES: usize = 300;
const MOST_COUNTED_LINES: u32 = 300;
/// A type counts as a short function.
const LINES_OF_A_TYPE: u32 = 5;
/// It is taken off for each better match of the same file, so that the first rows show several files.
const CROWDING: f64 = 0.015;

/// What a score is multiplied by.
pub fn standing(origin: Origin) -> f64 {
    match origin {
        Origin::Project => 1.0,
        Origin::Vendored | Origin::Generated => 0.7,
        Origin::Test | Origin::External => 0.6,
    }
}

impl View<'_> {
    /// The best first, and how much each term tells.
    pub(super) fn rank<'a>(
        &self,
        question: &Question,
        shortlist: &Shortlist,
        files: &'a [CountedFile],
    ) -> (Vec<&'a Candidate>, Vec<f64>) {
        let candidates = || {
            files
                .iter()
                .enumerate()
                .flat_map(|(file, it)| it.candidates.iter().map(move |it| (file, it)))
        };
        // What the shortlist has of a term stands for what the project has.
        let rarities = |documents: &[&Counts], total: u64| -> Vec<f64> {
            let of_term = |(number, (all, listed)): (usize, &(usize, usize))| {
                let holders = documents.iter().filter(|it| it.frequencies[number] > 0.0).count();
                let scale = if all > listed { *all as f64 / (*listed).max(1) as f64 } else { 1.0 };
                question.asked[number].weight * rarity(holders as f64 * scale, total as f64)
            };
            shortlist.holders.iter().enumerate().map(of_term).collect()
        };
        let relative = |mut scores: Vec<f64>| {
            let best = scores.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
            scores.iter_mut().for_each(|score| *score /= best);
            scores
        };
        let of_files: Vec<_> = files.iter().map(|it| &it.counts).collect();
        let file_scores = relative(
            FOR_FILES.scores_by(&rarities(&of_files, self.summary.counts.files), &of_files),
        );
        let own: Vec<_> = candidates().map(|it| &it.1.counts).collect();
        let rarities = rarities(&own, (self.summary.counts.symbols / 2).max(own.len() as u64));
        let scores = relative(FOR_DECLARATIONS.scores_by(&rarities, &own));

        let plain =
            || question.asked.iter().zip(&rarities).enumerate().filter(|(_, it)| !it.0.is_joined);
        let asked_in_all: f64 = plain().map(|(_, it)| it.1).sum();
        let standings: Vec<_> = files
            .iter()
            .map(|it| it.candidates.first().map_or(0.0, |it| standing(it.entity.origin())))
            .collect();
        // A bug's description starts with what to do, and its words are spread over a long function. A helper's are in its name.
        let name_weight =
            if question.is_task { NAME_SHARE_WEIGHT } else { 2.0 * NAME_SHARE_WEIGHT };
        let length_weight = if question.is_task { LENGTH_WEIGHT } else { LENGTH_WEIGHT * 0.6 };
        let branch_weight = if question.is_task { BRANCH_WEIGHT } else { 0.0 };
        let total = |((file, candidate), score): ((usize, &'a Candidate), f64)| {
            let summarised =
                plain().map(|(number, it)| it.1 * candidate.summary[number].min(1.0)).sum::<f64>()
                    / asked_in_all;
            let (lines, branches) = match candidate.kind.is_callable() {
                true => (candidate.lines.count(), candidate.branches),
                false => (LINES_OF_A_TYPE, 0),
            };
            let score = score
                + FILE_WEIGHT * file_scores[file]
                + name_weight * candidate.name_share
                + SUMMARY_WEIGHT * summarised.powi(3)
                + branch_weight * (branches.min(MOST_COUNTED_BRANCHES) as f64).ln_1p()
                + length_weight * f64::from(lines.min(MOST_COUNTED_LINES)).ln();
            let standing = if candidate.kind == Kind::Test {
                standings[file].min(standing(Origin::Test))
            } else {
                standings[file]
            };
            (score * standing, file, candidate, standing)
        };
        let mut ranked: Vec<_> = candidates().zip(scores).map(total).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let worth: Vec<f64> = question
            .asked
            .iter()
            .zip(&rarities)
            .map(|(asked, rarity)| if asked.is_weak() { 0.0 } else { *rarity })
            .collect();
        let best = ranked.iter().take(MOST_PASSAGES);
        let passages = best.map(|it| {
            if it.2.kind.is_callable() { files[it.1].densest_passage(it.2, &worth) } else { 0.0 }
        });
        let passages = relative(passages.collect());
        ranked
            .iter_mut()
            .zip(passages)
            .for_each(|(it, passage)| it.0 += PASSAGE_WEIGHT * passage * it.3);
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut better = vec![0.0; files.len()];
        for (score, file, ..) in &mut ranked {
            *score -= CROWDING * better[*file];
            better[*file] += 1.0;
        }
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        (ranked.into_iter().map(|it| it.2).collect(), rarities)
    }
}
