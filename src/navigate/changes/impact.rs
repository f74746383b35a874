//! Who may be affected by a change to a function, a variable or a macro.

use anyhow::Result;

use crate::navigate::{Doubt, Symbol, Use, UseSearch, View, Wanted};

/// So many other overloads are searched for calls that no longer fit.
const MOST_OVERLOADS: usize = 6;

#[derive(Default)]
pub struct Impact {
    /// The direct uses outside tests.
    pub users: Vec<Use>,
    /// The uses in tests, at any depth.
    pub tests: Vec<Use>,
    /// In files of a usual size.
    pub effort: usize,
    pub is_cut: bool,
}

impl View<'_> {
    pub fn impact(&self, symbol: &Symbol, depth: u32, has_new_head: bool) -> Result<Impact> {
        let main = symbol.main();
        let mut searches = vec![self.uses(main, UseSearch::to_depth(depth))?];
        // A call that no longer fits may now seem to mean another overload.
        if has_new_head && main.kind.is_callable() {
            let namesakes = self.named(&symbol.name(), &Wanted::default())?.items;
            let overloads =
                namesakes.iter().filter(|it| it.name() == symbol.name() && !it.has(main));
            for overload in overloads.take(MOST_OVERLOADS) {
                let mut search = self.uses(overload.main(), UseSearch::to_depth(1))?;
                search.uses.iter_mut().for_each(|it| it.doubt = Some(Doubt::Overloaded));
                searches.push(search);
            }
        }
        let mut impact = Impact::default();
        for search in searches {
            impact.effort += search.coverage.effort();
            impact.is_cut |= search.coverage.is_cut();
            for found in search.uses {
                let is_likely = found.depth == 1 || found.doubt <= Some(Doubt::InMacro);
                if is_likely && self.is_test(found.user.as_ref())? {
                    impact.tests.push(found);
                } else if found.depth == 1 {
                    impact.users.push(found);
                }
            }
        }
        Ok(impact)
    }
}
