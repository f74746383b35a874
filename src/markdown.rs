//! Reads an orientation document: Markdown that tells an agent what a folder is for.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use crate::syntax::limits::CUT_MARK;

const PURPOSE: &str = "Purpose";
const USE_WHEN: &str = "Use this folder when the question is about";
const DO_NOT_USE: &str = "Do not use this folder first when the question is about";
const TOPOLOGY_KIND: &str = "TopologyKind";
const TOPOLOGY_SCOPE: &str = "TopologyScope";
const LABELS: [&str; 5] = [PURPOSE, USE_WHEN, DO_NOT_USE, TOPOLOGY_KIND, TOPOLOGY_SCOPE];

const LONGEST_PROSE: usize = 1200;
const LONGEST_ITEM: usize = 500;
const MOST_BULLETS: usize = 30;
const MOST_ROWS: usize = 80;
const MOST_PARTS: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum DocumentKind {
    Topology,
    FolderOrientation,
}

/// The store keeps this as it stands, so changing it changes the index format.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Document {
    pub kind: DocumentKind,
    pub title: String,
    pub purpose: String,
    pub use_when: Vec<String>,
    pub do_not_use_first_when: Vec<String>,
    pub start_here: Vec<String>,
    pub boundaries: String,
    pub topology_scope: Option<String>,
    pub map: Vec<TableRow>,
    pub navigation: Vec<TableRow>,
    /// The headings and labels that have text under them.
    pub headings: Vec<String>,
    pub line_count: usize,
}

/// A line of a map, whose name is its path, or of a navigation table.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TableRow {
    pub name: String,
    pub path: String,
    pub description: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Marker<'a> {
    Label(&'a str),
    Heading(&'a str),
}

/// Where a line stands to the code fences.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Prose,
    PlainFence,
    OtherFence,
}

#[derive(Default)]
struct Parts<'a> {
    title: Option<&'a str>,
    /// The lines that are not blank, in the order in which each marker first comes.
    parts: Vec<(Marker<'a>, Vec<(Place, &'a str)>)>,
}

impl Document {
    /// Nothing if the text is ordinary Markdown.
    pub fn read(file_name: &str, text: &str) -> Option<Self> {
        if !text.contains(USE_WHEN) && !text.contains(TOPOLOGY_KIND) {
            return None;
        }
        let parts = Parts::of(text);
        let required = [PURPOSE, USE_WHEN, DO_NOT_USE].map(Marker::Label);
        let is_complete =
            required.iter().chain(&[Marker::Heading("Map")]).all(|&it| !parts.lines(it).is_empty());
        let is_topology =
            parts.first_line(TOPOLOGY_KIND).is_some_and(|it| it.eq_ignore_ascii_case("topology"));
        let kind = match is_topology {
            true => DocumentKind::Topology,
            false if is_complete && file_name.eq_ignore_ascii_case("readme.md") => {
                DocumentKind::FolderOrientation
            }
            false => return None,
        };
        let filled = parts.parts.iter().filter(|(_, lines)| !lines.is_empty());
        Some(Self {
            kind,
            title: item(parts.title.unwrap_or(file_name)),
            purpose: parts.prose(Marker::Label(PURPOSE)),
            use_when: parts.bullets(Marker::Label(USE_WHEN)),
            do_not_use_first_when: parts.bullets(Marker::Label(DO_NOT_USE)),
            start_here: parts.bullets(Marker::Heading("Start Here")),
            boundaries: parts.prose(Marker::Heading("Boundaries")),
            topology_scope: parts.first_line(TOPOLOGY_SCOPE).map(item),
            map: parts.rows("Map", map_row),
            navigation: parts.rows("Navigation", |row| navigation_row(row).filter(|_| is_topology)),
            headings: filled
                .map(|(Marker::Label(name) | Marker::Heading(name), _)| item(name))
                .collect(),
            line_count: text.lines().count(),
        })
    }
}

impl<'a> Parts<'a> {
    fn of(text: &'a str) -> Self {
        let (mut parts, mut current) = (Self::default(), None);
        let mut fence: Option<(&str, Place)> = None;
        for line in text.lines() {
            let (mut place, mut body) = (Place::OtherFence, line.trim());
            match (fence, fence_mark(body)) {
                (None, Some((mark, tag))) => {
                    let is_plain =
                        ["", "text", "txt"].iter().any(|it| it.eq_ignore_ascii_case(tag));
                    fence = Some((mark, if is_plain { Place::PlainFence } else { place }));
                }
                (Some((opening, _)), Some((mark, ""))) if mark.starts_with(opening) => fence = None,
                (Some((_, inside)), _) => place = inside,
                (None, None) => {
                    place = Place::Prose;
                    if let Some((level, name)) = heading(line) {
                        parts.title = parts.title.or((level == 1).then_some(name));
                        (current, body) = (parts.open(Marker::Heading(name)), "");
                    } else if let Some((name, rest)) =
                        body.split_once(':').filter(|(name, _)| LABELS.contains(&name.trim_end()))
                    {
                        (current, body) = (parts.open(Marker::Label(name.trim_end())), rest.trim());
                    }
                }
            }
            if let Some(at) = current.filter(|_| !body.is_empty()) {
                parts.parts[at].1.push((place, body));
            }
        }
        parts
    }

    fn open(&mut self, marker: Marker<'a>) -> Option<usize> {
        self.parts.iter().position(|(known, _)| *known == marker).or_else(|| {
            (self.parts.len() < MOST_PARTS).then(|| {
                self.parts.push((marker, Vec::new()));
                self.parts.len() - 1
            })
        })
    }

    fn lines(&self, marker: Marker) -> &[(Place, &'a str)] {
        self.parts.iter().find(|(known, _)| *known == marker).map_or(&[], |(_, lines)| lines)
    }

    fn first_line(&self, label: &str) -> Option<&'a str> {
        self.lines(Marker::Label(label)).first().map(|(_, line)| *line)
    }

    fn prose(&self, marker: Marker) -> String {
        let words = self.lines(marker).iter().flat_map(|(_, line)| line.split_whitespace());
        let text = words.take(LONGEST_PROSE).collect::<Vec<_>>().join(" ");
        if text.chars().count() <= LONGEST_PROSE {
            return text;
        }
        format!("{}...", text.chars().take(LONGEST_PROSE - 1).collect::<String>().trim_end())
    }

    fn bullets(&self, marker: Marker) -> Vec<String> {
        let marked =
            self.lines(marker).iter().filter_map(|(_, line)| line.strip_prefix(['-', '*']));
        marked.filter(|rest| rest.starts_with([' ', '\t'])).take(MOST_BULLETS).map(item).collect()
    }

    fn rows(&self, heading: &str, read: impl Fn(&str) -> Option<TableRow>) -> Vec<TableRow> {
        let lines = self.lines(Marker::Heading(heading)).iter();
        let rows =
            lines.filter(|(place, line)| *place == Place::PlainFence && !line.starts_with('#'));
        rows.filter_map(|(_, line)| read(line)).take(MOST_ROWS).collect()
    }
}

/// The run of backticks or tildes, and what follows it.
fn fence_mark(line: &str) -> Option<(&str, &str)> {
    let letter = ["```", "~~~"].iter().find(|mark| line.starts_with(**mark))?.chars().next()?;
    let (mark, tag) = line.split_at(line.len() - line.trim_start_matches(letter).len());
    (!tag.contains('`')).then(|| (mark, tag.trim()))
}

fn heading(line: &str) -> Option<(usize, &str)> {
    let rest = line.trim_start_matches('#');
    let level = line.len() - rest.len();
    ((1..=6).contains(&level) && rest.starts_with([' ', '\t']) && !rest.trim().is_empty())
        .then(|| (level, rest.trim()))
}

/// Splits at the first tab or pair of spaces.
fn column(line: &str) -> Option<(&str, &str)> {
    let (first, rest) =
        line.split_at([line.find("  "), line.find('\t')].into_iter().flatten().min()?);
    Some((first.trim(), rest.trim()))
}

fn path(cell: &str) -> String {
    item(&cell.trim_matches('`').replace('\\', "/"))
}

fn map_row(line: &str) -> Option<TableRow> {
    let (name, description) = column(line)?;
    Some(TableRow { name: path(name), path: path(name), description: item(description) })
        .filter(|row| !row.name.is_empty())
}

fn navigation_row(line: &str) -> Option<TableRow> {
    let (key, rest) = column(line)?;
    let (target, description) = column(rest)?;
    Some(TableRow { name: item(key), path: path(target), description: item(description) })
}

fn item(text: &str) -> String {
    let text = text.trim();
    match text.char_indices().nth(LONGEST_ITEM) {
        Some((cut, _)) => format!("{}{CUT_MARK}", &text[..cut]),
        None => text.into(),
    }
}
