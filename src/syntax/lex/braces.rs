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
    /// What it holds is indented, or surely would be: only namespaces and some classes go without.
    is_indented: bool,
}

pub fn repair(source: &str, tokens: Vec<Token>, damage: &mut Damage) -> Vec<Token> {
    let (mut missing, mut surplus) = count_unmatched(&tokens);
    if missing == 0 && surplus == 0 {
        return tokens;
    }
    let mut output: Vec<Token> = Vec::with_capacity(tokens.len() + missing);
    let mut open: Vec<Block> = Vec::new();
    let (mut line_indent, mut statement_indent, mut is_namespace) = (0, None, false);
    for (index, &token) in tokens.iter().enumerate() {
        if token.kind.is_marker() {
            output.push(token);
            continue;
        }
        let is_close = token.kind == TokenKind::CloseBrace;
        if token.starts_line {
            line_indent = indentation(source, token);
            let is_label =
                tokens[index..].iter().take(5).any(|token| token.kind == TokenKind::Colon);
            while let Some(block) = open.last_mut() {
                let has_ended = if is_close {
                    line_indent < block.indent
                } else {
                    let is_outdented =
                        line_indent <= block.indent && token.kind != TokenKind::OpenBrace;
                    is_outdented && !is_label && block.is_indented
                };
                if missing == 0 || !has_ended {
                    block.is_indented |= line_indent > block.indent;
                    break;
                }
                (missing, statement_indent) = (missing - 1, None);
                close(block, &mut output, damage);
                open.pop();
            }
        }
        let indent = *statement_indent.get_or_insert(line_indent);
        is_namespace |=
            matches!(&source[token.start as usize..token.end as usize], "namespace" | "\"C\"");
        if token.kind == TokenKind::OpenBrace {
            let indent = indent.min(line_indent);
            let follows_parenthesis =
                output.last().is_some_and(|last| last.kind == TokenKind::CloseParen);
            let goes_on_in_line = tokens.get(index + 1).is_some_and(|next| !next.starts_line);
            let is_indented = !is_namespace && (follows_parenthesis || goes_on_in_line);
            open.push(Block { brace: token.span(), indent, is_indented });
        } else if is_close {
            let is_stray =
                |block: &Block| surplus > 0 && token.starts_line && line_indent > block.indent;
            if open.last().is_none_or(is_stray) {
                surplus = surplus.saturating_sub(1);
                damage.report(
                    token.span(),
                    DiagnosticCode::UnmatchedBrace,
                    "this } closes nothing",
                );
                continue;
            }
            open.pop();
        }
        if matches!(token.kind, TokenKind::OpenBrace | TokenKind::CloseBrace | TokenKind::Semicolon)
        {
            (statement_indent, is_namespace) = (None, false);
        }
        output.push(token);
    }
    for block in open.iter().rev() {
        close(block, &mut output, damage);
    }
    output
}

fn close(block: &Block, output: &mut Vec<Token>, damage: &mut Damage) {
    let last = output.iter().rev().find(|token| !token.kind.is_marker());
    output.push(Token::empty(TokenKind::CloseBrace, last.map_or(0, |token| token.end)));
    let message = "this { is never closed; its end was taken from the indentation";
    damage.report(block.brace, DiagnosticCode::UnmatchedBrace, message);
}

/// How many `{` lack a `}`, and the reverse.
fn count_unmatched(tokens: &[Token]) -> (usize, usize) {
    tokens.iter().fold((0, 0), |(open, surplus), token| match token.kind {
        TokenKind::OpenBrace => (open + 1, surplus),
        TokenKind::CloseBrace if open == 0 => (0, surplus + 1),
        TokenKind::CloseBrace => (open - 1, surplus),
        _ => (open, surplus),
    })
}

fn indentation(source: &str, token: Token) -> u32 {
    let before = &source.as_bytes()[..token.start as usize];
    let line = &before[memchr::memrchr(b'\n', before).map_or(0, |at| at + 1)..];
    let blanks = line.iter().take_while(|byte| matches!(byte, b' ' | b'\t'));
    blanks.map(|&byte| if byte == b'\t' { 4 } else { 1 }).sum()
}
