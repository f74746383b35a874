//! Runs a question on a snapshot of the project. The other files here each add their questions to [`View`].

use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use crate::index::{Answered, Freshness, Session};
use crate::snapshot::{Entity, Snapshot};
use crate::store::{ReadTransaction, Summary};

/// A question is asked again when it comes upon a changed file. Files that are saved all the time must not keep it from ending.
const MOST_ATTEMPTS: usize = 3;

pub struct View<'a> {
    snapshot: Snapshot<'a>,
    pub index_root: &'a Path,
    /// The summary that the previous question saw.
    pub previous_summary: Summary,
}

impl<'a> Deref for View<'a> {
    type Target = Snapshot<'a>;

    fn deref(&self) -> &Snapshot<'a> {
        &self.snapshot
    }
}

impl<'a> View<'a> {
    /// Answers one question, and afterwards writes back the files that it found changed.
    pub fn ask<T>(session: &Arc<Session>, question: impl Fn(&View) -> Result<T>) -> Result<T> {
        Ok(Self::ask_surely(session, question, |_| false)?.answer)
    }

    /// Like [`Self::ask`], by [`Session::ask_surely`].
    pub fn ask_surely<T>(
        session: &Arc<Session>,
        question: impl Fn(&View) -> Result<T>,
        is_miss: impl Fn(&T) -> bool,
    ) -> Result<Answered<T>> {
        let on_store = |state: &ReadTransaction, freshness: &Freshness| {
            let snapshot = Snapshot::open(&session.project.root, state, freshness)?;
            let previous_summary = session.note_served(&snapshot.summary);
            let view =
                View { snapshot, index_root: session.project.folder.path(), previous_summary };
            let answer = view.until_settled(&question)?;
            let mut changed = view.snapshot.close();
            changed.retain(|path| !freshness.unwritten.contains(path));
            Ok((answer, changed))
        };
        let Answered { answer: (answer, changed), gap } =
            session.ask_surely(on_store, |(answer, _)| is_miss(answer))?;
        session.write_back(&changed);
        Ok(Answered { answer, gap })
    }

    /// An answer that found a changed file on its way may have needed that file's new names earlier.
    fn until_settled<T>(&self, question: impl Fn(&View) -> Result<T>) -> Result<T> {
        for _ in 1..MOST_ATTEMPTS {
            let revision = self.revision();
            let answer = question(self);
            if self.revision() == revision {
                return answer;
            }
        }
        question(self)
    }

    /// A symbol or else data, with its text, or an error that names the id.
    pub fn known_entity(&self, id: &str, is_data: bool) -> Result<Entity> {
        let entity =
            self.entity_by_id_with_text(id)?.filter(|entity| entity.kind.is_data() == is_data);
        entity.with_context(|| {
            format!("{} not found: {id}", if is_data { "Data declaration" } else { "Symbol" })
        })
    }

    pub fn entity_by_id_with_text(&self, id: &str) -> Result<Option<Entity>> {
        self.entity(id)?.map_or(Ok(None), |entity| self.entity_with_text(&entity))
    }
}
