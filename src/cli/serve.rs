//! `cppidx serve` and `cppidx watch`, the commands that keep running.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Args;

use super::flags::{Discovery, Jobs, Location, jobs, seconds, switch};
use super::output;
use crate::index::{Project, Session, Sweeping, UpdateReport, WatchSettings, notice};
use crate::project::OptionChanges;

/// How long a tool call waits for a missing index before it reports progress instead.
const BUILD_PATIENCE: Duration = Duration::from_secs(20);
const SHORTEST_POLL: Duration = Duration::from_millis(100);

switch!(ModuleMap, "module-map", "Accepted for compatibility; module facts are always current");
switch!(WatchIndex, "watch-index", "Keep the index current while serving (default)");
switch!(
    WatchModuleMap,
    "watch-module-map",
    "Accepted for compatibility; module facts are always current"
);
switch!(WatchGitIgnore, "watch-git-ignore", "Skip what git ignores [default: as built]");
switch!(
    WatchExtensionless,
    "watch-include-extensionless-headers",
    "Index headers without an extension [default: as built]"
);
switch!(
    WatchDetail,
    "watch-emit-diagnostic-file-indexes" | "watch-emit-debug-file-indexes",
    "Offer parser detail [default: as built]"
);

#[derive(Args)]
pub struct Serve {
    /// The project's folder [default: that of the index, else the current one]
    #[arg(long, alias = "root", value_name = "DIR", env = "MCP_CPP_PROJECT_ROOT")]
    project_root: Option<PathBuf>,
    /// The index's folder [default: <project root>/.mcp-cpp-project-indexer]
    #[arg(long, value_name = "DIR", env = "MCP_CPP_INDEX_ROOT")]
    index_root: Option<PathBuf>,
    #[arg(long, default_value = "stdio", value_parser = ["stdio"])]
    transport: String,
    /// The set of tools
    #[arg(long, default_value = "classic", value_parser = ["classic"])]
    tools: String,
    #[command(flatten)]
    watch_index: WatchIndex,
    /// Poll this often instead of using file events
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    watch_poll_interval: Option<Duration>,
    /// How long the tree must be quiet before an update
    #[arg(long, value_name = "SECONDS", default_value = "0.05", value_parser = seconds)]
    watch_debounce: Duration,
    /// Parsing threads; 0 means one for each core
    #[arg(long, value_name = "N", default_value = "0", value_parser = jobs, allow_negative_numbers = true)]
    watch_jobs: usize,
    #[command(flatten)]
    git_ignore: WatchGitIgnore,
    #[command(flatten)]
    extensionless: WatchExtensionless,
    #[command(flatten)]
    detail: WatchDetail,
    #[command(flatten)]
    module_map: WatchModuleMap,
}

impl Serve {
    pub fn run(self) -> Result<()> {
        let project = Project::existing(
            self.project_root.as_deref(),
            self.index_root.as_deref(),
            self.watch_jobs,
        )?;
        refuse_unmeant_root(&project, self.project_root.is_some(), "--project-root")?;
        let options = OptionChanges {
            git_ignore: (&self.git_ignore).into(),
            include_extensionless_headers: (&self.extensionless).into(),
            emit_diagnostics: (&self.detail).into(),
            ..OptionChanges::default()
        };
        let session = Session::new(project, Sweeping::WhenQuick(BUILD_PATIENCE), options.clone());
        let settings = Option::from(&self.watch_index)
            .unwrap_or(true)
            .then(|| settings(self.watch_debounce, self.watch_poll_interval, options));
        let background = session.clone();
        std::thread::spawn(move || {
            let ended = settings.map_or_else(
                || background.ensure_index(),
                |settings| background.watch(&settings, true, &log_update),
            );
            // Each question still checks the tree itself.
            ended.unwrap_or_else(|error| notice(format!("{error:#}")));
        });
        crate::serve::serve_stdio(session)
    }
}

#[derive(Args)]
pub struct Watch {
    #[command(flatten)]
    location: Location,
    /// Poll this often instead of using file events
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    poll_interval: Option<Duration>,
    /// How long the tree must be quiet before an update
    #[arg(long, value_name = "SECONDS", default_value = "0.05", value_parser = seconds)]
    debounce: Duration,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    discovery: Discovery,
    #[command(flatten)]
    module_map: ModuleMap,
    #[arg(long, hide = true)]
    indexer_root: Option<PathBuf>,
}

impl Watch {
    pub fn run(self) -> Result<()> {
        let project = self.location.project(self.jobs.jobs)?;
        refuse_unmeant_root(&project, self.location.root.is_some(), "--root")?;
        // Every write is atomic, so there is nothing to finish first.
        ctrlc::set_handler(|| std::process::exit(0))?;
        let session: Arc<Session> =
            Session::new(project, Sweeping::WhenQuick(Duration::MAX), self.discovery.changes());
        output::with_progress(true, &session.progress, || session.ensure_index())?;
        let is_first = std::cell::Cell::new(true);
        session.watch(
            &settings(self.debounce, self.poll_interval, self.discovery.changes()),
            false,
            &|report| {
                log_update(report);
                if is_first.replace(false) {
                    notice(format!("watching {}", report.root.display()));
                }
            },
        )
    }
}

fn settings(
    debounce: Duration,
    poll_interval: Option<Duration>,
    options: OptionChanges,
) -> WatchSettings {
    WatchSettings {
        debounce,
        poll_interval: poll_interval.map(|interval| interval.max(SHORTEST_POLL)),
        options,
    }
}

fn log_update(report: &UpdateReport) {
    if report.change_count() > 0 {
        let (added, modified, deleted) =
            (report.added.len(), report.modified.len(), report.deleted.len());
        notice(format!(
            "updated: {added} added, {modified} modified ({} by edit), {deleted} deleted",
            report.trees_reused
        ));
    }
}

/// Clients often start a server in one of these folders, and nobody means to index all of it.
fn refuse_unmeant_root(project: &Project, is_named: bool, flag: &str) -> Result<()> {
    let root = project.root.path();
    let is_home = std::env::home_dir()
        .and_then(|home| dunce::canonicalize(home).ok())
        .is_some_and(|home| home == root);
    let is_unmeant =
        !is_named && (is_home || root.parent().is_none()) && project.folder.pointer().is_err();
    ensure!(!is_unmeant, "not indexing all of {}; name the project with {flag}", root.display());
    Ok(())
}
