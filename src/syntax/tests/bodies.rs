use std::sync::{Arc, LazyLock};

use proptest::prelude::*;

use super::*;
use crate::syntax::Dialect;
use crate::syntax::body::{BODY_QUERY_FILE, Body, BodyQuery};
use crate::syntax::dialect::QuerySet;

/// A query of the user's own is shown each body whole.
static WHOLE: LazyLock<Dialect> = LazyLock::new(|| {
    let text = format!("; A copy.\n{}", BodyQuery::BUILT_IN);
    let queries = QuerySet::new(&[(BODY_QUERY_FILE, &text)]).unwrap();
    Dialect { queries: Some(Arc::new(queries)), ..Dialect::default() }
});

const STATEMENTS: &[&str] = &[
    "if (a) b(); else if (c) { d(); } else e();",
    "do a(); while (b()); while (c()) { d(); } while (e()) f();",
    "do { do { a(); } while (b); } while (c); while (d);",
    "try { a(); } catch (const Fault& fault) { fault.b(); } catch (...) { throw; } c();",
    "auto a = [&](Oven* b) { b->c(); return d; }; a(e); [] { f(); }();",
    "a({[] { return b; }, [] { if (c) { d(); } }}, e);",
    "switch (a) { case kB: Oven c; c.d(); break; case 2: { e(); } default: f(); }",
    "for (int a = 0; a < b; ++a) { Oven c{a}; } for (auto& [d, e] : f) { g(d); } c;",
    "struct Local : Base { void a() override { b(); } int c = 0; } local; local.a();",
    "a(- 1, -1, 0, 0u, 010, 0x1F, 1.5f, 1e-3, 1'000, 12_knots, .5, L\"b\", u8'c', \"d\"_s);",
    "a = b < c > -d; e<f<g>> h; i >> j; k - -l; m + ++n; o & &p; size_t q(r); é.$s();",
    "again: { a(); } if (b) goto again; int c = ({ d(); 1; }); CHECK(e, { f(); });",
];

fn bodies() -> Vec<String> {
    let cases = [
        include_str!("../../../tests/calls/lookup.cc"),
        include_str!("../../../tests/calls/receivers.cc"),
    ];
    let mut all: Vec<String> = STATEMENTS.iter().map(|it| it.to_string()).collect();
    for text in cases {
        let functions = read(text).declarations.into_iter().filter(|it| it.kind.is_callable());
        all.extend(functions.filter_map(|it| Some(text[it.code?.range()].into())));
    }
    all
}

fn assert_is_read_as_whole(code: &str) {
    let [ours, whole] = [&Dialect::default(), &WHOLE].map(|it| Body::of_statements(code, it));
    let lists = |it: &Body| {
        let locals = (&it.locals, &it.local_words, &it.local_classes, &it.names);
        format!("{:?}", (&it.expressions, &it.offsets, &it.sites, &it.switches, &it.flow, locals))
    };
    assert_eq!(lists(&ours), lists(&whole), "{code}");
    assert_eq!((ours.targets, ours.braced), (whole.targets, whole.braced), "{code}");
}

#[test]
fn a_body_from_the_shapes_of_its_statements_equals_one_parsed_whole() {
    assert!(WHOLE.own_body_query().is_some());
    bodies().iter().for_each(|code| assert_is_read_as_whole(code));
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn so_does_a_broken_one(
        parts in prop::collection::vec(prop::sample::select(bodies()), 1..3),
        mutations in prop::collection::vec(mutation(), 1..3),
    ) {
        let mut code = parts.concat();
        mutations.into_iter().for_each(|change| mutate(&mut code, change));
        assert_is_read_as_whole(&code);
    }
}
