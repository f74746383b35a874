//! The types of the expressions in one body.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use super::bodies::statements_of;
use super::calls::Evaluation;
use super::catalog::Decl;
use super::library::LibraryFamily;
use super::lookup::Query;
use super::referent::Referent;
use super::types::{Base, Class, Context, Found, MOST_ARMS, Meaning, Naming, Scope, Type};
use super::unit::TranslationUnit;
use crate::base::memo::Memo;
use crate::syntax::body::{Body, Destination, Expression, Id};
use crate::syntax::facts::{Kind, Storage};
use crate::syntax::written::{Core, Path, Primitive};

/// Expressions within expressions, and `auto` from `auto`, are followed this deep.
const DEEPEST: u32 = 100;
/// What a macro or another variable's value counts as.
const DEPTH_OF_A_BODY: u32 = 12;

/// A chain of `operator->` is followed this far.
pub(super) const MOST_ARROWS: usize = 4;

pub struct Resolver<'a> {
    pub(super) unit: &'a TranslationUnit<'a>,
    pub(super) body: &'a Body,
    pub(super) owner: &'a Decl,
    pub(super) context: Context<'a>,
    outcomes: Vec<OnceCell<Evaluation>>,
    /// For each of the body's macro uses, the locals that it declares.
    pub(super) macro_locals: Vec<OnceCell<Vec<(String, Type)>>>,
    /// The constructor of each list, which every item asks for.
    pub(super) lists: Memo<Id, Referent>,
    /// The arguments that `args...` passes on, where the body is read for one call of it.
    pub(super) pack: Option<Vec<Type>>,
    depth: Cell<u32>,
}

impl<'a> Resolver<'a> {
    /// `body` is the code of `owner`.
    pub fn new(unit: &'a TranslationUnit<'a>, owner: &'a Decl, body: &'a Body) -> Self {
        Self::in_context(unit, owner, body, unit.context_in(owner))
    }

    /// `context` is that of the head of `owner`, perhaps with template arguments.
    pub(super) fn in_context(
        unit: &'a TranslationUnit<'a>,
        owner: &'a Decl,
        body: &'a Body,
        context: Context<'a>,
    ) -> Self {
        Self::within(unit, owner, body, Context { locals: Some(&body.names), ..context }, 0)
    }

    fn within(
        unit: &'a TranslationUnit<'a>,
        owner: &'a Decl,
        body: &'a Body,
        context: Context<'a>,
        depth: u32,
    ) -> Self {
        let outcomes = body.expressions.iter().map(|_| OnceCell::new()).collect();
        let macro_locals = vec![OnceCell::new(); body.macros.len()];
        Self {
            unit,
            body,
            owner,
            context,
            outcomes,
            macro_locals,
            lists: Memo::default(),
            pack: None,
            depth: depth.into(),
        }
    }

    /// Answers about other code, such as a macro's, as if it stood at `context`.
    pub(super) fn inside<T: Default>(
        &self,
        body: &Body,
        context: &Context,
        question: impl FnOnce(&Resolver) -> T,
    ) -> T {
        let depth = self.depth.get() + DEPTH_OF_A_BODY;
        if depth > DEEPEST {
            T::default()
        } else {
            question(&Resolver::within(self.unit, self.owner, body, context.clone(), depth))
        }
    }

    pub(super) fn this_class(&self) -> Option<&Rc<Class>> {
        self.context.fixture.as_ref().or(self.context.scope.class())
    }

    pub(super) fn this(&self) -> Type {
        let base = self.this_class().cloned().map_or(Base::Unknown, Base::Class);
        Type::from(base).within(self.owner.head.is_const)
    }

    pub(super) fn outcome(&self, id: Id) -> Cow<'_, Evaluation> {
        if let Some(known) = self.outcomes[id].get() {
            return Cow::Borrowed(known);
        }
        let depth = self.depth.get();
        if depth >= DEEPEST {
            return Cow::default();
        }
        self.depth.set(depth + 1);
        let outcome = self.evaluate(id);
        self.depth.set(depth);
        Cow::Borrowed(self.outcomes[id].get_or_init(|| outcome))
    }

    pub(super) fn type_of(&self, id: Id) -> Type {
        self.outcome(id).result.clone()
    }

    fn evaluate(&self, id: Id) -> Evaluation {
        let result = match &self.body.expressions[id] {
            Expression::Call { callee, arguments } => return self.call(*callee, arguments),
            Expression::Operator { symbol, operands } => return self.operator(symbol, operands),
            Expression::Initialize { subject, arguments } => {
                return self.initialize(id, *subject, arguments);
            }
            Expression::Suffixed { suffix, literal } => return self.suffixed(suffix, *literal),
            Expression::List(items) => {
                Base::List(self.arguments(items, None, None).types.into()).into()
            }
            Expression::Designator { path, outer } => {
                let object = self.designated_object(id, *outer);
                match path {
                    Some(path) => self.value(&self.member(&object, path)),
                    None => object.pointee().unwrap_or_default(),
                }
            }
            Expression::Delete(_) => Primitive::Void.into(),
            Expression::Construct { written, arguments, is_new } => {
                let made = self.unit.type_of(written, &self.context_at(id));
                let outcome = self.build(id, made, arguments);
                return if *is_new {
                    Evaluation { result: outcome.result.pointer(), ..outcome }
                } else {
                    outcome
                };
            }
            Expression::Name { path, at } => self.name(path, *at),
            Expression::Member { object, is_arrow, path } => {
                let object = self.receiver(*object, *is_arrow);
                let value = self.value(&self.member(&object, path));
                value.within(object.is_const)
            }
            Expression::Local(local) => self.local(*local),
            Expression::This => self.this().pointer(),
            Expression::Typed(written) => {
                self.unit.type_of(written, &self.context_at(id)).temporary(
                    written.reference != Some(crate::syntax::written::ReferenceKind::Lvalue),
                )
            }
            Expression::Zero => Base::Zero.into(),
            Expression::Null => Base::Null.into(),
            Expression::Lambda(signature) => Type::from(Base::Function(
                self.unit.expanded(signature, &self.context_at(id)).into(),
            ))
            .temporary(true),
            Expression::Either(a, b) => either(self.type_of(*a), self.type_of(*b)),
            Expression::ElementOf(range) => self.element(&self.type_of(*range)),
            Expression::Binding { whole, position } => {
                self.binding(&self.type_of(*whole), *position)
            }
            Expression::Several | Expression::Unknown => Type::default(),
        };
        result.into()
    }

    /// Where an expression stands, which decides the local types in reach.
    pub(super) fn context_at(&self, id: Id) -> Context<'a> {
        Context { token: Some(self.body.token_at(self.body.offsets[id])), ..self.context.clone() }
    }

    /// What a name at a token of the body stands for.
    pub(super) fn meaning(&self, path: &Path, at: usize) -> Meaning {
        self.unit.meaning(path, &Context { token: Some(at), ..self.context.clone() }, false)
    }

    pub(super) fn local(&self, index: usize) -> Type {
        let rivals =
            std::iter::successors(self.body.locals[index].rival, |&it| self.body.locals[it].rival);
        rivals
            .take(MOST_ARMS)
            .map(|rival| self.declared_type(rival))
            .fold(self.declared_type(index), Type::or_else)
    }

    fn declared_type(&self, index: usize) -> Type {
        let local = &self.body.locals[index];
        let (Core::Auto, Some(value)) = (&local.written.core, local.value) else {
            return self.unit.type_of(&local.written, &self.context);
        };
        let value = match self.type_of(value) {
            Type { base: Base::Zero, .. } => Primitive::Int.into(),
            value if local.written.reference.is_some() => value.temporary(false),
            value => value.copied(),
        };
        let is_const =
            value.is_const || local.written.is_const && value.pointers == local.written.pointers;
        Type { is_const, ..value }
    }

    fn name(&self, path: &Path, at: usize) -> Type {
        if let Some(local) = self.macro_local(path, at) {
            return local;
        }
        match self.meaning(path, at) {
            Meaning::Type(named, _) if matches!(named.base, Base::Null) => named,
            Meaning::Type(_, _) if !path.is_qualified() => {
                self.macro_value(path.last()).unwrap_or_default()
            }
            Meaning::Type(_, _) => Type::default(),
            meaning => {
                let follows_this = |it: &Decl| {
                    it.kind == Kind::Field
                        && !it.head.is_static
                        && !it.has_storage(Storage::Mutable)
                };
                let is_own_field = matches!(&meaning, Meaning::Values { found, .. } if follows_this(&found[0].decl));
                self.value(&meaning).within(is_own_field && self.owner.head.is_const)
            }
        }
    }

    /// Whether the body may be in a class, or have a base, that lookup does not see.
    pub fn has_hidden_scope(&self) -> bool {
        let is_made_by_macro = self.owner.kind == Kind::Macro
            || self.unit.dialect().macros.looks_like_macro(&self.owner.name);
        is_made_by_macro
            || match self.this_class() {
                Some(class) => self.unit.foreign_bases(class).iter().any(Type::is_unknown),
                None => !self.owner.head.bases.is_empty(),
            }
    }

    /// The type of an expression that is not part of this body.
    pub(super) fn value_of(&self, expression: &str, context: &Context) -> Option<Type> {
        let body = statements_of(
            &format!("auto _ = {}", expression.trim_start().trim_start_matches('=')),
            &self.unit.outline,
        );
        let value = body.value()?;
        Some(self.inside(&body, context, |inner| inner.type_of(value)))
    }

    /// The type of a variable, a field, an enumerator or a function.
    pub(super) fn value(&self, meaning: &Meaning) -> Type {
        match meaning {
            Meaning::Values { found, .. } => {
                // Data that one file declares twice is in the arms of an `#if`.
                let is_rival = |it: &&Found| {
                    it.decl.kind.is_data()
                        && it.decl.kind == found[0].decl.kind
                        && it.decl.file == found[0].decl.file
                };
                found[1..]
                    .iter()
                    .filter(is_rival)
                    .map(|it| self.type_of_found(it))
                    .fold(self.type_of_found(&found[0]), Type::or_else)
            }
            Meaning::Type(known, _) => known.clone(),
            Meaning::Namespace(_) => Type::default(),
        }
    }

    pub(super) fn type_of_found(&self, Found { decl, scope }: &Found) -> Type {
        let context = Context::of(decl, scope.clone());
        match decl.kind {
            Kind::Enumerator => Type::from(
                self.unit.enum_of(decl).map_or(Base::Primitive(Primitive::Int), Base::Enum),
            )
            .temporary(true),
            kind if kind.is_callable() && !self.is_variable(decl, &context) => {
                let parameters = decl.head.parameters.iter().map(|it| &it.written);
                let signature = [&decl.head.written].into_iter().chain(parameters);
                Base::Function(signature.map(|it| self.unit.type_of(it, &context)).collect()).into()
            }
            // The members of `union {…} name;` are indexed as those of the class around it.
            Kind::Field
                if let Some(class) = scope.class().filter(|_| is_of_unnamed_class(decl)) =>
            {
                Type::from(Base::Class(class.clone())).with_pointers(decl.head.written.pointers)
            }
            _ if decl.head.written.core == Core::Auto => {
                let code = self.unit.catalog.code(decl);
                code.and_then(|code| self.value_of(&code, &context))
                    .unwrap_or_default()
                    .temporary(false)
            }
            _ => self.unit.type_of(&decl.head.written, &context),
        }
    }

    /// `Logger log(sink);` is indexed as a function, since only lookup shows that `sink` is no type.
    pub(super) fn is_variable(&self, function: &Decl, context: &Context) -> bool {
        let first = function.head.parameters.first().filter(|it| it.name.is_none());
        let path = first.and_then(|it| it.written.path());
        function.kind == Kind::FunctionDeclaration
            && path.is_some_and(|path| {
                matches!(self.unit.meaning(path, context, false), Meaning::Values { .. })
            })
    }

    /// The object whose member is meant, after any `operator->`.
    pub(super) fn receiver(&self, object: Id, is_arrow: bool) -> Type {
        let mut object = self.type_of(object);
        if !is_arrow {
            // An array of objects looks like a pointer.
            return if object.pointers == 0 { object } else { Type::default() };
        }
        for _ in 0..MOST_ARROWS {
            match object.pointers {
                0 => object = self.call_on(&object, "operator->"),
                1 => return object.pointee().unwrap_or_default(),
                _ => break,
            }
        }
        Type::default()
    }

    /// For a library's type, the meaning is the member's type or result.
    pub(super) fn member(&self, object: &Type, path: &Path) -> Meaning {
        if let Some(library) = object.library() {
            return Meaning::Type(library.member(path.last(), object.is_const), Naming::NotFound);
        }
        if let (Base::Local(class), 0) = (&object.base, object.pointers) {
            return self.member_of_local(class, path);
        }
        let Some(class) = object.class() else { return Meaning::unknown() };
        if path.is_qualified() {
            let context = Context { fixture: Some(class.clone()), ..self.context.clone() };
            return self.unit.meaning(path, &context, false);
        }
        self.unit.in_class(class, Query::value(path.last())).unwrap_or_else(|| {
            let bases = self.unit.foreign_bases(class);
            let inherited = bases
                .iter()
                .find_map(|base| Some(base.library()?.member(path.last(), object.is_const)));
            Meaning::Type(inherited.unwrap_or_default(), Naming::NotFound)
        })
    }

    /// What a range-for takes from it.
    fn element(&self, range: &Type) -> Type {
        range.pointee().unwrap_or_else(|| {
            let iterator = self.call_on(range, "begin");
            iterator.pointee().unwrap_or_else(|| self.call_on(&iterator, "operator*"))
        })
    }

    fn binding(&self, whole: &Type, position: usize) -> Type {
        let part = match (whole.library(), whole.class()) {
            (Some(library), _) if library.family() == Some(LibraryFamily::Tuple) => {
                Some(library.argument(position))
            }
            (_, Some(class)) => self.field_at(class, position),
            _ => None,
        };
        part.unwrap_or_default().within(whole.is_const)
    }

    fn field_at(&self, class: &Rc<Class>, position: usize) -> Option<Type> {
        let decl = self.unit.fields(class).into_iter().nth(position)?;
        Some(self.type_of_found(&Found { decl, scope: Scope::Class(class.clone()) }))
    }
}

impl TranslationUnit<'_> {
    /// Where the parameters and the code of `decl` stand.
    pub(super) fn context_in<'d>(&self, decl: &'d Decl) -> Context<'d> {
        let scope = self.befriender(decl).map_or_else(|| self.scope_of(decl), Scope::Class);
        let own_class = decl.made_beside().find(|it| it.kind.is_class());
        let scope = own_class.map_or(scope, |it| Scope::Namespace(it.qualified_name().into()));
        let fixture = if decl.kind == Kind::Test { self.fixture_of(decl) } else { None };
        Context { fixture, ..Context::of(decl, scope) }
    }

    /// `decltype(expression)`
    pub(super) fn type_of_expression(&self, expression: &str, context: &Context) -> Type {
        let Some(owner) = context.owner else { return Type::default() };
        self.allowance.in_other_body(|| {
            let body = Body::of_expression(expression, &owner.head, owner.dialect());
            let resolver = Resolver::in_context(self, owner, &body, context.clone());
            body.value().map(|value| resolver.type_of(value)).unwrap_or_default()
        })
    }

    /// What the first `return` of a function gives.
    pub(super) fn type_returned(&self, function: &Rc<Decl>, context: &Context) -> Type {
        self.allowance
            .in_other_body(|| {
                let definition = self.catalog.definition_of(function);
                let body = self.catalog.body(&definition)?;
                let results = body.targets.iter().filter(|it| *it.1 == Destination::Result);
                let first = results.map(|(&id, _)| id).min_by_key(|&id| body.offsets[id])?;
                let returned =
                    Resolver::in_context(self, &definition, &body, context.clone()).type_of(first);
                let returned = if function.head.written.reference.is_some() {
                    returned
                } else {
                    returned.copied()
                };
                Some(Type { reference: None, ..returned })
            })
            .unwrap_or_default()
    }
}

fn is_of_unnamed_class(field: &Decl) -> bool {
    let first_word =
        field.data.as_ref().and_then(|data| data.type_text.split([' ', '*', '[']).next());
    field.head.written.core == Core::Unknown && matches!(first_word, Some("union" | "struct"))
}

fn either(a: Type, b: Type) -> Type {
    match (&a.base, &b.base) {
        (Base::Null | Base::Zero, _) => b,
        (_, Base::Null | Base::Zero) => a,
        _ if a.is_same(&b) == Some(true) => Type { is_const: a.is_const || b.is_const, ..a },
        (Base::Primitive(x), Base::Primitive(y)) if a.pointers + b.pointers == 0 => {
            (*x).max(*y).into()
        }
        (Base::Class(_), Base::Primitive(_)) if a.pointers == 0 && b.pointers > 0 => a,
        (Base::Primitive(_), Base::Class(_)) if b.pointers == 0 && a.pointers > 0 => b,
        _ => Type::default(),
    }
}
