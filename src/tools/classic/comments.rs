//! The comments above declarations and at the top of files.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::modules::{MODULE_NAME, Namespace, module_name, unknown_module_note};
use super::{DATA_ID, FILE, SYMBOL_ID};
use crate::navigate::{View, Window};
use crate::project::RelativePath;
use crate::store::EntityId;
use crate::syntax::facts::{Kind, Lines, UnitKind};
use crate::syntax::text::comments;
use crate::tools::parameters::Parameter;
use crate::tools::reply::{Excerpt, Reply};
use crate::tools::{Tool, Typed};

const MOST_BLANK_LINES: u32 = 2;
const MOST_MODULE_FILES: usize = 100;

const LEADING: &[Parameter] = &[
    Parameter::count("maxLines", 20, [1, 200], "A longer block comment gives none"),
    Parameter::flag("allowBlankGap", true, "Across up to 2 blank lines"),
];
const HEADER_LINES: Parameter =
    Parameter::count("maxLines", 120, [1, 500], "How far into the file");

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "get_symbol_leading_comment",
        description: "The comment directly above a symbol. Documentation is often on the declaration, not the definition.",
        parameters: &[&[SYMBOL_ID.required()], LEADING],
        run: &Typed(|view, arguments: &SymbolCommentArguments| {
            leading(view, &arguments.symbol_id, &arguments.options, false)
        }),
    },
    Tool {
        name: "get_data_leading_comment",
        description: "The comment directly above a field, variable or enumerator.",
        parameters: &[&[DATA_ID.required()], LEADING],
        run: &Typed(|view, arguments: &DataCommentArguments| {
            leading(view, &arguments.data_id, &arguments.options, true)
        }),
    },
    Tool {
        name: "get_file_header_comment",
        description: "The comment that opens a file.",
        parameters: &[&[FILE.required(), HEADER_LINES]],
        run: &Typed(|view, arguments: &FileHeaderArguments| {
            let (path, text) = view.text_of(&arguments.file)?;
            Reply::json(header(path, &text, arguments.max_lines))
        }),
    },
    Tool {
        name: "get_module_header_comment",
        description: "The comment that opens each file of a C++20 module.",
        parameters: &[&[MODULE_NAME, HEADER_LINES]],
        run: &Typed(module_headers),
    },
];

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct LeadingOptions {
    max_lines: u32,
    allow_blank_gap: bool,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct SymbolCommentArguments {
    symbol_id: String,
    #[serde(flatten)]
    options: LeadingOptions,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct DataCommentArguments {
    data_id: String,
    #[serde(flatten)]
    options: LeadingOptions,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct FileHeaderArguments {
    file: String,
    max_lines: u32,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Comment {
    schema: &'static str,
    relative_path: RelativePath,
    has_comment: bool,
    comment_start_line: Option<u32>,
    comment_end_line: Option<u32>,
    source: String,
    text: String,
}

impl Comment {
    fn new(relative_path: RelativePath, text: &str, lines: Option<Lines>) -> Self {
        let source = lines.map(|lines| Excerpt::of(text, lines, u32::MAX).text).unwrap_or_default();
        let unnumbered = source.split('\n').filter_map(|line| Some(line.split_once(": ")?.1));
        Self {
            schema: "cpp.comment_context.v1",
            relative_path,
            has_comment: lines.is_some(),
            comment_start_line: lines.map(|lines| lines.start_line),
            comment_end_line: lines.map(|lines| lines.end_line),
            text: unnumbered.collect::<Vec<_>>().join("\n"),
            source,
        }
    }
}

fn header(path: RelativePath, text: &str, most_lines: u32) -> Comment {
    Comment::new(path, text, comments::header(text, most_lines))
}

fn leading(view: &View, id: &str, options: &LeadingOptions, is_data: bool) -> Result<Reply> {
    #[derive(Serialize)]
    #[serde(untagged, rename_all_fields = "camelCase")]
    enum Target<'a> {
        Symbol { symbol_id: EntityId, symbol_type: Kind },
        Data { data_id: EntityId, declaration_kind: Kind, type_text: &'a str },
    }
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Leading<'a> {
        #[serde(flatten)]
        comment: Comment,
        target_start_line: u32,
        target_end_line: u32,
        #[serde(flatten)]
        target: Target<'a>,
        qualified_name: String,
        signature: &'a str,
    }
    let entity = view.known_entity(id, is_data)?;
    let (id, kind, text) = (entity.id(), entity.kind, entity.outline.text());
    let gap = if options.allow_blank_gap { MOST_BLANK_LINES } else { 0 };
    let lines = comments::leading(text, entity.lines.start_line, gap, options.max_lines);
    Reply::json(Leading {
        comment: Comment::new(entity.path().clone(), text, lines),
        target_start_line: entity.lines.start_line,
        target_end_line: entity.lines.end_line,
        target: match &entity.data {
            Some(data) => {
                Target::Data { data_id: id, declaration_kind: kind, type_text: &data.type_text }
            }
            None => Target::Symbol { symbol_id: id, symbol_type: kind },
        },
        qualified_name: entity.qualified_name(),
        signature: &entity.signature,
    })
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct ModuleHeadersArguments {
    module_name: String,
    max_lines: u32,
}

fn module_headers(view: &View, arguments: &ModuleHeadersArguments) -> Result<Reply> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Header<'a> {
        #[serde(flatten)]
        comment: Comment,
        file_id: String,
        unit_kind: UnitKind,
        full_module_name: &'a str,
    }
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Headers<'a> {
        module_name: &'a str,
        results: Vec<Header<'a>>,
    }
    let name = &module_name(&arguments.module_name);
    if let Some(refusal) = Namespace::HeaderLookup.refusal(name) {
        return refusal;
    }
    let files = view.module_files(name, Window { offset: 0, limit: MOST_MODULE_FILES })?;
    let mut results = Vec::new();
    for file in &files.items {
        let (path, text) =
            view.text_of(file.path.as_str()).context("a file of the module has just gone")?;
        let (file_id, comment) = (view.file_id(&path)?, header(path, &text, arguments.max_lines));
        results.push(Header {
            comment,
            file_id,
            unit_kind: file.unit_kind,
            full_module_name: name,
        });
    }
    let note = match files.total {
        0 => unknown_module_note(view, name)?,
        total => (total > MOST_MODULE_FILES).then(|| {
            format!("Showing {MOST_MODULE_FILES} of {total} files. get_file_header_comment reads any other.")
        }),
    };
    Ok(Reply::json(Headers { module_name: name, results })?.with_note(note))
}
