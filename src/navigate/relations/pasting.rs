//! Finds where `##` may build a name. The patterns of the project's macros say how the name could be split, and the
//! part that no macro spells must be an argument somewhere.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::finder::Finder;
use super::mentions::{Gap, holding};
use super::through_macros::Leads;
use crate::navigate::Entity;
use crate::project::RelativePath;
use crate::sema::FileClassifier;
use crate::store::FileId;
use crate::syntax::expand::{callees_with_argument, unspelled_parts};
use crate::syntax::facts::Kind;
use crate::syntax::text::words::has_word;

/// Of more files than this, only those that also name a pasting macro are read.
const FEW_FILES: usize = 200;
/// So many files may give one part as an argument.
const MOST_SUPPLIERS: usize = 100;
/// A name is split at so many of its underscores, for macros that paste two arguments together.
const MOST_SPLITS: usize = 6;

impl Finder<'_> {
    pub(super) fn leads_by_pasting(&mut self, subject: &Entity) -> Result<Leads> {
        let (snapshot, name, mut leads) =
            (self.catalog.snapshot, subject.name.as_str(), Leads::default());
        let mut pasters_by_part: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
        for paste in snapshot.pastes_of(name)? {
            let parts = unspelled_parts(&paste.pattern, name).unwrap_or_default();
            let longest = parts
                .into_iter()
                .filter(|it| !it.starts_with(|first: char| first.is_ascii_digit()))
                .max_by_key(|it| it.len());
            match longest {
                Some(part) => _ = pasters_by_part.entry(part).or_default().insert(paste.name),
                // The word filter knows no numbers.
                None if paste.pattern.len() * 2 > name.len() => _ = leads.macros.insert(paste.name),
                None => {}
            }
        }
        for (part, pasters) in &pasters_by_part {
            let files = self.narrowed(self.files_with(&[part])?, pasters)?;
            self.add_suppliers(&mut leads, files, part, name, pasters)?;
        }
        let edges = name
            .match_indices('_')
            .map(|it| it.0)
            .filter(|&at| at > 0 && at + 1 < name.len())
            .take(MOST_SPLITS);
        for at in edges {
            for (half, other) in [name.split_at(at + 1), (&name[at..], &name[..at])] {
                let files = self.files_with(&[half, other])?.into_iter().take(FEW_FILES).collect();
                self.add_suppliers(&mut leads, files, half, name, &BTreeSet::new())?;
            }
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

    /// Follows the macro calls among `files` that have `part` as an argument.
    fn add_suppliers(
        &mut self,
        leads: &mut Leads,
        files: Vec<FileId>,
        part: &str,
        name: &str,
        pasters: &BTreeSet<String>,
    ) -> Result<()> {
        let (catalog, snapshot) = (self.catalog, self.catalog.snapshot);
        let suppliers = holding(snapshot.root, self.paths_of(files)?, |text| {
            callees_with_argument(text, part).next().is_some()
        });
        let mut followed = 0;
        for path in suppliers {
            let Some(outline) = snapshot.outline_with_text(&path)? else { continue };
            let (definitions, mut is_followed) = (catalog.macros_of(outline.file.id), false);
            for (callee, offset) in callees_with_argument(outline.text(), part) {
                let holder = definitions
                    .iter()
                    .find(|it| it.code.is_some_and(|code| code.range().contains(&offset)));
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
                    leads.callees.insert(callee.into());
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
            leads.paths.extend(holding(self.catalog.snapshot.root, self.paths_of(files)?, has_it));
            leads.callees.insert(name);
        }
        Ok(())
    }
}
