//! A file and its declarations, as a snapshot hands them out.

use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

use super::tag_index::TagIndex;
use crate::project::{Origin, Reading, RelativePath};
use crate::store::{Declarations, EntityId, FileId, FileRow, Tags, tag};
use crate::syntax::Dialect;
use crate::syntax::facts::{Declaration, Facts, Kind, split_scope};

/// One file as it is now.
pub struct Outline {
    pub file: FileRow,
    pub file_id: String,
    pub facts: Facts<Declarations>,
    /// The settings that it was read with.
    pub reading: Arc<Reading>,
    /// The very text that `facts` describe, if it has been read.
    pub(super) text: OnceLock<String>,
    pub(super) tags: TagIndex,
}

impl Outline {
    pub fn entities(self: &Arc<Self>) -> impl Iterator<Item = Entity> {
        self.facts.declarations.indexes().map(|index| Entity { outline: self.clone(), index })
    }

    /// Those whose tags `accepts` takes, which is quicker than a look at each.
    pub fn tagged(
        self: &Arc<Self>,
        accepts: impl Fn(Tags) -> bool,
    ) -> impl Iterator<Item = Entity> {
        self.facts.declarations.tagged(accepts).map(|index| Entity { outline: self.clone(), index })
    }

    /// The indexes, among those given, of the declarations with that name.
    pub fn named_among(
        &self,
        indexes: Range<usize>,
        scope: Option<&str>,
        name: &str,
    ) -> impl DoubleEndedIterator<Item = usize> {
        let facts = &self.facts;
        let is_it = move |at: usize| {
            let it = facts.declarations.brief(at);
            it.name == name && scope.is_none_or(|scope| scope == facts.scopes[it.scope as usize])
        };
        self.tags
            .find(&facts.declarations, tag(name), scope.map(tag), indexes)
            .filter(move |&at| is_it(at))
    }

    pub(super) fn whole_facts(&self) -> Facts {
        Facts {
            declarations: self.facts.declarations.iter().cloned().collect(),
            ..self.facts.head()
        }
    }

    /// The same without its text and with its declarations packed, for an answer that holds thousands of files.
    pub fn lightened(&self) -> Arc<Self> {
        Arc::new(Self {
            file: self.file.clone(),
            file_id: self.file_id.clone(),
            facts: self.facts.head().with(self.facts.declarations.packed_again()),
            reading: self.reading.clone(),
            text: OnceLock::new(),
            tags: TagIndex::default(),
        })
    }

    /// Empty unless the outline came from [`Snapshot::with_text`](super::Snapshot::with_text).
    pub fn text(&self) -> &str {
        self.text.get().map_or("", String::as_str)
    }
}

/// One declaration, with its file.
#[derive(Clone)]
pub struct Entity {
    pub outline: Arc<Outline>,
    pub index: usize,
}

impl Deref for Entity {
    type Target = Declaration;

    fn deref(&self) -> &Declaration {
        &self.outline.facts.declarations[self.index]
    }
}

impl Entity {
    pub fn id(&self) -> EntityId {
        EntityId::of(self.outline.file.key, self.path(), self.container(), self)
    }

    pub fn path(&self) -> &RelativePath {
        &self.outline.file.path
    }

    pub fn origin(&self) -> Origin {
        self.outline.file.origin()
    }

    /// Gives `look` its kind, scope and name, which is quicker than decoding it.
    pub fn glance<T>(&self, look: impl FnOnce(Kind, &str, &str) -> T) -> T {
        let facts = &self.outline.facts;
        let brief = facts.declarations.brief(self.index);
        look(brief.kind, &facts.scopes[brief.scope as usize], brief.name)
    }

    pub fn index_in_file(&self) -> usize {
        self.index
    }

    /// Tells it from the others of one snapshot.
    pub fn key(&self) -> (FileId, usize) {
        (self.outline.file.id, self.index)
    }

    pub fn is(&self, other: &Entity) -> bool {
        self.index == other.index && self.path() == other.path()
    }

    /// Without the namespaces that its file opens around it.
    pub fn local_name(&self) -> String {
        let (all, name) = (&self.outline.facts.declarations, self.qualified_name());
        let is_open = |scope: &&str| {
            let (outer, own) = split_scope(scope);
            let mut before = self.outline.named_among(0..self.index, Some(outer), own);
            let last = before.rfind(|&at| all.brief(at).kind.has_members()).map(|at| all.brief(at));
            last.is_some_and(|it| it.kind == Kind::Namespace && it.lines.contains(self.lines))
        };
        let scopes = std::iter::successors(Some(self.container()), |it| Some(split_scope(it).0));
        let innermost = scopes.take_while(|it| !it.is_empty()).find(is_open);
        name[innermost.map_or(0, |it| it.len() + "::".len())..].into()
    }

    /// What the macro that heads this test makes besides, such as a class with the test's `TypeParam`.
    pub fn made_beside(&self) -> impl Iterator<Item = Entity> {
        let earlier =
            (0..self.index).rev().map(|index| Entity { outline: self.outline.clone(), index });
        earlier.take_while(|it| {
            self.kind == Kind::Test && it.made().is_some_and(|it| it.line == self.lines.start_line)
        })
    }

    /// The test whose macro makes this declaration besides.
    pub fn test_beside(&self) -> Option<Entity> {
        let line = self.made()?.line;
        let next = self.outline.entities().skip(self.index).take(8).find(|it| it.made().is_none());
        next.filter(|it| it.kind == Kind::Test && it.lines.start_line == line)
    }

    /// The `#if` condition under which it is compiled, if there is one.
    pub fn condition(&self) -> Option<String> {
        self.outline.facts.conditions.at(self.name_line())
    }

    pub fn dialect(&self) -> &Dialect {
        &self.outline.reading.dialect
    }

    pub fn container(&self) -> &str {
        self.outline.facts.scope_of(self)
    }

    pub fn qualified_name(&self) -> String {
        self.outline.facts.qualified_name(self).into_owned()
    }
}
