//! `cpp_callers`

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::answer::Answer;
use super::callees::callees;
use super::chains::chains;
use super::reaching_tests::tests;
use super::recent::Paged;
use super::subject::{self, Settled, Subject, path_filter};
use super::uses::uses;
use crate::navigate::{UseSearch, View};
use crate::project::RelativePath;
use crate::syntax::facts::Kind;

#[derive(Deserialize, Serialize)]
pub struct CallersArguments {
    query: String,
    depth: Option<u32>,
    from: Option<String>,
    callees: bool,
    writes: bool,
    tests: bool,
    path: Option<String>,
}

pub fn run(view: &View, arguments: &Paged<CallersArguments>) -> Result<Answer> {
    arguments.remembered(view, "callers", answer)
}

fn answer(view: &View, arguments: &CallersArguments) -> Result<Answer> {
    let mut subject = match one_sort(view, arguments.query.trim(), arguments)? {
        Ok(subject) => subject,
        Err(instead) => return Ok(instead),
    };
    let mut notes: Vec<String> = subject.note.take().into_iter().collect();
    notes.extend(subject.limit_overloads());
    let files = path_filter(view, arguments.path.as_deref())?;
    let search = UseSearch {
        writes_only: arguments.writes,
        ..UseSearch::new(arguments.depth, arguments.tests)
    };
    let mut answer = if let Some(from) = &arguments.from {
        ensure!(
            !arguments.callees && !arguments.tests && !arguments.writes,
            "from cannot be combined with callees, tests or writes"
        );
        match subject::subject(view, from.trim(), "function", Kind::is_callable)? {
            Ok(from) => chains(view, &from, &subject)?,
            Err(instead) => return Ok(instead),
        }
    } else if arguments.callees {
        callees(view, &subject, arguments.depth.unwrap_or(1), &files)?
    } else if arguments.tests {
        tests(view, &subject, search, &files)?
    } else {
        uses(view, &subject, search, &files)?
    };
    let is_in_filter = |path: &str| RelativePath::parse(path).is_some_and(|it| files.accepts(&it));
    if answer.is_miss && arguments.path.is_some() && view.paths_where(is_in_filter)?.is_empty() {
        notes.push("path fits no indexed source, so nothing was searched.".into());
    }
    answer.notes.append(&mut notes);
    Ok(answer)
}

/// A type and a function may have one name, and their uses are not to be mixed.
fn one_sort(view: &View, query: &str, arguments: &CallersArguments) -> Result<Settled<Subject>> {
    let settled = if arguments.writes {
        subject::subject(view, query, "field or variable", |it| {
            it.is_data() || it.is_callable() || it == Kind::Macro
        })?
    } else {
        subject::subject(view, query, "symbol", |_| true)?
    };
    let mut subject = match settled {
        Ok(subject) => subject,
        instead => return Ok(instead),
    };
    let is_type = |kind: Kind| !kind.is_callable() && !kind.is_data() && kind != Kind::Macro;
    let first_is_type = is_type(subject.symbols[0].main().kind);
    let others: Vec<_> =
        subject.symbols.extract_if(.., |it| is_type(it.main().kind) != first_is_type).collect();
    if let Some(other) = others.first().map(|it| it.main()) {
        let own = format!(
            "Also of this name: {} {}:{}",
            other.kind.name(),
            other.path(),
            other.lines.start_line
        );
        subject.note = Some(subject.note.map_or(own.clone(), |note| format!("{own}. {note}")));
    }
    Ok(Ok(subject))
}
