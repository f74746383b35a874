//! `cpp_callers` with `tests`

use anyhow::Result;
use foldhash::HashSet;

use super::answer::{Answer, Listing, Row, Style, counted};
use super::coverage::shortfall;
use super::subject::Subject;
use crate::navigate::{Entity, FileFilter, Use, UseSearch, Uses, View};

/// A function through which more tests only possibly reach the subject is a generic dispatcher.
const MOST_THROUGH_ONE: usize = 10;

pub fn tests(
    view: &View,
    subject: &Subject,
    search: UseSearch,
    files: &FileFilter,
) -> Result<Answer> {
    let overloads: Vec<_> = subject.symbols.iter().map(|symbol| &symbol.declarations[0]).collect();
    let Uses { mut uses, coverage, .. } = view.uses_in(&overloads, search, files)?;
    uses.sort_by_cached_key(|it| {
        (it.is_possible(), it.depth, it.position.path().clone(), it.position.line)
    });
    let mut seen = HashSet::default();
    uses.retain(|it| it.user.as_ref().is_some_and(|test| seen.insert(test.id())));
    let possible = uses.iter().filter(|it| it.is_possible()).count();
    let rest = if possible > 0 { format!(", and {possible} possible") } else { String::new() };
    let title =
        format!("{}: reached by {}{rest}", subject.name(), counted(uses.len() - possible, "test"));
    let mut answer =
        Answer { notes: shortfall(&coverage), is_miss: uses.is_empty(), ..Answer::new(title) };

    let mut dispatchers: Vec<(Entity, usize)> = Vec::new();
    for hop in uses.iter().filter_map(|it| it.doubtful_hop.as_ref()) {
        match dispatchers.iter_mut().find(|(known, _)| known.is(hop)) {
            Some((_, count)) => *count += 1,
            None => dispatchers.push((hop.clone(), 1)),
        }
    }
    dispatchers.retain(|(_, count)| *count > MOST_THROUGH_ONE);
    uses.retain(|it| {
        !it.doubtful_hop
            .as_ref()
            .is_some_and(|hop| dispatchers.iter().any(|(known, _)| known.is(hop)))
    });
    for level in uses.chunk_by(|a, b| (a.is_possible(), a.depth) == (b.is_possible(), b.depth)) {
        add_level(&mut answer, level);
    }
    if !dispatchers.is_empty() {
        answer.rows.push(Row::heading("Possible, and not listed:"));
    }
    let row = |(through, count): &(Entity, usize)| {
        Row::symbol(1, through)
            .with(Style::Plain, format!("{count} through "))
            .with(Style::Name, through.local_name())
    };
    answer.rows.extend(dispatchers.iter().map(row));
    Ok(answer)
}

/// Each test stands with the line of its nearest call.
fn add_level(answer: &mut Answer, level: &[Use]) {
    let heading = match (level[0].is_possible(), level[0].depth) {
        (false, 1) => None,
        (false, depth) => Some(format!("Depth {depth}:")),
        (true, depth) => Some(format!("Depth {depth}. Possible:")),
    };
    let depth = usize::from(heading.is_some());
    answer.rows.extend(heading.map(Row::heading));
    let mut listing = Listing::new(&mut answer.rows, depth);
    for (found, test) in level.iter().filter_map(|it| Some((it, it.user.as_ref()?))) {
        let row = Row::symbol(listing.enter(test.path(), None, |row| row), test);
        let row = row
            .with(Style::Number, format!("{} ", found.position.line))
            .with(Style::Name, test.local_name());
        listing.push(if found.depth > 1 {
            row.remark(format!("by {}", found.used.name))
        } else {
            row
        });
    }
}
