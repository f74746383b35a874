//! The questions of the web page. Its answers are for people, so they give no advice on arguments.

mod folder;
mod list;
mod names;
mod neighbours;
mod source;

pub use folder::folder;
pub use list::List;
pub use names::meaning;
pub use neighbours::neighbours;
pub use source::{source, state};

use serde::Serialize;

use crate::navigate::Dependency;

/// What an include or an import brings in.
#[derive(Serialize)]
#[serde(tag = "sort", content = "name", rename_all = "snake_case")]
enum Linked {
    File(String),
    Module(String),
    Outside(String),
}

impl From<Dependency> for Linked {
    fn from(dependency: Dependency) -> Self {
        match dependency {
            Dependency::File(path) => Self::File(path.to_string()),
            Dependency::Module(name) => Self::Module(name),
            Dependency::Outside(name) => Self::Outside(name),
        }
    }
}
