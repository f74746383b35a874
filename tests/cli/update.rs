use proptest::prelude::*;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, seeded};
use crate::server::{Process, Server};

fn changes(report: &Value) -> [u64; 4] {
    ["added", "modified", "deleted", "unchanged"].map(|key| report[key].as_u64().unwrap())
}

fn edited_bakery() -> Sandbox {
    let sandbox = Sandbox::bakery();
    sandbox.run("build");
    sandbox.write("new.cc", "int fresh;");
    sandbox.edit("src/oven.cc", "Reheat", "Rewarm");
    sandbox.remove("include");
    sandbox
}

#[test]
fn an_update_finds_additions_edits_and_deletions() {
    let sandbox = edited_bakery();
    let before = sandbox.dump("");
    let _busy = sandbox.lock("update");
    assert!(
        sandbox.run("update --dry-run").ends_with(
            "  + new.cc\n  * src/oven.cc\n  - include/tools/clamp.h\nDry run complete\n"
        )
    );
    assert_eq!(sandbox.dump(""), before);
    drop(_busy);
    let report = sandbox.json("update --print-summary-json --summary-json-file ../report.json");
    assert_eq!((changes(&report), &report["files"]), ([1, 1, 1, 1], &json!(3)));
    assert_eq!(serde_json::from_str::<Value>(&sandbox.read("../report.json")).unwrap(), report);
    assert_eq!(sandbox.indexed(), ["new.cc", "src/oven.cc", "src/oven.h"]);
    sandbox.assert_equals_fresh_build("");
    sandbox.write("new.cc", "int fresh;");
    assert_eq!(changes(&sandbox.json("update --print-summary-json")), [0, 0, 0, 3]);
    assert_eq!(changes(&sandbox.json("update --print-summary-json --force")), [0, 3, 0, 0]);
}

#[test]
fn an_update_can_be_confined_to_known_or_named_files() {
    assert_eq!(
        changes(&edited_bakery().json("update --print-summary-json --known-files-only")),
        [0, 1, 1, 1]
    );
    let sandbox = edited_bakery();
    sandbox.write("notes.txt", "");
    sandbox.write(".hidden/a.cc", "");
    let named = |path: &str| {
        changes(&sandbox.json(&format!("update --print-summary-json --changed-file {path}")))
    };
    assert_eq!(named("./new.cc"), [1, 0, 0, 0]);
    assert_eq!(named("include/tools/clamp.h"), [0, 0, 1, 0]);
    assert_eq!(named("notes.txt --changed-file .hidden/a.cc --changed-file absent.cc"), [0; 4]);
    assert_eq!(named(sandbox.root.join("src/oven.cc").to_str().unwrap()), [0, 1, 0, 0]);
    sandbox.assert_equals_fresh_build("");
    assert!(
        sandbox.refusal("update --changed-file ../a.cc", 1).contains("outside the project root")
    );
    sandbox.edit("src/oven.cc", "degrees > 0", "degrees > 10");
    assert_eq!(
        sandbox.json("update --print-summary-json --changed-file src/oven.cc")["structuralUnchanged"],
        true
    );
}

#[cfg(unix)]
#[test]
fn a_known_file_is_updated_without_git() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = edited_bakery();
    sandbox.git("init");
    sandbox.write("../bin/git", "#!/bin/sh\n: > git-ran\n");
    std::fs::set_permissions(sandbox.outside("bin/git"), std::fs::Permissions::from_mode(0o755))
        .unwrap();
    for (path, runs_git) in [("src/oven.cc", false), ("new.cc", true)] {
        let output = sandbox
            .command(&format!("update --changed-file {path}"))
            .env("PATH", sandbox.outside("bin"))
            .output()
            .unwrap();
        assert!(crate::sandbox::text(&output.stdout).contains(path));
        assert_eq!(sandbox.root.join("git-ran").exists(), runs_git, "{path}");
    }
}

#[test]
fn updates_keep_the_options_of_the_build() {
    let sandbox = Sandbox::new(&[("a.inc", "int a;"), ("gen/b.inc", "int b;"), ("c.cc", "int c;")]);
    sandbox.run("build --extensions inc --exclude-dir gen");
    sandbox.write("D.inc", "int d;");
    sandbox.run("update");
    assert_eq!(sandbox.indexed(), ["a.inc", "D.inc"]);
    sandbox.run("update --extensions inc cc --no-case-insensitive-paths");
    sandbox.run("update");
    sandbox.assert_equals_fresh_build(
        "--extensions inc cc --exclude-dir gen --no-case-insensitive-paths",
    );
}

#[test]
fn a_tree_that_is_copied_with_its_index_is_updated_in_its_new_place() {
    let sandbox = Sandbox::new(&[("old/a.cc", "int a;")]);
    sandbox.run("build --root old");
    sandbox.rename("old", "new");
    sandbox.write("new/b.cc", "int b;");
    assert_eq!(changes(&sandbox.json("update --root new --print-summary-json")), [1, 0, 0, 1]);
}

#[test]
fn words_are_found_after_many_files_were_updated() {
    let sandbox = Sandbox::new(&[]);
    sandbox.run("build");
    for (round, count) in [("first", 300), ("second", 280), ("third", 5)] {
        (0..count).for_each(|number| {
            sandbox.write(&format!("{number}.cc"), format!("// {round}_{number} {round}"))
        });
        sandbox.run("update");
    }
    let mut server = Server::start(&sandbox, "");
    let mut count = |word: &str| {
        server.json("search_source", json!({"query": word, "wholeWord": true, "limit": 1000}))["returnedMatches"].clone()
    };
    assert_eq!(
        ["first", "second", "third", "FIRST_299", "first_0"].map(&mut count),
        [20, 275, 5, 1, 0]
    );
}

#[test]
fn the_hook_updates_the_file_that_an_event_names() {
    let sandbox = edited_bakery();
    sandbox.hook("", &json!({"cwd": sandbox.root.join("src"), "tool_input": {"file_path": "oven.cc", "extra": 1}}).to_string());
    sandbox.hook(
        "",
        &json!({"cwd": "/", "tool_input": {"file_path": sandbox.root.join("new.cc")}}).to_string(),
    );
    sandbox.hook("--root .", r#"{"tool_input": {"file_path": "include/tools/clamp.h"}}"#);
    sandbox.assert_equals_fresh_build("");
    for input in [
        "",
        "not json",
        "[]",
        "{}",
        r#"{"tool_input": 3}"#,
        r#"{"tool_input": {"file_path": "../outside.cc"}}"#,
    ] {
        sandbox.hook("", input);
    }
    sandbox.hook("--root absent", r#"{"tool_input": {"file_path": "new.cc"}}"#);
    assert!(sandbox.output("hook --no-such-flag").status.success());
}

#[test]
fn a_hook_leaves_its_file_to_whoever_is_writing() {
    let sandbox = edited_bakery();
    let busy = sandbox.lock("update");
    sandbox.hook("", r#"{"tool_input": {"file_path": "new.cc"}}"#);
    assert!(!sandbox.dump("").contains("fresh"));
    drop(busy);
    sandbox.run("update --changed-file src/oven.h");
    assert!(sandbox.dump("").contains("fresh"));
}

const FOLDERS: [&str; 5] = ["a", "b", "a/deep", "b/gen", "out"];
const NAMES: [&str; 4] = ["one.cc", "two.h", "One.cc", "three.inc"];
const TEXTS: [&str; 7] = [
    "namespace n { struct S { int x; void f(); }; }\n",
    "void n::S::f() {}\nint x;\n",
    "export module m;\nint x, X;\n",
    "int value locked_by(mutex);\n",
    "void broken( {\n",
    "\0\u{1}\u{2}\u{3}",
    "",
];
const SETTINGS: [(&str, &str); 5] = [
    (".gitignore", "gen/\n*.h\n"),
    (".gitignore", ""),
    ("indexer_config.json", r#"{"addExtensions": ["inc"], "ignoreMacros": ["locked_by"]}"#),
    ("indexer_config.json", r#"{"addExcludeDirs": ["deep"]}"#),
    ("indexer_config.json", "{}"),
];

#[derive(Debug, Clone)]
enum Step {
    Write(String, String),
    SaveByRename(String, String),
    Move(String, String),
    Remove(String),
    Track(String),
}

fn step() -> impl Strategy<Value = Step> {
    use prop::sample::select;
    let folder = || select(&FOLDERS[..]).prop_map(str::to_owned);
    let file =
        || (folder(), select(&NAMES[..])).prop_map(|(folder, name)| format!("{folder}/{name}"));
    let text = || prop::collection::vec(select(&TEXTS[..]), 1..3).prop_map(|texts| texts.concat());
    prop_oneof![
        6 => (file(), text()).prop_map(|(file, text)| Step::Write(file, text)),
        2 => (file(), text()).prop_map(|(file, text)| Step::SaveByRename(file, text)),
        2 => (select(&["", "a/", "b/"][..]), select(&SETTINGS[..])).prop_map(|(folder, (name, text))| Step::Write(format!("{folder}{name}"), text.into())),
        2 => (file(), file()).prop_map(|(from, to)| Step::Move(from, to)),
        3 => (folder(), folder()).prop_map(|(from, to)| Step::Move(from, to)),
        2 => prop_oneof![file(), folder()].prop_map(Step::Remove),
        1 => file().prop_map(Step::Track),
    ]
}

impl Step {
    /// Does nothing where the tree does not allow it. Returns the paths that it may have changed.
    fn apply(&self, sandbox: &Sandbox) -> Vec<&str> {
        match self {
            Self::Write(path, text) => sandbox.write(path, text),
            Self::SaveByRename(path, text) => {
                sandbox.write(&format!("{path}.tmp"), text);
                sandbox.rename(&format!("{path}.tmp"), path);
            }
            Self::Move(from, to) => {
                drop(std::fs::rename(sandbox.root.join(from), sandbox.root.join(to)))
            }
            Self::Remove(path) if sandbox.root.join(path).exists() => sandbox.remove(path),
            Self::Track(path) if sandbox.root.join(path).exists() => {
                sandbox.git(&format!("add -f {path}"))
            }
            _ => {}
        }
        match self {
            Self::Move(from, to) => vec![from, to],
            Self::Write(path, _)
            | Self::SaveByRename(path, _)
            | Self::Remove(path)
            | Self::Track(path) => vec![path],
        }
    }
}

proptest! {
    #![proptest_config(seeded(45))]

    #[test]
    fn any_history_ends_equal_to_a_fresh_build(
        way in prop::sample::select(&["update", "named", "watcher"][..]),
        rounds in prop::collection::vec(prop::collection::vec(step(), 1..9), 3..7),
    ) {
        let sandbox = Sandbox::new(&[]);
        sandbox.git("init");
        sandbox.run("build");
        let _watcher = (way == "watcher").then(|| Process::watcher(&sandbox, "--debounce 0"));
        for steps in rounds {
            let paths: String = steps.iter().flat_map(|step| step.apply(&sandbox)).map(|path| format!(" --changed-file {path}")).collect();
            match way {
                "update" => drop(sandbox.run("update")),
                "named" => drop(sandbox.run(&format!("update {paths}"))),
                _ => {}
            }
            sandbox.assert_equals_fresh_build("");
        }
    }
}

#[cfg(unix)]
#[test]
fn a_changed_file_may_be_named_through_a_link() {
    let sandbox = Sandbox::bakery();
    std::os::unix::fs::symlink("src", sandbox.root.join("link")).unwrap();
    sandbox.run("build");
    sandbox.edit("src/oven.cc", "Reheat", "Rewarm");
    sandbox.run("update --changed-file link/oven.cc");
    sandbox.assert_equals_fresh_build("");
}
