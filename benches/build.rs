//! `build TREE` times a full build against Universal Ctags, in turn.
//!
//! `CTAGS` names the ctags program, and `ROUNDS` how often each runs.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::measure::{percentile, run};
use crate::project::Indexed;

const CTAGS_FLAGS: [&str; 5] =
    ["-R", "--languages=C,C++", "--kinds-C++=+p", "--kinds-C=+p", "--fields=+neKZS"];

pub fn bench(tree: &Path) -> Result<()> {
    let rounds = std::env::var("ROUNDS").map_or(Ok(5), |rounds| rounds.parse::<usize>())?.max(1);
    let program = std::env::var_os("CTAGS").unwrap_or("ctags".into());
    let scratch = tempfile::tempdir()?;
    let (indexed, tags) = (Indexed::place(tree)?, scratch.path().join("tags"));
    let (index, build) = (&indexed.index, || run(&mut indexed.command("build")));
    let tag =
        || run(Command::new(&program).args(CTAGS_FLAGS).arg("-f").arg(&tags).current_dir(tree));

    // Brings the sources into the page cache, for both alike.
    Indexed::new(tree)?;
    let (files, source_bytes) = indexed.read_sources()?;
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..rounds {
        std::fs::remove_dir_all(index)?;
        ours.push(build()?);
        theirs.push(tag().context("set CTAGS to the path of Universal Ctags")?);
    }

    let index_bytes =
        std::fs::read_dir(index)?.map(|entry| Ok(entry?.metadata()?.len())).sum::<Result<u64>>()?;
    let (ours, theirs) = (figures(ours, index_bytes), figures(theirs, tags.metadata()?.len()));
    println!(
        "{}: {files} files, {:.1} MB; median of {rounds} rounds",
        tree.display(),
        megabytes(source_bytes)
    );
    println!("{:16}{:>10}{:>10}{:>10}", "", "cppidx", "ctags", "ratio");
    for ((label, ours), theirs) in
        ["wall time, s", "peak memory, MB", "index size, MB"].iter().zip(ours).zip(theirs)
    {
        println!("{label:16}{ours:>10.2}{theirs:>10.2}{:>10.2}", ours / theirs);
    }
    println!(
        "{:16}{:>10.2}{:>10.2}",
        "index / source",
        ours[2] / megabytes(source_bytes),
        theirs[2] / megabytes(source_bytes)
    );
    Ok(())
}

fn figures(runs: Vec<(Duration, u64)>, index_bytes: u64) -> [f64; 3] {
    let (times, peaks): (Vec<_>, Vec<_>) = runs.into_iter().unzip();
    [
        percentile(times, 0.5).as_secs_f64(),
        megabytes(peaks.into_iter().max().unwrap_or(0)),
        megabytes(index_bytes),
    ]
}

fn megabytes(bytes: u64) -> f64 {
    bytes as f64 / 1e6
}
