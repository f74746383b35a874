//! What a derivation reads of the project.

use std::sync::Arc;

use anyhow::Result;

use crate::project::{BuildSettings, Discovery, RelativePath, Root, SourceFile, decode};
use crate::store::{Declarations, Definers, FileId, PerFile, ReadTransaction, Resolved};
use crate::syntax::facts::{Facts, Links};
use crate::syntax::text::buckets::Buckets;

/// Nothing is checked against the disk: a change there makes its own dependents stale once it is seen.
pub trait Sources {
    /// The files that have a `#define` of the name.
    fn definers(&self, name: &str) -> Result<Vec<FileId>>;
    fn path(&self, file: FileId) -> Result<Option<RelativePath>>;
    /// For a file that has a path.
    fn facts(&self, file: FileId) -> Result<Facts<Declarations>>;
    fn links(&self, file: FileId) -> Result<Option<Links>>;
    /// Where they are known without a look at the file.
    fn resolved_includes(&self, _file: FileId) -> Option<&[Resolved]> {
        None
    }
    /// By the last part of the path, in any case.
    fn files_named(&self, name: &str) -> Result<Vec<(FileId, RelativePath)>>;
    /// The files that have a placed include of a file of this name.
    fn hosts(&self, name: &str) -> Result<Vec<FileId>>;
    /// Nothing means "any file".
    fn files_with_words(&self, words: &[Buckets]) -> Result<Option<Vec<FileId>>>;
    fn text(&self, path: &RelativePath) -> Option<(SourceFile, String)>;
    fn settings(&self) -> Result<Arc<BuildSettings>>;
}

/// An index as it stands.
pub struct Indexed<'a> {
    pub root: &'a Root,
    pub discovery: &'a Discovery<'a>,
    pub state: &'a ReadTransaction,
    pub building: Option<Building<'a>>,
}

/// What a build knows, and has not written yet.
#[derive(Clone, Copy)]
pub struct Building<'a> {
    pub definers: &'a Definers,
    pub includes: &'a PerFile<Resolved>,
}

impl Sources for Indexed<'_> {
    fn definers(&self, name: &str) -> Result<Vec<FileId>> {
        Ok(self
            .building
            .map_or_else(|| self.state.store().definers(name), |it| Ok(it.definers.of(name)))?)
    }

    fn path(&self, file: FileId) -> Result<Option<RelativePath>> {
        Ok(self.state.store().path(file)?)
    }

    fn facts(&self, file: FileId) -> Result<Facts<Declarations>> {
        // Threads wait for the store, so unpacking is done after it is let go.
        let packed = self.state.store().packed(file)?;
        Ok(packed.lazy()?)
    }

    fn links(&self, file: FileId) -> Result<Option<Links>> {
        let packed = self.state.store().packed(file)?;
        Ok(Some(packed.head()?))
    }

    fn resolved_includes(&self, file: FileId) -> Option<&[Resolved]> {
        self.building?.includes.of(file).filter(|it| *it != [Resolved::UNKNOWN])
    }

    fn files_named(&self, name: &str) -> Result<Vec<(FileId, RelativePath)>> {
        Ok(self.state.store().files_named(name)?)
    }

    fn hosts(&self, name: &str) -> Result<Vec<FileId>> {
        Ok(self.state.store().hosts(name)?)
    }

    fn files_with_words(&self, words: &[Buckets]) -> Result<Option<Vec<FileId>>> {
        Ok(self.state.store().files_with_words(words)?)
    }

    fn text(&self, path: &RelativePath) -> Option<(SourceFile, String)> {
        let reading = self.discovery.reading(path, &mut Vec::new());
        let text = decode(self.root.read(path).ok()?.bytes, reading.encoding).ok()?.text;
        Some((SourceFile { path: path.clone(), reading }, text))
    }

    fn settings(&self) -> Result<Arc<BuildSettings>> {
        Ok(self.state.store().build_settings()?)
    }
}
