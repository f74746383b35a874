//! `cppidx hook`: silent, never waits, and always succeeds, because an agent runs it after every edit.

mod event;

use std::collections::BTreeSet;
use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;

use super::location::Location;
use crate::base::notice::notice;
use crate::index::{Project, indexed_roots_above};
use event::HookEvent;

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

impl Hook {
    pub fn run(self) -> Result<()> {
        if !self.verbose {
            crate::base::notice::silence_notices();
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
        let event = HookEvent::parse(&input)?;
        ensure!(!event.files.is_empty(), "the event names no file");
        let base = event
            .folder
            .or_else(|| self.location.root.clone())
            .or_else(|| std::env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from))
            .unwrap_or_default();
        let files = event.files.iter().map(|file| std::path::absolute(base.join(file)));
        let files = files.collect::<Result<BTreeSet<_>, _>>()?;
        if self.location.is_named() {
            return update(&self.location.project(0)?, &files);
        }
        let roots: BTreeSet<&Path> = files.iter().flat_map(|it| indexed_roots_above(it)).collect();
        let first = base.join(&event.files[0]);
        ensure!(!roots.is_empty(), "no folder above {} has an index", first.display());
        let in_root = |root| update(&Project::existing(Some(root), None, root, 0)?, &files);
        roots.into_iter().map(in_root).fold(Ok(()), Result::and)
    }
}

/// Updates those of the files that lie in the project.
fn update(project: &Project, files: &BTreeSet<PathBuf>) -> Result<()> {
    let paths: Vec<_> = files.iter().filter_map(|file| project.root.below(file)).collect();
    ensure!(!paths.is_empty(), "the file lies outside the project");
    project.update_without_waiting(&paths)
}
