//! A body's own declarations, and how far each one reaches.

use std::ops::Range;

use foldhash::HashMap;

use super::expressions::{Builder, children};
use super::nodes::Node;
use super::{BodyCapture, Destination, Expression, Id, Local, LocalClass, LocalName};
use crate::syntax::written::{Core, ReferenceKind, WrittenType, typed};

/// A lookup passes over at most this many locals of one name that have ended, which keeps generated code linear.
const MOST_NAMESAKES: usize = 500;

#[derive(Default)]
pub struct Scopes<'tree> {
    /// Each local of a name, with the bytes of the parsed text for which it holds.
    by_name: HashMap<String, Vec<(Range<usize>, usize)>>,
    /// Lowered only once all locals are known.
    values: Vec<(usize, Value<'tree>)>,
    /// Each `T x(…)`.
    pub constructed: Vec<Constructed<'tree>>,
    /// The value after each local's `=`, or the list of an array or of the owner.
    initial: Vec<(Destination, Node<'tree>)>,
    /// By the node of a local class's braces, its index among the body's names.
    classes: HashMap<usize, usize>,
    /// The bytes of the lambdas and local classes, whose `return` is not the owner's.
    pub nested: Vec<Range<usize>>,
    /// The tokens that are names being declared.
    pub declared: Vec<usize>,
}

pub struct Constructed<'tree> {
    pub local: usize,
    pub type_node: Node<'tree>,
    pub name: Node<'tree>,
    pub arguments: Option<Node<'tree>>,
}

#[derive(Clone, Copy)]
struct Value<'tree> {
    node: Node<'tree>,
    is_range: bool,
    /// In a structured binding.
    position: Option<usize>,
}

impl Scopes<'_> {
    pub fn find(&self, name: &str, at: usize) -> Option<usize> {
        let namesakes = self.by_name.get(name)?;
        let earlier = &namesakes[..namesakes.partition_point(|(reach, _)| reach.start <= at)];
        let recent = earlier.iter().rev().take(MOST_NAMESAKES);
        recent
            .chain(earlier.first())
            .find(|(reach, _)| reach.contains(&at))
            .map(|(_, local)| *local)
    }
}

impl<'tree> Builder<'_, 'tree> {
    pub fn declare(&mut self, parameters: Vec<Local>, captured: &[(BodyCapture, Node<'tree>)]) {
        parameters.into_iter().for_each(|parameter| _ = self.add_local(parameter, 0..usize::MAX));
        let mut blocks: Vec<Node> = Vec::new();
        for &(capture, node) in captured {
            while blocks.pop_if(|block| block.end_byte() <= node.start_byte()).is_some() {}
            match (capture, blocks.last()) {
                (BodyCapture::Block, _) => {
                    let is_function =
                        matches!(node.kind(), "lambda_expression" | "field_declaration_list");
                    if is_function
                        && self.scopes.nested.last().is_none_or(|it| it.end <= node.start_byte())
                    {
                        self.scopes.nested.push(node.byte_range());
                    }
                    blocks.push(node)
                }
                (BodyCapture::Local, Some(&block)) => self.local(node, block),
                (BodyCapture::LocalName, Some(&block)) => _ = self.local_name(node, block),
                _ => {}
            }
        }
        self.scopes
            .by_name
            .values_mut()
            .for_each(|namesakes| namesakes.sort_by_key(|(reach, _)| reach.start));
    }

    /// Gives each `auto` the expression that it takes its type from.
    pub fn lower_values(&mut self) {
        for (destination, node) in std::mem::take(&mut self.scopes.initial) {
            let value = self.lower(node);
            self.body.targets.insert(value, destination);
        }
        for (local, Value { node, is_range, position }) in std::mem::take(&mut self.scopes.values) {
            let mut value: Id = self.lower(node);
            if is_range {
                value = self.add(Expression::ElementOf(value));
                self.body.offsets[value] = self.offset(node);
            }
            self.body.locals[local].value = Some(position.map_or(value, |position| {
                self.add(Expression::Binding { whole: value, position })
            }));
        }
    }

    /// The offsets of the words that declare a local, or name one that is in reach.
    pub fn local_words(&self) -> Vec<u32> {
        let tokens = &self.thinned.tokens;
        let names_one = |&&(at, word): &&(usize, usize)| {
            let before = word.checked_sub(1).map_or("", |it| tokens.text(it));
            self.scopes.find(tokens.text(word), at).is_some()
                && !matches!(before, "." | "->" | "::" | "struct" | "class" | "union" | "enum")
                && tokens.text(word + 1) != "::"
        };
        let named = self.thinned.places.iter().filter(names_one).map(|&(_, word)| word);
        // After an error, the grammar may take a member's name for a declarator.
        let is_member = |offset: u32| {
            let before = tokens.starting_at(offset).and_then(|word| word.checked_sub(1));
            before.is_some_and(|it| matches!(tokens.text(it), "." | "->"))
        };
        let declaring = self.body.local_words.iter().copied().filter(|it| !is_member(*it));
        let mut offsets: Vec<u32> = named.map(|word| tokens[word].start).chain(declaring).collect();
        offsets.sort_unstable();
        offsets
    }

    fn add_local(&mut self, local: Local, reach: Range<usize>) -> usize {
        let index = self.body.locals.len();
        let namesakes = self.scopes.by_name.entry(local.name.clone()).or_default();
        let rival = namesakes.last().filter(|(earlier, _)| earlier.end == reach.end).map(|it| it.1);
        namesakes.push((reach, index));
        self.body.locals.push(Local { rival: rival.filter(|_| self.thinned.has_arms), ..local });
        index
    }

    fn local(&mut self, node: Node<'tree>, block: Node) {
        let child = |name: &str| node.field(name);
        let (is_range, is_member) =
            (node.kind() == "for_range_loop", block.kind() == "field_declaration_list");
        let mut declarators: Vec<Node> = node.fields("declarator").collect();
        declarators.extend(child("left").or(child("name")));
        let Some(&first) = declarators.first().filter(|_| !is_in_function_type(node)) else {
            return;
        };
        let specifiers = child("type").map(|written| {
            self.tokens(if is_range { written } else { node }).start..self.tokens(first).start
        });
        let mut base = specifiers.map_or(WrittenType::of(Core::Auto), |tokens| {
            typed(&self.thinned.tokens, tokens, false).0
        });
        // `struct Tally : Watcher {…} tally;`
        if let Some(class) = child("type").filter(|it| it.field("body").is_some()) {
            base = class.field("name").map(|name| self.written(name)).unwrap_or_default();
        }
        base.is_const |=
            is_range && self.thinned.tokens.text(self.tokens(node).start + 2) == "const";
        for declarator in declarators {
            let value = declarator.field("value").or(child("value")).or(child("right"));
            let (written, name) = declared(base.clone(), declarator);
            // A prototype names a function of the project, and a method hides one.
            let is_prototype = written.core == Core::Function
                && written.pointers == 0
                && node.kind() == "declaration"
                && !is_member;
            self.scopes.declared.push(self.tokens(name).start);
            let start = match value {
                _ if is_prototype
                    || self.thinned.tokens.text(self.tokens(node).start) == "extern" =>
                {
                    continue;
                }
                _ if is_member => block.start_byte(),
                Some(value) if is_range || child("left").is_some() => value.end_byte(),
                _ => name.end_byte(),
            };
            let is_list =
                |value: &Node| matches!(value.kind(), "initializer_list" | "argument_list");
            let is_constructed = node.kind() == "declaration"
                && written.path().is_some()
                && (written.pointers == 0 || written.pointers == written.bounds && value.is_none())
                && written.reference.is_none();
            if let Some(&class) = self.scopes.classes.get(&block.id()) {
                let is_method = written.core == Core::Function && written.pointers == 0;
                let member = (
                    self.text(name).to_owned(),
                    if is_method { result_of(base.clone(), declarator) } else { written.clone() },
                );
                if let LocalName::Class { members, .. } = &mut self.body.names[class].0 {
                    members.push(member);
                }
            }
            if is_member && written.core == Core::Function && written.pointers == 0 {
                let method = (self.text(name).to_owned(), self.offset(name));
                let class =
                    self.body.local_classes.iter_mut().rfind(|it| it.offsets.contains(&method.1));
                class.into_iter().for_each(|it| it.methods.push(method.clone()));
            }
            let is_binding = name.kind() == "structured_binding_declarator";
            for (position, name) in
                if is_binding { children(name) } else { vec![name] }.into_iter().enumerate()
            {
                let is_owner =
                    self.text(name) == "_" && name.start_byte() < super::VALUE_OPENING.len();
                let local = Local::new(self.text(name).into(), written.clone());
                let local = self.add_local(local, start..block.end_byte());
                if !is_owner {
                    self.body.local_words.push(self.offset(name));
                }
                let is_direct = value.is_none_or(|value| is_list(&value));
                if let Some(type_node) = child("type")
                    && is_constructed
                    && is_direct
                {
                    self.scopes.constructed.push(Constructed {
                        local,
                        type_node,
                        name,
                        arguments: value,
                    });
                } else if let Some(list) = value.filter(|it| is_range && is_list(it)) {
                    self.scopes.initial.extend(
                        children(list).into_iter().map(|item| (Destination::Local(local), item)),
                    );
                } else if let Some(value) = value.filter(|_| !is_range) {
                    let destination = if is_owner {
                        Destination::Owner { is_direct }
                    } else {
                        Destination::Local(local)
                    };
                    self.scopes.initial.push((destination, value));
                }
                // `decltype(first) twin;`
                let operand = child("type")
                    .filter(|it| it.kind() == "decltype")
                    .and_then(|it| it.named_child(0));
                if let Some(node) = operand {
                    self.body.locals[local].written.core = Core::Auto;
                    self.scopes
                        .values
                        .push((local, Value { node, is_range: false, position: None }));
                    continue;
                }
                let has_range = is_range && !child("right").is_some_and(|range| is_list(&range));
                let value = value.and_then(|value| {
                    if is_list(&value) { value.named_child(0) } else { Some(value) }
                });
                if let Some(source) =
                    value.filter(|_| written.core == Core::Auto || has_range || is_owner)
                {
                    let is_range = has_range;
                    self.scopes.values.push((
                        local,
                        Value { node: source, is_range, position: is_binding.then_some(position) },
                    ));
                }
            }
        }
    }

    fn local_name(&mut self, node: Node, block: Node) -> Option<()> {
        let child = |name: &str| node.field(name);
        if let Some(body) = child("body").filter(|body| body.kind() == "field_declaration_list") {
            let clause = children(node).into_iter().find(|it| it.kind() == "base_class_clause");
            let bases = clause
                .map(children)
                .unwrap_or_default()
                .into_iter()
                .filter(|it| it.kind() != "access_specifier");
            let bases: Vec<_> = bases.map(|base| self.written(base)).collect();
            let last = self.thinned.tokens[self.tokens(body).end - 1];
            self.body.local_classes.push(LocalClass {
                name: child("name").map_or("", |name| self.text(name)).into(),
                bases: bases.clone(),
                offsets: self.offset(node)..last.end,
                methods: Vec::new(),
            });
            let reach = self.tokens(body);
            self.body.names.push((LocalName::Bases(bases.clone()), reach));
            let class = LocalName::Class {
                name: self.text(child("name")?).into(),
                bases,
                members: Vec::new(),
            };
            self.scopes.classes.insert(body.id(), self.body.names.len());
            self.body.names.push((class, self.tokens(node).start..self.tokens(block).end));
            return Some(());
        }
        let name = match node.kind() {
            "type_definition" => {
                let (written, name) = declared(self.written(child("type")?), child("declarator")?);
                LocalName::Type(self.text(name).into(), written)
            }
            "alias_declaration" => {
                LocalName::Type(self.text(child("name")?).into(), self.written(child("type")?))
            }
            "namespace_alias_definition" => LocalName::Synonym(
                self.text(child("name")?).into(),
                self.path(node.named_child(1)?),
            ),
            "using_declaration" => {
                match (self.path(node.named_child(0)?), node.child(1)?.is_named()) {
                    (path, true) => LocalName::Synonym(path.last().into(), path),
                    (path, false) => LocalName::Directive(path),
                }
            }
            "type_parameter_declaration" => {
                LocalName::Type(self.text(node.named_child(0)?).into(), WrittenType::default())
            }
            _ => LocalName::Type(
                self.text(child("body").and(child("name"))?).into(),
                WrittenType::default(),
            ),
        };
        self.body.names.push((name, self.tokens(node).start..self.tokens(block).end));
        Some(())
    }
}

/// The type that a declarator makes of `written`, and the name inside it.
fn declared(mut written: WrittenType, mut node: Node) -> (WrittenType, Node) {
    loop {
        match node.kind() {
            kind @ ("pointer_declarator" | "pointer_type_declarator" | "array_declarator") => {
                written.pointers = written.pointers.saturating_add(1);
                written.bounds =
                    written.bounds.saturating_add(u8::from(kind == "array_declarator"));
            }
            "reference_declarator" => written.reference = Some(ReferenceKind::Lvalue),
            "function_declarator" => written = WrittenType::of(Core::Function),
            "init_declarator" | "parenthesized_declarator" | "attributed_declarator" => {}
            _ => return (written, node),
        }
        match node.field("declarator").or(node.named_child(0)) {
            Some(inner) => node = inner,
            None => return (written, node),
        }
    }
}

/// The result of the function that a declarator declares.
fn result_of(mut written: WrittenType, declarator: Node) -> WrittenType {
    let outside = std::iter::successors(Some(declarator), |it| it.field("declarator"));
    written.pointers = outside.take_while(|it| it.kind() == "pointer_declarator").count() as u8;
    written
}

/// A parameter that only names part of a type, as `size` in `void (*done)(int size);`.
fn is_in_function_type(node: Node) -> bool {
    let owner = || node.parent()?.parent()?.field("declarator");
    node.kind().ends_with("parameter_declaration")
        && owner().is_some_and(|it| it.kind() == "parenthesized_declarator")
}
