//! Operators: the project's overloads, and the types that the built-in ones give.

use super::calls::Evaluation;
use super::evaluate::Resolver;
use super::overload::OverloadChoice;
use super::types::{Base, Found, Meaning, Type};
use crate::syntax::body::Id;
use crate::syntax::written::{Path, Primitive};

impl Resolver<'_> {
    pub(super) fn operator(&self, symbol: &str, ids: &[Id]) -> Evaluation {
        let (name, all) = (format!("operator{symbol}"), self.arguments(ids, None, None));
        let first = &all.types[0];
        if let Some(class) = first.class() {
            let rest = self.arguments(&ids[1..], None, Some(first.clone()));
            match self.unit.overload(self.unit.methods(class, &name), &rest) {
                OverloadChoice::Several { is_viable: false, .. } => {}
                choice => return self.chosen(choice, &rest),
            }
        }
        let is_own =
            |it: &Type| it.pointers == 0 && matches!(it.base, Base::Class(_) | Base::Enum(_));
        if all.types.iter().any(is_own)
            && !matches!(symbol, "[]" | "=")
            && !(symbol == "&" && ids.len() == 1)
        {
            let mut found = self.associated(&name, &all.types);
            if let Meaning::Values { found: near, is_doubtful: false } =
                self.unit.meaning(&Path::word(&name), &self.context, false)
            {
                found.extend(near.into_iter().filter(|it| it.scope.class().is_none()));
            }
            // A built-in operator competes where no operand is known to be of a class.
            let has_class = all.types.iter().any(|it| it.class().is_some());
            let takes_enum = |it: &Found| {
                it.decl.head.parameters.iter().zip(&all.types).any(|(parameter, operand)| matches!(&operand.base, Base::Enum(own) if parameter.written.path().is_some_and(|path| path.last() == own.name)))
            };
            found.retain(|it| has_class || takes_enum(it));
            match self.unit.overload(found, &all) {
                OverloadChoice::Several { is_viable: false, .. } => {}
                choice => return self.chosen(choice, &all),
            }
        }
        self.built_in(symbol, &name, &all.types).into()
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
            ("*", 1) | ("[]", _) if first.pointers > 0 => {
                return first.pointee().unwrap_or_default();
            }
            _ if symbol.ends_with('=') || matches!(symbol, "++" | "--") => return first,
            _ if first.library().is_some() || first.class().is_some() => {
                return match self.member(&first, &Path::word(name)) {
                    Meaning::Type(result) => result,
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
