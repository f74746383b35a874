//! On code without macros, the pre-scan must lose and invent nothing that a plain parse sees.

use std::sync::Arc;

use super::*;
use crate::syntax::damage::Damage;
use crate::syntax::extract::extract;
use crate::syntax::facts::{Declaration, Flag};
use crate::syntax::heuristics::macros::NO_RULES;
use crate::syntax::parse::grammar::stock_language;
use crate::syntax::parse::queries::BUILT_IN;
use crate::syntax::prescan::{Rendered, Skeleton};
use crate::syntax::{Parsed, lex};

/// The same queries and extraction on a parse of the whole source. Nothing if that has an error.
fn read_plainly(source: &str, queries: &Arc<Queries>) -> Option<Facts> {
    let mut reader = Reader::new(queries);
    let lex::Lexed { tokens, count: token_count, arms, undefs, is_guarded } =
        lex::lex(source, &NO_RULES, &mut Damage::default());
    let mut order: Vec<usize> =
        (0..tokens.list.len()).filter(|&index| !tokens.text(index).is_empty()).collect();
    order.sort_by_key(|&index| tokens[index].start);
    let mut skeleton = Skeleton::default();
    order.iter().for_each(|&index| skeleton.source(index));
    let rendered = Rendered {
        text: source.into(),
        offsets: order.iter().map(|&index| tokens[index].start).collect(),
    };
    let tree =
        reader.parser.parse_text(source, None).filter(|tree| !tree.root_node().has_error())?;
    let matches = queries.matches(&mut reader.cursor, &tree, &rendered);
    Some(extract(
        &Parsed { tokens, token_count, arms, undefs, is_guarded, skeleton, matches },
        queries,
        Damage::default(),
    ))
}

#[test]
fn the_prescan_agrees_with_a_plain_parse() {
    let has_macros = |source: &str| {
        regex::Regex::new(r"\b[A-Z]{2,}_|\bTEST\b|#\s*(if|define)").unwrap().is_match(source)
    };
    // The stock grammar has no modules, so their syntax is blanked for it.
    let modular = regex::Regex::new(r"(?m)^(export )?(module|import)\b[^;(]*;|^export ").unwrap();
    let queries = Arc::new(Queries::in_language(stock_language(), &BUILT_IN[..2]).unwrap());
    let mut compared = 0;
    for (name, source) in corpus().into_iter().filter(|(_, source)| !has_macros(source)) {
        // A plain parse takes deduction guides, `inline A::operator double()` and `Dye a(s_size);` for ordinary functions.
        let is_misread = ["conversion-", "deduction-", "variables-by-prefix"]
            .iter()
            .any(|it| name.starts_with(it));
        let blank = |found: &regex::Captures| found[0].replace(|letter| letter != '\n', " ");
        let Some(plain) =
            read_plainly(&modular.replace_all(&source, blank), &queries).filter(|_| !is_misread)
        else {
            continue;
        };
        let thinned = read(&source);
        assert_eq!(outline(&thinned), outline(&plain), "{name}");
        assert_eq!(thinned.includes, plain.includes, "{name}");
        let structure = |facts: &Facts| -> Vec<_> {
            let access =
                |it: &Declaration| [Flag::Private, Flag::Protected].map(|flag| it.has(flag));
            facts
                .declarations
                .iter()
                .map(|it| {
                    (
                        it.name.clone(),
                        it.bases().count(),
                        access(it),
                        it.name_line(),
                        it.name_offset.column,
                    )
                })
                .collect()
        };
        if !modular.is_match(&source) {
            assert_eq!(structure(&thinned), structure(&plain), "{name}");
        }
        compared += 1;
    }
    assert!(compared >= 15, "only {compared} cases could be compared");
}
