//! Asks git. It runs read-only, and no program that a repository names runs at all.

mod checkout;
mod failure;
mod history;
mod ignores;
mod run;
mod status;
mod twins;

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Serialize;

pub use checkout::{Checkout, work_trees_of};
pub use history::{Commit, stashed_versions};
pub use ignores::{IGNORE_FILE, Ignores};
pub use status::GitStatus;
pub use twins::Twins;

use super::{RelativePath, Root};
use run::Git;

/// The work tree that holds a project. Its answers are confined to the project's root.
pub struct WorkTree {
    pub top: PathBuf,
    /// The root as a path from the top, with a final `/` unless it is empty.
    prefix: String,
    git: Git,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Untracked,
    Deleted,
    Added,
    Renamed,
    Copied,
    Modified,
}

impl ChangeKind {
    /// The first kind that one of git's letters in `code` stands for.
    fn of(code: &str) -> Self {
        use ChangeKind::*;
        let kinds = [('?', Untracked), ('D', Deleted), ('A', Added), ('R', Renamed), ('C', Copied)];
        kinds.into_iter().find(|(letter, _)| code.contains(*letter)).map_or(Modified, |it| it.1)
    }
}

/// A file's content in some repository.
#[derive(Clone)]
pub struct Blob {
    git: Git,
    id: String,
    is_submodule: bool,
}

impl Blob {
    pub fn read(&self) -> Result<Vec<u8>> {
        match self.is_submodule {
            // As git shows it in a diff.
            true => Ok(format!("Subproject commit {}\n", self.id).into()),
            false => self.git.bytes(&["cat-file", "blob", &self.id]),
        }
    }
}

fn is_object_id(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

impl WorkTree {
    pub fn find(root: &Root) -> Result<Self> {
        let outside = || format!("{} is not in a git work tree", root.path().display());
        let has_top = root.path().ancestors().any(|folder| folder.join(".git").exists());
        let git = has_top.then(|| Git::new(root.path())).with_context(outside)?;
        let top = git.text(&["rev-parse", "--show-toplevel"])?;
        let top = dunce::canonicalize(top.strip_suffix('\n').unwrap_or(&top))?;
        let below = root.path().strip_prefix(&top).ok().with_context(outside)?;
        let prefix = below.iter().map(|part| format!("{}/", part.to_string_lossy())).collect();
        Ok(Self { top, prefix, git })
    }

    /// Nothing for an absent file.
    fn blob(&self, mode: &str, id: &str) -> Option<Blob> {
        let blob = || Blob { git: self.git.clone(), id: id.into(), is_submodule: mode == "160000" };
        (mode != "000000" && is_object_id(id)).then(blob)
    }

    /// The work tree that starts at `folder`, if one does and no link leads there.
    fn nested(&self, folder: &RelativePath) -> Option<Self> {
        let path = Some(self.top.join(&self.prefix).join(folder.as_str()))
            .filter(|it| !folder.is_root() && it.join(".git").exists())?;
        let root = Root::open(&path).ok().filter(|root| root.path() == path)?;
        Self::find(&root).ok().filter(|tree| tree.top == path)
    }

    /// Nothing for a path outside the root.
    fn relative(&self, from_top: &str) -> Option<RelativePath> {
        RelativePath::parse(from_top.strip_prefix(&self.prefix)?).filter(|path| !path.is_root())
    }
}
