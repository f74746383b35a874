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
const RECORDS_IN_FLIGHT: usize = 256;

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
    pool.in_place_scope(|scope| {
        let (sender, receiver) = sync_channel(RECORDS_IN_FLIGHT);
        let run = move || {
            let mut state = new_state();
            while let number = next.fetch_add(1, Ordering::Relaxed)
                && let Some(item) = items.get(number)
                && sender.send((number, work(&mut state, item))).is_ok()
            {}
        };
        std::iter::repeat_n(run, threads).for_each(|run| scope.spawn(move |_| run()));
        // Those that overtook a slow item wait here.
        let (mut early, mut due) = (foldhash::HashMap::default(), 0);
        for (number, result) in receiver {
            early.insert(number, result);
            while let Some(result) = early.remove(&due) {
                write(&items[due], result?)?;
                due += 1;
            }
        }
        Ok(())
    })
}
