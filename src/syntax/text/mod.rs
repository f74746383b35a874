//! Source as plain text: its lines, words and comments.

pub mod buckets;
pub(super) mod chunks;
pub mod comments;
pub mod grams;
pub mod lines;
pub mod messages;
pub mod terms;
pub mod type_names;
pub mod words;
