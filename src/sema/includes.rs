//! Follows an `#include` through symbolic links too, and to files that are not indexed.

use std::rc::Rc;

use super::catalog::Catalog;
use crate::derive::FileNames;
use crate::project::{BuildSettings, RelativePath, Root};
use crate::store::FileId;
use crate::syntax::facts::{Include, IncludeKind};

impl Catalog<'_> {
    /// Like [`Self::included_files`], and also finds a file that is not indexed, which costs a look at the disk.
    pub fn included_paths(
        &self,
        from: &RelativePath,
        target: &str,
        is_quoted: bool,
    ) -> Vec<RelativePath> {
        let indexed =
            || self.included_files(from, target, is_quoted).into_iter().map(|it| it.1).collect();
        let by_flags = self
            .build_settings()
            .has_include_paths()
            .then(indexed)
            .filter(|it: &Vec<_>| !it.is_empty());
        let on_disk =
            || file_on_disk(self.snapshot.root, from, target, is_quoted).map(|path| vec![path]);
        by_flags.or_else(on_disk).unwrap_or_else(indexed)
    }
}

impl FileNames for Catalog<'_> {
    fn files_named(&self, name: &str) -> Rc<[(FileId, RelativePath)]> {
        self.library.files_named(name)
    }

    fn build_settings(&self) -> &BuildSettings {
        self.library.settings()
    }

    fn aliases_for(&self, target: &str) -> Vec<(RelativePath, RelativePath)> {
        self.or_note(self.snapshot.aliases_for(target))
            .into_iter()
            .map(|it| (it.written, it.real))
            .collect()
    }
}

/// Where an include is found without an index.
pub fn include_on_disk(
    root: &Root,
    from: &RelativePath,
    include: &Include,
) -> Option<RelativePath> {
    match include.kind {
        IncludeKind::Macro => None,
        kind => file_on_disk(root, from, &include.target, kind == IncludeKind::Quote),
    }
}

/// Beside the file if the target is quoted, else at the root.
fn file_on_disk(
    root: &Root,
    from: &RelativePath,
    target: &str,
    is_quoted: bool,
) -> Option<RelativePath> {
    let target = target.replace('\\', "/");
    if target.starts_with('/') {
        return None;
    }
    let beside = is_quoted.then(|| format!("{}/{target}", from.parent()));
    let mut places =
        beside.into_iter().chain([target]).filter_map(|path| RelativePath::parse(&path));
    places.find_map(|path| root.real_file(&path))
}
