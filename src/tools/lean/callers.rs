//! `cpp_callers`

use std::collections::BTreeSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::answer::{Answer, Listing, Row, RowRole, counted, excerpt};
use super::callees::callees;
use super::subject::{self, Subject, path_filter};
use crate::navigate::{Access, Coverage, FileFilter, Use, UseSearch, Uses, View};
use crate::project::RelativePath;
use crate::syntax::facts::Kind;
use crate::syntax::text::lines::LineTable;
use crate::syntax::text::words::places_of;

const MOST_MENTIONS: usize = 20;

#[derive(Deserialize, Serialize)]
pub struct CallersArguments {
    query: String,
    depth: Option<u32>,
    callees: bool,
    writes: bool,
    tests: bool,
    path: Option<String>,
}

pub fn run(view: &View, arguments: &CallersArguments) -> Result<Answer> {
    let admits = |it: Kind| it.is_callable() || it.is_data() || it.is_class() || it == Kind::Macro;
    let mut subject =
        match subject::subject(view, arguments.query.trim(), "function or data", admits)? {
            Ok(subject) => subject,
            Err(instead) => return Ok(instead),
        };
    let mut notes: Vec<String> = subject.note.take().into_iter().collect();
    if subject.symbols[0].main().kind.is_class() {
        let class = subject.symbols[0].main().clone();
        notes.push(
            "These are the calls of its constructors; grep with word finds every use of the type."
                .into(),
        );
        let specialisations = std::mem::take(&mut subject.symbols);
        for it in specialisations.iter().map(|it| it.main()).filter(|it| it.kind.is_class()) {
            subject.symbols.extend(view.constructors_of(it)?);
        }
        if subject.symbols.is_empty() {
            return Ok(Answer::miss(format!(
                "{} declares no constructor; grep with word finds its uses",
                class.qualified_name()
            )));
        }
    }
    notes.extend(subject.limit_overloads());
    let files = path_filter(view, arguments.path.as_deref())?;
    let mut answer = match arguments.callees {
        true => callees(view, &subject, arguments.depth.unwrap_or(1), &files)?,
        false => callers(view, &subject, arguments, &files)?,
    };
    let is_in_filter = |path: &str| RelativePath::parse(path).is_some_and(|it| files.accepts(&it));
    if answer.is_miss && arguments.path.is_some() && view.paths_where(is_in_filter)?.is_empty() {
        notes.push("path fits no indexed source, so nothing was searched.".into());
    }
    answer.notes.append(&mut notes);
    Ok(answer)
}

/// What a search left out, if anything.
pub fn shortfall(coverage: &Coverage) -> Option<String> {
    let (searched, all) = (coverage.searched_files(), coverage.candidate_files());
    match searched < all {
        true if coverage.whole_levels > 0 => Some(format!(
            "Incomplete beyond depth {}: the search reached its limit.",
            coverage.whole_levels
        )),
        true => Some(format!(
            "Incomplete: the limit came before {} of {all} files were fully searched.",
            all - searched
        )),
        false => coverage
            .misses_implicit_uses
            .then(|| "Calls that the compiler adds are not listed.".into()),
    }
}

fn callers(
    view: &View,
    subject: &Subject,
    arguments: &CallersArguments,
    files: &FileFilter,
) -> Result<Answer> {
    let tests_only = arguments.tests;
    let depth = arguments.depth;
    let search = UseSearch { writes_only: arguments.writes, ..UseSearch::new(depth, tests_only) };
    let overloads: Vec<_> = subject.symbols.iter().map(|symbol| &symbol.declarations[0]).collect();
    let Uses { mut uses, coverage } = view.uses_in(&overloads, search, files)?;
    let mentions: BTreeSet<_> =
        coverage.other_mentions.iter().filter(|(path, _)| files.accepts(path)).collect();
    let first = subject.symbols[0].main();
    let section = |it: &Use| {
        (it.doubt, if tests_only { 1 } else { it.depth }, it.reference.access != Access::Write)
    };
    uses.sort_by_cached_key(|it| {
        (section(it), it.user.path().origin(), it.user.path().clone(), it.reference.line)
    });
    let mut seen = BTreeSet::new();
    uses.retain(|it| {
        seen.insert((
            it.user.path().clone(),
            it.reference.line,
            it.reference.access == Access::Write,
        ))
    });

    let possible = uses.iter().filter(|it| it.doubt.is_some()).count();
    let noun = if first.kind.is_callable() { "call site" } else { "use" };
    let rest = if possible > 0 { format!(", and {possible} possible") } else { String::new() };
    let title = format!(
        "{}: {}{}{rest}",
        subject.name(),
        counted(uses.len() - possible, noun),
        if tests_only { " in tests" } else { "" }
    );
    let mut answer = Answer {
        notes: shortfall(&coverage).into_iter().collect(),
        is_miss: uses.is_empty(),
        ..Answer::new(title)
    };
    for uses in uses.chunk_by(|a, b| section(a) == section(b)) {
        let heading = heading(&uses[0], section(&uses[0]).1, first.kind.is_data());
        let mut listing_depth = 0;
        if let Some(heading) = heading {
            answer.rows.push(Row::heading(heading));
            listing_depth = 1;
        }
        list_uses(view, Listing::new(&mut answer.rows, listing_depth), uses)?;
    }
    let place =
        |(path, line): &(RelativePath, u32)| Row::text(1, format!("{path}:{line}")).at(path, None);
    let listed = mentions.iter().copied().take(MOST_MENTIONS).map(place);
    answer.list(
        "Also named outside any body at:",
        listed.chain(Row::more(mentions.len(), MOST_MENTIONS)),
    );
    Ok(answer)
}

/// Certain and direct calls need none.
fn heading(first: &Use, depth: u32, is_data: bool) -> Option<String> {
    let access = (is_data && depth == 1).then_some(if first.reference.access == Access::Write {
        "Writes"
    } else {
        "Reads"
    });
    let doubt = first.doubt.map(|doubt| format!("Possible, {}", doubt.reason()));
    let level = (depth > 1).then(|| format!("Depth {depth}"));
    let parts: Vec<&str> =
        [level.as_deref(), access, doubt.as_deref()].into_iter().flatten().collect();
    (!parts.is_empty()).then(|| parts.join(". ") + ":")
}

fn list_uses(view: &View, mut listing: Listing, uses: &[Use]) -> Result<()> {
    for in_file in uses.chunk_by(|a, b| a.user.path() == b.user.path()) {
        let Some(outline) = view.with_text(&in_file[0].user.outline)? else { continue };
        let (table, path) = (LineTable::new(outline.text()), &outline.file.path);
        for it in in_file {
            let depth = listing.enter(path, Some(&it.user), |row| row);
            let text = table.text(it.reference.line).unwrap_or_default().trim();
            let column = places_of(text, &it.used.name).next().unwrap_or(0);
            listing.push(Row::source(
                RowRole::Source,
                depth,
                path,
                it.reference.line,
                &excerpt(text, column),
            ));
        }
    }
    Ok(())
}
