//! `cpp_changes`

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::answer::{Answer, Row, RowRole, Style, counted, excerpt, span};
use super::subject::path_filter;
use crate::navigate::{
    ChangedLine, Comparison, Entity, FileChange, Leftovers, Stage, SymbolEdit, Use, View,
};
use crate::project::{ChangeKind, RelativePath, WorkTree};
use crate::syntax::facts::Kind;

const MOST_FILES: usize = 300;
/// Of files read in looking for callers, for all symbols together. It comes to a few seconds.
const MOST_SEARCHED_FILES: usize = 4000;
/// After so many, only direct callers are sought, so that a few common functions leave something for the rest.
const MOST_FILES_IN_DEPTH: usize = 3000;
const MOST_NAMED: usize = 6;

#[derive(Deserialize, Serialize)]
pub struct ChangesArguments {
    query: Option<String>,
    depth: u32,
    lines: bool,
    path: Option<String>,
}

pub fn run(view: &View, arguments: &ChangesArguments) -> Result<Answer> {
    let tree = WorkTree::find(view.root)?;
    let (comparison, what) = match arguments.query.as_deref().unwrap_or_default().trim() {
        "" | "working" => (Comparison::Uncommitted(Stage::All), "Working tree"),
        "staged" => (Comparison::Uncommitted(Stage::Staged), "Staged"),
        range => (Comparison::Commit(tree.range(range)?), range),
    };
    let (files, has_source_name) =
        (path_filter(view, arguments.path.as_deref())?, view.source_names());
    let mut all = view.changes(&tree, &comparison, &RelativePath::default())?;
    all.retain(|change| files.accepts(&change.path));
    all.sort_by_cached_key(|change| change.path.origin());
    let (sources, others): (Vec<_>, Vec<_>) =
        all.iter().partition(|change| has_source_name(&change.path));
    let mut report = Report {
        view,
        answer: Answer::default(),
        depth: arguments.depth,
        shows_lines: arguments.lines,
        searched: 0,
        is_shallow: false,
        is_cut: false,
        counts: [0; 4],
        told: Default::default(),
    };
    sources.iter().take(MOST_FILES).try_for_each(|change| report.add_file(change))?;
    let Report {
        mut answer,
        counts: [added, removed, changed, reformatted],
        is_shallow,
        is_cut,
        ..
    } = report;
    answer.title = format!(
        "{what}: {}; symbols {added} added (+), {removed} removed (-), {} changed (~)",
        counted(all.len(), "file"),
        changed + reformatted
    );
    if reformatted > 0 {
        answer.title += &format!(", {reformatted} of them only reformatted");
    }
    if all.is_empty() {
        let scope = if arguments.path.is_some() { " that path fits" } else { "" };
        answer.title = format!("{what}: no changes{scope}");
    }
    answer.notes.extend(
        (sources.len() > MOST_FILES)
            .then(|| format!("Only {MOST_FILES} sources were compared; narrow with path.")),
    );
    if is_cut {
        answer.notes.push("Callers were not looked for to the end; narrow with path.".into());
    } else if is_shallow {
        let note =
            "The later symbols have only the tests that call them directly; narrow with path.";
        answer.notes.push(note.into());
    }
    answer.list(
        "Other files:",
        sources.iter().skip(MOST_FILES).chain(&others).map(|change| file_row(1, change)),
    );
    Ok(answer)
}

fn file_row(depth: usize, change: &FileChange) -> Row {
    let row = Row::file(depth, &change.path);
    match (change.kind, &change.old_path) {
        (_, Some(old)) => row.remark(format!("was {old}")),
        (ChangeKind::Added | ChangeKind::Untracked, _) => row.remark("new"),
        (ChangeKind::Deleted, _) => row.remark("deleted"),
        _ => row,
    }
}

struct Report<'a> {
    view: &'a View<'a>,
    answer: Answer,
    depth: u32,
    shows_lines: bool,
    searched: usize,
    /// For want of budget, a search ended at the direct callers, or was left out.
    is_shallow: bool,
    is_cut: bool,
    counts: [usize; 4],
    /// A declaration and its definition have their users listed once.
    told: foldhash::HashSet<String>,
}

impl Report<'_> {
    fn add_file(&mut self, change: &FileChange) -> Result<()> {
        let Some(texts) = self.view.texts(change)? else {
            self.answer.rows.push(file_row(0, change).remark("binary"));
            return Ok(());
        };
        let (found, row) = (self.view.edits(change, &texts)?, file_row(0, change));
        let outside = (found.other_lines > 0)
            .then(|| format!("{} outside symbols", counted(found.other_lines, "line")));
        self.answer.rows.push(outside.into_iter().fold(row, Row::remark));
        let gone = change
            .old_path
            .as_ref()
            .or((change.kind == ChangeKind::Deleted).then_some(&change.path));
        if let Some(gone) = gone.filter(|_| self.may_search()) {
            self.add_leftovers("still included at", self.view.leftover_includes(gone)?);
        }
        for edit in &found.edits {
            let (entity, name) = (edit.entity(), edit.entity().local_name());
            let (mark, sort) = match edit {
                SymbolEdit::Added(_) => ("+ ", 0),
                SymbolEdit::Removed(_) => ("- ", 1),
                SymbolEdit::Changed { .. } => ("~ ", 2),
                SymbolEdit::Reformatted { .. } => ("~ ", 3),
            };
            self.counts[sort] += 1;
            let row = Row::symbol(1, entity)
                .with(Style::Plain, mark)
                .with(Style::Number, format!("{} ", span(entity.lines)));
            match edit {
                SymbolEdit::Changed { old, new } if old.signature == new.signature => {
                    self.answer.rows.push(row.with(Style::Name, &name))
                }
                SymbolEdit::Changed { old, .. } => self.answer.rows.extend([
                    row.declaring(entity, &name),
                    Row::text(2, "was ").declaring(old, &old.name),
                ]),
                SymbolEdit::Reformatted { .. } => {
                    self.answer.rows.push(row.with(Style::Name, &name).remark("reformatted"))
                }
                _ => self.answer.rows.push(row.declaring(entity, &name)),
            }
            if self.shows_lines {
                let row = |line: &ChangedLine| {
                    let text = format!("{}{}", line.mark, excerpt(line.text.trim(), 0));
                    Row::source(RowRole::Source, 2, &change.path, line.number, &text)
                };
                self.answer.rows.extend(found.lines_of(edit).into_iter().map(row));
            }
            let has_users = entity.kind.is_callable() && entity.kind != Kind::Test
                || entity.kind.is_data()
                || entity.kind == Kind::Macro;
            match edit {
                SymbolEdit::Removed(_)
                    if self.told.insert(format!("-{name}")) && self.may_search() =>
                {
                    self.add_leftovers("still named at", self.view.leftovers(entity)?)
                }
                SymbolEdit::Removed(_) | SymbolEdit::Reformatted { .. } => {}
                SymbolEdit::Changed { old, .. } if has_users => {
                    self.add_users(entity, old.identity() != entity.identity())?
                }
                _ if has_users => self.add_users(entity, false)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn may_search(&mut self) -> bool {
        self.is_cut = self.searched > MOST_SEARCHED_FILES;
        self.depth > 0 && !self.is_cut
    }

    /// In the code as it is now, whichever revision is compared.
    fn add_users(&mut self, version: &Entity, has_new_head: bool) -> Result<()> {
        if !self.may_search() {
            return Ok(());
        }
        let Some(entity) = self.view.entity(&version.id().to_string())? else { return Ok(()) };
        let symbol = self.view.symbol_of(&entity)?;
        if !self.told.insert(symbol.declarations[0].id().to_string()) {
            return Ok(());
        }
        let depth = if self.searched > MOST_FILES_IN_DEPTH { 1 } else { self.depth };
        self.is_shallow |= depth < self.depth;
        let impact = self.view.impact(&symbol, depth, has_new_head)?;
        self.searched += impact.effort;
        let name = |it: &Use| {
            let user = it.user.as_ref().map_or_else(
                || format!("{}:{}", it.position.path(), it.position.line),
                Entity::local_name,
            );
            format!("{user}{}", if it.is_possible() { "?" } else { "" })
        };
        let heading = if entity.kind.is_callable() { "callers" } else { "users" };
        self.add_names(heading, impact.users.iter().map(name), impact.is_cut);
        self.add_names("tests", impact.tests.iter().map(name), impact.is_cut);
        Ok(())
    }

    fn add_leftovers(&mut self, heading: &str, found: Leftovers) {
        self.searched += found.effort;
        let mark = if found.is_doubtful { "?" } else { "" };
        let places = found.places.iter().map(|(path, line)| format!("{path}:{line}{mark}"));
        self.add_names(heading, places, found.is_cut);
    }

    fn add_names(&mut self, heading: &str, names: impl Iterator<Item = String>, is_cut: bool) {
        let mut seen = foldhash::HashSet::default();
        let names: Vec<String> =
            names.filter(|name| seen.insert(name.trim_end_matches('?').to_owned())).collect();
        let more = match names.len().saturating_sub(MOST_NAMED) {
            0 => is_cut.then(|| "perhaps more".into()),
            more => Some(format!("{more}{} more", if is_cut { " or" } else { "" })),
        };
        self.answer
            .rows
            .extend((!names.is_empty() || is_cut).then(|| Row::text(2, format!("{heading}:"))));
        self.answer.rows.extend(
            names.into_iter().take(MOST_NAMED).chain(more).map(|name| Row::text(3, name).inline()),
        );
    }
}
