//! Parses and queries each shape of statement once.
//!
//! Without their names, and without the statements in their blocks, most statements look like an earlier
//! one, such as `_(_,_->_());` or `if(!_){;}`.

use std::ops::Range;
use std::sync::{Arc, LazyLock, Mutex};

use xxhash_rust::xxh3::xxh3_128;

use super::masked::{Masked, MaskedByte};
use super::nodes::{Entry, Tree};
use super::query::BodyQuery;
use crate::base::generations::Generations;
use crate::base::mutex::locked;
use crate::syntax::facts::Span;

/// Each of the two generations has so many nodes, which take 10 MB.
const GENERATION_NODES: usize = 500_000;
/// The same for a process that reads a whole tree.
const LARGE_GENERATION_NODES: usize = 3_000_000;
/// What a kept shape takes besides its nodes, counted in nodes.
const SIZE_OF_A_SHAPE: usize = 4;
/// Longer shapes rarely come again.
const LONGEST_KEPT: usize = 300;
/// A body with blocks nested deeper is parsed whole.
const DEEPEST: usize = 64;

/// The nodes of a shape, with offsets in it. Nothing if the grammar refuses it.
type Nodes = Option<Arc<[Entry]>>;

static KNOWN: LazyLock<Mutex<Generations<Nodes>>> =
    LazyLock::new(|| Mutex::new(Generations::new(GENERATION_NODES)));

/// Spends memory on parsing less, for whoever goes on to read every body of a tree.
pub fn keep_more_shapes() {
    locked(&KNOWN).set_room(LARGE_GENERATION_NODES);
}

/// The tree of a thinned text for the built-in query, which tests no name and looks from no statement into
/// another. The statements after a `case` may lie beside it, and not in it. Nothing if the text has an error.
pub fn tree_by_shapes(text: &str) -> Option<Tree> {
    let bytes = &Masked::of(text)?.bytes;
    let mut assembly = Assembly { bytes, entries: Vec::with_capacity(2 * bytes.len()) };
    assembly.add_statements(0..bytes.len(), 0, DEEPEST)?;
    Some(Tree::new(assembly.entries))
}

struct Assembly<'a> {
    bytes: &'a [MaskedByte],
    entries: Vec<Entry>,
}

/// One statement, in which a `;` stands in for the statements of each block.
#[derive(Default)]
struct Shape {
    text: Vec<u8>,
    /// For each byte, where it is in the masked text. Nothing for a stand-in.
    places: Vec<Option<u32>>,
}

impl Shape {
    /// Becomes the first statement of `range`, and returns where that ends.
    fn read(&mut self, bytes: &[MaskedByte], range: Range<usize>) -> usize {
        self.text.clear();
        self.places.clear();
        let mut at = range.start;
        while at == range.start || at < range.end && !bytes[at].starts_statement {
            self.text.push(bytes[at].value);
            self.places.push(Some(at as u32));
            at = match bytes[at].block_end {
                Some(end) => {
                    self.text.push(b';');
                    self.places.push(None);
                    end.get() as usize
                }
                None => at + 1,
            };
        }
        at
    }

    fn nodes(&self) -> Nodes {
        if self.text.len() > LONGEST_KEPT {
            return self.parse();
        }
        let (key, known) = (xxh3_128(&self.text), locked(&KNOWN));
        if let Some(nodes) = known.recent(key) {
            return nodes.clone();
        }
        let older = known.get(key).cloned();
        drop(known);
        let nodes = older.unwrap_or_else(|| self.parse());
        let size = SIZE_OF_A_SHAPE + nodes.as_ref().map_or(0, |it| it.len());
        locked(&KNOWN).keep(key, nodes.clone(), size);
        nodes
    }

    fn parse(&self) -> Nodes {
        let block = format!("{{{}}}", str::from_utf8(&self.text).ok()?);
        let parsed = BodyQuery::built_in().parse(&block);
        let [_file, _block, _open, own @ .., _close] = &parsed.entries[..] else { return None };
        let moved = |it: &Entry| {
            let mut entry = *it;
            entry.span = Span { start: it.span.start - 1, end: it.span.end - 1 };
            entry.depth -= 2;
            entry
        };
        let is_whole = !parsed.is_damaged && own.iter().all(|it| it.depth >= 2);
        is_whole.then(|| own.iter().map(moved).collect())
    }
}

impl Assembly<'_> {
    /// They lie in `depth` nodes, and may have so many `levels` of blocks.
    fn add_statements(&mut self, mut range: Range<usize>, depth: u32, levels: usize) -> Option<()> {
        let mut shape = Shape::default();
        while !range.is_empty() {
            range.start = shape.read(self.bytes, range.clone());
            let nodes = shape.nodes()?;
            let place = |offset: u32| shape.places[offset as usize].map(|it| it as usize);
            for (number, node) in nodes.iter().enumerate() {
                let (Span { start, end }, mut entry) = (node.span, *node);
                entry.depth += depth;
                if let Some(first) = place(start) {
                    entry.span.start = self.bytes[first].origin.start;
                    entry.span.end = self.bytes[place(end - 1)?].origin.end;
                    self.entries.push(entry);
                } else if place(nodes[number - 1].span.start).is_some() {
                    // The braces may be those of a local class.
                    (nodes[number.checked_sub(2)?].kind() == "compound_statement").then_some(())?;
                    let inside = place(start - 1)? + 1..place(start + 1)?;
                    self.add_statements(inside, entry.depth, levels.checked_sub(1)?)?;
                }
            }
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outer_shapes(text: &str) -> Vec<String> {
        let (bytes, mut shape, mut at) = (Masked::of(text).unwrap().bytes, Shape::default(), 0);
        let next = || {
            at = (at < bytes.len()).then(|| shape.read(&bytes, at..bytes.len()))?;
            Some(String::from_utf8(shape.text.clone()).unwrap())
        };
        std::iter::from_fn(next).collect()
    }

    #[test]
    fn a_shape_is_one_statement_without_its_names_and_inner_statements() {
        let text = "oven->Heat(200, \"\");\nif (!a) { b(); } else c(); do { d(); } while (e); \
            auto f = [] { return g; }; Oven h{0x1F, - 1};";
        let shapes = [
            "_->_(1,\"\");",
            "if(!_){;}else _();",
            "do{;}while(_);",
            "auto _= []{;};",
            "_ _{1,- 1};",
        ];
        assert_eq!(outer_shapes(text), shapes);
        assert!(tree_by_shapes(&format!("_(){{{text}}}")).is_some());
    }

    #[test]
    fn a_body_with_an_error_a_class_or_very_deep_blocks_is_left_to_a_whole_parse() {
        let deep = format!("{}{}", "{a;".repeat(2 * DEEPEST), "}".repeat(2 * DEEPEST));
        for code in ["a b c;", "a(;", "struct A { int b; };", &deep] {
            assert!(tree_by_shapes(&format!("_(){{{code}}}")).is_none(), "{code}");
        }
    }
}
