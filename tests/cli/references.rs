//! The uses of a name: their totals, their columns, and the export.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;
use regex::Regex;
use serde_json::Value;

use crate::sandbox::{Sandbox, seeded};

/// Ways to declare `Mark`, each as the innermost declaration of its first line.
const DECLARATIONS: &[&str] = &[
    "struct Mark {\n Mark(int); ~Mark(); static int size; };",
    "int Mark(int = 0);",
    "struct Owner { int Mark; };",
    "struct Owner { virtual void Mark(); };",
    "enum Colour { Mark };",
    "enum class Mark {\n one, two };",
    "#define Mark 1",
    "namespace Mark {\n int size; }",
    "template <class T> using Mark = T;",
];

/// Text with the word in every kind of place, sound or not.
const PIECES: &[&str] = &[
    "// Mark, Marks and _Mark\n",
    "/* Mark\n Mark */",
    "const char* text = \"Mark \\\" Mark\";\n",
    "auto raw = R\"x(\nMark)x\";\n",
    "#if 0\nMark();\n#elif Mark\nint Mark;\n#endif // Mark\n",
    "#define USE(Mark) Mark##Mark #Mark \\\n ::Mark\n",
    "#include <Mark/Mark.h>\n",
    "#pragma weak Mark\n#undef Mark\n#error Mark\n",
    "void run(int Mark) { Mark++; goto Mark; Mark: ; }\n",
    "void call(Owner o, Unknown* u) { o.Mark; u->Mark(); Mark(1); Mark::size; sizeof(Mark); }\n",
    "struct Heir : Owner, Base<Mark> { void Mark() override; friend class Mark; using Owner::Mark; };\n",
    "void split() {\n#ifdef A\nif (Mark) {\n#else\nif (!Mark) {\n#endif\n}\n}\n",
    "static_assert(Mark);\nREGISTER(Mark, a.Mark)\n",
    "int éMark, Marké, $Mark, x = 1.Mark; // ¿Mark?\n",
    "template <class Mark> Mark pick(Mark = Mark{});\n",
    "[[Mark]] enum { first = Mark };\n",
    "Mark ",
    "{ ",
    "} ",
    "( ",
    "< ",
    "\" ",
    ":: ",
    "-> ",
];

fn json(sandbox: &Sandbox, command: &str) -> Value {
    serde_json::from_slice(&sandbox.command(command).output().unwrap().stdout).unwrap()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_totals_count_each_whole_word_and_the_rows_point_at_them(
        declaration in select(DECLARATIONS),
        files in prop::collection::vec(prop::collection::vec(select(PIECES), 1..12), 1..4),
    ) {
        let sandbox = Sandbox::new(&[("mark.h", &format!("{declaration}\n"))]);
        let mut texts = vec![("mark.h".to_owned(), format!("{declaration}\n"))];
        for (number, pieces) in files.iter().enumerate() {
            texts.push((format!("use{number}.cc"), format!("#include \"mark.h\"\n{}", pieces.concat())));
            sandbox.write(&texts[number + 1].0, &texts[number + 1].1);
        }
        // This is what `rg -ow` counts.
        let word = Regex::new(r"\bMark\b").unwrap();
        let mut expected = BTreeSet::new();
        for (path, text) in &texts {
            for (line, number) in text.lines().zip(1u64..) {
                expected.extend(word.find_iter(line).map(|it| (path.clone(), number, line[..it.start()].chars().count() as u64 + 1)));
            }
        }
        let reply = json(&sandbox, "refs mark.h:1 --json --max-bytes 100000");
        let totals = reply["occurrences"].as_object().unwrap_or_else(|| panic!("{reply}"));
        let count = |keys: &[&str]| keys.iter().map(|key| totals[*key].as_u64().unwrap() as usize).sum::<usize>();
        prop_assert_eq!(count(&["declarations", "certain", "possible", "overrides", "other", "text"]), expected.len());

        let rows = reply["rows"].as_array().unwrap().iter();
        let rows = rows.take_while(|row| !row["text"].as_str().unwrap().starts_with("Also named"));
        let places = rows.filter_map(|row| row["places"].as_array()).flatten();
        let place = |it: &Value| Some((it["path"].as_str()?.to_owned(), it["startLine"].as_u64()?, it["column"].as_u64()?));
        let listed: BTreeSet<_> = places.filter_map(place).collect();
        prop_assert!(listed.is_subset(&expected), "{listed:?}");
        prop_assert_eq!(listed.len(), count(&["declarations", "certain", "possible", "overrides"]));
    }
}

#[test]
fn the_export_gives_each_place_of_a_symbol_one_target() {
    let sandbox = Sandbox::new(&[
        ("a.h", "struct Pot;\nstruct Pot {\n  Pot(int size);\n};\nvoid Boil(const Pot& pot);\n"),
        (
            "a.cc",
            "#include \"a.h\"\nvoid Boil(const Pot& pot) {}\nvoid Cook(Lid lid) { Boil(3); lid.Boil(); }\n",
        ),
    ]);
    sandbox.run("build");
    let export = sandbox.run("export --kind references --output -");
    let rows: Vec<String> = export
        .lines()
        .map(|line| {
            let row: Value = serde_json::from_str(line).unwrap();
            let (text, target) =
                (|it: &Value| it.as_str().unwrap_or_default().to_owned(), &row["target"]);
            let [path, name, role, status] =
                ["relativePath", "name", "role", "status"].map(|key| text(&row[key]));
            let to = if target.is_null() {
                status
            } else {
                format!("{} {}", text(&target["qualifiedName"]), target["startLine"])
            };
            format!("{path}:{}:{} {name} {role} {to}", row["line"], row["column"])
        })
        .collect();
    let expected = [
        "a.cc:2:6 Boil declaration Boil 5",
        "a.cc:2:17 Pot mention Pot 2",
        "a.cc:3:6 Cook declaration Cook 3",
        "a.cc:3:11 Lid mention unresolved",
        "a.cc:3:22 Boil call Boil 5",
        "a.cc:3:27 Pot call Pot::Pot 3",
        "a.cc:3:35 Boil call unresolved",
        "a.h:1:8 Pot declaration Pot 2",
        "a.h:2:8 Pot declaration Pot 2",
        "a.h:3:3 Pot declaration Pot 2",
        "a.h:5:6 Boil declaration Boil 5",
        "a.h:5:17 Pot mention Pot 2",
    ];
    assert_eq!(rows, expected);
}

/// The lines that `callers` lists for the name are those that end in `// use`.
fn assert_lists_the_marked_lines(source: &str, name: &str) {
    let reply = Sandbox::new(&[("oven.cc", source)]).run(&format!("callers {name}"));
    let rows = Regex::new(r"(?m)^ +(\d+):").unwrap();
    let listed: BTreeSet<u32> =
        rows.captures_iter(&reply).map(|it| it[1].parse().unwrap()).collect();
    let marked = (1..).zip(source.lines()).filter(|it| it.1.ends_with("// use")).map(|it| it.0);
    assert_eq!(listed, marked.collect(), "{reply}");
}

#[test]
fn variables_with_the_name_of_a_method_hide_none_of_its_uses() {
    let source = r#"#define CALL(label, method) oven.method()
struct Oven { int heat(); void link(); void twice(int heat); };
int Oven::heat() { return 0; }
struct Gauge { int max; };
void Oven::link() { if (heat == handler) return; } // use
void Oven::twice(int heat) { Log(heat, heat + 1); this-> // hot
  heat // use
  (); }
int Oven::guarded() {
  { int heat = 1; Log(heat); }
  return (heat)(); // use
}
int bake(Oven oven) {
  Gauge heat; heat.max = 1; Show(heat);
  auto pointer = &Oven::
    heat; // use
  return oven.heat() + // use
    CALL("in [0, 1)", heat); // use
}
void copy(Oven oven) { Take(decltype(oven)().heat()); } // use
"#;
    assert_lists_the_marked_lines(source, "Oven::heat");
}

#[test]
fn a_name_is_found_wherever_its_pasted_parts_meet() {
    let macros = "void put_ab(); void get_chan_r(); void on_tab_size_tab();
#define PUT(a, b) put_##a##b()
#define GET(x) get_##x()
#define CHANNEL(c) GET(chan_##c)
#define ON(a, b) on_##a##_##b()
#define CAT(a, b) a##b
";
    for (name, call) in [
        ("put_ab", "PUT(a, b)"),
        ("get_chan_r", "CHANNEL(r)"),
        ("put_ab", "CAT(put,\t_ab)()"),
        ("on_tab_size_tab", "ON(tab_size, tab)"),
    ] {
        assert_lists_the_marked_lines(&format!("{macros}void run() {{ {call}; }} // use\n"), name);
    }
}

#[test]
fn a_common_part_is_found_beside_any_of_the_macros_that_paste_it() {
    let macros: String = (100..400).map(|it| format!("#define PUT{it}(x) put_##x()\n")).collect();
    let sandbox = Sandbox::new(&[
        ("put.h", &format!("void put_size();\n{macros}")),
        ("first.cc", "#include \"put.h\"\nvoid early() { PUT100(size); }\n"),
        ("last.cc", "#include \"put.h\"\nvoid late() { PUT399(size); }\n"),
    ]);
    (0..250).for_each(|it| sandbox.write(&format!("{it}.cc"), "void other() { Show(size); }\n"));
    let reply = sandbox.run("callers put_size");
    assert!(reply.starts_with("put_size: 2 call sites\n"), "{reply}");
    assert!(reply.contains("early") && reply.contains("late"), "{reply}");
}

#[test]
fn the_braces_after_noexcept_are_a_body() {
    let source = "struct Oven { void heat(); };
void run() {
  struct A { void a(Oven it) noexcept { it.heat(); } };
  struct B { void b() const noexcept { return; } };
  auto later = [](Oven it) noexcept { it.heat(); };
  Oven oven;
  oven.heat();
}
";
    let reply = Sandbox::new(&[("oven.cc", source)]).run("callers Oven::heat");
    assert!(reply.starts_with("Oven::heat: 3 call sites\n"), "{reply}");
}
