//! Parses a skeleton, and takes out or respells whatever the grammar refuses, so that damage stays local.

pub mod declarators;
pub mod grammar;
pub mod matches;
pub mod queries;
pub mod reparse;
pub mod shapes;
pub mod walk;

use std::ops::{ControlFlow, Range};

use tree_sitter::{Language, ParseOptions, ParseState, Parser, Tree};

use super::damage::Damage;
use super::facts::DiagnosticCode;

use super::lex::Tokens;
use super::limits::PARSER_STEPS_PER_BYTE;
use super::prescan::{Enclosure, Piece, PieceText, Rendered, Skeleton, UNREADABLE, Unit};
use reparse::{Previous, Reuse};

/// tree-sitter reports progress after this many steps.
const STEPS_PER_REPORT: usize = 100;

pub struct SkeletonParser {
    parser: Parser,
}

impl SkeletonParser {
    pub fn new(language: &Language) -> Self {
        let mut parser = Parser::new();
        parser.set_language(language).expect("the grammar was generated for this tree-sitter");
        Self { parser }
    }

    /// The skeleton loses the pieces that could not be parsed. There is no tree if the budget ran out.
    pub fn parse(
        &mut self,
        skeleton: &mut Skeleton,
        tokens: &Tokens,
        damage: &mut Damage,
        previous: Option<Previous>,
    ) -> (Rendered, Option<Tree>, Reuse) {
        let mut rendered = Rendered::new(&skeleton.pieces, tokens);
        // Recovery from an error may go another way with a reused tree, so only a clean one counts.
        if let Some((tree, reuse)) =
            previous.and_then(|previous| previous.reparse(self, &rendered.text))
            && is_clean(Some(&tree))
        {
            return (rendered, Some(tree), reuse);
        }
        let mut tree = self.parse_text(&rendered.text, None);
        if !is_clean(tree.as_ref()) {
            let suspects = damaged_pieces(tree.as_ref(), &rendered);
            self.mend_units(skeleton, &suspects, tokens, damage);
            rendered = Rendered::new(&skeleton.pieces, tokens);
            tree = self.parse_text(&rendered.text, None);
        }
        if !is_clean(tree.as_ref()) {
            // What is left lies in the head of a scope, where only a name can be at fault.
            mask_names(&mut skeleton.pieces);
            rendered = Rendered::new(&skeleton.pieces, tokens);
            tree = self.parse_text(&rendered.text, None);
            let (code, message) = match tree {
                Some(_) => (DiagnosticCode::DeclarationParseFailed, UNREADABLE),
                None => {
                    (DiagnosticCode::LimitReached, "the parser's step budget for one file ran out")
                }
            };
            for pieces in damaged_pieces(tree.as_ref(), &rendered) {
                damage.report(
                    tokens.span(skeleton.covered(pieces.start..=pieces.end - 1)),
                    code,
                    message,
                );
            }
        }
        (rendered, tree, Reuse::None)
    }

    /// Gives up after a number of steps, not of seconds, so that results repeat.
    pub fn parse_text(&mut self, text: &str, old: Option<&Tree>) -> Option<Tree> {
        let mut reports_left = (text.len() + 1000) * PARSER_STEPS_PER_BYTE / STEPS_PER_REPORT;
        let mut on_progress = |_: &ParseState| {
            reports_left = reports_left.saturating_sub(1);
            if reports_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut on_progress);
        let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
        let tree = self.parser.parse_with_options(&mut read, old, Some(options));
        if tree.is_none() {
            // Otherwise the next parse would resume this one.
            self.parser.reset();
        }
        tree
    }

    /// Tries each suspect unit alone, then with its names masked, and drops it if both fail.
    fn mend_units(
        &mut self,
        skeleton: &mut Skeleton,
        suspects: &[Range<usize>],
        tokens: &Tokens,
        damage: &mut Damage,
    ) {
        let mut kept = Vec::with_capacity(skeleton.pieces.len());
        let mut copied = 0;
        for unit in std::mem::take(&mut skeleton.units) {
            let Range { start, end } = unit.pieces;
            // A missing token is reported beside the unit that lacks it, so neighbours count too.
            let next = suspects.partition_point(|suspect| suspect.end < start);
            if suspects.get(next).is_none_or(|suspect| suspect.start > end)
                || self.parses_alone(skeleton, &unit, tokens)
            {
                continue;
            }
            mask_names(&mut skeleton.pieces[start..end]);
            if self.parses_alone(skeleton, &unit, tokens) {
                continue;
            }
            let span = tokens.span(skeleton.covered(start..=end - 1));
            damage.report(span, DiagnosticCode::DeclarationParseFailed, UNREADABLE);
            kept.extend_from_slice(&skeleton.pieces[copied..start]);
            if let Enclosure::AfterBraces { is_typedef } = unit.place {
                let spelling = PieceText::Fixed(if is_typedef { "}_;\n" } else { "};\n" });
                kept.push(Piece { spelling, ..skeleton.pieces[start] });
            }
            copied = end;
        }
        kept.extend_from_slice(&skeleton.pieces[copied..]);
        skeleton.pieces = kept;
    }

    fn parses_alone(&mut self, skeleton: &Skeleton, unit: &Unit, tokens: &Tokens) -> bool {
        let text = Rendered::new(&skeleton.pieces[unit.pieces.clone()], tokens).text;
        let (before, after) = unit.place.surroundings();
        is_clean(self.parse_text(&format!("{before}{text}{after}"), None).as_ref())
    }
}

fn is_clean(tree: Option<&Tree>) -> bool {
    tree.is_some_and(|tree| !tree.root_node().has_error())
}

/// The pieces under each error of the tree, in order; all of them if there is no tree.
fn damaged_pieces(tree: Option<&Tree>, rendered: &Rendered) -> Vec<Range<usize>> {
    let pieces = |bytes: Range<usize>| {
        rendered.piece_at(bytes.start)
            ..rendered.piece_at(bytes.end.saturating_sub(1).max(bytes.start)) + 1
    };
    let Some(tree) = tree else { return vec![pieces(0..rendered.text.len())] };
    let mut found = Vec::new();
    let mut cursor = tree.walk();
    loop {
        let node = cursor.node();
        if node.has_error() {
            if !node.is_error()
                && node.children(&mut node.walk()).any(|child| child.has_error())
                && cursor.goto_first_child()
            {
                continue;
            }
            found.push(pieces(node.byte_range()));
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return found;
            }
        }
    }
}

fn mask_names(pieces: &mut [Piece]) {
    for piece in pieces {
        if matches!(piece.spelling, PieceText::Name) {
            piece.spelling = PieceText::Masked;
        }
    }
}
