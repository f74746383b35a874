//! From the changes that were noted to the files that must be derived again.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use foldhash::HashSet;

use super::hosts::may_be_guest;
use super::includes::FileNames;
use super::library::Library;
use super::ranking::SETTINGS;
use super::sight::word_for_sight_of;
use crate::project::RelativePath;
use crate::store::{FileId, Stale};
use crate::syntax::facts::Include;
use crate::syntax::has_unit_name;
use crate::syntax::text::buckets::{Case, as_consulted, required_words};

/// The includes of one file that may now lead elsewhere.
#[derive(Default)]
struct Moved {
    /// In lower case, the names of the files that they give.
    names: BTreeSet<String>,
    /// What files of those names included before they went.
    beyond: BTreeSet<String>,
}

struct Search<'a> {
    library: &'a Library<'a>,
    files: BTreeSet<FileId>,
    moved: BTreeMap<FileId, Moved>,
}

/// In path order. A superset, since the word filter may say "maybe".
pub fn affected(library: &Library, changes: &BTreeSet<Stale>) -> Result<Vec<RelativePath>> {
    let mut search = Search { library, files: BTreeSet::new(), moved: BTreeMap::new() };
    for change in changes.iter().take_while(|_| !library.is_exhausted()) {
        crate::base::cancel::check()?;
        search.note(change)?;
    }
    search.add_changes_of_sight()?;
    // What a host declares gives its guests their scope.
    let (mut pending, mut paths): (Vec<FileId>, _) =
        (search.files.iter().copied().collect(), Vec::new());
    while let Some(file) = pending.pop() {
        let Some(path) = library.path_to_read(file) else { continue };
        paths.push(path);
        for include in library
            .sources
            .links(file)?
            .iter()
            .flat_map(|it| &it.includes)
            .filter(|it| it.is_placed)
        {
            pending.extend(
                search
                    .guests(include.file_name())?
                    .into_iter()
                    .filter(|it| search.files.insert(*it)),
            );
        }
    }
    paths.sort();
    library.check().map(|()| paths)
}

impl Search<'_> {
    fn note(&mut self, change: &Stale) -> Result<()> {
        match change {
            Stale::File(path) => self.files.extend(self.id_of(path)),
            Stale::Macro(name) => self.add_consulters(name)?,
            Stale::Settings => self.add_consulters(SETTINGS)?,
            Stale::Guests(name) => self.files.extend(self.guests(name)?),
            Stale::Includes { path, names } => {
                if let Some(file) = self.id_of(path) {
                    self.moved.entry(file).or_default().names.extend(names.iter().cloned());
                }
            }
            Stale::FileName { name, includes } => {
                if !self.library.sources.hosts(name)?.is_empty() {
                    self.files.extend(self.guests(name)?);
                }
                if self.library.settings().forces(name) {
                    self.add_consulters(SETTINGS)?;
                }
                let sighted = self.consulters(SETTINGS)?;
                for file in self.includers_of_name(name)? {
                    self.files.extend(sighted.binary_search(&file).is_ok().then_some(file));
                    let moved = self.moved.entry(file).or_default();
                    moved.names.insert(name.clone());
                    moved.beyond.extend(includes.iter().cloned());
                }
            }
        }
        Ok(())
    }

    fn id_of(&self, path: &RelativePath) -> Option<FileId> {
        self.library.files_named(path.name()).iter().find(|it| it.1 == *path).map(|it| it.0)
    }

    fn consulters(&self, word: &str) -> Result<Vec<FileId>> {
        self.library.count_read();
        Ok(self.library.sources.files_with_words(&as_consulted(word))?.unwrap_or_default())
    }

    fn add_consulters(&mut self, word: &str) -> Result<()> {
        self.files.extend(self.consulters(word)?);
        Ok(())
    }

    fn guests(&self, name: &str) -> Result<Vec<FileId>> {
        let mut guests = Vec::new();
        for (file, path) in self.library.files_named(name).iter() {
            self.library.count_read();
            guests.extend(
                self.library
                    .sources
                    .links(*file)?
                    .filter(|it| may_be_guest(path, it.is_guarded))
                    .map(|_| *file),
            );
        }
        Ok(guests)
    }

    fn includers_of_name(&self, name: &str) -> Result<Vec<FileId>> {
        let sources = self.library.sources;
        let candidates = match has_unit_name(name) {
            true => sources.hosts(name)?,
            false => sources
                .files_with_words(&required_words(name, true, Case::Any))?
                .unwrap_or_default(),
        };
        let mut found = Vec::new();
        for file in candidates.into_iter().filter(|it| self.library.path_to_read(*it).is_some()) {
            let names_it = |it: &Include| it.file_name().eq_ignore_ascii_case(name);
            found.extend(
                sources.links(file)?.filter(|it| it.includes.iter().any(names_it)).map(|_| file),
            );
        }
        Ok(found)
    }

    /// A file comes into sight or leaves it only if a moved include leads to it, and no other include of that file does.
    fn add_changes_of_sight(&mut self) -> Result<()> {
        let library = self.library;
        let mut steady = BTreeMap::new();
        let mut with_includers = Vec::new();
        for (&file, moved) in &self.moved {
            let (Some(path), Some(links)) =
                (library.path_to_read(file), library.sources.links(file)?)
            else {
                continue;
            };
            let others = links
                .includes
                .iter()
                .filter(|it| !moved.names.contains(&it.file_name().to_ascii_lowercase()));
            steady.insert(file, library.included_by(&path, others));
            if !has_unit_name(path.name()) || !library.sources.hosts(path.name())?.is_empty() {
                with_includers.push((file, moved));
            }
        }
        let mut changed = HashSet::default();
        for (file, moved) in with_includers {
            let kept = closure(vec![file], |it| {
                steady.get(&it).cloned().unwrap_or_else(|| library.edges(it).to_vec())
            });
            let named = moved
                .names
                .iter()
                .chain(&moved.beyond)
                .flat_map(|name| library.files_named(name).to_vec());
            let reached = closure(named.map(|it| it.0).collect(), |it| library.edges(it).to_vec());
            changed.extend(reached.difference(&kept).copied());
        }
        for path in changed.into_iter().filter_map(|file| library.path_to_read(file)) {
            self.add_consulters(&word_for_sight_of(&path))?;
        }
        Ok(())
    }
}

fn closure(mut pending: Vec<FileId>, edges: impl Fn(FileId) -> Vec<FileId>) -> HashSet<FileId> {
    let mut all = HashSet::default();
    while let Some(file) = pending.pop() {
        if all.insert(file) {
            pending.extend(edges(file));
        }
    }
    all
}
