//! Every question that can be asked of the index, as a typed function.

mod changes;
mod collect;
mod dependencies;
mod files;
mod frames;
mod glob;
mod guess;
mod lookup;
mod modules;
mod name;
mod near;
pub mod orientation;
mod pattern;
mod position;
mod relations;
mod search;
mod survey;
mod symbols;
mod text;
mod view;

pub use crate::sema::{Classification, Doubt, Spelling, Symbol, include_on_disk};
pub use crate::snapshot::{Entity, Outline};
pub use changes::{Comparison, Edit, FileChange, Hunk, Leftovers, Stage, hunks};
pub use collect::Page;
pub use dependencies::{Dependency, Direction};
pub use frames::Frame;
pub use glob::Glob;
pub use guess::{Candidate, Usage};
pub use lookup::{Match, Place, Tier, Wanted, Whereabouts};
pub use modules::Window;
pub use name::{MatchKind, Name};
pub use near::{Nearness, did_you_mean, not_found};
pub use pattern::Pattern;
pub use position::Relation;
pub use relations::{
    Access, BodyGraph, CallRow, CalleeLevel, Coverage, MOST_BODIES, Reference, Relative, Target,
    Use, UseSearch, Uses, cache_contents, clear_cache, is_body_cached,
};
pub use search::{FileFilter, NameSearch, Order, Sort, in_container};
pub use survey::{Size, Survey};
pub use text::TextScope;
pub use view::View;
