//! The expander against the standard's examples, and against `clang -E`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::*;
use crate::syntax::facts::Kind;
use crate::syntax::lex::{Zone, Zones};
use crate::syntax::{Dialect, Reader};

/// By name, each definition with its `#define` line.
#[derive(Default)]
struct Table(BTreeMap<String, (Arc<Definition>, String)>);

impl Table {
    fn of(source: &str) -> Self {
        let mut table = Self::default();
        table.add(source);
        table
    }

    fn add(&mut self, source: &str) {
        let dialect = Dialect::default();
        let facts = Reader::new(dialect.queries()).read(source, &dialect.macros);
        for it in facts.declarations.iter().filter(|it| it.kind == Kind::Macro) {
            let (parameters, replacement) = (it.text_of(&it.parts.parameters), it.replacement());
            let line = format!("#define {}{parameters} {replacement}\n", it.name);
            self.0.insert(
                it.name.clone(),
                (Arc::new(Definition::new(parameters, replacement)), line),
            );
        }
    }

    fn expand(&self, text: &str) -> Result<Vec<Lexeme>, Runaway> {
        Expander::new(self).expand(lexemes(text))
    }
}

impl Macros for Table {
    fn definition(&self, name: &str, usage: Usage) -> Option<Arc<Definition>> {
        self.0
            .get(name)
            .map(|it| it.0.clone())
            .filter(|it| usage.is_called || !it.is_function_like())
    }
}

fn texts(tokens: &[Lexeme]) -> Vec<String> {
    tokens.iter().map(|it| it.text.to_string()).collect()
}

/// Each case is directives and one line of text. Returns how many clang accepts, all of which must agree.
fn compare_with_clang(cases: &[(String, &str, Vec<String>)]) -> usize {
    let (mut source, mut ends) = (String::new(), Vec::new());
    let mut lines = 0;
    for (directives, text, _) in cases {
        let case = format!("{directives}@@ {text}\n");
        lines += case.matches('\n').count();
        source += &case;
        ends.push(lines);
    }
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(source.as_bytes()).unwrap();
    let flags = [
        "-E",
        "-P",
        "-w",
        "-undef",
        "-xc++",
        "-std=gnu++20",
        "-ferror-limit=0",
        "-fno-caret-diagnostics",
    ];
    let done =
        Command::new("clang").args(flags).arg(file.path()).output().expect("clang is installed");
    let (output, errors) =
        (String::from_utf8_lossy(&done.stdout), String::from_utf8_lossy(&done.stderr));
    let line_of = |error: &str| error.split(':').nth(1)?.parse().ok();
    let refused: Vec<usize> = errors
        .lines()
        .filter(|it| it.contains("error:"))
        .filter_map(line_of)
        .map(|line: usize| ends.partition_point(|end| *end < line))
        .collect();
    let results: Vec<&str> = output.split("@@").skip(1).collect();
    assert_eq!(results.len(), cases.len(), "{errors}");
    let accepted: Vec<_> =
        cases.iter().zip(results).enumerate().filter(|it| !refused.contains(&it.0)).collect();
    for (_, ((directives, text, ours), theirs)) in &accepted {
        assert_eq!(
            *ours,
            texts(&lexemes(theirs)),
            "{}\n{text}",
            &directives[..directives.floor_char_boundary(2000)]
        );
    }
    accepted.len()
}

const NAMES: &[&str] = &["A", "B", "AB", "F", "G", "FG", "V", "W"];

fn tokens_from(words: Vec<&'static str>, has_operators: bool) -> impl Strategy<Value = String> {
    let word = prop::sample::select(words.clone()).prop_map(str::to_owned);
    let operand = prop::sample::select(words);
    let pasted = prop::collection::vec(operand.clone(), 2..4).prop_map(|all| all.join(" ## "));
    let weight = u32::from(has_operators);
    let other = prop::sample::select(&["1", "+", ",", "\"s\\n\"", "'\"'", "-", ">>", "::"][..])
        .prop_map(str::to_owned);
    let string = operand.prop_map(|it| {
        if it.len() == 1 && it > "Z" || it.starts_with('_') { format!("#{it}") } else { it.into() }
    });
    let leaf = prop_oneof![6 => word, 2 => other, 2 * weight => pasted, weight => string];
    let row = |item: BoxedStrategy<String>| {
        prop::collection::vec((item, prop::sample::select(&[" ", "  "][..])), 0..4)
            .prop_map(|all| all.into_iter().map(|(item, gap)| item + gap).collect::<String>())
    };
    row(leaf
        .prop_recursive(3, 24, 4, move |inner| {
            let called = prop::sample::select(&["F(", "G(", "FG(", "V(", "W (", "("][..]);
            (called, prop::collection::vec(row(inner), 1..3))
                .prop_map(|(name, arguments)| format!("{name}{})", arguments.join(",")))
        })
        .boxed())
}

fn random_case() -> impl Strategy<Value = (String, String)> {
    let body = |parameters: &[&'static str]| {
        tokens_from([NAMES, parameters, parameters, parameters].concat(), true).boxed()
    };
    let optional = |parameters: &[&'static str]| {
        let joint = || prop::sample::select(&[" ", " ", " p ## ", " #"][..]);
        (
            body(parameters),
            joint(),
            body(parameters),
            prop::sample::select(&["", "## p", ", ## __VA_ARGS__"][..]),
        )
            .prop_map(|(before, joint, inside, after)| {
                format!("{before}{joint}__VA_OPT__({inside}) {after}")
            })
            .boxed()
    };
    let definitions = vec![
        (Just("A "), body(&[])),
        (Just("B "), body(&[])),
        (Just("AB "), body(&[])),
        (Just("F(p) "), body(&["p"])),
        (Just("G(p, q) "), body(&["p", "q"])),
        (Just("FG(p) "), body(&["p"])),
        (Just("V(...) "), body(&["__VA_ARGS__"])),
        (Just("W(p, ...) "), optional(&["p", "__VA_ARGS__"])),
    ];
    let lines = definitions.prop_map(|all| {
        all.into_iter().map(|(head, body)| format!("#define {head}{body}\n")).collect()
    });
    (lines, tokens_from(NAMES.to_vec(), false))
}

#[test]
fn random_macros_expand_as_clang_does() {
    let (mut runner, strategy) = (TestRunner::deterministic(), random_case());
    let count = std::env::var("CPPIDX_RANDOM_MACROS").map_or(4000, |it| it.parse().unwrap());
    let generated: Vec<(String, String)> =
        (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect();
    let case = |(directives, text): &(String, String)| {
        let ours = Table::of(directives).expand(text).ok().filter(|it| it.len() < 5000)?;
        Some((
            NAMES.iter().map(|it| format!("#undef {it}\n")).collect::<String>() + directives,
            texts(&ours),
        ))
    };
    let cases: Vec<_> = generated
        .iter()
        .filter_map(|it| case(it).map(|(directives, ours)| (directives, it.1.as_str(), ours)))
        .collect();
    let agreed = compare_with_clang(&cases);
    println!("{agreed} of {count} are accepted by clang, and agree");
    assert!(agreed > count / 5);
}

/// `CPPIDX_MACRO_TREE` names another tree than the system's headers.
#[test]
fn real_calls_expand_as_clang_does() {
    const MOST_CALLS: usize = 20_000;
    let tree = std::env::var_os("CPPIDX_MACRO_TREE")
        .map_or_else(|| "/usr/include/linux".into(), PathBuf::from);
    let walk = ignore::WalkBuilder::new(tree).sort_by_file_name(Ord::cmp).build().flatten();
    let is_source = |it: &ignore::DirEntry| {
        it.path().extension().is_some_and(|it| {
            ["h", "hpp", "c", "cc", "cpp", "inc"].iter().any(|known| it == *known)
        })
    };
    let files: Vec<String> =
        walk.filter(is_source).filter_map(|it| std::fs::read_to_string(it.path()).ok()).collect();
    let mut table = Table::default();
    files.iter().for_each(|text| table.add(text));
    // Clang has these of its own.
    table.0.retain(|name, _| {
        !name.starts_with("__has_") && !name.starts_with("__is_") && !name.starts_with("__STDC")
    });

    let mut calls = Vec::new();
    for text in &files {
        let zones = Zones::of(text);
        for word in zones.words().filter(|it| {
            matches!(zones.at(*it), Zone::Code | Zone::Definition)
                && text[it.end as usize..].starts_with('(')
        }) {
            let Ok(Some(expansion)) = Expander::new(&table).call_at(text, word.start as usize)
            else {
                continue;
            };
            let call = spell(&lexemes(&text[word.start as usize..expansion.end]));
            let is_of_compiler = |it: &Lexeme| {
                it.text.contains("_Pragma")
                    || [
                        "__LINE__",
                        "__FILE__",
                        "__COUNTER__",
                        "__has_",
                        "__is_",
                        "__STDC",
                        "__cplusplus",
                        "__DATE__",
                        "__TIME__",
                        "@",
                        "\n",
                    ]
                    .iter()
                    .any(|name| it.text.contains(name))
            };
            let depth: i32 = expansion
                .tokens
                .iter()
                .map(|it| i32::from(it.text == "(") - i32::from(it.text == ")"))
                .sum();
            calls.extend(
                (depth == 0
                    && !call.contains("\"\"")
                    && !expansion.tokens.iter().any(is_of_compiler))
                .then(|| (call, texts(&expansion.tokens))),
            );
        }
    }
    let sample = calls.iter().step_by(calls.len().div_ceil(MOST_CALLS));
    let mut cases = vec![(table.0.values().map(|it| &*it.1).collect(), "", Vec::new())];
    cases.extend(sample.map(|(call, ours)| (String::new(), call.as_str(), ours.clone())));
    let agreed = compare_with_clang(&cases);
    println!("{agreed} of {} calls are accepted by clang, and agree", cases.len());
    assert!(agreed > 100.max(cases.len() * 9 / 10));
}

#[test]
fn arguments_may_come_from_beyond_a_replacement() {
    let table = Table::of(
        "#define OPEN (\n#define PASS(x) x\n#define TWICE(n) n * AGAIN\n#define AGAIN(n) TWICE(n)\n#define START PASS(",
    );
    let expanded = |text| spell(&table.expand(text).unwrap());
    assert_eq!(expanded("TWICE(2)(9)"), "2 * 9 * AGAIN");
    assert_eq!(expanded("PASS OPEN 1)"), "PASS ( 1)");
    assert_eq!(expanded("START 7)"), "7");
    let call = Expander::new(&table).call_at("TWICE(2)(9) + PASS(1)", 0).unwrap().unwrap();
    assert_eq!((spell(&call.tokens).as_str(), call.end), ("2 * 9 * AGAIN", 11));
}

#[test]
fn a_runaway_is_cut_short() {
    let doubling: String = (0..60)
        .map(|level| format!("#define M{level}(x) M{next}(x) M{next}(x)\n", next = level + 1))
        .collect();
    let lengthening: String =
        (0..60).map(|level| format!("#define P{level}(x) P{}(x##x)\n", level + 1)).collect();
    let table = Table::of(&(doubling + &lengthening + "#define SAME(x) x\n"));
    let nested = "SAME(".repeat(5000) + &")".repeat(5000);
    for text in ["M0(a)", "P0(a)", &nested] {
        assert_eq!(table.expand(text).err(), Some(Runaway));
    }
}

#[test]
fn a_condition_is_true_false_or_unknown() {
    let table = Table::of(
        "#define LEVEL 3\n#define AT_LEAST(n) (LEVEL >= n)\n#define HAS_LEVEL defined(LEVEL)\n",
    );
    let value = |test| holds(test, &table, &|name| name == "ABSENT");
    for test in [
        "AT_LEAST(0x2) && !defined ABSENT",
        "HAS_LEVEL",
        "OTHER || 1 + 2 * 3 == 7",
        "ABSENT ? 0 : 1 << 4UL",
    ] {
        assert_eq!(value(test), Some(true), "{test}");
    }
    assert_eq!([value("OTHER && ABSENT"), value("LEVEL - 3")], [Some(false); 2]);
    for test in ["defined(OTHER)", "__has_feature(x) && LEVEL", "1 / 0", "1 2", &"(".repeat(9000)] {
        assert_eq!(value(test), None, "{test}");
    }
}
