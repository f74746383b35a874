//! Which files make up each C++20 module, and what they import.

use anyhow::Result;
use foldhash::HashMap;

use super::Snapshot;
use crate::project::RelativePath;
use crate::store::{FileId, FileRow, ImportRow, Subject};

impl Snapshot<'_> {
    /// How many files declare each module.
    pub fn module_sizes(&self) -> Result<HashMap<String, usize>> {
        let mut sizes: HashMap<_, _> =
            self.store(Subject::Links).module_sizes()?.into_iter().collect();
        let overlay = self.overlay();
        for module in overlay.files.values().filter_map(|it| it.stored.as_ref()?.module.clone()) {
            sizes.entry(module).and_modify(|size| *size -= 1);
        }
        for module in overlay.outlines().filter_map(|it| it.file.module.clone()) {
            *sizes.entry(module).or_default() += 1;
        }
        sizes.retain(|_, size| *size > 0);
        Ok(sizes)
    }

    /// How many imports name each module or header.
    pub fn import_counts(&self) -> Result<HashMap<String, usize>> {
        let (overlay, store) = (self.overlay(), self.store(Subject::Everything));
        let mut counts: HashMap<_, _> = store.import_counts()?.into_iter().collect();
        for file in overlay.files.values().filter_map(|it| it.stored.as_ref()) {
            for row in ImportRow::all_of(file, &store.facts(file.id)?) {
                counts.entry(row.target).and_modify(|count| *count -= 1);
            }
        }
        for row in overlay.outlines().flat_map(|it| ImportRow::all_of(&it.file, &it.facts)) {
            *counts.entry(row.target).or_default() += 1;
        }
        Ok(counts)
    }

    /// The files that declare the module, in path order.
    pub fn units_of(&self, module: &str) -> Result<Vec<FileRow>> {
        let stored = self.store(Subject::Links).files_of_module(module)?;
        Ok(self.merged_rows(stored, |it| it.module.as_deref() == Some(module)))
    }

    /// The files that declare any module, in path order.
    pub fn module_units(&self) -> Result<Vec<(FileId, RelativePath)>> {
        let stored = self.store(Subject::Links).module_units()?;
        Ok(self.merged_paths(stored, |it| it.module.is_some()))
    }

    pub fn imports_by(&self, module: &str) -> Result<Vec<ImportRow>> {
        let stored = self.store(Subject::Everything).imports_by_module(module)?;
        Ok(self.merged_imports(stored, |row| row.importer.as_deref() == Some(module)))
    }

    pub fn imports_of(&self, module: &str) -> Result<Vec<ImportRow>> {
        let stored = self.store(Subject::Links).imports_of_module(module)?;
        if !stored.is_empty() {
            // Any edit may move the line of an import.
            self.note_read(Subject::Everything);
        }
        Ok(self.merged_imports(stored, |row| row.target == module))
    }

    fn merged_imports(
        &self,
        mut rows: Vec<ImportRow>,
        belongs: impl Fn(&ImportRow) -> bool,
    ) -> Vec<ImportRow> {
        let overlay = self.overlay();
        rows.retain(|row| !overlay.files.contains_key(&row.path));
        rows.extend(
            overlay
                .outlines()
                .flat_map(|it| ImportRow::all_of(&it.file, &it.facts))
                .filter(belongs),
        );
        rows
    }
}
