//! C++20 modules.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{COMPACT, NoArguments, PatternArguments};
use crate::index::records::module_map::{
    ImportRecord, ImporterRecord, MODULE_MAP_SCHEMA, ModuleCounts, ModuleInfo, ModuleTree,
    UnitRecord,
};
use crate::index::{FileRecord, MODULE_MAP_FILE};
use crate::navigate::{Glob, Page, View, Window, not_found};
use crate::store::ImportRow;
use crate::tools::parameters::Parameter;
use crate::tools::reply::{PACKING, Reply};
use crate::tools::{Tool, Typed};

/// About as many as a reply holds.
const MOST_ITEMS: usize = 500;
const MOST_TREE_NODES: usize = 600;

pub const MODULE_NAME: Parameter =
    Parameter::text("moduleName", "Exact: A.B or A.B:Part").required();
const LIST: &[&[Parameter]] =
    &[&[MODULE_NAME, COMPACT, Parameter::offset("offset", "Items to skip in a cut list")], PACKING];

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "find_module",
        description: "The files that declare a C++20 module. Partitions are modules of their own; for namespaces use find_symbol.",
        parameters: LIST,
        run: &Typed(module_files),
    },
    Tool {
        name: "list_module_files",
        description: "The same as find_module.",
        parameters: LIST,
        run: &Typed(module_files),
    },
    Tool {
        name: "search_modules",
        description: "Find the modules whose name fits a glob, such as App.* or App:*, with their files.",
        parameters: &[
            &[
                Parameter::text("pattern", "Anchored, any case").required(),
                Parameter::limit(100, 500),
            ],
            PACKING,
        ],
        run: &Typed(search_modules),
    },
    Tool {
        name: "get_module_map_summary",
        description: "How many modules there are, and how many imports name none of them.",
        parameters: &[PACKING],
        run: &Typed(map_summary),
    },
    Tool {
        name: "get_module_info",
        description: "A module's files, its imports and its importers.",
        parameters: &[&[MODULE_NAME, COMPACT], PACKING],
        run: &Typed(module_info),
    },
    Tool {
        name: "list_module_imports",
        description: "What a module's files import, with re-exports marked.",
        parameters: LIST,
        run: &Typed(|view, arguments| list_imports(view, arguments, Direction::Imports)),
    },
    Tool {
        name: "list_module_imported_by",
        description: "The files that import a module directly, module units or not.",
        parameters: LIST,
        run: &Typed(|view, arguments| list_imports(view, arguments, Direction::ImportedBy)),
    },
    Tool {
        name: "get_module_tree",
        description: "Module names as a tree of their dotted parts and partitions. It does not show imports.",
        parameters: &[
            &[
                Parameter::text("moduleName", "The branch to show, such as A or A.B"),
                Parameter::count("maxDepth", 4, [1, 20], ""),
            ],
            PACKING,
        ],
        run: &Typed(module_tree),
    },
];

pub fn module_name(text: &str) -> String {
    text.split_whitespace().collect()
}

/// The tools differ in how they answer a namespace that is sent for a module.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Namespace {
    Lookup,
    InfoLookup,
    HeaderLookup,
    Glob,
}

impl Namespace {
    pub fn refusal(self, name: &str) -> Option<Result<Reply>> {
        let (error, key) = match self {
            Self::Lookup | Self::InfoLookup => ("namespace_passed_to_module_lookup", "query"),
            Self::HeaderLookup => ("namespace_passed_to_module_header_lookup", "query"),
            Self::Glob => ("namespace_passed_to_module_glob", "pattern"),
        };
        let message = "A name with :: is a namespace or a symbol; use find_symbol or find_symbols_glob. Modules are written A.B or A.B:Part.";
        let (result, empty) =
            if self == Self::InfoLookup { ("result", None) } else { ("results", Some([(); 0])) };
        name.contains("::").then(|| {
            Reply::json(
                serde_json::json!({"error": error, "message": message, key: name, result: empty}),
            )
        })
    }
}

pub fn unknown_module_note(view: &View, name: &str) -> Result<Option<String>> {
    let near = view.modules_near(name)?;
    Ok((!near.is_empty()).then(|| not_found("Module", name, &near)))
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct ModuleListArguments {
    module_name: String,
    compact: bool,
    #[serde(default)]
    offset: usize,
}

fn window(arguments: &ModuleListArguments) -> Window {
    Window { offset: arguments.offset, limit: MOST_ITEMS }
}

fn module_files(view: &View, arguments: &ModuleListArguments) -> Result<Reply> {
    let (name, window) = (module_name(&arguments.module_name), window(arguments));
    if let Some(refusal) = Namespace::Lookup.refusal(&name) {
        return refusal;
    }
    let files = view.module_files(&name, window)?;
    let mut records = Vec::new();
    for file in &files.items {
        let record = FileRecord::new(file, view.file_id(&file.path)?);
        records.push(if arguments.compact { record.compact() } else { record });
    }
    let note = if files.total == 0 { unknown_module_note(view, &name)? } else { None };
    Ok(Reply::json(records)?.paged("", window.offset, files.total).with_note(note))
}

fn search_modules(view: &View, arguments: &PatternArguments) -> Result<Reply> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Found<'a> {
        module_name: Option<&'a str>,
        #[serde(flatten)]
        file: FileRecord<'a>,
    }
    let pattern = &arguments.pattern;
    if let Some(refusal) = Namespace::Glob.refusal(pattern) {
        return refusal;
    }
    let Page { items, total, is_complete } =
        view.files_of_modules(&Glob::new(pattern)?, arguments.limit)?;
    let items = items
        .into_iter()
        .map(|file| Ok((view.file_id(&file.path)?, file)))
        .collect::<Result<_>>()?;
    Reply::page(&Page { items, total, is_complete }, |(id, file)| Found {
        module_name: file.module.as_deref(),
        file: FileRecord::new(file, id.clone()),
    })
}

fn map_summary(view: &View, _: &NoArguments) -> Result<Reply> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Summary<'a> {
        schema: &'static str,
        project_root: &'a Path,
        counts: ModuleCounts,
        path: PathBuf,
    }
    Reply::json(Summary {
        schema: MODULE_MAP_SCHEMA,
        project_root: view.root.path(),
        counts: view.module_counts()?,
        path: view.index_root.join(MODULE_MAP_FILE),
    })
}

fn records<'a, R>(
    view: &View,
    is_compact: bool,
    rows: &'a Page<ImportRow>,
    record: fn(&'a ImportRow, Option<String>) -> R,
) -> Result<Vec<R>> {
    let id = |row: &ImportRow| (!is_compact).then(|| view.file_id(&row.path)).transpose();
    rows.items.iter().map(|row| Ok(record(row, id(row)?))).collect()
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct ModuleInfoArguments {
    module_name: String,
    compact: bool,
}

fn module_info(view: &View, arguments: &ModuleInfoArguments) -> Result<Reply> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Info<'a> {
        #[serde(flatten)]
        info: ModuleInfo<'a>,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        truncated: bool,
    }
    let (name, window) =
        (module_name(&arguments.module_name), Window { offset: 0, limit: MOST_ITEMS / 2 });
    if let Some(refusal) = Namespace::InfoLookup.refusal(&name) {
        return refusal;
    }
    let files = view.module_files(&name, window)?;
    if files.total == 0 {
        let unknown = Reply::json(serde_json::json!({"query": name, "result": null}))?;
        return Ok(unknown.with_note(unknown_module_note(view, &name)?));
    }
    let (imports, importers) =
        (view.module_imports(&name, window)?, view.module_importers(&name, window)?);
    let mut info = ModuleInfo::new(&name, arguments.compact);
    for file in &files.items {
        info.files.push(UnitRecord::new(file, view.file_id(&file.path)?));
    }
    info.imports = records(view, arguments.compact, &imports, ImportRecord::new)?;
    info.imported_by = records(view, arguments.compact, &importers, ImporterRecord::new)?;
    let [files, imports, importers] = [files.total, imports.total, importers.total];
    let truncated = files.max(imports).max(importers) > window.limit;
    let note = truncated.then(|| {
        format!(
            "Each list is cut at {}, of {files} files, {imports} imports and {importers} importers. \
             list_module_files, list_module_imports and list_module_imported_by give the rest.",
            window.limit
        )
    });
    Ok(Reply::json(Info { info, truncated })?.with_note(note))
}

#[derive(Clone, Copy)]
enum Direction {
    Imports,
    ImportedBy,
}

fn list_imports(
    view: &View,
    arguments: &ModuleListArguments,
    direction: Direction,
) -> Result<Reply> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    enum Items<'a> {
        Imports(Vec<ImportRecord<'a>>),
        ImportedBy(Vec<ImporterRecord<'a>>),
    }
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    enum Asked<'a> {
        ModuleName(&'a str),
        Query(&'a str),
    }
    #[derive(Serialize)]
    struct List<'a> {
        #[serde(flatten)]
        asked: Asked<'a>,
        #[serde(flatten)]
        items: Items<'a>,
        found: bool,
    }
    let (name, window) = (module_name(&arguments.module_name), window(arguments));
    let found = view.module_files(&name, Window { offset: 0, limit: 1 })?.total > 0;
    let rows = match direction {
        _ if !found => Page::of(Vec::new(), 0),
        Direction::Imports => view.module_imports(&name, window)?,
        Direction::ImportedBy => view.module_importers(&name, window)?,
    };
    let (key, items) = match direction {
        Direction::Imports => {
            ("imports", Items::Imports(records(view, arguments.compact, &rows, ImportRecord::new)?))
        }
        Direction::ImportedBy => (
            "importedBy",
            Items::ImportedBy(records(view, arguments.compact, &rows, ImporterRecord::new)?),
        ),
    };
    let asked = if found { Asked::ModuleName(&name) } else { Asked::Query(&name) };
    let note = if found { None } else { unknown_module_note(view, &name)? };
    Ok(Reply::json(List { asked, items, found })?
        .paged(key, window.offset, rows.total)
        .with_note(note))
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TreeNode<'a> {
    name: &'a str,
    full_name: &'a str,
    modules: &'a [&'a str],
    #[serde(skip_serializing_if = "Option::is_none")]
    children: Option<Vec<Self>>,
    /// How many are left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    children_truncated: Option<usize>,
}

/// How many children a node shows, by its depth. At the depth that was asked for it only counts them.
struct Widths(Vec<usize>);

impl Widths {
    /// Whole levels while they fit, and then an even share of the next.
    fn fitting(tree: &ModuleTree, most_depth: u32) -> Self {
        let (mut level, mut room) = (vec![tree], MOST_TREE_NODES);
        let next = |_| {
            let size =
                |width: usize| level.iter().map(|it| it.children.len().min(width)).sum::<usize>();
            let width = match size(usize::MAX) <= room {
                true => usize::MAX,
                false => (1..).take_while(|&width| size(width) <= room).count(),
            };
            level = level.iter().flat_map(|node| node.children.iter().take(width)).collect();
            room -= level.len();
            width
        };
        Self((0..most_depth).map(next).collect())
    }

    fn show<'a>(&self, tree: &'a ModuleTree, depth: usize) -> TreeNode<'a> {
        let width = self.0.get(depth).copied();
        let shown =
            |width| tree.children.iter().take(width).map(|it| self.show(it, depth + 1)).collect();
        let left_out = tree.children.len().saturating_sub(width.unwrap_or(0));
        TreeNode {
            name: tree.name,
            full_name: tree.full_name,
            modules: &tree.modules,
            children: width.map(shown),
            children_truncated: (width.is_none() || left_out > 0).then_some(left_out),
        }
    }
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct ModuleTreeArguments {
    module_name: Option<String>,
    max_depth: u32,
}

fn module_tree(view: &View, arguments: &ModuleTreeArguments) -> Result<Reply> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Tree<'a> {
        max_depth: u32,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        truncated: bool,
        tree: TreeNode<'a>,
    }
    let (names, max_depth) = (view.module_names()?, arguments.max_depth);
    let (whole, top) = (
        ModuleTree::of(names.iter().map(String::as_str)),
        module_name(arguments.module_name.as_deref().unwrap_or_default()),
    );
    let Some(tree) = whole.branch(&top) else {
        anyhow::bail!(not_found("Module", &top, &view.modules_near(&top)?));
    };
    let widths = Widths::fitting(tree, max_depth);
    let truncated = widths.0.iter().any(|&width| width != usize::MAX);
    let note = truncated.then(|| {
        format!(
            "The tree of {} modules is cut at {MOST_TREE_NODES} nodes; childrenTruncated counts what each node lacks. \
             moduleName shows one branch, and search_modules lists it.",
            names.len()
        )
    });
    Ok(Reply::json(Tree { max_depth, truncated, tree: widths.show(tree, 0) })?.with_note(note))
}
