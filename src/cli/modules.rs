//! `cppidx module-map` and `module-tree`.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use serde::Serialize;

use super::location::Location;
use super::output;
use super::report::read;
use crate::base::notice::notice;
use crate::base::notice::printable;
use crate::index::MODULE_MAP_FILE;
use crate::index::records::module_map::{
    MODULE_MAP_SCHEMA, ModuleCounts, ModuleGraph, ModuleTree as Node,
};
use crate::navigate::{Nearness, did_you_mean};
use crate::store::FileRow;

const IMPORT_DEPTH: usize = 4;
/// A module is shown again on every way to it, so the lines can grow as a power of the depth.
const MOST_IMPORT_LINES: usize = 1_000_000;
const DEEPEST_IMPORT: usize = 1024;

#[derive(Args)]
pub struct ModuleMapCommand {
    #[command(flatten)]
    location: Location,
    /// The file to write, or - for stdout [default: <index root>/module_map.json]
    #[arg(long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    print_summary_json: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report<'a> {
    schema: &'static str,
    project_root: &'a Path,
    output: &'a Path,
    #[serde(flatten)]
    counts: ModuleCounts,
}

impl ModuleMapCommand {
    pub fn run(self) -> Result<()> {
        let project = read(&self.location, |project, _| Ok(project.clone()))?;
        project.with_snapshots(|store| {
            let (graph, project_root) = (ModuleGraph::read(store)?, project.root.path());
            let map = graph.map(store, project_root)?;
            let path = self.output.clone().unwrap_or_else(|| project.folder.file(MODULE_MAP_FILE));
            output::json_file(&path, &map)?;
            let counts = map.counts;
            if output::is_stdout(&path) {
                return Ok(());
            } else if self.print_summary_json {
                return output::json(&Report {
                    schema: MODULE_MAP_SCHEMA,
                    project_root,
                    output: &path,
                    counts,
                });
            }
            output::line(format_args!("Built {MODULE_MAP_SCHEMA}"))?;
            output::fields(&[
                ("Output", &path.display()),
                ("Modules", &counts.modules),
                ("Unresolved imports", &counts.unresolved_imports),
            ])
        })
    }
}

#[derive(Args)]
pub struct ModuleTreeCommand {
    #[command(flatten)]
    location: Location,
    /// Show what this module imports, instead of all names
    #[arg(long, value_name = "MODULE")]
    imports: Option<String>,
    /// The deepest level; the top is 0 [default: all, or 4 with --imports]
    #[arg(long, value_name = "N")]
    max_depth: Option<usize>,
    /// How many files to name for each module
    #[arg(long, value_name = "N", default_value = "1")]
    max_files: usize,
    /// The file to write
    #[arg(long, value_name = "PATH", default_value = "-")]
    output: PathBuf,
}

impl ModuleTreeCommand {
    pub fn run(self) -> Result<()> {
        let (folder, graph) = read(&self.location, |project, store| {
            Ok((project.folder.clone(), ModuleGraph::read(store)?))
        })?;
        output::file(&self.output, |output| {
            let Some(name) = &self.imports else {
                writeln!(
                    output,
                    "Module tree: {}",
                    printable(&folder.path().display().to_string())
                )?;
                writeln!(output, "Modules: {}\nLegend: + group, * module\n", graph.modules.len())?;
                let files =
                    graph.modules.iter().map(|(name, files)| (&**name, &files[..])).collect();
                return self.write_names(output, &graph.tree(), &files, 0);
            };
            let name: String = name.split_whitespace().collect();
            let mut tree = ImportTree::new(&graph, self.max_depth.unwrap_or(IMPORT_DEPTH));
            if !tree.imports.contains_key(&*name) {
                let names = graph.modules.iter().map(|(name, _)| name.clone());
                did_you_mean(&Nearness::of_module(&name).nearest(names)).inspect(|it| notice(it));
            }
            tree.write(output, &name)
        })
    }

    fn write_names(
        &self,
        output: &mut dyn Write,
        parent: &Node,
        files: &HashMap<&str, &[FileRow]>,
        depth: usize,
    ) -> Result<()> {
        for node in
            parent.children.iter().filter(|_| self.max_depth.is_none_or(|most| depth <= most))
        {
            let text = match files.get(node.full_name) {
                None => format!("+ {}", node.name),
                Some(files) => {
                    let mut shown: Vec<_> =
                        files.iter().take(self.max_files).map(|it| it.path.to_string()).collect();
                    let more = files.len() - shown.len();
                    shown.extend((more > 0).then(|| format!("+{more} more")));
                    format!("* {} ({} file)  [{}]", node.name, files.len(), shown.join(", "))
                }
            };
            writeln!(output, "{}{}", "  ".repeat(depth), printable(&text))?;
            self.write_names(output, node, files, depth + 1)?;
        }
        Ok(())
    }
}

struct ImportTree<'a> {
    /// Each module's distinct targets, in order.
    imports: HashMap<&'a str, Vec<&'a str>>,
    most_depth: usize,
    trail: Vec<&'a str>,
    lines: usize,
}

impl<'a> ImportTree<'a> {
    fn new(graph: &'a ModuleGraph, most_depth: usize) -> Self {
        let mut imports: HashMap<_, _> =
            graph.modules.iter().map(|(name, _)| (&**name, Vec::new())).collect();
        for row in &graph.imports {
            let targets = row.importer.as_deref().and_then(|name| imports.get_mut(name));
            targets.into_iter().for_each(|targets| targets.push(&*row.target));
        }
        imports.values_mut().for_each(Vec::dedup);
        Self { imports, most_depth: most_depth.min(DEEPEST_IMPORT), trail: Vec::new(), lines: 0 }
    }

    fn write(&mut self, output: &mut dyn Write, name: &'a str) -> Result<()> {
        self.lines += 1;
        anyhow::ensure!(
            self.lines <= MOST_IMPORT_LINES,
            "the tree has over a million lines; lower --max-depth"
        );
        let (remark, targets) = match self.imports.get(name) {
            None => ("  [not indexed]", Vec::new()),
            Some(_) if self.trail.contains(&name) => ("  [cycle]", Vec::new()),
            Some(_) if self.trail.len() == self.most_depth => ("", Vec::new()),
            Some(targets) => ("", targets.clone()),
        };
        writeln!(output, "{}- {}{remark}", "  ".repeat(self.trail.len()), printable(name))?;
        self.trail.push(name);
        targets.into_iter().try_for_each(|target| self.write(output, target))?;
        self.trail.pop();
        Ok(())
    }
}
