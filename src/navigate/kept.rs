//! Results that outlive their question, for as long as nothing changes that it has read.

use std::sync::{Arc, Mutex};

use anyhow::Result;

use crate::base::mutex::locked;
use crate::snapshot::{Footprint, Snapshot};

pub struct Kept<T> {
    /// The newest first.
    entries: Mutex<Vec<Arc<Entry<T>>>>,
    most_entries: usize,
    most_weight: usize,
}

struct Entry<T> {
    question: String,
    footprint: Footprint,
    weight: usize,
    result: T,
}

impl<T: Clone> Kept<T> {
    pub const fn new(most_entries: usize, most_weight: usize) -> Self {
        Self { entries: Mutex::new(Vec::new()), most_entries, most_weight }
    }

    /// `question` has all that the result depends on, besides the project.
    pub fn get(&self, snapshot: &Snapshot, question: &str) -> Result<Option<T>> {
        let entry = locked(&self.entries).iter().find(|it| it.question == question).cloned();
        Ok(match entry {
            Some(entry) if snapshot.adopts(&entry.footprint)? => Some(entry.result.clone()),
            _ => None,
        })
    }

    /// Returns whether it is kept.
    pub fn put(
        &self,
        snapshot: &Snapshot,
        question: String,
        result: &T,
        weight: usize,
    ) -> Result<bool> {
        let footprint = snapshot.footprint()?.filter(|_| weight <= self.most_weight);
        let (mut entries, mut total) = (locked(&self.entries), 0);
        entries.retain(|it| it.question != question);
        let Some(footprint) = footprint else { return Ok(false) };
        entries.insert(0, Arc::new(Entry { question, footprint, weight, result: result.clone() }));
        entries.retain(|it| {
            total += it.weight;
            total <= self.most_weight
        });
        entries.truncate(self.most_entries);
        Ok(true)
    }
}
