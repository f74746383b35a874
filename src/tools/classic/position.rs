//! From lines to the declarations that own them.

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::FILE;
use super::records::{Identity, sort_name};
use crate::navigate::{Entity, Relation, View};
use crate::project::RelativePath;
use crate::syntax::facts::{Kind, Lines};
use crate::tools::parameters::Parameter;
use crate::tools::reply::{PACKING, Reply};
use crate::tools::{Tool, Typed};

const INCLUDE_DATA: Parameter = Parameter::flag("includeData", true, "");

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "get_nearest_symbol_for_line",
        description: "What contains a line, innermost first, and what lies before and after it. For compiler errors and stack traces.",
        parameters: &[
            &[
                FILE.required(),
                Parameter::line("line", "").required(),
                INCLUDE_DATA,
                Parameter::limit(10, 50),
            ],
            PACKING,
        ],
        run: &Typed(nearest),
    },
    Tool {
        name: "resolve_hunk_to_indexed_range",
        description: "Which declaration owns a line, or a span of lines such as a diff hunk.",
        parameters: &[
            &[
                FILE.required(),
                Parameter::line("line", ""),
                Parameter::line("startLine", ""),
                Parameter::line("endLine", ""),
            ],
            &[
                INCLUDE_DATA,
                Parameter::flag("includeOverlaps", true, ""),
                Parameter::flag("includeNamespaces", false, ""),
                Parameter::limit(20, 100),
            ],
            PACKING,
        ],
        run: &Typed(resolve_hunk),
    },
];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Hit<'a> {
    kind: &'static str,
    #[serde(flatten)]
    standing: Standing,
    distance: u32,
    #[serde(flatten)]
    identity: Identity,
    relative_path: &'a RelativePath,
    #[serde(flatten)]
    lines: Lines,
    qualified_name: String,
    signature: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    type_text: Option<&'a str>,
}

/// The two tools name the same thing differently.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Standing {
    Relation(&'static str),
    Relationship(&'static str),
}

type Related = (Relation, u32, Entity);

fn hits<'a>(
    related: &'a [Related],
    wanted: &[Relation],
    limit: usize,
    standing: fn(Relation) -> Standing,
) -> Vec<Hit<'a>> {
    let hit = |(relation, distance, entity): &'a Related| Hit {
        kind: sort_name(entity),
        standing: standing(*relation),
        distance: *distance,
        identity: Identity::of(entity.into()),
        relative_path: entity.path(),
        lines: entity.lines,
        qualified_name: entity.qualified_name(),
        signature: &entity.signature,
        type_text: entity.data.as_ref().map(|data| data.type_text.as_str()),
    };
    related.iter().filter(|(relation, ..)| wanted.contains(relation)).take(limit).map(hit).collect()
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct NearestArguments {
    file: String,
    line: u32,
    include_data: bool,
    limit: usize,
}

fn nearest(view: &View, arguments: &NearestArguments) -> Result<Reply> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Nearest<'a> {
        schema: &'static str,
        file_id: &'a str,
        relative_path: &'a RelativePath,
        line: u32,
        include_data: bool,
        containing: Vec<Hit<'a>>,
        nearest_before: Vec<Hit<'a>>,
        nearest_after: Vec<Hit<'a>>,
    }
    let (outline, line, include_data) =
        (view.known_file(&arguments.file)?, arguments.line, arguments.include_data);
    let related =
        outline.around(Lines::new(line, line), |entity| include_data || !entity.kind.is_data());
    let standing = |relation| {
        Standing::Relation(match relation {
            Relation::Contains | Relation::Overlaps => "containing",
            Relation::Before => "before",
            Relation::After => "after",
        })
    };
    let [containing, nearest_before, nearest_after] =
        [Relation::Contains, Relation::Before, Relation::After]
            .map(|wanted| hits(&related, &[wanted], arguments.limit, standing));
    let (schema, file_id, relative_path) =
        ("cpp.nearest_symbol_for_line.v1", &outline.file_id, &outline.file.path);
    Reply::json(Nearest {
        schema,
        file_id,
        relative_path,
        line,
        include_data,
        containing,
        nearest_before,
        nearest_after,
    })
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct ResolveHunkArguments {
    file: String,
    line: Option<u32>,
    start_line: Option<u32>,
    end_line: Option<u32>,
    include_data: bool,
    include_overlaps: bool,
    include_namespaces: bool,
    limit: usize,
}

fn resolve_hunk(view: &View, arguments: &ResolveHunkArguments) -> Result<Reply> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Hunk<'a> {
        schema: &'static str,
        file_id: &'a str,
        relative_path: &'a RelativePath,
        range: Lines,
        indexed: bool,
        primary: Option<Hit<'a>>,
        returned_overlaps: usize,
        estimated_overlaps: usize,
        limit: usize,
        #[serde(skip_serializing_if = "Option::is_none")]
        overlaps: Option<Vec<Hit<'a>>>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        nearest_before: Vec<Hit<'a>>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        nearest_after: Vec<Hit<'a>>,
    }
    let range = match [arguments.line, arguments.start_line, arguments.end_line] {
        [Some(line), None, None] | [None, Some(line), None] => Lines::new(line, line),
        [None, Some(start), Some(end)] if start <= end => Lines::new(start, end),
        [None, Some(_), Some(_)] => bail!("endLine must not be less than startLine"),
        _ => bail!("send either line, or startLine with an optional endLine"),
    };
    let (outline, limit) = (view.known_file(&arguments.file)?, arguments.limit);
    let (with_data, with_namespaces) = (arguments.include_data, arguments.include_namespaces);
    let related = outline.around(range, |entity| {
        (with_data || !entity.kind.is_data()) && (with_namespaces || entity.kind != Kind::Namespace)
    });
    let standing = |relation| {
        Standing::Relationship(match relation {
            Relation::Contains => "contains_range",
            Relation::Overlaps => "overlaps_range",
            Relation::Before => "before",
            Relation::After => "after",
        })
    };
    let estimated_overlaps =
        related.iter().filter(|(relation, ..)| *relation <= Relation::Overlaps).count();
    let overlaps = arguments
        .include_overlaps
        .then(|| hits(&related, &[Relation::Contains, Relation::Overlaps], limit, standing));
    let nearest =
        |side| hits(&related, &[side], if estimated_overlaps == 0 { limit } else { 0 }, standing);
    Reply::json(Hunk {
        schema: "cpp.hunk_to_indexed_range.v1",
        file_id: &outline.file_id,
        relative_path: &outline.file.path,
        range,
        indexed: true,
        primary: related.first().and_then(|(best, ..)| hits(&related, &[*best], 1, standing).pop()),
        returned_overlaps: overlaps.as_ref().map_or(0, Vec::len),
        estimated_overlaps,
        limit,
        overlaps,
        nearest_before: nearest(Relation::Before),
        nearest_after: nearest(Relation::After),
    })
}
