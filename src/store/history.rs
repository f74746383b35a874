//! What the last updates changed, which tells whether an answer from before them still holds.

use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{BaseKey, FileId, Result, Store, StoreError};

const MOST_UPDATES: i64 = 64;
/// An update with more counts as a change to everything.
const MOST_SUBJECTS: usize = 2000;

/// A part of the index that a question reads, or that an update changes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Subject {
    /// Its text and its facts.
    File(FileId),
    /// The postings of one name in any ASCII case, by its hash.
    Name(u64),
    /// Which names there are.
    Names,
    BuiltOn(BaseKey),
    /// Which files there are, and what they include, import and use.
    Links,
    Pastes,
    OtherFiles,
    Everything,
}

impl Subject {
    pub fn name(name: &str) -> Self {
        Self::Name(xxh3_64(name.to_ascii_lowercase().as_bytes()))
    }
}

/// `before` is the time at which the index was written before this update.
pub(super) fn write(connection: &Connection, before: u64, changed: &[Subject]) -> Result<()> {
    let changed = if changed.len() > MOST_SUBJECTS { &[Subject::Everything] } else { changed };
    let bytes = postcard::to_stdvec(changed).map_err(std::io::Error::other)?;
    let insert = "INSERT INTO history (before, changed) VALUES (?, ?)";
    let id = connection.prepare_cached(insert)?.insert(params![before, bytes])?;
    connection.prepare_cached("DELETE FROM history WHERE id <= ?")?.execute([id - MOST_UPDATES])?;
    Ok(())
}

impl Store {
    /// For a time at which the index was written, other than the last. All has changed if that was too long ago.
    pub fn changes_since(&self, written: u64) -> Result<Vec<Subject>> {
        let select = "SELECT changed FROM history WHERE id >= (SELECT min(id) FROM history WHERE before = ?)";
        let mut statement = self.connection.prepare_cached(select)?;
        let rows = statement.query_map([written], |row| row.get::<_, Vec<u8>>(0))?;
        let rows = rows.collect::<rusqlite::Result<Vec<_>>>()?;
        let mut changed = Vec::from_iter(rows.is_empty().then_some(Subject::Everything));
        for bytes in rows {
            changed
                .extend(postcard::from_bytes::<Vec<Subject>>(&bytes).map_err(StoreError::damaged)?);
        }
        Ok(changed)
    }
}
