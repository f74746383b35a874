//! What is known of the standard library without its headers: enough to follow a chain through it.

use std::rc::Rc;

use super::types::{Base, Type};
use crate::syntax::written::Primitive;

/// A name that the project does not declare.
pub struct Library {
    /// Without its namespace.
    pub name: String,
    pub arguments: Vec<Type>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LibraryFamily {
    /// Has `->` and `*`.
    Pointer,
    Optional,
    /// Converts to what it holds.
    Wrapper,
    Sequence,
    Set,
    Map,
    Iterator,
    Tuple,
    Text,
    Stream,
    Callable,
    /// Nothing converts to it.
    Handle,
}

fn family(name: &str) -> Option<LibraryFamily> {
    Some(match name {
        "unique_ptr" | "shared_ptr" | "weak_ptr" | "auto_ptr" | "scoped_ptr" | "intrusive_ptr"
        | "scoped_refptr" | "raw_ptr" | "QPointer" | "QScopedPointer" | "QSharedPointer"
        | "ComPtr" | "CComPtr" | "com_ptr" | "not_null" => LibraryFamily::Pointer,
        "optional" | "expected" | "StatusOr" => LibraryFamily::Optional,
        "atomic" | "reference_wrapper" => LibraryFamily::Wrapper,
        "vector" | "deque" | "list" | "forward_list" | "array" | "span" | "queue" | "stack"
        | "priority_queue" | "initializer_list" | "valarray" | "QList" | "QVector"
        | "InlinedVector" => LibraryFamily::Sequence,
        "set" | "multiset" | "unordered_set" | "unordered_multiset" | "flat_set"
        | "flat_hash_set" => LibraryFamily::Set,
        "map" | "multimap" | "unordered_map" | "unordered_multimap" | "flat_map"
        | "flat_hash_map" => LibraryFamily::Map,
        ITERATOR | REVERSE_ITERATOR => LibraryFamily::Iterator,
        "pair" | "tuple" => LibraryFamily::Tuple,
        "string" | "wstring" | "string_view" | "wstring_view" => LibraryFamily::Text,
        "ostream" | "istream" | "ofstream" | "ifstream" | "stringstream" | "ostringstream"
        | "istringstream" => LibraryFamily::Stream,
        "function" => LibraryFamily::Callable,
        "va_list" | "FILE" => LibraryFamily::Handle,
        _ => return None,
    })
}

/// The members of the standard's containers, strings, streams and pointers.
const STANDARD_MEMBERS: &str = "append assign at back bad base begin c_str capacity cbegin cend clear close \
    compare compare_exchange_strong compare_exchange_weak contains copy count crbegin crend data emplace \
    emplace_back emplace_front emplace_hint empty end ends_with eof equal_range erase error exchange expired \
    extract fail fetch_add fetch_and fetch_or fetch_sub fill find find_first_not_of find_first_of \
    find_last_not_of find_last_of first flags flush front gcount get getline good has_value ignore insert \
    insert_or_assign is_open last length load lock lower_bound max_size merge open peek pop pop_back pop_front \
    precision push push_back push_front put rbegin rdbuf read release remove remove_if remove_prefix \
    remove_suffix rend replace reserve reset resize reverse rfind second seekg seekp setf shrink_to_fit size \
    sort splice starts_with store str subspan substr swap tellg tellp top try_emplace unique upper_bound \
    use_count value value_or width write";

/// Stands for the iterator of any container, with the element as its argument.
const ITERATOR: &str = "(iterator)";

const REVERSE_ITERATOR: &str = "(reverse iterator)";

pub fn is_known(name: &str) -> bool {
    family(name).is_some()
}

pub fn named(name: &str, arguments: Vec<Type>) -> Type {
    match name {
        "remove_cv_t" | "remove_const_t" | "remove_reference_t" | "remove_cvref_t" | "decay_t" => {
            arguments.into_iter().next().unwrap_or_default().copied()
        }
        "enable_if_t" => arguments.into_iter().nth(1).unwrap_or(Primitive::Void.into()),
        "conditional_t" if let [Type { base: Base::Value(test), .. }, yes, no] = &arguments[..] => {
            if *test == 0 {
                no.clone()
            } else {
                yes.clone()
            }
        }
        // A trait may give any type, the project's too.
        _ if name.ends_with("_t") && !arguments.is_empty() => Type::default(),
        _ => global(name).unwrap_or_else(|| {
            Base::Library(Rc::new(Library { name: name.into(), arguments })).into()
        }),
    }
}

/// The aliases of built-in types, as on a 64-bit Unix.
pub fn global(name: &str) -> Option<Type> {
    Some(Type::from(match name {
        "int8_t" => Primitive::SignedChar,
        "uint8_t" => Primitive::UnsignedChar,
        "int16_t" => Primitive::Short,
        "uint16_t" => Primitive::UnsignedShort,
        "int32_t" => Primitive::Int,
        "uint32_t" => Primitive::Unsigned,
        "int_least8_t" | "int_fast8_t" => Primitive::SignedChar,
        "int_least16_t" => Primitive::Short,
        "int_least32_t" => Primitive::Int,
        "int64_t" | "int_least64_t" | "int_fast16_t" | "int_fast32_t" | "int_fast64_t"
        | "intptr_t" | "ptrdiff_t" | "ssize_t" | "intmax_t" => Primitive::Long,
        "uint_least8_t" | "uint_fast8_t" => Primitive::UnsignedChar,
        "uint_least16_t" => Primitive::UnsignedShort,
        "uint_least32_t" => Primitive::Unsigned,
        "uint64_t" | "uint_least64_t" | "uint_fast16_t" | "uint_fast32_t" | "uint_fast64_t"
        | "uintptr_t" | "size_t" | "uintmax_t" => Primitive::UnsignedLong,
        "nullptr_t" | "NULL" => return Some(Base::Null.into()),
        _ => return None,
    }))
}

fn iterator(element: Type) -> Type {
    named(ITERATOR, vec![element])
}

fn reverse_iterator(element: Type) -> Type {
    named(REVERSE_ITERATOR, vec![element])
}

impl Library {
    pub fn family(&self) -> Option<LibraryFamily> {
        family(&self.name)
    }

    pub fn is_known(&self) -> bool {
        self.family().is_some()
    }

    pub fn argument(&self, index: usize) -> Type {
        self.arguments.get(index).cloned().unwrap_or_default()
    }

    /// `self::name`
    pub fn nested(&self, name: &str, arguments: Option<&[Type]>) -> Type {
        match name {
            _ if self.arguments.is_empty() && !self.is_known() => {
                named(name, arguments.unwrap_or_default().to_vec())
            }
            "iterator" => iterator(self.element()),
            "const_iterator" => iterator(self.element().within(true)),
            "reverse_iterator" => reverse_iterator(self.element()),
            "const_reverse_iterator" => reverse_iterator(self.element().within(true)),
            "value_type" | "reference" | "const_reference" | "element_type" => self.element(),
            "type" if self.name != "type_identity" => {
                named(&format!("{}_t", self.name), self.arguments.clone())
            }
            "type" => self.argument(0),
            "mapped_type" => self.argument(1),
            "size_type" | "npos" => Primitive::UnsignedLong.into(),
            _ => Type::default(),
        }
    }

    /// What it holds, or points to.
    pub fn element(&self) -> Type {
        match self.family() {
            Some(LibraryFamily::Map) => {
                named("pair", vec![self.argument(0).within(true), self.argument(1)])
            }
            Some(LibraryFamily::Set) => self.argument(0).within(true),
            Some(LibraryFamily::Text) if self.name.starts_with('w') => Primitive::WideChar.into(),
            Some(LibraryFamily::Text) => Primitive::Char.into(),
            // `unique_ptr<T[]>` holds what `T*` points to, and so does an array of them.
            Some(LibraryFamily::Pointer) => self.argument(0).pointee().unwrap_or(self.argument(0)),
            Some(
                LibraryFamily::Sequence
                | LibraryFamily::Iterator
                | LibraryFamily::Optional
                | LibraryFamily::Wrapper,
            ) => self.argument(0),
            _ => Type::default(),
        }
    }

    /// The type of a field, or the result of a method or an operator.
    pub fn member(&self, name: &str, is_const: bool) -> Type {
        let Some(family) = self.family() else { return Type::default() };
        let is_const = is_const
            && !matches!(
                family,
                LibraryFamily::Pointer | LibraryFamily::Iterator | LibraryFamily::Wrapper
            )
            && self.name != "span";
        let element = self.element().within(is_const);
        let itself = || named(&self.name, self.arguments.clone());
        match (family, name) {
            (_, "size" | "length" | "count" | "capacity")
            | (LibraryFamily::Text, "find" | "rfind") => Primitive::UnsignedLong.into(),
            (_, "empty" | "has_value" | "contains") => Primitive::Bool.into(),
            (LibraryFamily::Tuple, "first") => self.argument(0).within(is_const),
            (LibraryFamily::Tuple, "second") | (LibraryFamily::Map, "at" | "operator[]") => {
                self.argument(1).within(is_const)
            }
            (LibraryFamily::Pointer, "lock") => named("shared_ptr", self.arguments.clone()),
            (LibraryFamily::Pointer, "get" | "Get" | "release" | "data")
            | (LibraryFamily::Sequence, "data") => element.pointer(),
            (
                LibraryFamily::Pointer | LibraryFamily::Optional | LibraryFamily::Iterator,
                "operator->",
            ) => element.pointer(),
            (LibraryFamily::Text, "c_str" | "data") => element.within(true).pointer(),
            (LibraryFamily::Text, "substr" | "append" | "operator+" | "operator+=") => itself(),
            (LibraryFamily::Iterator, "operator++" | "operator--" | "operator+") => itself(),
            (LibraryFamily::Stream, "str") => named("string", Vec::new()),
            (LibraryFamily::Stream, "operator<<" | "operator>>") => itself(),
            (LibraryFamily::Map | LibraryFamily::Set, "insert" | "emplace" | "try_emplace")
                if !self.name.contains("multi") =>
            {
                named("pair", vec![iterator(element), Primitive::Bool.into()])
            }
            (_, "begin" | "end" | "find" | "lower_bound" | "upper_bound" | "erase" | "insert") => {
                iterator(element)
            }
            (_, "cbegin" | "cend") => iterator(element.within(true)),
            (_, "rbegin" | "rend") => reverse_iterator(element),
            (_, "crbegin" | "crend") => reverse_iterator(element.within(true)),
            (
                _,
                "at" | "front" | "back" | "top" | "first" | "last" | "emplace_back" | "value"
                | "value_or" | "load" | "exchange" | "get" | "operator[]" | "operator*",
            ) => element,
            _ => Type::default(),
        }
    }

    /// Whether the standard type of this name has such a member.
    pub fn has_member(&self, name: &str) -> bool {
        self.is_known() && STANDARD_MEMBERS.split(' ').any(|member| member == name)
    }

    /// What the function of this name constructs from its arguments.
    pub fn constructs(&self) -> Option<Type> {
        matches!(&*self.name, "make_unique" | "make_shared" | "make_optional")
            .then(|| self.argument(0))
    }

    /// What the method constructs, and how many of its arguments come before those for the constructor.
    pub fn emplaces(&self, method: &str) -> Option<(Type, usize)> {
        use LibraryFamily::*;
        let is_adaptor = matches!(&*self.name, "queue" | "stack" | "priority_queue");
        Some(match (self.family()?, method) {
            (Sequence, "emplace") if !is_adaptor => (self.argument(0), 1),
            (Sequence | Set | Optional, "emplace" | "emplace_back" | "emplace_front") => {
                (self.argument(0), 0)
            }
            (Map, "emplace" | "try_emplace") => (self.argument(1), 1),
            _ => return None,
        })
    }

    /// The type of an item in the braces that initialise it.
    pub fn listed(&self, position: usize) -> Option<Type> {
        match self.family()? {
            LibraryFamily::Tuple => Some(self.argument(position)),
            LibraryFamily::Sequence | LibraryFamily::Set | LibraryFamily::Map => {
                Some(self.element())
            }
            _ => None,
        }
    }

    /// The type to which the method converts its argument, if that is an element or a key.
    pub fn parameter(&self, method: &str) -> Option<Type> {
        use LibraryFamily::*;
        match (self.family()?, method) {
            (Sequence, "push_back" | "push_front" | "push")
            | (Set, "insert")
            | (Set | Map, "find" | "count" | "contains" | "at" | "operator[]") => {
                Some(self.argument(0))
            }
            _ => None,
        }
    }

    /// The result of calling the function or constructor of this name.
    pub fn call(self: &Rc<Self>, arguments: &[Type]) -> Type {
        let first = || arguments.first().cloned().unwrap_or_default();
        let result = match self.name.as_str() {
            "make_unique" | "make_shared" | "static_pointer_cast" | "dynamic_pointer_cast" => {
                named(
                    if self.name == "make_unique" { "unique_ptr" } else { "shared_ptr" },
                    vec![self.argument(0)],
                )
            }
            "make_pair" => named("pair", arguments.iter().cloned().map(Type::copied).collect()),
            "qobject_cast" | "bit_cast" | "any_cast" => self.argument(0),
            "min" | "max" | "clamp" if !self.arguments.is_empty() => self.argument(0),
            "move" if arguments.len() == 1 => first(),
            "min" | "max" | "clamp" if arguments.len() > 1 => first(),
            "exchange" | "next" | "prev" => first(),
            "find" | "find_if" | "lower_bound" | "upper_bound" | "min_element" | "max_element" => {
                Some(first())
                    .filter(|it| it.library().is_some_and(|it| it.name == ITERATOR))
                    .unwrap_or_default()
            }
            "get" if let Base::Value(position) = self.argument(0).base => {
                let tuple = first()
                    .library()
                    .filter(|it| it.family() == Some(LibraryFamily::Tuple))
                    .map(|it| it.argument(position as usize));
                return tuple.unwrap_or_default();
            }
            "get" if self.argument(0).class().is_some() => return self.argument(0),
            "declval" | "forward" => self.argument(0),
            "to_string" => named("string", Vec::new()),
            "strlen" => Primitive::UnsignedLong.into(),
            _ if self.is_known() => Base::Library(self.clone()).into(),
            _ => Type::default(),
        };
        result.temporary(true)
    }
}
