//! The index as a table of declared names, remembered for the length of one question.

use std::cell::{Cell, OnceCell, RefCell};
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Deref, Range};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use memchr::memmem::Finder;
use rayon::prelude::*;

use super::bodies::{body_of, code_of};
use super::include_graph::{IncludeGraph, Includers, Node, OwnUsings};
use super::instances::InstanceMemos;
use super::owners::Owners;
use super::remembered::Remembered;
use super::signatures::spelling_hash;
use super::symbol::{Linkage, SymbolMemos};
use crate::base::memo::Memo;
use crate::derive::Library;
use crate::snapshot::{Entity, KnownIncludes, Outline, Snapshot};
use crate::store::{BaseKey, FileId, Posting, ScopeId};
use crate::syntax::body::Body;
use crate::syntax::facts::{Flag, Kind, split_scope};
use crate::syntax::has_unit_name;
use crate::syntax::text::words::has_word;
use crate::syntax::written::Head;

const LONGEST_KEPT_TEXT: usize = 48 << 10;
/// A template's instances are sought in the same few files again and again.
const MOST_KEPT_UNITS: usize = 64;
/// Besides its declarations, a file takes as much memory as so many of them.
const LOAD_OF_A_FILE: usize = 40;
/// Few of a huge file's declarations are unpacked.
const MOST_LOAD_OF_A_FILE: usize = 2000;

/// A declaration with its head read.
pub struct Decl {
    pub entity: Entity,
    pub head: Head,
    pub(super) file: FileId,
    /// Declarations whose parameters are spelled alike have the same value.
    pub(super) spelling: u64,
    pub(super) linkage: OnceCell<Linkage>,
    /// The key of its first declaration, once that is known.
    pub(super) first: OnceCell<(FileId, usize)>,
}

impl Deref for Decl {
    type Target = Entity;

    fn deref(&self) -> &Entity {
        &self.entity
    }
}

impl Decl {
    pub fn is(&self, other: &Decl) -> bool {
        self.key() == other.key()
    }

    pub fn key(&self) -> (FileId, usize) {
        (self.file, self.entity.index)
    }
}

pub struct CatalogFile {
    pub id: FileId,
    pub outline: Arc<Outline>,
    decls: Vec<OnceCell<Rc<Decl>>>,
    pub(super) owners: OnceCell<Owners>,
}

impl CatalogFile {
    pub fn decl(&self, index: usize) -> Rc<Decl> {
        let read = || {
            let entity = Entity { outline: self.outline.clone(), index };
            let head = Head::of(&entity, &entity.dialect().macros);
            Rc::new(Decl {
                spelling: spelling_hash(&head),
                head,
                entity,
                file: self.id,
                linkage: OnceCell::new(),
                first: OnceCell::new(),
            })
        };
        self.decls[index].get_or_init(read).clone()
    }

    /// In source order. Without a scope, in any.
    pub fn named(&self, scope: Option<&str>, name: &str) -> impl Iterator<Item = Rc<Decl>> {
        self.outline
            .named_among(0..usize::MAX, scope, name)
            .map(|at| self.decl(at))
            .filter(|it| !it.has(Flag::Property))
    }

    /// The indexes of the last class of the member's scope before it, and of all up to the next such class. A file
    /// may hold thousands of specialisations of one template.
    pub fn class_around(&self, member: &Entity) -> Range<usize> {
        let (outer, name) = split_scope(member.container());
        let is_class = |at: &usize| self.outline.facts.declarations.brief(*at).kind.is_class();
        let start = self.outline.named_among(0..member.index, Some(outer), name).rfind(is_class);
        let end =
            self.outline.named_among(member.index..usize::MAX, Some(outer), name).find(is_class);
        start.unwrap_or(0)..end.unwrap_or(usize::MAX)
    }

    /// The declarations of its name in the same class braces as `member`, itself included.
    pub fn siblings_of(&self, member: &Entity) -> Vec<Rc<Decl>> {
        let named = self.outline.named_among(
            self.class_around(member),
            Some(member.container()),
            &member.name,
        );
        named.map(|at| self.decl(at)).filter(|it| it.has(Flag::InClass)).collect()
    }
}

pub struct Catalog<'a> {
    pub snapshot: &'a Snapshot<'a>,
    pub(super) include_graph: OnceCell<Arc<IncludeGraph>>,
    /// Used instead of that graph's, where this question has found that one to be out of date.
    pub(super) own_includes: OnceCell<KnownIncludes>,
    /// What this thread has met of that graph, to be had without its locks.
    pub(super) nodes: Memo<FileId, Arc<Node>>,
    pub(super) includers: OnceCell<Option<Arc<Includers>>>,
    pub(super) usings: Memo<FileId, OwnUsings>,
    pub library: Library<'a>,
    /// The macros whose expansions have outgrown their budget.
    pub runaways: RefCell<BTreeSet<String>>,
    pub(super) symbols: SymbolMemos,
    pub(super) instances: InstanceMemos,
    bodies: Memo<(FileId, usize), Option<Arc<Body>>>,
    /// By the name of a macro, those of its definitions that may declare a local.
    pub(super) declaring_texts: Memo<String, Rc<str>>,
    /// By the name of a macro, whether it may paste.
    pub(super) pasters: Memo<String, bool>,
    /// By a name, the scopes that have a type of that name, in the order of their last parts.
    pub(super) scopes_of_types: Memo<String, Rc<[Arc<str>]>>,
    namespaces: Memo<String, Option<Rc<Decl>>>,
    files: Memo<FileId, Option<Rc<CatalogFile>>>,
    load: Cell<usize>,
    /// What the latest translation units have looked up.
    units: Memo<FileId, Rc<Remembered>>,
    postings: Memo<String, Arc<[Posting]>>,
    /// How many declarations of each kind bear a name. One may have a hundred thousand postings.
    kind_counts: Memo<String, Rc<[(Kind, usize)]>>,
    built_on: Memo<String, bool>,
    scope_ids: Memo<String, Option<ScopeId>>,
    /// The first error. Lookups go on as if nothing was found, and the answer is dropped at the end.
    error: RefCell<Option<anyhow::Error>>,
}

impl<'a> Catalog<'a> {
    /// A catalog belongs to one thread. Several may look at one snapshot.
    pub fn ask<T>(
        snapshot: &'a Snapshot<'a>,
        question: impl FnOnce(&Self) -> Result<T>,
    ) -> Result<T> {
        let catalog = Self {
            snapshot,
            include_graph: OnceCell::new(),
            own_includes: OnceCell::new(),
            nodes: Memo::default(),
            includers: OnceCell::new(),
            usings: Memo::default(),
            library: Library::new(snapshot),
            runaways: RefCell::default(),
            symbols: SymbolMemos::default(),
            instances: InstanceMemos::default(),
            bodies: Memo::default(),
            declaring_texts: Memo::default(),
            pasters: Memo::default(),
            scopes_of_types: Memo::default(),
            namespaces: Memo::default(),
            files: Memo::default(),
            load: Cell::new(0),
            units: Memo::default(),
            postings: Memo::default(),
            kind_counts: Memo::default(),
            built_on: Memo::default(),
            scope_ids: Memo::default(),
            error: RefCell::default(),
        };
        let answer = question(&catalog);
        catalog.library.check()?;
        catalog.error.take().map_or(answer, Err)
    }

    pub(super) fn has_failed(&self) -> bool {
        self.error.borrow().is_some()
    }

    pub fn or_note<T: Default>(&self, result: Result<T, impl Into<anyhow::Error>>) -> T {
        result.unwrap_or_else(|error| {
            self.error.borrow_mut().get_or_insert(error.into());
            T::default()
        })
    }

    pub(super) fn file(&self, id: FileId) -> Option<Rc<CatalogFile>> {
        self.files.get(&id, || Some(self.open(self.or_note(self.snapshot.outline_by_id(id))?)))
    }

    fn open(&self, outline: Arc<Outline>) -> Rc<CatalogFile> {
        let count = outline.facts.declarations.indexes().len();
        self.load.update(|load| load + (LOAD_OF_A_FILE + count).min(MOST_LOAD_OF_A_FILE));
        let (id, decls) = (outline.file.id, vec![OnceCell::new(); count]);
        Rc::new(CatalogFile { id, decls, outline, owners: OnceCell::new() })
    }

    /// The size of the files that it has opened, counted in declarations. Its memory grows with that.
    pub fn load(&self) -> usize {
        self.load.get()
    }

    pub fn file_of(&self, outline: &Arc<Outline>) -> Rc<CatalogFile> {
        let id = outline.file.id;
        let new = || self.open(outline.clone());
        let known = self.files.get(&id, || Some(new()));
        known.filter(|file| file.outline.file.hash == outline.file.hash).unwrap_or_else(|| {
            let file = new();
            self.files.set(id, Some(file.clone()));
            self.units.clear();
            file
        })
    }

    pub(super) fn remembered(&self, outline: &Outline) -> Rc<Remembered> {
        self.units.get(&outline.file.id, || {
            self.units.clear_beyond(MOST_KEPT_UNITS);
            Rc::default()
        })
    }

    pub fn decl(&self, entity: &Entity) -> Rc<Decl> {
        self.file_of(&entity.outline).decl(entity.index)
    }

    /// The postings of exactly this spelling, in order of scope.
    pub(super) fn postings(&self, name: &str) -> Arc<[Posting]> {
        self.postings.get(name, || {
            let spellings = self.or_note(self.snapshot.postings(name));
            spellings
                .iter()
                .find(|(spelling, _)| spelling == name)
                .map(|it| it.1.clone())
                .unwrap_or_default()
        })
    }

    pub(super) fn scope_id(&self, scope: &str) -> Option<ScopeId> {
        self.scope_ids.get(scope, || self.or_note(self.snapshot.scope_id(scope)))
    }

    /// Where `name` is declared, and as what, without opening a file. Without a scope, in any.
    /// The kind is absent where it is only known as the scope of something.
    pub(super) fn places(
        &self,
        scope: Option<&str>,
        name: &str,
    ) -> impl Iterator<Item = (FileId, Option<Kind>)> + Clone + use<> {
        let postings = self.postings(name);
        let mut range = 0..postings.len();
        if let (Some(scope), Some(first), Some(last)) = (scope, postings.first(), postings.last()) {
            // Most names have one scope, which a search has most likely read already.
            let id = if first.scope != last.scope {
                self.scope_id(scope)
            } else {
                (*self.or_note(self.snapshot.scope(first.scope)) == *scope).then_some(first.scope)
            };
            range = postings.partition_point(|it| Some(it.scope) < id)
                ..postings.partition_point(|it| Some(it.scope) <= id);
        }
        range.map(move |at| (postings[at].file, postings[at].kind))
    }

    /// The declarations that `accepts` takes, from at most `most_files` files.
    pub fn declared(
        &self,
        scope: Option<&str>,
        name: &str,
        most_files: usize,
        accepts: impl Fn(FileId, Kind) -> bool,
    ) -> Vec<Rc<Decl>> {
        let (mut found, mut opened) = (Vec::new(), foldhash::HashSet::default());
        for (id, kind) in self.places(scope, name) {
            if opened.len() < most_files
                && kind.is_some_and(|kind| accepts(id, kind))
                && opened.insert(id)
                && let Some(file) = self.file(id)
            {
                found.extend(file.named(scope, name).filter(|decl| accepts(id, decl.kind)));
            }
        }
        // The ids of files depend on the history of the index.
        if opened.len() > 1 {
            found.sort_by(
                |a, b| if a.file == b.file { Ordering::Equal } else { a.path().cmp(b.path()) },
            );
        }
        found
    }

    /// Those that declare its name in its scope, as a forward declaration does. Opens no file.
    pub fn files_declaring(&self, entity: &Entity) -> Vec<FileId> {
        let places = self.places(Some(entity.container()), &entity.name);
        places.filter(|it| it.1.is_some()).map(|it| it.0).collect()
    }

    /// The files whose classes declare a method of that name, in rising order.
    pub fn files_with_method(&self, name: &str) -> Vec<FileId> {
        let places = self.places(None, name).filter(|it| it.1.is_some_and(is_method));
        BTreeSet::from_iter(places.map(|it| it.0)).into_iter().collect()
    }

    /// With destructors, and without the definitions that stand outside their class.
    pub fn methods_in(&self, file: FileId, name: &str) -> Vec<Rc<Decl>> {
        let is_member = |it: &Rc<Decl>| {
            (is_method(it.kind) || it.kind.without_body() == Kind::DestructorDeclaration)
                && (it.has(Flag::InClass) || !it.has(Flag::Qualified))
        };
        let named = self.file(file).map(|it| it.named(None, name).filter(is_member).collect());
        named.unwrap_or_default()
    }

    /// Those of the file's macros whose replacement has the word.
    pub fn macros_naming(&self, file: FileId, word: &str) -> Vec<Entity> {
        let Some(file) = self.file(file) else { return Vec::new() };
        let (all, finder) = (&file.outline.facts.declarations, Finder::new(word));
        let macros = file.outline.tagged(|it| it.is_macro);
        macros
            .filter(|it| all.may_spell(it.index, &finder) && has_word(it.replacement(), word))
            .collect()
    }

    pub fn has(&self, name: &str, kind: Kind) -> bool {
        self.count_of(name, |it| it == kind) > 0
    }

    /// How many declarations of that name `accepts` takes. Opens no file.
    pub fn count_of(&self, name: &str, accepts: impl Fn(Kind) -> bool) -> usize {
        let counts = self.kind_counts.get(name, || {
            let mut counts = BTreeMap::new();
            let kinds = self.places(None, name).filter_map(|it| it.1);
            kinds.for_each(|kind| *counts.entry(kind).or_default() += 1);
            counts.into_iter().collect()
        });
        counts.iter().filter(|it| accepts(it.0)).map(|it| it.1).sum()
    }

    pub fn has_method(&self, name: &str) -> bool {
        self.count_of(name, is_method) > 0
    }

    /// Whether any class or alias may be built on that name.
    pub fn is_built_on(&self, name: &str) -> bool {
        let has_rows = |key| !self.or_note(self.snapshot.built_on(key)).is_empty();
        self.built_on.get(name, || has_rows(BaseKey::of(name)) || has_rows(BaseKey::of_local(name)))
    }

    /// One of the places that open the namespace, the same for every question.
    pub fn namespace_named(&self, qualified: &str) -> Option<Rc<Decl>> {
        self.namespaces.get(qualified, || {
            let (scope, name) = split_scope(qualified);
            let openers = self.places(Some(scope), name).filter(|it| it.1 == Some(Kind::Namespace));
            // The ids rise, and those from the last build do so in path order.
            let (built, later): (Vec<_>, Vec<_>) =
                openers.map(|it| it.0).partition(|it| self.snapshot.summary.is_in_order(*it));
            let with_path = |id| Some((self.or_note(self.snapshot.path(id))?, id));
            let earliest = built.into_iter().find_map(with_path);
            let (_, first) = later.into_iter().filter_map(with_path).chain(earliest).min()?;
            self.file(first)?.named(Some(scope), name).find(|it| it.kind == Kind::Namespace)
        })
    }

    /// Whether anything in the project is declared by that name.
    pub fn knows(&self, name: &str) -> bool {
        !self.postings(name).is_empty()
    }

    /// Parses their code in parallel, ahead of its use. Each has its text.
    pub fn prepare_bodies(&self, owners: &[Entity]) {
        let parse = |it: &Entity| body_of(it, code_of(it, it.outline.text()));
        for (owner, body) in owners.iter().zip(owners.par_iter().map(parse).collect::<Vec<_>>()) {
            self.bodies.set(self.decl(owner).key(), Some(body));
        }
    }

    /// Keeps memory flat in a search of thousands of files. A header is likely to be needed again, so only a huge one goes.
    pub fn forget_source(&self, outline: &Outline) {
        self.bodies.clear();
        if has_unit_name(outline.file.path.name()) || outline.text().len() > LONGEST_KEPT_TEXT {
            self.files.remove(&outline.file.id);
            self.units.remove(&outline.file.id);
        }
    }

    pub fn body(&self, decl: &Decl) -> Option<Arc<Body>> {
        self.bodies.get(&decl.key(), || Some(body_of(decl, &self.code(decl)?)))
    }

    /// The text of the declaration's body or value.
    pub(super) fn code(&self, decl: &Decl) -> Option<String> {
        if let Some(made) = decl.made_code() {
            return Some(made.into());
        }
        let range = decl.code?.range();
        let outline = self.or_note(self.snapshot.with_text(&decl.outline))?;
        // Another outline means that the file has just been saved again.
        if !Arc::ptr_eq(&outline, &decl.outline) {
            return None;
        }
        Some(outline.text().get(range)?.into())
    }
}

/// A definition outside its class counts as a function.
pub(super) fn is_method(kind: Kind) -> bool {
    matches!(kind.without_body(), Kind::MethodDeclaration | Kind::OperatorDeclaration)
}
