//! `cpp_deps`

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::answer::{Answer, Row, RowRole, Style};
use super::modules;
use super::recent::Paged;
use super::spread::Home;
use super::subject::{self, Settled};
use crate::navigate::{Dependency, Direction, View, Window};
use crate::project::{Origin, RelativePath};

const MOST_OWN_FILES: usize = 20;

#[derive(Deserialize, Serialize)]
pub struct DepsArguments {
    query: String,
    depth: u32,
    direction: Sides,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum Sides {
    Both,
    In,
    Out,
}

pub fn run(view: &View, arguments: &Paged<DepsArguments>) -> Result<Answer> {
    arguments.remembered(view, "deps", answer)
}

fn answer(view: &View, arguments: &DepsArguments) -> Result<Answer> {
    let start = match start(view, arguments.query.trim())? {
        Ok(start) => start,
        Err(instead) => return Ok(instead),
    };
    let (mut answer, mut totals) = (Answer::default(), Vec::new());
    let name = match &start {
        Dependency::File(path) => path.to_string(),
        Dependency::Outside(name) => format!("{name}, which no file declares"),
        Dependency::Module(name) => {
            let files = view.module_files(name, Window { offset: 0, limit: MOST_OWN_FILES })?;
            let more = Row::more(files.total, MOST_OWN_FILES);
            answer.list(
                "Declared in:",
                files.items.iter().map(|file| Row::file(1, &file.path)).chain(more),
            );
            format!("module {name}")
        }
    };
    for (direction, other, verb) in
        [(Direction::Needs, Sides::In, "Uses"), (Direction::NeededBy, Sides::Out, "Used by")]
    {
        if arguments.direction == other {
            continue;
        }
        let closure = view.dependencies(&start, direction, arguments.depth)?;
        let total = closure.levels.iter().map(Vec::len).sum();
        totals.push(format!("{} {total}", verb.to_lowercase()));
        let home = Home::of(path_of(&start), total);
        let runs = closure.levels.iter().flat_map(|level| level.chunk_by(is_same_folder));
        let counts = runs.filter_map(|run| Some((path_of(&run[0].0)?, run.len())));
        answer.notes.extend(home.note(&format!("{verb}, by folder"), counts));
        answer.notes.extend(
            (!closure.is_complete)
                .then(|| format!("Incomplete: the search for \"{verb}\" stopped at its budget.")),
        );
        let lists: Vec<Vec<Row>> =
            closure.levels.par_iter().map(|level| list(level, home)).collect();
        for (rows, distance) in lists.into_iter().zip(1..) {
            answer.rows.push(Row::heading(if distance == 1 {
                format!("{verb}:")
            } else {
                format!("{verb}, at depth {distance}:")
            }));
            answer.rows.extend(rows);
        }
    }
    // What a file uses may lie outside the index, where no change is noticed.
    answer.is_asked_anew = arguments.direction != Sides::In;
    answer.title = format!("{name}: {}", totals.join(", "));
    Ok(answer)
}

pub fn start(view: &View, query: &str) -> Result<Settled<Dependency>> {
    let fitting = view.modules_meant(query)?;
    let module = |name: &String| modules::row(1, name);
    let mut instead = match &fitting[..] {
        [name] => return Ok(Ok(Dependency::Module(name.clone()))),
        [] if view.module_importers(query, Window { offset: 0, limit: 0 })?.total > 0 => {
            return Ok(Ok(Dependency::Outside(query.into())));
        }
        [] => match subject::indexed_file(view, query)? {
            Ok(outline) => return Ok(Ok(Dependency::File(outline.file.path.clone()))),
            Err(instead) => instead,
        },
        _ => modules::choices(query, &fitting),
    };
    if instead.is_miss {
        instead.title = format!("No file or module is named {query}");
        instead.list("Near modules:", view.modules_near(query)?.iter().map(module));
    }
    Ok(Err(instead))
}

fn path_of(dependency: &Dependency) -> Option<&RelativePath> {
    if let Dependency::File(path) = dependency { Some(path) } else { None }
}

fn is_same_folder(a: &(Dependency, bool), b: &(Dependency, bool)) -> bool {
    let both = path_of(&a.0).zip(path_of(&b.0));
    both.is_some_and(|(a, b)| {
        a.as_str().strip_suffix(a.name()) == b.as_str().strip_suffix(b.name())
    })
}

/// One line for each folder, each primary module, and all that is outside the project.
fn list(level: &[(Dependency, bool)], home: Home) -> Vec<Row> {
    let mut groups: BTreeMap<(u8, Origin, Reverse<usize>, String), Vec<Row>> = BTreeMap::new();
    for run in level.chunk_by(is_same_folder) {
        let key = match &run[0].0 {
            Dependency::Module(name) => {
                let primary = name.split_once(':').map_or("", |it| it.0);
                let label = if primary.is_empty() { "modules:" } else { primary };
                (0, Origin::Project, Reverse(0), label.into())
            }
            Dependency::File(path) => {
                (1, path.parent().origin(), home.distance(path), folder_label(&path.parent()))
            }
            Dependency::Outside(_) => (2, Origin::Project, Reverse(0), "outside:".into()),
        };
        groups.entry(key).or_default().extend(run.iter().map(item));
    }
    let mut rows = Vec::with_capacity(level.len() + groups.len());
    for ((.., label), items) in groups {
        rows.push(Row::new(RowRole::Heading, 1).with(Style::Path, label));
        rows.extend(items);
    }
    rows
}

fn item((dependency, is_exported): &(Dependency, bool)) -> Row {
    let row = match dependency {
        Dependency::Module(name) => {
            let own = &name[name.find(':').unwrap_or(0)..];
            Row::new(RowRole::Module, 2).named(name).with(Style::Name, own)
        }
        Dependency::File(path) => {
            Row::new(RowRole::File, 2).at(path, None).with(Style::Plain, path.name())
        }
        Dependency::Outside(name) => Row::text(2, name),
    };
    if *is_exported { row.remark("export") } else { row }.inline()
}

pub fn folder_label(folder: &RelativePath) -> String {
    if folder.is_root() { "./".into() } else { format!("{folder}/") }
}
