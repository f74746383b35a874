//! What the index and a server keep between questions never changes an answer.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use crate::sandbox::{Sandbox, seeded, text};
use crate::server::Server;

/// Each changes some answer, or nothing. Most leave the includes alone, so that answers may be kept. No text removes the file.
const EDITS: &[(&str, &str)] = &[
    ("shop.h", "#include \"oven.h\"\nOven* Lit();\n"),
    ("shop.h", "#include \"oven.h\"\nKiln* Lit();\n"),
    ("shop.h", "#include \"oven.h\"\nOVEN* Lit();\n"),
    ("shop.h", "Unknown* Lit();\n"),
    ("extra.cc", "#include \"oven.h\"\nvoid Extra() {}\n"),
    ("extra.cc", "#include \"oven.h\"\nvoid Extra(Oven oven) { oven.Heat(); }\n"),
    ("extra.cc", "#include \"oven.h\"\nstruct Stove : Oven { void Heat() override; };\n"),
    ("extra.cc", "#include \"oven.h\"\nvoid Extra() { struct Local : Oven {}; }\n"),
    ("extra.cc", "#include \"oven.h\"\nusing Range = Oven;\nstruct Hob : Range {};\n"),
    (
        "extra.cc",
        "#include \"oven.h\"\n#define DO(it, verb) it.verb##at()\nvoid Extra(Oven oven) { DO(oven, He); }\n",
    ),
    ("extra.cc", ""),
    ("far.h", "int Far();\n"),
    ("far.h", "\nint Farther();\n"),
    ("far.h", "#define OVEN Oven\n"),
    ("far.h", "typedef struct Kiln Unknown;\n"),
    ("f1/shop.h", "#include \"oven.h\"\nKiln* Lit();\n"),
    ("f1/shop.h", ""),
    ("parts/door.h", "#include \"oven.h\"\n"),
    ("parts/door.h", ""),
    ("notes.txt", "Heat\n"),
    ("notes.txt", "Lit\n"),
];

/// A tool with its query, and further arguments.
type Question = (&'static str, &'static str, &'static [(&'static str, &'static str)]);

const QUESTIONS: &[Question] = &[
    ("callers", "Oven::Heat", &[]),
    ("callers", "Oven::Heat", &[("offset", "50")]),
    ("callers", "Kiln::Heat", &[]),
    ("hierarchy", "Oven", &[]),
    ("hierarchy", "Oven::Heat", &[]),
    ("deps", "oven.h", &[("direction", "in"), ("depth", "100")]),
];

fn bakery() -> Sandbox {
    let oven = "struct Oven { virtual void Heat(); };\nstruct Kiln { void Heat(); };\nvoid Dry(Kiln kiln) { kiln.Heat(); }\n";
    let hinge = ("hinge.cc", "#include <door.h>\nint hinge;\n");
    let sandbox = Sandbox::new(&[("oven.h", oven), hinge, EDITS[0], EDITS[4], EDITS[11]]);
    for number in 0..30 {
        let idle = "  Sweep(floor, 1);\n".repeat(20);
        let caller = format!(
            "#include \"shop.h\"\nvoid Bake{number}() {{\n  auto oven = Lit();\n{idle}  oven->Heat();\n}}\n"
        );
        sandbox.write(&format!("f{}/{number}.cc", number % 3), caller);
    }
    sandbox.run("build");
    sandbox
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn a_server_gives_the_answers_of_a_new_process_on_a_new_index(edits in prop::collection::vec(select(EDITS), 10)) {
        let sandbox = bakery();
        let mut server = Server::start(&sandbox, "--tools lean --root .");
        for (path, contents) in edits {
            sandbox.write(path, contents);
            if contents.is_empty() {
                sandbox.remove(path);
            }
            sandbox.run("build --output-root ../fresh");
            for (tool, query, more) in QUESTIONS {
                let (mut arguments, mut command) = (json!({"query": query}), format!("{tool} {query} --index-root ../fresh"));
                for (name, value) in *more {
                    arguments[name] = json!(value);
                    command += &format!(" --{name} {value}");
                }
                let served = server.texts(&format!("cpp_{tool}"), arguments);
                assert_eq!(served[0], text(&sandbox.output(&command).stdout).trim_end());
            }
        }
    }
}

#[test]
fn includes_that_a_server_loaded_at_its_start_give_way_to_the_sources() {
    for flags in ["", "--no-watch-index", "--no-warm-up"] {
        let sandbox = Sandbox::new(&[("fuel.h", "int fuel;\n"), ("a.cc", "#include \"fuel.h\"\n")]);
        sandbox.run("build");
        sandbox.write("a.cc", "int cold;\n");
        sandbox.write("b.cc", "#include \"fuel.h\"\n");
        let mut server = Server::start(&sandbox, &format!("--tools lean --root . {flags}"));
        let users =
            server.texts("cpp_deps", json!({"query": "fuel.h", "direction": "in"})).concat();
        assert!(users.contains("b.cc") && !users.contains("a.cc"), "{flags}: {users}");
    }
}

#[test]
fn a_search_that_was_cut_goes_on_when_it_is_asked_again() {
    let sandbox = Sandbox::new(&[("oven.h", "void Heat();\n")]);
    for number in 0..16_010 {
        sandbox.write(&format!("f{}/{number}.cc", number % 20), "// Heat\n");
    }
    sandbox.write("a.cc", "#include \"oven.h\"\nvoid First() { Heat(); }\n");
    sandbox.write("z.cc", "#include \"oven.h\"\nvoid Last() { Heat(); }\n");
    sandbox.run("build");
    let mut server = Server::start(&sandbox, "--tools lean --root .");
    let mut ask = |offset: usize| {
        server.texts("cpp_callers", json!({"query": "Heat", "offset": offset})).concat()
    };
    let mut cut = ask(0);
    // Nothing is kept until the watcher has begun.
    crate::sandbox::eventually("a search that can go on", || {
        cut.contains("13 of 16013 files were fully searched. Ask again to go on.") || {
            cut = ask(0);
            false
        }
    });
    assert!(cut.starts_with("Heat: 1 call site") && cut.contains("13 unchecked"), "{cut}");
    assert!(ask(1).starts_with("Heat: 1 call site"));
    let whole = ask(0);
    assert!(whole.starts_with("Heat: 2 call sites") && !whole.contains("Incomplete"), "{whole}");
    assert!(whole.contains("16013 occurrences: 1 declared, 2 used, 16010 in text"), "{whole}");
}

#[test]
fn includers_follow_a_change_of_the_include_paths_and_a_new_link() {
    let sandbox = Sandbox::new(&[
        ("gas/fuel.h", "int gas;\n"),
        ("wood/fuel.h", "int wood;\n"),
        ("a.cc", "#include <fuel.h>\n"),
    ]);
    let users =
        |header: &str| sandbox.run(&format!("deps {header} --direction in")).contains("a.cc");
    assert_eq!([users("gas/fuel.h"), users("wood/fuel.h")], [true, true]);
    sandbox.write("indexer_config.json", r#"{"includePaths": ["wood"]}"#);
    assert_eq!([users("gas/fuel.h"), users("wood/fuel.h")], [false, true]);
    #[cfg(unix)]
    {
        sandbox.write("a.cc", "#include \"stove/fuel.h\"\n");
        assert!(!users("gas/fuel.h"));
        std::os::unix::fs::symlink("gas", sandbox.root.join("stove")).unwrap();
        assert!(users("gas/fuel.h"));
    }
}

#[test]
fn an_index_that_has_had_many_updates_stays_near_the_size_of_a_new_one() {
    let sandbox = Sandbox::new(&[]);
    let write = |numbers: std::ops::Range<usize>, round: usize| {
        for number in numbers {
            let function =
                |it| format!("int Step{round}x{number}x{it}(int load) {{ return load + {it}; }}\n");
            sandbox
                .write(&format!("{}.cc", number % 1200), (0..20).map(function).collect::<String>());
        }
    };
    let size = || {
        let files = std::fs::read_dir(sandbox.index_file("")).unwrap();
        files.map(|it| it.unwrap().metadata().unwrap().len()).sum::<u64>()
    };
    write(0..1200, 0);
    sandbox.run("build");
    let new = size();
    for round in 1..=8 {
        write(round * 300..round * 300 + 300, round);
        sandbox.run("update");
        assert!(size() * 2 < new * 3, "{} against {new} in round {round}", size());
    }
}
