//! Fields, variables, enumerators and concepts.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::records::{DataKeys, Identity, Record};
use super::{COMPACT, CONTAINER, DATA_ID, DataIdArguments, FILE, NameQuery, QUERY};
use crate::navigate::{Candidate, MatchKind, NameSearch, Order, Sort, Usage, View};
use crate::project::RelativePath;
use crate::store::EntityId;
use crate::syntax::facts::{Kind, Lines};
use crate::tools::parameters::Parameter;
use crate::tools::reply::{Excerpt, PACKING, Reply};
use crate::tools::{Tool, Typed};

/// A table may be any length; `read_range` gives the rest.
const MOST_DATA_LINES: u32 = 500;
/// In hundredths: how far the best guess must lead the next.
const CLEAR_LEAD: i32 = 12;

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "find_data",
        description: "Find fields, variables, enumerators and concepts by name; pass a result's dataId to read_data.",
        parameters: &[QUERY, &[CONTAINER, Parameter::limit(20, 500), COMPACT], PACKING],
        run: &Typed(|view, arguments: &FindDataArguments| {
            let (text, container, limit) =
                (arguments.query.text()?, arguments.container.as_deref(), arguments.limit);
            let page = view.find(&NameSearch {
                text,
                container,
                limit,
                sort: Sort::Data,
                order: Order::ByPlace,
                ..NameSearch::default()
            })?;
            Reply::page(&page, |(_, entity)| Record::new(entity, arguments.compact))
        }),
    },
    Tool {
        name: "list_type_members",
        description: "List the fields of a class or the enumerators of an enum. Methods are symbols: use find_symbol with container.",
        parameters: &[&[CONTAINER.required(), Parameter::limit(500, 1000), COMPACT], PACKING],
        run: &Typed(|view, arguments: &MembersArguments| {
            let page = view.members(&arguments.container, arguments.limit)?;
            Reply::page(&page, |entity| Record::new(entity, arguments.compact))
        }),
    },
    Tool {
        name: "read_data",
        description: "Read the numbered source lines of one data declaration.",
        parameters: &[&[DATA_ID.required()]],
        run: &Typed(read_data),
    },
    Tool {
        name: "resolve_code_entity",
        description: "Rank what an identifier may denote when you do not know whether it is data, a function or a type. A hint, not a proof.",
        parameters: &[
            QUERY,
            &[FILE, Parameter::line("line", "Where it is used"), CONTAINER],
            &[
                Parameter::flag("includeCandidates", true, ""),
                Parameter::flag("includeUsageContext", true, ""),
                Parameter::limit(10, 50),
            ],
            PACKING,
        ],
        run: &Typed(resolve_code_entity),
    },
];

#[derive(Deserialize, Serialize)]
struct FindDataArguments {
    #[serde(flatten)]
    query: NameQuery,
    container: Option<String>,
    limit: usize,
    compact: bool,
}

#[derive(Deserialize, Serialize)]
struct MembersArguments {
    container: String,
    limit: usize,
    compact: bool,
}

fn read_data(view: &View, arguments: &DataIdArguments) -> Result<Reply> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Header<'a> {
        #[serde(flatten)]
        identity: Identity,
        file_id: &'a str,
        relative_path: &'a RelativePath,
        name: &'a str,
        qualified_name: String,
        container: &'a str,
        #[serde(flatten)]
        keys: Option<DataKeys<'a>>,
        #[serde(flatten)]
        lines: Lines,
        returned_end_line: u32,
        truncated: bool,
    }
    let data = view.known_entity(&arguments.data_id, true)?;
    let excerpt = Excerpt::of(data.outline.text(), data.lines, MOST_DATA_LINES);
    let header = Header {
        identity: Identity::of((&data).into()),
        file_id: &data.outline.file_id,
        relative_path: data.path(),
        name: &data.name,
        qualified_name: data.qualified_name(),
        container: data.container(),
        keys: DataKeys::of(&data, true),
        lines: data.lines,
        returned_end_line: excerpt.lines.end_line,
        truncated: excerpt.is_cut,
    };
    Reply::source(header, excerpt.text)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Resolution<'a> {
    query: &'a str,
    classification: String,
    confidence: f64,
    evidence_level: &'static str,
    scope: Scope<'a>,
    candidate_count: usize,
    estimated_matches: usize,
    results_truncated: bool,
    limit: usize,
    recommended_next_tools: Vec<NextTool>,
    hints: Vec<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    usage_context: Option<Usage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    candidates: Option<Vec<CandidateRecord<'a>>>,
}

#[derive(Serialize)]
struct Scope<'a> {
    file: Option<&'a str>,
    line: Option<u32>,
    container: Option<&'a str>,
}

#[derive(Serialize)]
struct NextTool {
    tool: &'static str,
    reason: &'static str,
    score: f64,
    arguments: IdArgument,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum IdArgument {
    DataId(EntityId),
    SymbolId(EntityId),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CandidateRecord<'a> {
    kind: &'static str,
    id: EntityId,
    name: &'a str,
    qualified_name: String,
    container: &'a str,
    relative_path: &'a RelativePath,
    #[serde(flatten)]
    lines: Lines,
    signature: &'a str,
    score: f64,
    #[serde(flatten)]
    origin: Origin<'a>,
}

#[derive(Serialize)]
#[serde(tag = "source", rename_all = "snake_case", rename_all_fields = "camelCase")]
enum Origin<'a> {
    FindData {
        data_id: EntityId,
        declaration_kind: Kind,
        #[serde(flatten)]
        keys: DataKeys<'a>,
    },
    FindSymbol {
        symbol_id: EntityId,
        symbol_type: Kind,
        match_kind: MatchKind,
    },
}

fn score(candidate: &Candidate) -> f64 {
    f64::from(candidate.score) / 100.0
}

fn candidate_record(candidate: &Candidate) -> CandidateRecord<'_> {
    let (entity, id) = (&candidate.entity, candidate.entity.id());
    CandidateRecord {
        kind: candidate.kind(),
        id,
        name: &entity.name,
        qualified_name: entity.qualified_name(),
        container: entity.container(),
        relative_path: entity.path(),
        lines: entity.lines,
        signature: &entity.signature,
        score: score(candidate),
        origin: match DataKeys::of(entity, true) {
            Some(keys) => Origin::FindData { data_id: id, declaration_kind: entity.kind, keys },
            None => Origin::FindSymbol {
                symbol_id: id,
                symbol_type: entity.kind,
                match_kind: candidate.fit,
            },
        },
    }
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct ResolveEntityArguments {
    #[serde(flatten)]
    query: NameQuery,
    file: Option<String>,
    line: Option<u32>,
    container: Option<String>,
    include_candidates: bool,
    include_usage_context: bool,
    limit: usize,
}

fn resolve_code_entity(view: &View, arguments: &ResolveEntityArguments) -> Result<Reply> {
    let (query, limit) = (arguments.query.text()?, arguments.limit);
    let scope = Scope {
        file: arguments.file.as_deref(),
        line: arguments.line,
        container: arguments.container.as_deref(),
    };
    let place = scope.file.zip(scope.line).filter(|_| arguments.include_usage_context);
    let usage = place.and_then(|(file, line)| view.usage(query, file, line));
    let found = view.guess(query, scope.file, scope.container, usage.as_ref())?;
    let (classification, hint) = match found.items.as_slice() {
        [] => (
            "unresolved".into(),
            "Nothing indexed has this name. It may be a local, a parameter or from a library; try search_source.",
        ),
        [best, next, ..] if best.score - next.score < CLEAR_LEAD => {
            ("ambiguous".into(), "Several fit about equally. Add container, or file and line.")
        }
        [best, ..] => (
            format!("likely_{}", best.kind()),
            "This is a guess from names; read the declaration to be sure.",
        ),
    };
    let next_tool = |best: &Candidate| {
        let id = best.entity.id();
        let (tool, arguments) = if id.is_data {
            ("read_data", IdArgument::DataId(id))
        } else {
            ("read_symbol", IdArgument::SymbolId(id))
        };
        NextTool { tool, reason: "Read the best candidate.", score: score(best), arguments }
    };
    let shown = &found.items[..found.items.len().min(limit)];
    Reply::json(Resolution {
        query,
        classification,
        confidence: shown.first().map_or(0.0, score),
        evidence_level: if usage.is_some() {
            "metadata_with_usage_context"
        } else {
            "metadata_only"
        },
        scope,
        candidate_count: shown.len(),
        estimated_matches: found.total,
        results_truncated: found.total > shown.len() || !found.is_complete,
        limit,
        recommended_next_tools: shown.first().map(next_tool).into_iter().collect(),
        hints: vec![hint],
        usage_context: usage,
        candidates: arguments
            .include_candidates
            .then(|| shown.iter().map(candidate_record).collect()),
    })
}
