//! Which files there are, and which of them may hold a word or any other text.

use anyhow::Result;

use super::Snapshot;
use crate::base::mutex::locked;
use crate::project::RelativePath;
use crate::store::{FileId, FileKey, FileRow, FileSet, Subject};
use crate::syntax::facts::Links;
use crate::syntax::text::buckets::{Buckets, Prominence};
use crate::syntax::text::grams::{CommonGrams, Literals};

impl Snapshot<'_> {
    /// Puts the changed files that `belongs` takes in place of their stored selves, in path order.
    pub(super) fn merged_rows(
        &self,
        mut rows: Vec<FileRow>,
        belongs: impl Fn(&FileRow) -> bool,
    ) -> Vec<FileRow> {
        let overlay = self.overlay();
        rows.iter().for_each(|row| self.note_read(Subject::File(row.id)));
        rows.retain(|row| !overlay.replaces(row.id));
        rows.extend(overlay.outlines().map(|it| &it.file).filter(|it| belongs(it)).cloned());
        rows.sort_by(|a, b| a.path.cmp(&b.path));
        rows
    }

    /// Like [`Self::merged_rows`], for lists of ids and paths.
    pub(super) fn merged_paths(
        &self,
        mut files: Vec<(FileId, RelativePath)>,
        belongs: impl Fn(&FileRow) -> bool,
    ) -> Vec<(FileId, RelativePath)> {
        let overlay = self.overlay();
        files.retain(|(id, _)| !overlay.replaces(*id));
        let changed = overlay.outlines().map(|it| &it.file).filter(|it| belongs(it));
        files.extend(changed.map(|it| (it.id, it.path.clone())));
        files.sort_by(|a, b| a.1.cmp(&b.1));
        files
    }

    pub fn path(&self, id: FileId) -> Result<Option<RelativePath>> {
        if let Some(changed) = self.overlay().file(id) {
            return Ok(changed.outline.as_ref().map(|it| it.file.path.clone()));
        }
        if let Some(path) = locked(&self.names).paths.get(&id) {
            return Ok(Some(path.clone()));
        }
        let path = self.store(Subject::Links).path(id)?;
        locked(&self.names).paths.extend(path.clone().map(|path| (id, path)));
        Ok(path)
    }

    /// Of those that are not gone, in no order.
    pub fn paths_of(&self, files: &[FileId]) -> Result<Vec<RelativePath>> {
        Ok(self.with_paths(files)?.into_iter().map(|(_, path)| path).collect())
    }

    /// Those that are not gone, in no order.
    pub fn with_paths(&self, files: &[FileId]) -> Result<Vec<(FileId, RelativePath)>> {
        // One pass through the table is quicker than a search for each of many.
        if files.len() as u64 * 8 < self.summary.counts.files {
            let with_path =
                |&file: &FileId| Some(self.path(file).transpose()?.map(|it| (file, it)));
            return files.iter().filter_map(with_path).collect();
        }
        let mut wanted = FileSet::default();
        files.iter().for_each(|&file| wanted.insert(file));
        let stored = self.store(Subject::Links).paths_among(&wanted)?;
        Ok(self.merged_paths(stored, |it| wanted.contains(it.id)))
    }

    /// Without a check against the disk. Nothing if the file is known to be gone.
    pub fn file_row(&self, id: FileId) -> Result<Option<FileRow>> {
        if let Some(changed) = self.overlay().file(id) {
            return Ok(changed.outline.as_ref().map(|it| it.file.clone()));
        }
        Ok(self.store(Subject::File(id)).file(id)?)
    }

    pub fn id_at(&self, path: &RelativePath) -> Result<Option<FileId>> {
        if let Some(changed) = self.overlay().files.get(path) {
            return Ok(changed.outline.as_ref().map(|it| it.file.id));
        }
        Ok(self.store(Subject::Links).file_at(path)?.map(|it| it.id))
    }

    /// What a file makes visible, without a check against the disk. Nothing if it is known to be gone.
    pub fn links(&self, id: FileId) -> Result<Option<Links>> {
        if let Some(changed) = self.overlay().file(id) {
            return Ok(changed.outline.as_ref().map(|it| it.facts.links()));
        }
        Ok(Some(self.store(Subject::Links).links(id)?))
    }

    pub fn is_guarded(&self, id: FileId) -> Result<bool> {
        let is_changed = self.overlay().file(id).is_some();
        match self.loaded(id).filter(|_| !is_changed) {
            Some(outline) => Ok(outline.facts.is_guarded),
            None => Ok(self.links(id)?.is_some_and(|it| it.is_guarded)),
        }
    }

    /// The indexed files whose paths `accepts` takes, in path order.
    pub fn files_where(
        &self,
        accepts: impl Fn(&str) -> bool,
    ) -> Result<Vec<(FileId, RelativePath)>> {
        let stored = self
            .store(Subject::Everything)
            .paths(&accepts)?
            .into_iter()
            .map(|(path, id)| (id, path))
            .collect();
        Ok(self.merged_paths(stored, |it| accepts(it.path.as_str())))
    }

    pub fn paths_where(&self, accepts: impl Fn(&str) -> bool) -> Result<Vec<RelativePath>> {
        Ok(self.files_where(accepts)?.into_iter().map(|(_, path)| path).collect())
    }

    /// The files whose paths end in this name, in any ASCII case.
    pub fn files_named(&self, name: &str) -> Result<Vec<(FileId, RelativePath)>> {
        let stored = self.store(Subject::Links).files_named(name)?;
        Ok(self.merged_paths(stored, |it| it.path.name().eq_ignore_ascii_case(name)))
    }

    pub(super) fn files_with_key(&self, key: FileKey) -> Result<Vec<FileRow>> {
        let stored = self.store(Subject::Links).files_with_key(key)?;
        Ok(self.merged_rows(stored, |it| it.key == key))
    }

    pub fn files_within(&self, folder: &RelativePath) -> Result<Vec<FileRow>> {
        let stored = self.store(Subject::Everything).files_within(folder)?;
        Ok(self.merged_rows(stored, |it| folder.shared_folders(&it.path) == folder.parts().count()))
    }

    /// Those that could not be indexed at all are among them, and have no hash.
    pub fn files_with_diagnostics(&self) -> Result<Vec<FileRow>> {
        let stored = self.store(Subject::Everything).files_with_diagnostics()?;
        let mut rows = self.merged_rows(stored, |it| it.diagnostics > 0);
        for changed in self.overlay().files.values().filter(|it| it.outline.is_none()) {
            let unreadable = changed.stored.as_ref().filter(|it| self.root.holds_file(&it.path));
            rows.extend(unreadable.map(|it| FileRow { hash: None, ..it.clone() }));
        }
        Ok(rows)
    }

    /// The files that may hold each word, in rising order. Some may be gone. Nothing means "any file".
    pub fn files_with_words(&self, words: &[Buckets]) -> Result<Option<Vec<FileId>>> {
        let Some(mut files) = self.store(Subject::Links).files_with_words(words)? else {
            self.note_read(Subject::Everything);
            return Ok(None);
        };
        self.note_search(words, &files);
        let overlay = self.overlay();
        files.retain(|id| !overlay.replaces(*id));
        for changed in overlay.files.values() {
            let holds = |word: &Buckets| {
                word.clone().any(|bucket| changed.buckets.binary_search(&bucket).is_ok())
            };
            if let (Some(outline), true) = (&changed.outline, words.iter().all(holds)) {
                files.push(outline.file.id);
            }
        }
        files.sort();
        Ok(Some(files))
    }

    /// Like [`Self::files_with_words`], by the n-gram filter.
    pub fn files_holding(&self, literals: &Literals) -> Result<Option<Vec<FileId>>> {
        let grams = literals.grams(self.common_grams()?);
        if grams.is_nothing() {
            return Ok(None);
        }
        let mut files = self.store(Subject::Everything).files_with_grams(&grams)?;
        files.extend(self.overlay().outlines().map(|it| it.file.id));
        files.sort();
        files.dedup();
        Ok(Some(files))
    }

    pub(super) fn common_grams(&self) -> Result<&CommonGrams> {
        if let Some(known) = self.common_grams.get() {
            return Ok(known);
        }
        let common = self.store(Subject::Links).common_grams()?;
        Ok(self.common_grams.get_or_init(|| common))
    }

    /// For each term, the files that have it, in no order.
    pub fn files_with_terms(&self, terms: &[Buckets]) -> Result<Vec<Vec<(FileId, Prominence)>>> {
        let stored = self.store(Subject::Everything).files_with_terms(terms)?;
        let overlay = self.overlay();
        let merged = |(term, mut files): (&Buckets, Vec<(FileId, u32)>)| {
            files.retain(|(id, _)| !overlay.replaces(*id));
            for changed in overlay.files.values() {
                let bucket = term.clone().find(|it| changed.buckets.binary_search(it).is_ok());
                files.extend(bucket.map(|bucket| (changed.id, bucket)));
            }
            files.into_iter().map(|(id, bucket)| (id, Prominence::in_bucket(bucket))).collect()
        };
        Ok(terms.iter().zip(stored).map(merged).collect())
    }
}
