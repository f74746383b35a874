//! `totals TREE` asks for the uses of 500 names, and holds each reply's totals to the count of `rg -ow` in the sources.
//!
//! The names are an even sample of the symbols. It needs rg.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::measure::{HEADING, print_spread};
use crate::project::Indexed;

const NAMES: usize = 500;
/// Constructors and operators have no totals, and a name is asked once.
const SAMPLES: usize = 2 * NAMES;
const PARTS: [&str; 7] =
    ["declared", "used", "possible", "of overrides", "other", "in text", "unchecked"];

pub fn bench(tree: &Path) -> Result<()> {
    let indexed = Indexed::new(tree)?;
    let sources = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    indexed.copy_sources(sources.path(), 1)?;
    let mut symbols = indexed.sample(SAMPLES)?;
    symbols.sort_by_key(|it| xxhash_rust::xxh3::xxh3_64(it.symbol_id.as_bytes()));
    let mut server = indexed.serve_watching("lean")?;
    let (mut totals, mut times, mut sums) = (BTreeMap::new(), Vec::new(), [0; PARTS.len()]);
    for symbol in &symbols {
        if totals.len() == NAMES {
            break;
        }
        let (start, query) =
            (Instant::now(), format!("{}:{}", symbol.relative_path, symbol.start_line));
        let reply = server.text("cpp_callers", json!({"query": query}))?;
        times.push(start.elapsed());
        // Several declarations may start on the line, so the reply says whose name it is about.
        let name =
            reply.split(": ").next().and_then(|it| it.rsplit("::").next()).unwrap_or_default();
        let balance =
            reply.lines().find_map(|line| line.split_once(" occurrence")?.1.split_once(": "));
        let Some((_, balance)) = balance.filter(|_| !totals.contains_key(name)) else { continue };
        for (count, part) in balance.split(", ").filter_map(|it| it.split_once(' ')) {
            let count: usize = count.parse()?;
            sums[PARTS.iter().position(|it| *it == part).context("an unknown total")?] += count;
            *totals.entry(name.to_owned()).or_insert(0) += count;
        }
    }
    let expected = counts_by_rg(sources.path(), totals.keys())?;
    let unequal: Vec<_> =
        totals.iter().filter(|&(name, total)| expected.get(name) != Some(total)).collect();
    for (name, total) in &unequal {
        println!("{name}: {total}, and rg has {}", expected.get(*name).unwrap_or(&0));
    }
    println!("{} names, of which {} have other totals than rg", totals.len(), unequal.len());
    PARTS.iter().zip(sums).for_each(|(part, sum)| println!("{sum} {part}"));
    println!("{HEADING}");
    print_spread(&format!("{} questions", times.len()), &times);
    ensure!(unequal.is_empty(), "the totals differ");
    Ok(())
}

fn counts_by_rg<'a>(
    folder: &Path,
    words: impl Iterator<Item = &'a String>,
) -> Result<BTreeMap<String, usize>> {
    let mut rg = Command::new("rg");
    rg.args(["-uuu", "--fixed-strings", "--word-regexp", "--only-matching", "--no-filename"]);
    let found = rg
        .args(words.map(|word| format!("--regexp={word}")))
        .arg(folder)
        .output()
        .context("cannot run rg")?;
    let mut counts = BTreeMap::new();
    String::from_utf8_lossy(&found.stdout)
        .lines()
        .for_each(|word| *counts.entry(word.to_owned()).or_insert(0) += 1);
    Ok(counts)
}
