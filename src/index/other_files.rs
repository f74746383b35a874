//! Keeps the files that are not sources in the index, for text search and for finding them by name.

use anyhow::Result;
use foldhash::HashMap;

use super::{Pace, Project, pipeline};
use crate::project::{ReadError, RelativePath, Root, SourceFile, Stamp, decode};
use crate::store::{Content, OtherFile, OtherRecord, Store};
use crate::syntax::text::grams::{CommonGrams, GramFilter};

/// An update gives a larger file no filter, since it may be a log that grows all the time. Every search then reads it.
const MOST_BYTES_IN_AN_UPDATE: u64 = 4 << 20;

/// How the index differs from the tree. Lists are in no order.
#[derive(Default)]
pub struct OtherChanges {
    /// New ones too.
    pub changed: Vec<SourceFile>,
    pub gone: Vec<RelativePath>,
}

impl OtherChanges {
    pub fn is_empty(&self) -> bool {
        self.changed.is_empty() && self.gone.is_empty()
    }

    /// `found` are all that discovery finds at or below `path`.
    pub fn add(
        &mut self,
        root: &Root,
        store: &Store,
        path: &RelativePath,
        found: Vec<(SourceFile, Option<Stamp>)>,
    ) -> Result<()> {
        let stored = store.other_files_within(path)?.into_iter();
        let mut stored: HashMap<_, _> =
            stored.map(|it| (it.path, (it.stamp, it.reading))).collect();
        for (file, now) in found {
            let is_same = stored.remove(&file.path).is_some_and(|(stamp, reading)| {
                reading == file.reading.digest()
                    && now
                        .or_else(|| root.stamp(&file.path))
                        .is_some_and(|now| now.vouches_for(stamp))
            });
            self.changed.extend((!is_same).then_some(file));
        }
        self.gone.extend(stored.into_keys());
        Ok(())
    }
}

impl Project {
    /// Hands each file's record to `write` on this thread, in the order of `files`. A file that is gone has none.
    pub(super) fn read_other_files(
        &self,
        files: &[SourceFile],
        common: &CommonGrams,
        is_update: bool,
        mut write: impl FnMut(&SourceFile, Option<OtherRecord>) -> Result<()>,
    ) -> Result<()> {
        let most_bytes = if is_update { MOST_BYTES_IN_AN_UPDATE } else { u64::MAX };
        let read = |file: &SourceFile| record(&self.root, file, common, most_bytes);
        if files.len() <= super::update::FEW_FILES {
            return files.iter().try_for_each(|file| write(file, read(file)));
        }
        pipeline::in_order(
            Pace::for_files(self.threads()),
            files,
            || (),
            |(), file| Ok(read(file)),
            write,
        )
    }
}

fn record(
    root: &Root,
    file: &SourceFile,
    common: &CommonGrams,
    most_bytes: u64,
) -> Option<OtherRecord> {
    let stamp = root.stamp(&file.path)?;
    let grams = root.text_size(&file.path).and_then(|size| {
        if size > most_bytes {
            return Ok(GramFilter::of_any_text());
        }
        let decoded = decode(root.read_discovered(&file.path)?.bytes, file.reading.encoding)?;
        Ok(GramFilter::of(&decoded.text, common))
    });
    let (stamp, content) = match &grams {
        Ok(_) => (stamp, Content::Text),
        Err(ReadError::Binary) => (stamp, Content::Binary),
        Err(ReadError::TooLarge) => (stamp, Content::Unread),
        // The cause may pass without any change to the file.
        Err(ReadError::Other(_)) => (Stamp::UNSETTLED, Content::Unread),
        Err(ReadError::Missing | ReadError::NotAFile | ReadError::OutsideRoot) => return None,
    };
    let file =
        OtherFile { path: file.path.clone(), stamp, reading: file.reading.digest(), content };
    Some(OtherRecord { file, grams: grams.unwrap_or_default() })
}
