//! `cpp_grep`

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::answer::{Answer, Listing, Row, RowRole, counted, excerpt};
use super::sheet::{Budget, is_full};
use super::subject::{path_filter, tell_whereabouts};
use crate::navigate::{Pattern, TextScope, View};

const MOST_HITS: usize = 5000;
/// Naming what a hit is in takes its file's facts. So many files are done before a look at the budget.
const FILES_AT_ONCE: usize = 256;
/// A hint is not worth reading a huge tree twice.
const MOST_FILES_FOR_A_HINT: usize = 20_000;

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GrepArguments {
    query: String,
    regex: bool,
    word: bool,
    ignore_case: bool,
    context: u32,
    path: Option<String>,
    #[serde(flatten)]
    budget: Budget,
}

pub fn run(view: &View, arguments: &GrepArguments) -> Result<Answer> {
    let (query, is_word) = (&arguments.query, arguments.word);
    let (is_exact, context) = (!arguments.ignore_case, arguments.context);
    let compile = |is_regex: bool, is_exact| match is_regex {
        true if is_word => Pattern::regex(&format!(r"\b(?:{query})\b"), is_exact),
        true => Pattern::regex(query, is_exact),
        false => Pattern::literal(query, is_exact, is_word),
    };
    let scope = TextScope::Ranked(path_filter(view, arguments.path.as_deref())?);
    let search = |pattern: &Pattern| view.search_text(pattern, &scope, context, MOST_HITS);
    let mut is_regex = arguments.regex;
    let mut pattern = compile(is_regex, is_exact)?;
    let (mut found, mut how) = (search(&pattern)?, "");
    // Whoever is used to rg writes a regular expression without saying so.
    let looks_like_regex = !is_regex
        && ["|", "\\", ".*", ".+", "^", "$", "]+", "]*", "[^", "-9]", "-z]", "-Z]"]
            .iter()
            .any(|it| query.contains(it));
    if let Some(regex) =
        compile(true, is_exact).ok().filter(|_| found.matches.is_empty() && looks_like_regex)
    {
        (found, how) = (search(&regex)?, ", as a regular expression");
        (pattern, is_regex) = (regex, true);
    }
    if found.searched_files == 0 && arguments.path.is_some() {
        return Ok(Answer::miss("path fits no indexed source, and no other file is searched"));
    } else if found.matches.is_empty() {
        let mut answer = Answer::miss(format!(
            "No hit for \"{}\" in {}; documents and build files are not searched",
            excerpt(query, 0),
            counted(found.searched_files, "source file")
        ));
        let near = (is_exact && found.read_files <= MOST_FILES_FOR_A_HINT)
            .then(|| view.search_text(&compile(is_regex, false)?, &scope, 0, 1))
            .transpose()?;
        let near = near.and_then(|mut near| near.matches.pop());
        answer.notes.extend(
            near.map(|hit| format!("ignoreCase finds some, first at {}:{}.", hit.path, hit.line)),
        );
        tell_whereabouts(&mut answer, view.whereabouts(&pattern)?);
        return Ok(answer);
    }
    let files: Vec<_> = found.matches.chunk_by(|a, b| a.path == b.path).collect();
    let over = if found.is_cut { "Over " } else { "" };
    let mut answer = Answer::new(format!(
        "{over}{} in {}{how}",
        counted(found.matches.len(), "hit"),
        counted(files.len(), "file")
    ));
    let mut listing = Listing::new(&mut answer.rows, 0);
    for (done, hits) in files.iter().enumerate() {
        if done.is_multiple_of(FILES_AT_ONCE) && is_full(listing.rows(), arguments.budget) {
            answer.unmade_rows = files[done..].iter().map(|hits| 1 + hits.len()).sum();
            break;
        }
        let (outline, mut next) = (view.outline_at(&hits[0].path)?, 0);
        for (index, hit) in hits.iter().enumerate() {
            let owner = outline.as_ref().and_then(|outline| outline.owner_of(hit.line));
            let depth = listing.enter(&hit.path, owner.as_ref(), |row| row);
            let own = next..hits.get(index + 1).map_or(u32::MAX, |later| later.line);
            for (line, text) in
                (hit.context.start_line..).zip(&hit.lines).filter(|(line, _)| own.contains(line))
            {
                let shown = if context == 0 { text.trim_start() } else { text };
                let (role, column) = if line == hit.line {
                    (RowRole::Source, hit.column)
                } else {
                    (RowRole::Context, 0)
                };
                let column = column.saturating_sub(text.len() - shown.len());
                listing.push(Row::source(
                    role,
                    depth,
                    &hit.path,
                    line,
                    &excerpt(shown.trim_end(), column),
                ));
                next = line + 1;
            }
        }
    }
    Ok(answer)
}
