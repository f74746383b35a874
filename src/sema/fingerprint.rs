//! Hashes of types and scopes, by which what was worked out for one serves all that are like it.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::{FixedState, FoldHasher};

use super::lookup::Query;
use super::overload::CallArguments;
use super::types::{Base, Class, Found, Scope, Type};

/// An alias may double the size of a type at each step. A class counts as one, since it keeps its own hash.
const MOST_TYPES: usize = 500;

pub(super) struct Fingerprint {
    hasher: FoldHasher<'static>,
    types: usize,
}

impl Fingerprint {
    pub fn of(start: impl Hash) -> Self {
        let mut hasher = FixedState::default().build_hasher();
        start.hash(&mut hasher);
        Self { hasher, types: 0 }
    }

    /// Without the query's template arguments, which [`Self::optional_types`] adds.
    pub fn of_name(query: Query) -> Self {
        Self::of((query.name, query.is_type, query.reach))
    }

    /// Nothing if the types are too large to hash.
    pub fn finish(&self) -> Option<u64> {
        (self.types <= MOST_TYPES).then(|| self.hasher.finish())
    }

    pub fn add(&mut self, part: impl Hash) -> &mut Self {
        part.hash(&mut self.hasher);
        self
    }

    pub fn types(&mut self, types: &[Type]) -> &mut Self {
        self.types += types.len();
        if self.types <= MOST_TYPES {
            self.add(types.len());
            types.iter().for_each(|it| self.one(it));
        }
        self
    }

    /// An empty list differs from none.
    pub fn optional_types(&mut self, types: Option<&[Type]>) -> &mut Self {
        self.add(types.is_some()).types(types.unwrap_or_default())
    }

    pub fn class(&mut self, class: &Class) -> &mut Self {
        let own = class.fingerprint.get_or_init(|| {
            let mut own = Self::of((class.decl.key(), class.is_doubtful));
            own.types(&class.arguments).scope(&class.outer).finish()
        });
        if own.is_none() {
            self.types += MOST_TYPES + 1;
        }
        self.add(own)
    }

    pub fn found(&mut self, all: &[Found]) -> &mut Self {
        all.iter().fold(self.add(all.len()), |it, one| it.add(one.decl.key()).scope(&one.scope))
    }

    pub fn call(&mut self, functions: &[Found], arguments: &CallArguments) -> &mut Self {
        let CallArguments { types, is_open, template, object } = arguments;
        self.add(is_open).found(functions).types(types);
        self.types(object.as_slice()).optional_types(template.as_deref())
    }

    pub fn scope(&mut self, scope: &Scope) -> &mut Self {
        match scope {
            Scope::Namespace(name) => self.add(name),
            Scope::Class(class) => self.class(class),
        }
    }

    fn one(&mut self, it: &Type) {
        let Type { base, pointers, is_array, is_const, is_temporary, reference } = it;
        self.add((std::mem::discriminant(base), pointers, is_array, is_const));
        self.add((is_temporary, reference));
        match base {
            Base::Class(class) => self.class(class),
            Base::Local(local) => {
                local.members.iter().fold(self.types(&local.bases), |all, (name, own)| {
                    all.add(name).types(std::slice::from_ref(own))
                })
            }
            Base::Enum(decl) => self.add(decl.key()),
            Base::Library(library) => self.add(&library.name).types(&library.arguments),
            Base::Primitive(primitive) => self.add(primitive),
            Base::Value(value) => self.add(value),
            Base::Function(types) | Base::Pack(types) | Base::List(types) => self.types(types),
            Base::Number | Base::Zero | Base::Null | Base::Unknown => self,
        };
    }
}
