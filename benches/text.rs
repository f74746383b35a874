//! `text TREE` times what must look at the whole tree against the usual programs, in turn: text search
//! against rg, and an update with nothing to do against GNU find.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::json;

use crate::measure::{percentile, run, timed};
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
    Ok(())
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
