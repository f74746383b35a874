//! The places where a word stands only once macros are expanded.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ops::Range;

use super::{FileClassifier, Occurrence, OpenCode};
use crate::derive::{Context, Vantage};
use crate::sema::bodies::{body_of, code_of};
use crate::sema::classify::{Access, Doubt};
use crate::sema::evaluate::Resolver;
use crate::snapshot::Entity;
use crate::syntax::expand::{Expansion, Lexeme, Origin, Rewritten};
use crate::syntax::facts::{Kind, Span};
use crate::syntax::lex::{Token, TokenKind, Zone, plain_tokens};
use crate::syntax::text::words::{has_word, whole_places_of};

/// A macro call whose expansion has a word that is sought.
struct Call {
    /// In the code that holds it.
    span: Range<usize>,
    /// Where the file shows it.
    offset: usize,
    tokens: Vec<Lexeme>,
    /// Not every definition of the macro gives the word.
    is_conditional: bool,
}

/// Which calls of a piece of code to expand.
#[derive(Clone, Copy)]
struct Search<'a, 'v> {
    vantage: &'a Vantage<'v>,
    is_macro: &'a dyn Fn(&str) -> bool,
    is_sought: &'a dyn Fn(&Lexeme) -> bool,
}

/// Where a piece of code stands.
#[derive(Clone, Copy)]
enum Home {
    /// From this offset of the file, in this zone.
    File(usize, Zone),
    /// The call at this offset makes it.
    Made(usize),
}

impl FileClassifier<'_> {
    /// Where `name` stands in the expansions of the macros that `is_macro` takes, without being written among
    /// their arguments. Each lies at its macro's call.
    pub fn through_macros(&self, name: &str, is_macro: &dyn Fn(&str) -> bool) -> Vec<Occurrence> {
        let (mut found, is_sought) = (Vec::new(), &|it: &Lexeme| it.text == name);
        let contexts = self
            .unit
            .catalog
            .library
            .contexts_of(&self.outline.file.path, self.outline.facts.is_guarded);
        let hosts = contexts.iter().find(|it| !it.is_in_code).map_or(&[][..], |it| &it.macros);
        self.unit.expanding(hosts, |vantage| {
            for owner in
                self.outline.entities().filter(|it| it.kind != Kind::Macro && it.has_code())
            {
                let calls = self.calls_in(
                    code_of(&owner, self.text),
                    self.home_of(&owner),
                    Search { vantage, is_macro, is_sought },
                );
                found.extend(self.in_own_code(&owner, &calls, name));
            }
        });
        for context in contexts.iter().filter(|it| it.is_in_code) {
            let search = |vantage: &Vantage| {
                self.calls_in(
                    self.text,
                    Home::File(0, Zone::Code),
                    Search { vantage, is_macro, is_sought },
                )
            };
            found.extend(
                self.in_host(context, &self.unit.expanding(&context.macros, search), name)
                    .unwrap_or_default(),
            );
        }
        found
    }

    /// Whether the body of this file's macro expands to the name, whatever its arguments are.
    pub fn expands_to(&self, definition: &Entity, name: &str) -> bool {
        let (code, is_sought) = (code_of(definition, self.text), &|it: &Lexeme| it.text == name);
        self.unit.expanding(&[], |vantage| {
            !self
                .calls_in(
                    code,
                    self.home_of(definition),
                    Search { vantage, is_macro: &|it| vantage.may_be_macro(it), is_sought },
                )
                .is_empty()
        })
    }

    /// The functions that the macros in the code of `owner` call, and the names of those macros.
    pub fn called_by_macros(&self, owner: &Entity) -> (Vec<String>, Vec<Occurrence>) {
        let code = code_of(owner, self.text);
        let is_sought = &|token: &Lexeme| {
            token.is_word()
                && self
                    .unit
                    .catalog
                    .places(None, &token.text)
                    .any(|(_, kind)| kind.is_some_and(Kind::is_callable))
        };
        let calls = self.unit.expanding(&[], |vantage| {
            self.calls_in(
                code,
                self.home_of(owner),
                Search { vantage, is_macro: &|it| vantage.may_be_macro(it), is_sought },
            )
        });
        let made = calls
            .iter()
            .flat_map(|it| &it.tokens)
            .filter(|it| it.offset.is_none() && is_sought(it));
        let each = made
            .map(|it| &*it.text)
            .collect::<BTreeSet<&str>>()
            .into_iter()
            .flat_map(|name| self.in_own_code(owner, &calls, name));
        let is_call = |it: &Occurrence| {
            it.verdict.access == Access::Call
                && it.verdict.referent.candidates().iter().all(|it| it.decl.kind.is_callable())
        };
        let name_of = |call: &Call| {
            code[call.span.clone()].split(['(', ' ']).next().unwrap_or_default().to_owned()
        };
        (calls.iter().map(name_of).collect(), each.filter(is_call).collect())
    }

    fn home_of(&self, owner: &Entity) -> Home {
        let (line, column) = owner
            .made()
            .map_or((owner.name_line(), owner.name_offset.column), |it| (it.line, it.column));
        match owner.code {
            Some(code) => Home::File(
                code.start as usize,
                if owner.kind == Kind::Macro { Zone::Definition } else { Zone::Code },
            ),
            None => Home::Made(self.table.offset(line, column) as usize),
        }
    }

    fn calls_in(&self, code: &str, home: Home, search: Search) -> Vec<Call> {
        let (mut calls, mut earlier, mut callees) = (Vec::<Call>::new(), None::<Token>, Vec::new());
        let in_file = |start: usize| match home {
            Home::File(base, _) => base + start,
            Home::Made(offset) => offset,
        };
        for word in plain_tokens(code) {
            match word.kind {
                TokenKind::OpenParen => {
                    callees.push(earlier.filter(|it| it.kind == TokenKind::Word))
                }
                TokenKind::CloseParen => drop(callees.pop()),
                _ => {}
            }
            earlier = Some(word);
            let is_free =
                |word: &Token| calls.last().is_none_or(|last| last.span.end <= word.start as usize);
            if word.kind != TokenKind::Word
                || !is_free(&word)
                || !(search.is_macro)(word.text(code))
            {
                continue;
            }
            let line = match home {
                Home::File(base, zone)
                    if self.zones().at(Span {
                        start: base as u32 + word.start,
                        end: base as u32 + word.end,
                    }) != zone =>
                {
                    continue;
                }
                // A macro's body may name one that is defined after it.
                Home::File(_, Zone::Definition) => u32::MAX,
                _ => self.table.line(in_file(word.start as usize) as u32),
            };
            let call_at = |word: Token| {
                let start = word.start as usize;
                let all = search.vantage.expansions(code, start, line, true).unwrap_or_default();
                let has_it = |it: &Expansion| {
                    it.tokens.iter().any(|it| it.offset.is_none() && (search.is_sought)(it))
                };
                let is_conditional = !all.iter().all(has_it);
                let Expansion { tokens, end } = all.into_iter().find(has_it)?;
                Some(Call { span: start..end, offset: in_file(start), tokens, is_conditional })
            };
            // A list's macro is given the name of the one that it calls.
            let is_called = code[word.end as usize..].trim_start().starts_with('(');
            let outer = callees.last().copied().flatten().filter(|it| !is_called && is_free(it));
            calls.extend(call_at(word).or_else(|| call_at(outer?)));
        }
        calls
    }

    fn in_own_code(&self, owner: &Entity, calls: &[Call], name: &str) -> Vec<Occurrence> {
        let code = code_of(owner, self.text);
        // What a call's own lines spell is classified there.
        let made_at = match self.home_of(owner) {
            Home::Made(offset)
                if has_word(code, name)
                    && !self.table.texts(owner.lines).any(|line| has_word(line, name)) =>
            {
                Some(offset)
            }
            _ if calls.is_empty() => return Vec::new(),
            _ => None,
        };
        let mut rewritten = Rewritten::new(code, "");
        calls.iter().enumerate().for_each(|(number, call)| {
            rewritten.replace(call.span.clone(), [(number, &call.tokens[..])])
        });
        self.in_rewritten(owner, rewritten, calls, made_at, name)
    }

    /// For a list that another file includes in a table or a body.
    fn in_host(&self, context: &Context, calls: &[Call], name: &str) -> Option<Vec<Occurrence>> {
        let (catalog, line) =
            (self.unit.catalog, context.macros.first().filter(|_| !calls.is_empty())?.1);
        let outline = catalog.or_note(catalog.snapshot.outline_by_id(*context.hosts.first()?))?;
        let outline = catalog.or_note(catalog.snapshot.with_text(&outline))?;
        let host = FileClassifier::new(catalog, &outline);
        let (code, index) = host.owners().code_at(host.table.start(line))?;
        let [start, end] =
            [line, line + 1].map(|it| (host.table.start(it).min(code.end) - code.start) as usize);
        let owner = Entity { outline: outline.clone(), index: *index };
        let mut rewritten = Rewritten::new(code_of(&owner, outline.text()), "");
        rewritten.replace(start..end, calls.iter().map(|it| &it.tokens[..]).enumerate());
        Some(host.in_rewritten(&owner, rewritten, calls, None, name))
    }

    /// `rewritten` is the code of `owner` with a run for each call. With `made_at`, its own words count too, at that offset.
    fn in_rewritten(
        &self,
        owner: &Entity,
        mut rewritten: Rewritten,
        calls: &[Call],
        made_at: Option<usize>,
        name: &str,
    ) -> Vec<Occurrence> {
        rewritten.finish("");
        let code = &rewritten.text;
        let (decl, body) = (self.file.decl(owner.index), body_of(owner, code));
        let open = OpenCode {
            resolver: Resolver::new(&self.unit, &decl, &body),
            start: None,
            text: code,
            tokens: OnceCell::new(),
        };
        let occurrence = |at: usize| {
            let (offset, is_conditional) = match rewritten.origin(at as u32) {
                Origin::Run { number, spelled: None } => {
                    (calls[number].offset, calls[number].is_conditional)
                }
                // Code that several calls make has the line ends between them.
                _ if code.contains('\n') => {
                    let later = code[at..].matches('\n').count() as u32;
                    (
                        made_at?
                            .max(self.table.start(owner.lines.end_line.saturating_sub(later))
                                as usize),
                        false,
                    )
                }
                _ => (made_at?, false),
            };
            let mut verdict =
                open.name_at(at).map(|_| self.in_code(&(at..at + name.len()), &open))?;
            let is_conditional = is_conditional || owner.made().is_some_and(|it| it.is_conditional);
            verdict.doubt = verdict.doubt.max(is_conditional.then_some(Doubt::InMacro));
            Some(Occurrence { offset, zone: Zone::Code, owner: Some(owner.clone()), verdict })
        };
        whole_places_of(code, name).filter_map(occurrence).collect()
    }
}
