//! Counts a question's terms in the fields of each declaration of one file.

use std::ops::Range;
use std::sync::Arc;

use super::question::{Occurrence, Question};
use crate::navigate::ranking::{Counts, is_stop_word};
use crate::navigate::{Entity, Outline};
use crate::syntax::facts::{Kind, Lines, split_scope};
use crate::syntax::text::comments::each_leading;
use crate::syntax::text::lines::LineTable;
use crate::syntax::text::terms::{Stems, parts};

const NAME_WEIGHT: f64 = 4.0;
const CLASS_WEIGHT: f64 = 2.0;
const PATH_WEIGHT: f64 = 2.0;
const COMMENT_WEIGHT: f64 = 1.5;
/// Against 1 for a function's body. A class's members speak for themselves.
const MEMBERS_WEIGHT: f64 = 0.1;
const PASSAGE_LINES: u32 = 4;
const MOST_COMMENT_LINES: u32 = 60;

/// A declaration that has some of the terms.
pub struct Candidate {
    pub entity: Entity,
    pub kind: Kind,
    pub lines: Lines,
    pub comment: Option<Lines>,
    /// Of all its fields.
    pub counts: Counts,
    /// Of its name, its class and its comment, which say what it is for.
    pub summary: Vec<f64>,
    /// The share of its name's parts that were asked for.
    pub name_share: f64,
    /// How many `if`, `for`, `while` and `case` it has.
    pub branches: usize,
}

pub struct CountedFile {
    pub counts: Counts,
    pub candidates: Vec<Candidate>,
    /// The line of each place that has an asked term itself, with the number of that term. In order.
    pub hits: Vec<(u32, usize)>,
}

impl CountedFile {
    /// The most that a few neighbouring lines of the candidate have of the question, where each term has its `worth`.
    pub fn densest_passage(&self, candidate: &Candidate, worth: &[f64]) -> f64 {
        let hits =
            within(&self.hits, candidate.lines.start_line..candidate.lines.end_line + 1, |it| it.0);
        let (mut last_lines, mut most) = (vec![None; worth.len()], 0.0);
        for on_line in hits.chunk_by(|a, b| a.0 == b.0) {
            on_line.iter().for_each(|&(line, asked)| last_lines[asked] = Some(line));
            let is_near =
                |last: &Option<u32>| last.is_some_and(|it| it + PASSAGE_LINES > on_line[0].0);
            most = last_lines
                .iter()
                .zip(worth)
                .filter(|it| is_near(it.0))
                .map(|it| it.1)
                .sum::<f64>()
                .max(most);
        }
        most
    }
}

fn add(frequencies: &mut [f64], occurrences: &[Occurrence], weight: f64) {
    occurrences.iter().for_each(|it| frequencies[it.asked] += weight * f64::from(it.share));
}

/// The bytes of those lines.
pub fn range_of(table: &LineTable, lines: Lines) -> Range<u32> {
    table.start(lines.start_line)..table.start(lines.end_line + 1)
}

fn within<T>(all: &[T], range: Range<u32>, offset: impl Fn(&T) -> u32) -> &[T] {
    &all[all.partition_point(|it| offset(it) < range.start)
        ..all.partition_point(|it| offset(it) < range.end)]
}

/// `outline` has its text.
pub fn count(
    question: &Question,
    outline: &Arc<Outline>,
    admits: impl Fn(Kind) -> bool,
    stems: &mut Stems,
) -> CountedFile {
    let (text, mut words, mut branches) = (outline.text(), Vec::new(), Vec::new());
    let occurrences = question.occurrences(text, stems, |(offset, word)| {
        words.push(offset);
        branches.extend(matches!(word, b"if" | b"for" | b"while" | b"case").then_some(offset));
    });
    let none = || vec![0.0; question.asked.len()];
    let mut counts = Counts { frequencies: none(), length: words.len() as f64 };
    add(&mut counts.frequencies, &occurrences, 1.0);

    let (table, declarations) = (LineTable::new(text), &outline.facts.declarations);
    let admitted: Vec<_> = declarations
        .indexes()
        .map(|index| (index, declarations.brief(index)))
        .filter(|it| admits(it.1.kind))
        .collect();
    let first_lines: Vec<u32> = admitted.iter().map(|it| it.1.lines.start_line).collect();
    let comments = each_leading(text, &table, &first_lines, 1, MOST_COMMENT_LINES);
    let path = outline.file.path.as_str();
    let in_path = question.occurrences(path.rsplit_once('.').map_or(path, |it| it.0), stems, drop);
    let in_class: Vec<_> = outline
        .facts
        .scopes
        .iter()
        .map(|scope| question.occurrences(split_scope(scope).1, stems, drop))
        .collect();

    let mut candidates = Vec::new();
    for ((index, brief), comment) in admitted.into_iter().zip(comments) {
        let (own, above) =
            (range_of(&table, brief.lines), comment.map_or(0..0, |it| range_of(&table, it)));
        let [in_body, in_comment] =
            [&own, &above].map(|range| within(&occurrences, range.clone(), |it| it.offset));
        let in_class = &in_class[brief.scope as usize];
        // A made declaration's name need not be in its lines.
        let in_name = question.occurrences(brief.name, stems, drop);
        if [in_body, in_comment, &in_name, in_class].iter().all(|it| it.is_empty()) {
            continue;
        }
        let mut summary = none();
        add(&mut summary, &in_name, NAME_WEIGHT);
        add(&mut summary, in_class, CLASS_WEIGHT);
        add(&mut summary, in_comment, COMMENT_WEIGHT);
        let (mut frequencies, body_weight) =
            (summary.clone(), if brief.kind.is_class() { MEMBERS_WEIGHT } else { 1.0 });
        add(&mut frequencies, &in_path, PATH_WEIGHT);
        add(&mut frequencies, in_body, body_weight);
        let branches = within(&branches, own.clone(), |it| *it).len();
        let [body_words, comment_words] =
            [own, above].map(|range| within(&words, range, |it| *it).len() as f64);
        let length = NAME_WEIGHT
            + CLASS_WEIGHT
            + 4.0 * PATH_WEIGHT
            + COMMENT_WEIGHT * comment_words
            + body_words;
        candidates.push(Candidate {
            entity: Entity { outline: outline.clone(), index },
            kind: brief.kind,
            lines: brief.lines,
            comment,
            counts: Counts { frequencies, length },
            summary,
            name_share: name_share(question, brief.name, &in_name),
            branches,
        });
    }
    let hits =
        occurrences.iter().filter(|it| it.share == 1.0).map(|it| (table.line(it.offset), it.asked));
    CountedFile { counts, candidates, hits: hits.collect() }
}

/// The share of a name's parts that were asked for. An abbreviation or a synonym is nearly as good there.
fn name_share(question: &Question, name: &str, in_name: &[Occurrence]) -> f64 {
    let asked = in_name.iter().filter(|it| question.asked[it.asked].weight == 1.0);
    let named: f64 = asked.map(|it| if it.share == 1.0 { 1.0 } else { 0.6 }).sum();
    if named == 0.0 {
        return 0.0;
    }
    let telling =
        parts(name.as_bytes()).filter(|at| !is_stop_word(&name[at.clone()].to_ascii_lowercase()));
    (named / telling.count().max(1) as f64).min(1.0)
}
