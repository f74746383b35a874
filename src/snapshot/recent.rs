//! The facts of the last few huge files, kept between questions. Loading one takes milliseconds,
//! and a search is usually followed by a read of what it found.

use std::collections::VecDeque;
use std::sync::Mutex;

use crate::base::mutex::locked;
use crate::store::{Declarations, FileRow};
use crate::syntax::facts::Facts;

const FEWEST_DECLARATIONS: u32 = 2000;
/// The kept files have at most this many declarations in all, which take about 12 MB.
const MOST_DECLARATIONS: u32 = 200_000;

struct Kept {
    /// When the index that it came from was written. A change to a macro in another file may change the facts.
    written: u64,
    file: FileRow,
    facts: Facts<Declarations>,
}

/// The oldest first.
static KEPT: Mutex<VecDeque<Kept>> = Mutex::new(VecDeque::new());

fn size(file: &FileRow) -> u32 {
    file.symbols + file.data
}

pub fn is_worth_keeping(file: &FileRow) -> bool {
    (FEWEST_DECLARATIONS..=MOST_DECLARATIONS).contains(&size(file))
}

/// Only facts from the same state of the index, so they cannot be stale.
pub fn take(written: u64, file: &FileRow) -> Option<Facts<Declarations>> {
    let mut kept = locked(&KEPT);
    let is_same =
        |it: &Kept| (it.written, it.file.hash, &it.file.path) == (written, file.hash, &file.path);
    let at = kept.iter().position(is_same)?;
    kept.remove(at).map(|it| it.facts)
}

/// `facts` came from the store.
pub fn keep(written: u64, file: FileRow, mut facts: Facts<Declarations>) {
    facts.declarations.forget_unpacked();
    let mut kept = locked(&KEPT);
    kept.retain(|it| it.file.path != file.path);
    kept.push_back(Kept { written, file, facts });
    while kept.iter().map(|it| size(&it.file)).sum::<u32>() > MOST_DECLARATIONS {
        kept.pop_front();
    }
}
