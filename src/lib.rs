//! Finds and reads exact C++ source ranges, with no build and no compiler.
//!
//! The supported interfaces are the `cppidx` command and its MCP tools. Modules import only from
//! those listed after them in `docs/architecture.md`.

mod base;
mod cli;
mod derive;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod index;
mod markdown;
mod navigate;
mod operate;
mod project;
mod sema;
mod serve;
mod snapshot;
mod store;
mod syntax;
mod tools;
mod tui;

pub use cli::run;
