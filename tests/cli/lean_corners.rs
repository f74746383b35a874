//! The lean tools on code that is made for one question each.

use crate::sandbox::{Sandbox, text};

#[test]
fn a_class_is_not_constructed_by_its_namesake() {
    let source = "struct Tin { Tin(int); };\nnamespace n { struct Tin { Tin(int); }; }\n\
                  void Own() { Tin tin(1); }\nvoid Other() { n::Tin tin(1); }\n";
    let found = Sandbox::new(&[("a.cc", source)]).run("callers ::Tin");
    assert!(found.contains("Own") && !found.contains("Other"), "{found}");
}

#[test]
fn only_the_callers_of_writers_are_followed() {
    let source = "int level;\nvoid Set() { level = 1; }\nint Get() { return level; }\n\
                  void Raise() { Set(); }\nvoid Peek() { Get(); }\n";
    let found = Sandbox::new(&[("a.cc", source)]).run("callers level --writes --depth 2");
    assert!(found.contains("Raise") && !found.contains("Peek"), "{found}");
}

#[test]
fn callees_are_followed_through_files_that_the_filter_hides() {
    let sandbox = Sandbox::new(&[
        ("top.cc", "#include \"middle.h\"\nvoid Top() { Middle(); }\n"),
        ("middle.h", "#include \"low/low.h\"\ninline void Middle() { Low(); }\n"),
        ("low/low.h", "inline void Low() {}\n"),
    ]);
    let found = sandbox.run("callers Top --callees --depth 2 --path low");
    assert!(found.contains("Low") && !found.contains("Middle"), "{found}");
}

#[test]
fn a_use_in_the_live_arm_after_a_dead_one_is_mentioned() {
    let source = "int Run();\n#if 0\nREGISTER(Run);\n#else\nREGISTER(Run);\n#endif\n";
    let found = text(&Sandbox::new(&[("a.cc", source)]).output("callers Run").stdout);
    assert!(found.contains("5:REGISTER") && !found.contains("3:REGISTER"), "{found}");
}

#[test]
fn a_base_with_two_template_arguments_is_one_base() {
    let source = "template <class A, class B> struct Pair {};\nstruct Spot : Pair<int, int> {};\n";
    let found = Sandbox::new(&[("a.cc", source)]).run("hierarchy Spot");
    assert_eq!(found.matches("Pair").count(), 1, "{found}");
}

#[test]
fn a_search_that_is_retried_as_a_regex_hints_at_case_as_one() {
    let sandbox = Sandbox::new(&[("a.cc", "int open_the_door;\n")]);
    let found = text(&sandbox.output("grep OPEN.*DOOR").stdout);
    assert!(found.contains("ignoreCase"), "{found}");
}

#[test]
fn a_trace_is_read_up_to_its_limit_of_places_and_repeats_do_not_count() {
    let sandbox = Sandbox::new(&[("a.cc", &format!("void Long() {{{}}}\n", "\n".repeat(600)))]);
    let locate = |lines: Vec<u32>| {
        let trace: String = lines.iter().map(|line| format!("a.cc:{line}\n")).collect();
        text(&sandbox.command("locate").arg(trace + "a.cc:٣").output().unwrap().stdout)
    };
    let (within, beyond) =
        (locate((1..=500).chain(1..=500).collect()), locate((1..=501).collect()));
    assert!(within.contains("Long") && !within.contains("more places"), "{within}");
    assert!(beyond.contains("more places"), "{beyond}");
}

#[test]
fn the_parts_of_a_search_of_many_files_add_up_although_its_rows_are_not_all_counted() {
    let sandbox = Sandbox::new(&[]);
    for number in 0..600 {
        sandbox.write(&format!("f{number}.cc"), format!("void F{number}() {{ touch(); }}\n"));
    }
    let (mut offset, mut lines, mut bounds) = (Some(0), Vec::new(), Vec::new());
    while let Some(start) = offset {
        let part = sandbox.run(&format!("grep touch --json --offset {start}"));
        let part: serde_json::Value = serde_json::from_str(&part).unwrap();
        let rows = part["rows"].as_array().unwrap().iter().filter(|row| row["role"] == "source");
        lines.extend(rows.map(|row| row["text"].to_string()));
        bounds.push((part["totalRows"].as_u64().unwrap(), part["totalIsLowerBound"] == true));
        offset = part["nextOffset"].as_u64();
    }
    assert_eq!(lines.len(), 600);
    assert_eq!(lines.iter().collect::<std::collections::HashSet<_>>().len(), 600);
    // Each file has a row for itself and one for its hit, and those that were listed one for the function.
    assert!((1201..1800).contains(&bounds[0].0) && bounds[0].1);
    assert_eq!(bounds[bounds.len() - 1], (1800, false));
    assert!(sandbox.run("grep touch").contains(&format!(" of {}+; offset ", bounds[0].0)));
}

#[test]
fn an_alias_may_hide_a_reference_or_a_const() {
    let header = "using Ref = const int&;\nusing Text = const char*;\nusing Id = int;\n\
                  struct B {\nvoid f(Ref);\nvoid g(Text);\nvoid h(Id);\nvoid h(int&);\n};\n";
    let source = "#include \"b.h\"\nvoid B::f(const int&) {}\nvoid B::g(const char*) {}\n\
                  void B::h(int&) {}\nvoid Use(B b) { b.f(1); }\n";
    let sandbox = Sandbox::new(&[("b.h", header), ("b.cc", source)]);
    for (name, title) in [("B::f", "B::f"), ("B::g", "B::g"), ("B::h", "B::h (2 overloads)")] {
        assert_eq!(sandbox.run(&format!("show {name}")).lines().next(), Some(title));
    }
    assert!(sandbox.run("callers b.cc:2").contains("Use"));
}

#[test]
fn a_definition_may_leave_out_an_inline_namespace() {
    let sandbox = Sandbox::new(&[
        ("s.h", "namespace n { inline namespace v1 { struct S { void h(); }; } }\n"),
        ("s.cc", "#include \"s.h\"\nvoid n::S::h() {}\n"),
    ]);
    assert!(sandbox.run("show n::v1::S::h").contains("void n::S::h() {}"));
}

#[test]
fn matches_on_one_line_keep_their_order() {
    let found = Sandbox::new(&[("a.h", "enum { xPinC, xPinA, xPinD, xPinB };\n")]).run("find pin");
    let places = ["xPinC", "xPinA", "xPinD", "xPinB"].map(|name| found.find(name).unwrap());
    assert!(places.is_sorted(), "{found}");
}

#[test]
fn a_defaulted_definition_follows_its_declaration() {
    let sandbox = Sandbox::new(&[
        ("tin.cc", "#include \"tin.h\"\nTin::~Tin() = default;\n"),
        ("tin.h", "struct Tin {\n  ~Tin();\n};\n"),
    ]);
    let found = sandbox.run("find Tin::~Tin");
    assert!(found.starts_with("1 match") && found.contains("tin.h, tin.cc"), "{found}");
}

#[test]
fn a_namespace_that_many_files_open_is_one_match_in_the_project() {
    let source = "namespace oven {}\n";
    let paths: Vec<String> = (0..700).map(|it| format!("third_party/{it}.h")).collect();
    let mut files: Vec<(&str, &str)> = paths.iter().map(|it| (it.as_str(), source)).collect();
    files.push(("ui/own.h", source));
    let found = Sandbox::new(&files).run("find oven");
    assert!(found.contains("ui/own.h") && !found.contains("There are more"), "{found}");
}

#[test]
fn each_overload_is_shown_with_its_own_comment() {
    let source = "// Whole.\nvoid Cut(int);\nint apart;\nvoid Cut(char);\n\
                  /* Thin,\n   and even. */\nvoid Cut(double);\n// Stray.\n\nvoid Cut(long);\n";
    let shown = Sandbox::new(&[("a.h", source)]).run("show Cut");
    let lines: Vec<u32> =
        shown.lines().filter_map(|it| it.split(':').next()?.parse().ok()).collect();
    assert_eq!(lines, [1, 2, 4, 5, 6, 7, 10], "{shown}");
}

#[test]
fn each_copy_of_a_class_keeps_its_own_definitions() {
    let (header, source) = ("struct Tin {\n  void Fill();\n};\n", "void Tin::Fill() {}\n");
    let source = &*format!("#include \"base/tin.h\"\n{source}");
    let sandbox = Sandbox::new(&[
        ("base/tin.h", header),
        ("base/tin.cc", source),
        ("tool/base/tin.h", header),
        ("tool/base/tin.cc", source),
    ]);
    let found = sandbox.run("find Tin::Fill");
    let files: Vec<&str> = found.lines().filter(|it| it.contains("tin.h")).collect();
    assert_eq!(files, ["base/tin.h, base/tin.cc", "tool/base/tin.h, tool/base/tin.cc"]);
}

#[test]
fn a_member_of_a_class_defined_outside_its_parent_finds_its_definition() {
    for (opening, closing) in [("namespace shop {", "}"), ("using namespace shop;", "")] {
        let class = "struct Tin::Lid {\n  void Lift(Size);\n};";
        let sandbox = Sandbox::new(&[
            ("tin.h", "namespace shop { using Size = int; struct Tin { struct Lid; }; }\n"),
            ("lid.h", &format!("#include \"tin.h\"\n{opening}\n{class}\n{closing}\n")),
            ("lid.cc", "#include \"lid.h\"\nvoid shop::Tin::Lid::Lift(int) {}\n"),
        ]);
        let shown = sandbox.run("show lid.h:4");
        assert!(shown.contains("2:void shop::Tin::Lid::Lift(int) {}"), "{shown}");
    }
}

#[test]
fn enumerators_of_one_name_in_two_files_are_two_things() {
    let sandbox = Sandbox::new(&[
        ("a.c", "enum {\n  WARM\n};\nint first(void) { return WARM; }\n"),
        ("b.c", "enum { COLD, WARM };\nint second(void) { return WARM; }\n"),
    ]);
    let found = sandbox.run("find WARM");
    assert!(found.starts_with("2 matches"), "{found}");
    let uses = sandbox.run("callers a.c:2");
    assert!(uses.contains("first") && !uses.contains("second"), "{uses}");
}

#[test]
fn an_enumerator_in_each_platforms_header_has_the_same_uses() {
    let user = "#ifdef _WIN32\n#include \"win.h\"\n#else\n#include \"posix.h\"\n#endif\n\
                int use() { return Red; }\n";
    let header = "enum Tint {\n  Red\n};\n";
    let sandbox = Sandbox::new(&[("win.h", header), ("posix.h", header), ("a.cc", user)]);
    for place in ["win.h:2", "posix.h:2"] {
        assert!(sandbox.run(&format!("callers {place}")).contains("6:int use()"), "{place}");
    }
}

#[test]
fn a_definition_is_found_though_its_spelling_or_folder_suggests_another() {
    let shown = |files: &[(&str, &str)], query: &str| Sandbox::new(files).run(query);
    let header = "struct T {}; namespace y { struct T {}; } typedef T U;\n\
                  struct A {\n  void f(U);\n  void f(y::T);\n};\n";
    let source = "#include \"a.h\"\nvoid A::f(T) {}\nvoid A::f(y::T) {}\n";
    let found = shown(&[("a.h", header), ("a.cc", source)], "show A::f(U)");
    assert!(found.contains("2:void A::f(T) {}"), "{found}");

    let files = [
        ("a.h", "typedef int I;\nvoid f(I a);\n"),
        ("posix.cc", "#include \"a.h\"\nvoid f(I a) {}\n"),
        ("win.cc", "#include \"a.h\"\nvoid f(int a) {}\n"),
    ];
    let found = shown(&files, "find f");
    assert!(found.starts_with("1 match\na.h, posix.cc, win.cc"), "{found}");

    let (header, source) = ("struct A { void f(); };\n", "#include \"a.h\"\nvoid A::f() {}\n");
    let files = [
        ("v1/a.h", header),
        ("v1/a.cc", source),
        ("v2/a.h", header),
        ("v2/a.cc", source),
        ("v2/win.cc", "#include \"../v1/a.h\"\nvoid A::f() {}\n"),
    ];
    let found = shown(&files, "find A::f");
    assert!(found.contains("v1/a.h, v1/a.cc, v2/win.cc"), "{found}");
}

#[test]
fn an_enumerator_does_not_define_the_member_of_another_specialisation() {
    let general = "template <class T> struct Traits {\n  enum {\n#ifdef WIDE\n    rows = 4,\n\
                   #else\n    rows = 2,\n#endif\n  };\n};\n";
    let special = "template <> struct Traits<float> { static constexpr int rows = 8; };\n\
                   template <> struct Traits<double> { static constexpr int rows = 16; };\n";
    let found = Sandbox::new(&[("general.h", general), ("special.h", special)]).run("find rows");
    let arms = "general.h\n 4 [#if defined(WIDE)], 6 [#if !defined(WIDE)] Traits::rows";
    assert!(found.starts_with("3 matches") && found.contains(arms), "{found}");
}

#[test]
fn a_base_hides_an_outer_namesake_only_where_it_is_included() {
    let sandbox = Sandbox::new(&[]);
    sandbox.write("inner.h", "namespace a { struct Base {}; }\n");
    sandbox.write("outer.h", "struct Base {};\n");
    sandbox.write("both.h", "#include \"inner.h\"\n#include \"outer.h\"\n");
    for (class, header) in [("Direct", "inner.h"), ("Indirect", "both.h"), ("Apart", "outer.h")] {
        let text =
            format!("#include \"{header}\"\nnamespace a {{ struct {class} : Base {{}}; }}\n");
        sandbox.write(&format!("{class}.cc"), text);
    }
    let [inner, outer] =
        ["inner.h:1", "outer.h:1"].map(|it| sandbox.run(&format!("hierarchy {it}")));
    assert!(inner.contains("2 derived") && !inner.contains("Apart"), "{inner}");
    assert!(outer.contains("1 derived") && outer.contains("Apart"), "{outer}");
}

#[test]
fn a_reply_with_many_places_says_where_they_lie_and_starts_with_the_nearest() {
    let sandbox = Sandbox::new(&[("ui/view.h", "struct View {};\n")]);
    for (folder, count) in [("app", 150), ("ui/knobs", 60)] {
        for n in 0..count {
            let class = format!("#include \"ui/view.h\"\nstruct V{count}_{n} : View {{}};\n");
            sandbox.write(&format!("{folder}/v{n}.h"), class);
        }
    }
    for question in ["callers View", "hierarchy View", "deps ui/view.h --direction in"] {
        let shown = sandbox.run(question);
        let (_, rows) = shown.split_once("y folder: app/ 150, ui/ 60\n").expect(&shown);
        assert!(rows.find("ui/knobs/").unwrap() < rows.find("app/").unwrap(), "{shown}");
    }
}

#[test]
fn the_uses_of_a_common_name_are_whole_through_its_macros_too() {
    let sandbox = Sandbox::new(&[("a.h", "int Now();\n#define TIMED() Now()\n")]);
    for n in 0..1100 {
        let code = format!(
            "#include \"a.h\"\nint f{n}() {{ return Now(); }}\nint g{n}() {{ return TIMED(); }}\n"
        );
        sandbox.write(&format!("{n}.cc"), code);
    }
    let shown = sandbox.run("callers Now");
    assert!(
        shown.starts_with("Now: 2200 call sites") && !shown.contains("Not followed"),
        "{shown}"
    );
}

#[test]
fn a_parameter_of_a_macro_is_no_use_of_its_namesake() {
    let source = "struct Url { int spec(); };\n#define FORMAT(spec) __attribute__((__format__ spec))\n#define CALL(url) url.spec()\n";
    let shown = Sandbox::new(&[("a.h", source)]).run("callers Url::spec");
    assert!(shown.contains("4 occurrences: 1 declared, 1 possible, 2 other\n"), "{shown}");
    assert!(shown.contains("CALL") && !shown.contains("FORMAT"), "{shown}");
}

#[test]
fn a_virtual_destructor_is_overridden_by_those_of_the_derived_classes() {
    let source = "struct K { virtual ~K() = default; };\nstruct A : K { ~A() override; };\nstruct B : A { ~B() {} };\n\
        struct C : K {};\nstruct D : C { ~D(); };\nstruct Other { ~Other(); };\nvoid f() { struct L : C { ~L() override {} }; }\nD::~D() {}\n";
    assert_eq!(
        Sandbox::new(&[("a.h", source)]).run("hierarchy K::~K"),
        "K::~K: overrides 0, overridden by 4\nvirtual K::~K() = default a.h:1\nOverridden by:\n A::~A :2\n  B::~B :3\n D::~D :5, :8\n\
        In local classes:\n L::~L a.h:7 [in f]\n"
    );
}
