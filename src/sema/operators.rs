//! Operators: the project's overloads, and the types that the built-in ones give.

use super::calls::Evaluation;
use super::evaluate::Resolver;
use super::overload::{CallArguments, OverloadChoice};
use super::referent::Referent;
use super::types::{Base, Context, Found, Meaning, Type};
use crate::syntax::body::Id;
use crate::syntax::written::{Path, Primitive, WrittenParameter};

/// The operators that C++20 rewrites in terms of another.
pub fn rewritten_as(symbol: &str) -> Option<&'static str> {
    match symbol {
        "!=" => Some("=="),
        "<" | ">" | "<=" | ">=" => Some("<=>"),
        _ => None,
    }
}

impl Resolver<'_> {
    pub(super) fn operator(&self, symbol: &str, ids: &[Id]) -> Evaluation {
        let mut all = self.arguments(ids, None, None);
        if all.types.is_empty() {
            return Evaluation::default();
        } else if symbol == "<<" {
            all.types[0] = self.left_of_shift(ids[0]);
        }
        self.operator_on(symbol, &all)
    }

    pub(super) fn operator_on(&self, symbol: &str, all: &CallArguments) -> Evaluation {
        let rewritten = || {
            let other = rewritten_as(symbol).or((symbol == "==").then_some("=="))?;
            let reversed =
                CallArguments { types: all.types.iter().rev().cloned().collect(), ..all.clone() };
            let called =
                self.overloaded(other, all).or_else(|| self.overloaded(other, &reversed))?;
            Some(Evaluation { result: Type::from(Primitive::Bool).temporary(true), ..called })
        };
        self.overloaded(symbol, all).or_else(rewritten).unwrap_or_else(|| {
            let may_be_class = |it: &Type| it.pointers == 0 && it.is_unknown();
            // With a known left operand, only a free operator is left to be meant.
            let callee = match all.types.iter().position(may_be_class) {
                Some(0) => Referent::UnknownReceiver,
                Some(_) if all.types[0].library().is_some() => Referent::NotFound,
                _ => Referent::Nothing,
            };
            Evaluation {
                result: self.built_in(symbol, &format!("operator{symbol}"), &all.types),
                ..callee.into()
            }
        })
    }

    pub(super) fn left_of_shift(&self, id: Id) -> Type {
        match self.type_of(id) {
            unknown if unknown.is_unknown() => self.macro_stream(id).unwrap_or(unknown),
            known => known,
        }
    }

    /// The project's operator that the operands call, if there is one.
    fn overloaded(&self, symbol: &str, all: &CallArguments) -> Option<Evaluation> {
        let (name, first) = (format!("operator{symbol}"), &all.types[0]);
        let rest = CallArguments {
            types: all.types[1..].to_vec(),
            object: Some(first.clone()),
            ..all.clone()
        };
        let mut members =
            first.class().map(|class| self.unit.methods(class, &name)).unwrap_or_default();
        if symbol == "=" {
            // Each class has its own, if only from the compiler.
            members.retain(|it| {
                it.scope.class().zip(first.class()).is_some_and(|(a, b)| a.decl.is(&b.decl))
            });
        }
        let of_class = match self.unit.overload(members, &rest) {
            OverloadChoice::Several { is_viable: false, .. } => None,
            choice => Some(choice),
        };
        let free = match self.unit.overload(self.free_operators(symbol, &name, &all.types), all) {
            OverloadChoice::Several { is_viable: false, .. } => None,
            choice => Some(choice),
        };
        match (of_class, free) {
            (Some(OverloadChoice::One(member)), Some(OverloadChoice::One(free)))
                if self.unit.is_better_than_member((&free, all), (&member, &rest)) =>
            {
                Some(self.chosen(OverloadChoice::One(free), all))
            }
            (Some(choice), _) => Some(self.chosen(choice, &rest)),
            (None, choice) => Some(self.chosen(choice?, all)),
        }
    }

    fn free_operators(&self, symbol: &str, name: &str, operands: &[Type]) -> Vec<Found> {
        let is_own =
            |it: &Type| it.pointers == 0 && matches!(it.base, Base::Class(_) | Base::Enum(_));
        if !operands.iter().any(is_own)
            || matches!(symbol, "[]" | "=")
            || symbol == "&" && operands.len() == 1
        {
            return Vec::new();
        }
        let mut found = self.associated(name, operands);
        let namespace = self.context.scope.outwards().find(|it| it.class().is_none());
        let around = Context {
            scope: namespace.unwrap_or(self.context.scope.clone()),
            fixture: None,
            ..self.context.clone()
        };
        if let Meaning::Values { found: near, is_doubtful: false } =
            self.unit.meaning(&Path::word(name), &around, false)
        {
            found.extend(near.into_iter().filter(|it| self.unit.includes(&it.decl)));
        }
        // A built-in operator competes where no operand is known to be of a class.
        let has_class = operands.iter().any(|it| it.class().is_some());
        let is_its_enum = |(parameter, operand): (&WrittenParameter, &Type)| match &operand.base {
            Base::Enum(own) => parameter.written.path().is_some_and(|path| path.last() == own.name),
            _ => false,
        };
        found.retain(|it| {
            has_class || it.decl.head.parameters.iter().zip(operands).any(is_its_enum)
        });
        found
    }

    /// `12_knots` and `"text"_s`
    pub(super) fn suffixed(&self, suffix: &str, literal: Id) -> Evaluation {
        let name = Path::word(&format!("operator\"\"{suffix}"));
        let Meaning::Values { found, .. } = self.unit.meaning(&name, &self.context, false) else {
            return Referent::NotFound.into();
        };
        let types = match self.type_of(literal) {
            text if text.pointers > 0 => vec![text, Primitive::UnsignedLong.into()],
            Type { base: Base::Primitive(number), .. } if number >= Primitive::Float => {
                vec![Primitive::LongDouble.into()]
            }
            letter @ Type {
                base: Base::Primitive(Primitive::Char | Primitive::WideChar), ..
            } => vec![letter],
            _ => vec![Primitive::UnsignedLongLong.into()],
        };
        let arguments = CallArguments { types, ..CallArguments::default() };
        match self.unit.overload(found, &arguments) {
            // One that takes the digits as text, or as template arguments.
            OverloadChoice::Several { mut found, .. } if found.len() == 1 => {
                self.chosen(OverloadChoice::One(found.remove(0)), &arguments)
            }
            choice => self.chosen(choice, &arguments),
        }
    }

    fn built_in(&self, symbol: &str, name: &str, operands: &[Type]) -> Type {
        let first = operands[0].clone();
        let number = |it: &Type| match (&it.base, it.pointers) {
            (Base::Primitive(primitive), 0) => Some((*primitive).max(Primitive::Int)),
            (Base::Zero | Base::Enum(_), 0) => Some(Primitive::Int),
            _ => None,
        };
        let result = match (symbol, operands.len()) {
            ("&", 1) => first.pointer(),
            (
                "!" | "not" | "&&" | "||" | "and" | "or" | "==" | "!=" | "<" | ">" | "<=" | ">=",
                _,
            ) => Primitive::Bool.into(),
            ("*", 1) if matches!(first.base, Base::Function(_)) => first,
            ("*", 1) | ("[]", _) if first.pointers > 0 => {
                return first.pointee().unwrap_or_default();
            }
            _ if symbol.ends_with('=') || matches!(symbol, "++" | "--") => return first,
            _ if first.library().is_some() || first.class().is_some() => {
                return match self.member(&first, &Path::word(name)) {
                    Meaning::Type(result, _) => result,
                    _ => Type::default(),
                };
            }
            ("+", 2) if first.pointers > 0 && operands[1].library().is_some() => {
                operands[1].clone()
            }
            ("-", 2) if operands[1].pointers > 0 => Primitive::Long.into(),
            ("+", 2)
                if first.pointers > 0
                    && operands[1].is_unknown()
                    && matches!(first.base, Base::Primitive(Primitive::Char)) =>
            {
                Type::default()
            }
            ("+" | "-", 2) if first.pointers > 0 => first,
            _ if operands.iter().any(|it| matches!(it.base, Base::Number))
                && operands
                    .iter()
                    .all(|it| number(it).is_some() || matches!(it.base, Base::Number)) =>
            {
                Base::Number.into()
            }
            ("<<" | ">>", 2) => number(&first).map(Type::from).unwrap_or_default(),
            _ => operands
                .iter()
                .map(number)
                .collect::<Option<Vec<_>>>()
                .and_then(|all| all.into_iter().max())
                .map(Type::from)
                .unwrap_or_default(),
        };
        result.temporary(true)
    }
}
