//! Paths that a hook left for whoever holds the write lock, so that the hook need not wait.
//!
//! A hook writes its entry and then tries the lock; a holder frees the lock and then looks for
//! entries. Whichever comes second sees the other, so no entry is left behind.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::Result;

use super::lock::{Lock, Purpose};
use crate::base::files::replace_file;
use crate::index::tree_cache::TreeCache;
use crate::index::update::UpdateState;
use crate::index::{Progress, Project, UpdateRequest};
use crate::project::RelativePath;

const JOURNAL_FOLDER: &str = "journal";
/// Outlasts someone who only asks whether the lock is held, and will not look for entries.
const GLANCE: Duration = Duration::from_millis(3);
const ENTRY_EXTENSION: &str = "path";

impl Project {
    /// Updates the paths now if nobody is writing, and otherwise leaves them to the writer.
    pub fn update_without_waiting(&self, paths: &[RelativePath]) -> Result<()> {
        if !Purpose::Build.is_held(&self.folder) {
            self.folder.pointer()?;
        }
        let journal = self.folder.own_file(JOURNAL_FOLDER);
        fs::create_dir_all(&journal)?;
        let now = SystemTime::now().duration_since(UNIX_EPOCH)?.as_nanos();
        let entry = journal.join(format!("{}-{now}.{ENTRY_EXTENSION}", std::process::id()));
        replace_file(&entry, |file| paths.iter().try_for_each(|path| write!(file, "{path}\0")))?;
        self.drain_journal()
    }

    /// Frees the write lock, and does what hooks asked for meanwhile.
    pub(in crate::index) fn release(&self, lock: Lock) {
        drop(lock);
        // The entries stay for the next writer, which will also meet and report the cause.
        let _ = self.drain_journal();
    }

    fn drain_journal(&self) -> Result<()> {
        while !self.journal_entries().is_empty() {
            let Some(lock) = Lock::acquire(&self.folder, Purpose::Update, GLANCE)? else {
                break;
            };
            let entries = self.journal_entries();
            let text: String =
                entries.iter().filter_map(|entry| fs::read_to_string(entry).ok()).collect();
            let request = UpdateRequest::of(
                text.split_terminator('\0').filter_map(RelativePath::parse).collect(),
            );
            let mut state = UpdateState {
                store: &mut None,
                trees: &mut TreeCache::default(),
                observer: &(),
                progress: &Progress::default(),
            };
            self.update_holding(&lock, &request, &mut state)?;
            entries.iter().try_for_each(fs::remove_file)?;
        }
        Ok(())
    }

    fn journal_entries(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.folder.own_file(JOURNAL_FOLDER))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        entries
            .filter(|path| path.extension().is_some_and(|extension| extension == ENTRY_EXTENSION))
            .collect()
    }
}
