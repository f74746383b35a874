//! What the spelling of a name says about it, and where the name of an operator ends.

use super::keywords::{Keyword, keyword, leads_expression};
use super::macros::Grade;
use crate::syntax::lex::{TokenKind, Tokens};

/// Whether the token may name something in an expression.
pub fn is_name(tokens: &Tokens, index: usize) -> bool {
    let word = tokens.text(index);
    tokens.kind(index) == TokenKind::Word
        && keyword(word).is_none_or(Keyword::may_name_something)
        && !leads_expression(word)
}

/// Whether the `::` at `scope` joins the name at `word` to the next, and does not start a name as in
/// `API ::std::string`. With `may_be_spaced`, a plain word goes on after a space too.
pub fn continues_path(tokens: &Tokens, word: usize, scope: usize, may_be_spaced: bool) -> bool {
    let token = tokens[scope];
    token.kind == TokenKind::Scope
        && (!token.is_spaced
            || tokens[scope + 1].is_spaced
            || (may_be_spaced || token.starts_line) && tokens.grade(word) == Grade::Plain)
}

/// Whether the name has the prefix of a constant, a global or a static: `kLimit`, `g_count`, `sSize`. This
/// tells the variable `Dye indigo(kBlue);` from the function `Dye mix(Shade);`.
pub fn has_variable_prefix(name: &str) -> bool {
    matches!(name.as_bytes(), [b'k' | b'g' | b's', b'A'..=b'Z', ..] | [b'g' | b's', b'_', ..])
}

/// Whether the word, in the head of a template, may take that out of an overload set.
pub fn may_constrain(word: &str) -> bool {
    matches!(word, "requires" | "decltype")
        || word.contains("enable_if")
        || word.contains("EnableIf")
}

/// The name that the keyword `operator` starts. Each number is the index after its last token.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OperatorName {
    Symbol(usize),
    Conversion(usize),
}

/// `after_list` gives the index after the template list at a token, if one opens there.
pub fn operator_name(
    tokens: &Tokens,
    keyword: usize,
    after_list: impl FnMut(usize) -> Option<usize>,
) -> OperatorName {
    let first = keyword + 1;
    let mut end = first + 1;
    match (tokens.kind(first), tokens.text(first)) {
        (TokenKind::OpenParen | TokenKind::OpenBracket, _) => end = tokens.after(first),
        (TokenKind::Text, _) => end += usize::from(tokens.kind(end) == TokenKind::Word),
        (_, "new" | "delete") if tokens.kind(end) == TokenKind::OpenBracket => {
            end = tokens.after(end)
        }
        (
            _,
            "new" | "delete" | "co_await" | "and" | "or" | "not" | "xor" | "bitand" | "bitor"
            | "compl" | "not_eq",
        ) => {}
        (TokenKind::Word | TokenKind::Scope, _) => {
            return OperatorName::Conversion(conversion_end(tokens, first, after_list));
        }
        (TokenKind::OpenBrace | TokenKind::CloseBrace | TokenKind::End, _) => end = first,
        _ => {
            // The lexer splits `>>`, `>>=`, `*=` and `->*`.
            while matches!(tokens.text(end), ">" | ">=" | "=" | "*") {
                end += 1;
            }
        }
    }
    OperatorName::Symbol(end)
}

fn conversion_end(
    tokens: &Tokens,
    mut index: usize,
    mut after_list: impl FnMut(usize) -> Option<usize>,
) -> usize {
    loop {
        index = match tokens.kind(index) {
            TokenKind::Word if keyword(tokens.text(index)) == Some(Keyword::TypeOf) => {
                tokens.after_call(index)
            }
            TokenKind::Word | TokenKind::Scope | TokenKind::Star | TokenKind::Ampersand => {
                index + 1
            }
            _ => match after_list(index) {
                Some(after) => after,
                None => return index,
            },
        };
    }
}

impl OperatorName {
    pub fn end(self) -> usize {
        let (Self::Symbol(end) | Self::Conversion(end)) = self;
        end
    }
}
