//! What a search took, for a question that makes thousands of them. The unit is a file of a usual size.

/// How many bytes take as long as one such file: to be parsed, to be lexed, and to be read for a word that they lack.
pub(super) const PARSED_BYTES: usize = 1000;
pub(super) const LEXED_BYTES: usize = 32 << 10;
pub(super) const SCANNED_BYTES: usize = 256 << 10;
/// What a text search that reached its limit counts for.
pub(super) const CUT_SEARCH: usize = 100;
