//! The files that may be orientation documents, and what those that are one say.

use rusqlite::{Connection, Params, Row, params};
use serde::{Deserialize, Serialize};

use super::files::{WITHIN, stored_path};
use super::{Result, Store};
use crate::markdown::Document;
use crate::project::{RelativePath, Stamp};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DocumentRow {
    pub path: RelativePath,
    pub stamp: Stamp,
    /// Absent for ordinary Markdown.
    pub content: Option<DocumentContent>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct DocumentContent {
    /// SHA-1 of its text, in hex.
    pub hash: String,
    pub document: Document,
}

impl DocumentRow {
    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        let content = row.get_ref(2)?.as_str_or_null()?.map(serde_json::from_str).transpose();
        Ok(Self {
            path: stored_path(row, 0)?,
            stamp: Stamp(row.get(1)?),
            content: content.map_err(|_| rusqlite::Error::InvalidColumnIndex(2))?,
        })
    }

    pub(super) fn write(&self, connection: &Connection) -> Result<()> {
        let content = self.content.as_ref().map(serde_json::to_string).transpose();
        connection.prepare_cached("INSERT OR REPLACE INTO documents VALUES (?, ?, ?)")?.execute(
            params![self.path.as_str(), self.stamp.0, content.map_err(std::io::Error::from)?],
        )?;
        Ok(())
    }
}

impl Store {
    fn documents_where(
        &self,
        condition: &str,
        parameters: impl Params,
    ) -> Result<Vec<DocumentRow>> {
        let select = format!("SELECT path, stamp, content FROM documents WHERE {condition}");
        let mut statement = self.connection.prepare_cached(&select)?;
        Ok(statement
            .query_map(parameters, DocumentRow::from_row)?
            .collect::<rusqlite::Result<_>>()?)
    }

    /// At or below `path`, in no order.
    pub fn documents_within(&self, path: &RelativePath) -> Result<Vec<DocumentRow>> {
        match path.is_root() {
            true => self.documents_where("1", []),
            false => self.documents_where(WITHIN, [path.as_str()]),
        }
    }

    /// Those with content, in no order.
    pub fn orientation_documents(&self) -> Result<Vec<DocumentRow>> {
        self.documents_where("content IS NOT NULL", [])
    }
}
