//! Turns captured nodes into expressions that outlive the tree.

use std::ops::Range;

use super::locals::Scopes;
use super::nodes::{Node, Tree};
use super::thin::Thinned;
use super::{Body, Destination, Expression, Id, LocalClass};
use crate::syntax::written::{Core, Path, Primitive, WrittenType, path_at, typed};

/// Captures are taken from the inside out, so only what none of them covers can nest this deep.
const DEEPEST: usize = 64;

pub struct Builder<'a, 'tree> {
    pub thinned: &'a Thinned<'a>,
    pub body: Body,
    pub scopes: Scopes<'tree>,
    /// By the id of a node.
    lowered: Vec<Option<Id>>,
    depth: usize,
}

pub fn children(node: Node) -> Vec<Node> {
    node.named_children().collect()
}

impl<'a> Builder<'a, '_> {
    pub fn new(thinned: &'a Thinned<'a>, tree: &Tree) -> Self {
        Self {
            thinned,
            body: Body::default(),
            scopes: Scopes::default(),
            lowered: vec![None; tree.node_count()],
            depth: 0,
        }
    }

    pub fn tokens(&self, node: Node) -> Range<usize> {
        self.thinned.token_at(node.start_byte())
            ..self.thinned.token_at(node.end_byte().saturating_sub(1)) + 1
    }

    /// As the parser saw it.
    pub fn text(&self, node: Node) -> &'a str {
        self.thinned.text.get(node.byte_range()).unwrap_or_default()
    }

    pub fn path(&self, node: Node) -> Path {
        path_at(&self.thinned.tokens, self.tokens(node), 0).0
    }

    pub fn written(&self, node: Node) -> WrittenType {
        typed(&self.thinned.tokens, self.tokens(node), false).0
    }

    /// The grammar ends the type of `new T*[n]` before its `*`.
    fn with_stars(&self, node: Node) -> WrittenType {
        let (tokens, mut range) = (&self.thinned.tokens, self.tokens(node));
        while matches!(tokens.text(range.end), "*" | "const" | "volatile") {
            range.end += 1;
        }
        typed(tokens, range, false).0
    }

    /// The offset in the code of the node's first token.
    pub fn offset(&self, node: Node) -> u32 {
        self.thinned.tokens[self.tokens(node).start].start
    }

    pub fn add(&mut self, expression: Expression) -> Id {
        let id = self.body.expressions.len();
        let (operands, are_tested) = match &expression {
            Expression::Call { arguments, .. }
            | Expression::Construct { arguments, .. }
            | Expression::Initialize { arguments, .. }
            | Expression::List(arguments) => (&arguments[..], false),
            Expression::Operator { symbol, operands } => {
                (&operands[..], matches!(*symbol, "!" | "not" | "&&" | "and" | "||" | "or"))
            }
            Expression::Either(a, b) => (&[*a, *b][..], false),
            _ => (&[][..], false),
        };
        for (position, &operand) in operands.iter().enumerate() {
            let argument = Destination::Argument { of: id, position };
            self.body
                .targets
                .insert(operand, if are_tested { Destination::Condition } else { argument });
        }
        self.body.offsets.push(operands.first().map_or(0, |&first| self.body.offsets[first]));
        self.body.expressions.push(expression);
        id
    }

    /// `list` holds the arguments of the expression. The parser may have seen other brackets than the source has.
    pub fn note_brackets(&mut self, id: Id, list: Option<Node>) {
        if list.is_some_and(|it| self.thinned.tokens.text(self.tokens(it).start) == "{") {
            self.body.braced.insert(id);
        }
    }

    pub fn lower(&mut self, node: Node) -> Id {
        if let Some(known) = self.lowered[node.id()] {
            return known;
        }
        self.depth += 1;
        let inner = match node.kind() {
            _ if self.depth > DEEPEST => None,
            "parenthesized_expression" => node.named_child(0),
            "comma_expression" => node.field("right"),
            _ => None,
        };
        let id = match inner {
            Some(inner) => self.lower(inner),
            None if self.depth <= DEEPEST && node.kind() == "initializer_pair" => {
                self.designated(node)
            }
            None => {
                let expression = (self.depth <= DEEPEST && !node.is_missing())
                    .then(|| self.expression(node))
                    .flatten();
                let is_cast = matches!(expression, Some(Expression::Typed(_)));
                let id = self.add(expression.unwrap_or(Expression::Unknown));
                let list = match node.kind() {
                    "initializer_list" => Some(node),
                    "new_expression" => node.field("arguments"),
                    "compound_literal_expression" => node.field("value"),
                    _ => None,
                };
                self.note_brackets(id, list);
                let operator = node.field("operator").filter(|_| node.kind() == "field_expression");
                self.body.offsets[id] = self.offset(operator.unwrap_or(node));
                if is_cast && let Some(operand) = cast_operand(node) {
                    let operand = self.lower(operand);
                    self.body.targets.insert(operand, Destination::TypeOf { other: id, is_cast });
                }
                id
            }
        };
        self.depth -= 1;
        self.lowered[node.id()] = Some(id);
        id
    }

    /// The result and the parameters of a lambda.
    fn signature(&self, declarator: Option<Node>) -> Vec<WrittenType> {
        let parts = declarator.map(children).unwrap_or_default();
        let result = parts
            .iter()
            .find(|it| it.kind() == "trailing_return_type")
            .and_then(|it| it.named_child(0));
        let parameters =
            parts.iter().filter(|it| it.kind() == "parameter_list").flat_map(|&it| children(it));
        let parameters = parameters.map(|it| typed(&self.thinned.tokens, self.tokens(it), true).0);
        [result.map(|it| self.written(it)).unwrap_or_default()]
            .into_iter()
            .chain(parameters)
            .collect()
    }

    /// Lowers `.a.b = value`, and returns its first designator.
    fn designated(&mut self, pair: Node) -> Id {
        let (mut first, mut outer) = (None, None);
        for designator in pair.fields("designator") {
            let name = match designator.kind() {
                "field_designator" => designator.named_child(0),
                "field_identifier" => Some(designator),
                _ => None,
            };
            let id = self.add(Expression::Designator { path: name.map(|it| self.path(it)), outer });
            self.lowered[designator.id()] = Some(id);
            (first, outer) = (first.or(Some(id)), Some(id));
        }
        if let (Some(value), Some(other)) = (self.field(pair, "value"), outer) {
            self.body.targets.insert(value, Destination::TypeOf { other, is_cast: false });
        }
        first.unwrap_or_else(|| self.add(Expression::Unknown))
    }

    fn field(&mut self, node: Node, name: &str) -> Option<Id> {
        Some(self.lower(node.field(name)?))
    }

    pub fn arguments(&mut self, list: Option<Node>) -> Vec<Id> {
        let argument = |node: Node| {
            let may_be_several = node.is_error()
                || node.kind() == "identifier"
                    && self.thinned.tokens.rules.stands_for_arguments(self.text(node));
            if may_be_several { self.add(Expression::Several) } else { self.lower(node) }
        };
        list.map(children).unwrap_or_default().into_iter().map(argument).collect()
    }

    fn expression(&mut self, node: Node) -> Option<Expression> {
        let primitive = |primitive| Expression::Typed(WrittenType::of(Core::Primitive(primitive)));
        let child = |name: &str| node.field(name);
        let is_wide = || self.text(node).starts_with('L');
        Some(match node.kind() {
            "identifier" if self.text(node) == "_" => None?,
            "identifier" | "qualified_identifier" | "template_function" => self.name(node),
            "this" if let Some(class) = self.local_class_around(node) => {
                let named = if class.name.is_empty() {
                    Core::Unknown
                } else {
                    Core::Named(Path::word(&class.name))
                };
                Expression::Typed(WrittenType { pointers: 1, ..WrittenType::of(named) })
            }
            "this" => Expression::This,
            "initializer_list" | "argument_list" => Expression::List(self.arguments(Some(node))),
            "delete_expression" => Expression::Delete(self.lower(*children(node).last()?)),
            "user_defined_literal" => Expression::Suffixed {
                suffix: self.text(*children(node).last()?).into(),
                literal: self.lower(node.named_child(0)?),
            },
            "field_expression" => {
                let is_arrow = match child("operator")?.kind() {
                    ".*" => None?,
                    operator => operator == "->",
                };
                Expression::Member {
                    object: self.field(node, "argument")?,
                    is_arrow,
                    // Past any `template`.
                    path: child("field").map(|field| {
                        self.path(
                            field
                                .named_child(0)
                                .filter(|_| field.kind() == "dependent_name")
                                .unwrap_or(field),
                        )
                    })?,
                }
            }
            "call_expression" => self.call(child("function")?, child("arguments")),
            "new_expression" | "compound_literal_expression" => Expression::Construct {
                written: self.with_stars(child("type")?),
                arguments: self.arguments(child("arguments").or(child("value"))),
                is_new: node.kind() == "new_expression",
            },
            "cast_expression" => Expression::Typed(self.written(child("type")?)),
            "subscript_expression" => {
                let operands =
                    [vec![self.field(node, "argument")?], self.arguments(child("indices"))]
                        .concat();
                Expression::Operator { symbol: "[]", operands }
            }
            "binary_expression" | "assignment_expression" => Expression::Operator {
                symbol: child("operator")?.kind(),
                operands: vec![self.field(node, "left")?, self.field(node, "right")?],
            },
            "unary_expression" | "pointer_expression" | "update_expression" => {
                let (operator, mut operands) =
                    (child("operator")?, vec![self.field(node, "argument")?]);
                // A postfix operator is declared with a spare `int`.
                operands.extend(
                    (operator.start_byte() > node.start_byte()).then(|| self.add(Expression::Zero)),
                );
                Expression::Operator { symbol: operator.kind(), operands }
            }
            "conditional_expression" => Expression::Either(
                self.field(node, "consequence")?,
                self.field(node, "alternative")?,
            ),
            "number_literal" if self.text(node) == "0" => Expression::Zero,
            "number_literal" => primitive(number(self.text(node))),
            "char_literal" => {
                primitive(if is_wide() { Primitive::WideChar } else { Primitive::Char })
            }
            "string_literal" | "concatenated_string" => {
                let core =
                    Core::Primitive(if is_wide() { Primitive::WideChar } else { Primitive::Char });
                Expression::Typed(WrittenType {
                    pointers: 1,
                    is_const: true,
                    ..WrittenType::of(core)
                })
            }
            "true" | "false" => primitive(Primitive::Bool),
            "sizeof_expression" | "alignof_expression" => primitive(Primitive::UnsignedLong),
            "null" => Expression::Null,
            "lambda_expression" => Expression::Lambda(self.signature(child("declarator"))),
            // `if (Gate gate = open())` tests the new local.
            "declaration" => {
                let declared = self.offset(child("declarator")?);
                let name = self
                    .thinned
                    .tokens
                    .starting_at(declared)
                    .map(|at| self.thinned.tokens.text(at))?;
                Expression::Local(self.scopes.find(name, node.end_byte())?)
            }
            "parameter_pack_expansion" => Expression::Several,
            _ => None?,
        })
    }

    pub fn local_class_around(&self, node: Node) -> Option<&LocalClass> {
        let offset = self.offset(node);
        self.body.local_classes.iter().rfind(|class| class.offsets.contains(&offset))
    }

    fn name(&mut self, node: Node) -> Expression {
        let (path, at) = (self.path(node), self.tokens(node).start);
        // Recovery from an error may have parted a member from its object.
        if at > 0 && matches!(self.thinned.tokens.text(at - 1), "." | "->") {
            return Expression::Member {
                object: self.add(Expression::Unknown),
                is_arrow: false,
                path,
            };
        }
        match self.scopes.find(path.last(), node.start_byte()).filter(|_| !path.is_qualified()) {
            Some(local) => Expression::Local(local),
            None => Expression::Name { path, at },
        }
    }

    fn call(&mut self, function: Node, arguments: Option<Node>) -> Expression {
        if function.kind() == "primitive_type" {
            return Expression::Typed(self.written(function));
        }
        let callee = self.lower(function);
        if function.kind() == "parenthesized_expression" {
            self.body.parenthesised.insert(callee);
        }
        if let Expression::Name { path, .. } = &self.body.expressions[callee]
            && matches!(
                path.last(),
                "static_cast" | "dynamic_cast" | "reinterpret_cast" | "const_cast"
            )
        {
            return Expression::Typed(
                path.parts[0].arguments.iter().flatten().next().cloned().unwrap_or_default(),
            );
        }
        Expression::Call { callee, arguments: self.arguments(arguments) }
    }
}

/// What a node that was lowered to [`Expression::Typed`] converts, if it is a cast.
fn cast_operand(node: Node) -> Option<Node> {
    match node.kind() {
        "cast_expression" => node.field("value"),
        "call_expression" => node.field("arguments")?.named_child(0),
        _ => None,
    }
}

fn number(literal: &str) -> Primitive {
    let literal = literal.to_ascii_lowercase();
    let is_real = literal.contains('.') || !literal.contains('x') && literal.contains('e');
    match (is_real, literal.contains('u'), literal.matches('l').count()) {
        (true, ..) if literal.ends_with('f') => Primitive::Float,
        (true, _, 0) => Primitive::Double,
        (true, ..) => Primitive::LongDouble,
        (_, false, 0) => Primitive::Int,
        (_, true, 0) => Primitive::Unsigned,
        (_, false, 1) => Primitive::Long,
        (_, true, 1) => Primitive::UnsignedLong,
        (_, false, _) => Primitive::LongLong,
        (_, true, _) => Primitive::UnsignedLongLong,
    }
}
