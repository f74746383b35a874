//! One state of the index that several threads can read.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{Result, Store};

/// Whatever is committed meanwhile, it shows the state that it first read. Threads take turns, since a
/// second connection could see a later state.
pub struct ReadTransaction(Mutex<Store>);

impl ReadTransaction {
    pub fn begin(store: Store) -> Result<Self> {
        store.connection.prepare_cached("BEGIN")?.execute([])?;
        Ok(Self(Mutex::new(store)))
    }

    /// For a store that is in a transaction already.
    pub(super) fn around(store: Store) -> Self {
        Self(Mutex::new(store))
    }

    pub(super) fn into_store(self) -> Store {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// The store is locked for as long as the result lives, so use it within one statement.
    pub fn store(&self) -> MutexGuard<'_, Store> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn end(self) -> Store {
        let store = self.into_store();
        // It has written nothing, and an error may have ended it already.
        let _ = store.connection.prepare_cached("ROLLBACK").and_then(|mut it| it.execute([]));
        store
    }
}
