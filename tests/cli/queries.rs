//! A project's own queries, from the flag or the configuration to the answers.

use serde_json::json;

use crate::sandbox::{Sandbox, eventually, repository, text};
use crate::server::{Process, Server};

const KNOB: &str = r#"((macro_call name: (_) @_macro arguments: (macro_arguments . (_) @name)) @function
    (#eq? @_macro "KNOB"))"#;

/// The first block of that language in the manual's walk-through.
fn from_manual(language: &str) -> &'static str {
    let after =
        include_str!("../../docs/queries.md").split_once(&format!("```{language}")).unwrap().1;
    after.split_once("```").unwrap().0
}

fn finds(sandbox: &Sandbox, name: &str) -> bool {
    text(&sandbox.output(&format!("find {name}")).stdout).starts_with("1 match\n")
}

#[test]
fn the_manuals_pattern_declares_a_variable() {
    let sandbox = Sandbox::new(&[
        ("settings.h", from_manual("cpp")),
        ("use.cc", "#include \"settings.h\"\nint Left() { return g_retries; }\n"),
        ("indexing/settings.scm", from_manual("scheme")),
    ]);
    assert!(sandbox.run("inspect settings.h").contains("macro_call"));
    assert!(!finds(&sandbox, "g_retries"));
    sandbox.write("indexer_config.json", from_manual("json"));
    assert!(finds(&sandbox, "g_retries"));
    assert!(sandbox.run("callers g_retries").starts_with("g_retries: 1 use\n"));
    sandbox.assert_equals_fresh_build("");
}

#[test]
fn a_declaration_by_pattern_is_served_after_a_save_under_the_watcher() {
    let sandbox =
        Sandbox::new(&[("a.h", "KNOB(first);\nDIAL(second);\n"), (".patterns/knob.scm", KNOB)]);
    sandbox.run("build --queries .patterns");
    let _watcher = Process::watcher(&sandbox, "");
    let mut server = Server::start(&sandbox, "");
    assert_eq!(server.find("first").len(), 1);
    sandbox.write("b.h", "namespace panel {\nKNOB(volume)\nint other;\n}\n");
    let found = server.json("find_symbol", json!({"query": "panel::volume"}));
    assert_eq!((&found[0]["relativePath"], &found[0]["startLine"]), (&json!("b.h"), &json!(2)));

    // The folder is hidden, and is watched all the same.
    sandbox.write(".patterns/knob.scm", KNOB.replace("KNOB", "DIAL"));
    assert_eq!(server.find("second").len(), 1);
    assert_eq!(server.json("find_symbol", json!({"query": "first", "exactOnly": true})), json!([]));
    sandbox.assert_equals_fresh_build("--queries .patterns");
}

#[test]
fn updates_and_hooks_use_the_remembered_folder() {
    let sandbox = Sandbox::new(&[("a.h", "KNOB(first);\nDIAL(second);\n")]);
    let folder = sandbox.outside("patterns");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("knob.scm"), KNOB).unwrap();
    assert!(sandbox.command("build --queries").arg(&folder).output().unwrap().status.success());
    let exported = || sandbox.run("export --kind symbols --output -");
    sandbox.write("b.h", "KNOB(third);\n");
    sandbox.run("update --changed-file b.h");
    assert!(exported().contains("\"first\"") && exported().contains("\"third\""));

    std::fs::write(folder.join("dial.scm"), KNOB.replace("KNOB", "DIAL")).unwrap();
    assert_eq!(sandbox.json("update --print-summary-json")["modified"], 2);
    assert!(exported().contains("\"second\""));
    sandbox.run("build");
    assert_eq!(exported(), "");
}

#[test]
fn a_pattern_says_what_kind_of_thing_a_call_declares() {
    let pattern = |name: &str, capture: &str, rest: &str| {
        format!(
            "((macro_call name: (_) @_m arguments: (macro_arguments . (_) @name . (_)? @type)) @{capture} (#match? @_m \"^{name}$\") {rest})\n"
        )
    };
    let patterns = [
        pattern("PROP", "function", "(#set! prefix \"get_\")"),
        pattern("PROP", "variable", "(#set! suffix \"_\")"),
        pattern("ERROR", "class", ""),
        pattern("CODE", "enumerator", ""),
        pattern("TASK", "function", ""),
        pattern("SPEC", "test", ""),
    ];
    let source = "struct Base { void Log(); };\nERROR(Timeout, Base)\nstruct Panel {\n  PROP(knob, Base*)\n};\n\
        enum Code { CODE(Busy) Last };\nTASK(Panel::Refresh) { knob_->Log(); }\nSPEC(\"it logs\") { Panel().get_knob()->Log(); }\n";
    let sandbox = Sandbox::new(&[("a.cc", source), ("q/own.scm", &patterns.concat())]);
    sandbox.run("build --queries q");
    assert!(finds(&sandbox, "Code::Busy"));
    assert!(sandbox.run("hierarchy Base").contains("Timeout"));
    let callers = sandbox.run("callers Base::Log");
    assert!(callers.starts_with("Base::Log: 2 call sites\n"), "{callers}");
    assert!(callers.contains("Panel::Refresh") && callers.contains("it logs"), "{callers}");
}

#[test]
fn a_copy_of_the_queries_gives_the_same_index_and_sees_real_names() {
    let sandbox = Sandbox::bakery();
    for file in std::fs::read_dir(repository().join("queries")).unwrap().flatten() {
        sandbox.write(
            &format!("q/{}", file.file_name().display()),
            std::fs::read(file.path()).unwrap(),
        );
    }
    let exported = || {
        ["symbols", "data", "calls"]
            .map(|kind| sandbox.run(&format!("export --kind {kind} --output -")))
    };
    sandbox.run("build");
    let built_in = exported();
    sandbox.run("build --queries q");
    assert_eq!(exported(), built_in);

    sandbox.write("new.h", "#define KEEP 1\n#define HIDE_ME 2\nvoid Run() { Run(); }\n");
    let narrowed = "((preproc_def name: (_) @name) @macro (#not-match? @name \"^HIDE_\"))";
    sandbox.edit("q/directives.scm", "(preproc_def name: (_) @name) @macro", narrowed);
    assert!(finds(&sandbox, "KEEP") && !finds(&sandbox, "HIDE_ME"));
    assert!(sandbox.run("callers Run --callees").contains("calls 1 function"));
    sandbox.write("q/body.scm", "(compound_statement) @block");
    assert!(sandbox.run("callers Run --callees").contains("calls 0 functions"));
}

#[test]
fn broken_queries_are_refused_or_reported() {
    let sandbox = Sandbox::new(&[("a.h", "KNOB(first);\nint plain;\n"), ("q/knob.scm", KNOB)]);
    sandbox.run("build --queries q");
    for (pattern, problem) in [
        ("; (macro_call) @function", "hold no pattern"),
        ("((macro_call) @function (#set! prefx \"g_\"))", "knob.scm:1: unknown setting prefx"),
        ("\n(no_such_node) @function", "knob.scm:2: NodeType error"),
        (
            "\n\n((macro_call) @function (#is-good? @function))",
            "knob.scm:3: unknown predicate #is-good?",
        ),
        ("\n((macro_call) @function (#match? @function \"(\"))", "knob.scm:2: Predicate error"),
    ] {
        sandbox.write("q/knob.scm", pattern);
        let refusal = sandbox.refusal("build --queries q", 1);
        assert!(refusal.contains(problem), "{refusal}");
        let miss = text(&sandbox.output("find first").stdout);
        assert!(miss.contains(problem) && miss.contains("the built-in queries are used"), "{miss}");
        assert!(finds(&sandbox, "plain"));
    }
    sandbox.write("q/knob.scm", KNOB);
    assert!(finds(&sandbox, "first"));
}

#[test]
fn a_configuration_cannot_name_queries_outside_the_root() {
    let sandbox = Sandbox::new(&[("a.h", "KNOB(first);\n")]);
    let folder = sandbox.outside("patterns");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("knob.scm"), KNOB).unwrap();
    sandbox.write("indexer_config.json", json!({"queries": folder}).to_string());
    assert!(
        text(&sandbox.output("build").stderr)
            .contains("queries must name a folder inside the root")
    );
    assert!(!finds(&sandbox, "first"));
}

#[test]
fn patterns_join_a_declaration_to_its_definition_and_name_a_tests_body() {
    let pattern = |name: &str, capture: &str, settings: &str| {
        format!(
            "((macro_call name: (_) @_m arguments: (_ . (_) @name)) @{capture} (#eq? @_m \"{name}\") {settings})\n"
        )
    };
    let patterns = [
        pattern("DECLARE", "variable", "(#set! storage \"extern\")"),
        pattern("DEFINE", "variable", ""),
        pattern("TEST_IMPL", "function", "(#set! prefix \"run_\")"),
        pattern("TEST_IMPL", "function", "(#set! prefix \"register_\")"),
    ];
    let sandbox = Sandbox::new(&[
        ("flags.h", "DECLARE(port);\n"),
        ("flags.cc", "#include \"flags.h\"\nDEFINE(port, 80);\n"),
        ("use.cc", "#include \"flags.h\"\nTEST_IMPL(connect) { return port; }\n"),
        ("q/own.scm", &patterns.concat()),
    ]);
    sandbox.run("build --queries q");
    assert!(finds(&sandbox, "port") && finds(&sandbox, "register_connect"));
    assert!(sandbox.run("callers flags.cc:2").contains("run_connect"));
}

#[test]
fn the_watcher_sees_an_outside_folder_come_back() {
    let sandbox = Sandbox::new(&[("a.h", "KNOB(first);\nDIAL(second);\n")]);
    let folder = sandbox.outside("patterns");
    let create = |pattern: &str| {
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join("own.scm"), pattern).unwrap();
    };
    create(KNOB);
    assert!(sandbox.command("build --queries").arg(&folder).output().unwrap().status.success());
    let _watcher = Process::watcher(&sandbox, "");
    std::fs::remove_dir_all(&folder).unwrap();
    eventually("the patterns are gone", || !finds(&sandbox, "first"));
    create(&KNOB.replace("KNOB", "DIAL"));
    eventually("the new patterns are used", || finds(&sandbox, "second"));
}
