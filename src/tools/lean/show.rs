//! `cpp_show`

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::QueryArguments;
use super::answer::{Answer, Row, RowRole, Style, counted, span};
use super::outline::nested;
use super::subject::{self, Settled, Subject};
use crate::navigate::{Entity, Passage, Place, View, Wanted};
use crate::project::RelativePath;
use crate::syntax::facts::{Kind, Lines, Mention};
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
        answer.rows.push(Row::heading(other.title + other.advice));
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

/// Goes up over the macros that annotate the declaration, such as `UFUNCTION(Server)`.
fn first_annotated_line(declaration: &Entity, table: &LineTable) -> u32 {
    let (facts, mut start) = (&declaration.outline.facts, declaration.lines.start_line);
    let above = table.text(start - 1).unwrap_or_default().split("//").next().unwrap_or_default();
    if !above.trim_end().ends_with(|last: char| last == ')' || last.is_ascii_uppercase()) {
        return start;
    }
    let declares =
        |call: &Mention| declaration.outline.made_at(call.lines.start_line).next().is_some();
    for call in facts
        .macro_calls()
        .iter()
        .rev()
        .skip_while(|it| it.lines.end_line >= declaration.lines.start_line)
    {
        let is_statement = table.text(call.lines.end_line).is_some_and(|it| it.contains(';'));
        if call.lines.end_line + 1 != start
            || is_statement
            || declares(call)
            || declaration.made().is_some()
        {
            break;
        }
        start = call.lines.start_line;
    }
    start
}

fn is_outlined(entity: &Entity) -> bool {
    entity.kind.is_class() && entity.lines.count() > LONGEST_CLASS
}

fn last_shown_line(entity: &Entity) -> u32 {
    let is_head_only = entity.kind == Kind::Namespace || is_outlined(entity);
    if is_head_only { entity.lines.start_line } else { entity.lines.end_line }
}

impl Selection {
    fn add(&mut self, view: &View, query: &str) -> Result<Settled<()>> {
        if subject::is_path(view, query)? {
            let place = Place::parse(query).unwrap_or(Place {
                path: query,
                lines: None,
                column: None,
                is_range: false,
            });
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
            let declared = outline.as_ref().and_then(|outline| match place.column {
                None => outline.declaration_at(line),
                column => subject::declared_at(outline, lines, column, |it| it != Kind::Namespace)
                    .map(|it| it.0),
            });
            if let Some(entity) = declared.filter(is_meant) {
                if let Some(made) = entity.made().filter(|it| entity.lines.start_line == it.line) {
                    self.titles.push(made.call.clone());
                    let of_call = entity.outline.made_at(made.line);
                    let passage = view.passage(of_call.collect(), last_shown_line)?;
                    passage.inspect(|it| self.add_declarations(it, &made.call));
                    return Ok(());
                }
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
        let companions = subject
            .symbols
            .iter()
            .take(MOST_QUERIES)
            .filter(|it| it.main().kind.is_callable() || it.main().made().is_some())
            .map(|it| view.companions(it));
        let companions = companions.collect::<Result<Vec<_>>>()?.concat();
        for declaration in
            subject.symbols.iter().chain(&companions).flat_map(|symbol| &symbol.declarations)
        {
            match by_file.iter_mut().find(|it| it[0].path() == declaration.path()) {
                Some(known) => known.push(declaration.clone()),
                None => by_file.push(vec![declaration.clone()]),
            }
        }
        let passages =
            by_file.into_iter().filter_map(|it| view.passage(it, last_shown_line).transpose());
        let passages = passages.collect::<Result<Vec<_>>>()?;
        passages.iter().for_each(|it| self.add_declarations(it, &title));
        let tells_conditions = !subject::names_with_several_conditions(&subject.symbols).is_empty();
        for declaration in passages.iter().flat_map(|it| &it.entities) {
            self.add_condition(
                declaration,
                view.condition_of(declaration).filter(|it| tells_conditions || it.1.is_some()),
            );
        }
        self.titles.push(title);
        self.notes.extend(subject.note);
        Ok(())
    }

    /// Puts its `#if` condition above the first line of a declaration that is being shown.
    fn add_condition(&mut self, declaration: &Entity, condition: Option<(String, Option<bool>)>) {
        let Some(condition) = condition else { return };
        let rows =
            self.lines_of(declaration.path()).entry(declaration.lines.start_line).or_default();
        if rows.first().is_none_or(|row| row.role != RowRole::Text) {
            rows.insert(0, Row::new(RowRole::Text, 0).under(Some(condition)).deeper());
        }
    }

    /// The passage may be huge, and is gone through once.
    fn add_declarations(&mut self, passage: &Passage, title: &str) {
        let (entities, text, table) = (&passage.entities, passage.text(), passage.table());
        let path = entities[0].path();
        let starts: Vec<u32> = entities.iter().map(|it| first_annotated_line(it, &table)).collect();
        let comments = comments::each_leading(text, &table, &starts, 0, MOST_COMMENT_LINES);
        for ((entity, comment), start) in entities.iter().zip(comments).zip(starts) {
            let lines = entity.lines;
            self.add_lines(path, &table, Lines::new(start, lines.start_line - 1));
            comment.inspect(|comment| self.add_lines(path, &table, *comment));
            if entity.kind == Kind::Namespace {
                self.add_lines(path, &table, Lines::new(lines.start_line, lines.start_line));
                self.notes.push(format!("outline lists what is in {title}."));
            } else if is_outlined(entity) {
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
        entities.iter().for_each(|it| self.add_expansion(it));
    }

    /// Puts what a macro makes of the declaration below the macro's call.
    fn add_expansion(&mut self, entity: &Entity) {
        if entity.made().is_none() || entity.kind == Kind::Namespace {
            return;
        }
        // A variable's signature has its value already.
        let body = entity
            .made_code()
            .filter(|it| entity.kind.is_callable() && !it.contains('\n'))
            .map(|it| format!(" {}", it.trim()));
        let row = Row::symbol(2, entity).with(
            Style::Plain,
            cut_line(&format!("{}{}", entity.signature, body.unwrap_or_default())),
        );
        let mut shown =
            self.lines_of(entity.path()).range_mut(entity.lines.start_line..=entity.lines.end_line);
        shown
            .next_back()
            .into_iter()
            .for_each(|(_, rows)| rows.push(row.clone().with_maker(entity)));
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
