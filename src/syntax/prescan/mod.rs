//! Finds the declarations among a file's tokens despite macros, and writes each in a normal form.
//!
//! Bodies, initialisers, parameter and template lists are emptied, and attributes are dropped. The pre-scan
//! decides which word is the name, whether it is a function's, and what a framework's macro names. The
//! grammar and the queries then say what each piece is.

mod angles;
mod declarations;
mod directives;
mod enums;
mod head;
mod macro_calls;
mod macros;
mod old_style;
mod paths;
mod shape;
mod skeleton;
mod skipping;
mod statements;
mod structure;
mod types;

use foldhash::HashSet;

pub use skeleton::{Enclosure, Piece, PieceText, Rendered, Skeleton, Unit};

use super::damage::Damage;
use super::facts::DiagnosticCode;
use super::lex::{TokenKind, Tokens};
use super::limits::{NESTING, PIECES, TOO_MANY_PIECES};
use head::Atom;

pub const UNREADABLE: &str = "this could not be read as a declaration and is not indexed";

pub fn prescan<'a>(tokens: Tokens<'a>, damage: &mut Damage) -> (Tokens<'a>, Skeleton) {
    let file = OpenScope { close: tokens.code_end, kind: BraceKind::File };
    let mut scanner = Scanner {
        lookahead_left: 32 * tokens.list.len() + 100_000,
        tokens,
        damage,
        out: Skeleton::default(),
        at: 0,
        scope: file,
        outer: Vec::new(),
        entered_midway: HashSet::default(),
        suites: Vec::new(),
        bases: Vec::new(),
        macro_call_pieces: 0,
        spare_head: Vec::new(),
        spare_leading: Vec::new(),
    };
    scanner.directives();
    scanner.code();
    (scanner.tokens, scanner.out)
}

struct Scanner<'a, 'b> {
    tokens: Tokens<'a>,
    damage: &'b mut Damage,
    out: Skeleton,
    at: usize,
    scope: OpenScope<'a>,
    outer: Vec<OpenScope<'a>>,
    /// The `#endif` of each conditional that began inside a declaration; only one arm can go on with it.
    entered_midway: HashSet<usize>,
    /// The open Boost.Test suites.
    suites: Vec<&'a str>,
    /// Tokens that may still be looked at ahead of `at`; keeps hostile input linear.
    lookahead_left: usize,
    /// The bases of the class whose head is being read.
    bases: Vec<structure::BaseSpecifier>,
    /// These have a limit of their own, so that a table of macro calls costs no declaration.
    macro_call_pieces: usize,
    spare_head: Vec<Atom>,
    spare_leading: Vec<Atom>,
}

#[derive(Clone, Copy)]
struct OpenScope<'a> {
    /// The index of its `}`.
    close: usize,
    kind: BraceKind<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum BraceKind<'a> {
    File,
    Namespace,
    /// `export { … }`
    Export,
    /// `extern "C" { … }` and the like, whose braces the parser need not see.
    Group,
    Class {
        name: Option<&'a str>,
        is_typedef: bool,
    },
}

impl<'a> Scanner<'a, '_> {
    fn code(&mut self) {
        loop {
            if self.at >= self.scope.close {
                let Some(outer) = self.outer.pop() else { return };
                let closed = std::mem::replace(&mut self.scope, outer);
                self.leave(closed);
                continue;
            }
            match self.tokens.kind(self.at) {
                TokenKind::Semicolon => self.at += 1,
                _ if self.is_full(self.at) => self.at = self.scope.close,
                kind if kind.is_marker() => self.pass_marker_between_declarations(),
                _ => {
                    let start = self.at;
                    self.statement();
                    self.at = self.at.max(start + 1);
                }
            }
        }
    }

    /// Goes inside the braces at the current token.
    fn enter(&mut self, kind: BraceKind<'a>) {
        let scope = OpenScope { close: self.tokens.partner(self.at), kind };
        // The lexer has reported what is too deep.
        self.at = if self.outer.len() < NESTING { self.at + 1 } else { scope.close };
        self.outer.push(std::mem::replace(&mut self.scope, scope));
    }

    fn leave(&mut self, scope: OpenScope) {
        self.at = scope.close + 1;
        match scope.kind {
            BraceKind::File | BraceKind::Group => {}
            BraceKind::Namespace | BraceKind::Export => {
                self.out.push(PieceText::Closing { is_last: true }, scope.close)
            }
            BraceKind::Class { name, is_typedef } => {
                self.after_type_body(name.is_some(), is_typedef)
            }
        }
    }

    fn place(&self) -> Enclosure {
        if matches!(self.scope.kind, BraceKind::Class { .. }) {
            Enclosure::Class
        } else {
            Enclosure::Namespace
        }
    }

    /// The kind of the current token; `End` at the end of the scope.
    fn kind(&self) -> TokenKind {
        if self.at < self.scope.close { self.tokens.kind(self.at) } else { TokenKind::End }
    }

    /// The last token of code before the current one.
    fn previous(&self) -> usize {
        let end = self.at.min(self.scope.close);
        (0..end).rev().find(|&index| !self.tokens.kind(index).is_marker()).unwrap_or(0)
    }

    fn report(&mut self, first: usize, last: usize, code: DiagnosticCode, message: &'static str) {
        self.damage.report(self.tokens.span(first..=last), code, message);
    }

    /// Whether the skeleton must end before the token.
    fn is_full(&mut self, token: usize) -> bool {
        let is_full = self.out.pieces.len() - self.macro_call_pieces >= PIECES;
        if is_full {
            self.report(token, token, DiagnosticCode::LimitReached, TOO_MANY_PIECES);
        }
        is_full
    }

    /// Takes one step from the lookahead budget, if any is left.
    fn may_look_ahead(&mut self) -> bool {
        if self.lookahead_left == 1 {
            let message = "the work allowed for one file ran out; templates and derived classes after this are not indexed";
            self.report(self.at, self.at, DiagnosticCode::LimitReached, message);
        }
        self.lookahead_left = self.lookahead_left.saturating_sub(1);
        self.lookahead_left > 0
    }
}
