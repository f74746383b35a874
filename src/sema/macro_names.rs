//! What the preprocessor makes of a word before lookup sees it: it may be a macro, or an argument that a macro puts
//! somewhere else.

use super::calls::{Referent, Spelling};
use super::catalog::Decl;
use super::classify::{Access, Doubt, Verdict};
use super::names::Surroundings;
use super::types::{Found, Scope};
use super::unit::{Reach, TranslationUnit};
use crate::syntax::facts::Kind;
use crate::syntax::heuristics::conventions::MOCK_CALLS;
use crate::syntax::heuristics::macros::Grade;
use crate::syntax::text::words::places_of;

/// Where a macro's body puts one of its parameters.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Placement {
    /// Somewhere as it stands, or nowhere.
    #[default]
    Plain,
    /// After `.`, `->` or `::`, and never plainly.
    Member,
    /// Only into strings or other names.
    Pasted,
}

impl TranslationUnit<'_> {
    /// The definitions in sight that would replace the word. `is_called` is absent in a condition, where any does.
    fn macros_for(&self, name: &str, is_called: Option<bool>, reach: Reach) -> Vec<Found> {
        let mut all = self.declared(None, name, reach, |kind| kind == Kind::Macro);
        let is_own_name = |it: &Decl| {
            it.head.written.path().is_some_and(|path| !path.is_qualified() && path.last() == name)
        };
        if let Some(is_called) = is_called {
            all.retain(|it| (is_called || !it.head.is_open) && !is_own_name(it));
        }
        all.into_iter().map(|decl| Found { decl, scope: Scope::Namespace("".into()) }).collect()
    }

    /// The macro of that name: the one in sight, or else that of any header.
    pub(super) fn as_macro(&self, name: &str, is_called: Option<bool>) -> Option<Verdict> {
        let near = self.macros_for(name, is_called, Reach::Nameable);
        let is_in_sight = !near.is_empty();
        let mut found =
            if is_in_sight { near } else { self.macros_for(name, is_called, Reach::Anywhere) };
        let is_only_meaning =
            || self.catalog.places(None, name).all(|(_, kind)| kind == Some(Kind::Macro));
        let referent = match found.len() {
            0 => return None,
            _ if !is_in_sight && is_called.is_some() && !is_only_meaning() => {
                Referent::Ambiguous(found)
            }
            1 => Referent::Resolved(found.remove(0)),
            _ => Referent::Each { found, is_open: false },
        };
        Some(Verdict { text: name.into(), ..Verdict::of(referent, Access::Mention, None) })
    }

    /// The preprocessor comes before lookup, but an `#if` may choose between a macro and what `verdict` found.
    pub(super) fn with_macros(&self, name: &str, is_called: bool, verdict: Verdict) -> Verdict {
        if !self.catalog.places(None, name).any(|(_, kind)| kind == Some(Kind::Macro)) {
            return verdict;
        }
        let near = self.macros_for(name, Some(is_called), Reach::Nameable);
        let mut found = verdict.referent.candidates().to_vec();
        found.retain(|it| it.decl.name == name);
        let is_capitals = self.dialect().macros.grade(name) != Grade::Plain;
        // `HANDLER(x) {…}` is indexed as a function of the macro's name.
        let is_named_after_macro = |it: &Found| {
            is_capitals
                && it.decl.kind.is_function_definition()
                && it.decl.head.written == Default::default()
        };
        found.retain(|it| !is_named_after_macro(it));
        let is_other = matches!(verdict.referent, Referent::Nothing | Referent::Library)
            || verdict.spelling == Spelling::Member && near.is_empty();
        if found.is_empty() && (!is_other || is_capitals && !near.is_empty()) {
            return match self.as_macro(name, Some(is_called)) {
                Some(of_macro) if of_macro.is_certain() => of_macro,
                // It may as well be something else that lookup missed.
                _ => verdict,
            };
        } else if found.is_empty()
            || near.is_empty()
            || verdict.access == Access::Declaration
            || verdict.spelling == Spelling::Member
        {
            return verdict;
        }
        found.extend(near);
        Verdict {
            referent: Referent::Ambiguous(found),
            doubt: verdict.doubt.max(Some(Doubt::Overloaded)),
            ..verdict
        }
    }

    /// `verdict` is what lookup makes of the name where it stands, which need not be where a macro puts it.
    pub(super) fn as_macro_argument(&self, place: &Surroundings, verdict: Verdict) -> Verdict {
        let argument =
            place.name.as_argument(place.tokens).filter(|_| verdict.access != Access::Declaration);
        let Some((name, position)) = argument else { return verdict };
        let placement = match self.macros(name).first() {
            _ if position == 1 && MOCK_CALLS.contains(&name) => Placement::Member,
            Some(definition) => self
                .placements
                .get(&(definition.key(), position), || self.placement(definition, position)),
            None => Placement::Plain,
        };
        let referent = match placement {
            Placement::Plain => return verdict,
            Placement::Member => Referent::UnknownReceiver,
            Placement::Pasted => Referent::NotFound,
        };
        Verdict { text: verdict.text, ..Verdict::of(referent, verdict.access, None) }
    }

    fn placement(&self, definition: &Decl, position: usize) -> Placement {
        let parameter = definition.head.parameters.get(position).and_then(|it| it.name.as_deref());
        let Some((parameter, code)) = parameter.zip(self.catalog.code(definition)) else {
            return Placement::Plain;
        };
        let place = |at: usize| {
            let (before, after) =
                (code[..at].trim_end(), code[at + parameter.len()..].trim_start());
            match before {
                _ if before.ends_with('#') || after.starts_with("##") => Placement::Pasted,
                _ if before.ends_with('.') || before.ends_with("->") || before.ends_with("::") => {
                    Placement::Member
                }
                _ => Placement::Plain,
            }
        };
        let all: Vec<Placement> = places_of(&code, parameter).map(place).collect();
        [Placement::Plain, Placement::Member, Placement::Pasted]
            .into_iter()
            .find(|it| all.contains(it))
            .unwrap_or_default()
    }
}
