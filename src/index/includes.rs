//! Makes the table of includes in a build, and again once updates have outdated much of it.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::derive::{Basis, IncludingFile, WrittenIncludes, resolve_all};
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
    /// `files` are all that the index has, in rising order.
    pub fn of(files: Vec<IncludingFile>, settings: &BuildSettings, basis: &Basis) -> Self {
        let resolved = resolve_all(&files, settings, basis);
        let scopes = files.into_iter().map(|it| (it.id, it.includes.using_scopes));
        Self { resolved, using_scopes: scopes.filter(|it| !it.1.is_empty()).collect() }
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
    let mut files = Vec::new();
    for id in store.file_ids()? {
        let includes = WrittenIncludes::of(&store.lazy_facts(id)?);
        files.extend(store.path(id)?.map(|path| IncludingFile { id, path, includes }));
    }
    let table = BuildIncludes::of(files, &*store.build_settings()?, &basis).into_table();
    let mut edit = store.edit()?;
    edit.set_includes(&table, basis.digest())?;
    Ok(edit.commit()?)
}
