//! Folders outside the project that are indexed with it, such as an SDK. Their files have paths that start with `@name`.
//!
//! An index folder may arrive with a checkout, so what it lists counts only if the user's own flag has left a record
//! outside the project.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use anyhow::{Context, Result, ensure};

use super::{RelativePath, Root};
use crate::base::hash::{hex, sha256};

pub(super) const MARK: char = '@';

/// Each with the first part of its files' paths. All copies of a root share them.
#[derive(Debug, Clone, Default)]
pub(super) struct FurtherRoots(Arc<RwLock<Vec<(String, PathBuf)>>>);

impl FurtherRoots {
    pub fn find<T>(&self, look: impl FnMut(&(String, PathBuf)) -> Option<T>) -> Option<T> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).iter().find_map(look)
    }
}

impl RelativePath {
    pub fn is_in_further_root(&self) -> bool {
        self.as_str().starts_with(MARK)
    }
}

impl Root {
    /// For a folder that the user's flag names. Returns it as the options hold it.
    pub fn allow_further(&self, folder: &Path) -> Result<PathBuf> {
        let real = dunce::canonicalize(folder).ok().filter(|it| it.is_dir());
        let real =
            real.with_context(|| format!("the further root {} is not a folder", folder.display()))?;
        let is_apart = !real.starts_with(self.path()) && !self.path().starts_with(&real);
        ensure!(
            is_apart,
            "the further root {} overlaps the project; name a folder beside it",
            folder.display()
        );
        let record = record_of(&real)
            .context("there is no home folder in which to record a further root")?;
        let write = || {
            record
                .parent()
                .map_or(Ok(()), fs::create_dir_all)
                .and_then(|()| fs::write(&record, real.as_os_str().as_encoded_bytes()))
        };
        write().with_context(|| format!("cannot write {}", record.display()))?;
        Ok(real)
    }

    /// Makes these the further roots. Returns what is wrong with those that are left out.
    pub fn mount(&self, folders: &[PathBuf]) -> Vec<String> {
        let (mut mounted, mut problems) = (Vec::<(String, PathBuf)>::new(), Vec::new());
        for folder in folders {
            if !record_of(folder).is_some_and(|it| it.is_file()) {
                problems.push(format!("the index names {} as a further root, which is ignored until you name it with --further-root", folder.display()));
            } else if !folder.is_dir() {
                problems.push(format!("the further root {} is gone", folder.display()));
            } else {
                let mut name =
                    format!("{MARK}{}", folder.file_name().unwrap_or_default().to_string_lossy());
                while mounted.iter().any(|it| it.0 == name) || self.path().join(&name).exists() {
                    name.push('+');
                }
                mounted.push((name, folder.clone()));
            }
        }
        *self.further.0.write().unwrap_or_else(PoisonError::into_inner) = mounted;
        problems
    }

    /// The first parts of their paths.
    pub fn further_names(&self) -> Vec<String> {
        self.further
            .0
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .iter()
            .map(|it| it.0.clone())
            .collect()
    }
}

fn record_of(folder: &Path) -> Option<PathBuf> {
    let name = hex(&sha256(folder.as_os_str().as_encoded_bytes()));
    Some(super::application_data().ok()?.join("cppidx").join("further-roots").join(name))
}
