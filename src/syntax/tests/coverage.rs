//! No query pattern and no grammar patch is without a case.

use std::collections::BTreeSet;

use tree_sitter::{Language, Parser};

use super::*;
use crate::syntax::facts::DiagnosticCode;
use crate::syntax::parse::grammar::language;

#[test]
fn every_pattern_matches_in_the_corpus() {
    let mut unused: BTreeSet<String> = Queries::built_in().patterns().collect();
    let mut reader = Reader::new(Queries::built_in());
    for (_, source) in corpus() {
        for found in reader.inspect(&source, &MacroRules::default()).captures {
            unused.remove(&found.pattern);
        }
    }
    assert_eq!(unused, BTreeSet::new());
}

fn tree(language: &Language, source: &str) -> String {
    let mut parser = Parser::new();
    parser.set_language(language).unwrap();
    parser.parse(source, None).unwrap().root_node().to_sexp()
}

#[test]
fn every_patch_is_needed_by_its_examples_and_by_the_corpus() {
    let (patched, stock) = (language(), Language::from(tree_sitter_cpp::LANGUAGE));
    let mut reader = Reader::new(Queries::built_in());
    let mut inspect =
        |(_, source): (String, String)| reader.inspect(&source, &MacroRules::default()).prescanned;
    let skeletons: Vec<String> = corpus().into_iter().map(&mut inspect).collect();
    let corpus_trees: String = skeletons.iter().map(|skeleton| tree(patched, skeleton)).collect();
    for entry in
        std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("grammar-patches")).unwrap()
    {
        let patch: serde_json::Value =
            serde_json::from_slice(&std::fs::read(entry.unwrap().path()).unwrap()).unwrap();
        let examples: Vec<&str> = patch["example"]
            .as_array()
            .unwrap()
            .iter()
            .map(|example| example.as_str().unwrap())
            .collect();
        for example in &examples {
            let parsed = tree(patched, &inspect((String::new(), example.to_string())));
            assert!(
                !parsed.contains("ERROR") && !parsed.contains("MISSING"),
                "{example}: {parsed}"
            );
            assert_eq!(
                read(example)
                    .diagnostics
                    .iter()
                    .find(|problem| problem.code == DiagnosticCode::DeclarationParseFailed),
                None,
                "{example}"
            );
        }
        assert_ne!(tree(patched, examples[0]), tree(&stock, examples[0]), "{}", examples[0]);
        let steps = patch["patch"].as_array().unwrap().iter().filter(|step| step["op"] == "add");
        for rule in steps
            .filter_map(|step| step["path"].as_str()?.strip_prefix("/rules/"))
            .filter(|rule| !rule.contains('/'))
        {
            assert!(corpus_trees.contains(&format!("({rule}")), "no case has a {rule}");
        }
    }
    // The two patches that add no rule.
    assert!(patched.parse_state_count() * 4 < stock.parse_state_count());
    let misread = |skeleton: &String| {
        tree(&stock, skeleton).contains("(expression_statement (call_expression")
    };
    assert!(skeletons.iter().any(misread));
}
