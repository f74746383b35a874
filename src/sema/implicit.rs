//! The calls that do not spell their function's name: constructors, destructors, operators and conversions.

use std::rc::Rc;

use compact_str::CompactString;

use super::catalog::Decl;
use super::constructors::is_copy_or_move;
use super::evaluate::{MOST_ARROWS, Resolver};
use super::fingerprint::Fingerprint;
use super::lookup::Query;
use super::overload::CallArguments;
use super::referent::Referent;
use super::types::{Class, Found, Meaning, Scope, Type};
use crate::syntax::body::{Destination, Expression, Id, Site};
use crate::syntax::facts::{Declaration, Flag, Initializer, Kind, Storage, is_operator_name};

pub struct ImplicitCall {
    /// Where in the owner's code it is made. Absent for what the owner does without any code, as for a member
    /// that a constructor leaves out.
    pub offset: Option<u32>,
    pub referent: Referent,
    /// The name of an operator whose operand's type is unknown.
    pub operator: Option<CompactString>,
    /// It goes through a pointer, and so may reach an override.
    pub is_virtual: bool,
}

impl ImplicitCall {
    fn at(offset: Option<u32>, referent: Referent) -> Self {
        Self { offset, referent, operator: None, is_virtual: false }
    }
}

fn is_of_project(called: &Referent) -> bool {
    !called.candidates().is_empty()
}

/// Whether the function is called without its name, or by its class's.
pub fn is_special(function: &Decl) -> bool {
    function.kind.is_callable()
        && (is_operator_name(&function.name) || is_destructor(function) || is_constructor(function))
}

pub fn is_constructor(function: &Decl) -> bool {
    let is_like_its_class = function.container().rsplit("::").next() == Some(&function.name);
    function.kind.without_body() == Kind::ConstructorDeclaration
        || function.kind.is_callable() && function.has(Flag::Qualified) && is_like_its_class
}

pub fn has_initializer(data: &Declaration) -> bool {
    data.data.as_ref().is_some_and(|it| it.initializer_kind != Initializer::None)
        && data.kind != Kind::Enumerator
}

/// Whether it builds or destroys something by being there, as a static member does that its class initialises.
pub fn builds_something(declaration: &Declaration) -> bool {
    let is_defined = declaration.is_definition()
        || has_initializer(declaration)
        || declaration.has_storage(Storage::Inline);
    is_defined && !declaration.kind.is_alias() && declaration.kind != Kind::Namespace
}

pub fn is_destructor(function: &Decl) -> bool {
    function.name.starts_with('~')
}

impl Resolver<'_> {
    /// Each of them that may be of a function of the project, in no particular order.
    pub fn implicit_calls(&self) -> Vec<ImplicitCall> {
        self.with_calls_in_code(
            self.of_owner().into_iter().map(|it| ImplicitCall::at(None, it)).collect(),
        )
    }

    /// For a body that is the default argument of one of the owner's parameters.
    pub(super) fn implicit_calls_of_default(&self, position: usize) -> Vec<ImplicitCall> {
        let wanted = self
            .owner
            .head
            .parameters
            .get(position)
            .map(|it| self.unit.type_of(&it.written, &self.context));
        let value = self.body.targets.iter().find(|it| matches!(it.1, Destination::Owner { .. }));
        let conversion = value
            .zip(wanted)
            .map(|((&value, _), wanted)| self.conversion_to(value, &wanted, false));
        self.with_calls_in_code(
            conversion.map(|it| ImplicitCall::at(Some(0), it)).into_iter().collect(),
        )
    }

    fn with_calls_in_code(&self, mut calls: Vec<ImplicitCall>) -> Vec<ImplicitCall> {
        for site in self.body.sites.iter().filter(|site| site.is_call()) {
            self.add_calls_at(site, &mut calls);
        }
        for (id, expression) in self.body.expressions.iter().enumerate() {
            let others = match expression {
                Expression::Member { object, is_arrow: true, .. } => {
                    self.arrows(self.type_of(*object))
                }
                Expression::ElementOf(range) => self.iteration(&self.type_of(*range)),
                // `&Row::operator[]`
                Expression::Name { path, .. }
                    if is_operator_name(path.last()) && self.body.targets.contains_key(&id) =>
                {
                    vec![self.referent(id)]
                }
                _ => self.left_out_of(id),
            };
            let all = others.into_iter().chain([self.conversion(id)]).filter(is_of_project);
            calls.extend(all.map(|it| ImplicitCall::at(Some(self.body.offsets[id]), it)));
        }
        calls.retain(|it| it.operator.is_some() || is_of_project(&it.referent));
        calls
    }

    fn add_calls_at(&self, site: &Site, calls: &mut Vec<ImplicitCall>) {
        let (id, offset) = (site.expression, Some(site.offset));
        let (outcome, expression) = (self.outcome(id), &self.body.expressions[id]);
        let mut all =
            Vec::from_iter(Some(&outcome.forwarded).filter(|it| is_of_project(it)).cloned());
        let is_new_object = outcome.result.is_temporary && outcome.result.reference.is_none();
        match expression {
            Expression::Delete(pointer) => {
                let deleted = self.type_of(*pointer).pointee().unwrap_or_default();
                calls.push(ImplicitCall {
                    is_virtual: true,
                    ..ImplicitCall::at(offset, self.destructor(&deleted))
                });
                all.push(self.allocator(&deleted, "operator delete"));
            }
            Expression::Construct { is_new: true, .. } => {
                all.push(
                    self.allocator(&outcome.result.pointee().unwrap_or_default(), "operator new"),
                );
            }
            // A local or a temporary ends in the same body.
            Expression::Construct { .. } | Expression::Call { .. } if is_new_object => {
                all.push(self.destructor(&outcome.result))
            }
            Expression::Operator { .. } | Expression::Suffixed { .. }
                if is_new_object && is_of_project(&outcome.callee) =>
            {
                all.push(self.destructor(&outcome.result))
            }
            _ => {}
        }
        match &outcome.callee {
            Referent::UnknownReceiver | Referent::NotFound
                if is_operator_name(&site.name) || site.name.starts_with('~') =>
            {
                let unknown = ImplicitCall::at(offset, outcome.callee.clone());
                calls.push(ImplicitCall { operator: Some(site.name.clone()), ..unknown });
            }
            callee if callee.candidates().first().is_some_and(|it| is_special(&it.decl)) => {
                calls.push(ImplicitCall {
                    is_virtual: true,
                    ..ImplicitCall::at(offset, callee.clone())
                });
            }
            _ => {}
        }
        if let Referent::Resolved(function) = &outcome.callee {
            all.extend(self.called_for_arguments(function, id));
        }
        calls.extend(all.into_iter().filter(is_of_project).map(|it| ImplicitCall::at(offset, it)));
    }

    /// The constructors and operators of its type arguments that a template calls, as a factory does by `new T(arguments...)`.
    fn called_for_arguments(&self, function: &Found, call: Id) -> Vec<Referent> {
        let is_instance = function.scope.class().is_some_and(|it| !it.arguments.is_empty());
        if !is_instance && function.decl.head.template.is_empty() {
            return Vec::new();
        }
        let arguments = self
            .arguments_of(call)
            .unwrap_or_else(|| CallArguments { is_open: true, ..CallArguments::default() });
        // How deep it looks must not depend on where the same call was met first.
        let mut question = Fingerprint::of(self.unit.allowance.open_bodies());
        question.call(std::slice::from_ref(function), &arguments);
        let work = || self.called_by_template(function, &arguments);
        self.unit.recall(&self.unit.remembered.forwarded, &question, work)
    }

    fn called_by_template(&self, function: &Found, arguments: &CallArguments) -> Vec<Referent> {
        let context = self.unit.deduced(function, arguments);
        let of_class = function.scope.class().map_or(&[][..], |it| &it.arguments);
        let given = context.bindings.iter().map(|(_, bound)| bound).chain(of_class);
        let classes: Vec<Rc<Class>> = given.filter_map(Type::class).cloned().collect();
        if classes.is_empty() {
            return Vec::new();
        }
        let is_given = |found: &Found| match found.scope.class() {
            Some(own) => classes.iter().any(|it| it.decl.is(&own.decl)),
            None => found
                .decl
                .head
                .parameters
                .iter()
                .filter_map(|it| it.written.path())
                .any(|path| classes.iter().any(|it| it.decl.name == path.last())),
        };
        self.unit.allowance.in_other_body(|| {
            let definition = self.unit.catalog.definition_of(&function.decl);
            let Some(body) = self.unit.catalog.body(&definition) else { return Vec::new() };
            let mut inner = Resolver::in_context(self.unit, &definition, &body, context.clone());
            if let Some(pack) = definition.head.parameters.iter().position(|it| it.is_pack)
                && !arguments.is_open
            {
                inner.pack = arguments.types.get(pack..).map(<[Type]>::to_vec);
            }
            let mut calls = Vec::new();
            body.sites
                .iter()
                .filter(|site| site.is_call())
                .for_each(|site| inner.add_calls_at(site, &mut calls));
            let is_of_given = |it: &Referent| {
                it.candidates().first().is_some_and(|it| {
                    !is_destructor(&it.decl) && !is_copy_or_move(&it.decl) && is_given(it)
                })
            };
            calls
                .into_iter()
                .map(|it| it.referent)
                .filter(is_of_given)
                .map(Referent::forwarded)
                .collect()
        })
    }

    /// What the declaration constructs or destroys without saying so.
    fn of_owner(&self) -> Vec<Referent> {
        let owner = self.owner;
        let by_default = |made: Type| self.construct(made, &CallArguments::default()).callee;
        if owner.kind.is_class() {
            let class =
                Class::new(self.unit.catalog.decl(owner), self.context.scope.clone(), Vec::new());
            let has_constructor = !self.unit.constructors(&class).is_empty();
            return if has_constructor {
                Vec::new()
            } else {
                self.unit.bases(&class).iter().cloned().map(by_default).collect()
            };
        } else if owner.kind.is_data() {
            let is_in_each_object = owner.has(Flag::InClass) && !owner.has_storage(Storage::Static);
            let is_left_to_constructors = is_in_each_object
                && self.this_class().is_some_and(|it| !self.unit.constructors(it).is_empty());
            if has_initializer(owner) || !builds_something(owner) || is_left_to_constructors {
                return Vec::new();
            }
            return self.object_of(owner).into_iter().map(by_default).collect();
        }
        let Some(class) =
            self.this_class().filter(|_| owner.is_definition() && !owner.has(Flag::Delete))
        else {
            return Vec::new();
        };
        if is_destructor(owner) {
            self.parts_of(class, false).iter().map(|(_, part)| self.destructor(part)).collect()
        } else if is_constructor(owner) && !(owner.has(Flag::Default) && is_copy_or_move(owner)) {
            let is_listed = |name: &str, part: &Type| {
                self.body.sites.iter().any(|site| {
                    matches!(self.body.expressions[site.expression], Expression::Initialize { .. })
                        && (site.name == name
                            || site.name == class.decl.name
                            || name.is_empty()
                                && self.type_of(site.expression).is_same(part) != Some(false))
                })
            };
            let parts = self.parts_of(class, true).into_iter();
            parts
                .filter(|(name, part)| !is_listed(name, part))
                .map(|(_, part)| by_default(part))
                .collect()
        } else if owner.has(Flag::Default)
            && let Some(symbol) = owner.name.strip_prefix("operator")
        {
            // A defaulted comparison or assignment applies itself to each part.
            let apply = |(_, part): (String, Type)| {
                let other = Type { is_const: true, ..part.clone() };
                self.operator_on(
                    symbol,
                    &CallArguments { types: vec![part, other], ..CallArguments::default() },
                )
                .callee
            };
            self.parts_of(class, false).into_iter().map(apply).collect()
        } else {
            Vec::new()
        }
    }

    /// The bases, which have no names, and the fields that are objects of classes.
    fn parts_of(&self, class: &Rc<Class>, needs_no_value: bool) -> Vec<(String, Type)> {
        let mut parts: Vec<_> =
            self.unit.bases(class).iter().map(|base| (String::new(), base.clone())).collect();
        for field in
            self.unit.fields(class).iter().filter(|it| !needs_no_value || !has_initializer(it))
        {
            parts.extend(self.object_of(field).map(|object| (field.name.clone(), object)));
        }
        parts.retain(|(_, part)| part.class().is_some());
        parts
    }

    /// The type of the object that the data is, or is an array of.
    fn object_of(&self, data: &Decl) -> Option<Type> {
        let declared = self.unit.type_of(&data.head.written, &self.unit.context_in(data));
        let is_object =
            declared.reference.is_none() && (declared.pointers == 0 || declared.is_array);
        is_object.then_some(Type { pointers: 0, ..declared })
    }

    /// If its class declares none, those of its bases are the ones that run.
    fn destructor(&self, object: &Type) -> Referent {
        let ancestry = object.class().map(|class| self.unit.ancestry(class)).unwrap_or_default();
        let own = |(_, class): (usize, Rc<Class>)| {
            let decl = self
                .unit
                .own_members(&class, &format!("~{}", class.decl.name))
                .into_iter()
                .next()?;
            Some(Found { decl, scope: Scope::Class(class) })
        };
        ancestry.into_iter().find_map(own).map_or(Referent::Nothing, Referent::Resolved)
    }

    /// The class's own `operator new` or `operator delete`.
    fn allocator(&self, object: &Type, name: &str) -> Referent {
        match object.class().and_then(|class| self.unit.in_class(class, Query::value(name))) {
            Some(Meaning::Values { mut found, .. }) if found.len() == 1 => {
                Referent::Resolved(found.remove(0))
            }
            Some(Meaning::Values { found, .. }) => Referent::Ambiguous(found),
            _ => Referent::Nothing,
        }
    }

    fn arrows(&self, mut object: Type) -> Vec<Referent> {
        let mut calls = Vec::new();
        while object.class().is_some() && calls.len() < MOST_ARROWS {
            let call = self.call_without_arguments(&object, "operator->");
            calls.push(call.callee);
            object = call.result;
        }
        calls
    }

    /// What a range-for calls.
    fn iteration(&self, range: &Type) -> Vec<Referent> {
        let [begin, end] = ["begin", "end"].map(|name| self.call_without_arguments(range, name));
        let iterator = begin.result.temporary(false);
        let operands = |count| CallArguments {
            types: vec![iterator.clone(); count],
            ..CallArguments::default()
        };
        let steps = [("*", 1), ("++", 1), ("!=", 2)]
            .map(|(symbol, count)| self.operator_on(symbol, &operands(count)).callee);
        [begin.callee, end.callee].into_iter().chain(steps).collect()
    }
}
