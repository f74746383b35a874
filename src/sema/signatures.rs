//! Whether two functions have the same parameters: by their spelling, or through aliases.

use std::hash::{BuildHasher, Hash, Hasher};

use super::catalog::Decl;
use super::types::{Base, Context, Found, Type};
use super::unit::TranslationUnit;
use crate::syntax::written::{Core, Head, WrittenType};

pub fn have_same_parameters(a: &Decl, b: &Decl) -> bool {
    a.spelling == b.spelling && have_same_head(&a.head, &b.head)
}

fn have_same_head(a: &Head, b: &Head) -> bool {
    shape(a) == shape(b) && have_same_types(a, b)
}

/// The parameters alone, by spelling, apart from qualifiers and the `const` of a copy.
pub fn have_same_types(a: &Head, b: &Head) -> bool {
    a.parameters.len() == b.parameters.len()
        && parameters(a)
            .zip(parameters(b))
            .all(|(a, b)| outside(a) == outside(b) && is_spelled_alike(a, b))
}

/// Whether the parameters' types have the same scopes too, where [`have_same_types`] lets one leave some out.
pub fn have_identical_types(a: &Decl, b: &Decl) -> bool {
    parameters(&a.head).map(|it| &it.core).eq(parameters(&b.head).map(|it| &it.core))
}

/// Heads of which [`have_same_head`] holds have the same hash.
pub fn spelling_hash(head: &Head) -> u64 {
    let mut hasher = foldhash::fast::FixedState::default().build_hasher();
    for written in parameters(head) {
        (written.pointers, written.path().map(|path| path.last())).hash(&mut hasher);
    }
    hasher.finish()
}

fn parameters(function: &Head) -> impl Iterator<Item = &WrittenType> {
    function.parameters.iter().map(|parameter| &parameter.written)
}

fn outside(it: &WrittenType) -> impl PartialEq + use<> {
    (it.reference, it.is_const && (it.reference.is_some() || it.pointers > 0))
}

fn shape(it: &Head) -> impl PartialEq + use<> {
    (it.parameters.len(), it.is_const, it.needs_temporary, it.is_open)
}

/// An alias may hide a `&` or a `const`.
pub fn may_have_same_shape(a: &Head, b: &Head) -> bool {
    let may_be_alias = |it: &WrittenType, other: &WrittenType| {
        it.reference.is_none() && matches!(it.core, Core::Named(_)) && it.core != other.core
    };
    shape(a) == shape(b)
        && parameters(a)
            .zip(parameters(b))
            .all(|(a, b)| outside(a) == outside(b) || may_be_alias(a, b) || may_be_alias(b, a))
}

fn is_spelled_alike(a: &WrittenType, b: &WrittenType) -> bool {
    a.pointers == b.pointers
        && match (&a.core, &b.core) {
            (Core::Named(a), Core::Named(b)) => {
                a.parts.iter().rev().zip(b.parts.iter().rev()).all(|(a, b)| {
                    let lists = a.arguments.iter().zip(&b.arguments);
                    a.name == b.name
                        && lists
                            .flat_map(|(a, b)| a.iter().zip(b))
                            .all(|(a, b)| is_spelled_alike(a, b))
                })
            }
            // Each may name its own parameters.
            (Core::TypeOf(_), Core::TypeOf(_)) => true,
            (a, b) => a == b,
        }
}

/// The parts in which two constrained templates with the same parameter types may differ.
pub fn constraints(decl: &Decl) -> [&str; 4] {
    let parts = &decl.parts;
    [&parts.template, &parts.written_type, &parts.parameters, &parts.requires]
        .map(|part| decl.text_of(part))
}

/// For each parameter that the two spell differently, the names in both spellings. Scopes alone make no difference,
/// since a derived class also names the types of its base.
pub fn differing_names<'a>(a: &'a Head, b: &'a Head) -> impl Iterator<Item = Vec<&'a str>> {
    let last_part = |it: &'a WrittenType| Some((it.pointers, it.path()?.parts.last()?));
    let is_alike = move |a, b| {
        is_spelled_alike(a, b) || last_part(a).is_some_and(|it| Some(it) == last_part(b))
    };
    let pairs = parameters(a)
        .zip(parameters(b))
        .filter(move |&(a, b)| outside(a) != outside(b) || !is_alike(a, b));
    pairs.map(|(a, b)| [a.names(), b.names()].concat())
}

impl TranslationUnit<'_> {
    /// Like [`have_same_parameters`], and through aliases and renamed template parameters.
    pub(super) fn have_same_signature(&self, a: &Found, b: &Found) -> bool {
        let is_constrained = a.decl.head.is_constrained || b.decl.head.is_constrained;
        let is_definition = |it: &Found| it.decl.kind.is_function_definition();
        if !may_have_same_shape(&a.decl.head, &b.decl.head)
            || is_constrained
                && is_definition(a) == is_definition(b)
                && constraints(&a.decl) != constraints(&b.decl)
        {
            return false;
        }
        let resolved =
            |it: &Found, written| self.type_of(written, &Context::of(&it.decl, it.scope.clone()));
        parameters(&a.decl.head).zip(parameters(&b.decl.head)).all(|(ours, theirs)| {
            let (our, their) = (resolved(a, ours), resolved(b, theirs));
            if outside(ours) != outside(theirs) {
                let outside = |it: &Type| {
                    (it.reference, it.is_const && (it.reference.is_some() || it.pointers > 0))
                };
                return outside(&our) == outside(&their) && our.is_same(&their) == Some(true);
            }
            // A function's type has no signature here, so an alias for any may be the one that is spelled out.
            if [&our, &their].iter().all(|it| matches!(it.base, Base::Function(_)))
                && [ours, theirs].iter().any(|it| it.core == Core::Function)
            {
                return true;
            }
            our.is_same(&their).unwrap_or_else(|| {
                let are_parameters =
                    our.is_unknown() && their.is_unknown() && our.pointers == their.pointers;
                is_spelled_alike(ours, theirs)
                    || are_parameters && is_definition(a) != is_definition(b)
            })
        })
    }
}
