//! Which declarations are one function or variable, and which methods override which.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::catalog::{Catalog, Symbol};
use super::types::{Class, Context, Found, Scope, Type};
use super::unit::{Unit, is_for_other_files};
use crate::navigate::Entity;
use crate::store::tag;
use crate::syntax::facts::{Kind, Storage, split_scope};
use crate::syntax::written::{Core, Head, Path, WrittenType};

/// Of the files that declare one name in one scope, as `main` or a test's helper may be.
const MOST_FILES: usize = 500;

pub fn have_same_parameters(a: &Symbol, b: &Symbol) -> bool {
    have_same_head(&a.head, &b.head)
}

pub fn have_same_head(a: &Head, b: &Head) -> bool {
    shape(a) == shape(b) && have_same_types(a, b)
}

/// The parameters alone, by spelling, apart from qualifiers and the `const` of a copy.
pub fn have_same_types(a: &Head, b: &Head) -> bool {
    a.parameters.len() == b.parameters.len()
        && parameters(a)
            .zip(parameters(b))
            .all(|(a, b)| outside(a) == outside(b) && is_spelled_alike(a, b))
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
fn may_have_same_shape(a: &Head, b: &Head) -> bool {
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
            (a, b) => a == b,
        }
}

fn is_definition(symbol: &Symbol) -> bool {
    symbol.kind.is_function_definition()
        || symbol.kind == Kind::GlobalVariable && !symbol.has_storage(Storage::Extern)
}

/// In C, `int f();` declares a function of any parameters.
fn is_in_c(symbol: &Symbol) -> bool {
    symbol.path().as_str().ends_with(".c")
}

/// The module that it is attached to.
fn module_of(symbol: &Symbol) -> Option<&str> {
    let module = &symbol.outline.facts.module;
    module
        .declaration
        .as_ref()
        .filter(|it| it.lines.start_line <= symbol.lines.start_line)
        .map(|it| it.name.as_str())
}

/// They are in two files, and nothing could link them.
fn are_apart(a: &Symbol, b: &Symbol, namesakes: &[Rc<Symbol>], are_members: bool) -> bool {
    let is_also = |it: &Symbol, holds: fn(&Symbol) -> bool| {
        let mut beside = namesakes.iter().filter(|other| other.file == it.file);
        beside.any(|other| holds(other) && have_same_parameters(other, it))
    };
    let is_private = |it: &Symbol| it.is_internal || is_also(it, |it| it.head.is_static);
    a.file != b.file
        && ([a, b].iter().any(|it| it.kind == Kind::Enumerator && !is_for_other_files(it))
            || !are_members && (is_private(a) || is_private(b))
            // Two files that each define it belong to different programs, or platforms.
            || is_also(a, is_definition) && is_also(b, is_definition)
            || module_of(a).zip(module_of(b)).is_some_and(|(ours, theirs)| ours != theirs))
}

/// Declared inside its class's braces.
fn is_in_class(symbol: &Symbol, scope: &Scope) -> bool {
    scope.class().is_some_and(|class| {
        class.symbol.file == symbol.file && class.symbol.lines.contains(symbol.lines)
    })
}

impl Unit<'_> {
    /// Like [`have_same_parameters`], and through aliases and renamed template parameters.
    pub(super) fn have_same_signature(&self, a: &Found, b: &Found) -> bool {
        let is_constrained = a.symbol.head.is_constrained || b.symbol.head.is_constrained;
        let is_definition = |it: &Found| it.symbol.kind.is_function_definition();
        if !may_have_same_shape(&a.symbol.head, &b.symbol.head)
            || is_constrained
                && is_definition(a) == is_definition(b)
                && a.symbol.signature != b.symbol.signature
        {
            return false;
        }
        let resolved =
            |it: &Found, written| self.type_of(written, &Context::of(&it.symbol, it.scope.clone()));
        parameters(&a.symbol.head).zip(parameters(&b.symbol.head)).all(|(ours, theirs)| {
            let (our, their) = (resolved(a, ours), resolved(b, theirs));
            if outside(ours) != outside(theirs) {
                let outside = |it: &Type| {
                    (it.reference, it.is_const && (it.reference.is_some() || it.pointers > 0))
                };
                return outside(&our) == outside(&their) && our.is_same(&their) == Some(true);
            }
            our.is_same(&their).unwrap_or_else(|| {
                let are_parameters =
                    our.is_unknown() && their.is_unknown() && our.pointers == their.pointers;
                is_spelled_alike(ours, theirs)
                    || are_parameters && is_definition(a) != is_definition(b)
            })
        })
    }

    fn found(&self, symbol: &Rc<Symbol>) -> Found {
        Found { symbol: symbol.clone(), scope: self.scope_of(symbol) }
    }

    /// The virtual methods of its class's bases that `method` overrides, nearest first.
    pub fn overridden(&self, method: &Rc<Symbol>) -> Vec<Rc<Symbol>> {
        let method = self.found(method);
        let Some(class) = method.scope.class() else { return Vec::new() };
        let bases = self.ancestry(class).into_iter().skip(1);
        let found: Vec<_> =
            bases.filter_map(|(_, base)| Some((self.counterpart(&base, &method)?, base))).collect();
        // Being virtual is inherited.
        let is_virtual = |base: &Rc<Class>| {
            let declares_it = |class: &Class| {
                found.iter().any(|(it, own)| it.head.is_virtual && own.symbol.is(&class.symbol))
            };
            self.ancestry(base).iter().any(|(_, it)| declares_it(it))
        };
        found.iter().filter(|(_, base)| is_virtual(base)).map(|(it, _)| it.clone()).collect()
    }

    /// The method of `class` itself that would override `method`, or be overridden by it.
    fn counterpart(&self, class: &Rc<Class>, method: &Found) -> Option<Rc<Symbol>> {
        let is_destructor = method.symbol.name.starts_with('~');
        let name = if is_destructor {
            format!("~{}", class.symbol.name)
        } else {
            method.symbol.name.clone()
        };
        self.own_members(class, &name).into_iter().find(|symbol| {
            let own = Found { symbol: symbol.clone(), scope: Scope::Class(class.clone()) };
            symbol.kind.is_callable() && self.have_same_signature(&own, method)
        })
    }

    /// Every declaration and definition of what `symbol` declares, itself included.
    /// This is the unit of `symbol`.
    pub fn declarations_of(&self, symbol: &Rc<Symbol>) -> Vec<Rc<Symbol>> {
        if symbol.kind == Kind::Test || !symbol.kind.is_callable() && !symbol.kind.is_data() {
            return vec![symbol.clone()];
        }
        let own = self.found(symbol);
        let full = own.scope.name();
        let shorter = shorter_spellings(full).filter(|_| own.scope.class().is_some());
        let namesakes = self.catalog.namesakes(symbol, shorter.chain([full.into()]));
        let is_member = own.scope.class().is_some();
        let is_same = |other: &&Rc<Symbol>| {
            let is_old_style = is_in_c(symbol) && other.head.parameters.is_empty()
                || is_in_c(other) && symbol.head.parameters.is_empty();
            if other.is(symbol)
                || !is_old_style && !may_have_same_shape(&other.head, &symbol.head)
                || are_apart(symbol, other, &namesakes, is_member)
            {
                return false;
            }
            let elsewhere = (other.file != symbol.file).then(|| Unit::of(self.catalog, other));
            let other_unit = elsewhere.as_ref().unwrap_or(self);
            let other = other_unit.found(other);
            let is_same_scope = match (own.scope.class(), other.scope.class()) {
                (Some(a), Some(b))
                    if is_in_class(symbol, &own.scope)
                        && is_in_class(&other.symbol, &other.scope) =>
                {
                    a.symbol.is(&b.symbol)
                }
                (Some(a), Some(b)) => a.name == b.name && a.symbol.file == b.symbol.file,
                _ => own.scope.name() == other.scope.name(),
            };
            // The file with the definition sees both.
            let judge = if other_unit.sees(symbol.file) { other_unit } else { self };
            is_same_scope && (is_old_style || judge.have_same_signature(&own, &other))
        };
        namesakes.iter().filter(is_same).chain([symbol]).cloned().collect()
    }

    /// The definition of a class that `symbol` only declares, if there is just one.
    pub fn class_declared_by(&self, symbol: &Rc<Symbol>) -> Option<Rc<Symbol>> {
        let named = WrittenType::of(Core::Named(Path::word(&symbol.name)));
        Some(self.type_of(&named, &Context::at(self.scope_of(symbol))).class()?.symbol.clone())
    }
}

/// The class or namespace that it belongs to, if it lies in the braces of that.
fn enclosing(symbol: &Entity) -> Option<Entity> {
    let (outer, name) = split_scope(symbol.container());
    let of_name = tag(name);
    symbol.outline.tagged(|it| it.name == of_name).find(|it| {
        (it.kind == Kind::Namespace || it.kind.is_class())
            && (it.name == name && it.container() == outer && it.lines.contains(symbol.lines))
    })
}

fn lies_in_a_class(symbol: &Entity) -> bool {
    enclosing(symbol).is_some_and(|it| it.kind.is_class())
}

/// The other ways in which a member's definition may spell its class: only the end, under
/// `using namespace`, or without an inline namespace.
fn shorter_spellings(class: &str) -> impl Iterator<Item = String> {
    let parts: Vec<&str> = class.split("::").collect();
    (1..parts.len()).flat_map(move |at| {
        [parts[at..].join("::"), [&parts[..at - 1], &parts[at..]].concat().join("::")]
    })
}

impl Catalog<'_> {
    /// Those in its own scope and in `others` that are a function if `symbol` is, and otherwise data.
    fn namesakes(&self, symbol: &Symbol, others: impl Iterator<Item = String>) -> Vec<Rc<Symbol>> {
        let scopes: BTreeSet<String> = others.chain([symbol.container().into()]).collect();
        let is_alike = |_, kind: Kind| match symbol.kind.is_callable() {
            true => kind.is_callable() && kind != Kind::Test,
            false => kind.is_data(),
        };
        let in_scope =
            |scope: &String| self.declared(Some(scope), &symbol.name, MOST_FILES, is_alike);
        scopes.iter().flat_map(in_scope).collect()
    }

    /// False if [`Unit::declarations_of`] could find none but settled ones. This spares following
    /// the includes, of which a file in a large tree reaches thousands.
    pub fn may_have_more_declarations(
        &self,
        symbol: &Symbol,
        is_settled: impl Fn(&Entity) -> bool,
    ) -> bool {
        let is_member = lies_in_a_class(symbol);
        // Only another arm of an `#if` can declare these again.
        let is_local =
            symbol.kind == Kind::Enumerator || is_member && symbol.kind.is_function_definition();
        if symbol.kind == Kind::Test {
            return false;
        } else if !is_local && !self.is_spelled_in_full(symbol) {
            return true;
        }
        let namesakes = self.namesakes(symbol, shorter_spellings(symbol.container()));
        namesakes.iter().any(|other| {
            let is_of_another_type =
                || other.file != symbol.file && (is_local || is_member && lies_in_a_class(other));
            (may_have_same_shape(&other.head, &symbol.head) || is_in_c(symbol) || is_in_c(other))
                && !is_settled(other)
                && !is_of_another_type()
                && !are_apart(symbol, other, &namesakes, is_member)
        })
    }

    /// Its scope is known without a lookup: the braces around it spell that, or it is a nested
    /// class that is declared by that very name.
    fn is_spelled_in_full(&self, symbol: &Entity) -> bool {
        let is_announced = || {
            let announces = |_, kind: Kind| kind.is_forward_declaration();
            !self.declared(Some(symbol.container()), &symbol.name, 1, announces).is_empty()
        };
        symbol.container().is_empty()
            || match enclosing(symbol) {
                Some(it) => it.kind == Kind::Namespace || self.is_spelled_in_full(&it),
                None => symbol.kind.is_class() && is_announced(),
            }
    }

    /// Its definition, or `symbol` itself if it has none, or several as for different platforms.
    pub fn definition_of(&self, symbol: &Rc<Symbol>) -> Rc<Symbol> {
        if symbol.kind.is_function_definition() || !symbol.kind.is_callable() {
            return symbol.clone();
        }
        let mut definitions = Unit::of(self, symbol).declarations_of(symbol);
        definitions.retain(|it| it.kind.is_function_definition());
        if definitions.len() == 1 { definitions.remove(0) } else { symbol.clone() }
    }
}
