//! Reads a name with its qualifiers and template lists as one atom, and writes it without the lists.

use super::Scanner;
use super::conventions::{Grade, grade};
use super::head::{Atom, Role};
use super::keywords::{Keyword, keyword};
use super::skeleton::{Label, Spelling};
use crate::syntax::lex::TokenKind;
use crate::syntax::limits::NESTING;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Name {
    /// The last identifier, or the `operator` keyword.
    pub word: usize,
    /// The identifier before the last `::`.
    pub qualifier: Option<usize>,
    pub form: Form,
    pub grade: Grade,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Identifier,
    Destructor,
    /// With the last token of the operator's symbol.
    Operator(usize),
    Conversion,
}

impl Scanner<'_, '_> {
    pub(super) fn grade(&self, word: usize) -> Grade {
        let text = self.tokens.text(word);
        match grade(text) {
            Grade::Plain if self.rules.tests.contains(text) => Grade::Capitals,
            _ if self.rules.identifiers.contains(text) => Grade::Plain,
            grade => grade,
        }
    }

    /// Reads the path at `first`. `is_after_type` says that it cannot be a type itself.
    pub(super) fn path(&mut self, first: usize, is_after_type: bool) -> Atom {
        let mut index = first + usize::from(self.tokens.kind(first) == TokenKind::Scope);
        let mut qualifier = None;
        for _ in 0..NESTING {
            while index > first && self.tokens.kind(index) == TokenKind::If {
                self.entered_midway.insert(self.tokens.partner(index));
                index += 1;
            }
            index += usize::from(index > first && self.tokens.text(index) == "template");
            let (word, form, mut end) = match self.tokens.kind(index) {
                TokenKind::Word if self.is_operator_keyword(index) => {
                    let (form, end) = self.operator(index);
                    (index, form, end)
                }
                TokenKind::Word if self.is_macro_in_path(index) => {
                    (index, Form::Identifier, self.after_call(index))
                }
                TokenKind::Word => (index, Form::Identifier, index + 1),
                TokenKind::Tilde if self.tokens.kind(index + 1) == TokenKind::Word => {
                    (index + 1, Form::Destructor, index + 2)
                }
                TokenKind::Star => return Atom { role: Role::Pointer, first, last: index },
                _ => return Atom { role: Role::Junk, first, last: index.max(first + 1) - 1 },
            };
            end = self.after_angles(end).unwrap_or(end);
            if form == Form::Identifier
                && self.continues_path(word, end, is_after_type || end == first + 1)
            {
                (qualifier, index) = (Some(word), end + 1);
                continue;
            }
            let is_one_word = first + 1 == end;
            let grade = if is_one_word { self.grade(word) } else { Grade::Plain };
            return Atom {
                role: Role::Name(Name { word, qualifier, form, grade }),
                first,
                last: end - 1,
            };
        }
        Atom { role: Role::Junk, first, last: index - 1 }
    }

    /// Whether the `::` at `scope` joins two names, and does not start one as in `API ::std::string`.
    fn continues_path(&self, word: usize, scope: usize, may_be_spaced: bool) -> bool {
        let token = self.tokens[scope];
        token.kind == TokenKind::Scope
            && (!token.is_spaced
                || self.tokens[scope + 1].is_spaced
                || (may_be_spaced || token.starts_line) && self.grade(word) == Grade::Plain)
    }

    /// `JOIN(vector, N)<T>` or `SCOPE(name)::member`
    fn is_macro_in_path(&self, word: usize) -> bool {
        let next = self.tokens[self.after_call(word).min(self.tokens.code_end)];
        self.tokens.kind(word + 1) == TokenKind::OpenParen
            && (next.kind == TokenKind::Less || next.kind == TokenKind::Scope && !next.is_spaced)
            && self.grade(word) == Grade::Capitals
    }

    fn is_operator_keyword(&self, index: usize) -> bool {
        let is_c_name = matches!(
            self.tokens.kind(index + 1),
            TokenKind::Semicolon | TokenKind::CloseParen | TokenKind::Colon | TokenKind::End
        );
        self.tokens.text(index) == "operator" && !is_c_name
    }

    /// The form of the operator named at `keyword`, and the index after its name.
    fn operator(&mut self, keyword: usize) -> (Form, usize) {
        let first = keyword + 1;
        let mut end = first + 1;
        match (self.tokens.kind(first), self.tokens.text(first)) {
            (TokenKind::OpenParen | TokenKind::OpenBracket, _) => end = self.tokens.after(first),
            (TokenKind::Text, _) => end += usize::from(self.tokens.kind(end) == TokenKind::Word),
            (_, "new" | "delete") if self.tokens.kind(end) == TokenKind::OpenBracket => {
                end = self.tokens.after(end)
            }
            (
                _,
                "new" | "delete" | "co_await" | "and" | "or" | "not" | "xor" | "bitand" | "bitor"
                | "compl" | "not_eq",
            ) => {}
            (TokenKind::Word | TokenKind::Scope, _) => {
                return (Form::Conversion, self.conversion_end(first));
            }
            (TokenKind::OpenBrace | TokenKind::CloseBrace, _) => end = first,
            _ => {
                // The lexer splits `>>`, `>>=`, `*=` and `->*`.
                while matches!(self.tokens.text(end), ">" | ">=" | "=" | "*") {
                    end += 1;
                }
            }
        }
        (Form::Operator(end - 1), end)
    }

    fn conversion_end(&mut self, mut index: usize) -> usize {
        loop {
            index = match self.tokens.kind(index) {
                TokenKind::Word if keyword(self.tokens.text(index)) == Some(Keyword::TypeOf) => {
                    let is_called = self.tokens.kind(index + 1) == TokenKind::OpenParen;
                    self.tokens.after(index + usize::from(is_called))
                }
                TokenKind::Word | TokenKind::Scope | TokenKind::Star | TokenKind::Ampersand => {
                    index + 1
                }
                _ => match self.after_angles(index) {
                    Some(after) => after,
                    None => return index,
                },
            };
        }
    }

    pub(super) fn write_word(&mut self, word: usize) {
        let is_keyword = keyword(self.tokens.text(word)).is_some();
        self.out.push(if is_keyword { Spelling::Masked } else { Spelling::Name }, word);
    }

    /// A word that parentheses can only follow if it is a macro, whose call then serves as the name.
    pub(super) fn write_scope_name(&mut self, word: usize) {
        self.write_word(word);
        if self.tokens.kind(word + 1) == TokenKind::OpenParen {
            self.out.labels.push(Label {
                token: word,
                name: self.call_as_name(word, word + 1),
                is_test: false,
            });
        }
    }

    pub(super) fn write_path(&mut self, atom: Atom, name: Name) {
        let mut index = atom.first;
        while index < name.word {
            match self.tokens.kind(index) {
                TokenKind::Word if self.tokens.text(index) != "template" => {
                    self.write_scope_name(index)
                }
                TokenKind::Scope if index > atom.first => self.out.source(index),
                _ => {}
            }
            index = self.tokens.step(index);
        }
        self.write_last_name(atom, name);
    }

    pub(super) fn write_last_name(&mut self, atom: Atom, name: Name) {
        match name.form {
            Form::Identifier if atom.last > name.word => self.write_scope_name(name.word),
            Form::Identifier => self.write_word(name.word),
            Form::Destructor => {
                self.out.source(name.word - 1);
                self.write_word(name.word);
            }
            // `operator new[]` has the most tokens.
            Form::Operator(last) => {
                (name.word..=last).take(4).for_each(|index| self.out.source(index))
            }
            Form::Conversion => {
                self.out.source(name.word);
                self.out.push(Spelling::Masked, atom.last);
            }
        }
    }
}
