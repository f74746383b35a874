//! Makes the braces of a damaged file pair up, so that one missing brace costs one declaration.
//!
//! Indentation says where the fault lies. It is consulted only while the count of braces is off.

use super::token::{Token, TokenKind};
use crate::syntax::damage::Damage;
use crate::syntax::facts::{DiagnosticCode, Span};

struct Block {
    brace: Span,
    /// The indentation of the statement that opened it.
    indent: u32,
    is_namespace: bool,
    /// What it holds is indented, or surely would be: only namespaces and some classes go without.
    is_indented: bool,
    /// The indentation of its first line, once it has one.
    content_indent: Option<u32>,
}

struct Repair<'a> {
    source: &'a str,
    tokens: &'a [Token],
    output: Vec<Token>,
    open: Vec<Block>,
    /// How many `{` still lack a `}`, and the reverse.
    missing: usize,
    surplus: usize,
    line_indent: u32,
    statement: Statement,
    /// The indentation of the last statement that ended, and whether that was a namespace.
    previous: (u32, bool),
    damage: &'a mut Damage,
}

#[derive(Default)]
struct Statement {
    indent: Option<u32>,
    is_namespace: bool,
}

pub fn repair(source: &str, tokens: Vec<Token>, damage: &mut Damage) -> Vec<Token> {
    let (missing, surplus) = count_unmatched(&tokens);
    if missing == 0 && surplus == 0 {
        return tokens;
    }
    let (output, open, statement) =
        (Vec::with_capacity(tokens.len() + missing), Vec::new(), Statement::default());
    let mut repair = Repair {
        source,
        tokens: &tokens,
        output,
        open,
        missing,
        surplus,
        line_indent: 0,
        statement,
        previous: (0, false),
        damage,
    };
    (0..tokens.len()).for_each(|index| repair.take(index));
    while !repair.open.is_empty() {
        repair.close_innermost();
    }
    repair.output
}

impl Repair<'_> {
    fn take(&mut self, index: usize) {
        let token = self.tokens[index];
        if token.kind.is_marker() {
            return self.output.push(token);
        } else if token.starts_line {
            self.begin_line(index);
        }
        let indent = self.line_indent.min(*self.statement.indent.get_or_insert(self.line_indent));
        self.statement.is_namespace |= matches!(self.text(index), "namespace" | "\"C\"");
        match token.kind {
            TokenKind::OpenBrace => {
                let is_namespace = std::mem::take(&mut self.statement).is_namespace;
                let follows_parenthesis =
                    self.output.last().is_some_and(|last| last.kind == TokenKind::CloseParen);
                let goes_on_in_line =
                    self.tokens.get(index + 1).is_some_and(|next| !next.starts_line);
                let is_indented = !is_namespace && (follows_parenthesis || goes_on_in_line);
                self.open.push(Block {
                    brace: token.span(),
                    indent,
                    is_namespace,
                    is_indented,
                    content_indent: None,
                });
            }
            TokenKind::CloseBrace if self.is_stray(index) => {
                self.surplus = self.surplus.saturating_sub(1);
                (self.statement, self.previous) = (Statement::default(), (0, false));
                return self.damage.report(
                    token.span(),
                    DiagnosticCode::UnmatchedBrace,
                    "this } closes nothing",
                );
            }
            TokenKind::CloseBrace => {
                self.previous =
                    self.open.pop().map_or((0, false), |block| (block.indent, block.is_namespace));
                self.statement = Statement::default();
            }
            TokenKind::Semicolon => {
                (self.statement, self.previous) = (Statement::default(), (indent, false))
            }
            _ => {}
        }
        self.output.push(token);
    }

    /// Closes the blocks that this line is not indented enough to be in.
    fn begin_line(&mut self, index: usize) {
        self.line_indent = self.indentation(index);
        let (kind, indent) = (self.tokens[index].kind, self.line_indent);
        if matches!(self.text(index), "return" | "if" | "for" | "while" | "switch") {
            // It is no continuation of a head, even if the `{` after that is gone.
            self.statement = Statement::default();
        }
        let is_label = matches!(self.text(index), "case" | "public" | "protected" | "private")
            || self.text(index + 1) == ":";
        while let Some(block) = self.open.last_mut() {
            let has_ended = match kind {
                TokenKind::CloseBrace => indent < block.indent,
                TokenKind::OpenBrace => false,
                _ => indent <= block.indent && block.is_indented && !is_label,
            };
            if self.missing == 0 || !has_ended {
                block.is_indented |= indent > block.indent;
                block.content_indent.get_or_insert(indent);
                return;
            }
            (self.missing, self.statement) = (self.missing - 1, Statement::default());
            self.close_innermost();
        }
    }

    fn is_stray(&self, index: usize) -> bool {
        let Some(block) = self.open.last() else { return true };
        let Some(content_indent) = block.content_indent.filter(|_| self.surplus > 0) else {
            return false;
        };
        let starts_line = self.tokens[index].starts_line;
        if starts_line && self.line_indent > block.indent {
            return true;
        }
        let rest_of_line =
            self.tokens[index + 1..].iter().take(16).take_while(|token| !token.starts_line);
        if block.is_namespace {
            // The end of a namespace has a line of its own, and follows a declaration at the namespace's margin.
            let (previous_indent, follows_namespace) = self.previous;
            let is_alone = rest_of_line
                .clone()
                .all(|token| matches!(token.kind, TokenKind::CloseBrace | TokenKind::Semicolon));
            return !(is_alone && (starts_line || follows_namespace))
                || previous_indent > content_indent
                || self.text(index - 1) == ",";
        }
        let next_line = index + 1 + rest_of_line.count();
        !starts_line
            && self.tokens.get(next_line).is_some_and(|next| next.starts_line)
            && self.indentation(next_line) > block.indent
    }

    fn close_innermost(&mut self) {
        let Some(block) = self.open.pop() else { return };
        let last = self.output.iter().rev().find(|token| !token.kind.is_marker());
        self.output.push(Token::empty(TokenKind::CloseBrace, last.map_or(0, |token| token.end)));
        let message = "this { is never closed; its end was taken from the indentation";
        self.damage.report(block.brace, DiagnosticCode::UnmatchedBrace, message);
    }

    fn text(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |token| token.text(self.source))
    }

    /// Measures the line that the token starts.
    fn indentation(&self, index: usize) -> u32 {
        let before = &self.source.as_bytes()[..self.tokens[index].start as usize];
        let line = &before[memchr::memrchr(b'\n', before).map_or(0, |at| at + 1)..];
        let blanks = line.iter().take_while(|byte| matches!(byte, b' ' | b'\t'));
        blanks.map(|&byte| if byte == b'\t' { 4 } else { 1 }).sum()
    }
}

fn count_unmatched(tokens: &[Token]) -> (usize, usize) {
    tokens.iter().fold((0, 0), |(open, surplus), token| match token.kind {
        TokenKind::OpenBrace => (open + 1, surplus),
        TokenKind::CloseBrace if open == 0 => (0, surplus + 1),
        TokenKind::CloseBrace => (open - 1, surplus),
        _ => (open, surplus),
    })
}
