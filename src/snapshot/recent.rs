//! The facts of the last few huge files, kept between questions. Loading one takes milliseconds,
//! and a search is usually followed by a read of what it found.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use crate::store::{Declarations, FileRow};
use crate::syntax::facts::Facts;

const FEWEST_DECLARATIONS: u32 = 2000;
/// The kept files have at most this many declarations in all, which take about 12 MB.
const MOST_DECLARATIONS: u32 = 200_000;

/// The oldest first.
static KEPT: Mutex<VecDeque<(FileRow, Facts<Declarations>)>> = Mutex::new(VecDeque::new());

fn size(file: &FileRow) -> u32 {
    file.symbols + file.data
}

pub fn is_worth_keeping(file: &FileRow) -> bool {
    (FEWEST_DECLARATIONS..=MOST_DECLARATIONS).contains(&size(file))
}

/// Only facts of the same bytes, read with the same settings, so they cannot be stale.
pub fn take(file: &FileRow) -> Option<Facts<Declarations>> {
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    let is_same = |it: &FileRow| {
        (it.hash, it.reading, it.key, &it.path) == (file.hash, file.reading, file.key, &file.path)
    };
    let at = kept.iter().position(|(known, _)| is_same(known))?;
    kept.remove(at).map(|(_, facts)| facts)
}

/// `facts` came from the store.
pub fn keep(file: FileRow, mut facts: Facts<Declarations>) {
    facts.declarations.forget_unpacked();
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    kept.retain(|(known, _)| known.path != file.path);
    kept.push_back((file, facts));
    while kept.iter().map(|(file, _)| size(file)).sum::<u32>() > MOST_DECLARATIONS {
        kept.pop_front();
    }
}
