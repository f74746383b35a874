//! Sorts more lines than fit in memory, in a temporary database.

use rusqlite::{Connection, params};

use super::{Result, StoreError};
use crate::syntax::facts::Lines;

pub struct Sorter(Connection);

impl Sorter {
    pub fn new() -> Result<Self> {
        let connection = Connection::open("")?;
        connection.execute_batch(
            "PRAGMA journal_mode = OFF; BEGIN; CREATE TABLE lines (name, path, first, last, text)",
        )?;
        Ok(Self(connection))
    }

    pub fn add(&self, name: &str, path: &str, lines: Lines, text: &[u8]) -> Result<()> {
        let mut insert = self.0.prepare_cached("INSERT INTO lines VALUES (?, ?, ?, ?, ?)")?;
        insert.execute(params![name, path, lines.start_line, lines.end_line, text])?;
        Ok(())
    }

    /// By name, path and lines, then in the order of adding.
    pub fn drain<E: From<StoreError>>(
        self,
        mut take: impl FnMut(&[u8]) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let mut statement = self
            .0
            .prepare("SELECT text FROM lines ORDER BY name, path, first, last, rowid")
            .map_err(StoreError::from)?;
        let mut rows = statement.query([]).map_err(StoreError::from)?;
        while let Some(row) = rows.next().map_err(StoreError::from)? {
            take(
                row.get_ref(0).map_err(StoreError::from)?.as_blob().map_err(StoreError::damaged)?,
            )?;
        }
        Ok(())
    }
}
