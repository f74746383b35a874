//! The files that are not sources, as they are now.

use anyhow::Result;
use foldhash::HashSet;

use super::Snapshot;
use crate::index::OtherChanges;
use crate::project::RelativePath;
use crate::store::{OtherFile, Subject};
use crate::syntax::text::grams::Literals;

/// How the tree differs from what the index says of them.
#[derive(Default)]
pub struct Differences {
    present: Vec<RelativePath>,
    outdated: HashSet<RelativePath>,
}

impl Snapshot<'_> {
    /// Those of this name in any ASCII case, or else all. Binary ones are among them. In no order.
    pub fn other_files_named(&self, name: Option<&str>) -> Result<Vec<RelativePath>> {
        let stored = match name {
            Some(name) => self.store(Subject::OtherFiles).other_files_named(name)?,
            None => self.store(Subject::OtherFiles).other_files_within(&RelativePath::default())?,
        };
        let mut paths = self.with_differences(stored)?;
        paths.retain(|path| name.is_none_or(|name| path.name().eq_ignore_ascii_case(name)));
        Ok(paths)
    }

    /// Those that may be text which holds the literals, in no order.
    pub fn other_files_holding(&self, literals: &Literals) -> Result<Vec<RelativePath>> {
        let grams = literals.grams(self.common_grams()?);
        let stored = self.store(Subject::OtherFiles).other_files_with(&grams)?;
        self.with_differences(stored)
    }

    /// Those that are too large to search, or that the system refused.
    pub fn unread_other_files(&self) -> Result<Vec<RelativePath>> {
        let stored =
            self.store(Subject::OtherFiles).unread_other_files()?.into_iter().map(|it| it.path);
        let changed = self.differences()?.present.iter().cloned();
        let mut paths: Vec<_> =
            stored.chain(changed).filter(|path| self.root.is_unreadable_text(path)).collect();
        paths.sort();
        paths.dedup();
        Ok(paths)
    }

    fn with_differences(&self, stored: Vec<OtherFile>) -> Result<Vec<RelativePath>> {
        let Differences { present, outdated } = self.differences()?;
        let kept = stored.into_iter().map(|it| it.path).filter(|path| !outdated.contains(path));
        Ok(kept.chain(present.iter().cloned()).collect())
    }

    fn differences(&self) -> Result<&Differences> {
        if let Some(known) = self.other_differences.get() {
            return Ok(known);
        }
        let (mut changes, top) = (OtherChanges::default(), RelativePath::default());
        if self.freshness.is_of_sources_only {
            let folder = self.store(Subject::OtherFiles).folder().to_owned();
            let found = self.discovery().with_stamps().with_other_files(&folder).find(&top);
            changes.add(self.root, &self.store(Subject::Everything), &top, found.others)?;
        }
        let present: Vec<_> = changes.changed.into_iter().map(|it| it.path).collect();
        let outdated = present.iter().cloned().chain(changes.gone).collect();
        Ok(self.other_differences.get_or_init(|| Differences { present, outdated }))
    }
}
