//! Text to tokens whose brackets pair up. Knows the preprocessor, but nothing of declarations.

mod braces;
mod comments;
mod conditionals;
mod cursor;
mod directives;
mod pairs;
mod token;

pub use comments::comments;
pub use conditionals::names_another;
pub use token::{OneLine, Token, TokenKind, Tokens};

use super::damage::Damage;

/// Returns the tokens, and how many the file has in all.
pub fn tokenize<'a>(source: &'a str, damage: &mut Damage) -> (Tokens<'a>, u32) {
    let directives::Sorted { mut code, directives, count } = directives::sort(source, damage);
    if !pairs::link_if_sound(&mut code, damage) {
        code = conditionals::resolve(source, code);
        code = braces::repair(source, code, damage);
        pairs::link_despite_damage(&mut code, damage);
    }
    (joined(source, code, directives), count)
}

/// The code of all live `#if` arms, one after another. Its brackets are not paired.
pub fn in_every_arm(source: &str) -> Tokens<'_> {
    let mut code = directives::sort(source, &mut Damage::default()).code;
    code.retain(|token| !token.kind.is_marker());
    joined(source, code, Vec::new())
}

fn joined(source: &str, mut code: Vec<Token>, directives: Vec<Token>) -> Tokens<'_> {
    let end = Token::empty(TokenKind::End, source.len() as u32);
    let code_end = code.len();
    code.push(end);
    code.extend(directives);
    code.push(end);
    Tokens { source, list: code, code_end }
}
