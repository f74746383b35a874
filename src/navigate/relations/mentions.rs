//! The files that mention a word, within a budget that one question shares.

use std::cmp::Reverse;
use std::rc::Rc;

use anyhow::Result;
use foldhash::HashSet;

use crate::navigate::text::required_words;
use crate::navigate::{Outline, View};
use crate::project::RelativePath;

/// Counted in work, not time, so that answers repeat. Each comes to about a second.
const MOST_FILES: usize = 1500;
const MOST_CODE_BYTES: usize = 4 << 20;

/// How much of the project a question looked at.
#[derive(Debug, Default)]
pub struct Coverage {
    /// Those that may mention a name that was searched for. A file counts once for each name.
    pub candidate_files: usize,
    pub searched_files: usize,
    /// Some uses need not spell any name, as with operators, constructors and destructors.
    pub misses_implicit_uses: bool,
    pub(super) code_bytes: usize,
}

impl Coverage {
    pub fn is_complete(&self) -> bool {
        self.searched_files == self.candidate_files && !self.misses_implicit_uses
    }

    /// Counts one more file as searched, unless the budget is spent.
    pub(super) fn admit_file(&mut self) -> bool {
        let has_room = self.searched_files < MOST_FILES && self.code_bytes < MOST_CODE_BYTES;
        self.searched_files += usize::from(has_room);
        has_room
    }
}

impl View<'_> {
    /// The files that may hold any of `words`, nearest to `origin` first.
    pub(super) fn mentions(
        &self,
        words: &[&str],
        origin: &RelativePath,
    ) -> Result<Vec<RelativePath>> {
        let mut stored = HashSet::default();
        for word in words {
            match self.store.files_with_words(&required_words(word, true))? {
                Some(files) => {
                    for file in files {
                        stored.extend(self.store.path(file)?);
                    }
                }
                // The filter knows only ASCII words.
                None => stored.extend(self.paths_where(|_| true)?),
            }
        }
        let mut paths = self.with_changes(stored.into_iter(), |_| true);
        paths.sort_by_cached_key(|path| Reverse((path == origin, origin.shared_folders(path))));
        Ok(paths)
    }

    pub(super) fn outline_with_text(&self, path: &RelativePath) -> Result<Option<Rc<Outline>>> {
        self.outline_at(path)?.map_or(Ok(None), |outline| self.with_text(&outline))
    }
}
