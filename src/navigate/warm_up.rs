//! Prepares what every search for uses, subclasses or includers needs, while a new server waits for its first question.

use std::sync::Arc;
use std::thread::JoinHandle;

use anyhow::Result;

use crate::index::{Freshness, Session};
use crate::sema::Catalog;
use crate::snapshot::Snapshot;
use crate::syntax::body::Body;

/// Each takes a few hundredths of a second on Chromium. A question that needs a later one does it for itself.
const STEPS: [fn(&Session) -> Result<()>; 3] = [
    |_| {
        Body::prepare();
        Ok(())
    },
    |session| with_catalog(session, |catalog| _ = catalog.known_includes()),
    |session| with_catalog(session, |catalog| _ = catalog.includers()),
];

/// It works once, on a thread and a connection of its own, and neither builds nor writes the index.
/// No step starts while a question is being answered.
pub fn warm_up(session: &Arc<Session>) -> JoinHandle<()> {
    let session = session.clone();
    std::thread::spawn(move || {
        // A question would meet the same error, and can report or repair it.
        let _ = STEPS.iter().try_for_each(|step| {
            session.questions.give_way();
            step(&session)
        });
    })
}

fn with_catalog(session: &Session, load: fn(&Catalog)) -> Result<()> {
    let (state, freshness) = (session.stored_state()?, Freshness::default());
    // A snapshot would derive the stale files again, which has no small bound.
    if !state.store().summary()?.stale.is_empty() {
        return Ok(());
    }
    let snapshot = Snapshot::open(&session.project.root, &state, &freshness)?;
    Catalog::ask(&snapshot, |catalog| {
        load(catalog);
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use std::sync::OnceLock;
    use std::time::Duration;

    use super::*;
    use crate::index::{Project, Sweeping};
    use crate::navigate::View;
    use crate::project::{OptionChanges, Root};

    #[test]
    fn it_waits_for_the_end_of_a_question() {
        let tree = tempfile::tempdir().unwrap();
        std::fs::write(tree.path().join("a.h"), "int early;").unwrap();
        let project = Project::new(Root::open(tree.path()).unwrap(), None, 1).unwrap();
        let session = Session::new(project, Sweeping::Patiently, OptionChanges::default());
        warm_up(&session).join().unwrap();

        let warming = OnceLock::new();
        let has_overtaken = View::ask(&session, |_| {
            let warming = warming.get_or_init(|| warm_up(&session));
            std::thread::sleep(Duration::from_millis(300));
            Ok(warming.is_finished())
        });
        assert!(!has_overtaken.unwrap());
        warming.into_inner().unwrap().join().unwrap();
    }
}
