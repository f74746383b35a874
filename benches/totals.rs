//! `totals TREE` asks for the uses of 500 names, and holds each reply's totals to the count of `rg -ow` in the sources.
//!
//! The names are an even sample of the symbols. It needs rg.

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
    let (mut names, mut times, mut sums, mut unequal) =
        (Vec::new(), Vec::new(), [0; PARTS.len()], 0);
    for symbol in &symbols {
        let start = Instant::now();
        let reply = server.text(
            "cpp_callers",
            json!({"query": format!("{}:{}", symbol.relative_path, symbol.start_line)}),
        )?;
        let time = start.elapsed();
        // Several declarations may start on the line, so the reply says whose name it is about.
        let name = reply
            .split(": ")
            .next()
            .and_then(|it| it.rsplit("::").next())
            .unwrap_or_default()
            .to_owned();
        let balance =
            reply.lines().find_map(|line| line.split_once(" occurrence")?.1.split_once(": "));
        let Some((_, balance)) = balance.filter(|_| !names.contains(&name) && names.len() < NAMES)
        else {
            continue;
        };
        let mut total = 0;
        for (count, part) in balance.split(", ").filter_map(|it| it.split_once(' ')) {
            let count: usize = count.parse()?;
            sums[PARTS.iter().position(|it| *it == part).context("an unknown total")?] += count;
            total += count;
        }
        let expected = count_by_rg(sources.path(), &name)?;
        if total != expected {
            println!("{name}: {total}, and rg has {expected}");
            unequal += 1;
        }
        names.push(name);
        times.push(time);
    }
    println!("{} names, of which {unequal} have other totals than rg", names.len());
    PARTS.iter().zip(sums).for_each(|(part, sum)| println!("{sum} {part}"));
    println!("{HEADING}");
    print_spread("cpp_callers", &times);
    ensure!(unequal == 0, "the totals differ");
    Ok(())
}

fn count_by_rg(folder: &Path, word: &str) -> Result<usize> {
    let mut rg = Command::new("rg");
    rg.args([
        "-uuu",
        "--fixed-strings",
        "--word-regexp",
        "--only-matching",
        "--no-filename",
        "--regexp",
        word,
    ]);
    Ok(rg
        .arg(folder)
        .output()
        .context("cannot run rg")?
        .stdout
        .iter()
        .filter(|it| **it == b'\n')
        .count())
}
