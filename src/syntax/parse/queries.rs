//! The `.scm` files, compiled into one query, and the closed set of capture names they may use.

use std::sync::{Arc, LazyLock};

use strum::EnumString;
use tree_sitter::{Language, Query, QueryCursor, QueryProperty, StreamingIterator, Tree};

use super::declarators::DeclaratorReader;
use super::grammar::language;
use super::matches::{Extent, Match};
use crate::syntax::prescan::Rendered;
use crate::syntax::text::words::places_of;

pub const BUILT_IN: [(&str, &str); 4] = [
    ("declarations.scm", include_str!("../../../queries/declarations.scm")),
    ("directives.scm", include_str!("../../../queries/directives.scm")),
    ("modules.scm", include_str!("../../../queries/modules.scm")),
    ("structure.scm", include_str!("../../../queries/structure.scm")),
];

/// What a whole match is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Construct {
    Namespace,
    NamespaceAlias,
    Class,
    Struct,
    Union,
    Enum,
    Enumerator,
    Declaration,
    Typedef,
    Alias,
    Concept,
    Using,
    Template,
    Friend,
    Include,
    Macro,
    Module,
    GlobalFragment,
    PrivateFragment,
    Import,
    Export,
    Base,
    Access,
    Specifier,
    MacroCall,
    // These three say what a macro call declares.
    Function,
    Variable,
    Test,
}

#[derive(Clone, Copy)]
enum Capture {
    Construct(Construct),
    /// `@name`, or a `@declarator` that holds it.
    Name,
    /// `@body`, or a module's `@partition`.
    Second,
    Type,
    /// `@_anything`, for predicates.
    Private,
}

#[derive(Debug, thiserror::Error)]
#[error("{file}:{line}: {problem}")]
pub struct QueryError {
    file: String,
    line: usize,
    problem: String,
}

/// Query files joined into one text, with the way back to each file's lines.
pub(in crate::syntax) struct QuerySource<'a> {
    /// Their names and contents.
    files: &'a [(&'a str, &'a str)],
    text: String,
}

impl<'a> QuerySource<'a> {
    pub fn new(files: &'a [(&'a str, &'a str)]) -> Self {
        Self { files, text: files.iter().flat_map(|(_, text)| [text, "\n"]).collect() }
    }

    pub fn compile(&self, language: &Language) -> Result<Query, QueryError> {
        let query = Query::new(language, &self.text).map_err(|cause| {
            let detail = cause.message.lines().next().unwrap_or_default().trim();
            // For a predicate, tree-sitter gives the row alone.
            let rows = self.text.split_inclusive('\n').take(cause.row);
            self.error(
                cause.offset.max(rows.map(str::len).sum()),
                format!("{:?} error in the query: {detail}", cause.kind),
            )
        })?;
        // tree-sitter passes over a predicate that it does not know, and the pattern would match everywhere.
        for pattern in 0..query.pattern_count() {
            let is_known = |it: &&QueryProperty| match &*it.key {
                "storage" => matches!(it.value.as_deref(), Some("extern" | "static")),
                key => matches!(key, "prefix" | "suffix"),
            };
            if let Some(unknown) = query.property_settings(pattern).iter().find(|it| !is_known(it))
            {
                let problem = format!(
                    "unknown setting {}; set a prefix, a suffix, or storage to \"extern\" or \"static\"",
                    unknown.key
                );
                return Err(self.error(query.start_byte_for_pattern(pattern), problem));
            }
            if let Some(unknown) = query.general_predicates(pattern).first() {
                let problem = format!(
                    "unknown predicate #{}; use #eq?, #match? or #any-of?",
                    unknown.operator
                );
                return Err(self.error(query.start_byte_for_pattern(pattern), problem));
            }
        }
        Ok(query)
    }

    /// The text of each pattern of `query`, without comments or spaces.
    fn patterns(&self, query: &Query) -> impl Iterator<Item = String> {
        let bytes =
            |pattern| query.start_byte_for_pattern(pattern)..query.end_byte_for_pattern(pattern);
        (0..query.pattern_count()).map(move |pattern| bare(&self.text[bytes(pattern)]))
    }

    pub fn unknown_capture(&self, name: &str) -> QueryError {
        let offset = places_of(&self.text, name).find(|&at| self.text[..at].ends_with('@'));
        let problem = format!("unknown capture @{name}; docs/queries.md lists the known ones");
        self.error(offset.unwrap_or(0), problem)
    }

    fn error(&self, offset: usize, problem: String) -> QueryError {
        let (file, line) = self.locate(offset);
        QueryError { file, line, problem }
    }

    /// The file and the line of an offset in the joined text.
    fn locate(&self, mut offset: usize) -> (String, usize) {
        for (name, text) in self.files {
            if offset <= text.len() {
                let newlines = text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
                return ((*name).to_owned(), newlines + 1);
            }
            offset -= text.len() + 1;
        }
        let end_of = |(name, text): &(&str, &str)| ((*name).to_owned(), text.lines().count());
        self.files.last().map_or_else(Default::default, end_of)
    }
}

pub struct Queries {
    pub(in crate::syntax) language: &'static Language,
    query: Query,
    captures: Vec<Capture>,
    /// The file and line of each pattern.
    origins: Vec<(String, usize)>,
    declarators: DeclaratorReader,
    pub(in crate::syntax) needs: Needs,
}

/// What the patterns must be shown. The less that is, the more the shape cache can spare.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::syntax) enum Needs {
    /// They are built-in ones, which test no name and look from no declaration into another.
    Shapes,
    NamesInMacroCalls,
    WholeFile,
}

impl Queries {
    /// Compiled on first use, which takes some milliseconds.
    pub fn built_in() -> &'static Arc<Queries> {
        static QUERIES: LazyLock<Arc<Queries>> = LazyLock::new(|| {
            Arc::new(Queries::new(&BUILT_IN).expect("the built-in queries compile"))
        });
        &QUERIES
    }

    /// The names and contents of a user's files. They replace the built-in ones, unless all their patterns
    /// are for macro calls, and then add to them.
    pub fn of_folder(files: &[(&str, &str)]) -> Result<Self, QueryError> {
        let own = Self::new(files)?;
        let source = QuerySource::new(files);
        if own.query.pattern_count() > 0
            && source.patterns(&own.query).all(|it| is_for_macro_calls(&it))
        {
            return Self::new(&[&BUILT_IN, files].concat());
        }
        Ok(own)
    }

    fn new(files: &[(&str, &str)]) -> Result<Self, QueryError> {
        Self::in_language(language(), files)
    }

    pub(in crate::syntax) fn in_language(
        language: &'static Language,
        files: &[(&str, &str)],
    ) -> Result<Self, QueryError> {
        let source = QuerySource::new(files);
        let query = source.compile(language)?;
        let capture = |name: &&str| match *name {
            "name" | "declarator" => Ok(Capture::Name),
            "body" | "partition" => Ok(Capture::Second),
            "type" => Ok(Capture::Type),
            _ if name.starts_with('_') => Ok(Capture::Private),
            _ => name.parse().map(Capture::Construct).map_err(|_| source.unknown_capture(name)),
        };
        let captures = query.capture_names().iter().map(capture).collect::<Result<_, _>>()?;
        let origins = (0..query.pattern_count())
            .map(|pattern| source.locate(query.start_byte_for_pattern(pattern)))
            .collect();
        // A blank line follows each built-in pattern.
        let built_in: Vec<String> =
            BUILT_IN.iter().flat_map(|(_, text)| text.split("\n\n")).map(bare).collect();
        let needs = |pattern: String| match pattern {
            _ if built_in.contains(&pattern) => Needs::Shapes,
            _ if is_for_macro_calls(&pattern) => Needs::NamesInMacroCalls,
            _ => Needs::WholeFile,
        };
        let needs = source.patterns(&query).map(needs).max().unwrap_or(Needs::Shapes);
        let declarators = DeclaratorReader::of(language);
        Ok(Self { language, query, captures, origins, declarators, needs })
    }

    /// The value that a pattern gives `key` by `#set!`; empty if it gives none.
    pub(in crate::syntax) fn setting(&self, pattern: usize, key: &str) -> &str {
        let setting = self.query.property_settings(pattern).iter().find(|it| &*it.key == key);
        setting.and_then(|it| it.value.as_deref()).unwrap_or_default()
    }

    /// `file:line` of every pattern, by its index.
    pub fn patterns(&self) -> impl Iterator<Item = String> {
        self.origins.iter().map(|(file, line)| format!("{file}:{line}"))
    }

    /// In [`Match::order`].
    pub(in crate::syntax) fn matches(
        &self,
        cursor: &mut QueryCursor,
        tree: &Tree,
        rendered: &Rendered,
    ) -> Vec<Match> {
        let extent = |node| Extent::of(node, rendered);
        if rendered.offsets.is_empty() {
            return Vec::new();
        }
        let mut found = Vec::new();
        let mut matches = cursor.matches(&self.query, tree.root_node(), rendered.text.as_bytes());
        while let Some(current) = matches.next() {
            let (mut whole, mut name, mut second, mut written_type) = (None, None, None, None);
            for capture in current.captures() {
                match self.captures[capture.index as usize] {
                    Capture::Construct(construct) => whole = Some((construct, capture.node)),
                    Capture::Name => name = Some(capture.node),
                    Capture::Second => second = Some(capture.node),
                    Capture::Type => written_type = Some(capture.node),
                    Capture::Private => {}
                }
            }
            if let Some((construct, node)) = whole {
                found.push(Match {
                    construct,
                    pattern: current.pattern_index,
                    node: extent(node),
                    name: name.map(extent),
                    declarator: name.and_then(|name| self.declarators.read(name, rendered)),
                    second: second.map(extent),
                    written_type: written_type.map(extent),
                });
            }
        }
        found.sort_by_key(Match::order);
        found
    }
}

fn bare(pattern: &str) -> String {
    let lines = pattern.lines().map(|line| line.split(';').next().unwrap_or_default());
    lines.flat_map(str::split_whitespace).collect()
}

/// Whether a [`bare`] pattern is one `macro_call` node with its predicates, and so looks at nothing around that.
fn is_for_macro_calls(pattern: &str) -> bool {
    let mut depth = 0;
    let ends_node = |letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth < 0
    };
    let Some(rest) = pattern.trim_start_matches('(').strip_prefix("macro_call") else {
        return false;
    };
    let after_node = &rest[rest.find(ends_node).unwrap_or(0)..];
    after_node.find('(').is_none_or(|open| after_node[open..].starts_with("(#"))
}
