//! The JSON files in the index folder, and the records in them. They are for other programs; cppidx never reads them.

use std::io::{Read, Write};

use anyhow::{Context, Result};
use rayon::slice::ParallelSliceMut;
use serde::Serialize;

use super::module_map::ModuleGraph;
use super::orientation::{Node, ORIENTATION_SCHEMA, Orientation};
use crate::base::files::replace_file;
use crate::base::hash::hex;
use crate::index::Project;
use crate::index::locks::lock::Lock;
use crate::project::RelativePath;
use crate::store;
use crate::store::{Counts, FileRow, Stats, Store, public_file_id};
use crate::syntax::facts::{Diagnostic, DiagnosticCode, Lines, UnitKind};

pub const PROJECT_SCHEMA: &str = "cpp.project_index.v1";
pub const MANIFEST_FILE: &str = "manifest.json";
pub const MODULES_FILE: &str = "modules.json";
pub const DIAGNOSTICS_FILE: &str = "diagnostics.json";
pub const MODULE_MAP_FILE: &str = "module_map.json";
const ORIENTATION_FILE: &str = "orientation.json";
pub(in crate::index) const SNAPSHOT_FILES: [&str; 5] =
    [MANIFEST_FILE, MODULES_FILE, DIAGNOSTICS_FILE, MODULE_MAP_FILE, ORIENTATION_FILE];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FileRecord<'a> {
    file_id: String,
    relative_path: &'a RelativePath,
    line_count: u32,
    unit_kind: UnitKind,
    full_module_name: Option<&'a str>,
    symbols: u32,
    diagnostics: u32,
    #[serde(flatten)]
    detail: Option<FileDetail>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FileDetail {
    content_hash: String,
    token_count: u32,
    includes: u32,
    data: u32,
}

impl<'a> FileRecord<'a> {
    pub fn new(file: &'a FileRow, file_id: String) -> Self {
        let FileRow {
            includes, symbols, data, diagnostics, unit_kind, tokens: token_count, ..
        } = *file;
        let content_hash = hex(&file.hash.unwrap_or_default());
        Self {
            file_id,
            relative_path: &file.path,
            line_count: file.lines,
            unit_kind,
            full_module_name: file.module.as_deref(),
            symbols,
            diagnostics,
            detail: Some(FileDetail { content_hash, token_count, includes, data }),
        }
    }

    pub fn compact(self) -> Self {
        Self { detail: None, ..self }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DiagnosticRecord {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relative_path: Option<RelativePath>,
    pub severity: &'static str,
    pub code: DiagnosticCode,
    pub message: String,
    pub range: Option<Lines>,
}

impl DiagnosticRecord {
    pub fn new(diagnostic: &Diagnostic, file: Option<(&str, &RelativePath)>) -> Self {
        let has_failed = diagnostic.code == DiagnosticCode::FileIndexFailed;
        Self {
            file_id: file.filter(|_| !has_failed).map(|(id, _)| id.into()),
            relative_path: file.map(|(_, path)| path.clone()),
            severity: if has_failed { "error" } else { "warning" },
            code: diagnostic.code,
            message: diagnostic.message.clone(),
            range: diagnostic.lines,
        }
    }
}

/// Of paths that differ only in case, the last in order keeps the id that they would share.
pub fn file_id(store: &Store, path: &RelativePath) -> store::Result<String> {
    let folds_case = store.pointer.options.case_insensitive_paths;
    let others = store.files_with_key(store::FileKey::of(path, folds_case))?;
    Ok(public_file_id(path, folds_case, others.iter().any(|other| shadows(other, path))))
}

fn shadows(other: &FileRow, path: &RelativePath) -> bool {
    other.path > *path && other.path.as_str().to_lowercase() == path.as_str().to_lowercase()
}

/// In path order.
pub fn diagnostics(store: &Store) -> store::Result<Vec<DiagnosticRecord>> {
    let mut files = store.files_with_diagnostics()?;
    files.sort_by(|a, b| a.path.cmp(&b.path));
    let mut records = Vec::new();
    for file in files {
        let id = file_id(store, &file.path)?;
        let of_file = |diagnostic| DiagnosticRecord::new(diagnostic, Some((&id, &file.path)));
        records.extend(store.facts(file.id)?.diagnostics.iter().map(of_file));
    }
    Ok(records)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ManifestHead<'a> {
    /// First, so that an up-to-date manifest is known by its opening bytes.
    state_fingerprint: String,
    root: &'a std::path::Path,
    schema: &'static str,
    files_dir: &'static str,
    stats: Stats,
    counts: Counts,
}

#[derive(Serialize)]
struct OrientationFile<'a> {
    schema: String,
    root: &'a std::path::Path,
    counts: NodeCount,
    nodes: Vec<Node>,
}

#[derive(Serialize)]
struct NodeCount {
    nodes: usize,
}

impl Project {
    /// The caller holds the write lock.
    pub(in crate::index) fn write_snapshots(&self, store: &Store) -> Result<()> {
        let failure = || format!("cannot write the JSON files in {}", self.folder.path().display());
        let summary = store.summary()?;
        let mut head = serde_json::to_vec(&ManifestHead {
            state_fingerprint: summary.fingerprint(),
            root: self.root.path(),
            schema: PROJECT_SCHEMA,
            files_dir: "files",
            stats: summary.stats(),
            counts: summary.counts,
        })?;
        head.pop();
        // What its paths lead to can change while the index does not.
        let nodes = Orientation::link(&self.root, store.orientation_documents()?).nodes;
        let orientation = OrientationFile {
            schema: format!("{ORIENTATION_SCHEMA}.v1"),
            root: self.root.path(),
            counts: NodeCount { nodes: nodes.len() },
            nodes,
        };
        self.write_json(ORIENTATION_FILE, &orientation).with_context(failure)?;
        let mut written = vec![0; head.len()];
        let is_current = std::fs::File::open(self.folder.file(MANIFEST_FILE))
            .and_then(|mut file| file.read_exact(&mut written))
            .is_ok()
            && written == head;
        if is_current && SNAPSHOT_FILES.iter().all(|name| self.folder.file(name).exists()) {
            return Ok(());
        }
        let mut files = store.files_within(&RelativePath::default())?;
        files.par_sort_unstable_by(|a, b| a.path.cmp(&b.path));
        let folds_case = summary.options.case_insensitive_paths;
        let indexed = || {
            let with_id = |(index, file): (usize, _)| {
                let file: &FileRow = file;
                let is_shadowed = files
                    .get(index + 1)
                    .is_some_and(|next| next.key == file.key && shadows(next, &file.path));
                (public_file_id(&file.path, folds_case, is_shadowed), index)
            };
            files
                .iter()
                .enumerate()
                .filter(|(_, file)| file.hash.is_some())
                .map(with_id)
                .map(|(id, index)| (id, &files[index]))
        };
        let graph = ModuleGraph::read(store)?;
        let mut modules = serde_json::Map::new();
        for (name, files) in &graph.modules {
            let ids = files.iter().map(|file| file_id(store, &file.path));
            modules.insert(name.clone(), ids.collect::<store::Result<Vec<_>>>()?.into());
        }
        let (diagnostics, map) = (diagnostics(store)?, graph.map(store, self.root.path())?);
        let write = || -> std::io::Result<()> {
            self.write_json(MODULES_FILE, &modules)?;
            self.write_json(DIAGNOSTICS_FILE, &diagnostics)?;
            self.write_json(MODULE_MAP_FILE, &map)?;
            // Last, since it vouches for the others; one file to a line.
            replace_file(&self.folder.file(MANIFEST_FILE), |manifest| {
                manifest.write_all(&head)?;
                manifest.write_all(b",\"files\":[")?;
                for (index, (id, file)) in indexed().enumerate() {
                    manifest.write_all(if index == 0 { b"\n" } else { b",\n" })?;
                    serde_json::to_writer(&mut *manifest, &FileRecord::new(file, id))?;
                }
                manifest.write_all(b"\n]}\n")
            })
        };
        write().with_context(failure)
    }

    fn write_json(&self, name: &str, value: &impl Serialize) -> std::io::Result<()> {
        replace_file(&self.folder.file(name), |file| Ok(serde_json::to_writer_pretty(file, value)?))
    }

    /// Waits for the write lock and brings the snapshots up to the index, for `then` to add to them.
    pub fn with_snapshots<T>(&self, then: impl FnOnce(&Store) -> Result<T>) -> Result<T> {
        let lock = Lock::for_writing(&self.folder)?;
        let result = self.folder.open().map_err(Into::into).and_then(|store| {
            self.write_snapshots(&store)?;
            then(&store)
        });
        self.release(lock);
        result
    }
}
