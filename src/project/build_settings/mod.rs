//! What the project's build tells the compiler: include paths, forced includes and defines. Nothing here is ever run.

mod command;
mod database;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::{Observer, RelativePath, Root};
use crate::syntax::expand::Definition;

pub use database::{DATABASE_FILE, SettingsInputs};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct BuildSettings {
    /// The compiled files in path order, each with the index of its flags.
    units: Vec<(RelativePath, u32)>,
    /// With no units, the configuration's own.
    flags: Vec<BuildFlags>,
    /// The sources that the build generates to include others.
    unity_files: BTreeSet<String>,
    /// The files from which commands take more flags.
    response_files: BTreeSet<RelativePath>,
    #[serde(skip)]
    all_include_paths: OnceLock<BTreeSet<String>>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BuildFlags {
    /// Its index among the project's.
    pub number: usize,
    /// Those inside the roots, in the order of the search.
    include_paths: Vec<RelativePath>,
    /// As an `#include` would name them.
    pub forced_includes: Vec<String>,
    /// By name, the parameters and the replacement. Nothing for a name that is known to be undefined.
    defines: BTreeMap<String, Option<(String, String)>>,
}

/// What an index knows of its settings without loading them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SettingsNote {
    /// Changes with the inputs. 0 if there are none.
    pub inputs: u64,
    /// Changes with the response files. 0 if there are none.
    responses: u64,
    /// Changes with the settings. 0 if there are none.
    pub digest: u64,
    /// The database that was read, as the user would name it.
    pub database: Option<String>,
    problems: Vec<String>,
    /// How many of the database's files are gone, and how many it names.
    missing: (usize, usize),
}

impl SettingsNote {
    /// Whether the response files are as they were when `settings` were read.
    pub fn has_responses_of(
        &self,
        settings: impl FnOnce() -> Arc<BuildSettings>,
        root: &Root,
        observer: &dyn Observer,
    ) -> bool {
        self.responses == 0 || self.responses == settings().digest_of_responses(root, observer)
    }

    pub fn check_units(&mut self, settings: &BuildSettings, root: &Root) {
        self.missing = (
            settings.units.iter().filter(|it| !root.join(&it.0).exists()).count(),
            settings.units.len(),
        );
    }

    pub fn problems(&self) -> impl Iterator<Item = String> {
        let (missing, all) = self.missing;
        let outdated = |name| {
            format!(
                "{name} is out of date: {missing} of the {all} files that it names are gone; generate it again"
            )
        };
        self.problems
            .iter()
            .cloned()
            .chain(self.database.as_ref().filter(|_| missing > 0).map(outdated))
    }
}

impl BuildFlags {
    pub fn definition(&self, name: &str) -> Option<Arc<Definition>> {
        let (parameters, replacement) = self.defines.get(name)?.as_ref()?;
        Some(Arc::new(Definition::new(parameters, replacement)))
    }

    /// Whether the build is known not to define the name. A compiler has reserved names of its own.
    pub fn lacks(&self, name: &str) -> bool {
        self.defines.get(name).map_or(!name.starts_with('_'), Option::is_none)
    }

    /// `NAME`, `NAME=value` or `NAME(a)=value`.
    fn define(&mut self, text: &str) {
        let (head, replacement) = text.split_once('=').unwrap_or((text, "1"));
        let (name, parameters) = head.split_at(head.find('(').unwrap_or(head.len()));
        self.defines.insert(name.trim().into(), Some((parameters.into(), replacement.into())));
    }
}

impl BuildSettings {
    /// A file that is not compiled has those of the nearest one that is.
    pub fn flags_for(&self, path: &RelativePath) -> Option<&BuildFlags> {
        let next = self.units.partition_point(|it| it.0 < *path);
        let around = &self.units[next.saturating_sub(1)..self.units.len().min(next + 1)];
        let likeness = |other: &RelativePath| {
            other.as_str().bytes().zip(path.as_str().bytes()).take_while(|(a, b)| a == b).count()
        };
        let nearest = around.iter().max_by_key(|it| likeness(&it.0));
        self.flags.get(nearest.map_or(0, |it| it.1 as usize))
    }

    /// Those of any file.
    pub fn include_paths(&self) -> &BTreeSet<String> {
        self.all_include_paths.get_or_init(|| {
            self.flags.iter().flat_map(|it| &it.include_paths).map(|it| it.to_string()).collect()
        })
    }

    pub fn unity_files(&self) -> &BTreeSet<String> {
        &self.unity_files
    }

    fn digest_of_responses(&self, root: &Root, observer: &dyn Observer) -> u64 {
        let digest = |path: &RelativePath| {
            observer.setting_file(&root.join(path));
            xxhash_rust::xxh3::xxh3_64(&root.read(path).map(|it| it.bytes).unwrap_or_default())
        };
        self.response_files.iter().map(digest).fold(0, |all: u64, it| all.rotate_left(1) ^ it)
    }

    pub fn has_include_paths(&self) -> bool {
        !self.flags.is_empty() && !self.include_paths().is_empty()
    }

    /// How early the includes of `from` are looked for in `folder`. 0 if they are not.
    pub fn precedence(&self, from: &RelativePath, folder: &str) -> usize {
        let in_order = |flags: &BuildFlags| {
            let paths = &flags.include_paths;
            paths.iter().position(|it| it.as_str() == folder).map_or(0, |at| paths.len() - at)
        };
        match (&self.flags[..], self.units.binary_search_by(|it| it.0.cmp(from))) {
            ([], _) => 0,
            (_, Ok(unit)) => self.flags.get(self.units[unit].1 as usize).map_or(0, in_order),
            // A header is compiled with the flags of whichever file includes it.
            ([first, rest @ ..], _)
                if rest.iter().all(|it| it.include_paths == first.include_paths) =>
            {
                in_order(first)
            }
            _ => self.include_paths().contains(folder).into(),
        }
    }

    pub fn forces_any(&self) -> bool {
        self.flags.iter().any(|it| !it.forced_includes.is_empty())
    }

    /// Whether some file is made to include one of this name.
    pub fn forces(&self, name: &str) -> bool {
        let mut forced = self.flags.iter().flat_map(|it| &it.forced_includes);
        forced.any(|it| it.rsplit('/').next().is_some_and(|last| last.eq_ignore_ascii_case(name)))
    }

    pub fn defined_names(&self) -> BTreeSet<&str> {
        self.flags.iter().flat_map(|it| it.defines.keys()).map(String::as_str).collect()
    }
}
