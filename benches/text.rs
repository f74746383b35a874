//! `text TREE` times what must look at the whole tree against the usual programs, in turn: text search
//! and questions in plain words against rg, and an update with nothing to do against GNU find.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

use crate::measure::{HEADING, percentile, print_spread, run, timed};
use crate::project::Indexed;

const ROUNDS: usize = 3;
const WORDS: usize = 12;
/// Each is in thousands of the files of a large tree.
const COMMON: [&str; 3] = ["size", "Init", "Reset"];
/// With rg's flags. The short ones must read every file.
const OTHERS: [(&str, &str); 8] = [
    ("-F", "e"),
    ("-Fi", "zqx"),
    ("-e", r"[a-z]{3}\d{9}_"),
    ("-F", "ansportSecurityPers"),
    ("-Fi", "should never ever"),
    ("-F", "->*&"),
    ("-e", r"class \w+Persister\b"),
    ("-e", r"(Start|Stop)[A-Z]\w*Watchdog\("),
];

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
    indexed.read_sources()?;
    println!("{:44}{:>10}{:>10}{:>8}", "median milliseconds", "cppidx", "peer", "ratio");
    compare(
        "update against find",
        || Ok(run(&mut indexed.command("update"))?.0),
        || {
            Ok(run(Command::new("find")
                .arg("-H")
                .arg(tree)
                .args(["-type", "f", "-printf", "%s %T@\n"]))?
            .0)
        },
    )?;

    let mut names: Vec<String> =
        indexed.sample(WORDS)?.into_iter().map(|it| it.short_name).collect();
    names.retain(|name| name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_'));
    names.extend(COMMON.map(String::from));
    let mut server = indexed.serve_watching("lean")?;
    for (flag, query) in names.iter().map(|name| ("-Fw", name.as_str())).chain(OTHERS) {
        let arguments = json!({"query": query, "word": flag == "-Fw", "ignoreCase": flag == "-Fi", "regex": flag == "-e"});
        let mut rg = Command::new("rg");
        rg.args(["--no-config", "-n", "-tc", "-tcpp"]).current_dir(tree).stdout(Stdio::null());
        rg.args((flag != "-e").then_some(flag)).args(["-e", query, "."]);
        compare(
            &format!("{flag} {query:.38}"),
            || timed(|| server.text("cpp_grep", arguments.clone())),
            || {
                timed(|| {
                    ensure!(matches!(rg.status()?.code(), Some(0 | 1)), "rg failed");
                    Ok(())
                })
            },
        )?;
    }

    let mut passes = Vec::new();
    let (mut literals, mut regexes) = (Vec::new(), Vec::new());
    for (number, piece) in pieces(&indexed)?.iter().enumerate() {
        let reply = server.text("cpp_grep", json!({"query": piece, "list": "files"}))?;
        let holders: usize =
            reply.split(' ').nth(3).and_then(|it| it.parse().ok()).context(reply.clone())?;
        if holders > MOST_HOLDERS || literals.len() == PIECES {
            continue;
        }
        literals.push(timed(|| server.text("cpp_grep", json!({"query": piece})))?);
        let source = format!(r"\w*{}\s*\S?", regex::escape(piece));
        regexes.push(timed(|| server.text("cpp_grep", json!({"query": source, "regex": true})))?);
        if number % 20 == 0 || passes.is_empty() {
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
    pieces.sort_by_key(|piece| xxh3_64(piece.as_bytes()));
    Ok(pieces)
}

fn compare(
    label: &str,
    mut ours: impl FnMut() -> Result<Duration>,
    mut theirs: impl FnMut() -> Result<Duration>,
) -> Result<()> {
    let rounds: Result<(Vec<_>, Vec<_>)> = (0..ROUNDS).map(|_| Ok((ours()?, theirs()?))).collect();
    let [ours, theirs] = <[_; 2]>::from(rounds?).map(|it| percentile(it, 0.5).as_secs_f64() * 1e3);
    println!("{label:44}{ours:>10.1}{theirs:>10.1}{:>8.3}", ours / theirs);
    Ok(())
}
