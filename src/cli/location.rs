//! Which project and index a command means.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;

use crate::index::{Project, is_too_wide};
use crate::project::variable;

/// Where an existing index is.
#[derive(Args)]
pub struct Location {
    /// The project's folder [default: that of the index, else the project around the current folder]
    #[arg(long, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// The index's folder [default: <root>/.mcp-cpp-project-indexer]
    #[arg(long, value_name = "DIR")]
    pub index_root: Option<PathBuf>,
}

impl Location {
    pub fn project(&self, jobs: usize) -> Result<Project> {
        Project::existing(self.root.as_deref(), self.index_root.as_deref(), ".".as_ref(), jobs)
    }

    pub fn is_named(&self) -> bool {
        self.root.is_some() || self.index_root.is_some()
    }
}

#[derive(Args)]
pub struct RootFlags {
    /// The project's folder [default: $MCP_CPP_PROJECT_ROOT, else that of the index, else the project around the current folder]
    #[arg(long, visible_alias = "root", value_name = "DIR")]
    project_root: Option<PathBuf>,
    /// The index's folder [default: $MCP_CPP_INDEX_ROOT, else <project root>/.mcp-cpp-project-indexer]
    #[arg(long, value_name = "DIR")]
    index_root: Option<PathBuf>,
}

impl RootFlags {
    /// Without a root or an index to go by, it is the project around `start`.
    pub fn project(&self, start: &Path, jobs: usize) -> Result<Project> {
        let root = self.root();
        let project = Project::existing(root.as_deref(), self.index().as_deref(), start, jobs)?;
        refuse_unmeant_root(&project, root.is_some(), "--project-root")?;
        Ok(project)
    }

    pub fn is_named(&self) -> bool {
        self.root().is_some() || self.index().is_some()
    }

    fn root(&self) -> Option<PathBuf> {
        self.project_root.clone().or_else(|| variable("MCP_CPP_PROJECT_ROOT"))
    }

    fn index(&self) -> Option<PathBuf> {
        self.index_root.clone().or_else(|| variable("MCP_CPP_INDEX_ROOT"))
    }
}

pub fn refuse_unmeant_root(project: &Project, is_named: bool, flag: &str) -> Result<()> {
    let root = project.root.path();
    let is_unmeant = !is_named && is_too_wide(root) && project.folder.pointer().is_err();
    ensure!(!is_unmeant, "not indexing all of {}; name the project with {flag}", root.display());
    Ok(())
}
