//! `whole TREE` times all the uses of a name, the whole hierarchy of a class and all includers of a header, against `rg -w`.
//!
//! The names are drawn from the calls, the uses of `make_unique`, the base clauses and the includes of an even sample of the sources, so each comes as often as it is used.
//! One source is added to the tree for the length of the run, to be edited.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use regex::Regex;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use crate::measure::{HEADING, print_spread, timed};
use crate::project::{Indexed, Server};

/// The most files that spell a name of each band, and how many of its names are asked about.
const BANDS: [(usize, usize); 3] = [(100, 40), (2000, 20), (12_000, 10)];
const CLASSES: usize = 30;
const HEADERS: usize = 20;
const SAMPLED_FILES: usize = 400;

pub fn bench(tree: &Path) -> Result<()> {
    let mut unrelated =
        tempfile::Builder::new().prefix("unrelated").suffix(".cc").tempfile_in(tree)?;
    let (indexed, mut repeats) = (Indexed::new(tree)?, Vec::new());
    // It owns the watcher, so the timed servers do not check the whole tree first.
    let mut owner = indexed.serve_watching("lean")?;
    let (mut times, mut pages, mut passes, mut incomplete) =
        (BANDS.map(|_| Vec::new()), Vec::new(), Vec::new(), 0);
    let mut partial = 0;
    let mut ask = |owner: &mut Server, tool: &str, mut arguments: Value| -> Result<Duration> {
        let (mut server, mut reply) = (indexed.serve("lean")?, String::new());
        server.text("cpp_find", json!({"query": "main"}))?;
        let time = timed(|| server.text(tool, arguments.clone()).map(|text| reply = text))?;
        incomplete += usize::from(reply.contains("\nIncomplete"));
        partial += usize::from(reply.contains("\nNot followed"));
        if reply.contains("[cut:") {
            writeln!(unrelated, "int Unrelated{}() {{ return 1; }}", repeats.len())?;
            repeats.push(timed(|| server.text(tool, arguments.clone()))?);
            // Its memory shows what one server needs for all the large answers.
            owner.text(tool, arguments.clone())?;
            arguments["offset"] = 100.into();
            pages.push(timed(|| server.text(tool, arguments))?);
        }
        Ok(time)
    };
    for name in drawn(&indexed, r"(?:\.|->)(\w+)\(")? {
        let files =
            owner.text("cpp_grep", json!({"query": name, "word": true, "list": "files"}))?;
        let files: usize =
            files.split(' ').nth(3).and_then(|it| it.parse().ok()).context(files.clone())?;
        let band = BANDS
            .iter()
            .position(|(most, _)| files <= *most)
            .filter(|&it| times[it].len() < BANDS[it].1);
        let (Some(band), Some(place)) = (band, first_place(&mut owner, &name, "function")?) else {
            continue;
        };
        times[band].push(ask(&mut owner, "cpp_callers", json!({"query": place}))?);
        if passes.len() < 7 {
            let mut rg = Command::new("rg");
            rg.args(["--no-config", "-nw", &name, "."]).current_dir(tree).stdout(Stdio::null());
            passes.push(timed(|| Ok(rg.status()?))?);
        }
    }
    let mut constructors = Vec::new();
    for name in drawn(&indexed, r"make_unique<(?:\w+::)*(\w+)>")?.iter().take(CLASSES) {
        if let Some(place) = first_place(&mut owner, &format!("{name}::{name}"), "function")? {
            constructors.push(ask(&mut owner, "cpp_callers", json!({"query": place}))?);
        }
    }
    let mut hierarchies = Vec::new();
    for name in drawn(&indexed, r": public ([\w:]+) ")?.iter().take(CLASSES) {
        if let Some(place) = first_place(&mut owner, name, "class")? {
            hierarchies.push(ask(&mut owner, "cpp_hierarchy", json!({"query": place}))?);
        }
    }
    let mut includers = Vec::new();
    let headers = drawn(&indexed, r#"#include "([^"]+)""#)?;
    for header in headers.iter().filter(|it| tree.join(it).is_file()).take(HEADERS) {
        includers.push(ask(
            &mut owner,
            "cpp_deps",
            json!({"query": header, "direction": "in", "depth": 100}),
        )?);
    }
    println!("{HEADING}");
    let uses = BANDS.iter().map(|(most, _)| format!("uses, in up to {most} files")).zip(times);
    let others = [
        ("rg -w", passes),
        ("calls of a constructor", constructors),
        ("a hierarchy", hierarchies),
        ("all includers", includers),
        ("the next page", pages),
        ("again, after an edit", repeats),
    ];
    for (label, times) in
        uses.chain(others.map(|(label, times)| (label.into(), times))).filter(|it| !it.1.is_empty())
    {
        print_spread(&label, &times);
    }
    println!(
        "{incomplete} replies were incomplete and {partial} did not follow something; the largest server peaked at {}",
        owner.peak_memory()
    );
    Ok(())
}

/// From each sampled file, what the first group of one match of `form` holds. In no order.
fn drawn(indexed: &Indexed, form: &str) -> Result<Vec<String>> {
    let (files, form, mut names) = (indexed.files()?, Regex::new(form)?, Vec::new());
    for file in files.iter().step_by(files.len() / SAMPLED_FILES + 1) {
        let text =
            std::fs::read_to_string(indexed.tree.join(&file.relative_path)).unwrap_or_default();
        let found: Vec<_> = form.captures_iter(&text).collect();
        let draw = xxh3_64(file.relative_path.as_bytes()) as usize;
        names.extend(found.get(draw % found.len().max(1)).map(|it| (draw, it[1].to_owned())));
    }
    names.sort();
    Ok(names.into_iter().map(|(_, name)| name).collect())
}

/// The `path:line` of the best symbol of exactly that name.
fn first_place(server: &mut Server, name: &str, kind: &str) -> Result<Option<String>> {
    let reply = server.text("cpp_find", json!({"query": name, "kind": kind}))?;
    let place = Regex::new(r"^\d+ match(?:es)?(?: \[.*)?\n(?:There.*\n)?([^\s,]+).*\n (\d+)")?;
    Ok(place.captures(&reply).map(|found| format!("{}:{}", &found[1], &found[2])))
}
