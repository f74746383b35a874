//! The files whose rows in the index are out of date, indexed in memory the way the store would.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use foldhash::HashMap;

use super::names::KnownNames;
use super::{Outline, Snapshot};
use crate::base::mutex::locked;
use crate::project::RelativePath;
use crate::store::{
    BaseKey, FileId, FileRow, MacroRows, Names, Posting, ScopeId, Stale, Subject, Tag, buckets_of,
};
use crate::syntax::facts::Facts;

#[derive(Default)]
pub struct Overlay {
    pub files: BTreeMap<RelativePath, ChangedFile>,
    /// A changed file keeps its stored id, and a new one gets an unused id.
    pub paths: HashMap<FileId, RelativePath>,
    /// By the name in lower case: each spelling with one of its postings.
    pub names: HashMap<String, Vec<(String, Posting)>>,
    /// The scopes that the index lacks, with provisional ids, in both directions.
    pub scope_ids: HashMap<String, ScopeId>,
    pub scopes: HashMap<ScopeId, String>,
    /// Some file has come or gone, or makes other things visible than the index says.
    pub changes_links: bool,
    pub revision: usize,
    /// The changes whose dependents are still to be laid over too.
    pub stale: BTreeSet<Stale>,
}

pub struct ChangedFile {
    pub id: FileId,
    pub stored: Option<FileRow>,
    /// Absent if the file is gone, or is no longer text.
    pub outline: Option<Arc<Outline>>,
    /// The buckets of its words, sorted.
    pub buckets: Vec<u32>,
    pub macro_rows: MacroRows,
    pub bases: Vec<(BaseKey, Tag)>,
}

impl ChangedFile {
    /// Its text is that of the index, and only what other files give it has changed.
    pub fn is_only_derived(&self) -> bool {
        self.stored
            .as_ref()
            .zip(self.outline.as_ref())
            .is_some_and(|(old, new)| (old.hash, old.reading) == (new.file.hash, new.file.reading))
    }
}

/// What the index would file a changed file under. It is taken before the facts are packed into an outline.
#[derive(Default)]
pub struct Entries {
    names: Names,
    buckets: Vec<u32>,
    macro_rows: MacroRows,
}

impl Entries {
    pub fn of(facts: &Facts, text: &str, cues: &[String]) -> Self {
        let mut buckets = buckets_of(text, facts, cues);
        buckets.sort_unstable();
        Self { names: Names::of(facts), buckets, macro_rows: MacroRows::of(facts) }
    }
}

impl Overlay {
    pub fn outlines(&self) -> impl Iterator<Item = &Arc<Outline>> {
        self.files.values().filter_map(|changed| changed.outline.as_ref())
    }

    /// Whether what the index says of the file no longer holds.
    pub fn replaces(&self, file: FileId) -> bool {
        self.paths.contains_key(&file)
    }

    pub fn file(&self, id: FileId) -> Option<&ChangedFile> {
        self.files.get(self.paths.get(&id)?)
    }

    fn scope_id(&mut self, name: &str) -> ScopeId {
        let next = ScopeId::provisional(self.scopes.len());
        let id = *self.scope_ids.entry(name.into()).or_insert(next);
        self.scopes.entry(id).or_insert_with(|| name.into());
        id
    }
}

impl Snapshot<'_> {
    /// Lays the file's present state over the index, and returns that.
    pub(super) fn lay_over(
        &self,
        path: &RelativePath,
        parsed: Option<(Outline, Entries)>,
    ) -> Result<Option<Arc<Outline>>> {
        let (mut overlay, store) = (self.overlay(), self.store(Subject::Everything));
        let stored = store.file_at(path)?;
        let earlier = overlay.files.get(path).map(|it| it.id);
        let id = match stored.as_ref().map(|it| it.id).or(earlier) {
            Some(id) => id,
            None => store.unused_file_id(overlay.paths.len())?,
        };
        if overlay.paths.insert(id, path.clone()).is_some() {
            overlay
                .names
                .values_mut()
                .for_each(|all| all.retain(|(_, posting)| posting.file != id));
        }
        let (outline, entries) = parsed.unzip();
        let Entries { names, buckets, macro_rows } = entries.unwrap_or_default();
        let laid = overlay.files.get(path).map(|it| it.outline.clone());
        let hash_before = laid
            .as_ref()
            .map_or(stored.as_ref().map(|it| it.hash), |it| it.as_ref().map(|it| it.file.hash));
        if hash_before != outline.as_ref().map(|it| it.file.hash) {
            let before = match laid {
                Some(laid) => laid.as_deref().map(Outline::whole_facts),
                None => stored.as_ref().map(|it| store.facts(it.id)).transpose()?,
            };
            overlay.stale.extend(Stale::between(
                path,
                before.as_ref(),
                outline.as_ref().map(Outline::whole_facts).as_ref(),
            ));
        }
        let mut scopes = Vec::new();
        for scope in &names.scopes {
            scopes.push(store.scope_id(scope)?.unwrap_or_else(|| overlay.scope_id(scope)));
        }
        for (name, scope, kind) in names.iter() {
            let posting = Posting { scope: scopes[scope], file: id, kind };
            overlay
                .names
                .entry(name.to_ascii_lowercase())
                .or_default()
                .push((name.into(), posting));
        }
        overlay.changes_links |= match (&stored, &outline) {
            (Some(_), Some(now)) => !store.links(id)?.mean_the_same(&now.facts.links()),
            _ => true,
        };
        let outline = outline.map(|it| Arc::new(Outline { file: FileRow { id, ..it.file }, ..it }));
        overlay.files.insert(
            path.clone(),
            ChangedFile {
                id,
                stored,
                outline: outline.clone(),
                buckets,
                macro_rows,
                bases: names.bases,
            },
        );
        overlay.revision += 1;
        *locked(&self.names) = KnownNames::at_revision(overlay.revision);
        Ok(outline)
    }
}
