//! Many threads parse, one writes.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::sync_channel;

use anyhow::Result;

use super::{Project, Scanned};
use crate::project::{BuildOptions, SourceFile};
use crate::store::FileRecord;
use crate::syntax::Reader;

/// Enough to ride out a slow write, few enough to bound memory.
const RECORDS_IN_FLIGHT: usize = 256;

/// Hands each file's record to `write` on this thread, in the order of `files`. A file that is gone has none.
pub fn parse_all(
    project: &Project,
    options: &BuildOptions,
    files: &[SourceFile],
    mut write: impl FnMut(&SourceFile, Option<FileRecord>) -> Result<()>,
) -> Result<()> {
    // A pool of its own, so that searches on the global one go on during a build.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(project.threads()).build()?;
    let next = &AtomicUsize::new(0);
    pool.in_place_scope(|scope| {
        let (sender, receiver) = sync_channel(RECORDS_IN_FLIGHT);
        let work = move || {
            let mut slot = None;
            while let number = next.fetch_add(1, Ordering::Relaxed)
                && let Some(source) = files.get(number)
            {
                let contents = project.root.read_discovered(&source.path);
                let scanned = Scanned::new(&project.root, source, contents, |text| {
                    let dialect = &source.reading.dialect;
                    Reader::kept_in(&mut slot, dialect.queries()).read(text, &dialect.macros)
                });
                if sender
                    .send((number, scanned.map(|scanned| scanned.record(source, options))))
                    .is_err()
                {
                    return;
                }
            }
        };
        std::iter::repeat_n(work, project.threads()).for_each(|work| scope.spawn(move |_| work()));
        // Those that overtook a slow file wait here.
        let (mut early, mut due) = (foldhash::HashMap::default(), 0);
        for (number, record) in receiver {
            early.insert(number, record);
            while let Some(record) = early.remove(&due) {
                write(&files[due], record)?;
                due += 1;
            }
        }
        Ok(())
    })
}
