//! Results that are kept by their keys.

use std::cell::RefCell;
use std::hash::Hash;

use foldhash::HashMap;

/// A map that computes what it lacks, and may be asked again while it does.
pub struct Memo<K, V>(RefCell<HashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    pub fn get<Q>(&self, key: &Q, compute: impl FnOnce() -> V) -> V
    where
        K: std::borrow::Borrow<Q>,
        Q: Hash + Eq + ToOwned<Owned = K> + ?Sized,
    {
        let known = self.0.borrow().get(key).cloned();
        known.unwrap_or_else(|| self.set(key.to_owned(), compute()))
    }

    /// Like [`Self::get`], for a key that has no borrowed form.
    pub fn get_owned(&self, key: K, compute: impl FnOnce() -> V) -> V {
        let known = self.0.borrow().get(&key).cloned();
        known.unwrap_or_else(|| self.set(key, compute()))
    }

    pub fn known<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: std::borrow::Borrow<Q>,
    {
        self.0.borrow().get(key).cloned()
    }

    pub fn remove(&self, key: &K) {
        self.0.borrow_mut().remove(key);
    }

    pub fn clear(&self) {
        self.0.borrow_mut().clear();
    }

    /// Forgets all if it has more than `most`.
    pub fn clear_beyond(&self, most: usize) {
        if self.0.borrow().len() > most {
            self.clear();
        }
    }

    pub fn set(&self, key: K, value: V) -> V {
        self.0.borrow_mut().insert(key, value.clone());
        value
    }
}
