//! A changed file's two versions. They are compared here and not by git, so that no filter runs,
//! and so that encodings and line ends are read as the index reads them.

mod contents;
mod edits;
mod hunks;
mod impact;
mod leftovers;

use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};

pub use edits::{ChangedLine, SymbolEdit};
pub use hunks::{Hunk, hunks, unified_diff};
pub use leftovers::Leftovers;

use super::{Outline, View};
use crate::project::{
    Blob, ChangeKind, Commit, GitStatus, LARGEST_FILE, ReadError, RelativePath, WorkTree, decode,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// From the staging area to the disk.
    Working,
    /// From `HEAD` to the staging area.
    Staged,
    /// From `HEAD` to the disk.
    All,
}

impl Stage {
    pub fn includes(self, status: &GitStatus) -> bool {
        match self {
            Self::Working => status.is_unstaged || status.is_untracked,
            Self::Staged => status.is_staged,
            Self::All => true,
        }
    }
}

pub enum Comparison {
    Uncommitted(Stage),
    Commit(Commit),
}

pub struct FileChange {
    pub path: RelativePath,
    pub old_path: Option<RelativePath>,
    pub kind: ChangeKind,
    before: Option<Blob>,
    after: Version,
}

enum Version {
    OnDisk,
    Stored(Option<Blob>),
}

/// A version that is absent is empty.
#[derive(Default)]
pub struct Texts {
    pub before: String,
    pub after: String,
}

impl FileChange {
    fn uncommitted(status: GitStatus, stage: Stage) -> Self {
        let kind = status.kind();
        let GitStatus { path, old_path, in_head, staged, .. } = status;
        let (before, after) = match stage {
            Stage::Working => (staged, Version::OnDisk),
            Stage::Staged => (in_head, Version::Stored(staged)),
            Stage::All => (in_head, Version::OnDisk),
        };
        Self { path, old_path, kind, before, after }
    }
}

impl View<'_> {
    /// The changes at or below `path`, in path order. A commit's are all given, whatever `path` is.
    pub fn changes(
        &self,
        tree: &WorkTree,
        comparison: &Comparison,
        path: &RelativePath,
    ) -> Result<Vec<FileChange>> {
        Ok(match comparison {
            Comparison::Uncommitted(stage) => {
                let changed = tree.status(path, true)?.into_iter().filter(|it| stage.includes(it));
                changed.map(|status| FileChange::uncommitted(status, *stage)).collect()
            }
            Comparison::Commit(commit) => {
                let files = tree.files_of(commit)?.into_iter().map(|file| FileChange {
                    path: file.path,
                    old_path: file.old_path,
                    kind: file.kind,
                    before: file.before,
                    after: Version::Stored(file.after),
                });
                files.collect()
            }
        })
    }

    /// The path that `name` means, which may be gone, and its change if it has one.
    pub fn change_of(
        &self,
        tree: &WorkTree,
        comparison: &Comparison,
        name: &str,
    ) -> Result<(RelativePath, Option<FileChange>)> {
        let written =
            self.root.relative(name).map_err(|error| anyhow!("File not found: {error}"))?;
        let present = self.path_on_disk(name)?;
        let path = present.clone().unwrap_or(written);
        let take = |mut changes: Vec<FileChange>| {
            let is_it = |other: &RelativePath| {
                *other == path
                    || present.is_none()
                        && other.as_str().to_lowercase() == path.as_str().to_lowercase()
            };
            changes.retain(|it| {
                is_it(&it.path)
                    || it.kind == ChangeKind::Renamed && it.old_path.as_ref().is_some_and(is_it)
            });
            changes.into_iter().max_by_key(|it| it.path == path)
        };
        let mut change = take(self.changes(tree, comparison, &path)?);
        match comparison {
            Comparison::Commit(commit) if change.is_none() && !tree.holds(commit, &path) => {
                ensure!(
                    present.is_none(),
                    "File not found: {name} (revision {} does not have it)",
                    commit.short_id
                );
                return Err(self.file_not_found(name)?);
            }
            // Only a look at the whole tree shows a rename, or a deleted file in another case.
            Comparison::Uncommitted(_)
                if present.is_none()
                    || change.as_ref().is_some_and(|it| it.kind == ChangeKind::Added) =>
            {
                change = take(self.changes(tree, comparison, &RelativePath::default())?).or(change);
                if change.is_none() && !tree.status(&path, false)?.iter().any(|it| it.path == path)
                {
                    return Err(self.file_not_found(name)?);
                }
            }
            _ => {}
        }
        Ok((change.as_ref().map_or(path, |change| change.path.clone()), change))
    }

    /// Nothing if either version is binary.
    pub fn texts(&self, change: &FileChange) -> Result<Option<Texts>> {
        let stored = |blob: &Option<Blob>| blob.as_ref().map_or(Ok(Vec::new()), Blob::read);
        let after = match &change.after {
            Version::Stored(blob) => stored(blob)?,
            Version::OnDisk => match self.root.read_unfollowed(&change.path) {
                Ok(bytes) => bytes,
                // A submodule's folder has no text to compare.
                Err(ReadError::NotAFile) if self.root.holds(&change.path.child(".git")) => {
                    return Ok(Some(Texts::default()));
                }
                Err(ReadError::Missing | ReadError::NotAFile | ReadError::OutsideRoot) => {
                    Vec::new()
                }
                Err(error) => return Err(anyhow!("cannot compare {}: {error}", change.path)),
            },
        };
        let before = stored(&change.before)?;
        let is_small = before.len().max(after.len()) as u64 <= LARGEST_FILE;
        ensure!(is_small, "cannot compare {}: {}", change.path, ReadError::TooLarge);
        let encoding = self.reading(&change.path).encoding;
        let [before, after] = [before, after].map(|bytes| decode(bytes, encoding).ok());
        Ok(before
            .zip(after)
            .map(|(before, after)| Texts { before: before.text, after: after.text }))
    }

    /// What a version of a source file declares, and whether that is the file as it is now.
    pub fn outline_of_version(
        &self,
        path: &RelativePath,
        text: &str,
    ) -> Result<Option<(Arc<Outline>, bool)>> {
        match self.outline_with_text(path)? {
            Some(outline) if outline.text() == text => Ok(Some((outline, true))),
            None if self.root.holds(path) || !self.source_names()(path) => Ok(None),
            _ => Ok(self.parse_text(path, text)?.map(|outline| (outline, false))),
        }
    }
}
