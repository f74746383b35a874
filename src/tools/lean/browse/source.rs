//! A stretch of any file, highlighted, and a sign by which to see that it has changed.

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::base::hash::{hex, sha256};
use crate::navigate::{Entity, View};
use crate::project::{ReadError, RelativePath};
use crate::syntax::facts::{Kind, Lines, Span};
use crate::syntax::lex::highlight::{Highlight, highlights};
use crate::syntax::text::lines::LineTable;
use crate::tools::reply::cut_line;

/// Most files fit whole, so that the browser's own search works on them.
const MOST_LINES: u32 = 3000;

#[derive(Deserialize)]
pub struct Wanted {
    #[serde(default)]
    path: String,
    /// An id. While it holds, it says which file and line are meant.
    symbol: Option<String>,
    line: Option<u32>,
    /// The line to read around, if not the one that is meant.
    around: Option<u32>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Source {
    path: String,
    /// Absent if there is no such file.
    stretch: Option<Stretch>,
    /// The symbol that was asked for, or else the one around the line.
    selected: Option<Selected>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Stretch {
    is_indexed: bool,
    line_count: u32,
    first_line: u32,
    lines: Vec<Vec<(Highlight, String)>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Selected {
    id: String,
    name: String,
    #[serde(flatten)]
    lines: Lines,
    is_callable: bool,
    may_have_hierarchy: bool,
}

impl From<Entity> for Selected {
    fn from(entity: Entity) -> Self {
        Self {
            id: entity.id().to_string(),
            name: entity.qualified_name(),
            lines: entity.lines,
            is_callable: entity.kind.is_callable(),
            may_have_hierarchy: entity.kind.is_class()
                || entity.kind.is_callable() && !entity.container().is_empty(),
        }
    }
}

pub fn source(view: &View, wanted: &Wanted) -> Result<Source> {
    let asked = view.entity_by_id_with_text(wanted.symbol.as_deref().unwrap_or_default())?;
    let name = asked.as_ref().map_or(wanted.path.as_str(), |it| it.path().as_str());
    let Some((path, text)) = read(view, name)? else {
        return Ok(Source { path: name.into(), stretch: None, selected: None });
    };
    let (table, outline) = (LineTable::new(&text), view.outline_at(&path)?);
    let line = asked.as_ref().map(|it| it.lines.start_line).or(wanted.line);
    let around = || outline.as_ref()?.declaration_at(line?).filter(|it| it.kind != Kind::Namespace);
    let selected = if wanted.symbol.is_some() { asked } else { around() };
    let latest = table.count().saturating_sub(MOST_LINES);
    let middle = wanted.around.or(line).unwrap_or(1);
    let first_line = middle.saturating_sub(MOST_LINES / 2).min(latest) + 1;
    let is_source = outline.is_some() || view.source_names()(&path);
    let all = if is_source { highlights(&text) } else { Vec::new() };
    let lines = (first_line..first_line + MOST_LINES)
        .map_while(|line| Some(pieces(table.text(line)?, table.start(line), &all)))
        .collect();
    let stretch =
        Stretch { is_indexed: outline.is_some(), line_count: table.count(), first_line, lines };
    Ok(Source {
        path: path.to_string(),
        stretch: Some(stretch),
        selected: selected.map(Into::into),
    })
}

/// Nothing if there is no such file.
fn read(view: &View, name: &str) -> Result<Option<(RelativePath, String)>> {
    let Some(path) = view.path_on_disk(name)? else {
        ensure!(name.is_empty() || view.folder_meant(name).is_none(), "{name} is a folder.");
        return Ok(None);
    };
    match view.read_text(&path) {
        Ok(text) => Ok(Some((path, text))),
        Err(ReadError::Missing) => Ok(None),
        Err(error) => bail!("{path} cannot be shown, because {error}."),
    }
}

/// Cuts a line, which starts at that offset of its file, at the edges of the highlights.
fn pieces(line: &str, start: u32, all: &[(Span, Highlight)]) -> Vec<(Highlight, String)> {
    let line = cut_line(line);
    let within = |offset: u32| line.floor_char_boundary(offset.saturating_sub(start) as usize);
    let (mut pieces, mut done) = (Vec::new(), 0);
    let mut add = |highlight, end: usize| {
        pieces.extend((end > done).then(|| (highlight, line[done..end].to_owned())));
        done = done.max(end);
    };
    let later = &all[all.partition_point(|(span, _)| span.end <= start)..];
    for (span, highlight) in later.iter().take_while(|(span, _)| within(span.start) < line.len()) {
        add(Highlight::Plain, within(span.start));
        add(*highlight, within(span.end));
    }
    add(Highlight::Plain, line.len());
    pieces
}

#[derive(Deserialize)]
pub struct Shown {
    #[serde(default)]
    path: String,
}

/// Each part differs after an edit. The index does not follow every file that can be shown.
#[derive(Serialize)]
pub struct State {
    index: String,
    /// When the index was last written, which may have been for a file that is no source.
    written: f64,
    file: Option<String>,
}

pub fn state(view: &View, shown: &Shown) -> Result<State> {
    let path = if shown.path.is_empty() { None } else { view.path_on_disk(&shown.path)? };
    let contents = path.and_then(|path| view.root.read(&path).ok());
    Ok(State {
        index: view.fingerprint(),
        written: view.summary.written_seconds(),
        file: contents.map(|it| hex(&sha256(&it.bytes))),
    })
}
