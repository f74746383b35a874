//! What the preprocessor makes of a word before lookup sees it: it may be a macro, or an argument that a macro puts
//! somewhere else.

use std::rc::Rc;

use super::calls::Spelling;
use super::catalog::Decl;
use super::classify::{Access, Doubt, Verdict};
use super::names::Surroundings;
use super::referent::Referent;
use super::types::{Found, Scope};
use super::unit::{Reach, TranslationUnit};
use crate::syntax::facts::Kind;
use crate::syntax::heuristics::conventions::MOCK_CALLS;
use crate::syntax::heuristics::macros::Grade;
use crate::syntax::lex::tokenize;
use crate::syntax::written::WrittenName;

/// A macro that passes its argument to another is followed so far.
const DEEPEST: usize = 4;

/// Where a macro's body puts one of its parameters.
#[derive(Clone, Copy, Default)]
pub struct Placement {
    is_plain: bool,
    /// After `.`, `->` or `::`.
    is_member: bool,
    /// Into a string or another name.
    is_pasted: bool,
}

impl TranslationUnit<'_> {
    /// The definitions in sight that would replace the word. `is_called` is absent in a condition, where any does.
    fn macros_for(&self, name: &str, is_called: Option<bool>, reach: Reach) -> Vec<Found> {
        let is_own_name = |it: &Decl| {
            it.head.written.path().is_some_and(|path| !path.is_qualified() && path.last() == name)
        };
        let replaces = |it: &&Rc<Decl>| {
            is_called.is_none_or(|is_called| (is_called || !it.head.is_open) && !is_own_name(it))
        };
        let found =
            |decl: &Rc<Decl>| Found { decl: decl.clone(), scope: Scope::Namespace("".into()) };
        self.macros_within(name, reach).iter().filter(replaces).map(found).collect()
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
        let is_capitals = self.dialect().macros.grade(name) != Grade::Plain;
        let is_outside = matches!(verdict.referent, Referent::Nothing | Referent::Library);
        let is_found = |it: &Found| it.decl.name == name;
        let stands = verdict.access == Access::Declaration || verdict.spelling == Spelling::Member;
        // These are most words, and need no look at the name index.
        let is_settled = is_outside || stands && verdict.referent.candidates().iter().any(is_found);
        if is_settled && !is_capitals || !self.catalog.has(name, Kind::Macro) {
            return verdict;
        }
        let near = self.macros_for(name, Some(is_called), Reach::Nameable);
        let mut found = verdict.referent.candidates().to_vec();
        found.retain(is_found);
        // `HANDLER(x) {…}` is indexed as a function of the macro's name.
        let is_named_after_macro = |it: &Found| {
            is_capitals
                && it.decl.kind.is_function_definition()
                && it.decl.head.written == Default::default()
        };
        found.retain(|it| !is_named_after_macro(it));
        let is_other = is_outside || verdict.spelling == Spelling::Member && near.is_empty();
        if found.is_empty() && (!is_other || is_capitals && !near.is_empty()) {
            return match self.as_macro(name, Some(is_called)) {
                Some(of_macro) if of_macro.is_certain() => of_macro,
                // It may as well be something else that lookup missed.
                _ => verdict,
            };
        } else if found.is_empty() || near.is_empty() || stands {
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
        let referent = match self.placement(name, position, DEEPEST) {
            Placement { is_plain: true, is_member, .. } => {
                return Verdict { is_also_member: is_member, ..verdict };
            }
            Placement { is_member: true, .. } => Referent::UnknownReceiver,
            Placement { is_pasted: true, .. } => Referent::NotFound,
            _ => return verdict,
        };
        Verdict { text: verdict.text, ..Verdict::of(referent, verdict.access, None) }
    }

    /// What is no macro of the project takes its arguments as they stand.
    fn placement(&self, name: &str, position: usize, depth: usize) -> Placement {
        match self.macros(name).first() {
            _ if position == 1 && MOCK_CALLS.contains(&name) => {
                Placement { is_member: true, ..Placement::default() }
            }
            Some(definition) if depth > 0 => {
                self.remembered.placements.get(&(definition.key(), position, depth), || {
                    self.placement_in(definition, position, depth)
                })
            }
            _ => Placement { is_plain: true, ..Placement::default() },
        }
    }

    fn placement_in(&self, definition: &Decl, position: usize, depth: usize) -> Placement {
        let names: Vec<&str> =
            definition.head.parameters.iter().filter_map(|it| it.name.as_deref()).collect();
        let parameter = names.get(position).filter(|it| **it != "...").unwrap_or(&"__VA_ARGS__");
        // A `#` that starts the text would start a directive.
        let code = format!("_ {}", self.catalog.code(definition).unwrap_or_default());
        let (tokens, mut all) =
            (tokenize(&code, &definition.dialect().macros), Placement::default());
        for at in (1..tokens.code_end).filter(|&at| tokens.text(at) == *parameter) {
            let passed = WrittenName::at(&tokens, at)
                .as_argument(&tokens)
                .filter(|_| *parameter != "__VA_ARGS__");
            let here = match (tokens.text(at - 1), tokens.text(at + 1), passed) {
                ("#", ..) | (_, "#", _) => Placement { is_pasted: true, ..Placement::default() },
                ("." | "->" | "::", ..) => Placement { is_member: true, ..Placement::default() },
                (.., Some((inner, position))) => self.placement(inner, position, depth - 1),
                _ => Placement { is_plain: true, ..Placement::default() },
            };
            all.is_plain |= here.is_plain;
            all.is_member |= here.is_member;
            all.is_pasted |= here.is_pasted;
        }
        all
    }
}
