use std::fs;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, text};

fn program() -> std::path::PathBuf {
    dunce::canonicalize(env!("CARGO_BIN_EXE_cppidx")).unwrap()
}

fn json_in(sandbox: &Sandbox, path: &str) -> Value {
    serde_json::from_str(&sandbox.read(path)).unwrap()
}

#[cfg(target_os = "linux")]
#[test]
fn each_client_gets_an_entry_that_starts_the_lean_tools() {
    let sandbox = Sandbox::bakery();
    for (client, file, key) in [
        ("claude-code", ".mcp.json", "mcpServers"),
        ("claude-code --user", "../.claude.json", "mcpServers"),
        ("claude-desktop", "../.config/Claude/claude_desktop_config.json", "mcpServers"),
        ("cursor", ".cursor/mcp.json", "mcpServers"),
        ("vscode", ".vscode/mcp.json", "servers"),
        ("visual-studio", ".vs/mcp.json", "servers"),
        ("lm-studio", "../.lmstudio/mcp.json", "mcpServers"),
    ] {
        assert!(sandbox.run(&format!("setup {client} --dry-run")).contains("\"lean\""));
        assert!(!sandbox.root.join(file).exists());
        sandbox.run(&format!("setup {client}"));
        let entry = json_in(&sandbox, file)[key]["cppidx"].clone();
        let arguments: Vec<_> =
            entry["args"].as_array().unwrap().iter().flat_map(Value::as_str).collect();
        assert_eq!((&entry["command"], arguments[0]), (&json!(program()), "serve"));
        assert_eq!(
            crate::server::Server::start(&sandbox, &arguments[1..].join(" ")).tools().len(),
            10
        );
        assert_eq!(sandbox.run(&format!("setup {client}")), "Nothing to change\n");
    }
}

#[test]
fn everything_else_is_kept_and_removal_restores_the_files() {
    let files = [
        (
            ".mcp.json",
            "\u{FEFF}{\r\n\t// Mine.\r\n\t\"mcpServers\": {\r\n\t\t\"other\": {\"big\": 12345678901234567890123},\r\n\t},\r\n}\r\n",
        ),
        ("CLAUDE.md", "# Rules\r\n\r\nBe brief.\r\n"),
        (
            ".claude/settings.json",
            "{\n  \"hooks\": {\n    \"PostToolUse\": [\n      {\"hooks\": [{\"command\": \"lint\"}]}\n    ]\n  }\n}\n",
        ),
        (".codex/config.toml", "model = \"m\" # mine\n\n[mcp_servers.other]\ncommand = 'x'\n"),
    ];
    let sandbox = Sandbox::new(&files);
    for client in ["claude-code", "codex"] {
        sandbox.run(&format!("setup {client} --rules --hook"));
        assert_eq!(sandbox.run(&format!("setup {client} --rules --hook")), "Nothing to change\n");
    }
    assert!(
        sandbox.read("CLAUDE.md").contains("cpp_show")
            && sandbox.read("AGENTS.md").contains("cpp_show")
    );
    assert!(sandbox.read(".codex/config.toml").contains("[mcp_servers.cppidx]\ncommand = "));
    let hooks = json_in(&sandbox, ".claude/settings.json")["hooks"]["PostToolUse"].clone();
    assert_eq!((&hooks[1]["matcher"], hooks.as_array().unwrap().len()), (&json!("Edit|Write"), 2));
    for client in ["claude-code", "codex"] {
        sandbox.run(&format!("setup {client} --remove"));
    }
    files.iter().for_each(|(path, text)| assert_eq!(sandbox.read(path), *text));
    assert!(!sandbox.root.join("AGENTS.md").exists());
    assert_eq!(sandbox.run("setup cursor --remove"), "Nothing to change\n");
}

#[cfg(unix)]
#[test]
fn the_hook_that_is_added_updates_the_index() {
    let sandbox = Sandbox::bakery();
    sandbox.command("build --output-root").arg("../it's here").output().unwrap();
    sandbox
        .command("setup cursor --hook --rules --index-root")
        .arg("../it's here")
        .output()
        .unwrap();
    let hooks = json_in(&sandbox, ".cursor/hooks.json");
    assert!(hooks["version"] == 1 && sandbox.read(".cursor/rules/cppidx.mdc").starts_with("---\n"));
    sandbox.write("new.cc", "int fresh;");
    let mut shell = sandbox.program("sh");
    shell.args(["-c", hooks["hooks"]["afterFileEdit"][0]["command"].as_str().unwrap()]);
    assert_cmd::Command::from_std(shell)
        .write_stdin(r#"{"file_path": "new.cc"}"#)
        .assert()
        .success();
    assert!(
        text(&sandbox.command("summary --index-root").arg("../it's here").output().unwrap().stdout)
            .contains("Files: 4")
    );
}

#[test]
fn a_file_that_cannot_be_parsed_stops_every_change() {
    for (client, path, broken) in [
        ("claude-code", ".mcp.json", "{\"a\": 1 \"b\": 2}"),
        ("claude-code", ".mcp.json", "[]"),
        ("claude-code", ".mcp.json", "{\"mcpServers\": 3}"),
        ("claude-code", ".claude/settings.json", "{"),
        ("claude-code", "CLAUDE.md", "<!-- cppidx: start -->\nmine"),
        ("codex", ".codex/config.toml", "a = [1"),
    ] {
        let sandbox = Sandbox::new(&[(path, broken)]);
        let refusal = sandbox.refusal(&format!("setup {client} --rules --hook"), 1);
        assert!(
            refusal.contains("nothing was changed")
                && refusal.contains(path.rsplit('/').next().unwrap()),
            "{refusal}"
        );
        assert_eq!(
            (sandbox.read(path), fs::read_dir(&sandbox.root).unwrap().count()),
            (broken.into(), 1)
        );
    }
}

#[test]
fn a_url_takes_the_place_of_the_program_and_carries_the_token() {
    let sandbox = Sandbox::new(&[(
        ".mcp.json",
        r#"{"mcpServers": {"cppidx": {"command": "old", "timeout": 9}}}"#,
    )]);
    let url = "--url http://127.0.0.1:8765/mcp";
    sandbox.run(&format!("setup claude-code {url} --token-env KEY"));
    assert_eq!(
        json_in(&sandbox, ".mcp.json")["mcpServers"]["cppidx"],
        json!({"timeout": 9, "type": "http", "url": "http://127.0.0.1:8765/mcp", "headers": {"Authorization": "Bearer ${KEY}"}})
    );
    sandbox.run("setup claude-code");
    assert!(!sandbox.read(".mcp.json").contains("headers"));
    sandbox.run(&format!("setup codex {url} --token-env KEY"));
    assert!(sandbox.read(".codex/config.toml").contains("bearer_token_env_var = \"KEY\""));
    assert!(
        sandbox.refusal(&format!("setup lm-studio {url} --token-env KEY"), 1).contains("--token")
    );
    for client in ["claude-desktop", "lm-studio", "codex"] {
        let command = format!("setup {client} --config ../{client} {url} --token s3cret");
        assert!(!sandbox.run(&format!("{command} --dry-run")).contains("s3cret"));
        sandbox.run(&command);
        assert!(sandbox.read(&format!("../{client}")).contains("Bearer s3cret"));
        #[cfg(unix)]
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&sandbox.outside(client).metadata().unwrap())
                & 0o777,
            0o600
        );
    }
}

#[test]
fn an_entry_of_the_python_indexer_is_offered_and_converted() {
    let old = json!({"command": "py", "args": ["-3", "C:\\x\\code_index_mcp_server.py", "--watch-index", "--watch-jobs", "2"], "env": {"A": "b"}});
    let sandbox =
        Sandbox::new(&[(".cursor/mcp.json", &json!({"mcpServers": {"cpp": old}}).to_string())]);
    assert!(text(&sandbox.output("setup cursor --dry-run").stderr).contains("--convert"));
    sandbox.run("setup cursor --convert");
    assert_eq!(
        json_in(&sandbox, ".cursor/mcp.json")["mcpServers"],
        json!({"cpp": {"command": program(), "args": ["serve", "--watch-index", "--watch-jobs", "2"], "env": {"A": "b"}}})
    );
    assert_eq!(sandbox.run("setup cursor --convert"), "Nothing to change\n");
}

#[cfg(unix)]
#[test]
fn a_linked_file_stays_a_link() {
    let sandbox = Sandbox::new(&[("AGENTS.md", "Mine.\n")]);
    std::os::unix::fs::symlink("AGENTS.md", sandbox.root.join("CLAUDE.md")).unwrap();
    sandbox.run("setup claude-code --rules");
    assert!(
        sandbox.root.join("CLAUDE.md").is_symlink()
            && sandbox.read("AGENTS.md").contains("cpp_find")
    );
}

#[test]
fn an_entry_keeps_its_flags_and_another_projects_entry_is_not_replaced() {
    let entry = json!({"mcpServers": {"cppidx": {"args": ["serve", "--tools", "all", "--project-root=/x", "--jobs", "1"]}}});
    let sandbox = Sandbox::new(&[(".mcp.json", &entry.to_string())]);
    sandbox.run("setup claude-code");
    assert_eq!(
        json_in(&sandbox, ".mcp.json")["mcpServers"]["cppidx"]["args"],
        json!([
            "serve",
            "--tools",
            "all",
            format!("--project-root={}", sandbox.root.display()),
            "--jobs",
            "1"
        ])
    );
    fs::write(sandbox.outside(".claude.json"), entry.to_string()).unwrap();
    assert!(
        sandbox
            .refusal("setup claude-code --user", 1)
            .contains("serves /x; add another with --name")
    );
    assert_eq!(json_in(&sandbox, "../.claude.json"), entry);
}

#[test]
fn the_rules_stay_until_the_last_entry_goes() {
    let sandbox = Sandbox::bakery();
    sandbox.run("setup claude-code --rules --hook");
    sandbox.run("setup claude-code --name two");
    sandbox.run("setup claude-code --name two --remove");
    assert!(
        sandbox.read("CLAUDE.md").contains("cpp_show")
            && sandbox.read(".claude/settings.json").contains(" hook")
    );
    sandbox.run("setup claude-code --remove");
    assert!(!sandbox.root.join("CLAUDE.md").exists());
}

#[test]
fn a_dry_run_shows_neither_the_old_token_nor_the_new() {
    let sandbox = Sandbox::bakery();
    for client in ["claude-code", "codex", "claude-desktop"] {
        let add = format!("setup {client} --url http://localhost:9/mcp --token");
        sandbox.run(&format!("{add} SECRET1"));
        for command in [format!("{add} SECRET2"), format!("setup {client} --remove")] {
            let shown = sandbox.run(&format!("{command} --dry-run"));
            assert!(shown.contains("<token>") && !shown.contains("SECRET"), "{shown}");
        }
    }
}
