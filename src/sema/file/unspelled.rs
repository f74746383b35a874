//! The calls without a name that one declaration of a file makes, as occurrences.

use std::ops::Range;

use foldhash::HashMap;

use super::{FileClassifier, Occurrence};
use crate::sema::calls::Spelling;
use crate::sema::catalog::Decl;
use crate::sema::classify::{Access, Dispatch, Doubt, Verdict};
use crate::sema::evaluate::Resolver;
use crate::sema::implicit::{ImplicitCall, has_initializer};
use crate::sema::referent::Referent;
use crate::sema::types::{Base, Found, Type};
use crate::snapshot::Entity;
use crate::syntax::body::Body;
use crate::syntax::facts::{Kind, Span};
use crate::syntax::lex::Zone;
use crate::syntax::written::{Core, default_arguments, initializer};

impl FileClassifier<'_> {
    /// An occurrence for each of `words`, and the calls of all the file's declarations. Each body is resolved once for both.
    pub fn words_and_calls(&self, words: &[Range<usize>]) -> (Vec<Occurrence>, Vec<Occurrence>) {
        let (mut spelled, mut by_owner) = (Vec::with_capacity(words.len()), HashMap::default());
        self.visit(words, |word, code| {
            spelled.push(self.occurrence(word, code));
            if let Some(code) = code.filter(|it| it.resolver.owner.kind != Kind::Macro) {
                by_owner
                    .entry(code.resolver.owner.index)
                    .or_insert_with(|| self.calls_of(&code.resolver));
            }
        });
        let owners = self.outline.entities().filter(|it| it.kind != Kind::Macro);
        let calls = owners
            .flat_map(|it| by_owner.remove(&it.index).unwrap_or_else(|| self.implicit_calls(&it)));
        (spelled, calls.collect())
    }

    /// Those in the declaration's code and default arguments, and those that it makes by being there.
    pub fn implicit_calls(&self, owner: &Entity) -> Vec<Occurrence> {
        let decl = self.file.decl(owner.index);
        let body = self.unit.catalog.body(&decl).unwrap_or_default();
        self.calls_of(&Resolver::new(&self.unit, &decl, &body))
    }

    /// The type of a variable, a function's result or an alias that is left to `auto` or `decltype`.
    pub fn deduced_type(&self, owner: &Entity) -> Option<Type> {
        let (decl, body) = (self.file.decl(owner.index), Body::default());
        if !matches!(decl.head.written.core, Core::Auto | Core::TypeOf(_)) {
            return None;
        }
        let resolver = Resolver::new(&self.unit, &decl, &body);
        Some(match decl.kind.is_callable() {
            true => self.unit.result_in(&decl, &resolver.context),
            false => {
                let scope = self.unit.scope_of(&decl);
                resolver.type_of_found(&Found { decl: decl.clone(), scope })
            }
        })
    }

    fn calls_of(&self, resolver: &Resolver) -> Vec<Occurrence> {
        let (decl, owner) = (resolver.owner, &resolver.owner.entity);
        let name = self.table.offset(owner.name_line(), owner.name_offset.column);
        let mut calls = moved(resolver.implicit_calls(), owner.code.map_or(0, |it| it.start));
        if owner.code.is_none()
            && (has_initializer(decl) || resolver.is_variable(decl, &resolver.context))
        {
            calls.extend(self.in_initializer(decl, name).unwrap_or_default());
        } else if decl.head.parameters.iter().any(|it| it.has_default && !it.is_pack) {
            calls.extend(self.in_default_arguments(decl, name));
        }
        let occurrence = |ImplicitCall { offset, referent, operator, is_virtual }| {
            let text = operator
                .or_else(|| Some(referent.candidates().first()?.decl.name.as_str().into()))
                .unwrap_or_default();
            let mut verdict = Verdict::of(referent, Access::Call, Some(owner.kind));
            if matches!(&verdict.referent, Referent::Ambiguous(only) if only.len() == 1) {
                verdict.doubt = Some(Doubt::UnknownValue);
            }
            let dispatch = if is_virtual { Dispatch::OnAny } else { Dispatch::Static };
            let verdict = Verdict { text, dispatch, spelling: Spelling::Operator, ..verdict };
            Occurrence {
                offset: offset.unwrap_or(name) as usize,
                zone: Zone::Code,
                owner: Some(owner.clone()),
                verdict,
            }
        };
        calls.into_iter().map(occurrence).collect()
    }

    /// `name` is the offset of the variable's name.
    fn in_initializer(&self, variable: &Decl, name: u32) -> Option<Vec<ImplicitCall>> {
        let declared = self.unit.type_of(&variable.head.written, &self.unit.context_in(variable));
        // Literals call nothing for a built-in type, and a table of them may be huge.
        if !matches!(declared.base, Base::Class(_) | Base::Library(_)) {
            return None;
        }
        let tokens = &self.heads().0;
        let Span { start, end } = initializer(tokens, tokens.starting_at(name)?)?;
        let body =
            Body::of_initializer(&self.text[start as usize..end as usize], variable.dialect());
        Some(moved(Resolver::new(&self.unit, variable, &body).implicit_calls(), start))
    }

    /// `name` is the offset of the function's name.
    fn in_default_arguments(&self, function: &Decl, name: u32) -> Vec<ImplicitCall> {
        let tokens = &self.heads().0;
        let defaults = tokens
            .starting_at(name)
            .map(|word| default_arguments(tokens, word))
            .unwrap_or_default();
        let calls = |(position, Span { start, end })| {
            let body = Body::of_expression(
                &self.text[start as usize..end as usize],
                &function.head,
                function.dialect(),
            );
            moved(
                Resolver::new(&self.unit, function, &body).implicit_calls_of_default(position),
                start,
            )
        };
        defaults.into_iter().flat_map(calls).collect()
    }
}

/// With offsets in the file, for code that begins at `start`.
fn moved(calls: Vec<ImplicitCall>, start: u32) -> Vec<ImplicitCall> {
    calls
        .into_iter()
        .map(|call| ImplicitCall { offset: call.offset.map(|it| start + it), ..call })
        .collect()
}
