//! `cpp_locate`

use std::collections::HashSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::answer::{Answer, Listing, Row, RowRole, Style, counted, excerpt, span};
use crate::navigate::{Frame, View};
use crate::syntax::text::lines::LineTable;

const MOST_NAMED: usize = 8;

#[derive(Deserialize, Serialize)]
pub struct LocateArguments {
    query: String,
    context: u32,
}

pub fn run(view: &View, arguments: &LocateArguments) -> Result<Answer> {
    let (mut answer, context) = (Answer::default(), arguments.context);
    let (mut listing, mut seen) = (Listing::new(&mut answer.rows, 0), HashSet::new());
    let (mut outside, mut unsure) = (Vec::new(), Vec::new());
    let frames = view.frames(&arguments.query)?;
    answer.notes.extend(
        (!frames.is_complete).then(|| "There are more places; send the rest apart.".into()),
    );
    for frame in frames.items {
        match frame {
            Frame::At { path, line, doubt } if seen.insert((path.clone(), line)) => {
                let Some(outline) = view.outline_with_text(&path)? else { continue };
                let (table, owner) = (LineTable::new(outline.text()), outline.owner_of(line));
                let lines =
                    owner.as_ref().map(|it| format!(" {}", span(it.lines))).unwrap_or_default();
                let depth =
                    listing.enter(&path, owner.as_ref(), |row| row.with(Style::Number, lines));
                for number in line.saturating_sub(context)..=line + context {
                    let text = table
                        .text(number)
                        .map(|it| excerpt(if context == 0 { it.trim() } else { it }, 0));
                    let row = |role, text: &str| Row::source(role, depth, &path, number, text);
                    match text {
                        Some(text) if number != line => listing.push(row(RowRole::Context, &text)),
                        Some(text) => listing
                            .push(doubt.into_iter().fold(row(RowRole::Source, &text), Row::remark)),
                        None if number == line => {
                            let remark = format!(
                                "the file has only {}",
                                counted(table.count() as usize, "line")
                            );
                            listing.push(
                                doubt
                                    .into_iter()
                                    .fold(row(RowRole::Source, "").remark(remark), Row::remark),
                            )
                        }
                        None => {}
                    }
                }
            }
            Frame::At { .. } => {}
            Frame::OneOf(paths, line) => unsure.push(
                paths
                    .iter()
                    .take(MOST_NAMED)
                    .map(|path| format!("{path}:{line}"))
                    .chain(
                        (paths.len() > MOST_NAMED)
                            .then(|| format!("{} more", paths.len() - MOST_NAMED)),
                    )
                    .collect::<Vec<_>>()
                    .join(" or "),
            ),
            Frame::Outside(name) => outside.extend((!outside.contains(&name)).then_some(name)),
        }
    }
    unsure.dedup();
    answer.is_miss = seen.is_empty() && unsure.is_empty();
    answer.title = match answer.is_miss && outside.is_empty() {
        true => {
            "The text names no place; expected path:line, path(line) or a stack's frames".into()
        }
        false => format!("{} in the project", counted(seen.len() + unsure.len(), "place")),
    };
    answer.rows.extend(unsure.iter().map(|choices| Row::text(0, format!("One of: {choices}"))));
    let named = outside.iter().take(MOST_NAMED).map(|name| Row::text(1, excerpt(name, 0)));
    answer.list("Not in the project:", named.chain(Row::more(outside.len(), MOST_NAMED)));
    Ok(answer)
}
