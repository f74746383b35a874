//! The word filter: which files may hold a word. It can say "maybe" wrongly, but never "no".
//!
//! Files are filed in segments. A row holds 64 buckets of one segment, as a stream of numbers that
//! each give the step to the next file and a bucket. Updated files wait in a side table until there
//! are enough for a segment; what their older segments say of them is a harmless "maybe".

use foldhash::HashMap;
use rusqlite::{Connection, OptionalExtension, params};

use super::numbers::{ensure_not_zeroed, push_number, take_number};
use super::{FileId, Result, Store, StoreError};
use crate::syntax::text::buckets::{BUCKET_BITS, Buckets};

const COLUMN_BITS: u32 = 6;
const COLUMN_MASK: u32 = (1 << COLUMN_BITS) - 1;
const ROW_BITS: u32 = BUCKET_BITS - COLUMN_BITS;

/// Bounds the build's memory; Chromium then has about nine segments.
const SEGMENT_POSTINGS: usize = 10 << 20;
/// Every search reads the waiting files, at about a microsecond each.
pub(super) const MOST_RECENT_FILES: u64 = 256;

/// Postings are first sorted into so many groups of rows, so that the places being written fit the processor's cache.
const GROUP_BITS: u32 = 8;
const BITS_IN_GROUP: u32 = BUCKET_BITS - GROUP_BITS;

pub(super) struct SegmentWriter {
    /// Each posting is a file's place in `files`, and then the bucket within the group.
    groups: Vec<Vec<u32>>,
    files: Vec<FileId>,
    postings: usize,
}

impl SegmentWriter {
    pub fn new() -> Self {
        Self { groups: vec![Vec::new(); 1 << GROUP_BITS], files: Vec::new(), postings: 0 }
    }

    /// Files must come in rising order.
    pub fn add(
        &mut self,
        connection: &Connection,
        file: FileId,
        buckets: impl ExactSizeIterator<Item = u32>,
    ) -> Result<()> {
        let place = (self.files.len() as u32) << BITS_IN_GROUP;
        self.files.push(file);
        self.postings += buckets.len();
        for bucket in buckets {
            self.groups[(bucket >> BITS_IN_GROUP) as usize]
                .push(place | bucket & ((1 << BITS_IN_GROUP) - 1));
        }
        let is_full =
            self.postings >= SEGMENT_POSTINGS || self.files.len() == 1 << (32 - BITS_IN_GROUP);
        if is_full { self.flush(connection) } else { Ok(()) }
    }

    pub fn flush(&mut self, connection: &Connection) -> Result<()> {
        let mut id = segment_count(connection)? << ROW_BITS;
        let mut insert = connection.prepare_cached("INSERT INTO words VALUES (?, ?)")?;
        // The last file of each row, and its stream.
        let mut rows = vec![(0, Vec::new()); 1 << (BITS_IN_GROUP - COLUMN_BITS)];
        for group in &mut self.groups {
            for posting in std::mem::take(group) {
                let file = self.files[(posting >> BITS_IN_GROUP) as usize].0;
                let (last, stream) =
                    &mut rows[((posting & ((1 << BITS_IN_GROUP) - 1)) >> COLUMN_BITS) as usize];
                push_number(
                    stream,
                    (file - std::mem::replace(last, file)) << COLUMN_BITS | posting & COLUMN_MASK,
                );
            }
            for (last, stream) in &mut rows {
                if !stream.is_empty() {
                    insert.execute(params![id, *stream])?;
                }
                (*last, id) = (0, id + 1);
                stream.clear();
            }
        }
        self.files.clear();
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

pub(super) fn forget(connection: &Connection, file: FileId) -> Result<()> {
    connection.prepare_cached("DELETE FROM recent_words WHERE file = ?")?.execute([file.0])?;
    let retire = "INSERT OR REPLACE INTO refiled VALUES (?, ?)";
    connection.prepare_cached(retire)?.execute(params![file.0, i64::MAX])?;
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
    let refile = "INSERT OR REPLACE INTO refiled SELECT file, ? FROM recent_words";
    connection.execute(refile, [segment_count(connection)?])?;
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

    /// Whether a file that was just updated may hold all the words of any of the groups.
    pub fn may_hold_any<'a>(
        &self,
        file: FileId,
        mut groups: impl Iterator<Item = &'a [Buckets]>,
    ) -> Result<bool> {
        let mut select =
            self.connection.prepare_cached("SELECT buckets FROM recent_words WHERE file = ?")?;
        let own: Option<Vec<u8>> = select.query_row([file.0], |row| row.get(0)).optional()?;
        let has =
            |word| own.as_ref().is_none_or(|it| bucket_among(it.as_chunks().0, word).is_some());
        Ok(groups.any(|words| words.iter().all(has)))
    }

    fn files_with_word(&self, word: &Buckets) -> Result<Vec<FileId>> {
        let mut files = Vec::new();
        self.for_each_posting(word, |_, file, _| files.push(file))?;
        for_each_recent(&self.connection, |file, buckets| {
            files.extend(bucket_among(buckets, word).map(|_| file));
            Ok(())
        })?;
        files.sort_unstable();
        files.dedup();
        Ok(files)
    }

    /// For each term, the files that have it now, with its bucket in each. A ranking counts them, so what
    /// older segments say of an updated file is left out.
    pub fn files_with_terms(&self, terms: &[Buckets]) -> Result<Vec<Vec<(FileId, u32)>>> {
        let mut select = self.connection.prepare_cached("SELECT file, segment FROM refiled")?;
        let rows = select.query_map([], |row| Ok((FileId(row.get(0)?), row.get(1)?)))?;
        let mut first_segments: HashMap<FileId, i64> = rows.collect::<rusqlite::Result<_>>()?;
        let mut holders = vec![Vec::new(); terms.len()];
        for_each_recent(&self.connection, |file, buckets| {
            first_segments.insert(file, i64::MAX);
            for (term, files) in terms.iter().zip(&mut holders) {
                files.extend(bucket_among(buckets, term).map(|bucket| (file, bucket)));
            }
            Ok(())
        })?;
        for (term, files) in terms.iter().zip(&mut holders) {
            self.for_each_posting(term, |segment, file, bucket| {
                if first_segments.get(&file).is_none_or(|first| *first <= segment) {
                    files.push((file, bucket));
                }
            })?;
        }
        Ok(holders)
    }

    /// `visit` gets a segment, a file and one of `buckets`.
    fn for_each_posting(
        &self,
        buckets: &Buckets,
        mut visit: impl FnMut(i64, FileId, u32),
    ) -> Result<()> {
        let row = buckets.start() >> COLUMN_BITS;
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
                let bucket = row << COLUMN_BITS | number & COLUMN_MASK;
                if buckets.contains(&bucket) {
                    visit(segment, FileId(file), bucket);
                }
            }
        }
        Ok(())
    }
}

fn bucket_among(sorted: &[[u8; 4]], wanted: &Buckets) -> Option<u32> {
    wanted.clone().find(|bucket| sorted.binary_search(&bucket.to_be_bytes()).is_ok())
}
