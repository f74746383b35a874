//! `cpp_find` for a question that fits no name.

use anyhow::Result;

use super::answer::{Answer, Row, RowRole, counted, excerpt};
use super::find::{files_row, row};
use super::sheet::Budget;
use crate::navigate::{SymbolMatch, View, Wanted, WordMatch};
use crate::syntax::text::lines::line_start;

/// The default budget gives 15 matches, which fill about half of it. Later ones are seldom right.
const BYTES_FOR_A_MATCH: usize = 530;
const FEWEST_MATCHES: usize = 15;

/// Nothing if no declaration has any of the words.
pub fn answer(view: &View, query: &str, wanted: &Wanted, budget: Budget) -> Result<Option<Answer>> {
    let most = (budget.max_bytes / BYTES_FOR_A_MATCH).max(FEWEST_MATCHES);
    let found = view.by_plain_words(query, wanted, most)?;
    let mut answer = Answer::new(match found.items.len() {
        0 => return Ok(None),
        count if count == most => format!("No name fits; the best {count} by plain words"),
        count => format!("No name fits; {} by plain words", counted(count, "match")),
    });
    if found.items.len() == most {
        answer.advice = ", and a higher maxBytes gives more";
    }
    if !found.unknown.is_empty() {
        answer.notes.push(format!("Not in the code: {}.", found.unknown.join(", ")));
    }
    if let Some((ranked, all)) = found.shortlisted {
        answer.notes.push(format!("Of {all} files with some of the words, the likeliest {ranked} were ranked; path narrows them."));
    }
    if found.is_question_cut {
        answer.notes.push("The question is long, and its last words were left out.".into());
    }
    add_rows(view, &mut answer, &found.items);
    Ok(Some(answer))
}

/// Follows the few `named` ones, whose names have all the words.
pub fn add_more(
    view: &View,
    answer: &mut Answer,
    query: &str,
    wanted: &Wanted,
    named: &[SymbolMatch],
) -> Result<()> {
    let mut found = view.by_plain_words(query, wanted, FEWEST_MATCHES * 2 / 3)?.items;
    found.retain(|it| named.iter().all(|named| !named.has(it.symbol.main())));
    answer
        .rows
        .extend((!found.is_empty()).then(|| Row::heading("The best others by plain words:")));
    add_rows(view, answer, &found);
    Ok(())
}

fn add_rows(view: &View, answer: &mut Answer, items: &[WordMatch]) {
    let mut last_paths = Vec::new();
    for item in items {
        let paths: Vec<_> = item.symbol.declarations.iter().map(|it| it.path()).collect();
        if paths != last_paths {
            answer.rows.push(files_row(&item.symbol));
            last_paths = paths;
        }
        answer.rows.push(row(view, &item.symbol, false));
        if let Some((entity, line)) = &item.best_line {
            let text = entity.outline.text();
            let text = text[line_start(text, *line)..].lines().next().unwrap_or_default();
            answer.rows.push(Row::source(
                RowRole::Source,
                2,
                entity.path(),
                *line,
                &excerpt(text.trim(), 0),
            ));
        }
    }
}
