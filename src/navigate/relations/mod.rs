//! Uses, calls and inheritance. Code is parsed and resolved when asked, so nothing is stale.

mod callees;
mod carriers;
mod chains;
mod clues;
mod coverage;
mod export;
mod finder;
mod fixtures;
mod hierarchy;
mod incoming;
mod local_classes;
mod mentions;
mod other_files;
mod outgoing;
mod pasting;
mod position;
mod sight;
mod stand_ins;
mod subclasses;
mod supplies;
mod sweep;
mod through_macros;
mod turns;
mod unspelled;

pub use callees::{CalleeLevel, MOST_BODIES};
pub use chains::Chains;
pub use coverage::{Coverage, Gap};
pub use export::ReferenceRow;
pub use finder::Totals;
pub use hierarchy::Relative;
pub use incoming::{Use, UseSearch, Uses, Way};
pub use local_classes::LocalRelative;
pub use other_files::OtherFiles;
pub use outgoing::{BodyGraph, CallRow, Reference, Target};
pub use position::Position;
