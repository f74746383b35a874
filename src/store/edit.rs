//! Changes some files of the current generation, in one transaction.

use std::collections::{BTreeMap, BTreeSet};

use rusqlite::{Transaction, TransactionBehavior, params};

use super::grams::Shelf;
use super::names::{self, Posting};
use super::record::Names;
use super::{
    DocumentRow, FileId, FileRecord, FileRow, IncludeTable, MacroRows, OtherRecord, Relinked,
    Result, Stale, Store, Subject, Summary, bases, facts, files, history, modules, other_files,
    words,
};
use crate::project::{
    BuildOptions, BuildSettings, RelativePath, Root, SettingsNote, Skipped, Stamp,
};

pub struct Edit<'a> {
    store: &'a Store,
    transaction: Transaction<'a>,
    summary: Summary,
    is_changed: bool,
    are_modules_changed: bool,
    changed: Vec<Subject>,
}

impl Store {
    /// The caller holds the write lock. Nothing is kept unless [`Edit::commit`] succeeds.
    pub fn edit(&self) -> Result<Edit<'_>> {
        if self.is_frozen {
            return Err(std::io::Error::other("the disk is full or read-only").into());
        }
        let transaction =
            Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
        Ok(Edit {
            store: self,
            transaction,
            summary: self.summary()?,
            is_changed: false,
            are_modules_changed: false,
            changed: Vec::new(),
        })
    }
}

impl Edit<'_> {
    /// Adds or replaces a file. Returns whether its declarations, includes or diagnostics differ.
    pub fn put(&mut self, record: FileRecord) -> Result<bool> {
        let old = self.store.file_at(&record.file.path)?;
        if old.is_none() && !self.store.files_with_key(record.file.key)?.is_empty() {
            self.summary.note_shared(record.file.key);
        }
        let old_packed = old.as_ref().map(|old| self.store.packed(old.id)).transpose()?;
        let same = old
            .as_ref()
            .filter(|old| (old.hash, old.reading) == (record.file.hash, record.file.reading));
        if let Some(old) =
            same.filter(|_| old_packed.as_ref().is_some_and(|it| it.is(&record.packed)))
        {
            self.restamp(old.id, record.file.stamp)?;
            self.is_changed = true;
            return words::write_recent(&self.transaction, old.id, record.buckets).map(|()| false);
        }
        let (old_facts, new_facts) =
            (old_packed.map(|it| it.whole()).transpose()?, record.facts()?);
        let id =
            record.file.write(&self.transaction, old.as_ref().map(|old| old.id), &record.packed)?;
        // Deriving a file again changes nothing that others are derived from.
        if same.is_none() {
            self.summary.stale.extend(Stale::between(
                &record.file.path,
                old_facts.as_ref(),
                Some(&new_facts),
            ));
        }
        let old_rows = old_facts.as_ref().map(MacroRows::of).unwrap_or_default();
        if old_rows != record.macro_rows {
            self.changed.push(Subject::Pastes);
            old_rows.delete(&self.transaction, id)?;
            record.macro_rows.write(&self.transaction, id)?;
        }
        self.replace_names(
            id,
            &old_facts.as_ref().map(Names::of).unwrap_or_default(),
            &record.names,
        )?;
        modules::delete_imports(&self.transaction, &record.file.path)?;
        modules::write_imports(&self.transaction, &record.imports)?;
        self.note(old.as_ref(), Some(&record.file));
        self.changed.push(Subject::File(id));
        if old_facts.as_ref().is_none_or(|old| !old.links().mean_the_same(&new_facts.links())) {
            self.relink(id, old.is_none().then_some(&record.file.path))?;
        } else if old.is_some_and(|old| old.hash.is_some() != record.file.hash.is_some()) {
            self.changed.push(Subject::Links);
        }
        words::write_recent(&self.transaction, id, record.buckets)?;
        Shelf::Sources.write_recent(&self.transaction, id.0, record.grams)?;
        Ok(old_facts.is_none_or(|old_facts| old_facts.structure() != new_facts.structure()))
    }

    pub fn remove(&mut self, path: &RelativePath) -> Result<()> {
        let Some(file) = self.store.file_at(path)? else { return Ok(()) };
        let facts = self.store.facts(file.id)?;
        self.replace_names(file.id, &Names::of(&facts), &Names::default())?;
        MacroRows::of(&facts).delete(&self.transaction, file.id)?;
        self.summary.stale.extend(Stale::between(path, Some(&facts), None));
        words::forget(&self.transaction, file.id)?;
        Shelf::Sources.forget_recent(&self.transaction, file.id.0)?;
        self.transaction.prepare_cached("DELETE FROM files WHERE id = ?")?.execute([file.id.0])?;
        facts::delete(&self.transaction, file.id)?;
        modules::delete_imports(&self.transaction, path)?;
        self.summary.refiled += 1;
        self.note(Some(&file), None);
        self.changed.push(Subject::Everything);
        self.relink(file.id, Some(path))
    }

    /// `path` is given for a file that comes or goes.
    fn relink(&mut self, file: FileId, path: Option<&RelativePath>) -> Result<()> {
        self.summary.links_written = None;
        self.changed.push(Subject::Links);
        Relinked { file, name: path.map(|it| it.name().into()) }.write(&self.transaction)
    }

    /// The table is of the files as they are now.
    pub fn set_includes(&mut self, table: &IncludeTable, basis: u64) -> Result<()> {
        (self.summary.links_written, self.is_changed) = (None, true);
        table.write(&self.transaction, basis)
    }

    /// Without a record, the file is gone.
    pub fn replace_other(
        &mut self,
        path: &RelativePath,
        record: Option<OtherRecord>,
    ) -> Result<()> {
        self.is_changed = true;
        self.changed.push(Subject::OtherFiles);
        let Some(OtherRecord { file, grams }) = record else {
            return other_files::remove(&self.transaction, path);
        };
        Shelf::Others.write_recent(&self.transaction, file.write(&self.transaction)?, grams)
    }

    /// Either side is absent for a file that comes or goes.
    pub fn replace_document(
        &mut self,
        old: Option<&DocumentRow>,
        new: Option<&DocumentRow>,
    ) -> Result<()> {
        if let Some(old) = old {
            self.summary.count_document(old, -1);
            self.transaction
                .execute("DELETE FROM documents WHERE path = ?", [old.path.as_str()])?;
        }
        if let Some(new) = new {
            self.summary.count_document(new, 1);
            new.write(&self.transaction)?;
        }
        self.is_changed |=
            old.and_then(|old| old.content.as_ref()) != new.and_then(|new| new.content.as_ref());
        Ok(())
    }

    /// For a file whose bytes turned out to be the same.
    pub fn restamp(&mut self, file: FileId, stamp: Stamp) -> Result<()> {
        self.transaction
            .prepare_cached("UPDATE files SET stamp = ? WHERE id = ?")?
            .execute(params![stamp.0, file.0])?;
        Ok(())
    }

    /// Replaces what is listed as skipped at or below each of `scopes`.
    pub fn replace_skipped(&mut self, scopes: &[RelativePath], skipped: &[Skipped]) -> Result<()> {
        let mut delete = self
            .transaction
            .prepare_cached(&format!("DELETE FROM skipped WHERE {}", files::WITHIN))?;
        for scope in scopes {
            if scope.is_root() {
                self.transaction.execute("DELETE FROM skipped", [])?
            } else {
                delete.execute([scope.as_str()])?
            };
        }
        files::write_skipped(&self.transaction, skipped)
    }

    pub fn set_origin(&mut self, root: &Root, options: &BuildOptions) {
        if self.summary.root != root.path() || self.summary.options != *options {
            self.is_changed = true;
            self.changed.push(Subject::Everything);
        }
        (self.summary.root, self.summary.options) = (root.path().into(), options.clone());
    }

    pub fn set_build_settings(
        &mut self,
        settings: &BuildSettings,
        note: SettingsNote,
    ) -> Result<()> {
        if note.digest != self.summary.build_settings.digest {
            let old = self.store.build_settings()?;
            let names = &old.defined_names() | &settings.defined_names();
            self.summary.stale.extend(
                names.into_iter().map(|it| Stale::Macro(it.into())).chain([Stale::Settings]),
            );
            self.summary.links_written = None;
            self.changed.push(Subject::Everything);
            super::settings::write(&self.transaction, settings, &note)?;
        }
        self.is_changed |= note != self.summary.build_settings;
        self.summary.build_settings = note;
        Ok(())
    }

    pub fn note_stale(&mut self, change: Stale) {
        self.is_changed |= self.summary.stale.insert(change);
    }

    /// The caller derives again all that they affect.
    pub fn take_stale(&mut self) -> BTreeSet<Stale> {
        self.is_changed |= !self.summary.stale.is_empty();
        std::mem::take(&mut self.summary.stale)
    }

    pub fn commit(mut self) -> Result<()> {
        if self.are_modules_changed {
            self.summary.count_modules(&self.transaction)?;
        }
        if self.is_changed {
            Shelf::Others.file_recent(&self.transaction)?;
            Shelf::Sources.file_recent(&self.transaction)?;
            self.summary.refiled += words::file_recent(&self.transaction)?;
            history::write(&self.transaction, self.summary.written, &self.changed)?;
            self.summary.write(&self.transaction)?;
        }
        Ok(self.transaction.commit()?)
    }

    fn note(&mut self, old: Option<&FileRow>, new: Option<&FileRow>) {
        old.inspect(|old| self.summary.count(old, -1));
        new.inspect(|new| self.summary.count(new, 1));
        self.are_modules_changed |=
            old.and_then(|old| old.module.as_ref()) != new.and_then(|new| new.module.as_ref());
        self.is_changed = true;
    }

    /// Touches only the names whose postings differ, which for most edits is none.
    fn replace_names(&mut self, file: FileId, old: &Names, new: &Names) -> Result<()> {
        let bases = bases::replace(&self.transaction, file, &old.bases, &new.bases)?;
        self.changed.extend(bases.into_iter().map(Subject::BuiltOn));
        let mut by_name: BTreeMap<&str, [Vec<_>; 2]> = BTreeMap::new();
        for (side, names) in [old, new].into_iter().enumerate() {
            for (name, scope, kind) in names.iter() {
                by_name.entry(name).or_default()[side].push((names.scopes[scope].as_str(), kind));
            }
        }
        for (name, [_, entries]) in by_name.into_iter().filter(|(_, [old, new])| old != new) {
            let posting = |(scope, kind)| {
                Ok(Posting { scope: names::intern_scope(&self.transaction, scope)?, file, kind })
            };
            let postings = entries.into_iter().map(posting).collect::<Result<Vec<_>>>()?;
            names::replace(&self.transaction, &mut self.summary.counts, name, file, &postings)?;
            self.changed.extend([Subject::name(name), Subject::Names]);
        }
        Ok(())
    }
}
