//! The tools of the Python indexer, with its arguments and its JSON.

mod comments;
mod data;
mod document;
mod files;
mod graph;
mod history;
mod hunks;
mod layout;
mod modules;
mod orientation;
mod position;
mod records;
mod source;
mod state;
mod structure;
mod symbols;

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};
use strum::VariantArray;

pub use document::FileDocument;
pub use records::record_json;

use super::Tool;
use super::offer::Need;
use super::parameters::Parameter;
use crate::syntax::facts::Kind;

pub(super) const GROUPS: &[(Need, &[Tool])] = &[
    (Need::Nothing, state::TOOLS),
    (Need::Nothing, symbols::TOOLS),
    (Need::Nothing, source::TOOLS),
    (Need::Nothing, position::TOOLS),
    (Need::Nothing, files::TOOLS),
    (Need::Nothing, structure::TOOLS),
    (Need::Nothing, data::TOOLS),
    (Need::Nothing, comments::TOOLS),
    (Need::Nothing, modules::TOOLS),
    (Need::Nothing, graph::TOOLS),
    (Need::Git, history::TOOLS),
    (Need::Git, hunks::TOOLS),
    (Need::Orientation, orientation::TOOLS),
];

const QUERY: &[Parameter] = &[
    Parameter::text("query", "A name, plain or qualified"),
    Parameter::text("name", "Alias of query"),
];
const FILE: Parameter = Parameter::text("file", "Path in the project, or fileId").with_paths();
const SYMBOL_ID: Parameter = Parameter::text("symbolId", "");
const DATA_ID: Parameter = Parameter::text("dataId", "");
const COMPACT: Parameter = Parameter::flag("compact", false, "Fewer keys");
const CONTAINER: Parameter = Parameter::text("container", "Enclosing class or namespace");
const FILE_PATTERN: Parameter =
    Parameter::text("filePattern", "Glob over paths; * also matches /").with_paths();
const SYMBOL_TYPES: Parameter =
    Parameter::list("symbolTypes", &[], "Such as class, function, method, macro, test");
const HIDE_NAMESPACES: Parameter = Parameter::flag("hideNamespaces", false, "");

#[derive(Deserialize, Serialize)]
struct NoArguments {}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct DataIdArguments {
    data_id: String,
}

#[derive(Deserialize, Serialize)]
struct PatternArguments {
    pattern: String,
    limit: usize,
}

/// The arguments of `QUERY`.
#[derive(Deserialize, Serialize)]
struct NameQuery {
    query: Option<String>,
    name: Option<String>,
}

impl NameQuery {
    fn text(&self) -> Result<&str> {
        self.query
            .as_deref()
            .or(self.name.as_deref())
            .context("query is required: the name to look for")
    }
}

/// The symbol types, or the data kinds, that a list argument names. `name` is for the error message.
fn kinds(texts: &[String], name: &str, of_data: bool) -> Result<Vec<Kind>> {
    let known = || Kind::VARIANTS.iter().filter(|kind| kind.is_data() == of_data);
    let parse = |text: &String| {
        known().find(|kind| kind.name().eq_ignore_ascii_case(text.trim())).copied().ok_or_else(
            || {
                anyhow!(
                    "{name} holds {text:?}; it takes: {}",
                    known().map(|kind| kind.name()).collect::<Vec<_>>().join(", ")
                )
            },
        )
    };
    texts.iter().map(parse).collect()
}
