//! What some functions call, and what those call in turn.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::{Reference, Target};
use crate::navigate::{Entity, View};

/// A search reads at most this many bodies.
pub const MOST_BODIES: usize = 300;

/// What the functions of one level call.
#[derive(Default)]
pub struct CalleeLevel {
    /// The functions that no earlier level has, each with the lines that call it.
    pub certain: Vec<(Entity, Vec<u32>)>,
    /// The candidates of each call that is not certain, by the call as written.
    pub possible: BTreeMap<String, Vec<Entity>>,
    /// The field or variable that holds the function, by the call as written.
    pub pointers: BTreeMap<String, Entity>,
    /// The calls, as written, of what is not in the project.
    pub outside: BTreeSet<String>,
    /// The macros whose expansions outgrew their budget.
    pub runaways: BTreeSet<String>,
    /// The limit kept some of the callers from being read, and no level follows.
    pub is_cut: bool,
}

impl View<'_> {
    /// The callees in the first caller's file come before the others of their origin.
    pub fn callees(&self, mut callers: Vec<Entity>, depth: u32) -> Result<Vec<CalleeLevel>> {
        let (mut levels, mut room) = (Vec::<CalleeLevel>::new(), MOST_BODIES);
        let home = callers.first().map(|it| it.path().clone());
        while levels.len() < depth as usize && levels.last().is_none_or(|it| !it.is_cut) {
            let mut level = CalleeLevel { is_cut: callers.len() > room, ..CalleeLevel::default() };
            callers.truncate(room);
            room -= callers.len();
            for caller in &callers {
                if let Some(caller) = self.entity_with_text(caller)? {
                    level.add_calls_of(self, &caller)?;
                }
            }
            let is_known = |callee: &Entity| {
                levels.iter().flat_map(|it| &it.certain).any(|it| it.0.is(callee))
            };
            level.certain.retain(|(callee, _)| !is_known(callee));
            level.certain.sort_by_cached_key(|(it, _)| {
                (it.path().origin(), Some(it.path()) != home.as_ref(), it.path().clone(), it.lines)
            });
            callers = level.certain.iter().map(|(callee, _)| callee.clone()).collect();
            levels.push(level);
        }
        Ok(levels)
    }
}

impl CalleeLevel {
    fn add_calls_of(&mut self, view: &View, function: &Entity) -> Result<()> {
        let graph = view.body_graph(function)?;
        let through_macros = view.calls_through_macros(function)?;
        self.runaways.extend(through_macros.runaways);
        let is_macro = |call: &Reference| {
            let name = call.text.split('(').next().unwrap_or_default();
            through_macros.macros.iter().any(|it| it == name)
        };
        for call in graph.calls.into_iter().filter(|it| !is_macro(it)).chain(through_macros.calls) {
            let pointer =
                graph.pointers.iter().find(|it| it.line == call.line && it.text == call.text);
            match call.target {
                Target::Unresolved
                    if let Some(Target::Resolved(data)) = pointer.map(|it| &it.target) =>
                {
                    self.pointers.insert(call.text, data.clone());
                }
                Target::Resolved(callee) => {
                    match self.certain.iter_mut().find(|(known, _)| known.is(&callee)) {
                        Some((_, lines)) if lines.contains(&call.line) => {}
                        Some((_, lines)) => lines.push(call.line),
                        None => self.certain.push((callee, vec![call.line])),
                    }
                }
                Target::Ambiguous { candidates, .. } => {
                    drop(self.possible.insert(call.text, candidates))
                }
                Target::Unresolved => drop(self.outside.insert(call.text)),
            }
        }
        Ok(())
    }
}
