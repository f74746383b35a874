//! What a call, an operator, a construction or an access refers to.

use std::rc::Rc;

use super::evaluate::Resolver;
use super::lookup::Query;
use super::overload::{CallArguments, OverloadChoice};
use super::types::{Base, Class, Found, Meaning, Type};
use crate::syntax::body::{Expression, Id};
use crate::syntax::facts::Kind;
use crate::syntax::written::Path;

const MOST_NAMESAKE_FILES: usize = 8;

#[derive(Clone, Default)]
pub enum Callee {
    Resolved(Found),
    Ambiguous(Vec<Found>),
    /// A constructor that `make_unique` or the like calls in turn.
    Forwarded(Found),
    /// Any member of that name might be meant.
    UnknownReceiver,
    /// Not in the project: in a library, made by a macro, or behind a pointer.
    Outside,
    /// A cast, a macro, a built-in operator, or a class with no constructor to call.
    #[default]
    Nothing,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    Qualified,
    ThroughThis,
    Member,
    Plain,
    Operator,
}

/// An expression's type, and what it calls.
#[derive(Clone, Default)]
pub struct Evaluation {
    pub result: Type,
    pub callee: Callee,
}

impl From<Type> for Evaluation {
    fn from(result: Type) -> Self {
        Self { result, callee: Callee::Nothing }
    }
}

impl From<Callee> for Evaluation {
    fn from(callee: Callee) -> Self {
        Self { result: Type::default(), callee }
    }
}

impl Resolver<'_> {
    pub fn callee(&self, call: Id) -> Callee {
        self.outcome(call).callee
    }

    /// The data or the functions that a name or a member stands for.
    pub fn referent(&self, id: Id) -> Callee {
        let meaning = match &self.body.expressions[id] {
            Expression::Name { path, at } if self.macro_local(path, *at).is_some() => {
                return Callee::Nothing;
            }
            Expression::Call { callee, .. } => return self.referent(*callee),
            Expression::Name { path, at } => match self.meaning(path, *at) {
                Meaning::Type(named) if named.is_unknown() && path.is_qualified() => {
                    return Callee::UnknownReceiver;
                }
                Meaning::Type(named)
                    if named.library().is_some() && self.unit.macros(path.last()).is_empty() =>
                {
                    return Callee::Outside;
                }
                Meaning::Type(_) => return Callee::Nothing,
                meaning => meaning,
            },
            Expression::Member { object, is_arrow, path } => {
                let object = self.receiver(*object, *is_arrow);
                match self.member(&object, path) {
                    Meaning::Type(_) => return self.missing_member(&object),
                    meaning => meaning,
                }
            }
            _ => return Callee::Nothing,
        };
        let Meaning::Values { found, is_doubtful } = meaning else { return Callee::Nothing };
        let is_one =
            |it: &Found| it.decl.kind.is_data() && it.scope.name() == found[0].scope.name();
        match found.len() == 1 || found.iter().all(is_one) {
            true if !is_doubtful => Callee::Resolved(found[0].clone()),
            _ => Callee::Ambiguous(found),
        }
    }

    pub fn spelling(&self, id: Id) -> Spelling {
        match &self.body.expressions[id] {
            Expression::Call { callee, .. } => self.spelling(*callee),
            Expression::Name { path, .. } | Expression::Member { path, .. }
                if path.is_qualified() =>
            {
                Spelling::Qualified
            }
            Expression::Member { object, .. }
                if matches!(self.body.expressions[*object], Expression::This) =>
            {
                Spelling::ThroughThis
            }
            Expression::Member { .. } => Spelling::Member,
            Expression::Operator { .. } => Spelling::Operator,
            _ => Spelling::Plain,
        }
    }

    /// Nothing if a pack or a macro hides it.
    pub fn argument_count(&self, call: Id) -> Option<usize> {
        let Expression::Call { arguments, .. } = &self.body.expressions[call] else { return None };
        (!self.is_open(arguments)).then_some(arguments.len())
    }

    /// The class of the object that a method is called on.
    pub fn receiver_class(&self, call: Id) -> Option<Rc<Class>> {
        let object = match &self.body.expressions[call] {
            Expression::Call { callee, .. } => match &self.body.expressions[*callee] {
                Expression::Member { object, is_arrow, .. } => self.receiver(*object, *is_arrow),
                Expression::Name { .. } => self.this(),
                _ => self.type_of(*callee),
            },
            Expression::Operator { operands, .. } => self.type_of(operands[0]),
            _ => return None,
        };
        object.class().cloned()
    }

    /// Whether a method is called on a local that is neither a pointer nor a reference.
    pub fn is_on_value(&self, call: Id) -> bool {
        let expressions = &self.body.expressions;
        let Expression::Call { callee, .. } = expressions[call] else { return false };
        let Expression::Member { object, is_arrow: false, .. } = expressions[callee] else {
            return false;
        };
        let Expression::Local(local) = expressions[object] else { return false };
        let local = &self.body.locals[local];
        local.written.reference.is_none() && local.value.is_none()
    }

    fn is_open(&self, arguments: &[Id]) -> bool {
        arguments.iter().any(|&id| matches!(self.body.expressions[id], Expression::Several))
    }

    pub(super) fn arguments(
        &self,
        ids: &[Id],
        path: Option<&Path>,
        object: Option<Type>,
    ) -> CallArguments {
        let written = path.and_then(|path| path.parts.last()?.arguments.as_deref());
        CallArguments {
            types: ids.iter().map(|&id| self.type_of(id)).collect(),
            is_open: self.is_open(ids),
            template: self.unit.types_of(written, &self.context),
            object,
        }
    }

    pub(super) fn call(&self, callee: Id, ids: &[Id]) -> Evaluation {
        match &self.body.expressions[callee] {
            Expression::Name { path, at } if self.macro_local(path, *at).is_none() => {
                self.call_by_name(callee, path, self.meaning(path, *at), ids)
            }
            Expression::Member { object, is_arrow, path } => {
                let object = self.receiver(*object, *is_arrow);
                match self.member(&object, path) {
                    Meaning::Values { found, .. } if found[0].decl.kind.is_data() => {
                        self.call_object(callee, ids)
                    }
                    Meaning::Values { found, .. } => {
                        self.choose(found, &self.arguments(ids, Some(path), Some(object)))
                    }
                    meaning => Evaluation {
                        result: self.value(&meaning),
                        callee: self.missing_member(&object),
                    },
                }
            }
            _ => self.call_object(callee, ids),
        }
    }

    fn missing_member(&self, object: &Type) -> Callee {
        let has_unknown_base = |class| self.unit.foreign_bases(class).iter().any(Type::is_unknown);
        if object.is_unknown()
            || object.library().is_some_and(|it| self.may_macro_declare(&it.name))
            || object.class().is_some_and(has_unknown_base)
        {
            Callee::UnknownReceiver
        } else {
            Callee::Outside
        }
    }

    fn call_by_name(&self, callee: Id, path: &Path, meaning: Meaning, ids: &[Id]) -> Evaluation {
        let name = path.last();
        let is_macro =
            || !path.is_qualified() && self.unit.macros(name).iter().any(|it| it.head.is_open);
        let arguments = || self.arguments(ids, Some(path), self.this_class().map(|_| self.this()));
        let associated = |arguments: &CallArguments| {
            if path.is_qualified() { Vec::new() } else { self.associated(name, &arguments.types) }
        };
        let (mut found, is_doubtful) = match meaning {
            Meaning::Values { found, .. } if found[0].decl.kind.is_data() && is_macro() => {
                return Evaluation::default();
            }
            Meaning::Values { found, .. } if found[0].decl.kind.is_data() => {
                return self.call_object(callee, ids);
            }
            Meaning::Values { found, is_doubtful } => (found, is_doubtful),
            Meaning::Type(named) if named.is_unknown() && path.is_qualified() => {
                return Callee::UnknownReceiver.into();
            }
            Meaning::Type(Type { base: Base::Library(library), .. }) => {
                if is_macro() || self.unit.dialect().macros.looks_like_macro(name) {
                    return Evaluation::default();
                }
                let arguments = arguments();
                return match (name, self.unit.overload(associated(&arguments), &arguments)) {
                    ("make_unique" | "make_shared", _) if library.argument(0).class().is_some() => {
                        let callee = match self.construct(library.argument(0), ids).callee {
                            Callee::Resolved(constructor) => Callee::Forwarded(constructor),
                            _ => Callee::Outside,
                        };
                        Evaluation { result: library.call(&arguments.types), callee }
                    }
                    (_, OverloadChoice::Several { is_viable: false, .. }) => Evaluation {
                        result: library.call(&arguments.types),
                        callee: Callee::Outside,
                    },
                    (_, choice) => self.chosen(choice, &arguments),
                };
            }
            Meaning::Type(named) => return self.construct(named, ids),
            Meaning::Namespace(_) => return Evaluation::default(),
        };
        if is_doubtful && is_macro() {
            return Evaluation::default();
        }
        let arguments = arguments();
        if found[0].scope.class().is_none() {
            found.extend(associated(&arguments));
            self.drop_later(&mut found);
        }
        let outcome = self.choose(found, &arguments);
        match outcome.callee {
            Callee::Resolved(free)
                if !path.is_qualified()
                    && free.scope.class().is_none()
                    && let Some(rivals) = self.unseen_rivals(&free, &arguments) =>
            {
                Evaluation { callee: Callee::Ambiguous([vec![free], rivals].concat()), ..outcome }
            }
            // An `#if` may choose the macro.
            Callee::Resolved(only) if is_doubtful || is_macro() => {
                Callee::Ambiguous(vec![only]).into()
            }
            _ => outcome,
        }
    }

    /// What else a plain call of `free` may mean, if anything: a member of a library's base class,
    /// or in a template the functions that its arguments will bring.
    fn unseen_rivals(&self, free: &Found, arguments: &CallArguments) -> Option<Vec<Found>> {
        let class = self.this_class();
        let is_template = !self.owner.head.template.is_empty()
            || class.is_some_and(|it| !it.decl.head.template.is_empty());
        if is_template && arguments.types.iter().any(Type::is_unknown) {
            let is_function = |_, kind: Kind| kind.without_body() == Kind::FunctionDeclaration;
            let mut namesakes =
                self.unit.catalog.declared(None, &free.decl.name, MOST_NAMESAKE_FILES, is_function);
            namesakes.retain(|it| {
                it.container() != free.decl.container() && it.head.takes(arguments.types.len())
            });
            let rivals: Vec<_> = namesakes
                .into_iter()
                .map(|decl| Found { scope: self.unit.scope_of(&decl), decl })
                .filter(|it| it.scope.class().is_none())
                .collect();
            if !rivals.is_empty() {
                return Some(rivals);
            }
        }
        let is_later = free.decl.file == self.owner.file
            && free.decl.lines.start_line > self.owner.lines.end_line;
        let may_have_it = |base: &Type| {
            base.library().is_some_and(|it| is_later || it.is_known() && arguments.types.is_empty())
        };
        self.unit.foreign_bases(class?).iter().any(may_have_it).then(Vec::new)
    }

    /// Outside templates, an overload further down the file is not yet declared.
    fn drop_later(&self, found: &mut Vec<Found>) {
        let is_earlier = |it: &Found| {
            it.decl.file != self.owner.file
                || it.decl.lines.start_line <= self.owner.lines.start_line
        };
        if self.owner.head.template.is_empty()
            && self.this_class().is_none()
            && self.owner.kind != Kind::Macro
            && found.iter().any(is_earlier)
        {
            found.retain(is_earlier);
        }
    }

    /// Argument-dependent lookup.
    pub(super) fn associated(&self, name: &str, arguments: &[Type]) -> Vec<Found> {
        let mut namespaces: Vec<String> = Vec::new();
        for argument in arguments {
            let scopes = match &argument.base {
                Base::Class(class) => {
                    self.unit.ancestry(class).into_iter().map(|(_, it)| it.outer.clone()).collect()
                }
                Base::Enum(decl) => vec![self.unit.scope_of(decl)],
                _ => continue,
            };
            let around =
                scopes.iter().filter_map(|scope| scope.outwards().find(|it| it.class().is_none()));
            namespaces.extend(around.map(|namespace| namespace.name().into()));
        }
        namespaces.sort();
        namespaces.dedup();
        let functions = namespaces.iter().filter_map(|namespace| {
            match self.unit.in_namespace(namespace, Query::value(name))? {
                Meaning::Values { found, .. } => Some(found),
                _ => None,
            }
        });
        functions.flatten().filter(|it| it.decl.kind.is_callable()).collect()
    }

    fn choose(&self, found: Vec<Found>, arguments: &CallArguments) -> Evaluation {
        self.chosen(self.unit.overload(found, arguments), arguments)
    }

    pub(super) fn chosen(&self, choice: OverloadChoice, arguments: &CallArguments) -> Evaluation {
        match choice {
            OverloadChoice::One(found) => {
                let (result, is_doubtful) = (
                    self.unit.result_of(&found, arguments),
                    found.scope.class().is_some_and(|it| it.is_doubtful),
                );
                Evaluation {
                    result,
                    callee: if is_doubtful {
                        Callee::Ambiguous(self.unit.with_rivals(found))
                    } else {
                        Callee::Resolved(found)
                    },
                }
            }
            OverloadChoice::Several { found, .. } if found.is_empty() => Evaluation::default(),
            OverloadChoice::Several { found, is_viable } => {
                // A chain goes on if every overload gives the same.
                let mut results = found.iter().map(|it| self.unit.result_of(it, arguments));
                let first = if is_viable || found[0].scope.class().is_some() {
                    results.next()
                } else {
                    None
                };
                let is_common = |first: &Type| {
                    results.all(|other| match (&first.base, &other.base) {
                        (Base::Class(a), Base::Class(b)) => {
                            a.name == b.name && first.is_same(&other) != Some(false)
                        }
                        _ => first.is_same(&other) == Some(true),
                    })
                };
                Evaluation {
                    result: first.filter(is_common).unwrap_or_default(),
                    callee: Callee::Ambiguous(found),
                }
            }
        }
    }

    /// A call of a variable: a functor, a lambda or a pointer to a function.
    fn call_object(&self, object: Id, ids: &[Id]) -> Evaluation {
        let object = self.type_of(object);
        match object.class().map(|class| self.unit.methods(class, "operator()")) {
            Some(found) if !found.is_empty() => {
                self.choose(found, &self.arguments(ids, None, Some(object)))
            }
            _ => Callee::Outside.into(),
        }
    }

    /// The result of a method without arguments.
    pub(super) fn call_on(&self, object: &Type, name: &str) -> Type {
        match self.member(object, &Path::word(name)) {
            Meaning::Values { found, .. } => {
                self.choose(
                    found,
                    &CallArguments { object: Some(object.clone()), ..CallArguments::default() },
                )
                .result
            }
            meaning => self.value(&meaning),
        }
    }

    pub(super) fn construct(&self, made: Type, ids: &[Id]) -> Evaluation {
        let constructors =
            made.class().map(|class| self.unit.constructors(class)).unwrap_or_default();
        let callee = match constructors.is_empty() {
            true => Callee::Nothing,
            false => {
                let arguments = self.arguments(ids, None, None);
                let is_copy =
                    matches!(&arguments.types[..], [only] if only.is_same(&made) == Some(true));
                let callable = |it: &Found| {
                    !is_copy
                        || it.decl.head.parameters.first().is_some_and(|first| {
                            first.written.reference.is_some()
                                && first
                                    .written
                                    .path()
                                    .is_some_and(|path| path.last() == it.decl.name)
                        })
                };
                // The compiler writes the copy constructor that a class leaves out.
                self.choose(constructors.into_iter().filter(callable).collect(), &arguments).callee
            }
        };
        Evaluation { result: made.temporary(true), callee }
    }

    /// A field or a base among a constructor's initialisers.
    pub(super) fn initialize(&self, subject: Id, ids: &[Id]) -> Evaluation {
        let Expression::Name { path, at } = &self.body.expressions[subject] else {
            return Evaluation::default();
        };
        match self.meaning(path, *at) {
            Meaning::Values { found, .. } if found[0].decl.head.written.reference.is_some() => {
                Evaluation::default()
            }
            meaning => self.construct(self.value(&meaning), ids),
        }
    }
}
