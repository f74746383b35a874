//! Turns a tool's result into text: packing, numbered source, and the bound on a reply's size.

use std::borrow::Cow;
use std::fmt::Write;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::parameters::Parameter;
use crate::navigate::Page;
use crate::syntax::facts::Lines;
use crate::syntax::limits::CUT_MARK;
use crate::syntax::text::lines::{LineTable, line_start};

const REPLY_BYTES: usize = 200_000;
/// Leaves room for the header that goes with source text.
const SOURCE_BYTES: usize = REPLY_BYTES - 25_000;
const LINE_CHARACTERS: usize = 2000;

pub const PACKING: &[Parameter] = &[
    Parameter::choice("responseFormat", &["pretty", "minified"], ""),
    Parameter::flag("omitNulls", false, ""),
    Parameter::flag("omitEmpty", false, ""),
];

/// The arguments of `PACKING`. A tool that does not offer them gets the defaults.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Packing {
    response_format: ResponseFormat,
    omit_nulls: bool,
    omit_empty: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Default, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum ResponseFormat {
    #[default]
    Pretty,
    Minified,
}

pub struct Reply {
    json: Value,
    source: Option<String>,
    /// For a bare array: how many items there are in all, and whether that is exact.
    total: Option<(usize, bool)>,
    /// For a list that an `offset` pages: its key, which is empty for a bare array, the offset and the total.
    paging: Option<(&'static str, usize, usize)>,
    note: Option<String>,
    /// Pretty printing breaks lines only between the members of the outermost object.
    is_dense: bool,
    pub is_error: bool,
}

impl Reply {
    pub fn json(value: impl Serialize) -> Result<Self> {
        Ok(Self {
            json: serde_json::to_value(value)?,
            source: None,
            total: None,
            paging: None,
            note: None,
            is_dense: false,
            is_error: false,
        })
    }

    pub fn failure(value: impl Serialize) -> Result<Self> {
        Ok(Self { is_error: true, ..Self::json(value)? })
    }

    pub fn page<'a, T, R: Serialize>(
        page: &'a Page<T>,
        record: impl Fn(&'a T) -> R,
    ) -> Result<Self> {
        Ok(Self {
            total: Some((page.total, page.is_complete)),
            ..Self::json(page.items.iter().map(record).collect::<Vec<_>>())?
        })
    }

    pub fn source(header: impl Serialize, source: String) -> Result<Self> {
        Ok(Self { source: Some(source), ..Self::json(header)? })
    }

    pub fn paged(self, key: &'static str, offset: usize, total: usize) -> Self {
        Self { paging: Some((key, offset, total)), ..self }
    }

    pub fn with_note(self, note: Option<String>) -> Self {
        Self { note, ..self }
    }

    pub fn dense_if(self, is_dense: bool) -> Self {
        Self { is_dense, ..self }
    }

    /// Whether it is a list, or has lists, and all are empty.
    pub fn lists_nothing(&self) -> bool {
        let members = self.json.as_object().into_iter().flat_map(Map::values);
        let mut lists = members.chain([&self.json]).filter_map(Value::as_array).peekable();
        self.source.is_none() && lists.peek().is_some() && lists.all(Vec::is_empty)
    }

    /// The answer, and a second text if it was cut or has a note.
    pub fn render(mut self, packing: Packing) -> Vec<String> {
        prune(&mut self.json, packing.omit_nulls, packing.omit_empty);
        let print = |json: &Value| match (packing.response_format, json) {
            (ResponseFormat::Minified, _) => serde_json::to_string(json).unwrap_or_default(),
            (ResponseFormat::Pretty, Value::Object(members)) if self.is_dense => {
                one_to_a_line(members)
            }
            (ResponseFormat::Pretty, _) => serde_json::to_string_pretty(json).unwrap_or_default(),
        };
        let mut text = print(&self.json);
        let mut is_over_size = false;
        while text.len() > REPLY_BYTES && shrink(&mut self.json, text.len()) {
            (text, is_over_size) = (print(&self.json), true);
        }
        if let Some(source) = &self.source {
            text = format!("{text}\n\nSOURCE:\n{source}");
        }
        let shown = self.json.as_array().map_or(0, Vec::len);
        let advice = if is_over_size {
            "A reply holds at most 200,000 bytes; narrow the query."
        } else {
            "Narrow the query or raise limit."
        };
        let rest = self.paging.and_then(|(key, offset, total)| {
            let next =
                offset + self.json.get(key).unwrap_or(&self.json).as_array().map_or(0, Vec::len);
            (next < total).then(|| {
                format!("Showing {} to {next} of {total}. Send offset {next} for more.", offset + 1)
            })
        });
        let note = match self.total {
            _ if rest.is_some() => rest,
            Some((total, true)) if total > shown => {
                Some(format!("Showing {shown} of {total}. {advice}"))
            }
            Some((total, false)) => Some(format!(
                "Showing {shown} of at least {total}; the search stopped at its budget. Use a longer or more exact query."
            )),
            _ => is_over_size
                .then(|| format!("The longest list or text in this reply was cut. {advice}")),
        };
        let notes: Vec<String> = self.note.into_iter().chain(note).collect();
        std::iter::once(text).chain((!notes.is_empty()).then(|| notes.join("\n"))).collect()
    }
}

fn one_to_a_line(members: &Map<String, Value>) -> String {
    let line = |(key, value): (&String, &Value)| format!("  {}: {value}", Value::from(&**key));
    format!("{{\n{}\n}}", members.iter().map(line).collect::<Vec<_>>().join(",\n"))
}

fn prune(value: &mut Value, omits_nulls: bool, omits_empty: bool) {
    let stays = |member: &mut Value| {
        prune(member, omits_nulls, omits_empty);
        !(omits_empty
            && (member.as_array().is_some_and(Vec::is_empty)
                || member.as_object().is_some_and(Map::is_empty)))
    };
    match value {
        _ if !omits_nulls && !omits_empty => {}
        Value::Array(items) => items.retain_mut(stays),
        Value::Object(members) => {
            members.retain(|_, member| stays(member) && !(omits_nulls && member.is_null()))
        }
        _ => {}
    }
}

/// Shortens the largest list or text, and corrects the flags and counts that speak of it.
/// Returns false if there is none.
fn shrink(value: &mut Value, bytes: usize) -> bool {
    let kept = |length: usize| (length * REPLY_BYTES / bytes).min(length * 19 / 20);
    match value {
        Value::String(text) if text.len() > 4 * LINE_CHARACTERS => {
            text.truncate(text.floor_char_boundary(kept(text.len())));
            text.push(CUT_MARK);
            true
        }
        // A list keeps its last item for as long as that can be made smaller.
        Value::Array(items) if items.len() == 1 => {
            shrink(&mut items[0], bytes) || items.pop().is_some()
        }
        Value::Array(items) if !items.is_empty() => {
            items.truncate(kept(items.len()).max(1));
            true
        }
        Value::Object(members) => {
            let Some(largest) =
                members.values_mut().max_by_key(|member| format!("{member:#}").len())
            else {
                return false;
            };
            let length = |list: &Value| list.as_array().map(Vec::len);
            let (before, is_shrunk, after) =
                (length(largest), shrink(largest, bytes), length(largest));
            for (key, member) in members.iter_mut().filter(|_| after.is_some()) {
                if key.to_lowercase().ends_with("truncated") && member.is_boolean() {
                    *member = true.into();
                } else if (key.starts_with("returned") || key.ends_with("Count"))
                    && key != "lineCount"
                    && member.as_u64() == before.map(|count| count as u64)
                {
                    *member = after.into();
                }
            }
            is_shrunk
        }
        _ => false,
    }
}

pub fn cut_line(line: &str) -> Cow<'_, str> {
    let mut starts = line.char_indices().skip(LINE_CHARACTERS - 1);
    match (starts.next(), starts.next()) {
        (Some((cut, _)), Some(_)) => format!("{}{CUT_MARK}", &line[..cut]).into(),
        _ => line.into(),
    }
}

/// `0012: text`, one for each line from `first` on, as far as the reply's size allows.
pub fn numbered<'a>(first: u32, lines: impl Iterator<Item = &'a str>) -> Excerpt {
    let mut excerpt =
        Excerpt { text: String::new(), lines: Lines::new(first, first - 1), is_cut: false };
    for line in lines {
        if excerpt.text.len() > SOURCE_BYTES {
            excerpt.is_cut = true;
            break;
        }
        let separator = if excerpt.text.is_empty() { "" } else { "\n" };
        let shown = if line.len() > LINE_CHARACTERS { cut_line(line) } else { line.into() };
        excerpt.is_cut |= matches!(shown, Cow::Owned(_));
        excerpt.lines.end_line += 1;
        let _ = write!(excerpt.text, "{separator}{:04}: {shown}", excerpt.lines.end_line);
    }
    excerpt
}

pub struct Excerpt {
    pub text: String,
    /// What `text` holds. The end is before the start if that is nothing.
    pub lines: Lines,
    /// Lines that exist were left out or shortened.
    pub is_cut: bool,
}

impl Excerpt {
    pub fn of(text: &str, wanted: Lines, most_lines: u32) -> Self {
        let end = wanted.end_line.min(wanted.start_line.saturating_add(most_lines));
        let table = LineTable::new(&text[..line_start(text, end.saturating_add(1))]);
        let existing = wanted.start_line..=wanted.end_line.min(table.count());
        let mut excerpt = numbered(
            wanted.start_line,
            existing.clone().take(most_lines as usize).filter_map(|line| table.text(line)),
        );
        excerpt.is_cut |= existing.contains(&(excerpt.lines.end_line + 1));
        excerpt.lines.end_line = excerpt.lines.end_line.min(table.count());
        excerpt
    }
}
