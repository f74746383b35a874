//! Reads one token at a time, passing over white space, comments and line splices.

use memchr::{memchr, memchr3, memmem};

use super::token::{Token, TokenKind};
use crate::syntax::facts::Span;
use crate::syntax::text::chunks::leading;
use crate::syntax::text::words::is_word_byte;

/// Each unclosed raw string costs a search to the end of the file.
const MOST_UNCLOSED_RAW_STRINGS: u32 = 16;

/// Without the two bytes that may start a wide space.
static IS_WORD_BYTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = matches!(byte as u8, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | 0x80..)
            && !matches!(byte, 0xC2 | 0xE3);
        byte += 1;
    }
    table
};

/// The tokens of one byte that start no longer one. A table spares a jump that is seldom predicted.
static SINGLE: [Option<TokenKind>; 256] = {
    let mut table = [None; 256];
    table[b'(' as usize] = Some(TokenKind::OpenParen);
    table[b')' as usize] = Some(TokenKind::CloseParen);
    table[b',' as usize] = Some(TokenKind::Comma);
    table[b';' as usize] = Some(TokenKind::Semicolon);
    table[b'{' as usize] = Some(TokenKind::OpenBrace);
    table[b'}' as usize] = Some(TokenKind::CloseBrace);
    table[b'[' as usize] = Some(TokenKind::OpenBracket);
    table[b']' as usize] = Some(TokenKind::CloseBracket);
    table
};

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    bytes: &'a [u8],
    at: usize,
    starts_line: bool,
    is_spaced: bool,
    unclosed_raw_strings: u32,
    /// The last comment or string that had no end, until the caller takes it.
    pub unterminated: Option<Span>,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a str) -> Self {
        let bytes = source.as_bytes();
        Self {
            bytes,
            at: 0,
            starts_line: true,
            is_spaced: false,
            unclosed_raw_strings: 0,
            unterminated: None,
        }
    }

    /// Moves to the next token and returns its first byte.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        let start = self.at;
        self.at += usize::from(self.byte(start) == b' ');
        let next = loop {
            let Some(&byte) = self.bytes.get(self.at) else { break None };
            if byte.is_ascii_graphic() & (byte != b'/') & (byte != b'\\') {
                break Some(byte);
            } else if byte == b'\n' {
                self.at += 1 + leading(&self.bytes[self.at + 1..], |it| it == b' ');
                self.starts_line = true;
            } else if matches!(byte, b' ' | b'\t' | 0x0B | 0x0C | 0x1A | 0) {
                self.at += 1;
            } else if !self.apart(Self::skip_rare_gap) {
                break Some(byte);
            }
        };
        self.is_spaced |= self.at > start;
        next
    }

    /// Appends tokens until `code` has `most`, a `#` comes, or a comment or literal has no end.
    pub fn take_code(&mut self, code: &mut Vec<Token>, most: usize) {
        let mut own = *self;
        while code.len() < most
            && own.unterminated.is_none()
            && let Some(byte) = own.peek().filter(|it| *it != b'#')
        {
            code.push(own.take(byte));
        }
        *self = own;
    }

    /// Lends `rare` a copy, so that the cursor itself can stay in registers.
    #[inline(always)]
    fn apart<T>(&mut self, rare: impl FnOnce(&mut Self) -> T) -> T {
        let mut copy = *self;
        let result = rare(&mut copy);
        *self = copy;
        result
    }

    pub fn starts_line(&self) -> bool {
        self.starts_line
    }

    /// The next token, unless the logical line ends first.
    pub fn next_on_line(&mut self) -> Option<Token> {
        let byte = self.peek()?;
        (!self.starts_line).then(|| self.take(byte))
    }

    /// `<a/b.h>`, if that comes next on the line.
    pub fn header_name(&mut self) -> Option<Token> {
        let close = match self.peek()? {
            b'<' => b'>',
            b'"' => b'"',
            _ => return None,
        };
        let rest = &self.bytes[self.at + 1..];
        let length = memchr::memchr2(close, b'\n', rest).filter(|&at| rest[at] == close)?;
        (!self.starts_line).then(|| self.token(TokenKind::Text, self.at + length + 2))
    }

    /// Takes the token that starts with `byte`, which [`peek`](Self::peek) has just returned.
    #[inline(always)]
    pub fn take(&mut self, byte: u8) -> Token {
        let start = self.at;
        let (kind, end) = match byte {
            _ if let Some(kind) = SINGLE[byte as usize] => (kind, start + 1),
            b'0'..=b'9' => (TokenKind::Number, self.number_end(start)),
            _ if IS_WORD_BYTE[byte as usize] || !byte.is_ascii() => self.word(start),
            b'"' | b'\'' => self.apart(|it| it.quoted(start)),
            b'.' if self.byte(start + 1).is_ascii_digit() => {
                (TokenKind::Number, self.number_end(start))
            }
            _ => {
                let (kind, length) =
                    punctuation([byte, self.byte(start + 1), self.byte(start + 2)]);
                (kind, start + length)
            }
        };
        self.token(kind, end)
    }

    #[inline(always)]
    fn token(&mut self, kind: TokenKind, end: usize) -> Token {
        let token = Token {
            end: end as u32,
            starts_line: self.starts_line,
            is_spaced: self.is_spaced,
            ..Token::empty(kind, self.at as u32)
        };
        (self.at, self.starts_line, self.is_spaced) = (end, false, false);
        token
    }

    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(0)
    }

    /// Passes a comment, a line splice, a no-break or ideographic space, or a stray byte order mark.
    fn skip_rare_gap(&mut self) -> bool {
        let rest = &self.bytes[self.at..];
        self.at += match rest {
            [b'/', b'/', ..] => line_comment_length(rest),
            [b'/', b'*', inside @ ..] => match block_comment_length(inside) {
                Some(length) => length + 2,
                None => {
                    self.unterminated = Some(self.span(self.at, self.bytes.len()));
                    rest.len()
                }
            },
            [b'\\', after @ ..] => {
                match after.iter().position(|byte| !matches!(byte, b' ' | b'\t')) {
                    Some(at) if after[at] == b'\n' => at + 2,
                    None => rest.len(),
                    Some(_) => return false,
                }
            }
            [0xC2, 0xA0, ..] => 2,
            [0xE3, 0x80, 0x80, ..] | [0xEF, 0xBB, 0xBF, ..] => 3,
            _ => return false,
        };
        true
    }

    #[inline(always)]
    fn word(&mut self, start: usize) -> (TokenKind, usize) {
        let rest = &self.bytes[start..];
        let run = |from: usize| {
            rest[from..]
                .iter()
                .position(|&byte| !IS_WORD_BYTE[byte as usize])
                .map_or(rest.len(), |at| from + at)
        };
        let mut length = run(leading(rest, is_word_byte));
        while let [0xC2 | 0xE3, ..] = rest[length..]
            && !matches!(rest[length..], [0xC2, 0xA0, ..] | [0xE3, 0x80, 0x80, ..])
        {
            length = run(length + 1);
        }
        let end = start + length;
        if length > 3 || !matches!(self.byte(end), b'"' | b'\'') {
            return (TokenKind::Word, end);
        }
        match (&rest[..length], self.byte(end)) {
            (b"R" | b"LR" | b"uR" | b"UR" | b"u8R", b'"') => self.apart(|it| it.raw_string(end)),
            (b"L" | b"u" | b"U" | b"u8", _) => self.apart(|it| it.quoted(end)),
            _ => (TokenKind::Word, end),
        }
    }

    #[inline(always)]
    fn number_end(&self, start: usize) -> usize {
        let mut at = start + 1;
        loop {
            at += match self.byte(at) {
                b'e' | b'E' | b'p' | b'P' if matches!(self.byte(at + 1), b'+' | b'-') => 2,
                b'\'' if self.byte(at + 1).is_ascii_alphanumeric() => 2,
                byte if byte == b'.' || IS_WORD_BYTE[byte as usize] => 1,
                _ => return at,
            };
        }
    }

    /// A literal that is not closed ends with its line, so that the damage stays there.
    fn quoted(&mut self, open: usize) -> (TokenKind, usize) {
        let quote = self.bytes[open];
        let mut at = open + 1;
        let end = loop {
            let rest = self.bytes.get(at..).unwrap_or_default();
            let Some(found) = memchr3(quote, b'\\', b'\n', rest) else { break self.bytes.len() };
            match rest[found] {
                b'\\' => at += found + 2,
                b'\n' => break at + found,
                _ => return (TokenKind::Text, at + found + 1),
            }
        };
        self.unterminated = Some(self.span(open, end));
        (TokenKind::Text, end)
    }

    fn raw_string(&mut self, quote: usize) -> (TokenKind, usize) {
        let rest = &self.bytes[quote + 1..];
        let delimiter = memchr(b'(', &rest[..rest.len().min(17)]).map(|length| &rest[..length]);
        if let Some(delimiter) = delimiter
            && self.unclosed_raw_strings < MOST_UNCLOSED_RAW_STRINGS
        {
            let closer = [b")", delimiter, b"\""].concat();
            match memmem::find(&rest[delimiter.len()..], &closer) {
                Some(at) => {
                    return (TokenKind::Text, quote + 1 + delimiter.len() + at + closer.len());
                }
                None => self.unclosed_raw_strings += 1,
            }
        }
        self.quoted(quote)
    }

    fn span(&self, start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }
}

pub fn line_comment_length(comment: &[u8]) -> usize {
    let mut ends = memchr::memchr_iter(b'\n', comment);
    // In Shift-JIS that was read as another code page, many letters end in the byte of a backslash.
    ends.find(|&end| comment[end - 1] != b'\\' || !comment[end - 2].is_ascii())
        .unwrap_or(comment.len())
}

pub fn block_comment_length(inside: &[u8]) -> Option<usize> {
    let mut slashes = memchr::memchr_iter(b'/', inside);
    slashes.find(|&at| at > 0 && inside[at - 1] == b'*').map(|at| at + 1)
}

fn punctuation(bytes: [u8; 3]) -> (TokenKind, usize) {
    match bytes {
        [b':', b':', _] => (TokenKind::Scope, 2),
        [b':', ..] => (TokenKind::Colon, 1),
        [b'.', b'.', b'.'] => (TokenKind::Ellipsis, 3),
        [b'.', ..] => (TokenKind::Dot, 1),
        [b'-', b'>', _] => (TokenKind::Arrow, 2),
        [b'<', b'=', b'>'] | [b'<', b'<', b'='] => (TokenKind::Other, 3),
        [b'<', b'<', _] | [b'+', b'+', _] | [b'-', b'-', _] | [b'|', b'|', _] => {
            (TokenKind::Other, 2)
        }
        [b'<' | b'>' | b'=' | b'!' | b'+' | b'-' | b'/' | b'%' | b'^' | b'|', b'=', _] => {
            (TokenKind::Other, 2)
        }
        [b'<', ..] => (TokenKind::Less, 1),
        [b'>', ..] => (TokenKind::Greater, 1),
        [b'=', ..] => (TokenKind::Equals, 1),
        [b'&', b'&', _] => (TokenKind::Ampersand, 2),
        [b'&', ..] => (TokenKind::Ampersand, 1),
        [b'*' | b'^' | b'%', ..] => (TokenKind::Star, 1),
        [b'~', ..] => (TokenKind::Tilde, 1),
        [b'@', ..] => (TokenKind::At, 1),
        _ => (TokenKind::Other, 1),
    }
}
