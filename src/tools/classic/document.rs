//! All that is known of one file, as `cppidx file` writes it.

use serde::Serialize;

use super::files::IncludeRecord;
use super::layout::{Layout, LayoutEntry, Range};
use super::records::{Record, RecordSubject};
use crate::base::hash::{hex, sha256};
use crate::index::{DiagnosticRecord, Scanned};
use crate::navigate::include_on_disk;
use crate::project::{Newline, RelativePath, Root};
use crate::store::{FileRow, public_file_id};
use crate::syntax::facts::{
    Declaration, ExportKind, Fragment, ImportKind, Lines, Module, UnitKind, UsingKind, qualify,
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FileDocument<'a> {
    pub schema: &'static str,
    pub file_id: String,
    relative_path: &'a RelativePath,
    display_name: &'a str,
    extension: &'a str,
    language: &'static str,
    path_hash: String,
    content_hash: Option<String>,
    line_count: u32,
    token_count: u32,
    encoding: Option<String>,
    newline: Newline,
    indexer: serde_json::Value,
    module: ModuleRecord<'a>,
    pub imports: Vec<ImportLine<'a>>,
    pub includes: Vec<IncludeRecord<'a>>,
    pub exports: Vec<ExportRecord<'a>>,
    pub symbols: Vec<DeclarationRecord<'a>>,
    pub data: Vec<DeclarationRecord<'a>>,
    pub using_declarations: Vec<UsingRecord<'a>>,
    pub using_directives: Vec<UsingRecord<'a>>,
    pub namespace_aliases: Vec<UsingRecord<'a>>,
    pub diagnostics: Vec<DiagnosticRecord>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope_intervals: Option<Vec<Placed<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub structural_events: Option<Vec<Placed<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub function_body_ranges: Option<Vec<Placed<'a>>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ModuleRecord<'a> {
    is_module_unit: bool,
    unit_kind: UnitKind,
    module_name: Option<&'a str>,
    partition_name: Option<&'a str>,
    full_module_name: Option<String>,
    is_exported_module_declaration: bool,
    module_declaration: Option<Statement<'a>>,
    global_module_fragment: FragmentRecord,
    private_module_fragment: FragmentRecord,
}

#[derive(Serialize)]
struct Statement<'a> {
    #[serde(flatten)]
    lines: Lines,
    text: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FragmentRecord {
    present: bool,
    start_line: Option<u32>,
    end_line: Option<u32>,
    declaration_line: Option<u32>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ImportLine<'a> {
    kind: ImportKind,
    module: &'a str,
    resolved_module: &'a str,
    is_exported: bool,
    range: Range,
    text: &'a str,
    fragment: Fragment,
}

#[derive(Serialize)]
pub struct ExportRecord<'a> {
    kind: ExportKind,
    range: Range,
    signature: &'a str,
    fragment: Fragment,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DeclarationRecord<'a> {
    #[serde(flatten)]
    record: Record<'a>,
    signature_hash: String,
    module_fragment: Fragment,
    exported: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    template: Option<Template>,
}

#[derive(Serialize)]
struct Template {
    kind: &'static str,
    #[serde(flatten)]
    lines: Lines,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UsingRecord<'a> {
    scope: &'a str,
    #[serde(flatten)]
    lines: Lines,
    active_from_line: u32,
    active_to_line: u32,
    #[serde(flatten)]
    subject: UsingSubject<'a>,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum UsingSubject<'a> {
    Declaration { name: &'a str, target: &'a str },
    Directive { namespace: &'a str },
    Alias { alias: &'a str, target: &'a str, qualified_name: String },
}

#[derive(Serialize)]
pub struct Placed<'a> {
    #[serde(flatten)]
    entry: LayoutEntry<'a>,
    range: Range,
}

impl<'a> FileDocument<'a> {
    /// `with_layout` adds the three lists of parser detail.
    pub fn new(
        root: &Root,
        file: &'a FileRow,
        scanned: &'a Scanned,
        folds_case: bool,
        with_layout: bool,
    ) -> Self {
        let (facts, path) = (&scanned.facts, &file.path);
        let (layout, module, decoded) = (
            Layout::new(facts, scanned.text()),
            &facts.module,
            scanned.content.as_ref().map(|(_, decoded)| decoded),
        );
        let placed = |entries: Vec<(Range, LayoutEntry<'a>)>| {
            entries.into_iter().map(|(range, entry)| Placed { entry, range }).collect()
        };
        let with_id = |target: RelativePath| (public_file_id(&target, folds_case, false), target);
        let folded = if folds_case { path.as_str().to_lowercase() } else { path.to_string() };
        let imports = module.imports.iter().map(|import| ImportLine {
            kind: import.kind,
            module: &import.module,
            resolved_module: &import.resolved,
            is_exported: import.exported,
            range: Range::new(&layout.table, import.span),
            text: &import.text,
            fragment: module.fragment_at(import.lines.start_line),
        });
        let exports = module.exports.iter().map(|export| ExportRecord {
            kind: export.kind,
            range: Range::new(&layout.table, export.span),
            signature: &export.signature,
            fragment: module.fragment_at(export.lines.start_line),
        });
        Self {
            schema: "cpp.file_index.v1",
            file_id: public_file_id(path, folds_case, false),
            relative_path: path,
            display_name: path.name(),
            extension: path.name().rfind('.').map_or("", |dot| &path.name()[dot..]),
            language: "cpp",
            path_hash: hex(&sha256(folded.as_bytes())),
            content_hash: file.hash.map(|hash| hex(&hash)),
            line_count: facts.line_count,
            token_count: facts.token_count,
            encoding: decoded.map(|decoded| decoded.encoding.name().to_lowercase()),
            newline: decoded.map_or(Newline::Unknown, |decoded| decoded.newline),
            indexer: indexer(folds_case),
            module: ModuleRecord::new(module, facts.line_count),
            imports: imports.collect(),
            includes: facts
                .includes
                .iter()
                .map(|include| {
                    IncludeRecord::new(include, false)
                        .resolved_to(include_on_disk(root, path, include).map(with_id))
                })
                .collect(),
            exports: exports.collect(),
            symbols: facts
                .symbols()
                .map(|symbol| declaration_record(file, &layout, symbol))
                .collect(),
            data: facts.data().map(|data| declaration_record(file, &layout, data)).collect(),
            using_declarations: usings(&layout, UsingKind::Declaration),
            using_directives: usings(&layout, UsingKind::Directive),
            namespace_aliases: usings(&layout, UsingKind::NamespaceAlias),
            diagnostics: facts
                .diagnostics
                .iter()
                .map(|diagnostic| DiagnosticRecord::new(diagnostic, None))
                .collect(),
            scope_intervals: with_layout.then(|| placed(layout.scope_intervals())),
            structural_events: with_layout.then(|| placed(layout.structural_events())),
            function_body_ranges: with_layout.then(|| placed(layout.function_bodies())),
        }
    }
}

fn indexer(folds_case: bool) -> serde_json::Value {
    serde_json::json!({
        "name": env!("CARGO_PKG_NAME"),
        "version": env!("CARGO_PKG_VERSION"),
        "scannerVersion": env!("CARGO_PKG_VERSION"),
        "createdUtc": format!("{:.0}", jiff::Timestamp::now()),
        "settings": {"blankComments": true, "caseInsensitivePaths": folds_case, "includeIndexing": true, "analysis": "syntax"},
        "idAlgorithm": "sha256+xxh3",
        "hashAlgorithm": "sha256",
    })
}

impl<'a> ModuleRecord<'a> {
    fn new(module: &'a Module, line_count: u32) -> Self {
        let own = module.declaration.as_ref();
        let fragment = |start: Option<u32>, end: u32| FragmentRecord {
            present: start.is_some(),
            start_line: start,
            end_line: start.map(|start| end.max(start)),
            declaration_line: start,
        };
        Self {
            is_module_unit: own.is_some(),
            unit_kind: module.unit_kind(),
            module_name: own.map(|own| own.name.as_str()),
            partition_name: own.and_then(|own| own.partition.as_deref()),
            full_module_name: module.full_name(),
            is_exported_module_declaration: own.is_some_and(|own| own.exported),
            module_declaration: own.map(|own| Statement { lines: own.lines, text: &own.text }),
            global_module_fragment: fragment(
                module.global_fragment,
                own.map_or(line_count, |own| own.lines.start_line - 1),
            ),
            private_module_fragment: fragment(module.private_fragment, line_count),
        }
    }
}

fn declaration_record<'a>(
    file: &'a FileRow,
    layout: &Layout<'a>,
    declaration: &'a Declaration,
) -> DeclarationRecord<'a> {
    let mut record = Record::new(
        RecordSubject { file, file_id: "", scope: layout.facts.scope_of(declaration), declaration },
        false,
    );
    (record.file_id, record.relative_path) = (None, None);
    let template = layout.template_kind(declaration).zip(declaration.spans.template);
    DeclarationRecord {
        record,
        signature_hash: hex(&sha256(declaration.signature.as_bytes())[..6]),
        module_fragment: layout.facts.module.fragment_at(declaration.lines.start_line),
        exported: declaration.exported,
        template: template
            .map(|(kind, header)| Template { kind, lines: layout.table.lines(header) }),
    }
}

fn usings<'a>(layout: &Layout<'a>, kind: UsingKind) -> Vec<UsingRecord<'a>> {
    let facts = layout.facts;
    let of_kind = facts.usings.iter().filter(|using| using.kind == kind);
    let records = of_kind.map(|using| {
        let (scope, name, target) =
            (&facts.scopes[using.scope as usize], &using.name, &using.target);
        let subject = match kind {
            UsingKind::Declaration => UsingSubject::Declaration { name, target },
            UsingKind::Directive | UsingKind::InlineNamespace => {
                UsingSubject::Directive { namespace: target }
            }
            UsingKind::NamespaceAlias => UsingSubject::Alias {
                alias: name,
                target,
                qualified_name: qualify(scope, name).into_owned(),
            },
        };
        UsingRecord {
            scope,
            lines: using.lines,
            active_from_line: using.lines.start_line,
            active_to_line: using.active_to_line,
            subject,
        }
    });
    records.collect()
}
