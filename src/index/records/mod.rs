//! The contract's JSON records of an index, which tools return and which are also written beside it.

pub mod json_files;
pub mod module_map;
pub mod orientation;
