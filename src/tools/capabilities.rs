//! What each tool is for and how much its replies prove, for relays that route by that.

use std::collections::BTreeMap;

use serde::Serialize;

use super::AnyTool;

const METADATA: &str = "metadata_only";
const STRUCTURE: &str = "source_structure_allowed";

/// A category, a claim strength, whether a relay may call ahead, and the tools. A tool takes its
/// metadata from its first row.
const ROWS: &[(&str, &str, bool, &str)] = &[
    ("context_pack", STRUCTURE, false, "get_context_pack"),
    (
        "source_reader",
        "source_behavior_allowed",
        false,
        "read_symbol read_range read_data cpp_show",
    ),
    ("member", METADATA, true, "list_type_members find_data read_data"),
    (
        "locator",
        METADATA,
        true,
        "find_symbol find_declaration find_data find_files find_symbols_glob cpp_find",
    ),
    (
        "metadata",
        METADATA,
        true,
        "get_project_summary get_file_structure list_file_symbols get_nearest_symbol_for_line cpp_overview cpp_outline",
    ),
    (
        "metadata",
        STRUCTURE,
        false,
        "get_function_body_graph get_call_xrefs_from get_call_xrefs_to get_symbol_neighborhood cpp_callers cpp_hierarchy",
    ),
    ("search", STRUCTURE, false, "search_source cpp_grep"),
    (
        "module",
        METADATA,
        true,
        "get_module_info list_module_imports list_module_imported_by get_module_tree get_module_map_summary find_module list_module_files search_modules cpp_deps",
    ),
    (
        "comment",
        "comment_intent_allowed",
        false,
        "get_symbol_leading_comment get_data_leading_comment get_file_header_comment get_module_header_comment",
    ),
    ("change", METADATA, true, "list_changed_files list_recent_revisions get_revision_summary"),
    ("change", METADATA, false, "get_file_change_hunks cpp_changes"),
    ("include", METADATA, true, "list_file_includes cpp_deps"),
    (
        "orientation",
        METADATA,
        true,
        "get_project_orientation list_orientation_nodes get_orientation_node get_orientation_health query_orientation_nodes trace_orientation_path",
    ),
    ("orientation", "routing_hint_only", true, "search_orientation"),
    (
        "fingerprint",
        METADATA,
        true,
        "get_index_fingerprint get_file_fingerprint get_symbol_fingerprint get_data_fingerprint validate_fingerprints",
    ),
    (
        "hunk_resolution",
        METADATA,
        true,
        "get_nearest_symbol_for_line resolve_hunk_to_indexed_range get_file_change_hunks cpp_locate",
    ),
    ("rethink", METADATA, false, "resolve_code_entity"),
    ("admin", "none", false, "reload_index_cache"),
];

const INTENTS: &[(&str, &[&str])] = &[
    ("function_context", &["context_pack"]),
    ("symbol_behavior", &["locator", "source_reader"]),
    ("type_resolution", &["locator", "source_reader", "member"]),
    ("module_structure", &["module"]),
    ("source_occurrence", &["search"]),
    ("change_review", &["change", "source_reader"]),
    ("hunk_resolution", &["hunk_resolution"]),
    ("comment_purpose", &["comment", "locator"]),
    ("include_metadata", &["include"]),
    ("file_orientation", &["metadata"]),
    ("diagnostics_probe", &["metadata"]),
    ("state_validation", &["fingerprint"]),
    ("project_orientation", &["orientation"]),
    ("rethink_resolution", &["rethink"]),
];

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Capabilities {
    intents: BTreeMap<&'static str, Intent>,
    categories: BTreeMap<&'static str, Vec<&'static str>>,
    tool_metadata: BTreeMap<&'static str, Metadata>,
}

#[derive(Serialize)]
struct Intent {
    categories: &'static [&'static str],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    category: &'static str,
    claim_strength: &'static str,
    pre_fetch_allowed: bool,
    #[serde(flatten)]
    evidence: Option<Evidence>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Evidence {
    source_behavior_allowed: bool,
    evidence_kind: &'static str,
    #[serde(flatten)]
    extra: Option<Extra>,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Extra {
    Pack { max_primitive_steps: u32, allows_nested_sequences: bool },
    Search { algorithm: &'static str },
}

fn evidence(tool: &str, category: &str) -> Option<Evidence> {
    let (evidence_kind, extra) = match tool {
        "get_context_pack" => (
            "bounded_context_pack",
            Some(Extra::Pack { max_primitive_steps: 6, allows_nested_sequences: false }),
        ),
        "get_function_body_graph" => ("function_body_graph", None),
        "get_call_xrefs_from" | "get_call_xrefs_to" => ("function_graph_xrefs", None),
        "get_symbol_neighborhood" => ("function_graph_neighborhood", None),
        "search_orientation" => ("orientation_routing", Some(Extra::Search { algorithm: "bm25" })),
        "get_orientation_health" => ("orientation_health", None),
        "trace_orientation_path" => ("orientation_navigation_path", None),
        _ if category == "orientation" => ("orientation", None),
        _ => return None,
    };
    Some(Evidence { source_behavior_allowed: false, evidence_kind, extra })
}

impl Capabilities {
    /// Categories that `tools` leave empty are left out, and so are the intents that need one.
    pub fn of(tools: &[&dyn AnyTool]) -> Self {
        let mut all = Self::default();
        for &(category, claim_strength, pre_fetch_allowed, names) in ROWS {
            for name in
                names.split(' ').filter(|name| tools.iter().any(|tool| tool.name() == *name))
            {
                all.categories.entry(category).or_default().push(name);
                let metadata = Metadata {
                    category,
                    claim_strength,
                    pre_fetch_allowed,
                    evidence: evidence(name, category),
                };
                all.tool_metadata.entry(name).or_insert(metadata);
            }
        }
        let served = INTENTS
            .iter()
            .filter(|(_, needed)| needed.iter().all(|it| all.categories.contains_key(it)));
        all.intents = served.map(|&(name, categories)| (name, Intent { categories })).collect();
        all
    }
}
