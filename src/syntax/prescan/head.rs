//! Reads the head of a declaration, up to its body, value or `;`, as a flat list of atoms.

use super::Scanner;
use super::paths::{HeadName, NameForm};
use crate::syntax::heuristics::keywords::{
    Keyword, is_objective_c_directive, keyword, may_be_a_name,
};
use crate::syntax::heuristics::macros::Grade;
use crate::syntax::lex::TokenKind;

/// A run of lone macros is let go at this length, and any head at four times it.
const LONG_HEAD: usize = 64;

/// Tokens that are kept or dropped together.
#[derive(Debug, Clone, Copy)]
pub struct Atom {
    pub role: AtomKind,
    pub first: usize,
    pub last: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AtomKind {
    Name(HeadName),
    Primitive,
    Specifier,
    Qualifier,
    Attribute,
    /// `class`, `struct`, `union`, `enum` or `enum class`.
    Key,
    Typedef,
    Friend,
    /// `template <…>` with its `requires` clause.
    Template,
    Export,
    Pointer,
    Parens,
    Brackets,
    /// `->`, or a trailing `requires` clause: no name that is being declared comes after it.
    Tail,
    Try,
    Junk,
}

impl Atom {
    pub fn name(&self) -> Option<HeadName> {
        match self.role {
            AtomKind::Name(name) => Some(name),
            _ => None,
        }
    }

    pub fn is_plain_name(&self) -> bool {
        self.name().is_some_and(|name| name.grade == Grade::Plain)
    }
}

pub fn is_called(head: &[Atom], index: usize) -> bool {
    head.get(index + 1).is_some_and(|next| next.role == AtomKind::Parens)
}

pub fn find(head: &[Atom], role: AtomKind) -> Option<usize> {
    head.iter().position(|atom| atom.role == role)
}

/// Plain names without parentheses: types and variables, hardly ever macros.
pub fn bare_names(head: &[Atom]) -> impl DoubleEndedIterator<Item = usize> {
    (0..head.len()).filter(|&index| head[index].is_plain_name() && !is_called(head, index))
}

/// Why a head ended. The scanner stands at the token that ended it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Semicolon,
    Comma,
    Equals,
    Colon,
    Brace,
    /// The scope or the `#if` arm ends, or the next declaration begins.
    Boundary,
    /// A keyword that starts a statement of its own kind.
    Keyword(Keyword),
    ObjectiveC,
    Junk,
}

impl Scanner<'_, '_> {
    /// Reads atoms up to the token at `limit` at most.
    pub(super) fn read_head(&mut self, head: &mut Vec<Atom>, limit: usize) -> Stop {
        while self.at < limit {
            let (at, token) = (self.at, self.tokens[self.at]);
            let group = |role| Atom { role, first: at, last: token.partner as usize };
            let single = |role| Atom { role, first: at, last: at };
            let atom = match token.kind {
                TokenKind::Semicolon => return Stop::Semicolon,
                TokenKind::Comma => return Stop::Comma,
                TokenKind::Equals => return Stop::Equals,
                TokenKind::Colon => return Stop::Colon,
                TokenKind::OpenBrace => return Stop::Brace,
                TokenKind::At if is_objective_c_directive(self.tokens.text(at + 1)) => {
                    return Stop::ObjectiveC;
                }
                TokenKind::Other if self.is_objective_c_method(at) => return Stop::ObjectiveC,
                TokenKind::Word if self.tokens.rules.ignored.contains(self.tokens.text(at)) => {
                    self.at = self.tokens.after_call(at);
                    self.mark_annotation(at, self.at - 1);
                    continue;
                }
                TokenKind::Word => match self.word(head) {
                    Ok(atom) => atom,
                    Err(stop) => return stop,
                },
                TokenKind::Scope | TokenKind::Tilde => self.path(at, false),
                TokenKind::OpenParen => group(AtomKind::Parens),
                TokenKind::OpenBracket if self.tokens.is_splice(at) => {
                    Atom { role: AtomKind::Primitive, first: at, last: self.after_splice(at) - 1 }
                }
                // `Types...[0]` is one type of a pack.
                TokenKind::Ellipsis if self.tokens.kind(at + 1) == TokenKind::OpenBracket => {
                    Atom { role: AtomKind::Qualifier, first: at, last: self.tokens.partner(at + 1) }
                }
                TokenKind::OpenBracket
                    if head.is_empty() || self.tokens.kind(at + 1) == TokenKind::OpenBracket =>
                {
                    group(AtomKind::Attribute)
                }
                TokenKind::OpenBracket => group(AtomKind::Brackets),
                TokenKind::Star | TokenKind::Ampersand => single(AtomKind::Pointer),
                TokenKind::Arrow => single(AtomKind::Tail),
                TokenKind::Ellipsis => single(AtomKind::Qualifier),
                kind if kind.is_marker() => {
                    if !self.pass_marker_in_head(head) {
                        return Stop::Boundary;
                    }
                    continue;
                }
                _ => return Stop::Junk,
            };
            if atom.role == AtomKind::Junk || head.len() == 4 * LONG_HEAD {
                return Stop::Junk;
            }
            let follows_name = head.last().is_some_and(|last| last.name().is_some());
            head.push(atom);
            self.at = atom.last + 1;
            if atom.role == AtomKind::Parens
                && follows_name
                && let Some(body) = self.old_style_body(at)
            {
                self.at = body;
            }
        }
        Stop::Boundary
    }

    /// Whether macros alone could account for the head, so that nothing has been declared yet.
    pub(super) fn is_only_macros(&self, head: &[Atom]) -> bool {
        let could_be_macro = |atom: &Atom| match atom.role {
            AtomKind::Name(name) => {
                name.qualifier.is_none()
                    && name.form == NameForm::Identifier
                    && !self.is_constructor(name)
            }
            role => matches!(
                role,
                AtomKind::Parens
                    | AtomKind::Specifier
                    | AtomKind::Attribute
                    | AtomKind::Template
                    | AtomKind::Export
            ),
        };
        let is_typed_call = |bare: usize| head.get(bare + 1).is_some_and(Atom::is_plain_name);
        head.iter().all(could_be_macro) && !bare_names(head).any(is_typed_call)
    }

    fn word(&mut self, head: &[Atom]) -> Result<Atom, Stop> {
        let at = self.at;
        let keyword = self.keyword_here(head);
        if self.tokens[at].starts_line
            && !head.is_empty()
            && self.starts_next_declaration(head, keyword)
        {
            return Err(Stop::Boundary);
        }
        let next = self.tokens.kind(at + 1);
        let text = self.tokens.text(at);
        let (role, end) = match keyword {
            None if self.is_contract(head) => (AtomKind::Attribute, self.tokens.after_call(at)),
            // `ALIGNED(class) Name` is read as an attribute and a keyword with a parenthesis each.
            None if self.is_wrapped_key(at + 2) => (AtomKind::Attribute, at + 2),
            Some(Keyword::Class) if at > 0 && self.is_wrapped_key(at) => (AtomKind::Key, at + 2),
            None | Some(Keyword::Operator | Keyword::GrammarOnly) => {
                let is_after_type = head
                    .iter()
                    .any(|atom| matches!(atom.role, AtomKind::Primitive | AtomKind::Pointer));
                return Ok(self.path(at, is_after_type));
            }
            Some(Keyword::Primitive) => (AtomKind::Primitive, at + 1),
            Some(Keyword::TypeOf) if next != TokenKind::OpenParen => (AtomKind::Qualifier, at + 1),
            Some(Keyword::TypeOf) => match self.tokens.after_call(at) {
                end if self.tokens.kind(end) == TokenKind::Scope && !self.tokens[end].is_spaced => {
                    (AtomKind::Primitive, self.path(end, false).last + 1)
                }
                end => (AtomKind::Primitive, end),
            },
            Some(Keyword::Specifier) if text == "explicit" => {
                (AtomKind::Specifier, self.tokens.after_call(at))
            }
            Some(Keyword::Specifier) => {
                (AtomKind::Specifier, at + 1 + usize::from(next == TokenKind::Text))
            }
            Some(Keyword::Qualifier | Keyword::Postfix) => (AtomKind::Qualifier, at + 1),
            Some(Keyword::Attribute) if head.is_empty() && text.contains("asm") => {
                return Err(Stop::Keyword(Keyword::Assertion));
            }
            Some(Keyword::Attribute) => (AtomKind::Attribute, self.tokens.after_call(at)),
            Some(Keyword::Class) => (AtomKind::Key, at + 1),
            Some(Keyword::Enum) => (
                AtomKind::Key,
                at + 1 + usize::from(matches!(self.tokens.text(at + 1), "class" | "struct")),
            ),
            Some(Keyword::Typedef) => (AtomKind::Typedef, at + 1),
            Some(Keyword::Friend) => (AtomKind::Friend, at + 1),
            Some(Keyword::Export) => (AtomKind::Export, at + 1),
            Some(Keyword::Try) => (AtomKind::Try, at + 1),
            Some(Keyword::Requires) => (AtomKind::Tail, self.after_constraint(at + 1)),
            Some(Keyword::Template) if next == TokenKind::Less => {
                let end = self.after_angles(at + 1).ok_or(Stop::Junk)?;
                let next = self.tokens.skip_markers(end);
                let is_constrained = self.tokens.text(next) == "requires";
                (
                    AtomKind::Template,
                    if is_constrained { self.after_constraint(next + 1) } else { end },
                )
            }
            // C++/CLI writes `public ref class`.
            Some(Keyword::Access)
                if next == TokenKind::Word && self.tokens.kind(at + 2) != TokenKind::Colon =>
            {
                (AtomKind::Specifier, at + 1)
            }
            Some(Keyword::Statement) => return Err(Stop::Junk),
            Some(keyword) => return Err(Stop::Keyword(keyword)),
        };
        Ok(Atom { role, first: at, last: end - 1 })
    }

    /// Whether the current word is `pre(…)` or `post(…)` after a function's parameters.
    fn is_contract(&self, head: &[Atom]) -> bool {
        let has_parameters = || {
            let called = (0..head.len()).rfind(|&index| head[index].role == AtomKind::Parens);
            called.is_some_and(|parens| parens > 0 && head[parens - 1].is_plain_name())
        };
        matches!(self.tokens.text(self.at), "pre" | "post")
            && self.tokens.kind(self.at + 1) == TokenKind::OpenParen
            && has_parameters()
    }

    fn is_wrapped_key(&self, key: usize) -> bool {
        self.tokens.kind(key - 1) == TokenKind::OpenParen
            && self.tokens.kind(key + 1) == TokenKind::CloseParen
            && self.tokens.kind(key + 2) == TokenKind::Word
            && matches!(self.tokens.text(key), "class" | "struct" | "union")
    }

    /// The current word as a keyword, unless it stands where only a name can.
    fn keyword_here(&self, head: &[Atom]) -> Option<Keyword> {
        use TokenKind::*;
        let text = self.tokens.text(self.at);
        let keyword = keyword(text)?;
        let before = head.last().map(|atom| atom.role);
        let next = self.tokens.kind(self.at + 1);
        let follows_type = matches!(before, Some(AtomKind::Primitive | AtomKind::Pointer));
        let is_name = match keyword {
            Keyword::Postfix => {
                let ends_class_name =
                    matches!(before, Some(AtomKind::Name(_) | AtomKind::Qualifier))
                        && find(head, AtomKind::Key).is_some()
                        && next != Semicolon;
                let follows_parameters =
                    find(head, AtomKind::Parens).is_some() && next != OpenParen;
                !(ends_class_name || follows_parameters)
            }
            Keyword::Primitive => {
                let is_library_type =
                    text == "bool" || text.ends_with("_t") || text.starts_with('_');
                let follows_body = self.at > 0 && self.tokens.kind(self.at - 1) == CloseBrace;
                is_library_type
                    && (before == Some(AtomKind::Key)
                        || next == Semicolon
                            && (follows_body || find(head, AtomKind::Typedef).is_some()))
            }
            _ if may_be_a_name(text, keyword) => {
                let ends_declarator =
                    matches!(next, Semicolon | Comma | Equals | CloseParen | OpenParen)
                        || next == OpenBracket && self.tokens.kind(self.at + 2) != OpenBracket
                        || next == Colon && follows_type;
                before == Some(AtomKind::Key) && text != "typename"
                    || ends_declarator
                        && (follows_type
                            || matches!(before, Some(AtomKind::Name(_) | AtomKind::Qualifier)))
            }
            Keyword::Qualifier => false,
            _ => {
                follows_type
                    && matches!(next, Semicolon | Equals)
                    && keyword != Keyword::Operator
                    && find(head, AtomKind::Parens).is_none()
            }
        };
        (!is_name).then_some(keyword)
    }

    /// Whether the word that starts this line cannot go on with the head before it.
    fn starts_next_declaration(&mut self, head: &[Atom], keyword: Option<Keyword>) -> bool {
        if head.len() >= LONG_HEAD && self.is_only_macros(head) {
            return true;
        }
        let is_type = |(index, atom): (usize, &Atom)| match atom.role {
            AtomKind::Primitive | AtomKind::Pointer => true,
            _ => atom.is_plain_name() && !is_called(head, index),
        };
        let Some(type_at) = head.iter().enumerate().position(is_type) else { return false };
        let after_type = &head[type_at + 1..];
        let is_complete = after_type.iter().rposition(Atom::is_plain_name).is_some_and(|name| {
            after_type[name..]
                .iter()
                .all(|atom| !matches!(atom.role, AtomKind::Pointer | AtomKind::Key))
        });
        if !is_complete || find(head, AtomKind::Tail).is_some() {
            return false;
        }
        match keyword {
            Some(
                Keyword::Primitive
                | Keyword::Specifier
                | Keyword::Class
                | Keyword::Enum
                | Keyword::Typedef
                | Keyword::Friend
                | Keyword::Template,
            ) => true,
            Some(Keyword::Qualifier) => self.qualifies_a_type(),
            None if self.tokens.grade(self.at) == Grade::Plain => {
                let path = self.path(self.at, false);
                let is_qualified_call = path.name().is_some_and(|name| name.qualifier.is_some())
                    && find(after_type, AtomKind::Parens).is_some();
                let next = path.last + 1;
                is_qualified_call
                    || matches!(self.tokens.kind(next), TokenKind::Star | TokenKind::Ampersand)
                    || self.tokens.kind(next) == TokenKind::Word
                        && self.tokens.grade(next) == Grade::Plain
            }
            _ => false,
        }
    }

    /// Whether the current `const` comes before a type, and not after a function's parameters.
    pub(super) fn qualifies_a_type(&self) -> bool {
        let next = self.at + 1;
        self.tokens.text(self.at) == "const"
            && self.tokens.kind(next) == TokenKind::Word
            && match keyword(self.tokens.text(next)) {
                Some(keyword) => matches!(keyword, Keyword::Primitive | Keyword::Class),
                None => {
                    self.tokens.grade(next) == Grade::Plain
                        && !matches!(
                            self.tokens.kind(next + 1),
                            TokenKind::Semicolon | TokenKind::OpenBrace | TokenKind::Equals
                        )
                }
            }
    }

    /// The index after a splice that names a type, and after any `::name` that follows it.
    fn after_splice(&mut self, open: usize) -> usize {
        let end = self.tokens.after(open);
        if self.tokens.kind(end) == TokenKind::Scope && !self.tokens[end].is_spaced {
            return self.path(end, false).last + 1;
        }
        self.after_angles(end).unwrap_or(end)
    }

    /// The index after the constraint that follows `requires`.
    fn after_constraint(&mut self, mut index: usize) -> usize {
        loop {
            index += usize::from(matches!(self.tokens.text(index), "!" | "not"));
            index = match self.tokens.kind(index) {
                TokenKind::Word if self.tokens.text(index) == "requires" => {
                    match self.tokens.after_call(index) {
                        braces if self.tokens.kind(braces) == TokenKind::OpenBrace => {
                            self.tokens.after(braces)
                        }
                        end => end,
                    }
                }
                TokenKind::Word
                    if self.tokens.grade(index) != Grade::Plain
                        && self.tokens.kind(index + 1) == TokenKind::OpenParen =>
                {
                    self.tokens.after_call(index)
                }
                TokenKind::Word | TokenKind::Scope => self.path(index, false).last + 1,
                TokenKind::OpenParen | TokenKind::Number => self.tokens.after(index),
                _ => return index,
            };
            let next = self.tokens.skip_markers(index);
            if !matches!(self.tokens.text(next), "&&" | "||" | "and" | "or") {
                return index;
            }
            index = self.tokens.skip_markers(next + 1);
        }
    }

    pub(super) fn mark_annotation(&mut self, first: usize, last: usize) {
        self.tokens.list[first..=last].iter_mut().for_each(|token| token.is_annotation = true);
    }
}
