//! Functions and types by what a question in plain words says of them.
//!
//! The word filter gives a shortlist of files. Those are read, and their declarations are ranked by BM25 over name,
//! class, path, comment and body.

mod fields;
mod question;
mod relatives;
mod scores;
mod shortlist;

use anyhow::Result;
use rayon::prelude::*;

use super::{Entity, Symbol, View, Wanted};
use crate::snapshot::Snapshot;
use crate::store::FileRow;
use crate::syntax::facts::{Kind, Lines};
use crate::syntax::text::lines::LineTable;
use crate::syntax::text::terms::Stems;
use fields::{Candidate, CountedFile, range_of};
use question::Question;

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
        let prototypes = relatives::fold_prototypes(&mut files);
        relatives::inherit_comments(self, &mut files, &prototypes)?;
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
