//! Plumbing that every layer uses, and that knows nothing of C++ or the index.

pub mod activity;
pub mod cancel;
pub mod files;
pub mod generations;
pub mod hash;
pub mod memo;
pub mod memory;
pub mod mutex;
pub mod notice;
