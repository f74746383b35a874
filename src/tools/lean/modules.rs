//! What `cpp_find` and `cpp_outline` answer to the name of a C++20 module.

use std::sync::Arc;

use anyhow::Result;

use super::answer::{Answer, Row, RowRole, Style, counted, span};
use crate::navigate::{Entity, Outline, View, Window};
use crate::syntax::facts::{Kind, Using};

const MOST_FILES: usize = 20;
/// Of the exported names that `cpp_find` gives as a sample.
const MOST_NAMED: usize = 12;

pub fn row(depth: usize, name: &str) -> Row {
    Row::new(RowRole::Module, depth).named(name).with(Style::Name, name)
}

pub fn choices(query: &str, names: &[String]) -> Answer {
    Answer {
        rows: names.iter().map(|name| row(1, name)).collect(),
        ..Answer::new(format!("{query} may mean several modules")).advising("; send one")
    }
}

/// Gives `answer` the one module that `query` means. Nothing if it means none.
pub fn if_meant(
    view: &View,
    query: &str,
    answer: fn(&View, &str) -> Result<Answer>,
) -> Result<Option<Answer>> {
    match &view.modules_meant(query)?[..] {
        [] => Ok(None),
        [name] => answer(view, name).map(Some),
        several => Ok(Some(choices(query, several))),
    }
}

/// The module's files, and the first of its exports.
pub fn summary(view: &View, name: &str) -> Result<Answer> {
    let units = view.exporting_units(name)?;
    let exports: Vec<Export> = units.iter().flat_map(exports_of).collect();
    let mut answer = Answer::new(title(name, exports.len()));
    let files = view.module_files(name, Window { offset: 0, limit: MOST_FILES })?;
    let listed = files.items.iter().map(|file| Row::file(1, &file.path));
    answer.list("Declared in:", listed.chain(Row::more(files.total, MOST_FILES)));
    let named = exports.iter().map(|it| Row { symbol: it.row.symbol, ..Row::text(1, &it.name) });
    answer.list("Exports:", Row::first(MOST_NAMED, named));
    Ok(answer)
}

/// All that the module exports, under the files that say so.
pub fn outline(view: &View, name: &str) -> Result<Answer> {
    let (mut rows, mut count) = (Vec::new(), 0);
    for unit in view.exporting_units(name)? {
        let exports = exports_of(&unit);
        count += exports.len();
        rows.push(Row::file(0, &unit.file.path));
        rows.extend(exports.into_iter().map(|it| it.row));
    }
    Ok(Answer { rows, ..Answer::new(title(name, count)) })
}

fn title(name: &str, exports: usize) -> String {
    format!("module {name}: {}", counted(exports, "export"))
}

struct Export {
    line: u32,
    name: String,
    row: Row,
}

/// In source order: declarations outside classes, using-declarations and imports.
fn exports_of(unit: &Arc<Outline>) -> Vec<Export> {
    let mut exports = Vec::new();
    let mut last_type: Option<Entity> = None;
    for entity in unit.entities().filter(|it| it.exported && it.kind != Kind::Namespace) {
        let name = entity.qualified_name();
        let is_within = |outer: &Entity| {
            name.strip_prefix(&outer.qualified_name()).is_some_and(|rest| rest.starts_with("::"))
        };
        if entity.kind == Kind::Enumerator || last_type.as_ref().is_some_and(is_within) {
            continue;
        }
        let row = Row::symbol(1, &entity).with(Style::Number, format!("{} ", span(entity.lines)));
        let row = row.declaring(&entity, &name);
        exports.push(Export { line: entity.lines.start_line, name, row });
        if entity.kind.is_class() {
            last_type = Some(entity);
        }
    }
    for using in unit.facts.exported_usings() {
        let row = exported_using(1, unit, using);
        exports.push(Export { line: using.lines.start_line, name: using.target.clone(), row });
    }
    for import in unit.facts.module.imports.iter().filter(|it| it.exported) {
        let row = Row::new(RowRole::Module, 1)
            .named(&import.resolved)
            .at(&unit.file.path, Some(import.lines));
        let row = row.with(Style::Number, format!("{} ", span(import.lines)));
        let row = row.with(Style::Plain, "import ").with(Style::Name, &import.module);
        let name = format!("import {}", import.module);
        exports.push(Export { line: import.lines.start_line, name, row });
    }
    exports.sort_by_key(|it| it.line);
    exports
}

pub fn exported_using(depth: usize, unit: &Outline, using: &Using) -> Row {
    Row::new(RowRole::Symbol, depth)
        .named(&using.target)
        .at(&unit.file.path, Some(using.lines))
        .with(Style::Number, format!("{} ", span(using.lines)))
        .with(Style::Plain, "export using ")
        .with(Style::Name, &using.target)
}
