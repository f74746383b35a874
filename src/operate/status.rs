//! The state of an index and its server. A server sends it, and the terminal reads it back or makes its own.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Process;
use crate::index::{
    DIAGNOSTICS_FILE, MANIFEST_FILE, MODULE_MAP_FILE, PROJECT_SCHEMA, Purpose, Session,
};
use crate::store::{Counts, Stats, Summary};

#[derive(Clone, Serialize, Deserialize)]
pub struct Status {
    pub server: Option<ServerStatus>,
    pub project: Roots,
    pub index: IndexStatus,
    pub watcher: WatcherStatus,
    pub locks: Locks,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ServerStatus {
    pub name: String,
    pub version: String,
    pub transport: String,
    pub url: String,
    pub started_at: String,
    pub pid: u32,
    pub process: Process,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Roots {
    pub root: PathBuf,
    pub index_root: PathBuf,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct IndexStatus {
    schema: String,
    root: PathBuf,
    pub counts: Counts,
    pub stats: Stats,
    /// Absent while there is no index.
    pub state_fingerprint: Option<String>,
    pub building: Option<(usize, usize)>,
    manifest_mtime: Option<f64>,
    sqlite_mtime: Option<f64>,
    module_map_mtime: Option<f64>,
    diagnostics_mtime: Option<f64>,
    update_state_mtime: Option<f64>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WatcherStatus {
    pub configured: bool,
    pub running: bool,
    pub lock_held: bool,
    #[serde(flatten)]
    pub detail: Option<WatcherDetail>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WatcherDetail {
    pub(super) started_at: String,
    pub(super) poll_interval_seconds: Option<f64>,
    pub(super) debounce_seconds: f64,
    pub(super) jobs: usize,
    pub(super) module_map: bool,
    pub(super) diagnostic_file_indexes: bool,
    pub(super) include_extensionless_headers: bool,
    pub(super) use_git_ignore: bool,
    pub(super) last_scan_at: Option<String>,
    pub(super) last_change_at: Option<String>,
    pub(super) last_update_at: Option<String>,
    pub(super) last_update_result: Option<String>,
    pub(super) update_count: u64,
    pub(super) last_error: Option<String>,
    pub(super) last_added: usize,
    pub(super) last_modified: usize,
    pub(super) last_deleted: usize,
}

impl WatcherStatus {
    pub fn last_result(&self) -> &str {
        self.detail.as_ref().and_then(|detail| detail.last_update_result.as_deref()).unwrap_or("-")
    }

    pub fn update_count(&self) -> u64 {
        self.detail.as_ref().map_or(0, |detail| detail.update_count)
    }
}

/// An owner is absent unless the lock is held.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Locks {
    pub update_lock_file_exists: bool,
    pub watcher_lock_file_exists: bool,
    pub update_lock_owner: Option<BTreeMap<String, String>>,
    pub watcher_lock_owner: Option<BTreeMap<String, String>>,
}

impl Status {
    /// As the index stands, with no server and no watcher of its own.
    pub fn of(session: &Session) -> Self {
        let (folder, root, summary) =
            (&session.project.folder, session.project.root.path(), session.stored_summary());
        let modified = |name| {
            Some(
                folder
                    .file(name)
                    .metadata()
                    .ok()?
                    .modified()
                    .ok()?
                    .duration_since(std::time::UNIX_EPOCH)
                    .ok()?
                    .as_secs_f64(),
            )
        };
        let written = summary.as_ref().map(|summary| summary.written_seconds());
        Self {
            server: None,
            project: Roots { root: root.into(), index_root: folder.path().into() },
            index: IndexStatus {
                schema: PROJECT_SCHEMA.into(),
                root: root.into(),
                counts: summary.as_ref().map(|it| it.counts).unwrap_or_default(),
                stats: summary.as_ref().map(Summary::stats).unwrap_or_default(),
                state_fingerprint: summary.map(|it| it.fingerprint()),
                building: session.building(),
                manifest_mtime: modified(MANIFEST_FILE),
                sqlite_mtime: written,
                module_map_mtime: modified(MODULE_MAP_FILE),
                diagnostics_mtime: modified(DIAGNOSTICS_FILE),
                update_state_mtime: written,
            },
            watcher: WatcherStatus::default(),
            locks: Locks {
                update_lock_file_exists: Purpose::Update.path(folder).exists(),
                watcher_lock_file_exists: Purpose::Watcher.path(folder).exists(),
                update_lock_owner: Purpose::Update.owner(folder),
                watcher_lock_owner: Purpose::Watcher.owner(folder),
            },
        }
    }
}

/// `12,345`
pub fn count_text(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

pub fn bytes_text(bytes: u64) -> String {
    match (bytes.max(1).ilog2() / 10).min(3) {
        0 => format!("{bytes} B"),
        power => format!(
            "{:.1} {}iB",
            bytes as f64 / f64::from(1 << (10 * power)),
            ["K", "M", "G"][power as usize - 1]
        ),
    }
}

pub fn uptime_text(seconds: u64) -> String {
    format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

pub fn or_dash<T>(value: Option<T>, text: impl Fn(T) -> String) -> String {
    value.map_or_else(|| "-".into(), text)
}
