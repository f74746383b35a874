//! Text to facts. Pure: it sees one file's text and the macro rules, and no disk or database.

pub mod body;
pub mod corpus;
mod damage;
mod dialect;
pub mod expand;
mod extract;
pub mod facts;
pub mod heuristics;
pub mod lex;
pub mod limits;
mod parse;
mod prescan;
#[cfg(test)]
mod tests;
pub mod text;
pub mod written;

use std::sync::Arc;

use tree_sitter::{QueryCursor, Tree};

pub use dialect::{Dialect, QuerySet};
pub use extract::base_clauses;
pub use heuristics::macros::MacroRules;
pub use parse::queries::Queries;
pub use parse::reparse::{Previous, Reuse};

use damage::Damage;
use facts::Facts;
use lex::{Arm, Lexed, Token, Tokens};
use parse::SkeletonParser;
use parse::matches::Match;
use parse::shapes::Shapes;
use prescan::{Rendered, Skeleton};

/// One thread's means of reading files.
pub struct Reader {
    queries: Arc<Queries>,
    parser: SkeletonParser,
    cursor: QueryCursor,
    shapes: Shapes,
}

/// A file on its way to extraction. It has no matches until it is parsed.
struct Parsed<'a> {
    tokens: Tokens<'a>,
    token_count: u32,
    arms: Vec<Arm>,
    undefs: Vec<Token>,
    is_guarded: bool,
    skeleton: Skeleton,
    matches: Vec<Match>,
}

impl<'a> Parsed<'a> {
    fn prescan(source: &'a str, rules: &'a MacroRules, damage: &mut Damage) -> Self {
        let Lexed { tokens, count, arms, undefs, is_guarded } = lex::lex(source, rules, damage);
        let (tokens, skeleton) = prescan::prescan(tokens, damage);
        Self { tokens, token_count: count, arms, undefs, is_guarded, skeleton, matches: Vec::new() }
    }
}

impl Reader {
    pub fn new(queries: &Arc<Queries>) -> Self {
        let parser = SkeletonParser::new(queries.language);
        Self {
            queries: queries.clone(),
            parser,
            cursor: QueryCursor::new(),
            shapes: Shapes::default(),
        }
    }

    /// The reader in `slot`, replaced if it has other queries. Keeping one keeps the shapes that it knows.
    pub fn kept_in<'a>(slot: &'a mut Option<Self>, queries: &Arc<Queries>) -> &'a mut Self {
        slot.take_if(|reader| !Arc::ptr_eq(&reader.queries, queries));
        slot.get_or_insert_with(|| Self::new(queries))
    }

    /// `source` has LF line ends, and is short enough for 32-bit offsets.
    pub fn read(&mut self, source: &str, rules: &MacroRules) -> Facts {
        let mut damage = Damage::default();
        let mut parsed = Parsed::prescan(source, rules, &mut damage);
        match self.matches_by_shape(&parsed) {
            Some(matches) => parsed.matches = matches,
            None => drop(self.parse_whole(&mut parsed, &mut damage, None)),
        }
        extract::extract(&parsed, &self.queries, damage)
    }

    /// Gives the same facts as [`read`](Self::read), reparsing only what differs from `previous`, which it replaces.
    pub fn reread(
        &mut self,
        source: &str,
        rules: &MacroRules,
        previous: &mut Option<Previous>,
    ) -> (Facts, Reuse) {
        let mut damage = Damage::default();
        let mut parsed = Parsed::prescan(source, rules, &mut damage);
        let (rendered, tree, reuse) = self.parse_whole(&mut parsed, &mut damage, previous.take());
        *previous = tree.and_then(|tree| Previous::new(rendered.text, tree));
        (extract::extract(&parsed, &self.queries, damage), reuse)
    }

    fn parse_whole(
        &mut self,
        parsed: &mut Parsed,
        damage: &mut Damage,
        previous: Option<Previous>,
    ) -> (Rendered, Option<Tree>, Reuse) {
        let (rendered, tree, reuse) =
            self.parser.parse(&mut parsed.skeleton, &parsed.tokens, damage, previous);
        if let Some(tree) = &tree {
            parsed.matches = self.queries.matches(&mut self.cursor, tree, &rendered);
        }
        (rendered, tree, reuse)
    }
}

/// Whether the name is that of an ordinary header, and not of a source, a list or a file of definitions.
pub fn has_header_name(name: &str) -> bool {
    name.rsplit_once('.').is_none_or(|(_, extension)| {
        ["h", "hh", "hpp", "hxx", "h++", "cuh"].iter().any(|it| it.eq_ignore_ascii_case(extension))
    })
}

/// Whether the name is that of a file which is compiled by itself, and so is not meant to be included.
pub fn has_unit_name(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| {
        ["c", "cc", "cpp", "cxx", "c++", "m", "mm", "cu"]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(extension))
    })
}
