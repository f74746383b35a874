//! Writes the heads of classes and enums without their macros, and what follows their bodies.

use super::head::{Atom, AtomKind, Stop, bare_names, find, is_called};
use super::shape::Shape;
use super::skeleton::{Enclosure, PieceText};
use super::{BraceKind, Scanner};
use crate::syntax::heuristics::conventions::spells_final;
use crate::syntax::heuristics::declarators::{self, ListContents};
use crate::syntax::heuristics::macros::Grade;
use crate::syntax::lex::TokenKind;

impl<'a> Scanner<'a, '_> {
    /// Handles a head that defines or declares a class or enum. Returns false for any other.
    pub(super) fn type_declaration(&mut self, head: &[Atom], stop: Stop) -> bool {
        let Some(key) = find(head, AtomKind::Key) else { return false };
        let (before, words) = (&head[..key], &head[key + 1..]);
        let is_type_head = matches!(stop, Stop::Brace | Stop::Colon | Stop::Semicolon)
            && before.iter().all(|atom| {
                !matches!(
                    atom.role,
                    AtomKind::Primitive | AtomKind::Pointer | AtomKind::Tail | AtomKind::Friend
                )
            })
            && words.iter().all(|atom| {
                matches!(
                    atom.role,
                    AtomKind::Name(_)
                        | AtomKind::Parens
                        | AtomKind::Attribute
                        | AtomKind::Qualifier
                )
            });
        let is_typedef = find(before, AtomKind::Typedef).is_some();
        if !is_type_head
            || self.declares_object(head[key], words, stop)
            || is_typedef && stop == Stop::Semicolon && words.len() > 1
        {
            return false;
        }
        let name = self.class_name(words);
        let resume = self.at;
        if stop == Stop::Colon {
            self.read_bases();
        }
        let has_body = self.kind() == TokenKind::OpenBrace;
        let is_enum = self.tokens.text(head[key].first) == "enum";
        if !has_body && (self.kind() != TokenKind::Semicolon || stop == Stop::Colon && !is_enum) {
            self.at = resume;
            return false;
        } else if !has_body && name.is_none() {
            // Its name is a macro call.
            return true;
        }
        let start = self.out.pieces.len();
        let kept: Vec<Atom> = before
            .iter()
            .copied()
            .filter(|atom| has_body || atom.role != AtomKind::Typedef)
            .collect();
        self.write_prefix(&kept, head[self.first_atom(head, key)].first);
        self.mark_annotations_around_key(head, key, name);
        match self.tokens.text(head[key].first) {
            "__interface" => self.out.fixed("struct", head[key].first),
            _ => self.out.source(head[key].first),
        }
        let name = name.and_then(|name| Some((words[name], words[name].name()?)));
        if let Some((atom, name)) = name {
            self.write_path(atom, name);
        } else if let [call, parens] = words
            && parens.role == AtomKind::Parens
            && !is_typedef
            && declarators::contents(self, parens.first) == ListContents::Names
        {
            self.write_scope_name(call.first);
        }
        if !has_body {
            self.out.cover_to(self.at);
            self.write_semicolon();
            self.out.end_unit(start, self.place());
        } else if is_enum {
            self.enumerators();
            self.after_type_body(name.is_some(), is_typedef);
        } else {
            self.enter_class(name.map(|(_, name)| name.word), is_typedef);
        }
        true
    }

    fn enter_class(&mut self, name: Option<usize>, is_typedef: bool) {
        self.write_bases();
        self.out.open(Enclosure::Class, self.at);
        self.enter(BraceKind::Class { name: name.map(|word| self.tokens.text(word)), is_typedef });
    }

    /// Whether the words after `struct` name a variable or function of that type, as `struct stat info{};` does.
    fn declares_object(&mut self, key: Atom, words: &[Atom], stop: Stop) -> bool {
        let names: Vec<usize> =
            (0..words.len()).filter(|&index| words[index].name().is_some()).collect();
        for &call in names.iter().skip(1).filter(|&&index| is_called(words, index)) {
            let takes_parameters = matches!(
                declarators::contents(self, words[call + 1].first),
                ListContents::Parameters | ListContents::Empty
            );
            let is_last = !words[call + 1..].iter().any(Atom::is_plain_name);
            if is_last && (words[call].is_plain_name() || takes_parameters && stop != Stop::Colon) {
                return true;
            }
        }
        let is_nested_declarator = words
            .iter()
            .enumerate()
            .any(|(index, atom)| atom.role == AtomKind::Parens && is_called(words, index));
        let bare: Vec<Atom> = names
            .iter()
            .filter(|&&index| !is_called(words, index))
            .map(|&index| words[index])
            .collect();
        let [.., type_name, name] = bare[..] else { return is_nested_declarator };
        let may_be_macro_and_name = !type_name.is_plain_name() || !name.is_plain_name();
        match stop {
            Stop::Semicolon if self.tokens.text(key.last) == "class" => !may_be_macro_and_name,
            Stop::Semicolon => {
                type_name.is_plain_name()
                    || !name.is_plain_name()
                    || self.looks_like_variable(name)
                        && self
                            .tokens
                            .text(type_name.first)
                            .split('_')
                            .next_back()
                            .is_some_and(|end| end != "API")
            }
            Stop::Colon => {
                self.tokens.kind(self.at + 1) == TokenKind::Number
                    || self.place() == Enclosure::Class
                        && self.tokens.kind(self.at + 2) == TokenKind::Semicolon
                        && key.first == key.last
            }
            _ if self.tokens.text(key.first) == "enum" => false,
            _ => self.holds_values(!may_be_macro_and_name),
        }
    }

    /// Whether the current braces hold values and not members.
    fn holds_values(&self, if_empty: bool) -> bool {
        let (mut index, close) = (self.at + 1, self.tokens.partner(self.at));
        if index == close {
            return if_empty;
        }
        let mut has_value = false;
        while index < close {
            match self.tokens.kind(index) {
                TokenKind::Semicolon | TokenKind::Colon => return false,
                TokenKind::OpenBrace
                    if index > self.at + 1 && self.tokens.kind(index - 1) != TokenKind::Comma =>
                {
                    return false;
                }
                TokenKind::Number | TokenKind::Text | TokenKind::Dot | TokenKind::OpenBrace => {
                    has_value = true
                }
                _ => {}
            }
            index = self.tokens.step(index);
        }
        has_value || if_empty
    }

    /// The last word that does not look like a macro; failing that, the least macro-like one.
    fn class_name(&self, words: &[Atom]) -> Option<usize> {
        let bare = (0..words.len()).rev().filter(|&index| !is_called(words, index));
        let is_final =
            |index: usize| index > 0 && spells_final(self.tokens.text(words[index].first));
        bare.filter_map(|index| Some(((words[index].name()?.grade, is_final(index)), index)))
            .min_by_key(|(grade, _)| *grade)
            .map(|(_, index)| index)
    }

    fn mark_annotations_around_key(&mut self, head: &[Atom], key: usize, name: Option<usize>) {
        for (index, atom) in head.iter().enumerate() {
            if matches!(atom.role, AtomKind::Name(_) | AtomKind::Parens | AtomKind::Attribute)
                && name.is_none_or(|name| index != key + 1 + name)
            {
                self.mark_annotation(atom.first, atom.last);
            }
        }
    }

    /// Handles `INTERFACE("id") Name : public Base {`, where a macro stands for the keyword.
    pub(super) fn class_with_macro_for_key(&mut self, head: &[Atom], stop: Stop) -> bool {
        let starts_members = |index: usize| {
            matches!(self.tokens.text(index), "public" | "protected" | "private" | "virtual")
        };
        let is_word = |atom: &Atom| {
            matches!(
                atom.role,
                AtomKind::Name(_)
                    | AtomKind::Parens
                    | AtomKind::Template
                    | AtomKind::Attribute
                    | AtomKind::Qualifier
            )
        };
        let name = head
            .iter()
            .rposition(|atom| atom.name().is_some())
            .filter(|&name| name > 0 && !is_called(head, name));
        let is_class = matches!(stop, Stop::Colon | Stop::Brace)
            && head.iter().all(is_word)
            && starts_members(self.at + 1);
        // `signals: virtual void f();` and `SLOTS: public:` are labels.
        let is_label = stop == Stop::Colon && self.tokens[self.at + 1].starts_line;
        let Some(name) = name.filter(|_| is_class && !is_label) else { return false };
        let resume = self.at;
        self.read_bases();
        if self.kind() != TokenKind::OpenBrace {
            self.at = resume;
            return false;
        }
        let key = head[..name].iter().rposition(|atom| atom.name().is_some()).unwrap_or(0);
        self.write_prefix(&head[..key], head[self.first_atom(head, key)].first);
        self.out.fixed("struct", head[key].first);
        self.write_word(head[name].first);
        self.enter_class(Some(head[name].first), false);
        true
    }

    /// `TEST_CLASS(Name) { … };`
    pub(super) fn class_headed_by_macro(
        &mut self,
        head: &[Atom],
        call: usize,
        position: usize,
        first: usize,
    ) {
        let Some(name) = self.word_argument(head[call + 1].first, position) else {
            return self.skip_unreadable(first);
        };
        self.write_prefix(&head[..call], head[self.first_atom(head, call)].first);
        self.out.fixed("class", head[call].first);
        self.write_word(name);
        self.enter_class(Some(name), false);
    }

    /// `typedef NS_ENUM(int, Name) { … };`
    pub(super) fn enum_headed_by_macro(&mut self, head: &[Atom], call: usize, first: usize) {
        let open = head[call + 1].first;
        let last = self.tokens.arguments(open).count().saturating_sub(1);
        let Some(name) = self.word_argument(open, last) else { return self.skip_unreadable(first) };
        self.out.cover_from(head[self.first_atom(head, call)].first);
        self.out.fixed("enum", head[call].first);
        self.write_word(name);
        self.enumerators();
        self.after_type_body(true, false);
    }

    /// Writes from the `}` just passed to the `;`, with any declarators between them.
    pub(super) fn after_type_body(&mut self, is_named: bool, is_typedef: bool) {
        let (start, resume) = (self.out.pieces.len(), self.at);
        self.out.push(PieceText::Closing { is_last: false }, resume - 1);
        let mut head = Vec::new();
        let stop = self.read_head(&mut head, self.scope.close);
        let is_on_later_line = head.first().is_some_and(|atom| self.tokens[atom.first].starts_line);
        let is_declarator = |atom: &Atom| {
            !matches!(
                atom.role,
                AtomKind::Primitive
                    | AtomKind::Key
                    | AtomKind::Template
                    | AtomKind::Typedef
                    | AtomKind::Friend
            )
        };
        let has_own_type = bare_names(&head).count() > 1
            || head.iter().any(|atom| {
                matches!(atom.role, AtomKind::Specifier | AtomKind::Parens | AtomKind::Pointer)
            });
        let is_next_declaration = !head.iter().all(is_declarator)
            || is_on_later_line
                && has_own_type
                && !is_typedef
                && bare_names(&head).next().is_some()
            || !matches!(
                stop,
                Stop::Semicolon | Stop::Comma | Stop::Equals | Stop::Brace | Stop::Colon
            );
        let is_macro = |index: usize| {
            head[index].name().is_some_and(|name| {
                name.grade != Grade::Plain && (is_named || is_called(&head, index))
            })
        };
        let core = match self.shape(&head, true, stop) {
            Shape::Declarator(core) if is_typedef || stop != Stop::Semicolon || !is_macro(core) => {
                Some(core)
            }
            _ => None,
        };
        if !is_next_declaration
            && core.is_some_and(|core| self.declarators_after_type(&mut head, core, stop).is_some())
        {
            return self.out.end_unit(start, Enclosure::AfterBraces { is_typedef });
        }
        self.out.discard_from(start + 1);
        if is_next_declaration || stop != Stop::Semicolon {
            self.at = resume;
        }
        // `typedef struct Name { … };` is accepted by compilers, but not by the grammar.
        if is_typedef {
            self.out.fixed("_", resume - 1);
        }
        self.write_semicolon();
    }
}
