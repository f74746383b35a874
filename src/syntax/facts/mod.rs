//! What one file says: plain data, the same whoever stores or renders it.
//!
//! The store serialises these types as they stand, so changing one changes the index format.

mod conditions;
mod declaration;
mod flags;
mod kind;
mod modules;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

pub use conditions::{ConditionalArm, Conditions};
pub use declaration::*;
pub use flags::{Flag, Flags};
pub use kind::Kind;
pub use modules::*;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts<D = Vec<Declaration>> {
    // The first five are also read alone, as `Links`.
    /// Qualified names of the scopes that hold declarations. The first is the global scope, `""`.
    pub scopes: Vec<String>,
    pub includes: Vec<Include>,
    pub usings: Vec<Using>,
    pub module: Module,
    /// It has `#pragma once`, or begins with an include guard.
    pub is_guarded: bool,
    pub line_count: u32,
    pub token_count: u32,
    /// In source order, enclosing declarations first.
    #[serde(skip)]
    pub declarations: D,
    pub diagnostics: Vec<Diagnostic>,
    pub conditions: Conditions,
    pub undefs: Vec<Undef>,
    /// The index of the scope in which another file includes this one.
    pub outer_scope: u32,
    /// The names that the classes inside its functions may derive from.
    pub local_bases: Vec<String>,
    /// Where some of its lines start among its bytes, if it is long. Whoever has the bytes fills them in.
    pub line_marks: Vec<u32>,
    /// The names whose definitions were looked for to derive these facts. They are filed in the word filter alone.
    #[serde(skip)]
    pub consulted: Vec<String>,
    /// The store keeps these apart, and leaves them empty when it loads facts lazily.
    #[serde(skip)]
    pub mentions: Mentions,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Undef {
    pub name: String,
    pub line: u32,
}

/// What stands among a file's declarations and declares nothing itself, in source order.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Mentions {
    pub friends: Vec<Mention>,
    pub macro_calls: Vec<Mention>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mention {
    /// As written, with any scopes.
    pub name: String,
    /// An index into [`Facts::scopes`].
    pub scope: u32,
    /// The name starts on the first of them.
    pub lines: Lines,
    pub column: u32,
}

/// The start of [`Facts`]: what a file makes visible besides its declarations.
#[derive(Deserialize)]
pub struct Links {
    pub scopes: Vec<String>,
    pub includes: Vec<Include>,
    pub usings: Vec<Using>,
    pub module: Module,
    pub is_guarded: bool,
}

impl Links {
    /// Whether both make the same things visible, on whichever lines they say so.
    pub fn mean_the_same(&self, other: &Self) -> bool {
        self.meaning() == other.meaning()
    }

    fn meaning(&self) -> impl PartialEq {
        let includes: Vec<_> =
            self.includes.iter().map(|it| (it.kind, &it.target, it.is_placed, &it.named)).collect();
        let usings: Vec<_> = self
            .usings
            .iter()
            .map(|it| (it.kind, &self.scopes[it.scope as usize], &it.name, &it.target))
            .collect();
        let imports: Vec<_> =
            self.module.imports.iter().map(|it| (&it.resolved, it.exported)).collect();
        (
            includes,
            usings,
            imports,
            self.module.full_name(),
            self.module.unit_kind(),
            self.is_guarded,
        )
    }
}

impl<D> Facts<D> {
    pub fn links(&self) -> Links {
        let Self { scopes, includes, usings, module, .. } = self;
        Links {
            scopes: scopes.clone(),
            includes: includes.clone(),
            usings: usings.clone(),
            module: module.clone(),
            is_guarded: self.is_guarded,
        }
    }

    /// A copy without the declarations and the mentions.
    pub fn head(&self) -> Facts {
        let Links { scopes, includes, usings, module, is_guarded } = self.links();
        Facts {
            scopes,
            includes,
            usings,
            module,
            is_guarded,
            line_count: self.line_count,
            token_count: self.token_count,
            diagnostics: self.diagnostics.clone(),
            conditions: self.conditions.clone(),
            undefs: self.undefs.clone(),
            outer_scope: self.outer_scope,
            local_bases: self.local_bases.clone(),
            line_marks: self.line_marks.clone(),
            ..Facts::default()
        }
    }

    /// With its declarations held another way.
    pub fn with<T>(self, declarations: T) -> Facts<T> {
        let Self {
            scopes,
            includes,
            usings,
            module,
            line_count,
            token_count,
            diagnostics,
            conditions,
            mentions,
            is_guarded,
            outer_scope,
            local_bases,
            line_marks,
            undefs,
            consulted,
            ..
        } = self;
        Facts {
            scopes,
            includes,
            usings,
            module,
            line_count,
            token_count,
            declarations,
            diagnostics,
            conditions,
            mentions,
            is_guarded,
            outer_scope,
            local_bases,
            line_marks,
            undefs,
            consulted,
        }
    }

    /// The using-declarations by which a module exports what is declared elsewhere.
    pub fn exported_usings(&self) -> impl Iterator<Item = &Using> {
        self.usings.iter().filter(|it| it.kind == UsingKind::Declaration && it.exported)
    }

    pub fn scope_of(&self, declaration: &Declaration) -> &str {
        &self.scopes[declaration.scope as usize]
    }

    pub fn qualified_name<'a>(&self, declaration: &'a Declaration) -> Cow<'a, str> {
        qualify(self.scope_of(declaration), &declaration.name)
    }
}

impl Facts {
    /// Without what any edit changes.
    pub fn structure(mut self) -> Self {
        self.declarations.iter_mut().for_each(|declaration| {
            declaration.code = None;
            declaration.name_offset.column = 0;
        });
        self.mentions = Mentions::default();
        Self {
            consulted: Vec::new(),
            line_marks: Vec::new(),
            line_count: 0,
            token_count: 0,
            ..self
        }
    }

    pub fn symbols(&self) -> impl Iterator<Item = &Declaration> {
        self.declarations.iter().filter(|declaration| !declaration.kind.is_data())
    }

    pub fn data(&self) -> impl Iterator<Item = &Declaration> {
        self.declarations.iter().filter(|declaration| declaration.kind.is_data())
    }
}

pub fn qualify<'a>(scope: &str, name: &'a str) -> Cow<'a, str> {
    if scope.is_empty() { name.into() } else { [scope, "::", name].concat().into() }
}

/// `operator==` or `operator bool`, but not `operator_count`.
pub fn is_operator_name(name: &str) -> bool {
    name.strip_prefix("operator")
        .is_some_and(|rest| rest.starts_with(|next: char| !next.is_alphanumeric() && next != '_'))
}

/// Splits `a::b::c` into `a::b` and `c`.
pub fn split_scope(scope: &str) -> (&str, &str) {
    // Setting up a search for a string would take longer than this does.
    let colons = scope.as_bytes().array_windows().rposition(|pair| pair == b"::");
    colons.map_or(("", scope), |at| (&scope[..at], &scope[at + 2..]))
}

/// Lines, 1-based and inclusive.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "camelCase")]
pub struct Lines {
    pub start_line: u32,
    pub end_line: u32,
}

impl Lines {
    pub fn new(start_line: u32, end_line: u32) -> Self {
        Self { start_line, end_line }
    }

    pub fn count(self) -> u32 {
        (self.end_line + 1).saturating_sub(self.start_line)
    }

    pub fn contains(self, other: Lines) -> bool {
        self.start_line <= other.start_line && other.end_line <= self.end_line
    }

    pub fn overlaps(self, other: Lines) -> bool {
        self.start_line <= other.end_line && other.start_line <= self.end_line
    }
}

/// Byte offsets into the decoded text; `end` is exclusive.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Include {
    pub line: u32,
    pub kind: IncludeKind,
    /// Without its quotes or angle brackets.
    pub target: String,
    /// The directive, if it is not spelled in the usual way.
    pub unusual_text: Option<String>,
    /// Its place may give the file a scope, macros or declarations, as it does to a list inside an enum.
    pub is_placed: bool,
    /// For `#include MACRO`: each header that the macro may name, with whether that is in quotes.
    pub named: Vec<(String, bool)>,
}

impl Include {
    /// The directive on one line.
    pub fn text(&self) -> String {
        let [open, close] = if self.kind == IncludeKind::Angle { ['<', '>'] } else { ['"'; 2] };
        self.unusual_text
            .clone()
            .unwrap_or_else(|| format!("#include {open}{}{close}", self.target))
    }

    /// The last part of its target.
    pub fn file_name(&self) -> &str {
        self.target.rsplit(['/', '\\']).next().unwrap_or_default()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IncludeKind {
    Quote,
    Angle,
    Macro,
}

/// `using a::b;`, `using namespace a;` or `namespace b = a;`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Using {
    pub kind: UsingKind,
    /// An index into [`Facts::scopes`].
    pub scope: u32,
    /// The name brought into the scope; empty for a directive.
    pub name: String,
    pub target: String,
    pub exported: bool,
    pub lines: Lines,
    /// The last line of the enclosing scope.
    pub active_to_line: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum UsingKind {
    Declaration,
    Directive,
    NamespaceAlias,
    /// The directive that an `inline namespace` implies.
    InlineNamespace,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Diagnostic {
    pub code: DiagnosticCode,
    pub message: String,
    pub lines: Option<Lines>,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum DiagnosticCode {
    FileIndexFailed,
    DeclarationParseFailed,
    MissingSemicolon,
    UnmatchedBrace,
    UnmatchedConditional,
    ConditionalArmSkipped,
    UnterminatedText,
    LimitReached,
    DuplicateModuleDeclaration,
    UnknownModuleDeclaration,
    UnexpectedPrivateModuleFragment,
    UnresolvedPartitionImport,
    MacroNotExpanded,
}

impl DiagnosticCode {
    pub fn name(self) -> &'static str {
        self.into()
    }
}
