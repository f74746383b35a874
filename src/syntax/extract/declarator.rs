//! Finds the name inside a declarator, and whether it is a function's.

use std::num::NonZeroU16;

use tree_sitter::{Language, Node};

use super::Extractor;

use crate::syntax::lex::TokenKind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Identifier,
    Destructor,
    Operator,
}

pub struct Declared {
    /// The tokens of the words before the last `::`.
    pub qualifiers: Vec<usize>,
    /// The first token of the last name.
    pub word: usize,
    pub name: String,
    pub form: Form,
    pub is_function: bool,
    /// Not a pointer, reference, array or function.
    pub is_plain: bool,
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
pub struct Grammar {
    steps: Vec<Step>,
    declarator: u16,
    name: u16,
    scope: u16,
    parameters: u16,
}

impl Grammar {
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
        Grammar {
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
}

impl Extractor<'_> {
    /// Returns nothing for a name that the parser made up.
    pub(super) fn declared(&self, mut node: Node) -> Option<Declared> {
        let grammar = self.grammar;
        let first_token = |node: Node| self.parsed.first_piece(node).token as usize;
        let (mut qualifiers, mut is_function, mut is_plain) = (Vec::new(), false, true);
        let (form, last) = loop {
            let step = *grammar.steps.get(node.kind_id() as usize)?;
            node = match step {
                Step::Function | Step::Derived => {
                    (is_function, is_plain) = (matches!(step, Step::Function), false);
                    // In `int Class::*member` they were the pointer's.
                    qualifiers.clear();
                    grammar.inner_declarator(node)?
                }
                Step::Through => grammar.inner_declarator(node)?,
                Step::Qualified => {
                    qualifiers.extend(node.child_by_field_id(grammar.scope).map(first_token));
                    node.child(node.child_count().checked_sub(1)?)?
                }
                Step::NestedNamespace => {
                    let last = node.named_child_count().checked_sub(1)?;
                    qualifiers.extend(node.named_child(0).filter(|_| last > 0).map(first_token));
                    node.named_child(last.try_into().ok()?)?
                }
                Step::Templated => node.child_by_field_id(grammar.name)?,
                Step::Destructor => break (Form::Destructor, *self.parsed.own_tokens(node).end()),
                Step::Operator => break (Form::Operator, *self.parsed.own_tokens(node).end()),
                Step::Conversion => {
                    is_function = true;
                    break (Form::Operator, first_token(grammar.parameters(node)?) - 1);
                }
                Step::Name if node.is_missing() => return None,
                Step::Name => break (Form::Identifier, first_token(node)),
            };
        };
        let word = first_token(node);
        let is_real = form != Form::Identifier || self.tokens.kind(word) == TokenKind::Word;
        is_real.then(|| Declared {
            qualifiers,
            word,
            name: self.tokens.join_tightly(word..=last),
            form,
            is_function,
            is_plain,
        })
    }
}
