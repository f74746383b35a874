//! What the parser is given in place of the source, and the way back from it to the tokens.

use std::ops::{Range, RangeInclusive};

use crate::syntax::lex::Tokens;

#[derive(Debug, Clone, Copy)]
pub enum PieceText {
    Source,
    /// As in the source, until the grammar refuses it.
    Name,
    /// A name that the grammar would take for a keyword.
    Masked,
    Fixed(&'static str),
    /// The `{` of a scope, whose units have this place.
    Opening(Enclosure),
    /// The `}` of a scope. That of a class or enum does not end its declaration.
    Closing {
        is_last: bool,
    },
}

/// One token for the parser. It stands for `token`, and for the dropped ones from `first` to `last`.
#[derive(Debug, Clone, Copy)]
pub struct Piece {
    pub spelling: PieceText,
    pub token: u32,
    pub first: u32,
    pub last: u32,
}

impl Piece {
    pub fn text<'a>(&self, tokens: &Tokens<'a>) -> &'a str {
        match self.spelling {
            PieceText::Source | PieceText::Name => tokens.text(self.token as usize),
            PieceText::Masked => "_",
            PieceText::Fixed(text) => text,
            PieceText::Opening(_) => "{\n",
            PieceText::Closing { is_last: true } => "}\n",
            PieceText::Closing { is_last: false } => "}",
        }
    }
}

/// Where a unit stands, which decides what may be in it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Enclosure {
    Namespace,
    Class,
    Enum,
    /// Between the name of a class and its `{`.
    Bases,
    /// From the `}` of a class or enum to its `;`.
    AfterBraces {
        is_typedef: bool,
    },
}

impl Enclosure {
    /// The least text that puts a unit in this place.
    pub fn surroundings(self) -> (&'static str, &'static str) {
        match self {
            Self::Namespace => ("", ""),
            Self::Class => ("struct _{", "};"),
            Self::Bases => ("struct _", "{};"),
            Self::Enum => ("enum _{", "};"),
            Self::AfterBraces { is_typedef: true } => ("typedef struct{", ""),
            Self::AfterBraces { is_typedef: false } => ("struct _{struct{", "};"),
        }
    }
}

/// A run of pieces that can be parsed, and dropped, without the others.
#[derive(Debug, Clone)]
pub struct Unit {
    pub pieces: Range<usize>,
    pub place: Enclosure,
    pub is_macro_call: bool,
}

/// The name of something that a macro call names.
#[derive(Debug)]
pub struct Label {
    pub token: usize,
    pub name: String,
    pub is_test: bool,
}

#[derive(Default)]
pub struct Skeleton {
    pub pieces: Vec<Piece>,
    pub units: Vec<Unit>,
    /// In token order.
    pub labels: Vec<Label>,
    next_first: Option<usize>,
}

impl Skeleton {
    pub fn source(&mut self, token: usize) {
        self.push(PieceText::Source, token);
    }

    pub fn fixed(&mut self, text: &'static str, token: usize) {
        self.push(PieceText::Fixed(text), token);
    }

    pub fn open(&mut self, inside: Enclosure, token: usize) {
        self.push(PieceText::Opening(inside), token);
    }

    pub fn push(&mut self, spelling: PieceText, token: usize) {
        let first = self.next_first.take().map_or(token, |first| first.min(token));
        self.pieces.push(Piece {
            spelling,
            token: token as u32,
            first: first as u32,
            last: token as u32,
        });
    }

    /// Makes the next piece stand for the tokens from `first` on.
    pub fn cover_from(&mut self, first: usize) {
        self.next_first.get_or_insert(first);
    }

    /// Makes the last piece stand for the tokens up to `last`.
    pub fn cover_to(&mut self, last: usize) {
        if let Some(piece) = self.pieces.last_mut() {
            piece.last = piece.last.max(last as u32);
        }
    }

    pub fn end_unit(&mut self, start: usize, place: Enclosure) {
        self.units.push(Unit { pieces: start..self.pieces.len(), place, is_macro_call: false });
    }

    pub fn end_macro_call(&mut self, start: usize, place: Enclosure) {
        self.units.push(Unit { pieces: start..self.pieces.len(), place, is_macro_call: true });
    }

    /// Moves all that was written after `passed` in front of it.
    pub fn move_in_front(&mut self, passed: Range<usize>) {
        let moved = self.pieces.len() - passed.end;
        if moved == 0 || passed.is_empty() {
            return;
        }
        self.pieces[passed.start..].rotate_right(moved);
        let first = self.units.partition_point(|unit| unit.pieces.start < passed.start);
        for Unit { pieces, .. } in &mut self.units[first..] {
            let start = if pieces.start < passed.end {
                pieces.start + moved
            } else {
                pieces.start - passed.len()
            };
            *pieces = start..start + pieces.len();
        }
        self.units[first..].sort_by_key(|unit| unit.pieces.start);
    }

    pub fn discard_from(&mut self, start: usize) {
        self.pieces.truncate(start);
        self.next_first = None;
    }

    pub fn label(&self, token: usize) -> Option<&Label> {
        let found = self.labels.binary_search_by_key(&token, |label| label.token);
        found.ok().map(|index| &self.labels[index])
    }

    /// The source tokens that a run of pieces stands for.
    pub fn covered(&self, pieces: RangeInclusive<usize>) -> RangeInclusive<usize> {
        self.pieces[*pieces.start()].first as usize..=self.pieces[*pieces.end()].last as usize
    }
}

/// A skeleton as text.
pub struct Rendered {
    pub text: String,
    /// Where each piece starts.
    pub offsets: Vec<u32>,
}

impl Rendered {
    /// One declaration to a line, with spaces only between words.
    pub fn new(pieces: &[Piece], tokens: &Tokens) -> Self {
        Self::of(pieces.iter().map(|piece| piece.text(tokens)))
    }

    pub fn of<'a>(pieces: impl Iterator<Item = &'a str>) -> Self {
        let mut text = String::with_capacity(pieces.size_hint().0 * 6);
        let mut offsets = Vec::with_capacity(pieces.size_hint().0);
        let is_wordy =
            |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..);
        for spelled in pieces {
            if text.as_bytes().last().is_some_and(is_wordy)
                && spelled.as_bytes().first().is_some_and(is_wordy)
            {
                text.push(' ');
            }
            offsets.push(text.len() as u32);
            text.push_str(spelled);
        }
        Self { text, offsets }
    }

    /// The piece that holds a byte of the text.
    pub fn piece_at(&self, offset: usize) -> usize {
        self.offsets.partition_point(|&start| start as usize <= offset).saturating_sub(1)
    }
}
