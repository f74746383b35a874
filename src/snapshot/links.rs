//! Symbolic links. None is indexed, but one may be another name for a source, or lead out of the root.

use std::hash::BuildHasher;

use anyhow::Result;
use foldhash::HashMap;

use super::Snapshot;
use crate::project::{RelativePath, SkipReason};
use crate::store::Subject;

/// The links to folders and to sources, by their own names.
pub(super) type SymbolicLinks = HashMap<String, Vec<RelativePath>>;

/// A path through a link, and the path inside the root that it leads to.
pub struct Alias {
    pub written: RelativePath,
    pub real: RelativePath,
}

impl Snapshot<'_> {
    fn symbolic_links(&self) -> Result<&SymbolicLinks> {
        if let Some(links) = self.links.get() {
            return Ok(links);
        }
        let mut links = SymbolicLinks::default();
        for link in self.store(Subject::Links).skipped_for(SkipReason::SymbolicLink)? {
            links.entry(link.path.name().into()).or_default().push(link.path);
        }
        Ok(self.links.get_or_init(|| links))
    }

    /// What an `#include` of `target` could reach by taking one of its parts as a link.
    pub fn aliases_for(&self, target: &str) -> Result<Vec<Alias>> {
        let (links, mut aliases) = (self.symbolic_links()?, Vec::new());
        if links.is_empty() {
            return Ok(aliases);
        }
        let parts: Vec<&str> = target.split('/').collect();
        for (at, part) in parts.iter().enumerate() {
            let alias = |link: &RelativePath| {
                let written =
                    RelativePath::parse(&format!("{link}/{}", parts[at + 1..].join("/")))?;
                Some(Alias { real: self.root.real_file(&written)?, written })
            };
            aliases.extend(links.get(*part).into_iter().flatten().filter_map(alias));
        }
        Ok(aliases)
    }

    /// Whether a changed file has come or gone, or includes other things than the index says.
    pub fn changes_links(&self) -> bool {
        self.overlay().changes_links
    }

    /// Two snapshots with the same value resolve every include alike. Nothing if this one has changes of its own
    /// that bear on includes.
    pub fn include_state(&self) -> Result<Option<u64>> {
        if self.changes_links() {
            return Ok(None);
        }
        let mut links: Vec<_> = self.symbolic_links()?.values().flatten().collect();
        links.sort();
        let targets: Vec<_> =
            links.iter().map(|link| std::fs::read_link(self.root.join(link)).ok()).collect();
        let state = (self.root.path(), self.summary.links_written, links, targets);
        Ok(Some(foldhash::quality::FixedState::default().hash_one(state)))
    }

    /// In path order. Nothing reads what they lead to, so it may hold whatever was not found.
    pub fn links_leaving_root(&self) -> Result<Vec<RelativePath>> {
        let links = self.symbolic_links()?.values().flatten();
        let leaves = |link: &&RelativePath| self.root.join(link).exists() && !self.root.holds(link);
        let mut leaving: Vec<_> = links.filter(leaves).cloned().collect();
        leaving.sort();
        Ok(leaving)
    }
}
