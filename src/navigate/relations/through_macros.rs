//! Finds the uses that only the expansion of a macro shows: those of a name that a `#define` spells, or pastes together.

use std::collections::BTreeSet;

use anyhow::Result;
use foldhash::HashSet;

use super::finder::{BATCH, Finder, closest, use_of};
use super::incoming::{Use, Way};
use super::mentions::Gap;
use crate::navigate::FileFilter;
use crate::project::RelativePath;
use crate::sema::{FileClassifier, Judgement, Sought};
use crate::store::{FileId, Paste};
use crate::syntax::expand::unspelled_parts;
use crate::syntax::facts::Kind;
use crate::syntax::text::buckets::{Case, required_words};
use crate::syntax::text::words::has_word;

/// The way from a name to the macros that code calls is followed through so many macros, and the `#define`s of so many files.
const MOST_MACROS: usize = 200;
const MOST_DEFINERS: usize = 1500;
/// A pattern with so many letters of its own is followed though no file is seen to supply the rest of the name.
const TELLING_LETTERS: usize = 4;
const MOST_TELLING: usize = 16;

impl Finder<'_> {
    /// `spelled` are the uses that spell the name of `subjects`, some of which may stand in a `#define`.
    pub fn through_macros(
        &mut self,
        subjects: &[Sought],
        spelled: &[Use],
        files: &FileFilter,
    ) -> Result<Vec<Use>> {
        let first = &subjects[0].decl;
        let is_value = first.kind.is_callable() || first.kind.is_data();
        let spellers = spelled
            .iter()
            .filter_map(|it| it.user.as_ref())
            .filter(|it| is_value && it.kind == Kind::Macro);
        let mut macros: BTreeSet<String> = spellers.map(|it| it.name.clone()).collect();
        if first.kind != Kind::Macro && first.kind != Kind::Namespace {
            macros.extend(self.pasters(subjects)?);
        }
        if macros.is_empty() {
            return Ok(Vec::new());
        }
        self.add_wrappers(&mut macros)?;
        let words: Vec<&str> = macros.iter().map(String::as_str).collect();
        let mut paths =
            self.coverage.mentions(self.catalog.snapshot, &words, false, first.path())?;
        paths.retain(|path| files.accepts(path));
        let (mut uses, is_wanted) = (Vec::new(), |word: &str| macros.contains(word));
        for batch in paths.chunks(BATCH) {
            crate::base::cancel::check()?;
            for outline in batch.iter().filter_map(|path| self.open(path)).collect::<Vec<_>>() {
                let classifier = FileClassifier::new(self.catalog, &outline);
                for occurrence in classifier.through_macros(&first.name, &is_wanted) {
                    if let Some((Judgement::Use(doubt), subject)) =
                        closest(subjects, &occurrence, &classifier)
                    {
                        occurrence.owner.iter().for_each(|it| {
                            self.coverage.charge(it, crate::sema::code_of(it, it.outline.text()))
                        });
                        uses.push(Use {
                            way: Way::Macro,
                            ..use_of(subject, occurrence, doubt, &classifier)
                        });
                    }
                }
            }
        }
        Ok(uses)
    }

    fn files_with(&self, word: &str) -> Result<Vec<FileId>> {
        Ok(self
            .catalog
            .snapshot
            .files_with_words(&required_words(word, true, Case::Exact))?
            .unwrap_or_default())
    }

    /// The macros that may paste the name together. Hundreds paste a `k` or a `Get` to something, so the rest of
    /// the name must be seen in a file that calls them.
    fn pasters(&mut self, subjects: &[Sought]) -> Result<Vec<String>> {
        let (snapshot, first) = (self.catalog.snapshot, &subjects[0].decl);
        let (mut likely, mut telling) = (Vec::new(), Vec::<(usize, RelativePath, String)>::new());
        let mut pastes = snapshot.pastes_of(&first.name)?;
        pastes.sort_by(|a, b| a.pattern.cmp(&b.pattern));
        for alike in pastes.chunk_by(|a, b| a.pattern == b.pattern) {
            let parts = unspelled_parts(&alike[0].pattern, &first.name).unwrap_or_default();
            let suppliers = parts
                .iter()
                .max_by_key(|it| it.len())
                .map(|part| self.files_with(part))
                .transpose()?
                .unwrap_or_default();
            for Paste { file, name, pattern } in alike {
                let Some(path) = snapshot.path(*file)? else { continue };
                let nearness = first.path().shared_folders(&path);
                if !suppliers.is_empty()
                    && self.files_with(name)?.iter().any(|it| suppliers.binary_search(it).is_ok())
                {
                    likely.push(name.clone());
                } else if pattern.replace('*', "").len() >= TELLING_LETTERS
                    || nearness + 2 >= first.path().parts().count()
                {
                    telling.push((usize::MAX - nearness, path, name.clone()));
                }
            }
        }
        telling.sort();
        if telling.len() > MOST_TELLING {
            self.coverage.note(Gap::Macros);
        }
        Ok(likely
            .into_iter()
            .chain(telling.into_iter().take(MOST_TELLING).map(|it| it.2))
            .collect())
    }

    /// Adds the macros whose definitions name one of them, and so on.
    fn add_wrappers(&mut self, macros: &mut BTreeSet<String>) -> Result<()> {
        let (mut pending, mut read) = (Vec::from_iter(macros.iter().cloned()), HashSet::default());
        while let Some(name) = pending.pop() {
            for file in self.files_with(&name)? {
                read.insert(file);
                if macros.len() > MOST_MACROS || read.len() > MOST_DEFINERS {
                    self.coverage.note(Gap::Macros);
                    return Ok(());
                }
                let definitions = self.catalog.macros_of(file);
                let wrappers = definitions.iter().filter(|it| has_word(it.replacement(), &name));
                pending.extend(
                    wrappers.map(|it| it.name.clone()).filter(|it| macros.insert(it.clone())),
                );
            }
        }
        Ok(())
    }
}
