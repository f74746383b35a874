use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{MANAGED, Site};
use crate::sandbox::{Sandbox, eventually, strings};

fn built(flags: &str) -> (Sandbox, Site) {
    let sandbox = Sandbox::bakery();
    sandbox.run("build");
    let site = Site::start(&sandbox, &format!("{MANAGED} {flags}"));
    (sandbox, site)
}

fn assert_keys(value: &Value, keys: &str) {
    let missing: Vec<_> = keys.split_whitespace().filter(|key| value.get(key).is_none()).collect();
    assert!(missing.is_empty(), "{missing:?} in {value}");
}

#[test]
fn the_status_has_the_fields_that_panels_read() {
    let (sandbox, site) = built("");
    eventually("the watcher runs", || site.status()["watcher"]["lockHeld"] == true);
    let (status, managed) = (site.get("/status").json(), site.status());
    let fields = [
        ("/server", "name version transport url startedAt pid"),
        (
            "/server/process",
            "pid rssBytes vmsBytes threads createTime cpuUserSeconds cpuSystemSeconds cpuTimeSeconds cpuTimeText cpuCoresAverage cpuPercentMachine cpuText",
        ),
        ("/project", "root indexRoot"),
        (
            "/index",
            "schema root counts stats stateFingerprint manifestMtime sqliteMtime moduleMapMtime diagnosticsMtime updateStateMtime",
        ),
        (
            "/watcher",
            "configured running lockHeld startedAt pollIntervalSeconds debounceSeconds jobs moduleMap diagnosticFileIndexes includeExtensionlessHeaders useGitIgnore lastScanAt lastChangeAt lastUpdateAt lastUpdateResult updateCount lastError lastAdded lastModified lastDeleted",
        ),
        ("/locks", "updateLockFileExists watcherLockFileExists updateLockOwner watcherLockOwner"),
        ("/changeTracking", "available reason"),
        ("/moduleMap", "loaded path"),
        ("/dashboard", "project index locks"),
        (
            "/dashboard/server",
            "url pid ramBytes ramText heapBytes heapText cpuTimeSeconds cpuTimeText cpuCoresAverage cpuPercentMachine cpuText uptimeSeconds uptimeText threads threadsText",
        ),
        (
            "/dashboard/watcher",
            "running runningText lockHeld lockText last updateCount updateCountText",
        ),
        (
            "/dashboard/counts",
            "files symbols data modules diagnostics filesText symbolsText dataText modulesText diagnosticsText",
        ),
        (
            "/dashboard/stats",
            "codeLines codeLinesText tokens tokensText cpuTimeSeconds cpuTimeText threads threadsText",
        ),
        (
            "/dashboard/mode",
            "diagnosticFileSections diagnosticFileSectionsText jobs jobsText theme",
        ),
        ("/management", "enabled requiresToken dashboard watcher"),
        (
            "/management/security",
            "profile tlsMode authMode corsOrigin allowIps requiresClientCertificate",
        ),
        (
            "/management/runner",
            "running pid process lastCommand lastExitCode startedAt finishedAt nextLogEventId availableCommands",
        ),
    ];
    fields.iter().for_each(|(path, keys)| assert_keys(status.pointer(path).unwrap(), keys));
    let manifest: Value =
        serde_json::from_slice(&std::fs::read(sandbox.index_file("manifest.json")).unwrap())
            .unwrap();
    assert_eq!(
        [&status["index"]["counts"], &status["index"]["stats"]],
        [&manifest["counts"], &manifest["stats"]]
    );
    assert_eq!(status["server"]["pid"], site.process.child.id());
    assert_eq!(status["locks"]["watcherLockOwner"]["pid"], site.process.child.id().to_string());
    assert_eq!(managed["runner"]["availableCommands"].as_array().unwrap().len(), 10);
    assert_eq!(
        (managed["status"].get("dashboard"), &managed["status"]["index"]),
        (None, &status["index"])
    );
}

#[test]
fn every_tool_that_is_offered_has_its_capabilities() {
    let (town, plain) = (Sandbox::town(), Sandbox::bakery());
    for (sandbox, tools, has_orientation) in
        [(&town, "all", true), (&plain, "classic", false), (&plain, "lean", false)]
    {
        sandbox.run("build");
        let site = Site::start(sandbox, &format!("{MANAGED} --tools {tools}"));
        let list =
            site.post("/mcp", json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"})).json();
        let offered = BTreeSet::from_iter(strings(&list["result"]["tools"], "name"));
        let all = site.get("/management/capabilities").json();
        let members = |key: &str| all[key].as_object().unwrap();
        assert_eq!(BTreeSet::from_iter(members("toolMetadata").keys().cloned()), offered);
        let texts = |list: &Value| serde_json::from_value::<Vec<String>>(list.clone()).unwrap();
        assert_eq!(BTreeSet::from_iter(members("categories").values().flat_map(texts)), offered);
        let mut needed =
            members("intents").values().flat_map(|intent| texts(&intent["categories"]));
        assert!(needed.all(|category| members("categories").contains_key(&category)));
        assert_eq!(members("intents").contains_key("project_orientation"), has_orientation);
        if tools == "classic" {
            let expected = json!({"category": "source_reader", "claimStrength": "source_behavior_allowed", "preFetchAllowed": false});
            assert_eq!(all["toolMetadata"]["read_data"], expected);
            assert_eq!(all["toolMetadata"]["get_context_pack"]["maxPrimitiveSteps"], 6);
        }
    }
}

#[test]
fn the_four_jobs_do_their_work_and_keep_the_options_of_the_index() {
    let sandbox = Sandbox::bakery();
    sandbox.run("build --exclude-dir tools");
    let site = Site::start(&sandbox, &format!("{MANAGED} --no-watch-index"));
    sandbox.write("new.cc", "int fresh();");
    sandbox.write("plain", "#pragma once\nclass Plain {};\n");
    sandbox.remove("src/oven.cc");
    site.job(" Fast-Update ", json!({}));
    assert_eq!(sandbox.indexed(), ["src/oven.h"]);
    site.job("update", json!({"jobs": 1}));
    assert_eq!(sandbox.indexed(), ["new.cc", "src/oven.h"]);
    site.job("build", json!({"includeExtensionlessHeaders": true}));
    assert_eq!(sandbox.indexed(), ["new.cc", "plain", "src/oven.h"]);
    assert_eq!(site.count("Plain"), 1);
    std::fs::remove_file(sandbox.index_file("module_map.json")).unwrap();
    site.job("module_map", json!({}));
    assert!(sandbox.index_file("module_map.json").is_file());
    assert_eq!(site.command("reload_index", json!({})).json()["reloaded"]["reloaded"], true);
    assert_eq!(site.command("stop_command", json!({})).json()["lastExitCode"], 0);
}

#[test]
fn a_bad_command_is_named() {
    let (_sandbox, site) = built("");
    for body in ["{", "[]"] {
        let reply = site.post("/management/command", body);
        assert_eq!((reply.status, reply.json().get("code")), (400, None));
    }
    for (name, fields, cause) in
        [("bake", json!({}), "fast_update"), ("build", json!({"jobs": "x"}), "jobs")]
    {
        let reply = site.command(name, fields);
        assert_eq!((reply.status, &reply.json()["code"]), (400, &json!(-32602)));
        assert!(reply.body.contains(cause), "{reply:?}");
    }
}

#[cfg(unix)]
#[test]
fn calls_go_on_during_a_build_and_stopping_it_leaves_the_index() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::bakery();
    sandbox.git("init");
    sandbox.write("out/generated.cc", "int generated();");
    sandbox.git("add .");
    sandbox.run("build");
    // This git holds up a job, which by then has the lock, for as long as the job lives.
    let (git, mark) = (sandbox.outside("git"), sandbox.outside("held"));
    let script = "#!/bin/sh\n[ -n \"$CPPIDX_PROGRESS_MARK\" ] || PATH=${PATH#*:} exec git \"$@\"\n\
        touch \"$HOME/held\"\nwhile kill -0 $PPID && [ -d \"$HOME\" ]; do sleep 0.05; done\n";
    std::fs::write(&git, script).unwrap();
    std::fs::set_permissions(&git, PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = sandbox.command(&format!("{} {MANAGED}", super::SERVE));
    command.env(
        "PATH",
        format!("{}:{}", sandbox.outside("").display(), std::env::var("PATH").unwrap()),
    );
    let (site, before) = (Site::of(&sandbox, command), sandbox.dump(""));
    for wait in [false, true] {
        let runner = site.command("build", json!({})).json();
        eventually("the build is held", || std::fs::remove_file(&mark).is_ok());
        assert_eq!(
            site.get("/status").json()["locks"]["updateLockOwner"]["pid"],
            runner["pid"].to_string()
        );
        sandbox.write("meanwhile.cc", "int meanwhile();");
        assert_eq!([site.count("Heat"), site.count("meanwhile")], [3, 1]);
        sandbox.remove("meanwhile.cc");
        assert_eq!(site.count("meanwhile"), 0);
        for name in ["build", "update", "fast_update", "module_map"] {
            let busy = site.command(name, json!({}));
            assert_eq!((busy.status, &busy.json()["code"]), (409, &json!(-32010)));
        }
        let stopped = site.command("stop_command", json!({"wait": wait})).json();
        assert!(stopped["running"] == false && stopped["lastExitCode"] != 0, "{stopped}");
        assert_eq!((site.count("generated"), &sandbox.dump("")), (1, &before));
    }
}

#[test]
fn the_watcher_starts_stops_and_gets_over_a_failed_start() {
    let (sandbox, site) = built("--no-watch-index");
    let watcher = || site.status()["watcher"].clone();
    assert_eq!(watcher(), json!({"configured": false, "running": false, "lockHeld": false}));
    let unopposed = site.command("start_watcher", json!({})).json();
    assert_ne!(unopposed["watcher"]["lastUpdateResult"], "watcher_lock_unavailable");
    site.command("stop_watcher", json!({}));
    let rival = sandbox.lock("watcher");
    let started = site.command("start_watcher", json!({"debounceSeconds": 0.01})).json();
    assert_eq!(started["watcher"]["debounceSeconds"], 0.01);
    eventually("it finds the lock taken", || {
        watcher()["lastUpdateResult"] == "watcher_lock_unavailable"
    });
    drop(rival);
    assert_eq!(site.command("start_watcher", json!({})).status, 200);
    eventually("it has the lock", || watcher()["lockHeld"] == true);
    sandbox.write("new.cc", "int fresh();");
    eventually("it has seen the file", || watcher()["lastAdded"] == 1);
    let stopped = &site.command("stop_watcher", json!({})).json()["watcher"];
    assert_eq!([&stopped["running"], &stopped["lockHeld"]], [false, false]);
    sandbox.write("newer.cc", "int fresher();");
    assert_eq!(site.count("fresher"), 1);
}

#[test]
fn pruning_drops_only_what_a_list_leaves_out() {
    let (sandbox, site) = built("");
    sandbox.write(
        "many.cc",
        (0..110).map(|it| format!("void f{it}() {{ f{it}(); }}\n")).collect::<String>(),
    );
    for function in strings(&site.call("list_file_symbols", json!({"file": "many.cc"})), "symbolId")
    {
        site.call("get_function_body_graph", json!({"symbolId": function}));
    }
    let stats = || {
        site.command("function_graph_cache_stats", json!({})).json()["functionGraphCache"]["stats"]
            .clone()
    };
    assert_eq!([&stats()["graphResults"], &stats()["graphEdges"]], [110, 110]);
    assert_eq!(stats()["edgeCountsByGraph"].as_array().unwrap().len(), 100);
    let prune = |fields| site.command("function_graph_cache_prune_versions", fields);
    assert_eq!(prune(json!({"dryRun": false})).status, 400);
    let current = stats()["parserVersions"][0]["version"].clone();
    let outcomes = [
        (json!({"keepParserVersions": [current], "dryRun": false}), [0, 110]),
        (json!({"keepCurrent": true, "keepResolverVersions": ["old"], "dryRun": false}), [0, 110]),
        (json!({"keepResolverVersions": ["old"]}), [110, 110]),
        (json!({"keepResolverVersions": ["old"], "dryRun": false}), [110, 0]),
    ];
    for (fields, expected) in outcomes {
        let reply = &prune(fields).json()["functionGraphCache"];
        assert_eq!(
            [&reply["pruned"]["graphResultsPruned"], &reply["after"]["graphResults"]],
            expected
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn jobs_outlive_an_upgrade_and_a_failure_inside_is_one_line() {
    let sandbox = Sandbox::bakery();
    let program = sandbox.outside("cppidx");
    // Copied by a child, since a file that any thread here has open for writing cannot be run.
    assert!(
        sandbox
            .program("cp")
            .arg(env!("CARGO_BIN_EXE_cppidx"))
            .arg(&program)
            .status()
            .unwrap()
            .success()
    );
    let mut command = sandbox.program(program.to_str().unwrap());
    command.args(super::SERVE.split(' ')).arg(MANAGED).env("RUST_BACKTRACE", "1");
    let site = Site::of(&sandbox, command);
    std::fs::remove_file(program).unwrap();
    site.count("Heat");
    site.job("update", json!({}));
    std::fs::write(sandbox.index_file("current.json"), r#"{"format": 9999}"#).unwrap();
    let reply = site.command("reload_index", json!({}));
    let error = reply.json()["error"].as_str().unwrap().to_owned();
    assert!(
        reply.status == 500 && error.contains("newer") && error.lines().count() == 1,
        "{reply:?}"
    );
}
