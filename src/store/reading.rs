//! One state of the index that several threads can read.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, TryLockError};

use super::{Result, Store};
use crate::base::mutex::locked;

/// A further connection is opened each time that threads have waited so often, which takes about as long.
const WAITS_FOR_A_CONNECTION: usize = 32;
const MOST_FURTHER_CONNECTIONS: usize = 3;

/// Whatever is committed meanwhile, it shows the state that it first read.
pub struct ReadTransaction {
    first: Mutex<Store>,
    /// Nothing in one that came too late to see the same state.
    further: Vec<OnceLock<Option<Mutex<Store>>>>,
    waits: AtomicUsize,
}

impl ReadTransaction {
    pub fn begin(store: Store) -> Result<Self> {
        store.connection.prepare_cached("BEGIN")?.execute([])?;
        let further = std::iter::repeat_with(OnceLock::new).take(MOST_FURTHER_CONNECTIONS);
        Ok(Self { further: further.collect(), ..Self::around(store) })
    }

    /// For a store that is in a transaction already, whose writes no other connection sees.
    pub(super) fn around(store: Store) -> Self {
        Self { first: Mutex::new(store), further: Vec::new(), waits: AtomicUsize::new(0) }
    }

    pub(super) fn into_store(self) -> Store {
        self.first.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// The store is locked for as long as the result lives, so use it within one statement.
    pub fn store(&self) -> MutexGuard<'_, Store> {
        let further = self.further.iter().filter_map(|it| it.get()?.as_ref());
        for store in [&self.first].into_iter().chain(further) {
            match store.try_lock() {
                Ok(free) => return free,
                Err(TryLockError::Poisoned(free)) => return free.into_inner(),
                Err(TryLockError::WouldBlock) => {}
            }
        }
        let waits = self.waits.fetch_add(1, Ordering::Relaxed) + 1;
        if waits.is_multiple_of(WAITS_FOR_A_CONNECTION)
            && let Some(slot) = self.further.get(waits / WAITS_FOR_A_CONNECTION - 1)
        {
            // Without it, threads only go on taking turns.
            slot.get_or_init(|| self.twin().ok().flatten().map(Mutex::new));
        }
        locked(&self.first)
    }

    /// Another connection with the same state, unless an update has been committed since.
    fn twin(&self) -> Result<Option<Store>> {
        let first = locked(&self.first);
        let twin = first.reopen()?;
        twin.connection.execute_batch("BEGIN")?;
        Ok((twin.summary()?.written == first.summary()?.written).then_some(twin))
    }

    pub fn end(self) -> Store {
        let store = self.into_store();
        // It has written nothing, and an error may have ended it already.
        let _ = store.connection.prepare_cached("ROLLBACK").and_then(|mut it| it.execute([]));
        store
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::index::{Progress, Project, UpdateRequest};
    use crate::project::{BuildOptions, RelativePath, Root};

    #[test]
    fn a_further_connection_is_had_only_to_the_same_state() {
        let tree = tempfile::tempdir().unwrap();
        std::fs::write(tree.path().join("a.h"), "int early;").unwrap();
        let project = Project::new(Root::open(tree.path()).unwrap(), None, 1).unwrap();
        project.build(&BuildOptions::default(), &Progress::default()).unwrap();
        let state = ReadTransaction::begin(project.folder.open().unwrap()).unwrap();
        let twin = state.twin().unwrap().unwrap();

        std::fs::write(tree.path().join("a.h"), "int later;").unwrap();
        let request = UpdateRequest::of(vec![RelativePath::parse("a.h").unwrap()]);
        project.update(&request, &Progress::default()).unwrap();
        assert_eq!(
            (twin.postings("early").unwrap().len(), twin.postings("later").unwrap().len()),
            (1, 0)
        );
        assert!(state.twin().unwrap().is_none());
    }
}
