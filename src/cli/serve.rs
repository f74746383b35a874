//! `cppidx serve` and `cppidx watch`, the commands that keep running.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Args;

use super::flags::{DiscoveryFlags, Jobs, jobs, one_of, seconds, switch};
use super::http::HttpFlags;
use super::location::{Location, RootFlags, refuse_unmeant_root};
use super::output;
use crate::base::notice::detach_notices;
use crate::base::notice::notice;
use crate::index::{Choice, Session, Sessions, Sweeping, WatchSettings};
use crate::navigate::warm_up;
use crate::operate::Watcher;
use crate::project::OptionChanges;
use crate::tools::Toolset;

/// How long a tool call waits for a missing index before it reports progress instead.
const BUILD_PATIENCE: Duration = Duration::from_secs(20);

switch!(ModuleMap, "module-map", "Accepted for compatibility; module facts are always current");
switch!(WatchIndex, "watch-index", "Keep the index current while serving (default)");
switch!(WarmUp, "warm-up", "Load the includes ahead of the first question (default)");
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
    #[command(flatten)]
    roots: RootFlags,
    /// Look for the project from this folder, for a client that starts its servers elsewhere
    #[arg(long, value_name = "DIR")]
    start_dir: Option<PathBuf>,
    /// How clients connect
    #[arg(long, default_value = "stdio", value_parser = ["stdio", "http"])]
    transport: String,
    /// The set of tools
    #[arg(long, default_value = "classic", value_parser = one_of::<Toolset>())]
    tools: Toolset,
    #[command(flatten)]
    warm_up: WarmUp,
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
    #[command(flatten)]
    http: HttpFlags,
}

impl Serve {
    pub fn run(self) -> Result<()> {
        crate::base::memory::keep_little();
        let options = OptionChanges {
            git_ignore: (&self.git_ignore).into(),
            include_extensionless_headers: (&self.extensionless).into(),
            emit_diagnostics: (&self.detail).into(),
            ..OptionChanges::default()
        };
        let watch =
            WatchSettings::new(self.watch_debounce, self.watch_poll_interval, options.clone());
        let settings = self.http.settings(watch, Option::from(&self.watch_index).unwrap_or(true));
        // A client with no folder open passes its variable unexpanded.
        let start = self.start_dir.as_deref().filter(|folder| folder.is_dir());
        let project = self.roots.project(start.unwrap_or(".".as_ref()), self.watch_jobs)?;
        let choice =
            if self.roots.is_named() || start.is_some() { Choice::Askers } else { Choice::Clients };
        let session = Session::new(project, Sweeping::WhenQuick(BUILD_PATIENCE), options);
        let watch = settings.starts_watcher.then(|| settings.watch.clone());
        let sessions = Sessions::new(session.clone(), choice, watch);
        detach_notices();
        if Option::from(&self.warm_up).unwrap_or(true) {
            warm_up(&session);
        }
        if self.transport == "http" {
            return crate::serve::serve_http(sessions, self.tools, settings);
        }
        ensure!(
            !settings.has_management,
            "--enable-management-api needs HTTP; add --transport http"
        );
        match settings.starts_watcher {
            true => Watcher::default().start(&session, self.watch_jobs, settings.watch),
            false => session.prepare(),
        }
        crate::serve::serve_stdio(sessions, self.tools)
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
    discovery: DiscoveryFlags,
    #[command(flatten)]
    module_map: ModuleMap,
    /// Accepted for compatibility
    #[arg(long, value_name = "DIR")]
    indexer_root: Option<PathBuf>,
}

impl Watch {
    pub fn run(self) -> Result<()> {
        let project = self.location.project(self.jobs.jobs)?;
        refuse_unmeant_root(&project, self.location.root.is_some(), "--root")?;
        // Every write is atomic, so there is nothing to finish first.
        ctrlc::set_handler(|| std::process::exit(0))?;
        let options = self.discovery.changes(&project.root)?;
        let session: Arc<Session> =
            Session::new(project, Sweeping::WhenQuick(Duration::MAX), options.clone());
        output::with_progress(true, &session.progress, || session.ensure_index())?;
        detach_notices();
        let is_first = std::cell::Cell::new(true);
        session.watch(
            &WatchSettings::new(self.debounce, self.poll_interval, options),
            false,
            &|report| {
                report.log();
                if is_first.replace(false) {
                    notice(format!("watching {}", report.root.display()));
                }
            },
        )
    }
}
