//! What a search took, for a question that makes thousands of them. The unit is a file of a usual size.

/// How much takes as long as one such file: bytes of code to be parsed, bytes to be read for a word, and
/// declarations of a file that has the word.
pub(super) const PARSED_BYTES: usize = 2500;
pub(super) const SCANNED_BYTES: usize = 256 << 10;
pub(super) const DECLARATIONS: usize = 2000;
/// What a text search that reached its limit counts for.
pub(super) const CUT_SEARCH: usize = 100;
