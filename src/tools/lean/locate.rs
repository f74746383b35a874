//! `cpp_locate`

use std::collections::HashSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::answer::{Answer, Listing, Row, RowRole, Style, counted, excerpt, span};
use crate::navigate::{Frame, Inexact, View};
use crate::project::RelativePath;
use crate::syntax::text::lines::LineTable;

const MOST_NAMED: usize = 8;

#[derive(Deserialize, Serialize)]
pub struct LocateArguments {
    query: String,
    context: u32,
}

pub fn run(view: &View, arguments: &LocateArguments) -> Result<Answer> {
    let mut answer = Answer::default();
    let (mut listing, mut seen) = (Listing::new(&mut answer.rows, 0), HashSet::new());
    let (mut outside, mut unsure) = (Vec::new(), Vec::new());
    let trace = view.trace(&arguments.query)?;
    for frame in trace.frames {
        match frame {
            Frame::At { path, line, doubt } if seen.insert((path.clone(), line)) => {
                list_place(view, &mut listing, &path, line, doubt, arguments.context)?
            }
            Frame::At { .. } => {}
            Frame::OneOf(places) => {
                let named =
                    places.iter().take(MOST_NAMED).map(|(path, line)| format!("{path}:{line}"));
                let more = (places.len() > MOST_NAMED)
                    .then(|| format!("{} more", places.len() - MOST_NAMED));
                unsure.push(named.chain(more).collect::<Vec<_>>().join(" or "));
            }
            Frame::Outside(name) => outside.extend((!outside.contains(&name)).then_some(name)),
        }
    }
    unsure.dedup();
    answer.is_miss = seen.is_empty() && unsure.is_empty();
    answer.title = match answer.is_miss && outside.is_empty() && trace.nameless == 0 {
        true => "The text names no place; expected path:line, a stack's frames or a message that the project prints".into(),
        false => format!("{} in the project", counted(seen.len() + unsure.len(), "place")),
    };
    if trace.has_more_places {
        answer.notes.push("There are more places; send the rest apart.".into());
    }
    if trace.nameless > 0 {
        answer
            .notes
            .push(format!("Without a name or a file: {}.", counted(trace.nameless, "frame")));
    }
    if trace.unread_messages > 0 {
        answer.notes.push(format!(
            "Not looked up as messages: {} of text in the middle.",
            counted(trace.unread_messages, "line")
        ));
    }
    answer.rows.extend(unsure.iter().map(|choices| Row::text(0, format!("One of: {choices}"))));
    let named = outside.iter().map(|name| Row::text(1, excerpt(name, 0)));
    answer.list("Not in the project:", Row::first(MOST_NAMED, named));
    Ok(answer)
}

fn remark(doubt: Inexact) -> &'static str {
    match doubt {
        Inexact::OtherFolders => "its folders differ",
        Inexact::NoLine => "the frame has no line",
        Inexact::OtherLine => "the frame's line is not in it",
        Inexact::OnlyDeclared => "it has no definition here",
        Inexact::UnwrittenMember => "its class; the member is not written out, or its name is cut",
        Inexact::NotLinked => "declares the name that was not linked",
        Inexact::LinkedTwice => "defines the name that was linked twice",
        Inexact::PrintsMessage => "may print the message",
    }
}

/// The line under its file and symbol, with `context` lines around it.
pub fn list_place(
    view: &View,
    listing: &mut Listing,
    path: &RelativePath,
    line: u32,
    doubt: Option<Inexact>,
    context: u32,
) -> Result<()> {
    let Some(outline) = view.outline_with_text(path)? else {
        listing.push(
            Row::file(0, path).with(Style::Number, format!(":{line}")).remark("it cannot be read"),
        );
        return Ok(());
    };
    let (table, owner) = (LineTable::new(outline.text()), outline.owner_of(line));
    let lines = owner.as_ref().map(|it| format!(" {}", span(it.lines))).unwrap_or_default();
    let depth = listing.enter(path, owner.as_ref(), |row| row.with(Style::Number, lines));
    for number in line.saturating_sub(context)..=line + context {
        let text =
            table.text(number).map(|it| excerpt(if context == 0 { it.trim() } else { it }, 0));
        if number != line {
            text.iter().for_each(|text| {
                listing.push(Row::source(RowRole::Context, depth, path, number, text))
            });
            continue;
        }
        let mut row =
            Row::source(RowRole::Source, depth, path, line, text.as_deref().unwrap_or_default());
        if text.is_none() {
            row = row
                .remark(format!("the file has only {}", counted(table.count() as usize, "line")));
        }
        listing.push(doubt.map(remark).into_iter().fold(row, Row::remark));
    }
    Ok(())
}
