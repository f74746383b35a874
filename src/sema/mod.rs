//! The meaning of names: C++ lookup and types as far as syntax allows. Where it cannot tell, it says so.
//!
//! A [`Catalog`] remembers a snapshot's names for one question, a [`TranslationUnit`] is what one file can see, and
//! a [`Resolver`] types the expressions of one body. A [`FileClassifier`] says what any word of a file stands for.

mod allowance;
mod bodies;
mod calls;
mod catalog;
mod classify;
mod companions;
mod constructors;
mod conversions;
mod declared;
mod evaluate;
mod file;
mod fingerprint;
mod fit;
mod frameworks;
mod implicit;
mod include_graph;
mod includes;
mod instances;
mod library;
mod lists;
mod local_classes;
mod lookup;
mod macro_names;
mod macros;
mod members;
mod names;
mod operators;
mod overload;
mod overrides;
mod owners;
mod pasters;
mod plain_bases;
mod referent;
mod remembered;
mod scopes;
mod signatures;
mod sought;
mod switches;
mod symbol;
mod templates;
#[cfg(test)]
mod tests;
mod types;
mod unit;

pub use bodies::{body_of, cache_contents, clear_cache, code_of, is_body_cached, note_graph};
pub use calls::Spelling;
pub use catalog::{Catalog, Decl};
pub use classify::{Access, Classification, Doubt, MOST_CANDIDATES};
pub use constructors::is_copy_or_move;
pub use evaluate::Resolver;
pub use file::{FileClassifier, Occurrence};
pub use implicit::{builds_something, is_constructor, is_destructor, is_special};
pub use include_graph::{Includers, MOST_HOSTS, MOST_HOSTS_ABOVE};
pub use includes::include_on_disk;
pub use operators::rewritten_as;
pub use referent::Referent;
pub use signatures::{have_same_types, may_have_same_shape};
pub use sought::{Judgement, Sought};
pub use switches::EnumSwitch;
pub use symbol::Symbol;
pub use types::{Class, Found};
pub use unit::{TranslationUnit, is_for_other_files};
