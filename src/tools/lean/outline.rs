//! `cpp_outline`

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::answer::{Answer, Row, Style, counted, span};
use super::modules;
use super::sheet::Budget;
use super::subject::{self, Subject};
use crate::navigate::{Entity, Outline, Place, Symbol, View};
use crate::syntax::facts::{Kind, Lines, Parts, Using, split_scope};

/// Deeper declarations are indented no further.
const DEEPEST: usize = 20;
const MOST_IN_A_NOTE: usize = 10;
/// The row of a macro call names so many of the things that it makes.
const MOST_MADE_NAMES: usize = 60;

#[derive(Deserialize, Serialize)]
pub struct OutlineArguments {
    query: String,
    #[serde(flatten)]
    budget: Budget,
}

pub fn run(view: &View, arguments: &OutlineArguments) -> Result<Answer> {
    let query = arguments.query.trim();
    // Signatures give way to names before anything is cut.
    let fitted = |title: String, rows: &dyn Fn(bool) -> Vec<Row>| {
        let (full, room) = (rows(true), arguments.budget.max_bytes - title.len().min(260));
        match full.iter().map(Row::bytes).sum::<usize>() < room {
            true => Answer { rows: full, ..Answer::new(title) },
            false => Answer {
                rows: rows(false),
                ..Answer::new(format!("{title}; names only"))
                    .advising(", raise maxBytes for signatures")
            },
        }
    };
    let has_line = Place::parse(query).is_some_and(|place| place.lines.is_some());
    if query.contains(['/', '\\', '.']) && view.folder_meant(query).is_some() {
        return super::overview::of_folder(view, query);
    } else if let Some(name) = query.strip_prefix("module ")
        && let Some(module) = modules::if_meant(view, name.trim(), modules::outline)?
    {
        return Ok(module);
    } else if !has_line && subject::is_path(view, query)? {
        let outline = match subject::indexed_file(view, query)? {
            Ok(outline) => outline,
            Err(instead) => return Ok(instead),
        };
        let title =
            format!("{}: {}", outline.file.path, counted(outline.file.lines as usize, "line"));
        let mut answer = fitted(title, &|in_full| nested(&outline, None, in_full));
        let damaged = outline.facts.diagnostics.iter().filter_map(|it| it.lines.map(span));
        answer.notes.extend(listing("Could not be parsed: lines", damaged.collect()));
        answer.notes.extend(unknown_macros(view, &outline, Lines::new(1, u32::MAX))?);
        return Ok(answer);
    }
    let subject =
        match subject::subject(view, query, "class, enum or namespace", Kind::has_members)? {
            Ok(subject) => subject,
            Err(instead) if instead.is_miss => {
                return match modules::if_meant(view, query, modules::outline)? {
                    Some(module) => Ok(module),
                    None if view.folder_meant(query).is_some() => {
                        super::overview::of_folder(view, query)
                    }
                    None => Ok(instead),
                };
            }
            Err(instead) => return Ok(instead),
        };
    let mut answer = match subject.symbols[0].main().kind {
        Kind::Namespace => namespace(view, &subject)?,
        _ => {
            let with_listed =
                |symbol: &Symbol| Ok((symbol.main().clone(), view.listed_members(symbol.main())?));
            let classes = subject.symbols.iter().map(with_listed).collect::<Result<Vec<_>>>()?;
            fitted(subject.name(), &|in_full| {
                let mut rows = Vec::new();
                for (class, listed) in &classes {
                    rows.push(Row::file(0, class.path()));
                    rows.extend(nested(&class.outline, Some(class), in_full));
                    for list in listed.chunk_by(|a, b| a.path() == b.path()) {
                        rows.push(Row::file(0, list[0].path()));
                        rows.extend(rows_of(&list[0].outline, list.to_vec(), Some(class), in_full));
                    }
                }
                rows
            })
        }
    };
    for class in subject.symbols.iter().map(Symbol::main).filter(|it| it.kind != Kind::Namespace) {
        answer.notes.extend(unknown_macros(view, &class.outline, class.lines)?);
    }
    answer.notes.extend(subject.note);
    if view.is_module(query)? {
        answer.notes.push(format!("\"module {query}\" outlines the module of this name."));
    }
    Ok(answer)
}

fn listing(heading: &str, mut items: Vec<String>) -> Option<String> {
    if items.len() > MOST_IN_A_NOTE {
        items.splice(MOST_IN_A_NOTE.., ["and more".into()]);
    }
    (!items.is_empty()).then(|| format!("{heading} {}", items.join(", ")))
}

/// Each macro is named once, with its first line.
fn unknown_macros(view: &View, outline: &Arc<Outline>, lines: Lines) -> Result<Option<String>> {
    let (mut calls, mut seen) =
        (view.unknown_macro_calls(outline, lines)?, foldhash::HashSet::default());
    calls.retain(|it| seen.insert(it.name.clone()));
    let named = calls.iter().map(|it| format!("{}:{}", it.name, it.lines.start_line));
    Ok(listing("Macros from outside may declare more:", named.collect()))
}

/// Forward declarations and include guards say nothing about a file.
fn is_listed(entity: &Entity) -> bool {
    let is_guard = entity.kind == Kind::Macro
        && entity.index_in_file() == 0
        && entity.code.is_none()
        && entity.parts == Parts::default();
    !is_guard && !entity.kind.is_forward_declaration() && entity.test_beside().is_none()
}

/// The declarations of a file, or `top` with those inside it. `in_full` gives signatures.
pub fn nested(outline: &Arc<Outline>, top: Option<&Entity>, in_full: bool) -> Vec<Row> {
    let is_inside = |it: &Entity| {
        top.is_none_or(|top| {
            it.is(top) || it.index_in_file() > top.index_in_file() && top.lines.contains(it.lines)
        })
    };
    let near = outline.starting_within(top.map_or(Lines::new(0, u32::MAX), |it| it.lines));
    rows_of(outline, near.filter(is_listed).filter(is_inside).collect(), top, in_full)
}

fn rows_of(
    outline: &Arc<Outline>,
    mut entities: Vec<Entity>,
    top: Option<&Entity>,
    in_full: bool,
) -> Vec<Row> {
    entities.sort_by_key(|it| it.lines.start_line);
    // One statement may declare several.
    entities.dedup_by(|a, b| {
        in_full && a.kind.is_data() && a.lines == b.lines && a.signature == b.signature
    });
    let (mut rows, mut open) = (Vec::new(), Vec::<(Lines, String)>::new());
    let mut usings: VecDeque<&Using> =
        if top.is_none() { outline.facts.exported_usings().collect() } else { VecDeque::new() };
    let using_row = |using: &Using, open: &[(Lines, String)]| {
        let depth = open.iter().filter(|(lines, _)| lines.contains(using.lines)).count();
        modules::exported_using(depth.min(DEEPEST), outline, using)
    };
    // What one macro call makes is one row, unless it opens a scope for what follows.
    let is_of_one_call = |a: &Entity, b: &Entity| {
        let line = |it: &Entity| it.made().filter(|_| !opens_scope(it)).map(|it| it.line);
        line(a).is_some()
            && line(a) == line(b)
            && !(a.kind == Kind::Enumerator
                && b.kind == Kind::Enumerator
                && top.is_some_and(|it| it.kind == Kind::Enum))
    };
    for group in entities.chunk_by(is_of_one_call) {
        let entity = group[0].clone();
        while let Some(using) =
            usings.pop_front_if(|it| it.lines.start_line < entity.lines.start_line)
        {
            rows.push(using_row(using, &open));
        }
        let is_within = |(lines, name): &(Lines, String)| {
            lines.contains(entity.lines)
                && (lines.count() > 1 || entity.container().starts_with(&**name))
        };
        while open.last().is_some_and(|last| !is_within(last)) {
            open.pop();
        }
        let (depth, whole) =
            (open.len().min(DEEPEST) + usize::from(top.is_some()), entity.qualified_name());
        let name = open
            .iter()
            .rev()
            .find_map(|(_, outer)| whole.strip_prefix(&**outer)?.strip_prefix("::"));
        let (row, name) = (
            Row::symbol(depth, &entity),
            name.unwrap_or(if top.is_some() { &entity.name } else { &whole }),
        );
        let numbered = || row.clone().with(Style::Number, format!("{} ", span(entity.lines)));
        rows.push(match entity.kind {
            _ if group.len() > 1 => made_row(numbered(), group, in_full),
            Kind::Enumerator => row.clone().with(Style::Name, &entity.name).inline(),
            Kind::Enum => numbered().declaring(&entity, name).with(Style::Plain, ":"),
            Kind::Namespace => numbered().with(Style::Plain, "namespace ").with(Style::Name, name),
            kind if in_full || kind.is_class() || kind == Kind::Test => {
                numbered().declaring(&entity, name).with_maker(&entity)
            }
            kind => numbered()
                .with(Style::Name, name)
                .with(Style::Plain, if kind.is_callable() { "()" } else { "" }),
        });
        if entity.kind.has_members() && group.len() == 1 {
            open.push((entity.lines, whole));
        }
    }
    rows.extend(usings.into_iter().map(|using| using_row(using, &open)));
    rows
}

/// Whether a made class or namespace has members that its macro does not make.
fn opens_scope(made: &Entity) -> bool {
    let later = made.outline.entities().skip(made.index_in_file() + 1);
    let mut inside =
        later.take_while(|it| made.kind.has_members() && made.lines.contains(it.lines));
    inside.any(|it| it.made().map(|it| it.line) != made.made().map(|it| it.line))
}

/// The call, and the names of the outermost things that it makes.
fn made_row(row: Row, group: &[Entity], in_full: bool) -> Row {
    let call = group[0].made().map_or("", |it| if in_full { &it.call } else { it.macro_name() });
    let is_inner = |it: &Entity| {
        group.iter().take(MOST_MADE_NAMES).any(|outer| {
            outer.kind.is_class() && it.container().starts_with(&outer.qualified_name())
        })
    };
    let mut names: Vec<&str> = Vec::new();
    for it in group.iter().filter(|it| it.kind != Kind::Namespace && !is_inner(it)) {
        names.extend(
            (names.len() > MOST_MADE_NAMES || !names.contains(&&*it.name)).then_some(&*it.name),
        );
    }
    let more =
        names.len().checked_sub(MOST_MADE_NAMES + 1).map(|more| format!(" and {} more", more + 1));
    let listed = names[..names.len().min(MOST_MADE_NAMES)].join(" ");
    row.with(Style::Plain, call).remark(format!("makes {listed}{}", more.unwrap_or_default()))
}

fn namespace(view: &View, subject: &Subject) -> Result<Answer> {
    let name = subject.name();
    let found = view.declared_in(&name, |it| {
        it.container() == name && is_listed(it) && it.kind != Kind::Enumerator
    })?;
    let is_whole = found.is_complete && found.total == found.items.len();
    let mut members: Vec<Entity> = found.items.into_iter().map(|(_, entity)| entity).collect();
    let mut inner: Vec<String> =
        members.extract_if(.., |it| it.kind == Kind::Namespace).map(|it| it.name.clone()).collect();
    inner.sort();
    inner.dedup();
    // The headers in a folder of its name say best what a namespace offers.
    let is_elsewhere = |it: &Entity| !it.path().parts().any(|part| part == split_scope(&name).1);
    members.sort_by_cached_key(|it| {
        (
            it.path().origin(),
            is_elsewhere(it),
            it.path().name().rsplit('.').next().is_some_and(|it| it.starts_with('c')),
        )
    });
    let mut answer =
        Answer::new(format!("namespace {name}: {}", counted(members.len(), "declaration")));
    answer.notes.extend(
        (!is_whole).then(|| {
            "The namespace is too large to list whole; find takes a glob and a path.".into()
        }),
    );
    answer.list("Namespaces:", inner.iter().map(|inner| Row::text(1, inner)));
    for in_file in members.chunk_by(|a, b| a.path() == b.path()) {
        answer.rows.push(Row::file(0, in_file[0].path()));
        answer.rows.extend(in_file.iter().map(|it| {
            let row = Row::symbol(1, it)
                .with(Style::Name, &it.name)
                .with(Style::Plain, if it.kind.is_callable() { "()" } else { "" });
            row.with(Style::Number, format!(":{}", it.lines.start_line)).inline()
        }));
    }
    Ok(answer)
}
