//! Parses and queries each shape of declaration once.
//!
//! Without their names, the millions of declarations in a large tree have a few thousand shapes, such
//! as `_ _::_(){}`. What is left of a file without them, its frame, is a shape too.

use std::ops::Range;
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

/// A skeleton with one stand-in for each run of units, so that a parse shows whether they may be there.
#[derive(Default)]
struct Frame {
    pieces: Vec<Piece>,
    /// Where each is in the skeleton. Nothing for a stand-in.
    origins: Vec<Option<u32>>,
}

impl Frame {
    fn copy(&mut self, skeleton: &[Piece], pieces: Range<usize>) {
        self.pieces.extend(&skeleton[pieces.clone()]);
        self.origins.extend(pieces.map(|piece| Some(piece as u32)));
    }

    fn stand_in(&mut self, text: &'static str) {
        if !text.is_empty() && self.origins.last() != Some(&None) {
            self.pieces.push(Piece {
                spelling: PieceText::Fixed(text),
                token: 0,
                first: 0,
                last: 0,
            });
            self.origins.push(None);
        }
    }
}

impl Reader {
    /// The matches that a parse of the whole skeleton would give. Nothing if that has an error.
    pub(in crate::syntax) fn matches_by_shape(&mut self, parsed: &Parsed) -> Option<Vec<Match>> {
        if self.queries.needs == Needs::WholeFile {
            return None;
        }
        let Parsed { skeleton, tokens, .. } = parsed;
        let (mut of_units, mut frame) =
            (Vec::with_capacity(skeleton.units.len()), Frame::default());
        let mut next = 0;
        for Unit { pieces, place, is_macro_call } in &skeleton.units {
            let stand_in = match place {
                Enclosure::Namespace | Enclosure::Class => "int _;",
                Enclosure::Enum => "_,",
                Enclosure::Bases => "",
                Enclosure::AfterBraces { .. } => continue,
            };
            let keeps_names = *is_macro_call && self.queries.needs == Needs::NamesInMacroCalls;
            let found =
                self.of_shape(&skeleton.pieces[pieces.clone()], *place, tokens, keeps_names)?;
            of_units.extend(found.iter().map(|it| it.moved(|piece| pieces.start as u32 + piece)));
            frame.copy(&skeleton.pieces, std::mem::replace(&mut next, pieces.end)..pieces.start);
            frame.stand_in(stand_in);
        }
        frame.copy(&skeleton.pieces, next..skeleton.pieces.len());
        let of_frame = self.of_shape(&frame.pieces, Enclosure::Namespace, tokens, false)?;

        let mut all = Vec::with_capacity(of_units.len() + of_frame.len());
        let mut of_units = of_units.into_iter().peekable();
        for found in of_frame.iter() {
            let origin = |piece: u32| frame.origins[piece as usize];
            let found = match (origin(found.node.first.piece), origin(found.node.last.piece)) {
                (Some(_), Some(_)) => found.moved(|piece| origin(piece).unwrap_or_default()),
                (None, None) => continue,
                // The grammar joins what the pre-scan took to stand alone.
                _ => return None,
            };
            all.extend(std::iter::from_fn(|| of_units.next_if(|it| it.order() < found.order())));
            all.push(found);
        }
        all.extend(of_units);
        Some(all)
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
