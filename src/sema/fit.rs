//! How well an argument fits a parameter, as bounds: syntax often leaves part of a type unknown.

use std::rc::Rc;

use super::library::LibraryFamily;
use super::types::{Base, Class, Context, Found, Type};
use super::unit::TranslationUnit;
use crate::syntax::written::{Primitive, ReferenceKind};

/// Best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FitRank {
    Exact,
    /// It gains a `const`, or a temporary is bound to a plain reference.
    Adjusted,
    Promotion,
    /// Higher for a more distant base class.
    Conversion(usize),
    UserDefined,
    Ellipsis,
    Impossible,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Fit {
    pub best: FitRank,
    pub worst: FitRank,
}

impl From<FitRank> for Fit {
    fn from(rank: FitRank) -> Self {
        Self { best: rank, worst: rank }
    }
}

impl Fit {
    pub const UNKNOWN: Self = Self::at_best(FitRank::Exact);

    pub const fn at_best(best: FitRank) -> Self {
        Self { best, worst: FitRank::Impossible }
    }

    pub fn is_possible(self) -> bool {
        self.best != FitRank::Impossible
    }
}

/// After any conversion to a base class.
const TO_VOID: FitRank = FitRank::Conversion(usize::MAX - 1);
const TO_BOOL: FitRank = FitRank::Conversion(usize::MAX);

impl TranslationUnit<'_> {
    pub(super) fn fit(
        &self,
        argument: &Type,
        parameter: &Type,
        reference: Option<ReferenceKind>,
    ) -> Fit {
        let standard = self.standard_fit(argument, parameter, reference);
        let needs_variable = reference == Some(ReferenceKind::Lvalue) && !parameter.is_const;
        let is_same = argument.is_same(parameter) == Some(true);
        if standard.is_possible() || needs_variable || is_same {
            standard
        } else {
            self.user_fit(argument, parameter)
        }
    }

    pub(super) fn standard_fit(
        &self,
        argument: &Type,
        parameter: &Type,
        reference: Option<ReferenceKind>,
    ) -> Fit {
        let is_pointer = parameter.pointers > 0;
        let is_writable =
            reference == Some(ReferenceKind::Lvalue) && !parameter.is_const && !is_pointer;
        let loses_const =
            argument.is_const && !parameter.is_const && (reference.is_some() || is_pointer);
        let binds = match reference {
            _ if loses_const && argument.pointers == parameter.pointers => false,
            Some(ReferenceKind::Rvalue) => argument.is_temporary,
            _ => !(is_writable && argument.is_temporary),
        };
        let gains_const =
            parameter.is_const && !argument.is_const && (is_pointer || reference.is_some());
        let is_adjusted =
            gains_const || argument.is_temporary && reference == Some(ReferenceKind::Lvalue);
        let same = if is_adjusted { FitRank::Adjusted } else { FitRank::Exact };
        let is_same = argument.is_same(parameter);
        let rank = match (&argument.base, &parameter.base) {
            _ if is_same == Some(true) => {
                if binds {
                    same
                } else {
                    FitRank::Impossible
                }
            }
            (_, Base::Primitive(Primitive::Void))
                if argument.pointers > 0 && !argument.is_unknown() =>
            {
                if binds {
                    TO_VOID
                } else {
                    FitRank::Impossible
                }
            }
            (Base::Zero | Base::Null, _) if is_pointer => FitRank::Conversion(0),
            (Base::Zero, Base::Null) | (Base::Null, Base::Function(_)) => FitRank::Conversion(0),
            (Base::Zero, _) => {
                return self.standard_fit(
                    &Type::from(Primitive::Int).temporary(true),
                    parameter,
                    reference,
                );
            }
            _ if !argument.is_opaque()
                && argument.pointers < parameter.pointers
                && !matches!(argument.base, Base::Function(_)) =>
            {
                FitRank::Impossible
            }
            (_, Base::Primitive(Primitive::Bool)) if argument.pointers > 0 && !is_pointer => {
                TO_BOOL
            }
            _ if !parameter.is_opaque() && argument.pointers > parameter.pointers => {
                FitRank::Impossible
            }
            (Base::Class(_), Base::Class(_)) | (Base::Library(_), Base::Library(_))
                if is_same.is_none() && !argument.is_opaque() =>
            {
                // The same template, with arguments that are not all known.
                return if binds { Fit::at_best(same) } else { FitRank::Impossible.into() };
            }
            (Base::Number, Base::Primitive(_) | Base::Number)
            | (Base::Primitive(_) | Base::Enum(_), Base::Number)
                if !is_pointer =>
            {
                return Fit { best: same, worst: FitRank::Conversion(0) };
            }
            _ if is_same.is_none() => return Fit::UNKNOWN,
            (Base::Class(class), _)
                if !binds || parameter.pointers > 1 || class.decl.head.bases.is_empty() =>
            {
                FitRank::Impossible
            }
            (Base::Class(class), Base::Class(_) | Base::Library(_)) => {
                return self.fit_to_base(class, parameter, gains_const);
            }
            (Base::Library(a), Base::Library(b))
                if a.family() == Some(LibraryFamily::Stream) && b.family() == a.family() =>
            {
                return Fit::at_best(FitRank::Conversion(1));
            }
            _ if is_pointer || is_writable => FitRank::Impossible,
            (Base::Primitive(Primitive::Float), Base::Primitive(Primitive::Double)) => {
                FitRank::Promotion
            }
            (Base::Primitive(from), Base::Primitive(Primitive::Int)) if *from < Primitive::Int => {
                FitRank::Promotion
            }
            (Base::Enum(from), Base::Primitive(_)) if from.head.is_scoped => FitRank::Impossible,
            (Base::Enum(_), Base::Primitive(Primitive::Int)) => FitRank::Promotion,
            (Base::Primitive(_) | Base::Enum(_), Base::Primitive(_)) => FitRank::Conversion(0),
            _ => FitRank::Impossible,
        };
        rank.into()
    }

    /// For `{…}`, which fits a list by its worst item, and builds any other class.
    pub(super) fn fit_of_list(&self, items: &[Type], parameter: &Type) -> Fit {
        match (parameter.library(), parameter.class(), items) {
            (Some(list), ..) if list.name == "initializer_list" => {
                let each = items.iter().map(|item| self.fit(item, &list.argument(0), None));
                each.fold(FitRank::Exact.into(), |a: Fit, b| Fit {
                    best: a.best.max(b.best),
                    worst: a.worst.max(b.worst),
                })
            }
            (_, Some(_), [only]) if only.is_same(parameter) != Some(false) => Fit::UNKNOWN,
            (_, Some(_), _) => Fit::at_best(FitRank::UserDefined),
            (_, _, [_, _, ..])
                if !parameter.is_opaque()
                    && parameter.library().is_none()
                    && parameter.pointers == 0 =>
            {
                FitRank::Impossible.into()
            }
            _ => Fit::UNKNOWN,
        }
    }

    fn fit_to_base(&self, class: &Rc<Class>, parameter: &Type, gains_const: bool) -> Fit {
        let ancestors = self.ancestry(class).into_iter().skip(1);
        let mut ancestors = ancestors
            .filter(|(_, base)| matches!(&parameter.base, Base::Class(it) if it.name == base.name));
        let may_be_it =
            |base: &Type| base.is_unknown() || matches!(parameter.base, Base::Library(_));
        match ancestors.next() {
            Some((distance, _)) => {
                FitRank::Conversion(2 * distance + usize::from(gains_const)).into()
            }
            None if self.foreign_bases(class).iter().any(may_be_it) => {
                Fit::at_best(FitRank::Conversion(1))
            }
            None => FitRank::Impossible.into(),
        }
    }

    /// Through a constructor or a conversion operator.
    fn user_fit(&self, argument: &Type, parameter: &Type) -> Fit {
        let mut ways = Vec::new();
        if let Some(class) = parameter.class() {
            for Found { decl, scope } in self.constructors(class) {
                let head = &decl.head;
                if !head.is_explicit && head.takes(1) {
                    let context = Context::of(&decl, scope);
                    ways.push(head.parameters.first().map_or(Fit::UNKNOWN, |first| {
                        self.standard_fit(
                            argument,
                            &self.type_of(&first.written, &context),
                            first.written.reference,
                        )
                    }));
                }
            }
            ways.extend(
                self.foreign_bases(class)
                    .iter()
                    .any(|_| self.inherits_constructors(class))
                    .then_some(Fit::UNKNOWN),
            );
        }
        for operator in
            argument.class().map(|class| self.conversion_operators(class)).unwrap_or_default()
        {
            if !operator.decl.head.is_explicit {
                ways.push(self.standard_fit(&self.converted_by(&operator), parameter, None));
            }
        }
        ways.push(library_fit(argument, parameter));
        match ways.iter().filter(|way| way.is_possible()).map(|way| way.worst).min() {
            None => FitRank::Impossible.into(),
            Some(FitRank::Impossible) => Fit::at_best(FitRank::UserDefined),
            Some(_) => FitRank::UserDefined.into(),
        }
    }
}

/// Whether the standard library converts between them.
fn library_fit(argument: &Type, parameter: &Type) -> Fit {
    let family = |it: &Type| it.library().and_then(|library| library.family());
    let is_literal = argument.pointers == 1
        && matches!(argument.base, Base::Primitive(Primitive::Char | Primitive::WideChar));
    let is_view =
        |it: &Type| it.library().is_some_and(|it| it.name.ends_with("_view") || it.name == "span");
    match (family(argument), family(parameter)) {
        (Some(LibraryFamily::Wrapper), _)
        | (_, Some(LibraryFamily::Optional | LibraryFamily::Wrapper)) => Fit::UNKNOWN,
        (_, Some(LibraryFamily::Text)) if is_literal => FitRank::Exact.into(),
        (Some(LibraryFamily::Text), Some(LibraryFamily::Text)) if is_view(parameter) => {
            FitRank::Exact.into()
        }
        (Some(LibraryFamily::Sequence), _) if is_view(parameter) => Fit::UNKNOWN,
        (_, Some(LibraryFamily::Callable))
            if !matches!(argument.base, Base::Primitive(_) | Base::Enum(_)) =>
        {
            Fit::UNKNOWN
        }
        (None, Some(LibraryFamily::Pointer)) if matches!(argument.base, Base::Null) => {
            FitRank::Exact.into()
        }
        (
            from @ Some(LibraryFamily::Pointer | LibraryFamily::Tuple | LibraryFamily::Iterator),
            to,
        ) if from == to => Fit::UNKNOWN,
        _ => FitRank::Impossible.into(),
    }
}
