//! Counts the questions that are being answered, so that background work can give way to them.

use std::sync::{Condvar, Mutex};

use super::mutex::locked;

#[derive(Default)]
pub struct Activity {
    running: Mutex<usize>,
    ended: Condvar,
}

/// Counts as running until it is dropped.
pub struct Running<'a>(&'a Activity);

impl Activity {
    pub fn begin(&self) -> Running<'_> {
        *locked(&self.running) += 1;
        Running(self)
    }

    /// Returns once nothing is running.
    pub fn give_way(&self) {
        drop(self.ended.wait_while(locked(&self.running), |running| *running > 0));
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        *locked(&self.0.running) -= 1;
        self.0.ended.notify_all();
    }
}
