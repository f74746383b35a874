//! Which project and index a command means.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::index::Project;
use crate::project::variable;
use crate::store::IndexFolder;

/// Where an existing index is.
#[derive(Args)]
pub struct Location {
    /// The project's folder [default: that of the index, else the current one]
    #[arg(long, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// The index's folder [default: <root>/.mcp-cpp-project-indexer]
    #[arg(long, value_name = "DIR")]
    pub index_root: Option<PathBuf>,
}

impl Location {
    pub fn project(&self, jobs: usize) -> Result<Project> {
        Project::existing(self.root.as_deref(), self.index_root.as_deref(), jobs)
    }

    /// Without flags: the nearest folder with an index, else the current folder.
    pub fn indexed_project(&self, jobs: usize) -> Result<Project> {
        self.nearest(jobs, &[IndexFolder::is_in])
    }

    /// Without flags: the nearest folder with an index, else the top of the work tree, else the current folder.
    pub fn project_around(&self) -> Result<Project> {
        self.nearest(0, &[IndexFolder::is_in, |folder| folder.join(".git").exists()])
    }

    fn nearest(&self, jobs: usize, signs: &[fn(&Path) -> bool]) -> Result<Project> {
        if self.is_named() {
            return self.project(jobs);
        }
        let here = std::env::current_dir().context("the current folder is gone")?;
        let root = signs.iter().find_map(|is_root| here.ancestors().find(|it| is_root(it)));
        Project::existing(root, None, jobs)
    }

    pub fn is_named(&self) -> bool {
        self.root.is_some() || self.index_root.is_some()
    }
}

#[derive(Args)]
pub struct Roots {
    /// The project's folder [default: $MCP_CPP_PROJECT_ROOT, else that of the index, else the current one]
    #[arg(long, visible_alias = "root", value_name = "DIR")]
    project_root: Option<PathBuf>,
    /// The index's folder [default: $MCP_CPP_INDEX_ROOT, else <project root>/.mcp-cpp-project-indexer]
    #[arg(long, value_name = "DIR")]
    index_root: Option<PathBuf>,
}

impl Roots {
    pub fn project(&self, jobs: usize) -> Result<Project> {
        let root = self.project_root.clone().or_else(|| variable("MCP_CPP_PROJECT_ROOT"));
        let index = self.index_root.clone().or_else(|| variable("MCP_CPP_INDEX_ROOT"));
        let project = Project::existing(root.as_deref(), index.as_deref(), jobs)?;
        refuse_unmeant_root(&project, root.is_some(), "--project-root")?;
        Ok(project)
    }
}

/// Clients often start a server in one of these folders, and nobody means to index all of it.
pub fn refuse_unmeant_root(project: &Project, is_named: bool, flag: &str) -> Result<()> {
    let root = project.root.path();
    let is_home = std::env::home_dir()
        .and_then(|home| dunce::canonicalize(home).ok())
        .is_some_and(|home| home == root);
    let is_unmeant =
        !is_named && (is_home || root.parent().is_none()) && project.folder.pointer().is_err();
    ensure!(!is_unmeant, "not indexing all of {}; name the project with {flag}", root.display());
    Ok(())
}
