//! The snapshot as the source of derivations, and the files that it must derive again for itself.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::Snapshot;
use crate::derive::{Library, Sources, affected};
use crate::project::{BuildSettings, RelativePath, SourceFile, decode};
use crate::store::{Declarations, FileId, Paste, Subject};
use crate::syntax::expand::unspelled_parts;
use crate::syntax::facts::{Facts, Kind, Links};
use crate::syntax::text::buckets::Buckets;

impl Snapshot<'_> {
    /// Lays over the index the files whose derived facts have become stale.
    pub(super) fn settle(&self) -> Result<()> {
        loop {
            let stale = std::mem::take(&mut self.overlay().stale);
            if stale.is_empty() {
                return Ok(());
            }
            let library = Library::new(self);
            for path in affected(&library, &stale)? {
                let known = self.overlay().files.get(&path).and_then(|it| it.outline.clone());
                let parsed = match known {
                    Some(known) => self.parse_again(&known, &library)?,
                    None => self.parse_file(&path, &library)?,
                };
                self.lay_over(&path, parsed)?;
            }
        }
    }

    /// The macros that can build the name with `##`.
    pub fn pastes_of(&self, name: &str) -> Result<Vec<Paste>> {
        let mut all = self.store(Subject::Pastes).pastes_of(name)?;
        let overlay = self.overlay();
        all.retain(|it| !overlay.replaces(it.file));
        for changed in overlay.files.values() {
            let fitting = changed
                .macro_rows
                .pastes
                .iter()
                .filter(|(_, pattern)| !unspelled_parts(pattern, name).is_empty());
            all.extend(fitting.map(|(name, pattern)| Paste {
                file: changed.id,
                name: name.clone(),
                pattern: pattern.clone(),
            }));
        }
        Ok(all)
    }
}

impl Sources for Snapshot<'_> {
    fn definers(&self, name: &str) -> Result<Vec<FileId>> {
        let spellings = self.postings(name)?;
        let own = spellings.iter().filter(|it| it.0 == name).flat_map(|it| it.1.iter());
        let mut files: Vec<FileId> =
            own.filter(|it| it.kind == Some(Kind::Macro)).map(|it| it.file).collect();
        files.dedup();
        Ok(files)
    }

    fn path(&self, file: FileId) -> Result<Option<RelativePath>> {
        self.path(file)
    }

    fn facts(&self, file: FileId) -> Result<Facts<Declarations>> {
        let changed = self.overlay().file(file).map(|it| it.outline.clone());
        match changed {
            Some(outline) => Ok(outline.context("a file went while it was read")?.facts.clone()),
            None => Ok(self.store(Subject::File(file)).lazy_facts(file)?),
        }
    }

    fn links(&self, file: FileId) -> Result<Option<Links>> {
        self.links(file)
    }

    fn files_named(&self, name: &str) -> Result<Vec<(FileId, RelativePath)>> {
        self.files_named(name)
    }

    fn hosts(&self, name: &str) -> Result<Vec<FileId>> {
        let mut all = self.store(Subject::Links).hosts(name)?;
        let overlay = self.overlay();
        all.retain(|it| !overlay.replaces(*it));
        let changed = overlay
            .files
            .values()
            .filter(|it| it.macro_rows.guests.iter().any(|it| it.eq_ignore_ascii_case(name)));
        all.extend(changed.map(|it| it.id));
        Ok(all)
    }

    fn files_with_words(&self, words: &[Buckets]) -> Result<Option<Vec<FileId>>> {
        self.files_with_words(words)
    }

    fn text(&self, path: &RelativePath) -> Option<(SourceFile, String)> {
        let known = self.overlay().files.get(path).map(|it| it.outline.clone());
        let (reading, text) = match known {
            Some(outline) => outline.map(|it| (it.reading.clone(), it.text().into()))?,
            None => {
                let reading = self.reading(path);
                let text = decode(self.root.read(path).ok()?.bytes, reading.encoding).ok()?.text;
                (reading, text)
            }
        };
        Some((SourceFile { path: path.clone(), reading }, text))
    }

    fn settings(&self) -> Result<Arc<BuildSettings>> {
        if self.summary.build_settings.digest == 0 {
            return Ok(Arc::default());
        }
        Ok(self.store(Subject::Links).build_settings()?)
    }
}
