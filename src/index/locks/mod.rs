//! How several processes take turns at writing one index.

pub mod file_lock;
pub mod journal;
pub mod lock;
