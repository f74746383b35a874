//! The last answers, so that their next pages and their repeats need no second search.

use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::answer::Answer;
use super::sheet::Budget;
use crate::navigate::{Kept, View};

/// A row takes about 300 bytes.
const MOST_ROWS: usize = 200_000;
const MOST_ANSWERS: usize = 16;

static ANSWERS: Kept<Arc<Answer>> = Kept::new(MOST_ANSWERS, MOST_ROWS);

/// The arguments of a tool whose answers are kept.
#[derive(Deserialize, Serialize)]
pub struct Paged<A> {
    /// All that the answer depends on, besides the project.
    #[serde(flatten)]
    question: A,
    #[serde(flatten)]
    budget: Budget,
}

impl<A: Serialize> Paged<A> {
    pub fn remembered(
        &self,
        view: &View,
        tool: &str,
        ask: fn(&View, &A) -> Result<Answer>,
    ) -> Result<Answer> {
        let question = format!("{tool} {}", serde_json::to_string(&self.question)?);
        let is_of_use = |it: &Arc<Answer>| !(it.is_asked_anew && self.budget.is_first_part());
        if let Some(answer) = ANSWERS.get(view, &question)?.filter(is_of_use) {
            return Ok(answer.start(self.budget.most_rows()));
        }
        let answer = Arc::new(ask(view, &self.question)?);
        // A miss also speaks of files that the index does not follow.
        if !answer.is_miss {
            ANSWERS.put(view, question, &answer, answer.rows.len())?;
        }
        Ok(answer.start(self.budget.most_rows()))
    }
}
