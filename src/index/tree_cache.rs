//! The parse trees of recently edited files, bounded in bytes.

use std::collections::VecDeque;

use crate::project::{RelativePath, SourceFile};
use crate::syntax::facts::Facts;
use crate::syntax::{Previous, Reader, Reuse};

/// Some hundreds of ordinary files.
const MOST_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct TreeCache {
    /// The least recently used first.
    trees: VecDeque<(RelativePath, Previous)>,
    bytes: usize,
}

impl TreeCache {
    pub fn read(&mut self, reader: &mut Reader, source: &SourceFile, text: &str) -> (Facts, Reuse) {
        let cached = self.trees.iter().rposition(|(path, _)| *path == source.path);
        let mut previous = cached.and_then(|index| self.take(index));
        let read = reader.reread(text, &source.reading.dialect.macros, &mut previous);
        if let Some(previous) = previous.filter(|previous| previous.bytes() <= MOST_BYTES) {
            self.bytes += previous.bytes();
            self.trees.push_back((source.path.clone(), previous));
        }
        while self.bytes > MOST_BYTES && self.take(0).is_some() {}
        read
    }

    fn take(&mut self, index: usize) -> Option<Previous> {
        let (_, previous) = self.trees.remove(index)?;
        self.bytes -= previous.bytes();
        Some(previous)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::Queries;

    #[test]
    fn the_least_recently_used_trees_go_when_the_bytes_run_out() {
        let (mut cache, mut reader) = (TreeCache::default(), Reader::new(Queries::built_in()));
        let text = "int value;\n".repeat(10_000);
        let mut read = |name: &str| {
            let source = SourceFile {
                path: RelativePath::default().child(name),
                reading: Default::default(),
            };
            let (_, reuse) = cache.read(&mut reader, &source, &text);
            assert!(cache.bytes <= MOST_BYTES);
            reuse
        };
        for name in ["a", "b", "c", "d", "e"] {
            assert_eq!(read(name), Reuse::None);
        }
        assert_eq!((read("e"), read("a")), (Reuse::Whole, Reuse::None));
    }
}
