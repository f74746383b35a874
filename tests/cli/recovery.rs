//! Kills, full disks, and indexes that are damaged or of another version.

use std::fs;
use std::process::Stdio;
use std::time::Instant;

use serde_json::Value;

use crate::sandbox::{INDEX, Sandbox, text};
use crate::server::Server;

const FILES: usize = 60;

fn write_version(sandbox: &Sandbox, version: usize) {
    for file in 0..FILES {
        let functions: String = (0..20)
            .map(|number| format!("int f{file}_{number}_v{version}() {{ return {number}; }}\n"))
            .collect();
        sandbox.write(&format!("{file}.cc"), functions);
    }
}

/// The one version that the whole index holds.
fn indexed_version(sandbox: &Sandbox) -> String {
    let output = sandbox.output("export --kind symbols --output -");
    assert_eq!(text(&output.stderr), "");
    let version = |line: &str| {
        serde_json::from_str::<Value>(line).unwrap()["shortName"]
            .as_str()
            .unwrap()
            .rsplit('_')
            .next()
            .unwrap()
            .to_owned()
    };
    let versions: Vec<String> = text(&output.stdout).lines().map(version).collect();
    assert_eq!(versions, vec![versions[0].clone(); FILES * 20]);
    versions[0].clone()
}

#[test]
fn a_kill_at_any_moment_leaves_a_whole_index() {
    let sandbox = Sandbox::new(&[]);
    write_version(&sandbox, 0);
    let start = Instant::now();
    sandbox.run("build");
    let mut run_time = start.elapsed();
    for round in 1..=100 {
        write_version(&sandbox, round);
        let mut writer =
            sandbox.command(["build", "update"][round % 2]).stdout(Stdio::null()).spawn().unwrap();
        // Spread evenly over a run, in a scattered order.
        std::thread::sleep(run_time * (round as u32 * 37 % 101) / 100);
        writer.kill().unwrap();
        writer.wait().unwrap();
        assert!(
            [format!("v{round}"), format!("v{}", round - 1)].contains(&indexed_version(&sandbox))
        );
        let start = Instant::now();
        assert_eq!(text(&sandbox.output("update --force --known-files-only").stderr), "");
        run_time = start.elapsed();
        sandbox.assert_equals_fresh_build("");
    }
}

#[cfg(unix)]
#[test]
fn a_write_that_runs_out_of_room_leaves_the_last_index() {
    let sandbox = Sandbox::new(&[]);
    write_version(&sandbox, 0);
    sandbox.run("build");
    write_version(&sandbox, 1);
    for command in ["build", "update"] {
        // A cap on the size of files fails writes as a full disk does, and needs no privileges.
        let script = format!("trap '' XFSZ; ulimit -f 100; exec \"$0\" {command}");
        let output = sandbox
            .program("sh")
            .args(["-c", &script, env!("CARGO_BIN_EXE_cppidx")])
            .output()
            .unwrap();
        assert_eq!(
            (output.status.code(), text(&output.stderr).lines().count()),
            (Some(1), 1),
            "{}",
            text(&output.stderr)
        );
        assert_eq!(indexed_version(&sandbox), "v0");
    }
    sandbox.run("update");
    sandbox.assert_equals_fresh_build("");
}

fn pointer(sandbox: &Sandbox) -> Value {
    serde_json::from_slice(&fs::read(sandbox.index_file("current.json")).unwrap()).unwrap()
}

fn set_format(sandbox: &Sandbox, step: i64) {
    let mut pointer = pointer(sandbox);
    pointer["format"] = (pointer["format"].as_i64().unwrap() + step).into();
    fs::write(sandbox.index_file("current.json"), pointer.to_string()).unwrap();
}

fn change_database(sandbox: &Sandbox, change: fn(&mut Vec<u8>)) {
    let path = sandbox.index_file(pointer(sandbox)["database"].as_str().unwrap());
    let mut bytes = fs::read(&path).unwrap();
    change(&mut bytes);
    fs::write(path, bytes).unwrap();
}

#[test]
fn a_damaged_or_older_index_is_rebuilt_with_its_options() {
    let harms: [fn(&Sandbox); 9] = [
        |sandbox| change_database(sandbox, |bytes| bytes[5 * 4096..6 * 4096].fill(0)),
        |sandbox| fs::write(sandbox.index_file("current.json"), r#"{"format": 1}"#).unwrap(),
        |sandbox| change_database(sandbox, |bytes| bytes.fill(b'x')),
        |sandbox| change_database(sandbox, |bytes| bytes.truncate(bytes.len() / 2)),
        |sandbox| change_database(sandbox, |bytes| bytes.clear()),
        |sandbox| change_database(sandbox, |bytes| bytes[16384..].fill(0xff)),
        |sandbox| {
            fs::remove_file(sandbox.index_file(pointer(sandbox)["database"].as_str().unwrap()))
                .unwrap()
        },
        |sandbox| fs::write(sandbox.index_file("current.json"), "{").unwrap(),
        |sandbox| set_format(sandbox, -1),
    ];
    for (number, harm) in harms.iter().enumerate() {
        let sandbox = Sandbox::new(&[("a.inc", "void kept();"), ("b.cc", "void other();")]);
        sandbox.run("build --extensions inc");
        harm(&sandbox);
        let notice = text(&sandbox.output("update").stderr);
        assert!(notice.contains("; building it from"), "{number}: {notice}");
        sandbox.assert_equals_fresh_build("--extensions inc");
        harm(&sandbox);
        let mut server = Server::start(&sandbox, "");
        assert_eq!([server.find("kept"), server.find("other")].concat(), ["a.inc:1"], "{number}");
    }
}

#[test]
fn an_index_from_a_newer_version_is_refused_and_kept() {
    let sandbox = Sandbox::bakery();
    sandbox.run("build");
    set_format(&sandbox, 1);
    let before = pointer(&sandbox);
    for command in ["build", "update", "summary", "watch"] {
        assert!(sandbox.refusal(command, 1).contains("newer cppidx"), "{command}");
    }
    assert!(
        Server::start(&sandbox, "")
            .error("get_project_summary", serde_json::json!({}))
            .contains("newer cppidx")
    );
    assert_eq!(pointer(&sandbox), before);
}

#[test]
fn a_folder_left_by_the_python_indexer_counts_as_missing() {
    let sandbox = Sandbox::bakery();
    sandbox.write(&format!("{INDEX}/index.sqlite"), "theirs");
    sandbox.write(&format!("{INDEX}/manifest.json"), "{}");
    assert_eq!(Server::start(&sandbox, "").find("Clamp").len(), 1);
    assert_eq!(sandbox.read(&format!("{INDEX}/index.sqlite")), "theirs");
}

#[cfg(unix)]
#[test]
fn links_in_the_index_folder_lead_no_write_outside() {
    let sandbox = Sandbox::bakery();
    let (folder, file) = (sandbox.outside("folder"), sandbox.outside("folder/precious"));
    fs::create_dir(&folder).unwrap();
    fs::write(&file, "kept").unwrap();
    fs::create_dir(sandbox.root.join(INDEX)).unwrap();
    for name in [
        "current.json.part",
        "manifest.json",
        ".update.lock",
        ".watcher.lock",
        "last-check",
        "cookies",
        "journal",
    ] {
        let target = if matches!(name, "cookies" | "journal") { &folder } else { &file };
        std::os::unix::fs::symlink(target, sandbox.index_file(name)).unwrap();
    }
    sandbox.run("build");
    sandbox.hook("", r#"{"file_path": "src/oven.cc"}"#);
    drop(crate::server::Process::watcher(&sandbox, ""));
    assert_eq!(
        (fs::read_to_string(&file).unwrap().as_str(), folder.read_dir().unwrap().count()),
        ("kept", 1)
    );
}

#[test]
fn a_folder_with_somebody_elses_manifest_is_refused() {
    let sandbox = Sandbox::new(&[("web/manifest.json", "mine")]);
    assert!(sandbox.refusal("build --output-root web", 1).contains("manifest.json"));
    assert_eq!(sandbox.read("web/manifest.json"), "mine");
}
