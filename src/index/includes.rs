//! Makes the table of includes in a build, and again once updates have outdated much of it.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::derive::{Basis, IncludingFiles, WrittenIncludes, resolve_all};
use crate::project::{BuildSettings, SkipReason};
use crate::store::{FileId, IncludeTable, PerFile, Resolved, Store, Tag};

/// Each costs a question about 50 microseconds. Making the table anew costs a third of that for every file.
const MOST_RELINKED: usize = 1000;

pub(super) struct BuildIncludes {
    pub resolved: PerFile<Resolved>,
    /// A derivation may change these, but no include that the table stands for.
    pub using_scopes: BTreeMap<FileId, Vec<Tag>>,
}

impl BuildIncludes {
    /// `files` are all that the index has.
    pub fn of(files: IncludingFiles, settings: &BuildSettings, basis: &Basis) -> Self {
        Self { resolved: resolve_all(&files, settings, basis), using_scopes: files.using_scopes }
    }

    pub fn into_table(self) -> IncludeTable {
        let mut using_scopes = PerFile::default();
        self.using_scopes.into_iter().for_each(|(file, scopes)| using_scopes.push(file, scopes));
        IncludeTable { includes: self.resolved, using_scopes }
    }
}

/// The caller holds the write lock.
pub(super) fn renew_if_outdated(store: &Store) -> Result<()> {
    let links = store.skipped_for(SkipReason::SymbolicLink)?;
    let basis = Basis::new(store.summary()?.build_settings.digest, &links);
    if store.has_include_table(basis.digest())? && store.relinked()?.len() <= MOST_RELINKED {
        return Ok(());
    }
    let mut files = IncludingFiles::default();
    for id in store.file_ids()? {
        if let Some(path) = store.path(id)? {
            files.add(id, path, WrittenIncludes::of(&store.lazy_facts(id)?));
        }
    }
    let table = BuildIncludes::of(files, &*store.build_settings()?, &basis).into_table();
    let mut edit = store.edit()?;
    edit.set_includes(&table, basis.digest())?;
    Ok(edit.commit()?)
}
