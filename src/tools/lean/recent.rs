//! The last long answers, so that their next pages need no second search.

use std::sync::Mutex;

use anyhow::Result;
use serde::Serialize;

use super::answer::Answer;
use crate::base::mutex::locked;
use crate::navigate::View;

/// A shorter answer has no next page.
const FEWEST_ROWS: usize = 100;
/// A row takes about 400 bytes.
const MOST_ROWS: usize = 120_000;
const MOST_ANSWERS: usize = 4;

/// The newest first, each with its question and the state that it holds for.
static KEPT: Mutex<Vec<(String, u64, Answer)>> = Mutex::new(Vec::new());

/// `arguments` have all that the answer depends on, besides the project.
pub fn remembered(
    view: &View,
    tool: &str,
    arguments: &impl Serialize,
    ask: impl FnOnce() -> Result<Answer>,
) -> Result<Answer> {
    let Some(state) = view.state() else { return ask() };
    let question = format!("{tool} {}", serde_json::to_string(arguments)?);
    if let Some((.., answer)) = locked(&KEPT).iter().find(|it| it.0 == question && it.1 == state) {
        return Ok(answer.clone());
    }
    let answer = ask()?;
    // A miss also speaks of files that the index does not follow.
    if answer.rows.len() >= FEWEST_ROWS && !answer.is_miss && view.state() == Some(state) {
        let (mut kept, mut rows) = (locked(&KEPT), 0);
        kept.retain(|it| it.0 != question);
        kept.insert(0, (question, state, answer.clone()));
        kept.retain(|it| {
            rows += it.2.rows.len();
            rows <= MOST_ROWS
        });
        kept.truncate(MOST_ANSWERS);
    }
    Ok(answer)
}
