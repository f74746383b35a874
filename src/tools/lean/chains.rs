//! `cpp_callers` with `from`

use anyhow::Result;

use super::answer::{Answer, Listing, Row, counted};
use super::coverage::shortfall;
use super::subject::Subject;
use super::uses::source_row;
use crate::navigate::{Chains, Entity, View};
use crate::syntax::text::lines::LineTable;

pub fn chains(view: &View, from: &Subject, to: &Subject) -> Result<Answer> {
    let [starts, ends]: [Vec<&Entity>; 2] =
        [from, to].map(|it| it.symbols.iter().map(|it| &it.declarations[0]).collect());
    let Chains { chains, has_more, coverage } = view.chains(&starts, &ends)?;
    let between = format!("{} to {}", from.name(), to.name());
    let Some(length) = chains.first().map(Vec::len) else {
        return Ok(Answer {
            notes: shortfall(&coverage),
            ..Answer::miss(format!("No chain of calls was found from {between}"))
        });
    };
    let more = if has_more { "over " } else { "" };
    let mut answer = Answer::new(format!(
        "{between}: {more}{} of {}",
        counted(chains.len(), "shortest chain"),
        counted(length, "call")
    ));
    answer.notes.extend(from.note.clone());
    for (chain, number) in chains.iter().zip(1..) {
        let is_possible = chain.iter().any(|hop| hop.doubt.is_some());
        let has_heading = is_possible || chains.len() > 1;
        if has_heading {
            answer.rows.push(Row::heading(format!(
                "{} {number}:",
                if is_possible { "Possible chain" } else { "Chain" }
            )));
        }
        let mut listing = Listing::new(&mut answer.rows, usize::from(has_heading));
        for hop in chain {
            let depth = listing.enter(hop.position.path(), hop.caller.as_ref(), |row| row);
            let row = source_row(depth, &LineTable::new(hop.position.file.text()), &hop.position);
            listing.push(hop.doubt.iter().fold(row, |row, doubt| row.remark(doubt.reason())));
        }
    }
    Ok(answer)
}
