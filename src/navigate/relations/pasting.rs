//! Finds where `##` may build a name. The patterns of the project's macros say how the name could be split, and the
//! part that no macro spells must be an argument somewhere.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::coverage::Gap;
use super::finder::Finder;
use super::mentions::holding;
use super::through_macros::Leads;
use crate::navigate::Entity;
use crate::project::RelativePath;
use crate::sema::FileClassifier;
use crate::store::FileId;
use crate::syntax::expand::{callees_with_argument, unspelled_parts};
use crate::syntax::facts::Kind;
use crate::syntax::text::words::{has_word, starts_hump};

/// Of more files than this, only those that also name a pasting macro are read.
const FEW_FILES: usize = 200;
/// So many files may give one part as an argument.
const MOST_SUPPLIERS: usize = 100;
/// A name is split at so many of its humps, for macros that paste two arguments together, if few files hold both halves.
const MOST_SPLITS: usize = 8;
const FEW_WITH_HALVES: usize = 40;
const MOST_PASTINGS: usize = 2;

impl Finder<'_> {
    pub(super) fn leads_by_pasting(&mut self, subject: &Entity) -> Result<Leads> {
        let (snapshot, name, mut leads) =
            (self.catalog.snapshot, subject.name.as_str(), Leads::default());
        let mut pasters_by_part: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
        // A part may be pasted together in turn.
        let mut wholes = vec![(name, MOST_PASTINGS)];
        while let Some((whole, pastings)) = wholes.pop() {
            for paste in snapshot.pastes_of(whole)? {
                let parts = unspelled_parts(&paste.pattern, whole).unwrap_or_default().into_iter();
                let longest = parts
                    .filter(|it| !it.starts_with(|first: char| first.is_ascii_digit()))
                    // One letter is an argument all over a large project, and seldom a part of a part.
                    .filter(|it| it.len() > 1 || pastings == MOST_PASTINGS)
                    .max_by_key(|it| it.len());
                match longest {
                    Some(part) => {
                        wholes.extend(
                            (pastings > 1 && !pasters_by_part.contains_key(part))
                                .then_some((part, pastings - 1)),
                        );
                        pasters_by_part.entry(part).or_default().insert(paste.name);
                    }
                    // The word filter knows no numbers.
                    None if paste.pattern.len() * 2 > name.len() => {
                        _ = leads.macros.insert(paste.name)
                    }
                    None => {}
                }
            }
        }
        for (part, pasters) in &pasters_by_part {
            let paths = self.paths_of(self.narrowed(self.files_with(&[part])?, pasters)?)?;
            let suppliers =
                holding(snapshot, paths, |text| callees_with_argument(text, part).next().is_some());
            self.add_suppliers(&mut leads, suppliers, part, name, pasters)?;
        }
        let bytes = name.as_bytes();
        let edges = (1..name.len()).filter(|&at| {
            name.is_char_boundary(at) && (bytes[at] == b'_' || starts_hump(bytes, at))
        });
        for (half, other) in edges.take(MOST_SPLITS).map(|at| name.split_at(at)) {
            let files = Some(self.files_with(&[half, other])?)
                .filter(|it| it.len() <= FEW_WITH_HALVES)
                .unwrap_or_default();
            let is_pair = |text: &str| {
                callees_with_argument(text, half).any(|(_, at)| {
                    text[at + half.len()..].trim_start_matches([',', ' ']).starts_with(other)
                })
            };
            let pairs = holding(snapshot, self.paths_of(files)?, is_pair);
            self.add_suppliers(&mut leads, pairs, half, name, &BTreeSet::new())?;
        }
        Ok(leads)
    }

    fn narrowed(&self, mut files: Vec<FileId>, pasters: &BTreeSet<String>) -> Result<Vec<FileId>> {
        if files.len() > FEW_FILES {
            let mut naming = BTreeSet::new();
            for paster in pasters.iter().take(FEW_FILES) {
                naming.extend(self.files_with(&[paster])?);
            }
            files.retain(|it| naming.contains(it));
        }
        Ok(files)
    }

    fn paths_of(&self, files: Vec<FileId>) -> Result<Vec<RelativePath>> {
        files.into_iter().filter_map(|it| self.catalog.snapshot.path(it).transpose()).collect()
    }

    /// Follows the macro calls among `suppliers` that have `part` as an argument.
    fn add_suppliers(
        &mut self,
        leads: &mut Leads,
        suppliers: Vec<RelativePath>,
        part: &str,
        name: &str,
        pasters: &BTreeSet<String>,
    ) -> Result<()> {
        let (catalog, snapshot) = (self.catalog, self.catalog.snapshot);
        let mut followed = 0;
        for path in suppliers {
            let Some(outline) = snapshot.outline_with_text(&path)? else { continue };
            let (text, mut is_followed) = (outline.text(), false);
            let definitions = LazyCell::new(|| catalog.macros_of(outline.file.id));
            for (callee, offset) in callees_with_argument(text, part) {
                let holds_it =
                    |it: &&Entity| it.code.is_some_and(|code| code.range().contains(&offset));
                let holder = may_be_in_directive(text, offset)
                    .then(|| definitions.iter().find(holds_it))
                    .flatten();
                if let Some(list) = holder.filter(|it| {
                    !leads.macros.contains(&it.name) && !leads.callees.contains(&it.name)
                }) {
                    is_followed = true;
                    if FileClassifier::new(catalog, &outline).expands_to(list, name) {
                        leads.macros.insert(list.name.clone());
                    } else {
                        self.add_users_of_list(leads, list, callee, pasters)?;
                    }
                } else if holder.is_none() && catalog.has(callee, Kind::Macro) {
                    is_followed = true;
                    leads.paths.insert(path.clone());
                    leads.supplied.entry(callee.into()).or_default().insert(part.into());
                }
            }
            followed += usize::from(is_followed);
            if followed > MOST_SUPPLIERS {
                self.coverage.note(Gap::Macros);
                break;
            }
        }
        Ok(())
    }

    /// `list` calls `callee`, which each of its users may give or define.
    fn add_users_of_list(
        &mut self,
        leads: &mut Leads,
        list: &Entity,
        callee: &str,
        pasters: &BTreeSet<String>,
    ) -> Result<()> {
        let is_parameter = has_word(list.text_of(&list.parts.parameters), callee);
        if !is_parameter && !self.catalog.has(callee, Kind::Macro) {
            return Ok(());
        }
        let mut lists = BTreeSet::from([list.name.clone()]);
        // A list is part of larger ones in its own file.
        let neighbours = self.catalog.macros_of(list.outline.file.id);
        while let Some(larger) = neighbours
            .iter()
            .find(|it| {
                !lists.contains(&it.name)
                    && lists.iter().any(|name| has_word(it.replacement(), name))
            })
            .filter(|_| lists.len() < FEW_FILES)
        {
            lists.insert(larger.name.clone());
        }
        for name in lists {
            let files = self.narrowed(self.files_with(&[&name])?, pasters)?;
            let has_it = |text: &str| has_word(text, &name);
            leads.paths.extend(holding(self.catalog.snapshot, self.paths_of(files)?, has_it));
            leads.callees.insert(name);
        }
        Ok(())
    }
}

/// Unpacking a file's macros takes longer than a look at the line.
fn may_be_in_directive(text: &str, offset: usize) -> bool {
    let (earlier, line) = text[..offset].rsplit_once('\n').unwrap_or(("", &text[..offset]));
    line.contains('#') || line.contains("*/") || earlier.trim_end().ends_with('\\')
}
