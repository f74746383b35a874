//! `cppidx hook`: silent, never waits, and always succeeds, because an agent runs it after every edit.

use std::io::{IsTerminal, Read};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde::Deserialize;

use super::location::Location;
use crate::index::{Project, notice};
use crate::store::IndexFolder;

/// The event may carry the whole text of the largest file that is indexed, twice.
const LONGEST_INPUT: u64 = 256 << 20;

#[derive(Args)]
pub struct Hook {
    #[command(flatten)]
    location: Location,
    /// Say on stderr why nothing was updated
    #[arg(long)]
    verbose: bool,
}

#[derive(Deserialize)]
struct Event {
    cwd: Option<PathBuf>,
    tool_input: Option<Edited>,
    /// Some editors name the file at the top level.
    file_path: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Edited {
    #[serde(alias = "filePath")]
    file_path: Option<PathBuf>,
    path: Option<PathBuf>,
}

impl Hook {
    pub fn run(self) -> Result<()> {
        if !self.verbose {
            crate::index::silence_notices();
            std::panic::set_hook(Box::new(|_| {}));
        }
        if let Ok(Err(error)) = std::panic::catch_unwind(|| self.update()) {
            notice(format!("{error:#}"));
        }
        Ok(())
    }

    fn update(&self) -> Result<()> {
        ensure!(!std::io::stdin().is_terminal(), "expected an agent's JSON on stdin");
        let mut input = Vec::new();
        std::io::stdin().take(LONGEST_INPUT).read_to_end(&mut input)?;
        let event: Event =
            serde_json::from_slice(input.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&input))
                .context("stdin is not the expected JSON")?;
        let named = event
            .tool_input
            .and_then(|edited| edited.file_path.or(edited.path))
            .or(event.file_path)
            .context("the event names no file")?;
        let base = event
            .cwd
            .or_else(|| self.location.root.clone())
            .or_else(|| std::env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from));
        let file = std::path::absolute(base.unwrap_or_default().join(named))?;
        // Each indexed folder above the file has it in its index.
        let projects: Vec<Result<Project>> = match self.location.is_named() {
            true => vec![self.location.project(0)],
            false => file
                .ancestors()
                .filter(|folder| IndexFolder::is_in(folder))
                .map(|root| Project::existing(Some(root), None, 0))
                .collect(),
        };
        ensure!(!projects.is_empty(), "no folder above {} has an index", file.display());
        let update = |project: Result<Project>| {
            let project = project?;
            let path = project.root.below(&file).context("the file lies outside the project")?;
            project.update_without_waiting(&[path])
        };
        projects.into_iter().map(update).fold(Ok(()), Result::and)
    }
}
