//! A file's table of contents.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::files::{IncludeRecord, includes};
use super::layout::{Layout, LayoutEntry, Range};
use super::records::{DataKeys, Identity, container, sort_name};
use super::symbols::SymbolFilter;
use super::{FILE, HIDE_NAMESPACES, SYMBOL_TYPES, kinds};
use crate::index::DiagnosticRecord;
use crate::navigate::{Entity, Outline, View};
use crate::project::RelativePath;
use crate::syntax::facts::{Kind, Lines, UnitKind};
use crate::tools::parameters::Parameter;
use crate::tools::reply::{PACKING, Reply};
use crate::tools::{Tool, Typed};

/// In alphabetical order, which is how they share the limit.
const DETAIL_KINDS: &[&str] =
    &["diagnostics", "functionBodyRanges", "scopeIntervals", "structuralEvents"];
const DETAIL_LIMIT: u32 = 200;

/// The arguments about parser detail: whether, which, from, to, how many, how compact.
type DetailNames = [&'static str; 6];
const NEW_NAMES: DetailNames = [
    "includeIndexerDiagnostics",
    "diagnosticKinds",
    "diagnosticStartLine",
    "diagnosticEndLine",
    "diagnosticLimit",
    "compactDiagnostics",
];
const OLD_NAMES: DetailNames =
    ["includeDebug", "debugKinds", "debugStartLine", "debugEndLine", "debugLimit", "compactDebug"];

const fn detail_parameters(
    [include, kinds, start, end, limit, compact]: DetailNames,
    help: &'static str,
) -> [Parameter; 6] {
    [
        Parameter::flag(include, false, help).unfilled(),
        Parameter::list(kinds, DETAIL_KINDS, "").unfilled(),
        Parameter::line(start, ""),
        Parameter::line(end, ""),
        Parameter::count(limit, DETAIL_LIMIT, [1, 5000], "").unfilled(),
        Parameter::flag(compact, true, "").unfilled(),
    ]
}

pub const TOOLS: &[Tool] = &[Tool {
    name: "get_file_structure",
    description: "A file's table of contents: its symbols and data in line order, counts, and any parse diagnostics.",
    parameters: &[
        &[
            FILE.required(),
            Parameter::flag("includeOutline", true, ""),
            Parameter::count("outlineLimit", 500, [1, 5000], ""),
            Parameter::flag("compactOutline", true, ""),
            SYMBOL_TYPES,
            Parameter::list(
                "dataKinds",
                &[],
                "field, global_variable, enumerator, variable_template, concept",
            ),
            Parameter::flag("includeData", true, ""),
            Parameter::flag("includeIncludes", false, ""),
            Parameter::flag("includeDiagnostics", true, ""),
            HIDE_NAMESPACES,
        ],
        &detail_parameters(NEW_NAMES, "Parser detail, if the index was built with it"),
        &detail_parameters(OLD_NAMES, "Old name of includeIndexerDiagnostics"),
        PACKING,
    ],
    run: &Typed(file_structure),
}];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Structure<'a> {
    file_id: &'a str,
    relative_path: &'a RelativePath,
    line_count: u32,
    module: ModuleSummary<'a>,
    /// The effective arguments, under the names that the caller used.
    filters: Map<String, Value>,
    counts: Counts,
    sections: Vec<Section>,
    outline_truncated: bool,
    diagnostics: Vec<DiagnosticRecord>,
    #[serde(skip_serializing_if = "Option::is_none")]
    includes: Option<Vec<IncludeRecord<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outline: Option<Vec<OutlineItem<'a>>>,
    #[serde(flatten)]
    detail: BTreeMap<&'static str, Value>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ModuleSummary<'a> {
    unit_kind: UnitKind,
    full_module_name: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Counts {
    symbols: usize,
    data: usize,
    diagnostics: u32,
    includes: u32,
    all_symbols: u32,
    all_data: u32,
    symbols_by_type: BTreeMap<Kind, usize>,
    data_by_kind: BTreeMap<Kind, usize>,
    all_symbols_by_type: BTreeMap<Kind, usize>,
    all_data_by_kind: BTreeMap<Kind, usize>,
}

#[derive(Serialize)]
struct Section {
    name: &'static str,
    #[serde(flatten)]
    lines: Lines,
    count: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct OutlineItem<'a> {
    kind: &'static str,
    #[serde(flatten)]
    identity: Identity,
    name: String,
    short_name: &'a str,
    container: Option<&'a str>,
    relative_path: &'a RelativePath,
    #[serde(flatten)]
    lines: Lines,
    signature: &'a str,
    #[serde(flatten)]
    data: Option<DataKeys<'a>>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct StructureArguments {
    file: String,
    include_outline: bool,
    outline_limit: usize,
    compact_outline: bool,
    data_kinds: Vec<String>,
    include_data: bool,
    include_includes: bool,
    include_diagnostics: bool,
    #[serde(flatten)]
    symbols: SymbolFilter,
    #[serde(flatten)]
    detail: DetailArguments,
}

fn file_structure(view: &View, arguments: &StructureArguments) -> Result<Reply> {
    let outline = view.known_file(&arguments.file)?;
    let (admits_symbol, data_kinds) =
        (arguments.symbols.predicate()?, kinds(&arguments.data_kinds, "dataKinds", true)?);
    let admits_data = |entity: &Entity| {
        entity.kind.is_data()
            && arguments.include_data
            && (data_kinds.is_empty() || data_kinds.contains(&entity.kind))
    };
    let mut shown: Vec<Entity> =
        outline.entities().filter(|entity| admits_symbol(entity) || admits_data(entity)).collect();
    shown.sort_by_key(|entity| (entity.lines.start_line, entity.kind.is_data()));
    let limit = arguments.outline_limit;
    let items = shown.iter().take(limit).map(|entity| OutlineItem {
        kind: sort_name(entity),
        identity: Identity::of(entity.into()),
        name: entity.qualified_name(),
        short_name: &entity.name,
        container: container(entity.container(), entity),
        relative_path: entity.path(),
        lines: entity.lines,
        signature: &entity.signature,
        data: DataKeys::of(entity, true),
    });
    let request = DetailRequest::new(&arguments.detail);
    let block = if request.uses_old_names { "debug" } else { "indexerDiagnostics" };
    Reply::json(Structure {
        file_id: &outline.file_id,
        relative_path: &outline.file.path,
        line_count: outline.file.lines,
        module: ModuleSummary {
            unit_kind: outline.file.unit_kind,
            full_module_name: outline.file.module.as_deref(),
        },
        filters: filters(arguments, &request),
        counts: counts(&outline, &shown),
        sections: sections(&shown),
        outline_truncated: arguments.include_outline && shown.len() > limit,
        diagnostics: if arguments.include_diagnostics {
            diagnostics(&outline).collect()
        } else {
            Vec::new()
        },
        includes: arguments
            .include_includes
            .then(|| includes(view, &outline, true, true))
            .transpose()?,
        outline: arguments.include_outline.then(|| items.collect()),
        detail: request
            .is_wanted
            .then(|| detail(view, &outline, &request).map(|detail| (block, detail)))
            .transpose()?
            .into_iter()
            .collect(),
    })
}

fn diagnostics(outline: &Outline) -> impl Iterator<Item = DiagnosticRecord> {
    outline.facts.diagnostics.iter().map(|diagnostic| {
        DiagnosticRecord::new(diagnostic, Some((&outline.file_id, &outline.file.path)))
    })
}

fn counts(outline: &Outline, shown: &[Entity]) -> Counts {
    let tally = |kinds: &mut dyn Iterator<Item = Kind>| {
        let mut tallies = [BTreeMap::new(), BTreeMap::new()];
        kinds.for_each(|kind| *tallies[usize::from(kind.is_data())].entry(kind).or_insert(0) += 1);
        tallies
    };
    let [symbols_by_type, data_by_kind] = tally(&mut shown.iter().map(|entity| entity.kind));
    let [all_symbols_by_type, all_data_by_kind] =
        tally(&mut outline.facts.declarations.iter().map(|declaration| declaration.kind));
    Counts {
        symbols: symbols_by_type.values().sum(),
        data: data_by_kind.values().sum(),
        diagnostics: outline.file.diagnostics,
        includes: outline.file.includes,
        all_symbols: outline.file.symbols,
        all_data: outline.file.data,
        symbols_by_type,
        data_by_kind,
        all_symbols_by_type,
        all_data_by_kind,
    }
}

fn sections(shown: &[Entity]) -> Vec<Section> {
    let section_of = |kind: Kind| match kind {
        Kind::Namespace | Kind::NamespaceAlias | Kind::Macro => "",
        _ if kind.is_data() => "data",
        _ if kind.is_callable() => "functions",
        _ => "types",
    };
    let section = |name| {
        let members = || {
            shown.iter().filter(|entity| section_of(entity.kind) == name).map(|entity| entity.lines)
        };
        Some(Section {
            name,
            lines: Lines::new(
                members().next()?.start_line,
                members().map(|lines| lines.end_line).max()?,
            ),
            count: members().count(),
        })
    };
    ["types", "functions", "data"].into_iter().filter_map(section).collect()
}

fn filters(arguments: &StructureArguments, request: &DetailRequest) -> Map<String, Value> {
    let list = |items: &[String]| Value::from(Some(items).filter(|items| !items.is_empty()));
    let own = [
        ("includeOutline", arguments.include_outline.into()),
        ("compactOutline", arguments.compact_outline.into()),
        ("includeData", arguments.include_data.into()),
        ("includeIncludes", arguments.include_includes.into()),
        ("includeDiagnostics", arguments.include_diagnostics.into()),
        ("hideNamespaces", arguments.symbols.hide_namespaces.into()),
        ("outlineLimit", arguments.outline_limit.into()),
        ("symbolTypes", list(&arguments.symbols.symbol_types)),
        ("dataKinds", list(&arguments.data_kinds)),
    ];
    let names = if request.is_wanted && !request.uses_old_names { NEW_NAMES } else { OLD_NAMES };
    let detail = [
        request.is_wanted.into(),
        list(request.kinds),
        request.start.into(),
        request.end.into(),
        request.limit.into(),
        request.is_compact.into(),
    ];
    let pairs = own.into_iter().chain(names.into_iter().zip(detail));
    pairs.map(|(name, value)| (name.into(), value)).collect()
}

/// Each argument has a new name and an old one. The new one wins.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct DetailArguments {
    include_indexer_diagnostics: Option<bool>,
    diagnostic_kinds: Option<Vec<String>>,
    diagnostic_start_line: Option<u32>,
    diagnostic_end_line: Option<u32>,
    diagnostic_limit: Option<u32>,
    compact_diagnostics: Option<bool>,
    include_debug: Option<bool>,
    debug_kinds: Option<Vec<String>>,
    debug_start_line: Option<u32>,
    debug_end_line: Option<u32>,
    debug_limit: Option<u32>,
    compact_debug: Option<bool>,
}

struct DetailRequest<'a> {
    is_wanted: bool,
    kinds: &'a [String],
    start: Option<u32>,
    end: Option<u32>,
    limit: u32,
    is_compact: bool,
    uses_old_names: bool,
}

impl<'a> DetailRequest<'a> {
    fn new(given: &'a DetailArguments) -> Self {
        fn either<T>(new: Option<T>, old: Option<T>, uses_old: &mut bool) -> Option<T> {
            *uses_old |= new.is_none() && old.is_some();
            new.or(old)
        }
        let old = &mut false;
        Self {
            is_wanted: either(given.include_indexer_diagnostics, given.include_debug, old)
                .unwrap_or(false),
            kinds: either(given.diagnostic_kinds.as_deref(), given.debug_kinds.as_deref(), old)
                .unwrap_or_default(),
            start: either(given.diagnostic_start_line, given.debug_start_line, old),
            end: either(given.diagnostic_end_line, given.debug_end_line, old),
            limit: either(given.diagnostic_limit, given.debug_limit, old).unwrap_or(DETAIL_LIMIT),
            is_compact: either(given.compact_diagnostics, given.compact_debug, old).unwrap_or(true),
            uses_old_names: *old,
        }
    }
}

/// An entry with its range spread out.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Flattened<T> {
    #[serde(flatten)]
    entry: T,
    #[serde(flatten)]
    lines: Option<Lines>,
    start_col0: Option<u32>,
    end_col0_exclusive: Option<u32>,
}

fn detail(view: &View, outline: &Outline, request: &DetailRequest) -> Result<Value> {
    let requested: Vec<&str> = DETAIL_KINDS
        .iter()
        .copied()
        .filter(|kind| request.kinds.is_empty() || request.kinds.iter().any(|asked| asked == kind))
        .collect();
    let mut block = serde_json::json!({"available": false, "availableKinds": DETAIL_KINDS, "requestedKinds": requested});
    let Some(parsed) = view
        .summary
        .options
        .emit_diagnostics
        .then(|| view.parse(&outline.file.path))
        .transpose()?
        .flatten()
    else {
        block["reason"] = "The index was built without --emit-diagnostic-file-indexes.".into();
        return Ok(block);
    };
    let facts = parsed.facts.clone().with(parsed.facts.declarations.iter().cloned().collect());
    let (layout, window) = (
        Layout::new(&facts, parsed.text()),
        Lines::new(request.start.unwrap_or(1), request.end.unwrap_or(u32::MAX)),
    );
    let flatten = |(range, mut entry): (Range, LayoutEntry)| {
        entry.detail.take_if(|_| request.is_compact);
        let flattened = Flattened {
            entry,
            lines: Some(range.lines),
            start_col0: Some(range.start_column - 1),
            end_col0_exclusive: Some(range.end_column),
        };
        range.lines.overlaps(window).then(|| serde_json::to_value(flattened))
    };
    let flatten_diagnostic = |mut entry: DiagnosticRecord| {
        (entry.file_id, entry.relative_path) = (
            entry.file_id.filter(|_| !request.is_compact),
            entry.relative_path.filter(|_| !request.is_compact),
        );
        let lines = entry.range.filter(|lines| lines.overlaps(window))?;
        Some(serde_json::to_value(Flattened {
            entry,
            lines: Some(lines),
            start_col0: None,
            end_col0_exclusive: None,
        }))
    };
    let (mut room, mut is_cut, mut counts) = (request.limit as usize, false, BTreeMap::new());
    for kind in requested {
        let entries = match kind {
            "functionBodyRanges" => layout.function_bodies(),
            "scopeIntervals" => layout.scope_intervals(),
            "structuralEvents" => layout.structural_events(),
            _ => Vec::new(),
        };
        let problems =
            diagnostics(&parsed).filter(|_| kind == "diagnostics").filter_map(flatten_diagnostic);
        let mut items = entries
            .into_iter()
            .filter_map(flatten)
            .chain(problems)
            .take(room + 1)
            .collect::<Result<Vec<_>, _>>()?;
        is_cut |= items.len() > room;
        items.truncate(room);
        room -= items.len();
        counts.insert(kind, items.len());
        block[kind] = items.into();
    }
    let rest = serde_json::json!({
        "available": true, "compact": request.is_compact, "startLine": request.start, "endLine": request.end,
        "limit": request.limit, "truncated": is_cut, "counts": counts,
    });
    rest.as_object().into_iter().flatten().for_each(|(key, value)| block[key] = value.clone());
    Ok(block)
}
