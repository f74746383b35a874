//! Finding files, and what they include.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{FILE, PatternArguments};
use crate::index::FileRecord;
use crate::navigate::{Outline, View};
use crate::project::RelativePath;
use crate::syntax::facts::{Include, IncludeKind};
use crate::tools::parameters::Parameter;
use crate::tools::reply::{PACKING, Reply};
use crate::tools::{Tool, Typed};

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "find_files",
        description: "Find indexed files whose whole path fits a glob, such as *db_impl*.",
        parameters: &[
            &[
                Parameter::text("pattern", "Any case; * also matches /").required().with_paths(),
                Parameter::limit(100, 500),
            ],
            PACKING,
        ],
        run: &Typed(|view, arguments: &PatternArguments| {
            let page =
                view.files_matching(&view.path_glob(&arguments.pattern)?, arguments.limit)?;
            Reply::page(&page, |outline| FileRecord::new(&outline.file, outline.file_id.clone()))
        }),
    },
    Tool {
        name: "list_file_includes",
        description: "List a file's #include lines, and the project files that they name.",
        parameters: &[
            &[
                FILE.required(),
                Parameter::flag("includeResolved", true, ""),
                Parameter::flag("compact", true, "Without the raw line"),
            ],
            PACKING,
        ],
        run: &Typed(list_file_includes),
    },
];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct IncludeRecord<'a> {
    line: u32,
    kind: IncludeKind,
    target: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    raw: Option<String>,
    #[serde(flatten)]
    resolution: Option<Resolution>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Resolution {
    resolved: bool,
    resolved_file_id: Option<String>,
    resolved_relative_path: Option<RelativePath>,
}

impl<'a> IncludeRecord<'a> {
    pub fn new(include: &'a Include, is_compact: bool) -> Self {
        Self {
            line: include.line,
            kind: include.kind,
            target: &include.target,
            raw: (!is_compact).then(|| include.text()),
            resolution: None,
        }
    }

    /// `target` is the file's id and path.
    pub fn resolved_to(self, target: Option<(String, RelativePath)>) -> Self {
        let (resolved, (resolved_file_id, resolved_relative_path)) =
            (target.is_some(), target.unzip());
        Self {
            resolution: Some(Resolution { resolved, resolved_file_id, resolved_relative_path }),
            ..self
        }
    }
}

pub fn includes<'a>(
    view: &View,
    outline: &'a Outline,
    resolves: bool,
    is_compact: bool,
) -> Result<Vec<IncludeRecord<'a>>> {
    // More than a reply can hold, so the cut is flagged there.
    let includes = &outline.facts.includes[..outline.facts.includes.len().min(10_000)];
    let records = includes.iter().map(|include| IncludeRecord::new(include, is_compact));
    if !resolves {
        return Ok(records.collect());
    }
    let resolved = |(record, target): (IncludeRecord<'a>, Option<RelativePath>)| {
        let with_id = |path| view.file_id(&path).map(|id| (id, path));
        Ok(record.resolved_to(target.map(with_id).transpose()?))
    };
    records.zip(view.resolve_includes(&outline.file.path, includes)?).map(resolved).collect()
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct IncludesArguments {
    file: String,
    include_resolved: bool,
    compact: bool,
}

fn list_file_includes(view: &View, arguments: &IncludesArguments) -> Result<Reply> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Includes<'a> {
        schema: &'static str,
        file_id: &'a str,
        relative_path: &'a RelativePath,
        returned_includes: usize,
        includes: Vec<IncludeRecord<'a>>,
    }
    let outline = view.known_file(&arguments.file)?;
    let includes = includes(view, &outline, arguments.include_resolved, arguments.compact)?;
    let (schema, file_id, relative_path) =
        ("cpp.file_includes.v1", &outline.file_id, &outline.file.path);
    Reply::json(Includes {
        schema,
        file_id,
        relative_path,
        returned_includes: includes.len(),
        includes,
    })
}
