//! A lean tool's answer with what a page needs to draw it: styles, ids and folded rows.

use serde::Serialize;

use crate::tools::lean::Sheet;
use crate::tools::lean::answer::{Answer, Row, RowPlace, RowRole, Style};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct List {
    title: String,
    found: bool,
    notes: Vec<String>,
    next_offset: Option<usize>,
    rows: Vec<ListRow>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ListRow {
    role: RowRole,
    depth: usize,
    parts: Vec<(Style, String)>,
    places: Vec<RowPlace>,
    is_inline: bool,
    name: Option<String>,
    symbol: Option<String>,
    folded: Vec<ListRow>,
}

impl From<Row> for ListRow {
    fn from(row: Row) -> Self {
        let Row { role, depth, parts, places, is_inline, name, symbol, folded, .. } = row;
        let symbol = symbol.map(|id| id.to_string());
        let folded = folded.into_iter().map(|row| Row { is_inline, ..row }.into()).collect();
        Self { role, depth, parts, places, is_inline, name, symbol, folded }
    }
}

impl From<Sheet> for List {
    fn from(sheet: Sheet) -> Self {
        let Sheet { title, advice, found, notes, next_offset, rows, .. } = sheet;
        let title = title.strip_suffix(advice).unwrap_or(&title).into();
        Self { title, found, notes, next_offset, rows: rows.into_iter().map(Into::into).collect() }
    }
}

impl From<Answer> for List {
    fn from(answer: Answer) -> Self {
        let Answer { title, is_miss, notes, rows, .. } = answer;
        let rows = rows.into_iter().map(Into::into).collect();
        Self { title, found: !is_miss, notes, next_offset: None, rows }
    }
}
