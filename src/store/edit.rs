//! Changes some files of the current generation, in one transaction.

use std::collections::BTreeMap;

use rusqlite::{Transaction, TransactionBehavior, params};

use super::names::{self, Posting};
use super::record::Names;
use super::{
    DocumentRow, FileId, FileRecord, FileRow, Result, Store, Summary, files, modules, words,
};
use crate::project::{BuildOptions, RelativePath, Root, Skipped, Stamp};

pub struct Edit<'a> {
    store: &'a Store,
    transaction: Transaction<'a>,
    summary: Summary,
    is_changed: bool,
    are_modules_changed: bool,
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
        let old_facts = old.as_ref().map(|old| self.store.facts(old.id)).transpose()?;
        let id =
            record.file.write(&self.transaction, old.as_ref().map(|old| old.id), &record.packed)?;
        self.replace_names(
            id,
            &old_facts.as_ref().map(Names::of).unwrap_or_default(),
            &record.names,
        )?;
        modules::delete_imports(&self.transaction, &record.file.path)?;
        modules::write_imports(&self.transaction, &record.imports)?;
        self.note(old.as_ref(), Some(&record.file));
        let new_facts = record.facts()?;
        if old_facts.as_ref().is_none_or(|old| !old.links().mean_the_same(&new_facts.links())) {
            self.summary.links_written = None;
        }
        words::write_recent(&self.transaction, id, record.buckets)?;
        Ok(old_facts.is_none_or(|old_facts| old_facts.structure() != new_facts.structure()))
    }

    pub fn remove(&mut self, path: &RelativePath) -> Result<()> {
        let Some(file) = self.store.file_at(path)? else { return Ok(()) };
        self.replace_names(file.id, &Names::of(&self.store.facts(file.id)?), &Names::default())?;
        for delete in [
            "DELETE FROM files WHERE id = ?",
            "DELETE FROM facts WHERE file = ?",
            "DELETE FROM recent_words WHERE file = ?",
        ] {
            self.transaction.prepare_cached(delete)?.execute([file.id.0])?;
        }
        modules::delete_imports(&self.transaction, path)?;
        self.summary.refiled += 1;
        self.summary.links_written = None;
        self.note(Some(&file), None);
        Ok(())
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
        self.is_changed |= self.summary.root != root.path() || self.summary.options != *options;
        (self.summary.root, self.summary.options) = (root.path().into(), options.clone());
    }

    pub fn commit(mut self) -> Result<()> {
        if self.are_modules_changed {
            self.summary.count_modules(&self.transaction)?;
        }
        if self.is_changed {
            self.summary.refiled += words::file_recent(&self.transaction)?;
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
        }
        Ok(())
    }
}
