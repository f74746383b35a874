//! The records of the module map, which the tools and `module_map.json` share.

use std::collections::BTreeMap;
use std::path::Path;

use foldhash::HashMap;
use serde::Serialize;

use crate::index::file_id;
use crate::project::{RelativePath, compare_in_any_case};
use crate::store;
use crate::store::{FileRow, ImportRow, Store};
use crate::syntax::facts::{ImportKind, Lines, UnitKind};

pub const MODULE_MAP_SCHEMA: &str = "cpp.module_map.v1";

pub fn sort_by_target(rows: &mut [ImportRow]) {
    sort_by_name(rows, |row| &row.target);
}

pub fn sort_by_importer(rows: &mut [ImportRow]) {
    sort_by_name(rows, |row| row.importer.as_deref().unwrap_or_default());
}

fn sort_by_name(rows: &mut [ImportRow], name: impl Fn(&ImportRow) -> &str) {
    rows.sort_by(|a, b| {
        compare_in_any_case(name(a), name(b))
            .then_with(|| (a.lines, &a.path).cmp(&(b.lines, &b.path)))
    });
}

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ModuleCounts {
    pub modules: usize,
    pub unresolved_imports: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ModuleInfo<'a> {
    full_module_name: &'a str,
    primary_module_name: &'a str,
    partition_name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    primary_parts: Option<Vec<&'a str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    partition_parts: Option<Vec<&'a str>>,
    pub files: Vec<UnitRecord<'a>>,
    pub imports: Vec<ImportRecord<'a>>,
    pub imported_by: Vec<ImporterRecord<'a>>,
}

impl<'a> ModuleInfo<'a> {
    /// With empty lists.
    pub fn new(name: &'a str, is_compact: bool) -> Self {
        let (primary, partition) = name.split_once(':').map_or((name, None), |(a, b)| (a, Some(b)));
        let parts = |name: &'a str| (!is_compact).then(|| name.split_terminator('.').collect());
        Self {
            full_module_name: name,
            primary_module_name: primary,
            partition_name: partition,
            primary_parts: parts(primary),
            partition_parts: parts(partition.unwrap_or_default()),
            files: Vec::new(),
            imports: Vec::new(),
            imported_by: Vec::new(),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UnitRecord<'a> {
    file_id: String,
    relative_path: &'a RelativePath,
    unit_kind: UnitKind,
    line_count: u32,
    symbols: u32,
    diagnostics: u32,
}

impl<'a> UnitRecord<'a> {
    pub fn new(file: &'a FileRow, file_id: String) -> Self {
        let FileRow { unit_kind, lines: line_count, symbols, diagnostics, .. } = *file;
        Self { file_id, relative_path: &file.path, unit_kind, line_count, symbols, diagnostics }
    }
}

/// What both ends of an import say of it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Site<'a> {
    kind: ImportKind,
    is_exported: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    file_id: Option<String>,
    relative_path: &'a RelativePath,
}

impl<'a> Site<'a> {
    fn new(row: &'a ImportRow, file_id: Option<String>) -> Self {
        Self { kind: row.kind, is_exported: row.is_exported, file_id, relative_path: &row.path }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ImportRecord<'a> {
    module: &'a str,
    resolved_module: &'a str,
    #[serde(flatten)]
    site: Site<'a>,
    #[serde(flatten)]
    lines: Lines,
}

impl<'a> ImportRecord<'a> {
    pub fn new(row: &'a ImportRow, file_id: Option<String>) -> Self {
        let site = Site::new(row, file_id);
        Self { module: row.written(), resolved_module: &row.target, site, lines: row.lines }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ImporterRecord<'a> {
    module: Option<&'a str>,
    #[serde(flatten)]
    site: Site<'a>,
    source_line: u32,
}

impl<'a> ImporterRecord<'a> {
    pub fn new(row: &'a ImportRow, file_id: Option<String>) -> Self {
        let (module, source_line) = (row.importer.as_deref(), row.lines.start_line);
        Self { module, site: Site::new(row, file_id), source_line }
    }
}

/// One level for each dotted part of a primary name, and one for a whole partition.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ModuleTree<'a> {
    pub name: &'a str,
    pub full_name: &'a str,
    /// The module of that very name, if there is one.
    pub modules: Vec<&'a str>,
    pub children: Vec<Self>,
}

impl<'a> ModuleTree<'a> {
    /// Levels beyond this stay joined, which bounds every walk of the tree.
    const DEEPEST: usize = 40;

    pub fn of(names: impl Iterator<Item = &'a str>) -> Self {
        Self::default().with(names.collect(), 0)
    }

    /// The node of that full name, which is empty for the top.
    pub fn branch(&self, full_name: &str) -> Option<&Self> {
        if self.full_name == full_name {
            return Some(self);
        }
        let mut leading = self.children.iter().filter(|it| full_name.starts_with(it.full_name));
        leading.find_map(|child| child.branch(full_name))
    }

    /// `names` all start with this node's full name.
    fn with(mut self, names: Vec<&'a str>, depth: usize) -> Self {
        let mut groups: BTreeMap<(&str, &str), Vec<&str>> = BTreeMap::new();
        for name in names {
            let rest = &name[self.full_name.len()..];
            let rest = rest.strip_prefix('.').unwrap_or(rest);
            let is_last = rest.starts_with(':') || depth == Self::DEEPEST;
            let length = rest.find(['.', ':']).filter(|_| !is_last).unwrap_or(rest.len());
            let full_name = &name[..name.len() - rest.len() + length];
            match name == self.full_name {
                true => self.modules.push(name),
                false => groups.entry((&rest[..length], full_name)).or_default().push(name),
            }
        }
        let child = |((name, full_name), names)| {
            Self { name, full_name, ..Self::default() }.with(names, depth + 1)
        };
        self.children = groups.into_iter().map(child).collect();
        self.children.sort_by(|a, b| compare_in_any_case(a.name, b.name));
        self
    }
}

/// The whole graph, as the index holds it.
pub struct ModuleGraph {
    /// Each module with its files, both in order.
    pub modules: Vec<(String, Vec<FileRow>)>,
    /// By target.
    pub imports: Vec<ImportRow>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ModuleMap<'a> {
    schema: &'static str,
    project_root: &'a Path,
    pub counts: ModuleCounts,
    #[serde(serialize_with = "by_name")]
    modules: Vec<ModuleInfo<'a>>,
    tree: ModuleTree<'a>,
    unresolved_imports: Vec<Unresolved<'a>>,
}

fn by_name<S: serde::Serializer>(modules: &[ModuleInfo], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(modules.iter().map(|module| (module.full_module_name, module)))
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Unresolved<'a> {
    source_module: Option<&'a str>,
    target_module: &'a str,
    kind: ImportKind,
    source_line: u32,
    relative_path: &'a RelativePath,
}

impl ModuleGraph {
    pub fn read(store: &Store) -> store::Result<Self> {
        let mut names: Vec<_> = store.module_sizes()?.into_iter().map(|(name, _)| name).collect();
        names.sort_by(|a, b| compare_in_any_case(a, b));
        let with_files = |name: String| {
            let mut files = store.files_of_module(&name)?;
            files.sort_by(|a, b| a.path.cmp(&b.path));
            Ok((name, files))
        };
        let mut imports = store.all_imports()?;
        sort_by_target(&mut imports);
        Ok(Self {
            modules: names.into_iter().map(with_files).collect::<store::Result<_>>()?,
            imports,
        })
    }

    pub fn tree(&self) -> ModuleTree<'_> {
        ModuleTree::of(self.modules.iter().map(|(name, _)| name.as_str()))
    }

    pub fn map<'a>(&'a self, store: &Store, root: &'a Path) -> store::Result<ModuleMap<'a>> {
        let mut ids: HashMap<&RelativePath, String> = HashMap::default();
        let units = self.modules.iter().flat_map(|(_, files)| files).map(|file| &file.path);
        for path in units.chain(self.imports.iter().map(|row| &row.path)) {
            if !ids.contains_key(path) {
                ids.insert(path, file_id(store, path)?);
            }
        }
        let (mut modules, mut places) = (Vec::new(), HashMap::default());
        for (name, files) in &self.modules {
            places.insert(name.as_str(), modules.len());
            let files = files.iter().map(|file| UnitRecord::new(file, ids[&file.path].clone()));
            modules.push(ModuleInfo { files: files.collect(), ..ModuleInfo::new(name, false) });
        }
        let mut unresolved = Vec::new();
        for row in &self.imports {
            let id = ids.get(&row.path);
            if let Some(&at) = row.importer.as_deref().and_then(|name| places.get(name)) {
                modules[at].imports.push(ImportRecord::new(row, id.cloned()));
            }
            match places.get(row.target.as_str()) {
                Some(&at) => modules[at].imported_by.push(ImporterRecord::new(row, id.cloned())),
                None => unresolved.push(Unresolved {
                    source_module: row.importer.as_deref(),
                    target_module: &row.target,
                    kind: row.kind,
                    source_line: row.lines.start_line,
                    relative_path: &row.path,
                }),
            }
        }
        // Both sorts are stable, and keep the order of the imports within one module.
        unresolved.sort_by_cached_key(|import| import.source_module.map(str::to_lowercase));
        for module in &mut modules {
            module.imported_by.sort_by_cached_key(|it| it.module.map(str::to_lowercase));
        }
        Ok(ModuleMap {
            schema: MODULE_MAP_SCHEMA,
            project_root: root,
            counts: ModuleCounts { modules: modules.len(), unresolved_imports: unresolved.len() },
            modules,
            tree: self.tree(),
            unresolved_imports: unresolved,
        })
    }
}
