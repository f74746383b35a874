//! `export --kind calls` on `tests/calls`, whose comments say what each line calls.
//!
//! After `//>` come all of a line's calls: `name=Target` is resolved, `name?` ambiguous and `name!`
//! unresolved. A target is a qualified name, or `#label` for the line that ends in `//# label`.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use serde_json::json;

use crate::sandbox::{Sandbox, repository};
use crate::server::Server;

fn calls(sandbox: &Sandbox) -> Vec<Value> {
    let rows = sandbox.run("export --kind calls --output -");
    rows.lines().map(|row| serde_json::from_str(row).unwrap()).collect()
}

#[test]
fn each_call_resolves_as_its_comment_says() {
    let (sandbox, folder) = (Sandbox::new(&[]), repository().join("tests/calls"));
    let (mut expected, mut labels) = (BTreeMap::new(), BTreeMap::new());
    for entry in ignore::Walk::new(&folder).flatten().filter(|entry| entry.path().is_file()) {
        let path = entry.path().strip_prefix(&folder).unwrap().to_str().unwrap().replace('\\', "/");
        let text = fs::read_to_string(entry.path()).unwrap();
        sandbox.write(&path, &text);
        for (line, number) in text.lines().zip(1u64..) {
            let after = |mark| {
                line.split_once(mark).map(|(_, rest)| ((path.clone(), number), rest.to_owned()))
            };
            expected.extend(after("//> "));
            labels.extend(after("//# "));
        }
    }
    sandbox.run("build");
    let place = |row: &Value, line: &str| {
        (row["relativePath"].as_str().unwrap().to_owned(), row[line].as_u64().unwrap())
    };
    let mut found = BTreeMap::<_, Vec<String>>::new();
    for row in calls(&sandbox) {
        let (name, target) = (row["calleeName"].as_str().unwrap(), &row["target"]);
        found.entry(place(&row, "line")).or_default().push(match row["status"].as_str().unwrap() {
            "resolved" => match labels.get(&place(target, "startLine")) {
                Some(label) => format!("{name}=#{label}"),
                None => format!("{name}={}", target["qualifiedName"].as_str().unwrap()),
            },
            "ambiguous" => format!("{name}?"),
            _ => format!("{name}!"),
        });
    }
    assert!(expected.len() > 50);
    found.keys().for_each(|place| _ = expected.entry(place.clone()).or_default());
    let wrong = expected.iter().filter_map(|(place, expected)| {
        let mut found = found.get(place).cloned().unwrap_or_default();
        let mut expected: Vec<_> = expected.split(", ").collect();
        found.sort();
        expected.sort();
        (found != expected).then(|| format!("{place:?}: {found:?}, not {expected:?}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn circular_and_endless_declarations_are_given_up() {
    let chain = ".next()".repeat(3000);
    let nested = format!("{}1{}", "f(".repeat(900), ")".repeat(900));
    let source = format!(
        "struct A : B {{}}; struct B : A {{}}; typedef C D; typedef D C;
        namespace x {{ using namespace y; using y::g; }} namespace y {{ using namespace x; using x::g; }}
        template <class T> struct E : E<E<T>>, E<T*> {{ E<E<T>> operator->(); }};
        template <class T> using F = typename E<F<F<T>>>::type;
        #define SELF SELF
        #define ONE TWO
        #define TWO (ONE)
        auto p = q; auto q = p;
        struct N {{ N next(); void last(); }}; int f(int);
        void use(A a, C c, E<int> e, F<int> h, N n) {{
          a.gone(); c.gone(); e->gone(); e.gone(); h.gone(); x::g(); SELF.gone(); ONE.gone(); p.gone();
          auto r = r.gone();
          n{chain};
          {nested};
          n.last();
        }}"
    );
    let sandbox = Sandbox::new(&[("a.cc", &source)]);
    sandbox.run("build");
    let rows = calls(&sandbox);
    let count = |name: &str, status: &str| {
        rows.iter().filter(|row| row["calleeName"] == name && row["status"] == status).count()
    };
    assert_eq!((count("gone", "unresolved"), count("g", "resolved")), (9, 0));
    assert_eq!((count("next", "resolved"), count("last", "resolved")), (3000, 1));
    assert_eq!(count("f", "resolved") + count("f", "ambiguous"), 900);
}

#[test]
fn the_export_is_in_path_order_whatever_the_number_of_threads() {
    let sandbox = Sandbox::new(&[("a.h", "void f();")]);
    (0..200).for_each(|number| {
        sandbox.write(&format!("{number:03}.cc"), "#include \"a.h\"\nvoid g() { f(); }")
    });
    sandbox.run("build");
    let export = |threads: &str| {
        sandbox
            .command("export --kind calls --output -")
            .env("RAYON_NUM_THREADS", threads)
            .output()
            .unwrap()
            .stdout
    };
    assert_eq!(export("1"), export("4"));
    let paths: Vec<_> = calls(&sandbox).iter().map(|row| row["relativePath"].to_string()).collect();
    assert!(paths.is_sorted() && paths.len() == 200);
}

#[test]
fn files_that_only_the_word_filter_suspects_do_not_count() {
    let sandbox = Sandbox::new(&[("a.cc", "void Knead() {}\nvoid Bake() { Knead(); }\n")]);
    // The filter folds case.
    (0..200).for_each(|number| sandbox.write(&format!("other{number}.cc"), "// knead"));
    let mut server = crate::server::Server::start(&sandbox, "");
    let arguments = serde_json::json!({"symbolId": server.symbol_id("Knead")});
    let reply = server.json("get_call_xrefs_to", arguments);
    assert!(
        reply["search"]["candidateFiles"] == 1 && reply.to_string().contains("Bake"),
        "{reply}"
    );
}

#[test]
fn a_kept_include_closure_follows_each_change_to_the_includes() {
    let header =
        |space: &str| format!("namespace {space} {{ void Heat(); }}\nusing namespace {space};\n");
    let sandbox = Sandbox::new(&[
        ("gas.h", &header("gas")),
        ("wood.h", &header("wood")),
        ("fuel.h", "#include \"gas.h\"\n"),
        ("src/bake.cc", "#include \"fuel.h\"\nvoid Bake() { Heat(); }\n"),
    ]);
    let mut server = Server::start(&sandbox, "--tools lean");
    let mut callee =
        || server.texts("cpp_callers", json!({"query": "Bake", "callees": true})).concat();
    assert!(callee().contains("gas.h"));
    sandbox.write("fuel.h", "#include \"wood.h\"\n");
    assert!(callee().contains("wood.h"));
    // A new header beside the source takes the place of the one at the root.
    sandbox.write("src/fuel.h", "#include \"gas.h\"\n");
    assert!(callee().contains("gas.h"));
    sandbox.remove("src/fuel.h");
    assert!(callee().contains("wood.h"));
}

#[test]
fn either_id_gives_the_callers_of_a_function_with_an_unnamed_parameter_in_capitals() {
    let source = "void Close(MY_HANDLE);\nvoid Leave(MY_HANDLE door) { Close(door); }\nvoid Close(MY_HANDLE h) {}\n";
    let sandbox = Sandbox::new(&[("a.cc", source)]);
    let mut server = Server::start(&sandbox, "");
    let found = server.json("find_symbol", json!({"query": "Close"}));
    assert_eq!(found.as_array().unwrap().len(), 2);
    for symbol in found.as_array().unwrap() {
        let reply = server.json("get_call_xrefs_to", json!({"symbolId": symbol["symbolId"]}));
        assert_eq!(reply["edges"].as_array().unwrap().len(), 1, "{reply}");
    }
}
