//! Tells the files that may have a declaration in sight from the many that only spell a namesake.

use std::sync::Arc;

use anyhow::Result;
use foldhash::HashMap;
use rayon::prelude::*;

use crate::base::memo::Memo;
use crate::navigate::Entity;
use crate::project::RelativePath;
use crate::sema::{Catalog, Includers, MOST_HOSTS, MOST_HOSTS_ABOVE};
use crate::snapshot::{Snapshot, TextReader};
use crate::store::{FileId, FileSet};
use crate::syntax::facts::{Kind, split_scope};
use crate::syntax::has_unit_name;
use crate::syntax::text::buckets::{Case, required_words};
use crate::syntax::text::words::has_word;

/// Reading so many takes a few hundredths of a second.
const MOST_OUT_OF_SIGHT: usize = 5000;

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

/// The files that may spell a name whose declaration they do not include, as with a precompiled header.
#[derive(Default)]
pub(super) struct OutOfSight<'a>(HashMap<FileId, Vec<&'a str>>);

impl<'a> OutOfSight<'a> {
    /// The files count if the name has no declarations but the `known` ones, since they can then mean nothing else.
    pub fn add(&mut self, catalog: &Catalog, name: &'a str, known: usize, files: &[FileId]) {
        let is_rival = |it: Kind| {
            it.without_body() != Kind::ConstructorDeclaration && !it.is_forward_declaration()
        };
        let may_count = !files.is_empty() && self.0.len() <= MOST_OUT_OF_SIGHT;
        if may_count && catalog.count_of(name, is_rival) <= known {
            files.iter().for_each(|file| self.0.entry(*file).or_default().push(name));
        }
    }

    /// Those that do spell it. The word filter may give thousands of files for a rare name, and then none is read.
    pub fn spelled(self, snapshot: &Snapshot) -> Result<Vec<(FileId, &'a str)>> {
        if self.0.len() > MOST_OUT_OF_SIGHT {
            return Ok(Vec::new());
        }
        let files = snapshot.with_paths(&Vec::from_iter(self.0.keys().copied()))?;
        let spelled = |reader: &mut TextReader, (file, path): (FileId, RelativePath)| {
            let text = reader.read(&path)?;
            let names = self.0[&file].iter().filter(|name| has_word(&text, name));
            Some(Vec::from_iter(names.map(|name| (file, *name))))
        };
        Ok(files
            .into_par_iter()
            .map_with(snapshot.text_reader(), spelled)
            .flatten()
            .flatten()
            .collect())
    }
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
