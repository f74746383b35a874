//! The index on disk. All SQL is here.

mod bases;
mod brief;
mod bulk;
mod copy;
mod documents;
mod edit;
mod facts;
mod files;
mod folder;
mod grams;
mod history;
mod ids;
mod includes;
mod interner;
mod macros;
mod modules;
mod name_blocks;
mod name_log;
mod name_pages;
mod names;
mod numbers;
mod other_files;
mod packed;
mod reading;
mod record;
mod settings;
mod sorter;
mod stale;
mod summary;
mod words;

use std::ffi::CStr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use crate::project::{identity_of, is_hard_linked};
pub use bases::BaseKey;
pub use brief::Brief;
pub use bulk::BulkWriter;
pub use documents::{DocumentContent, DocumentRow};
pub use files::{FileId, FileRow, FileSet, Stamps};
pub use folder::{IndexFolder, POINTER_FILE, Pointer};
pub use history::Subject;
pub use ids::{EntityId, FileKey, public_file_id};
pub use includes::{IncludeTable, PerFile, Relinked, Resolved};
pub use interner::Interner;
pub use macros::{Definers, MacroRows, Paste};
pub use modules::ImportRow;
pub use name_pages::{NameFilter, Sieve};
pub use names::{Posting, ScopeId};
pub use other_files::{Content, OtherFile, OtherRecord};
pub use packed::{Declarations, Tag, Tags, tag};
pub use reading::ReadTransaction;
pub use record::{FileRecord, Names, buckets_of};
pub use sorter::Sorter;
pub use stale::Stale;
pub use summary::{Counts, Stats, Summary};

pub type Result<T> = std::result::Result<T, StoreError>;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("no index in {0}; run `cppidx build` first")]
    Missing(String),
    #[error(
        "the index in {0} was written by a newer cppidx; upgrade cppidx, or delete that folder"
    )]
    Newer(String),
    #[error("the index was written by an older cppidx; run `cppidx update` to rebuild it")]
    Older,
    #[error("the index is damaged ({0}); run `cppidx update` to rebuild it")]
    Damaged(String),
    #[error("cannot use the index: {0}; check that its folder is writable and its disk has room")]
    Database(rusqlite::Error),
    #[error("cannot write the index: {0}")]
    Io(#[from] std::io::Error),
}

impl StoreError {
    /// Whether a rebuild from the sources is the cure.
    pub fn needs_rebuild(&self) -> bool {
        matches!(self, Self::Older | Self::Damaged(_))
    }

    fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            // `Unknown` is what a missing table gives; the rest are values of the wrong type.
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown)
            | None => Self::damaged(error),
            Some(_) => Self::Database(error),
        }
    }
}

/// One generation of the index, open.
pub struct Store {
    connection: Connection,
    pub pointer: Pointer,
    /// Opened as if it could not change, and so good for one use.
    is_frozen: bool,
    path: PathBuf,
    /// Of the file that was opened.
    identity: Option<u64>,
}

/// Straight into our buffer. A query would gather the value in one of SQLite's first.
fn read_blob(connection: &Connection, table: &CStr, column: &CStr, row: i64) -> Result<Vec<u8>> {
    let blob = connection.blob_open(rusqlite::MAIN_DB, table, column, row, true)?;
    let mut bytes = vec![0; blob.len()];
    blob.read_at_exact(&mut bytes, 0)?;
    Ok(bytes)
}

fn has_empty_log(database: &Path) -> bool {
    database.with_extension("sqlite-wal").metadata().map_or(true, |log| log.len() == 0)
}

impl Store {
    fn open(path: &Path, pointer: Pointer) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let shared = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_READ_WRITE);
        match Self::prepare(shared, path, pointer.clone(), false) {
            // Even to read, SQLite creates files, which a full or read-only disk refuses.
            Err(StoreError::Database(_)) if has_empty_log(path) => {
                let escaped = path
                    .to_string_lossy()
                    .replace('%', "%25")
                    .replace('?', "%3f")
                    .replace('#', "%23");
                let flags = flags | OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
                Self::prepare(
                    Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags),
                    path,
                    pointer,
                    true,
                )
            }
            opened => opened,
        }
    }

    /// An index of no files, which has no folder.
    #[cfg(test)]
    pub fn in_memory() -> Result<Self> {
        let connection = Connection::open_in_memory()?;
        connection.execute_batch(concat!(
            include_str!("schema.sql"),
            include_str!("file_indexes.sql"),
            include_str!("indexes.sql")
        ))?;
        Summary::default().write(&connection)?;
        Self::prepare(Ok(connection), Path::new(""), Pointer::default(), false)
    }

    fn prepare(
        connection: rusqlite::Result<Connection>,
        path: &Path,
        pointer: Pointer,
        is_frozen: bool,
    ) -> Result<Self> {
        let connection = connection?;
        connection.busy_timeout(Duration::from_secs(10))?;
        connection.set_prepared_statement_cache_capacity(64);
        // In WAL mode this can lose the last update to a power cut, which the next sweep repairs.
        connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA trusted_schema = OFF")?;
        let store =
            Self { connection, pointer, is_frozen, path: path.into(), identity: identity_of(path) };
        store.summary()?;
        Ok(store)
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// A second connection, which sees only what is committed.
    pub fn reopen(&self) -> Result<Self> {
        Self::open(&self.path, self.pointer.clone())
    }

    /// Whether this is the index that `pointer` names, and will see later updates of it.
    pub fn follows(&self, pointer: &Pointer) -> bool {
        // `git stash pop` brings a database back under its old name.
        self.pointer == *pointer && !self.is_frozen && identity_of(&self.path) == self.identity
    }

    /// Closes it without deleting its log files, which would trip whoever is deleting the folder.
    pub fn abandon(self) {
        // Failing that, it is closed as usual.
        let _ = self.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true);
    }

    /// Whether a write would also change another project's index, because the files are hard links.
    pub fn is_shared(&self) -> bool {
        is_hard_linked(&self.path)
    }

    /// Looks for damage now, if that is quick. In a large index it shows when the part is read.
    pub fn verify(&self) -> Result<()> {
        const MOST_PAGES: u32 = 8192;
        if self.connection.pragma_query_value(None, "page_count", |row| row.get::<_, u32>(0))?
            > MOST_PAGES
        {
            return Ok(());
        }
        let verdict: String =
            self.connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        if verdict == "ok" { Ok(()) } else { Err(StoreError::damaged("its pages do not add up")) }
    }

    /// Runs `read` on one state of the index, whatever is committed meanwhile.
    pub fn snapshot<T, E: From<StoreError>>(
        &self,
        read: impl FnOnce() -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        let _reading = self.connection.unchecked_transaction().map_err(StoreError::from)?;
        read()
    }
}
