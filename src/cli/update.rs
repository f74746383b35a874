//! `cppidx update`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::flags::{BlankComments, DiscoveryFlags, Jobs, ShowProgress};
use super::location::Location;
use super::output;
use crate::index::{Progress, UpdateReport, UpdateRequest, UpdateScope};

const MOST_LISTED_PATHS: usize = 50;

#[derive(Args)]
pub struct Update {
    #[command(flatten)]
    location: Location,
    /// Look only at this file or folder, which may be new or deleted; may be repeated
    #[arg(long, value_name = "PATH")]
    changed_file: Vec<String>,
    /// Do not look for new files
    #[arg(long)]
    known_files_only: bool,
    /// Treat every file as modified
    #[arg(long)]
    force: bool,
    /// Report what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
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
    /// Also write the report there as JSON
    #[arg(long, value_name = "PATH")]
    summary_json_file: Option<PathBuf>,
}

impl Update {
    pub fn run(self) -> Result<()> {
        let project = self.location.project(self.jobs.jobs)?;
        // A relative path starts at a root that was named, and otherwise where the user stands.
        let base = if self.location.is_named() { PathBuf::new() } else { std::env::current_dir()? };
        let from_root = |path: &String| project.root.relative(&base.join(path).to_string_lossy());
        let paths = self.changed_file.iter().map(from_root).collect::<Result<Vec<_>, _>>()?;
        let shows_progress = Option::from(&self.progress).unwrap_or(true)
            && !self.print_summary_json
            && paths.is_empty();
        let scope =
            if paths.is_empty() { UpdateScope::Everything } else { UpdateScope::Paths(paths) };
        let (known_files_only, force, dry_run) = (self.known_files_only, self.force, self.dry_run);
        let request = UpdateRequest {
            sources_only: false,
            is_hasty: matches!(scope, UpdateScope::Paths(_)),
            scope,
            options: self.discovery.changes(&project.root)?,
            known_files_only,
            force,
            dry_run,
            twins: None,
        };
        let progress = Progress::default();
        let report = output::with_progress(shows_progress, &progress, || {
            project.update(&request, &progress)
        })?;
        if let Some(path) = &self.summary_json_file {
            output::json_file(path, &report)?;
        }
        if self.print_summary_json { output::json(&report) } else { print(&report) }
    }
}

fn print(report: &UpdateReport) -> Result<()> {
    output::line("Update plan")?;
    output::fields(&[
        ("Added", &report.added.len()),
        ("Modified", &report.modified.len()),
        ("Deleted", &report.deleted.len()),
        ("Unchanged", &report.unchanged),
        ("State initialized", &report.state_initialized),
        ("Force reindex", &report.force),
        ("Known files only", &report.known_files_only),
    ])?;
    for (mark, paths) in [('+', &report.added), ('*', &report.modified), ('-', &report.deleted)] {
        paths
            .iter()
            .take(MOST_LISTED_PATHS)
            .try_for_each(|path| output::line(format_args!("  {mark} {path}")))?;
        if paths.len() > MOST_LISTED_PATHS {
            output::line(format_args!("  {mark} and {} more", paths.len() - MOST_LISTED_PATHS))?;
        }
    }
    if report.dry_run {
        return output::line("Dry run complete");
    }
    output::line("Update complete")?;
    output::fields(&[
        ("Files", &report.files),
        ("Symbols", &report.symbols),
        ("Names", &report.names),
        ("Data", &report.data),
        ("Data names", &report.data_names),
        ("Modules", &report.modules),
        ("Diagnostics", &report.diagnostics),
        ("Total code lines", &report.total_code_lines),
        ("Total tokens", &report.total_tokens),
    ])
}
