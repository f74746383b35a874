//! Finding files: by the caller's spelling, by pattern, and by an `#include`.

use std::sync::Arc;

use anyhow::{Result, anyhow, bail};

use crate::navigate::{Glob, Nearness, Outline, Page, View, not_found};
use crate::project::{ReadError, RelativePath, decode};
use crate::sema::Catalog;
use crate::store::FileKey;
use crate::syntax::facts::{Include, IncludeKind};

impl View<'_> {
    /// `name` is a file id or a path, in any case if only one file fits.
    pub fn file(&self, name: &str) -> Result<Option<Arc<Outline>>> {
        if let Some(key) = FileKey::in_id(name).filter(|_| name.starts_with('f'))
            && let Some(outline) =
                self.outlines_with_key(key)?.into_iter().find(|outline| outline.file_id == name)
        {
            return Ok(Some(outline));
        }
        let Ok(path) = self.root.relative(name) else { return Ok(None) };
        if let Some(outline) = self.outline_at(&path)? {
            return Ok(Some(outline));
        }
        if let Some(real) = self.root.link_target(&path) {
            return self.outline_at(&real);
        }
        let folded = path.as_str().to_lowercase();
        let is_same = |other: &str| other.to_lowercase() == folded;
        // SQLite folds only ASCII.
        let paths: Vec<RelativePath> = match path.name().is_ascii() {
            true => self.files_named(path.name())?.into_iter().map(|(_, path)| path).collect(),
            false => self.paths_where(is_same)?,
        };
        only(paths.iter().filter(|path| is_same(path.as_str())))
            .map_or(Ok(None), |path| self.outline_at(path))
    }

    /// Like [`file`](Self::file), with an error that says why a file is not there.
    pub fn known_file(&self, name: &str) -> Result<Arc<Outline>> {
        let Some(outline) = self.file(name)? else {
            self.text_of(name)?;
            bail!("File not found: {name} (it exists but is not indexed; read_range can read it)")
        };
        Ok(outline)
    }

    /// The path of any file in the project that `name` means, indexed or not.
    pub fn path_on_disk(&self, name: &str) -> Result<Option<RelativePath>> {
        let Ok(path) = self.root.relative(name) else { return Ok(None) };
        if let Some(real) = self.root.real_file(&path) {
            let is_indexed = || self.outline_at(&real).map(|outline| outline.is_some());
            // Git knows any other link by its own path.
            let is_real_meant = real == path || is_indexed()?;
            return Ok(if is_real_meant {
                Some(real)
            } else {
                self.root.respelt(&path).or(Some(path))
            });
        }
        let in_any_case = || self.root.in_any_case(&path).filter(|path| self.root.holds_file(path));
        Ok(self.file(name)?.map(|outline| outline.file.path.clone()).or_else(in_any_case))
    }

    /// The path and text of any file in the project, indexed or not.
    pub fn text_of(&self, name: &str) -> Result<(RelativePath, String)> {
        let written =
            self.root.relative(name).map_err(|error| anyhow!("File not found: {error}"))?;
        let path = self.path_on_disk(name)?.unwrap_or(written);
        match self.read_text(&path) {
            Ok(text) => Ok((path, text)),
            Err(ReadError::Missing) => Err(self.file_not_found(name)?),
            Err(error) => Err(anyhow!("File not found: {name} ({error})")),
        }
    }

    pub fn read_text(&self, path: &RelativePath) -> Result<String, ReadError> {
        Ok(decode(self.root.read(path)?.bytes, self.reading(path).encoding)?.text)
    }

    pub fn files_near(&self, name: &str) -> Result<Vec<String>> {
        let nearness = Nearness::of_path(name);
        let near = self.paths_where(|path| nearness.distance(path).is_some())?;
        Ok(nearness.nearest(near.iter().map(RelativePath::to_string)))
    }

    pub fn file_not_found(&self, name: &str) -> Result<anyhow::Error> {
        Ok(anyhow!(not_found("File", name, &self.files_near(name)?)))
    }

    /// For a reply that is merely empty: the near names, if there is no such file and some are.
    pub fn unknown_file_note(&self, name: &str) -> Result<Option<String>> {
        if self.path_on_disk(name)?.is_some() {
            return Ok(None);
        }
        let near = self.files_near(name)?;
        Ok((!near.is_empty()).then(|| not_found("File", name, &near)))
    }

    pub fn id_if_indexed(&self, path: &RelativePath) -> Result<Option<String>> {
        Ok(self.outline_at(path)?.map(|outline| outline.file_id.clone()))
    }

    /// A glob over paths, which may start with the root's own.
    pub fn path_glob(&self, pattern: &str) -> Result<Glob> {
        let is_absolute = std::path::Path::new(pattern.trim()).has_root();
        let relative = self.root.relative(pattern.trim()).ok().filter(|_| is_absolute);
        Glob::new(relative.as_ref().map_or(pattern, RelativePath::as_str))
    }

    /// In path order.
    pub fn files_matching(&self, pattern: &Glob, limit: usize) -> Result<Page<Arc<Outline>>> {
        let paths = self.paths_where(|path| pattern.matches(path))?;
        let outlines = paths.iter().filter_map(|path| self.outline_at(path).transpose());
        let items = outlines.take(limit).collect::<Result<Vec<_>>>()?;
        Ok(Page {
            total: if items.len() < limit { items.len() } else { paths.len() },
            items,
            is_complete: true,
        })
    }

    /// For each include, the one file that it means, if there is just one.
    pub fn resolve_includes(
        &self,
        from: &RelativePath,
        includes: &[Include],
    ) -> Result<Vec<Option<RelativePath>>> {
        Catalog::ask(self, |catalog| {
            let resolve = |include: &Include| match include.kind {
                IncludeKind::Macro => None,
                kind => only(
                    catalog
                        .included_paths(from, &include.target, kind == IncludeKind::Quote)
                        .into_iter(),
                ),
            };
            Ok(includes.iter().map(resolve).collect())
        })
    }
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
