//! `body.scm`, compiled for the stock grammar, and the closed set of capture names that it may use.

use std::sync::LazyLock;

use strum::EnumString;
use tree_sitter::{Node, Query, QueryCursor, StreamingIterator, Tree};

use crate::syntax::parse::grammar::stock_language;
use crate::syntax::parse::queries::{QueryError, QuerySource};

pub const BODY_QUERY_FILE: &str = "body.scm";

#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub(super) enum BodyCapture {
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

    /// In the order of the text, enclosing nodes first.
    pub(super) fn captures<'tree>(
        &self,
        tree: &'tree Tree,
        text: &str,
    ) -> Vec<(BodyCapture, Node<'tree>)> {
        let (mut cursor, mut found) = (QueryCursor::new(), Vec::new());
        let mut matches = cursor.matches(&self.query, tree.root_node(), text.as_bytes());
        while let Some(current) = matches.next() {
            for capture in current.captures() {
                if let Some(meaning) = self.captures[capture.index as usize] {
                    found.push((meaning, capture.node));
                }
            }
        }
        found.sort_by_cached_key(|(capture, node)| {
            (node.start_byte(), std::cmp::Reverse(node.end_byte()), *capture as u8)
        });
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::parse::SkeletonParser;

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
