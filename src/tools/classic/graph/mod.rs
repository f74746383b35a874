//! The function graph: what a body calls and touches, and who calls it.

mod body;
mod edges;
mod pack;
mod xrefs;

use std::fmt;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::SYMBOL_ID;
use crate::navigate::{Entity, View};
use crate::tools::parameters::Parameter;
use crate::tools::reply::{PACKING, Reply};
use crate::tools::{Tool, Typed};

const BODY_OPTIONS: &[Parameter] = &[
    Parameter::choice("mode", &["compute_if_missing", "cache_only", "refresh"], ""),
    Parameter::flag("includeControlFlow", true, ""),
    Parameter::flag("includeDataAccess", true, ""),
    Parameter::flag("includeExternal", true, "Calls to what the project does not declare"),
];
const LIMIT: Parameter = Parameter::count("limit", 200, [0, 1000], "");

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "get_function_body_graph",
        description: "List what one function's body calls, reads and writes, and its control flow, with lines.",
        parameters: &[
            &[SYMBOL_ID.required(), Parameter::count("maxEdges", 200, [0, 1000], "")],
            BODY_OPTIONS,
            PACKING,
        ],
        run: &Typed(|view, arguments: &BodyGraphArguments| {
            let function = callable(view, &arguments.symbol_id)?;
            Reply::json(body::graph(
                view,
                &function,
                body::Request::new(arguments.options, arguments.max_edges),
            )?)
        }),
    },
    Tool {
        name: "get_call_xrefs_from",
        description: "List a function's outgoing edges. A declaration gives those of its definition.",
        parameters: &[&[SYMBOL_ID.required(), LIMIT], PACKING],
        run: &Typed(xrefs::from),
    },
    Tool {
        name: "get_call_xrefs_to",
        description: "List a function's callers in the whole project: certain ones first, then possible ones as calls_ambiguous. \
                      Given a dataId, lists its reads and writes.",
        parameters: &[
            &[
                SYMBOL_ID.required(),
                LIMIT,
                Parameter::count("depth", 1, [1, 20], "2 adds the callers' callers").unfilled(),
                Parameter::flag(
                    "testsOnly",
                    false,
                    "Only the tests that reach it, at any depth unless one is given",
                ),
            ],
            PACKING,
        ],
        run: &Typed(xrefs::to),
    },
    Tool {
        name: "get_symbol_neighborhood",
        description: "A function's callers and callees in one reply.",
        parameters: &[
            &[
                SYMBOL_ID.required(),
                Parameter::count("incomingLimit", 100, [0, 1000], ""),
                Parameter::count("outgoingLimit", 100, [0, 1000], ""),
                Parameter::flag(
                    "includeHierarchy",
                    false,
                    "Add a method's overrides, or a class's bases and derived classes",
                ),
            ],
            PACKING,
        ],
        run: &Typed(xrefs::around),
    },
    Tool {
        name: "get_context_pack",
        description: "Find one function by query or symbolId, and get its source, body graph, callers and callees.",
        parameters: &[
            &[
                SYMBOL_ID,
                Parameter::text("query", "A name, plain or qualified"),
                Parameter::choice("kind", &[pack::KIND], ""),
                Parameter::choice("sequence", &[pack::KIND], "Alias of kind"),
                Parameter::choice(
                    "budget",
                    &["compact", "normal"],
                    "Sets the default limits; compact says nothing twice",
                ),
                Parameter::flag("includeSource", true, ""),
                Parameter::flag("includeGraph", true, ""),
                Parameter::flag("includeNeighborhood", true, ""),
                Parameter::count("maxSourceLines", 160, [1, 500], "").unfilled(),
                Parameter::count("maxEdges", 120, [0, 300], "").unfilled(),
                Parameter::refused("steps"),
                Parameter::refused("tools"),
            ],
            BODY_OPTIONS,
            PACKING,
        ],
        run: &Typed(pack::pack),
    },
];

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct BodyGraphArguments {
    symbol_id: String,
    max_edges: u32,
    #[serde(flatten)]
    options: body::BodyOptions,
}

/// The two keys by which the contract says that a result describes structure, not behaviour.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Claim {
    claim_strength: &'static str,
    behavior_claims_allowed: bool,
}

const CLAIM: Claim =
    Claim { claim_strength: "source_structure_allowed", behavior_claims_allowed: false };

/// An error whose text is JSON.
#[derive(Debug, Serialize)]
struct Failure {
    code: &'static str,
    message: String,
    #[serde(rename = "symbolId")]
    id: String,
    symbol_id: String,
}

impl Failure {
    fn not_callable(symbol: &Entity, id: &str) -> Self {
        Self::new(
            "not_callable_symbol",
            id,
            format!("The symbol is a {}, not a function", symbol.kind.name()),
        )
    }

    fn new(code: &'static str, id: &str, message: impl Into<String>) -> Self {
        let id = &id[..id.floor_char_boundary(100)];
        Self { code, message: message.into(), id: id.into(), symbol_id: id.into() }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl std::error::Error for Failure {}

/// With its text. Besides functions, it takes what `also` does.
fn subject(view: &View, id: &str, also: impl Fn(&Entity) -> bool) -> Result<Entity> {
    match view.entity_by_id_with_text(id)? {
        None => Err(Failure::new(
            "symbol_not_found",
            id,
            "Symbol not found; get an id from find_symbol",
        ))?,
        Some(entity) if entity.kind.is_callable() || also(&entity) => Ok(entity),
        Some(other) => Err(Failure::not_callable(&other, id))?,
    }
}

fn callable(view: &View, id: &str) -> Result<Entity> {
    subject(view, id, |_| false)
}
