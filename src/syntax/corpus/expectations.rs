//! Checks facts against an `.expect` file, whose format `docs/queries.md` gives.

use std::collections::HashSet;

use crate::syntax::facts::{Declaration, Facts, Kind};

/// The number of each line that does not hold, and why.
pub fn unmet(expected: &str, facts: &Facts) -> Vec<(usize, String)> {
    let found = statements(facts);
    let check = |line: &str| {
        let fields: Vec<String> = line.trim_end().split('\t').map(without_spaces).collect();
        let holds = match (fields[0].as_str(), fields.len()) {
            ("absent", 2) => !facts.declarations.iter().any(|declaration| {
                declaration.kind != Kind::Macro
                    && (declaration.name == fields[1]
                        || facts.qualified_name(declaration) == fields[1])
            }),
            ("symbol", 6) | ("data", 4) | ("module" | "import" | "include", 2) => {
                found.contains(&fields)
            }
            _ => return Some(format!("not a fact (its fields are separated by tabs): {line}")),
        };
        let name_at = usize::from(fields[0] == "symbol") + 1;
        let mut near: Vec<_> = found
            .iter()
            .filter(|fact| fact.get(name_at) == fields.get(name_at))
            .map(|fact| format!("; found {}", fact.join(" ")))
            .collect();
        near.sort();
        (!holds).then(|| format!("does not hold: {line}{}", near.concat()))
    };
    let lines = (1..)
        .zip(expected.lines())
        .filter(|(_, line)| !line.trim().is_empty() && !line.starts_with('#'));
    lines.filter_map(|(number, line)| Some((number, check(line)?))).collect()
}

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

fn statements(facts: &Facts) -> HashSet<Vec<String>> {
    let pair = |what: &str, subject: &str| vec![what.to_owned(), without_spaces(subject)];
    let declared = |declaration: &Declaration| {
        let name = without_spaces(&facts.qualified_name(declaration));
        let [start, end] =
            [declaration.lines.start_line, declaration.lines.end_line].map(|line| line.to_string());
        let is_only_declared = declaration.kind.name().ends_with("_declaration")
            && declaration.kind != Kind::TypedefDeclaration;
        match declaration.kind.is_data() {
            true => vec!["data".into(), name, start, end],
            false => vec![
                "symbol".into(),
                family(declaration.kind).into(),
                name,
                start,
                end,
                if is_only_declared { "decl" } else { "def" }.into(),
            ],
        }
    };
    (facts.declarations.iter().map(declared))
        .chain(facts.module.full_name().map(|name| pair("module", &name)))
        .chain(facts.module.imports.iter().map(|import| pair("import", &import.resolved)))
        .chain(facts.includes.iter().map(|include| pair("include", &include.target)))
        .collect()
}

fn family(kind: Kind) -> &'static str {
    match kind.without_body() {
        Kind::Namespace => "namespace",
        Kind::ClassDeclaration | Kind::StructDeclaration | Kind::UnionDeclaration => "class",
        Kind::EnumDeclaration => "enum",
        Kind::Macro => "macro",
        _ if kind.is_callable() => "function",
        _ => "alias",
    }
}
