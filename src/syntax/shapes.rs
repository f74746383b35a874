//! Parses and queries each shape of declaration once.
//!
//! Without their names, the millions of declarations in a large tree have a few thousand shapes, such
//! as `_ _::_(){}`. What is left of a file without them, its frame, is a shape too.

use std::rc::Rc;

use foldhash::HashMap;

use super::grammar::is_plain_name;
use super::lex::Tokens;
use super::matches::Match;
use super::prescan::{Piece, Place, Rendered, Spelling};
use super::{Parsed, Reader};

/// Longer shapes rarely come again.
const LONGEST_KEPT: usize = 200;
const MOST_KEPT: usize = 20_000;
/// Ends each piece of a shape. No UTF-8 holds it.
const END: u8 = 0xFF;

#[derive(Default)]
pub struct Shapes {
    /// Nothing for a shape that the grammar refuses.
    known: HashMap<Box<[u8]>, Option<Rc<[Match]>>>,
    shape: Vec<u8>,
}

impl Reader<'_> {
    /// The matches that a parse of the whole skeleton would give. Nothing if that has an error.
    pub(super) fn matches_by_shape(&mut self, parsed: &Parsed) -> Option<Vec<Match>> {
        if !self.queries.see_only_shapes {
            return None;
        }
        let Parsed { skeleton, tokens, .. } = parsed;
        let (mut of_units, mut frame, mut next) = (Vec::new(), Vec::new(), 0);
        of_units.reserve(skeleton.units.len());
        for unit in
            skeleton.units.iter().filter(|it| !matches!(it.place, Place::AfterBraces { .. }))
        {
            let start = unit.pieces.start as u32;
            let found = self.of_shape(&skeleton.pieces[unit.pieces.clone()], unit.place, tokens)?;
            of_units.extend(found.iter().map(|found| found.moved(|piece| start + piece)));
            frame.extend(std::mem::replace(&mut next, unit.pieces.end as u32)..start);
        }
        frame.extend(next..skeleton.pieces.len() as u32);
        let pieces: Vec<Piece> = frame.iter().map(|&at| skeleton.pieces[at as usize]).collect();
        let of_frame = self.of_shape(&pieces, Place::Namespace, tokens)?;

        let mut all = Vec::with_capacity(of_units.len() + of_frame.len());
        let mut of_units = of_units.into_iter().peekable();
        for found in of_frame.iter().map(|found| found.moved(|piece| frame[piece as usize])) {
            all.extend(std::iter::from_fn(|| of_units.next_if(|it| it.order() < found.order())));
            all.push(found);
        }
        all.extend(of_units);
        Some(all)
    }

    fn of_shape(&mut self, pieces: &[Piece], place: Place, tokens: &Tokens) -> Option<Rc<[Match]>> {
        let spell = |piece: &Piece| match piece.text(tokens) {
            name if matches!(piece.spelling, Spelling::Name) && is_plain_name(name) => "_",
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
            own.map(|found| found.moved(|piece| piece - 1)).collect::<Rc<_>>()
        });
        if shape.len() <= LONGEST_KEPT && known.len() < MOST_KEPT {
            known.insert(shape.as_slice().into(), found.clone());
        }
        found
    }
}
