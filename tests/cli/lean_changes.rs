//! `changes`, which reads a diff as changes to symbols.

use crate::sandbox::Sandbox;

#[test]
fn changes_name_the_code_that_an_edit_breaks() {
    let sandbox = Sandbox::new(&[
        (
            "a.h",
            "#define LIMIT 4\nstruct Box {\n int Get(int i);\n int Get(const char* s);\n void Close();\n int Scale(int k = 1);\n};\nstruct Other { void Close() {} };\n",
        ),
        ("old.h", "int unused;\n"),
        (
            "main.cc",
            "#include \"a.h\"\n#include \"old.h\"\nint get(Box b) { return b.Get(5); }\nvoid close(Box b) { b.Close(); }\nvoid other(Other o) { o.Close(); }\nint scale(Box b) { return b.Scale(); }\nint limit() { return LIMIT; }\n",
        ),
    ]);
    sandbox.git("init -q");
    sandbox.commit("Start");
    for (old, new) in [
        ("LIMIT 4", "LIMIT 5"),
        ("int i)", "int i, int j)"),
        (" void Close();\n", ""),
        ("k = 1", "k = 2"),
    ] {
        sandbox.edit("a.h", old, new);
    }
    sandbox.git("mv old.h new.h");
    let shown = sandbox.run("changes");
    for row in [
        "users: limit",
        "callers: get?",
        "still named at: main.cc:4?",
        "callers: scale",
        "still included at: main.cc:2",
    ] {
        assert!(shown.contains(&format!("{row}\n")), "{row}: {shown}");
    }
}

#[test]
fn a_real_change_comes_first_in_a_reformatted_file_and_has_its_callers() {
    let file = |function: fn(usize) -> String, limit: &str| {
        let functions: String = (0..4000).map(function).collect();
        format!(
            "{functions}int last() {{ return {limit}; }}\nint user() {{ return f7(last()); }}\n"
        )
    };
    let before = file(|n| format!("int f{n}(int a) {{\n  return a + {n};\n}}\n"), "1");
    let sandbox = Sandbox::new(&[("a.cc", &before)]);
    sandbox.git("init -q");
    sandbox.commit("Start");
    sandbox.write("a.cc", file(|n| format!("int f{n}( int a )\n{{\n\treturn a+{n};\n}}\n"), "2"));
    let shown = sandbox.run("changes");
    assert!(shown.contains("4001 changed (~), 4000 of them only reformatted"), "{shown}");
    let first = "\na.cc\n ~ 16001 last\n  callers: user\n ~ 1-4 f0 [reformatted]\n";
    assert!(shown.contains(first), "{shown}");
    assert_eq!(shown.matches("callers").count(), 1, "{shown}");
}

#[test]
fn changes_past_their_budget_keep_the_direct_callers_and_then_say_what_they_lack() {
    let file = |count: usize, value: usize| -> String {
        let function = |n| format!("int f{n}() {{ return {}; }}\n", value * usize::from(n < count));
        (0..200).map(function).collect()
    };
    let names: String = (0..200).map(|n| format!(" f{n}")).collect();
    let sandbox = Sandbox::new(&[
        ("a.cc", &file(0, 0)),
        ("b.cc", "int f149();\nint user() { return f149(); }\n"),
    ]);
    (0..23).for_each(|n| sandbox.write(&format!("notes/{n}.cc"), format!("//{names}\n")));
    sandbox.git("init -q");
    sandbox.commit("Start");
    for (count, note) in
        [(150, "only the tests that call them directly"), (200, "not looked for to the end")]
    {
        sandbox.write("a.cc", file(count, 1));
        let shown = sandbox.run("changes");
        assert!(shown.contains(note) && shown.contains("f149\n  callers: user\n"), "{shown}");
    }
}

#[test]
fn an_edit_is_told_from_a_reformatting_by_the_text_of_each_symbol() {
    for (before, after, expected) in [
        (
            "int f() { return 1; } int g() { return 2; }",
            "int f() { return 9; } int g() { return 2; }",
            "f",
        ),
        (
            "int f(){return 1;} int g(){return 2;}",
            "int f(){return 1;}\nint g() { return 2; }",
            "(g)",
        ),
        (
            "struct S { int f(){return 1;} };",
            "struct S {\n int f() { return 1; }\n};",
            "(S) (S::f)",
        ),
        ("int f(){return 1;} // old", "int f() { return 1; } // new", "f"),
        ("struct S {\npublic: void f(){}\n};", "struct S {\nprivate: void f() {}\n};", "S::f"),
        (
            "struct S {\nint a;\nprivate:\nint b;\n};",
            "struct S {\nint a;\nint b;\nprivate:\n};",
            "S::b (S)",
        ),
        (
            "#if A\nvoid g(){}\n#endif\nvoid f(){}",
            "#if A\nvoid g() {}\nvoid f() {}\n#endif",
            "f (g)",
        ),
        ("#define F(x) do { x; } while(0)", "#define F(x) \\\n  do { x; } while (0)", "(F)"),
        ("auto s = R\"(a\n b)\";", "auto s = R\"(a\n\n  b)\";", "s"),
        // The two have one signature.
        ("int a=1, b=2;", "int a=3, b=2;", "a b"),
        ("int a=1, b=2;", "int a = 1, b = 2;", "(a) (b)"),
    ] {
        let sandbox = Sandbox::new(&[("a.cc", before)]);
        sandbox.git("init -q");
        sandbox.commit("Start");
        sandbox.write("a.cc", after);
        let reply: serde_json::Value =
            serde_json::from_str(&sandbox.run("changes --json")).unwrap();
        let rows = reply["rows"].as_array().unwrap().iter().filter(|it| it["role"] == "symbol");
        let names = rows.map(|row| {
            let name = row["name"].as_str().unwrap();
            match row["text"].as_str().unwrap().ends_with("[reformatted]") {
                true => format!("({name})"),
                false => name.into(),
            }
        });
        assert_eq!(names.collect::<Vec<_>>().join(" "), expected, "{after}");
    }
}
