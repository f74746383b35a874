//! The stored table of includes, without the files for which it no longer holds.

use std::sync::Arc;

use anyhow::Result;
use foldhash::HashSet;

use super::Snapshot;
use crate::derive::Basis;
use crate::project::SkipReason;
use crate::store::{FileId, FileSet, IncludeTable, PerFile, Relinked, Resolved, Subject, Tag};

#[derive(Default)]
pub struct KnownIncludes {
    table: Arc<IncludeTable>,
    /// The files that the table lacks or is wrong about. Some may be gone.
    pub outdated: FileSet,
}

impl KnownIncludes {
    /// The file's includes, and the tags of the scopes in which it has a `using`.
    pub fn of(&self, file: FileId) -> Option<(&[Resolved], &[Tag])> {
        let includes = self.table.includes.of(file).filter(|_| !self.outdated.contains(file))?;
        Some((includes, self.table.using_scopes.of(file).unwrap_or_default()))
    }

    /// For each file, those that include it and are not outdated.
    pub fn inverted(&self) -> PerFile<FileId> {
        self.table.inverted(&self.outdated)
    }
}

impl Snapshot<'_> {
    pub fn known_includes(&self) -> Result<KnownIncludes> {
        let (table, mut relinked) = {
            let store = self.store(Subject::Links);
            let links = store.skipped_for(SkipReason::SymbolicLink)?;
            let basis = Basis::new(self.summary.build_settings.digest, &links).digest();
            let Some(table) = store.include_table(basis)? else {
                let stored = store.file_ids()?;
                drop(store);
                let mut outdated = FileSet::default();
                stored
                    .iter()
                    .chain(self.overlay().paths.keys())
                    .for_each(|it| outdated.insert(*it));
                return Ok(KnownIncludes { outdated, ..KnownIncludes::default() });
            };
            (table, store.relinked()?)
        };
        let overlay = self.overlay();
        let changed = overlay.files.iter().filter(|_| overlay.changes_links).map(|(path, it)| {
            let comes_or_goes = it.stored.is_none() || it.outline.is_none();
            Relinked { file: it.id, name: comes_or_goes.then(|| path.name().into()) }
        });
        relinked.extend(changed);
        drop(overlay);
        // A file that comes or goes may change what any include of its name means.
        let mut moved = HashSet::default();
        for (file, name) in relinked.iter().filter_map(|it| Some((it.file, it.name.as_ref()?))) {
            moved.insert(Resolved::to(file));
            if moved.insert(Resolved::missing(name)) {
                moved.extend(self.files_named(name)?.into_iter().map(|it| Resolved::to(it.0)));
            }
        }
        let mut outdated = table.files_with(&moved);
        relinked.iter().for_each(|it| outdated.insert(it.file));
        Ok(KnownIncludes { table, outdated })
    }
}
