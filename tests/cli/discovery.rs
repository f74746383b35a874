use crate::sandbox::{Sandbox, text};

fn indexed(sandbox: &Sandbox, flags: &str) -> Vec<String> {
    sandbox.run(&format!("build {flags}"));
    sandbox.indexed()
}

fn empty_files(paths: &str) -> Sandbox {
    Sandbox::new(&paths.split_whitespace().map(|path| (path, "")).collect::<Vec<_>>())
}

#[test]
fn flags_choose_extensions_and_folders() {
    let sandbox = empty_files("a.CPP b.inl c.txt .hidden/d.cc Gen/e.cc f.inc");
    assert_eq!(indexed(&sandbox, ""), ["a.CPP", "b.inl", "Gen/e.cc"]);
    assert_eq!(indexed(&sandbox, "--exclude-dir x,gen"), ["a.CPP", "b.inl"]);
    assert_eq!(
        indexed(&sandbox, "--extensions cc --extensions .inc,txt cpp"),
        ["a.CPP", "c.txt", "f.inc"]
    );
    assert!(
        sandbox.json("build --list-defaults")["extensions"]
            .as_array()
            .unwrap()
            .contains(&".cuh".into())
    );
}

#[test]
fn outside_git_a_built_in_name_hides_only_build_output() {
    let sandbox =
        empty_files("build/kept.cc out/Default/build.ninja out/made.cc x64/a.obj x64/b.cc");
    assert_eq!(indexed(&sandbox, ""), ["build/kept.cc"]);
    assert_eq!(
        sandbox.run("diagnostics --skipped"),
        "Skipped: 2\n  build_output: 2\nout: build_output\nx64: build_output\n"
    );
}

#[test]
fn git_hides_what_it_ignores_but_nothing_that_it_tracks() {
    let sandbox = empty_files(
        "a.cc a.gen.cc gen/forced.cc gen/made.cc out/tracked.cc out/made.cc sub/keep.gen.cc private.cc",
    );
    sandbox.write(".gitignore", "*.gen.cc\ngen/\n");
    sandbox.write("sub/.gitignore", "!keep.gen.cc\n");
    assert_eq!(indexed(&sandbox, "").len(), 8, "without a work tree nothing is ignored");
    sandbox.git("init");
    sandbox.write(".git/info/exclude", "private.cc\n");
    sandbox.git("add -f gen/forced.cc out/tracked.cc");
    assert_eq!(
        indexed(&sandbox, ""),
        ["a.cc", "gen/forced.cc", "out/tracked.cc", "sub/keep.gen.cc"]
    );
    assert_eq!(indexed(&sandbox, "--git-ignore --no-git-ignore").len(), 7);
    assert_eq!(
        sandbox.json("build --root gen --print-summary-json")["files"],
        2,
        "an ignored root is taken as it is"
    );
    sandbox.write("gen/indexer_config.json", r#"{"useGitIgnore": false}"#);
    assert_eq!(
        indexed(&sandbox, ""),
        ["a.cc", "gen/forced.cc", "gen/made.cc", "out/tracked.cc", "sub/keep.gen.cc"]
    );
}

#[test]
fn a_nested_repository_follows_its_own_rules() {
    let sandbox = empty_files("inner/a.gen.cc inner/b.cc");
    sandbox.write(".gitignore", "*.gen.cc\n");
    sandbox.write("inner/.gitignore", "b.cc\n");
    sandbox.git("init");
    sandbox.git("init inner");
    assert_eq!(indexed(&sandbox, ""), ["inner/a.gen.cc"]);
}

#[cfg(unix)]
#[test]
fn no_program_that_a_repository_names_is_run() {
    let sandbox = empty_files("out/a.cc");
    sandbox.git("init");
    sandbox.git("add out");
    sandbox.write(".git/config", sandbox.read(".git/config") + "[core]\nfsmonitor = touch ran #\n");
    assert_eq!(indexed(&sandbox, ""), ["out/a.cc"]);
    assert!(!sandbox.root.join("ran").exists());
}

#[test]
fn a_configuration_file_holds_for_its_folder_and_below() {
    let sandbox =
        empty_files("a.inc a.cc lib/b.inc lib/b.cc lib/deep/c.inc lib/skip/d.inc skip/e.cc");
    sandbox.write("lib/indexer_config.json", "\u{FEFF}{ // why\n\"addExtensions\": \"inc, x\", \"removeExtensions\": [\".CC\"], \"addExcludeDirs\": [\"skip\",], }");
    assert_eq!(indexed(&sandbox, ""), ["a.cc", "lib/b.inc", "lib/deep/c.inc", "skip/e.cc"]);
    sandbox.write("indexer_config.json", r#"{"excludeDirs": []}"#);
    assert!(
        indexed(&sandbox, "--exclude-dir skip").contains(&"skip/e.cc".into()),
        "the file beats the flag"
    );
}

#[test]
fn a_broken_configuration_file_is_reported_with_its_line() {
    let sandbox = empty_files("a.cc");
    for (config, expected) in [
        ("{\n\"extensions\": [\"h\"],\n?\n}", "indexer_config.json:3: "),
        ("{\n\"useGitIgnore\": 3}", "indexer_config.json:2: useGitIgnore must be true or false"),
        ("{\"encoding\": \"klingon\"}", "indexer_config.json:1: encoding must name a code page"),
    ] {
        sandbox.write("indexer_config.json", config);
        let warning = text(&sandbox.output("build").stderr);
        assert!(warning.contains(expected), "{warning}");
        assert_eq!(sandbox.indexed(), ["a.cc"]);
    }
}

#[test]
fn extensionless_headers_are_judged_by_their_start() {
    let sandbox = Sandbox::new(&[
        ("Core", "/* A header. */\n#include \"core.h\"\n"),
        ("vector", "namespace std\n{\n[[nodiscard]] int f();\ntemplate <class T> struct v;\n}\n"),
        ("script", "#!/bin/sh\n#include <x>\n#define A\n"),
        ("Dockerfile", "FROM base\n#define A\n#include <x>\n"),
        ("NOTES", "using this library is easy\n"),
    ]);
    assert_eq!(indexed(&sandbox, ""), [""; 0]);
    assert_eq!(indexed(&sandbox, "--include-extensionless-headers"), ["Core", "vector"]);
}

#[cfg(target_os = "linux")]
#[test]
fn odd_names_links_and_pipes_do_no_harm() {
    use std::os::unix::ffi::OsStrExt;
    let sandbox = Sandbox::new(&[
        ("Case.h", "int upper;"),
        ("case.h", "int lower;"),
        ("it's \u{1b}[31m é.cc", "void f( {"),
    ]);
    std::fs::write(sandbox.outside("secret.cc"), "int secret;").unwrap();
    std::os::unix::fs::symlink(sandbox.outside("secret.cc"), sandbox.root.join("link.cc")).unwrap();
    std::os::unix::fs::symlink(".", sandbox.root.join("loop")).unwrap();
    std::fs::write(sandbox.root.join(std::ffi::OsStr::from_bytes(b"bad\xff.cc")), "").unwrap();
    assert!(sandbox.program("mkfifo").arg("pipe.cc").status().unwrap().success());
    assert_eq!(indexed(&sandbox, "").len(), 3);
    assert!(
        sandbox
            .run("diagnostics --skipped")
            .contains("  name_not_unicode: 1\n  not_a_regular_file: 1\n  symbolic_link: 2\n")
    );
    assert!(sandbox.run("diagnostics").contains("it's \\u{1b}[31m é.cc"));

    let mut server = crate::server::Server::start(&sandbox, "");
    for name in ["upper", "lower"] {
        let file =
            server.json("find_data", serde_json::json!({"query": name}))[0]["fileId"].clone();
        assert!(
            server
                .read("read_range", serde_json::json!({"file": file, "line": 1}))
                .1
                .contains(name)
        );
    }
}

#[cfg(unix)]
#[test]
fn ignore_files_are_read_as_git_reads_them() {
    let sandbox = Sandbox::new(&[
        (".gitignore", "{a,b}.cc\n"),
        ("a.cc", ""),
        ("{a,b}.cc", ""),
        ("sub/c.cc", ""),
        ("rules", "*.cc"),
    ]);
    std::os::unix::fs::symlink("../rules", sandbox.root.join("sub/.gitignore")).unwrap();
    sandbox.git("init");
    sandbox.run("build");
    assert_eq!(sandbox.indexed(), ["a.cc", "sub/c.cc"]);
}

#[test]
fn a_path_among_the_excluded_names_is_reported() {
    let settings = r#"{"addExcludeDirs": ["src/old", "./gen/"]}"#;
    let files = [("indexer_config.json", settings), ("src/old/a.cc", ""), ("gen/b.cc", "")];
    let sandbox = Sandbox::new(&files);
    let notices = text(&sandbox.output("build").stderr);
    assert!(notices.contains("src/old, which is ignored; give a folder's name"), "{notices}");
    assert_eq!(sandbox.indexed(), ["src/old/a.cc"]);
}

#[test]
fn a_work_tree_without_git_is_indexed_with_a_notice() {
    let sandbox = Sandbox::new(&[("a.cc", "")]);
    sandbox.git("init -q");
    let notices = text(&sandbox.command("build").env("PATH", "").output().unwrap().stderr);
    assert!(notices.contains("what git ignores is not skipped"), "{notices}");
    assert_eq!(sandbox.indexed(), ["a.cc"]);
}
