//! Tests that run the real binary on projects in scratch folders.

#[cfg(target_os = "linux")]
mod answers;
mod arguments;
mod build;
mod calls;
#[cfg(target_os = "linux")]
mod cancellation;
mod changes;
mod comments;
mod discovery;
mod encodings;
mod file;
mod flags;
mod freshness;
mod graph;
mod http;
mod kept;
mod lean;
mod lean_changes;
mod lean_corners;
mod location;
mod macros;
mod manual;
mod modules;
mod orientation;
mod protocol;
mod queries;
mod recovery;
mod references;
mod released;
mod sandbox;
mod search;
mod server;
mod setup;
mod text_search;
mod tools;
mod town;
mod unspelled_calls;
mod update;
mod watcher;
#[cfg(windows)]
mod windows;
mod work_trees;
