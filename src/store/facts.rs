//! The rows that hold each file's packed facts.

use std::ops::ControlFlow;

use rusqlite::{Connection, params};

use super::packed::Packed;
use super::{Declarations, FileId, Result, Store, StoreError};
use crate::syntax::facts::{Facts, Links};

/// SQLite leaves the rest of a block empty if the next row does not fit, which would waste a fifth of the table.
const PIECE_BYTES: usize = 495;
/// A value with more pieces stays whole, and fills blocks of its own.
const MOST_PIECES: usize = 32;

/// The first and the last id that the file's rows may have.
fn ids(file: FileId) -> [i64; 2] {
    [0, MOST_PIECES as i64 - 1].map(|piece| i64::from(file.0) * MOST_PIECES as i64 + piece)
}

/// The file has no rows yet.
pub(super) fn write(connection: &Connection, file: FileId, packed: &[u8]) -> Result<()> {
    let size = if packed.len() > MOST_PIECES * PIECE_BYTES { packed.len() } else { PIECE_BYTES };
    let mut insert = connection.prepare_cached("INSERT INTO facts VALUES (?, ?)")?;
    for (id, piece) in (ids(file)[0]..).zip(packed.chunks(size)) {
        insert.execute(params![id, piece])?;
    }
    Ok(())
}

pub(super) fn delete(connection: &Connection, file: FileId) -> Result<()> {
    connection.prepare_cached("DELETE FROM facts WHERE id BETWEEN ? AND ?")?.execute(ids(file))?;
    Ok(())
}

impl Store {
    pub fn facts(&self, id: FileId) -> Result<Facts> {
        self.packed(id)?.whole()
    }

    pub fn lazy_facts(&self, id: FileId) -> Result<Facts<Declarations>> {
        self.packed(id)?.lazy()
    }

    /// Quicker than all the facts.
    pub fn links(&self, id: FileId) -> Result<Links> {
        self.packed(id)?.head()
    }

    pub fn packed(&self, file: FileId) -> Result<Packed> {
        let select =
            "SELECT iif(length(piece) <= ?, piece, NULL) FROM facts WHERE id BETWEEN ? AND ?";
        let (mut statement, [first, last]) = (self.connection.prepare_cached(select)?, ids(file));
        let (mut rows, mut bytes) =
            (statement.query(params![PIECE_BYTES, first, last])?, Vec::new());
        while let Some(row) = rows.next()? {
            match row.get_ref(0)?.as_blob_or_null().map_err(StoreError::damaged)? {
                Some(piece) => bytes.extend_from_slice(piece),
                None => bytes = super::read_blob(&self.connection, c"facts", c"piece", first)?,
            }
        }
        Packed::new(bytes)
    }

    /// Shows `look` the names and signatures of each file as raw bytes, which is quicker than decoding them.
    pub fn scan_facts(
        &self,
        among: Option<&[FileId]>,
        mut look: impl FnMut(FileId, &[u8]) -> ControlFlow<()>,
    ) -> Result<()> {
        for id in among.map_or_else(|| self.file_ids(), |files| Ok(files.to_vec()))? {
            let is_there = among.is_none() || self.path(id)?.is_some();
            if is_there && look(id, &self.packed(id)?.plain()?).is_break() {
                break;
            }
        }
        Ok(())
    }
}
