//! What an expression is converted to, and the constructor or operator that does it.

use std::rc::Rc;

use super::constructors::is_copy_or_move;
use super::evaluate::Resolver;
use super::fit::{Fit, FitRank};
use super::implicit::has_initializer;
use super::overload::CallArguments;
use super::referent::Referent;
use super::types::{Base, Class, Context, Found, Scope, Type};
use super::unit::TranslationUnit;
use crate::syntax::body::{Destination, Expression, Id};
use crate::syntax::written::{Core, Primitive};

/// Lists within lists are followed this deep.
const DEEPEST_LIST: usize = 16;

/// The result and the parameters of a function, a lambda or a `std::function`, if they are known.
pub fn signature(callable: &Type) -> &[Type] {
    match &callable.base {
        Base::Function(signature) => signature,
        Base::Library(wrapper) => wrapper.arguments.first().map_or(&[], signature),
        _ => &[],
    }
}

impl Resolver<'_> {
    /// The type that the expression is converted to. It is unknown where nothing says.
    pub(super) fn destination(&self, id: Id) -> Type {
        self.destination_within(id, DEEPEST_LIST).unwrap_or_default()
    }

    fn destination_within(&self, id: Id, depth: usize) -> Option<Type> {
        let declared = || {
            let written = Some(&self.owner.head.written).filter(|it| it.core != Core::Auto)?;
            Some(self.unit.type_of(written, &self.context))
        };
        match *self.body.targets.get(&id)? {
            Destination::Local(local) if self.body.locals[local].written.core == Core::Auto => None,
            Destination::Local(local) => Some(self.local(local)),
            // That is a default argument.
            Destination::Owner { is_direct: false } if self.owner.kind.is_callable() => None,
            Destination::Owner { .. } | Destination::Result => declared(),
            Destination::Condition => Some(Primitive::Bool.into()),
            Destination::Number => Some(Base::Number.into()),
            Destination::ResultOf(lambda) => signature(&self.type_of(lambda)).first().cloned(),
            Destination::TypeOf { other, .. } => Some(self.type_of(other)),
            Destination::Argument { of, position } => {
                self.parameter(of, position, depth.checked_sub(1)?)
            }
        }
    }

    /// The type that a list, or the parentheses after a type, builds.
    fn built_by(&self, id: Id, depth: usize) -> Option<Type> {
        match &self.body.expressions[id] {
            Expression::List(_) => self.destination_within(id, depth),
            Expression::Construct { is_new: true, .. } => self.type_of(id).pointee(),
            Expression::Construct { .. } | Expression::Initialize { .. } => Some(self.type_of(id)),
            _ => None,
        }
    }

    fn parameter(&self, of: Id, mut position: usize, depth: usize) -> Option<Type> {
        let (built, expression) = (self.built_by(of, depth), &self.body.expressions[of]);
        let callee = match (expression, &built) {
            (Expression::List(items), Some(built)) => {
                self.lists.get(&of, || self.listed(of, built, items))
            }
            _ => self.callee(of),
        };
        let Referent::Resolved(Found { decl, scope }) = callee else {
            return self.parameter_without_callee(of, built, position);
        };
        if matches!(expression, Expression::Operator { .. }) && scope.class().is_some() {
            position = position.checked_sub(1)?;
        }
        let list = decl.head.parameters.first().filter(|_| self.body.braced.contains(&of));
        let item = list
            .and_then(|it| it.written.path()?.parts.last())
            .filter(|it| it.name == "initializer_list");
        let item = item.and_then(|it| it.arguments.as_ref()?.first());
        let written = item.or(decl.head.parameters.get(position).map(|it| &it.written))?;
        Some(self.unit.type_of(written, &self.unit.instantiated(&decl, &scope, &[])))
    }

    /// A member of an aggregate, an element, an operand of a built-in operator, or what a cast makes.
    fn parameter_without_callee(
        &self,
        of: Id,
        built: Option<Type>,
        position: usize,
    ) -> Option<Type> {
        let expression = &self.body.expressions[of];
        match (expression, built) {
            (Expression::Operator { symbol: "=", operands }, _) if position == 1 => {
                Some(self.type_of(operands[0]))
            }
            (Expression::Operator { symbol, operands }, _) => {
                let is_built_in = |&it: &Id| {
                    self.type_of(it).library().is_none() && !self.type_of(it).is_unknown()
                };
                let takes_number = !matches!(*symbol, "&" | "*") || operands.len() == 2;
                let is_assigned = position == 0
                    && symbol.ends_with('=')
                    && !matches!(*symbol, "==" | "!=" | "<=" | ">=");
                (takes_number && !is_assigned && operands.iter().all(is_built_in))
                    .then(|| Base::Number.into())
            }
            (Expression::Call { callee, arguments }, _) => match &self.body.expressions[*callee] {
                Expression::Member { object, is_arrow, path }
                    if let Some(library) = self.receiver(*object, *is_arrow).library() =>
                {
                    library.parameter(path.last()).filter(|_| position == 0)
                }
                // `std::string(name)`
                Expression::Name { path, .. }
                    if arguments.len() == 1
                        && self.type_of(of).library().is_some_and(|it| it.name == path.last()) =>
                {
                    Some(self.type_of(of))
                }
                _ => signature(&self.type_of(*callee)).get(position + 1).cloned(),
            },
            (_, Some(built)) => match (built.class(), built.library()) {
                (Some(class), _) if self.unit.constructors(class).is_empty() => {
                    self.parts_in_order(class).into_iter().nth(position)
                }
                (Some(_), _) => None,
                (_, Some(library)) => library.listed(position).or(Some(built.clone())),
                // An array takes its elements, but a pointer to an object takes a pointer.
                _ => built.pointee().filter(|it| built.is_array || it.pointers > 0).or(Some(built)),
            },
            _ => None,
        }
    }

    /// The bases and then the fields, as braces initialise an aggregate.
    fn parts_in_order(&self, class: &Rc<Class>) -> Vec<Type> {
        let field = |decl| self.type_of_found(&Found { decl, scope: Scope::Class(class.clone()) });
        self.unit
            .bases(class)
            .iter()
            .cloned()
            .chain(self.unit.fields(class).into_iter().map(field))
            .collect()
    }

    /// The default constructors of the members that the braces of an aggregate leave out.
    pub(super) fn left_out_of(&self, id: Id) -> Vec<Referent> {
        let (Expression::List(items) | Expression::Construct { arguments: items, .. }) =
            &self.body.expressions[id]
        else {
            return Vec::new();
        };
        let built = self.built_by(id, DEEPEST_LIST).unwrap_or_default();
        let Some(class) =
            built.class().filter(|it| !items.is_empty() && self.unit.constructors(it).is_empty())
        else {
            return Vec::new();
        };
        let designated: Vec<&str> = items
            .iter()
            .filter_map(|&it| match &self.body.expressions[it] {
                Expression::Designator { path, .. } => Some(path.as_ref()?.last()),
                _ => None,
            })
            .collect();
        let given = if designated.is_empty() {
            items.len().saturating_sub(class.decl.head.bases.len())
        } else {
            0
        };
        let rest = self
            .unit
            .fields(class)
            .into_iter()
            .skip(given)
            .filter(|it| !has_initializer(it) && !designated.contains(&&*it.name));
        let by_default = |decl| {
            self.construct(
                self.type_of_found(&Found { decl, scope: Scope::Class(class.clone()) }),
                &CallArguments::default(),
            )
            .callee
        };
        rest.map(by_default).collect()
    }

    /// The object whose member a designator names.
    pub(super) fn designated_object(&self, designator: Id, outer: Option<Id>) -> Type {
        match (outer, self.body.targets.get(&designator)) {
            (Some(outer), _) => self.type_of(outer),
            (None, Some(&Destination::Argument { of, .. })) => {
                self.built_by(of, DEEPEST_LIST).unwrap_or_default()
            }
            _ => Type::default(),
        }
    }

    /// The field or the variable that the expression is stored in, by `=` or by an initialiser.
    pub(super) fn stored_in(&self, id: Id) -> Option<Found> {
        let named = |id| match self.referent(id) {
            Referent::Resolved(found) if found.decl.kind.is_data() => Some(found),
            _ => None,
        };
        match *self.body.targets.get(&id)? {
            Destination::TypeOf { other, is_cast: true } => self.stored_in(other),
            Destination::TypeOf { other, .. } => named(other),
            Destination::Argument { of, position } => match &self.body.expressions[of] {
                Expression::Operator { symbol: "&", operands } if operands.len() == 1 => {
                    self.stored_in(of)
                }
                Expression::Operator { symbol: "=", operands } if position == 1 => {
                    named(operands[0])
                }
                Expression::Initialize { subject, .. } => named(*subject),
                Expression::Either(..) => self.stored_in(of),
                _ => {
                    let class = self.built_by(of, DEEPEST_LIST)?.class()?.clone();
                    let is_aggregate = self.unit.constructors(&class).is_empty()
                        && class.decl.head.bases.is_empty();
                    let decl = self.unit.fields(&class).into_iter().nth(position)?;
                    is_aggregate.then_some(Found { decl, scope: Scope::Class(class) })
                }
            },
            _ => None,
        }
    }

    /// The constructor that `{…}` calls for `built`.
    pub(super) fn listed(&self, list: Id, built: &Type, items: &[Id]) -> Referent {
        if built.class().is_none() {
            return Referent::Nothing;
        }
        self.build(list, built.clone(), items).callee
    }

    /// What converts the expression to its destination, if a function of the project does.
    pub(super) fn conversion(&self, id: Id) -> Referent {
        let Some(&destination) = self.body.targets.get(&id) else { return Referent::Nothing };
        let is_built = |of: Id| {
            matches!(self.body.expressions[of], Expression::Construct { .. } | Expression::List(_))
                && self.callee(of).candidates().is_empty()
                && self.destination(id).class().is_none()
        };
        let is_direct = matches!(destination, Destination::Argument { of, .. } if is_built(of))
            || matches!(
                destination,
                Destination::Condition
                    | Destination::TypeOf { is_cast: true, .. }
                    | Destination::Owner { is_direct: true }
            );
        self.conversion_to(id, &self.destination(id), is_direct)
    }

    pub(super) fn conversion_to(&self, id: Id, wanted: &Type, is_direct: bool) -> Referent {
        match &self.body.expressions[id] {
            Expression::List(items) => self.listed(id, wanted, items),
            Expression::Designator { .. } | Expression::Several => Referent::Nothing,
            _ if wanted.is_unknown() => match self.body.targets.get(&id) {
                // A macro, or a function outside the project, may convert it to anything.
                Some(&Destination::Argument { of, .. })
                    if matches!(self.body.expressions[of], Expression::Call { .. })
                        && matches!(
                            self.callee(of),
                            Referent::Nothing | Referent::NotFound | Referent::UnknownReceiver
                        ) =>
                {
                    let value = self.type_of(id);
                    Referent::Ambiguous(
                        value
                            .class()
                            .map(|class| self.unit.conversion_operators(class))
                            .unwrap_or_default(),
                    )
                }
                _ => Referent::Nothing,
            },
            _ => self.unit.converter(&self.type_of(id), wanted, is_direct),
        }
    }
}

impl TranslationUnit<'_> {
    /// With `is_direct`, explicit constructors and operators count too.
    fn converter(&self, value: &Type, wanted: &Type, is_direct: bool) -> Referent {
        let mut constructors =
            wanted.class().map(|class| self.constructors(class)).unwrap_or_default();
        if self.standard_fit(value, wanted, None).worst != FitRank::Impossible
            || value.class().zip(wanted.class()).is_some_and(|(a, b)| a.decl.is(&b.decl))
        {
            // A temporary is built in its place, and a reference needs no copy.
            if value.is_temporary || wanted.reference.is_some() {
                return Referent::Nothing;
            }
            constructors.retain(|it| is_copy_or_move(&it.decl));
        } else {
            constructors.retain(|it| {
                !is_copy_or_move(&it.decl)
                    && it.decl.head.takes(1)
                    && (is_direct || !it.decl.head.is_explicit)
            });
        }
        let arguments = CallArguments { types: vec![value.clone()], ..CallArguments::default() };
        constructors.retain(|it| self.may_take(it, &arguments));
        match self.overload(constructors, &arguments).into_found() {
            found if found.is_empty() => self.conversion_operator(value, wanted, is_direct),
            // A value of unknown type most likely needs no conversion.
            mut found if found.len() == 1 && !value.is_opaque() => {
                Referent::Resolved(found.remove(0))
            }
            found => Referent::Ambiguous(found),
        }
    }

    fn conversion_operator(&self, value: &Type, wanted: &Type, is_direct: bool) -> Referent {
        let mut operators =
            value.class().map(|class| self.conversion_operators(class)).unwrap_or_default();
        operators.retain(|it| is_direct || !it.decl.head.is_explicit);
        let mut rated: Vec<(Fit, Found)> = operators
            .into_iter()
            .map(|it| (self.standard_fit(&self.converted_by(&it), wanted, None), it))
            .collect();
        rated.retain(|(fit, _)| fit.is_possible());
        let surest = rated.iter().map(|(fit, _)| fit.worst).min();
        rated.retain(|(fit, _)| Some(fit.best) <= surest);
        let mut found: Vec<Found> = rated.into_iter().map(|(_, it)| it).collect();
        match found.len() {
            0 => Referent::Nothing,
            1 if surest != Some(FitRank::Impossible) => Referent::Resolved(found.remove(0)),
            _ => Referent::Ambiguous(found),
        }
    }

    /// Its own and those of its bases, without those that a nearer class declares again.
    pub(super) fn conversion_operators(&self, class: &Rc<Class>) -> Vec<Found> {
        let mut all: Vec<Found> = Vec::new();
        for (_, class) in self.ancestry(class) {
            let nearer = all.len();
            for decl in self.members_where(&class, |it| {
                it.kind.is_callable() && it.name.starts_with("operator ")
            }) {
                if decl.head.parameters.is_empty()
                    && all[..nearer].iter().all(|it| it.decl.name != decl.name)
                {
                    all.push(Found { decl, scope: Scope::Class(class.clone()) });
                }
            }
        }
        all
    }

    pub(super) fn converted_by(&self, operator: &Found) -> Type {
        let result = self.type_of(
            &operator.decl.head.written,
            &Context::of(&operator.decl, operator.scope.clone()),
        );
        if matches!(result.base, Base::Pack(_)) { Type::default() } else { result }
    }
}
