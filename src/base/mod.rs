//! Plumbing that every layer uses, and that knows nothing of C++ or the index.

pub mod cancel;
pub mod files;
pub mod hash;
pub mod memo;
pub mod memory;
pub mod mutex;
pub mod notice;
