//! Walks down a declarator's nodes to its name.

use std::num::NonZeroU16;

use tree_sitter::{Language, Node};

use super::matches::{Declarator, DeclaratorForm, Extent};
use crate::syntax::prescan::Rendered;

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
        let (mut qualifiers, mut parameters, mut is_plain) = (Vec::new(), None, true);
        let (form, last) = loop {
            let step = *self.steps.get(node.kind_id() as usize)?;
            node = match step {
                Step::Function | Step::Derived => {
                    parameters = node.child_by_field_id(self.parameters).map(first_piece);
                    is_plain = false;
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
                    if last > 0 {
                        qualifiers.extend(node.named_child(0).map(first_piece));
                    }
                    node.named_child(last.try_into().ok()?)?
                }
                Step::Templated => node.child_by_field_id(self.name)?,
                Step::Destructor => break (DeclaratorForm::Destructor, last_piece(node)),
                Step::Operator => break (DeclaratorForm::Operator, last_piece(node)),
                Step::Conversion => {
                    let list = first_piece(self.parameters(node)?);
                    parameters = Some(list);
                    break (DeclaratorForm::Conversion, list);
                }
                Step::Name if node.is_missing() => return None,
                Step::Name => break (DeclaratorForm::Identifier, first_piece(node)),
            };
        };
        Some(Declarator { qualifiers, first: first_piece(node), last, form, parameters, is_plain })
    }
}
