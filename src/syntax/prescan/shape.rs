//! Finds, by position alone, which atom of a head is being declared and which are macros around it.

use super::arguments::Contents;
use super::conventions::{Convention, Grade, convention};
use super::head::{Atom, Role, Stop, bare_names, find, is_called};
use super::paths::{Form, Name};
use super::{Scanner, ScopeKind};
use crate::syntax::lex::TokenKind;

/// Indexes are those of atoms.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// A name, or parentheses around one as in `(*name)(int)`.
    Declarator(usize),
    /// A macro that stands for a function's name, as in `int PREFIX(open)(int)`.
    MacroNamed(usize),
    /// A macro that stands for the whole head.
    Macro(usize),
    Unreadable,
}

impl Scanner<'_, '_> {
    /// `has_type` says that the type came before the head, as it does after a comma.
    pub(super) fn shape(&mut self, head: &[Atom], mut has_type: bool, stop: Stop) -> Shape {
        let head = &head[..find(head, Role::Tail).unwrap_or(head.len())];
        // The name comes after every keyword and `*`, so at `floor` or later.
        let mut floor = 0;
        let mut may_have_type = has_type;
        for index in 0..head.len() {
            let is_before_name = || {
                head[index..].iter().any(|atom| matches!(atom.role, Role::Name(_) | Role::Parens))
            };
            match head[index].role {
                _ if index < floor => {}
                Role::Primitive => (floor, has_type) = (index + 1, true),
                Role::Key => (floor, has_type) = (tag(head, index).unwrap_or(index) + 1, true),
                Role::Pointer if is_before_name() => (floor, has_type) = (index + 1, true),
                Role::Specifier | Role::Typedef | Role::Friend | Role::Template
                    if is_before_name() =>
                {
                    (floor, has_type) = (index + 1, may_have_type);
                }
                Role::Name(name) if name.form != Form::Identifier => {
                    return Shape::Declarator(index);
                }
                Role::Name(name) if is_called(head, index) => {
                    if let Some(shape) = self.certain_call(head, index, name, may_have_type) {
                        return shape;
                    }
                }
                Role::Name(name) => may_have_type |= name.grade == Grade::Plain,
                Role::Parens => {
                    let is_alone = index == floor || head[index - 1].role == Role::Qualifier;
                    if is_alone && has_type || self.is_pointer_declarator(head[index].first) {
                        return Shape::Declarator(index);
                    }
                }
                _ => {}
            }
            may_have_type |= has_type;
        }
        let mut names = (floor..head.len()).filter(|&index| head[index].name().is_some());
        let first = if has_type { None } else { names.next() };
        let names: Vec<usize> = names.collect();
        match self.likeliest(head, &names, has_type).or(first) {
            None => Shape::Unreadable,
            Some(name) if !has_type && self.is_lone_macro(head, name, stop) => Shape::Macro(name),
            // Prose, or several declarations run together.
            Some(name) if bare_names(&head[..name]).count() > 3 => Shape::Unreadable,
            Some(name) => Shape::Declarator(name),
        }
    }

    /// The shape, if the name with parentheses at `index` settles it.
    fn certain_call(
        &mut self,
        head: &[Atom],
        index: usize,
        name: Name,
        has_type: bool,
    ) -> Option<Shape> {
        let open = head[index + 1].first;
        let is_macro = name.grade != Grade::Plain;
        if self.is_pointer_declarator(open) {
            return Some(Shape::Declarator(index + 1));
        }
        if is_called(head, index + 1) {
            if self.is_pointer_declarator(head[index + 2].first) {
                return None;
            }
            let names_function = matches!(
                convention(self.tokens.text(name.word), self.rules),
                Some(Convention::FunctionName(_))
            );
            let is_one_name = self.tokens.arguments(open).count() == 1
                && self.tokens.kind(head[index + 1].last - 1) != TokenKind::Text;
            let is_attached = is_macro && !self.tokens[open].is_spaced;
            return if names_function || has_type && (is_attached || !is_one_name) {
                Some(Shape::MacroNamed(index))
            } else if is_one_name
                && (!is_attached || self.contents(head[index + 2].first) != Contents::Values)
            {
                Some(Shape::Declarator(index + 1))
            } else {
                None
            };
        }
        let is_last = !(index + 2..head.len()).any(|later| head[later].is_plain_name());
        if !has_type
            && is_last
            && find(head, Role::Typedef).is_some()
            && self.tokens.kind(open + 1) == TokenKind::Star
        {
            return Some(Shape::Declarator(index + 1));
        }
        let is_function =
            !is_macro && has_type && (is_last || self.contents(open) != Contents::Values);
        (is_function || self.is_constructor(name)).then_some(Shape::Declarator(index))
    }

    pub(super) fn is_constructor(&self, name: Name) -> bool {
        let class = match (name.qualifier, self.scope.kind) {
            (Some(qualifier), _) => Some(self.tokens.text(qualifier)),
            (None, ScopeKind::Class { name, .. }) => name,
            _ => None,
        };
        class == Some(self.tokens.text(name.word))
    }

    /// Picks the declared name among `names`, all of which have a possible type before them.
    fn likeliest(&mut self, head: &[Atom], names: &[usize], has_type: bool) -> Option<usize> {
        let (&last, others) = names.split_last()?;
        if others.is_empty() {
            return Some(last);
        }
        let is_bare = |index: &usize| !is_called(head, *index);
        let plain = names.iter().copied().rfind(|&index| head[index].is_plain_name());
        if let Some(plain) = plain.filter(|plain| !is_bare(plain)) {
            return Some(plain);
        }
        let later = names.iter().copied().filter(|&index| plain.is_none_or(|plain| index > plain));
        let calls: Vec<(usize, Contents)> = later
            .filter(|index| !is_bare(index))
            .map(|index| (index, self.contents(head[index + 1].first)))
            .collect();
        let with = |wanted: &[Contents]| {
            calls.iter().find(|(_, contents)| wanted.contains(contents)).map(|call| call.0)
        };
        if let Some(function) = with(&[Contents::Parameters, Contents::Types])
            .filter(|&call| !self.is_annotation_of_variable(head, call, plain))
        {
            return Some(function);
        }
        if let Some(plain) = plain {
            let follows_type = has_type || bare_names(&head[..plain]).next().is_some();
            if follows_type || plain == last || self.looks_like_variable(head[plain]) {
                return Some(plain);
            }
        }
        let candidates =
            names.iter().copied().filter(|&index| plain.is_none_or(|plain| index > plain));
        let bare = candidates
            .filter(is_bare)
            .rev()
            .min_by_key(|&index| head[index].name().map(|name| name.grade));
        let takes_types = |call: usize| {
            !self
                .tokens
                .text(head[call + 1].first + 1)
                .starts_with(|letter: char| letter.is_ascii_lowercase())
        };
        let is_after_bare = |call: usize| bare.is_some_and(|bare| bare < call);
        let function = with(&[Contents::Empty]).or_else(|| {
            with(&[Contents::Names]).filter(|&call| takes_types(call) || !is_after_bare(call))
        });
        function.or(bare).or(calls.first().map(|call| call.0))
    }

    /// `int count_ ALIGNED_AS(long)`: a lower-case name after the type is the variable.
    fn is_annotation_of_variable(
        &mut self,
        head: &[Atom],
        call: usize,
        plain: Option<usize>,
    ) -> bool {
        plain.is_some_and(|plain| {
            self.looks_like_variable(head[plain])
                && plain > 0
                && head[plain - 1].role != Role::Specifier
        }) && self.contents(head[call + 1].first) == Contents::Types
            && head[call].name().is_some_and(|name| name.grade == Grade::Capitals)
    }

    pub(super) fn looks_like_variable(&self, atom: Atom) -> bool {
        let text = self.tokens.text(atom.first);
        atom.first == atom.last
            && !text.starts_with(|letter: char| letter.is_ascii_uppercase())
            && !text.ends_with("_t")
    }

    /// Whether the name at `index`, which has at most macros before it, is one more macro.
    fn is_lone_macro(&mut self, head: &[Atom], index: usize, stop: Stop) -> bool {
        let Some(name) = head[index].name() else { return false };
        let before = &head[..index];
        if bare_names(before).next().is_some() {
            return false;
        }
        let is_first = before.iter().all(|atom| atom.name().is_none());
        let follows_call = before.last().is_some_and(|atom| atom.role == Role::Parens);
        let starts_line = self.tokens[head[index].first].starts_line;
        let is_plain = name.grade == Grade::Plain;
        if !is_called(head, index) {
            return is_first || starts_line && !is_plain && stop != Stop::Equals;
        }
        let contents = self.contents(head[index + 1].first);
        let has_body = matches!(stop, Stop::Brace | Stop::Colon);
        if is_plain && has_body {
            // C's implicit `int`, or a constructor whose class a macro names.
            let is_mixed_case_macro =
                self.tokens.text(name.word).starts_with(|letter: char| letter.is_ascii_uppercase())
                    && name.qualifier.is_none()
                    && matches!(contents, Contents::Names | Contents::Values);
            contents == Contents::Values || is_first && is_mixed_case_macro
        } else if is_first {
            true
        } else if is_plain {
            starts_line
                && (contents == Contents::Values
                    || follows_call
                        && contents == Contents::Names
                        && name.qualifier.is_none()
                        && self.shares_prefix(before, name))
        } else {
            let is_convention = convention(self.tokens.text(name.word), self.rules).is_some();
            (starts_line || follows_call || is_convention) && contents != Contents::Parameters
        }
    }

    /// Whether the call before `name` looks like another of its family, as in a list of macro calls.
    fn shares_prefix(&self, before: &[Atom], name: Name) -> bool {
        let prefix = |word: usize| self.tokens.text(word).split('_').next();
        before
            .iter()
            .rev()
            .find_map(Atom::name)
            .is_some_and(|other| prefix(other.word) == prefix(name.word))
    }

    /// The atom that holds the type of the declarator at `core`.
    pub(super) fn type_atom(&self, head: &[Atom], core: usize) -> Option<usize> {
        let before = &head[..core];
        if let Some(primitive) = find(before, Role::Primitive) {
            return Some(primitive);
        } else if let Some(key) = find(before, Role::Key) {
            return tag(before, key);
        }
        let has_no_type = head[core].name().is_some_and(|name| {
            matches!(name.form, Form::Destructor | Form::Conversion)
                || self.is_constructor(name) && is_called(head, core)
        });
        if has_no_type {
            return None;
        }
        let before = &before[..find(before, Role::Pointer).unwrap_or(core)];
        let is_before_parentheses =
            |index: usize| index + 1 == core && head[core].role == Role::Parens;
        let is_bare = |index: usize| !is_called(head, index) || is_before_parentheses(index);
        let after_keywords = before
            .iter()
            .rposition(|atom| matches!(atom.role, Role::Specifier | Role::Typedef | Role::Template))
            .map_or(0, |at| at + 1);
        let names =
            |from: usize| (from..before.len()).filter(|&index| head[index].name().is_some());
        // Among macros, types (`BOOL`) tend to be one word, and annotations (`KILN_API`) several.
        let is_one_word =
            |index: usize| is_bare(index) && !self.tokens.text(head[index].first).contains('_');
        names(0)
            .rfind(|&index| head[index].is_plain_name() && is_bare(index))
            .or_else(|| names(after_keywords).find(|&index| is_one_word(index)))
            .or_else(|| names(0).next_back())
    }

    /// The first atom of the declaration. Macros on lines of their own before it are no part of it.
    pub(super) fn first_atom(&self, head: &[Atom], first_certain: usize) -> usize {
        let is_keyword = |atom: &Atom| !matches!(atom.role, Role::Name(_) | Role::Parens);
        let mut first = head[..first_certain].iter().position(is_keyword).unwrap_or(first_certain);
        while first > 0
            && (head[first].role == Role::Parens || !self.tokens[head[first].first].starts_line)
        {
            first -= 1;
        }
        first
    }
}

/// The name that follows the `struct` or `enum` at `key` when that only names a type.
fn tag(head: &[Atom], key: usize) -> Option<usize> {
    let rest = &head[key + 1..];
    let first = rest.iter().position(|atom| atom.name().is_some())?;
    let is_macro_call = !rest[first].is_plain_name() && is_called(rest, first);
    let is_second_a_name = rest.get(first + 2).is_some_and(|atom| atom.name().is_some())
        && rest.get(first + 3).is_some_and(|atom| atom.role != Role::Parens);
    Some(key + 1 + first + if is_macro_call && is_second_a_name { 2 } else { 0 })
}
