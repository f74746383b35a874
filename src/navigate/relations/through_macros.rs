//! Finds the uses that only the expansion of a macro shows: those of a name that a `#define` spells, or pastes together.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use foldhash::HashSet;

use super::coverage::{Coverage, Gap, Purpose};
use super::finder::{Finder, closest, use_of};
use super::incoming::{Use, Way};
use super::sweep::{FileUses, sweep};
use crate::derive::may_be_guest;
use crate::navigate::{FileFilter, Outline};
use crate::project::RelativePath;
use crate::sema::{Catalog, FileClassifier, Judgement, Sought, code_of};
use crate::syntax::expand::callees_with_argument;
use crate::syntax::facts::Kind;
use crate::syntax::lex::{Token, TokenKind, plain_tokens};

/// The way from a name to the macros that code calls is followed through so many macros, and the `#define`s of so many files.
const MOST_MACROS: usize = 200;
const MOST_DEFINERS: usize = 500;
/// Beside a whole search of more files, that among macros may take so many times as long as usual.
const MANY_FILES: usize = 1000;
const SCALE_FOR_MANY: usize = 4;

/// Where macros may expand to a name.
#[derive(Default)]
pub(super) struct Leads {
    /// Any call of these may.
    pub macros: BTreeSet<String>,
    /// The calls of `callees` in `paths` may too.
    pub paths: BTreeSet<RelativePath>,
    pub callees: BTreeSet<String>,
    /// So may the calls of these, where one of those words is among their arguments.
    pub supplied: BTreeMap<String, BTreeSet<String>>,
}

impl Leads {
    fn starts(&self) -> impl Iterator<Item = &str> {
        self.macros.iter().chain(&self.callees).chain(self.supplied.keys()).map(String::as_str)
    }

    /// `rest` is the code after the word.
    fn may_start_with(&self, word: &str, rest: &str) -> bool {
        let is_supplied = |parts: &BTreeSet<String>| {
            let mut depth = 0;
            let mut closes = |token: &Token| {
                depth += i32::from(token.kind == TokenKind::OpenParen)
                    - i32::from(token.kind == TokenKind::CloseParen);
                depth <= 0
            };
            plain_tokens(rest).take_while(|it| !closes(it)).any(|it| parts.contains(it.text(rest)))
        };
        self.macros.contains(word)
            || self.callees.contains(word)
            || self.supplied.get(word).is_some_and(is_supplied)
    }
}

impl Finder<'_> {
    /// `spelled` are the uses that spell the name of `subjects`, some of which may stand in a `#define`.
    /// `leads` are those by pasting.
    pub fn through_macros(
        &mut self,
        subjects: &[Sought],
        spelled: &[Use],
        mut leads: Leads,
        files: &FileFilter,
    ) -> Result<Vec<Use>> {
        let first = &subjects[0].decl;
        let is_value = first.kind.is_callable() || first.kind.is_data();
        let spellers = spelled
            .iter()
            .filter_map(|it| it.user.as_ref())
            .filter(|it| is_value && it.kind == Kind::Macro);
        leads.macros.extend(spellers.map(|it| it.name.clone()));
        let is_large = self.coverage.is_thorough()
            && !self.coverage.is_cut()
            && self.coverage.searched_files() > MANY_FILES;
        let scale = if is_large { SCALE_FOR_MANY } else { 1 };
        // A catalog of its own lets go of the definers, which would otherwise keep the texts that the search reads.
        Catalog::ask(self.catalog.snapshot, |fresh| {
            self.add_wrappers(fresh, &mut leads.macros, MOST_DEFINERS * scale);
            Ok(())
        })?;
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
        let mut aside = Coverage::new(Purpose::Macros { scale });
        let words: Vec<&str> = leads.macros.iter().map(String::as_str).collect();
        let mut paths = Vec::from_iter(leads.paths.iter().cloned());
        paths.extend(
            aside
                .mentions(self.catalog.snapshot, &words, first.path())?
                .into_iter()
                .filter(|it| !leads.paths.contains(it)),
        );
        paths.retain(|path| files.accepts(path));
        let count = paths.len();
        paths.retain(|path| aside.admit(path));
        let starts: HashSet<&str> = leads.starts().collect();
        let is_macro =
            |word: &str, rest: &str| starts.contains(word) && leads.may_start_with(word, rest);
        let search =
            |own: &Catalog, subjects: &[Sought], path: &_| in_file(own, subjects, path, &is_macro);
        let swept = sweep(self.catalog, subjects, &paths, aside.work_left(), search)?;
        let is_cut = aside.is_cut() || swept.len() < count;
        let mut uses: Vec<Use> = swept.into_iter().flat_map(|it| it.uses).collect();
        let line = |it: &Use| (it.position.file.file.id, it.position.line);
        let listed: HashSet<_> =
            spelled.iter().filter(|it| it.user.is_none() && !it.is_possible()).map(line).collect();
        uses.retain(|it| !listed.contains(&line(it)));
        if is_cut || !self.catalog.runaways.borrow().is_empty() {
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

    /// Adds the macros whose definitions name one of them, and so on.
    fn add_wrappers(
        &mut self,
        catalog: &Catalog,
        macros: &mut BTreeSet<String>,
        most_definers: usize,
    ) {
        let (mut pending, mut read) = (Vec::from_iter(macros.iter().cloned()), HashSet::default());
        while let Some(name) = pending.pop() {
            for file in self.files_with(&[&name, "define"]) {
                read.insert(file);
                if macros.len() > MOST_MACROS || read.len() > most_definers {
                    self.coverage.note(Gap::Macros);
                    return;
                }
                let wrappers = catalog.macros_naming(file, &name).into_iter();
                pending.extend(
                    wrappers.map(|it| it.name.clone()).filter(|it| macros.insert(it.clone())),
                );
            }
        }
    }
}

fn in_file(
    catalog: &Catalog,
    subjects: &[Sought],
    path: &RelativePath,
    is_macro: &dyn Fn(&str, &str) -> bool,
) -> Result<FileUses> {
    let (mut found, mut owners) = (FileUses::default(), HashSet::default());
    let Some(outline) = catalog.snapshot.outline_with_text(path)? else { return Ok(found) };
    let classifier = FileClassifier::in_search_of(catalog, &outline, subjects);
    for occurrence in classifier.through_macros(&subjects[0].decl.name, is_macro) {
        let owner = occurrence.owner.as_ref().filter(|it| owners.insert(it.key()));
        found.work += owner.map_or(0, |it| code_of(it, it.outline.text()).len());
        if let Some((Judgement::Use(doubt), subject)) = closest(subjects, &occurrence, &classifier)
        {
            found
                .uses
                .push(Use { way: Way::Macro, ..use_of(subject, occurrence, doubt, &classifier) });
        }
    }
    found.lighten(&classifier);
    Ok(found)
}
