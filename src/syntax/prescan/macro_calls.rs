//! Writes the macros that stand where a declaration could, as `@NAME(first,second);`.
//!
//! An argument of one word keeps it, and any other is `_`. A pattern can make a declaration of such a call.

use std::ops::Range;

use super::Scanner;
use super::head::{Atom, AtomKind, is_called};
use super::skeleton::{Enclosure, PieceText};
use crate::syntax::facts::DiagnosticCode;
use crate::syntax::heuristics::macros::Grade;
use crate::syntax::lex::TokenKind;
use crate::syntax::limits::{MACRO_ARGUMENTS, MACRO_CALL_PIECES, TOO_MANY_MACRO_CALLS};

impl Scanner<'_, '_> {
    /// Writes the macros of `head` that came before its statement, whose pieces are those from `start` on.
    ///
    /// Only the statement's reading tells them from its type or its annotations, so they are moved in front afterwards.
    pub(super) fn write_leading_macro_calls(
        &mut self,
        head: &[Atom],
        start: usize,
        place: Enclosure,
    ) {
        let end = self.out.pieces.len();
        let statement = self.out.pieces.get(start).map_or(usize::MAX, |piece| piece.first as usize);
        for (index, atom) in head.iter().enumerate() {
            let name = match atom.role {
                AtomKind::Name(name) if atom.first == atom.last => name,
                AtomKind::Parens
                | AtomKind::Specifier
                | AtomKind::Attribute
                | AtomKind::Template
                | AtomKind::Export => continue,
                _ => break,
            };
            let heads_body = || self.out.label(name.word).is_some();
            if atom.first >= statement && !heads_body()
                || name.grade == Grade::Plain && !is_called(head, index)
            {
                break;
            }
            self.write_macro_call(name.word, place);
        }
        self.out.move_in_front(start..end);
    }

    pub(super) fn write_macro_call(&mut self, word: usize, place: Enclosure) {
        if self.macro_call_pieces >= MACRO_CALL_PIECES {
            return self.report(word, word, DiagnosticCode::LimitReached, TOO_MANY_MACRO_CALLS);
        }
        let (start, last) = (self.out.pieces.len(), self.tokens.after_call(word) - 1);
        self.out.fixed("@", word);
        self.out.push(PieceText::Name, word);
        if last > word {
            self.out.fixed("(", word + 1);
            for (position, argument) in self.macro_arguments(word + 1).into_iter().enumerate() {
                if position > 0 {
                    self.out.fixed(",", argument.start - 1);
                }
                let is_word =
                    argument.len() == 1 && self.tokens.kind(argument.start) == TokenKind::Word;
                self.out.push(
                    if is_word { PieceText::Name } else { PieceText::Masked },
                    argument.start,
                );
                self.out.cover_to(argument.end - 1);
            }
            self.out.fixed(")", last);
        }
        self.out.fixed(";\n", last);
        self.out.end_macro_call(start, place);
        self.macro_call_pieces += self.out.pieces.len() - start;
    }

    /// Splits at commas as the preprocessor does, which knows no template lists.
    fn macro_arguments(&self, open: usize) -> Vec<Range<usize>> {
        let (close, mut arguments) = (self.tokens.partner(open), Vec::new());
        let (mut start, mut index) = (open + 1, open + 1);
        while index <= close && close > open + 1 && arguments.len() < MACRO_ARGUMENTS {
            let kind = self.tokens.kind(index);
            if kind == TokenKind::Comma || index == close {
                arguments.push(std::mem::replace(&mut start, index + 1)..index);
            }
            index = if kind.opens() { self.tokens.after(index) } else { index + 1 };
        }
        arguments
    }
}
