//! `get_call_xrefs_from`, `get_call_xrefs_to` and `get_symbol_neighborhood`

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::body::graph_fingerprint;
use super::edges::{Edge, StoredEdge};
use super::{CLAIM, Claim, callable, subject};
use crate::navigate::{Coverage, Entity, Page, Relative, Use, UseSearch, Uses, View};
use crate::project::RelativePath;
use crate::store::EntityId;
use crate::syntax::facts::{Kind, Lines};
use crate::tools::gaps::not_followed;
use crate::tools::reply::Reply;

/// Of the classes or methods on either side of a hierarchy.
const MOST_RELATIVES: usize = 2000;
const MOST_MENTIONS: usize = 50;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Ref {
    symbol_id: EntityId,
    kind: Kind,
    name: String,
    qualified_name: String,
    file: RelativePath,
    #[serde(flatten)]
    lines: Lines,
    /// Stands for a caller's incoming edges in a compact pack.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    call_lines: Vec<u32>,
}

impl Ref {
    fn new(entity: &Entity) -> Self {
        let (name, qualified_name, file) =
            (entity.name.clone(), entity.qualified_name(), entity.path().clone());
        Self {
            symbol_id: entity.id(),
            kind: entity.kind,
            name,
            qualified_name,
            file,
            lines: entity.lines,
            call_lines: Vec::new(),
        }
    }

    fn distinct<'a>(entities: impl Iterator<Item = &'a Entity>) -> Vec<Self> {
        let mut seen = foldhash::HashSet::default();
        entities.map(Self::new).filter(|it| seen.insert(it.symbol_id.to_string())).collect()
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Searched {
    complete: bool,
    searched_files: usize,
    candidate_files: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other_mentions: Vec<String>,
}

impl Searched {
    /// `others` are the uses that no declaration holds, and that so can be no edges.
    fn new(coverage: &Coverage, others: &[Use]) -> Self {
        let (searched_files, candidate_files) =
            (coverage.searched_files(), coverage.candidate_files());
        let note = if searched_files < candidate_files {
            Some(
                "The search stopped at its budget. The files nearest to the symbol came first."
                    .into(),
            )
        } else if !others.is_empty() {
            Some(
                "The name is also used outside any declaration; otherMentions has the first lines."
                    .into(),
            )
        } else {
            not_followed(coverage)
        };
        let place = |it: &Use| format!("{}:{}", it.position.path(), it.position.line);
        Self {
            complete: coverage.is_complete() && others.is_empty(),
            searched_files,
            candidate_files,
            note,
            other_mentions: others.iter().take(MOST_MENTIONS).map(place).collect(),
        }
    }
}

/// The uses that are edges, and what the search says of the rest.
fn search(view: &View, symbol: &Entity, search: UseSearch) -> Result<(Vec<Use>, Searched)> {
    let Uses { uses, coverage, .. } = view.uses(symbol, search)?;
    let (edges, others): (Vec<_>, Vec<_>) =
        uses.into_iter().partition(|it| it.user.as_ref().is_some_and(|it| !it.kind.has_members()));
    Ok((edges, Searched::new(&coverage, &others)))
}

fn outgoing(view: &View, function: &Entity, limit: u32) -> Result<Page<StoredEdge>> {
    let Some(function) = view.definition(function)? else { return Ok(Page::of(Vec::new(), 0)) };
    let (graph, fingerprint) =
        (view.body_graph(&function)?, graph_fingerprint(&view.fingerprint(), &function));
    let edges =
        Edge::all(&function, &graph).map(|edge| edge.stored(&function, fingerprint.clone()));
    let mut page = Page::of(edges.collect(), limit as usize);
    page.items.sort_by(|a, b| {
        (a.edge.edge_kind, &a.edge.to_text).cmp(&(b.edge.edge_kind, &b.edge.to_text))
    });
    Ok(page)
}

fn incoming(view: &View, uses: &[Use], limit: u32) -> Page<StoredEdge> {
    let state = view.fingerprint();
    let edge = |found: &Use| {
        let user = found.user.as_ref()?;
        Some(StoredEdge::incoming(found, user, graph_fingerprint(&state, user)))
    };
    Page {
        items: uses.iter().take(limit as usize).filter_map(edge).collect(),
        total: uses.len(),
        is_complete: true,
    }
}

fn xrefs(
    direction: &'static str,
    symbol: &Entity,
    edges: Page<StoredEdge>,
    search: Option<Searched>,
    limit: u32,
) -> Result<Reply> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Request {
        symbol_id: EntityId,
        limit: u32,
    }
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Xrefs {
        schema: &'static str,
        status: &'static str,
        direction: &'static str,
        symbol_id: EntityId,
        symbol: Ref,
        returned_edges: usize,
        total_edges: usize,
        truncated: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        search: Option<Searched>,
        #[serde(flatten)]
        claim: Claim,
        edges: Vec<StoredEdge>,
        request: Request,
    }
    Reply::json(Xrefs {
        schema: "cpp.function_graph_xrefs.v0.1",
        status: "computed",
        direction,
        symbol_id: symbol.id(),
        symbol: Ref::new(symbol),
        returned_edges: edges.items.len(),
        total_edges: edges.total,
        truncated: edges.total > edges.items.len(),
        search,
        claim: CLAIM,
        edges: edges.items,
        request: Request { symbol_id: symbol.id(), limit },
    })
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct XrefsFromArguments {
    symbol_id: String,
    limit: u32,
}

pub fn from(view: &View, arguments: &XrefsFromArguments) -> Result<Reply> {
    let (function, limit) = (callable(view, &arguments.symbol_id)?, arguments.limit);
    xrefs("from", &function, outgoing(view, &function, limit)?, None, limit)
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct XrefsToArguments {
    symbol_id: String,
    limit: u32,
    depth: Option<u32>,
    tests_only: bool,
}

pub fn to(view: &View, arguments: &XrefsToArguments) -> Result<Reply> {
    let symbol = subject(view, &arguments.symbol_id, |it| it.kind.is_data())?;
    let (limit, tests_only) = (arguments.limit, arguments.tests_only);

    let (uses, searched) = search(view, &symbol, UseSearch::new(arguments.depth, tests_only))?;
    xrefs("to", &symbol, incoming(view, &uses, limit), Some(searched), limit)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Neighborhood {
    schema: &'static str,
    status: &'static str,
    symbol_id: EntityId,
    target: Ref,
    caller_count: usize,
    callee_count: usize,
    incoming_edge_count: usize,
    outgoing_edge_count: usize,
    total_incoming_edges: usize,
    total_outgoing_edges: usize,
    truncated: bool,
    search: Searched,
    #[serde(flatten)]
    claim: Claim,
    callers: Vec<Ref>,
    possible_callers: Vec<Ref>,
    callees: Vec<Ref>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hierarchy: Option<Family>,
    incoming_edges: Vec<StoredEdge>,
    outgoing_edges: Vec<StoredEdge>,
    request: Limits,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Limits {
    symbol_id: EntityId,
    incoming_limit: u32,
    outgoing_limit: u32,
}

#[derive(Serialize)]
struct Family {
    above: Vec<Kin>,
    below: Vec<Kin>,
    truncated: bool,
    search: Searched,
}

#[derive(Serialize)]
struct Kin {
    #[serde(flatten)]
    symbol: Ref,
    depth: usize,
    through: String,
}

impl Neighborhood {
    /// Folds the incoming edges into their callers.
    /// `has_graph` says that the reply gives the outgoing edges elsewhere.
    pub fn compact(mut self, has_graph: bool) -> Self {
        for stored in self.incoming_edges.drain(..) {
            let callers =
                if stored.is_doubtful { &mut self.possible_callers } else { &mut self.callers };
            if let Some(caller) =
                callers.iter_mut().find(|it| it.symbol_id == stored.from_symbol_id)
            {
                caller.call_lines.push(stored.edge.line);
            }
        }
        self.incoming_edge_count = 0;
        if has_graph {
            (self.outgoing_edges, self.outgoing_edge_count) = (Vec::new(), 0);
        }
        self.outgoing_edges.iter_mut().for_each(|stored| stored.edge.drop_candidate_records());
        self
    }
}

pub fn neighborhood(
    view: &View,
    symbol: &Entity,
    incoming_limit: u32,
    outgoing_limit: u32,
) -> Result<Neighborhood> {
    let is_class = !symbol.kind.is_callable();
    let (uses, searched) = search(view, symbol, UseSearch::to_depth(u32::from(!is_class)))?;
    let (inward, outward) =
        (incoming(view, &uses, incoming_limit), outgoing(view, symbol, outgoing_limit)?);
    let users = |is_certain: bool| {
        let shown = uses[..inward.items.len()].iter().filter(|it| it.doubt.is_none() == is_certain);
        Ref::distinct(shown.filter_map(|it| it.user.as_ref()))
    };
    let (callers, callees) =
        (users(true), Ref::distinct(outward.items.iter().filter_map(|it| it.edge.callee.as_ref())));
    Ok(Neighborhood {
        schema: "cpp.function_graph_neighborhood.v0.1",
        status: "computed",
        symbol_id: symbol.id(),
        target: Ref::new(symbol),
        caller_count: callers.len(),
        callee_count: callees.len(),
        incoming_edge_count: inward.items.len(),
        outgoing_edge_count: outward.items.len(),
        total_incoming_edges: inward.total,
        total_outgoing_edges: outward.total,
        truncated: inward.total > inward.items.len() || outward.total > outward.items.len(),
        search: searched,
        claim: CLAIM,
        callers,
        possible_callers: users(false),
        callees,
        hierarchy: None,
        incoming_edges: inward.items,
        outgoing_edges: outward.items,
        request: Limits { symbol_id: symbol.id(), incoming_limit, outgoing_limit },
    })
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NeighborhoodArguments {
    symbol_id: String,
    incoming_limit: u32,
    outgoing_limit: u32,
    include_hierarchy: bool,
}

pub fn around(view: &View, arguments: &NeighborhoodArguments) -> Result<Reply> {
    let wants_hierarchy = arguments.include_hierarchy;
    let symbol = subject(view, &arguments.symbol_id, |it| {
        wants_hierarchy
            && (it.kind.is_alias()
                || it.kind.is_class_or_enum() && it.kind != Kind::EnumDeclaration)
    })?;
    let mut reply =
        neighborhood(view, &symbol, arguments.incoming_limit, arguments.outgoing_limit)?;
    if wants_hierarchy {
        let hierarchy = view.hierarchy(&symbol)?;
        let kin = |it: &Relative| Kin {
            symbol: Ref::new(&it.entity),
            depth: it.depth,
            through: it.through.qualified_name(),
        };
        reply.hierarchy = Some(Family {
            above: hierarchy.above.iter().map(kin).collect(),
            below: hierarchy.below.iter().take(MOST_RELATIVES).map(kin).collect(),
            truncated: hierarchy.below.len() > MOST_RELATIVES,
            search: Searched::new(&hierarchy.coverage, &[]),
        });
    }
    Reply::json(reply)
}
