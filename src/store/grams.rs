//! The n-gram filters of all files, stored so that a search reads one slice of each.
//!
//! A segment has a row that lists its files with the widths of their filters, and a row for each slice. Updated
//! files wait in a side table, as for the word filter.

use rusqlite::{Connection, params};

use super::numbers::{ensure_not_zeroed, push_number, take_number};
use super::words::MOST_RECENT_FILES;
use super::{Result, Store, StoreError};
use crate::syntax::text::grams::{CommonGrams, Gram, GramFilter, Required, SLICES};

/// Bounds the build's memory, and the size of a row.
const SEGMENT_BYTES: usize = 8 << 20;
/// It follows the slices.
const DIRECTORY: usize = SLICES;
/// Ends each row, so that no sound one ends in zeros.
const END: u8 = u8::MAX;

/// Sources and other files have ids of their own, and are filed apart.
#[derive(Clone, Copy)]
pub(super) enum Shelf {
    Sources,
    Others,
}

impl Shelf {
    fn row(self, segment: i64, number: usize) -> i64 {
        (self as i64) << 40 | segment << 8 | number as i64
    }

    fn segment_count(self, connection: &Connection) -> Result<i64> {
        let last = "SELECT max(id) FROM grams WHERE id < ?";
        let last: Option<i64> = connection
            .prepare_cached(last)?
            .query_row([self.row(0, 0) + (1 << 40)], |row| row.get(0))?;
        Ok(last.filter(|id| *id >= self.row(0, 0)).map_or(0, |id| ((id - self.row(0, 0)) >> 8) + 1))
    }

    fn read(self, connection: &Connection, segment: i64, number: usize) -> Result<Vec<u8>> {
        let mut bytes =
            super::read_blob(connection, c"grams", c"bytes", self.row(segment, number))?;
        (bytes.pop() == Some(END))
            .then_some(bytes)
            .ok_or_else(|| StoreError::damaged("a filter is cut off"))
    }

    pub fn write_recent(
        self,
        connection: &Connection,
        file: u32,
        filter: GramFilter,
    ) -> Result<()> {
        let mut bytes = filter.0;
        bytes.push(END);
        connection
            .prepare_cached("INSERT OR REPLACE INTO recent_grams VALUES (?, ?)")?
            .execute(params![self.row(file.into(), 0), bytes])?;
        Ok(())
    }

    pub fn forget_recent(self, connection: &Connection, file: u32) -> Result<()> {
        connection
            .prepare_cached("DELETE FROM recent_grams WHERE id = ?")?
            .execute([self.row(file.into(), 0)])?;
        Ok(())
    }

    /// The ids of its rows in the side table.
    fn recent_range(self) -> [i64; 2] {
        [self.row(0, 0), self.row(u32::MAX.into(), 0)]
    }

    fn for_each_recent(
        self,
        connection: &Connection,
        mut visit: impl FnMut(u32, GramFilter) -> Result<()>,
    ) -> Result<()> {
        let select = "SELECT id, bytes FROM recent_grams WHERE id BETWEEN ? AND ? ORDER BY id";
        let mut statement = connection.prepare_cached(select)?;
        let mut rows = statement.query(self.recent_range())?;
        while let Some(row) = rows.next()? {
            let (id, mut bytes): (i64, Vec<u8>) = (row.get(0)?, row.get(1)?);
            ensure_not_zeroed(&bytes)?;
            bytes.pop();
            visit((id >> 8) as u32, GramFilter(bytes))?;
        }
        Ok(())
    }

    /// Turns the waiting files into a segment if there are enough.
    pub fn file_recent(self, connection: &Connection) -> Result<()> {
        let count = "SELECT count(*) FROM recent_grams WHERE id BETWEEN ? AND ?";
        let waiting: u64 = connection.query_row(count, self.recent_range(), |row| row.get(0))?;
        if waiting > MOST_RECENT_FILES {
            let mut segment = GramWriter::new(self);
            self.for_each_recent(connection, |file, filter| {
                segment.add(connection, file, &filter)
            })?;
            segment.flush(connection)?;
            connection.execute(
                "DELETE FROM recent_grams WHERE id BETWEEN ? AND ?",
                self.recent_range(),
            )?;
        }
        Ok(())
    }

    /// The files that may have the grams, in rising order. Some may be gone.
    pub fn files_with(self, connection: &Connection, grams: &Required<Gram>) -> Result<Vec<u32>> {
        let mut files = Vec::new();
        for segment in 0..self.segment_count(connection)? {
            let entries = directory(&self.read(connection, segment, DIRECTORY)?)?;
            let mut sift = |gram: Gram, mut entries: Vec<Entry>| {
                let slices = self.read(connection, segment, gram.slice())?;
                let slice = |it: &Entry| slices.get(it.start as usize..it.end as usize);
                entries.retain(|entry| slice(entry).is_none_or(|slice| gram.may_be_in(slice)));
                Ok(entries)
            };
            files.extend(narrow(grams, entries, &mut sift)?.into_iter().map(|it| it.file));
        }
        self.for_each_recent(connection, |file, filter| {
            let mut sift = |gram: Gram, one: Vec<u32>| {
                Ok(if gram.may_be_in(filter.slice(gram.slice())) { one } else { Vec::new() })
            };
            narrow(grams, vec![file], &mut sift).map(|kept| files.extend(kept))
        })?;
        files.sort_unstable();
        files.dedup();
        Ok(files)
    }
}

/// A file, and where its part of each slice's row lies.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    file: u32,
    start: u32,
    end: u32,
}

fn directory(mut bytes: &[u8]) -> Result<Vec<Entry>> {
    let (mut entries, mut last) =
        (Vec::with_capacity(bytes.len() / 2), Entry { file: 0, start: 0, end: 0 });
    while !bytes.is_empty() {
        let file = last.file.wrapping_add(take_number(&mut bytes)?);
        last =
            Entry { file, start: last.end, end: last.end.wrapping_add(take_number(&mut bytes)?) };
        entries.push(last);
    }
    Ok(entries)
}

/// Those of the sorted `files` that may meet the requirement. `sift` keeps those that may have one gram.
fn narrow<T: Ord + Clone>(
    required: &Required<Gram>,
    files: Vec<T>,
    sift: &mut impl FnMut(Gram, Vec<T>) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    match required {
        _ if files.is_empty() || required.is_nothing() => Ok(files),
        Required::One(gram) => sift(*gram, files),
        Required::All(parts) => {
            parts.iter().try_fold(files, |files, part| narrow(part, files, sift))
        }
        Required::Any(parts) => {
            let mut kept = Vec::new();
            for part in parts {
                kept.extend(narrow(part, files.clone(), sift)?);
            }
            kept.sort();
            kept.dedup();
            Ok(kept)
        }
    }
}

pub(super) struct GramWriter {
    shelf: Shelf,
    /// The slices, and then the directory.
    rows: Vec<Vec<u8>>,
    last_file: u32,
}

impl GramWriter {
    pub fn new(shelf: Shelf) -> Self {
        Self { shelf, rows: vec![Vec::new(); SLICES + 1], last_file: 0 }
    }

    /// Files must come in rising order.
    pub fn add(&mut self, connection: &Connection, file: u32, filter: &GramFilter) -> Result<()> {
        for (number, row) in self.rows[..SLICES].iter_mut().enumerate() {
            row.extend_from_slice(filter.slice(number));
        }
        push_number(&mut self.rows[DIRECTORY], file - std::mem::replace(&mut self.last_file, file));
        push_number(&mut self.rows[DIRECTORY], filter.width() as u32);
        if self.rows[0].len() * SLICES >= SEGMENT_BYTES { self.flush(connection) } else { Ok(()) }
    }

    pub fn flush(&mut self, connection: &Connection) -> Result<()> {
        if self.rows[DIRECTORY].is_empty() {
            return Ok(());
        }
        let segment = self.shelf.segment_count(connection)?;
        let mut insert = connection.prepare_cached("INSERT INTO grams VALUES (?, ?)")?;
        for (number, row) in self.rows.iter_mut().enumerate() {
            row.push(END);
            insert.execute(params![self.shelf.row(segment, number), std::mem::take(row)])?;
        }
        self.last_file = 0;
        Ok(())
    }
}

pub(super) fn write_common(connection: &Connection, common: &CommonGrams) -> Result<()> {
    let grams = common.grams().iter().flat_map(|gram| gram.0.to_le_bytes());
    let bytes: Vec<u8> = grams.chain([END]).collect();
    connection.execute("INSERT INTO common_grams VALUES (?)", [bytes])?;
    Ok(())
}

impl Store {
    pub fn common_grams(&self) -> Result<CommonGrams> {
        let select = "SELECT coalesce((SELECT grams FROM common_grams), x'')";
        let bytes: Vec<u8> =
            self.connection.prepare_cached(select)?.query_row([], |row| row.get(0))?;
        ensure_not_zeroed(&bytes)?;
        let grams = bytes.as_chunks().0.iter().map(|bytes| Gram(u32::from_le_bytes(*bytes)));
        Ok(CommonGrams::new(grams.collect()))
    }

    /// The sources that may have the grams, in rising order. Some may be gone.
    pub fn files_with_grams(&self, grams: &Required<Gram>) -> Result<Vec<super::FileId>> {
        Ok(Shelf::Sources
            .files_with(&self.connection, grams)?
            .into_iter()
            .map(super::FileId)
            .collect())
    }
}
