//! Gives each opening bracket and each `#if` arm its partner.

use super::token::{Token, TokenKind};
use crate::syntax::damage::Damage;
use crate::syntax::facts::DiagnosticCode;
use crate::syntax::limits::{NESTING, TOO_DEEP};

/// Links everything, or returns false if brackets do not pair up within each `#if` arm.
pub fn link_if_sound(tokens: &mut [Token], damage: &mut Damage) -> bool {
    link(tokens, damage, |_| false)
}

/// Links what can be linked. The braces must pair up; a stray bracket stops being a bracket.
pub fn link_despite_damage(tokens: &mut [Token], damage: &mut Damage) {
    link(tokens, damage, |stray| {
        if let Some(token) = stray {
            token.kind = if token.kind.opens() { TokenKind::Unclosed } else { TokenKind::Other };
            token.partner = 0;
        }
        true
    });
}

/// `go_on` hears of each fault, with the bracket at fault if there is one.
fn link(
    tokens: &mut [Token],
    damage: &mut Damage,
    go_on: impl Fn(Option<&mut Token>) -> bool,
) -> bool {
    let mut brackets: Vec<usize> = Vec::new();
    // Each open arm, with the bracket that was innermost where it began.
    let mut arms: Vec<(usize, Option<usize>)> = Vec::new();
    let mut too_deep = None;
    for index in 0..tokens.len() {
        let kind = tokens[index].kind;
        if kind.opens() {
            if brackets.len() == NESTING {
                too_deep.get_or_insert(tokens[index].span());
            }
            brackets.push(index);
        } else if kind.closes() {
            loop {
                let open = brackets.last().copied();
                let stray = match open.map(|open| (open, tokens[open].kind)) {
                    Some((open, opener)) if closer_of(opener) == kind => {
                        tokens[open].partner = index as u32;
                        brackets.pop();
                        break;
                    }
                    // An outer kind of bracket closes what was left open inside it.
                    Some((open, opener)) if strength(closer_of(opener)) < strength(kind) => open,
                    _ => index,
                };
                if !go_on(Some(&mut tokens[stray])) {
                    return false;
                } else if stray == index {
                    break;
                }
                brackets.pop();
            }
        } else if matches!(kind, TokenKind::If | TokenKind::Else | TokenKind::EndIf) {
            let innermost = brackets.last().copied();
            let is_balanced =
                kind == TokenKind::If || arms.last().is_some_and(|arm| arm.1 == innermost);
            if !is_balanced && !go_on(None) {
                return false;
            }
            if kind == TokenKind::EndIf {
                while let Some((arm, _)) = arms.pop() {
                    tokens[arm].partner = index as u32;
                    if tokens[arm].kind == TokenKind::If {
                        break;
                    }
                }
            } else {
                arms.push((index, innermost));
            }
        }
    }
    let is_linked = brackets.into_iter().all(|open| go_on(Some(&mut tokens[open])));
    if let Some(span) = too_deep.filter(|_| is_linked) {
        damage.report(span, DiagnosticCode::LimitReached, TOO_DEEP);
    }
    is_linked
}

fn closer_of(opener: TokenKind) -> TokenKind {
    match opener {
        TokenKind::OpenParen => TokenKind::CloseParen,
        TokenKind::OpenBracket => TokenKind::CloseBracket,
        _ => TokenKind::CloseBrace,
    }
}

fn strength(closer: TokenKind) -> u8 {
    match closer {
        TokenKind::CloseBracket => 0,
        TokenKind::CloseParen => 1,
        _ => 2,
    }
}
