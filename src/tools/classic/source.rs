//! Reading and searching source text.

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::records::Identity;
use super::{FILE, FILE_PATTERN, SYMBOL_ID};
use crate::navigate::{Entity, FileFilter, Pattern, TextScope, View};
use crate::project::RelativePath;
use crate::syntax::facts::Lines;
use crate::tools::parameters::Parameter;
use crate::tools::reply::{Excerpt, Reply, numbered};
use crate::tools::{Tool, Typed};

const MAX_LINES: Parameter = Parameter::count("maxLines", 500, [1, 2000], "");

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "read_symbol",
        description: "Read one symbol's numbered source lines, or a slice of them. A symbolId stays valid when the file is edited.",
        parameters: &[&[
            SYMBOL_ID.required(),
            MAX_LINES,
            Parameter::offset("startOffset", "Lines from the symbol's first"),
            Parameter::offset("endOffset", "Inclusive"),
            Parameter::line("startLine", "Line of the file; beats startOffset"),
            Parameter::line("endLine", ""),
        ]],
        run: &Typed(read_symbol),
    },
    Tool {
        name: "read_range",
        description: "Read numbered lines of any file in the project: startLine to endLine, or those around line.",
        parameters: &[&[
            FILE.required(),
            Parameter::line("startLine", ""),
            Parameter::line("endLine", "Inclusive"),
            Parameter::line("line", ""),
            Parameter::count("beforeLines", 5, [0, 2000], ""),
            Parameter::count("afterLines", 5, [0, 2000], ""),
            MAX_LINES,
        ]],
        run: &Typed(read_range),
    },
    Tool {
        name: "search_source",
        description: "Search the text of indexed files line by line, comments included. wholeWord is by far the fastest.",
        parameters: &[&[
            Parameter::text("query", "").required(),
            FILE,
            FILE_PATTERN,
            Parameter::text("symbolId", "Search only this symbol's lines"),
            Parameter::flag("caseSensitive", false, ""),
            Parameter::flag("wholeWord", false, ""),
            Parameter::flag("useRegex", false, "Python syntax"),
            Parameter::limit(100, 1000),
            Parameter::count("contextLines", 0, [0, 20], ""),
        ]],
        run: &Typed(search_source),
    },
];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Returned {
    requested_start_line: u32,
    requested_end_line: u32,
    returned_start_line: u32,
    returned_end_line: u32,
    truncated: bool,
}

fn read(text: &str, wanted: Lines, most_lines: u32) -> (Returned, String) {
    returned(Excerpt::of(text, wanted, most_lines), wanted)
}

fn returned(Excerpt { text, lines, is_cut }: Excerpt, wanted: Lines) -> (Returned, String) {
    let returned = Returned {
        requested_start_line: wanted.start_line,
        requested_end_line: wanted.end_line,
        returned_start_line: lines.start_line,
        returned_end_line: lines.end_line,
        truncated: is_cut,
    };
    (returned, text)
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct ReadSymbolArguments {
    symbol_id: String,
    max_lines: u32,
    start_offset: Option<u32>,
    end_offset: Option<u32>,
    start_line: Option<u32>,
    end_line: Option<u32>,
}

fn read_symbol(view: &View, arguments: &ReadSymbolArguments) -> Result<Reply> {
    let (id, most_lines) = (&arguments.symbol_id, arguments.max_lines);
    let stored = view.entity(id)?.filter(|it| !it.kind.is_data());
    if let Some(symbol) = &stored {
        let wanted = slice(symbol.lines, arguments)?;
        let last = wanted.end_line.min(wanted.start_line + most_lines - 1);
        if let Some(text) = view.lines_alone(&symbol.outline, Lines::new(wanted.start_line, last)) {
            let mut excerpt = numbered(wanted.start_line, text.lines());
            excerpt.is_cut |= last < wanted.end_line;
            return symbol_reply(symbol, returned(excerpt, wanted));
        }
    }
    let symbol = view.known_entity(id, false)?;
    symbol_source(&symbol, slice(symbol.lines, arguments)?, most_lines)
}

fn slice(lines: Lines, arguments: &ReadSymbolArguments) -> Result<Lines> {
    let line_at = |offset: u32| lines.start_line + offset;
    let start = arguments.start_line.or(arguments.start_offset.map(line_at));
    let end = arguments.end_line.or(arguments.end_offset.map(line_at));
    ensure!(
        start.zip(end).is_none_or(|(start, end)| start <= end),
        "the end of the slice lies before its start"
    );
    let clamp = |line: u32| line.clamp(lines.start_line, lines.end_line);
    Ok(Lines::new(start.map_or(lines.start_line, clamp), end.map_or(lines.end_line, clamp)))
}

/// `symbol` has its text.
pub fn symbol_source(symbol: &Entity, wanted: Lines, most_lines: u32) -> Result<Reply> {
    symbol_reply(symbol, read(symbol.outline.text(), wanted, most_lines))
}

fn symbol_reply(symbol: &Entity, (returned, source): (Returned, String)) -> Result<Reply> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Header<'a> {
        #[serde(flatten)]
        identity: Identity,
        file_id: &'a str,
        relative_path: &'a RelativePath,
        qualified_name: String,
        #[serde(flatten)]
        lines: Lines,
        #[serde(flatten)]
        returned: Returned,
    }
    let (file_id, relative_path, qualified_name) =
        (&symbol.outline.file_id, symbol.path(), symbol.qualified_name());
    Reply::source(
        Header {
            identity: Identity::of(symbol.into()),
            file_id,
            relative_path,
            qualified_name,
            lines: symbol.lines,
            returned,
        },
        source,
    )
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct ReadRangeArguments {
    file: String,
    start_line: Option<u32>,
    end_line: Option<u32>,
    line: Option<u32>,
    before_lines: u32,
    after_lines: u32,
    max_lines: u32,
}

fn read_range(view: &View, arguments: &ReadRangeArguments) -> Result<Reply> {
    #[derive(Serialize)]
    #[serde(tag = "mode", rename_all = "snake_case", rename_all_fields = "camelCase")]
    enum Mode {
        Range,
        AroundLine { line: u32, before_lines: u32, after_lines: u32 },
    }
    #[derive(Serialize)]
    struct Header<'a> {
        file: &'a str,
        #[serde(flatten)]
        mode: Mode,
        #[serde(flatten)]
        returned: Returned,
    }
    let (mode, wanted) = match [arguments.start_line, arguments.end_line, arguments.line] {
        [Some(start), Some(end), None] if start <= end => (Mode::Range, Lines::new(start, end)),
        [Some(_), Some(_), None] => bail!("endLine must not be less than startLine"),
        [None, None, Some(line)] => {
            let (before_lines, after_lines) = (arguments.before_lines, arguments.after_lines);
            (
                Mode::AroundLine { line, before_lines, after_lines },
                Lines::new(line.saturating_sub(before_lines).max(1), line + after_lines),
            )
        }
        _ => bail!("send either startLine and endLine, or line"),
    };
    let file = &arguments.file;
    let (returned, source) = read(&view.text_of(file)?.1, wanted, arguments.max_lines);
    Reply::source(Header { file, mode, returned }, source)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Search<'a> {
    query: &'a str,
    case_sensitive: bool,
    whole_word: bool,
    use_regex: bool,
    file: Option<&'a str>,
    file_pattern: Option<&'a str>,
    #[serde(flatten)]
    symbol: Option<SearchedSymbol<'a>>,
    searched_files: usize,
    returned_matches: usize,
    truncated: bool,
    parallel: bool,
    matches: Vec<SearchMatch<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SearchedSymbol<'a> {
    symbol_id: &'a str,
    symbol_start_line: u32,
    symbol_end_line: u32,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SearchMatch<'a> {
    relative_path: &'a RelativePath,
    file_id: String,
    line: u32,
    source: String,
    context_start_line: u32,
    context_end_line: u32,
    context: String,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct SearchSourceArguments {
    query: String,
    file: Option<String>,
    file_pattern: Option<String>,
    symbol_id: Option<String>,
    case_sensitive: bool,
    whole_word: bool,
    use_regex: bool,
    limit: usize,
    context_lines: u32,
}

fn search_source(view: &View, arguments: &SearchSourceArguments) -> Result<Reply> {
    let query = arguments.query.trim();
    let SearchSourceArguments { case_sensitive, whole_word, use_regex, .. } = *arguments;
    let pattern = if use_regex {
        Pattern::regex(query, case_sensitive)?
    } else {
        Pattern::literal(query, case_sensitive, whole_word)?
    };
    let [file, file_pattern, symbol_id] =
        [&arguments.file, &arguments.file_pattern, &arguments.symbol_id].map(Option::as_deref);
    ensure!(
        symbol_id.is_none() || file.or(file_pattern).is_none(),
        "send symbolId without file or filePattern"
    );
    let symbol = symbol_id.map(|id| view.known_entity(id, false)).transpose()?;
    let scope = match (&symbol, file) {
        (Some(symbol), _) => Some(TextScope::Lines(symbol.outline.clone(), symbol.lines)),
        (_, Some(file)) => {
            let outline =
                view.file(file)?.map(|outline| view.with_text(&outline)).transpose()?.flatten();
            outline.map(|outline| TextScope::Lines(outline, Lines::new(1, u32::MAX)))
        }
        _ => Some(TextScope::Files(
            file_pattern
                .map(|it| view.path_glob(it))
                .transpose()?
                .map(FileFilter::fitting)
                .unwrap_or_default(),
        )),
    };
    let search =
        |scope| view.search_text(&pattern, &scope, arguments.context_lines, arguments.limit);
    let found = scope.map(search).transpose()?.unwrap_or_default();
    let mut matches = Vec::new();
    for hit in &found.matches {
        let lines = || hit.lines.iter().map(String::as_str);
        matches.push(SearchMatch {
            relative_path: &hit.path,
            file_id: view.file_id(&hit.path)?,
            line: hit.line,
            source: numbered(
                hit.line,
                lines().nth((hit.line - hit.context.start_line) as usize).into_iter(),
            )
            .text,
            context_start_line: hit.context.start_line,
            context_end_line: hit.context.end_line,
            context: numbered(hit.context.start_line, lines()).text,
        });
    }
    let searched = |(symbol, symbol_id): (&Entity, _)| SearchedSymbol {
        symbol_id,
        symbol_start_line: symbol.lines.start_line,
        symbol_end_line: symbol.lines.end_line,
    };
    let note = file.map(|file| view.unknown_file_note(file)).transpose()?.flatten();
    let search = Search {
        query,
        case_sensitive,
        whole_word,
        use_regex,
        file: symbol.as_ref().map(|symbol| symbol.outline.file_id.as_str()).or(file),
        file_pattern,
        symbol: symbol.as_ref().zip(symbol_id).map(searched),
        searched_files: found.searched_files,
        returned_matches: matches.len(),
        truncated: found.is_cut,
        parallel: found.searched_files > 1,
        matches,
    };
    Ok(Reply::json(search)?.with_note(note))
}
