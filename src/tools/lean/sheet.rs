//! The part of an answer that fits the budget.

use serde::{Deserialize, Serialize};

use super::answer::{Answer, Occurrences, Row, RowRole, Style, shortened};
use crate::base::notice::printable;
use crate::syntax::limits::CUT_MARK;

/// Kept free for saying that the reply is cut.
const CUT_NOTICE_BYTES: usize = 100;
const MORE_NOTES: &str = "There are more notes; raise maxBytes.";

/// The arguments that say which part of an answer is wanted.
#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Budget {
    pub max_bytes: usize,
    #[serde(default)]
    offset: usize,
}

impl Budget {
    pub fn is_first_part(self) -> bool {
        self.offset == 0
    }

    /// So many rows fill the reply, however short they are.
    pub fn most_rows(self) -> usize {
        self.offset.saturating_add(self.max_bytes / 2 + 1)
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Sheet {
    pub(super) title: String,
    /// The end of the title that is for a caller of the tool.
    #[serde(skip)]
    pub(super) advice: &'static str,
    pub found: bool,
    pub(super) notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    occurrences: Option<Occurrences>,
    total_rows: usize,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    total_is_lower_bound: bool,
    offset: usize,
    /// Set if the rows go on.
    pub(super) next_offset: Option<usize>,
    pub(super) rows: Vec<Row>,
}

impl Row {
    pub(super) fn bytes(&self) -> usize {
        let indent = if self.is_inline { 1 } else { self.indent() };
        1 + indent + self.parts.iter().map(|(_, text)| text.len()).sum::<usize>()
    }

    /// Source that is read in full stands at the margin.
    fn indent(&self) -> usize {
        if self.role == RowRole::Source && self.depth == 1 { 0 } else { self.depth }
    }

    fn cut_to(&mut self, mut room: usize) {
        room = room.saturating_sub(self.depth + 2 + CUT_MARK.len_utf8());
        for (_, text) in &mut self.parts {
            text.truncate(text.floor_char_boundary(room));
            room -= text.len();
        }
        self.parts.push((Style::Plain, CUT_MARK.into()));
    }
}

/// Whether the reply would be cut within `rows`, so that no later row can reach it.
pub(super) fn is_full(rows: &[Row], budget: Budget) -> bool {
    let rest = rows.get(budget.offset..).unwrap_or_default();
    rest.iter().map(Row::bytes).sum::<usize>() > budget.max_bytes
}

impl Answer {
    pub(in crate::tools) fn sheet(self, budget: Budget, caveats: Vec<String>) -> Sheet {
        let total_rows = self.rows.len() + self.later_rows + self.unmade_rows;
        let offset = budget.offset.min(self.rows.len());
        let title = shortened(&format!("{}{}", self.title, self.advice));
        let mut room = budget.max_bytes - title.len();
        let mut notes = Vec::new();
        for note in caveats.iter().chain(&self.notes).map(|note| printable(note)) {
            if note.len() + MORE_NOTES.len() < room / 2 {
                room -= note.len() + 1;
                notes.push(note);
            }
        }
        if notes.len() < caveats.len() + self.notes.len() {
            room = room.saturating_sub(MORE_NOTES.len() + 1);
            notes.push(MORE_NOTES.into());
        }
        let rest = &self.rows[offset..];
        if offset > 0 || rest.iter().map(Row::bytes).sum::<usize>() > room {
            room = room.saturating_sub(CUT_NOTICE_BYTES);
        }
        // A later part starts by saying where it is.
        let (mut rows, mut depth) = (Vec::new(), rest.first().map_or(0, |row| row.depth));
        for row in self.rows[..offset].iter().rev() {
            if row.depth < depth && row.bytes() < room / 2 {
                (depth, room) = (row.depth, room - row.bytes());
                rows.insert(0, row.clone());
            }
        }
        let mut end = offset;
        for row in rest {
            let mut row = row.clone();
            if row.bytes() > room && end > offset {
                break;
            } else if row.bytes() > room {
                row.cut_to(room);
            }
            (room, end) = (room.saturating_sub(row.bytes()), end + 1);
            rows.push(row);
        }
        Sheet {
            title,
            advice: self.advice,
            found: !self.is_miss,
            notes,
            occurrences: self.occurrences,
            total_rows,
            total_is_lower_bound: self.unmade_rows > 0,
            offset,
            next_offset: (end < total_rows).then_some(end),
            rows,
        }
    }
}

impl Sheet {
    pub fn text(&self) -> String {
        self.pieces().into_iter().map(|(_, text)| text).collect()
    }

    /// The text, with no final line end.
    pub fn pieces(&self) -> Vec<(Style, String)> {
        let (first, total) = (self.offset + 1, self.total_rows);
        let or_more = if self.total_is_lower_bound { "+" } else { "" };
        let mut pieces = vec![(Style::Heading, self.title.clone())];
        pieces.extend(match self.next_offset {
            Some(end) => Some(format!(" [cut: rows {first}-{end} of {total}{or_more}; offset {end} gives more, or raise maxBytes]")),
            None if self.offset == 0 => None,
            None if first > total => Some(format!(" [there are only {total} rows]")),
            None => Some(format!(" [rows {first}-{total} of {total}]")),
        }.map(|notice| (Style::Remark, notice)));
        pieces.extend(self.notes.iter().map(|note| (Style::Remark, format!("\n{note}"))));
        let mut follows_inline = false;
        for row in &self.rows {
            let gap = match (row.is_inline, std::mem::replace(&mut follows_inline, row.is_inline)) {
                (true, true) => ", ".into(),
                (true, false) => " ".into(),
                (false, _) => format!("\n{}", " ".repeat(row.indent())),
            };
            pieces.push((Style::Plain, gap));
            pieces.extend(row.parts.iter().cloned());
        }
        pieces
    }
}
