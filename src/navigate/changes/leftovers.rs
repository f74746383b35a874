//! What still refers to a declaration or a file that is gone, and so is likely an error.

use anyhow::Result;

use crate::navigate::effort::{CUT_SEARCH, SCANNED_BYTES};
use crate::navigate::{Entity, FileFilter, Pattern, Target, TextScope, View, Wanted};
use crate::project::RelativePath;
use crate::syntax::text::words::has_word;

const MOST_HITS: usize = 200;

#[derive(Default)]
pub struct Leftovers {
    pub places: Vec<(RelativePath, u32)>,
    /// Something else has the name, and the places may mean that.
    pub is_doubtful: bool,
    pub is_cut: bool,
    /// In files of a usual size.
    pub effort: usize,
}

impl View<'_> {
    pub fn leftovers(&self, removed: &Entity) -> Result<Leftovers> {
        let (name, namesakes) =
            (removed.qualified_name(), self.named(&removed.name, &Wanted::default())?.items);
        let is_doubtful =
            namesakes.iter().any(|it| it.name() != name || it.main().kind.is_function_definition());
        let mut found = Leftovers { is_doubtful, ..self.places_of(&removed.name, |_| true)? };
        if !is_doubtful {
            return Ok(found);
        }
        let mut graph = None;
        for (path, line) in std::mem::take(&mut found.places) {
            let owner = self.outline_with_text(&path)?.and_then(|it| it.owner_of(line));
            let Some(owner) = owner.filter(|it| it.code.is_some()) else { continue };
            let (_, body) = match graph.take().filter(|(id, _)| *id == owner.id()) {
                Some(known) => graph.insert(known),
                None => graph.insert((owner.id(), self.body_graph(&owner)?)),
            };
            let is_left = body.calls.iter().chain(&body.accesses).any(|it| {
                let is_anothers =
                    matches!(&it.target, Target::Resolved(other) if other.qualified_name() != name);
                it.line == line && has_word(&it.text, &removed.name) && !is_anothers
            });
            found.places.extend(is_left.then_some((path, line)));
        }
        Ok(found)
    }

    /// Nothing while a file of that name remains.
    pub fn leftover_includes(&self, removed: &RelativePath) -> Result<Leftovers> {
        if !self.files_meant(removed.name())?.is_empty() {
            return Ok(Leftovers::default());
        }
        self.places_of(removed.name(), |line| {
            line.trim_start().starts_with('#') && has_word(line, "include")
        })
    }

    fn places_of(&self, word: &str, keeps: impl Fn(&str) -> bool) -> Result<Leftovers> {
        let (pattern, scope) =
            (Pattern::literal(word, true, true)?, TextScope::Ranked(FileFilter::All));
        let found = self.search_text(&pattern, &scope, 0, MOST_HITS)?;
        let reading = (found.read_bytes / SCANNED_BYTES).max(1);
        let kept = found.matches.into_iter().filter(|it| it.lines.iter().any(|line| keeps(line)));
        let places: Vec<_> = kept.map(|it| (it.path, it.line)).collect();
        Ok(Leftovers {
            effort: reading.max(places.len()) + usize::from(found.is_cut) * CUT_SEARCH,
            places,
            is_doubtful: false,
            is_cut: found.is_cut,
        })
    }
}
