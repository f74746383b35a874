//! Lookup on C++ in a string. A line `-- path` starts a file, and `$` marks the name to classify.

use super::{Catalog, Doubt};
use crate::project::{Reading, RelativePath};
use crate::snapshot::Snapshot;
use crate::snapshot::memory::{with_configured_snapshot, with_snapshot};
use crate::syntax::facts::Kind;

fn places(symbol: &super::Symbol) -> String {
    let each: Vec<_> =
        symbol.declarations.iter().map(|it| format!("{}:{}", it.path(), it.name_line())).collect();
    each.join(" ")
}

/// Each symbol of that name as the places of its declarations. Every declaration must lead to the same symbol.
fn symbols_in(snapshot: &Snapshot, name: &str) -> Vec<String> {
    let outlines = snapshot
        .paths_where(|_| true)
        .unwrap()
        .into_iter()
        .map(|it| snapshot.outline_at(&it).unwrap().unwrap());
    let named: Vec<_> = outlines
        .flat_map(|it| it.entities().collect::<Vec<_>>())
        .filter(|it| it.name == name && !it.kind.is_class())
        .collect();
    let found = named.iter().map(|it| ((), it.clone())).collect();
    let symbols = Catalog::ask(snapshot, |catalog| Ok(catalog.symbols_among(found))).unwrap();
    for declaration in named.iter().filter(|it| it.kind != Kind::Namespace) {
        let own = Catalog::ask(snapshot, |catalog| Ok(catalog.symbol_of(declaration))).unwrap();
        let holders: Vec<_> =
            symbols.iter().filter(|it| it.1.has(declaration)).map(|it| places(&it.1)).collect();
        assert_eq!(holders, [places(&own)]);
    }
    let mut all: Vec<_> = symbols.iter().map(|it| places(&it.1)).collect();
    all.sort();
    all
}

#[track_caller]
fn check(name: &str, project: &str, expected: &[&str]) {
    assert_eq!(with_snapshot(project, |snapshot| symbols_in(&snapshot, name)), expected);
}

/// `project` starts with the file that has the mark.
fn classify(project: &str) -> Option<(Vec<String>, Option<Doubt>)> {
    let text: String =
        project.trim_start().lines().map(|it| format!("{}\n", it.trim_start())).collect();
    with_snapshot(&text.replace('$', ""), |snapshot| {
        let file = snapshot.outline_at(&RelativePath::parse("main.cc").unwrap()).unwrap().unwrap();
        let found =
            Catalog::ask(&snapshot, |catalog| Ok(catalog.classify(&file, text.find('$').unwrap())))
                .unwrap()?;
        Some((found.symbols.iter().map(places).collect(), found.doubt))
    })
}

#[test]
fn an_unnamed_parameter_in_capitals_is_a_parameter() {
    let project = "void Close(MY_HANDLE);
        void Close(MY_HANDLE, SIZE_T);
        void Close(MY_HANDLE handle) {}
        void Close(MY_HANDLE handle, SIZE_T size) {}";
    check("Close", project, &["main.cc:1 main.cc:3", "main.cc:2 main.cc:4"]);
}

#[test]
fn the_configuration_says_what_is_a_macro_in_a_stored_head() {
    let project = "void Run(RUN_ARGS);
        void Run(RUN_ARGS all) {}
        void Stop(int borrowed count);
        void Stop(Gate borrowed);
        void Stop(Gate gate) {}";
    let mut reading = Reading::default();
    reading.dialect.macros.identifiers.insert("RUN_ARGS".into());
    reading.dialect.macros.ignored.insert("borrowed".into());
    let found = with_configured_snapshot(project, reading, |it| {
        [symbols_in(&it, "Run"), symbols_in(&it, "Stop")]
    });
    assert_eq!(found, [vec!["main.cc:1 main.cc:2"], vec!["main.cc:3", "main.cc:4 main.cc:5"]]);
}

#[test]
fn namesakes_do_not_change_what_is_one_symbol() {
    for count in [0, 2, 9, 40] {
        let others: String =
            (0..count).map(|it| format!("struct Other{it} {{ void Heat(); }};\n")).collect();
        let project = format!(
            "#include \"oven.h\"\nvoid Heat(unsigned) {{}}\n-- oven.h\nusing Size = unsigned;\nvoid Heat(Size);\n{others}"
        );
        let symbols = with_snapshot(&project, |it| symbols_in(&it, "Heat"));
        assert_eq!(symbols.len(), count + 1);
        assert!(symbols.contains(&"oven.h:2 main.cc:2".into()), "{symbols:?}");
    }
}

#[test]
fn a_definition_may_spell_its_scope_in_any_way() {
    let header = "-- oven.h\nnamespace bakery { inline namespace v2 { struct Oven { void Heat(); };\nvoid Open(); } }";
    for (way, scope) in [
        ("namespace b = bakery::v2;", "b::"),
        ("", "bakery::"),
        ("using namespace bakery;", "v2::"),
        ("namespace other { namespace b = bakery; }", "other::b::"),
    ] {
        let project = format!(
            "#include \"oven.h\"\n{way}\nvoid {scope}Oven::Heat() {{}}\nvoid {scope}Open() {{}}\n{header}"
        );
        check("Heat", &project, &["oven.h:1 main.cc:3"]);
        check("Open", &project, &["oven.h:2 main.cc:4"]);
    }
    for (way, class) in [("using Stove = bakery::Oven;", "Stove"), ("using bakery::Oven;", "Oven")]
    {
        check(
            "Heat",
            &format!("#include \"oven.h\"\n{way}\nvoid {class}::Heat() {{}}\n{header}"),
            &["oven.h:1 main.cc:3"],
        );
    }
}

#[test]
fn a_using_directive_decides_between_classes_of_one_name() {
    let project = "#include \"inner.h\"
        using namespace kiln;
        void Oven::Heat() {}
        -- inner.h
        namespace kiln { struct Oven { void Heat(); }; }
        -- outer.h
        struct Oven { void Heat(); };";
    check("Heat", project, &["inner.h:1 main.cc:3", "outer.h:1"]);
}

#[test]
fn an_alias_for_a_function_pointer_is_the_type_spelled_out() {
    let project = "struct Dial { typedef void (Dial::*Step)(); using Tick = int(int);
        void Turn(void (Dial::*step)());
        void Turn(int (*tick)(int), int);
        void Turn(int); };
        void Dial::Turn(Step step) {}
        void Dial::Turn(Tick* tick, int) {}";
    check("Turn", project, &["main.cc:2 main.cc:5", "main.cc:3 main.cc:6", "main.cc:4"]);
}

#[test]
fn each_copy_of_a_header_has_the_definition_that_includes_it() {
    let project = "-- a/oven.h
        struct Oven { void Heat(); };
        -- b/oven.h
        struct Oven { void Heat(); };
        -- a/far.cc
        #include \"b/oven.h\"
        void Oven::Heat() {}
        -- a/oven.cc
        #include \"oven.h\"
        void Oven::Heat() {}";
    check("Heat", project, &["a/oven.h:1 a/oven.cc:2", "b/oven.h:1 a/far.cc:2"]);
}

#[test]
fn each_specialisation_has_its_own_members() {
    let project = "template <class T> struct Box { void Open(); };
        template <> struct Box<int> { void Open(); };
        template <class T> void Box<T>::Open() {}
        void Box<int>::Open() {}";
    check("Open", project, &["main.cc:1 main.cc:3", "main.cc:2 main.cc:4"]);
}

#[test]
fn constraints_tell_overloads_apart() {
    let project = "template <class T> void Put(T) requires Small<T>;
        template <class T> void Put(T) requires Large<T>;
        template <class T> void Put(T) requires Large<T> {}
        template <class T> void Put(T) requires Small<T> {}";
    check("Put", project, &["main.cc:1 main.cc:4", "main.cc:2 main.cc:3"]);
}

#[test]
fn linkage_keeps_functions_apart() {
    let project = "-- a.c
        static void help(void);
        void help(void) {}
        void usage(void);
        void usage(void) {}
        -- b.c
        void help(void) {}
        void usage(void);
        void usage(void) {}";
    check("help", project, &["a.c:1 a.c:2", "b.c:1"]);
    check("usage", project, &["a.c:3 a.c:4", "b.c:2 b.c:3"]);
}

#[test]
fn a_prototype_has_the_definitions_of_every_platform() {
    let project = "-- page.h
        int bytes(); extern int limit;
        -- posix.cc
        int bytes() { return 1; }
        int limit = 1;
        -- win.cc
        #ifdef A
        int bytes() { return 2; }
        #else
        int bytes() { return 3; }
        #endif";
    check("bytes", project, &["page.h:1 posix.cc:1 win.cc:2 win.cc:4"]);
    check("limit", project, &["page.h:1 posix.cc:2"]);
}

#[test]
fn a_parameter_list_longer_than_a_signature_is_whole() {
    let parameters: String = (0..120).map(|it| format!("int parameter{it}, ")).collect();
    let project = format!(
        "void Mix({parameters}char);\nvoid Mix({parameters}long);\nvoid Mix({parameters}long last) {{}}"
    );
    check("Mix", &project, &["main.cc:1", "main.cc:2 main.cc:3"]);
}

#[test]
fn a_name_gives_its_symbol_and_how_certain_that_is() {
    let classes =
        "struct Oven { void Heat(int); void Heat(char*); int size; };\nvoid Oven::Heat(int) {}\n";
    let verdict = |rest: &str| classify(&format!("{classes}{rest}"));
    let one = |places: &str, doubt| Some((vec![places.to_owned()], doubt));
    let both = vec!["main.cc:1 main.cc:2".to_owned(), "main.cc:1".to_owned()];
    assert_eq!(verdict("void f(Oven oven) { oven.He$at(1); }"), one("main.cc:1 main.cc:2", None));
    assert_eq!(verdict("int f(Oven oven) { return oven.$size; }"), one("main.cc:1", None));
    assert_eq!(verdict("void $f() {}"), one("main.cc:3", None));
    assert_eq!(
        verdict("void f(Oven oven) { oven.$Heat(other()); }"),
        Some((both.clone(), Some(Doubt::Overloaded)))
    );
    assert_eq!(
        verdict("template <class T> void f(T it) { it.$Heat(1); }"),
        Some((both, Some(Doubt::UnknownReceiver)))
    );
    assert_eq!(
        verdict("void g();\nvoid f() { keep(&$g); }"),
        one("main.cc:3", Some(Doubt::AddressTaken))
    );
    assert_eq!(verdict("void g();\n#define G() $g()"), one("main.cc:3", Some(Doubt::InMacro)));
    assert_eq!(verdict("#define G() 1\nint f() { return $G(); }"), one("main.cc:3", None));
    assert_eq!(verdict("void f() { $puts(\"\"); }"), Some((Vec::new(), Some(Doubt::NotFound))));
    assert_eq!(verdict("void f() { /* $Heat */ }"), None);
}

#[test]
fn threads_share_a_snapshot() {
    let project = "#include \"oven.h\"\nvoid Heat(unsigned) {}\n-- oven.h\nusing Size = unsigned;\nvoid Heat(Size);";
    with_snapshot(project, |snapshot| {
        std::thread::scope(|scope| {
            let threads: Vec<_> =
                (0..4).map(|_| scope.spawn(|| symbols_in(&snapshot, "Heat"))).collect();
            threads
                .into_iter()
                .for_each(|it| assert_eq!(it.join().unwrap(), ["oven.h:2 main.cc:2"]));
        });
    });
}

#[test]
fn a_template_and_its_specialisations_are_different_symbols() {
    let project = "template <class T> T Convert(int);
        template <> Oven Convert(int);
        template <> Oven Convert(int) {}
        template <> Tray Convert<Tray>(int) {}
        template <class T> T Convert(int) {}";
    check("Convert", project, &["main.cc:1 main.cc:5", "main.cc:2 main.cc:3", "main.cc:4"]);
}

#[test]
fn overloads_that_differ_in_a_scope_alone_stay_apart() {
    let project = "struct T {}; namespace y { struct T {}; }
        struct A { void f(T);
        void f(y::T); };
        void A::f(y::T) {}
        void A::f(::T) {}";
    check("f", project, &["main.cc:2 main.cc:5", "main.cc:3 main.cc:4"]);
}

#[test]
fn each_program_has_its_own_main() {
    check(
        "main",
        "-- a.c\nint main(void) {}\n-- b.c\nint main(void) {}\n-- c.h\nint main(void);",
        &["a.c:1", "b.c:1", "c.h:1"],
    );
}

#[test]
fn every_spelling_of_a_scope_counts_beside_a_plain_definition() {
    let project = "-- a.h
        namespace lib { inline namespace v1 { extern int level; }
        void Open(); struct Q { void Two(); }; }
        -- a.cc
        #include \"a.h\"
        int lib::level = 2; void lib::Open() {} void lib::Q::Two() {}
        -- w.cc
        #include \"a.h\"
        namespace L = lib; using QQ = lib::Q; void L::Open() {} void QQ::Two() {}";
    check("level", project, &["a.h:1 a.cc:2"]);
    check("Open", project, &["a.h:2 a.cc:2 w.cc:2"]);
    check("Two", project, &["a.h:2 a.cc:2 w.cc:2"]);
}

#[test]
fn an_annotation_is_not_a_parameters_type() {
    for annotation in ["_In_", "_In_reads_(2)", "IN", "__in_opt"] {
        check(
            "Shut",
            &format!("void Shut({annotation} HND);\nvoid Shut(HND handle) {{}}"),
            &["main.cc:1 main.cc:2"],
        );
    }
}

#[test]
fn a_member_has_the_definition_of_its_own_arm_and_not_its_specialisations() {
    let arms = "#ifdef A
        struct W { void f(); };
        #else
        struct W { void f(); };
        #endif
        #ifdef A
        void W::f() {}
        #else
        void W::f() {}
        #endif";
    check("f", arms, &["main.cc:2 main.cc:7", "main.cc:4 main.cc:9"]);
    let specialised = "template <class T> struct V { void m(T); };
        template <class U> void V<U>::m(U) {}
        template <> void V<int>::m(int) {}";
    check("m", specialised, &["main.cc:1 main.cc:2", "main.cc:3"]);
}
