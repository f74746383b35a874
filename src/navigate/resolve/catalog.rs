//! The index as a table of declared names, remembered for the length of one question.

use std::cell::{OnceCell, RefCell};
use std::hash::Hash;
use std::ops::Deref;
use std::rc::Rc;

use anyhow::Result;
use foldhash::HashMap;

use super::includes::IncludeGraph;
use crate::navigate::{Entity, Outline, View};
use crate::project::RelativePath;
use crate::store::{FileId, Posting, ScopeId, Tag, tag};
use crate::syntax::facts::{Declaration, Kind};
use crate::syntax::written::Head;

/// A declaration with its signature read.
pub struct Symbol {
    pub entity: Entity,
    pub head: Head,
    pub(super) file: FileRef,
}

impl Deref for Symbol {
    type Target = Entity;

    fn deref(&self) -> &Entity {
        &self.entity
    }
}

impl Symbol {
    pub fn is(&self, other: &Symbol) -> bool {
        self.key() == other.key()
    }

    pub fn key(&self) -> (FileRef, usize) {
        (self.file, self.entity.index)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum FileRef {
    Stored(FileId),
    /// A new file that the index does not hold yet.
    Unwritten(usize),
}

pub struct File {
    pub id: FileRef,
    pub outline: Rc<Outline>,
    symbols: Vec<OnceCell<Rc<Symbol>>>,
    /// By the tag of a name. A long file is asked for the same few names thousands of times.
    tagged: Memo<Tag, Rc<[(usize, Tag)]>>,
}

impl File {
    fn new(id: FileRef, outline: Rc<Outline>) -> Rc<Self> {
        let symbols = vec![OnceCell::new(); outline.facts.declarations.indexes().len()];
        Rc::new(Self { id, symbols, outline, tagged: Memo::default() })
    }

    pub fn symbol(&self, index: usize) -> Rc<Symbol> {
        let read = || {
            let entity = Entity { outline: self.outline.clone(), index };
            Rc::new(Symbol { head: Head::of(&entity), entity, file: self.id })
        };
        self.symbols[index].get_or_init(read).clone()
    }

    /// In source order. Without a scope, in any.
    pub fn named(&self, scope: Option<&str>, name: &str) -> impl Iterator<Item = Rc<Symbol>> {
        let facts = &self.outline.facts;
        let (of_name, of_scope) = (tag(name), scope.map(tag));
        let is_it = move |it: &Declaration| {
            it.name == name && scope.is_none_or(|scope| scope == facts.scope_of(it))
        };
        let tagged = self.tagged.get(&of_name, || {
            let found = facts.declarations.tagged(|it| it.name == of_name);
            found.map(|at| (at, facts.declarations.scope_tag(at))).collect()
        });
        (0..tagged.len())
            .map(move |at| tagged[at])
            .filter(move |&(at, scope)| {
                of_scope.is_none_or(|it| it == scope) && is_it(&facts.declarations[at])
            })
            .map(|(at, _)| self.symbol(at))
    }
}

/// A map that computes what it lacks, and may be asked again while it does.
pub struct Memo<K, V>(RefCell<HashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    pub fn get<Q>(&self, key: &Q, compute: impl FnOnce() -> V) -> V
    where
        K: std::borrow::Borrow<Q>,
        Q: Hash + Eq + ToOwned<Owned = K> + ?Sized,
    {
        let known = self.0.borrow().get(key).cloned();
        known.unwrap_or_else(|| self.set(key.to_owned(), compute()))
    }

    pub fn set(&self, key: K, value: V) -> V {
        self.0.borrow_mut().insert(key, value.clone());
        value
    }
}

pub struct Catalog<'a> {
    pub view: &'a View<'a>,
    /// Files whose names the index does not know.
    pub(super) changed: Vec<Rc<File>>,
    pub(super) includes: IncludeGraph,
    files: Memo<FileRef, Option<Rc<File>>>,
    ids: Memo<RelativePath, FileRef>,
    unwritten: std::cell::Cell<usize>,
    postings: Memo<String, Rc<[Posting]>>,
    scopes: Memo<String, Option<ScopeId>>,
    /// The first one. Lookups go on as if nothing was found, and the answer is dropped at the end.
    error: RefCell<Option<anyhow::Error>>,
}

impl<'a> Catalog<'a> {
    /// Asks again if the question came upon a changed file, whose new names it may have needed.
    pub fn ask<T>(view: &'a View<'a>, question: impl Fn(&Self) -> Result<T>) -> Result<T> {
        let attempt = || {
            let catalog = Self::new(view);
            let answer = question(&catalog);
            catalog.error.take().map_or(answer, Err)
        };
        let known = view.changed_outlines().len();
        let answer = attempt()?;
        if view.changed_outlines().len() == known { Ok(answer) } else { attempt() }
    }

    fn new(view: &'a View<'a>) -> Self {
        let (changed, includes, files, ids, unwritten, postings, scopes, error) =
            Default::default();
        let mut catalog =
            Self { view, changed, includes, files, ids, unwritten, postings, scopes, error };
        catalog.changed = view.changed_outlines().iter().map(|it| catalog.file_of(it)).collect();
        catalog
    }

    pub fn or_note<T: Default>(&self, result: Result<T, impl Into<anyhow::Error>>) -> T {
        result.unwrap_or_else(|error| {
            self.error.borrow_mut().get_or_insert(error.into());
            T::default()
        })
    }

    pub(super) fn file(&self, id: FileRef) -> Option<Rc<File>> {
        self.files.get(&id, || {
            let FileRef::Stored(stored) = id else { return None };
            Some(File::new(id, self.or_note(self.view.outline_by_id(stored))?))
        })
    }

    pub fn file_of(&self, outline: &Rc<Outline>) -> Rc<File> {
        let path = &outline.file.path;
        let id = self.ids.get(path, || match self.or_note(self.view.store.file_at(path)) {
            Some(row) => FileRef::Stored(row.id),
            None => FileRef::Unwritten(self.unwritten.replace(self.unwritten.get() + 1)),
        });
        let new = || File::new(id, outline.clone());
        let known = self.files.get(&id, || Some(new()));
        known.filter(|file| file.outline.file.hash == outline.file.hash).unwrap_or_else(|| {
            let file = new();
            self.files.set(id, Some(file.clone()));
            file
        })
    }

    pub fn symbol(&self, entity: &Entity) -> Rc<Symbol> {
        self.file_of(&entity.outline).symbol(entity.index)
    }

    /// Where `name` is declared, and as what, without opening a file. Without a scope, in any.
    /// The kind is absent where it is only known as the scope of something.
    pub(super) fn places(
        &self,
        scope: Option<&str>,
        name: &str,
    ) -> impl Iterator<Item = (FileRef, Option<Kind>)> + Clone + use<> {
        let store = self.view.store;
        let postings = self.postings.get(name, || {
            let mut spellings = self.or_note(store.postings(name)).into_iter();
            spellings.find(|(spelling, _)| spelling == name).unwrap_or_default().1.into()
        });
        let range = match scope.filter(|_| !postings.is_empty()) {
            None => 0..postings.len(),
            Some(scope) => {
                let id = self.scopes.get(scope, || self.or_note(store.scope_id(scope)));
                postings.partition_point(|it| Some(it.scope) < id)
                    ..postings.partition_point(|it| Some(it.scope) <= id)
            }
        };
        let changed = self.changed.iter().flat_map(|file| file.named(scope, name));
        let changed: Vec<_> = changed.map(|symbol| (symbol.file, Some(symbol.kind))).collect();
        range.map(move |at| (FileRef::Stored(postings[at].file), postings[at].kind)).chain(changed)
    }

    /// The declarations that `accepts` takes, from at most `most_files` files.
    pub fn declared(
        &self,
        scope: Option<&str>,
        name: &str,
        most_files: usize,
        accepts: impl Fn(FileRef, Kind) -> bool,
    ) -> Vec<Rc<Symbol>> {
        let (mut found, mut opened) = (Vec::new(), foldhash::HashSet::default());
        for (id, kind) in self.places(scope, name) {
            if opened.len() < most_files
                && kind.is_some_and(|kind| accepts(id, kind))
                && opened.insert(id)
                && let Some(file) = self.file(id)
            {
                found.extend(file.named(scope, name).filter(|symbol| accepts(id, symbol.kind)));
            }
        }
        // The ids of files depend on the history of the index.
        found.sort_by(|a, b| a.path().cmp(b.path()));
        found
    }

    pub fn has_method(&self, name: &str) -> bool {
        self.places(None, name).any(|(_, kind)| kind.is_some_and(is_method))
    }

    /// As their classes declare them, by path.
    pub fn methods_named(&self, name: &str) -> Vec<Rc<Symbol>> {
        self.declared(None, name, usize::MAX, |_, kind| is_method(kind))
    }

    /// The text of the symbol's body or value.
    pub(super) fn code(&self, symbol: &Symbol) -> Option<String> {
        let range = symbol.code?.range();
        let outline = self.or_note(self.view.with_text(&symbol.outline))?;
        Some(outline.text().get(range).filter(|_| Rc::ptr_eq(&outline, &symbol.outline))?.into())
    }
}

/// A definition outside its class counts as a function.
pub(super) fn is_method(kind: Kind) -> bool {
    matches!(kind.without_body(), Kind::MethodDeclaration | Kind::OperatorDeclaration)
}
