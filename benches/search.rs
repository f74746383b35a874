//! `search TREE` times searches for rare pieces of the tree's own lines, and questions in plain words, beside a pass of rg.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

use crate::measure::{HEADING, print_spread, timed};
use crate::project::Indexed;

/// So many pieces of the tree's own lines are searched for, each of six or more characters and in at most 200 files.
const PIECES: usize = 200;
const MOST_HOLDERS: usize = 200;
const QUESTIONS: [&str; 10] = [
    "where are expired cookies deleted",
    "parse the content length header of a response",
    "Fix crash when a tab is closed during a drag",
    "which function checks that a certificate has not been revoked?",
    "convert a file path to a URL",
    "retry the download after the network changes",
    "draw the focus ring of a button in high contrast mode",
    "bookmark import",
    "get the value",
    "Don't show the password bubble if the user has never saved one for this site",
];

pub fn bench(tree: &Path) -> Result<()> {
    let indexed = Indexed::new(tree)?;
    let mut server = indexed.serve_watching("lean")?;
    let mut passes = Vec::new();
    let (mut literals, mut regexes) = (Vec::new(), Vec::new());
    for (number, piece) in pieces(&indexed)?.iter().enumerate() {
        if literals.len() == PIECES {
            break;
        }
        let reply = server.text("cpp_grep", json!({"query": piece, "list": "files"}))?;
        let holders: usize =
            reply.split(' ').nth(3).and_then(|it| it.parse().ok()).context(reply.clone())?;
        if holders > MOST_HOLDERS {
            continue;
        }
        literals.push(timed(|| server.text("cpp_grep", json!({"query": piece})))?);
        let source = format!(r"\w*{}\s*\S?", regex::escape(piece));
        regexes.push(timed(|| server.text("cpp_grep", json!({"query": source, "regex": true})))?);
        if number % 40 == 0 || passes.is_empty() {
            let start = Instant::now();
            let listed = Command::new("rg")
                .args(["--no-config", "-lF", "-e", piece, "."])
                .current_dir(tree)
                .output()?;
            passes.push(start.elapsed());
            let by_rg = listed.stdout.iter().filter(|&&byte| byte == b'\n').count();
            ensure!(by_rg <= holders, "{holders} files hold {piece}, and rg has {by_rg}");
        }
    }
    let ask = |question| timed(|| server.text("cpp_find", json!({"query": question})));
    let questions = QUESTIONS.map(ask).into_iter().collect::<Result<Vec<_>>>()?;
    println!("{HEADING}");
    print_spread("one pass of rg", &passes);
    print_spread("a rare piece of a line", &literals);
    print_spread("a regular expression around it", &regexes);
    print_spread("a question in plain words", &questions);
    Ok(())
}

/// From an even sample of the sources: 6 to 24 characters of a line, starting anywhere.
fn pieces(indexed: &Indexed) -> Result<Vec<String>> {
    let (files, mut pieces) = (indexed.files()?, Vec::new());
    for (number, file) in files.iter().step_by(files.len() / (3 * PIECES) + 1).enumerate() {
        let text =
            std::fs::read_to_string(indexed.tree.join(&file.relative_path)).unwrap_or_default();
        let (length, draw) = (6 + number % 19, xxh3_64(file.relative_path.as_bytes()) as usize);
        let lines: Vec<_> =
            text.lines().map(str::trim).filter(|it| it.len() >= length && it.is_ascii()).collect();
        let Some(line) = lines.get(draw % lines.len().max(1)) else { continue };
        pieces.push(line[(draw >> 32) % (line.len() - length + 1)..][..length].to_owned());
    }
    pieces.retain(|piece| !piece.trim().is_empty());
    pieces.sort_by_key(|piece| xxh3_64(piece.as_bytes()));
    Ok(pieces)
}
