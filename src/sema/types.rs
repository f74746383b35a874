//! Types and scopes after lookup.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use super::catalog::Decl;
use super::library::Library;
use crate::syntax::body::LocalName;
use crate::syntax::facts::{qualify, split_scope};
use crate::syntax::written::{Primitive, ReferenceKind};

/// So many `#if` arms may each give a name a type of their own.
pub const MOST_ARMS: usize = 8;
/// Template arguments are compared to this depth.
const DEEPEST_COMPARED: u8 = 6;

#[derive(Clone, Default)]
pub struct Type {
    pub base: Base,
    pub pointers: u8,
    /// All of `pointers` are array bounds, so the elements are part of it.
    pub is_array: bool,
    /// This says whether the base is const, and not a pointer to it.
    pub is_const: bool,
    pub is_temporary: bool,
    /// As it was declared, perhaps by an alias. Only signatures are compared by it.
    pub reference: Option<ReferenceKind>,
}

#[derive(Clone, Default)]
pub enum Base {
    Class(Rc<Class>),
    Local(Rc<LocalType>),
    Enum(Rc<Decl>),
    /// Not declared in the project.
    Library(Rc<Library>),
    Primitive(Primitive),
    /// One of several built-in types, as the configuration has it.
    Number,
    /// The literal `0`.
    Zero,
    Null,
    /// A function, a pointer to one or a lambda. Its result and then its parameters, or nothing if they are unknown.
    Function(Rc<[Type]>),
    /// A template argument that is a number.
    Value(i64),
    /// What a parameter pack is bound to.
    Pack(Rc<[Type]>),
    /// `{…}`, which has no type of its own.
    List(Rc<[Type]>),
    #[default]
    Unknown,
}

impl From<Base> for Type {
    fn from(base: Base) -> Self {
        Self { base, ..Self::default() }
    }
}

impl From<Primitive> for Type {
    fn from(primitive: Primitive) -> Self {
        Base::Primitive(primitive).into()
    }
}

impl Type {
    /// Nothing for a pointer to one.
    pub fn class(&self) -> Option<&Rc<Class>> {
        if let (Base::Class(class), 0) = (&self.base, self.pointers) { Some(class) } else { None }
    }

    /// That of its class or enum, behind any pointers.
    pub fn declaration(&self) -> Option<&Rc<Decl>> {
        match &self.base {
            Base::Class(class) => Some(&class.decl),
            Base::Enum(decl) => Some(decl),
            _ => None,
        }
    }

    /// Whether `accepts` takes its declaration, or that of a template argument, a result or a parameter in it.
    pub fn involves(&self, accepts: &impl Fn(&Decl) -> bool) -> bool {
        const MOST_PARTS: usize = 100;
        let mut pending = vec![self];
        let parts = std::iter::from_fn(|| {
            let part = pending.pop()?;
            pending.extend(match &part.base {
                Base::Function(signature) => signature,
                _ => part.template_arguments(),
            });
            Some(part)
        });
        parts.take(MOST_PARTS).filter_map(Type::declaration).any(|it| accepts(it))
    }

    pub fn library(&self) -> Option<&Library> {
        if let (Base::Library(it), 0) = (&self.base, self.pointers) { Some(it) } else { None }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.base, Base::Unknown)
    }

    pub fn template_arguments(&self) -> &[Type] {
        match &self.base {
            Base::Class(class) => &class.arguments,
            Base::Library(library) => &library.arguments,
            Base::Pack(types) => types,
            _ => &[],
        }
    }

    pub fn pointer(self) -> Self {
        self.with_pointers(1)
    }

    /// A function and a pointer to it are alike to a call.
    pub fn with_pointers(self, more: u8) -> Self {
        let is_function = matches!(self.base, Base::Function(_));
        Self {
            is_array: self.is_array && more == 0,
            pointers: if is_function { 0 } else { self.pointers.saturating_add(more) },
            ..self
        }
    }

    pub fn pointee(&self) -> Option<Self> {
        Some(Self { pointers: self.pointers.checked_sub(1)?, is_temporary: false, ..self.clone() })
    }

    pub fn temporary(self, is_temporary: bool) -> Self {
        Self { is_temporary, ..self }
    }

    /// As part of something that may be const.
    pub fn within(self, is_const: bool) -> Self {
        Self {
            is_const: self.is_const || is_const && (self.pointers == 0 || self.is_array),
            ..self
        }
    }

    /// What a copy of it has.
    pub fn copied(self) -> Self {
        Self {
            is_const: self.is_const && self.pointers > 0,
            is_array: false,
            is_temporary: false,
            ..self
        }
    }

    /// Apart from `const`. Nothing if that cannot be told.
    pub fn is_same(&self, other: &Type) -> Option<bool> {
        self.is_same_within(other, DEEPEST_COMPARED)
    }

    fn is_same_within(&self, other: &Type, depth: u8) -> Option<bool> {
        let all_same = |ours: &[Type], theirs: &[Type]| {
            let depth = depth.checked_sub(1)?;
            let each: Vec<_> =
                ours.iter().zip(theirs).map(|(a, b)| a.is_same_within(b, depth)).collect();
            if each.contains(&Some(false)) {
                Some(false)
            } else {
                each.into_iter().min().unwrap_or(Some(true))
            }
        };
        match (&self.base, &other.base) {
            (Base::Library(a), Base::Library(b)) if a.name == b.name => {
                if self.pointers == other.pointers {
                    all_same(&a.arguments, &b.arguments)
                } else {
                    Some(false)
                }
            }
            _ if self.is_opaque() || other.is_opaque() => None,
            _ if self.pointers != other.pointers => Some(false),
            (Base::Class(a), Base::Class(b)) if a.name == b.name => {
                all_same(&a.arguments, &b.arguments)
            }
            (Base::Enum(a), Base::Enum(b)) => {
                Some(a.name == b.name && a.container() == b.container())
            }
            (Base::Primitive(a), Base::Primitive(b)) => Some(a == b),
            (Base::Null, Base::Null) => Some(true),
            (Base::Value(a), Base::Value(b)) => Some(a == b),
            (Base::Function(_), Base::Function(_))
            | (Base::Number, Base::Number | Base::Primitive(_))
            | (Base::Primitive(_), Base::Number) => None,
            _ => Some(false),
        }
    }

    /// What is certain of a name that the arms of an `#if` give these two meanings.
    pub fn or_else(self, other: Type) -> Type {
        let base = match (&self.base, &other.base) {
            _ if self.pointers != other.pointers => return Type::default(),
            (Base::Class(a), Base::Class(b)) if a.name == b.name => return self,
            // A stand-in, such as one smart pointer for another, most likely gives the same types.
            (Base::Class(a), Base::Class(b)) if a.decl.name == b.decl.name => {
                Base::Class(a.doubtful())
            }
            (Base::Library(a), Base::Library(b)) if a.family() == b.family() || !b.is_known() => {
                return self;
            }
            (Base::Library(a), Base::Library(_)) if !a.is_known() => return other,
            _ if self.is_same(&other) == Some(true) => return self,
            (Base::Primitive(_) | Base::Number, Base::Primitive(_) | Base::Number) => Base::Number,
            (Base::Class(class), Base::Library(_)) | (Base::Library(_), Base::Class(class)) => {
                Base::Class(class.doubtful())
            }
            _ => Base::Unknown,
        };
        Type { base, ..self }
    }

    /// It might be anything: a name from a library may be an alias.
    pub fn is_opaque(&self) -> bool {
        match &self.base {
            Base::Library(library) => !library.is_known(),
            base => matches!(base, Base::Unknown | Base::Local(_) | Base::Pack(_) | Base::List(_)),
        }
    }
}

/// A class, or an instance of a class template.
#[derive(Clone)]
pub struct Class {
    pub decl: Rc<Decl>,
    /// Qualified.
    pub name: String,
    /// Empty inside the template itself.
    pub arguments: Vec<Type>,
    pub outer: Scope,
    /// The name may instead stand for a specialisation, or for a library's type.
    pub is_doubtful: bool,
    /// Once that is worked out. Nothing if it is too large to have one.
    pub fingerprint: OnceCell<Option<u64>>,
}

/// A class that a body defines.
pub struct LocalType {
    pub bases: Vec<Type>,
    /// The type of each field, and the result of each method.
    pub members: Vec<(String, Type)>,
}

impl Class {
    pub fn new(decl: Rc<Decl>, outer: Scope, arguments: Vec<Type>) -> Rc<Self> {
        let name = qualify(outer.name(), &decl.name).into();
        Rc::new(Self {
            decl,
            name,
            arguments,
            outer,
            is_doubtful: false,
            fingerprint: OnceCell::new(),
        })
    }

    pub fn doubtful(&self) -> Rc<Self> {
        self.with_doubt(true)
    }

    pub fn with_doubt(&self, is_doubtful: bool) -> Rc<Self> {
        Rc::new(Self { is_doubtful, fingerprint: OnceCell::new(), ..self.clone() })
    }
}

#[derive(Clone)]
pub enum Scope {
    Namespace(Rc<str>),
    Class(Rc<Class>),
}

impl Scope {
    pub fn name(&self) -> &str {
        match self {
            Self::Namespace(name) => name,
            Self::Class(class) => &class.name,
        }
    }

    pub fn class(&self) -> Option<&Rc<Class>> {
        if let Self::Class(class) = self { Some(class) } else { None }
    }

    /// Itself, then each scope around it.
    pub fn outwards(&self) -> impl Iterator<Item = Scope> + use<> {
        std::iter::successors(Some(self.clone()), |scope| match scope {
            Self::Namespace(name) if name.is_empty() => None,
            Self::Namespace(name) => Some(Self::Namespace(split_scope(name).0.into())),
            Self::Class(class) => Some(class.outer.clone()),
        })
    }
}

/// A declaration, with the scope in which it was found.
#[derive(Clone)]
pub struct Found {
    pub decl: Rc<Decl>,
    pub scope: Scope,
}

/// Where a name is written.
#[derive(Clone)]
pub struct Context<'a> {
    pub scope: Scope,
    /// A test's body is a member of it.
    pub fixture: Option<Rc<Class>>,
    /// The declaration in whose head or code the name stands, if that matters.
    pub owner: Option<&'a Decl>,
    /// Template parameters, with the arguments that are substituted for them.
    pub bindings: Vec<(&'a str, Type)>,
    /// Present inside a body.
    pub locals: Option<&'a [(LocalName, Range<usize>)]>,
    /// The token of the body, where that is known.
    pub token: Option<usize>,
}

impl<'a> Context<'a> {
    pub fn at(scope: Scope) -> Self {
        Self { scope, fixture: None, owner: None, bindings: Vec::new(), locals: None, token: None }
    }

    /// With their indexes. Where the token is not known, all of them.
    pub fn locals_in_reach(&self) -> impl DoubleEndedIterator<Item = (usize, &'a LocalName)> {
        let all = self.locals.unwrap_or_default().iter().enumerate();
        all.filter(|(_, (_, reach))| self.token.is_none_or(|at| reach.contains(&at)))
            .map(|(index, (name, _))| (index, name))
    }

    /// In the signature of `decl`, whose template parameters are not known.
    pub fn of(decl: &'a Decl, scope: Scope) -> Self {
        let names = decl.head.template.iter().filter_map(|parameter| parameter.name.as_deref());
        let bindings = names.map(|name| (name, Type::default())).collect();
        Self { bindings, owner: Some(decl), ..Self::at(scope) }
    }

    pub fn binding(&mut self, name: &str) -> Option<&mut Type> {
        self.bindings.iter_mut().rfind(|(own, _)| *own == name).map(|(_, bound)| bound)
    }
}

/// What a type's name itself refers to, before any alias is followed.
#[derive(Clone)]
pub enum Naming {
    Declaration(Rc<Decl>),
    /// Lookup could not choose.
    OneOf(Rc<[Rc<Decl>]>),
    /// A template parameter, or a type that a body declares.
    Local,
    /// Nothing in the project has that name there.
    NotFound,
    /// The scope in which it was sought is unknown.
    Unknown,
}

/// What a name stands for.
#[derive(Clone)]
pub enum Meaning {
    Namespace(Rc<str>),
    /// Also any name from a library, and, as an unknown type, any that cannot be followed.
    Type(Type, Naming),
    Values {
        found: Vec<Found>,
        /// Something outside the project may be meant instead.
        is_doubtful: bool,
    },
}

impl Meaning {
    pub fn unknown() -> Self {
        Self::Type(Type::default(), Naming::Unknown)
    }

    /// Overloads add up. Otherwise the first meaning stands.
    pub fn merge(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        match (first, second) {
            (
                Some(Self::Values { mut found, is_doubtful }),
                Some(Self::Values { found: more, .. }),
            ) => {
                found.extend(more);
                Some(Self::Values { found, is_doubtful })
            }
            (Some(Self::Type(first, _)), Some(second @ Self::Values { .. }))
                if first.is_unknown() =>
            {
                Some(second)
            }
            // `using std::swap;` beside overloads of the project's own.
            (Some(Self::Type(first, _)), Some(second @ Self::Values { .. }))
                if first.library().is_some() =>
            {
                Some(second)
            }
            (first, second) => first.or(second),
        }
    }
}
