//! The places where a word stands only once macros are expanded.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ops::Range;

use super::{FileClassifier, Occurrence, OpenCode};
use crate::derive::Vantage;
use crate::sema::bodies::body_of;
use crate::sema::classify::{Access, Doubt, Verdict};
use crate::sema::evaluate::Resolver;
use crate::snapshot::Entity;
use crate::syntax::expand::{Expansion, Lexeme, Origin, Rewritten};
use crate::syntax::facts::{Kind, Span};
use crate::syntax::lex::{Token, TokenKind, Zone, plain_tokens};
use crate::syntax::text::words::{has_word, whole_places_of};

/// A macro call whose expansion has the word.
struct Call {
    /// In the file that spells it.
    span: Range<usize>,
    tokens: Vec<Lexeme>,
    /// Not every definition of the macro gives the word.
    is_conditional: bool,
}

impl FileClassifier<'_> {
    /// Where `name` stands in the expansions of the macros that `is_wanted` takes, without being written among
    /// their arguments. Each lies at its macro's call.
    pub fn through_macros(&self, name: &str, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Occurrence> {
        let mut found = Vec::new();
        self.unit.expanding(&[], |vantage| {
            for owner in self.outline.entities().filter(|it| it.kind != Kind::Macro) {
                if let Some(code) = owner.code.map(|it| it.range()) {
                    let calls = self.calls_with(
                        &|it| it.text == name,
                        (code.clone(), Zone::Code),
                        is_wanted,
                        vantage,
                    );
                    found.extend(self.in_own_code(&owner, code, &calls, name));
                } else if let Some(code) = owner.made_code().filter(|it| has_word(it, name)) {
                    found.extend(self.in_made_code(&owner, code, name));
                }
            }
        });
        found.extend(self.in_hosts_code(name, is_wanted));
        found
    }

    /// The functions that the macros in the code of `owner` call, and the names of those macros.
    pub fn called_by_macros(&self, owner: &Entity) -> (Vec<String>, Vec<Occurrence>) {
        let Some(code) = owner.code.map(|it| it.range()) else { return Default::default() };
        let zone = if owner.kind == Kind::Macro { Zone::Definition } else { Zone::Code };
        let is_function = |token: &Lexeme| {
            token.is_word()
                && self
                    .unit
                    .catalog
                    .places(None, &token.text)
                    .any(|(_, kind)| kind.is_some_and(Kind::is_callable))
        };
        let calls = self.unit.expanding(&[], |vantage| {
            self.calls_with(
                &is_function,
                (code.clone(), zone),
                &|it| vantage.may_be_macro(it),
                vantage,
            )
        });
        let names: BTreeSet<&str> = calls
            .iter()
            .flat_map(|it| &it.tokens)
            .filter(|it| it.offset.is_none() && is_function(it))
            .map(|it| &*it.text)
            .collect();
        let each =
            names.into_iter().flat_map(|name| self.in_own_code(owner, code.clone(), &calls, name));
        let called = each.filter(|it| {
            it.verdict.access == Access::Call
                && it.verdict.referent.candidates().iter().all(|it| it.decl.kind.is_callable())
        });
        let name_of = |call: &Call| {
            self.text[call.span.clone()].split(['(', ' ']).next().unwrap_or_default().to_owned()
        };
        (calls.iter().map(name_of).collect(), called.collect())
    }

    /// The calls in `code` of the macros that `is_wanted` takes, if they expand to a word that `is_sought` takes.
    fn calls_with(
        &self,
        is_sought: &dyn Fn(&Lexeme) -> bool,
        (code, zone): (Range<usize>, Zone),
        is_wanted: &dyn Fn(&str) -> bool,
        vantage: &Vantage,
    ) -> Vec<Call> {
        let (mut calls, text) =
            (Vec::<Call>::new(), self.text.get(code.clone()).unwrap_or_default());
        let (mut earlier, mut open) = (None::<Token>, Vec::new());
        for word in plain_tokens(text) {
            match word.kind {
                TokenKind::OpenParen => open.push(earlier.filter(|it| it.kind == TokenKind::Word)),
                TokenKind::CloseParen => drop(open.pop()),
                _ => {}
            }
            earlier = Some(word);
            let start = code.start + word.start as usize;
            let is_free = |start: &usize| calls.last().is_none_or(|last| last.span.end <= *start);
            if word.kind != TokenKind::Word
                || !is_wanted(word.text(text))
                || !is_free(&start)
                || self.zones().at(Span { start: start as u32, end: code.start as u32 + word.end })
                    != zone
            {
                continue;
            }
            let line = if zone == Zone::Code { self.table.line(start as u32) } else { u32::MAX };
            let call_at = |start: usize| {
                let all = vantage
                    .expansions(&self.text[..code.end], start, line, true)
                    .unwrap_or_default();
                let has_it = |it: &Expansion| {
                    it.tokens.iter().any(|it| it.offset.is_none() && is_sought(it))
                };
                let is_conditional = !all.iter().all(has_it);
                all.into_iter().find(has_it).map(|it| Call {
                    span: start..it.end,
                    tokens: it.tokens,
                    is_conditional,
                })
            };
            // A list's macro is given the name of the one that it calls.
            let outer = open
                .last()
                .copied()
                .flatten()
                .map(|it| code.start + it.start as usize)
                .filter(is_free);
            let is_called = text[word.end as usize..].trim_start().starts_with('(');
            let call = call_at(start).or_else(|| call_at(outer.filter(|_| !is_called)?));
            calls.extend(call);
        }
        calls
    }

    fn in_own_code(
        &self,
        owner: &Entity,
        code: Range<usize>,
        calls: &[Call],
        name: &str,
    ) -> Vec<Occurrence> {
        let within = |call: &Call| call.span.start - code.start..call.span.end - code.start;
        let replaced = calls
            .iter()
            .enumerate()
            .map(|(number, call)| (within(call), number..number + 1))
            .collect();
        self.in_expanded(
            owner,
            self.text.get(code.clone()).unwrap_or_default(),
            replaced,
            calls,
            name,
        )
    }

    /// `replaced` has parts of `code`, each with the numbers of the calls whose expansions stand for it.
    fn in_expanded(
        &self,
        owner: &Entity,
        code: &str,
        replaced: Vec<(Range<usize>, Range<usize>)>,
        calls: &[Call],
        name: &str,
    ) -> Vec<Occurrence> {
        if calls.is_empty() {
            return Vec::new();
        }
        let mut rewritten = Rewritten::new(code, "");
        for (span, numbers) in replaced {
            rewritten.replace(span, numbers.map(|number| (number, &calls[number].tokens[..])));
        }
        rewritten.finish("");
        let call_at = |offset: usize| match rewritten.origin(offset as u32) {
            Origin::Run { number, spelled: None } => Some(&calls[number]),
            _ => None,
        };
        let verdicts =
            self.verdicts_in(owner, &rewritten.text, name, |offset| call_at(offset).is_some());
        let each =
            verdicts.into_iter().filter_map(|(offset, verdict)| Some((call_at(offset)?, verdict)));
        each.map(|(call, verdict)| occurrence(owner, call.span.start, verdict, call.is_conditional))
            .collect()
    }

    fn in_made_code(&self, owner: &Entity, code: &str, name: &str) -> Vec<Occurrence> {
        let start = owner
            .made()
            .map_or((owner.name_line(), owner.name_offset.column), |it| (it.line, it.column));
        let (offset, is_conditional) = (
            self.table.offset(start.0, start.1) as usize,
            owner.made().is_some_and(|it| it.is_conditional),
        );
        // What the call's own lines spell is classified there.
        if self.table.texts(owner.lines).any(|line| has_word(line, name)) {
            return Vec::new();
        }
        let verdicts = self.verdicts_in(owner, code, name, |_| true);
        verdicts
            .into_iter()
            .map(|(_, verdict)| occurrence(owner, offset, verdict, is_conditional))
            .collect()
    }

    /// For a list that other files include in a table or a body.
    fn in_hosts_code(&self, name: &str, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Occurrence> {
        let catalog = self.unit.catalog;
        let in_host = |context: &crate::derive::Context| {
            let calls = self.unit.expanding(&context.macros, |vantage| {
                self.calls_with(
                    &|it| it.text == name,
                    (0..self.text.len(), Zone::Code),
                    is_wanted,
                    vantage,
                )
            });
            let outline = catalog.or_note(
                catalog
                    .snapshot
                    .outline_by_id(*context.hosts.first().filter(|_| !calls.is_empty())?),
            )?;
            let outline = catalog.or_note(catalog.snapshot.with_text(&outline))?;
            let (host, owner) =
                (FileClassifier::new(catalog, &outline), outline.entities().nth(context.owner?)?);
            let (code, line) = (owner.code?.range(), context.macros.first()?.1);
            let [start, end] = [line, line + 1]
                .map(|it| (host.table.start(it) as usize).clamp(code.start, code.end) - code.start);
            Some(host.in_expanded(
                &owner,
                &outline.text()[code],
                vec![(start..end, 0..calls.len())],
                &calls,
                name,
            ))
        };
        let contexts = catalog
            .library
            .contexts_in_code(&self.outline.file.path, self.outline.facts.is_guarded);
        contexts.iter().filter_map(in_host).flatten().collect()
    }

    /// `code` stands for that of `owner`.
    fn verdicts_in(
        &self,
        owner: &Entity,
        code: &str,
        name: &str,
        accepts: impl Fn(usize) -> bool,
    ) -> Vec<(usize, Verdict)> {
        let (decl, body) = (self.file.decl(owner.index), body_of(owner, code));
        let open = OpenCode {
            resolver: Resolver::new(&self.unit, &decl, &body),
            start: None,
            text: code,
            tokens: OnceCell::new(),
        };
        let places =
            whole_places_of(code, name).filter(|&at| accepts(at) && open.name_at(at).is_some());
        places.map(|at| (at, self.in_code(&(at..at + name.len()), &open))).collect()
    }
}

fn occurrence(
    owner: &Entity,
    offset: usize,
    mut verdict: Verdict,
    is_conditional: bool,
) -> Occurrence {
    verdict.doubt = verdict.doubt.max(is_conditional.then_some(Doubt::InMacro));
    Occurrence { offset, zone: Zone::Code, owner: Some(owner.clone()), verdict }
}
