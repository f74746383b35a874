//! `cpp_callers` with `callees`

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::answer::{Answer, Listing, Row, Style, counted, excerpt};
use super::subject::{Subject, lines_and_name};
use crate::navigate::{Entity, FileFilter, Target, View};

const MOST_BODIES: usize = 300;

/// What the functions of one level call.
#[derive(Default)]
struct Called {
    /// Each with the lines that call it.
    certain: Vec<(Entity, Vec<u32>)>,
    possible: BTreeMap<String, Vec<String>>,
    outside: BTreeSet<String>,
}

pub fn callees(view: &View, subject: &Subject, depth: u32, files: &FileFilter) -> Result<Answer> {
    let definitions =
        subject.things.iter().flat_map(|it| &it.declarations).filter(|it| it.code.is_some());
    let mut level: Vec<Entity> = definitions.cloned().collect();
    let Some(home) = level.first().map(|it| it.path().clone()) else {
        return Ok(Answer::miss(format!("{} has no body in the project", subject.name())));
    };
    let (mut seen, mut answer, mut total) = (Vec::<Entity>::new(), Answer::default(), 0);
    let mut room = MOST_BODIES;
    for distance in 1..=depth {
        let (mut called, is_cut) = (Called::default(), level.len() > room);
        level.truncate(room);
        room -= level.len();
        for function in &level {
            view.entity_with_text(&function.id().to_string())?
                .map(|it| called.add(view, &it))
                .transpose()?;
        }
        called.certain.retain(|(callee, _)| !seen.iter().any(|it| it.is(callee)));
        called.certain.sort_by_cached_key(|(it, _)| {
            (it.path().origin(), *it.path() != home, it.path().clone(), it.lines)
        });
        level = called.certain.iter().map(|(callee, _)| callee.clone()).collect();
        seen.extend(level.iter().cloned());
        called.certain.retain(|(callee, _)| files.accepts(callee.path()));
        total += called.certain.len();
        let has_heading = distance > 1 && !called.certain.is_empty();
        answer.rows.extend(has_heading.then(|| Row::heading(format!("Depth {distance}:"))));
        called.list(&mut answer, distance == 1);
        if is_cut {
            answer
                .notes
                .push(format!("Stopped at depth {distance}, after {MOST_BODIES} functions."));
            break;
        }
    }
    answer.title = format!("{} in {home} calls {}", subject.name(), counted(total, "function"));
    Ok(answer)
}

impl Called {
    fn add(&mut self, view: &View, function: &Entity) -> Result<()> {
        for call in view.body_graph(function)?.calls {
            match call.target {
                Target::Resolved(callee) => {
                    match self.certain.iter_mut().find(|(known, _)| known.is(&callee)) {
                        Some((_, lines)) => {
                            lines.extend((!lines.contains(&call.line)).then_some(call.line))
                        }
                        None => self.certain.push((callee, vec![call.line])),
                    }
                }
                Target::Ambiguous { candidates, .. } => {
                    let mut names: Vec<String> =
                        candidates.iter().map(Entity::local_name).collect();
                    names.dedup();
                    self.possible.insert(excerpt(&call.text, call.text.len()), names);
                }
                Target::Unresolved => {
                    self.outside.insert(excerpt(&call.text, call.text.len()));
                }
            }
        }
        Ok(())
    }

    fn list(self, answer: &mut Answer, is_direct: bool) {
        let mut listing = Listing::new(&mut answer.rows, usize::from(!is_direct));
        for (callee, lines) in &self.certain {
            let row = lines_and_name(listing.enter(callee.path(), None, |row| row), callee);
            let lines: Vec<String> = lines.iter().map(u32::to_string).collect();
            listing.push(if is_direct {
                row.with(Style::Remark, format!(" at {}", lines.join(" ")))
            } else {
                row
            });
        }
        if is_direct {
            answer.rows.extend((!self.possible.is_empty()).then(|| Row::heading("Not certain:")));
            answer.rows.extend(
                self.possible
                    .iter()
                    .map(|(text, names)| Row::text(1, format!("{text}: {}", names.join(" or ")))),
            );
            answer.list("Outside the project:", self.outside.iter().map(|text| Row::text(1, text)));
        }
    }
}
