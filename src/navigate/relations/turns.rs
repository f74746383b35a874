//! Shares the files of one question out among threads.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{Scope, ScopedJoinHandle};

use anyhow::Result;

use crate::sema::Catalog;

/// Each thread reads the headers anew, which pays only for so many files.
const FILES_FOR_A_THREAD: usize = 4;
/// Each holds the declarations that it has read.
const MOST_THREADS: usize = 8;
/// The threads start afresh when their catalogs have such a load in all, which keeps memory flat.
const LOAD_BETWEEN_RENEWALS: usize = 600_000;
/// Each item of a project may need more headers than that, and they are not read again for each.
const FEWEST_FILES_BETWEEN_RENEWALS: usize = 50;
/// The asker's own catalog, which knows the subject already, takes part in a search of up to so many files.
const MOST_FILES_FOR_THE_ASKER: usize = 1800;
/// As for the main thread, since lookups recurse.
const STACK_BYTES: usize = 8 << 20;

/// One catalog's share of the items.
pub(super) struct Turns<'a, 's> {
    next: &'a AtomicUsize,
    count: usize,
    catalog: &'a Catalog<'s>,
    most_load: usize,
}

impl Turns<'_, '_> {
    /// What `work` gives for the number of each item in turn. If that is nothing, no thread starts a later one.
    pub fn take<T>(
        &self,
        mut work: impl FnMut(usize) -> Result<Option<T>>,
    ) -> Result<Vec<(usize, T)>> {
        let mut done = Vec::new();
        let full = self.catalog.load() + self.most_load;
        while (done.len() < FEWEST_FILES_BETWEEN_RENEWALS || self.catalog.load() < full)
            && let Some(number) =
                Some(self.next.fetch_add(1, Ordering::Relaxed)).filter(|it| *it < self.count)
        {
            crate::base::cancel::check()?;
            match work(number)? {
                Some(result) => done.push((number, result)),
                None => self.next.store(self.count, Ordering::Relaxed),
            }
        }
        Ok(done)
    }
}

/// Runs `work` with a catalog for each thread, and returns the results for the first items, up to one that has none.
pub(super) fn in_turns<T: Send>(
    catalog: &Catalog,
    count: usize,
    work: impl Fn(&Catalog, &Turns) -> Result<Vec<(usize, T)>> + Sync,
) -> Result<Vec<T>> {
    let threads =
        rayon::current_num_threads().min(MOST_THREADS).min(count / FILES_FOR_A_THREAD).max(1);
    let (snapshot, next) = (catalog.snapshot, &AtomicUsize::new(0));
    let most_load = LOAD_BETWEEN_RENEWALS / threads;
    let work = |catalog: &Catalog| work(catalog, &Turns { next, count, catalog, most_load });
    let afresh = || -> Result<(Vec<_>, BTreeSet<String>)> {
        let (mut done, mut runaways) = (Vec::new(), BTreeSet::new());
        while next.load(Ordering::Relaxed) < count {
            Catalog::ask(snapshot, |own| {
                done.extend(work(own)?);
                runaways.extend(own.runaways.take());
                Ok(())
            })?;
        }
        Ok((done, runaways))
    };
    let mut done = std::thread::scope(|scope| -> Result<_> {
        let helpers = (1..threads).map(|_| spawn(scope, afresh)).collect::<Result<Vec<_>>>()?;
        let own = match count <= MOST_FILES_FOR_THE_ASKER {
            true => work(catalog).and_then(|mut first| {
                let (rest, runaways) = afresh()?;
                first.extend(rest);
                Ok((first, runaways))
            }),
            false => afresh(),
        };
        // If this thread has failed, the others end with the item that they have.
        next.store(count, Ordering::Relaxed);
        let mut done = Vec::new();
        for share in [own].into_iter().chain(helpers.into_iter().map(join)) {
            let (more, runaways) = share?;
            done.extend(more);
            catalog.runaways.borrow_mut().extend(runaways);
        }
        Ok(done)
    })?;
    done.sort_by_key(|(number, _)| *number);
    Ok(done
        .into_iter()
        .zip(0..)
        .take_while(|((number, _), due)| number == due)
        .map(|it| it.0.1)
        .collect())
}

/// Does `aside` on another thread with a catalog of its own, while this one does `work`.
pub(super) fn beside<A: Send, T>(
    catalog: &Catalog,
    aside: impl FnOnce(&Catalog) -> Result<A> + Send,
    work: impl FnOnce() -> Result<T>,
) -> Result<(A, T)> {
    let snapshot = catalog.snapshot;
    let ask = || Catalog::ask(snapshot, |own| Ok((aside(own)?, own.runaways.take())));
    std::thread::scope(|scope| {
        let (helper, own) = (spawn(scope, ask)?, work()?);
        let (found, runaways) = join(helper)?;
        catalog.runaways.borrow_mut().extend(runaways);
        Ok((found, own))
    })
}

fn spawn<'s, T: Send + 's>(
    scope: &'s Scope<'s, '_>,
    work: impl FnOnce() -> T + Send + 's,
) -> Result<ScopedJoinHandle<'s, T>> {
    let work = crate::base::cancel::passed_on(work);
    Ok(std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)?)
}

fn join<T>(helper: ScopedJoinHandle<T>) -> T {
    helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// What `work` gives for each of `items`, in their order.
pub(super) fn map_in_turns<I: Sync, T: Send>(
    catalog: &Catalog,
    items: &[I],
    work: impl Fn(&Catalog, &I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    in_turns(catalog, items.len(), |own, turns| {
        turns.take(|number| work(own, &items[number]).map(Some))
    })
}
