//! What is derived from other files stays equal to a fresh build, whatever changes.

use proptest::prelude::*;
use serde_json::json;

use crate::sandbox::{Sandbox, seeded};
use crate::server::{Process, Server};

const HEADERS: &[&str] = &["a/make.h", "b/make.h", "a/deep/via.h", "inner.h"];
const DEFINITIONS: &[&str] = &[
    "#define MAKE(name) int name;\n",
    "#define MAKE(name) void get_##name();\n",
    "#define MAKE(name) INNER(name)\n",
    "#define INNER(name) struct name##_t {};\n",
    "#define INNER(name) enum name {};\n",
    "#ifdef WIDE\n#define MAKE(name) long wide_##name;\n#else\n#define MAKE(name) char name;\n#endif\n",
    "#define WIDE 1\n",
    "#define OPEN namespace SPACE {\n#define CLOSE }\n",
    "#define SPACE north\n",
    "#define make_small(name) short name;\n",
    "#define Shared_API\n",
    "#undef MAKE\n",
    "#include \"make.h\"\n",
    "#include \"inner.h\"\n",
    "#include \"deep/via.h\"\n",
];
const USERS: &[&str] = &["a/use.cc", "b/use.cc", "other.cc", "a/host.h"];
const USES: &[&str] = &[
    "#include \"make.h\"\nMAKE(first)\n",
    "#include \"via.h\"\nMAKE(second)\nmake_small(third)\n",
    "#include \"inner.h\"\nOPEN\nint inside;\nCLOSE\n",
    "#include \"via.h\"\nclass Shared_API GPS {};\nnamespace SPACE { int named; }\n",
    "#define ITEM(name) k##name,\nenum Listed {\n#include \"items.def\"\n};\n",
    "OPEN\n#define ITEM(name) MAKE(name)\n#include \"items.def\"\nCLOSE\n",
    "#define ITEM(name) 1,\nint table[] = {\n#include \"items.def\"\n};\n",
    "#define MAKE(name) int own_##name;\n#include \"use.cc\"\n",
    "FLAGGED(fourth)\n",
];
const LISTS: &[&str] = &["a/items.def", "b/items.def", "gen/make.h"];
const ITEMS: &[&str] = &[
    "ITEM(One)\n",
    "ITEM(Two)\n",
    "#ifdef WIDE\nITEM(Three)\n#endif\n",
    "#define MAKE(name) int generated_##name;\n",
];
const FLAGS: &[&str] =
    &["", "-Ia", "-Ib -DWIDE", "-Igen -Ia/deep", "-include inner.h", "-DFLAGGED(x)=int\\ x;"];
const CONFIGURATIONS: &[&str] = &[
    "{}",
    r#"{"defines": ["WIDE"]}"#,
    r#"{"includePaths": ["b"]}"#,
    r#"{"macros": ["INNER(name) int described_##name;"]}"#,
];

/// A path with its new text, or with none to remove it.
fn step() -> impl Strategy<Value = (&'static str, Option<String>)> {
    use prop::sample::select;
    let text = |pieces: &'static [&str]| {
        prop::collection::vec(select(pieces), 1..4).prop_map(|all| Some(all.concat()))
    };
    let commands = prop::collection::vec(select(FLAGS), 2).prop_map(|flags| {
        let entry = |(file, flags)| json!({"directory": ".", "file": file, "command": format!("cc {flags} -c {file}")});
        Some(json!(["a/use.cc", "b/use.cc"].into_iter().zip(flags).map(entry).collect::<Vec<_>>()).to_string())
    });
    prop_oneof![
        8 => (select(HEADERS), text(DEFINITIONS)),
        5 => (select(USERS), text(USES)),
        3 => (select(LISTS), text(ITEMS)),
        2 => (Just("compile_commands.json"), commands),
        1 => (Just("indexer_config.json"), select(CONFIGURATIONS).prop_map(|it| Some(it.into()))),
        2 => (select([HEADERS, USERS, LISTS, &["compile_commands.json"]].concat()), Just(None)),
    ]
}

fn apply(sandbox: &Sandbox, (path, text): &(&str, Option<String>)) {
    match text {
        Some(text) => sandbox.write(path, text),
        None => drop(std::fs::remove_file(sandbox.root.join(path))),
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_edits_to_macros_lists_and_build_settings_end_equal_to_a_fresh_build(
        way in prop::sample::select(&["update", "named", "each", "watcher"][..]),
        start in prop::collection::vec(step(), 8..20),
        rounds in prop::collection::vec(prop::collection::vec(step(), 1..4), 4..9),
    ) {
        let sandbox = Sandbox::new(&[(".gitignore", "gen/\n")]);
        sandbox.git("init");
        start.iter().for_each(|step| apply(&sandbox, step));
        sandbox.run("build");
        let _watcher = (way == "watcher").then(|| Process::watcher(&sandbox, "--debounce 0"));
        for steps in rounds {
            for step in &steps {
                apply(&sandbox, step);
                if way == "each" {
                    sandbox.run(&format!("update --changed-file {}", step.0));
                }
            }
            match way {
                "update" => drop(sandbox.run("update")),
                "named" => drop(sandbox.run(&steps.iter().fold("update".into(), |all: String, it| all + " --changed-file " + it.0))),
                _ => {}
            }
            sandbox.assert_equals_fresh_build("");
        }
    }
}

fn with_users_of_a_macro(count: usize) -> Sandbox {
    let sandbox = Sandbox::new(&[("make.h", "#define MAKE(name) int old_##name;\n")]);
    (0..count).for_each(|it| {
        sandbox.write(&format!("use{it}.cc"), format!("#include \"make.h\"\nMAKE(n{it})\n"))
    });
    sandbox.run("build");
    sandbox.edit("make.h", "old_", "new_");
    sandbox
}

#[test]
fn a_server_forgets_a_huge_file_whose_macro_has_changed() {
    let calls: String = (0..2500).map(|it| format!("MAKE(n{it})\n")).collect();
    let huge = format!("#include \"make.h\"\n{calls}");
    let sandbox =
        Sandbox::new(&[("make.h", "#define MAKE(name) void old_##name();\n"), ("huge.cc", &huge)]);
    sandbox.run("build");
    let mut server = Server::start(&sandbox, "--tools classic");
    assert_eq!(server.find("old_n2499").len(), 1);
    sandbox.edit("make.h", "old_", "new_");
    assert_eq!((server.find("new_n2499").len(), server.find("old_n2499").len()), (1, 0));
}

#[test]
fn a_hook_leaves_many_users_of_a_macro_to_the_next_question() {
    let sandbox = with_users_of_a_macro(300);
    let report = sandbox.json("update --changed-file make.h --print-summary-json");
    assert_eq!(report["modified"], 1);
    // The first of the names with a prefix is stored whole.
    let is_stored = |prefix: &str| {
        let database = std::fs::read_dir(sandbox.index_file(""))
            .unwrap()
            .map(|it| it.unwrap().path())
            .find(|it| it.extension().is_some_and(|it| it == "sqlite"));
        let count = "SELECT count(*) FROM names WHERE instr(block, CAST(? AS BLOB))";
        rusqlite::Connection::open(database.unwrap())
            .unwrap()
            .query_row(count, [prefix], |row| row.get::<_, u32>(0))
            .unwrap()
            > 0
    };
    assert!(is_stored("old_n") && !is_stored("new_n"));
    assert!(sandbox.run("find new_n299").contains("use299.cc"));
    assert!(is_stored("new_n") && !is_stored("old_n"));
}

#[test]
fn the_answer_is_right_while_the_index_cannot_be_written() {
    for is_noted in [false, true] {
        let sandbox = with_users_of_a_macro(60);
        if is_noted {
            sandbox.run("update --changed-file make.h");
        }
        let _busy = sandbox.lock("update");
        assert!(sandbox.run("find new_n7").contains("use7.cc"));
        assert!(!sandbox.output("show old_n7").status.success());
    }
}

#[test]
fn a_declaration_keeps_its_id_when_a_macro_gives_it_a_namespace() {
    let sandbox = Sandbox::new(&[("buoy.h", "OPEN\nstruct Buoy { void Blink(); };\nCLOSE\n")]);
    let ids = || {
        sandbox.run("update");
        let rows = sandbox.run("export --kind symbols --output -");
        let own = rows
            .lines()
            .map(|it| serde_json::from_str::<serde_json::Value>(it).unwrap())
            .filter(|it| it["startLine"] == 2 && it["type"] != "macro");
        own.map(|it| (it["symbolId"].to_string(), it["qualifiedName"].to_string()))
            .unzip::<_, _, Vec<_>, Vec<_>>()
    };
    sandbox.run("build");
    let (before, _) = ids();
    sandbox.write("open.h", "#define OPEN namespace north {\n#define CLOSE }\n");
    assert_eq!(ids(), (before, vec![r#""north::Buoy""#.into(), r#""north::Buoy::Blink""#.into()]));
}
