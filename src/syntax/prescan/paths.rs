//! Reads a name with its qualifiers and template lists as one atom, and writes it without the lists.

use super::Scanner;
use super::head::{Atom, AtomKind};
use super::skeleton::{Label, PieceText};
use crate::syntax::heuristics::keywords::keyword;
use crate::syntax::heuristics::macros::Grade;
use crate::syntax::heuristics::names::{OperatorName, continues_path};
use crate::syntax::lex::TokenKind;
use crate::syntax::limits::NESTING;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct HeadName {
    /// The last identifier, or the `operator` keyword.
    pub word: usize,
    /// The identifier before the last `::`.
    pub qualifier: Option<usize>,
    pub form: NameForm,
    pub grade: Grade,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NameForm {
    Identifier,
    Destructor,
    /// With the last token of the operator's symbol.
    Operator(usize),
    Conversion,
}

impl Scanner<'_, '_> {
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
                    match self.operator_name(index) {
                        OperatorName::Symbol(end) => (index, NameForm::Operator(end - 1), end),
                        OperatorName::Conversion(end) => (index, NameForm::Conversion, end),
                    }
                }
                TokenKind::Word if self.is_macro_in_path(index) => {
                    (index, NameForm::Identifier, self.tokens.after_call(index))
                }
                TokenKind::Word => (index, NameForm::Identifier, index + 1),
                TokenKind::Tilde if self.tokens.kind(index + 1) == TokenKind::Word => {
                    (index + 1, NameForm::Destructor, index + 2)
                }
                TokenKind::Star => return Atom { role: AtomKind::Pointer, first, last: index },
                _ => return Atom { role: AtomKind::Junk, first, last: index.max(first + 1) - 1 },
            };
            end = self.after_angles(end).unwrap_or(end);
            if form == NameForm::Identifier
                && continues_path(&self.tokens, word, end, is_after_type || end == first + 1)
            {
                (qualifier, index) = (Some(word), end + 1);
                continue;
            }
            let is_one_word = first + 1 == end;
            let grade = if is_one_word { self.tokens.grade(word) } else { Grade::Plain };
            return Atom {
                role: AtomKind::Name(HeadName { word, qualifier, form, grade }),
                first,
                last: end - 1,
            };
        }
        Atom { role: AtomKind::Junk, first, last: index - 1 }
    }

    /// `JOIN(vector, N)<T>` or `SCOPE(name)::member`
    fn is_macro_in_path(&self, word: usize) -> bool {
        let next = self.tokens[self.tokens.after_call(word).min(self.tokens.code_end)];
        self.tokens.kind(word + 1) == TokenKind::OpenParen
            && (next.kind == TokenKind::Less || next.kind == TokenKind::Scope && !next.is_spaced)
            && self.tokens.grade(word) == Grade::Capitals
    }

    fn is_operator_keyword(&self, index: usize) -> bool {
        let is_c_name = matches!(
            self.tokens.kind(index + 1),
            TokenKind::Semicolon | TokenKind::CloseParen | TokenKind::Colon | TokenKind::End
        );
        self.tokens.text(index) == "operator" && !is_c_name
    }

    pub(super) fn write_word(&mut self, word: usize) {
        let is_keyword = keyword(self.tokens.text(word)).is_some();
        self.out.push(if is_keyword { PieceText::Masked } else { PieceText::Name }, word);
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

    pub(super) fn write_path(&mut self, atom: Atom, name: HeadName) {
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

    pub(super) fn write_last_name(&mut self, atom: Atom, name: HeadName) {
        match name.form {
            NameForm::Identifier if atom.last > name.word => self.write_scope_name(name.word),
            NameForm::Identifier => self.write_word(name.word),
            NameForm::Destructor => {
                self.out.source(name.word - 1);
                self.write_word(name.word);
            }
            // `operator new[]` has the most tokens.
            NameForm::Operator(last) => {
                (name.word..=last).take(4).for_each(|index| self.out.source(index))
            }
            NameForm::Conversion => {
                self.out.source(name.word);
                self.out.push(PieceText::Masked, atom.last);
            }
        }
    }
}
