//! One file's `#define` and `#undef` lines, and which of them hold at a line.

use std::cell::OnceCell;
use std::sync::Arc;

use foldhash::HashMap;

use crate::syntax::expand::Definition;
use crate::syntax::facts::{Conditions, Declaration, Facts, Kind};
use crate::syntax::limits::CUT_MARK;

/// A list that is gone through again and again redefines its macro each time. Only so many are looked at.
const MOST_EARLIER: usize = 32;

pub struct FileMacros {
    /// In the order of the text.
    by_name: HashMap<String, Vec<Directive>>,
    conditions: Conditions,
}

struct Directive {
    line: u32,
    /// The parameters and the replacement. Absent for an `#undef`, and for a definition too long to be stored.
    text: Option<(String, String)>,
    read: OnceCell<Arc<Definition>>,
}

/// A definition, and the `#if` condition under which it is made.
#[derive(Clone)]
pub struct Alternative {
    pub definition: Arc<Definition>,
    pub condition: Option<String>,
}

impl FileMacros {
    /// Of the macros among `declarations`.
    pub fn of<'a, D>(
        facts: &Facts<D>,
        declarations: impl Iterator<Item = &'a Declaration>,
    ) -> Self {
        let mut by_name: HashMap<String, Vec<Directive>> = HashMap::default();
        for it in declarations.filter(|it| it.kind == Kind::Macro) {
            let text = (!it.replacement().ends_with(CUT_MARK))
                .then(|| (it.text_of(&it.parts.parameters).into(), it.replacement().into()));
            by_name.entry(it.name.clone()).or_default().push(Directive {
                line: it.lines.start_line,
                text,
                read: OnceCell::new(),
            });
        }
        for undef in &facts.undefs {
            if let Some(known) = by_name.get_mut(&undef.name) {
                known.push(Directive { line: undef.line, text: None, read: OnceCell::new() });
            }
        }
        by_name.values_mut().for_each(|all| all.sort_by_key(|it| it.line));
        let conditions =
            if by_name.is_empty() { Conditions::default() } else { facts.conditions.clone() };
        Self { by_name, conditions }
    }

    pub fn has(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    /// In the order of the text. `u32::MAX` stands for the end of the file.
    pub fn at(&self, name: &str, line: u32) -> Vec<Alternative> {
        let Some(all) = self.by_name.get(name) else { return Vec::new() };
        let earlier = &all[..all.partition_point(|it| it.line < line)];
        let (mut live, mut later) = (Vec::new(), Vec::<&Directive>::new());
        for directive in earlier
            .iter()
            .rev()
            .take(MOST_EARLIER)
            .filter(|it| !self.conditions.exclude(it.line, line))
        {
            // An `#undef` under `#ifdef` of its own name leaves nothing either way.
            let is_undone = later.iter().any(|it| {
                self.conditions.covers(it.line, directive.line)
                    || it.text.is_none() && !self.conditions.exclude(it.line, directive.line)
            });
            let is_certain = self.conditions.covers(directive.line, line);
            if let (Some((parameters, replacement)), false) = (&directive.text, is_undone) {
                let definition = directive
                    .read
                    .get_or_init(|| Arc::new(Definition::new(parameters, replacement)))
                    .clone();
                live.push(Alternative {
                    definition,
                    condition: self.conditions.at(directive.line),
                });
            }
            if is_certain {
                break;
            }
            later.push(directive);
        }
        live.reverse();
        live
    }
}

impl Alternative {
    /// Whether it is only made where the macro has no definition yet.
    pub fn is_default_of(&self, name: &str) -> bool {
        self.condition.as_ref().is_some_and(|it| it.contains(&format!("!defined({name})")))
    }
}
