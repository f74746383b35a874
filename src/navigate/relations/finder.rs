//! Finds the uses of a name: the word filter gives the files, and each whole-word occurrence in them is classified.
//! So every occurrence is accounted for.

use std::hash::BuildHasher;
use std::sync::Arc;

use anyhow::Result;
use foldhash::HashSet;
use foldhash::fast::FixedState;
use serde::Serialize;

use super::coverage::Coverage;
use super::incoming::{Use, Way};
use super::mentions::count_in;
use super::outgoing::{Reference, Target, among};
use super::position::Position;
use super::sweep::{FileUses, spelled_in, sweep};
use crate::base::memo::Memo;
use crate::navigate::{Entity, FileFilter, Kept, Outline};
use crate::project::RelativePath;
use crate::sema::{Catalog, Doubt, FileClassifier, Judgement, Occurrence, Sought, code_of};
use crate::store::FileId;
use crate::syntax::lex::Zone;
use crate::syntax::text::buckets::{Case, required_words};

/// Files whose bodies are parsed in parallel before they are resolved.
pub(super) const BATCH: usize = 64;

/// For the occurrences of the subject's own name, in a search that is for nothing else. It comes to about eight seconds on two cores.
const MOST_SWEPT_WORK: usize = 24 << 20;
const MOST_SWEPT_FILES: usize = 16_000;
/// The texts of more files are not held until the answer is complete.
pub(super) const MANY_FILES: usize = 200;
/// Each takes about 2 KB, with its share of its file.
const MOST_KEPT_USES: usize = 100_000;

static CUT_SWEEPS: Kept<Vec<FileUses>> = Kept::new(2, MOST_KEPT_USES);

const MOST_TEXTS: usize = 500;
const LONGEST_KEY: usize = 200;

/// What each whole-word occurrence of a name in the sources is.
#[derive(Debug, Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub declarations: usize,
    pub certain: usize,
    pub possible: usize,
    /// They declare or use a method that overrides it, or declare one that it overrides.
    pub overrides: usize,
    /// They stand for something else of that name.
    pub other: usize,
    /// In comments, strings and dead arms of `#if`.
    pub text: usize,
    /// In files that the search's limit left out.
    pub unchecked: usize,
}

impl Totals {
    pub fn all(&self) -> usize {
        self.declarations
            + self.certain
            + self.possible
            + self.overrides
            + self.other
            + self.text
            + self.unchecked
    }
}

/// The occurrences of one name that are no uses.
#[derive(Default, Clone)]
pub struct Account {
    pub totals: Totals,
    pub declarations: Vec<Position>,
    pub overrides: Vec<Position>,
    /// In the string literals by which a framework may look the name up.
    pub strings: Vec<Position>,
    /// The first of all that are text.
    pub texts: Vec<Position>,
}

pub(super) struct Finder<'a> {
    pub catalog: &'a Catalog<'a>,
    pub coverage: Coverage,
    texts: Memo<RelativePath, Option<Arc<Outline>>>,
    files_by_word: Memo<String, Arc<[FileId]>>,
}

impl<'a> Finder<'a> {
    pub fn new(catalog: &'a Catalog<'a>) -> Self {
        let (coverage, texts, files_by_word) = Default::default();
        Self { catalog, coverage, texts, files_by_word }
    }

    /// The files that may hold all the words, in rising order.
    pub fn files_with(&self, words: &[&str]) -> Vec<FileId> {
        let with_word = |word: &&str| {
            let search = || {
                let buckets = required_words(word, true, Case::Exact);
                let files = self.catalog.or_note(self.catalog.snapshot.files_with_words(&buckets));
                files.unwrap_or_default().into()
            };
            self.files_by_word.get(*word, search)
        };
        let mut each: Vec<Arc<[FileId]>> = words.iter().map(with_word).collect();
        each.sort_by_key(|it| it.len());
        let Some((fewest, others)) = each.split_first() else { return Vec::new() };
        let has_others = |file: &FileId| others.iter().all(|it| it.binary_search(file).is_ok());
        fewest.iter().copied().filter(has_others).collect()
    }

    /// With its text, if the budget allows.
    pub fn open(&mut self, path: &RelativePath) -> Option<Arc<Outline>> {
        let read = || self.catalog.or_note(self.catalog.snapshot.outline_with_text(path));
        self.coverage.admit(path).then(|| self.texts.get(path, read))?
    }

    /// Counts their code against the budget, and parses it.
    pub fn prepare(&mut self, owners: &[Entity]) {
        let with_code: Vec<Entity> = owners.iter().filter(|it| it.has_code()).cloned().collect();
        with_code.iter().for_each(|it| self.coverage.charge(it, code_of(it, it.outline.text())));
        self.catalog.prepare_bodies(&with_code);
    }

    /// The places that spell the name of `subjects`, which are overloads. With `counts_all`, the totals include
    /// the files beyond the budget.
    pub fn spelled(
        &mut self,
        subjects: &[Sought],
        files: &FileFilter,
        counts_all: bool,
    ) -> Result<(Vec<Use>, Account)> {
        let (first, snapshot) = (&subjects[0].decl, self.catalog.snapshot);
        let name = first.name.as_str();
        let mut paths = self.coverage.mentions(snapshot, &[name], first.path())?;
        paths.retain(|path| files.accepts(path));
        // A search that cannot be whole must also count the rest.
        let most_work =
            if paths.len() > MOST_SWEPT_FILES { MOST_SWEPT_WORK * 2 / 3 } else { MOST_SWEPT_WORK };
        let own_work = (counts_all && self.coverage.is_thorough()).then_some(most_work);
        let is_light = own_work.is_some() && paths.len() > MANY_FILES;
        let search = |own: &Catalog, subjects: &[Sought], path: &_, most_work| {
            spelled_in(own, subjects, path, most_work, is_light)
        };
        let (swept, refused) = self.search(subjects, &paths, own_work, search)?;
        let (mut uses, mut account) = (Vec::new(), Account::default());
        for in_file in swept {
            uses.extend(in_file.uses);
            account.add(in_file.account);
        }
        if counts_all {
            account.totals.unchecked += count_in(snapshot, &refused, name)?;
        }
        Ok((uses, account))
    }

    /// What `in_file` finds in each of `paths` with the work that it is allowed, and the paths that the budget left out.
    /// With `own_work`, the search has a budget of its own, and goes on where it was cut before.
    pub fn search(
        &mut self,
        subjects: &[Sought],
        paths: &[RelativePath],
        own_work: Option<usize>,
        in_file: impl Fn(&Catalog, &[Sought], &RelativePath, usize) -> Result<FileUses> + Sync,
    ) -> Result<(Vec<FileUses>, Vec<RelativePath>)> {
        let (catalog, most_work) = (self.catalog, own_work.unwrap_or(self.coverage.work_left()));
        // One thread does a whole file, so a file gets only part of the budget.
        let in_file = |own: &Catalog, subjects: &[Sought], path: &_| {
            in_file(own, subjects, path, most_work / 4)
        };
        let sweep = |paths: &[RelativePath]| sweep(catalog, subjects, paths, most_work, in_file);
        let (admitted, swept) = if own_work.is_some() {
            let ids: String = subjects.iter().map(|it| it.decl.id().to_string()).collect();
            let question = format!("{:x} {most_work} {ids}", FixedState::default().hash_one(paths));
            (paths.to_vec(), self.resumed(question, paths, sweep)?)
        } else {
            let admitted: Vec<_> =
                paths.iter().filter(|it| self.coverage.admit(it)).cloned().collect();
            let swept = sweep(&admitted)?;
            self.coverage.charge_work(swept.iter().map(|it| it.work).sum());
            (admitted, swept)
        };
        let done: HashSet<&RelativePath> = admitted.iter().take(swept.len()).collect();
        let refused: Vec<_> = paths.iter().filter(|path| !done.contains(path)).cloned().collect();
        refused.iter().for_each(|path| self.coverage.refuse(path));
        for (path, found) in admitted.iter().zip(&swept) {
            if found.account.totals.unchecked > 0 {
                self.coverage.refuse(path);
            }
            self.coverage.bulk += found.bulk;
        }
        Ok((swept, refused))
    }

    /// The results for the first of `paths`: those that are kept for the question, and what `sweep` adds.
    fn resumed(
        &mut self,
        question: String,
        paths: &[RelativePath],
        sweep: impl FnOnce(&[RelativePath]) -> Result<Vec<FileUses>>,
    ) -> Result<Vec<FileUses>> {
        let snapshot = self.catalog.snapshot;
        let mut swept = CUT_SWEEPS.get(snapshot, &question)?.unwrap_or_default();
        let (is_resumed, rest) = (!swept.is_empty(), &paths[swept.len()..]);
        swept.extend(sweep(&rest[..rest.len().min(MOST_SWEPT_FILES)])?);
        self.coverage.note_swept(&paths[..swept.len()]);
        if swept.len() < paths.len() || is_resumed {
            let uses = swept.iter().map(|it| it.uses.len()).sum();
            self.coverage.is_resumable |=
                CUT_SWEEPS.put(snapshot, question, &swept, uses)? && swept.len() < paths.len();
        }
        Ok(swept)
    }
}

impl Account {
    fn add(&mut self, other: Self) {
        let Totals {
            declarations,
            certain,
            possible,
            overrides,
            other: namesakes,
            text,
            unchecked,
        } = other.totals;
        self.totals.declarations += declarations;
        self.totals.certain += certain;
        self.totals.possible += possible;
        self.totals.overrides += overrides;
        self.totals.other += namesakes;
        self.totals.text += text;
        self.totals.unchecked += unchecked;
        self.declarations.extend(other.declarations);
        self.overrides.extend(other.overrides);
        self.strings.extend(other.strings);
        self.texts.extend(other.texts.into_iter().take(MOST_TEXTS - self.texts.len()));
    }

    /// Counts the occurrence, and returns it if it is a use.
    pub(super) fn enter(
        &mut self,
        occurrence: Occurrence,
        subjects: &[Sought],
        classifier: &FileClassifier,
    ) -> Option<Use> {
        let position = || Position::of(classifier, occurrence.offset);
        if occurrence.zone.is_text() {
            self.totals.text += 1;
            if self.texts.len() < MOST_TEXTS {
                self.texts.push(position());
            }
            if occurrence.zone == Zone::String && is_lookup_key(classifier, occurrence.offset) {
                self.strings.push(position());
            }
            return None;
        }
        match closest(subjects, &occurrence, classifier)? {
            (Judgement::Declaration, _) => {
                self.totals.declarations += 1;
                self.declarations.push(position());
            }
            (Judgement::Override, _) => {
                self.totals.overrides += 1;
                self.overrides.push(position());
            }
            (Judgement::Other, _) => self.totals.other += 1,
            (Judgement::Use(doubt), subject) => {
                *if Doubt::concerns_name(doubt) {
                    &mut self.totals.possible
                } else {
                    &mut self.totals.certain
                } += 1;
                return Some(use_of(subject, occurrence, doubt, classifier));
            }
        }
        None
    }
}

/// Whether the string around the offset is one by which something may be looked up: it is no header's name, and
/// has no spaces as a message does.
fn is_lookup_key(classifier: &FileClassifier, offset: usize) -> bool {
    let (text, table) = (classifier.outline.text(), &classifier.table);
    let (before, after) = text.split_at(offset);
    let is_end = |letter: &char| *letter == '"' || letter.is_whitespace();
    let ends = [
        before.chars().rev().take(LONGEST_KEY).find(is_end),
        after.chars().take(LONGEST_KEY).find(is_end),
    ];
    let line = table.text(table.line(offset as u32)).unwrap_or_default();
    ends == [Some('"'); 2]
        && !line.trim_start().trim_start_matches(['#', ' ']).starts_with("include")
}

/// The subject that the occurrence comes closest to.
pub(super) fn closest<'s>(
    subjects: &'s [Sought],
    occurrence: &Occurrence,
    classifier: &FileClassifier,
) -> Option<(Judgement, &'s Sought)> {
    subjects
        .iter()
        .map(|it| (it.judge(&occurrence.verdict, &classifier.unit), it))
        .min_by_key(|(judgement, _)| *judgement)
}

pub(super) fn use_of(
    subject: &Sought,
    occurrence: Occurrence,
    doubt: Option<Doubt>,
    classifier: &FileClassifier,
) -> Use {
    let (used, verdict) = (subject.decl.entity.clone(), occurrence.verdict);
    let target = match verdict.referent.candidates() {
        [] if doubt.is_none() => Target::Resolved(used.clone()),
        [] => Target::Ambiguous { candidates: vec![used.clone()], is_cut: false },
        _ if doubt.is_none() => Target::Resolved(used.clone()),
        [only] if doubt < Some(Doubt::Overloaded) => {
            let is_subject = subject.is(classifier.unit.catalog, &only.decl);
            Target::Resolved(if is_subject { used.clone() } else { only.decl.entity.clone() })
        }
        several => among(several),
    };
    let position = Position::of(classifier, occurrence.offset);
    let text = if verdict.text.is_empty() { used.name.clone() } else { verdict.text.into() };
    Use {
        reference: Reference {
            access: verdict.access,
            spelling: verdict.spelling,
            text,
            line: position.line,
            target,
        },
        position,
        user: occurrence.owner,
        used,
        way: Way::Spelled,
        stored_in: verdict.stored_in.map(|it| it.entity.clone()),
        doubt,
        own_doubt: doubt,
        doubtful_hop: None,
        depth: 1,
    }
}
