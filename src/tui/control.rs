//! The state of the control centre, and what each action does. It knows no terminal.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use super::poll::Observation;
use super::settings::TuiSettings;
use crate::index::{Project, Purpose};
use crate::operate::{Job, Runner};
use crate::project::OptionChanges;

const TIME_TO_CONFIRM: Duration = Duration::from_secs(8);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Run(Job),
    Serve { is_managed: bool },
    ToggleDetail,
    ToggleTheme,
    Refresh,
    Stop,
    Clear,
    Help,
    Quit,
}

/// A key, its button, and what the help says of it.
pub const ACTIONS: [(char, &str, Action, &str); 14] = [
    ('B', "Build", Action::Run(Job::Build), "Build the index from scratch"),
    ('U', "Update", Action::Run(Job::Update), "Update what has changed"),
    ('F', "Fast", Action::Run(Job::FastUpdate), "Update the known files only"),
    ('M', "Map", Action::Run(Job::ModuleMap), "Write the module map"),
    ('W', "Watch", Action::Run(Job::Watch), "Run the watcher alone"),
    ('H', "HTTP", Action::Serve { is_managed: false }, "Serve HTTP, with the watcher"),
    ('G', "Manage", Action::Serve { is_managed: true }, "Also the management API"),
    ('X', "Stop", Action::Stop, "Stop the command"),
    ('S', "Detail", Action::ToggleDetail, "Parser detail on or off"),
    ('R', "Refresh", Action::Refresh, "Read the status now"),
    ('C', "Clear", Action::Clear, "Delete the index; press twice"),
    ('T', "Theme", Action::ToggleTheme, "Light or dark"),
    ('?', "Help", Action::Help, "This help, as does F1"),
    ('Q', "Quit", Action::Quit, "Stop the command and leave"),
];

pub struct Control {
    pub project: Project,
    pub settings: TuiSettings,
    pub runner: Arc<Runner>,
    pub reading: Observation,
    pub shows_help: bool,
    /// How many lines the log is scrolled back.
    pub scroll: usize,
    pub clear_asked: Option<Instant>,
}

impl Control {
    /// `Refresh` and `Quit` are the loop's to handle. A failure goes to the log.
    pub fn act(&mut self, action: Action) {
        let asked = self.clear_asked.take();
        self.shows_help = action == Action::Help && !self.shows_help;
        self.scroll = 0;
        let options = OptionChanges {
            emit_diagnostics: Some(self.settings.emit_diagnostic_file_indexes),
            ..OptionChanges::default()
        };
        let result = match action {
            Action::Run(job) => self.start(&job.arguments(&self.project, &options)),
            Action::Serve { is_managed } => self.serve(is_managed),
            Action::ToggleDetail => {
                self.settings.emit_diagnostic_file_indexes ^= true;
                self.settings.save()
            }
            Action::ToggleTheme => {
                self.settings.theme =
                    if self.is_light() { "textual-dark" } else { "textual-light" }.into();
                Ok(())
            }
            Action::Stop => {
                let runner = self.runner.clone();
                std::thread::spawn(move || runner.stop(true));
                Ok(())
            }
            Action::Clear => self.clear(asked),
            Action::Refresh | Action::Help | Action::Quit => Ok(()),
        };
        result.unwrap_or_else(|error| self.runner.say(format!("{error:#}")));
    }

    pub fn is_light(&self) -> bool {
        self.settings.theme.contains("light")
    }

    fn start(&self, arguments: &[String]) -> Result<()> {
        let token = self.settings.token().map(|token| (crate::operate::TOKEN_VARIABLE, token));
        ensure!(
            self.runner.start(arguments, token.as_slice())?,
            "A command is running; X stops it."
        );
        Ok(())
    }

    fn serve(&mut self, is_managed: bool) -> Result<()> {
        let (scheme, host, port) = self.settings.address()?;
        let detail = if self.settings.emit_diagnostic_file_indexes { "" } else { "no-" };
        let mut arguments = vec![
            "serve".into(),
            "--transport=http".into(),
            format!("--project-root={}", self.project.root.path().display()),
            format!("--index-root={}", self.project.folder.path().display()),
            format!("--http-host={host}"),
            format!("--http-port={port}"),
            format!("--watch-jobs={}", self.project.jobs),
            format!("--{detail}watch-emit-diagnostic-file-indexes"),
        ];
        if scheme == "https" {
            arguments
                .extend(["--management-tls=self-signed".into(), "--management-auto-cert".into()]);
        }
        if is_managed {
            self.settings.management_api_enabled = true;
            self.settings.save()?;
        }
        if self.settings.management_api_enabled {
            arguments.push("--enable-management-api".into());
            if self.settings.token().is_none() {
                self.runner.say(
                    "There is no token, so every program on this machine can steer the server.",
                );
            }
        }
        self.start(&arguments)
    }

    fn clear(&mut self, asked: Option<Instant>) -> Result<()> {
        let folder = &self.project.folder;
        ensure!(!self.runner.state().running, "Not clearing while a command runs; X stops it.");
        ensure!(
            !self.project.root.path().starts_with(folder.path()),
            "Not clearing: the index folder holds the project."
        );
        ensure!(
            self.reading.absence.is_some()
                && ![Purpose::Update, Purpose::Watcher].iter().any(|it| it.is_held(folder)),
            "Not clearing: another process is using the index."
        );
        let files = self.project.index_files();
        ensure!(!files.is_empty(), "Not clearing: the folder holds no index.");
        if asked.is_none_or(|asked| asked.elapsed() > TIME_TO_CONFIRM) {
            self.clear_asked = Some(Instant::now());
            bail!("Press C again within 8 s to delete the index in {}", folder.path().display());
        }
        for path in files {
            let removed = if path.is_dir() {
                std::fs::remove_dir_all(&path)
            } else {
                std::fs::remove_file(&path)
            };
            removed.with_context(|| format!("cannot delete {}", path.display()))?;
        }
        self.runner.say("The index is deleted.");
        Ok(())
    }
}
