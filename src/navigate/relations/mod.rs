//! Calls, accesses and inheritance. Bodies are parsed and resolved when asked, so nothing is stale.

mod bodies;
mod hierarchy;
mod incoming;
mod mentions;
mod outgoing;
mod subject;

pub use bodies::{cache_contents, clear_cache, is_body_cached};
pub use hierarchy::Relative;
pub use incoming::{Doubt, Use, UseSearch, Uses};
pub use mentions::Coverage;
pub use outgoing::{Access, BodyGraph, CallRow, Reference, Target};
