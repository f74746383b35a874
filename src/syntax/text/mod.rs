//! Source as plain text: its lines, words and comments.

pub mod buckets;
pub mod comments;
pub mod lines;
pub mod words;
