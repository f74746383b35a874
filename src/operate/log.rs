//! The latest events of one kind, numbered from 1.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use serde::Serialize;

use super::now;
use crate::base::mutex::locked;

const CAPACITY: usize = 5000;

#[derive(Serialize)]
pub struct Event<T> {
    pub id: u64,
    pub time: String,
    #[serde(flatten)]
    pub body: T,
}

pub struct Log<T>(Mutex<VecDeque<Arc<Event<T>>>>);

impl<T> Default for Log<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Log<T> {
    pub fn push(&self, body: T) {
        let (time, mut events) = (now(), locked(&self.0));
        let id = events.back().map_or(1, |last| last.id + 1);
        if events.len() == CAPACITY {
            events.pop_front();
        }
        events.push_back(Arc::new(Event { id, time, body }));
    }

    /// The newest `limit` of the events after `since`, oldest first, and the id of the next to come.
    pub fn page(&self, since: u64, limit: usize) -> (Vec<Arc<Event<T>>>, u64) {
        let events = locked(&self.0);
        let start = events
            .partition_point(|event| event.id <= since)
            .max(events.len().saturating_sub(limit));
        (events.range(start..).cloned().collect(), events.back().map_or(1, |last| last.id + 1))
    }
}
