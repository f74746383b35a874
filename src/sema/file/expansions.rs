//! The places where a word stands only once macros are expanded.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::HashSet;

use super::{FileClassifier, Occurrence, OpenCode};
use crate::derive::{Context, Vantage};
use crate::sema::bodies::{body_of, code_of};
use crate::sema::classify::{Access, Doubt, Verdict};
use crate::sema::evaluate::Resolver;
use crate::sema::names::Surroundings;
use crate::sema::referent::Referent;
use crate::snapshot::Entity;
use crate::store::Brief;
use crate::syntax::expand::{Expansion, Lexeme, Origin, Rewritten};
use crate::syntax::facts::{Kind, Lines};
use crate::syntax::lex::{Token, TokenKind, Zone, plain_tokens};
use crate::syntax::text::buckets::for_each_word;
use crate::syntax::text::words::{has_word, is_word_byte, whole_places_of};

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

/// Whether to expand a word, given the code after it.
type IsMacro<'a> = &'a dyn Fn(&str, &str) -> bool;

/// Which calls of a piece of code to expand.
#[derive(Clone, Copy)]
struct Search<'a, 'v> {
    vantage: &'a Vantage<'v>,
    is_macro: IsMacro<'a>,
    is_sought: &'a dyn Fn(&Lexeme) -> bool,
}

/// Where a piece of code stands.
#[derive(Clone, Copy)]
enum Home {
    /// From this offset of the file, in this zone.
    File(usize, Zone),
    /// The call at this offset makes it.
    Made(usize),
    /// It is the whole file, which others include.
    List,
}

impl FileClassifier<'_> {
    /// Where `name` stands in the expansions of the macros that `is_macro` takes, without being written among
    /// their arguments. Each lies at its macro's call.
    pub fn through_macros(&self, name: &str, is_macro: IsMacro) -> Vec<Occurrence> {
        let (mut found, is_sought) = (Vec::new(), &|it: &Lexeme| it.text == name);
        let contexts = self
            .unit
            .catalog
            .library
            .contexts_of(&self.outline.file.path, self.outline.facts.is_guarded);
        let may_give_it = |it: &Brief| {
            let code = it.code_in(self.text);
            it.code.is_none() && has_word(code, name) || may_have_macro(code, is_macro)
        };
        let all = self.outline.facts.declarations.briefs();
        let owners = all.filter(|(_, it)| it.kind != Kind::Macro && may_give_it(it));
        let owners: Vec<_> =
            owners.map(|it| Entity { outline: self.outline.clone(), index: it.0 }).collect();
        if !owners.is_empty() {
            found = self.at_each_place(&owners, &contexts, name, is_macro);
        }
        for context in contexts.iter().filter(|it| it.is_in_code) {
            found.extend(
                self.in_host(context, &self.calls_of_list(context, is_macro, is_sought), name)
                    .unwrap_or_default(),
            );
        }
        found
    }

    /// In the code of `owners`. Each place that includes the file may give its macros another meaning.
    fn at_each_place(
        &self,
        owners: &[Entity],
        contexts: &[Context],
        name: &str,
        is_macro: IsMacro,
    ) -> Vec<Occurrence> {
        let places = contexts.iter().rev().filter(|it| !it.is_in_code);
        let mut pending: Vec<_> = places.map(|it| &it.macros[..]).collect();
        let (has_several, is_sought) = (pending.len() > 1, &|it: &Lexeme| it.text == name);
        let (mut found, mut seen, mut next) =
            (Vec::new(), HashSet::default(), pending.pop().or(Some(&[])));
        while let Some(hosts) = next {
            self.unit.expanding(hosts, |vantage| {
                for owner in
                    owners.iter().filter(|it| !has_several || self.is_declared(it, vantage))
                {
                    let search = Search { vantage, is_macro, is_sought };
                    let calls =
                        self.calls_in(code_of(owner, self.text), self.home_of(owner), search);
                    let own = self.in_own_code(owner, &calls, name);
                    let offsets: Vec<_> = own.iter().map(|it| it.offset).collect();
                    if !own.is_empty() && seen.insert((owner.index, offsets)) {
                        found.extend(own);
                    }
                }
                pending.retain(|it| vantage.may_differ_in(it));
            });
            next = pending.pop();
        }
        found
    }

    /// False if a macro makes it, and gives it another name from that vantage.
    fn is_declared(&self, declaration: &Entity, vantage: &Vantage) -> bool {
        declaration.made().is_none_or(|made| {
            let start = self.table.offset(made.line, made.column) as usize;
            let name = declaration.name.trim_start_matches('~');
            let all = self.unit.expansions(vantage, self.text, start, made.line);
            let mut tokens = all.iter().flat_map(|it| &it.tokens);
            !name.bytes().all(is_word_byte) || tokens.any(|it| it.text == name)
        })
    }

    /// Whether the body of this file's macro expands to the name, whatever its arguments are.
    pub fn expands_to(&self, definition: &Entity, name: &str) -> bool {
        let (code, is_sought) = (code_of(definition, self.text), &|it: &Lexeme| it.text == name);
        self.unit.expanding(&[], |vantage| {
            !self
                .calls_in(
                    code,
                    self.home_of(definition),
                    Search { vantage, is_macro: &|it, _| vantage.may_be_macro(it), is_sought },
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
                Search { vantage, is_macro: &|it, _| vantage.may_be_macro(it), is_sought },
            )
        });
        let names = |calls: &[Call]| {
            let made = calls
                .iter()
                .flat_map(|it| &it.tokens)
                .filter(|it| it.offset.is_none() && is_sought(it));
            made.map(|it| it.text.to_string()).collect::<BTreeSet<String>>()
        };
        let mut each: Vec<Occurrence> =
            names(&calls).iter().flat_map(|name| self.in_own_code(owner, &calls, name)).collect();
        let catalog = self.unit.catalog;
        for list in catalog
            .lists_in(&self.file.decl(owner.index))
            .iter()
            .filter_map(|it| catalog.or_note(catalog.snapshot.with_text(&it.outline)))
        {
            let guest = FileClassifier::new(catalog, &list);
            for context in catalog.library.contexts_of(&list.file.path, list.facts.is_guarded) {
                let line = context.macros[0].1;
                if context.hosts[0] == self.outline.file.id
                    && owner.lines.contains(Lines::new(line, line))
                {
                    let calls = guest.calls_of_list(&context, &|_, _| true, is_sought);
                    let found = names(&calls)
                        .into_iter()
                        .filter_map(|name| guest.in_host(&context, &calls, &name))
                        .flatten();
                    each.extend(
                        found
                            .map(|it| Occurrence { offset: self.table.start(line) as usize, ..it }),
                    );
                }
            }
        }
        let is_call = |it: &Occurrence| {
            it.verdict.access == Access::Call
                && it.verdict.referent.candidates().iter().all(|it| it.decl.kind.is_callable())
        };
        let name_of = |call: &Call| {
            code[call.span.clone()].split(['(', ' ']).next().unwrap_or_default().to_owned()
        };
        (calls.iter().map(name_of).collect(), each.into_iter().filter(is_call).collect())
    }

    /// `verdict` is what lookup makes of the word at `offset` of the code. If a macro puts it after `.` or `::` and
    /// nowhere else, the expansion says whose member it is.
    pub(super) fn as_argument(
        &self,
        place: &Surroundings,
        code: &OpenCode,
        offset: u32,
        verdict: Verdict,
    ) -> Verdict {
        let verdict = self.unit.as_macro_argument(place, verdict);
        let is_member = matches!(verdict.referent, Referent::UnknownReceiver)
            && code.start.is_some()
            && code.resolver.owner.kind != Kind::Macro;
        let Some((name, _)) = place.name.as_argument(place.tokens).filter(|_| is_member) else {
            return verdict;
        };
        let members = code
            .members
            .get(name, || self.members_among_arguments(code.resolver.owner, name).into());
        let mut copies = members[members.partition_point(|it| it.0 < offset)..]
            .iter()
            .take_while(|it| it.0 == offset)
            .map(|it| &it.1);
        let target = |it: &Verdict| {
            it.referent.candidates().iter().map(|it| it.decl.key()).collect::<Vec<_>>()
        };
        match copies.next() {
            Some(first) if first.is_certain() && copies.all(|it| target(it) == target(first)) => {
                first.clone()
            }
            _ => verdict,
        }
    }

    /// In the order of their offsets in the code of `owner`.
    fn members_among_arguments(&self, owner: &Entity, callee: &str) -> Vec<(u32, Verdict)> {
        let (code, is_sought) =
            (code_of(owner, self.text), &|it: &Lexeme| matches!(&*it.text, "." | "->" | "::"));
        let calls = self.unit.expanding(&[], |vantage| {
            self.calls_in(
                code,
                self.home_of(owner),
                Search { vantage, is_macro: &|it, _| it == callee, is_sought },
            )
        });
        if calls.is_empty() {
            return Vec::new();
        }
        let mut rewritten = with_calls(code, &calls);
        rewritten.finish("");
        let (text, decl) = (&rewritten.text, self.file.decl(owner.index));
        let body = body_of(owner, text);
        let open = OpenCode::new(Resolver::new(&self.unit, &decl, &body), None, text);
        let member = |word: Token| match rewritten.origin(word.start) {
            Origin::Run { spelled: Some(offset), .. }
                if text[..word.start as usize].trim_end().ends_with(['.', '>', ':']) =>
            {
                Some((offset, self.in_code(&(word.start as usize..word.end as usize), &open)))
            }
            _ => None,
        };
        let mut all: Vec<_> =
            plain_tokens(text).filter(|it| it.kind == TokenKind::Word).filter_map(member).collect();
        all.sort_by_key(|it| it.0);
        all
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
            Home::List => start,
        };
        for word in plain_tokens(if may_have_macro(code, search.is_macro) { code } else { "" }) {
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
                || !(search.is_macro)(word.text(code), &code[word.end as usize..])
            {
                continue;
            }
            let line = match home {
                Home::File(base, zone)
                    if self.zone(&(base + word.start as usize..base + word.end as usize))
                        != zone =>
                {
                    continue;
                }
                Home::List if self.zones().at(word.span()) != Zone::Code => continue,
                // A macro's body may name one that is defined after it.
                Home::File(_, Zone::Definition) => u32::MAX,
                _ => self.table.line(in_file(word.start as usize) as u32),
            };
            let call_at = |word: Token| {
                let start = word.start as usize;
                let all = self.unit.expansions(search.vantage, code, start, line);
                let has_it = |it: &Expansion| {
                    it.tokens.iter().any(|it| {
                        (it.offset.is_none() || matches!(home, Home::List))
                            && (search.is_sought)(it)
                    })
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
        self.in_rewritten(owner, with_calls(code, calls), calls, made_at, name)
    }

    /// The arguments count too, since each place that includes the list gives them another meaning.
    fn calls_of_list(
        &self,
        context: &Context,
        is_macro: IsMacro,
        is_sought: &dyn Fn(&Lexeme) -> bool,
    ) -> Vec<Call> {
        let mut calls = self.unit.expanding(&context.macros, |vantage| {
            self.calls_in(self.text, Home::List, Search { vantage, is_macro, is_sought })
        });
        calls.iter_mut().flat_map(|it| &mut it.tokens).for_each(|it| it.offset = None);
        calls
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
        let decl = self.file.decl(owner.index);
        let sliced = self.sliced(&decl, &rewritten.text, whole_places_of(&rewritten.text, name));
        let code = sliced.as_ref().unwrap_or(&rewritten.text);
        let body = body_of(owner, code);
        let open = OpenCode::new(Resolver::new(&self.unit, &decl, &body), None, code);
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

/// This is several times quicker than lexing.
fn may_have_macro(code: &str, is_macro: IsMacro) -> bool {
    let mut has_macro = !code.is_ascii() || code.contains('$');
    for_each_word(code, |rest, length| {
        let (word, rest) = code[code.len() - rest.len()..].split_at(length);
        has_macro = has_macro || is_macro(word, rest);
    });
    has_macro
}

/// Each call is the run of its index.
fn with_calls<'a>(code: &'a str, calls: &[Call]) -> Rewritten<'a> {
    let mut rewritten = Rewritten::new(code, "");
    for (number, call) in calls.iter().enumerate() {
        rewritten.replace(call.span.clone(), [(number, &call.tokens[..])]);
    }
    rewritten
}
