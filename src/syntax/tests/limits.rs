use super::*;
use crate::syntax::facts::{DiagnosticCode, Kind};

fn reaches_limit(facts: &Facts) -> bool {
    facts.diagnostics.iter().any(|diagnostic| diagnostic.code == DiagnosticCode::LimitReached)
}

fn names(facts: &Facts) -> Vec<&str> {
    facts.data().map(|data| data.name.as_str()).collect()
}

#[test]
fn nesting_is_followed_up_to_its_limit() {
    for (open, close) in
        [("namespace n {\n", "}\n"), ("struct s {\n", "};\n"), ("#if A\n", "#endif\n")]
    {
        let nested = |depth| {
            read(&format!("{}int inner;\n{}int after;\n", open.repeat(depth), close.repeat(depth)))
        };
        let (within, beyond) = (nested(1024), nested(1025));
        assert_eq!(
            (names(&within), reaches_limit(&within)),
            (vec!["inner", "after"], false),
            "{open}"
        );
        assert_eq!((names(&beyond), reaches_limit(&beyond)), (vec!["after"], true), "{open}");
    }
}

#[test]
fn a_signature_is_cut_at_a_thousand_characters() {
    let signature = |length: usize| {
        read(&format!("auto s = \"{}\";", "é".repeat(length - 12))).declarations.remove(0).signature
    };
    assert!(signature(1000).ends_with("\";"));
    assert!(signature(1001).ends_with('…'));
    assert_eq!(signature(1001).chars().count(), 1000);
}

/// Each would take minutes or overflow the stack if its cost were not linear.
#[test]
fn hostile_repetition_ends_and_spares_what_came_before() {
    let units = [
        "(",
        "{",
        "[",
        "a<",
        "a::",
        "a,",
        "a(a) ",
        "*",
        "(*",
        "template<",
        "static ",
        "a\n",
        "MACRO(a)\n",
        "struct a:",
        "#if A\n",
        "#if A\n{\n#else\n",
        "#if A\nint\n#else\n",
        "R\"a(",
        "int a=b<",
        "void f(a)a ",
        "enum{a=b<",
        "requires ",
        "operator ",
        "namespace a::",
        "typedef ",
        "A(b):",
        "a{",
        "/*/",
        "@end ",
        "import.\n",
        "import<",
        "struct a:\n",
        "operator>",
    ];
    for unit in units {
        let facts = read(&format!("int before;\n{}", unit.repeat(100_000)));
        assert_eq!(names(&facts).first(), Some(&"before"), "{unit}");
        assert!(facts.diagnostics.len() <= 101, "{unit}");
    }
}

#[test]
fn a_long_chain_of_arms_with_a_word_in_each_ends() {
    let facts =
        read(&format!("int before;\n#if A\n{}int last;\n#endif\n", "a\n#elif B\n".repeat(200_000)));
    assert_eq!(names(&facts).first(), Some(&"before"));
    assert!(reaches_limit(&facts));
}

#[test]
fn a_namespace_is_remembered_however_many_follow_it() {
    let others: String = (0..100).map(|number| format!("namespace n{number} {{}}\n")).collect();
    let facts = read(&format!("namespace first {{}}\n{others}int first::count = 1;\n"));
    assert_eq!(facts.data().map(|it| it.kind).collect::<Vec<_>>(), [Kind::GlobalVariable]);
}

#[test]
fn declarators_that_share_a_long_statement_stop_at_the_budget() {
    let declarators: Vec<String> = (0..40_000).map(|number| format!("v{number}")).collect();
    let facts = read(&format!("int {};", declarators.join(", ")));
    assert!(reaches_limit(&facts));
    assert!((10_000..40_000).contains(&facts.declarations.len()));
}
