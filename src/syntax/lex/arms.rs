//! Records what each arm of an `#if` tests, and which text it spans.

use super::{OneLine, Token};
use crate::syntax::facts::Span;

/// `#pragma once` and `#if !defined(X)` have this many tokens together.
const GUARD_TOKENS: u32 = 10;

/// Numbers are indexes among a file's arms, which are in the order of the text.
pub struct Arm {
    pub span: Span,
    /// What `#if` would say to mean the same. Empty for `#else`.
    pub test: String,
    /// The arm that it lies in.
    pub parent: Option<u32>,
    /// The arm before it in the same conditional.
    pub previous: Option<u32>,
    /// It is `#ifndef X`, begins with `#define X` and has no other arm.
    pub is_include_guard: bool,
}

#[derive(Default)]
pub struct Arms {
    all: Vec<Arm>,
    open: Vec<u32>,
    /// How many tokens of the file came before the body of the last arm.
    tokens_before_last: u32,
}

impl Arms {
    /// `name` is the directive's, and `line` is what follows it. `count` tokens came up to its end.
    pub fn begin(
        &mut self,
        directive: Token,
        name: &str,
        line: &[Token],
        source: &str,
        count: u32,
    ) {
        let previous = if name.starts_with("el") { self.end(directive) } else { None };
        if let Some(previous) = previous {
            self.all[previous as usize].is_include_guard = false;
        }
        let subject = line.first().map_or("", |token| token.text(source));
        let mut test = OneLine::with_capacity(0);
        let parts: &[&str] = match name {
            "else" => &[],
            "ifdef" | "elifdef" => &["defined(", subject, ")"],
            "ifndef" | "elifndef" => &["!defined(", subject, ")"],
            _ => {
                line.iter().all(|token| test.push(token.text(source), token.is_spaced));
                &[]
            }
        };
        parts.iter().all(|part| test.push(part, false));
        let span = Span { start: directive.start, end: source.len() as u32 };
        let parent = self.open.last().copied();
        self.open.push(self.all.len() as u32);
        self.all.push(Arm { span, test: test.finish(), parent, previous, is_include_guard: false });
        self.tokens_before_last = count;
    }

    /// Returns the arm that `directive` ends.
    pub fn end(&mut self, directive: Token) -> Option<u32> {
        let index = self.open.pop()?;
        self.all[index as usize].span.end = directive.start;
        Some(index)
    }

    /// `line` is what follows `#define`, and `count` tokens came before the directive.
    pub fn note_define(&mut self, line: &[Token], source: &str, count: u32) {
        let is_first_arm = self.all.len() == 1 && self.tokens_before_last <= GUARD_TOKENS;
        let (Some(arm), [name, value @ ..]) = (self.all.last_mut(), line) else { return };
        // `#ifndef LIMIT` with `#define LIMIT 8` gives a default, and guards nothing.
        let is_flag = value.iter().all(|token| is_first_arm && token.text(source) == "1");
        if count == self.tokens_before_last && arm.previous.is_none() && is_flag {
            let subject = arm.test.strip_prefix("!defined").unwrap_or_default();
            arm.is_include_guard = subject.trim_matches([' ', '(', ')']) == name.text(source);
        }
    }

    pub fn finish(self) -> Vec<Arm> {
        self.all
    }
}
