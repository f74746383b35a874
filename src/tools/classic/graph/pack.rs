//! `get_context_pack`: find, read, graph and neighbourhood in one call.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::body::{self, BodyOptions, Graph, Request};
use super::xrefs::{self, Neighborhood};
use super::{CLAIM, Claim, Failure};
use crate::navigate::{NameSearch, View};
use crate::project::RelativePath;
use crate::store::EntityId;
use crate::syntax::facts::{Kind, Lines};
use crate::tools::classic::records::Record;
use crate::tools::classic::source::symbol_source;
use crate::tools::classic::state::{entity_fingerprint, file_fingerprint};
use crate::tools::reply::{Packing, Reply};

pub const KIND: &str = "function_context";

const FIND: &str = "find_symbol";
const READ: &str = "read_symbol";
const GRAPH: &str = "get_function_body_graph";
const NEIGHBORHOOD: &str = "get_symbol_neighborhood";

const OMITTED_CANDIDATES: &str = "edge candidates: see toSymbolId or candidateIds";
const OMITTED_INCOMING: &str = "incomingEdges: see each caller's callLines";
const OMITTED_OUTGOING: &str = "outgoingEdges: see graph.edges";

/// What a pack and its failure share.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Frame<'a> {
    schema: &'static str,
    kind: &'static str,
    status: &'static str,
    candidates: Vec<Record<'a>>,
    steps_executed: Vec<&'static str>,
    max_primitive_steps: u32,
    nested_sequences_allowed: bool,
    #[serde(flatten)]
    claim: Claim,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct NotFound<'a> {
    #[serde(flatten)]
    frame: Frame<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    symbol_id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    query: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Pack<'a> {
    #[serde(flatten)]
    frame: Frame<'a>,
    budget: PackBudget,
    query: Option<&'a str>,
    symbol_id: EntityId,
    selected_symbol: Selected<'a>,
    candidate_count: usize,
    source: Option<String>,
    source_error: Option<String>,
    graph: Option<Graph>,
    graph_error: Option<String>,
    neighborhood: Option<Neighborhood>,
    neighborhood_error: Option<String>,
    steps_skipped: Vec<Skipped>,
    step_count: usize,
    allowed_primitive_steps: [&'static str; 4],
    forbidden_sequence_tools: [&'static str; 2],
    dispatches_through_mcp_tool_loop: bool,
    fingerprints: Fingerprints,
    #[serde(skip_serializing_if = "Option::is_none")]
    omitted: Option<Omitted>,
}

/// What a compact pack leaves out, and where to look instead.
#[derive(Serialize)]
struct Omitted {
    parts: Vec<&'static str>,
    hint: &'static str,
}

impl Omitted {
    fn new(has_graph: bool, has_neighborhood: bool) -> Option<Self> {
        let parts = match (has_graph, has_neighborhood) {
            (true, true) => vec![OMITTED_CANDIDATES, OMITTED_INCOMING, OMITTED_OUTGOING],
            (true, false) => vec![OMITTED_CANDIDATES],
            (false, true) => vec![OMITTED_CANDIDATES, OMITTED_INCOMING],
            (false, false) => return None,
        };
        Some(Self { parts, hint: "budget normal gives them in full" })
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Selected<'a> {
    symbol_id: EntityId,
    r#type: Kind,
    qualified_name: String,
    short_name: &'a str,
    relative_path: &'a RelativePath,
    file_id: &'a str,
    #[serde(flatten)]
    lines: Lines,
}

#[derive(Serialize)]
struct Skipped {
    step: &'static str,
    reason: &'static str,
}

#[derive(Serialize)]
struct Fingerprints {
    index: String,
    symbol: String,
    file: String,
    graph: Option<String>,
}

#[derive(Default)]
struct Steps {
    executed: Vec<&'static str>,
    skipped: Vec<Skipped>,
}

impl Steps {
    /// The step's result, or the text of its failure.
    fn run<T>(
        &mut self,
        step: &'static str,
        is_wanted: bool,
        run: impl FnOnce() -> Result<T>,
    ) -> Result<(Option<T>, Option<String>)> {
        if !is_wanted {
            self.skipped.push(Skipped { step, reason: "not_requested" });
            return Ok((None, None));
        }
        self.executed.push(step);
        match run() {
            Ok(result) => Ok((Some(result), None)),
            Err(error) if error.is::<Failure>() => Ok((None, Some(error.to_string()))),
            Err(error) => Err(error),
        }
    }
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PackArguments {
    symbol_id: Option<String>,
    query: Option<String>,
    budget: PackBudget,
    include_source: bool,
    include_graph: bool,
    include_neighborhood: bool,
    max_source_lines: Option<u32>,
    max_edges: Option<u32>,
    #[serde(flatten)]
    body: BodyOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum PackBudget {
    Compact,
    Normal,
}

pub fn pack(view: &View, arguments: &PackArguments) -> Result<Reply> {
    let (id, query) = (arguments.symbol_id.as_deref(), arguments.query.as_deref());
    ensure!(id.or(query).is_some(), "symbolId or query is required");
    let (mut steps, mut matches) = (Steps::default(), Vec::new());
    if let Some(text) = query.filter(|_| id.is_none()) {
        steps.executed.push(FIND);
        matches = view
            .find(&NameSearch { text, hide_namespaces: true, limit: 8, ..NameSearch::default() })?
            .items;
    } else {
        steps.skipped.push(Skipped { step: FIND, reason: "symbol_id_given" });
    }
    let first =
        |test: fn(Kind) -> bool| matches.iter().find(|(_, it)| test(it.kind)).map(|(_, it)| it);
    let selected = match (id, first(Kind::is_function_definition).or(first(Kind::is_callable))) {
        (Some(id), _) => view.entity_by_id_with_text(id)?.filter(|it| !it.kind.is_data()),
        (None, Some(function)) => view.definition(function)?,
        (None, None) => None,
    };
    let frame = |status, steps_executed| Frame {
        schema: "cpp.context_pack.v0.1",
        kind: KIND,
        status,
        candidates: matches
            .iter()
            .take(5)
            .map(|(fit, it)| Record::new(it, true).with_container().matching(*fit))
            .collect(),
        steps_executed,
        max_primitive_steps: 6,
        nested_sequences_allowed: false,
        claim: CLAIM,
    };
    let Some(symbol) = &selected else {
        return Reply::failure(NotFound {
            frame: frame("symbol_not_found", steps.executed),
            symbol_id: id,
            query,
        });
    };
    let budget = arguments.budget;
    let is_compact = budget == PackBudget::Compact;
    let (lines, edges, neighbours) = if is_compact { (80, 80, 20) } else { (160, 120, 50) };
    let function = || match symbol.kind.is_callable() {
        true => Ok(symbol),
        false => Err(Failure::not_callable(symbol, &symbol.id().to_string())),
    };
    let (source, source_error) = steps.run(READ, arguments.include_source, || {
        Ok(symbol_source(symbol, symbol.lines, arguments.max_source_lines.unwrap_or(lines))?
            .render(Packing::default())
            .join("\n"))
    })?;
    let (graph, graph_error) = steps.run(GRAPH, arguments.include_graph, || {
        body::graph(
            view,
            function()?,
            Request::new(arguments.body, arguments.max_edges.unwrap_or(edges))
                .compact_if(is_compact),
        )
    })?;
    let (neighborhood, neighborhood_error) =
        steps.run(NEIGHBORHOOD, arguments.include_neighborhood, || {
            let whole = xrefs::neighborhood(view, function()?, neighbours, neighbours)?;
            Ok(if is_compact { whole.compact(graph.is_some()) } else { whole })
        })?;
    let omitted =
        if is_compact { Omitted::new(graph.is_some(), neighborhood.is_some()) } else { None };
    let reply = Reply::json(Pack {
        step_count: steps.executed.len(),
        frame: frame("ok", steps.executed),
        budget,
        query,
        symbol_id: symbol.id(),
        selected_symbol: Selected {
            symbol_id: symbol.id(),
            r#type: symbol.kind,
            qualified_name: symbol.qualified_name(),
            short_name: &symbol.name,
            relative_path: symbol.path(),
            file_id: &symbol.outline.file_id,
            lines: symbol.lines,
        },
        candidate_count: matches.len(),
        fingerprints: Fingerprints {
            index: view.fingerprint(),
            symbol: entity_fingerprint(symbol),
            file: file_fingerprint(&symbol.outline).0,
            graph: graph.as_ref().map(|graph| graph.fingerprints.graph.clone()),
        },
        source,
        source_error,
        graph,
        graph_error,
        neighborhood,
        neighborhood_error,
        steps_skipped: steps.skipped,
        allowed_primitive_steps: [FIND, GRAPH, NEIGHBORHOOD, READ],
        forbidden_sequence_tools: ["get_context_pack", "tool_sequence"],
        dispatches_through_mcp_tool_loop: false,
        omitted,
    })?;
    Ok(reply.dense_if(is_compact))
}
