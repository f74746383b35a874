//! Parses and queries each shape of declaration once.
//!
//! Without their names, the millions of declarations in a large tree have a few thousand shapes, such
//! as `_ _::_(){}`. What is left of a scope or a file without them and its inner scopes, its frame, is a shape too.

use std::sync::Arc;

use foldhash::HashMap;

use super::grammar::is_plain_name;
use super::matches::Match;
use super::queries::Needs;
use crate::syntax::lex::Tokens;
use crate::syntax::prescan::{Enclosure, Piece, PieceText, Rendered, Unit};
use crate::syntax::{Parsed, Reader};

/// Longer shapes rarely come again.
const LONGEST_KEPT: usize = 600;
const MOST_KEPT: usize = 20_000;
/// Ends each piece of a shape. No UTF-8 holds it.
const END: u8 = 0xFF;

#[derive(Default)]
pub struct Shapes {
    /// Nothing for a shape that the grammar refuses.
    known: HashMap<Box<[u8]>, Option<Arc<[Match]>>>,
    shape: Vec<u8>,
}

/// The open scopes of a skeleton, with one stand-in for each run of units and closed scopes, so that a parse
/// shows whether they may be there.
#[derive(Default)]
struct Frame {
    pieces: Vec<Piece>,
    /// Where each is in the skeleton. Nothing for a stand-in.
    origins: Vec<Option<u32>>,
    /// For each open scope, where its head starts and the place of what is in it.
    open: Vec<(usize, Enclosure)>,
    /// Where the head of the next scope starts.
    head: usize,
    /// Where the scope starts whose `}` has come, until the line ends.
    closing: Option<usize>,
}

impl Frame {
    /// Takes a piece that is in no unit. If that ends a scope, returns where the scope starts.
    fn add(&mut self, piece: Piece, origin: usize, tokens: &Tokens) -> Option<usize> {
        self.pieces.push(piece);
        self.origins.push(Some(origin as u32));
        match piece.spelling {
            PieceText::Opening(inside) => {
                self.open.push((std::mem::replace(&mut self.head, self.pieces.len()), inside))
            }
            PieceText::Closing { .. } if self.closing.is_none() => {
                self.closing = self.open.pop().map(|(start, _)| start)
            }
            _ => {}
        }
        self.closing.take_if(|_| piece.text(tokens).ends_with('\n'))
    }

    fn place(&self) -> Enclosure {
        self.open.last().map_or(Enclosure::Namespace, |(_, inside)| *inside)
    }

    fn stand_in(&mut self, place: Enclosure) {
        if self.origins.last() != Some(&None) {
            let spelling = PieceText::Fixed(if place == Enclosure::Enum { "_," } else { "int _;" });
            self.pieces.push(Piece { spelling, token: 0, first: 0, last: 0 });
            self.origins.push(None);
        }
        self.head = self.pieces.len();
    }
}

impl Reader {
    /// The matches that a parse of the whole skeleton would give. Nothing if that has an error.
    pub(in crate::syntax) fn matches_by_shape(&mut self, parsed: &Parsed) -> Option<Vec<Match>> {
        if self.queries.needs == Needs::WholeFile {
            return None;
        }
        let Parsed { skeleton, tokens, .. } = parsed;
        let (mut of_units, mut of_frames) = (Vec::with_capacity(skeleton.units.len()), Vec::new());
        let stands_alone = |it: &&Unit| !matches!(it.place, Enclosure::AfterBraces { .. });
        let mut units = skeleton.units.iter().filter(stands_alone).peekable();
        let (mut frame, mut at) = (Frame::default(), 0);
        while at < skeleton.pieces.len() {
            let Some(Unit { pieces, place, is_macro_call }) =
                units.next_if(|it| it.pieces.start <= at)
            else {
                if let Some(start) = frame.add(skeleton.pieces[at], at, tokens) {
                    self.take_frame(&mut frame, start, tokens, &mut of_frames)?;
                }
                at += 1;
                continue;
            };
            let keeps_names = *is_macro_call && self.queries.needs == Needs::NamesInMacroCalls;
            let found =
                self.of_shape(&skeleton.pieces[pieces.clone()], *place, tokens, keeps_names)?;
            of_units.extend(found.iter().map(|it| it.moved(|piece| pieces.start as u32 + piece)));
            if *place != Enclosure::Bases {
                frame.stand_in(*place);
            }
            at = pieces.end;
        }
        frame.open.clear();
        self.take_frame(&mut frame, 0, tokens, &mut of_frames)?;

        of_frames.sort_by_key(Match::order);
        let mut all = Vec::with_capacity(of_units.len() + of_frames.len());
        let mut of_units = of_units.into_iter().peekable();
        for found in of_frames {
            all.extend(std::iter::from_fn(|| of_units.next_if(|it| it.order() < found.order())));
            all.push(found);
        }
        all.extend(of_units);
        Some(all)
    }

    /// Adds to `all` the matches of the pieces from `start` on, and leaves a stand-in for them.
    fn take_frame(
        &mut self,
        frame: &mut Frame,
        start: usize,
        tokens: &Tokens,
        all: &mut Vec<Match>,
    ) -> Option<()> {
        let origin = |piece: u32| frame.origins[start + piece as usize];
        for found in self.of_shape(frame.pieces.get(start..)?, frame.place(), tokens, false)?.iter()
        {
            match (origin(found.node.first.piece), origin(found.node.last.piece)) {
                (Some(_), Some(_)) => {
                    all.push(found.moved(|piece| origin(piece).unwrap_or_default()))
                }
                (None, None) => {}
                // The grammar joins what the pre-scan took to stand alone.
                _ => return None,
            }
        }
        frame.pieces.truncate(start);
        frame.origins.truncate(start);
        frame.stand_in(frame.place());
        Some(())
    }

    fn of_shape(
        &mut self,
        pieces: &[Piece],
        place: Enclosure,
        tokens: &Tokens,
        keeps_names: bool,
    ) -> Option<Arc<[Match]>> {
        let spell = |piece: &Piece| match piece.text(tokens) {
            name if !keeps_names
                && matches!(piece.spelling, PieceText::Name)
                && is_plain_name(name) =>
            {
                "_"
            }
            text => text,
        };
        let (Shapes { known, shape }, (before, after)) = (&mut self.shapes, place.surroundings());
        shape.clear();
        for text in std::iter::once(before).chain(pieces.iter().map(spell)) {
            shape.extend(text.as_bytes());
            shape.push(END);
        }
        if let Some(found) = known.get(shape.as_slice()) {
            return found.clone();
        }
        let rendered =
            Rendered::of([before].into_iter().chain(pieces.iter().map(spell)).chain([after]));
        let tree = self.parser.parse_text(&rendered.text, None);
        let found = tree.filter(|tree| !tree.root_node().has_error()).map(|tree| {
            let all = self.queries.matches(&mut self.cursor, &tree, &rendered);
            let own = all.iter().filter(|found| found.node.first.piece > 0);
            own.map(|found| found.moved(|piece| piece - 1)).collect::<Arc<_>>()
        });
        if !keeps_names && shape.len() <= LONGEST_KEPT {
            // The next folders have shapes of their own.
            if known.len() == MOST_KEPT {
                known.clear();
            }
            known.insert(shape.as_slice().into(), found.clone());
        }
        found
    }
}
