//! Finds, by position alone, which atom of a head is being declared and which are macros around it.

use super::head::{Atom, AtomKind, Stop, bare_names, find, is_called};
use super::paths::{HeadName, NameForm};
use super::{BraceKind, Scanner};
use crate::syntax::heuristics::conventions::{Convention, convention, spells_attribute};
use crate::syntax::heuristics::declarators::{self, ListContents, is_pointer_declarator};
use crate::syntax::heuristics::macros::Grade;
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
        let head = &head[..find(head, AtomKind::Tail).unwrap_or(head.len())];
        // The name comes after every keyword and `*`, so at `floor` or later.
        let mut floor = 0;
        let mut may_have_type = has_type;
        for index in 0..head.len() {
            let is_before_name = || {
                head[index..]
                    .iter()
                    .any(|atom| matches!(atom.role, AtomKind::Name(_) | AtomKind::Parens))
            };
            match head[index].role {
                _ if index < floor => {}
                AtomKind::Primitive => (floor, has_type) = (index + 1, true),
                AtomKind::Key => (floor, has_type) = (tag(head, index).unwrap_or(index) + 1, true),
                AtomKind::Pointer if is_before_name() => (floor, has_type) = (index + 1, true),
                AtomKind::Specifier | AtomKind::Typedef | AtomKind::Friend | AtomKind::Template
                    if is_before_name() =>
                {
                    (floor, has_type) = (index + 1, may_have_type);
                }
                AtomKind::Qualifier
                    if !may_have_type
                        && self.tokens[head[index].first].starts_line
                        && is_before_name() =>
                {
                    floor = index + 1
                }
                AtomKind::Name(name) if name.form != NameForm::Identifier => {
                    return Shape::Declarator(index);
                }
                AtomKind::Name(name) if is_called(head, index) => {
                    if let Some(shape) = self.certain_call(head, index, name, may_have_type) {
                        return shape;
                    }
                }
                AtomKind::Name(name) => may_have_type |= name.grade == Grade::Plain,
                AtomKind::Parens => {
                    let is_alone = index == floor || head[index - 1].role == AtomKind::Qualifier;
                    if is_alone && has_type || is_pointer_declarator(self, head[index].first) {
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
        let function = self
            .name_before_guard(head, &names, has_type, stop)
            .or_else(|| self.function_by_body(head, floor, stop));
        match function.or_else(|| self.likeliest(head, &names, has_type)).or(first) {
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
        name: HeadName,
        has_type: bool,
    ) -> Option<Shape> {
        let open = head[index + 1].first;
        let is_macro = name.grade != Grade::Plain;
        if is_pointer_declarator(self, open) {
            return Some(Shape::Declarator(index + 1));
        }
        if is_called(head, index + 1) {
            if is_pointer_declarator(self, head[index + 2].first) {
                return None;
            }
            let names_function = matches!(
                convention(self.tokens.text(name.word), self.tokens.rules),
                Some(Convention::FunctionName(_))
            );
            let is_one_name = self.tokens.arguments(open).count() == 1
                && self.tokens.kind(head[index + 1].last - 1) != TokenKind::Text;
            let is_attached = is_macro && !self.tokens[open].is_spaced;
            return if names_function || has_type && (is_attached || !is_one_name) {
                Some(Shape::MacroNamed(index))
            } else if is_one_name
                && (!is_attached
                    || declarators::contents(self, head[index + 2].first) != ListContents::Values)
            {
                Some(Shape::Declarator(index + 1))
            } else {
                None
            };
        }
        let is_last = !(index + 2..head.len()).any(|later| head[later].is_plain_name());
        if !has_type
            && is_last
            && find(head, AtomKind::Typedef).is_some()
            && self.tokens.kind(open + 1) == TokenKind::Star
        {
            return Some(Shape::Declarator(index + 1));
        }
        let is_function = !is_macro
            && has_type
            && (is_last || declarators::contents(self, open) != ListContents::Values);
        (is_function || self.is_constructor(name)).then_some(Shape::Declarator(index))
    }

    pub(super) fn is_constructor(&self, name: HeadName) -> bool {
        let class = match (name.qualifier, self.scope.kind) {
            (Some(qualifier), _) => Some(self.tokens.text(qualifier)),
            (None, BraceKind::Class { name, .. }) => name,
            _ => None,
        };
        class == Some(self.tokens.text(name.word))
    }

    /// `int max NO_EXPANSION (int a)`: an empty macro keeps a macro of the function's name away.
    fn name_before_guard(
        &mut self,
        head: &[Atom],
        names: &[usize],
        has_type: bool,
        stop: Stop,
    ) -> Option<usize> {
        let name = bare_names(head).next_back().filter(|name| names.contains(name))?;
        let is_typed = has_type || bare_names(&head[..name]).next().is_some();
        (is_typed && self.looks_like_variable(head[name]) && self.is_guard(head, name + 1, stop))
            .then_some(name)
    }

    pub(super) fn is_guard(&mut self, head: &[Atom], index: usize, stop: Stop) -> bool {
        let is_macro =
            head.get(index).and_then(Atom::name).is_some_and(|name| name.grade == Grade::Capitals);
        is_macro && is_called(head, index) && {
            let open = head[index + 1].first;
            match declarators::contents(self, open) {
                ListContents::Parameters => true,
                ListContents::Values => false,
                contents => {
                    stop == Stop::Brace && self.holds_statements()
                        || contents == ListContents::Empty && self.tokens[open].is_spaced
                }
            }
        }
    }

    /// Whether the current braces are a body and not a variable's value.
    fn holds_statements(&self) -> bool {
        let close = self.tokens.partner(self.at);
        self.tokens.kind(close - 1) == TokenKind::Semicolon
            || !matches!(self.tokens.kind(close + 1), TokenKind::Semicolon | TokenKind::Comma)
    }

    /// Before statements in braces stands a function: the call that only macros follow.
    fn function_by_body(&mut self, head: &[Atom], floor: usize, stop: Stop) -> Option<usize> {
        let is_name = |index: &usize| head[*index].name().is_some();
        let last = (floor..head.len())
            .rfind(is_name)
            .filter(|_| stop == Stop::Brace && self.holds_statements())?;
        let calls: Vec<usize> =
            (floor..=last).filter(is_name).filter(|&index| is_called(head, index)).collect();
        let with_parameters = calls.iter().copied().rfind(|&call| {
            declarators::contents(self, head[call + 1].first) == ListContents::Parameters
        });
        let plain = || calls.iter().copied().rfind(|&call| head[call].is_plain_name());
        let only = || {
            calls
                .first()
                .copied()
                .filter(|&call| calls.len() == 1 && bare_names(&head[call..]).next().is_none())
        };
        with_parameters.or_else(plain).or_else(only)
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
        let calls: Vec<(usize, ListContents)> = later
            .filter(|index| !is_bare(index))
            .map(|index| (index, declarators::contents(self, head[index + 1].first)))
            .collect();
        let with = |wanted: &[ListContents]| {
            calls.iter().find(|(_, contents)| wanted.contains(contents)).map(|call| call.0)
        };
        if let Some(function) = with(&[ListContents::Parameters, ListContents::Types])
            .filter(|&call| !self.is_annotation_of_variable(head, call, plain))
        {
            return Some(function);
        }
        if let Some(plain) = plain {
            let follows_type = has_type || bare_names(&head[..plain]).next().is_some();
            // A standard library's `_INLINE pointer __begin();` has the type where `DWORD count __unused;` has the name.
            let is_before_own_name = head
                .get(plain + 1)
                .and_then(Atom::name)
                .is_some_and(|name| name.grade == Grade::Reserved);
            if follows_type
                || plain == last
                || self.looks_like_variable(head[plain])
                    && !is_before_own_name
                    && !self.tokens[head[plain].first].starts_line
            {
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
        let function = with(&[ListContents::Empty]).or_else(|| {
            with(&[ListContents::Names]).filter(|&call| takes_types(call) || !is_after_bare(call))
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
                && head[plain - 1].role != AtomKind::Specifier
        }) && declarators::contents(self, head[call + 1].first) == ListContents::Types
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
        let may_follow_type =
            before[after_keywords(before)..].iter().any(|atom| self.is_one_word_macro(atom));
        let follows_call = before.last().is_some_and(|atom| atom.role == AtomKind::Parens);
        let starts_line = self.tokens[head[index].first].starts_line;
        let is_plain = name.grade == Grade::Plain;
        if !is_called(head, index) {
            return is_first || starts_line && !is_plain && stop != Stop::Equals;
        }
        let contents = declarators::contents(self, head[index + 1].first);
        let has_body = matches!(stop, Stop::Brace | Stop::Colon);
        if is_plain && has_body {
            // C's implicit `int`, or a constructor whose class a macro names.
            let is_mixed_case_macro =
                self.tokens.text(name.word).starts_with(|letter: char| letter.is_ascii_uppercase())
                    && name.qualifier.is_none()
                    && matches!(contents, ListContents::Names | ListContents::Values);
            contents == ListContents::Values || is_first && is_mixed_case_macro
        } else if is_first {
            true
        } else if is_plain {
            starts_line
                && (contents == ListContents::Values
                    || follows_call
                        && contents == ListContents::Names
                        && name.qualifier.is_none()
                        && self.shares_prefix(before, name))
        } else {
            let is_convention =
                convention(self.tokens.text(name.word), self.tokens.rules).is_some();
            let is_variable = !may_follow_type
                && contents != ListContents::Types
                && contents != ListContents::Empty
                && name.grade == Grade::Capitals;
            let follows_keyword = after_keywords(before) == index;
            (starts_line && name.grade == Grade::Capitals
                || follows_call
                || follows_keyword
                || is_convention
                || is_variable)
                && contents != ListContents::Parameters
        }
    }

    /// Whether the call before `name` looks like another of its family, as in a list of macro calls.
    fn shares_prefix(&self, before: &[Atom], name: HeadName) -> bool {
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
        if let Some(primitive) = find(before, AtomKind::Primitive) {
            return Some(primitive);
        } else if let Some(key) = find(before, AtomKind::Key) {
            return tag(before, key);
        }
        let has_no_type = head[core].name().is_some_and(|name| {
            matches!(name.form, NameForm::Destructor | NameForm::Conversion)
                || self.is_constructor(name) && is_called(head, core)
        });
        if has_no_type {
            return None;
        }
        let before = &before[..find(before, AtomKind::Pointer).unwrap_or(core)];
        let is_before_parentheses =
            |index: usize| index + 1 == core && head[core].role == AtomKind::Parens;
        let is_bare = |index: usize| !is_called(head, index) || is_before_parentheses(index);
        let names =
            |from: usize| (from..before.len()).filter(|&index| head[index].name().is_some());
        names(0)
            .rfind(|&index| head[index].is_plain_name() && is_bare(index))
            .or_else(|| {
                names(after_keywords(before))
                    .find(|&index| is_bare(index) && self.is_one_word_macro(&head[index]))
            })
            .or_else(|| names(0).next_back())
    }

    /// Among macros, types (`BOOL`) tend to be one word, and annotations (`KILN_API`) several.
    fn is_one_word_macro(&self, atom: &Atom) -> bool {
        atom.name().is_some() && !self.tokens.text(atom.first).trim_start_matches('_').contains('_')
    }

    /// The first atom of the declaration. Macros on lines of their own are no part of it, unless they spell an attribute.
    pub(super) fn first_atom(&self, head: &[Atom], first_certain: usize) -> usize {
        let is_keyword = |atom: &Atom| !matches!(atom.role, AtomKind::Name(_) | AtomKind::Parens);
        let mut first = head[..first_certain].iter().position(is_keyword).unwrap_or(first_certain);
        let follows_attribute = |index: usize| {
            let line = head[..index]
                .iter()
                .rposition(|atom| self.tokens[atom.first].starts_line)
                .unwrap_or(0);
            head[line..index].iter().any(|atom| spells_attribute(self.tokens.text(atom.first)))
        };
        while first > 0
            && (head[first].role == AtomKind::Parens
                || !self.tokens[head[first].first].starts_line
                || follows_attribute(first))
        {
            first -= 1;
        }
        first
    }
}

fn after_keywords(atoms: &[Atom]) -> usize {
    atoms
        .iter()
        .rposition(|atom| {
            matches!(atom.role, AtomKind::Specifier | AtomKind::Typedef | AtomKind::Template)
        })
        .map_or(0, |at| at + 1)
}

/// The name that follows the `struct` or `enum` at `key` when that only names a type.
fn tag(head: &[Atom], key: usize) -> Option<usize> {
    let rest = &head[key + 1..];
    let first = rest.iter().position(|atom| atom.name().is_some())?;
    let is_macro_call = !rest[first].is_plain_name() && is_called(rest, first);
    let is_second_a_name = rest.get(first + 2).is_some_and(|atom| atom.name().is_some())
        && rest.get(first + 3).is_some_and(|atom| atom.role != AtomKind::Parens);
    Some(key + 1 + first + if is_macro_call && is_second_a_name { 2 } else { 0 })
}
