//! What the targets in `fuzz/` run. Each takes any bytes, and panics if a promise is broken.

use std::path::PathBuf;
use std::sync::LazyLock;

use serde_json::Value;

use crate::index::{Choice, Project, Session, Sessions, Sweeping};
use crate::markdown::Document;
use crate::navigate::hunks;
use crate::project::{BuildOptions, RelativePath, Root, Settings};
use crate::syntax::corpus::{expectations, invariants};
use crate::syntax::text::comments;
use crate::tools::Toolset;

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace('\r', "\n")
}

pub fn prescan(bytes: &[u8]) {
    invariants::of_prescan(&text(bytes));
}

pub fn extract(bytes: &[u8]) {
    invariants::of_extraction(&text(bytes));
}

pub fn body(bytes: &[u8]) {
    invariants::of_bodies(&text(bytes));
}

/// Decoding, and the files other than C++.
pub fn decode(bytes: &[u8]) {
    Settings::new(&BuildOptions::default()).configured(bytes.into(), &mut |_, _| {});
    let legacy = [None, Some(encoding_rs::SHIFT_JIS)][bytes.len() % 2];
    let Ok(decoded) = crate::project::decode(bytes.into(), legacy) else { return };
    let text = decoded.text;
    assert!(!text.contains('\r'));
    for name in ["README.md", "AGENTS.md", "TOPOLOGY.md"] {
        Document::read(name, &text);
    }
    expectations::unmet(&text, &Default::default());
    let count = text.lines().count() as u32;
    let found = [comments::header(&text, 20), comments::leading(&text, count.max(1), 1, 20)];
    assert!(found.into_iter().flatten().all(|lines| lines.end_line <= count));
    assert!(RelativePath::parse(&text).is_none_or(|path| path.parts().all(|part| part != "..")));

    let (before, after) = text.split_at(text.floor_char_boundary(text.len() / 2));
    let changes = hunks(before, after, 2);
    let marked = |mark| changes.iter().flat_map(|hunk| hunk.marked(mark)).count();
    assert_eq!(before.lines().count() + marked('+'), after.lines().count() + marked('-'));
}

/// A tool's name, then each argument as a line end, `@`, its name, a space and its value. This
/// reaches the readers of names, signatures, globs, regular expressions and stack traces.
pub fn question(bytes: &[u8]) {
    static SESSIONS: LazyLock<Sessions> = LazyLock::new(|| small_project().expect("a project"));
    let text = String::from_utf8_lossy(bytes);
    let mut parts = text.split("\n@");
    let Some(tool) = Toolset::All.find(&SESSIONS.home, parts.next().unwrap_or_default()) else {
        return;
    };
    let argument = |(name, value): (&str, &str)| {
        (name.into(), serde_json::from_str(value).unwrap_or_else(|_| Value::from(value)))
    };
    let arguments = parts.filter_map(|part| part.split_once(' ')).map(argument).collect();
    let outcome = tool.call(&SESSIONS, &arguments);
    assert!(outcome.fingerprint.is_some(), "{:?}", outcome.texts);
    assert!(outcome.texts[0].len() <= 200_000);
}

/// One folder for all runs, since a fuzzer is never told that it ends.
fn small_project() -> anyhow::Result<Sessions> {
    let root = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/calls");
    let project =
        Project::new(Root::open(&root)?, Some(&PathBuf::from(env!("OUT_DIR")).join("index")), 1)?;
    project.build(&BuildOptions::default(), &Default::default())?;
    let session = Session::new(project, Sweeping::Never, Default::default());
    Ok(Sessions::new(session, Choice::Askers, None))
}

#[test]
fn what_the_fuzzers_start_from_and_what_they_found_passes() {
    let targets = [
        ("prescan", prescan as fn(&[u8])),
        ("extract", extract),
        ("body", body),
        ("decode", decode),
        ("question", question),
    ];
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("fuzz/cases");
    let cases: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(cases.len() >= targets.len());
    for case in cases {
        println!("{}", case.display());
        let (_, run) = targets.iter().find(|(name, _)| case.extension().unwrap() == *name).unwrap();
        run(&std::fs::read(case).unwrap());
    }
}
