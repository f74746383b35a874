//! Names, types and heads as the source spells them, before any lookup.
//!
//! They are read from the stored parts of a declaration when a question needs them, so a build pays nothing.

mod head;
mod names;
mod types;
mod values;

pub use head::{Head, WrittenParameter};
pub use names::{Slot, WrittenName};
pub(super) use types::{path_at, typed};
pub use values::{default_arguments, initializer, parameter_list};

use compact_str::CompactString;

use super::heuristics::macros::NO_RULES;
use super::lex::tokenize;

/// `a::b<c>::d`
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Path {
    /// It starts with `::`.
    pub is_global: bool,
    pub parts: Vec<Part>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Part {
    pub name: CompactString,
    /// Values among them are [`Core::Unknown`], unless they are plain numbers or names.
    pub arguments: Option<Vec<WrittenType>>,
}

impl Path {
    pub fn parse(text: &str) -> Self {
        let tokens = tokenize(text, &NO_RULES);
        path_at(&tokens, 0..tokens.code_end, 0).0
    }

    pub fn word(name: &str) -> Self {
        Self { is_global: false, parts: vec![Part { name: name.into(), arguments: None }] }
    }

    pub fn last(&self) -> &str {
        self.parts.last().map_or("", |part| &part.name)
    }

    pub fn is_qualified(&self) -> bool {
        self.is_global || self.parts.len() > 1
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct WrittenType {
    pub core: Core,
    /// Array bounds count too.
    pub pointers: u8,
    /// So many of `pointers` are array bounds.
    pub bounds: u8,
    /// This says whether the core is const, and not a pointer to it.
    pub is_const: bool,
    pub reference: Option<ReferenceKind>,
    /// `...` follows it.
    pub is_expanded: bool,
    /// For [`Core::Function`], the result and then the parameters, if they could be read.
    pub signature: Vec<WrittenType>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Core {
    Named(Path),
    Primitive(Primitive),
    Auto,
    /// A function, or a pointer to one.
    Function,
    /// The expression in `decltype(…)`.
    TypeOf(String),
    /// A template argument that is a number, `true` or `false`.
    Value(i64),
    #[default]
    Unknown,
}

/// Numbers are in the order in which arithmetic widens them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Primitive {
    Void,
    Bool,
    Char,
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    WideChar,
    Int,
    Unsigned,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
    Int128,
    UnsignedInt128,
    Float,
    Double,
    LongDouble,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ReferenceKind {
    Lvalue,
    Rvalue,
}

impl WrittenType {
    pub fn of(core: Core) -> Self {
        Self { core, ..Self::default() }
    }

    /// Every part of its name, and of each name inside it.
    pub fn names(&self) -> Vec<&str> {
        let parts = self.path().map_or(&[][..], |path| &path.parts);
        let arguments = parts.iter().filter_map(|part| part.arguments.as_ref()).flatten();
        parts
            .iter()
            .map(|part| part.name.as_str())
            .chain(arguments.chain(&self.signature).flat_map(Self::names))
            .collect()
    }

    /// The first word of its name and of each name inside it, which is where a template parameter would stand.
    pub fn first_names(&self) -> Vec<&str> {
        if let Core::TypeOf(expression) = &self.core {
            return expression.split(|it: char| !it.is_alphanumeric() && it != '_').collect();
        }
        let parts = self.path().map_or(&[][..], |path| &path.parts);
        let arguments = parts.iter().filter_map(|part| part.arguments.as_ref()).flatten();
        let inner = arguments.chain(&self.signature).flat_map(Self::first_names);
        parts.first().map(|first| first.name.as_str()).into_iter().chain(inner).collect()
    }

    pub fn path(&self) -> Option<&Path> {
        if let Core::Named(path) = &self.core { Some(path) } else { None }
    }
}
