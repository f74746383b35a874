//! `scale FILE TREE` shows how a build's time and memory grow: with a share of TREE, and with one
//! file made of copies of FILE.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::measure::run;
use crate::project::Indexed;

pub fn bench(file: &Path, tree: &Path) -> Result<()> {
    println!(
        "{:24}{:>12}{:>10}{:>10}{:>12}",
        "", "source, MB", "seconds", "peak, MB", "MB a second"
    );
    let whole = Indexed::new(tree)?;
    for step in [10, 3, 1] {
        build(&format!("every {step} of the files"), |folder| whole.copy_sources(folder, step))?;
    }
    let text = fs::read_to_string(file)?;
    for megabytes in [2, 6, 20, 60] {
        let copies = (0..megabytes * 1_000_000 / text.len())
            .map(|it| format!("namespace n{it} {{\n{text}\n}}\n"));
        build("one file", |folder| {
            Ok(fs::write(folder.join("long.cc"), copies.collect::<String>())?)
        })?;
    }
    Ok(())
}

fn build(label: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    fill(scratch.path())?;
    let indexed = Indexed { tree: scratch.path().into(), index: scratch.path().join(".index") };
    let (time, peak) = run(&mut indexed.command("build"))?;
    let (seconds, source) = (time.as_secs_f64(), indexed.read_sources()?.1 as f64 / 1e6);
    println!(
        "{label:24}{source:>12.0}{seconds:>10.2}{:>10}{:>12.1}",
        peak / 1_000_000,
        source / seconds
    );
    Ok(())
}
