//! Prepares what every search for uses, subclasses or includers needs, while a new server waits for its first question.

use std::sync::Arc;

use anyhow::Result;

use crate::index::{Freshness, Session};
use crate::sema::Catalog;
use crate::snapshot::Snapshot;
use crate::syntax::body::Body;

/// It works once, on a thread and a connection of its own, and neither builds nor writes the index.
pub fn warm_up(session: &Arc<Session>) {
    let session = session.clone();
    std::thread::spawn(move || {
        Body::prepare();
        // A question would meet the same error, and can report or repair it.
        let _ = load_includes(&session);
    });
}

fn load_includes(session: &Session) -> Result<()> {
    let (state, freshness) = (session.stored_state()?, Freshness::default());
    // A snapshot would derive the stale files again, which has no small bound.
    if !state.store().summary()?.stale.is_empty() {
        return Ok(());
    }
    let snapshot = Snapshot::open(&session.project.root, &state, &freshness)?;
    Catalog::ask(&snapshot, |catalog| Ok(catalog.includers())).map(drop)
}
