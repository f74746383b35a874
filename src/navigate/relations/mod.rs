//! Calls, accesses and inheritance. Bodies are parsed and resolved when asked, so nothing is stale.

mod bodies;
mod callees;
mod hierarchy;
mod incoming;
mod mentions;
mod outgoing;
mod spellings;

pub use bodies::{cache_contents, clear_cache, is_body_cached};
pub use callees::{CalleeLevel, MOST_BODIES};
pub use hierarchy::Relative;
pub use incoming::{Use, UseSearch, Uses};
pub use mentions::Coverage;
pub use outgoing::{Access, BodyGraph, CallRow, Reference, Target};
