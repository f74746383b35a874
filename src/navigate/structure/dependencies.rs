//! What a file or a module depends on, and what depends on it, to any depth.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use anyhow::Result;

use crate::base::memo::Memo;
use crate::derive::{FileNames, headers};
use crate::navigate::{View, Window};
use crate::project::RelativePath;
use crate::sema::Catalog;
use crate::store::FileId;
use crate::syntax::facts::{ImportKind, Links, UnitKind};
use crate::syntax::text::buckets::{Case, required_words};

/// One question reads the includes of this many files, and lists this many. Each comes to a second or two.
const MOST_READ: usize = 40_000;
const MOST_LISTED: usize = 10_000;
/// A header may have a name that many files spell and few include.
const MOST_READ_FOR_EACH: usize = 20;
const ALL: Window = Window { offset: 0, limit: MOST_LISTED };

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dependency {
    Module(String),
    File(RelativePath),
    /// As written; nothing in the project fits it.
    Outside(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Needs,
    NeededBy,
}

pub struct Dependencies {
    /// By distance. Each comes once, with whether it is reached by an `export import`.
    pub levels: Vec<BTreeMap<Dependency, bool>>,
    pub is_complete: bool,
}

struct Walker<'a> {
    view: &'a View<'a>,
    catalog: &'a Catalog<'a>,
    search: IncluderSearch<'a>,
}

struct IncluderSearch<'a> {
    catalog: &'a Catalog<'a>,
    links: Memo<FileId, Option<Rc<(RelativePath, Links)>>>,
    read: std::cell::Cell<usize>,
}

/// The header and the files that include it at any distance, unless they are more than `most` or one is a module's.
pub fn includers_of(
    catalog: &Catalog,
    header: &RelativePath,
    most: usize,
) -> Result<Option<BTreeSet<RelativePath>>> {
    let search = IncluderSearch { catalog, links: Memo::default(), read: 0.into() };
    let (mut all, mut pending) = (BTreeSet::from([header.clone()]), vec![header.clone()]);
    while let Some(next) = pending.pop() {
        crate::base::cancel::check()?;
        pending
            .extend(search.includers(&next)?.into_iter().filter(|path| all.insert(path.clone())));
        let is_module =
            catalog.snapshot.outline_at(&next)?.is_some_and(|it| it.file.module.is_some());
        if is_module || all.len() > most || search.read.get() > MOST_READ_FOR_EACH * most {
            return Ok(None);
        }
    }
    Ok(Some(all))
}

impl View<'_> {
    pub fn dependencies(
        &self,
        start: &Dependency,
        direction: Direction,
        depth: u32,
    ) -> Result<Dependencies> {
        Catalog::ask(self, |catalog| {
            let search = IncluderSearch { catalog, links: Memo::default(), read: 0.into() };
            let walker = Walker { view: self, catalog, search };
            let mut closure = Dependencies { levels: Vec::new(), is_complete: true };
            let (mut seen, mut frontier) = (BTreeSet::from([start.clone()]), vec![start.clone()]);
            while closure.levels.len() < depth as usize && !frontier.is_empty() {
                let mut level = BTreeMap::new();
                for from in &frontier {
                    crate::base::cancel::check()?;
                    closure.is_complete &= seen.len() + level.len() < MOST_LISTED;
                    let next = match direction {
                        _ if !closure.is_complete => break,
                        Direction::Needs => walker.needs(from)?,
                        Direction::NeededBy => walker.needed_by(from)?,
                    };
                    closure.is_complete &=
                        walker.search.read.get() <= MOST_READ && next.len() < MOST_LISTED;
                    for (it, is_exported) in next.into_iter().filter(|(it, _)| !seen.contains(it)) {
                        *level.entry(it).or_default() |= is_exported;
                    }
                }
                frontier = level.keys().cloned().collect();
                seen.extend(frontier.iter().cloned());
                closure.levels.extend((!level.is_empty()).then_some(level));
            }
            Ok(closure)
        })
    }
}

impl Walker<'_> {
    fn needs(&self, from: &Dependency) -> Result<Vec<(Dependency, bool)>> {
        let view = self.view;
        let paths = match from {
            Dependency::File(path) => vec![path.clone()],
            Dependency::Module(name) => {
                view.module_files(name, ALL)?.items.into_iter().map(|it| it.path).collect()
            }
            Dependency::Outside(_) => Vec::new(),
        };
        let mut found = Vec::new();
        for path in &paths {
            let Some(links) = view.outline_at(path)?.map(|outline| outline.facts.links()) else {
                continue;
            };
            for (header, is_quoted) in headers(&links.includes, &links.module.imports) {
                let files = self.catalog.included_paths(path, header, is_quoted);
                found.extend(files.is_empty().then(|| (Dependency::Outside(header.into()), false)));
                found.extend(files.into_iter().map(|path| (Dependency::File(path), false)));
            }
            let imports =
                links.module.imports.iter().filter(|it| it.kind != ImportKind::HeaderUnit);
            let own = links
                .module
                .declaration
                .iter()
                .filter(|_| links.module.unit_kind() == UnitKind::ModuleImplementation);
            for (name, is_exported) in
                imports.map(|it| (&it.resolved, it.exported)).chain(own.map(|it| (&it.name, false)))
            {
                let is_known = view.is_module(name)?;
                found.push((
                    if is_known {
                        Dependency::Module(name.clone())
                    } else {
                        Dependency::Outside(name.clone())
                    },
                    is_exported,
                ));
            }
        }
        Ok(found)
    }

    fn needed_by(&self, target: &Dependency) -> Result<Vec<(Dependency, bool)>> {
        let view = self.view;
        let (mut found, module) = match target {
            Dependency::File(path) => {
                let file = view
                    .outline_at(path)?
                    .filter(|it| it.file.unit_kind != UnitKind::ModuleImplementation);
                (
                    self.search
                        .includers(path)?
                        .into_iter()
                        .map(|it| (Dependency::File(it), false))
                        .collect(),
                    file.and_then(|it| it.file.module.clone()),
                )
            }
            Dependency::Module(name) | Dependency::Outside(name) => {
                (Vec::new(), Some(name.clone()))
            }
        };
        for row in module
            .map(|name| view.module_importers(&name, ALL))
            .transpose()?
            .into_iter()
            .flat_map(|it| it.items)
        {
            found.push((
                row.importer.map_or(Dependency::File(row.path), Dependency::Module),
                row.is_exported,
            ));
        }
        Ok(found)
    }
}

impl IncluderSearch<'_> {
    /// The word filter knows which files spell the header's name.
    fn includers(&self, header: &RelativePath) -> Result<Vec<RelativePath>> {
        let (view, mut candidates) = (self.catalog.snapshot, BTreeSet::new());
        let names = view.names_of(header)?;
        for name in &names {
            let stem = name.rsplit_once('.').map_or(*name, |(stem, _)| stem);
            match view.files_with_words(&required_words(stem, true, Case::Any))? {
                Some(files) => candidates.extend(files),
                None => candidates.extend(view.files_where(|_| true)?.into_iter().map(|it| it.0)),
            }
        }
        let includes_it = |path: &RelativePath, links: &Links| {
            let is_namesake = |target: &str| {
                let last = target.rsplit(['/', '\\']).next().unwrap_or_default();
                names.iter().any(|name| last.eq_ignore_ascii_case(name))
            };
            headers(&links.includes, &links.module.imports)
                .filter(|(target, _)| is_namesake(target))
                .any(|(target, is_quoted)| {
                    self.catalog
                        .included_files(path, target, is_quoted)
                        .iter()
                        .any(|(_, it)| it == header)
                })
        };
        let mut found = Vec::new();
        for file in candidates.into_iter().filter_map(|id| self.links_of(id)) {
            let (path, links) = &*file;
            if includes_it(path, links) {
                // If it has changed, the question is asked again.
                view.discovers_change(path)?;
                found.push(path.clone());
            }
        }
        Ok(found)
    }

    fn links_of(&self, id: FileId) -> Option<Rc<(RelativePath, Links)>> {
        self.links.get(&id, || {
            self.read.update(|read| read + 1);
            if self.read.get() > MOST_READ {
                return None;
            }
            let path = self.catalog.or_note(self.catalog.snapshot.path(id))?;
            Some(Rc::new((path, self.catalog.or_note(self.catalog.snapshot.links(id))?)))
        })
    }
}
