//! A body's syntax tree as one list, so that it can be put together from the trees of its statements.

use std::ops::Range;
use std::sync::LazyLock;

use super::query::{BodyCapture, Captures};
use crate::syntax::facts::Span;
use crate::syntax::parse::grammar::stock_language;
use crate::syntax::parse::walk::for_each_node;

/// One node, without its links.
#[derive(Clone, Copy)]
pub struct Entry {
    pub span: Span,
    /// How many nodes it lies in.
    pub depth: u32,
    captures: Captures,
    kind: u16,
    /// What it is to its parent, or 0.
    field: u16,
    is_named: bool,
    is_missing: bool,
}

impl Entry {
    /// All the nodes of a parse, each before those inside it. `captures` has those of a node by its id.
    pub fn list(tree: &tree_sitter::Tree, captures: impl Fn(usize) -> Captures) -> Vec<Self> {
        let mut entries = Vec::with_capacity(tree.root_node().descendant_count());
        for_each_node(tree.root_node(), |cursor, depth| {
            let node = cursor.node();
            entries.push(Self {
                span: Span { start: node.start_byte() as u32, end: node.end_byte() as u32 },
                depth,
                captures: captures(node.id()),
                kind: node.kind_id(),
                field: cursor.field_id().map_or(0, u16::from),
                is_named: node.is_named(),
                is_missing: node.is_missing(),
            });
        });
        entries
    }

    pub fn kind(&self) -> &'static str {
        static KINDS: LazyLock<Vec<&str>> = LazyLock::new(|| {
            let ids = 0..stock_language().node_kind_count() as u16;
            ids.map(|id| stock_language().node_kind_for_id(id).unwrap_or_default()).collect()
        });
        KINDS.get(usize::from(self.kind)).unwrap_or(&"ERROR")
    }

    fn field(&self) -> &'static str {
        static FIELDS: LazyLock<Vec<&str>> = LazyLock::new(|| {
            let ids = 0..=stock_language().field_count() as u16;
            ids.map(|id| stock_language().field_name_for_id(id).unwrap_or_default()).collect()
        });
        FIELDS[usize::from(self.field)]
    }
}

pub struct Tree {
    entries: Vec<Entry>,
    /// For each entry, its parent and the first entry after those inside it.
    links: Vec<(Option<u32>, u32)>,
}

impl Tree {
    /// Each of `entries` comes before those inside it.
    pub fn new(entries: Vec<Entry>) -> Self {
        let (mut links, mut open) = (Vec::<(_, u32)>::with_capacity(entries.len()), Vec::new());
        for (entry, at) in entries.iter().zip(0..) {
            for closed in open.drain(open.len().min(entry.depth as usize)..) {
                links[closed as usize].1 = at;
            }
            links.push((open.last().copied(), entries.len() as u32));
            open.push(at);
        }
        Self { entries, links }
    }

    /// The ids of its nodes are less than this.
    pub fn node_count(&self) -> usize {
        self.entries.len()
    }

    /// In the order of the text, enclosing nodes first.
    pub fn captured(&self) -> Vec<(BodyCapture, Node<'_>)> {
        let mut found = Vec::new();
        for (at, entry) in self.entries.iter().enumerate() {
            found.extend(entry.captures.iter().map(|it| (it, Node { tree: self, at })));
        }
        found.sort_by_key(|(capture, node)| {
            (node.start_byte(), std::cmp::Reverse(node.end_byte()), *capture as u8)
        });
        found
    }
}

/// Its methods mean what those of tree-sitter's nodes do.
#[derive(Clone, Copy)]
pub struct Node<'tree> {
    tree: &'tree Tree,
    at: usize,
}

impl Node<'_> {
    fn entry(&self) -> &Entry {
        &self.tree.entries[self.at]
    }

    pub fn id(self) -> usize {
        self.at
    }

    pub fn kind(self) -> &'static str {
        self.entry().kind()
    }

    pub fn is_named(self) -> bool {
        self.entry().is_named
    }

    pub fn is_missing(self) -> bool {
        self.entry().is_missing
    }

    pub fn is_error(self) -> bool {
        self.kind() == "ERROR"
    }

    pub fn start_byte(self) -> usize {
        self.entry().span.start as usize
    }

    pub fn end_byte(self) -> usize {
        self.entry().span.end as usize
    }

    pub fn byte_range(self) -> Range<usize> {
        self.start_byte()..self.end_byte()
    }

    pub fn parent(&self) -> Option<Self> {
        Some(Self { at: self.tree.links[self.at].0? as usize, ..*self })
    }

    fn children(self) -> impl Iterator<Item = Self> {
        let after = move |at: usize| self.tree.links[at].1 as usize;
        let inside = move |at: usize| (at < after(self.at)).then_some(Self { at, ..self });
        std::iter::successors(inside(self.at + 1), move |child| inside(after(child.at)))
    }

    pub fn named_children(self) -> impl Iterator<Item = Self> {
        self.children().filter(|it| it.is_named())
    }

    pub fn child(self, number: usize) -> Option<Self> {
        self.children().nth(number)
    }

    pub fn named_child(self, number: usize) -> Option<Self> {
        self.named_children().nth(number)
    }

    pub fn fields(self, name: &str) -> impl Iterator<Item = Self> {
        self.children().filter(move |it| it.entry().field() == name)
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.fields(name).next()
    }
}
