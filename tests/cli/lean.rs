//! The lean tools. Each case in `lean.txt` runs as a command and as a tool call.

use serde_json::{Value, json};

use crate::sandbox::{INDEX, Sandbox, repository, text};
use crate::server::Server;

/// Splits a file at the lines that start with `mark`.
fn sections<'a>(text: &'a str, mark: &str) -> Vec<(&'a str, &'a str)> {
    text.split(&format!("\n{mark} "))
        .skip(1)
        .map(|it| it.split_once('\n').unwrap_or((it, "")))
        .collect()
}

/// The town, with the files of `lean-files.txt` committed on top of it.
fn project() -> Sandbox {
    let town = Sandbox::town();
    town.commit("Settle");
    for (path, text) in sections(include_str!("lean-files.txt"), "---") {
        town.write(path, format!("{text}\n"));
    }
    town.commit("Add shapes");
    town.edit("src/shapes.cc", "return 0;", "return 1;");
    town.edit("src/shapes.cc", "void Legacy() {}\n", "int Fresh() { return 2; }\n");
    town.edit("src/shapes.cc", "int Scale(int by)", "int Scale(long by)");
    town.edit("src/shapes.cc", "// Shapes.", "// All shapes.");
    town.write("todo.txt", "");
    town
}

fn run(sandbox: &Sandbox, tool: &str, arguments: &Value) -> std::process::Output {
    let mut command = sandbox.command(tool);
    for (name, value) in arguments.as_object().unwrap() {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        match value {
            _ if name == "query" => command.arg(text),
            Value::Bool(_) => command.arg(format!("--{name}")),
            _ => command.arg(format!("--{name}={text}")),
        };
    }
    command.output().unwrap()
}

#[test]
fn each_case_gives_its_text_in_both_forms() {
    let sandbox = project();
    let mut server = Server::start(&sandbox, "--tools lean");
    let path = repository().join("tests/cli/lean.txt");
    let stored = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let (mut actual, mut used) = (stored.split_once("\n$ ").unwrap().0.to_owned(), Vec::new());
    for (call, _) in sections(&stored, "$") {
        let (tool, arguments) = call.split_once(' ').unwrap();
        let arguments: Value = serde_json::from_str(arguments).unwrap();
        let texts = server.texts(&format!("cpp_{tool}"), arguments.clone());
        assert_eq!(
            (text(&run(&sandbox, tool, &arguments).stdout), texts.len()),
            (format!("{}\n", texts[0]), 1),
            "{call}"
        );
        actual +=
            &format!("\n$ {call}\n{}\n", texts[0].replace(sandbox.root.to_str().unwrap(), "ROOT"));
        used.extend(arguments.as_object().unwrap().keys().map(|name| format!("cpp_{tool} {name}")));
    }
    if std::env::var_os("CPPIDX_BLESS").is_some() {
        return std::fs::write(path, actual).unwrap();
    }
    let diff = similar::TextDiff::from_lines(&stored, &actual).unified_diff().to_string();
    assert!(diff.is_empty(), "{diff}\nRead this, then run `CPPIDX_BLESS=1 cargo test lean`.");
    for tool in server.tools() {
        let names = tool["inputSchema"]["properties"].as_object().unwrap().keys();
        for name in names.filter(|name| !["maxBytes", "offset", "root"].contains(&name.as_str())) {
            assert!(
                used.contains(&format!("{} {name}", tool["name"].as_str().unwrap())),
                "{} {name}",
                tool["name"]
            );
        }
    }
}

#[test]
fn the_toolsets_are_listed_apart_or_together() {
    let town = Sandbox::town();
    let lean = Server::start(&town, "--tools lean").tools();
    assert!(
        lean.len() == 10
            && lean
                .iter()
                .all(|tool| tool["inputSchema"]["properties"]["query"]["type"] == "string")
    );
    assert!(Value::from(lean).to_string().len() < 9000);
    assert_eq!(Server::start(&town, "--tools all").tools().len(), 61);
    let reply = Server::start(&town, "").request("tools/call", json!({"name": "cpp_find"}));
    assert_eq!(reply["error"]["message"], "Unknown tool: cpp_find");
}

#[test]
fn a_cut_reply_opens_with_the_total_and_its_pages_add_up() {
    let sandbox = Sandbox::new(&[(
        "a.cc",
        &format!("void f() {{\n{}}}\n", "  touch(\"ünï\");\n".repeat(1000)),
    )]);
    let mut server = Server::start(&sandbox, "--tools lean");
    let (mut offset, mut hits) = (Some("0".to_owned()), Vec::new());
    while let Some(start) = offset {
        let page = server.texts("cpp_grep", json!({"query": "touch", "offset": start})).remove(0);
        let (title, rows) = page.split_once('\n').unwrap();
        assert!(
            page.len() <= 8000
                && title.starts_with("1000 hits in 1 file [")
                && rows.starts_with("a.cc\n f\n"),
            "{page}"
        );
        hits.extend(
            rows.lines()
                .skip(2)
                .map(|row| row.trim().split_once(':').unwrap().0.parse::<u32>().unwrap()),
        );
        offset =
            title.split_once("offset ").map(|(_, rest)| rest.split(' ').next().unwrap().into());
    }
    assert_eq!(hits, Vec::from_iter(2..=1001));
    assert!(
        !server.texts("cpp_show", json!({"query": "f", "maxBytes": 50_000}))[0].contains("cut")
    );
}

#[test]
fn no_reply_passes_its_budget_whatever_is_asked() {
    let sandbox = project();
    sandbox.write(
        "wide.h",
        format!("struct Wide {{\n{}}};", format!("void {}(int);\n", "é".repeat(900)).repeat(100)),
    );
    std::fs::write(sandbox.outside("secret.h"), "int classified;").unwrap();
    let mut server = Server::start(&sandbox, "--tools lean");
    let long = "x::(".repeat(1000);
    let queries = [
        "*",
        "::",
        "(",
        "[",
        "é",
        "e",
        ".",
        "/",
        "a:0",
        "..",
        "../secret.h",
        "../secret.h:1",
        "wide.h",
        "wide.h:2",
        "wide.h:9-1",
        "wide.h:999999999",
        "Wide",
        "Area",
        "operator",
        "operator()",
        "HEAD~..",
        "-p",
        "#1 ",
        "a!",
        "\u{1b}",
        &long,
    ];
    for tool in server.tools() {
        for query in queries {
            let arguments = json!({"query": query, "maxBytes": 500, "depth": 1e9, "context": 20, "offset": query.len() % 3});
            let result = server.result(tool["name"].as_str().unwrap(), arguments);
            let reply = result["content"][0]["text"].as_str().unwrap();
            assert!(
                reply.len() <= 500 && !reply.contains("classified") && !reply.contains('\u{1b}'),
                "{} {query}: {reply}",
                tool["name"]
            );
        }
    }
}

#[test]
fn every_choice_can_be_sent_back() {
    let sandbox = project();
    let mut server = Server::start(&sandbox, "--tools lean");
    let mut show = |query: &str| server.texts("cpp_show", json!({"query": query})).remove(0);
    let choices = show("Area");
    assert!(choices.lines().count() > 5, "{choices}");
    for choice in choices.lines().skip(1) {
        let (place, signature) = choice.split(" [").next().unwrap().split_once(' ').unwrap();
        let line = format!("\n{}:", place.rsplit(':').next().unwrap());
        for query in [place, signature] {
            let shown = show(query);
            assert!(
                shown.contains(&line)
                    && shown.contains(place.split(':').next().unwrap())
                    && !shown.contains("may mean"),
                "{query}: {shown}"
            );
        }
    }
}

#[test]
fn the_terminal_gets_colour_json_and_a_status_but_no_control_character() {
    let sandbox =
        Sandbox::new(&[("a.cc", "void Bell() { ring(\"\u{1b}]0;x\u{7}\u{9b}\u{202e}\"); }\n")]);
    for command in ["show Bell", "grep ring", "locate a.cc:1", "show a.cc --json"] {
        let shown = sandbox.run(command);
        assert!(
            shown.contains("u{1b}") && !shown.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}']),
            "{shown}"
        );
    }
    assert!(sandbox.run("find Bell --color always").contains("\u{1b}[35ma.cc\u{1b}[0m"));
    assert_eq!(
        sandbox.json("find Bell --json")["rows"][1],
        json!({"role": "symbol", "depth": 1, "name": "Bell", "kind": "function", "text": "void Bell()",
               "places": [{"path": "a.cc", "startLine": 1, "endLine": 1}]})
    );
    assert_eq!(sandbox.output("find Absent").status.code(), Some(1));
    assert!(sandbox.refusal("changes", 1).contains("not in a git work tree"));
    assert!(sandbox.refusal("find", 2).contains("QUERY"));
    assert_cmd::Command::from_std(sandbox.command("locate"))
        .write_stdin("a.cc(1): error")
        .assert()
        .success();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(sandbox.run(&format!("completions {shell}")).contains("callees"));
    }
}

#[test]
fn the_root_is_found_from_the_current_folder_and_paths_start_there() {
    let sandbox = Sandbox::new(&[("a/main.cc", "int a;\n"), ("b/main.cc", "int b;\n")]);
    sandbox.git("init -q");
    let in_b = |arguments: &str| {
        text(
            &sandbox
                .command(arguments)
                .current_dir(sandbox.root.join("b"))
                .output()
                .unwrap()
                .stdout,
        )
    };
    assert!(
        in_b("show main.cc ../a/main.cc:1").contains("b/main.cc\n1:int b;\na/main.cc\n1:int a;")
    );
    for command in ["grep int --path .", "grep int --path ./main.cc", "grep int main.cc"] {
        assert!(in_b(command).starts_with("1 hit in 1 file\nb/main.cc"), "{command}");
    }
    assert!(in_b("grep int ..").starts_with("2 hits"));
    assert!(sandbox.root.join(INDEX).exists());
    sandbox.remove(".git");
    sandbox.write("a/new.cc", "int fresh;\n");
    assert!(in_b("find fresh").contains("a/new.cc"));
    assert!(in_b("overview .").starts_with("b/: 1 file"));
}

#[test]
fn a_namespace_that_a_macro_spells_is_found_by_its_real_name() {
    let sandbox = Sandbox::new(&[
        (
            "db.h",
            "namespace STONE_NAMESPACE {\nstruct Base { int size; };\nstruct Db : Base { void Open(); };\n}\n",
        ),
        ("db_test2.cc", "int probe;"),
        ("db_test_util.h", "int probe;"),
        ("hit_test_result.h", "int probe;"),
    ]);
    assert!(sandbox.run("show stone::Db::Open").contains("3:struct Db"));
    assert!(sandbox.run("show stone::Db::size").contains("2:struct Base"));
    assert_eq!(sandbox.output("show std::Db::Open").status.code(), Some(1));
    let found = sandbox.run("find probe");
    let files: Vec<&str> = found.lines().skip(1).step_by(2).collect();
    assert_eq!(files, ["hit_test_result.h", "db_test2.cc [test]", "db_test_util.h [test]"]);
}

#[test]
fn a_search_at_its_limit_says_how_far_it_came_and_a_path_narrows_it() {
    let sandbox = Sandbox::new(&[("a.h", "void Leaf();\ninline void Hub() { Leaf(); }\n")]);
    for number in 0..=1500 {
        sandbox.write(&format!("many/{number}.cc"), "// Hub\n");
    }
    sandbox.write("z/last.cc", "#include \"a.h\"\nvoid Last() { Hub(); }\n");
    assert!(sandbox.run("callers Leaf --depth 2").contains("Incomplete beyond depth 1:"));
    let whole = sandbox.run("callers Hub");
    assert!(whole.contains("2:void Last()") && !whole.contains("Incomplete"), "{whole}");
    sandbox.write("many/flood.cc", "// Hub\n".repeat(70_000));
    let cut = sandbox.run("callers Hub");
    assert!(cut.contains("before 1 of 1504 files") && cut.contains("6000 unchecked"), "{cut}");
    let narrowed = sandbox.run("callers Hub --path z/");
    assert!(narrowed.contains("2:void Last()") && !narrowed.contains("Incomplete"), "{narrowed}");
}

#[test]
fn a_long_file_is_shown_as_a_short_one_is_however_it_is_saved() {
    let tail = "/* open\n   */ int before;\n/* Heats é. */\nvoid Heat() {\n}\nconst char* text = R\"(\n\
        // no comment )\"; int between;\nint plain;\n// Cools.\nUFUNCTION(Fast)\nvoid Cool() {}\n\
        // Bakes.\nUFUNCTION(Slow,\n#define HOT 1\n  Long)\nvoid Bake() {}\n";
    let shown = |filler: &str, end: &str| {
        let lines: String = (0..5000).map(|it| format!("int field{it};{filler}\n")).collect();
        let sandbox = Sandbox::new(&[]);
        sandbox.write("a.h", format!("\u{feff}{lines}{tail}").replace('\n', end));
        sandbox.run("build");
        let each = ["Heat", "Cool", "plain", "Heat,Cool", "Bake"]
            .map(|it| sandbox.run(&format!("show {it}")));
        sandbox.write("a.h", format!("{lines}\n{tail}").replace('\n', end));
        (each, sandbox.run("show Cool"))
    };
    let short = shown("", "\n");
    assert!(short.0[0].contains("5003:/* Heats é. */\n5004:void Heat() {\n5005:}"), "{short:?}");
    assert!(
        short.0[1].contains("5009:// Cools.") && short.1.contains("5010:// Cools."),
        "{short:?}"
    );
    assert!(!short.0[2].contains("no comment"), "{short:?}");
    assert!(short.0[4].contains("5012:// Bakes."), "{short:?}");
    for end in ["\n", "\r\n", "\r"] {
        assert_eq!(shown(&" ".repeat(30), end), short, "{end:?}");
    }
}
