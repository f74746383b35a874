//! Chooses the constructor that builds an object.

use super::calls::Evaluation;
use super::catalog::Decl;
use super::evaluate::Resolver;
use super::overload::CallArguments;
use super::types::{Base, Found, Meaning, Type};
use crate::syntax::body::{Expression, Id};

impl Resolver<'_> {
    /// `id` is the expression whose parentheses or braces hold the arguments.
    pub(super) fn build(&self, id: Id, made: Type, arguments: &[Id]) -> Evaluation {
        let arguments = self.arguments(arguments, None, None);
        if self.body.braced.contains(&id) {
            self.construct_from_list(made, arguments)
        } else {
            self.construct(made, &arguments)
        }
    }

    pub(super) fn construct(&self, made: Type, arguments: &CallArguments) -> Evaluation {
        let mut constructors =
            made.class().map(|class| self.unit.constructors(class)).unwrap_or_default();
        // The compiler writes the copy constructor that a class leaves out.
        if matches!(&arguments.types[..], [only] if only.is_same(&made) == Some(true)) {
            constructors.retain(|it| is_copy_or_move(&it.decl));
        } else if let [only] = &arguments.types[..]
            && !only.is_opaque()
            && only.class().is_none()
        {
            // A copy could only take what another constructor has made, and that one fits better.
            constructors.retain(|it| !is_copy_or_move(&it.decl));
        } else if arguments.types.is_empty() && !arguments.is_open {
            // The compiler may supply this one too.
            constructors.retain(|it| it.decl.head.takes(0));
        }
        let callee = self.choose(constructors, arguments).callee;
        Evaluation { result: made.temporary(true), ..callee.into() }
    }

    /// Braces prefer a constructor that takes an `initializer_list`.
    fn construct_from_list(&self, made: Type, items: CallArguments) -> Evaluation {
        let takes_list = |it: &Found| {
            it.decl.head.takes(1)
                && it
                    .decl
                    .head
                    .parameters
                    .first()
                    .and_then(|it| it.written.path())
                    .is_some_and(|it| it.last() == "initializer_list")
        };
        let mut for_lists =
            made.class().map(|class| self.unit.constructors(class)).unwrap_or_default();
        for_lists.retain(takes_list);
        let is_copy = matches!(&items.types[..], [only] if only.is_same(&made) == Some(true));
        if for_lists.is_empty() || items.types.is_empty() || is_copy {
            return self.construct(made, &items);
        }
        let list = CallArguments {
            types: vec![Base::List(items.types.into()).into()],
            ..CallArguments::default()
        };
        Evaluation { result: made.temporary(true), ..self.choose(for_lists, &list).callee.into() }
    }

    /// A field or a base among a constructor's initialisers.
    pub(super) fn initialize(&self, id: Id, subject: Id, ids: &[Id]) -> Evaluation {
        let Expression::Name { path, at } = &self.body.expressions[subject] else {
            return Evaluation::default();
        };
        match self.meaning(path, *at) {
            Meaning::Values { found, .. } if found[0].decl.head.written.reference.is_some() => {
                Evaluation::default()
            }
            meaning => self.build(id, self.value(&meaning), ids),
        }
    }
}

pub fn is_copy_or_move(constructor: &Decl) -> bool {
    constructor.head.required() <= 1
        && constructor.head.parameters.first().is_some_and(|first| {
            first.written.reference.is_some()
                && first.written.path().is_some_and(|path| path.last() == constructor.name)
        })
}
