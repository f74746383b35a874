//! Tells the files that may have a declaration in sight from the many that only spell a namesake.

use std::sync::Arc;

use anyhow::Result;

use crate::base::memo::Memo;
use crate::navigate::Entity;
use crate::sema::{Catalog, Includers, MOST_HOSTS, MOST_HOSTS_ABOVE};
use crate::store::{FileId, FileSet};
use crate::syntax::facts::{Kind, split_scope};
use crate::syntax::has_unit_name;
use crate::syntax::text::buckets::{Case, required_words};

pub(super) struct Sight<'a> {
    catalog: &'a Catalog<'a>,
    includers: Arc<Includers>,
    guests: Memo<FileId, bool>,
}

impl<'a> Sight<'a> {
    /// Nothing if the includes alone do not tell.
    pub fn new(catalog: &'a Catalog<'a>) -> Option<Self> {
        let includers = goes_by_includes(catalog).then(|| catalog.includers())??;
        Some(Self { catalog, includers, guests: Memo::default() })
    }

    /// The files, and those that include one of them.
    pub fn seeing(&self, files: &[FileId]) -> FileSet {
        self.includers.all_of(files)
    }

    /// Whether the file is among `seeing`, or is the guest of one that is and so sees what that does.
    pub fn has(&self, seeing: &FileSet, file: FileId) -> bool {
        self.has_within(seeing, file, MOST_HOSTS_ABOVE)
    }

    fn has_within(&self, seeing: &FileSet, file: FileId, levels: usize) -> bool {
        let is_guest = || {
            let path = self.catalog.or_note(self.catalog.snapshot.path(file));
            path.is_some_and(|it| !self.catalog.library.includes_of_guest(&it).is_empty())
        };
        let mut hosts = self.includers.of(file).take(MOST_HOSTS).peekable();
        seeing.contains(file)
            || levels > 0
                && hosts.peek().is_some()
                && self.guests.get(&file, is_guest)
                && hosts.any(|host| self.has_within(seeing, host, levels - 1))
    }
}

/// Whether the name has other declarations than so many known ones. If not, a file that spells it means one of
/// those, whatever it includes.
pub(super) fn has_namesake(catalog: &Catalog, name: &str, known: usize) -> bool {
    catalog.count_of(name, |it| it.without_body() != Kind::ConstructorDeclaration) > known
}

/// Modules and forced includes may bring anything into sight.
fn goes_by_includes(catalog: &Catalog) -> bool {
    catalog.snapshot.summary.counts.modules == 0 && !catalog.library.settings().forces_any()
}

/// Hundreds of types may be called `Observer`. Code that means one of them includes a declaration of it, or spells
/// its scope.
/// Nothing if they have no namesake, or if modules or forced includes may bring them into sight.
pub(super) fn files_that_may_name(catalog: &Catalog, types: &[Entity]) -> Result<Option<FileSet>> {
    let (snapshot, mut all) = (catalog.snapshot, FileSet::default());
    let is_alone =
        catalog.count_of(&types[0].name, |it| it.is_class() || it.is_alias()) <= types.len();
    if is_alone || !goes_by_includes(catalog) {
        return Ok(None);
    }
    for named in types {
        let is_local = has_unit_name(named.path().name());
        let mut homes = if is_local { Vec::new() } else { catalog.files_declaring(named) };
        homes.push(named.outline.file.id);
        let Some(includers) = catalog.includers().map(|it| it.all_of(&homes)) else {
            return Ok(None);
        };
        let scope = required_words(split_scope(named.container()).1, true, Case::Exact);
        let others = match is_local {
            // A unity build shows it to the sources after it.
            true => includers.iter().nth(1).is_none().then(Vec::new),
            false if scope.is_empty() => None,
            false => snapshot.files_with_words(&scope)?,
        };
        let Some(others) = others else { return Ok(None) };
        includers.iter().chain(others).for_each(|file| all.insert(file));
    }
    Ok(Some(all))
}
