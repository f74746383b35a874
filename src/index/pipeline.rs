//! Many threads parse, one writes.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::sync_channel;

use anyhow::Result;

use super::{Project, Scanned};
use crate::derive::WrittenIncludes;
use crate::project::{BuildOptions, SourceFile};
use crate::store::FileRecord;
use crate::syntax::Reader;
use crate::syntax::text::grams::CommonGrams;

/// Enough to ride out a slow write, few enough to bound memory.
const BATCHES_IN_FLIGHT: usize = 8;
/// Waking the writer for each record would take a twentieth of a build.
const LARGEST_BATCH: usize = 32;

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
    in_order(project.threads(), files, || None, parse, write)
}

/// Each thread has a state of its own for `work`. `write` gets the results on this thread, in the order of `items`.
pub fn in_order<I: Sync, S, T: Send>(
    threads: usize,
    items: &[I],
    new_state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, &I) -> Result<T> + Sync,
    mut write: impl FnMut(&I, T) -> Result<()>,
) -> Result<()> {
    // A pool of its own, so that searches on the global one go on during a build.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
    let (next, new_state, work) = (&AtomicUsize::new(0), &new_state, &work);
    let size = (items.len() / (64 * threads.max(1))).clamp(1, LARGEST_BATCH);
    let batch = move |number: usize| items.chunks(size).nth(number);
    pool.in_place_scope(|scope| {
        let (sender, receiver) = sync_channel::<(usize, Vec<Result<T>>)>(BATCHES_IN_FLIGHT);
        let run = move || {
            let mut state = new_state();
            while let number = next.fetch_add(1, Ordering::Relaxed)
                && let Some(items) = batch(number)
                && sender
                    .send((number, items.iter().map(|it| work(&mut state, it)).collect()))
                    .is_ok()
            {}
        };
        std::iter::repeat_n(run, threads).for_each(|run| scope.spawn(move |_| run()));
        // Those that overtook a slow batch wait here.
        let (mut early, mut due) = (foldhash::HashMap::default(), 0);
        for (number, results) in receiver {
            early.insert(number, results);
            while let Some(results) = early.remove(&due) {
                for (item, result) in items[due * size..].iter().zip(results) {
                    write(item, result?)?;
                }
                due += 1;
            }
        }
        Ok(())
    })
}
