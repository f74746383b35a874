//! The size of the index, and fingerprints by which a client can tell whether what it read still holds.

use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{DATA_ID, DataIdArguments, FILE, NoArguments, SYMBOL_ID};
use crate::base::hash::{hex, sha256};
use crate::index::PROJECT_SCHEMA;
use crate::navigate::{Entity, Outline, View};
use crate::project::RelativePath;
use crate::store::Counts;
use crate::syntax::facts::Lines;
use crate::tools::parameters::Parameter;
use crate::tools::reply::{PACKING, Reply};
use crate::tools::{Tool, Typed};

const ITEM: &[Parameter] = &[
    Parameter::choice("kind", &["file", "symbol", "data"], "").required(),
    Parameter::text("file", ""),
    SYMBOL_ID,
    DATA_ID,
    Parameter::text("id", "Instead of file, symbolId or dataId"),
    Parameter::text("fingerprint", "An earlier one to compare with"),
];

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "get_project_summary",
        description: "The project's root and the size of its index.",
        parameters: &[PACKING],
        run: &Typed(project_summary),
    },
    Tool {
        name: "get_index_fingerprint",
        description: "A fingerprint that changes whenever anything in the index does.",
        parameters: &[PACKING],
        run: &Typed(|view, _: &NoArguments| Reply::json(IndexState::of(view))),
    },
    Tool {
        name: "get_file_fingerprint",
        description: "A fingerprint that changes whenever the file does.",
        parameters: &[&[FILE.required()], PACKING],
        run: &Typed(|view, arguments: &FileArguments| Reply::json(of_file(view, &arguments.file)?)),
    },
    Tool {
        name: "get_symbol_fingerprint",
        description: "A symbol's current lines, and a fingerprint that changes whenever its file does.",
        parameters: &[&[SYMBOL_ID.required()], PACKING],
        run: &Typed(|view, arguments: &SymbolIdArguments| {
            Reply::json(of_entity(view, "symbol", &arguments.symbol_id)?)
        }),
    },
    Tool {
        name: "get_data_fingerprint",
        description: "A data declaration's current lines, and a fingerprint that changes whenever its file does.",
        parameters: &[&[DATA_ID.required()], PACKING],
        run: &Typed(|view, arguments: &DataIdArguments| {
            Reply::json(of_entity(view, "data", &arguments.data_id)?)
        }),
    },
    Tool {
        name: "validate_fingerprints",
        description: "Check many files, symbols and data at once against earlier fingerprints.",
        parameters: &[&[Parameter::items("items", &[ITEM], "").required()], PACKING],
        run: &Typed(validate),
    },
    Tool {
        name: "reload_index_cache",
        description: "Report the index now on disk. Never needed for freshness: every call uses the current index.",
        parameters: &[&[Parameter::text("reason", "").required()]],
        run: &Typed(reload),
    },
];

#[derive(Deserialize, Serialize)]
struct FileArguments {
    file: String,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct SymbolIdArguments {
    symbol_id: String,
}

fn project_summary(view: &View, _: &NoArguments) -> Result<Reply> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Summary<'a> {
        schema: &'static str,
        project_root: &'a Path,
        index_root: &'a Path,
        state_fingerprint: String,
        counts: Counts,
    }
    let (project_root, index_root, counts) =
        (view.root.path(), view.index_root, view.summary.counts);
    Reply::json(Summary {
        schema: PROJECT_SCHEMA,
        project_root,
        index_root,
        state_fingerprint: view.fingerprint(),
        counts,
    })
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct IndexState<'a> {
    schema: &'static str,
    index_generation: u64,
    project_fingerprint: String,
    created_at: (),
    source_root: &'a Path,
    index_root: &'a Path,
    manifest_mtime: f64,
}

impl<'a> IndexState<'a> {
    fn of(view: &'a View) -> Self {
        Self {
            schema: PROJECT_SCHEMA,
            index_generation: view.summary.written,
            project_fingerprint: view.fingerprint(),
            created_at: (),
            source_root: view.root.path(),
            index_root: view.index_root,
            manifest_mtime: view.summary.written_seconds(),
        }
    }
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Fingerprint {
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    symbol_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    data_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    indexed: bool,
    valid: bool,
    #[serde(flatten)]
    found: Option<Found>,
    #[serde(skip_serializing_if = "Option::is_none")]
    matches_previous: Option<bool>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Found {
    file_id: String,
    fingerprint: String,
    file_fingerprint: String,
    #[serde(flatten)]
    extent: Extent,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Extent {
    File {
        content_hash: String,
        line_count: u32,
    },
    Range {
        #[serde(flatten)]
        lines: Lines,
        range_fingerprint: String,
    },
}

impl Fingerprint {
    fn found(self, path: &RelativePath, found: Found) -> Self {
        Self {
            file: Some(path.to_string()),
            indexed: true,
            valid: true,
            found: Some(found),
            ..self
        }
    }
}

/// The contract hashes JSON with sorted keys and no white space.
fn hash(mut described: serde_json::Value) -> String {
    described.sort_all_objects();
    hex(&sha256(described.to_string().as_bytes()))
}

pub fn file_fingerprint(outline: &Outline) -> (String, String) {
    let (file, content_hash) = (&outline.file, hex(&outline.file.hash.unwrap_or_default()));
    let described = json!({
        "kind": "file", "fileId": outline.file_id, "relativePath": file.path,
        "contentHash": content_hash, "lineCount": file.lines, "tokenCount": file.tokens,
    });
    (hash(described), content_hash)
}

fn of_file(view: &View, name: &str) -> Result<Fingerprint> {
    let unknown = Fingerprint { kind: "file", file: Some(name.into()), ..Fingerprint::default() };
    let Some(outline) = view.file(name)? else { return Ok(unknown) };
    let (fingerprint, content_hash) = file_fingerprint(&outline);
    let extent = Extent::File { content_hash, line_count: outline.file.lines };
    Ok(unknown.found(
        &outline.file.path,
        Found {
            file_id: outline.file_id.clone(),
            file_fingerprint: fingerprint.clone(),
            fingerprint,
            extent,
        },
    ))
}

pub fn entity_fingerprint(entity: &Entity) -> String {
    let (kind, lines) = (super::records::sort_name(entity), entity.lines);
    hash(json!({
        "kind": kind, format!("{kind}Id"): entity.id(), "fileFingerprint": file_fingerprint(&entity.outline).0,
        "startLine": lines.start_line, "endLine": lines.end_line, "signature": entity.signature,
    }))
}

fn of_entity(view: &View, kind: &'static str, id: &str) -> Result<Fingerprint> {
    let is_data = kind == "data";
    let (symbol_id, data_id) = ((!is_data).then(|| id.into()), is_data.then(|| id.into()));
    let unknown =
        Fingerprint { kind, id: Some(id.into()), symbol_id, data_id, ..Fingerprint::default() };
    let Some(entity) = view.entity(id)?.filter(|entity| entity.kind.is_data() == is_data) else {
        return Ok(unknown);
    };
    let ((file_fingerprint, _), lines) = (file_fingerprint(&entity.outline), entity.lines);
    let fingerprint = entity_fingerprint(&entity);
    let extent = Extent::Range { lines, range_fingerprint: fingerprint.clone() };
    Ok(unknown.found(
        entity.path(),
        Found { file_id: entity.outline.file_id.clone(), fingerprint, file_fingerprint, extent },
    ))
}

#[derive(Deserialize, Serialize)]
struct ValidateArguments {
    items: Vec<ValidatedItem>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct ValidatedItem {
    kind: ItemKind,
    file: Option<String>,
    symbol_id: Option<String>,
    data_id: Option<String>,
    id: Option<String>,
    fingerprint: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum ItemKind {
    File,
    Symbol,
    Data,
}

fn validate(view: &View, arguments: &ValidateArguments) -> Result<Reply> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Validation<'a> {
        #[serde(flatten)]
        state: IndexState<'a>,
        item_count: usize,
        items: Vec<Fingerprint>,
    }
    let check = |item: &ValidatedItem| {
        let subject = |own: &Option<String>, kind: &str, key: &str| {
            own.clone()
                .or(item.id.clone())
                .with_context(|| format!("an item of kind {kind} needs {key} or id"))
        };
        let mut checked = match item.kind {
            ItemKind::File => of_file(view, &subject(&item.file, "file", "file")?)?,
            ItemKind::Symbol => {
                of_entity(view, "symbol", &subject(&item.symbol_id, "symbol", "symbolId")?)?
            }
            ItemKind::Data => of_entity(view, "data", &subject(&item.data_id, "data", "dataId")?)?,
        };
        let found = checked.found.as_ref();
        checked.id = checked
            .id
            .or_else(|| found.map(|found| found.file_id.clone()))
            .or_else(|| checked.file.clone());
        checked.matches_previous = item
            .fingerprint
            .as_deref()
            .map(|previous| found.is_some_and(|found| found.fingerprint == previous));
        Ok(checked)
    };
    let items = arguments.items.iter().map(check).collect::<Result<Vec<_>>>()?;
    Reply::json(Validation { state: IndexState::of(view), item_count: items.len(), items })
}

#[derive(Deserialize, Serialize)]
struct ReloadArguments {
    reason: String,
}

/// "Before" is the index that answered the previous call.
fn reload(view: &View, arguments: &ReloadArguments) -> Result<Reply> {
    let mut reply = json!({"reloaded": true, "reason": arguments.reason, "indexRoot": view.index_root, "projectRoot": view.root.path()});
    for (suffix, summary) in [("Before", &view.previous_summary), ("After", &view.summary)] {
        let pairs = [
            ("manifestRoot", json!(summary.root)),
            ("stateFingerprint", json!(summary.fingerprint())),
            ("manifestMtime", json!(summary.written_seconds())),
            ("counts", json!(summary.counts)),
            ("moduleMapLoaded", json!(true)),
        ];
        pairs.into_iter().for_each(|(key, value)| reply[format!("{key}{suffix}")] = value);
    }
    Reply::json(reply)
}
