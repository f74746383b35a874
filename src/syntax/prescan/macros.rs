//! Statements that a macro heads: dropped, unless they have a body or a convention names a function.

use super::head::{Atom, AtomKind, Stop, find, is_called};
use super::skeleton::{Enclosure, Label};
use super::{BraceKind, Scanner};
use crate::syntax::heuristics::conventions::{Convention, convention};
use crate::syntax::heuristics::keywords::{Keyword, keyword};
use crate::syntax::lex::{OneLine, TokenKind};

impl<'a> Scanner<'a, '_> {
    pub(super) fn macro_statement(
        &mut self,
        head: &[Atom],
        index: usize,
        stop: Stop,
        first: usize,
    ) {
        // Macros may also trail the one that matters, as in `TEST(A, B) NO_ANALYSIS {`.
        let starts_call = |index: usize| head[index].name().is_some() && is_called(head, index);
        let starts_line = |index: &usize| self.tokens[head[*index].first].starts_line;
        let mut calls = (0..head.len()).filter(|&index| starts_call(index));
        let known = calls.clone().rfind(|&call| self.convention(head[call]).is_some());
        let call = known
            .filter(|&call| call >= index || stop == Stop::Brace)
            .or_else(|| calls.clone().rfind(starts_line))
            .or_else(|| calls.next());
        let is_bodied =
            stop == Stop::Brace && self.tokens.kind(self.tokens.after(self.at)) != TokenKind::Comma;
        let Some(call) = call.or(is_bodied.then_some(index)) else {
            return if matches!(stop, Stop::Semicolon | Stop::Boundary) {
                self.skip_to_statement_end(stop)
            } else {
                self.skip_unreadable(first)
            };
        };
        let meaning = self.convention(head[call]);
        if !is_called(head, call) {
            return self.macro_named_function(head, call, stop, first);
        }
        let opens_class = meaning.is_none()
            && self.word_argument(head[call + 1].first, 0).is_some()
            && self.is_before_members(stop);
        match (stop, meaning) {
            (Stop::Brace, Some(Convention::Group)) if self.place() == Enclosure::Namespace => {
                self.enter(BraceKind::Group)
            }
            (Stop::Brace, _) if find(head, AtomKind::Typedef).is_some() => {
                self.enum_headed_by_macro(head, call, first)
            }
            (Stop::Brace, Some(Convention::Class(name))) => {
                self.class_headed_by_macro(head, call, name, first)
            }
            _ if opens_class => self.class_headed_by_macro(head, call, 0, first),
            (Stop::Colon, _) if self.place() == Enclosure::Class && self.is_macro_label() => {
                self.at += 1
            }
            (Stop::Brace | Stop::Colon, _) => self.macro_named_function(head, call, stop, first),
            (Stop::Semicolon, Some(Convention::Test(_) | Convention::Function(_))) => {
                self.macro_named_function(head, call, stop, first)
            }
            _ => self.skip_to_statement_end(stop),
        }
    }

    /// Whether a class's body comes next, perhaps after its bases; if so, moves to it.
    fn is_before_members(&mut self, stop: Stop) -> bool {
        let resume = self.at;
        if stop == Stop::Colon && self.place() == Enclosure::Namespace {
            self.read_bases();
        }
        let found = self.kind() == TokenKind::OpenBrace && {
            let close = self.tokens.partner(self.at);
            let step = |&index: &usize| Some(self.tokens.step(index));
            let words = || {
                std::iter::successors(Some(self.at + 1), step)
                    .take_while(|&index| index < close)
                    .filter_map(|index| keyword(self.tokens.text(index)))
            };
            let is_type = self.tokens.kind(close + 1) == TokenKind::Semicolon
                && !words().any(|word| word == Keyword::Statement);
            words().any(|word| {
                word == Keyword::Access
                    || is_type && matches!(word, Keyword::Typedef | Keyword::Template)
            })
        };
        if !found {
            self.at = resume;
        }
        found
    }

    fn skip_to_statement_end(&mut self, stop: Stop) {
        match stop {
            Stop::Boundary => {}
            Stop::Comma => self.at += 1,
            _ => self.skip_to_semicolon(),
        }
    }

    /// `ACCESS(private):` and not a constructor's `: member(value)`.
    fn is_macro_label(&self) -> bool {
        !matches!(
            self.tokens.kind(self.at + 2),
            TokenKind::OpenParen | TokenKind::OpenBrace | TokenKind::Less | TokenKind::Scope
        )
    }

    /// Writes the macro at `call` as a function, and leaves the real name in a label.
    pub(super) fn macro_named_function(
        &mut self,
        head: &[Atom],
        call: usize,
        stop: Stop,
        first: usize,
    ) {
        let word = head[call].name().map_or(head[call].first, |name| name.word);
        // A word has no partner, so it reads as an empty list of arguments.
        let open = if is_called(head, call) { head[call + 1].first } else { word };
        let has_body = matches!(stop, Stop::Brace | Stop::Colon);
        let meaning = self.convention(head[call]);
        let is_test = has_body
            && matches!(
                meaning,
                Some(Convention::Test(_) | Convention::DescribedTest | Convention::Scenario)
            );
        let name =
            self.conventional_name(meaning, open).unwrap_or_else(|| self.call_as_name(word, open));
        let start = self.out.pieces.len();
        let has_type = meaning.is_none() && is_called(head, call) && is_called(head, call + 1);
        let begin =
            self.first_atom(head, self.type_atom(head, call).filter(|_| has_type).unwrap_or(call));
        if find(head, AtomKind::Typedef).is_some() {
            return self.skip_to_semicolon();
        }
        self.out.cover_from(head[begin].first);
        self.write_word(word);
        // The parameters follow the call, or are its arguments if the macro itself is the name.
        let list = if is_called(head, call) && is_called(head, call + 1) {
            Some(call + 2)
        } else {
            (is_called(head, call) && name == self.tokens.text(word)).then_some(call + 1)
        };
        self.out.fixed("()", list.map_or(word, |list| head[list].first));
        let after = &head[list.unwrap_or(call) + 1..];
        self.write_specifiers(self.leading_specifiers(&head[..call]), after, stop);
        if !has_body {
            if stop != Stop::Boundary {
                self.skip_to_semicolon();
            }
            self.write_semicolon();
        } else if self.write_body(find(head, AtomKind::Try).map(|at| head[at].first)).is_none() {
            self.out.discard_from(start);
            return self.skip_unreadable(first);
        }
        self.out.end_unit(start, self.place());
        self.out.labels.push(Label { token: word, name, is_test });
    }

    fn convention(&self, atom: Atom) -> Option<Convention> {
        convention(self.tokens.text(atom.first), self.tokens.rules)
    }

    fn conventional_name(&self, meaning: Option<Convention>, open: usize) -> Option<String> {
        let word = |position: usize| {
            self.word_argument(open, position).map(|word| self.tokens.join(word..=word))
        };
        // `3DView` is pasted into an identifier.
        let numbered = || {
            let second =
                self.tokens.arguments(open).nth(1).filter(|second| second.len() == 1)?.start;
            (self.tokens.kind(second) == TokenKind::Number)
                .then(|| self.tokens.join(second..=second))
        };
        let described = || {
            let text = self
                .tokens
                .arguments(open)
                .flatten()
                .find(|&first| self.tokens.kind(first) == TokenKind::Text)?;
            let literals = (text..).take_while(|&index| self.tokens.kind(index) == TokenKind::Text);
            let mut name = OneLine::with_capacity(0);
            for literal in literals.map(|index| self.tokens.text(index)) {
                let (prefix, inside) = literal.split_once('"')?;
                let inside = inside.strip_suffix('"').unwrap_or(inside);
                match inside.split_once('(').and_then(|(_, raw)| raw.rsplit_once(')')) {
                    Some((raw, _)) if prefix.ends_with('R') => {
                        name.push(&raw.replace('\n', " "), false)
                    }
                    _ => name.push(&inside.replace("\\\"", "\"").replace("\\\n", ""), false),
                };
            }
            Some(name.finish()).filter(|name| !name.is_empty())
        };
        match meaning? {
            Convention::FunctionName(position) | Convention::Function(position) => word(position),
            Convention::Test(position) => Some(
                self.suites
                    .iter()
                    .map(|suite| format!("{suite}/"))
                    .chain([word(position)?])
                    .collect(),
            ),
            Convention::Scenario => Some(format!("Scenario: {}", described()?)),
            Convention::DescribedTest => match (word(0), word(1).or_else(numbered)) {
                (Some(suite), Some(name)) => Some(format!("{suite}.{name}")),
                (name, _) => described().or(name),
            },
            _ => None,
        }
    }

    /// `MACRO(first, second)`, with as many leading arguments as are single tokens, up to two.
    pub(super) fn call_as_name(&self, word: usize, open: usize) -> String {
        let last =
            self.tokens.arguments(open).take(2).take_while(|argument| argument.len() == 1).last();
        match last {
            Some(last) => self.tokens.join_tightly(word..=last.start).replace(',', ", ") + ")",
            None => self.tokens.join(word..=word),
        }
    }

    /// The argument at `position`, if it is one word.
    pub(super) fn word_argument(&self, open: usize, position: usize) -> Option<usize> {
        let argument = self.tokens.arguments(open).nth(position)?;
        (argument.len() == 1 && self.tokens.kind(argument.start) == TokenKind::Word)
            .then_some(argument.start)
    }

    /// Follows Boost.Test's suites, which are part of the name that a test is run by.
    pub(super) fn note_suites(&mut self, head: &[Atom]) {
        for pair in head.windows(2).filter(|pair| pair[1].role == AtomKind::Parens) {
            if !self.tokens.text(pair[0].first).starts_with("BOOST_") {
                continue;
            }
            match self.convention(pair[0]) {
                Some(Convention::BeginSuite) if self.suites.len() < 32 => {
                    let name = self.tokens.text(pair[1].first + 1);
                    self.suites.push(&name[..name.floor_char_boundary(200)]);
                }
                Some(Convention::EndSuite) => drop(self.suites.pop()),
                _ => {}
            }
        }
    }
}
