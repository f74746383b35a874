//! C++20 modules: their files, what they import and who imports them.

use std::sync::Arc;

use anyhow::Result;

use crate::index::records::module_map::{ModuleCounts, sort_by_importer, sort_by_target};
use crate::navigate::search::near::Nearness;
use crate::navigate::{Glob, Outline, Page, View};
use crate::project::{RelativePath, compare_in_any_case};
use crate::store::{FileRow, ImportRow};
use crate::syntax::facts::ImportKind;
use crate::syntax::text::buckets::{Case, required_words};

/// Which part of a list is wanted.
#[derive(Clone, Copy)]
pub struct Window {
    pub offset: usize,
    pub limit: usize,
}

impl View<'_> {
    /// In order.
    pub fn module_names(&self) -> Result<Vec<String>> {
        let mut names: Vec<String> = self.module_sizes()?.into_keys().collect();
        names.sort_by(|a, b| compare_in_any_case(a, b));
        Ok(names)
    }

    pub fn module_counts(&self) -> Result<ModuleCounts> {
        let modules = self.module_sizes()?;
        let unresolved =
            self.import_counts()?.into_iter().filter(|(name, _)| !modules.contains_key(name));
        Ok(ModuleCounts {
            modules: modules.len(),
            unresolved_imports: unresolved.map(|(_, count)| count).sum(),
        })
    }

    /// Whether some file declares a module of that name.
    pub fn is_module(&self, name: &str) -> Result<bool> {
        Ok(!self.units_of(name)?.is_empty())
    }

    /// The module of that name, or else the partitions that have it as their own, as a listing shows them.
    pub fn modules_meant(&self, name: &str) -> Result<Vec<String>> {
        if self.is_module(name)? {
            return Ok(vec![name.into()]);
        } else if !self.files_meant(name)?.is_empty() {
            return Ok(Vec::new());
        }
        let own = name.trim_start_matches(':');
        let mut names = self.module_names()?;
        names.retain(|it| it.split_once(':').is_some_and(|(_, partition)| partition == own));
        Ok(names)
    }

    /// The module's interface units, then those of the partitions that they pass on by `export import`.
    pub fn exporting_units(&self, name: &str) -> Result<Vec<Arc<Outline>>> {
        let (mut modules, mut units, mut next) = (vec![name.to_owned()], Vec::new(), 0);
        while let Some(module) = modules.get(next).cloned() {
            next += 1;
            for file in self.units_of(&module)? {
                let Some(unit) = self.outline_at(&file.path)? else { continue };
                let facts = &unit.facts.module;
                for import in facts.imports.iter().filter(|it| it.exported) {
                    if import.kind == ImportKind::Partition && !modules.contains(&import.resolved) {
                        modules.push(import.resolved.clone());
                    }
                }
                if facts.declaration.as_ref().is_some_and(|it| it.exported) {
                    units.push(unit);
                }
            }
        }
        Ok(units)
    }

    /// The interface units that may hold the word, in path order.
    pub fn interface_units_with_word(&self, word: &str) -> Result<Vec<Arc<Outline>>> {
        let holders = self.files_with_words(&required_words(word, true, Case::Exact))?;
        let may_hold = |id| holders.as_ref().is_none_or(|all| all.binary_search(&id).is_ok());
        let mut units = Vec::new();
        for (_, path) in self.module_units()?.into_iter().filter(|(id, _)| may_hold(*id)) {
            units.extend(self.outline_at(&path)?);
        }
        units.retain(|unit| unit.facts.module.declaration.as_ref().is_some_and(|it| it.exported));
        Ok(units)
    }

    pub fn modules_near(&self, name: &str) -> Result<Vec<String>> {
        Ok(Nearness::of_module(name).nearest(self.module_sizes()?.into_keys()))
    }

    /// The files that declare the module, in path order.
    pub fn module_files(&self, name: &str, window: Window) -> Result<Page<FileRow>> {
        self.checked(window, |file: &FileRow| &file.path, || self.units_of(name))
    }

    /// The files of every module that fits, by module.
    pub fn files_of_modules(&self, pattern: &Glob, limit: usize) -> Result<Page<FileRow>> {
        let mut fitting = self.module_sizes()?;
        fitting.retain(|name, _| pattern.matches(name));
        let mut names: Vec<&String> = fitting.keys().collect();
        names.sort_by(|a, b| compare_in_any_case(a, b));
        let mut items = Vec::new();
        for name in names {
            if items.len() < limit {
                items.extend(
                    self.module_files(name, Window { offset: 0, limit: limit - items.len() })?
                        .items,
                );
            }
        }
        let total = if items.len() < limit { items.len() } else { fitting.values().sum() };
        Ok(Page { items, total, is_complete: true })
    }

    /// What the module's files import, by target.
    pub fn module_imports(&self, name: &str, window: Window) -> Result<Page<ImportRow>> {
        let list = || {
            let mut rows = self.imports_by(name)?;
            sort_by_target(&mut rows);
            Ok(rows)
        };
        self.checked(window, |row: &ImportRow| &row.path, list)
    }

    /// By importing module; the files that are not module units come first.
    pub fn module_importers(&self, name: &str, window: Window) -> Result<Page<ImportRow>> {
        let list = || {
            let mut rows = self.imports_of(name)?;
            sort_by_importer(&mut rows);
            Ok(rows)
        };
        self.checked(window, |row: &ImportRow| &row.path, list)
    }

    /// Lists again until every file in the window is as it is on the disk.
    fn checked<T>(
        &self,
        Window { offset, limit }: Window,
        path: impl Fn(&T) -> &RelativePath,
        list: impl Fn() -> Result<Vec<T>>,
    ) -> Result<Page<T>> {
        loop {
            let all = list()?;
            let total = all.len();
            let items: Vec<T> = all.into_iter().skip(offset).take(limit).collect();
            let mut is_settled = true;
            for item in &items {
                is_settled &= !self.discovers_change(path(item))?;
            }
            if is_settled {
                return Ok(Page { items, total, is_complete: true });
            }
        }
    }
}
