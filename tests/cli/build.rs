use serde_json::{Value, json};

use crate::sandbox::{INDEX, Sandbox, repository, strings, text};

#[test]
fn a_build_reports_what_it_indexed() {
    let sandbox = Sandbox::bakery();
    let report = sandbox.json("build --print-summary-json");
    let counts = ["files", "symbols", "data", "diagnostics", "totalCodeLines"]
        .map(|key| report[key].as_u64().unwrap());
    assert_eq!(counts, [3, 15, 6, 0, 51]);
    for key in ["manifest", "sqliteIndex", "modulesJson", "diagnosticsJson"] {
        assert!(std::path::Path::new(report[key].as_str().unwrap()).is_file(), "{key}");
    }
    assert_eq!(sandbox.indexed(), ["include/tools/clamp.h", "src/oven.cc", "src/oven.h"]);
    assert_eq!(sandbox.read(&format!("{INDEX}/.gitignore")), "*\n");
    let output = sandbox.output("build");
    assert!(text(&output.stdout).starts_with("Built cpp.project_index.v1\nRoot: "));
    assert_eq!(text(&output.stderr), "", "no progress is drawn without a terminal");
    let databases = std::fs::read_dir(sandbox.root.join(INDEX))
        .unwrap()
        .filter(|entry| entry.as_ref().unwrap().path().extension() == Some("sqlite".as_ref()));
    assert_eq!(databases.count(), 1);
    assert!(sandbox.run("summary").contains("Symbols: 15\n"));
}

#[test]
fn exports_are_the_same_whatever_the_jobs() {
    let sandbox = Sandbox::new(&[]);
    let dumps = ["1", "4", "-3"].map(|jobs| {
        let mut build = sandbox.command(&format!("build --output-root index --jobs {jobs} --root"));
        assert!(build.arg(repository().join("corpus")).output().unwrap().status.success());
        sandbox.dump("--index-root index")
    });
    assert!(dumps[0].lines().count() > 500);
    assert!(dumps.iter().all(|dump| *dump == dumps[0]));
}

#[test]
fn an_export_is_sorted_and_has_unique_ids() {
    let sandbox = Sandbox::new(&[("db/db_impl.cc", "int b, a;\n#if X\nint a;\n#endif\n")]);
    sandbox.run("build");
    assert_eq!(
        sandbox.run("export --kind data --output new/rows.jsonl"),
        "Exported 3 data rows to new/rows.jsonl\n"
    );
    let rows: Value = sandbox
        .read("new/rows.jsonl")
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap())
        .collect();
    assert_eq!(strings(&rows, "name"), ["a", "a", "b"]);
    assert_eq!(strings(&rows, "startLine"), ["1", "3", "1"]);
    assert_eq!(rows[0]["fileId"], "f_6fdb755f590d9b01ecb89bd8");
    let ids: std::collections::HashSet<String> = strings(&rows, "dataId").into_iter().collect();
    assert_eq!(ids.len(), 3);
    assert!(ids.iter().all(|id| id.starts_with("d_") && id.len() <= 24));
}

#[test]
fn a_bad_file_gives_a_diagnostic_and_the_build_goes_on() {
    let sandbox = Sandbox::new(&[
        ("good.cc", "int good;"),
        ("broken.cc", "int kept;\nvoid f( {\n"),
        ("empty.cc", ""),
    ]);
    sandbox.write("binary.h", [0x7f, 0, 1, 2, 0, 0, 3, 0xff, 4]);
    std::fs::File::create(sandbox.root.join("huge.cc")).unwrap().set_len((64 << 20) + 1).unwrap();
    sandbox.run("build");
    assert_eq!(sandbox.indexed(), ["broken.cc", "empty.cc", "good.cc"]);
    let listed = sandbox.run("diagnostics");
    for expected in [
        "binary.h: file_index_failed: not indexed: it is binary",
        "limit of 64 MiB",
        "broken.cc:2-2: unmatched_brace",
    ] {
        assert!(listed.contains(expected), "{listed}");
    }
    assert!(sandbox.run("export --kind data --output -").contains("\"kept\""));
}

#[test]
fn a_wrong_path_or_flag_gives_one_line() {
    let sandbox = Sandbox::new(&[("a.cc", "")]);
    for (arguments, status, expected) in [
        ("build --root absent", 1, "absent does not exist"),
        ("build --root a.cc", 1, "not a folder"),
        ("build --output-root a.cc", 1, "is a file"),
        ("build --job 2", 2, "--jobs"),
        ("build --jobs many", 2, "whole number"),
        ("build --exclude-dir a/b", 2, "not a path"),
        ("export --kind calls2 --output x", 2, "symbols, data"),
        ("summary", 1, "run `cppidx build`"),
        ("update", 1, "run `cppidx build`"),
        ("file --file absent.cc", 1, "does not exist"),
        ("serve --project-root absent", 1, "does not exist"),
    ] {
        let message = sandbox.refusal(arguments, status);
        assert!(message.contains(expected), "{arguments}: {message}");
    }
    assert!(!sandbox.root.join(INDEX).exists());
}

#[test]
fn module_units_are_listed() {
    let sandbox = Sandbox::new(&[
        ("b.ixx", "export module b;"),
        ("b.cpp", "module b;"),
        ("a.cppm", "export module A:part;"),
    ]);
    assert_eq!(sandbox.json("build --print-summary-json")["modules"], 2);
    let modules: Value =
        serde_json::from_str(&sandbox.read(&format!("{INDEX}/modules.json"))).unwrap();
    let sizes: Vec<Value> = modules
        .as_object()
        .unwrap()
        .iter()
        .map(|(name, files)| json!([name, files.as_array().unwrap().len()]))
        .collect();
    assert_eq!(sizes, [json!(["A:part", 1]), json!(["b", 2])]);
}

#[test]
fn the_index_of_another_tree_is_not_overwritten_by_an_update() {
    let sandbox = Sandbox::new(&[("one/a.cc", "int a;"), ("two/b.cc", "int b;")]);
    sandbox.run("build --root one --output-root ../index");
    assert!(sandbox.refusal("update --root two --index-root ../index", 1).contains("is that of"));
    assert_eq!(sandbox.json("update --index-root ../index --print-summary-json")["unchanged"], 1);
}
