//! What a query found, free of the tree: places in the skeleton, and the parts of each name.

use tree_sitter::Node;

use super::queries::Construct;
use crate::syntax::prescan::Rendered;

/// A byte of a skeleton's text, in a form that the lengths of earlier names do not change.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point {
    pub piece: u32,
    byte: u32,
}

/// The first and the last byte of a node.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Extent {
    pub first: Point,
    pub last: Point,
}

#[derive(Clone)]
pub struct Match {
    pub construct: Construct,
    pub pattern: usize,
    pub node: Extent,
    pub name: Option<Extent>,
    /// What `name` holds. Nothing for a name that the parser made up.
    pub declarator: Option<Declarator>,
    pub second: Option<Extent>,
    pub written_type: Option<Extent>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DeclaratorForm {
    Identifier,
    Destructor,
    Operator,
    Conversion,
}

/// The parts of a declarator, each as the index of its piece.
#[derive(Clone)]
pub struct Declarator {
    /// The words before the last `::`.
    pub qualifiers: Vec<u32>,
    pub first: u32,
    /// The end of the name; for a conversion, the `(` after it.
    pub last: u32,
    pub form: DeclaratorForm,
    /// The `(` of its parameter list, if it declares a function.
    pub parameters: Option<u32>,
    /// Not a pointer, reference, array or function.
    pub is_plain: bool,
}

impl Extent {
    pub fn of(node: Node, rendered: &Rendered) -> Self {
        let point = |offset: usize| {
            let piece = rendered.piece_at(offset);
            let byte = (offset as u32).saturating_sub(rendered.offsets[piece]);
            Point { piece: piece as u32, byte }
        };
        Self { first: point(node.start_byte()), last: point(node.end_byte().saturating_sub(1)) }
    }
}

impl Match {
    /// In the order of the text, with enclosing matches first.
    pub fn order(&self) -> (Point, std::cmp::Reverse<Point>) {
        (self.node.first, std::cmp::Reverse(self.node.last))
    }

    /// The same match in a skeleton that has its pieces elsewhere.
    pub fn moved(&self, place: impl Fn(u32) -> u32) -> Self {
        let point = |point: Point| Point { piece: place(point.piece), ..point };
        let extent = |it: Extent| Extent { first: point(it.first), last: point(it.last) };
        let declarator = self.declarator.as_ref().map(|it| Declarator {
            qualifiers: it.qualifiers.iter().map(|&piece| place(piece)).collect(),
            first: place(it.first),
            last: place(it.last),
            parameters: it.parameters.map(&place),
            ..*it
        });
        Self {
            node: extent(self.node),
            name: self.name.map(extent),
            declarator,
            second: self.second.map(extent),
            written_type: self.written_type.map(extent),
            ..*self
        }
    }
}
