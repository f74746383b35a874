//! Every question that can be asked of the index, as a typed function.

mod changes;
mod derived;
mod effort;
mod kept;
mod lookup;
pub mod orientation;
mod passage;
mod plain_words;
mod ranking;
mod relations;
mod search;
mod structure;
mod symbols;
mod text;
mod traces;
mod view;
mod warm_up;

pub use crate::sema::{
    Access, Classification, Doubt, EnumSwitch, Spelling, Symbol, cache_contents, clear_cache,
    include_on_disk, is_body_cached,
};
pub use crate::snapshot::{Entity, Outline};
pub use changes::{
    ChangedLine, Comparison, FileChange, Hunk, Leftovers, Stage, SymbolEdit, hunks, unified_diff,
};
pub use kept::Kept;
pub use lookup::{Phrasing, Place, SymbolMatch, Tier, Wanted, Whereabouts};
pub use passage::Passage;
pub use plain_words::WordMatch;
pub use relations::{
    BodyGraph, CallRow, CalleeLevel, Chains, Coverage, Gap, LocalRelative, MOST_BODIES, OtherFiles,
    Position, Reference, ReferenceRow, Relative, Target, Totals, Use, UseSearch, Uses, Way,
};
pub use search::collect::Page;
pub use search::guess::{Candidate, Usage};
pub use search::name::{AskedName, MatchKind};
pub use search::near::{Nearness, did_you_mean, not_found};
pub use search::{FileFilter, NameSearch, Order, Sort, in_container};
pub use structure::dependencies::{Dependency, Direction};
pub use structure::modules::Window;
pub use structure::position::Relation;
pub use structure::spread::spread;
pub use structure::survey::{Size, Survey};
pub use text::TextScope;
pub use text::census::{Census, FileHits};
pub use text::glob::Glob;
pub use text::pattern::{Pattern, Syntax};
pub use text::question::{Readings, TextQuestion};
pub use traces::{Frame, Inexact};
pub use view::View;
pub use warm_up::warm_up;
