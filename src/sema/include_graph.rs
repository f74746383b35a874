//! What each file can see through its includes and imports. The closures outlive a question, and are kept until a
//! file comes, goes or changes what it includes.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;

use super::catalog::Catalog;
use crate::base::mutex::locked;
use crate::derive::{FileNames, headers, may_be_guest};
use crate::project::RelativePath;
use crate::snapshot::KnownIncludes;
use crate::store::{FileId, FileSet, PerFile, Resolved, Tag, tag};
use crate::syntax::facts::{ImportKind, Links, UnitKind, Using};

/// A graph that has looked at more files is started afresh. Each takes about 200 bytes.
const MOST_NODES: usize = 100_000;
/// Reading the includes of so many files takes a second or two.
const MOST_OUTDATED: usize = 40_000;
/// So many closures are kept. In a tree of 200,000 files each takes about 40 KB.
const MOST_CLOSURES: usize = 500;
/// A file sees what so many of its hosts do, and their hosts up to so many levels.
pub const MOST_HOSTS: usize = 8;
pub const MOST_HOSTS_ABOVE: usize = 3;
/// One server may answer for several work trees.
const MOST_GRAPHS: usize = 2;

/// The graphs of the last questions, the newest first, each with the state that it holds for.
static KEPT: Mutex<Vec<(u64, Arc<IncludeGraph>)>> = Mutex::new(Vec::new());

#[derive(Default)]
pub struct IncludeGraph {
    known: OnceLock<KnownIncludes>,
    includers: OnceLock<Arc<Includers>>,
    /// Of the files for which the table does not hold.
    nodes: Mutex<HashMap<FileId, Arc<Node>>>,
    usings: Mutex<HashMap<FileId, Arc<Usings>>>,
    closures: Mutex<HashMap<FileId, Arc<Closure>>>,
}

/// For each file, those that include it.
pub struct Includers {
    known: PerFile<FileId>,
    /// Those for which the table does not hold.
    others: HashMap<FileId, Vec<FileId>>,
}

impl Includers {
    pub fn of(&self, file: FileId) -> impl Iterator<Item = FileId> {
        let known = self.known.of(file).unwrap_or_default();
        known.iter().chain(self.others.get(&file).into_iter().flatten()).copied()
    }

    /// The files and those that include one of them, at any distance.
    pub fn all_of(&self, files: &[FileId]) -> FileSet {
        let (mut all, mut pending) = (FileSet::default(), files.to_vec());
        files.iter().for_each(|file| all.insert(*file));
        while let Some(next) = pending.pop() {
            pending.extend(self.of(next).filter(|it| all.add_new(*it)));
        }
        all
    }
}

#[derive(Default)]
pub struct Node {
    edges: Vec<(FileId, Edge)>,
    using_scopes: Vec<Tag>,
}

/// Those of one file, by their scopes. Their lines may be out of date.
type Usings = Vec<(String, Vec<Using>)>;
/// The same for one thread, since counting references to what threads share is slow.
pub type OwnUsings = Rc<[(String, Rc<[Using]>)]>;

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
    /// Those of `files` with a using-declaration or a directive, by the tags of its scope.
    using_scopes: Vec<(Tag, FileId)>,
}

impl Closure {
    pub fn visibility(&self, file: FileId) -> Option<Visibility> {
        self.files.contains(file).then(|| match self.limited.is_empty() {
            true => Visibility::Whole,
            false => self.limited.get(&file).copied().unwrap_or(Visibility::Whole),
        })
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
        let graph = known
            .filter(|it| locked(&it.nodes).len() + locked(&it.usings).len() <= MOST_NODES)
            .unwrap_or_default();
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

    pub fn known_includes(&self) -> &KnownIncludes {
        let shared = &self.graph().known;
        if let Some(known) = self.own_includes.get().or(shared.get()) {
            return known;
        }
        let known = self.or_note(self.snapshot.known_includes());
        if self.may_keep() {
            shared.get_or_init(|| known)
        } else {
            self.own_includes.get_or_init(|| known)
        }
    }

    /// Whether one of the file's own includes means `included`. False also if the table does not know.
    pub(super) fn has_include_of(&self, file: FileId, included: FileId) -> bool {
        self.known_includes().of(file).is_some_and(|it| it.0.contains(&Resolved::to(included)))
    }

    pub(super) fn closure(&self, file: FileId) -> Arc<Closure> {
        if let Some(known) = locked(&self.graph().closures).get(&file) {
            return known.clone();
        }
        let (mut closure, known) = (Closure::default(), self.known_includes());
        let mut pending = vec![(file, Visibility::Whole)];
        let hosts = self.add_surroundings(file, &mut pending, MOST_HOSTS_ABOVE);
        let mut hosts = hosts.into_iter().map(|host| (host, Visibility::Whole, false));
        while let Some((id, visibility, is_followed)) =
            pending.pop().map(|it| (it.0, it.1, true)).or_else(|| hosts.next())
        {
            if closure.visibility(id) >= Some(visibility) {
                continue;
            }
            let mut follow = |file: FileId, edge: Edge| {
                let visibility = visibility.through(edge);
                if is_followed && closure.visibility(file) < Some(visibility) {
                    pending.push((file, visibility));
                }
            };
            let node;
            let using_scopes = if let Some((includes, using_scopes)) = known.of(id) {
                includes.iter().filter_map(|it| it.file()).for_each(|it| follow(it, Edge::Include));
                using_scopes
            } else {
                node = self.node(id);
                node.edges.iter().for_each(|&(file, edge)| follow(file, edge));
                &node.using_scopes
            };
            if visibility < Visibility::Whole {
                closure.limited.insert(id, visibility);
            } else if !closure.limited.is_empty() {
                closure.limited.remove(&id);
            }
            if closure.files.add_new(id) {
                closure.using_scopes.extend(using_scopes.iter().map(|tag| (*tag, id)));
            }
        }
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
        let (Some(path), mut hosts) = (self.or_note(self.snapshot.path(file)), Vec::new()) else {
            return Vec::new();
        };
        pending.extend(self.forced_includes(&path).into_iter().map(|it| (it, Visibility::Whole)));
        if levels == 0 || !may_be_guest(&path, self.or_note(self.snapshot.is_guarded(file))) {
            return hosts;
        }
        for (host, include) in self.library.includes_of_guest(&path).into_iter().take(MOST_HOSTS) {
            let Some((from, links)) = self.linked(host) else { continue };
            let earlier = headers(&links.includes[..include], &[])
                .flat_map(|(target, is_quoted)| self.included_files(&from, target, is_quoted));
            pending.extend(earlier.map(|it| (it.0, Visibility::Whole)));
            hosts
                .extend(self.add_surroundings(host, pending, levels - 1).into_iter().chain([host]));
        }
        hosts
    }

    /// The file, those that give it a place, and all to which any of them gives one.
    pub fn with_hosts_and_guests(&self, file: FileId) -> Vec<FileId> {
        let hosts_of = |guest: FileId| {
            let path = self.or_note(self.snapshot.path(guest));
            let includes = path.map(|it| self.library.includes_of_guest(&it)).unwrap_or_default();
            includes.into_iter().map(|it| it.0).collect()
        };
        let (mut all, mut seen) = (vec![file], BTreeSet::from([file]));
        for step in [&hosts_of as &dyn Fn(FileId) -> Vec<FileId>, &|host| self.guests_of(host)] {
            let mut next = 0;
            while let Some(&from) = all.get(next) {
                all.extend(step(from).into_iter().filter(|it| seen.insert(*it)));
                next += 1;
            }
        }
        all
    }

    /// The files that it includes to give them a place, as it does a file of definitions.
    fn guests_of(&self, host: FileId) -> Vec<FileId> {
        let included = self.node(host).edges.iter().map(|it| it.0).collect::<Vec<_>>();
        let is_guest = |file: &FileId| {
            let path = self.or_note(self.snapshot.path(*file));
            path.is_some_and(|it| self.library.includes_of_guest(&it).iter().any(|it| it.0 == host))
        };
        included.into_iter().filter(is_guest).collect()
    }

    fn linked(&self, id: FileId) -> Option<(RelativePath, Links)> {
        Some((self.or_note(self.snapshot.path(id))?, self.or_note(self.snapshot.links(id))?))
    }

    /// Works it out once for all the threads and questions that share the graph.
    fn shared<T: Default>(
        &self,
        kept: &Mutex<HashMap<FileId, Arc<T>>>,
        id: FileId,
        of: impl FnOnce(&RelativePath, Links) -> T,
    ) -> Arc<T> {
        if let Some(known) = locked(kept).get(&id) {
            return known.clone();
        }
        let value =
            Arc::new(self.linked(id).map(|(path, links)| of(&path, links)).unwrap_or_default());
        if self.may_keep() {
            locked(kept).insert(id, value.clone());
        }
        value
    }

    fn node(&self, id: FileId) -> Arc<Node> {
        self.nodes.get(&id, || {
            self.shared(&self.graph().nodes, id, |path, links| {
                let scopes = links.usings.iter().map(|it| tag(&links.scopes[it.scope as usize]));
                Node {
                    edges: self.edges(path, &links),
                    using_scopes: BTreeSet::from_iter(scopes).into_iter().collect(),
                }
            })
        })
    }

    /// The using-declarations and directives that the files of a closure have in a scope.
    pub(super) fn usings_in(&self, closure: &Closure, scope: &str) -> Vec<Rc<[Using]>> {
        let by_scope = |_: &RelativePath, mut links: Links| -> Usings {
            links.usings.sort_by_key(|it| it.scope);
            let runs = links.usings.chunk_by(|a, b| a.scope == b.scope);
            runs.map(|run| (links.scopes[run[0].scope as usize].clone(), run.into())).collect()
        };
        let (own, mut found) = (tag(scope), Vec::new());
        for (_, file) in closure.using_scopes.iter().filter(|it| it.0 == own) {
            let all = self.usings.get(file, || {
                let shared = self.shared(&self.graph().usings, *file, by_scope);
                shared.iter().map(|(scope, usings)| (scope.clone(), usings[..].into())).collect()
            });
            found.extend(all.iter().filter(|it| it.0 == scope).map(|it| it.1.clone()));
        }
        found
    }

    /// Nothing if the table is outdated for too many files.
    pub fn includers(&self) -> Option<Arc<Includers>> {
        let invert = || {
            let (known, mut others) = (self.known_includes(), HashMap::<_, Vec<_>>::default());
            if known.outdated.iter().count() > MOST_OUTDATED {
                return None;
            }
            let mut inverted = PerFile::default();
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| inverted = known.inverted());
                for from in known.outdated.iter() {
                    let node = self.node(from);
                    let included = node.edges.iter().filter(|it| it.1 == Edge::Include);
                    included.for_each(|(to, _)| others.entry(*to).or_default().push(from));
                }
            });
            let includers = Arc::new(Includers { known: inverted, others });
            Some(if self.may_keep() {
                self.graph().includers.get_or_init(|| includers).clone()
            } else {
                includers
            })
        };
        self.includers.get_or_init(|| self.graph().includers.get().cloned().or_else(invert)).clone()
    }

    fn edges(&self, path: &RelativePath, links: &Links) -> Vec<(FileId, Edge)> {
        let mut edges = Vec::new();
        for (target, is_quoted) in headers(&links.includes, &links.module.imports) {
            let files = self.included_files(path, target, is_quoted);
            edges.extend(files.iter().map(|(id, _)| (*id, Edge::Include)));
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
