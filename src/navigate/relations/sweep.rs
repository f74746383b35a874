//! Classifies the occurrences of one name in many files, on all cores.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;

use super::finder::Account;
use super::incoming::{Use, sought};
use crate::navigate::Entity;
use crate::project::RelativePath;
use crate::sema::{Catalog, FileClassifier, Sought};
use crate::syntax::text::words::whole_places_of;

/// Each thread reads the headers anew, which pays only for so many files.
const FILES_FOR_A_THREAD: usize = 12;
/// Each holds the declarations that it has read.
const MOST_THREADS: usize = 8;
/// What one occurrence, and so many bytes of a file, cost against one byte of code that is parsed.
const WORK_FOR_AN_OCCURRENCE: usize = 100;
const BYTES_FOR_ONE_WORK: usize = 64;
/// A file's occurrences are classified in runs of so many, with a look at the budget between them.
const RUN: usize = 2000;
/// As for the main thread, since lookups recurse.
const STACK_BYTES: usize = 8 << 20;

#[derive(Default)]
pub(super) struct FileUses {
    pub uses: Vec<Use>,
    /// What the budget left out is in its totals as unchecked.
    pub account: Account,
    pub work: usize,
}

struct Sweep<'a> {
    paths: &'a [RelativePath],
    most_work: usize,
    next: AtomicUsize,
    work: AtomicUsize,
}

/// The results for the first of `paths`, as many as `most_work` allows. They do not depend on the number of threads.
pub(super) fn sweep(
    catalog: &Catalog,
    subjects: &[Sought],
    paths: &[RelativePath],
    most_work: usize,
) -> Result<Vec<FileUses>> {
    let sweep = &Sweep { paths, most_work, next: 0.into(), work: 0.into() };
    let (snapshot, entities) = (
        catalog.snapshot,
        &subjects.iter().map(|it| it.decl.entity.clone()).collect::<Vec<Entity>>(),
    );
    let helper = move || -> Result<(Vec<_>, BTreeSet<String>)> {
        Catalog::ask(snapshot, |own| {
            let found =
                sweep.take_files(own, &sought(own, &entities.iter().collect::<Vec<_>>()))?;
            Ok((found, own.runaways.take()))
        })
    };
    let threads =
        rayon::current_num_threads().min(MOST_THREADS).min(paths.len() / FILES_FOR_A_THREAD);
    let mut found = std::thread::scope(|scope| -> Result<_> {
        let spawn =
            |_| std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, helper);
        let helpers = (1..threads).map(spawn).collect::<Result<Vec<_>, _>>()?;
        let own = sweep.take_files(catalog, subjects);
        // If this thread was cancelled, the others end with the file that they have.
        sweep.next.store(paths.len(), Ordering::Relaxed);
        let mut found = own?;
        for helper in helpers {
            let (more, runaways) =
                helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            found.extend(more);
            catalog.runaways.borrow_mut().extend(runaways);
        }
        Ok(found)
    })?;
    found.sort_by_key(|(number, _)| *number);
    // A thread may have taken a file before it could know that the budget was spent.
    let mut work = 0;
    let is_within = |it: &FileUses| {
        work += it.work;
        work - it.work < most_work
    };
    Ok(found.into_iter().map(|(_, it)| it).take_while(is_within).collect())
}

impl Sweep<'_> {
    fn take_files(&self, catalog: &Catalog, subjects: &[Sought]) -> Result<Vec<(usize, FileUses)>> {
        let mut found = Vec::new();
        while self.work.load(Ordering::Relaxed) < self.most_work
            && let number = self.next.fetch_add(1, Ordering::Relaxed)
            && let Some(path) = self.paths.get(number)
        {
            crate::base::cancel::check()?;
            let in_file = self.in_file(catalog, subjects, path)?;
            self.work.fetch_add(in_file.work, Ordering::Relaxed);
            found.push((number, in_file));
        }
        Ok(found)
    }

    fn in_file(
        &self,
        catalog: &Catalog,
        subjects: &[Sought],
        path: &RelativePath,
    ) -> Result<FileUses> {
        let (mut found, name) = (FileUses::default(), subjects[0].decl.name.as_str());
        let Some(outline) = catalog.snapshot.outline_with_text(path)? else { return Ok(found) };
        let words: Vec<Range<usize>> =
            whole_places_of(outline.text(), name).map(|at| at..at + name.len()).collect();
        if words.is_empty() {
            return Ok(found);
        }
        let classifier = FileClassifier::for_few_words(catalog, &outline);
        for run in words.chunks(RUN) {
            // One thread does a whole file, so a file gets only part of the budget.
            if found.work > self.most_work / 4 {
                found.account.totals.unchecked += run.len();
                continue;
            }
            for occurrence in classifier.classify(run) {
                found.uses.extend(found.account.enter(occurrence, subjects, &classifier));
            }
            found.work += run.len() * WORK_FOR_AN_OCCURRENCE + classifier.take_parsed_bytes();
        }
        found.work += outline.text().len() / BYTES_FOR_ONE_WORK;
        if self.paths.len() > RUN {
            catalog.forget_source(&outline);
        }
        Ok(found)
    }
}
