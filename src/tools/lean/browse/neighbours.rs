//! A file or a module between what uses it and what it uses.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Linked, List};
use crate::navigate::{Direction, View};
use crate::tools::lean::deps;

#[derive(Deserialize)]
pub struct Centre {
    query: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Around {
    centre: Linked,
    users: Vec<Linked>,
    used: Vec<Linked>,
    is_complete: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Neighbours {
    Around(Around),
    /// The query means nothing, or several things.
    Instead(List),
}

pub fn neighbours(view: &View, centre: &Centre) -> Result<Neighbours> {
    let start = match deps::start(view, centre.query.trim())? {
        Ok(start) => start,
        Err(instead) => return Ok(Neighbours::Instead(instead.into())),
    };
    let mut is_complete = true;
    let mut side = |direction| -> Result<Vec<Linked>> {
        let found = view.dependencies(&start, direction, 1)?;
        is_complete &= found.is_complete;
        Ok(found.levels.into_iter().flatten().map(|it| it.0.into()).collect())
    };
    let (users, used) = (side(Direction::NeededBy)?, side(Direction::Needs)?);
    Ok(Neighbours::Around(Around { centre: start.into(), users, used, is_complete }))
}
