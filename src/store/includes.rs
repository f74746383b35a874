//! The includes of all files as they were resolved at one time, and the files that have changed them since.
//!
//! An update only notes what it changes. Whoever reads the table resolves the files that this outdates for themselves.

use std::sync::{Arc, Mutex};

use foldhash::HashSet;
use rusqlite::blob::Blob;
use rusqlite::{Connection, OptionalExtension, params};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::{FileId, FileSet, Result, Store, StoreError, Tag};
use crate::base::mutex::locked;

/// Reading that of Chromium takes several milliseconds.
static LAST: Mutex<Option<(i64, Arc<IncludeTable>)>> = Mutex::new(None);

/// One include: the file that it means, or the hash of a name that no file fits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Resolved(u32);

impl Resolved {
    const IS_MISSING: u32 = 1 << 31;
    /// All that a file has whose includes the table cannot stand for.
    pub const UNKNOWN: Self = Self(u32::MAX);

    pub fn to(file: FileId) -> Self {
        Self(file.0)
    }

    /// `name` is the last part of the target, in any ASCII case.
    pub fn missing(name: &str) -> Self {
        Self(Self::IS_MISSING | xxh3_64(name.to_ascii_lowercase().as_bytes()) as u32 >> 2)
    }

    pub fn file(self) -> Option<FileId> {
        (self.0 < Self::IS_MISSING).then_some(FileId(self.0))
    }
}

/// A list for each file, in one buffer.
pub struct PerFile<T> {
    /// By the file's id.
    ends: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for PerFile<T> {
    fn default() -> Self {
        Self { ends: Vec::new(), items: Vec::new() }
    }
}

impl<T> PerFile<T> {
    /// Files must come in rising order.
    pub fn push(&mut self, file: FileId, items: impl IntoIterator<Item = T>) {
        self.ends.resize(file.0 as usize, self.items.len() as u32);
        self.items.extend(items);
        self.ends.push(self.items.len() as u32);
    }

    /// Nothing for a file that came after the last.
    pub fn of(&self, FileId(id): FileId) -> Option<&[T]> {
        let end = *self.ends.get(id as usize)?;
        let start = id.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        self.items.get(start as usize..end as usize)
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileId, &[T])> {
        (0..self.ends.len() as u32).filter_map(|id| Some((FileId(id), self.of(FileId(id))?)))
    }

    fn encode<const N: usize>(&self, bytes: &mut Vec<u8>, of_item: impl Fn(&T) -> [u8; N]) {
        bytes.extend((self.ends.len() as u32).to_le_bytes());
        bytes.extend(self.ends.iter().flat_map(|it| it.to_le_bytes()));
        bytes.extend(self.items.iter().flat_map(of_item));
    }

    fn decode<const N: usize>(
        reader: &mut TableReader,
        item: impl Fn([u8; N]) -> T,
    ) -> Option<Self> {
        let count = reader.items(1, u32::from_le_bytes)?[0];
        let ends = reader.items(count, u32::from_le_bytes)?;
        Some(Self { items: reader.items(*ends.last().unwrap_or(&0), item)?, ends })
    }
}

/// Reads the value in small parts, since fresh memory costs more than reading does.
struct TableReader<'a> {
    blob: Blob<'a>,
    offset: usize,
    checksum: Xxh3,
}

impl TableReader<'_> {
    fn items<T, const N: usize>(
        &mut self,
        count: u32,
        item: impl Fn([u8; N]) -> T,
    ) -> Option<Vec<T>> {
        let end = Some(self.offset + N * count as usize).filter(|end| *end <= self.blob.len())?;
        let (mut items, mut buffer) = (Vec::with_capacity(count as usize), vec![0; 1 << 16]);
        while self.offset < end {
            let part = &mut buffer[..(end - self.offset).min(1 << 16)];
            self.blob.read_at_exact(part, self.offset).ok()?;
            self.checksum.update(part);
            items.extend(part.as_chunks().0.iter().map(|it| item(*it)));
            self.offset += part.len();
        }
        Some(items)
    }
}

#[derive(Default)]
pub struct IncludeTable {
    /// In the order of the text.
    pub includes: PerFile<Resolved>,
    /// The tags of the scopes in which a file has a `using`.
    pub using_scopes: PerFile<Tag>,
}

impl IncludeTable {
    /// The files that have one of those includes, or whose includes the table does not know.
    pub fn files_with(&self, includes: &HashSet<Resolved>) -> FileSet {
        // A look at the low bits spares hashing millions of includes.
        let (mut found, mut may_be_one) = (FileSet::default(), [false; 1 << 14]);
        let slot = |include: &Resolved| include.0 as usize % (1 << 14);
        includes.iter().chain([&Resolved::UNKNOWN]).for_each(|it| may_be_one[slot(it)] = true);
        let PerFile { ends, items } = &self.includes;
        for (at, it) in items.iter().enumerate().filter(|it| may_be_one[slot(it.1)]) {
            if *it == Resolved::UNKNOWN || includes.contains(it) {
                found.insert(FileId(ends.partition_point(|&end| end as usize <= at) as u32));
            }
        }
        found
    }

    /// For each file, those that include it, in rising order. What `outdated` include is left out.
    pub fn inverted(&self, outdated: &FileSet) -> PerFile<FileId> {
        let for_each_edge = |visit: &mut dyn FnMut(FileId, usize)| {
            for (from, own) in self.includes.iter().filter(|it| !outdated.contains(it.0)) {
                own.iter().filter_map(|it| it.file()).for_each(|to| visit(from, to.0 as usize));
            }
        };
        let (mut ends, mut total) = (vec![0u32; self.includes.ends.len()], 0);
        for_each_edge(&mut |_, to| ends[to] += 1);
        for start in &mut ends {
            total += std::mem::replace(start, total);
        }
        let mut items = vec![FileId::default(); total as usize];
        for_each_edge(&mut |from, to| {
            items[ends[to] as usize] = from;
            ends[to] += 1;
        });
        PerFile { ends, items }
    }

    /// `basis` is a digest of what the includes were resolved with, besides the files.
    pub(super) fn write(&self, connection: &Connection, basis: u64) -> Result<()> {
        let mut bytes = Vec::new();
        self.includes.encode(&mut bytes, |it| it.0.to_le_bytes());
        self.using_scopes.encode(&mut bytes, |tag| *tag);
        connection.execute_batch("DELETE FROM includes; DELETE FROM relinked")?;
        let row = params![basis as i64, xxh3_64(&bytes) as i64, bytes];
        connection.execute("INSERT INTO includes VALUES (1, ?, ?, ?)", row)?;
        Ok(())
    }
}

/// A file that makes other things visible than the table says.
pub struct Relinked {
    pub file: FileId,
    /// Its name, if it has come or gone.
    pub name: Option<String>,
}

impl Relinked {
    pub(super) fn write(&self, connection: &Connection) -> Result<()> {
        let upsert = "INSERT INTO relinked VALUES (?1, ?2) ON CONFLICT DO UPDATE SET name = coalesce(?2, name)";
        connection.prepare_cached(upsert)?.execute(params![self.file.0, self.name])?;
        Ok(())
    }
}

impl Store {
    /// The checksum of the table, if it was resolved on that basis.
    fn include_checksum(&self, basis: u64) -> Result<Option<i64>> {
        let select = "SELECT checksum FROM includes WHERE basis = ?";
        let mut statement = self.connection.prepare_cached(select)?;
        Ok(statement.query_row([basis as i64], |row| row.get(0)).optional()?)
    }

    pub fn has_include_table(&self, basis: u64) -> Result<bool> {
        Ok(self.include_checksum(basis)?.is_some())
    }

    /// Nothing unless it was resolved on that basis.
    pub fn include_table(&self, basis: u64) -> Result<Option<Arc<IncludeTable>>> {
        let Some(checksum) = self.include_checksum(basis)? else { return Ok(None) };
        let mut last = locked(&LAST);
        if let Some((_, known)) = last.as_ref().filter(|it| it.0 == checksum) {
            return Ok(Some(known.clone()));
        }
        let blob = self.connection.blob_open(rusqlite::MAIN_DB, c"includes", c"bytes", 1, true)?;
        let reader = &mut TableReader { blob, offset: 0, checksum: Xxh3::new() };
        let mut decode = || {
            let includes = PerFile::decode(reader, |it| Resolved(u32::from_le_bytes(it)))?;
            Some(IncludeTable { includes, using_scopes: PerFile::decode(reader, |tag| tag)? })
        };
        let table = decode().filter(|_| reader.checksum.digest() as i64 == checksum);
        let table = table.ok_or_else(|| StoreError::damaged("a checksum is wrong"))?;
        Ok(Some(last.insert((checksum, Arc::new(table))).1.clone()))
    }

    pub fn relinked(&self) -> Result<Vec<Relinked>> {
        let mut select = self.connection.prepare_cached("SELECT file, name FROM relinked")?;
        let read =
            |row: &rusqlite::Row| Ok(Relinked { file: FileId(row.get(0)?), name: row.get(1)? });
        Ok(select.query_map([], read)?.collect::<rusqlite::Result<_>>()?)
    }
}
