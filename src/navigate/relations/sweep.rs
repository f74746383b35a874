//! Searches many files on all cores, as for the occurrences of one name.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;

use super::finder::Account;
use super::incoming::{Use, sought};
use super::outgoing::Target;
use super::turns::in_turns;
use crate::navigate::effort::{DECLARATIONS, SCANNED_BYTES};
use crate::navigate::{Entity, Outline};
use crate::project::RelativePath;
use crate::sema::{Catalog, FileClassifier, Sought};
use crate::syntax::text::words::whole_places_of;

/// What one occurrence, and so many bytes of a file, cost against one byte of code that is parsed.
const WORK_FOR_AN_OCCURRENCE: usize = 100;
pub(super) const BYTES_FOR_ONE_WORK: usize = 128;
/// A file's occurrences are classified in runs of so many, with a look at the budget between them.
const RUN: usize = 2000;

#[derive(Default, Clone)]
pub(super) struct FileUses {
    pub uses: Vec<Use>,
    /// What the budget left out is in its totals as unchecked.
    pub account: Account,
    /// The templates outside the project that its code gives the class of the subject to.
    pub libraries: BTreeSet<String>,
    /// Its declarations that have to do with that class by `auto` or `decltype`, and the operands of the operators among them.
    pub deduced: Vec<Entity>,
    pub work: usize,
    /// The effort that the length of the file takes.
    pub bulk: usize,
}

/// What `search` finds in the first of `paths`, as many as `most_work` allows. That does not depend on the number of threads.
pub(super) fn sweep(
    catalog: &Catalog,
    subjects: &[Sought],
    paths: &[RelativePath],
    most_work: usize,
    search: impl Fn(&Catalog, &[Sought], &RelativePath) -> Result<FileUses> + Sync,
) -> Result<Vec<FileUses>> {
    let entities: Vec<&Entity> = subjects.iter().map(|it| &it.decl.entity).collect();
    let work = AtomicUsize::new(0);
    let mut found = in_turns(catalog, paths.len(), |own, turns| {
        let subjects = &sought(own, &entities);
        turns.take(|number| {
            if work.load(Ordering::Relaxed) >= most_work {
                return Ok(None);
            }
            let found = search(own, subjects, &paths[number])?;
            work.fetch_add(found.work, Ordering::Relaxed);
            Ok(Some(found))
        })
    })?;
    // A thread may have taken a file before it could know that the budget was spent.
    let mut work = 0;
    found.retain(|it| {
        work += it.work;
        work - it.work < most_work
    });
    Ok(found)
}

/// The occurrences of the name of `subjects`. With `is_light`, the result holds no text.
pub(super) fn spelled_in(
    catalog: &Catalog,
    subjects: &[Sought],
    path: &RelativePath,
    most_work: usize,
    is_light: bool,
) -> Result<FileUses> {
    let (mut found, name) = (FileUses::default(), subjects[0].decl.name.as_str());
    let Some(outline) = catalog.snapshot.outline_with_text(path)? else { return Ok(found) };
    let words: Vec<Range<usize>> =
        whole_places_of(outline.text(), name).map(|at| at..at + name.len()).collect();
    found.bulk = outline.text().len() / SCANNED_BYTES;
    if words.is_empty() {
        return Ok(found);
    }
    found.bulk += outline.facts.declarations.indexes().len() / DECLARATIONS;
    let classifier = FileClassifier::in_search_of(catalog, &outline, subjects);
    for run in words.chunks(RUN) {
        if found.work > most_work {
            found.account.totals.unchecked += run.len();
            continue;
        }
        for occurrence in classifier.classify(run) {
            found.uses.extend(found.account.enter(occurrence, subjects, &classifier));
        }
        found.work += run.len() * WORK_FOR_AN_OCCURRENCE + classifier.take_parsed_bytes();
    }
    found.work += outline.text().len() / BYTES_FOR_ONE_WORK;
    if is_light {
        found.lighten(&classifier);
    }
    Ok(found)
}

impl FileUses {
    /// Lets go of the file's text and its unpacked declarations.
    pub fn lighten(&mut self, classifier: &FileClassifier) {
        classifier.unit.catalog.forget_source(classifier.outline);
        let light = std::cell::LazyCell::new(|| classifier.outline.lightened());
        let replace = |outline: &mut Arc<Outline>| {
            if Arc::ptr_eq(outline, classifier.outline) {
                outline.clone_from(&light);
            }
        };
        for found in &mut self.uses {
            found.position.keep_line(&classifier.table);
            replace(&mut found.position.file);
            let targets = match &mut found.reference.target {
                Target::Resolved(only) => std::slice::from_mut(only),
                Target::Ambiguous { candidates, .. } => candidates,
                Target::Unresolved => &mut [],
            };
            let entities = found.user.iter_mut().chain(&mut found.stored_in).chain(targets);
            entities.for_each(|it| replace(&mut it.outline));
        }
        self.deduced.iter_mut().for_each(|it| replace(&mut it.outline));
        let Account { declarations, overrides, strings, texts, .. } = &mut self.account;
        [declarations, overrides, strings, texts]
            .into_iter()
            .flatten()
            .for_each(|it| replace(&mut it.file));
    }
}
