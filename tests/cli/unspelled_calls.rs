//! Calls of constructors, destructors and operators, in code that does not name them.

use crate::sandbox::Sandbox;

#[test]
fn the_calls_of_a_constructor_are_whole_however_common_its_carriers_are() {
    let sandbox = Sandbox::new(&[
        ("timer.h", "struct Timer { Timer(int ms = 0); };\nvoid Start(Timer timer);\n"),
        ("client.h", "#include \"timer.h\"\nstruct Client { Client(); Timer timer_; };\n"),
        ("z/client.cc", "#include \"client.h\"\nClient::Client() {}\nvoid run() { Start(5); }\n"),
    ]);
    for n in 0..1700 {
        sandbox.write(
            &format!("other/{n}.cc"),
            format!("void Start(int);\nvoid Client{n}() {{ Start(1); }}\n"),
        );
        sandbox.write(
            &format!("users/{n}.cc"),
            format!("#include \"timer.h\"\nvoid f{n}() {{ Timer t; }}\n"),
        );
    }
    let shown = sandbox.run("callers Timer::Timer");
    assert!(shown.starts_with("Timer::Timer: 1702 call sites ["), "{shown}");
    assert!(!shown.contains("Incomplete") && !shown.contains("Not followed"), "{shown}");
}

#[test]
fn an_unspelled_call_is_found_through_a_range_a_wrapping_macro_and_a_header() {
    let sandbox = Sandbox::new(&[
        (
            "a.h",
            "struct Step { bool operator!=(Step); void operator++(); int operator*(); };\n\
             struct Range { Step begin(); Step end(); };\nRange All();\n\
             struct Log { Log& operator<<(int); };\n#define LOG() Log()\n#define LOG_IF(c) if (c) LOG()\n\
             struct Impl;\nstruct Owner { ~Owner(); Impl* impl_; };\n",
        ),
        ("walk.cc", "#include \"a.h\"\nvoid walk() { for (int it : All()) {} }\n"),
        ("say.cc", "#include \"a.h\"\nvoid say() { LOG_IF(1) << 2; }\n"),
        (
            "owner.cc",
            "#include \"a.h\"\nstruct Impl { ~Impl() {} };\nOwner::~Owner() { delete impl_; }\n",
        ),
    ]);
    for (subject, caller) in
        [("Step::operator++", "walk"), ("Log::operator<<", "say"), ("Impl::~Impl", "Owner::~Owner")]
    {
        let shown = sandbox.run(&format!("callers {subject}"));
        assert!(
            shown.contains(": 1 call site\n") && shown.contains(&format!("\n {caller}\n")),
            "{shown}"
        );
    }
}

/// Each case is a header and the code of one function that makes one call.
#[test]
fn an_unspelled_call_is_found_in_code_that_never_names_its_class() {
    const TOK: &str =
        "struct Tok { Tok(int); Tok(const Tok&) = delete; bool operator==(const Tok&) const; };\n";
    let (built, compared) = ("Tok::Tok", "Tok::operator==");
    for (subject, header, code) in [
        (compared, "struct H { H(); Tok a, b; };", "H h; auto& [x, y] = h; x == y;"),
        (built, "struct H { Tok a; }; using Same = H;", "Same h{1};"),
        (built, "struct H { Tok a; }; void take(H);", "take({1});"),
        (built, "struct H { Tok a; }; struct Out { H h; };", "Out o{{1}};"),
        (built, "struct Map { int operator[](const Tok&); }; Map& all();", "all()[1];"),
        (built, "struct Log {}; Log& operator<<(Log&, const Tok&); Log* log;", "*log << 1;"),
        (built, "struct H { H(const Tok&); }; H& current();", "current() = {1};"),
        (compared, "Tok make(); inline auto const& one = make();", "one == one;"),
        (
            compared,
            "Tok& own(); inline auto& a() { return own(); } inline auto& b() { return a(); }",
            "b() == b();",
        ),
        (compared, "Tok make(); using Made = decltype(make()); Made& last();", "last() == last();"),
        (compared, "struct B {}; Tok operator*(B, B); extern B b;", "b * b == b * b;"),
        (
            compared,
            "namespace n { enum E { kOne }; Tok operator|(E, E); }",
            "(n::kOne | n::kOne) == (n::kOne | n::kOne);",
        ),
        (compared, "Tok operator\"\"_t(unsigned long long);", "1_t == 2_t;"),
        (built, "inline auto take = [](Tok) {};", "take(1);"),
        (built, "struct H { Tok a; }; extern H* p;", "*p = {1};"),
        (built, "#define TOK Tok\n#include \"b.h\"", "take(1);"),
    ] {
        let shown = Sandbox::new(&[
            ("a.h", &format!("{TOK}{header}\n")),
            ("b.h", "void take(TOK);\n"),
            ("use.cc", &format!("#include \"a.h\"\nvoid user() {{ {code} }}\n")),
        ])
        .run(&format!("callers {subject}"));
        assert!(shown.contains("\n user\n"), "{header} {code}\n{shown}");
    }
}

#[test]
fn an_unspelled_call_is_found_in_the_members_of_a_class_that_holds_or_takes_its_class() {
    let header = "struct Tok { Tok(int); bool operator==(const Tok&) const; };\n\
        struct Held { Held(); Tok a; bool operator==(const Held&) const = default; };\n\
        struct Plain { Tok a; void Reset(); };\nstruct Wrap { Wrap(Tok); void Reset(); };\nTok* Next();\n";
    let source = "#include \"a.h\"\nvoid Plain::Reset() { *this = {1}; }\nvoid Wrap::Reset() { *this = {1}; }\n\
        void assign() { *Next() = 1; }\n";
    let sandbox = Sandbox::new(&[("a.h", header), ("a.cc", source)]);
    let shown = sandbox.run("callers Tok::operator==");
    assert!(shown.contains(": 1 call site\na.h\n2:struct Held"), "{shown}");
    let shown = sandbox.run("callers Tok::Tok");
    for caller in ["Plain::Reset", "Wrap::Reset", "assign"] {
        assert!(shown.contains(&format!("\n {caller}\n")), "{shown}");
    }
}

#[test]
fn a_carrier_without_a_namesake_counts_in_files_that_lack_its_include() {
    let sandbox = Sandbox::new(&[
        ("tok.h", "struct Tok { Tok(int); };\n"),
        ("api.h", "#include \"tok.h\"\nvoid take(Tok);\n"),
        ("suite.h", "struct Suite : testing::Test { void SetUp(); };\n"),
    ]);
    for n in 0..120 {
        let code = format!("void f{n}() {{ take(1); }}\nTEST_F(Suite, T{n}) {{}}\n");
        sandbox.write(&format!("{n}.cc"), code);
    }
    for subject in ["Tok::Tok", "Suite::SetUp"] {
        let shown = sandbox.run(&format!("callers {subject}"));
        assert!(shown.starts_with(&format!("{subject}: 120 ")), "{shown}");
    }
}

#[test]
fn a_common_name_leads_to_its_class_through_a_forward_declaration() {
    let sandbox = Sandbox::new(&[
        ("tok.h", "namespace lex { struct Tok { Tok(int); }; }\n"),
        ("forward.h", "namespace lex { struct Tok; }\nusing lex::Tok;\n"),
        ("api.h", "#include \"forward.h\"\nvoid take(Tok);\n"),
        ("use.cc", "#include \"api.h\"\n#include \"tok.h\"\nvoid user() { take(1); }\n"),
    ]);
    for n in 0..30 {
        sandbox.write(&format!("{n}.h"), format!("namespace n{n} {{ struct Tok {{}}; }}\n"));
    }
    let shown = sandbox.run("callers lex::Tok::Tok");
    assert!(shown.contains("\n user\n"), "{shown}");
}

#[test]
fn a_class_of_one_source_is_destroyed_in_the_files_that_it_gives_a_place() {
    let shown = Sandbox::new(&[
        ("owner.h", "struct Impl;\nstruct Owner { ~Owner(); Impl* impl_; };\n"),
        ("owner.cc", "#include \"owner.h\"\nstruct Impl { ~Impl() {} };\n#include \"end.inc\"\n"),
        ("end.inc", "Owner::~Owner() { delete impl_; }\n"),
    ])
    .run("callers Impl::~Impl");
    assert!(shown.contains("\n Owner::~Owner\n"), "{shown}");
}

#[test]
fn a_pointer_is_built_without_the_constructor_of_its_class() {
    let source = "struct D { D(int = 0); };\nstruct H { H() : d(0), e{0} {} D *d, *e; };\n\
        void pointers(int n) { D* f(0); D* g{0}; new D*[n]; new D*(0); new D const*[n](); }\n\
        void objects(int n) { D all[] = {1}; }\nvoid many(int n) { new D[n]; }\n";
    let shown = Sandbox::new(&[("a.cc", source)]).run("callers D::D");
    assert!(shown.starts_with("D::D: 2 call sites"), "{shown}");
    assert!(shown.contains("\n objects\n") && shown.contains("\n many\n"), "{shown}");
}

#[test]
fn a_declaration_that_has_only_literals_makes_calls_too() {
    let source = "struct A { constexpr A(int); A(); };\nconstexpr int operator\"\"_b(unsigned long long);\n\
        struct H {\nstatic constexpr A a = 1;\nstatic constexpr A b{2};\nstatic inline A c;\nstatic A declared;\n};\n\
        int g = 2_b;\nvoid f(int = 3_b);\nconst char* text = \"4_b\";\n";
    let sandbox = Sandbox::new(&[("a.h", source)]);
    let shown = sandbox.run("callers A::A");
    assert!(shown.contains(": 3 call sites") && !shown.contains("A declared"), "{shown}");
    let shown = sandbox.run("callers a.h:2");
    assert!(shown.contains(": 2 call sites") && !shown.contains("4_b"), "{shown}");
}

#[test]
fn a_free_operator_converts_its_operand_beside_one_from_a_library() {
    let shown = Sandbox::new(&[
        ("a.h", "struct K {};\nK key();\nstruct B { B(K); };\nstd::ostream& operator<<(std::ostream&, const B&);\n"),
        ("a.cc", "#include \"a.h\"\nvoid user(std::ostream& out) { out << key(); }\n"),
    ])
    .run("callers B::B");
    assert!(shown.contains("\n user\n"), "{shown}");
}

#[test]
fn a_class_of_one_source_is_built_wherever_that_source_is_compiled() {
    let shown = Sandbox::new(&[
        ("impl.cc", "struct Impl { Impl(int); };\nvoid take(Impl);\n#include \"one.inc\"\n"),
        ("one.inc", "int one;\n#include \"two.inc\"\n"),
        ("two.inc", "void guest() { take(1); }\n"),
        ("test.cc", "#include \"impl.cc\"\nvoid pass(Impl);\nvoid host() { pass(2); }\n"),
    ])
    .run("callers Impl::Impl");
    assert!(shown.contains("\n guest\n") && shown.contains("\n host\n"), "{shown}");
}

#[test]
fn a_test_has_its_fixture_by_an_alias_from_a_header() {
    let shown = Sandbox::new(&[
        ("suite.h", "struct Suite : testing::Test { void SetUp(); };\nusing Same = Suite;\n"),
        ("a.cc", "#include \"suite.h\"\nTEST_F(Same, Works) {}\n"),
    ])
    .run("callers Suite::SetUp");
    assert!(shown.contains("TEST_F(Same, Works)"), "{shown}");
}

#[test]
fn each_class_of_one_name_has_its_calls() {
    let shown = Sandbox::new(&[
        ("a.cc", "namespace { struct Item { Item(int) {} }; }\nvoid a() { Item it(1); }\n"),
        ("b.cc", "namespace { struct Item { Item(int) {} }; }\nvoid b() { Item it(1); }\n"),
        ("c.h", "struct Item { Item(int) {} };\n"),
        ("c.cc", "#include \"c.h\"\nvoid c() { Item it(1); }\n"),
        ("d.h", "struct Item { Item(long) {} };\nvoid take(Item);\n"),
        ("d.cc", "#include \"d.h\"\nvoid d() { take(1); }\n"),
    ])
    .run("callers Item::Item");
    assert!(shown.contains(": 4 call sites"), "{shown}");
}

#[test]
fn an_operator_or_a_begin_with_an_auto_result_leads_to_its_class() {
    let header = "struct Step { Step& operator++(); int operator*(); bool operator!=(Step); bool operator!(); };\n\
        struct Range { auto begin() { return Step{}; } auto end() { return Step{}; } };\nRange All();\n\
        struct Box { auto operator*() { return Step{}; } };\nstruct Key {};\n\
        inline auto operator-(Key) { return Step{}; }\ninline auto first() { return Step{}; }\n\
        inline auto operator\"\"_s(unsigned long long) { return Step{}; }\n";
    let source = "#include \"a.h\"\nvoid walk() { for (int it : All()) {} }\nvoid unbox(Box it) { !*it; }\n\
        void negate(Key it) { !-it; }\nvoid named() { !first(); }\nvoid literal() { !1_s; }\n";
    let sandbox = Sandbox::new(&[("a.h", header), ("a.cc", source)]);
    for filter in ["", " --path a.cc"] {
        let shown = sandbox.run(&format!("callers Step::operator++{filter}"));
        assert!(shown.contains("\n walk\n"), "{shown}");
        let shown = sandbox.run(&format!("callers Step::operator!{filter}"));
        assert!(shown.contains(": 4 call sites"), "{shown}");
    }
}

#[test]
fn the_result_of_an_operator_is_destroyed() {
    let source = "struct V { ~V(); V operator+(const V&); V& operator+=(const V&); };\n\
        void sum(V& a) { a + a; }\nvoid add(V& a, V* b) { a += *b; }\n";
    let shown = Sandbox::new(&[("a.cc", source)]).run("callers V::~V");
    assert!(shown.contains(": 1 call site") && shown.contains("\n sum\n"), "{shown}");
}
