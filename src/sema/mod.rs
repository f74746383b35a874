//! The meaning of names: C++ lookup and types as far as syntax allows. Where it cannot tell, it says so.
//!
//! A [`Catalog`] remembers a snapshot's names for one question, a [`TranslationUnit`] is what one file can see, and
//! a [`Resolver`] types the expressions of one body.

mod calls;
mod catalog;
mod classify;
mod declared;
mod evaluate;
mod fit;
mod include_graph;
mod includes;
mod library;
mod lookup;
mod members;
mod operators;
mod overload;
mod overrides;
mod scopes;
mod signatures;
mod sought;
mod symbol;
#[cfg(test)]
mod tests;
mod types;
mod unit;

pub use calls::{Callee, Spelling};
pub use catalog::{Catalog, Decl, Memo};
pub use classify::{Classification, Doubt, MOST_CANDIDATES};
pub use evaluate::Resolver;
pub use includes::{headers, include_on_disk};
pub use signatures::have_same_types;
pub use sought::{SiteUse, Sought};
pub use symbol::Symbol;
pub use types::{Class, Found};
pub use unit::TranslationUnit;
