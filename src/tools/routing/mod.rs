//! Which work tree a call is about.

mod mentions;
mod notes;

use std::sync::Arc;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::parameters::{Arguments, Parameter, Paths};
use crate::index::{Session, Sessions};
use mentions::trees_in;
use notes::Reason;

/// Every tool takes it. A terminal has `--root` instead.
pub const ROOT: &[Parameter] = &[Parameter::text("root", "Other work tree")];

#[derive(Deserialize, Serialize)]
pub struct RootArguments {
    root: Option<String>,
}

pub struct Route<'a> {
    sessions: &'a Sessions,
    pub session: Arc<Session>,
    reason: Reason,
    /// Says which tree the answer is about, if that could surprise whatever the answer is.
    note: Option<String>,
}

impl<'a> Route<'a> {
    /// By the `root` argument, else by the paths in the others, else to the home project.
    pub fn of(
        sessions: &'a Sessions,
        arguments: &Arguments,
        values: &Map<String, Value>,
    ) -> Result<Self> {
        let given: RootArguments = Arguments::parse(&[ROOT], values)?.read()?;
        let named = given.root.as_deref();
        let mut texts =
            arguments.texts_with(Paths::Own).chain(arguments.texts_with(Paths::Foreign));
        let has_paths = texts.any(|text| text.contains(['/', '\\']));
        let (session, reason) = if named.is_some() || has_paths || sessions.is_home_gone() {
            choose(sessions, named, arguments)?
        } else {
            (sessions.home.clone(), Reason::Default)
        };
        let note = notes::for_any_answer(sessions, &session.project, &reason, arguments);
        Ok(Self { sessions, session, reason, note })
    }

    pub fn note(&self, is_miss: bool, has_sources: bool) -> Option<String> {
        if self.note.is_some() || !is_miss {
            return self.note.clone();
        }
        notes::for_miss(self.sessions, &self.session.project, &self.reason, has_sources)
    }
}

fn choose(
    sessions: &Sessions,
    named: Option<&str>,
    arguments: &Arguments,
) -> Result<(Arc<Session>, Reason)> {
    let trees = sessions.work_trees();
    let by_root = named.map(|folder| trees.named(folder)).transpose()?;
    let [own, foreign] = [Paths::Own, Paths::Foreign].map(|sort| {
        arguments.texts_with(sort).flat_map(|text| trees_in(text, sort, &trees)).collect::<Vec<_>>()
    });
    let Some(chosen) = by_root.or(own.first().or(foreign.first()).copied()) else {
        trees.ensure_home_is_there()?;
        return Ok((sessions.home.clone(), Reason::Default));
    };
    if let Some(other) = own.iter().find(|other| other.root != chosen.root) {
        let [first, second] = [chosen, other].map(|project| project.root.path().display());
        bail!("the call names the work trees {first} and {second}; ask about one at a time");
    }
    let reason = match foreign.iter().find(|other| other.root != chosen.root) {
        Some(other) => Reason::RatherThan(other.root.path().into()),
        None if by_root.is_some() => Reason::Root,
        None => Reason::Path,
    };
    Ok((sessions.open(chosen), reason))
}
