//! `get_function_body_graph`

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::edges::Edge;
use super::{CLAIM, Claim};
use crate::base::hash::{hex, sha256};
use crate::navigate::{Entity, View, is_body_cached};
use crate::project::RelativePath;
use crate::store::EntityId;
use crate::syntax::facts::Lines;
use crate::tools::classic::state::file_fingerprint;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The arguments of `BODY_OPTIONS`.
#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BodyOptions {
    mode: CacheMode,
    include_control_flow: bool,
    include_data_access: bool,
    include_external: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum CacheMode {
    ComputeIfMissing,
    CacheOnly,
    Refresh,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    #[serde(flatten)]
    options: BodyOptions,
    max_edges: u32,
    /// Repeated edges are joined, and candidates are given by id only.
    #[serde(skip)]
    is_compact: bool,
}

impl Request {
    pub fn new(options: BodyOptions, max_edges: u32) -> Self {
        Self { options, max_edges, is_compact: false }
    }

    pub fn compact_if(self, is_compact: bool) -> Self {
        Self { is_compact, ..self }
    }

    fn wants(&self, edge: &Edge) -> bool {
        match edge.edge_kind {
            "control_flow_marker" => self.options.include_control_flow,
            "reads_data_candidate" | "writes_data_candidate" => self.options.include_data_access,
            "calls_external" => self.options.include_external,
            _ => true,
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Graph {
    schema: &'static str,
    status: &'static str,
    from_cache: bool,
    symbol_id: EntityId,
    function_name: String,
    qualified_name: String,
    file: RelativePath,
    range: Lines,
    parser: Component,
    resolver: Component,
    #[serde(flatten)]
    claim: Claim,
    pub fingerprints: Fingerprints,
    total_edges: usize,
    truncated: bool,
    edges: Vec<Edge>,
    request: Request,
}

#[derive(Serialize)]
struct Component {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'static str>,
    version: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Fingerprints {
    function_body: String,
    file: String,
    symbol_index: String,
    module_visibility: String,
    pub graph: String,
}

fn digest(text: &str) -> String {
    format!("sha256:{}", hex(&sha256(text.as_bytes())))
}

/// An edit anywhere may change what a call resolves to, so it covers the whole index.
pub fn graph_fingerprint(state: &str, function: &Entity) -> String {
    digest(&format!("{state} {}", function.id()))
}

/// `function` has its text.
pub fn graph(view: &View, function: &Entity, request: Request) -> Result<Graph> {
    let from_cache = request.options.mode != CacheMode::Refresh && is_body_cached(function);
    let is_miss = request.options.mode == CacheMode::CacheOnly && !from_cache;
    let mut edges = Vec::new();
    if !is_miss {
        edges.extend(
            Edge::all(function, &view.body_graph(function)?).filter(|edge| request.wants(edge)),
        );
    }
    if request.is_compact {
        edges = Edge::without_repeats(edges);
        edges.iter_mut().for_each(Edge::drop_candidate_records);
    }
    let total_edges = edges.len();
    edges.truncate(request.max_edges as usize);
    let (lines, state) = (function.lines, view.fingerprint());
    let text = function
        .outline
        .text()
        .split('\n')
        .skip(lines.start_line as usize - 1)
        .take(lines.count() as usize);
    Ok(Graph {
        schema: "cpp.function_body_graph.v0.1",
        status: if is_miss { "cache_miss" } else { "computed" },
        from_cache,
        symbol_id: function.id(),
        function_name: function.name.clone(),
        qualified_name: function.qualified_name(),
        file: function.path().clone(),
        range: lines,
        parser: Component { id: Some("tree-sitter-cpp"), version: VERSION },
        resolver: Component { id: None, version: VERSION },
        claim: CLAIM,
        fingerprints: Fingerprints {
            function_body: digest(&text.collect::<Vec<_>>().join("\n")),
            file: file_fingerprint(&function.outline).0,
            module_visibility: digest(&format!("{state} {}", function.path())),
            graph: graph_fingerprint(&state, function),
            symbol_index: state,
        },
        total_edges,
        truncated: total_edges > edges.len(),
        edges,
        request,
    })
}
