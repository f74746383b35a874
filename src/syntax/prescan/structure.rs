//! Writes what ties a declaration to others: bases, access labels, specifiers and friends.

use super::Scanner;
use super::head::{Atom, AtomKind, Stop, find};
use super::shape::Shape;
use super::skeleton::{Enclosure, PieceText};
use crate::syntax::facts::{Flag, Flags};
use crate::syntax::heuristics::keywords::keyword;
use crate::syntax::lex::TokenKind;

/// One item of a base clause, as tokens.
pub struct BaseSpecifier {
    first: usize,
    last: usize,
    /// Its last word outside brackets that is no keyword.
    name: Option<usize>,
}

impl Scanner<'_, '_> {
    /// Moves from the `:` of a base clause to its end, and keeps the bases for [`Self::write_bases`].
    pub(super) fn read_bases(&mut self) {
        self.bases.clear();
        let mut starts_base = true;
        while self.may_look_ahead() {
            let (at, kind) = (self.at, self.kind());
            match kind {
                TokenKind::OpenBrace | TokenKind::Semicolon | TokenKind::End => return,
                TokenKind::Less => self.at = self.after_angles(at).unwrap_or(at + 1),
                _ if kind.is_marker() => {
                    self.pass_marker_in_declaration();
                    continue;
                }
                _ => self.at = self.tokens.after(at),
            }
            if matches!(kind, TokenKind::Colon | TokenKind::Comma) {
                starts_base = true;
                continue;
            } else if std::mem::take(&mut starts_base) {
                self.bases.push(BaseSpecifier { first: at, last: at, name: None });
            }
            let Some(base) = self.bases.last_mut() else { continue };
            base.last = self.at - 1;
            if kind == TokenKind::Word && keyword(self.tokens.text(at)).is_none() {
                base.name = Some(at);
            }
        }
    }

    /// Writes each base as one word. The clause is a unit, so that its length does not multiply the shapes of files.
    pub(super) fn write_bases(&mut self) {
        let start = self.out.pieces.len();
        for BaseSpecifier { first, last, name } in std::mem::take(&mut self.bases) {
            if self.is_full(first) {
                break;
            }
            self.out.fixed(if self.out.pieces.len() == start { ":" } else { "," }, first);
            self.out.cover_from(first);
            self.out
                .push(name.map_or(PieceText::Masked, |_| PieceText::Name), name.unwrap_or(first));
            self.out.cover_to(last);
        }
        if self.out.pieces.len() > start {
            self.out.end_unit(start, Enclosure::Bases);
        }
    }

    /// `access` is `public`, `protected` or `private`, and the label at `word` means it.
    pub(super) fn write_access(&mut self, access: &'static str, word: usize, colon: usize) {
        if self.place() == Enclosure::Class {
            let start = self.out.pieces.len();
            self.out.fixed(access, word);
            self.out.fixed(":\n", colon);
            self.out.end_unit(start, Enclosure::Class);
        }
    }

    /// The specifiers among the atoms before a function's name.
    pub(super) fn leading_specifiers(&self, atoms: &[Atom]) -> Flags {
        let specifiers = atoms.iter().filter(|atom| atom.role == AtomKind::Specifier);
        specifiers
            .filter_map(|atom| match self.tokens.text(atom.first) {
                "static" => Some(Flag::Static),
                "virtual" => Some(Flag::Virtual),
                "explicit" => Some(Flag::Explicit),
                _ => None,
            })
            .collect()
    }

    /// Writes all of a function's specifiers after its parameters and in one order, which keeps the shapes few.
    pub(super) fn write_specifiers(
        &mut self,
        mut flags: Flags,
        after_parameters: &[Atom],
        stop: Stop,
    ) {
        let result = find(after_parameters, AtomKind::Tail).unwrap_or(usize::MAX);
        for (index, atom) in after_parameters.iter().enumerate() {
            match self.tokens.text(atom.first) {
                "const" if index < result => flags.insert(Flag::Const),
                "&&" if index < result => flags.insert(Flag::Rvalue),
                "override" => flags.insert(Flag::Override),
                "final" | "sealed" => flags.insert(Flag::Final),
                _ => {}
            }
        }
        if stop == Stop::Equals {
            match self.tokens.text(self.at + 1) {
                "0" => flags.insert(Flag::Pure),
                "default" => flags.insert(Flag::Default),
                "delete" => flags.insert(Flag::Delete),
                _ => {}
            }
        }
        let parameters = self.out.pieces.last().map_or(0, |piece| piece.token as usize);
        flags.iter().for_each(|flag| self.out.fixed(flag.into(), parameters));
    }

    /// Writes a friend without a body as `friend class _;` or `friend _ _();`.
    pub(super) fn friend(&mut self, head: &[Atom], stop: Stop) {
        let is_function = find(head, AtomKind::Parens).is_some();
        let name = if !is_function {
            head.iter().rposition(|atom| atom.name().is_some())
        } else if let Shape::Declarator(core) = self.shape(head, false, stop) {
            Some(core)
        } else {
            None
        };
        self.skip_to_semicolon();
        let (Some(keyword), Some(atom)) = (find(head, AtomKind::Friend), name.map(|at| head[at]))
        else {
            return;
        };
        let (Some(name), Enclosure::Class) = (atom.name(), self.place()) else { return };
        let (start, keyword) = (self.out.pieces.len(), head[keyword].first);
        self.out.source(keyword);
        self.out.fixed(if is_function { "_" } else { "class" }, keyword);
        self.out.cover_from(atom.first);
        self.write_word(name.word);
        self.out.cover_to(atom.last);
        self.out.fixed(if is_function { "();\n" } else { ";\n" }, self.previous());
        self.out.end_unit(start, Enclosure::Class);
    }
}
