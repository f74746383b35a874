//! Says which files, and which declarations in them, may make a call that nobody spells.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::carriers::{Carriers, Extent, Lead};
use super::finder::Finder;
use super::mentions::{by_nearness, holding, may_hold};
use super::sight::{OutOfSight, Sight};
use crate::navigate::Outline;
use crate::project::RelativePath;
use crate::sema::{Decl, is_for_other_files};
use crate::store::{Brief, FileId, FileSet};

/// With more files that have only a carrier, each counts where its declaration and the class are in sight.
const FEW_FILES: usize = 100;

type CarriersByFile<'a> = HashMap<FileId, HashMap<&'a str, Extent>>;

/// The words that make a declaration worth resolving.
pub struct Clues<'a> {
    /// Those of user-defined literals.
    suffixes: &'a BTreeSet<String>,
    /// The class's own names.
    types: Vec<&'a str>,
    carriers: CarriersByFile<'a>,
}

impl Clues<'_> {
    pub fn are_in(&self, owner: &Brief, file: &Outline) -> bool {
        let code = owner.code_in(file.text());
        let carriers = self.carriers.get(&file.file.id);
        let has_one = |text: &str, least: Extent| {
            text.split(|it: char| !it.is_alphanumeric() && it != '_').any(|word| {
                self.types.contains(&word) || carriers.and_then(|it| it.get(word)) >= Some(&least)
            })
        };
        // The class before a definition's name is its scope, and no mention.
        let name = owner.name_offset.in_signature.map_or(0, usize::from);
        let (before, rest) =
            owner.signature().split_at_checked(name).unwrap_or((owner.signature(), ""));
        let before = before.trim_end_matches(|it: char| it.is_alphanumeric() || "_:".contains(it));
        let of_scope = if owner.kind.is_data() { Extent::Namesakes } else { Extent::Members };
        has_one(owner.name, Extent::Namesakes)
            || has_one(&file.facts.scopes[owner.scope as usize], of_scope)
            || [before, rest, code].iter().any(|text| has_one(text, Extent::Mentions))
            || self.suffixes.iter().any(|it| code.contains(it) || rest.contains(it))
    }
}

impl Finder<'_> {
    /// With the files that may have one. Those that name the class, which `homes` define, come first.
    pub fn clues<'c>(
        &mut self,
        leads: &'c [(Lead, Vec<RelativePath>)],
        carriers: &'c Carriers,
        homes: &[&Decl],
    ) -> Result<(Clues<'c>, Vec<RelativePath>)> {
        let (snapshot, suffixes, home) = (self.catalog.snapshot, &carriers.suffixes, homes[0]);
        let mut paths = Vec::from_iter(leads.iter().flat_map(|it| &it.1).cloned());
        let carriers = self.carriers_by_file(carriers, &paths, homes)?;
        if !is_for_other_files(home) {
            let id_at = |path: &_| self.catalog.or_note(snapshot.id_at(path));
            paths.retain(|path| id_at(path).is_some_and(|it| carriers.contains_key(&it)));
        }
        let others = Vec::from_iter(carriers.keys().copied());
        paths.extend(by_nearness(snapshot.paths_of(&others)?, home.path()));
        if !suffixes.is_empty() {
            // The word filter knows no numbers.
            let has_suffix = |text: &str| suffixes.iter().any(|it| text.contains(it));
            paths.extend(holding(snapshot, snapshot.paths_where(|_| true)?, has_suffix));
        }
        let mut seen = HashSet::default();
        paths.retain(|path| seen.insert(path.clone()));
        let types = leads.iter().map(|it| it.0.name.as_str()).collect();
        Ok((Clues { suffixes, types, carriers }, paths))
    }

    /// Those that each file may have. `naming` are the files that name the class, which `homes` define.
    fn carriers_by_file<'c>(
        &mut self,
        carriers: &'c Carriers,
        naming: &[RelativePath],
        homes: &[&Decl],
    ) -> Result<CarriersByFile<'c>> {
        let (catalog, own) =
            (self.catalog, Vec::from_iter(homes.iter().map(|it| it.outline.file.id)));
        let spelling = |name: &str| catalog.or_note(may_hold(catalog.snapshot, name, ""));
        if !is_for_other_files(homes[0]) {
            let all = HashMap::from_iter(carriers.names.iter().map(|it| (&**it.0, it.1.extent)));
            let files = catalog.with_hosts_and_guests(own[0]).into_iter();
            return Ok(files.map(|file| (file, all.clone())).collect());
        }
        let naming: Vec<FileId> =
            naming.iter().filter_map(|it| catalog.or_note(catalog.snapshot.id_at(it))).collect();
        let mut distinct = HashSet::from_iter(naming.iter().copied());
        let most = distinct.len() + FEW_FILES;
        let mut all = carriers.names.keys().flat_map(|it| spelling(it));
        let are_many = all.any(|it| distinct.insert(it) && distinct.len() > most);
        let sight = are_many.then(|| Sight::new(self.catalog)).flatten();
        let class_seen = sight.as_ref().map(|it| it.seeing(&own)).unwrap_or_default();
        // A file that names the class without an include for it has sight that the index does not know.
        let mut blind = FileSet::default();
        naming.into_iter().filter(|it| !class_seen.contains(*it)).for_each(|it| blind.insert(it));
        let (mut by_file, mut most) = (CarriersByFile::default(), 0);
        let mut out_of_sight = OutOfSight::default();
        for (name, carrier) in &carriers.names {
            crate::base::cancel::check()?;
            let mut files = spelling(name);
            most = most.max(files.len());
            if let Some(sight) = &sight {
                let (seen, others);
                seen = LazyCell::new(|| sight.seeing(&carrier.files));
                (files, others) = files.into_iter().partition::<Vec<_>, _>(|&it| {
                    blind.contains(it) || sight.has(&class_seen, it) && sight.has(&seen, it)
                });
                out_of_sight.add(catalog, name, carrier.files.len(), &others);
            }
            for file in files {
                by_file.entry(file).or_default().insert(name, carrier.extent);
            }
        }
        for (file, name) in out_of_sight.spelled(catalog.snapshot)? {
            by_file.entry(file).or_default().insert(name, carriers.names[name].extent);
        }
        self.coverage.candidates += most;
        Ok(by_file)
    }
}
