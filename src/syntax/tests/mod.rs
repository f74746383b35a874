mod bodies;
mod coverage;
mod limits;
mod properties;
mod reference;
mod reparse;

use std::path::Path;

use proptest::test_runner::{Config, RngSeed};

use super::facts::{Facts, Kind, Lines};
use super::{MacroRules, Queries, Reader};

fn read(source: &str) -> Facts {
    Reader::new(Queries::built_in()).read(source, &MacroRules::default())
}

/// The name and text of each case at the top of the corpus.
fn corpus() -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus");
    let mut cases = Vec::new();
    for entry in std::fs::read_dir(&folder).unwrap() {
        if let Some(name) = entry.unwrap().file_name().to_str().unwrap().strip_suffix(".snap") {
            let decoded =
                crate::project::decode(std::fs::read(folder.join(name)).unwrap(), None).unwrap();
            cases.push((name.to_owned(), decoded.text));
        }
    }
    cases.sort();
    assert!(cases.len() > 60);
    cases
}

fn outline(facts: &Facts) -> Vec<(Kind, String, Lines)> {
    let rows = facts.declarations.iter();
    rows.map(|row| (row.kind, facts.qualified_name(row).into_owned(), row.lines)).collect()
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(20), failure_persistence: None, ..Config::default() }
}

/// What is spliced into a file to break it.
const FRAGMENTS: &[&str] = &[
    "{",
    "}",
    "(",
    ")",
    "[",
    "]",
    "<",
    ">",
    ";",
    ",",
    ":",
    "::",
    "=",
    "*",
    "~",
    "\"",
    "'",
    "/*",
    "\\\n",
    "\n",
    "é",
    "@end",
    "R\"x(",
    "\n#if A\n",
    "\n#else\n",
    "\n#endif\n",
    "\n#if 0\n",
    "\n#define ",
    "\n#include ",
    " template ",
    " template <",
    " operator ",
    " class ",
    " enum ",
    " typedef ",
    " using ",
    " namespace ",
    " friend ",
    " export ",
    " module ",
    " import ",
    " requires ",
    " try ",
    " public ",
    " extern \"C\" ",
    " MACRO ",
    " MACRO(",
    " TEST(a, b) ",
    " int added; ",
    "\nvoid added() {}\n",
];

/// At a place in the text: how many characters go, and which fragment comes.
type Mutation = (proptest::sample::Index, usize, Option<&'static str>);

fn mutation() -> impl proptest::strategy::Strategy<Value = Mutation> {
    use proptest::prelude::*;
    (
        any::<proptest::sample::Index>(),
        prop_oneof![Just(0), 0..4usize, 0..60usize],
        proptest::option::weighted(0.8, proptest::sample::select(FRAGMENTS)),
    )
}

fn mutate(text: &mut String, (place, removed, inserted): Mutation) {
    let start = text.floor_char_boundary(place.index(text.len() + 1));
    text.replace_range(
        start..text.floor_char_boundary(start + removed),
        inserted.unwrap_or_default(),
    );
}
