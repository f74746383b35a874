//! Answers from another folder while `git stash --all` holds the index.
//!
//! Git refuses to restore a file that exists, so an index made in the old place would make
//! `git stash pop` fail.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::Session;
use crate::base::mutex::locked;
use crate::index::{MANIFEST_FILE, Project};
use crate::project::{Checkout, stashed_versions};
use crate::store::{POINTER_FILE, Pointer};

/// In git's own folder, where no stash reaches.
const STAND_IN_FOLDER: &str = "cppidx-stand-in";

#[derive(Default)]
pub enum StandIn {
    /// An earlier process may have left one.
    #[default]
    Unknown,
    InUse(Arc<Session>),
    Removed,
}

impl Project {
    pub(in crate::index) fn ensure_not_stashed(&self) -> Result<()> {
        ensure!(
            self.stashed_index().is_none(),
            "a git stash holds the index, and a new one here would make `git stash pop` fail; pop or drop that stash"
        );
        Ok(())
    }

    /// What the index says of itself, if it has gone into a stash.
    pub(in crate::index) fn stashed_index(&self) -> Option<Pointer> {
        // Git restores the manifest after the database, so the index is not taken to be back too soon.
        if self.folder.file(MANIFEST_FILE).exists() {
            return None;
        }
        Checkout::around(self.root.path())?;
        let path = self.root.below(&self.folder.file(POINTER_FILE))?;
        let versions = stashed_versions(&self.root, &path).into_iter();
        // All the work trees of a repository share their stashes.
        versions
            .filter_map(|bytes| serde_json::from_slice::<Pointer>(&bytes).ok())
            .find(|pointer| pointer.root == self.root.path())
    }

    fn stand_in_folder(&self) -> Option<PathBuf> {
        let root = self.root.path();
        let name = xxhash_rust::xxh3::xxh3_64(root.as_os_str().as_encoded_bytes());
        Some(Checkout::around(root)?.git_folder.join(format!("{STAND_IN_FOLDER}-{name:x}")))
    }
}

impl Session {
    /// The session that answers in place of this one, if its index is stashed.
    pub(super) fn stand_in(&self) -> Option<Arc<Session>> {
        let stashed = self.project.stashed_index();
        let mut state = locked(&self.stand_in);
        match (stashed, &*state) {
            (Some(_), StandIn::InUse(session)) => Some(session.clone()),
            (Some(pointer), _) => {
                let Project { root, jobs, .. } = self.project.clone();
                let project = Project::new(root, Some(&self.project.stand_in_folder()?), jobs);
                let options = self.options.applied_to(&pointer.options).into();
                let session = Session {
                    stand_in: StandIn::Removed.into(),
                    ..Session::unshared(project.ok()?, self.sweeping, options)
                };
                let session = Arc::new(session);
                *state = StandIn::InUse(session.clone());
                Some(session)
            }
            (None, StandIn::Removed) => None,
            (None, _) => {
                *state = StandIn::Removed;
                // There is usually none.
                let _ = std::fs::remove_dir_all(self.project.stand_in_folder()?);
                None
            }
        }
    }
}
