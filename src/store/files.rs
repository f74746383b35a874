//! The rows that describe files, and the facts behind them.

use foldhash::HashMap;
use rusqlite::{Connection, OptionalExtension, Params, Row, params, params_from_iter};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::{FileKey, Result, Store, StoreError, facts};
use crate::project::{Origin, RelativePath, SkipReason, Skipped, SourceFile, Stamp};
use crate::syntax::facts::{Facts, UnitKind};

/// Private to one generation of the index. Those that its build gave are in path order.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct FileId(pub(super) u32);

/// One bit for each id, since those are dense and a name may be in 20,000 files.
#[derive(Default, Clone)]
pub struct FileSet(Vec<u64>);

impl FileSet {
    #[inline]
    pub fn insert(&mut self, FileId(id): FileId) {
        let word = id as usize / 64;
        if word >= self.0.len() {
            self.0.resize(word + 1, 0);
        }
        self.0[word] |= 1 << (id % 64);
    }

    /// Inserts the file, and returns whether it was missing.
    #[inline]
    pub fn add_new(&mut self, file: FileId) -> bool {
        let is_new = !self.contains(file);
        self.insert(file);
        is_new
    }

    /// In rising order.
    pub fn iter(&self) -> impl Iterator<Item = FileId> {
        let words = self.0.iter().zip(0u32..).filter(|(word, _)| **word != 0);
        words.flat_map(|(word, at)| {
            (0..64).filter(move |bit| word >> bit & 1 == 1).map(move |bit| FileId(at * 64 + bit))
        })
    }

    pub fn contains(&self, FileId(id): FileId) -> bool {
        self.0.get(id as usize / 64).is_some_and(|word| word >> (id % 64) & 1 == 1)
    }
}

#[derive(Debug, Clone)]
pub struct FileRow {
    pub id: FileId,
    pub path: RelativePath,
    pub key: FileKey,
    pub stamp: Stamp,
    /// A digest of the settings that it was read with.
    pub reading: i64,
    /// SHA-256 of its bytes; absent if it could not be indexed.
    pub hash: Option<[u8; 32]>,
    pub lines: u32,
    pub tokens: u32,
    pub unit_kind: UnitKind,
    pub module: Option<String>,
    pub includes: u32,
    pub symbols: u32,
    pub data: u32,
    pub diagnostics: u32,
    /// Its opening comment says that a program wrote it.
    pub is_generated: bool,
}

const COLUMNS: &str = "id, path, key, stamp, reading, hash, lines, tokens, unit_kind, module, includes, symbols, data, diagnostics, is_generated";

impl FileRow {
    /// It has no id until it is written.
    pub fn new(
        source: &SourceFile,
        key: FileKey,
        stamp: Stamp,
        hash: Option<[u8; 32]>,
        facts: &Facts,
        is_generated: bool,
    ) -> Self {
        let data = facts.data().count() as u32;
        Self {
            id: Default::default(),
            path: source.path.clone(),
            key,
            stamp,
            reading: source.reading.digest(),
            hash,
            lines: facts.line_count,
            tokens: facts.token_count,
            unit_kind: facts.module.unit_kind(),
            module: facts.module.full_name(),
            includes: facts.includes.len() as u32,
            symbols: facts.declarations.len() as u32 - data,
            data,
            diagnostics: facts.diagnostics.len() as u32,
            is_generated,
        }
    }

    pub fn origin(&self) -> Origin {
        self.path.origin().with_contents(self.is_generated)
    }

    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            id: FileId(row.get(0)?),
            path: stored_path(row, 1)?,
            key: FileKey(row.get(2)?),
            stamp: Stamp(row.get(3)?),
            reading: row.get(4)?,
            hash: row.get(5)?,
            lines: row.get(6)?,
            tokens: row.get(7)?,
            unit_kind: row
                .get_ref(8)?
                .as_str()?
                .parse()
                .map_err(|_| rusqlite::Error::InvalidColumnIndex(8))?,
            module: row.get(9)?,
            includes: row.get(10)?,
            symbols: row.get(11)?,
            data: row.get(12)?,
            diagnostics: row.get(13)?,
            is_generated: row.get(14)?,
        })
    }

    /// Writes the row and its facts, under `id` or else under a new id.
    pub(super) fn write(
        &self,
        connection: &Connection,
        id: Option<FileId>,
        packed: &[u8],
    ) -> Result<FileId> {
        let insert = "INSERT OR REPLACE INTO files (id, path, key, stamp, reading, hash, lines, tokens, unit_kind, \
                      module, includes, symbols, data, diagnostics, is_generated, name) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        id.map_or(Ok(()), |old| facts::delete(connection, old))?;
        let (path, unit_kind): (_, &str) = (self.path.as_str(), self.unit_kind.into());
        let id = connection.prepare_cached(insert)?.insert(params![
            id.map(|id| id.0),
            path,
            self.key.0,
            self.stamp.0,
            self.reading,
            self.hash,
            self.lines,
            self.tokens,
            unit_kind,
            self.module,
            self.includes,
            self.symbols,
            self.data,
            self.diagnostics,
            self.is_generated,
            self.path.name(),
        ])?;
        facts::write(connection, FileId(id as u32), packed)?;
        Ok(FileId(id as u32))
    }
}

/// What an update needs to know of each file, by the hash of its path.
#[derive(Default)]
pub struct Stamps(HashMap<u128, (FileId, Stamp, i64)>);

impl Stamps {
    /// Its id, its stamp and the digest of its settings.
    pub fn take(&mut self, path: &RelativePath) -> Option<(FileId, Stamp, i64)> {
        self.0.remove(&xxh3_128(path.as_str().as_bytes()))
    }

    pub fn rest(self) -> impl Iterator<Item = FileId> {
        self.0.into_values().map(|(id, ..)| id)
    }
}

/// An index may arrive with a checkout, so its paths get the same check as a caller's.
pub(super) fn stored_path(row: &Row, column: usize) -> rusqlite::Result<RelativePath> {
    RelativePath::from_stored(row.get(column)?).ok_or(rusqlite::Error::InvalidColumnIndex(column))
}

/// SQL for "`path` is ?1 or lies below it". `0` is the character after `/`.
pub(super) const WITHIN: &str = "(path = ?1 OR path > ?1 || '/' AND path < ?1 || '0')";

impl Store {
    fn files_where(&self, condition: &str, parameters: impl Params) -> Result<Vec<FileRow>> {
        let mut statement = self
            .connection
            .prepare_cached(&format!("SELECT {COLUMNS} FROM files WHERE {condition}"))?;
        Ok(statement.query_map(parameters, FileRow::from_row)?.collect::<rusqlite::Result<_>>()?)
    }

    /// An id that no file has had, and a different one for each `number`.
    pub fn unused_file_id(&self, number: usize) -> Result<FileId> {
        let last = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'files'";
        let last: u32 = self.connection.prepare_cached(last)?.query_row([], |row| row.get(0))?;
        Ok(FileId(last + 1 + number as u32))
    }

    pub fn file(&self, id: FileId) -> Result<Option<FileRow>> {
        Ok(self.files_where("id = ?", [id.0])?.pop())
    }

    pub fn file_at(&self, path: &RelativePath) -> Result<Option<FileRow>> {
        Ok(self.files_where("path = ?", [path.as_str()])?.pop())
    }

    /// In no order, failed files included.
    pub fn files_within(&self, folder: &RelativePath) -> Result<Vec<FileRow>> {
        if folder.is_root() {
            self.files_where("1", [])
        } else {
            self.files_where(WITHIN, [folder.as_str()])
        }
    }

    pub fn files_with_key(&self, key: FileKey) -> Result<Vec<FileRow>> {
        self.files_where("key = ?", [key.0])
    }

    /// By the last part of the path, in any case.
    pub fn files_named(&self, name: &str) -> Result<Vec<(FileId, RelativePath)>> {
        let mut statement =
            self.connection.prepare_cached("SELECT id, path FROM files WHERE name = ?")?;
        let rows =
            statement.query_map([name], |row| Ok((FileId(row.get(0)?), stored_path(row, 1)?)))?;
        Ok(rows.collect::<rusqlite::Result<_>>()?)
    }

    pub fn files_of_module(&self, name: &str) -> Result<Vec<FileRow>> {
        self.files_where("module = ?", [name])
    }

    pub fn files_with_diagnostics(&self) -> Result<Vec<FileRow>> {
        self.files_where("diagnostics > 0", [])
    }

    /// The files that declare a module.
    pub fn module_units(&self) -> Result<Vec<(FileId, RelativePath)>> {
        let select = "SELECT id, path FROM files WHERE module IS NOT NULL";
        let mut statement = self.connection.prepare_cached(select)?;
        let rows =
            statement.query_map([], |row| Ok((FileId(row.get(0)?), stored_path(row, 1)?)))?;
        Ok(rows.collect::<rusqlite::Result<_>>()?)
    }

    /// Those that the system would not let be read, which may be otherwise next time.
    pub fn unread_files(&self) -> Result<Vec<FileRow>> {
        self.files_where("diagnostics > 0 AND hash IS NULL AND stamp = ?", [Stamp::UNSETTLED.0])
    }

    /// The indexed files whose path `accepts` takes, in path order.
    pub fn paths(
        &self,
        mut accepts: impl FnMut(&str) -> bool,
    ) -> Result<Vec<(RelativePath, FileId)>> {
        let mut statement =
            self.connection.prepare_cached("SELECT path, id FROM files WHERE hash IS NOT NULL")?;
        let (mut rows, mut found) = (statement.query([])?, Vec::new());
        while let Some(row) = rows.next()? {
            if accepts(row.get_ref(0)?.as_str().map_err(StoreError::damaged)?) {
                found.push((stored_path(row, 0)?, FileId(row.get(1)?)));
            }
        }
        // Nearly in order already, which this sort makes use of.
        found.sort();
        Ok(found)
    }

    /// By a pass through the whole table.
    pub fn paths_among(&self, files: &FileSet) -> Result<Vec<(FileId, RelativePath)>> {
        let mut statement = self.connection.prepare_cached("SELECT path, id FROM files")?;
        let (mut rows, mut found) = (statement.query([])?, Vec::new());
        while let Some(row) = rows.next()? {
            let id = FileId(row.get(1)?);
            found.extend(
                files.contains(id).then(|| stored_path(row, 0)).transpose()?.map(|it| (id, it)),
            );
        }
        Ok(found)
    }

    pub fn path(&self, id: FileId) -> Result<Option<RelativePath>> {
        let mut statement =
            self.connection.prepare_cached("SELECT path FROM files WHERE id = ?")?;
        Ok(statement.query_row([id.0], |row| stored_path(row, 0)).optional()?)
    }

    /// In rising order, failed files included.
    pub fn file_ids(&self) -> Result<Vec<FileId>> {
        let mut select = self.connection.prepare_cached("SELECT id FROM files ORDER BY id")?;
        Ok(select.query_map([], |row| row.get(0).map(FileId))?.collect::<rusqlite::Result<_>>()?)
    }

    pub fn stamps(&self, folder: &RelativePath) -> Result<Stamps> {
        let (mut all, within) = (HashMap::default(), (!folder.is_root()).then(|| folder.as_str()));
        all.reserve(if within.is_some() { 0 } else { self.summary()?.counts.files as usize });
        let condition = within.map_or("1", |_| WITHIN);
        let select = format!("SELECT path, id, stamp, reading FROM files WHERE {condition}");
        let mut statement = self.connection.prepare_cached(&select)?;
        let mut rows = statement.query(params_from_iter(within))?;
        while let Some(row) = rows.next()? {
            let hash = xxh3_128(row.get_ref(0)?.as_bytes().map_err(StoreError::damaged)?);
            all.insert(hash, (FileId(row.get(1)?), Stamp(row.get(2)?), row.get(3)?));
        }
        Ok(Stamps(all))
    }

    /// In path order.
    pub fn skipped(&self) -> Result<Vec<Skipped>> {
        self.skipped_where("1", [])
    }

    /// In path order.
    pub fn skipped_for(&self, reason: SkipReason) -> Result<Vec<Skipped>> {
        self.skipped_where("reason = ?", [<&str>::from(reason)])
    }

    fn skipped_where(&self, condition: &str, parameters: impl Params) -> Result<Vec<Skipped>> {
        let select = format!("SELECT path, reason FROM skipped WHERE {condition}");
        let mut statement = self.connection.prepare_cached(&select)?;
        let read = |row: &Row| {
            let reason = row
                .get_ref(1)?
                .as_str()?
                .parse()
                .map_err(|_| rusqlite::Error::InvalidColumnIndex(1))?;
            Ok(Skipped { path: stored_path(row, 0)?, reason })
        };
        let mut skipped =
            statement.query_map(parameters, read)?.collect::<rusqlite::Result<Vec<_>>>()?;
        skipped.sort();
        Ok(skipped)
    }
}

pub(super) fn write_skipped(connection: &Connection, skipped: &[Skipped]) -> Result<()> {
    let mut insert = connection.prepare_cached("INSERT OR REPLACE INTO skipped VALUES (?, ?)")?;
    for Skipped { path, reason } in skipped {
        insert.execute([path.as_str(), reason.into()])?;
    }
    Ok(())
}
