//! Functions and types by what a question in plain words says of them.
//!
//! The word filter gives a shortlist of files. Those are read, and their declarations are ranked by BM25 over name,
//! class, path, comment and body. The weights were tuned on commit subjects, as `docs/figures.md` says.

mod fields;
mod question;
mod shortlist;

use anyhow::Result;
use foldhash::HashMap;
use rayon::prelude::*;

use super::ranking::{Bm25, Counts, rarity};
use super::{Entity, Symbol, View, Wanted};
use crate::project::Origin;
use crate::snapshot::Snapshot;
use crate::store::FileRow;
use crate::syntax::facts::{Kind, Lines};
use crate::syntax::text::lines::LineTable;
use crate::syntax::text::terms::Stems;
use fields::{Candidate, CountedFile, range_of};
use question::Question;
use shortlist::Shortlist;

const FOR_DECLARATIONS: Bm25 = Bm25 { k1: 1.2, b: 0.45 };
const FOR_FILES: Bm25 = Bm25 { k1: 1.2, b: 0.75 };
/// These are added to a declaration's own score, of which the best is 1.
const FILE_WEIGHT: f64 = 0.5;
const NAME_SHARE_WEIGHT: f64 = 0.35;
/// For a name and a comment that have all of the question. It keeps a small helper above long functions that use it.
const SUMMARY_WEIGHT: f64 = 0.5;
/// For the logarithm of a function's lines: most of what a program does, it does in its long functions.
const LENGTH_WEIGHT: f64 = 0.09;
const MOST_COUNTED_LINES: u32 = 300;
/// A type counts as a short function.
const LINES_OF_A_TYPE: u32 = 5;
/// It is taken off for each better match of the same file, so that the first rows show several files.
const CROWDING: f64 = 0.015;

pub struct WordMatch {
    pub symbol: Symbol,
    /// The declaration with the line that has the most of the question, and that line.
    pub best_line: Option<(Entity, u32)>,
}

#[derive(Default)]
pub struct WordMatches {
    /// The best first.
    pub items: Vec<WordMatch>,
    /// How many files were ranked, and how many have some of the words, if those are more.
    pub shortlisted: Option<(usize, usize)>,
    /// The words that no ranked file has.
    pub unknown: Vec<String>,
    /// The question was too long for all its words to count.
    pub is_question_cut: bool,
}

/// What a score is multiplied by.
fn standing(origin: Origin) -> f64 {
    match origin {
        Origin::Project => 1.0,
        Origin::Vendored | Origin::Generated => 0.7,
        Origin::Test | Origin::External => 0.6,
    }
}

impl View<'_> {
    pub fn by_plain_words(&self, text: &str, wanted: &Wanted, most: usize) -> Result<WordMatches> {
        let question = Question::new(text);
        let shortlist = self.shortlist(&question, &wanted.files)?;
        let (snapshot, kinds): (&Snapshot, _) = (self, &wanted.kinds);
        let admits = |kind: Kind| match kinds.is_empty() {
            true => {
                kind.is_callable()
                    || kind.is_alias()
                    || kind.has_members() && kind != Kind::Namespace
            }
            false => kinds.contains(&kind) && !kind.is_forward_declaration(),
        };
        let count = |stems: &mut Stems, file: &FileRow| -> Result<Option<CountedFile>> {
            let Some(outline) = snapshot.outline(file.clone())? else { return Ok(None) };
            Ok(snapshot.with_text(&outline)?.map(|it| fields::count(&question, &it, admits, stems)))
        };
        // Each part has a cache of stems to fill, so there are few.
        let part_size = shortlist.files.len() / (4 * rayon::current_num_threads()) + 1;
        let counted =
            shortlist.files.par_iter().with_min_len(part_size).map_init(Stems::default, count);
        let mut files: Vec<CountedFile> =
            counted.filter_map(Result::transpose).collect::<Result<_>>()?;
        crate::base::cancel::check()?;
        let prototypes = fold_prototypes(&mut files);
        let (ranked, rarities) = self.rank(&question, &shortlist, &files);

        let mut items: Vec<WordMatch> = Vec::new();
        for candidate in ranked {
            if items.len() == most {
                break;
            } else if items.iter().all(|it| !it.symbol.has(&candidate.entity)) {
                let symbol = self.symbol_of(&candidate.entity)?;
                let declared = prototypes.iter().filter(|it| symbol.has(&it.entity));
                items.push(WordMatch {
                    best_line: best_line(
                        &question,
                        &rarities,
                        [candidate].into_iter().chain(declared),
                    ),
                    symbol,
                });
            }
        }
        let is_unknown =
            |&(number, _): &(usize, _)| files.iter().all(|it| it.counts.frequencies[number] == 0.0);
        let unknown = question
            .asked
            .iter()
            .enumerate()
            .filter(|it| {
                it.1.weight == 1.0 && shortlist.holders[it.0].1 >= shortlist.holders[it.0].0
            })
            .filter(is_unknown);
        Ok(WordMatches {
            items,
            shortlisted: Some((shortlist.files.len(), shortlist.candidates))
                .filter(|it| it.0 < it.1),
            unknown: unknown.map(|(_, it)| it.word.clone()).collect(),
            is_question_cut: question.is_cut,
        })
    }

    /// The best first, and how much each term tells.
    fn rank<'a>(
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
        let total = |((file, candidate), score): ((usize, &'a Candidate), f64)| {
            let summarised =
                plain().map(|(number, it)| it.1 * candidate.summary[number].min(1.0)).sum::<f64>()
                    / asked_in_all;
            let lines = if candidate.kind.is_callable() {
                candidate.lines.count()
            } else {
                LINES_OF_A_TYPE
            };
            let score = score
                + FILE_WEIGHT * file_scores[file]
                + name_weight * candidate.name_share
                + SUMMARY_WEIGHT * summarised.powi(3)
                + length_weight * f64::from(lines.min(MOST_COUNTED_LINES)).ln();
            let standing = if candidate.kind == Kind::Test {
                standings[file].min(standing(Origin::Test))
            } else {
                standings[file]
            };
            (score * standing, file, candidate)
        };
        let mut ranked: Vec<_> = candidates().zip(scores).map(total).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut better = vec![0.0; files.len()];
        for (score, file, _) in &mut ranked {
            *score -= CROWDING * better[*file];
            better[*file] += 1.0;
        }
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        (ranked.into_iter().map(|it| it.2).collect(), rarities)
    }
}

/// A prototype's comment describes the definition. Returns the prototypes that were folded into theirs.
fn fold_prototypes(files: &mut [CountedFile]) -> Vec<Candidate> {
    let name = |it: &Candidate| {
        it.entity.glance(|_, scope, name| {
            xxhash_rust::xxh3::xxh3_64_with_seed(
                name.as_bytes(),
                xxhash_rust::xxh3::xxh3_64(scope.as_bytes()),
            )
        })
    };
    let mut definitions: HashMap<u64, Vec<(usize, usize)>> = HashMap::default();
    let mut prototypes = Vec::new();
    for (number, file) in files.iter_mut().enumerate() {
        prototypes.extend(
            file.candidates.extract_if(.., |it| it.kind.is_prototype()).map(|it| (number, it)),
        );
        for (at, candidate) in
            file.candidates.iter().enumerate().filter(|it| it.1.kind.is_callable())
        {
            definitions.entry(name(candidate)).or_default().push((number, at));
        }
    }
    let mut folded = Vec::new();
    for (home, prototype) in prototypes {
        // Names such as `main` are many functions.
        let Some(places) = definitions.get(&name(&prototype)).filter(|it| it.len() <= 8) else {
            files[home].candidates.push(prototype);
            continue;
        };
        for &(file, at) in places {
            let definition = &mut files[file].candidates[at];
            for (number, declared) in prototype.summary.iter().enumerate() {
                let gain = (declared - definition.summary[number]).max(0.0);
                definition.summary[number] += gain;
                definition.counts.frequencies[number] += gain;
            }
        }
        folded.push(prototype);
    }
    folded
}

/// The line with the most of the question. The line of the name is in the row already, so any other is preferred.
fn best_line<'a>(
    question: &Question,
    rarities: &[f64],
    declarations: impl Iterator<Item = &'a Candidate>,
) -> Option<(Entity, u32)> {
    let (mut best, stems) = ((0.0, None), &mut Stems::default());
    for candidate in declarations {
        let (text, entity) = (candidate.entity.outline.text(), &candidate.entity);
        let table = LineTable::new(text);
        let first = candidate.comment.unwrap_or(candidate.lines).start_line;
        let range = range_of(&table, Lines::new(first, candidate.lines.end_line));
        let occurrences =
            question.occurrences(&text[range.start as usize..range.end as usize], stems, drop);
        let line_of = |it: &question::Occurrence| table.line(range.start + it.offset);
        for on_line in occurrences.chunk_by(|a, b| line_of(a) == line_of(b)) {
            let mut shares = vec![0.0; rarities.len()];
            on_line
                .iter()
                .for_each(|it| shares[it.asked] = f64::from(it.share).max(shares[it.asked]));
            let line = line_of(&on_line[0]);
            let score = shares
                .iter()
                .zip(rarities)
                .map(|(share, rarity)| share * rarity * rarity)
                .sum::<f64>();
            let score = if line == entity.name_line() { score / 2.0 } else { score };
            if score > best.0 {
                best = (score, Some((entity.clone(), line)));
            }
        }
    }
    best.1
}
