//! `body.scm`, compiled for the stock grammar, and the closed set of capture names that it may use.

use std::cell::RefCell;
use std::sync::LazyLock;

use foldhash::HashMap;
use strum::{EnumString, VariantArray};
use tree_sitter::{Query, QueryCursor, StreamingIterator};

use super::nodes::Entry;
use crate::syntax::parse::SkeletonParser;
use crate::syntax::parse::grammar::stock_language;
use crate::syntax::parse::queries::{QueryError, QuerySource};

pub const BODY_QUERY_FILE: &str = "body.scm";

#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum BodyCapture {
    Block,
    Local,
    LocalName,
    Call,
    Operator,
    Read,
    Write,
    Initializer,
    Designator,
    Result,
    Condition,
    Switch,
    Case,
    Flow,
}

/// Those of one node.
#[derive(Clone, Copy, Default)]
pub struct Captures(u16);

impl Captures {
    pub fn iter(self) -> impl Iterator<Item = BodyCapture> {
        let rests = std::iter::successors(Some(self.0), |bits| Some(bits & bits.checked_sub(1)?));
        rests.map_while(|bits| BodyCapture::VARIANTS.get(bits.trailing_zeros() as usize).copied())
    }
}

/// The nodes of a text, each before those inside it.
pub struct Parsed {
    pub entries: Vec<Entry>,
    /// The text has an error, or the parser's budget ran out.
    pub is_damaged: bool,
}

pub struct BodyQuery {
    query: Query,
    /// By the index of each capture name. A name that starts with `_` only serves a predicate.
    captures: Vec<Option<BodyCapture>>,
}

impl BodyQuery {
    pub const BUILT_IN: &str = include_str!("../../../queries/body.scm");

    /// Compiled on first use, which takes tens of milliseconds.
    pub fn built_in() -> &'static Self {
        static QUERY: LazyLock<BodyQuery> = LazyLock::new(|| {
            BodyQuery::new(BODY_QUERY_FILE, BodyQuery::BUILT_IN)
                .expect("the built-in query compiles")
        });
        &QUERY
    }

    /// `name` stands for the file in errors.
    pub fn new(name: &str, text: &str) -> Result<Self, QueryError> {
        let files = [(name, text)];
        let source = QuerySource::new(&files);
        let query = source.compile(stock_language())?;
        let capture = |name: &&str| {
            if name.starts_with('_') {
                return Ok(None);
            }
            name.parse().map(Some).map_err(|_| source.unknown_capture(name))
        };
        let captures = query.capture_names().iter().map(capture).collect::<Result<_, _>>()?;
        Ok(Self { query, captures })
    }

    pub(super) fn parse(&self, text: &str) -> Parsed {
        thread_local! {
            static TOOLS: RefCell<(SkeletonParser, QueryCursor)> =
                RefCell::new((SkeletonParser::new(stock_language()), QueryCursor::new()));
        }
        TOOLS.with_borrow_mut(|(parser, cursor)| {
            let Some(tree) = parser.parse_text(text, None) else {
                return Parsed { entries: Vec::new(), is_damaged: true };
            };
            let mut by_node: HashMap<usize, Captures> = HashMap::default();
            let mut matches = cursor.matches(&self.query, tree.root_node(), text.as_bytes());
            while let Some(current) = matches.next() {
                for capture in current.captures() {
                    if let Some(meaning) = self.captures[capture.index as usize] {
                        by_node.entry(capture.node.id()).or_default().0 |= 1 << meaning as u8;
                    }
                }
            }
            let entries = Entry::list(&tree, |id| by_node.get(&id).copied().unwrap_or_default());
            Parsed { entries, is_damaged: tree.root_node().has_error() }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_of_the_query_matches_in_the_call_cases() {
        let text = [
            include_str!("../../../tests/calls/lookup.cc"),
            include_str!("../../../tests/calls/receivers.cc"),
        ]
        .concat();
        let tree = SkeletonParser::new(stock_language()).parse_text(&text, None).unwrap();
        let (query, mut cursor) = (&BodyQuery::built_in().query, QueryCursor::new());
        let mut unused: Vec<usize> = (0..query.pattern_count()).collect();
        let matches = cursor.matches(query, tree.root_node(), text.as_bytes());
        matches.for_each(|found| unused.retain(|pattern| *pattern != found.pattern_index));
        assert!(unused.is_empty(), "{unused:?}");
    }
}
