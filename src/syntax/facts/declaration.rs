//! One declaration, with the structure that lookup needs apart from the text that people read.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

use super::{Flag, Flags, Kind, Lines, Span};
use crate::syntax::text::type_names::type_names;

/// A symbol or a piece of data.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Declaration {
    // The store reads the fields up to the signature alone. Those that neighbours have in common stand together, so that they compress.
    pub kind: Kind,
    /// An index into [`Facts::scopes`].
    pub scope: u32,
    pub name_offset: NameOffset,
    /// Absent for nearly all.
    pub derived: Option<Box<Derived>>,
    #[serde(with = "start_and_length")]
    pub lines: Lines,
    /// What may call something: a body with its initialisers, a variable's value, or a macro's.
    pub code: Option<Code>,
    pub name: String,
    /// The head on one line, for people. It may be cut, so meaning comes from the other fields.
    pub signature: String,
    pub flags: Flags,
    pub parts: Parts,
    pub exported: bool,
    /// Tells it from others in the file with the same [identity](Self::identity), mostly by their order.
    pub twin: u32,
    pub data: Option<DataDetails>,
    /// Only a fresh parse knows these; the index holds lines alone.
    #[serde(skip)]
    pub spans: Spans,
}

/// Lines as they are stored: a length is a smaller number than an end.
pub mod start_and_length {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::Lines;

    pub fn serialize<S: Serializer>(lines: &Lines, out: S) -> Result<S::Ok, S::Error> {
        (lines.start_line, lines.end_line.wrapping_sub(lines.start_line)).serialize(out)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(input: D) -> Result<Lines, D::Error> {
        let (start, length) = <(u32, u32)>::deserialize(input)?;
        Ok(Lines::new(start, start.wrapping_add(length)))
    }
}

/// What the expansion of macros adds to a declaration.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Derived {
    pub made: Option<Made>,
    /// Its code, if a macro opens or closes that. It then has no [`Declaration::code`] in the file.
    pub code: Option<Box<str>>,
    /// The hash in the id that it has when its file is read alone, if a macro gives it another scope or head.
    pub kept_id: Option<u64>,
    /// A call of it runs the methods that have its name with one of these endings.
    pub companions: Vec<String>,
    /// Code may also call it as a static method that has one of these before its name.
    pub call_prefixes: Vec<String>,
}

/// The macro call that makes a declaration.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Made {
    /// On one line. It may be cut.
    pub call: String,
    /// Where the macro's name starts.
    pub line: u32,
    pub column: u32,
    /// The macro has several definitions, and not all of them make it.
    pub is_conditional: bool,
}

impl Made {
    pub fn macro_name(&self) -> &str {
        self.call.split(['(', ' ']).next().unwrap_or_default()
    }
}

/// Where a declaration's own name starts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct NameOffset {
    /// How many lines come before it in the declaration.
    pub lines: u32,
    /// Columns count characters from 1.
    pub column: u32,
    /// How many bytes come before it in the signature, if it is there.
    pub in_signature: Option<u16>,
}

/// The parts of a head as written. What is inside a part is read when a question needs it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Parts {
    /// A function's result, what an alias stands for, or the value of a macro without parameters. A
    /// typedef's includes its declarator.
    pub written_type: HeadText,
    /// The parameter list of a function or a macro, with its parentheses.
    pub parameters: HeadText,
    /// What a macro is replaced by, unless that is its `written_type`.
    pub replacement: HeadText,
    /// All its template headers.
    pub template: HeadText,
    /// A function's trailing `requires` clause.
    pub requires: HeadText,
    /// The `<…>` after the name of a specialisation, or after the class in `Box<int>::open`.
    pub template_arguments: HeadText,
    /// The bases of a class. For a test, the names among which its fixture is.
    pub bases: Vec<HeadText>,
}

/// A piece of source on one line. Nearly all lie in the signature, and then cost three bytes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub enum HeadText {
    #[default]
    Absent,
    InSignature {
        start: u16,
        length: u16,
    },
    Apart(Box<str>),
}

impl Declaration {
    pub fn has(&self, flag: Flag) -> bool {
        self.flags.has(flag)
    }

    /// The text of one of its [`Parts`]; empty if that is absent.
    pub fn text_of<'a>(&'a self, excerpt: &'a HeadText) -> &'a str {
        match *excerpt {
            HeadText::Absent => "",
            HeadText::InSignature { start, length } => {
                let start = usize::from(start);
                self.signature.get(start..start + usize::from(length)).unwrap_or_default()
            }
            HeadText::Apart(ref text) => text,
        }
    }

    pub fn made(&self) -> Option<&Made> {
        self.derived.as_ref()?.made.as_ref()
    }

    pub fn made_code(&self) -> Option<&str> {
        self.derived.as_ref()?.code.as_deref()
    }

    /// Whether it has code, in the file or from a macro.
    pub fn has_code(&self) -> bool {
        self.code.is_some() || self.made_code().is_some()
    }

    /// What a macro is replaced by.
    pub fn replacement(&self) -> &str {
        match &self.parts.replacement {
            HeadText::Absent => self.text_of(&self.parts.written_type),
            text => self.text_of(text),
        }
    }

    pub fn bases(&self) -> impl Iterator<Item = &str> {
        self.parts.bases.iter().map(|base| self.text_of(base))
    }

    /// The names of the classes that it may derive from, or be another name for.
    pub fn built_on(&self) -> impl Iterator<Item = &str> {
        let bases = if self.kind.is_class() { &self.parts.bases[..] } else { &[] };
        let target = self.text_of(&self.parts.written_type);
        let is_name = || !target.contains(['(', '"']);
        let is_alias = self.kind.is_alias() || self.kind == Kind::Macro && is_name();
        // A base may be a template parameter that has a default.
        let header = self.text_of(&self.parts.template);
        let defaults = header.find('=').filter(|_| !bases.is_empty()).map(|at| &header[at..]);
        let derived =
            bases.iter().map(|base| self.text_of(base)).chain(defaults).flat_map(type_names);
        // A template may derive from its argument, unless it is the standard library's or a function's type.
        let may_be_mixin =
            self.kind.is_alias() && !target.starts_with("std::") && !target.contains(['(', '*']);
        let aliased = is_alias.then_some(target).into_iter().flat_map(type_names);
        derived
            .chain(aliased.filter(move |it| (it.1 == 0 || may_be_mixin) && it.0 != self.name))
            .map(|it| it.0)
    }

    pub fn name_line(&self) -> u32 {
        self.lines.start_line + self.name_offset.lines
    }

    /// Whether this variable has that storage class. False for functions and types.
    pub fn has_storage(&self, storage: Storage) -> bool {
        self.data.as_ref().is_some_and(|data| data.storage.contains(&storage))
    }

    /// Whether it is the definition of what it declares, by the language's rules.
    pub fn is_definition(&self) -> bool {
        if self.kind.is_prototype() {
            return self.has(Flag::Default) || self.has(Flag::Delete);
        }
        let is_static_member = self.has(Flag::InClass) && self.has_storage(Storage::Static);
        !(self.kind.is_forward_declaration()
            || self.has_storage(Storage::Extern)
            || is_static_member)
    }

    /// Whether no other file can refer to it, unless by including this one.
    pub fn has_internal_linkage(&self) -> bool {
        let is_static = self.has(Flag::Static) || self.has_storage(Storage::Static);
        self.has(Flag::InUnnamedNamespace) || is_static && !self.has(Flag::InClass)
    }

    /// What, beside kind and qualified name, tells this declaration from others.
    ///
    /// Overloads and specialisations differ in their signature. For everything else the signature
    /// holds the value, and editing a value must not make it another declaration. Ids are hashes of this
    /// text, so the rule cannot change.
    pub fn identity(&self) -> &str {
        let is_specialisable = self.kind.is_class() && self.signature.contains("template");
        if self.kind.is_callable() || is_specialisable { &self.signature } else { "" }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Code {
    /// Bytes of the decoded text.
    pub start: u32,
    pub length: u32,
    /// How many lines after its declaration it starts.
    pub line_offset: u32,
}

impl Code {
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.length as usize
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Spans {
    pub whole: Span,
    pub head: Span,
    pub body: Option<Span>,
    pub template: Option<Span>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DataDetails {
    pub scope_kind: ScopeKind,
    pub type_text: String,
    pub storage: Vec<Storage>,
    pub initializer_kind: Initializer,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ScopeKind {
    Global,
    Namespace,
    Class,
    Struct,
    Enum,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, EnumString, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Storage {
    Static,
    Inline,
    Constexpr,
    Constinit,
    Extern,
    Mutable,
    ThreadLocal,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Initializer {
    None,
    Equals,
    Brace,
    Paren,
}
