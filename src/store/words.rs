//! The word filter: which files may hold a word. It can say "maybe" wrongly, but never "no".
//!
//! Files are filed in segments. A row holds 64 buckets of one segment, as a stream of numbers that
//! each give the step to the next file and a bucket. Updated files wait in a side table until there
//! are enough for a segment; what their older segments say of them is a harmless "maybe".

use rusqlite::{Connection, OptionalExtension, params};

use super::numbers::{ensure_not_zeroed, push_number, take_number};
use super::{FileId, Result, Store, StoreError};
use crate::syntax::text::buckets::{BUCKET_BITS, Buckets};

const COLUMN_BITS: u32 = 6;
const COLUMN_MASK: u32 = (1 << COLUMN_BITS) - 1;
const ROW_BITS: u32 = BUCKET_BITS - COLUMN_BITS;

/// Bounds the build's memory; Chromium then has about six segments.
const SEGMENT_POSTINGS: usize = 8 << 20;
/// Every search reads the waiting files, at about a microsecond each.
const MOST_RECENT_FILES: u64 = 256;

pub(super) struct SegmentWriter {
    /// The last file of each row, and its stream.
    rows: Vec<(u32, Vec<u8>)>,
    postings: usize,
}

impl SegmentWriter {
    pub fn new() -> Self {
        Self { rows: vec![(0, Vec::new()); 1 << ROW_BITS], postings: 0 }
    }

    /// Files must come in rising order.
    pub fn add(
        &mut self,
        connection: &Connection,
        file: FileId,
        buckets: impl ExactSizeIterator<Item = u32>,
    ) -> Result<()> {
        self.postings += buckets.len();
        for bucket in buckets {
            let (last, stream) = &mut self.rows[(bucket >> COLUMN_BITS) as usize];
            let step = file.0 - std::mem::replace(last, file.0);
            push_number(stream, step << COLUMN_BITS | bucket & COLUMN_MASK);
        }
        if self.postings >= SEGMENT_POSTINGS { self.flush(connection) } else { Ok(()) }
    }

    pub fn flush(&mut self, connection: &Connection) -> Result<()> {
        let segment = segment_count(connection)?;
        let mut insert = connection.prepare_cached("INSERT INTO words VALUES (?, ?)")?;
        for (row, (last, stream)) in
            (0..).zip(&mut self.rows).filter(|(_, (_, stream))| !stream.is_empty())
        {
            insert.execute(params![segment << ROW_BITS | row, *stream])?;
            *last = 0;
            stream.clear();
        }
        self.postings = 0;
        Ok(())
    }
}

fn segment_count(connection: &Connection) -> Result<i64> {
    let last: Option<i64> =
        connection.prepare_cached("SELECT max(id) FROM words")?.query_row([], |row| row.get(0))?;
    Ok(last.map_or(0, |id| (id >> ROW_BITS) + 1))
}

pub(super) fn write_recent(
    connection: &Connection,
    file: FileId,
    mut buckets: Vec<u32>,
) -> Result<()> {
    buckets.sort_unstable();
    let bytes: Vec<u8> = buckets.into_iter().flat_map(u32::to_be_bytes).collect();
    connection
        .prepare_cached("INSERT OR REPLACE INTO recent_words VALUES (?, ?)")?
        .execute(params![file.0, bytes])?;
    Ok(())
}

/// Turns the waiting files into a segment if there are enough. Returns how many were filed.
pub(super) fn file_recent(connection: &Connection) -> Result<u64> {
    let waiting: u64 =
        connection.query_row("SELECT count(*) FROM recent_words", [], |row| row.get(0))?;
    if waiting <= MOST_RECENT_FILES {
        return Ok(0);
    }
    let mut segment = SegmentWriter::new();
    for_each_recent(connection, |file, buckets| {
        segment.add(
            connection,
            file,
            buckets.iter().map(|bucket| u32::from_be_bytes(*bucket) & ((1 << BUCKET_BITS) - 1)),
        )
    })?;
    segment.flush(connection)?;
    connection.execute("DELETE FROM recent_words", [])?;
    Ok(waiting)
}

fn for_each_recent(
    connection: &Connection,
    mut visit: impl FnMut(FileId, &[[u8; 4]]) -> Result<()>,
) -> Result<()> {
    let mut statement =
        connection.prepare_cached("SELECT file, buckets FROM recent_words ORDER BY file")?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        visit(
            FileId(row.get(0)?),
            row.get_ref(1)?.as_blob().map_err(StoreError::damaged)?.as_chunks().0,
        )?;
    }
    Ok(())
}

impl Store {
    /// The files that may hold each word, in rising order. Some may be gone. Nothing means "any file".
    pub fn files_with_words(&self, words: &[Buckets]) -> Result<Option<Vec<FileId>>> {
        let mut common: Option<Vec<FileId>> = None;
        // A few words narrow a search as far as it goes.
        for word in words.iter().take(8) {
            let mut files = self.files_with_word(word)?;
            if let Some(common) = &common {
                files.retain(|file| common.binary_search(file).is_ok());
            }
            common = Some(files);
        }
        Ok(common)
    }

    fn files_with_word(&self, word: &Buckets) -> Result<Vec<FileId>> {
        let (mut files, row) = (Vec::new(), word.start() >> COLUMN_BITS);
        let mut select =
            self.connection.prepare_cached("SELECT postings FROM words WHERE id = ?")?;
        for segment in 0..segment_count(&self.connection)? {
            let id = segment << ROW_BITS | i64::from(row);
            let stream: Vec<u8> =
                select.query_row([id], |row| row.get(0)).optional()?.unwrap_or_default();
            ensure_not_zeroed(&stream)?;
            let (mut rest, mut file) = (stream.as_slice(), 0u32);
            while !rest.is_empty() {
                let number = take_number(&mut rest)?;
                file = file.wrapping_add(number >> COLUMN_BITS);
                if word.contains(&(row << COLUMN_BITS | number & COLUMN_MASK)) {
                    files.push(FileId(file));
                }
            }
        }
        for_each_recent(&self.connection, |file, buckets| {
            let has = |bucket: u32| buckets.binary_search(&bucket.to_be_bytes()).is_ok();
            files.extend(word.clone().any(has).then_some(file));
            Ok(())
        })?;
        files.sort_unstable();
        files.dedup();
        Ok(files)
    }
}
