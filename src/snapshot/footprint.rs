//! What a question has read, and whether that is still as it was.
//!
//! Every read of the store names its subject. So an answer can outlast the updates that have no bearing on it.

use std::sync::{Arc, MutexGuard};

use anyhow::Result;
use foldhash::HashSet;

use super::Snapshot;
use crate::base::mutex::locked;
use crate::index::Freshness;
use crate::store::{FileId, FileSet, Store, Subject};
use crate::syntax::text::buckets::Buckets;

#[derive(Default, Clone)]
pub(super) struct Reads {
    files: FileSet,
    subjects: HashSet<Subject>,
    /// What the word filter was asked for, which a changed file may have come to hold.
    words: HashSet<Vec<Buckets>>,
    /// Those of the earlier answers that were used again.
    adopted: Vec<Arc<Reads>>,
}

impl Reads {
    fn note(&mut self, subject: Subject) {
        match subject {
            Subject::File(file) => self.files.insert(file),
            _ => _ = self.subjects.insert(subject),
        }
    }

    /// With the adopted ones merged in.
    fn merged(&self) -> Self {
        let mut all = Self { adopted: Vec::new(), ..self.clone() };
        for Self { files, subjects, words, .. } in self.adopted.iter().map(Arc::as_ref) {
            files.iter().for_each(|file| all.files.insert(file));
            all.subjects.extend(subjects);
            all.words.extend(words.iter().cloned());
        }
        all
    }

    fn covers(&self, changed: &Subject) -> bool {
        match changed {
            Subject::File(file) => self.files.contains(*file),
            // Include closures are kept apart from any question, so each depends on the links.
            Subject::Links | Subject::Everything => true,
            _ => self.subjects.contains(changed),
        }
    }
}

pub struct Footprint {
    include_state: u64,
    written: u64,
    reads: Arc<Reads>,
}

impl Snapshot<'_> {
    /// The store, for reading about `subject` and nothing else.
    pub(super) fn store(&self, subject: Subject) -> MutexGuard<'_, Store> {
        self.note_read(subject);
        self.state.store()
    }

    pub(super) fn note_read(&self, subject: Subject) {
        locked(&self.reads).note(subject);
    }

    /// Whoever asks may go on to read the files from the disk.
    pub(super) fn note_search(&self, words: &[Buckets], found: &[FileId]) {
        let mut reads = locked(&self.reads);
        reads.words.insert(words.into());
        found.iter().for_each(|file| reads.files.insert(*file));
    }

    /// Nothing unless a watcher vouches for the index as it is.
    fn vouched_include_state(&self) -> Result<Option<u64>> {
        let Freshness { unwritten_documents, gap, is_of_sources_only, .. } = self.freshness;
        let is_vouched = gap.is_none()
            && !is_of_sources_only
            && unwritten_documents.is_empty()
            && self.overlay().files.is_empty();
        if is_vouched { self.include_state() } else { Ok(None) }
    }

    /// All that has been read so far. Nothing if a later snapshot could not tell whether that has changed.
    pub fn footprint(&self) -> Result<Option<Footprint>> {
        Ok(self.vouched_include_state()?.map(|include_state| Footprint {
            include_state,
            written: self.summary.written,
            reads: locked(&self.reads).merged().into(),
        }))
    }

    /// Whether all that an earlier snapshot had read is as it was. It then counts as read by this one too.
    pub fn adopts(&self, earlier: &Footprint) -> Result<bool> {
        let Reads { subjects, words, .. } = &*earlier.reads;
        if self.vouched_include_state()? != Some(earlier.include_state) {
            return Ok(false);
        } else if earlier.written != self.summary.written {
            let store = self.state.store();
            let changed: HashSet<Subject> =
                store.changes_since(earlier.written)?.into_iter().collect();
            if subjects.contains(&Subject::Everything)
                || changed.iter().any(|it| earlier.reads.covers(it))
            {
                return Ok(false);
            }
            for subject in changed {
                if let Subject::File(file) = subject
                    && store.may_hold_any(file, words.iter().map(Vec::as_slice))?
                {
                    return Ok(false);
                }
            }
        }
        locked(&self.reads).adopted.push(earlier.reads.clone());
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::index::{Progress, Project, UpdateRequest};
    use crate::project::{BuildOptions, RelativePath, Root};
    use crate::store::ReadTransaction;
    use crate::syntax::text::buckets::{Case, required_words};

    #[test]
    fn what_was_read_outlasts_only_the_edits_that_have_no_bearing_on_it() {
        let path = |text| RelativePath::parse(text).unwrap();
        for (file, text, is_unrelated) in [
            ("far.cc", "void Farther() { Walk(); }", true),
            ("notes.txt", "Heat", true),
            ("oven.h", "void Cool();", false),
            ("far.cc", "void Far() { Heat(); }", false),
            ("far.cc", "struct Kiln {};", false),
            ("far.cc", "#include \"oven.h\"", false),
            ("new.cc", "", false),
        ] {
            let tree = tempfile::tempdir().unwrap();
            std::fs::write(tree.path().join("oven.h"), "void Bake();").unwrap();
            std::fs::write(tree.path().join("far.cc"), "void Far() {}").unwrap();
            let project = Project::new(Root::open(tree.path()).unwrap(), None, 1).unwrap();
            project.build(&BuildOptions::default(), &Progress::default()).unwrap();
            let begin = || ReadTransaction::begin(project.folder.open().unwrap()).unwrap();
            let (state, freshness) = (begin(), Freshness::default());
            let before = Snapshot::open(&project.root, &state, &freshness).unwrap();
            before.outline_at(&path("oven.h")).unwrap();
            before.postings("Kiln").unwrap();
            before.files_with_words(&required_words("Heat", true, Case::Exact)).unwrap();
            let footprint = before.footprint().unwrap().unwrap();

            std::fs::write(tree.path().join(file), text).unwrap();
            project.update(&UpdateRequest::of(vec![path(file)]), &Progress::default()).unwrap();
            let state = begin();
            let after = Snapshot::open(&project.root, &state, &freshness).unwrap();
            assert_ne!(after.summary.written, before.summary.written);
            assert_eq!(after.adopts(&footprint).unwrap(), is_unrelated, "{file}: {text}");
        }
    }
}
