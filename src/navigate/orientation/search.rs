//! Ranks nodes for a question, by BM25 over weighted fields.

use foldhash::HashSet;
use serde::Serialize;

use super::fields::field_text;
use crate::index::records::orientation::{DocumentBrief, Node};
use crate::navigate::ranking::{Bm25, Counts, is_stop_word};

/// The contract gives these, and the scores that they lead to.
const BM25: Bm25 = Bm25 { k1: 1.2, b: 0.75 };

/// In alphabetical order, which is that of `matchFields`.
const WEIGHTS: [(&str, f64); 12] = [
    ("boundaries", 1.2),
    ("file", 3.5),
    ("folder", 3.5),
    ("headings", 1.0),
    ("map", 2.5),
    ("navigation", 3.2),
    ("purpose", 1.4),
    ("rootRelativeFile", 3.5),
    ("rootRelativeFolder", 3.5),
    ("startHere", 3.0),
    ("title", 4.0),
    ("useWhen", 2.2),
];

/// The distinct words of a text, in order.
#[derive(Default)]
pub struct Terms {
    pub original: Vec<String>,
    pub used: Vec<String>,
    pub stop_words: Vec<String>,
}

/// How text is cut into words.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wording {
    /// The contract's: ASCII only, and a word keeps the full stop after it.
    Strict,
    Natural,
}

impl Terms {
    pub fn of(text: &str, wording: Wording) -> Self {
        let (mut terms, mut seen, text) =
            (Self::default(), HashSet::default(), text.to_lowercase());
        let is_natural = wording == Wording::Natural;
        let belongs = |it: char| {
            it.is_alphanumeric() && (is_natural || it.is_ascii()) || "_#+.:/-".contains(it)
        };
        let ends: &[char] = if is_natural { &['.', ':', '/'] } else { &[] };
        let words = text.split(|letter| !belongs(letter)).map(|run| run.trim_end_matches(ends));
        for word in words.filter(|word| !word.is_empty() && seen.insert(*word)) {
            terms.original.push(word.into());
            if is_stop_word(word) {
                terms.stop_words.push(word.into());
            } else if !matches!(word.as_bytes(), [b'a'..=b'z' | b'#' | b'+']) {
                terms.used.push(word.into());
            }
        }
        terms
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NodeMatch<'a> {
    #[serde(flatten)]
    pub node: &'a DocumentBrief,
    match_kind: &'static str,
    score: f64,
    matched_terms: Vec<String>,
    anti_match_terms: Vec<String>,
    match_fields: Vec<&'static str>,
}

/// The words of each weighted field.
struct Bag([HashSet<String>; WEIGHTS.len()]);

impl Bag {
    fn of(node: &Node, wording: Wording) -> Self {
        Self(WEIGHTS.map(|(name, _)| words(node, name, wording)))
    }

    /// Sums `count` over the fields, each repeated by its weight.
    fn weighted(&self, count: impl Fn(&HashSet<String>) -> usize) -> f64 {
        let fields = self.0.iter().zip(WEIGHTS);
        fields.map(|(words, (_, weight))| count(words) as f64 * (2.0 * weight).round()).sum()
    }

    fn frequency(&self, term: &str) -> f64 {
        self.weighted(|words| words.contains(term).into())
    }

    fn length(&self) -> f64 {
        self.weighted(HashSet::len).max(1.0)
    }
}

fn words(node: &Node, field: &str, wording: Wording) -> HashSet<String> {
    Terms::of(&field_text(node, field), wording).used.into_iter().collect()
}

/// The words that were looked for, and the matches with the best first.
pub fn search<'a>(nodes: &'a [Node], query: &str) -> (Terms, Vec<NodeMatch<'a>>) {
    let attempt = |wording| {
        let terms = Terms::of(query, wording);
        let matches = rank(nodes, &terms.used, wording);
        (terms, matches)
    };
    Some(attempt(Wording::Strict))
        .filter(|it| !it.1.is_empty())
        .unwrap_or_else(|| attempt(Wording::Natural))
}

fn rank<'a>(nodes: &'a [Node], terms: &[String], wording: Wording) -> Vec<NodeMatch<'a>> {
    let bags: Vec<Bag> = nodes.iter().map(|node| Bag::of(node, wording)).collect();
    let mut terms: Vec<&str> = terms.iter().map(String::as_str).collect();
    terms.sort_unstable();
    let terms = || terms.iter().copied();
    let count = |bag: &Bag| Counts {
        frequencies: terms().map(|term| bag.frequency(term)).collect(),
        length: bag.length(),
    };
    let counts: Vec<Counts> = bags.iter().map(count).collect();
    let scores = BM25.scores(&counts.iter().collect::<Vec<_>>(), counts.len());
    let judge = |((node, bag), score): ((&'a Node, &Bag), f64)| {
        let matched_terms: Vec<_> =
            terms().filter(|term| bag.frequency(term) > 0.0).map(String::from).collect();
        matched_terms.first()?;
        let fields = || bag.0.iter().zip(WEIGHTS);
        let full = fields().filter(|(words, _)| terms().all(|term| words.contains(term)));
        let bonus: f64 = full.map(|(_, (_, weight))| 1.25 * weight).sum();
        let unwanted = words(node, "doNotUseFirstWhen", wording);
        let anti_match_terms: Vec<_> =
            terms().filter(|term| unwanted.contains(*term)).map(String::from).collect();
        let penalty = (1.0 - 0.15 * anti_match_terms.len() as f64).max(0.25);
        let score = (score + bonus) * penalty;
        let hit = fields().filter(|(words, _)| terms().any(|term| words.contains(term)));
        Some(NodeMatch {
            node: &node.brief,
            match_kind: "bm25_routing_match",
            score: (score * 1e4).round() / 1e4,
            matched_terms,
            anti_match_terms,
            match_fields: hit.map(|(_, (name, _))| name).collect(),
        })
    };
    let mut matches: Vec<NodeMatch> =
        nodes.iter().zip(&bags).zip(scores).filter_map(judge).collect();
    matches.sort_by(|a, b| {
        b.score.total_cmp(&a.score).then_with(|| a.node.folder.cmp(&b.node.folder))
    });
    matches
}

/// How clearly the best match stands out.
pub fn confidence(matches: &[NodeMatch]) -> &'static str {
    let Some(best) = matches.first().map(|best| best.score) else { return "none" };
    match best / matches.get(1).map_or(1.0, |second| second.score) {
        ratio if best >= 10.0 && ratio >= 1.5 => "high",
        ratio if best >= 5.0 || ratio >= 1.3 => "medium",
        _ => "low",
    }
}
