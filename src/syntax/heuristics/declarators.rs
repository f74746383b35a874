//! What the parentheses in a declaration are: parameters, a variable's arguments, or part of a pointer's declarator.

use std::ops::Range;

use super::angles::{TemplateLists, angle_end, angle_start};
use super::conventions::EMPTY_WORDS;
use super::keywords::{Keyword, is_value_word, keyword, leads_expression};
use super::macros::Grade;
use super::names::{has_variable_prefix, is_name};
use crate::syntax::lex::{TokenKind, Tokens};

/// The type of a local is sought within so many tokens from the start of its statement.
const LONGEST_TYPE: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ListContents {
    Empty,
    /// `(int count)` or `(void)`: parameters for certain.
    Parameters,
    /// `(const char *)`: parameters, or a macro's arguments.
    Types,
    /// `(a, b::c)`: anything.
    Names,
    /// `(1, &x)`: never parameters.
    Values,
}

/// Where `Dye indigo(blue);` stands, which decides whether it declares a variable or a function.
#[derive(Clone, Copy)]
pub enum Surroundings {
    /// Functions are the rule. `name` is the last word of the declarator.
    Namespace { name: usize, is_qualified: bool, is_specialisation: bool },
    /// Variables are the rule.
    Block,
}

/// Whether the parentheses after a declarator's name construct a variable, and are no function's parameters.
pub fn constructs_variable(code: &mut impl TemplateLists, open: usize, at: Surroundings) -> bool {
    let Surroundings::Namespace { name, is_qualified, is_specialisation } = at else {
        let tokens = code.tokens();
        let is_parameter = |argument: Range<usize>| {
            matches!(
                keyword(tokens.text(argument.start)),
                Some(Keyword::Primitive | Keyword::Qualifier | Keyword::Class)
            ) && !matches!(
                tokens.kind(argument.start + 1),
                TokenKind::OpenParen | TokenKind::OpenBrace
            )
        };
        return tokens.partner(open) > open + 1 && !tokens.arguments(open).any(is_parameter);
    };
    match contents(code, open) {
        ListContents::Values => true,
        ListContents::Names => {
            let tokens = code.tokens();
            let names_a_constant =
                tokens.arguments(open).any(|it| has_variable_prefix(tokens.text(it.end - 1)));
            // A function cannot be declared again by a qualified name.
            names_a_constant
                || !is_specialisation && (is_qualified || has_variable_prefix(tokens.text(name)))
        }
        _ => false,
    }
}

/// Whether the name with parentheses at `word` is that of a local, in the statement that starts at `statement`.
pub fn declares_local(mut tokens: &Tokens, statement: usize, word: usize) -> bool {
    use TokenKind::*;
    if word <= statement
        || !matches!(tokens.kind(tokens.after(word + 1)), Semicolon | Comma)
        || !constructs_variable(&mut tokens, word + 1, Surroundings::Block)
    {
        return false;
    }
    let is_type_word = |at: usize| {
        tokens.kind(at) == Word
            && !leads_expression(tokens.text(at))
            && !EMPTY_WORDS.contains(&tokens.text(at))
    };
    if is_type_word(word - 1) {
        return true;
    }
    let mut at = statement;
    while at < word.min(statement + LONGEST_TYPE)
        && (is_type_word(at)
            || at > statement && matches!(tokens.text(at), "::" | "*" | "&" | "<")
            || tokens.kind(at) == Scope)
    {
        at = if tokens.kind(at) == Less { angle_end(tokens, at, word).unwrap_or(word) } else { at }
            + 1;
    }
    at == word && tokens.kind(word - 1) != Scope && tokens.text(statement) != "extern"
}

/// The name in the statement `Result (*name)(…) =` or `void (*name)(…);`, whose type starts at `word`. Without the
/// keyword or the `=` it would as well be a call.
pub fn local_function_pointer(mut tokens: &Tokens, word: usize) -> Option<usize> {
    let open = word + 1;
    if tokens.kind(open) != TokenKind::OpenParen || !is_pointer_declarator(&mut tokens, open) {
        return None;
    }
    let parameters = tokens.after(open);
    let is_declaration = keyword(tokens.text(word)) == Some(Keyword::Primitive)
        || is_name(tokens, word) && tokens.kind(tokens.after(parameters)) == TokenKind::Equals;
    if !is_declaration || tokens.kind(parameters) != TokenKind::OpenParen {
        return None;
    }
    pointer_name(tokens, open)
}

/// Whether the word is the name of a parameter, of a function's type or of a template, by the type before it.
pub fn names_parameter(tokens: &Tokens, word: usize) -> bool {
    use TokenKind::*;
    if word < 2
        || !matches!(tokens.kind(word + 1), Comma | CloseParen | Equals | OpenBracket | Greater)
    {
        return false;
    }
    let is_type_end = |at: usize| match keyword(tokens.text(at)) {
        Some(keyword) => keyword == Keyword::Primitive,
        None => is_name(tokens, at) && tokens.grade(at) == Grade::Plain,
    };
    let before = word - 1;
    match tokens.kind(before) {
        Word if matches!(tokens.text(before), "class" | "typename") => {
            matches!(tokens.kind(before - 1), Less | Comma | Greater)
                && tokens.kind(word + 1) != CloseParen
        }
        Word => is_type_end(before) && tokens.grade(word) == Grade::Plain,
        // `a * b` is spaced on both sides or on neither.
        Star | Ampersand => {
            let follows_type = is_type_end(before - 1)
                || matches!(tokens.kind(before - 1), Greater | Star)
                || tokens.text(before - 1) == "const";
            follows_type
                && tokens[before].is_spaced != tokens[word].is_spaced
                && !tokens[word].starts_line
                && !tokens[before].starts_line
        }
        Greater => {
            angle_start(tokens, before).is_some()
                && !tokens[before].is_spaced
                && tokens[word].is_spaced
        }
        Ellipsis => true,
        _ => false,
    }
}

/// The name that the pointer's declarator at `open` declares, if it has one.
pub fn pointer_name(tokens: &Tokens, open: usize) -> Option<usize> {
    let name = tokens.partner(open).checked_sub(1)?;
    let follows_pointer =
        matches!(tokens.kind(name.checked_sub(1)?), TokenKind::Star | TokenKind::Ampersand);
    (follows_pointer && tokens.kind(name) == TokenKind::Word).then_some(name)
}

pub fn contents(code: &mut impl TemplateLists, open: usize) -> ListContents {
    let close = code.tokens().partner(open);
    if close == open + 2 && code.tokens().text(open + 1) == "void" {
        return ListContents::Parameters;
    }
    let mut contents = ListContents::Empty;
    let mut index = code.tokens().skip_markers(open + 1);
    while index < close {
        match argument(code, &mut index, close) {
            certain @ (ListContents::Parameters | ListContents::Values) => return certain,
            ListContents::Names if contents == ListContents::Types => {}
            likely => contents = likely,
        }
        index = code.tokens().skip_markers(index + 1);
    }
    contents
}

/// Judges the argument at `index`, and moves that to its end unless the verdict is certain.
fn argument(code: &mut impl TemplateLists, index: &mut usize, close: usize) -> ListContents {
    let mut verdict = ListContents::Names;
    let (mut has_type, mut has_name, mut follows_scope) = (false, false, false);
    while *index < close {
        let at = *index;
        let kind = code.tokens().kind(at);
        match kind {
            TokenKind::Comma => break,
            TokenKind::Word if is_value_word(code.tokens().text(at)) => {
                return ListContents::Values;
            }
            TokenKind::Word => match keyword(code.tokens().text(at)) {
                Some(Keyword::Primitive | Keyword::TypeOf) => {
                    (has_type, verdict) = (true, ListContents::Types)
                }
                Some(Keyword::Qualifier | Keyword::Class | Keyword::Enum) => {
                    verdict = ListContents::Types
                }
                _ if follows_scope => has_type = true,
                _ => (has_name, has_type) = (has_type, true),
            },
            TokenKind::Star | TokenKind::Ampersand if has_type => verdict = ListContents::Types,
            TokenKind::Ellipsis => return ListContents::Parameters,
            TokenKind::Equals if has_name => return ListContents::Parameters,
            TokenKind::Equals => {
                *index = close;
                return ListContents::Types;
            }
            TokenKind::Less if code.after_list(at).is_none() => return ListContents::Values,
            TokenKind::OpenParen if is_pointer_declarator(code, at) && has_type => {
                return ListContents::Parameters;
            }
            TokenKind::OpenParen if has_type => {
                // `TEXT("a")` is a value, where `UNUSED(int a)` is a parameter.
                let holds_literal =
                    matches!(code.tokens().kind(at + 1), TokenKind::Text | TokenKind::Number);
                let follows_name = verdict == ListContents::Names
                    && !has_name
                    && (code.tokens().grade(at - 1) == Grade::Plain || holds_literal);
                if follows_name && code.tokens().kind(code.tokens().after(at)) != TokenKind::Word {
                    return ListContents::Values;
                }
            }
            TokenKind::OpenBracket
                if code.tokens().kind(at + 1) == TokenKind::OpenBracket || has_type => {}
            TokenKind::Scope | TokenKind::Less => {}
            _ => return ListContents::Values,
        }
        follows_scope = kind == TokenKind::Scope;
        let after = code.after_list(at).unwrap_or(code.tokens().after(at));
        *index = code.tokens().skip_markers(after);
    }
    if has_name { ListContents::Parameters } else { verdict }
}

/// `(*name)(…)`, `(&name)[…]`, `(Class::*name)(…)` or `(CALLING_CONVENTION *name)(…)`.
pub fn is_pointer_declarator(code: &mut impl TemplateLists, open: usize) -> bool {
    let after = code.tokens().after(open);
    let is_attribute = code.tokens().kind(after + 1) == TokenKind::OpenBracket;
    let has_suffix = match code.tokens().kind(after) {
        TokenKind::OpenParen => true,
        TokenKind::OpenBracket => !is_attribute,
        // `(*name) PROTO((int))`
        TokenKind::Word => {
            code.tokens().is_doubled(after + 1)
                && keyword(code.tokens().text(after)).is_none()
                && code.tokens().kind(code.tokens().partner(open) - 2) == TokenKind::Star
                && (code.tokens().kind(open + 1) == TokenKind::Star
                    || code.tokens().grade(open + 1) != Grade::Plain
                        && code.tokens()[open].is_spaced)
        }
        _ => false,
    };
    if !has_suffix
        || code.tokens().arguments(open).nth(1).is_some()
            && !holds_template_list(code.tokens(), open)
    {
        return false;
    }
    let mut index = open + 1;
    loop {
        match code.tokens().kind(index) {
            TokenKind::Star | TokenKind::Ampersand => return true,
            TokenKind::Word if keyword(code.tokens().text(index)) == Some(Keyword::Primitive) => {
                return false;
            }
            TokenKind::Word | TokenKind::Scope | TokenKind::OpenParen => {}
            TokenKind::Less if code.after_list(index).is_some() => {}
            _ => return false,
        }
        index = code.after_list(index).unwrap_or(code.tokens().after(index));
    }
}

fn holds_template_list(tokens: &Tokens, open: usize) -> bool {
    (open..tokens.partner(open)).any(|index| tokens.kind(index) == TokenKind::Less)
}
