//! Reads files as they are now, without their facts.

use super::Snapshot;
use crate::project::{FolderReader, RelativePath, decode_lazily};

/// Each thread has its own. It is quickest for paths in order.
#[derive(Clone)]
pub struct TextReader<'a> {
    snapshot: &'a Snapshot<'a>,
    folder: FolderReader<'a>,
}

impl Snapshot<'_> {
    pub fn text_reader(&self) -> TextReader<'_> {
        TextReader { snapshot: self, folder: FolderReader::new(self.root) }
    }
}

impl TextReader<'_> {
    /// Nothing if it is gone, or is not text.
    pub fn read(&mut self, path: &RelativePath) -> Option<String> {
        let code_page = || self.snapshot.reading(path).encoding;
        Some(self.folder.read(path).and_then(|bytes| decode_lazily(bytes, code_page)).ok()?.text)
    }
}
