//! A cache of bounded size, which drops what was not used for longest.

use foldhash::HashMap;

/// Values by the hash of what they were made from. When the recent ones fill their room, the older ones go.
pub struct Generations<V> {
    recent: HashMap<u128, V>,
    older: HashMap<u128, V>,
    /// The size of the recent ones, and how large that may be.
    size: usize,
    room: usize,
}

impl<V> Generations<V> {
    pub fn new(room: usize) -> Self {
        Self { recent: HashMap::default(), older: HashMap::default(), size: 0, room }
    }

    pub fn get(&self, key: u128) -> Option<&V> {
        self.recent(key).or_else(|| self.older.get(&key))
    }

    /// One that needs no [`Self::keep`] to stay.
    pub fn recent(&self, key: u128) -> Option<&V> {
        self.recent.get(&key)
    }

    /// Makes it a recent one, unless it is too large. Returns whether the older ones went.
    pub fn keep(&mut self, key: u128, value: V, size: usize) -> bool {
        let is_full = self.size > self.room;
        if is_full {
            (self.older, self.size) = (std::mem::take(&mut self.recent), 0);
        }
        if size <= self.room && self.recent.insert(key, value).is_none() {
            self.older.remove(&key);
            self.size += size;
        }
        is_full
    }

    pub fn set_room(&mut self, room: usize) {
        self.room = room;
    }

    pub fn count(&self) -> usize {
        self.recent.len() + self.older.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_kept_again_outlives_the_rest() {
        let mut cache = Generations::new(10);
        for key in 1..100 {
            cache.keep(key, (), 4);
            cache.keep(0, (), 4);
        }
        cache.keep(100, (), 11);
        let kept = Vec::from_iter((0..=100).filter(|it| cache.get(*it).is_some()));
        assert!(kept.starts_with(&[0]) && kept.ends_with(&[99]) && kept.len() <= 6, "{kept:?}");
        assert_eq!(cache.count(), kept.len());
    }
}
