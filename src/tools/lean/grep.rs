//! `cpp_grep`

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::answer::{Answer, Listing, Row, RowRole, Style, counted, excerpt};
use super::locate::list_place;
use super::sheet::{Budget, is_full};
use super::spread::{file_note, folder_note};
use super::subject::{path_filter, tell_whereabouts};
use crate::navigate::{
    Census, FileFilter, FileHits, Inexact, Pattern, Readings, Syntax, TextQuestion, View,
};

/// Later ones are counted, and no offset reaches them.
const MOST_LISTED_HITS: usize = 50_000;
/// A hint is not worth reading a huge tree twice.
const MOST_FILES_FOR_A_HINT: usize = 20_000;

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum List {
    Lines,
    Files,
    Counts,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GrepArguments {
    query: String,
    regex: bool,
    word: bool,
    ignore_case: bool,
    context: u32,
    before: u32,
    after: u32,
    list: List,
    path: Option<String>,
    #[serde(flatten)]
    budget: Budget,
}

pub fn run(view: &View, arguments: &GrepArguments) -> Result<Answer> {
    let filter = path_filter(view, arguments.path.as_deref())?;
    let question = TextQuestion {
        query: &arguments.query,
        is_regex: arguments.regex,
        is_word: arguments.word,
        is_case_sensitive: !arguments.ignore_case,
    };
    let readings = question.readings()?;
    let (census, printers) =
        view.hits_and_printers(question, &readings, &filter, arguments.list != List::Counts)?;
    let (Readings { syntaxes, patterns, flaw }, is_guess) = (readings, census.pattern > 0);
    if census.files.is_empty() && printers.is_empty() {
        let mut answer = miss(view, arguments, question, &filter, &census, &patterns)?;
        answer
            .notes
            .extend(flaw.map(|error| format!("It was not tried in grep's syntax: {error}.")));
        return Ok(answer);
    }
    let hits = census.files.iter().map(|it| it.count).sum();
    let mut answer =
        Answer::new(format!("{} in {}", counted(hits, "hit"), counted(census.files.len(), "file")));
    answer.title += match syntaxes[census.pattern] {
        Syntax::Basic => ", as grep's regular expression",
        Syntax::Python if !arguments.regex => ", as a regular expression",
        _ => "",
    };
    let has_operator = arguments.query.split("||").any(|it| it.contains('|'))
        || arguments.query.ends_with('$')
        || arguments.query.starts_with('^');
    if !is_guess && syntaxes.len() > 1 && has_operator && !arguments.regex {
        answer.notes.push("It was taken literally; regex may find more.".into());
    }
    if !printers.is_empty() {
        answer.title += &format!("; {} may print it", counted(printers.len(), "statement"));
    }
    let mut listing = Listing::new(&mut answer.rows, 0);
    for (path, line) in &printers {
        list_place(
            view,
            &mut listing,
            path,
            *line,
            Some(Inexact::PrintsMessage),
            arguments.context,
        )?;
    }
    match arguments.list {
        List::Lines => {
            list_lines(view, &mut answer, &census, &patterns[census.pattern], arguments)?
        }
        list => list_files(&mut answer, &census, list, arguments.budget),
    }
    if arguments.budget.is_first_part() && is_full(&answer.rows, arguments.budget) {
        let counts = || census.files.iter().map(|it| (&it.path, it.count));
        answer
            .notes
            .extend(folder_note("By folder", counts()).into_iter().chain(file_note(counts())));
    }
    let mut unread = view.unread_other_files()?;
    unread.retain(|path| filter.accepts(path));
    if let Some(first) = unread.first() {
        answer.notes.push(format!(
            "Not searched, as too large or unreadable: {}, such as {first}.",
            counted(unread.len(), "file")
        ));
    }
    Ok(answer)
}

fn file_row(file: &FileHits) -> Row {
    Row::file_of(0, &file.path, file.origin)
}

fn list_files(answer: &mut Answer, census: &Census, list: List, budget: Budget) {
    let made = census.files.len().min(budget.most_rows());
    answer.rows.extend(census.files[..made].iter().map(|file| match list {
        List::Counts => file_row(file).with(Style::Plain, format!(": {}", file.count)),
        _ => file_row(file),
    }));
    answer.unmade_rows = census.files.len() - made;
}

fn list_lines(
    view: &View,
    answer: &mut Answer,
    census: &Census,
    pattern: &Pattern,
    arguments: &GrepArguments,
) -> Result<()> {
    let context = [arguments.before, arguments.after].map(|lines| lines.max(arguments.context));
    let (mut listing, mut listed, mut checked_rows) = (Listing::new(&mut answer.rows, 0), 0, 0);
    for (done, file) in census.files.iter().enumerate() {
        // A look at the budget takes as long as the rows are many.
        if listing.rows().len() > checked_rows + checked_rows / 8 {
            checked_rows = listing.rows().len();
            if is_full(listing.rows(), arguments.budget) {
                answer.unmade_rows +=
                    census.files[done..].iter().map(|it| 1 + it.count).sum::<usize>();
                break;
            }
        }
        if listed == MOST_LISTED_HITS {
            break;
        }
        let most = (MOST_LISTED_HITS - listed).min(arguments.budget.most_rows());
        let hits = view.hits_in(&file.path, pattern, context, most)?;
        listed += hits.len();
        if listed < MOST_LISTED_HITS && hits.len() == most {
            answer.unmade_rows += file.count.saturating_sub(most);
        }
        let (outline, mut next) = (view.outline_at(&file.path)?, 0);
        listing.enter_file(&file.path, file.origin);
        for (index, hit) in hits.iter().enumerate() {
            let owner = outline.as_ref().and_then(|outline| outline.owner_of(hit.line));
            let depth = listing.enter(&hit.path, owner.as_ref(), |row| row);
            let own = next..hits.get(index + 1).map_or(u32::MAX, |later| later.line);
            for (line, text) in
                (hit.context.start_line..).zip(&hit.lines).filter(|(line, _)| own.contains(line))
            {
                let shown = if context == [0, 0] { text.trim_start() } else { text };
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
    if listed == MOST_LISTED_HITS {
        answer.notes.push(format!(
            "Only the first {MOST_LISTED_HITS} hits are listed; narrow the search by path."
        ));
    }
    Ok(())
}

fn miss(
    view: &View,
    arguments: &GrepArguments,
    question: TextQuestion,
    filter: &FileFilter,
    census: &Census,
    patterns: &[Pattern],
) -> Result<Answer> {
    if arguments.path.is_some() && !view.has_file_in(filter)? {
        return Ok(Answer::miss(
            "path fits no file that is searched; hidden and ignored ones are not",
        ));
    }
    let mut answer = Answer::miss(format!(
        "No hit for \"{}\" in the sources or any other text file{}; hidden and ignored files are not searched",
        excerpt(&arguments.query, 0),
        if arguments.path.is_some() { " of that path" } else { "" }
    ));
    if !arguments.ignore_case && census.read_files <= MOST_FILES_FOR_A_HINT {
        let patterns = TextQuestion { is_case_sensitive: false, ..question }.readings()?.patterns;
        let near = view.census(&patterns, filter)?;
        for file in near.files.iter().take(1) {
            let first = view.hits_in(&file.path, &patterns[near.pattern], [0, 0], 1)?;
            answer.notes.extend(
                first.iter().map(|hit| {
                    format!("ignoreCase finds some, first at {}:{}.", hit.path, hit.line)
                }),
            );
        }
    }
    let mut whereabouts = view.whereabouts(&patterns[patterns.len() - 1])?;
    whereabouts.unsearched.extend(view.unread_other_files()?);
    tell_whereabouts(&mut answer, whereabouts);
    Ok(answer)
}
