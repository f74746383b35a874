//! The project's files that are not sources. They have a name and an n-gram filter, and no facts.

use rusqlite::{Connection, OptionalExtension, Params, params};
use strum::FromRepr;

use super::files::{WITHIN, stored_path};
use super::grams::Shelf;
use super::{Result, Store};
use crate::project::{RelativePath, Stamp};
use crate::syntax::text::grams::{Gram, GramFilter, Required};

#[derive(Debug, Clone, Copy, PartialEq, Eq, FromRepr)]
#[repr(u8)]
pub enum Content {
    Text,
    Binary,
    /// It is too large, or the system refused it.
    Unread,
}

#[derive(Debug, Clone)]
pub struct OtherFile {
    pub path: RelativePath,
    pub stamp: Stamp,
    /// A digest of the settings that it was read with.
    pub reading: i64,
    pub content: Content,
}

pub struct OtherRecord {
    pub file: OtherFile,
    pub grams: GramFilter,
}

impl OtherFile {
    /// Returns its id, which is new only if the path is.
    pub(super) fn write(&self, connection: &Connection) -> Result<u32> {
        let upsert = "INSERT INTO other_files (path, stamp, reading, content, name) VALUES (?1, ?2, ?3, ?4, ?5) \
                      ON CONFLICT (path) DO UPDATE SET stamp = ?2, reading = ?3, content = ?4 RETURNING id";
        let values = params![
            self.path.as_str(),
            self.stamp.0,
            self.reading,
            self.content as u8,
            self.path.name()
        ];
        Ok(connection.prepare_cached(upsert)?.query_row(values, |row| row.get(0))?)
    }
}

pub(super) fn remove(connection: &Connection, path: &RelativePath) -> Result<()> {
    let mut delete =
        connection.prepare_cached("DELETE FROM other_files WHERE path = ? RETURNING id")?;
    let id = delete.query_row([path.as_str()], |row| row.get(0)).optional()?;
    id.map_or(Ok(()), |id| Shelf::Others.forget_recent(connection, id))
}

impl Store {
    fn other_files_where(
        &self,
        condition: &str,
        parameters: impl Params,
    ) -> Result<Vec<OtherFile>> {
        let select =
            format!("SELECT path, stamp, reading, content FROM other_files WHERE {condition}");
        let mut statement = self.connection.prepare_cached(&select)?;
        let rows = statement.query_map(parameters, |row| {
            let content =
                Content::from_repr(row.get(3)?).ok_or(rusqlite::Error::InvalidColumnIndex(3))?;
            Ok(OtherFile {
                path: stored_path(row, 0)?,
                stamp: Stamp(row.get(1)?),
                reading: row.get(2)?,
                content,
            })
        })?;
        Ok(rows.collect::<rusqlite::Result<_>>()?)
    }

    /// At or below `path`, in no order.
    pub fn other_files_within(&self, path: &RelativePath) -> Result<Vec<OtherFile>> {
        match path.is_root() {
            true => self.other_files_where("1", []),
            false => self.other_files_where(WITHIN, [path.as_str()]),
        }
    }

    /// In any ASCII case.
    pub fn other_files_named(&self, name: &str) -> Result<Vec<OtherFile>> {
        self.other_files_where("name = ?", [name])
    }

    /// The text files that may have the grams, in no order.
    pub fn other_files_with(&self, grams: &Required<Gram>) -> Result<Vec<OtherFile>> {
        let is_text = format!("content = {}", Content::Text as u8);
        if grams.is_nothing() {
            return self.other_files_where(&is_text, []);
        }
        let (with_id, mut files) = (format!("id = ? AND {is_text}"), Vec::new());
        for id in Shelf::Others.files_with(&self.connection, grams)? {
            files.extend(self.other_files_where(&with_id, [id])?);
        }
        Ok(files)
    }

    pub fn unread_other_files(&self) -> Result<Vec<OtherFile>> {
        self.other_files_where(&format!("content = {}", Content::Unread as u8), [])
    }
}
