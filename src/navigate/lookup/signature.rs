//! A query that is more than a name: `Heat(int)`, `class Oven` or a whole pasted declaration.

use std::sync::LazyLock;

use regex::Regex;

use super::SymbolMatch;
use crate::sema::have_same_types;
use crate::snapshot::Entity;
use crate::syntax::written::Head;

pub struct Signature {
    pub name: String,
    /// From the `(` on, for a function.
    parameters: Option<String>,
}

impl Signature {
    pub fn parse(text: &str) -> Option<Self> {
        static FORMS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
            let scopes = r"(?:::)?(?:\w+(?:<[^()]*>)?::)*";
            [
                r"^[A-Z_]*TEST[A-Z_]*\(\s*(\w+)\s*,\s*(\w+)\s*\)".into(),
                format!(r"({scopes}(?:operator\s*\(\)|operator\b[^(]+|~?\w+))(?:<[^()]*>)?\s*(\(.*)"),
                format!(r"^(?:class|struct|union|enum|namespace|using|concept|#define)\b(?:\s+(?:class|struct|[A-Z][A-Z_]*_[A-Z]+))*\s+({scopes}\w+)"),
            ]
            .map(|source| Regex::new(&source).expect("the pattern is valid"))
        });
        let text = text
            .trim()
            .replace("(anonymous namespace)::", "")
            .replace("`anonymous namespace'::", "");
        let [test, function, other] = FORMS.each_ref().map(|form| form.captures(&text));
        Some(match (test, other, function) {
            (Some(test), ..) => {
                Self { name: format!("{}.{}", &test[1], &test[2]), parameters: None }
            }
            (_, Some(other), _) => Self { name: other[1].into(), parameters: None },
            (.., function) => {
                function.map(|it| Self { name: it[1].into(), parameters: Some(it[2].into()) })?
            }
        })
    }

    /// Keeps the overloads that fit best. Returns whether they have the very parameters, if any are written.
    pub fn narrow(&self, symbols: &mut Vec<SymbolMatch>) -> bool {
        let Some(parameters) = &self.parameters else { return true };
        let fit = |symbol: &SymbolMatch| {
            let of = |declaration: &Entity| {
                let rules = &declaration.dialect().macros;
                let (own, asked) =
                    (Head::of(declaration, rules), Head::of_query(parameters, rules));
                let is_same = have_same_types(&own, &asked);
                let is_as_long = own.parameters.len() == asked.parameters.len();
                (
                    declaration.kind.is_callable(),
                    is_same,
                    is_as_long,
                    is_same && own.is_const == asked.is_const,
                )
            };
            symbol.declarations.iter().map(of).max()
        };
        let best = symbols.iter().map(fit).max().flatten();
        symbols.retain(|symbol| fit(symbol) == best);
        parameters == "()" || best.is_none_or(|(is_callable, is_same, ..)| is_same || !is_callable)
    }
}
