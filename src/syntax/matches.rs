//! What a query found, free of the tree: places in the skeleton, and the parts of each name.

use std::num::NonZeroU16;

use tree_sitter::{Language, Node};

use super::prescan::Rendered;
use super::queries::Subject;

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
    pub subject: Subject,
    pub pattern: usize,
    pub node: Extent,
    pub name: Option<Extent>,
    /// What `name` holds. Nothing for a name that the parser made up.
    pub declarator: Option<Declarator>,
    pub second: Option<Extent>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Identifier,
    Destructor,
    Operator,
    Conversion,
}

/// Its numbers are pieces.
#[derive(Clone)]
pub struct Declarator {
    /// The words before the last `::`.
    pub qualifiers: Vec<u32>,
    pub first: u32,
    /// The end of the name; for a conversion, the `(` after it.
    pub last: u32,
    pub form: Form,
    pub is_function: bool,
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
            ..*it
        });
        Self {
            node: extent(self.node),
            name: self.name.map(extent),
            declarator,
            second: self.second.map(extent),
            ..*self
        }
    }
}

#[derive(Clone, Copy)]
enum Step {
    Function,
    Derived,
    Through,
    Qualified,
    NestedNamespace,
    Templated,
    Destructor,
    Operator,
    Conversion,
    Name,
}

/// The numbers that a language gives the parts of a declarator.
pub struct DeclaratorReader {
    steps: Vec<Step>,
    declarator: u16,
    name: u16,
    scope: u16,
    parameters: u16,
}

impl DeclaratorReader {
    pub fn of(language: &Language) -> Self {
        let step = |id: usize| match language.node_kind_for_id(id as u16).unwrap_or_default() {
            "function_declarator" => Step::Function,
            "pointer_declarator"
            | "pointer_type_declarator"
            | "reference_declarator"
            | "array_declarator" => Step::Derived,
            "init_declarator"
            | "parenthesized_declarator"
            | "attributed_declarator"
            | "dependent_name" => Step::Through,
            "qualified_identifier" => Step::Qualified,
            "nested_namespace_specifier" => Step::NestedNamespace,
            "template_type" | "template_function" | "template_method" => Step::Templated,
            "destructor_name" => Step::Destructor,
            "operator_name" => Step::Operator,
            "operator_cast" => Step::Conversion,
            _ => Step::Name,
        };
        let field = |name| language.field_id_for_name(name).map_or(0, NonZeroU16::get);
        Self {
            steps: (0..language.node_kind_count()).map(step).collect(),
            declarator: field("declarator"),
            name: field("name"),
            scope: field("scope"),
            parameters: field("parameters"),
        }
    }

    fn inner_declarator<'a>(&self, node: Node<'a>) -> Option<Node<'a>> {
        node.child_by_field_id(self.declarator).or_else(|| node.named_child(0))
    }

    fn parameters<'a>(&self, mut conversion: Node<'a>) -> Option<Node<'a>> {
        loop {
            match conversion.child_by_field_id(self.parameters) {
                Some(parameters) => return Some(parameters),
                None => conversion = self.inner_declarator(conversion)?,
            }
        }
    }

    pub fn read(&self, mut node: Node, rendered: &Rendered) -> Option<Declarator> {
        let first_piece = |node: Node| rendered.piece_at(node.start_byte()) as u32;
        let last_piece = |node: Node| Extent::of(node, rendered).last.piece;
        let (mut qualifiers, mut is_function, mut is_plain) = (Vec::new(), false, true);
        let (form, last) = loop {
            let step = *self.steps.get(node.kind_id() as usize)?;
            node = match step {
                Step::Function | Step::Derived => {
                    (is_function, is_plain) = (matches!(step, Step::Function), false);
                    // In `int Class::*member` they were the pointer's.
                    qualifiers.clear();
                    self.inner_declarator(node)?
                }
                Step::Through => self.inner_declarator(node)?,
                Step::Qualified => {
                    qualifiers.extend(node.child_by_field_id(self.scope).map(first_piece));
                    node.child(node.child_count().checked_sub(1)?)?
                }
                Step::NestedNamespace => {
                    let last = node.named_child_count().checked_sub(1)?;
                    qualifiers.extend(node.named_child(0).filter(|_| last > 0).map(first_piece));
                    node.named_child(last.try_into().ok()?)?
                }
                Step::Templated => node.child_by_field_id(self.name)?,
                Step::Destructor => break (Form::Destructor, last_piece(node)),
                Step::Operator => break (Form::Operator, last_piece(node)),
                Step::Conversion => {
                    is_function = true;
                    break (Form::Conversion, first_piece(self.parameters(node)?));
                }
                Step::Name if node.is_missing() => return None,
                Step::Name => break (Form::Identifier, first_piece(node)),
            };
        };
        Some(Declarator { qualifiers, first: first_piece(node), last, form, is_function, is_plain })
    }
}
