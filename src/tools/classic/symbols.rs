//! Finding symbols.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::records::Record;
use super::{
    COMPACT, CONTAINER, FILE, FILE_PATTERN, HIDE_NAMESPACES, NameQuery, PatternArguments, QUERY,
    SYMBOL_TYPES, kinds,
};
use crate::navigate::{
    AskedName, Entity, FileFilter, Glob, NameSearch, Order, Page, View, in_container,
};
use crate::syntax::facts::Kind;
use crate::tools::parameters::Parameter;
use crate::tools::reply::{PACKING, Reply};
use crate::tools::{Tool, Typed};

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "find_symbol",
        description: "Find functions, classes, aliases, macros and tests by name; pass a result's symbolId to read_symbol. \
                      Substrings are tried only if no name fits whole. For fields, variables and enumerators use find_data.",
        parameters: &[
            QUERY,
            &[
                Parameter::limit(20, 500),
                COMPACT,
                SYMBOL_TYPES,
                CONTAINER,
                FILE,
                FILE_PATTERN,
                HIDE_NAMESPACES,
            ],
            &[Parameter::flag("exactOnly", false, "Only whole short or fully qualified names")],
            PACKING,
        ],
        run: &Typed(find_symbol),
    },
    Tool {
        name: "find_declaration",
        description: "Like find_symbol, with type definitions first, then declarations, then function bodies.",
        parameters: &[QUERY, &[Parameter::limit(20, 100)], PACKING],
        run: &Typed(|view, arguments: &RankedQuery| {
            ranked(
                view,
                arguments,
                false,
                NameSearch { order: Order::DeclarationsFirst, ..NameSearch::default() },
            )
        }),
    },
    Tool {
        name: "find_symbols_glob",
        description: "Find symbols whose name or container fits a glob such as *Cache*::Get; failing that, whose signature or path does.",
        parameters: &[
            &[
                Parameter::text("pattern", "Anchored, any case").required(),
                Parameter::limit(100, 500),
            ],
            PACKING,
        ],
        run: &Typed(|view, arguments: &PatternArguments| {
            let page = view.find_by_glob(&Glob::new(&arguments.pattern)?, arguments.limit)?;
            Reply::page(&page, |(_, entity)| Record::new(entity, false))
        }),
    },
    Tool {
        name: "list_file_symbols",
        description: "List one file's symbols in line order.",
        parameters: &[
            &[
                FILE.required(),
                COMPACT,
                SYMBOL_TYPES,
                CONTAINER,
                HIDE_NAMESPACES,
                Parameter::limit(500, 2000),
            ],
            PACKING,
        ],
        run: &Typed(list_file_symbols),
    },
];

#[derive(Deserialize, Serialize)]
struct RankedQuery {
    #[serde(flatten)]
    query: NameQuery,
    limit: usize,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct FindSymbolArguments {
    #[serde(flatten)]
    query: RankedQuery,
    #[serde(flatten)]
    symbols: SymbolFilter,
    compact: bool,
    container: Option<String>,
    file: Option<String>,
    file_pattern: Option<String>,
    exact_only: bool,
}

fn find_symbol(view: &View, arguments: &FindSymbolArguments) -> Result<Reply> {
    ensure!(
        !(arguments.file.is_some() && arguments.file_pattern.is_some()),
        "send file or filePattern, not both"
    );
    let files = match (arguments.file.as_deref(), arguments.file_pattern.as_deref()) {
        (Some(file), _) => match view.file(file)? {
            Some(outline) => FileFilter::One(outline),
            None => return no_such_file(view, file),
        },
        (_, Some(pattern)) => FileFilter::fitting(view.path_glob(pattern)?),
        _ => FileFilter::All,
    };
    let search = NameSearch {
        kinds: &arguments.symbols.kinds()?,
        container: arguments.container.as_deref(),
        files,
        exact_only: arguments.exact_only,
        hide_namespaces: arguments.symbols.hide_namespaces,
        ..NameSearch::default()
    };
    ranked(view, &arguments.query, arguments.compact, search)
}

fn no_such_file(view: &View, name: &str) -> Result<Reply> {
    Ok(Reply::json([(); 0])?.with_note(view.unknown_file_note(name)?))
}

fn ranked(
    view: &View,
    arguments: &RankedQuery,
    is_compact: bool,
    search: NameSearch,
) -> Result<Reply> {
    let page =
        view.find(&NameSearch { text: arguments.query.text()?, limit: arguments.limit, ..search })?;
    Reply::page(&page, |(fit, entity)| Record::new(entity, is_compact).matching(*fit))
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SymbolFilter {
    pub symbol_types: Vec<String>,
    pub hide_namespaces: bool,
}

impl SymbolFilter {
    fn kinds(&self) -> Result<Vec<Kind>> {
        kinds(&self.symbol_types, "symbolTypes", false)
    }

    /// Applies `symbolTypes` exactly, and `hideNamespaces`.
    pub fn predicate(&self) -> Result<impl Fn(&Entity) -> bool> {
        let (kinds, hides_namespaces) = (self.kinds()?, self.hide_namespaces);
        Ok(move |entity: &Entity| {
            !entity.kind.is_data()
                && (kinds.is_empty() || kinds.contains(&entity.kind))
                && !(hides_namespaces && entity.kind == Kind::Namespace)
        })
    }
}

#[derive(Deserialize, Serialize)]
struct FileSymbolsArguments {
    file: String,
    #[serde(flatten)]
    symbols: SymbolFilter,
    compact: bool,
    container: Option<String>,
    limit: usize,
}

fn list_file_symbols(view: &View, arguments: &FileSymbolsArguments) -> Result<Reply> {
    let (admits, container) =
        (arguments.symbols.predicate()?, arguments.container.as_deref().map(AskedName::new));
    let is_inside = |entity: &Entity| {
        container
            .as_ref()
            .is_none_or(|container| in_container(entity.container(), &container.whole))
    };
    let file = &arguments.file;
    let Some(outline) = view.file(file)? else { return no_such_file(view, file) };
    let mut symbols: Vec<Entity> = outline.entities().filter(admits).filter(is_inside).collect();
    symbols.sort_by(|a, b| (a.lines, &a.name).cmp(&(b.lines, &b.name)));
    Reply::page(&Page::of(symbols, arguments.limit), |entity| {
        Record::new(entity, arguments.compact)
    })
}
