//! What a question sees straight after a save.

use serde_json::json;

use crate::sandbox::{Sandbox, eventually, strings};
use crate::server::{Process, Server};

/// Moves a function and changes its body without changing the file's size, and adds a new one.
fn save_and_ask(sandbox: &Sandbox, servers: &mut [Server], rounds: usize) {
    let id = servers[0].symbol_id("Clamp");
    for round in 0..rounds {
        let (above, below) = ("\n".repeat(round % 7), "\n".repeat(6 - round % 7));
        let function = format!("inline int Clamp(int degrees) {{ return {round:04}; }}");
        sandbox.write(
            "include/tools/clamp.h",
            format!("{above}{function}\n{below}void added{round:04}();\n"),
        );
        // Each server is the first to ask in turn.
        servers.rotate_left(1);
        for server in &mut *servers {
            assert_eq!(server.find(&format!("added{round:04}")), ["include/tools/clamp.h:8"]);
            assert_eq!(
                server.read("read_symbol", json!({"symbolId": id})).1,
                format!("{:04}: {function}", round % 7 + 1)
            );
        }
    }
}

#[test]
fn a_save_is_seen_at_once_by_the_watching_server_and_by_another() {
    let sandbox = Sandbox::bakery();
    // With so long a debounce, only the barrier can bring the changes in.
    let mut servers = [0, 1].map(|_| Server::start(&sandbox, "--watch-debounce 600"));
    save_and_ask(&sandbox, &mut servers, 1000);
    assert!(servers.iter().any(|server| server.process.log().contains("1 modified (1 by edit)")));
}

#[test]
fn a_save_is_seen_at_once_without_a_watcher() {
    let sandbox = Sandbox::bakery();
    save_and_ask(&sandbox, &mut [Server::start(&sandbox, "--no-watch-index")], 1000);
}

#[test]
fn a_save_is_seen_while_a_build_holds_the_index() {
    let sandbox = Sandbox::bakery();
    let _watcher = Process::watcher(&sandbox, "");
    let mut servers = [Server::start(&sandbox, "")];
    let busy = [sandbox.lock("update"), sandbox.lock("build")];
    save_and_ask(&sandbox, &mut servers, 10);
    sandbox.remove("src/oven.cc");
    sandbox.write("new.cc", "void Reheat(); // rare_word\n");
    let server = &mut servers[0];
    assert_eq!(server.find("Reheat"), ["new.cc:1"]);
    assert_eq!(
        strings(&server.json("find_files", json!({"pattern": "*.cc"})), "relativePath"),
        ["new.cc"]
    );
    assert_eq!(
        server.json("search_source", json!({"query": "rare_word", "wholeWord": true}))["returnedMatches"],
        1
    );
    drop(busy);
    sandbox.assert_equals_fresh_build("");
}

#[test]
fn a_mentioned_file_is_checked_even_if_the_watcher_misses_its_change() {
    let sandbox = Sandbox::bakery();
    let mut server = Server::start(&sandbox, "");
    let id = server.symbol_id("Clamp");
    // A write through another name gives no event in the project.
    std::fs::hard_link(sandbox.root.join("include/tools/clamp.h"), sandbox.outside("other.h"))
        .unwrap();
    server.find("Clamp");
    std::fs::write(sandbox.outside("other.h"), "\n\ninline int Clamp(int degrees) {}\n").unwrap();
    assert_eq!(
        server.read("read_symbol", json!({"symbolId": id})).1,
        "0003: inline int Clamp(int degrees) {}"
    );
    sandbox.assert_equals_fresh_build("");
}

#[test]
fn ids_survive_edits_and_never_move_to_another_declaration() {
    let sandbox = Sandbox::bakery();
    let mut server = Server::start(&sandbox, "");
    let overload =
        server.json("find_symbol", json!({"query": "Heat", "file": "src/oven.h"}))[0]["symbolId"]
            .clone();
    let (class, field) = (
        server.symbol_id("bakery::Oven"),
        server.json("find_data", json!({"query": "level_"}))[0]["dataId"].clone(),
    );
    sandbox.edit("src/oven.h", "  Oven();", "  Oven();\n  void Heat();");
    sandbox.edit("src/oven.h", "level_ = 0", "level_ = 20");
    sandbox.edit("src/oven.h", "class Oven", "class Oven : Base");
    assert_eq!(
        server.read("read_symbol", json!({"symbolId": overload})).1,
        "0015:   void Heat(int degrees);"
    );
    assert_eq!(server.read("read_data", json!({"dataId": field})).1, "0023:   int level_ = 20;");
    assert_eq!(server.json("read_symbol", json!({"symbolId": class}))["endLine"], 24);
    sandbox.edit("src/oven.h", "void Heat(int degrees);", "");
    assert!(
        server.error("read_symbol", json!({"symbolId": overload})).starts_with("Symbol not found")
    );
}

#[test]
fn fingerprints_follow_what_is_served() {
    let sandbox = Sandbox::bakery();
    let mut server = Server::start(&sandbox, "");
    let (state, id) = (server.fingerprint(), server.symbol_id("Reheat"));
    let data = server.json("find_data", json!({"query": "level_"}))[0]["dataId"].clone();
    let items = json!([
        {"kind": "file", "file": "src/oven.cc", "fingerprint": server.json("get_file_fingerprint", json!({"file": "src/oven.cc"}))["fingerprint"]},
        {"kind": "symbol", "id": id, "fingerprint": server.json("get_symbol_fingerprint", json!({"symbolId": id}))["fingerprint"]},
        {"kind": "data", "dataId": data, "fingerprint": server.json("get_data_fingerprint", json!({"dataId": data}))["fingerprint"]},
        {"kind": "file", "id": "absent.cc"},
    ]);
    let matching = |server: &mut Server| {
        strings(
            &server.json("validate_fingerprints", json!({"items": items}))["items"],
            "matchesPrevious",
        )
    };
    assert_eq!(matching(&mut server), ["true", "true", "true", "null"]);
    sandbox.run("update --force");
    sandbox.run("build");
    assert_eq!(server.json("get_index_fingerprint", json!({}))["projectFingerprint"], state);

    sandbox.edit("src/oven.cc", "level + 1", "level + 2");
    let reload = server.json("reload_index_cache", json!({"reason": "test"}));
    assert_eq!(
        (&reload["stateFingerprintBefore"], &reload["stateFingerprintAfter"]),
        (&state, &server.fingerprint())
    );
    assert_ne!(server.fingerprint(), state);
    assert_eq!(matching(&mut server), ["false", "false", "true", "null"]);
    assert_eq!(
        server.json("get_file_fingerprint", json!({"file": "no.cc"})),
        json!({"kind": "file", "file": "no.cc", "indexed": false, "valid": false})
    );
    assert!(
        server
            .error("validate_fingerprints", json!({"items": [{"kind": "symbol"}]}))
            .contains("needs symbolId")
    );
}

#[test]
fn servers_a_watcher_hooks_and_builds_share_one_index() {
    let sandbox = Sandbox::bakery();
    sandbox.run("build");
    let watcher = Process::watcher(&sandbox, "");
    let logs = std::thread::scope(|scope| {
        let sandbox = &sandbox;
        let ask = |number: usize| {
            scope.spawn(move || {
                let mut server = Server::start(sandbox, "");
                for round in 0..60 {
                    sandbox
                        .write(&format!("server{number}.cc"), format!("void s{number}_{round}();"));
                    assert_eq!(
                        server.find(&format!("s{number}_{round}")),
                        [format!("server{number}.cc:1")]
                    );
                    assert_eq!(server.find("Reheat"), ["src/oven.cc:17"]);
                }
                server.process.log()
            })
        };
        let servers = [0, 1, 2, 3].map(ask);
        scope.spawn(|| (0..5).for_each(|_| drop(sandbox.run("build"))));
        for round in 0..40 {
            sandbox.write("hooked.cc", format!("int hooked{round};"));
            sandbox.hook("--verbose", r#"{"tool_input": {"file_path": "hooked.cc"}}"#);
        }
        servers.map(|server| server.join().unwrap()).concat()
    });
    sandbox.assert_equals_fresh_build("");
    let log = logs + &watcher.log();
    assert!(
        log.lines().all(|line| line.contains("updated: ") || line.contains("watching")),
        "{log}"
    );
}

#[test]
fn another_server_takes_over_the_watcher() {
    let sandbox = Sandbox::bakery();
    let watcher = Process::watcher(&sandbox, "");
    let mut server = Server::start(&sandbox, "");
    server.find("Clamp");
    drop(watcher);
    sandbox.write("later.cc", "void later();");
    eventually("the server updated the index unasked", || server.process.log().contains("1 added"));
    assert!(sandbox.refusal("watch", 1).contains("another process is watching"));
}

#[test]
fn an_unnamed_enum_keeps_its_id_when_another_comes_before_it() {
    let sandbox = Sandbox::new(&[("a.h", "enum { Old };\n")]);
    let mut server = Server::start(&sandbox, "");
    let id = server.json("list_file_symbols", json!({"file": "a.h"}))[0]["symbolId"].clone();
    sandbox.write("a.h", "enum { New };\nenum { Old };\n");
    assert_eq!(server.read("read_symbol", json!({"symbolId": id})).1, "0002: enum { Old };");
}

/// Such a file's facts are kept between questions, and only the wanted lines are read.
#[test]
fn a_huge_file_is_read_rightly_and_never_stale() {
    let source = |start: &str, end: &str| {
        let function = |it| format!("int f{it}() {{{end}  return {it};{end}}}{end}");
        start.to_owned() + &(0..3000).map(function).collect::<String>()
    };
    let sandbox = Sandbox::new(&[("long.cpp", &source("", "\n"))]);
    let mut server = Server::start(&sandbox, "--tools classic");
    let id = server.symbol_id("f2900");
    for (start, end, line) in [("", "\n", 8701), ("// é\r\n", "\r\n", 8702), ("\r\r", "\n", 8703)]
    {
        sandbox.write("long.cpp", source(start, end));
        // Until its stamp has settled, a file is read whole.
        std::thread::sleep(std::time::Duration::from_millis(50));
        sandbox.run("update");
        let (header, text) = server.read("read_symbol", json!({"symbolId": id, "maxLines": 2}));
        assert_eq!(text, format!("{line}: int f2900() {{\n{}:   return 2900;", line + 1));
        assert_eq!(header["truncated"], true);
        let (header, text) = server.read("read_symbol", json!({"symbolId": id, "startOffset": 2}));
        assert_eq!(text, format!("{}: }}", line + 2));
        assert_eq!(header["truncated"], false);
        assert_eq!(server.find("f2900"), [format!("long.cpp:{line}")]);
    }
}

#[cfg(unix)]
#[test]
fn where_events_may_be_late_or_absent_a_miss_is_checked_against_the_tree() {
    for delivery in ["Late", "Partial"] {
        let sandbox = Sandbox::bakery();
        // A write through this name brings no event.
        std::fs::hard_link(sandbox.root.join("src/oven.cc"), sandbox.outside("other")).unwrap();
        let _watcher = Process::watcher(&sandbox, "");
        let mut server = Server::start(&sandbox, "--tools all");
        assert!(server.find("Unheard").is_empty());
        // Stands for what the watcher says of itself on such a system.
        std::fs::write(sandbox.index_file("cookies/delivery.txt"), delivery).unwrap();
        sandbox.write("../other", "void Unheard() {}\n");
        assert_eq!(server.find("Unheard"), ["src/oven.cc:1"]);
        sandbox.write("../other", "void Unheard() {}\nvoid Caller() { Unheard(); }\nint later;\n");
        assert!(server.texts("cpp_find", json!({"query": "later"}))[0].starts_with("1 match"));
    }
}

#[cfg(unix)]
#[test]
fn a_suspended_watcher_is_passed_over_until_it_goes_on() {
    let sandbox = Sandbox::bakery();
    let watcher = Process::watcher(&sandbox, "");
    let mark = sandbox.index_file("cookies/silence.mark");
    crate::watcher::signal(&watcher, libc::SIGSTOP);
    sandbox.write("new.cc", "void Fresh();\n");
    assert!(sandbox.run("find Fresh").contains("new.cc") && mark.exists());
    crate::watcher::signal(&watcher, libc::SIGCONT);
    eventually("the watcher listens again", || !mark.exists());
}

#[test]
fn too_many_changes_that_cannot_be_written_are_counted_with_the_cause() {
    let sandbox = Sandbox::bakery();
    sandbox.run("build");
    let _busy = sandbox.lock("update");
    (0..2001).for_each(|at| sandbox.write(&format!("new/{at}.h"), "int Fresh();\n"));
    let reply = Server::start(&sandbox, "--tools lean --no-watch-index")
        .texts("cpp_find", json!({"query": "Clamp"}));
    assert!(
        reply[0].contains("Incomplete: 2001 changed files") && reply[0].contains("another"),
        "{reply:?}"
    );
}

#[test]
fn a_newly_skipped_folder_is_listed_while_another_process_holds_the_index() {
    let sandbox = Sandbox::bakery();
    sandbox.run("build");
    let _busy = sandbox.lock("update");
    sandbox.write(".attic/old.h", "int Old();\n");
    let reply =
        Server::start(&sandbox, "--tools lean --no-watch-index").texts("cpp_overview", json!({}));
    assert!(reply[0].contains(".attic"), "{reply:?}");
}
