//! Tests that run the real binary on projects in scratch folders.

mod build;
mod calls;
mod discovery;
mod encodings;
mod file;
mod freshness;
mod graph;
mod protocol;
mod recovery;
mod sandbox;
mod search;
mod server;
mod tools;
mod update;
mod watcher;
