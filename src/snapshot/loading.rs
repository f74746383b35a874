//! Loads a file's facts and text, and parses it anew where the disk no longer agrees with the index.

use std::sync::{Arc, Weak};

use anyhow::Result;

use super::overlay::Entries;
use super::{Entity, Outline, Snapshot, recent};
use crate::base::cancel;
use crate::base::hash::sha256;
use crate::base::mutex::locked;
use crate::derive::Library;
use crate::index;
use crate::index::Scanned;
use crate::project::{
    Contents, ReadError, Reading, RelativePath, SourceFile, Stamp, decode_lazily,
};
use crate::store::{Declarations, EntityId, FileId, FileKey, FileRow, Subject, public_file_id};
use crate::syntax::Reader;
use crate::syntax::facts::Lines;

/// How many huge files one snapshot keeps for the next.
const MOST_HUGE: usize = 8;

impl Snapshot<'_> {
    pub fn outline_by_id(&self, id: FileId) -> Result<Option<Arc<Outline>>> {
        if let Some(changed) = self.overlay().file(id) {
            return Ok(changed.outline.clone());
        } else if let Some(loaded) = self.loaded(id) {
            return Ok(Some(loaded));
        }
        let file = self.store(Subject::File(id)).file(id)?;
        file.map_or(Ok(None), |file| self.outline(file))
    }

    pub fn outline_at(&self, path: &RelativePath) -> Result<Option<Arc<Outline>>> {
        if let Some(changed) = self.overlay().files.get(path) {
            return Ok(changed.outline.clone());
        }
        let file = self.store(Subject::Links).file_at(path)?;
        file.map_or(Ok(None), |file| self.outline(file))
    }

    /// The files whose ids start with `key`.
    pub fn outlines_with_key(&self, key: FileKey) -> Result<Vec<Arc<Outline>>> {
        let files = self.files_with_key(key)?;
        files.into_iter().filter_map(|file| self.outline(file).transpose()).collect()
    }

    pub(super) fn loaded(&self, id: FileId) -> Option<Arc<Outline>> {
        locked(&self.loaded).get(&id).and_then(Weak::upgrade)
    }

    /// Nothing if the file is gone, or is not text.
    pub fn outline(&self, file: FileRow) -> Result<Option<Arc<Outline>>> {
        cancel::check()?;
        self.note_read(Subject::File(file.id));
        if let Some(changed) = self.overlay().files.get(&file.path) {
            return Ok(changed.outline.clone());
        } else if let Some(loaded) = self.loaded(file.id) {
            return Ok(Some(loaded));
        }
        if !self.is_current(&file) {
            return self.parse_changed(&file.path);
        } else if file.hash.is_none() {
            return Ok(None);
        }
        let is_kept = recent::is_worth_keeping(&file) && locked(&self.huge).len() < MOST_HUGE;
        let recent = if is_kept { recent::take(self.summary.written, &file) } else { None };
        let facts =
            recent.map_or_else(|| self.store(Subject::File(file.id)).lazy_facts(file.id), Ok)?;
        let file_id = if self.summary.may_share(file.key) {
            self.file_id(&file.path)?
        } else {
            public_file_id(&file.path, self.summary.options.case_insensitive_paths, false)
        };
        let reading = self.reading_of(&file);
        let (text, tags) = Default::default();
        let outline = Arc::new(Outline { file, file_id, facts, reading, text, tags });
        if is_kept {
            locked(&self.huge).push(outline.clone());
        }
        locked(&self.loaded).insert(outline.file.id, Arc::downgrade(&outline));
        Ok(Some(outline))
    }

    /// Files with one digest have the same settings, so the configuration is read once for each digest.
    fn reading_of(&self, file: &FileRow) -> Arc<Reading> {
        let read = || if file.reading == 0 { Arc::default() } else { self.reading(&file.path) };
        locked(&self.readings).entry(file.reading).or_insert_with(read).clone()
    }

    /// The public id of a file.
    pub fn file_id(&self, path: &RelativePath) -> Result<String> {
        Ok(index::file_id(&self.store(Subject::Links), path)?)
    }

    /// The file with its text, and with facts from the same bytes even if it has just been saved again.
    pub fn with_text(&self, outline: &Arc<Outline>) -> Result<Option<Arc<Outline>>> {
        if outline.text.get().is_some() {
            return Ok(Some(outline.clone()));
        }
        let FileRow { path, stamp, hash, .. } = &outline.file;
        // A stamp taken after the bytes spares hashing them.
        let is_same = |read: &Contents| {
            self.root.stamp(path).is_some_and(|now| now.vouches_for(*stamp))
                || Some(sha256(&read.bytes)) == *hash
        };
        let bytes = self.root.read(path).ok().filter(is_same).map(|read| read.bytes);
        match bytes.and_then(|bytes| decode_lazily(bytes, || outline.reading.encoding).ok()) {
            Some(decoded) => {
                outline.text.get_or_init(|| decoded.text);
                Ok(Some(outline.clone()))
            }
            None => self.parse_changed(path),
        }
    }

    /// Only those lines, if the file is long and they can be had without [`Self::with_text`].
    pub fn lines_alone(&self, outline: &Outline, lines: Lines) -> Option<String> {
        let (file, marks) = (&outline.file, &outline.facts.line_marks);
        self.root.read_lines(&file.path, file.stamp, marks, lines.start_line..=lines.end_line)
    }

    pub fn outline_with_text(&self, path: &RelativePath) -> Result<Option<Arc<Outline>>> {
        self.outline_at(path)?.map_or(Ok(None), |outline| self.with_text(&outline))
    }

    fn is_current(&self, file: &FileRow) -> bool {
        self.root.stamp(&file.path).is_some_and(|stamp| {
            stamp.vouches_for(file.stamp)
                || self.root.read(&file.path).ok().map(|contents| sha256(&contents.bytes))
                    == file.hash
        })
    }

    /// Checks a file against the disk without loading its facts. Returns whether a change came to light just now.
    pub fn discovers_change(&self, path: &RelativePath) -> Result<bool> {
        if self.overlay().files.contains_key(path) {
            return Ok(false);
        }
        let stored = self.store(Subject::Links).file_at(path)?;
        let is_changed = stored.is_some_and(|file| !self.is_current(&file));
        if is_changed {
            self.parse_changed(path)?;
        }
        Ok(is_changed)
    }

    /// Parses the file now, which also gives the spans that the index does not keep.
    pub fn parse(&self, path: &RelativePath) -> Result<Option<Arc<Outline>>> {
        Ok(self.parse_file(path, &Library::new(self))?.map(|(outline, _)| Arc::new(outline)))
    }

    /// Parses another version of the file. The snapshot stays as it is.
    pub fn parse_text(&self, path: &RelativePath, text: &str) -> Result<Option<Arc<Outline>>> {
        let contents = Contents { bytes: text.into(), stamp: Stamp::UNSETTLED };
        Ok(self
            .parse_contents(path, Ok(contents), self.reading(path), &Library::new(self))?
            .map(|(outline, _)| Arc::new(outline)))
    }

    pub(super) fn parse_changed(&self, path: &RelativePath) -> Result<Option<Arc<Outline>>> {
        self.lay_over(path, self.parse_file(path, &Library::new(self))?)?;
        self.settle()?;
        Ok(self.overlay().files.get(path).and_then(|it| it.outline.clone()))
    }

    pub(super) fn parse_file(
        &self,
        path: &RelativePath,
        library: &Library,
    ) -> Result<Option<(Outline, Entries)>> {
        if self.root.stamp(path).is_none() {
            return Ok(None);
        }
        self.parse_contents(path, self.root.read(path), self.reading(path), library)
    }

    /// `known` has its text, which stays as it is.
    pub(super) fn parse_again(
        &self,
        known: &Outline,
        library: &Library,
    ) -> Result<Option<(Outline, Entries)>> {
        let contents = Contents { bytes: known.text().into(), stamp: known.file.stamp };
        let mut parsed =
            self.parse_contents(&known.file.path, Ok(contents), known.reading.clone(), library)?;
        // These describe the file's bytes, which the text may not equal.
        if let Some((outline, _)) = &mut parsed {
            outline.file.hash = known.file.hash;
            outline.facts.line_marks.clone_from(&known.facts.line_marks);
        }
        Ok(parsed)
    }

    pub(super) fn parse_contents(
        &self,
        path: &RelativePath,
        contents: Result<Contents, ReadError>,
        reading: Arc<Reading>,
        library: &Library,
    ) -> Result<Option<(Outline, Entries)>> {
        cancel::check()?;
        let source = SourceFile { path: path.clone(), reading };
        let dialect = &source.reading.dialect;
        let extract = |text: &str| {
            Reader::kept_in(&mut locked(&self.reader), dialect.queries())
                .read(text, &dialect.macros)
        };
        let Some(mut scanned) = Scanned::new(self.root, &source, contents, extract) else {
            return Ok(None);
        };
        scanned.derive(&source, library);
        library.check()?;
        let file = FileRow {
            id: self.id_at(path)?.unwrap_or_default(),
            ..scanned.row(&source, &self.summary.options)
        };
        let Some((_, decoded)) = scanned.content else { return Ok(None) };
        let entries = Entries::of(&scanned.facts, &decoded.text, &scanned.cues);
        let (facts, file_id) = (Declarations::of(&file, scanned.facts), self.file_id(path)?);
        let (text, tags) = (decoded.text.into(), Default::default());
        Ok(Some((Outline { file, file_id, facts, reading: source.reading, text, tags }, entries)))
    }

    pub fn entity(&self, id: &str) -> Result<Option<Entity>> {
        let Some(id) = EntityId::parse(id) else { return Ok(None) };
        Ok(self.outlines_with_key(id.file)?.iter().find_map(|outline| entity_in(outline, id)))
    }

    /// The same declaration in an outline that has its text. Nothing if a save has just removed it.
    pub fn entity_with_text(&self, entity: &Entity) -> Result<Option<Entity>> {
        let Some(outline) = self.with_text(&entity.outline)? else { return Ok(None) };
        if Arc::ptr_eq(&outline, &entity.outline) {
            return Ok(Some(entity.clone()));
        }
        Ok(entity_in(&outline, entity.id()))
    }
}

fn entity_in(outline: &Arc<Outline>, id: EntityId) -> Option<Entity> {
    outline.tagged(|it| it.id == id.tag()).find(|entity| entity.id() == id)
}
