//! What the index knows about itself.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::{DocumentRow, FileKey, FileRow, Result, Stale, Store, StoreError};
use crate::base::hash::{hex, sha256};
use crate::project::{BuildOptions, SettingsNote};

/// Every question reads the summary. A million files have about 120 by chance.
const MOST_SHARED_KEYS: usize = 500;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Summary {
    pub root: PathBuf,
    pub options: BuildOptions,
    pub counts: Counts,
    pub lines: u64,
    pub tokens: u64,
    /// When the contents last changed, in nanoseconds since 1970.
    pub written: u64,
    /// The `written` of the last change to the set of files, or to what any of them includes, imports or uses.
    /// It is absent while such a change is being made.
    pub links_written: Option<u64>,
    #[serde(default)]
    pub build_settings: SettingsNote,
    /// What has changed without its dependents being derived again.
    #[serde(default)]
    pub stale: BTreeSet<Stale>,
    /// The keys that several files have had, or nothing if there are too many to list.
    pub(super) shared_keys: Option<Vec<u32>>,
    /// The sum of a hash of each file, so the same tree gives the same digest however it was reached.
    digest: u64,
    /// Files whose words were filed again since the last full build.
    pub(super) refiled: u64,
    /// The last id that the full build gave.
    pub(super) last_built: u32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    pub files: u64,
    pub symbols: u64,
    /// Distinct short and qualified names.
    pub names: u64,
    pub data: u64,
    pub data_names: u64,
    pub modules: u64,
    pub orientation_nodes: u64,
    pub diagnostics: u64,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Stats {
    pub total_code_lines: u64,
    pub total_tokens: u64,
}

impl Summary {
    pub fn stats(&self) -> Stats {
        Stats { total_code_lines: self.lines, total_tokens: self.tokens }
    }

    pub fn new(root: PathBuf, options: BuildOptions) -> Self {
        Self { root, options, ..Self::default() }
    }

    /// Changes with what the index serves, and with nothing else.
    pub fn fingerprint(&self) -> String {
        let state = serde_json::json!([
            super::folder::FORMAT,
            self.digest,
            self.options,
            self.build_settings.digest
        ]);
        hex(&sha256(state.to_string().as_bytes()))
    }

    /// Among such files, the order of the ids is that of the paths.
    pub fn is_in_order(&self, file: super::FileId) -> bool {
        file.0 <= self.last_built
    }

    /// False if no other stored file has this key.
    pub fn may_share(&self, key: FileKey) -> bool {
        self.shared_keys.as_ref().is_none_or(|keys| keys.contains(&key.0))
    }

    pub(super) fn list_shared_keys(&mut self, connection: &Connection) -> Result<()> {
        let mut select =
            connection.prepare("SELECT key FROM files GROUP BY key HAVING count(*) > 1")?;
        let keys: Vec<u32> =
            select.query_map([], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?;
        self.shared_keys = (keys.len() <= MOST_SHARED_KEYS).then_some(keys);
        Ok(())
    }

    pub(super) fn note_shared(&mut self, key: FileKey) {
        if let (false, Some(keys)) = (self.may_share(key), &mut self.shared_keys) {
            keys.push(key.0);
        }
        self.shared_keys.take_if(|keys| keys.len() > MOST_SHARED_KEYS);
    }

    pub fn written_seconds(&self) -> f64 {
        self.written as f64 / 1e9
    }

    /// Whether so many files were replaced that a full build would shed a tenth of the index.
    pub fn is_worn(&self) -> bool {
        self.refiled > (self.counts.files / 4).max(500)
    }

    /// `sign` is 1 for a file that is added and -1 for one that is removed.
    pub(super) fn count(&mut self, file: &FileRow, sign: i64) {
        let identity = [
            file.path.as_str().as_bytes(),
            &file.hash.unwrap_or_default(),
            &file.reading.to_le_bytes(),
        ]
        .concat();
        let counts = &mut self.counts;
        for (total, part) in [
            (&mut counts.files, u64::from(file.hash.is_some())),
            (&mut counts.symbols, file.symbols.into()),
            (&mut counts.data, file.data.into()),
            (&mut counts.diagnostics, file.diagnostics.into()),
            (&mut self.lines, file.lines.into()),
            (&mut self.tokens, file.tokens.into()),
            (&mut self.digest, xxhash_rust::xxh3::xxh3_64(&identity)),
        ] {
            *total = total.wrapping_add(part.wrapping_mul(sign as u64));
        }
    }

    pub(super) fn count_document(&mut self, row: &DocumentRow, sign: i64) {
        let Some(content) = &row.content else { return };
        let hash =
            xxhash_rust::xxh3::xxh3_64([row.path.as_str(), &content.hash].concat().as_bytes());
        self.counts.orientation_nodes = self.counts.orientation_nodes.wrapping_add_signed(sign);
        self.digest = self.digest.wrapping_add(hash.wrapping_mul(sign as u64));
    }

    pub(super) fn count_modules(&mut self, connection: &Connection) -> Result<()> {
        let count = "SELECT count(DISTINCT module) FROM files WHERE module IS NOT NULL";
        self.counts.modules = connection.query_row(count, [], |row| row.get(0))?;
        Ok(())
    }

    pub(super) fn write(&mut self, connection: &Connection) -> Result<()> {
        self.written =
            SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as u64;
        self.links_written.get_or_insert(self.written);
        let json = serde_json::to_string(self).map_err(std::io::Error::from)?;
        connection.execute("INSERT OR REPLACE INTO summary (rowid, json) VALUES (1, ?)", [json])?;
        Ok(())
    }
}

impl Store {
    pub fn summary(&self) -> Result<Summary> {
        let json: String = self
            .connection
            .prepare_cached("SELECT json FROM summary")?
            .query_row([], |row| row.get(0))?;
        serde_json::from_str(&json).map_err(StoreError::damaged)
    }
}
