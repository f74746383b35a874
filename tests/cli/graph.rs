//! The five graph tools.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, strings};
use crate::server::Server;

const SHAPES: &str = "\
struct Shape {
  explicit Shape(int sides);
  virtual double Area() const;
  bool operator==(const Shape& other) const;
  void Grow(int by);
  void Grow(const char* how);
  int sides;
};
using Figure = Shape;
struct Square : Figure { double Area() const override; };
struct Tile : Square { double Area() const; };
struct Circle : Shape { double Area() const override; double Area(int scale); };
template <class Base> struct Named : Base {};
struct Label : Named<Circle> {};
struct Field { double Area() const; int sides; };
";

const SOURCE: &str = "\
#include \"shapes.h\"
Shape::Shape(int count) : sides(count) {}
double Square::Area() const { return sides * sides; }
void Shape::Grow(int by) {
  if (by < 0) throw by;
  sides += by;
  this->Area();
  printf(\"%d\", sides);
}
double Direct(Square& square) { return square.Area(); }
double Virtual(Shape* shape) { return shape->Area(); }
double Sibling(Circle& circle, Field field) { return circle.Area() + field.Area() + field.sides; }
double Fixed(Shape* shape) { return shape->Shape::Area(); }
template <class T> double Generic(T it) { return it.Area() + it.Area(2); }
auto pointer = &Square::Area;
#define AREA_OF(it) (it).Area()
double Outer(Square& square) { return Direct(square); }
bool Make(Shape& other) { Shape made(3); std::make_unique<Shape>(4); return made == other; }
";

const TEST: &str = "\
#include \"shapes.h\"
double Outer(Square& square);
struct ShapeTest { Square square; };
TEST_F(ShapeTest, Reaches) { EXPECT_EQ(Outer(square), 4); }
TEST_F(ShapeTest, DoesNot) { square.Grow(1); }
";

fn start(flags: &str) -> (Sandbox, Server) {
    let sandbox = Sandbox::new(&[("shapes.h", SHAPES), ("shapes.cc", SOURCE), ("test.cc", TEST)]);
    let server = Server::start(&sandbox, flags);
    (sandbox, server)
}

fn id_at(server: &mut Server, file: &str, line: u32, name: &str) -> Value {
    let symbols = server.json("list_file_symbols", json!({"file": file}));
    let mut symbols = symbols.as_array().unwrap().iter();
    symbols.find(|it| it["startLine"] == line && it["shortName"] == name).unwrap()["symbolId"]
        .clone()
}

/// Each incoming edge as its caller, with the reason for any doubt.
fn callers(server: &mut Server, arguments: Value) -> Vec<String> {
    let reply = server.json("get_call_xrefs_to", arguments);
    let describe = |edge: &Value| {
        let name = edge["fromName"].as_str().unwrap();
        match edge["resolutionStatus"] == "ambiguous" {
            true => format!(
                "{name}? {}",
                edge["basis"].as_array().unwrap().last().unwrap().as_str().unwrap()
            ),
            false => name.into(),
        }
    };
    reply["edges"].as_array().unwrap().iter().map(describe).collect()
}

fn edges(reply: &Value) -> Vec<String> {
    let each = reply["edges"].as_array().unwrap().iter();
    each.map(|it| {
        format!(
            "{} {} {}",
            it["line"],
            it["edgeKind"].as_str().unwrap(),
            it["toText"].as_str().unwrap()
        )
    })
    .collect()
}

#[test]
fn a_body_graph_lists_calls_then_data_then_control_flow() {
    let (_sandbox, mut server) = start("");
    let id = id_at(&mut server, "shapes.cc", 4, "Grow");
    let mut graph = |mut arguments: Value| {
        arguments["symbolId"] = id.clone();
        server.json("get_function_body_graph", arguments)
    };
    let missed = graph(json!({"mode": "cache_only"}));
    assert_eq!((&missed["status"], edges(&missed).len()), (&json!("cache_miss"), 0));
    let whole = graph(json!({}));
    let all = [
        "7 calls_resolved this->Area",
        "8 calls_external printf",
        "6 writes_data_candidate sides",
        "8 reads_data_candidate sides",
        "5 control_flow_marker if",
        "5 control_flow_marker throw",
    ];
    assert_eq!(
        (edges(&whole), &whole["fromCache"]),
        (all.map(String::from).to_vec(), &json!(false))
    );
    assert_eq!(whole["edges"][0]["candidates"][0]["qualifiedName"], "Shape::Area");
    assert_eq!(whole["edges"][2]["candidates"][0]["typeText"], "int");
    assert_eq!(graph(json!({"mode": "cache_only"}))["edges"], whole["edges"]);
    assert_eq!(graph(json!({}))["fromCache"], true);
    assert_eq!(graph(json!({"mode": "refresh"}))["fromCache"], false);
    assert_eq!(edges(&graph(json!({"includeControlFlow": false}))), all[..4]);
    assert_eq!(
        edges(&graph(json!({"includeDataAccess": false, "includeExternal": false}))),
        [all[0], all[4], all[5]]
    );
    let cut = graph(json!({"maxEdges": 0}));
    assert_eq!(
        (edges(&cut).len(), &cut["truncated"], &cut["totalEdges"]),
        (0, &json!(true), &json!(6))
    );
}

#[test]
fn callers_separate_the_certain_from_the_possible() {
    let (_sandbox, mut server) = start("");
    let expected = [
        "Direct",
        "Shape::Grow? virtual_dispatch",
        "Virtual? virtual_dispatch",
        "pointer? address_taken",
        "Generic? member_call_without_object_type",
        "AREA_OF? member_call_without_object_type",
    ];
    for (file, line) in [("shapes.h", 10), ("shapes.cc", 3)] {
        let id = id_at(&mut server, file, line, "Area");
        assert_eq!(callers(&mut server, json!({"symbolId": id})), expected);
        let reply = server.json("get_call_xrefs_to", json!({"symbolId": id, "limit": 1}));
        assert_eq!(
            (&reply["returnedEdges"], &reply["totalEdges"], &reply["truncated"]),
            (&json!(1), &json!(6), &json!(true))
        );
        assert_eq!(reply["search"]["complete"], true);
    }
    let (by_number, by_text) =
        (id_at(&mut server, "shapes.h", 5, "Grow"), id_at(&mut server, "shapes.h", 6, "Grow"));
    assert_eq!(callers(&mut server, json!({"symbolId": by_number})), ["ShapeTest.DoesNot"]);
    assert_eq!(callers(&mut server, json!({"symbolId": by_text})), [""; 0]);
}

#[test]
fn callers_are_followed_to_a_depth_and_to_tests() {
    let (_sandbox, mut server) = start("");
    let id = server.symbol_id("Direct");
    assert_eq!(callers(&mut server, json!({"symbolId": id})), ["Outer"]);
    assert_eq!(
        callers(&mut server, json!({"symbolId": id, "depth": 2})),
        ["Outer", "ShapeTest.Reaches"]
    );
    assert_eq!(
        callers(&mut server, json!({"symbolId": id, "testsOnly": true, "depth": 1})),
        [""; 0]
    );
    let id = id_at(&mut server, "shapes.cc", 3, "Area");
    let tests = callers(&mut server, json!({"symbolId": id, "testsOnly": true}));
    assert_eq!(tests, ["ShapeTest.Reaches", "ShapeTest.DoesNot? virtual_dispatch"]);
}

#[test]
fn constructors_and_operators_have_callers() {
    let (_sandbox, mut server) = start("");
    for (line, name, expected) in
        [(2, "Shape", &["Make", "Make"][..]), (4, "operator==", &["Make"])]
    {
        let arguments = json!({"symbolId": id_at(&mut server, "shapes.h", line, name)});
        assert_eq!(callers(&mut server, arguments.clone()), expected);
        assert_eq!(server.json("get_call_xrefs_to", arguments)["search"]["complete"], true);
    }
}

#[test]
fn a_field_has_readers_and_writers() {
    let (_sandbox, mut server) = start("");
    let id = server.json("find_data", json!({"query": "Shape::sides"}))[0]["dataId"].clone();
    let (read, write) = ("reads_data_candidate sides", "writes_data_candidate sides");
    let expected = [(2, write), (3, read), (3, read), (6, write), (8, read)]
        .map(|(line, what)| format!("{line} {what}"));
    assert_eq!(edges(&server.json("get_call_xrefs_to", json!({"symbolId": id}))), expected);
}

#[test]
fn the_hierarchy_is_transitive_through_aliases_and_mixins() {
    let (_sandbox, mut server) = start("");
    let mut family = |line, name| {
        let arguments = json!({"symbolId": id_at(&mut server, "shapes.h", line, name), "includeHierarchy": true});
        let reply = server.json("get_symbol_neighborhood", arguments);
        ["above", "below"].map(|side| strings(&reply["hierarchy"][side], "qualifiedName").join(" "))
    };
    assert_eq!(family(1, "Shape"), ["", "Square Circle Tile Label"]);
    assert_eq!(family(11, "Tile"), ["Square Shape", ""]);
    assert_eq!(family(14, "Label"), ["Named Circle Shape", ""]);
    assert_eq!(family(3, "Area"), ["", "Square::Area Circle::Area Tile::Area"]);
    assert_eq!(family(11, "Area"), ["Square::Area Shape::Area", ""]);
    assert_eq!(family(15, "Area"), ["", ""]);
}

#[test]
fn a_neighborhood_and_outgoing_edges_go_by_the_definition() {
    let (_sandbox, mut server) = start("");
    let (declared, defined) =
        (id_at(&mut server, "shapes.h", 5, "Grow"), id_at(&mut server, "shapes.cc", 4, "Grow"));
    assert_eq!(
        server.json("get_function_body_graph", json!({"symbolId": declared}))["edges"],
        json!([])
    );
    let from = server.json("get_call_xrefs_from", json!({"symbolId": declared, "limit": 2}));
    assert_eq!(edges(&from), ["8 calls_external printf", "7 calls_resolved this->Area"]);
    assert_eq!(from["edges"][0]["fromSymbolId"], defined);
    let id = server.symbol_id("Direct");
    let around = server.json("get_symbol_neighborhood", json!({"symbolId": id}));
    assert_eq!(strings(&around["callers"], "name"), ["Outer"]);
    assert_eq!(
        (&around["callees"][0]["file"], &around["callees"][0]["startLine"]),
        (&json!("shapes.cc"), &json!(3))
    );
    let cut = server.json(
        "get_symbol_neighborhood",
        json!({"symbolId": id, "incomingLimit": 0, "outgoingLimit": 1}),
    );
    assert_eq!(
        (&cut["incomingEdgeCount"], &cut["outgoingEdgeCount"], &cut["truncated"]),
        (&json!(0), &json!(1), &json!(true))
    );
}

#[test]
fn edges_follow_edits_to_the_caller_and_to_the_callee() {
    for flags in ["", "--no-watch-index"] {
        let (sandbox, mut server) = start(flags);
        let arguments = json!({"symbolId": id_at(&mut server, "shapes.h", 5, "Grow")});
        assert_eq!(callers(&mut server, arguments.clone()), ["ShapeTest.DoesNot"]);
        sandbox.write("new.cc", "#include \"shapes.h\"\nvoid Added(Shape s) { s.Grow(2); }");
        assert_eq!(callers(&mut server, arguments.clone()), ["Added", "ShapeTest.DoesNot"]);
        // The caller's text stays the same, and its call now means something else.
        sandbox.edit("shapes.h", "Figure {", "Figure { void Grow(long by);");
        assert_eq!(callers(&mut server, arguments), ["Added"]);
    }
}

#[test]
fn a_common_name_says_how_much_was_searched() {
    let sandbox = Sandbox::new(&[
        ("z/a.h", "void Log();"),
        ("z/near.cc", "#include \"a.h\"\nvoid Near() { Log(); }"),
    ]);
    (0..1600).for_each(|number| sandbox.write(&format!("{number}.cc"), "// Log"));
    sandbox.write("flood.cc", "// Log\n".repeat(70_000));
    let mut server = Server::start(&sandbox, "");
    let arguments = json!({"symbolId": server.symbol_id("Log")});
    let reply = server.json("get_call_xrefs_to", arguments);
    let search = &reply["search"];
    assert_eq!(
        (&search["complete"], &search["searchedFiles"], &search["candidateFiles"]),
        (&json!(false), &json!(1602), &json!(1603))
    );
    assert_eq!(strings(&reply["edges"], "fromName"), ["Near"]);
}

#[test]
fn a_context_pack_joins_source_graph_and_neighbours() {
    let (_sandbox, mut server) = start("");
    let pack = server.json(
        "get_context_pack",
        json!({"query": "Shape::Grow", "maxSourceLines": 2, "maxEdges": 1}),
    );
    assert_eq!(pack["selectedSymbol"]["relativePath"], "shapes.cc");
    assert!(pack["source"].as_str().unwrap().trim_end().ends_with("5:   if (by < 0) throw by;"));
    assert_eq!(edges(&pack["graph"]), ["7 calls_resolved this->Area"]);
    assert_eq!(strings(&pack["neighborhood"]["callers"], "name"), ["ShapeTest.DoesNot"]);
    assert_eq!(
        (&pack["stepCount"], &pack["neighborhood"]["request"]["incomingLimit"]),
        (&json!(4), &json!(20))
    );
    let normal = server.json("get_context_pack", json!({"symbolId": pack["symbolId"], "budget": "normal", "includeSource": false, "includeNeighborhood": false}));
    assert_eq!(
        (&normal["graph"]["request"]["maxEdges"], &normal["source"]),
        (&json!(120), &Value::Null)
    );
    assert_eq!(
        strings(&normal["stepsSkipped"], "step"),
        ["find_symbol", "read_symbol", "get_symbol_neighborhood"]
    );
    let class = id_at(&mut server, "shapes.h", 1, "Shape");
    let partial = server.json("get_context_pack", json!({"symbolId": class}));
    assert!(
        partial["source"].is_string()
            && partial["graphError"].as_str().unwrap().contains("not_callable_symbol")
    );
}

#[test]
fn failures_are_json_with_a_code() {
    let (_sandbox, mut server) = start("");
    let class = id_at(&mut server, "shapes.h", 1, "Shape");
    let mut failure =
        |tool, arguments| serde_json::from_str::<Value>(&server.error(tool, arguments)).unwrap();
    for tool in [
        "get_function_body_graph",
        "get_call_xrefs_from",
        "get_call_xrefs_to",
        "get_symbol_neighborhood",
    ] {
        let unknown = failure(tool, json!({"symbolId": "s_0"}));
        assert_eq!(
            [&unknown["code"], &unknown["symbolId"], &unknown["symbol_id"]],
            ["symbol_not_found", "s_0", "s_0"]
        );
        assert_eq!(failure(tool, json!({"symbolId": class}))["code"], "not_callable_symbol");
    }
    assert_eq!(
        failure("get_context_pack", json!({"query": "Nowhere"}))["status"],
        "symbol_not_found"
    );
    let refused = server.request(
        "tools/call",
        json!({"name": "get_context_pack", "arguments": {"query": "Direct", "steps": []}}),
    );
    assert_eq!(refused["error"]["code"], -32602);
}

fn serve(files: &[(&str, &str)]) -> (Sandbox, Server) {
    let sandbox = Sandbox::new(files);
    let server = Server::start(&sandbox, "");
    (sandbox, server)
}

#[test]
fn namesakes_in_other_programs_and_modules_are_kept_apart() {
    let (_sandbox, mut server) = serve(&[
        ("a.cc", "void usage() {}\nvoid a() { usage(); }"),
        ("b.cc", "void usage() {}\nvoid b() { usage(); }"),
        ("m.cppm", "export module m;\nvoid same();\nvoid m() { same(); }"),
        ("n.cppm", "export module n;\nvoid same();\nvoid n() { same(); }"),
        ("old.h", "int legacy();"),
        ("old.c", "int legacy(int a) { return a; }"),
        ("user.c", "#include \"old.h\"\nint user() { return legacy(1); }"),
    ]);
    let cases = [
        ("a.cc", 1, "usage", "a"),
        ("m.cppm", 2, "same", "m"),
        ("old.c", 1, "legacy", "user? overload_not_chosen"),
    ];
    for (file, line, name, caller) in cases {
        let id = id_at(&mut server, file, line, name);
        assert_eq!(callers(&mut server, json!({"symbolId": id})), [caller]);
    }
}

#[test]
fn what_lookup_cannot_follow_is_possible_or_mentioned() {
    let source = "\
namespace geo { struct P {}; int area(P); }
template <class T> int generic(T it) { return area(it); }
static Registration first(geo::area);
BENCHMARK(geo::area);
/* area(1)
   area(2) */
void unrelated(int area) { connect(area); }
void wired() { connect(SLOT(area(P))); }
void split() {
#ifdef WIDE
  if (wide()) {
#else
  if (geo::area({})) {
#endif
  }
}
TEST(Geometry, area) {}
";
    let (_sandbox, mut server) = serve(&[("a.cc", source)]);
    let arguments = json!({"symbolId": id_at(&mut server, "a.cc", 1, "area")});
    assert_eq!(
        callers(&mut server, arguments.clone()),
        ["split", "first? address_taken", "generic? name_not_in_sight"]
    );
    let search = &server.json("get_call_xrefs_to", arguments)["search"];
    assert_eq!(
        (&search["complete"], &search["otherMentions"]),
        (&json!(false), &json!(["a.cc:4"]))
    );
}

#[test]
fn tests_are_reached_through_macros_variables_and_fixtures() {
    let source = "\
void target();
#define WRAP() target()
auto stored = [] { target(); };
struct Base { void SetUp() { target(); } };
struct Derived : Base {};
TEST(A, Macro) { WRAP(); }
TEST(A, Variable) { stored(); }
TEST_F(Base, Own) {}
TEST_F(Derived, Inherited) {}
TEST(A, Unrelated) {}
";
    let (_sandbox, mut server) = serve(&[("a.cc", source)]);
    let arguments = json!({"symbolId": server.symbol_id("target"), "testsOnly": true});
    let expected =
        ["A.Macro", "Base.Own", "Derived.Inherited? virtual_dispatch", "A.Variable? address_taken"];
    assert_eq!(callers(&mut server, arguments), expected);
}

#[test]
fn a_field_is_written_by_a_designator_and_read_by_a_call() {
    let source = "struct ops { int (*open)(int); };\nstruct ops all = {.open = 0};\nint use(struct ops* p) { return p->open(1); }";
    let (_sandbox, mut server) = serve(&[("a.c", source)]);
    let id = server.json("find_data", json!({"query": "ops::open"}))[0]["dataId"].clone();
    let found = edges(&server.json("get_call_xrefs_to", json!({"symbolId": id})));
    assert_eq!(found, ["2 writes_data_candidate .open", "3 reads_data_candidate p->open"]);
}

#[test]
fn several_bases_are_side_by_side() {
    let source = "struct M;\nstruct A { virtual void h(); }; struct B { virtual void h(); }; struct C { void h(); };\nstruct M : A, C, B { void h(); };\nvoid value() { A a; a.h(); }";
    let (_sandbox, mut server) = serve(&[("a.cc", source)]);
    for (line, name, expected) in [(3, "h", &["A::h", "B::h"][..]), (1, "M", &["A", "C", "B"])] {
        let arguments =
            json!({"symbolId": id_at(&mut server, "a.cc", line, name), "includeHierarchy": true});
        let reply = server.json("get_symbol_neighborhood", arguments);
        assert_eq!(strings(&reply["hierarchy"]["above"], "qualifiedName"), expected);
        assert!(strings(&reply["hierarchy"]["above"], "depth").iter().all(|depth| depth == "1"));
        assert_eq!(reply["incomingEdges"], json!([]));
    }
}

#[test]
fn a_compact_pack_says_nothing_twice_and_loses_no_line() {
    let source = "void Stir();\nvoid Mix() {\n  Stir();\n  Stir();\n  Stir();\n}\n";
    let sandbox = Sandbox::new(&[("mix.cc", source)]);
    let mut server = Server::start(&sandbox, "");
    let [compact, normal] = ["compact", "normal"]
        .map(|budget| server.json("get_context_pack", json!({"query": "Mix", "budget": budget})));
    let [edge] = &compact["graph"]["edges"].as_array().unwrap()[..] else { panic!("{compact}") };
    assert_eq!(
        json!([edge["line"], edge["otherLines"], edge["candidates"]]),
        json!([3, [4, 5], []])
    );
    assert_eq!(edge["toSymbolId"], compact["neighborhood"]["callees"][0]["symbolId"]);
    assert_eq!(compact["neighborhood"]["outgoingEdges"], json!([]));
    for edges in [&normal["graph"]["edges"], &normal["neighborhood"]["outgoingEdges"]] {
        assert_eq!(strings(edges, "line"), ["3", "4", "5"]);
    }
}

#[test]
fn a_compact_pack_is_small_and_says_what_it_leaves_out() {
    let body = "  heat = heat + fuel;\n  if (heat > limit) Vent();\n  Log(unknown);\n".repeat(15);
    let source = format!(
        "void Log(int);\nvoid Log(long);\n\
         struct Oven {{ int heat, fuel, limit; void Vent(); int Bake(); }};\n\
         void Shift(Oven& oven) {{\n  oven.Bake();\n  oven.Bake();\n  stranger.Bake();\n}}\n\
         int Oven::Bake() {{\n{body}  Vent();\n  return heat;\n}}\n"
    );
    let (_sandbox, mut server) = serve(&[("oven.cc", &source)]);
    let text = server.texts("get_context_pack", json!({"query": "Oven::Bake"})).remove(0);
    // The source and the keys that the contract requires take most of this.
    assert!(text.len() < 9500, "{} bytes: {text}", text.len());
    let compact: Value = serde_json::from_str(&text).unwrap();
    let normal = server.json(
        "get_context_pack",
        json!({"query": "Oven::Bake", "budget": "normal", "maxEdges": 300}),
    );
    assert_eq!(compact["source"], normal["source"]);

    // Every edge of the full graph is there, with its line and the ids of its candidates.
    let joined = compact["graph"]["edges"].as_array().unwrap();
    assert!(joined.iter().all(|edge| edge["candidates"] == json!([])));
    for full in normal["graph"]["edges"].as_array().unwrap() {
        let is_it =
            |it: &&Value| it["edgeKind"] == full["edgeKind"] && it["toText"] == full["toText"];
        let edge = joined.iter().find(is_it).unwrap();
        let is_later = edge["otherLines"].as_array().is_some_and(|it| it.contains(&full["line"]));
        assert!(edge["line"] == full["line"] || is_later, "{full}");
        let candidates = full["candidates"].as_array().unwrap();
        let ids: Vec<_> =
            candidates.iter().map(|it| it.get("dataId").unwrap_or(&it["symbolId"])).collect();
        let kept: Vec<_> = match &edge["toSymbolId"] {
            Value::Null => edge["candidateIds"].as_array().into_iter().flatten().collect(),
            id => vec![id],
        };
        assert_eq!(kept, ids, "{full}");
    }

    let around = &compact["neighborhood"];
    assert_eq!(around["callers"][0]["callLines"], json!([5, 6]));
    assert_eq!(around["possibleCallers"][0]["callLines"], json!([7]));
    assert_eq!(json!([around["incomingEdges"], around["totalIncomingEdges"]]), json!([[], 3]));
    assert_eq!(
        compact["omitted"]["parts"],
        json!([
            "edge candidates: see toSymbolId or candidateIds",
            "incomingEdges: see each caller's callLines",
            "outgoingEdges: see graph.edges"
        ])
    );
    assert_eq!(normal.get("omitted"), None);
}
