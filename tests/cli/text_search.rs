//! Indexed text search finds what a scan of every file does, whatever was updated since the build.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use regex::RegexBuilder;
use serde_json::json;

use crate::sandbox::{Sandbox, seeded};
use crate::server::Server;

const PIECES: &[&str] = &[
    "OvenDoor",
    "oven_door",
    "KILN",
    "\u{212A}iln",
    "Glaze",
    "glazed",
    "Étuve",
    "étuve",
    "0x1f2e3d",
    "123456",
    " ",
    " ",
    "  ",
    "\t",
    "\n",
    "\n",
    "\r\n",
    "(",
    ")",
    "::",
    "->",
    ";",
    "\"",
    "// ",
    "the ",
    "should never ",
    "ſhould ",
];
const FILES: &[&str] = &["a.cc", "b.h", "lib/c.cc", "notes.md", "lib/CMakeLists.txt", "lang/de.po"];

fn text() -> impl Strategy<Value = String> {
    prop::collection::vec(select(PIECES), 0..60).prop_map(|pieces| pieces.concat())
}

/// How the index learns of a step: by a hook, by a whole update, by the watcher, or not at all.
fn tell(sandbox: &Sandbox, how: usize, path: &str) {
    match how {
        0 => drop(sandbox.run(&format!("update --changed-file {path}"))),
        1 => drop(sandbox.run("update")),
        _ => {}
    }
}

/// Ways to ask for a piece of a line, each with a regular expression that means the same.
fn searches(piece: &str, other: &str) -> Vec<(serde_json::Value, String, bool)> {
    let (plain, other) = (regex::escape(piece), regex::escape(other));
    let (start, end) = piece.split_at(piece.floor_char_boundary(piece.len() / 2));
    let (start, end) = (regex::escape(start), regex::escape(end));
    let edges = if piece.is_ascii() { "?-u" } else { "?u" };
    let mut all = vec![
        (json!({"query": piece}), plain.clone(), false),
        (
            json!({"query": piece, "word": true}),
            format!(r"({edges}:\b{{start-half}}){plain}({edges}:\b{{end-half}})"),
            false,
        ),
    ];
    if piece.is_ascii() {
        all.push((
            json!({"query": piece.to_uppercase(), "ignoreCase": true}),
            format!("(?-u){plain}"),
            true,
        ));
    }
    for source in [
        format!("{plain}|{other}"),
        format!(r"{start}\w?{end}"),
        format!("({start})+(x|{end})"),
        plain,
    ] {
        for ignores_case in [false, true] {
            all.push((
                json!({"query": source, "regex": true, "ignoreCase": ignores_case}),
                source.clone(),
                ignores_case,
            ));
        }
    }
    all
}

fn assert_equals_scan(
    server: &mut Server,
    files: &BTreeMap<String, String>,
    piece: &str,
    other: &str,
) {
    for (mut arguments, source, ignores_case) in searches(piece, other) {
        let regex = RegexBuilder::new(&source).case_insensitive(ignores_case).build().unwrap();
        let count = |(path, text): (&String, &String)| {
            let lines = text.lines().filter(|line| regex.is_match(line)).count();
            (lines > 0).then(|| format!("{path}: {lines}"))
        };
        (arguments["list"], arguments["maxBytes"]) = ("counts".into(), 100_000.into());
        let reply = server.texts("cpp_grep", arguments.clone()).remove(0);
        let mut found: Vec<_> =
            reply.lines().skip(1).filter(|_| !reply.starts_with("No hit")).collect();
        found.sort();
        assert_eq!(found, files.iter().filter_map(count).collect::<Vec<_>>(), "{arguments}");
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn an_indexed_search_equals_a_scan(
        filler in prop::collection::vec(text(), 40),
        steps in prop::collection::vec((select(FILES), prop::option::weighted(0.8, text()), 0..3usize), 8),
        picks in prop::collection::vec((any::<Index>(), any::<Index>(), 3..20usize), 8),
        is_watched: bool,
    ) {
        // With so many sources, the build finds common grams.
        let mut files: BTreeMap<String, String> = filler.into_iter().enumerate().map(|(at, text)| (format!("old/f{at:02}.h"), text)).collect();
        let sandbox = Sandbox::new(&files.iter().map(|(path, text)| (&**path, &**text)).collect::<Vec<_>>());
        sandbox.run("build");
        let mut server = Server::start(&sandbox, if is_watched { "--tools lean" } else { "--tools lean --no-watch-index" });
        let mut other = "OvenDoor".to_owned();
        for ((path, text, how), (line, start, length)) in steps.into_iter().zip(picks) {
            match text {
                Some(text) => {
                    sandbox.write(path, &text);
                    files.insert(path.into(), text);
                }
                None if files.remove(path).is_some() => sandbox.remove(path),
                None => continue,
            }
            tell(&sandbox, how, path);
            let own = files.get(path).into_iter().chain(files.values().take(1));
            let lines: Vec<Vec<char>> = own.flat_map(|it| it.lines()).map(|it| it.chars().collect()).collect();
            let Some(line) = lines.get(line.index(lines.len().max(1))).filter(|it| !it.is_empty()) else { continue };
            let piece: String = line[start.index(line.len())..].iter().take(length).collect();
            if !piece.trim().is_empty() {
                assert_equals_scan(&mut server, &files, &piece, &other);
                other = piece;
            }
        }
    }
}

#[test]
fn so_many_updates_that_they_get_segments_change_no_answer() {
    let sandbox = Sandbox::new(&[("a.cc", "int a;")]);
    sandbox.run("build");
    for word in ["Lighthouse", "Breakwater"] {
        let mut files = BTreeMap::new();
        for number in 0..300 {
            let text =
                format!("// The {word}{number} of harbour {number}.\nvoid Guard{number}() {{}}\n");
            for path in [format!("s/{number:03}.cc"), format!("t/{number:03}.txt")] {
                sandbox.write(&path, &text);
                files.insert(path, text.clone());
            }
        }
        sandbox.run("update");
        let mut server = Server::start(&sandbox, "--tools lean");
        assert_equals_scan(&mut server, &files, "eakwater29", "Lighthouse17 of");
    }
    let ask = || {
        sandbox.command("find").arg("the lighthouse and the breakwater").output().unwrap().stdout
    };
    let updated = ask();
    assert!(crate::sandbox::text(&updated).contains("Not in the code: lighthouse."));
    sandbox.run("build");
    assert_eq!(updated, ask());
}
