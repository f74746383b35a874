//! Whether one file includes another, at any distance. Includes are followed only as far as a question needs.

use std::cell::{LazyCell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use super::includes::FileNames;
use super::library::Library;
use crate::project::RelativePath;
use crate::store::{FileId, FileSet};
use crate::syntax::facts::{Facts, Include, IncludeKind};

/// The word that a derivation consults when it asks whether that file is in sight.
pub(super) fn word_for_sight_of(path: &RelativePath) -> String {
    format!("sees_{:x}", xxhash_rust::xxh3::xxh3_64(path.as_str().as_bytes()))
}

pub struct Sight<'a, F> {
    library: &'a Library<'a>,
    /// The files met so far, and those among them whose includes are still to be followed.
    search: LazyCell<RefCell<(FileSet, VecDeque<FileId>)>, F>,
}

impl<F: FnOnce() -> RefCell<(FileSet, VecDeque<FileId>)>> Sight<'_, F> {
    pub fn sees(&self, file: FileId) -> bool {
        let (seen, pending) = &mut *self.search.borrow_mut();
        while !seen.contains(file)
            && let Some(next) = pending.pop_front()
        {
            let meet = |file: FileId| pending.extend(seen.add_new(file).then_some(file));
            match self.library.sources.resolved_includes(next) {
                Some(known) => known.iter().filter_map(|it| it.file()).for_each(meet),
                None => self.library.edges(next).iter().copied().for_each(meet),
            }
        }
        seen.contains(file)
    }
}

impl<'l> Library<'l> {
    /// What the file sees, with all that `hosts` do.
    pub(super) fn sight_from<'a>(
        &'a self,
        path: &'a RelativePath,
        facts: &'a Facts,
        hosts: &'a [FileId],
    ) -> Sight<'a, impl FnOnce() -> RefCell<(FileSet, VecDeque<FileId>)> + use<'a, 'l>> {
        let begin = move || {
            let mut seen = FileSet::default();
            let first = self
                .included_by(path, &facts.includes)
                .into_iter()
                .chain(self.forced_includes(path))
                .chain(hosts.iter().copied());
            let pending = first.filter(|it| seen.add_new(*it)).collect();
            RefCell::new((seen, pending))
        };
        Sight { library: self, search: LazyCell::new(begin) }
    }

    pub(super) fn edges(&self, file: FileId) -> Rc<[FileId]> {
        self.edges.get(&file, || {
            let edges = self.path_to_read(file).and_then(|path| {
                Some(self.included_by(&path, &self.or_note(self.sources.links(file))?.includes))
            });
            edges.unwrap_or_default().into()
        })
    }

    /// An include that a macro names is itself derived, and so cannot count.
    pub(super) fn included_by<'i>(
        &self,
        path: &RelativePath,
        includes: impl IntoIterator<Item = &'i Include>,
    ) -> Vec<FileId> {
        let written = includes.into_iter().filter(|it| it.kind != IncludeKind::Macro);
        written
            .flat_map(|it| self.included_files(path, &it.target, it.kind == IncludeKind::Quote))
            .map(|it| it.0)
            .collect()
    }
}
