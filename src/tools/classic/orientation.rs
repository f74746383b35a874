//! The project's own notes on what its folders are for.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::NoArguments;
use crate::index::records::orientation::{DocumentBrief, Node, ORIENTATION_SCHEMA};
use crate::navigate::View;
use crate::navigate::orientation::{
    self, FIELD_NAMES, Finding, HealthCounts, NodeFilter, NodeMatch, Step,
};
use crate::tools::parameters::Parameter;
use crate::tools::reply::{PACKING, Reply};
use crate::tools::{Tool, Typed};

const MOST_FINDINGS: usize = 500;
const ADDRESS: &str = "A folder (. is the root), a document or an id";

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "get_project_orientation",
        description: "Where to begin: the project's own notes on its root and top-level folders. They route; they prove nothing about code.",
        parameters: &[&[Parameter::count("maxNodes", 12, [1, 50], "")], PACKING],
        run: &Typed(|view, arguments: &OrientationArguments| {
            let all = view.orientation()?;
            list("summary.v1", &all.nodes, orientation::overview(&all), arguments.max_nodes)
        }),
    },
    Tool {
        name: "list_orientation_nodes",
        description: "Every documented folder, with its purpose.",
        parameters: &[&[Parameter::limit(200, 500)], PACKING],
        run: &Typed(|view, arguments: &ListNodesArguments| {
            let nodes = view.orientation()?.nodes;
            list("list.v1", &nodes, nodes.iter().collect(), arguments.limit)
        }),
    },
    Tool {
        name: "get_orientation_node",
        description: "One folder's whole note, with its map and boundaries.",
        parameters: &[&[Parameter::text("path", ADDRESS).required().with_paths()], PACKING],
        run: &Typed(|view, arguments: &NodeArguments| {
            Reply::json(view.orientation_node(&view.orientation()?, &arguments.path)?)
        }),
    },
    Tool {
        name: "search_orientation",
        description: "Rank the documented folders for a topic, when you know no name to look up.",
        parameters: &[
            &[Parameter::text("query", "Words of the topic").required(), Parameter::limit(20, 100)],
            PACKING,
        ],
        run: &Typed(search),
    },
    Tool {
        name: "query_orientation_nodes",
        description: "Filter the documented folders by kind, path and the text of their fields.",
        parameters: &[
            &[
                Parameter::list("kind", &["topology", "folder_orientation"], ""),
                Parameter::list("folder", &[], "Substrings, of which one must fit"),
                Parameter::fields(
                    "fieldsContain",
                    FIELD_NAMES,
                    "Substrings by field, such as {\"purpose\": [\"cache\"]}; every field must hold one",
                ),
                Parameter::fields("anyFieldsContain", FIELD_NAMES, "Likewise; one field is enough"),
                Parameter::flag(
                    "excludeAntiMatches",
                    false,
                    "Drop folders that disclaim a searched word",
                ),
                Parameter::limit(100, 500),
            ],
            PACKING,
        ],
        run: &Typed(query),
    },
    Tool {
        name: "trace_orientation_path",
        description: "The shortest way from one folder's note to another's.",
        parameters: &[
            &[
                Parameter::text("from", ADDRESS).required().with_paths(),
                Parameter::text("to", "").required(),
                Parameter::count("maxDepth", 20, [1, 50], "Hops"),
            ],
            PACKING,
        ],
        run: &Typed(trace),
    },
    Tool {
        name: "get_orientation_health",
        description: "What the notes lack, and which of their paths lead nowhere.",
        parameters: &[PACKING],
        run: &Typed(health),
    },
];

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct OrientationArguments {
    max_nodes: usize,
}

#[derive(Deserialize, Serialize)]
struct ListNodesArguments {
    limit: usize,
}

#[derive(Deserialize, Serialize)]
struct NodeArguments {
    path: String,
}

/// Says what a reply is, and how little it proves.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Evidence<T> {
    schema: String,
    evidence_kind: &'static str,
    claim_strength: &'static str,
    #[serde(flatten)]
    body: T,
}

impl<T: Serialize> Evidence<T> {
    fn new(name: &str, evidence_kind: &'static str, body: T) -> Self {
        Self {
            schema: format!("{ORIENTATION_SCHEMA}.{name}"),
            evidence_kind,
            claim_strength: "metadata_only",
            body,
        }
    }
}

fn briefs<'a>(nodes: &[&'a Node], limit: usize) -> Vec<&'a DocumentBrief> {
    nodes.iter().take(limit).map(|node| &node.brief).collect()
}

fn list(name: &str, all: &[Node], chosen: Vec<&Node>, limit: usize) -> Result<Reply> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct List<'a> {
        schema: String,
        total_nodes: usize,
        returned_nodes: usize,
        nodes: Vec<&'a DocumentBrief>,
    }
    let (schema, nodes) = (format!("{ORIENTATION_SCHEMA}.{name}"), briefs(&chosen, limit));
    Reply::json(List { schema, total_nodes: all.len(), returned_nodes: nodes.len(), nodes })
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Totals {
    total_nodes: usize,
    total_matches: usize,
    returned_matches: usize,
}

impl Totals {
    fn new(total_nodes: usize, total_matches: usize, limit: usize) -> Self {
        Self { total_nodes, total_matches, returned_matches: total_matches.min(limit) }
    }
}

#[derive(Deserialize, Serialize)]
struct SearchNodesArguments {
    query: String,
    limit: usize,
}

fn search(view: &View, arguments: &SearchNodesArguments) -> Result<Reply> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Search<'a> {
        algorithm: &'static str,
        query: &'a str,
        query_terms_original: &'a [String],
        query_terms_used: &'a [String],
        removed_stopwords: &'a [String],
        routing_confidence: &'static str,
        #[serde(flatten)]
        totals: Totals,
        matches: &'a [NodeMatch<'a>],
    }
    let (nodes, query) = (view.orientation()?.nodes, arguments.query.trim());
    let (terms, matches) = orientation::search(&nodes, query);
    let totals = Totals::new(nodes.len(), matches.len(), arguments.limit);
    let body = Search {
        algorithm: "bm25",
        query,
        query_terms_original: &terms.original,
        query_terms_used: &terms.used,
        removed_stopwords: &terms.stop_words,
        routing_confidence: orientation::confidence(&matches),
        matches: &matches[..totals.returned_matches],
        totals,
    };
    Reply::json(Evidence {
        claim_strength: "routing_hint_only",
        ..Evidence::new("search.v2.1", "orientation_routing", body)
    })
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct QueryNodesArguments {
    kind: Vec<String>,
    folder: Vec<String>,
    fields_contain: Vec<(String, Vec<String>)>,
    any_fields_contain: Vec<(String, Vec<String>)>,
    exclude_anti_matches: bool,
    limit: usize,
}

fn query(view: &View, arguments: &QueryNodesArguments) -> Result<Reply> {
    #[derive(Serialize)]
    struct Query<'a> {
        #[serde(flatten)]
        totals: Totals,
        nodes: Vec<&'a DocumentBrief>,
    }
    let filter = NodeFilter {
        kinds: &arguments.kind,
        folders: &arguments.folder,
        all_of: &arguments.fields_contain,
        any_of: &arguments.any_fields_contain,
        excludes_anti_matches: arguments.exclude_anti_matches,
    };
    let (nodes, limit) = (view.orientation()?.nodes, arguments.limit);
    let matches = filter.apply(&nodes);
    let body = Query {
        totals: Totals::new(nodes.len(), matches.len(), limit),
        nodes: briefs(&matches, limit),
    };
    Reply::json(Evidence::new("query.v1", "orientation", body))
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct TraceArguments {
    from: String,
    to: String,
    max_depth: u32,
}

fn trace(view: &View, arguments: &TraceArguments) -> Result<Reply> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Trace<'a> {
        path_found: bool,
        from: &'a str,
        to: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        path_length: Option<usize>,
        #[serde(skip_serializing_if = "Option::is_none")]
        path: Option<Vec<Step<'a>>>,
    }
    let all = view.orientation()?;
    let node = |address| view.orientation_node(&all, address);
    let (from, to) = (node(&arguments.from)?, node(&arguments.to)?);
    let path = orientation::route(&all, from, to, arguments.max_depth);
    let (from, to) = (&from.brief.orientation_id, &to.brief.orientation_id);
    let body = Trace {
        path_found: path.is_some(),
        from,
        to,
        path_length: path.as_ref().map(Vec::len),
        path,
    };
    Reply::json(Evidence::new("path.v1", "orientation_navigation_path", body))
}

fn health(view: &View, _: &NoArguments) -> Result<Reply> {
    #[derive(Serialize)]
    struct Health<'a> {
        counts: HealthCounts,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        truncated: bool,
        findings: Vec<Finding<'a>>,
    }
    let all = view.orientation()?;
    let (counts, mut findings) = orientation::health(&all);
    let truncated = findings.len() > MOST_FINDINGS;
    if truncated {
        findings.sort_by_key(|finding| finding.severity == "info");
        findings.truncate(MOST_FINDINGS);
    }
    Reply::json(Evidence::new(
        "health.v1",
        "orientation_health",
        Health { counts, truncated, findings },
    ))
}
