//! Text to tokens whose brackets pair up. Knows the preprocessor, but nothing of declarations.

mod arms;
mod braces;
mod comments;
mod conditionals;
mod cursor;
mod directives;
pub mod highlight;
mod join;
mod layout;
mod pairs;
mod token;
mod zones;

pub use arms::Arm;
pub use comments::comments;
pub use conditionals::names_another;
pub use join::OneLine;
pub use layout::for_each_ink;
pub use token::{Token, TokenKind, Tokens};
pub use zones::{Zone, Zones, may_have_dead_elif};

use super::damage::Damage;
use super::heuristics::macros::MacroRules;

/// A whole file, lexed.
pub struct Lexed<'a> {
    pub tokens: Tokens<'a>,
    /// How many tokens the file has in all.
    pub count: u32,
    pub arms: Vec<Arm>,
    /// The name after each `#undef`.
    pub undefs: Vec<Token>,
    /// It has `#pragma once`, or begins with an include guard.
    pub is_guarded: bool,
}

pub fn lex<'a>(source: &'a str, rules: &'a MacroRules, damage: &mut Damage) -> Lexed<'a> {
    let directives::Sorted { mut code, directives, count, arms, undefs, is_once, .. } =
        directives::sort(source, damage);
    if !pairs::link_if_sound(&mut code, damage) {
        code = conditionals::resolve(source, rules, code);
        code = braces::repair(source, code, damage);
        pairs::link_despite_damage(&mut code, damage);
    }
    let arms = arms.finish();
    let is_guarded = is_once || arms.first().is_some_and(|arm| arm.is_include_guard);
    Lexed { tokens: joined(source, rules, code, directives), count, arms, undefs, is_guarded }
}

/// Every token as it comes. A `#` starts no directive here, and brackets are not paired.
pub fn plain_tokens(source: &str) -> impl Iterator<Item = Token> {
    let mut cursor = cursor::Cursor::new(source);
    std::iter::from_fn(move || cursor.peek().map(|byte| cursor.take(byte)))
}

/// The tokens of a fragment, whose damage nobody reports.
pub fn tokenize<'a>(source: &'a str, rules: &'a MacroRules) -> Tokens<'a> {
    lex(source, rules, &mut Damage::default()).tokens
}

fn joined<'a>(
    source: &'a str,
    rules: &'a MacroRules,
    mut code: Vec<Token>,
    directives: Vec<Token>,
) -> Tokens<'a> {
    let end = Token::empty(TokenKind::End, source.len() as u32);
    let code_end = code.len();
    code.push(end);
    code.extend(directives);
    code.push(end);
    Tokens { source, rules, list: code, code_end }
}
