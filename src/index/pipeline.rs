//! Many threads work on files, and one writes their results in order.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Mutex;
use std::sync::mpsc::{channel, sync_channel};

use anyhow::Result;

use super::{Project, Scanned};
use crate::base::mutex::locked;
use crate::derive::WrittenIncludes;
use crate::project::{BuildOptions, SourceFile};
use crate::store::FileRecord;
use crate::syntax::Reader;
use crate::syntax::text::grams::CommonGrams;

/// Enough to ride out a slow write, few enough to bound memory.
const BATCHES_IN_FLIGHT: usize = 8;
/// Waking the writer for each record would take a twentieth of a build.
const LARGEST_BATCH: usize = 32;

/// How many threads work, and how far they may get ahead of a slow item.
#[derive(Clone, Copy)]
pub struct Pace {
    pub threads: usize,
    /// Their results wait in memory.
    pub most_items_ahead: usize,
}

impl Pace {
    /// The records of so many files take over 100 MB, and the other threads need seconds to make them.
    pub fn for_files(threads: usize) -> Self {
        Self { threads, most_items_ahead: 20_000 }
    }
}

/// Hands each file's record to `write` on this thread, in the order of `files`. A file that is gone has none.
pub fn parse_all(
    project: &Project,
    options: &BuildOptions,
    common: &CommonGrams,
    files: &[SourceFile],
    write: impl FnMut(&SourceFile, Option<(FileRecord, WrittenIncludes)>) -> Result<()>,
) -> Result<()> {
    let parse = |slot: &mut Option<Reader>, source: &SourceFile| {
        let contents = project.root.read_discovered(&source.path);
        let scanned = Scanned::new(&project.root, source, contents, |text| {
            let dialect = &source.reading.dialect;
            Reader::kept_in(slot, dialect.queries()).read(text, &dialect.macros)
        });
        Ok(scanned.map(|it| (it.record(source, options, common), WrittenIncludes::of(&it.facts))))
    };
    in_order(Pace::for_files(project.threads()), files, || None, parse, write)
}

/// Each thread has a state of its own for `work`. `write` gets the results on this thread, in the order of `items`.
pub fn in_order<I: Sync, S, T: Send>(
    Pace { threads, most_items_ahead }: Pace,
    items: &[I],
    new_state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, &I) -> Result<T> + Sync,
    mut write: impl FnMut(&I, T) -> Result<()>,
) -> Result<()> {
    // A thread starts a batch only once it has been given its number.
    let (allow, allowed) = channel();
    let (allowed, new_state, work) = (&Mutex::new(allowed), &new_state, &work);
    let next = move || locked(allowed).recv().ok();
    let size = (items.len() / (64 * threads.max(1))).clamp(1, LARGEST_BATCH);
    let batch = move |number: usize| items.chunks(size).nth(number);
    let ahead = (most_items_ahead.min(items.len()) / size).max(threads).max(1);
    // The threads are not rayon's, so that searches go on during a build and `work` may wait for rayon.
    std::thread::scope(move |scope| {
        // The sender is dropped here after an error too, which ends the threads that wait.
        let allow = allow;
        (0..ahead).try_for_each(|number| allow.send(number))?;
        let (sender, receiver) = sync_channel(BATCHES_IN_FLIGHT);
        let run = move || {
            let mut state = new_state();
            let mut work_on = |items: &[I]| {
                let all = || Vec::from_iter(items.iter().map(|it| work(&mut state, it)));
                catch_unwind(AssertUnwindSafe(all))
            };
            while let Some(number) = next()
                && let Some(items) = batch(number)
                && sender.send((number, work_on(items))).is_ok()
            {}
        };
        for run in std::iter::repeat_n(run, threads) {
            std::thread::Builder::new().spawn_scoped(scope, run)?;
        }
        // Those that overtook a slow batch wait here.
        let (mut early, mut due) = (foldhash::HashMap::default(), 0);
        for (number, results) in receiver {
            early.insert(number, results.unwrap_or_else(|panic| resume_unwind(panic)));
            while let Some(results) = early.remove(&due) {
                for (item, result) in items[due * size..].iter().zip(results) {
                    write(item, result?)?;
                }
                allow.send(due + ahead)?;
                due += 1;
            }
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::time::Duration;

    use super::*;

    const PACE: Pace = Pace { threads: 3, most_items_ahead: 5 };

    #[test]
    fn threads_get_only_so_far_ahead_of_a_slow_item() {
        let (items, started, mut written) =
            (Vec::from_iter(0..50), AtomicUsize::new(0), Vec::new());
        let work = |(): &mut (), &item: &usize| {
            started.fetch_add(1, Ordering::Relaxed);
            std::thread::sleep(Duration::from_millis(if item == 0 { 100 } else { 0 }));
            Ok(item)
        };
        let write = |_: &usize, item| {
            assert!(started.load(Ordering::Relaxed) <= item + PACE.most_items_ahead);
            written.push(item);
            Ok(())
        };
        in_order(PACE, &items, || (), work, write).unwrap();
        assert_eq!(written, items);
    }

    #[test]
    #[should_panic(expected = "a bug")]
    fn a_panic_reaches_the_caller() {
        let work = |(): &mut (), &item: &usize| if item == 1 { panic!("a bug") } else { Ok(()) };
        let _ = in_order(PACE, &Vec::from_iter(0..50), || (), work, |_, ()| Ok(()));
    }

    #[test]
    fn an_error_ends_the_work() {
        let (items, started) = (Vec::from_iter(0..50), AtomicUsize::new(0));
        let work = |(): &mut (), _: &usize| Ok(started.fetch_add(1, Ordering::Relaxed));
        let outcome = in_order(PACE, &items, || (), work, |_, _| anyhow::bail!("the disk is full"));
        assert_eq!(outcome.unwrap_err().to_string(), "the disk is full");
        assert!(started.into_inner() <= PACE.most_items_ahead);
    }
}
