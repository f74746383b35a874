//! Which files declare a name, and in which scopes.

use std::ops::ControlFlow;
use std::sync::Arc;

use anyhow::Result;
use foldhash::HashMap;

use super::Snapshot;
use crate::base::mutex::locked;
use crate::project::RelativePath;
use crate::store::{BaseKey, FileId, NameFilter, Posting, ScopeId, Subject, Tag};

pub type Spellings = Arc<[(String, Arc<[Posting]>)]>;

/// So many are remembered, which take about 40 MB. A name counts as ten.
const MOST_POSTINGS: usize = 3 << 20;

/// What a search has read already, which the lookups that follow it need again.
#[derive(Default)]
pub struct KnownNames {
    /// The postings hold for this revision of the snapshot.
    revision: usize,
    postings: HashMap<String, Spellings>,
    posting_count: usize,
    scopes: HashMap<ScopeId, Arc<str>>,
    /// The paths that the index gives, whether or not a file has changed since.
    pub paths: HashMap<FileId, RelativePath>,
}

impl KnownNames {
    pub fn at_revision(revision: usize) -> Self {
        Self { revision, ..Self::default() }
    }
}

impl Snapshot<'_> {
    /// Each spelling of `name`, whatever its case, with its postings in order.
    pub fn postings(&self, name: &str) -> Result<Spellings> {
        let name = name.to_ascii_lowercase();
        if let Some(known) = locked(&self.names).postings.get(&name) {
            return Ok(known.clone());
        }
        let revision = self.revision();
        let spellings: Spellings = self
            .merged_postings(&name)?
            .into_iter()
            .map(|(name, all)| (name, all.into()))
            .collect();
        let mut known = locked(&self.names);
        if known.revision == revision {
            known.posting_count += spellings.iter().map(|it| it.1.len() + 10).sum::<usize>();
            if known.posting_count > MOST_POSTINGS {
                (known.postings, known.posting_count) = Default::default();
            }
            known.postings.insert(name, spellings.clone());
        }
        Ok(spellings)
    }

    /// `name` is in lower case.
    fn merged_postings(&self, name: &str) -> Result<Vec<(String, Vec<Posting>)>> {
        let mut spellings = self.store(Subject::name(name)).postings(name)?;
        let overlay = self.overlay();
        if overlay.files.is_empty() {
            return Ok(spellings);
        }
        for (_, postings) in &mut spellings {
            postings.retain(|posting| !overlay.replaces(posting.file));
        }
        for (spelling, posting) in overlay.names.get(name).into_iter().flatten() {
            match spellings.iter_mut().find(|(known, _)| known == spelling) {
                Some((_, postings)) => postings.push(*posting),
                None => spellings.push((spelling.clone(), vec![*posting])),
            }
        }
        spellings.iter_mut().for_each(|(_, postings)| postings.sort());
        Ok(spellings)
    }

    /// The files with declarations that may be built on a base, each with the tag of such a declaration's name.
    pub fn built_on(&self, base: BaseKey) -> Result<Vec<(FileId, Tag)>> {
        let mut found = self.store(Subject::BuiltOn(base)).built_on(base)?;
        let overlay = self.overlay();
        found.retain(|it| !overlay.replaces(it.0));
        for changed in overlay.files.values() {
            let later = &changed.bases[changed.bases.partition_point(|it| it.0 < base)..];
            found.extend(later.iter().take_while(|it| it.0 == base).map(|it| (changed.id, it.1)));
        }
        Ok(found)
    }

    pub fn scope(&self, id: ScopeId) -> Result<Arc<str>> {
        if let Some(name) = locked(&self.names).scopes.get(&id) {
            return Ok(name.clone());
        }
        let provisional = self.overlay().scopes.get(&id).cloned();
        let name: Arc<str> =
            provisional.map_or_else(|| self.store(Subject::Links).scope(id), Ok)?.into();
        locked(&self.names).scopes.insert(id, name.clone());
        Ok(name)
    }

    pub fn scope_id(&self, name: &str) -> Result<Option<ScopeId>> {
        if let Some(id) = self.overlay().scope_ids.get(name) {
            return Ok(Some(*id));
        }
        Ok(self.store(Subject::Links).scope_id(name)?)
    }

    /// The names that pass the filter, until it has about enough, and whether those are all. Some may have no postings.
    pub fn names_matching(&self, filter: &NameFilter) -> Result<(Vec<String>, bool)> {
        let (mut names, is_complete) = self.store(Subject::Names).names_matching(filter)?;
        let overlay = self.overlay();
        if !overlay.files.is_empty() {
            let changed = overlay.names.values().flatten();
            let accepted =
                changed.filter(|(name, posting)| filter.accepts(name, posting.kind.is_none()));
            names.extend(accepted.map(|(name, _)| name.clone()));
            names.sort();
            names.dedup();
        }
        Ok((names, is_complete))
    }

    /// Shows `look` bytes that hold the signatures of each file, or of those `among`, until it breaks off.
    pub fn scan_signatures(
        &self,
        among: Option<&[FileId]>,
        mut look: impl FnMut(FileId, &[u8]) -> ControlFlow<()>,
    ) -> Result<()> {
        let overlay = self.overlay();
        for outline in overlay.outlines() {
            let declarations = outline.facts.declarations.iter();
            let texts = declarations.flat_map(|it| {
                [it.signature.as_str(), it.data.as_ref().map_or("", |it| &it.type_text)]
            });
            if look(outline.file.id, texts.collect::<String>().as_bytes()).is_break() {
                return Ok(());
            }
        }
        let look_at_stored = |id, bytes: &[u8]| {
            if overlay.replaces(id) { ControlFlow::Continue(()) } else { look(id, bytes) }
        };
        Ok(self.store(Subject::Everything).scan_facts(among, look_at_stored)?)
    }
}
