//! `cpp_find`

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::answer::{Answer, Row, RowRole, Style, counted, span};
use super::sheet::Budget;
use super::subject::{names_with_several_conditions, path_filter, unknown_name};
use super::{modules, plain_words};
use crate::navigate::{Phrasing, Symbol, SymbolMatch, Tier, View, Wanted};
use crate::project::{Origin, RelativePath};
use crate::syntax::facts::{Kind, Using};

/// A row with more declarations would not fit a reply with their conditions. `show` gives those.
const MOST_CONDITIONS: usize = 20;
const FEW_MATCHES: usize = 8;

#[derive(Deserialize, Serialize)]
pub struct FindArguments {
    query: String,
    kind: Option<String>,
    path: Option<String>,
    #[serde(flatten)]
    budget: Budget,
}

pub fn run(view: &View, arguments: &FindArguments) -> Result<Answer> {
    let query = arguments.query.trim();
    let wanted = Wanted {
        kinds: kinds(arguments.kind.as_deref().unwrap_or_default())?,
        files: path_filter(view, arguments.path.as_deref())?,
    };
    let is_source_name = is_source_name(view, query);
    if is_source_name && let Some(files) = files(view, query, &wanted)? {
        return Ok(files);
    }
    let (tier, found) = view.matches(query, &wanted)?;
    let is_a_symbols_name = tier == Tier::Name && !found.items.is_empty();
    if !is_a_symbols_name
        && wanted.is_anything()
        && let Some(module) = modules::if_meant(view, query, modules::summary)?
    {
        return Ok(module);
    }
    // A part of a name is a better guess than a file, unless the query can only be a file's name.
    let may_be_file =
        query.contains(['.', '/', '\\']) || found.items.is_empty() || tier == Tier::Humps;
    if !is_a_symbols_name
        && !is_source_name
        && may_be_file
        && let Some(files) = files(view, query, &wanted)?
    {
        return Ok(files);
    }
    let phrasing = Phrasing::of(query);
    // Words spell the humps of a long name by chance, and a test's name may have all of them.
    let is_weak = match tier {
        Tier::Name => found.items.is_empty(),
        Tier::Words => {
            found.items.iter().all(|it| it.origin() != Origin::Project)
                && phrasing == Phrasing::Sentence
        }
        Tier::Humps => {
            found.items.is_empty() || query.split_whitespace().all(|word| word.len() > 2)
        }
    };
    let is_plain = phrasing != Phrasing::Code;
    if is_weak
        && is_plain
        && let Some(answer) = plain_words::answer(view, query, &wanted, arguments.budget)?
    {
        return Ok(answer);
    }
    if found.items.is_empty() {
        return miss(view, query, arguments.kind.is_some() || arguments.path.is_some());
    }
    let how = match tier {
        Tier::Name => "",
        Tier::Words => " by part of the name",
        Tier::Humps => " by humps",
    };
    let is_whole = found.is_complete && found.total == found.items.len();
    let mut answer = Answer::new(format!("{}{how}", counted(found.items.len(), "match")));
    answer.notes.extend(
        (!is_whole).then(|| "There are more; narrow the query, or give kind or path.".into()),
    );
    let conditional = names_with_several_conditions(found.items.iter().map(|it| &it.symbol));
    // Each set of files is named once, at the rank of its best match.
    let mut groups: Vec<(Vec<&RelativePath>, Vec<&Symbol>)> = Vec::new();
    for symbol in &found.items {
        let paths: Vec<_> = symbol.declarations.iter().map(|it| it.path()).collect();
        match groups.iter_mut().find(|(known, _)| *known == paths) {
            Some((_, symbols)) => symbols.push(symbol),
            None => groups.push((paths, vec![&symbol.symbol])),
        }
    }
    for (_, symbols) in groups {
        answer.rows.push(files_row(symbols[0]));
        answer
            .rows
            .extend(symbols.into_iter().map(|it| row(view, it, conditional.contains(&it.name()))));
    }
    // So many words are likelier a description than the parts of one name.
    if tier == Tier::Words
        && is_plain
        && found.items.len() < FEW_MATCHES
        && query.split_whitespace().count() > 2
    {
        plain_words::add_more(view, &mut answer, query, &wanted, &found.items)?;
    }
    if is_a_symbols_name && view.summary.counts.modules > 0 {
        add_modules(view, &mut answer, query, &found.items, &wanted)?;
    }
    Ok(answer)
}

/// A module of the same name, and the modules that export the matches by a using-declaration.
fn add_modules(
    view: &View,
    answer: &mut Answer,
    query: &str,
    symbols: &[SymbolMatch],
    wanted: &Wanted,
) -> Result<()> {
    if view.is_module(query)? {
        answer.notes.push(format!("{query} is also a module."));
    }
    // The matches of a glob have many names.
    let own = &symbols[0].main().name;
    if symbols.iter().any(|it| it.main().name != *own) {
        return Ok(());
    }
    let names: Vec<String> = symbols.iter().map(|it| it.name()).collect();
    let is_ours = |using: &&Using| {
        let target = using.target.trim_start_matches("::");
        names.iter().any(|name| name == target || name.ends_with(&format!("::{target}")))
    };
    for unit in view.interface_units_with_word(own)? {
        let usings = unit.facts.exported_usings().filter(is_ours);
        let rows: Vec<Row> = usings.map(|using| modules::exported_using(1, &unit, using)).collect();
        if !rows.is_empty() && wanted.files.accepts(&unit.file.path) {
            let module = unit.file.module.as_deref().unwrap_or_default();
            answer.rows.push(Row::file(0, &unit.file.path).remark(format!("module {module}")));
            answer.rows.extend(rows);
        }
    }
    Ok(())
}

/// Whether the query ends like a source's name. A test's name has a dot too.
fn is_source_name(view: &View, query: &str) -> bool {
    let extension =
        query.rsplit_once('.').and_then(|(_, it)| RelativePath::parse(&format!("a.{it}")));
    extension.is_some_and(|it| view.source_names()(&it))
}

/// Any files whose path ends in the query, which may be a glob.
fn files(view: &View, query: &str, wanted: &Wanted) -> Result<Option<Answer>> {
    if !wanted.kinds.is_empty() {
        return Ok(None);
    }
    let paths = view.files_ending_in(query, &wanted.files)?;
    let rows = paths.iter().map(|path| Row::file(0, path)).collect();
    Ok((!paths.is_empty()).then(|| Answer { rows, ..Answer::new(counted(paths.len(), "file")) }))
}

/// The files of its declarations.
pub fn files_row(symbol: &Symbol) -> Row {
    let mut paths: Vec<_> = symbol.declarations.iter().map(|it| it.path()).collect();
    paths.dedup();
    let names = paths.iter().map(|path| path.as_str()).collect::<Vec<_>>().join(", ");
    let files = paths.iter().fold(Row::new(RowRole::File, 0), |row, path| row.at(path, None));
    files.with(Style::Path, names).marked(symbol.declarations[0].origin())
}

/// With `tells_conditions`, each declaration's lines are followed by its `#if` condition.
pub fn row(view: &View, symbol: &Symbol, tells_conditions: bool) -> Row {
    let (first, others) = (&symbol.declarations[0], &symbol.declarations[1..]);
    let mut row =
        others.iter().fold(Row::symbol(1, first), |row, it| row.at(it.path(), Some(it.lines)));
    row.symbol = Some(symbol.main().id());
    for (index, declaration) in symbol.declarations.iter().enumerate() {
        let separator = if index == 0 { "" } else { ", " };
        row = row.with(Style::Number, format!("{separator}{}", span(declaration.lines)));
        let condition =
            view.condition_of(declaration).filter(|it| tells_conditions || it.1.is_some());
        row = row.under(condition.filter(|_| symbol.declarations.len() <= MOST_CONDITIONS));
    }
    row.with(Style::Number, " ").declaring(first, &symbol.name()).with_maker(first)
}

fn miss(view: &View, query: &str, is_filtered: bool) -> Result<Answer> {
    let unfiltered = if is_filtered { view.matches(query, &Wanted::default())?.1.total } else { 0 };
    if unfiltered > 0 {
        return Ok(Answer::miss(format!("No match with that kind and path; {unfiltered} without")));
    }
    let mut answer = unknown_name(view, query, "symbol")?;
    let files = view.files_meant(query)?;
    answer.list("Files of that name:", Row::first(10, files.iter().map(|path| Row::file(1, path))));
    Ok(answer)
}

fn kinds(text: &str) -> Result<Vec<Kind>> {
    let mut kinds = Vec::new();
    for word in text.split([',', ' ']).filter(|word| !word.is_empty()) {
        let admits: fn(Kind) -> bool = match &*word.to_lowercase() {
            "class" | "struct" | "union" => {
                |it| it.is_class_or_enum() && it.without_body() != Kind::EnumDeclaration
            }
            "enum" => |it| matches!(it, Kind::Enum | Kind::EnumDeclaration),
            "alias" | "typedef" => Kind::is_alias,
            "type" => |it| it.is_class_or_enum() || it.is_alias() || it == Kind::Concept,
            "function" | "method" => |it| it.is_callable() && it != Kind::Test,
            "data" | "variable" => Kind::is_data,
            other => match other.parse() {
                Ok(kind) => {
                    kinds.push(kind);
                    continue;
                }
                Err(_) => {
                    bail!("kind takes: class, enum, alias, function, data, macro, test, namespace")
                }
            },
        };
        kinds.extend(Kind::VARIANTS.iter().filter(|kind| admits(**kind)));
    }
    Ok(kinds)
}
