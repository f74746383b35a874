//! Finds the uses that only the expansion of a macro shows: those of a name that a `#define` spells, or pastes together.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use foldhash::HashSet;

use super::finder::{BATCH, Finder, closest, use_of};
use super::incoming::{Use, Way};
use super::mentions::{Coverage, Gap};
use crate::derive::may_be_guest;
use crate::navigate::{FileFilter, Outline};
use crate::project::RelativePath;
use crate::sema::{FileClassifier, Judgement, Sought, code_of};
use crate::store::FileId;
use crate::syntax::expand::callees_with_argument;
use crate::syntax::facts::Kind;
use crate::syntax::text::buckets::{Case, required_words};
use crate::syntax::text::words::has_word;

/// The way from a name to the macros that code calls is followed through so many macros, and the `#define`s of so many files.
const MOST_MACROS: usize = 200;
const MOST_DEFINERS: usize = 500;

/// Where macros may expand to a name.
#[derive(Default)]
pub(super) struct Leads {
    /// Any call of these may.
    pub macros: BTreeSet<String>,
    /// The calls of `callees` in `paths` may too.
    pub paths: BTreeSet<RelativePath>,
    pub callees: BTreeSet<String>,
}

impl Finder<'_> {
    /// `spelled` are the uses that spell the name of `subjects`, some of which may stand in a `#define`.
    pub fn through_macros(
        &mut self,
        subjects: &[Sought],
        spelled: &[Use],
        files: &FileFilter,
    ) -> Result<Vec<Use>> {
        let first = &subjects[0].decl;
        if matches!(first.kind, Kind::Macro | Kind::Namespace) {
            return Ok(Vec::new());
        }
        let mut leads = self.leads_by_pasting(first)?;
        let is_value = first.kind.is_callable() || first.kind.is_data();
        let spellers = spelled
            .iter()
            .filter_map(|it| it.user.as_ref())
            .filter(|it| is_value && it.kind == Kind::Macro);
        leads.macros.extend(spellers.map(|it| it.name.clone()));
        self.add_wrappers(&mut leads.macros)?;
        let made = subjects
            .iter()
            .flat_map(|it| &it.declarations)
            .filter(|it| it.made().is_some())
            .map(|it| &it.outline);
        let mut seen = HashSet::default();
        for file in made
            .chain(spelled.iter().filter(|it| it.user.is_none()).map(|it| &it.position.file))
            .filter(|it| seen.insert(it.file.id))
        {
            self.add_list(&mut leads, file, &first.name)?;
        }

        // What it lacks is no lack in the list of the name's occurrences.
        let mut aside = Finder::new(self.catalog);
        aside.coverage = Coverage::for_macros();
        let words: Vec<&str> = leads.macros.iter().map(String::as_str).collect();
        let mut paths = Vec::from_iter(leads.paths.iter().cloned());
        paths.extend(
            aside
                .coverage
                .mentions(self.catalog.snapshot, &words, false, first.path())?
                .into_iter()
                .filter(|it| !leads.paths.contains(it)),
        );
        paths.retain(|path| files.accepts(path));
        let (mut uses, is_macro) =
            (Vec::new(), |word: &str| leads.macros.contains(word) || leads.callees.contains(word));
        for batch in paths.chunks(BATCH) {
            crate::base::cancel::check()?;
            for outline in batch.iter().filter_map(|path| aside.open(path)).collect::<Vec<_>>() {
                let classifier = FileClassifier::new(self.catalog, &outline);
                for occurrence in classifier.through_macros(&first.name, &is_macro) {
                    occurrence
                        .owner
                        .iter()
                        .for_each(|it| aside.coverage.charge(it, code_of(it, it.outline.text())));
                    if let Some((Judgement::Use(doubt), subject)) =
                        closest(subjects, &occurrence, &classifier)
                    {
                        uses.push(Use {
                            way: Way::Macro,
                            ..use_of(subject, occurrence, doubt, &classifier)
                        });
                    }
                }
            }
        }
        let line = |it: &Use| (it.position.file.file.id, it.position.line);
        let listed: HashSet<_> =
            spelled.iter().filter(|it| it.user.is_none() && !it.is_possible()).map(line).collect();
        uses.retain(|it| !listed.contains(&line(it)));
        if aside.coverage.is_cut() || !self.catalog.runaways.borrow().is_empty() {
            self.coverage.note(Gap::Macros);
        }
        Ok(uses)
    }

    /// A list that spells the name may be included in bodies too.
    fn add_list(&self, leads: &mut Leads, file: &Arc<Outline>, name: &str) -> Result<()> {
        let is_list = may_be_guest(&file.file.path, file.facts.is_guarded)
            && !self.catalog.library.includes_of_guest(&file.file.path).is_empty();
        if let (true, Some(list)) = (is_list, self.catalog.snapshot.with_text(file)?) {
            leads.callees.extend(callees_with_argument(list.text(), name).map(|it| it.0.into()));
            leads.paths.insert(list.file.path.clone());
        }
        Ok(())
    }

    /// In rising order.
    pub(super) fn files_with(&self, words: &[&str]) -> Result<Vec<FileId>> {
        let buckets: Vec<_> =
            words.iter().flat_map(|it| required_words(it, true, Case::Exact)).collect();
        Ok(self.catalog.snapshot.files_with_words(&buckets)?.unwrap_or_default())
    }

    /// Adds the macros whose definitions name one of them, and so on.
    pub(super) fn add_wrappers(&mut self, macros: &mut BTreeSet<String>) -> Result<()> {
        let (mut pending, mut read) = (Vec::from_iter(macros.iter().cloned()), HashSet::default());
        while let Some(name) = pending.pop() {
            for file in self.files_with(&[&name, "define"])? {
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
