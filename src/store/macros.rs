//! What derivations look up: who defines a macro, who gives a file a place, and which names macros can paste.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rusqlite::{Connection, params};
use xxhash_rust::xxh3::xxh3_64;

use super::{FileId, Result, Store};
use crate::syntax::expand::pasted_patterns;
use crate::syntax::facts::{Facts, Kind};

/// A macro that builds names of some pattern.
#[derive(Clone)]
pub struct Paste {
    pub file: FileId,
    pub name: String,
    pub pattern: String,
}

const LONGEST_PIECE: usize = 3;

/// The start of the pattern's longest run of text.
fn piece_of(pattern: &str) -> &[u8] {
    let run = pattern.split('*').max_by_key(|it| it.len()).unwrap_or_default().as_bytes();
    &run[..run.len().min(LONGEST_PIECE)]
}

/// One file's rows in `hosts` and `pastes`.
#[derive(Default, PartialEq)]
pub struct MacroRows {
    /// The names of the files that it gives a place.
    pub guests: Vec<String>,
    /// Each macro with one of its patterns.
    pub pastes: Vec<(String, String)>,
}

impl MacroRows {
    pub fn of(facts: &Facts) -> Self {
        let macros = facts.declarations.iter().filter(|it| it.kind == Kind::Macro);
        Self {
            guests: facts
                .includes
                .iter()
                .filter(|it| it.is_placed)
                .map(|it| it.file_name().into())
                .collect(),
            pastes: macros
                .flat_map(|it| {
                    pasted_patterns(it).into_iter().map(|pattern| (it.name.clone(), pattern))
                })
                .collect(),
        }
    }

    pub(super) fn write(&self, connection: &Connection, file: FileId) -> Result<()> {
        for name in &self.guests {
            connection
                .prepare_cached("INSERT OR IGNORE INTO hosts VALUES (?, ?)")?
                .execute(params![name, file.0])?;
        }
        for (name, pattern) in &self.pastes {
            connection
                .prepare_cached("INSERT OR IGNORE INTO pastes VALUES (?, ?, ?, ?)")?
                .execute(params![piece_of(pattern), file.0, name, pattern])?;
        }
        Ok(())
    }

    pub(super) fn delete(&self, connection: &Connection, file: FileId) -> Result<()> {
        for name in &self.guests {
            connection
                .prepare_cached("DELETE FROM hosts WHERE name = ? AND file = ?")?
                .execute(params![name, file.0])?;
        }
        for (_, pattern) in &self.pastes {
            connection
                .prepare_cached("DELETE FROM pastes WHERE piece = ? AND file = ?")?
                .execute(params![piece_of(pattern), file.0])?;
        }
        Ok(())
    }
}

/// The files that define each macro, while a build has yet to write its names.
#[derive(Default)]
pub struct Definers {
    /// By the hash of the name. Two names with one hash only cost a look at a file in vain.
    files: Vec<(u64, FileId)>,
    /// One bit for each hash's start, which stays in the processor's cache and turns nearly all other words away.
    filter: Vec<u64>,
}

const FILTER_BITS: u32 = 24;

impl Definers {
    pub(super) fn add(&mut self, name: &str, file: FileId) {
        self.files.push((xxh3_64(name.as_bytes()), file));
    }

    pub(super) fn sorted(mut self) -> Self {
        self.files.par_sort_unstable();
        self.files.dedup();
        self.filter = vec![0; 1 << (FILTER_BITS - 6)];
        for bit in self.files.iter().map(|it| (it.0 >> (64 - FILTER_BITS)) as usize) {
            self.filter[bit / 64] |= 1 << (bit % 64);
        }
        self
    }

    pub fn of(&self, name: &str) -> Vec<FileId> {
        let hash = xxh3_64(name.as_bytes());
        let bit = (hash >> (64 - FILTER_BITS)) as usize;
        if self.filter[bit / 64] >> (bit % 64) & 1 == 0 {
            return Vec::new();
        }
        let later = &self.files[self.files.partition_point(|it| it.0 < hash)..];
        later.iter().take_while(|it| it.0 == hash).map(|it| it.1).collect()
    }
}

impl Store {
    pub fn definers(&self, name: &str) -> Result<Vec<FileId>> {
        let own = self
            .postings(name)?
            .into_iter()
            .filter(|(spelling, _)| spelling == name)
            .flat_map(|it| it.1);
        let mut files: Vec<FileId> =
            own.filter(|it| it.kind == Some(Kind::Macro)).map(|it| it.file).collect();
        files.dedup();
        Ok(files)
    }

    /// The files that have a placed include of a file of this name, in any case.
    pub fn hosts(&self, name: &str) -> Result<Vec<FileId>> {
        let mut select = self.connection.prepare_cached("SELECT file FROM hosts WHERE name = ?")?;
        Ok(select
            .query_map([name], |row| row.get(0).map(FileId))?
            .collect::<rusqlite::Result<_>>()?)
    }

    /// The files that some placed include may mean.
    pub fn guests(&self) -> Result<Vec<FileId>> {
        let mut select = self
            .connection
            .prepare("SELECT id FROM files WHERE name IN (SELECT name FROM hosts)")?;
        Ok(select.query_map([], |row| row.get(0).map(FileId))?.collect::<rusqlite::Result<_>>()?)
    }

    pub fn pastes_of(&self, name: &str) -> Result<Vec<Paste>> {
        let select = "SELECT file, macro, pattern FROM pastes WHERE piece = ? AND ? GLOB pattern";
        let (mut select, mut all) = (self.connection.prepare_cached(select)?, Vec::new());
        let pieces = (1..=LONGEST_PIECE).flat_map(|length| name.as_bytes().windows(length));
        for piece in BTreeSet::from_iter(pieces) {
            let rows = select.query_map(params![piece, name], |row| {
                Ok(Paste { file: FileId(row.get(0)?), name: row.get(1)?, pattern: row.get(2)? })
            })?;
            all.extend(rows.collect::<rusqlite::Result<Vec<_>>>()?);
        }
        Ok(all)
    }
}
