//! The module graph: which files declare a module, and which import it.

use rusqlite::{Connection, Params, Row, params};

use super::files::stored_path;
use super::{FileRow, Result, Store};
use crate::project::RelativePath;
use crate::syntax::facts::{Facts, ImportKind, Lines};

const COLUMNS: &str = "path, importer, kind, target, is_exported, start_line, end_line";

#[derive(Debug, Clone)]
pub struct ImportRow {
    pub path: RelativePath,
    /// The module of the importing file, if that is a module unit.
    pub importer: Option<String>,
    pub kind: ImportKind,
    /// With a partition's primary module in front.
    pub target: String,
    pub is_exported: bool,
    pub lines: Lines,
}

impl ImportRow {
    /// An import that is repeated, as in two arms of an `#if`, counts once.
    pub fn all_of<D>(file: &FileRow, facts: &Facts<D>) -> Vec<Self> {
        let mut seen = foldhash::HashSet::default();
        let imports = facts.module.imports.iter();
        let distinct = imports.filter(|import| seen.insert((&import.resolved, import.exported)));
        let rows = distinct.map(|import| Self {
            path: file.path.clone(),
            importer: file.module.clone(),
            kind: import.kind,
            target: import.resolved.clone(),
            is_exported: import.exported,
            lines: import.lines,
        });
        rows.collect()
    }

    /// The target as the source spells it.
    pub fn written(&self) -> &str {
        let colon = self.target.find(':').filter(|_| self.kind == ImportKind::Partition);
        &self.target[colon.unwrap_or(0)..]
    }

    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            path: stored_path(row, 0)?,
            importer: Some(row.get::<_, String>(1)?).filter(|name| !name.is_empty()),
            kind: ImportKind::from_repr(row.get(2)?)
                .ok_or(rusqlite::Error::InvalidColumnIndex(2))?,
            target: row.get(3)?,
            is_exported: row.get(4)?,
            lines: Lines::new(row.get(5)?, row.get(6)?),
        })
    }
}

pub(super) fn write_imports(connection: &Connection, rows: &[ImportRow]) -> Result<()> {
    for ImportRow { path, importer, kind, target, is_exported, lines } in rows {
        let insert = format!("INSERT INTO imports ({COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)");
        let (path, importer) = (path.as_str(), importer.as_deref().unwrap_or_default());
        connection.prepare_cached(&insert)?.execute(params![
            path,
            importer,
            *kind as u8,
            target,
            is_exported,
            lines.start_line,
            lines.end_line
        ])?;
    }
    Ok(())
}

pub(super) fn delete_imports(connection: &Connection, path: &RelativePath) -> Result<()> {
    connection.prepare_cached("DELETE FROM imports WHERE path = ?")?.execute([path.as_str()])?;
    Ok(())
}

impl Store {
    fn imports_where(&self, condition: &str, parameters: impl Params) -> Result<Vec<ImportRow>> {
        let mut statement = self
            .connection
            .prepare_cached(&format!("SELECT {COLUMNS} FROM imports WHERE {condition}"))?;
        Ok(statement
            .query_map(parameters, ImportRow::from_row)?
            .collect::<rusqlite::Result<_>>()?)
    }

    /// In no order, like the next two.
    pub fn all_imports(&self) -> Result<Vec<ImportRow>> {
        self.imports_where("1", [])
    }

    pub fn imports_by_module(&self, name: &str) -> Result<Vec<ImportRow>> {
        self.imports_where("path IN (SELECT path FROM files WHERE module = ?)", [name])
    }

    pub fn imports_of_module(&self, name: &str) -> Result<Vec<ImportRow>> {
        self.imports_where("target = ?", [name])
    }

    /// Each module with the number of its files, in no order.
    pub fn module_sizes(&self) -> Result<Vec<(String, usize)>> {
        self.tallies("SELECT module, count(*) FROM files WHERE module IS NOT NULL GROUP BY module")
    }

    /// Each name that is imported, with how often.
    pub fn import_counts(&self) -> Result<Vec<(String, usize)>> {
        self.tallies("SELECT target, count(*) FROM imports GROUP BY target")
    }

    /// How many imports name no indexed module.
    pub fn unresolved_imports(&self) -> Result<usize> {
        let count = "SELECT count(*) FROM imports WHERE NOT EXISTS (SELECT 1 FROM files WHERE module = target)";
        Ok(self.connection.query_row(count, [], |row| row.get(0))?)
    }

    fn tallies(&self, select: &str) -> Result<Vec<(String, usize)>> {
        let mut statement = self.connection.prepare_cached(select)?;
        let rows = statement.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(rows.collect::<rusqlite::Result<_>>()?)
    }
}
