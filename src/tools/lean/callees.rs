//! `cpp_callers` with `callees`

use anyhow::Result;

use super::answer::{Answer, Listing, Row, Style, counted, excerpt};
use super::subject::{Subject, lines_and_name};
use crate::navigate::{CalleeLevel, Entity, FileFilter, MOST_BODIES, View};

pub fn callees(view: &View, subject: &Subject, depth: u32, files: &FileFilter) -> Result<Answer> {
    let without_body = subject.symbols.iter().filter(|it| !it.main().has_code());
    let companions =
        without_body.map(|it| view.companions(it)).collect::<Result<Vec<_>>>()?.concat();
    let declarations = subject.symbols.iter().chain(&companions).flat_map(|it| &it.declarations);
    let bodies: Vec<Entity> = declarations.filter(|it| it.has_code()).cloned().collect();
    let Some(home) = bodies.first().map(|it| it.path().clone()) else {
        return Ok(Answer::miss(format!("{} has no body in the project", subject.name())));
    };
    let (mut answer, mut total) = (Answer::default(), 0);
    for (mut level, distance) in view.callees(bodies, depth)?.into_iter().zip(1..) {
        level.certain.retain(|(callee, _)| files.accepts(callee.path()));
        total += level.certain.len();
        if distance > 1 && !level.certain.is_empty() {
            answer.rows.push(Row::heading(format!("Depth {distance}:")));
        }
        list_certain(&mut answer, &level, distance == 1);
        if distance == 1 {
            list_others(&mut answer, &level);
        }
        answer.notes.extend(
            level
                .runaways
                .iter()
                .map(|it| format!("Not followed: {it}, whose expansion outgrew its budget.")),
        );
        if level.is_cut {
            answer
                .notes
                .push(format!("Stopped at depth {distance}, after {MOST_BODIES} functions."));
        }
    }
    answer.title = format!("{} in {home} calls {}", subject.name(), counted(total, "function"));
    Ok(answer)
}

fn list_certain(answer: &mut Answer, level: &CalleeLevel, is_direct: bool) {
    let mut listing = Listing::new(&mut answer.rows, usize::from(!is_direct));
    for (callee, lines) in &level.certain {
        let mut row = lines_and_name(listing.enter(callee.path(), None, |row| row), callee);
        if is_direct {
            let lines: Vec<String> = lines.iter().map(u32::to_string).collect();
            row = row.with(Style::Remark, format!(" at {}", lines.join(" ")));
        }
        listing.push(row);
    }
}

fn list_others(answer: &mut Answer, level: &CalleeLevel) {
    if !level.possible.is_empty() {
        answer.rows.push(Row::heading("Not certain:"));
    }
    for (call, candidates) in &level.possible {
        let mut names: Vec<String> = candidates.iter().map(Entity::local_name).collect();
        names.dedup();
        answer
            .rows
            .push(Row::text(1, format!("{}: {}", excerpt(call, call.len()), names.join(" or "))));
    }
    let pointer = |(call, data): (&String, &Entity)| {
        Row::symbol(1, data)
            .with(Style::Plain, format!("{}: ", excerpt(call, call.len())))
            .with(Style::Name, data.local_name())
    };
    answer.list("Through pointers:", level.pointers.iter().map(pointer));
    answer.list(
        "Outside the project:",
        level.outside.iter().map(|call| Row::text(1, excerpt(call, call.len()))),
    );
}
