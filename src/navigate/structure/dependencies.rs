//! What a file or a module depends on, and what depends on it, to any depth.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use crate::derive::headers;
use crate::navigate::{Outline, View, Window};
use crate::project::RelativePath;
use crate::sema::Catalog;
use crate::store::{FileId, FileSet};
use crate::syntax::facts::{ImportKind, Lines, Links, UnitKind};

/// One question reads the includes of this many files, which comes to a second or two.
const MOST_READ: usize = 40_000;
/// So many includers are checked against the disk, the nearest first.
const MOST_CHECKED: usize = 2000;
const ALL: Window = Window { offset: 0, limit: MOST_READ };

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
    /// By distance, and then in order. Each comes once, with whether it is reached by an `export import`.
    pub levels: Vec<Vec<(Dependency, bool)>>,
    pub is_complete: bool,
}

impl View<'_> {
    pub fn dependencies(
        &self,
        start: &Dependency,
        direction: Direction,
        depth: u32,
    ) -> Result<Dependencies> {
        Catalog::ask(self, |catalog| match direction {
            Direction::Needs => self.all_needed(catalog, start, depth as usize),
            Direction::NeededBy => self.all_needing(catalog, start, depth as usize),
        })
    }

    /// What the include or import on a line of the file brings in.
    pub fn needed_at(&self, file: &Outline, line: u32) -> Result<Vec<Dependency>> {
        let mut links = file.facts.links();
        links.includes.retain(|it| it.line == line);
        links.module.imports.retain(|it| it.lines.contains(Lines::new(line, line)));
        links.module.declaration = None;
        let found = Catalog::ask(self, |catalog| self.linked(catalog, &file.file.path, &links))?;
        Ok(found.into_iter().map(|it| it.0).collect())
    }

    fn all_needed(
        &self,
        catalog: &Catalog,
        start: &Dependency,
        depth: usize,
    ) -> Result<Dependencies> {
        let mut closure = Dependencies { levels: Vec::new(), is_complete: true };
        let (mut seen, mut frontier) = (BTreeSet::from([start.clone()]), vec![start.clone()]);
        while closure.levels.len() < depth && !frontier.is_empty() && closure.is_complete {
            let mut level = BTreeMap::new();
            for from in &frontier {
                crate::base::cancel::check()?;
                for (it, is_exported) in
                    self.needs(catalog, from)?.into_iter().filter(|it| !seen.contains(&it.0))
                {
                    *level.entry(it).or_default() |= is_exported;
                }
            }
            frontier = level.keys().cloned().collect();
            seen.extend(frontier.iter().cloned());
            closure.levels.extend((!level.is_empty()).then(|| level.into_iter().collect()));
            closure.is_complete = seen.len() <= MOST_READ || closure.levels.len() == depth;
        }
        Ok(closure)
    }

    fn needs(&self, catalog: &Catalog, from: &Dependency) -> Result<Vec<(Dependency, bool)>> {
        let paths = match from {
            Dependency::File(path) => vec![path.clone()],
            Dependency::Module(name) => {
                self.module_files(name, ALL)?.items.into_iter().map(|it| it.path).collect()
            }
            Dependency::Outside(_) => Vec::new(),
        };
        let mut found = Vec::new();
        for path in &paths {
            if let Some(outline) = self.outline_at(path)? {
                found.extend(self.linked(catalog, path, &outline.facts.links())?);
            }
        }
        Ok(found)
    }

    fn linked(
        &self,
        catalog: &Catalog,
        path: &RelativePath,
        links: &Links,
    ) -> Result<Vec<(Dependency, bool)>> {
        let mut found = Vec::new();
        for (header, is_quoted) in headers(&links.includes, &links.module.imports) {
            let files = catalog.included_paths(path, header, is_quoted);
            found.extend(files.is_empty().then(|| (Dependency::Outside(header.into()), false)));
            found.extend(files.into_iter().map(|path| (Dependency::File(path), false)));
        }
        let imports = links.module.imports.iter().filter(|it| it.kind != ImportKind::HeaderUnit);
        let own = links
            .module
            .declaration
            .iter()
            .filter(|_| links.module.unit_kind() == UnitKind::ModuleImplementation);
        for (name, is_exported) in
            imports.map(|it| (&it.resolved, it.exported)).chain(own.map(|it| (&it.name, false)))
        {
            let is_known = self.is_module(name)?;
            found.push((
                if is_known {
                    Dependency::Module(name.clone())
                } else {
                    Dependency::Outside(name.clone())
                },
                is_exported,
            ));
        }
        Ok(found)
    }

    /// Files go by their ids until the end, since most of a large project includes its basic headers.
    fn all_needing(
        &self,
        catalog: &Catalog,
        start: &Dependency,
        depth: usize,
    ) -> Result<Dependencies> {
        let Some(includers) = catalog.includers() else {
            return Ok(Dependencies { levels: Vec::new(), is_complete: false });
        };
        let (mut files, mut modules) = match start {
            Dependency::File(path) => (Vec::from_iter(self.id_at(path)?), Vec::new()),
            Dependency::Module(name) | Dependency::Outside(name) => {
                (Vec::new(), vec![name.clone()])
            }
        };
        let (mut seen, mut seen_modules) =
            (FileSet::default(), BTreeSet::from_iter(modules.clone()));
        files.iter().for_each(|file| seen.insert(*file));
        let units: HashSet<FileId> = self.module_units()?.into_iter().map(|it| it.0).collect();
        let (mut levels, mut distances) = (Vec::<Vec<_>>::new(), HashMap::default());
        while levels.len() < depth && files.len() + modules.len() > 0 {
            crate::base::cancel::check()?;
            for file in files.iter().filter(|it| units.contains(it)) {
                let unit = self
                    .outline_by_id(*file)?
                    .filter(|it| it.file.unit_kind != UnitKind::ModuleImplementation);
                modules.extend(unit.and_then(|it| it.file.module.clone()));
            }
            files = files
                .into_iter()
                .flat_map(|it| includers.of(it))
                .filter(|it| seen.add_new(*it))
                .collect();
            let mut importers: BTreeMap<String, bool> = BTreeMap::new();
            for module in &modules {
                for row in self.module_importers(module, ALL)?.items {
                    match row.importer {
                        Some(name) if seen_modules.contains(&name) => {}
                        Some(name) => *importers.entry(name).or_default() |= row.is_exported,
                        None => files.extend(self.id_at(&row.path)?.filter(|it| seen.add_new(*it))),
                    }
                }
            }
            modules = importers.keys().cloned().collect();
            seen_modules.extend(modules.iter().cloned());
            distances.extend(files.iter().map(|file| (*file, levels.len())));
            levels.push(
                importers.into_iter().map(|(name, it)| (Dependency::Module(name), it)).collect(),
            );
        }
        let mut found =
            self.with_paths(&Vec::from_iter(seen.iter().filter(|it| distances.contains_key(it))))?;
        found.sort_by(|a, b| a.1.cmp(&b.1));
        found.into_iter().for_each(|(file, path)| {
            levels[distances[&file]].push((Dependency::File(path), false))
        });
        levels.retain(|level| !level.is_empty());
        for (dependency, _) in levels.iter().flatten().take(MOST_CHECKED) {
            if let Dependency::File(path) = dependency {
                // If it has changed, the question is asked again.
                self.discovers_change(path)?;
            }
        }
        Ok(Dependencies { levels, is_complete: true })
    }
}
