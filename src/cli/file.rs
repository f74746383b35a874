//! `cppidx file` and `cppidx inspect`, which read one file and need no index.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use serde::Serialize;

use super::flags::{BlankComments, FoldCase, switch};
use super::output;
use super::query_folder::QueryFolder;
use crate::base::notice::notice;
use crate::index::Scanned;
use crate::project::{BuildOptions, DEFAULT_INDEX_FOLDER, Discovery, Root, SourceFile, decode};
use crate::syntax::Reader;
use crate::syntax::corpus::snapshot;
use crate::syntax::facts::UnitKind;
use crate::tools::FileDocument;

switch!(
    EmitLayout,
    "emit-diagnostics" | "emit-debug",
    "Add the scopes, events and bodies that the parser found"
);

/// The file within its root, with the settings of the configuration files from there down.
fn locate(file: &Path, root: Option<&Path>) -> Result<(Root, SourceFile)> {
    let file =
        root.map(|root| root.join(file)).filter(|_| !file.exists()).unwrap_or_else(|| file.into());
    let Some(real) = dunce::canonicalize(&file).ok().filter(|real| real.is_file()) else {
        bail!(
            "{} {}; name a source file",
            file.display(),
            if file.exists() { "is not a regular file" } else { "does not exist" }
        );
    };
    let root = Root::open(root.or(real.parent()).unwrap_or(&real))?;
    let path = root.below(&real).with_context(|| {
        format!("{} lies outside the project root; change --project-root", file.display())
    })?;
    let mut warnings = Vec::new();
    let reading = Discovery::new(&root, &BuildOptions::default()).reading(&path, &mut warnings);
    warnings.iter().for_each(notice);
    Ok((root, SourceFile { path, reading }))
}

#[derive(Args)]
pub struct File {
    #[arg(long, value_name = "PATH")]
    file: PathBuf,
    /// What the file's path is relative to [default: its folder]
    #[arg(long, value_name = "DIR")]
    project_root: Option<PathBuf>,
    /// The file to write, or - for stdout [default: <output root>/<name>.cpp.file_index.v1.json]
    #[arg(long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// [default: ./.mcp-cpp-project-indexer/file-indexes]
    #[arg(long, value_name = "DIR")]
    output_root: Option<PathBuf>,
    #[command(flatten)]
    queries: QueryFolder,
    #[command(flatten)]
    fold_case: FoldCase,
    #[command(flatten)]
    emit_layout: EmitLayout,
    #[command(flatten)]
    blank_comments: BlankComments,
    /// Print the report as JSON
    #[arg(long)]
    print_summary_json: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report<'a> {
    file: &'a str,
    file_id: &'a str,
    line_count: u32,
    token_count: u32,
    unit_kind: UnitKind,
    full_module_name: Option<&'a str>,
    imports: usize,
    exports: usize,
    includes: usize,
    symbols: usize,
    data: usize,
    scope_intervals: usize,
    structural_events: usize,
    function_body_ranges: usize,
    using_declarations: usize,
    using_directives: usize,
    namespace_aliases: usize,
    diagnostics: usize,
}

impl File {
    pub fn run(self) -> Result<()> {
        let (root, mut source) = locate(&self.file, self.project_root.as_deref())?;
        self.queries.apply_to(&mut source)?;
        let dialect = &source.reading.dialect;
        let mut reader = Reader::new(dialect.queries());
        let scanned = Scanned::new(&root, &source, root.read(&source.path), |text| {
            reader.read(text, &dialect.macros)
        });
        let scanned =
            scanned.with_context(|| format!("{} has disappeared", self.file.display()))?;
        let options = BuildOptions {
            case_insensitive_paths: Option::from(&self.fold_case).unwrap_or(true),
            ..BuildOptions::default()
        };
        let row = scanned.row(&source, &options);
        let document = FileDocument::new(
            &root,
            &row,
            &scanned,
            options.case_insensitive_paths,
            Option::from(&self.emit_layout).unwrap_or(false),
        );
        let folder = self
            .output_root
            .unwrap_or_else(|| Path::new(DEFAULT_INDEX_FOLDER).join("file-indexes"));
        let path = self.output.unwrap_or_else(|| {
            folder.join(format!("{}.{}.json", source.path.name(), document.schema))
        });
        output::json_file(&path, &document)?;
        let length = |list: &Option<Vec<_>>| list.as_ref().map_or(0, Vec::len);
        let report = Report {
            file: source.path.as_str(),
            file_id: &document.file_id,
            line_count: row.lines,
            token_count: row.tokens,
            unit_kind: row.unit_kind,
            full_module_name: row.module.as_deref(),
            imports: document.imports.len(),
            exports: document.exports.len(),
            includes: document.includes.len(),
            symbols: document.symbols.len(),
            data: document.data.len(),
            scope_intervals: length(&document.scope_intervals),
            structural_events: length(&document.structural_events),
            function_body_ranges: length(&document.function_body_ranges),
            using_declarations: document.using_declarations.len(),
            using_directives: document.using_directives.len(),
            namespace_aliases: document.namespace_aliases.len(),
            diagnostics: document.diagnostics.len(),
        };
        if output::is_stdout(&path) {
            return Ok(());
        } else if self.print_summary_json {
            return output::json(&report);
        }
        output::line(format_args!("Built {}", document.schema))?;
        output::fields(&[
            ("File", &report.file),
            ("Output", &path.display()),
            ("FileId", &report.file_id),
            ("Lines", &report.line_count),
            ("Unit kind", &<&str>::from(report.unit_kind)),
            ("Module", &report.full_module_name.unwrap_or("none")),
            ("Imports", &report.imports),
            ("Exports", &report.exports),
            ("Symbols", &report.symbols),
            ("Data", &report.data),
            ("Diagnostics", &report.diagnostics),
        ])
    }
}

#[derive(Args)]
pub struct Inspect {
    file: PathBuf,
    /// Where to start reading indexer_config.json files [default: the current folder if the file is below it, else the file's]
    #[arg(long, value_name = "DIR")]
    project_root: Option<PathBuf>,
    #[command(flatten)]
    queries: QueryFolder,
}

impl Inspect {
    pub fn run(self) -> Result<()> {
        let here = Path::new(".");
        let is_below = Root::open(here).is_ok_and(|root| {
            dunce::canonicalize(&self.file).is_ok_and(|file| file.starts_with(root.path()))
        });
        let (root, mut source) =
            locate(&self.file, self.project_root.as_deref().or(is_below.then_some(here)))?;
        let decoded = root
            .read(&source.path)
            .and_then(|contents| decode(contents.bytes, source.reading.encoding));
        let text = decoded.with_context(|| format!("cannot inspect {}", self.file.display()))?.text;
        self.queries.apply_to(&mut source)?;
        let dialect = &source.reading.dialect;
        let mut reader = Reader::new(dialect.queries());
        let inspection = reader.inspect(&text, &dialect.macros);
        output::line("== Pre-scanned text")?;
        inspection.prescanned.lines().try_for_each(output::line)?;
        output::line("== Tree")?;
        inspection.tree.iter().try_for_each(|(depth, node)| {
            output::line(format_args!("{}{node}", "  ".repeat(*depth)))
        })?;
        output::line("== Captures")?;
        for found in &inspection.captures {
            let (lines, name) = (found.lines, found.name.as_deref().unwrap_or_default());
            output::line(format_args!(
                "{}-{} @{} {name}  ({})",
                lines.start_line, lines.end_line, found.capture, found.pattern
            ))?;
        }
        let facts = reader.read(&text, &dialect.macros);
        output::line("== Structure")?;
        snapshot::render_structure(&facts).lines().try_for_each(output::line)?;
        output::line("== Facts")?;
        snapshot::render(&facts).lines().try_for_each(output::line)
    }
}
