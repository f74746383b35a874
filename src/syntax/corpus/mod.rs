//! Shows and checks what is read from a file, for whoever changes the queries, the grammar or the pre-scan.

pub mod expectations;
pub mod inspect;
#[cfg(any(test, fuzzing))]
pub mod invariants;
pub mod snapshot;
