//! What a project may change about the reading of C++: its macro rules, the macros that it describes, and its queries.

use std::sync::Arc;

use super::body::{BODY_QUERY_FILE, BodyQuery};
use super::expand::{Definition, Descriptions};
use super::heuristics::conventions::convention;
use super::heuristics::keywords::is_reserved;
use super::parse::queries::QueryError;
use super::{MacroRules, Queries};

#[derive(Debug, Clone, Default)]
pub struct Dialect {
    pub macros: MacroRules,
    pub descriptions: Descriptions,
    /// Absent for the built-in ones.
    pub queries: Option<Arc<QuerySet>>,
}

/// A user's query files, compiled.
pub struct QuerySet {
    /// Each is absent where the files leave the built-in one as it is.
    declarations: Option<Arc<Queries>>,
    bodies: Option<BodyQuery>,
    /// It changes with the text of any file.
    pub digest: u64,
}

impl QuerySet {
    pub fn digest_of(files: &[(&str, &str)]) -> u64 {
        let texts = files.iter().map(|(name, text)| format!("{}\0{text}\0", is_for_bodies(name)));
        xxhash_rust::xxh3::xxh3_64(texts.collect::<String>().as_bytes())
    }

    /// `files` holds the paths and contents of a folder's `.scm` files, in path order.
    pub fn new(files: &[(&str, &str)]) -> Result<Self, QueryError> {
        let (for_bodies, others): (Vec<_>, Vec<_>) =
            files.iter().copied().partition(|(name, _)| is_for_bodies(name));
        let mut set = Self { declarations: None, bodies: None, digest: Self::digest_of(files) };
        if !others.is_empty() {
            set.declarations = Some(Arc::new(Queries::of_folder(&others)?));
        }
        // Compiling for the stock grammar is slow, and every hook would wait for it.
        if let Some((name, text)) =
            for_bodies.first().filter(|(_, text)| !text.lines().eq(BodyQuery::BUILT_IN.lines()))
        {
            set.bodies = Some(BodyQuery::new(name, text)?);
        }
        Ok(set)
    }

    /// Whether it would find no declaration in any file, as when every pattern is commented out.
    pub fn finds_nothing(&self) -> bool {
        self.declarations.as_ref().is_some_and(|it| it.patterns().next().is_none())
    }
}

impl std::fmt::Debug for QuerySet {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "QuerySet({:x})", self.digest)
    }
}

fn is_for_bodies(path: &str) -> bool {
    path.rsplit(['/', '\\']).next() == Some(BODY_QUERY_FILE)
}

impl Dialect {
    /// The project's description of the macro, or else the built-in one.
    pub fn describes(&self, name: &str) -> Option<&Arc<Definition>> {
        self.descriptions.of_macro(name).or_else(|| Descriptions::of_frameworks().of_macro(name))
    }

    pub fn describes_base(&self, template: &str) -> Option<&Arc<Definition>> {
        self.descriptions
            .of_base(template)
            .or_else(|| Descriptions::of_frameworks().of_base(template))
    }

    /// The pre-scan reads keywords and the macros of test frameworks better as they are written.
    pub fn may_expand(&self, name: &str) -> bool {
        !is_reserved(name)
            && !self.macros.ignored.contains(name)
            && !self.macros.identifiers.contains(name)
            && (convention(name, &self.macros).is_none() || self.describes(name).is_some())
    }

    pub fn queries(&self) -> &Arc<Queries> {
        self.queries
            .as_ref()
            .and_then(|set| set.declarations.as_ref())
            .unwrap_or_else(|| Queries::built_in())
    }

    /// Nothing where the built-in one holds.
    pub fn own_body_query(&self) -> Option<&BodyQuery> {
        self.queries.as_ref()?.bodies.as_ref()
    }
}
