//! Evaluates the test of an `#if`, which may depend on what nobody knows.

use super::expander::{Expander, Macros, Usage};
use super::lexeme::{Lexeme, after_group, lexemes};
use crate::syntax::lex::TokenKind;
use crate::syntax::limits::EXPANSION_DEPTH;

/// From the loosest to the tightest.
const OPERATORS: &[&[&str]] = &[
    &["||", "or"],
    &["&&", "and"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// Nothing if it cannot be told. `is_undefined` says whether a name that is none of `macros` is known to be no macro.
pub fn holds(test: &str, macros: &dyn Macros, is_undefined: &dyn Fn(&str) -> bool) -> Option<bool> {
    let mut expander = Expander::new(macros);
    expander.is_in_condition = true;
    let tokens = expander.expand(lexemes(test)).ok()?;
    let mut reader = Evaluator { tokens: &tokens, at: 0, depth: 0, macros, is_undefined };
    let value = reader.choice();
    value.filter(|_| reader.at == tokens.len()).map(|it| it != 0)
}

struct Evaluator<'a> {
    tokens: &'a [Lexeme],
    at: usize,
    depth: usize,
    macros: &'a dyn Macros,
    is_undefined: &'a dyn Fn(&str) -> bool,
}

impl<'a> Evaluator<'a> {
    fn peek(&self) -> &'a str {
        self.tokens.get(self.at).map_or("", |it| &it.text)
    }

    fn takes(&mut self, text: &str) -> bool {
        let is_next = self.peek() == text;
        self.at += usize::from(is_next);
        is_next
    }

    fn deeper(&mut self, read: fn(&mut Self) -> Option<i64>) -> Option<i64> {
        if self.depth == EXPANSION_DEPTH {
            self.at = self.tokens.len() + 1;
            return None;
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    fn choice(&mut self) -> Option<i64> {
        let test = self.binary(0);
        if !self.takes("?") {
            return test;
        }
        let first = self.deeper(Self::choice);
        self.takes(":");
        let second = self.deeper(Self::choice);
        if test? != 0 { first } else { second }
    }

    fn binary(&mut self, loosest: usize) -> Option<i64> {
        let mut left = self.deeper(Self::operand);
        while let operator = self.peek()
            && let Some(level) =
                OPERATORS.iter().position(|it| it.contains(&operator)).filter(|it| *it >= loosest)
        {
            self.at += 1;
            left = combined(left, operator, self.binary(level + 1));
        }
        left
    }

    fn operand(&mut self) -> Option<i64> {
        let token = self.tokens.get(self.at)?;
        self.at += 1;
        match &*token.text {
            "(" => {
                let value = self.choice();
                self.takes(")");
                value
            }
            "!" | "not" => self.deeper(Self::operand).map(|it| i64::from(it == 0)),
            "-" => self.deeper(Self::operand).map(i64::wrapping_neg),
            "~" => self.deeper(Self::operand).map(|it| !it),
            "+" => self.deeper(Self::operand),
            "true" => Some(1),
            "false" => Some(0),
            "defined" => {
                let has_parentheses = self.takes("(");
                let name = self.peek();
                self.at += 1 + usize::from(has_parentheses);
                let usage = Usage { is_called: true, is_outermost: false };
                match self.macros.definition(name, usage) {
                    Some(_) => Some(1),
                    None => (self.is_undefined)(name).then_some(0),
                }
            }
            // `__has_feature(x)`
            _ if token.is_word() && self.peek() == "(" => {
                self.at = after_group(self.tokens, self.at);
                None
            }
            name if token.is_word() => (self.is_undefined)(name).then_some(0),
            digits if token.kind == TokenKind::Number => number(digits),
            _ => None,
        }
    }
}

fn combined(left: Option<i64>, operator: &str, right: Option<i64>) -> Option<i64> {
    let truths = [left, right].map(|side| side.map(|it| it != 0));
    Some(match operator {
        "||" | "or" if truths.contains(&Some(true)) => 1,
        "&&" | "and" if truths.contains(&Some(false)) => 0,
        "||" | "or" | "|" => left? | right?,
        "&&" | "and" => left.and(right).map(|_| 1)?,
        "^" => left? ^ right?,
        "&" => left? & right?,
        "==" => (left? == right?).into(),
        "!=" => (left? != right?).into(),
        "<" => (left? < right?).into(),
        ">" => (left? > right?).into(),
        "<=" => (left? <= right?).into(),
        ">=" => (left? >= right?).into(),
        "<<" => left?.checked_shl(right?.try_into().ok()?)?,
        ">>" => left?.checked_shr(right?.try_into().ok()?)?,
        "+" => left?.checked_add(right?)?,
        "-" => left?.checked_sub(right?)?,
        "*" => left?.checked_mul(right?)?,
        "/" => left?.checked_div(right?)?,
        _ => left?.checked_rem(right?)?,
    })
}

fn number(text: &str) -> Option<i64> {
    let text = text.to_ascii_lowercase().replace('\'', "");
    let (radix, digits) = match text.trim_end_matches(['u', 'l', 'z']) {
        hex if hex.starts_with("0x") => (16, &hex[2..]),
        binary if binary.starts_with("0b") => (2, &binary[2..]),
        octal if octal.starts_with('0') => (8, octal),
        decimal => (10, decimal),
    };
    i64::from_str_radix(digits, radix).ok()
}
