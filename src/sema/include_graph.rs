//! What each file can see through its includes and imports. The closures outlive a question, and are kept until a
//! file comes, goes or changes what it includes.

use std::rc::Rc;
use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use super::catalog::Catalog;
use crate::base::mutex::locked;
use crate::derive::{FileNames, headers, may_be_guest};
use crate::project::RelativePath;
use crate::store::{FileId, FileSet, Tag, tag};
use crate::syntax::facts::{ImportKind, Links, UnitKind, Using};

/// A graph with more files is started afresh. Each takes about 200 bytes.
const MOST_NODES: usize = 100_000;
/// So many closures are kept. In a tree of 200,000 files each takes about 40 KB.
const MOST_CLOSURES: usize = 500;
/// A file sees what so many of its hosts do, and their hosts up to so many levels.
const MOST_HOSTS: usize = 8;
const MOST_HOSTS_ABOVE: usize = 3;
/// One server may answer for several work trees.
const MOST_GRAPHS: usize = 2;

/// The graphs of the last questions, the newest first, each with the state that it holds for.
static KEPT: Mutex<Vec<(u64, Arc<IncludeGraph>)>> = Mutex::new(Vec::new());

#[derive(Default)]
pub struct IncludeGraph {
    nodes: Mutex<HashMap<FileId, Arc<Node>>>,
    closures: Mutex<HashMap<FileId, Arc<Closure>>>,
}

#[derive(Default)]
struct Node {
    edges: Vec<(FileId, Edge)>,
    usings: Vec<Arc<ScopeUsings>>,
}

pub struct SharedNode(Arc<Node>);

/// Those of one file in one scope. Their lines may be out of date.
struct ScopeUsings {
    scope: String,
    tag: Tag,
    usings: Vec<Using>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Edge {
    Include,
    /// To another unit of the same module.
    Sibling {
        is_exported: bool,
    },
    Import {
        is_exported: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visibility {
    /// The file's types can be reached through other declarations, but not named.
    Indirect,
    Exports,
    Whole,
}

/// All that one file includes and imports, at any distance, itself included.
#[derive(Default)]
pub struct Closure {
    files: FileSet,
    /// Those of `files` that are not wholly visible, which only modules bring about.
    limited: HashMap<FileId, Visibility>,
    /// The using-declarations and directives of those files, by the tags of their scopes.
    usings: Vec<(Tag, Arc<ScopeUsings>)>,
}

impl Closure {
    pub fn visibility(&self, file: FileId) -> Option<Visibility> {
        self.files
            .contains(file)
            .then(|| self.limited.get(&file).copied().unwrap_or(Visibility::Whole))
    }

    pub fn usings(&self, scope: &str) -> impl Iterator<Item = &Using> {
        let own = tag(scope);
        let later = &self.usings[self.usings.partition_point(|it| it.0 < own)..];
        let in_scope: Vec<_> =
            later.iter().take_while(|it| it.0 == own).filter(|it| it.1.scope == scope).collect();
        in_scope.into_iter().flat_map(|it| &it.1.usings)
    }
}

impl Visibility {
    fn through(self, edge: Edge) -> Self {
        match (self, edge) {
            (Self::Whole, Edge::Include | Edge::Sibling { .. }) => Self::Whole,
            (Self::Whole, Edge::Import { .. }) => Self::Exports,
            (_, Edge::Import { is_exported: true } | Edge::Sibling { is_exported: true }) => self,
            _ => Self::Indirect,
        }
    }
}

impl IncludeGraph {
    fn kept_for(state: u64) -> Arc<Self> {
        let mut kept = locked(&KEPT);
        let known = kept.iter().position(|(known, _)| *known == state).map(|at| kept.remove(at).1);
        let graph = known.filter(|it| locked(&it.nodes).len() <= MOST_NODES).unwrap_or_default();
        kept.truncate(MOST_GRAPHS - 1);
        kept.insert(0, (state, graph.clone()));
        graph
    }
}

impl Catalog<'_> {
    fn graph(&self) -> &IncludeGraph {
        self.include_graph.get_or_init(|| {
            self.or_note(self.snapshot.include_state())
                .map(IncludeGraph::kept_for)
                .unwrap_or_default()
        })
    }

    /// What was worked out after an error, or after a file proved to have other includes, must not reach later questions.
    fn may_keep(&self) -> bool {
        let is_shared = self.include_graph.get().is_some_and(|graph| Arc::strong_count(graph) > 1);
        !(self.has_failed() || is_shared && self.snapshot.changes_links())
    }

    pub(super) fn closure(&self, file: FileId) -> Arc<Closure> {
        if let Some(known) = locked(&self.graph().closures).get(&file) {
            return known.clone();
        }
        let mut closure = Closure::default();
        let mut pending = vec![(file, Visibility::Whole)];
        let hosts = self.add_surroundings(file, &mut pending, MOST_HOSTS_ABOVE);
        let mut hosts = hosts.into_iter().map(|host| (host, Visibility::Whole, false));
        while let Some((id, visibility, is_followed)) =
            pending.pop().map(|it| (it.0, it.1, true)).or_else(|| hosts.next())
        {
            if closure.visibility(id) >= Some(visibility) {
                continue;
            }
            let node = &self.node(id).0;
            let edges = node
                .edges
                .iter()
                .filter(|_| is_followed)
                .map(|&(file, edge)| (file, visibility.through(edge)));
            pending.extend(
                edges.filter(|&(file, visibility)| closure.visibility(file) < Some(visibility)),
            );
            if visibility < Visibility::Whole {
                closure.limited.insert(id, visibility);
            } else if !closure.limited.is_empty() {
                closure.limited.remove(&id);
            }
            if closure.files.add_new(id) {
                closure.usings.extend(node.usings.iter().map(|it| (it.tag, it.clone())));
            }
        }
        closure.usings.sort_by_key(|it| it.0);
        let closure = Arc::new(closure);
        if self.may_keep() {
            let mut closures = locked(&self.graph().closures);
            if closures.len() >= MOST_CLOSURES {
                closures.clear();
            }
            closures.insert(file, closure.clone());
        }
        closure
    }

    /// Adds what comes before the file's first line: forced includes, and what precedes it in a file that gives it a
    /// place, as in a unity build. Returns those files.
    fn add_surroundings(
        &self,
        file: FileId,
        pending: &mut Vec<(FileId, Visibility)>,
        levels: usize,
    ) -> Vec<FileId> {
        let linked = |id| {
            Some((self.or_note(self.snapshot.path(id))?, self.or_note(self.snapshot.links(id))?))
        };
        let (Some((path, links)), mut hosts) = (linked(file), Vec::new()) else {
            return Vec::new();
        };
        pending.extend(self.forced_includes(&path).into_iter().map(|it| (it, Visibility::Whole)));
        if levels == 0 || !may_be_guest(&path, links.is_guarded) {
            return hosts;
        }
        for (host, include) in self.library.includes_of_guest(&path).into_iter().take(MOST_HOSTS) {
            let Some((from, links)) = linked(host) else { continue };
            let earlier = headers(&links.includes[..include], &[])
                .flat_map(|(target, is_quoted)| self.included_files(&from, target, is_quoted));
            pending.extend(earlier.map(|it| (it.0, Visibility::Whole)));
            hosts
                .extend(self.add_surroundings(host, pending, levels - 1).into_iter().chain([host]));
        }
        hosts
    }

    /// Counting references to what threads share is slow, so each thread counts its own.
    fn node(&self, id: FileId) -> Rc<SharedNode> {
        let known = self.nodes.borrow().get(&id).cloned();
        known.unwrap_or_else(|| {
            let node = Rc::new(SharedNode(self.shared_node(id)));
            self.nodes.borrow_mut().insert(id, node.clone());
            node
        })
    }

    fn shared_node(&self, id: FileId) -> Arc<Node> {
        if let Some(known) = locked(&self.graph().nodes).get(&id) {
            return known.clone();
        }
        let known = self.paths.borrow_mut().remove(&id);
        let Some(path) = known.or_else(|| self.or_note(self.snapshot.path(id))) else {
            return Arc::default();
        };
        let Some(links) = self.or_note(self.snapshot.links(id)) else { return Arc::default() };
        let edges = self.edges(&path, &links);
        let mut usings = links.usings;
        usings.sort_by_key(|it| it.scope);
        let of_scope = |usings: &[Using]| {
            let scope = links.scopes[usings[0].scope as usize].clone();
            Arc::new(ScopeUsings { tag: tag(&scope), scope, usings: usings.to_vec() })
        };
        let node = Arc::new(Node {
            edges,
            usings: usings.chunk_by(|a, b| a.scope == b.scope).map(of_scope).collect(),
        });
        if self.may_keep() {
            locked(&self.graph().nodes).insert(id, node.clone());
        }
        node
    }

    fn edges(&self, path: &RelativePath, links: &Links) -> Vec<(FileId, Edge)> {
        let mut edges = Vec::new();
        for (target, is_quoted) in headers(&links.includes, &links.module.imports) {
            let files = self.included_files(path, target, is_quoted);
            edges.extend(files.iter().map(|(id, _)| (*id, Edge::Include)));
            self.paths.borrow_mut().extend(files);
        }
        let mut add_module = |name: &str, edge: Edge| {
            let units = self.or_note(self.snapshot.units_of(name)).into_iter();
            edges.extend(
                units
                    .filter(|it| it.unit_kind != UnitKind::ModuleImplementation)
                    .map(|it| (it.id, edge)),
            );
        };
        for import in &links.module.imports {
            let (name, is_exported) = (&import.resolved, import.exported);
            match import.kind {
                ImportKind::Partition => add_module(name, Edge::Sibling { is_exported }),
                ImportKind::Module => add_module(name, Edge::Import { is_exported }),
                ImportKind::HeaderUnit | ImportKind::Std => {}
            }
        }
        if let (Some(module), UnitKind::ModuleImplementation) =
            (&links.module.declaration, links.module.unit_kind())
        {
            add_module(&module.name, Edge::Sibling { is_exported: false });
        }
        edges
    }
}
