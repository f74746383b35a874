//! `cppidx build`

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use serde::Serialize;

use super::flags::{BlankComments, DiscoveryFlags, Jobs, ShowProgress};
use super::output;
use crate::base::notice::notice;
use crate::index::{
    DIAGNOSTICS_FILE, MANIFEST_FILE, MODULES_FILE, PROJECT_SCHEMA, Progress, Project, Timing,
    root_around,
};
use crate::project::{BuildOptions, Root, default_excluded_folders, default_extensions};
use crate::store::Counts;

#[derive(Args)]
pub struct Build {
    /// The project's folder [default: the current one]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// The index's folder [default: <root>/.mcp-cpp-project-indexer]
    #[arg(long, visible_alias = "index-root", value_name = "DIR")]
    output_root: Option<PathBuf>,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    discovery: DiscoveryFlags,
    #[command(flatten)]
    progress: ShowProgress,
    #[command(flatten)]
    blank_comments: BlankComments,
    /// Print the report as JSON
    #[arg(long)]
    print_summary_json: bool,
    /// Print the built-in extensions and folder names, and exit
    #[arg(long)]
    list_defaults: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report<'a> {
    root: &'a Path,
    output_root: &'a Path,
    #[serde(flatten)]
    counts: Counts,
    skipped: usize,
    total_code_lines: u64,
    total_tokens: u64,
    manifest: PathBuf,
    /// The database holds the state of each file too.
    update_state: PathBuf,
    sqlite_index: PathBuf,
    modules_json: PathBuf,
    diagnostics_json: PathBuf,
    timings: Vec<Timing>,
}

impl Build {
    pub fn run(self) -> Result<()> {
        if self.list_defaults {
            let (extensions, folders): (Vec<_>, Vec<_>) =
                (default_extensions().collect(), default_excluded_folders().collect());
            return output::json(
                &serde_json::json!({"extensions": extensions, "excludedDirs": folders}),
            );
        }
        crate::base::memory::keep_little();
        let root = Root::open(self.root.as_deref().unwrap_or(".".as_ref()))?;
        let project = Project::new(root, self.output_root.as_deref(), self.jobs.jobs)?;
        let around = root_around(project.root.path());
        if self.root.is_none() && self.output_root.is_none() && around != project.root.path() {
            notice(format!(
                "indexing only this folder of {}; from now on it is a project of its own",
                around.display()
            ));
        }
        let (options, progress) = (
            self.discovery.changes(&project.root)?.applied_to(&BuildOptions::default()),
            Progress::default(),
        );
        let shows_progress =
            Option::from(&self.progress).unwrap_or(true) && !self.print_summary_json;
        let timings = output::with_progress(shows_progress, &progress, || {
            project.build(&options, &progress)
        })?;
        let (folder, store) = (&project.folder, project.folder.open()?);
        let summary = store.summary()?;
        let report = Report {
            root: project.root.path(),
            output_root: folder.path(),
            counts: summary.counts,
            skipped: store.skipped()?.len(),
            total_code_lines: summary.lines,
            total_tokens: summary.tokens,
            manifest: folder.file(MANIFEST_FILE),
            update_state: folder.file(&store.pointer.database),
            sqlite_index: folder.file(&store.pointer.database),
            modules_json: folder.file(MODULES_FILE),
            diagnostics_json: folder.file(DIAGNOSTICS_FILE),
            timings,
        };
        if self.print_summary_json {
            output::json(&report)
        } else {
            report.print(project.threads())
        }
    }
}

impl Report<'_> {
    fn print(&self, jobs: usize) -> Result<()> {
        let timings: Vec<String> = self
            .timings
            .iter()
            .map(|timing| format!("{} {:.2} s", timing.phase, timing.seconds))
            .collect();
        output::line(format_args!("Built {PROJECT_SCHEMA}"))?;
        output::fields(&[
            ("Root", &self.root.display()),
            ("Output", &self.output_root.display()),
            ("Files", &self.counts.files),
            ("Symbols", &self.counts.symbols),
            ("Names", &self.counts.names),
            ("Modules", &self.counts.modules),
            ("Orientation nodes", &self.counts.orientation_nodes),
            ("Diagnostics", &self.counts.diagnostics),
            ("Skipped", &self.skipped),
            ("Total code lines", &self.total_code_lines),
            ("Total tokens", &self.total_tokens),
            ("Manifest", &self.manifest.display()),
            ("State", &self.update_state.display()),
            ("Jobs", &jobs),
            ("SQLite index", &self.sqlite_index.display()),
            ("Data", &self.counts.data),
            ("Data names", &self.counts.data_names),
            ("Modules JSON", &self.modules_json.display()),
            ("Diagnostics JSON", &self.diagnostics_json.display()),
            ("Timings", &timings.join(", ")),
        ])
    }
}
