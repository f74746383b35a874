//! A snapshot of C++ in a string, with no index on the disk, for tests.

use std::sync::Arc;

use super::Snapshot;
use crate::derive::Library;
use crate::index::Freshness;
use crate::project::{Contents, Reading, RelativePath, Root, Stamp};
use crate::store::{ReadTransaction, Store};

/// Each file of `project` follows a line `-- path`. Text before the first is `main.cc`.
pub fn with_snapshot<T>(project: &str, question: impl FnOnce(Snapshot) -> T) -> T {
    with_configured_snapshot(project, Reading::default(), question)
}

pub fn with_configured_snapshot<T>(
    project: &str,
    reading: Reading,
    question: impl FnOnce(Snapshot) -> T,
) -> T {
    let (root, freshness, reading) = (Root::nowhere(), Freshness::default(), Arc::new(reading));
    let state = ReadTransaction::begin(Store::in_memory().unwrap()).unwrap();
    let snapshot = Snapshot::open(&root, &state, &freshness).unwrap();
    let mut files = vec![("main.cc", String::new())];
    for line in project.trim_start().lines().map(str::trim_start) {
        match line.strip_prefix("-- ") {
            Some(path) => files.push((path, String::new())),
            None => files.last_mut().unwrap().1 += &format!("{line}\n"),
        }
    }
    for (path, text) in files.into_iter().filter(|(_, text)| !text.is_empty()) {
        let path = RelativePath::parse(path).unwrap();
        let contents = Contents { bytes: text.into(), stamp: Stamp::UNSETTLED };
        let parsed = snapshot
            .parse_contents(&path, Ok(contents), reading.clone(), &Library::new(&snapshot))
            .unwrap();
        snapshot.lay_over(&path, parsed).unwrap();
    }
    snapshot.settle().unwrap();
    question(snapshot)
}
