//! `cpp_show`

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::QueryArguments;
use super::answer::{Answer, Row, RowRole, counted, span};
use super::outline::nested;
use super::subject::{self, Settled, Subject};
use crate::navigate::{Entity, Place, View, Wanted};
use crate::project::RelativePath;
use crate::syntax::facts::{Kind, Lines};
use crate::syntax::text::comments;
use crate::syntax::text::lines::LineTable;
use crate::tools::reply::cut_line;

const MOST_QUERIES: usize = 50;
const MOST_COMMENT_LINES: u32 = 60;
/// A class of more lines is given as an outline.
const LONGEST_CLASS: u32 = 80;
/// A line in a longer declaration is given with this many lines on each side, and not with all of it.
const LONGEST_AROUND_A_LINE: u32 = 120;
const WINDOW: u32 = 15;
/// More than any budget holds.
const MOST_LINES: u32 = 200_000;

/// What to show of each file, with the files in the order of the queries.
#[derive(Default)]
struct Selection {
    titles: Vec<String>,
    notes: Vec<String>,
    files: Vec<(RelativePath, BTreeMap<u32, Vec<Row>>)>,
}

pub fn run(view: &View, arguments: &QueryArguments) -> Result<Answer> {
    let queries = split(view, &arguments.query)?;
    ensure!((1..=MOST_QUERIES).contains(&queries.len()), "send from 1 to {MOST_QUERIES} queries");
    let (mut selection, mut others) = (Selection::default(), Vec::new());
    for query in queries {
        others.extend(selection.add(view, query)?.err());
    }
    if selection.titles.is_empty() && others.len() == 1 {
        return Ok(others.remove(0));
    }
    let mut answer = Answer {
        is_miss: selection.titles.is_empty(),
        notes: selection.notes,
        ..Answer::new(selection.titles.join(", "))
    };
    if answer.is_miss {
        answer.title = "Nothing to show".into();
    }
    for other in others {
        answer.rows.push(Row::heading(other.title));
        answer.rows.extend(other.rows.into_iter().map(Row::deeper));
    }
    for (path, lines) in selection.files {
        answer.rows.push(Row::file(0, &path));
        answer.rows.extend(lines.into_values().flatten());
    }
    Ok(answer)
}

/// At line ends; and at commas or spaces, unless the whole is one name, signature or path.
fn split<'a>(view: &View, text: &'a str) -> Result<Vec<&'a str>> {
    let mut queries = Vec::new();
    let mut depth = 0;
    let ends_query = |letter: char| {
        depth = (depth + i32::from(letter == '(') - i32::from(letter == ')')).max(0);
        letter == '\n' && depth == 0
    };
    for line in
        text.split(ends_query).map(str::trim).filter(|line| !line.is_empty()).take(MOST_QUERIES + 1)
    {
        let is_file = || {
            Place::parse(line)
                .map_or(Ok(false), |it| view.files_meant(it.path).map(|all| !all.is_empty()))
        };
        let is_list = line.len() < 4096 && line.contains([',', ' ']) && !line.contains(['(', '<']);
        if is_list && !is_file()? && view.named(line, &Wanted::default())?.items.is_empty() {
            queries.extend(line.split([',', ' ']).filter(|part| !part.is_empty()));
        } else {
            queries.push(line);
        }
    }
    Ok(queries)
}

impl Selection {
    fn add(&mut self, view: &View, query: &str) -> Result<Settled<()>> {
        if subject::is_path(view, query)? {
            let place =
                Place::parse(query).unwrap_or(Place { path: query, lines: None, is_range: false });
            return match subject::file(view, place.path)? {
                Ok(path) => self.add_place(view, &path, &place).map(Ok),
                Err(instead) => Ok(Err(instead)),
            };
        }
        match subject::subject(view, query, "symbol", |_| true)? {
            Ok(subject) => self.add_subject(view, subject).map(Ok),
            Err(instead) => Ok(Err(instead)),
        }
    }

    fn add_place(&mut self, view: &View, path: &RelativePath, place: &Place) -> Result<()> {
        let (_, text) = view.text_of(path.as_str())?;
        let table = LineTable::new(&text);
        let count = table.count();
        let mut lines = place.lines.unwrap_or(Lines::new(1, count.max(1)));
        ensure!(
            lines.start_line <= lines.end_line,
            "the range {} ends before it starts",
            span(lines)
        );
        ensure!(
            lines.start_line <= count.max(1),
            "{path} has only {}",
            counted(count as usize, "line")
        );
        let outline = view.outline_at(path)?;
        if place.lines.is_some() && !place.is_range {
            let line = lines.start_line;
            let fits = |it: &Entity| {
                it.lines.count() <= LONGEST_AROUND_A_LINE || it.lines.start_line == line
            };
            // In a class, a line between members means that line and not the class.
            let is_meant =
                |it: &Entity| fits(it) && (!it.kind.is_class() || it.lines.start_line == line);
            if let Some(entity) =
                outline.as_ref().and_then(|it| it.declaration_at(line)).filter(is_meant)
            {
                return self.add_subject(
                    view,
                    Subject { symbols: vec![view.symbol_of(&entity)?], note: None },
                );
            }
            lines = Lines::new(line.saturating_sub(WINDOW).max(1), line + WINDOW);
        }
        lines.end_line = lines.end_line.min(count);
        let owner = outline.and_then(|it| it.owner_of(place.lines?.start_line));
        let inside = owner.map(|it| format!(", in {} {}", it.qualified_name(), span(it.lines)));
        self.titles.push(format!("{} of {count} lines{}", span(lines), inside.unwrap_or_default()));
        self.add_lines(path, &table, lines);
        Ok(())
    }

    fn add_subject(&mut self, view: &View, subject: Subject) -> Result<()> {
        let mut title = subject.name();
        if subject.symbols.len() > 1 {
            title += &format!(
                " ({})",
                counted(
                    subject.symbols.len(),
                    if subject.symbols[0].main().kind.is_callable() {
                        "overload"
                    } else {
                        "definition"
                    }
                )
            );
        }
        let mut by_file: Vec<Vec<Entity>> = Vec::new();
        for declaration in subject.symbols.iter().flat_map(|symbol| &symbol.declarations) {
            let Some(entity) = view.entity_with_text(declaration)? else {
                continue;
            };
            match by_file.iter_mut().find(|it| Arc::ptr_eq(&it[0].outline, &entity.outline)) {
                Some(known) => known.push(entity),
                None => by_file.push(vec![entity]),
            }
        }
        by_file.iter().for_each(|entities| self.add_declarations(entities, &title));
        if !subject::names_with_several_conditions(&subject.symbols).is_empty() {
            by_file.iter().flatten().for_each(|it| self.add_condition(it));
        }
        self.titles.push(title);
        self.notes.extend(subject.note);
        Ok(())
    }

    /// Puts its `#if` condition above the first line of a declaration that is being shown.
    fn add_condition(&mut self, declaration: &Entity) {
        let Some(condition) = declaration.condition() else { return };
        let rows =
            self.lines_of(declaration.path()).entry(declaration.lines.start_line).or_default();
        if rows.first().is_none_or(|row| row.role != RowRole::Text) {
            rows.insert(0, Row::new(RowRole::Text, 0).under(Some(&condition)).deeper());
        }
    }

    /// All are in one file, which may be huge and is gone through once.
    fn add_declarations(&mut self, entities: &[Entity], title: &str) {
        let (path, text) = (entities[0].path(), entities[0].outline.text());
        let table = LineTable::new(text);
        let starts: Vec<u32> = entities.iter().map(|it| it.lines.start_line).collect();
        let comments = comments::each_leading(text, &table, &starts, 0, MOST_COMMENT_LINES);
        for (entity, comment) in entities.iter().zip(comments) {
            let lines = entity.lines;
            comment.inspect(|comment| self.add_lines(path, &table, *comment));
            if entity.kind == Kind::Namespace {
                self.add_lines(path, &table, Lines::new(lines.start_line, lines.start_line));
                self.notes.push(format!("outline lists what is in {title}."));
            } else if entity.kind.is_class() && lines.count() > LONGEST_CLASS {
                self.lines_of(path)
                    .insert(lines.start_line, nested(&entity.outline, Some(entity), true));
                self.notes.push(format!(
                    "An outline of {} lines; send {}:{} for them all.",
                    lines.count(),
                    path.name(),
                    span(lines)
                ));
            } else {
                self.add_lines(path, &table, lines);
            }
        }
    }

    fn add_lines(&mut self, path: &RelativePath, table: &LineTable, lines: Lines) {
        let last = lines.start_line + MOST_LINES;
        let is_cut = lines.end_line.min(table.count()) > last;
        self.notes
            .extend(is_cut.then(|| format!("Cut after {}:{last}; ask for the rest.", path.name())));
        let shown = self.lines_of(path);
        for line in lines.start_line..=lines.end_line.min(last) {
            let row = |text: &str| {
                vec![Row::source(RowRole::Source, 1, path, line, &cut_line(text.trim_end()))]
            };
            shown.extend(table.text(line).map(|text| (line, row(text))));
        }
    }

    fn lines_of(&mut self, path: &RelativePath) -> &mut BTreeMap<u32, Vec<Row>> {
        let known = self.files.iter().position(|(known, _)| known == path);
        let at = known.unwrap_or_else(|| {
            self.files.push((path.clone(), BTreeMap::new()));
            self.files.len() - 1
        });
        &mut self.files[at].1
    }
}
