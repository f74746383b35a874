//! Finding symbols, data and text.

use serde_json::json;

use crate::sandbox::{Sandbox, strings};
use crate::server::Server;

#[test]
fn names_are_matched_in_tiers() {
    let sandbox = Sandbox::bakery();
    sandbox.write("more.cc", "void Heat();\nnamespace a { inline namespace v1 { void heat(); template <class T> struct Box { void Pack(); }; } }\n");
    let mut server = Server::start(&sandbox, "");
    let mut matches = |query: &str| {
        let found = server.json("find_symbol", json!({"query": query}));
        let mut rows: Vec<String> = strings(&found, "qualifiedName")
            .iter()
            .zip(strings(&found, "matchKind"))
            .map(|(name, kind)| format!("{name} {kind}"))
            .collect();
        rows.dedup();
        rows
    };
    assert_eq!(
        matches("Heat"),
        [
            "Heat exact_qualified_name",
            "bakery::Oven::Heat exact_short_name",
            "a::v1::heat case_insensitive_short_name"
        ]
    );
    assert_eq!(matches("Oven::Heat"), ["bakery::Oven::Heat qualified_name_substring"]);
    assert_eq!(matches("BAKERY::reheat"), ["bakery::Reheat case_insensitive_qualified_name"]);
    assert_eq!(
        matches("::a::v1::Box<std::pair<int, int>>::Pack()"),
        ["a::v1::Box::Pack exact_qualified_name"]
    );
    assert_eq!(matches("a::Box"), ["a::v1::Box metadata_match"]);
    assert_eq!(matches("operator =="), ["bakery::Oven::operator== exact_short_name"]);
    assert_eq!(matches("ehea"), ["bakery::Reheat qualified_name_substring"]);
    assert_eq!(matches("ven::lev"), ["bakery::Oven::level qualified_name_substring"]);
    assert_eq!(
        matches("v1::Bo"),
        ["a::v1::Box qualified_name_substring", "a::v1::Box::Pack qualified_name_substring"]
    );
    assert_eq!(matches("bool fan"), ["bakery::Oven::Heat signature_substring"]);
    assert_eq!(matches("'; DROP TABLE names; %"), [""; 0]);
}

#[test]
fn tests_are_found_by_the_names_they_are_run_by() {
    let sandbox = Sandbox::new(&[(
        "t.cc",
        "namespace n {\nTEST(Oven, Heats) {}\nTEST_CASE(\"a vector<int> of std::string grows\") {}\n}\n",
    )]);
    let mut server = Server::start(&sandbox, "");
    for (query, line) in [
        ("Oven.Heats", 2),
        ("Heats", 2),
        ("a vector<int> of std::string grows", 3),
        ("string grows", 3),
    ] {
        assert_eq!(
            server.places("find_symbol", json!({"query": query, "symbolTypes": ["test"]})),
            [format!("t.cc:{line}")],
            "{query}"
        );
    }
}

#[test]
fn each_filter_of_find_symbol_narrows_it() {
    let sandbox = Sandbox::bakery();
    let mut server = Server::start(&sandbox, "");
    let (defined, declared) = ("src/oven.cc:11", ["src/oven.h:14", "src/oven.h:15"]);
    let mut find = |arguments| server.places("find_symbol", arguments);
    assert_eq!(find(json!({"name": "Heat", "file": "./src\\OVEN.cc"})), [defined]);
    assert_eq!(find(json!({"query": "Heat", "filePattern": "*.H"})), declared);
    assert_eq!(find(json!({"query": "Heat", "file": "absent.cc"})), [""; 0]);
    assert_eq!(find(json!({"query": "Heat", "symbolTypes": ["function"]})), [defined]);
    assert_eq!(
        find(json!({"query": "Heat", "symbolTypes": ["method"]})),
        [defined, declared[0], declared[1]]
    );
    assert_eq!(find(json!({"query": "eve", "container": "oven"})), ["src/oven.h:18"]);
    assert_eq!(find(json!({"query": "ehea", "exactOnly": true})), [""; 0]);
    assert_eq!(find(json!({"query": "bakery"})).len(), 2);
    assert_eq!(
        find(json!({"query": "bakery", "hideNamespaces": true, "exactOnly": true})).len(),
        0
    );
    assert_eq!(
        server.places("find_declaration", json!({"query": "Oven"})),
        ["src/oven.h:11", "src/oven.h:13", "src/oven.cc:8"]
    );
    assert!(
        server
            .error("find_symbol", json!({"query": "a", "file": "a", "filePattern": "b"}))
            .contains("not both")
    );
    assert!(
        server
            .error("find_symbol", json!({"query": "a", "symbolTypes": ["func"]}))
            .contains("function_declaration")
    );
    assert!(server.error("find_symbol", json!({"query": " "})).contains("query is required"));
}

#[test]
fn results_are_ordered_before_they_are_cut_and_the_total_is_given() {
    let sandbox = Sandbox::new(&[("z.cc", "void Run();\n")]);
    (0..300).for_each(|number| {
        sandbox.write(
            &format!("f{number:03}.cc"),
            "namespace b { void Run(); }\nnamespace a { void Run(); }\n",
        )
    });
    let mut server = Server::start(&sandbox, "");
    assert_eq!(
        server.places("find_symbol", json!({"query": "Run", "limit": "3"})),
        ["z.cc:1", "f000.cc:2", "f001.cc:2"]
    );
    assert!(
        server.texts("find_symbol", json!({"query": "Run", "limit": 3}))[1]
            .starts_with("Showing 3 of 601.")
    );
    assert!(
        server.texts("find_symbol", json!({"query": "Ru", "limit": 0, "filePattern": "f1*"}))[1]
            .starts_with("Showing 1 of 200.")
    );
    assert_eq!(
        server.texts("find_symbol", json!({"query": "Run", "file": "z.cc", "limit": 1})).len(),
        1
    );
}

#[test]
fn globs_try_names_before_signatures_and_paths() {
    let sandbox = Sandbox::bakery();
    sandbox.write("index.h", "struct V { int operator[](int); };");
    let mut server = Server::start(&sandbox, "");
    let mut glob = |pattern: &str| server.places("find_symbols_glob", json!({"pattern": pattern}));
    assert_eq!(glob("cl?m[!a]"), ["include/tools/clamp.h:1"]);
    assert_eq!(glob("*::oven::l*"), ["src/oven.h:18"]);
    assert_eq!(glob("operator[]"), ["index.h:1"]);
    assert_eq!(glob("*bool fan*"), ["src/oven.h:15"]);
    assert_eq!(glob("include/*"), ["include/tools/clamp.h:1"]);
    assert_eq!(glob("{Clamp,Heat}"), [""; 0]);
    assert_eq!(glob("*").len(), 17);
    assert_eq!(
        strings(&server.json("find_files", json!({"pattern": "*/OVEN.*"})), "lineCount"),
        ["19", "27"]
    );
}

#[test]
fn data_is_found_listed_and_read() {
    let sandbox = Sandbox::bakery();
    let mut server = Server::start(&sandbox, "");
    assert_eq!(
        server.places("find_data", json!({"query": "kMaker"})),
        ["src/oven.cc:6", "src/oven.h:21"]
    );
    assert_eq!(
        server.places("find_data", json!({"query": "const char*", "container": "Oven"})).len(),
        2
    );
    assert_eq!(server.places("find_data", json!({"query": "heat", "container": "Oven"})).len(), 0);
    assert_eq!(
        strings(&server.json("list_type_members", json!({"container": "Mode"})), "signature"),
        ["Bake = 2", "Off"]
    );
    let field = server.json("find_data", json!({"query": "Oven::level_"}))[0].clone();
    let keys = ["declarationKind", "scopeKind", "container", "typeText", "initializerKind"]
        .map(|key| field[key].as_str().unwrap());
    assert_eq!(keys, ["field", "class", "bakery::Oven", "int", "equals"]);
    assert_eq!(
        server.read("read_data", json!({"dataId": field["dataId"]})).1,
        "0022:   int level_ = 0;"
    );
    assert!(
        server
            .error("read_symbol", json!({"symbolId": field["dataId"]}))
            .starts_with("Symbol not found: d_")
    );
    assert_eq!(
        server.error("read_data", json!({"dataId": "d_0"})),
        "Data declaration not found: d_0"
    );
}

#[test]
fn an_identifier_is_ranked_by_how_it_is_used() {
    let sandbox = Sandbox::bakery();
    let mut server = Server::start(&sandbox, "");
    let field = server.json(
        "resolve_code_entity",
        json!({"query": "level_", "file": "src/oven.cc", "line": 13, "container": "Oven"}),
    );
    assert_eq!(
        (&field["classification"], &field["confidence"]),
        (&json!("likely_data_member"), &json!(0.91))
    );
    assert_eq!(field["usageContext"]["kind"], "assignment_value");
    assert_eq!(field["recommendedNextTools"][0]["tool"], "read_data");
    let mut classify = |query: &str| {
        server.json("resolve_code_entity", json!({"query": query}))["classification"].clone()
    };
    assert_eq!([classify("Heat"), classify("absent")], ["ambiguous", "unresolved"]);
    assert_eq!(classify("Off"), "likely_enum_value");
}

#[test]
fn text_search_honours_each_option() {
    let sandbox = Sandbox::bakery();
    let mut server = Server::start(&sandbox, "");
    let heat = server.symbol_id("Oven::Heat");
    let mut lines =
        |arguments| strings(&server.json("search_source", arguments)["matches"], "line").join(" ");
    assert_eq!(lines(json!({"query": "heat"})), "5 11 17 10 14 15");
    assert_eq!(lines(json!({"query": "heat", "wholeWord": true})), "5 11 10 14 15");
    assert_eq!(lines(json!({"query": "heat", "wholeWord": true, "caseSensitive": true})), "5 10");
    assert_eq!(lines(json!({"query": "300", "wholeWord": true})), "4");
    assert_eq!(lines(json!({"query": "arms the cham"})), "10");
    assert_eq!(
        lines(json!({"query": "heat", "file": "src/oven.cc", "filePattern": "*.h"})),
        "11 17"
    );
    assert_eq!(lines(json!({"query": "heat", "filePattern": "include*"})), "5");
    assert_eq!(lines(json!({"query": "degrees", "symbolId": heat})), "11 12 13");
    assert_eq!(lines(json!({"query": r"(?<!void )(?<!:)Heat\(.*\) {", "useRegex": true})), "17");
    assert_eq!(lines(json!({"query": r"^}\Z", "useRegex": true})), "3 15");
    let found =
        server.json("search_source", json!({"query": "Warms", "contextLines": 1, "limit": 1}));
    assert_eq!(
        found["matches"][0]["context"],
        "0009: \n0010: // Warms the chamber.\n0011: void Oven::Heat(int degrees) {"
    );
    assert_eq!(found["truncated"], false);
    assert_eq!(
        server.json("search_source", json!({"query": "heat", "limit": 1}))["truncated"],
        true
    );
    assert!(
        server
            .error("search_source", json!({"query": "(", "useRegex": true}))
            .contains("not a valid regular expression")
    );
}

#[test]
fn patterns_and_paths_know_letters_beyond_ascii() {
    let sandbox =
        Sandbox::new(&[("src/Ünï.h", "struct Größe { bool operator==(Größe /*other*/); };\n")]);
    let mut server = Server::start(&sandbox, "");
    for pattern in ["Gr??e", "GRÖ[ß]E", "*operator =="] {
        assert_eq!(
            server.places("find_symbols_glob", json!({"pattern": pattern}))[0],
            "src/Ünï.h:1"
        );
    }
    let found =
        server.json("find_symbol", json!({"query": "operator==", "filePattern": "./src/ü*"}));
    assert_eq!(found[0]["signature"], "bool operator==(Größe);");
    let arguments = json!({"file": "SRC/üNÏ.H", "container": "::Größe<int>"});
    assert_eq!(server.places("list_file_symbols", arguments).len(), 1);
}

#[test]
fn regular_expressions_mean_what_they_do_in_python() {
    let long = format!("//{} needle\n", "x".repeat(5000));
    let sandbox = Sandbox::new(&[("a.cc", &format!("int a[1];\nbool A = b && c;\n{long}"))]);
    let mut server = Server::start(&sandbox, "");
    for (regex, lines) in [
        ("a[[]1", "1"),
        ("1[]]", "1"),
        ("[&&]", "2"),
        (r"\101\s", "2"),
        (r"(?a)b\s", "2"),
        ("^[^]/]+$", "2"),
    ] {
        let found = server.json("search_source", json!({"query": regex, "useRegex": true}));
        assert_eq!(strings(&found["matches"], "line").join(" "), lines, "{regex}");
    }
    let found = server.json("search_source", json!({"query": "needle"}));
    assert_eq!(found["matches"][0]["source"], format!("0003: …{} needle", "x".repeat(199)));
}

#[test]
fn an_identifier_may_be_declared_in_another_file() {
    let sandbox =
        Sandbox::new(&[("a.h", "void Run();\nint Runs;"), ("b.cc", "void RunAll() { Run(); }")]);
    let arguments = json!({"query": "Run", "file": "b.cc", "line": 1});
    let found = Server::start(&sandbox, "").json("resolve_code_entity", arguments);
    assert_eq!(strings(&found["candidates"], "qualifiedName"), ["Run"]);
}

#[test]
fn declarations_and_members_are_ordered_before_they_are_cut() {
    let table = format!("int table[] = {{\n{}}};", "1,\n".repeat(600));
    let sandbox = Sandbox::new(&[
        ("a.h", "struct Opener {};\nstruct S {\n\n\n  int late;\n};"),
        (
            "b.h",
            "struct S { int early; };\ntemplate <class T> void Open(T) requires (sizeof(T) > 1) {}",
        ),
        ("c.h", &table),
    ]);
    let mut server = Server::start(&sandbox, "");
    assert_eq!(server.places("find_declaration", json!({"query": "Open", "limit": 1})), ["b.h:2"]);
    assert_eq!(
        server.places("list_type_members", json!({"container": "S", "limit": 1})),
        ["b.h:1"]
    );
    let id = server.json("find_data", json!({"query": "table"}))[0]["dataId"].clone();
    let (header, source) = server.read("read_data", json!({"dataId": id}));
    assert_eq!((&header["truncated"], source.lines().count()), (&json!(true), 500));
}

#[test]
fn a_common_name_in_many_and_long_files_is_found_in_path_order_also_after_updates() {
    let sandbox = Sandbox::new(&[]);
    let class =
        |number: usize| format!("struct Tray{number} {{ void Fill(); int depth{number}; }};\n");
    for number in 0..30 {
        let text: String = (number * 100..(number + 1) * 100).map(class).collect();
        sandbox.write(&format!("m{number:02}.h"), format!("namespace shop {{\n{text}}}\n"));
    }
    sandbox.write("long.h", (5000..8000).map(class).collect::<String>());
    sandbox.run("build");
    sandbox.write("a.h", "namespace shop { struct Tray2999 { void Fill(); }; }");
    sandbox.write("z.h", "namespace shop {}");
    let mut server = Server::start(&sandbox, "");
    let first = json!({"query": "shop", "limit": 2});
    assert_eq!(server.places("find_symbol", first.clone()), ["a.h:1", "m00.h:1"]);
    assert!(server.texts("find_symbol", first)[1].contains("32"));
    assert_eq!(
        server.places("find_symbol", json!({"query": "tray2999::Fill"})),
        ["a.h:1", "m29.h:101"]
    );
    assert_eq!(server.places("find_data", json!({"query": "pth7999"})), ["long.h:3000"]);
    let id = server.symbol_id("Tray7777::Fill");
    assert!(server.read("read_symbol", json!({"symbolId": id})).1.contains("depth7777"));
}
