//! Which function a call means, and what it gives.

use std::rc::Rc;

use super::conversions::signature;
use super::evaluate::Resolver;
use super::lookup::Query;
use super::overload::{CallArguments, OverloadChoice};
use super::referent::{Referent, is_standard};
use super::types::{Base, Class, Found, Meaning, Naming, Type};
use crate::syntax::body::{Expression, Id};
use crate::syntax::facts::Kind;
use crate::syntax::written::Path;

const MOST_NAMESAKE_FILES: usize = 8;
/// So many of the types in a call's arguments, and in their template arguments, bring their namespaces.
const MOST_ASSOCIATED: usize = 64;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Spelling {
    Qualified,
    ThroughThis,
    Member,
    #[default]
    Plain,
    Operator,
}

/// An expression's type, and what it calls.
#[derive(Clone, Default)]
pub struct Evaluation {
    pub result: Type,
    pub callee: Referent,
    /// The constructor that a library's function calls in turn.
    pub forwarded: Referent,
}

impl From<Type> for Evaluation {
    fn from(result: Type) -> Self {
        Self { result, ..Self::default() }
    }
}

impl From<Referent> for Evaluation {
    fn from(callee: Referent) -> Self {
        Self { callee, ..Self::default() }
    }
}

impl Resolver<'_> {
    pub fn callee(&self, call: Id) -> Referent {
        self.outcome(call).callee.clone()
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
            Expression::Member { .. } | Expression::Designator { .. } => Spelling::Member,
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
        let mut types = Vec::with_capacity(ids.len());
        for &id in ids {
            match (&self.body.expressions[id], &self.pack) {
                (Expression::Several, Some(pack)) => types.extend_from_slice(pack),
                // Its type comes from what these arguments build.
                (Expression::Designator { .. }, _) => types.push(Type::default()),
                _ => types.push(self.type_of(id)),
            }
        }
        CallArguments {
            types,
            is_open: self.pack.is_none() && self.is_open(ids),
            template: self.unit.types_of(written, &self.context),
            object,
        }
    }

    /// Those of a call by name.
    pub(super) fn arguments_of(&self, call: Id) -> Option<CallArguments> {
        let Expression::Call { callee, arguments } = &self.body.expressions[call] else {
            return None;
        };
        let (Expression::Name { path, .. } | Expression::Member { path, .. }) =
            &self.body.expressions[*callee]
        else {
            return None;
        };
        Some(self.arguments(arguments, Some(path), None))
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
                    Meaning::Type(result, Naming::Local) => result.into(),
                    meaning => Evaluation {
                        result: self.value(&meaning),
                        callee: self.missing_member(&object, path.last()),
                        forwarded: self.emplaced(&object, path.last(), ids),
                    },
                }
            }
            _ => self.call_object(callee, ids),
        }
    }

    /// The constructor that `emplace` and its kin call.
    fn emplaced(&self, container: &Type, method: &str, ids: &[Id]) -> Referent {
        let Some((made, skipped)) = container.library().and_then(|it| it.emplaces(method)) else {
            return Referent::Nothing;
        };
        let arguments = self.arguments(ids.get(skipped..).unwrap_or_default(), None, None);
        self.construct(made, &arguments).callee.forwarded()
    }

    fn call_by_name(&self, callee: Id, path: &Path, meaning: Meaning, ids: &[Id]) -> Evaluation {
        let name = path.last();
        let is_macro =
            || !path.is_qualified() && self.unit.macros(name).iter().any(|it| it.head.is_open);
        let arguments = || self.arguments(ids, Some(path), self.this_class().map(|_| self.this()));
        let associated = |arguments: &CallArguments| {
            let is_parenthesised = self.body.parenthesised.contains(&callee);
            if path.is_qualified() || is_parenthesised {
                Vec::new()
            } else {
                self.associated(name, &arguments.types)
            }
        };
        let (mut found, is_doubtful) = match meaning {
            Meaning::Values { found, .. } if found[0].decl.kind.is_data() && is_macro() => {
                return Evaluation::default();
            }
            Meaning::Values { found, .. } if found[0].decl.kind.is_data() => {
                return self.call_object(callee, ids);
            }
            Meaning::Values { found, is_doubtful } => (found, is_doubtful),
            Meaning::Type(_, Naming::Unknown | Naming::NotFound)
                if self.unit.is_through_base_alias(path, &self.context) =>
            {
                return Referent::Library.into();
            }
            Meaning::Type(named, _) if named.is_unknown() && path.is_qualified() => {
                return Referent::UnknownReceiver.into();
            }
            Meaning::Type(Type { base: Base::Library(library), .. }, naming) => {
                if is_macro() || self.unit.dialect().macros.looks_like_macro(name) {
                    return Evaluation::default();
                }
                let arguments = arguments();
                return match self.unit.overload(associated(&arguments), &arguments) {
                    OverloadChoice::Several { is_viable: false, .. } => {
                        let forwarded = library.constructs().map(|made| {
                            self.construct(made, &self.arguments(ids, None, None))
                                .callee
                                .forwarded()
                        });
                        let callee = match naming {
                            Naming::NotFound if is_standard(path) => Referent::Library,
                            _ => Referent::NotFound,
                        };
                        Evaluation {
                            result: library.call(&arguments.types),
                            callee,
                            forwarded: forwarded.unwrap_or_default(),
                        }
                    }
                    choice => self.chosen(choice, &arguments),
                };
            }
            Meaning::Type(named, _) => {
                return self.construct(named, &self.arguments(ids, None, None));
            }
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
            Referent::Resolved(free)
                if !path.is_qualified()
                    && free.scope.class().is_none()
                    && let Some(rivals) = self.unseen_rivals(&free, &arguments) =>
            {
                Evaluation { callee: Referent::Ambiguous([vec![free], rivals].concat()), ..outcome }
            }
            // An `#if` may choose the macro.
            Referent::Resolved(only) if is_doubtful || is_macro() => {
                Referent::Ambiguous(vec![only]).into()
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
        let (mut namespaces, mut pending) = (Vec::<String>::new(), arguments.to_vec());
        for _ in 0..MOST_ASSOCIATED {
            let Some(argument) = pending.pop() else { break };
            pending.extend_from_slice(argument.template_arguments());
            let scopes = match &argument.base {
                Base::Class(class) => {
                    self.unit.ancestry(class).into_iter().map(|(_, it)| it.outer.clone()).collect()
                }
                Base::Enum(decl) => vec![self.unit.scope_of(decl)],
                Base::Function(signature) => {
                    pending.extend_from_slice(signature);
                    continue;
                }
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

    pub(super) fn choose(&self, found: Vec<Found>, arguments: &CallArguments) -> Evaluation {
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
                        Referent::Ambiguous(self.unit.with_rivals(found))
                    } else {
                        Referent::Resolved(found)
                    },
                    ..Evaluation::default()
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
                    ..Referent::Ambiguous(found).into()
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
            _ => Evaluation {
                result: signature(&object).first().cloned().unwrap_or_default(),
                ..Referent::NotFound.into()
            },
        }
    }

    /// The result of a method without arguments.
    pub(super) fn call_on(&self, object: &Type, name: &str) -> Type {
        self.call_without_arguments(object, name).result
    }

    pub(super) fn call_without_arguments(&self, object: &Type, name: &str) -> Evaluation {
        match self.member(object, &Path::word(name)) {
            Meaning::Values { found, .. } => self.choose(
                found,
                &CallArguments { object: Some(object.clone()), ..CallArguments::default() },
            ),
            meaning => self.value(&meaning).into(),
        }
    }
}
