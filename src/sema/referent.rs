//! What a name or a member refers to, before any overload is chosen.

use std::rc::Rc;

use super::catalog::Decl;
use super::evaluate::Resolver;
use super::overload::MOST_OVERLOADS;
use super::types::{Base, Found, Meaning, Naming, Scope, Type};
use super::unit::TranslationUnit;
use crate::syntax::body::{Expression, Id};
use crate::syntax::written::{Part, Path};

/// What a name or a call refers to.
#[derive(Clone, Default)]
pub enum Referent {
    Resolved(Found),
    Ambiguous(Vec<Found>),
    /// All of these: the overloads that a `using` names, or what a template's instances each mean.
    Each {
        found: Vec<Found>,
        /// Other instances may mean something else.
        is_open: bool,
    },
    /// A constructor that `make_unique` or the like calls in turn.
    Forwarded(Found),
    Namespace(Rc<str>),
    /// Any member of that name might be meant.
    UnknownReceiver,
    /// Lookup finds nothing. It may be in a library, made by a macro, or behind a pointer.
    NotFound,
    /// It is certainly the standard library's.
    Library,
    /// A local, a cast, a built-in operator, or a class with no constructor to call.
    #[default]
    Nothing,
}

impl Referent {
    pub fn candidates(&self) -> &[Found] {
        match self {
            Self::Resolved(found) | Self::Forwarded(found) => std::slice::from_ref(found),
            Self::Ambiguous(found) | Self::Each { found, .. } => found,
            _ => &[],
        }
    }

    /// The same call, made on the caller's behalf.
    pub(super) fn forwarded(self) -> Self {
        if let Self::Resolved(found) = self { Self::Forwarded(found) } else { self }
    }
}

impl Resolver<'_> {
    /// What a name or a member stands for, before any overload is chosen.
    pub fn referent(&self, id: Id) -> Referent {
        let (object, path) = match &self.body.expressions[id] {
            Expression::Name { path, at } if self.macro_local(path, *at).is_some() => {
                return Referent::Nothing;
            }
            Expression::Call { callee, .. } => return self.referent(*callee),
            Expression::Name { path, at } => {
                return self.unit.referent_of(self.meaning(path, *at), path);
            }
            Expression::Member { object, is_arrow, path } => {
                (self.receiver(*object, *is_arrow), path)
            }
            Expression::Designator { path: Some(path), outer } => {
                (self.designated_object(id, *outer), path)
            }
            _ => return Referent::Nothing,
        };
        match self.member(&object, path) {
            Meaning::Type(_, Naming::Local) => Referent::Nothing,
            Meaning::Type(..) => self.missing_member(&object, path.last()),
            meaning => self.unit.referent_of(meaning, path),
        }
    }

    /// A class may lack the member because its type was deduced wrongly, or because a macro declares that.
    pub(super) fn missing_member(&self, object: &Type, name: &str) -> Referent {
        let has_it = |it: &Type| {
            it.library().is_some_and(|it| it.has_member(name) && !self.may_macro_declare(&it.name))
        };
        let bases = object.class().map(|class| self.unit.foreign_bases(class)).unwrap_or_default();
        if has_it(object) || !bases.is_empty() && bases.iter().all(has_it) {
            Referent::Library
        } else if object.is_unknown()
            || matches!(object.base, Base::Local(_))
            || object.library().is_some_and(|it| self.may_macro_declare(&it.name))
            || bases.iter().any(Type::is_unknown)
        {
            Referent::UnknownReceiver
        } else {
            Referent::NotFound
        }
    }
}

impl TranslationUnit<'_> {
    /// What `path` refers to, given that lookup found `meaning` for it.
    pub(super) fn referent_of(&self, meaning: Meaning, path: &Path) -> Referent {
        match meaning {
            Meaning::Namespace(name) => Referent::Namespace(name),
            Meaning::Type(_, Naming::Declaration(decl)) => {
                Referent::Resolved(self.found_as_spelled(decl))
            }
            Meaning::Type(_, Naming::OneOf(decls)) => Referent::Ambiguous(
                decls.iter().map(|it| self.found_as_spelled(it.clone())).collect(),
            ),
            Meaning::Type(_, Naming::Local) => Referent::Nothing,
            Meaning::Type(..) if is_standard(path) => Referent::Library,
            Meaning::Type(_, Naming::Unknown) if path.is_qualified() => Referent::UnknownReceiver,
            Meaning::Type(..) => Referent::NotFound,
            Meaning::Values { found, is_doubtful } => {
                let is_one =
                    |it: &Found| it.decl.kind.is_data() && it.scope.name() == found[0].scope.name();
                let mut found = if found.iter().all(is_one) { found[..1].to_vec() } else { found };
                if found.len() > 1
                    && found.len() <= MOST_OVERLOADS
                    && found.iter().all(|it| it.decl.kind.is_callable())
                {
                    found = self.distinct(found);
                }
                if found.len() == 1 && !is_doubtful {
                    Referent::Resolved(found.remove(0))
                } else {
                    Referent::Ambiguous(found)
                }
            }
        }
    }

    /// For a type or a macro, whose scope nobody needs looked up.
    pub(super) fn found_as_spelled(&self, decl: Rc<Decl>) -> Found {
        Found { scope: Scope::Namespace(decl.container().into()), decl }
    }
}

/// `std::decay_t<T>::node` may be the project's.
pub fn is_standard(path: &Path) -> bool {
    let [first, .., _] = &path.parts[..] else { return path.last() == "std" };
    let is_trait = |part: &Part| part.arguments.is_some() && part.name.ends_with("_t");
    first.name == "std"
        && !path.parts[..path.parts.len() - 1]
            .iter()
            .any(|it| is_trait(it) || it.name.ends_with("type"))
}
