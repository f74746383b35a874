//! One `#define`, ready to be substituted.

use super::lexeme::{Lexeme, lexemes, spell};
use crate::syntax::heuristics::keywords::{Keyword, keyword};
use crate::syntax::lex::TokenKind;

#[derive(Debug)]
pub struct Definition {
    /// Absent for an object-like macro. It counts the `...`.
    pub(super) parameter_count: Option<usize>,
    pub(super) is_variadic: bool,
    /// Each token with the position of the parameter that it names.
    pub(super) body: Vec<(Lexeme, Option<usize>)>,
    /// It describes a framework's macro, and may use the operators that start with `$`.
    pub is_description: bool,
}

impl Definition {
    /// `parameters` has its brackets, and is empty for an object-like macro.
    pub fn new(parameters: &str, replacement: &str) -> Self {
        let list = lexemes(parameters);
        let inside = list.get(1..list.len().saturating_sub(1)).unwrap_or_default();
        let names: Vec<&str> =
            (inside.split(|it| it.kind == TokenKind::Comma).filter_map(<[_]>::first))
                .map(|it| if it.kind == TokenKind::Ellipsis { "__VA_ARGS__" } else { &*it.text })
                .collect();
        let positions: foldhash::HashMap<&str, usize> = names.iter().copied().zip(0..).collect();
        let with_position = |token: Lexeme| {
            let position = positions.get(&*token.text).copied();
            (token, position)
        };
        Self {
            parameter_count: (!list.is_empty()).then_some(names.len()),
            is_variadic: inside.last().is_some_and(|it| it.kind == TokenKind::Ellipsis),
            body: lexemes(replacement).into_iter().map(with_position).collect(),
            is_description: false,
        }
    }

    pub fn replacement(&self) -> String {
        spell(&self.body.iter().map(|it| it.0.clone()).collect::<Vec<_>>())
    }

    /// Whether it is at most attributes and specifiers, which change nothing that is declared.
    pub fn is_annotation(&self) -> bool {
        let mut depth = 0;
        self.body.iter().all(|(token, _)| {
            depth += i32::from(matches!(&*token.text, "(" | "["))
                - i32::from(matches!(&*token.text, ")" | "]"));
            let is_word_of_one = matches!(
                &*token.text,
                ")" | "]"
                    | "_Pragma"
                    | "__pragma"
                    | "inline"
                    | "__inline"
                    | "__forceinline"
                    | "constexpr"
                    | "constinit"
            ) || keyword(&token.text) == Some(Keyword::Attribute);
            is_word_of_one || depth > 0 && self.body[0].0.text != "("
        })
    }

    pub fn is_function_like(&self) -> bool {
        self.parameter_count.is_some()
    }

    /// Whether they differ at most in the names of their parameters and in spaces.
    pub fn is_same(&self, other: &Self) -> bool {
        let is_same_token = |at: usize| {
            let (ours, theirs) = (&self.body[at], &other.body[at]);
            ours.1 == theirs.1 && (ours.1.is_some() || ours.0.text == theirs.0.text)
        };
        (self.parameter_count, self.is_variadic, self.body.len())
            == (other.parameter_count, other.is_variadic, other.body.len())
            && (0..self.body.len()).all(is_same_token)
    }
}
