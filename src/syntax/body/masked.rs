//! A body's text without its names and numbers, with the places where its blocks and statements start.

use std::num::NonZeroU32;

use crate::syntax::facts::Span;
use crate::syntax::parse::grammar::is_plain_name;
use crate::syntax::text::words::is_word_byte;

/// The grammar reads it as it reads the text that it comes from.
#[derive(Default)]
pub struct Masked {
    pub bytes: Vec<MaskedByte>,
}

#[derive(Clone, Copy)]
pub struct MaskedByte {
    pub value: u8,
    /// What it stands for in the text.
    pub origin: Span,
    /// What comes before it in its block can be parsed alone.
    pub starts_statement: bool,
    /// Where the statements end, if it is the `{` of a block that has some.
    pub block_end: Option<NonZeroU32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Word,
    Number,
    Quote,
    /// It joins nothing to make a longer token.
    Separator,
    Operator,
}

/// An open bracket, or the whole text.
#[derive(Default)]
struct Group {
    start: usize,
    is_brace: bool,
    has_statements: bool,
    /// The current statement has a `do`, so a `while` may belong to it.
    has_do: bool,
    /// The last token, if a statement may end with it.
    last: Option<Ending>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Semicolon,
    Block,
}

impl Group {
    /// Takes the next token outside inner brackets, and says whether it surely starts a statement.
    fn take(&mut self, token: &str, class: Class) -> bool {
        let goes_on = matches!(token, "else" | "catch" | "__except" | "__finally" | "}")
            || token == "while" && self.has_do;
        let starts = match self.last.take() {
            Some(Ending::Semicolon) => !goes_on,
            // The block may be a lambda's.
            Some(Ending::Block) => !goes_on && class == Class::Word,
            None => false,
        };
        self.has_do = token == "do" || self.has_do && !starts;
        if self.is_brace {
            self.has_statements |= matches!(token, ";" | "if" | "for" | "while" | "switch");
            self.last = (token == ";").then_some(Ending::Semicolon);
        }
        starts
    }
}

impl Masked {
    /// `text` has been thinned. Nothing if its brackets do not pair, or if it has what could hide one.
    pub fn of(text: &str) -> Option<Self> {
        let mut masked = Self { bytes: Vec::with_capacity(text.len() / 2) };
        let (mut group, mut outer) = (Group { is_brace: true, ..Group::default() }, Vec::new());
        let (mut end, mut last) = (0, Class::Separator);
        while let Some(gap) = text.as_bytes()[end..].iter().position(|it| *it > b' ') {
            let start = end + gap;
            let (class, length) = first_token(&text.as_bytes()[start..])?;
            end = start + length;
            if gap > 0 && needs_space(last, class) {
                masked.push(b' ', start, start);
            }
            let (token, at) = (&text[start..end], masked.bytes.len());
            match masked.mask_for(token, class, &text[end..]) {
                Some(mask) => masked.push(mask, start, end),
                None => token.bytes().zip(start..).for_each(|(it, at)| masked.push(it, at, at + 1)),
            }
            masked.bytes[at].starts_statement = group.take(token, class);
            match token {
                "(" | "[" | "{" => {
                    let inner = Group { start: at, is_brace: token == "{", ..Group::default() };
                    outer.push(std::mem::replace(&mut group, inner));
                }
                ")" | "]" | "}" => {
                    let inner = std::mem::replace(&mut group, outer.pop()?);
                    (inner.is_brace == (token == "}")).then_some(())?;
                    if inner.has_statements {
                        masked.bytes[inner.start].block_end = NonZeroU32::new(at as u32);
                        group.last = group.is_brace.then_some(Ending::Block);
                    }
                }
                _ => {}
            }
            last = class;
        }
        outer.is_empty().then_some(masked)
    }

    fn push(&mut self, value: u8, start: usize, end: usize) {
        let origin = Span { start: start as u32, end: end as u32 };
        self.bytes.push(MaskedByte { value, origin, starts_statement: false, block_end: None });
    }

    fn mask_for(&self, token: &str, class: Class, rest: &str) -> Option<u8> {
        match class {
            // Before a quote, it is the prefix of a literal.
            Class::Word => (is_plain_name(token) && !token.contains('$'))
                .then_some(b'_')
                .filter(|_| !rest.starts_with(['"', '\''])),
            Class::Number if token == "0" => {
                let mut before = self.bytes.iter().rev().map(|it| it.value);
                // `= 0` may make a method pure.
                (before.find(|it| *it != b' ') != Some(b'=')).then_some(b'1')
            }
            Class::Number => is_plain_number(token).then_some(b'1'),
            _ => None,
        }
    }
}

/// Its class and length. An operator counts as one token for each of its bytes.
fn first_token(text: &[u8]) -> Option<(Class, usize)> {
    let is_letter = |byte: u8| is_word_byte(byte) || byte == b'$' || !byte.is_ascii();
    let run = |is_part: &dyn Fn(u8) -> bool| text.iter().take_while(|it| is_part(**it)).count();
    Some(match text {
        [b'\\', ..] | [b'/', b'/' | b'*', ..] => return None,
        [b'0'..=b'9', ..] => (Class::Number, run(&|it| is_letter(it) || it == b'.' || it == b'\'')),
        [first, ..] if is_letter(*first) => (Class::Word, run(&is_letter)),
        [b'"' | b'\'', ..] => (Class::Quote, 1),
        [b'(' | b')' | b'{' | b'}' | b',' | b';', ..] => (Class::Separator, 1),
        _ => (Class::Operator, 1),
    })
}

/// The sign in `-1` is part of the number, and that in `- 1` is not.
fn needs_space(before: Class, after: Class) -> bool {
    use Class::*;
    !matches!(
        (before, after),
        (Separator, _) | (_, Separator) | (Word, Operator) | (Operator, Word)
    )
}

/// Whether it is one literal to the grammar. The rarer forms are left as they are.
fn is_plain_number(token: &str) -> bool {
    let are_digits =
        |text: &str, radix| !text.is_empty() && text.chars().all(|it| it.is_digit(radix));
    match (token.strip_prefix("0x"), token.split_once('.')) {
        (Some(digits), _) => are_digits(digits, 16),
        (_, Some((whole, part))) => {
            are_digits(whole, 10) && are_digits(part.strip_suffix('f').unwrap_or(part), 10)
        }
        _ => {
            let digits = token.strip_suffix('u').unwrap_or(token);
            digits == "0" || are_digits(digits, 10) && !digits.starts_with('0')
        }
    }
}
