//! From the declarations of a name to its meaning: aliases, specialisations and the arms of `#if`.

use std::rc::Rc;

use super::catalog::Decl;
use super::lookup::{Query, is_value};
use super::types::{Base, Class, Context, Found, MOST_ARMS, Meaning, Naming, Scope, Type};
use super::unit::{Reach, TranslationUnit};
use crate::syntax::facts::Kind;

const MOST_SPECIALISATIONS: usize = 100;

fn names_itself(alias: &Decl) -> bool {
    alias.head.written.path().is_some_and(|path| !path.is_qualified() && path.last() == alias.name)
}

impl TranslationUnit<'_> {
    /// What the declarations of one name in one scope amount to.
    pub(super) fn choose(
        &self,
        mut decls: Vec<Rc<Decl>>,
        scope: &Scope,
        query: Query,
    ) -> Option<Meaning> {
        if decls.iter().any(|decl| is_value(decl.kind)) {
            decls.retain(|decl| is_value(decl.kind));
            // Any library may have a global of the same name.
            let is_doubtful =
                scope.name().is_empty() && !decls.iter().any(|decl| self.sees(decl.file));
            let found = decls.into_iter().map(|decl| Found { decl, scope: scope.clone() });
            return Some(Meaning::Values { found: found.collect(), is_doubtful });
        }
        let rank = |it: &Decl| {
            (
                it.head.is_specialisation,
                !it.kind.is_class() && it.kind != Kind::Enum,
                it.file != self.file,
                !self.sees(it.file),
            )
        };
        let best = decls.iter().min_by_key(|decl| rank(decl))?.clone();
        let is_rival = |other: &Rc<Decl>| rank(other) == rank(&best) && other.file != best.file;
        if !self.sees(best.file) && decls.iter().any(is_rival) {
            return Some(Meaning::Type(Type::default(), Naming::OneOf(decls.into())));
        }
        let naming = Naming::Declaration(best.clone());
        let arguments = query.arguments.unwrap_or_default();
        if let Some(instance) = self.specialised(&decls, &best, scope, arguments) {
            return Some(Meaning::Type(Base::Class(instance).into(), naming));
        }
        let named = |decl: &Rc<Decl>| match decl.kind {
            Kind::Enum => Base::Enum(decl.clone()).into(),
            kind if kind.is_class() => {
                Base::Class(Class::new(decl.clone(), scope.clone(), arguments.to_vec())).into()
            }
            _ => self.aliased(decl, scope, arguments),
        };
        // Apart from `typedef struct a a;`, a second declaration means an `#if`.
        let is_alternative = |it: &&Rc<Decl>| {
            !it.is(&best)
                && it.file == best.file
                && it.kind.is_alias()
                && !names_itself(it)
                && !it.lines.overlaps(best.lines)
                && scope.class().is_none_or(|class| class.decl.lines.contains(it.lines))
        };
        let either = |first: Type, second: Type| match (first.class(), second.class()) {
            (Some(subclass), Some(base))
                if self.base_classes(subclass).iter().any(|it| it.name == base.name) =>
            {
                second
            }
            _ => first.or_else(second),
        };
        Some(Meaning::Type(
            decls
                .iter()
                .filter(is_alternative)
                .take(MOST_ARMS)
                .map(named)
                .fold(named(&best), either),
            naming,
        ))
    }

    /// Nothing if no specialisation among `decls` can take the place of `primary`.
    fn specialised(
        &self,
        decls: &[Rc<Decl>],
        primary: &Rc<Decl>,
        scope: &Scope,
        arguments: &[Type],
    ) -> Option<Rc<Class>> {
        if arguments.is_empty() {
            return None;
        }
        let specialisations = decls.iter().filter(|it| it.head.is_specialisation);
        specialisations.clone().next()?;
        let complete = self.with_defaults(primary, scope, arguments);
        let (mut possible, mut certain) = (Vec::new(), Vec::new());
        for decl in specialisations.take(MOST_SPECIALISATIONS) {
            let matches = self.match_all(
                &decl.head.specialised,
                &complete,
                &mut Context::of(decl, scope.clone()),
            );
            let class = Class::new(decl.clone(), scope.clone(), complete.clone());
            match matches {
                Some(true) if decl.head.template.is_empty() => return Some(class),
                Some(true) => certain.push(class),
                Some(false) => {}
                None => possible.push(class),
            }
        }
        if possible.is_empty() && certain.len() == 1 {
            return certain.pop();
        }
        possible.append(&mut certain);
        match primary.head.is_specialisation {
            true if possible.len() == 1 => possible.pop(),
            true => Some(possible.first()?.doubtful()),
            false => possible
                .first()
                .map(|_| Class::new(primary.clone(), scope.clone(), arguments.to_vec()).doubtful()),
        }
    }

    fn aliased(&self, alias: &Decl, scope: &Scope, arguments: &[Type]) -> Type {
        // `typedef struct a a;` with no definition in sight.
        if names_itself(alias)
            && let Some(path) = alias.head.written.path()
        {
            let query = Query { is_type: true, ..Query::value(&alias.name) };
            let outer = scope.class().map(|class| class.outer.clone());
            let meaning = match outer {
                Some(outer) => self.meaning(path, &Context::at(outer), true),
                None => {
                    let classes = self.declared(
                        Some(scope.name()),
                        query.name,
                        Reach::Anywhere,
                        Kind::is_class,
                    );
                    self.choose(classes, scope, query).unwrap_or_else(Meaning::unknown)
                }
            };
            return if let Meaning::Type(named, _) = meaning { named } else { Type::default() };
        }
        self.type_of(&alias.head.written, &self.bound(alias, scope.clone(), arguments))
    }
}
