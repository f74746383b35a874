//! Finds `compile_commands.json`, and reads it together with the root's configuration.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::hash::BuildHasher;
use std::io::BufReader;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};
use foldhash::HashMap;
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::command::{Places, flags_of, words};
use super::{BuildFlags, BuildSettings, SettingsNote};
use crate::base::memo::Memo;
use crate::project::config::BuildKeys;
use crate::project::{Observer, RelativePath, Root, Stamp, decode};

pub const DATABASE_FILE: &str = "compile_commands.json";
const LARGEST_DATABASE: u64 = 4 << 30;
/// Build folders may have one folder for each configuration, two levels down at most.
const BUILD_FOLDERS: &[&str] = &["build", "_build", ".build", "out", "cmake-build"];
const MOST_FOLDERS: usize = 64;

/// All that the settings follow from.
#[derive(Hash)]
pub struct SettingsInputs {
    keys: BuildKeys,
    database: Option<PathBuf>,
    stamp: Option<i64>,
    problem: Option<String>,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    directory: String,
    file: String,
    command: Option<String>,
    arguments: Option<Vec<String>>,
}

impl SettingsInputs {
    /// `named` is the user's own choice of a database, which may lie anywhere.
    pub(in crate::project) fn find(
        root: &Root,
        named: Option<&Path>,
        keys: BuildKeys,
        observer: &dyn Observer,
    ) -> Self {
        let as_file = |path: PathBuf| if path.is_dir() { path.join(DATABASE_FILE) } else { path };
        let configured = keys.database.as_ref().map(|it| {
            root.relative(it).ok().filter(|it| root.holds(it) || !root.join(it).exists())
        });
        let (candidates, mut problem) = match (named, configured) {
            (Some(named), _) => (vec![as_file(root.path().join(named))], None),
            (None, Some(Some(inside))) => (vec![as_file(root.join(&inside))], None),
            (None, Some(None)) => (Vec::new(), Some("compileCommands must name a file inside the root; --compile-commands can name any".into())),
            (None, None) => (usual_places(root), None),
        };
        candidates.iter().for_each(|it| observer.setting_file(it));
        let found = candidates
            .iter()
            .filter_map(|it| Some((it, it.metadata().ok().filter(fs::Metadata::is_file)?)));
        // The root's own is the user's choice among the builds. Otherwise the last build is.
        let newest = found.rev().max_by_key(|(path, metadata)| {
            (path.parent() == Some(root.path()), metadata.modified().ok())
        });
        if let (None, [only], true) =
            (&newest, &candidates[..], named.is_some() || keys.database.is_some())
        {
            problem = Some(format!(
                "{} does not exist; no build settings come from it",
                shown(root, only)
            ));
        }
        if let Some(real) = newest.as_ref().and_then(|it| dunce::canonicalize(it.0).ok()) {
            observer.setting_file(&real);
        }
        Self {
            keys,
            stamp: newest.as_ref().map(|it| Stamp::of(&it.1).0),
            database: newest.map(|it| it.0.clone()),
            problem,
        }
    }

    /// Whether `note` was made from the same inputs.
    pub fn gave(&self, note: &SettingsNote) -> bool {
        self.stamp != Some(Stamp::UNSETTLED.0) && note.inputs == self.digest()
    }

    fn digest(&self) -> u64 {
        let is_empty =
            self.database.is_none() && self.problem.is_none() && self.keys == BuildKeys::default();
        if is_empty { 0 } else { foldhash::quality::FixedState::default().hash_one(self) }
    }

    pub fn load(&self, root: &Root) -> (BuildSettings, SettingsNote) {
        let mut note = SettingsNote {
            inputs: self.digest(),
            problems: self.problem.iter().cloned().collect(),
            ..SettingsNote::default()
        };
        let mut settings = BuildSettings::default();
        if let Some(path) = &self.database {
            let name = shown(root, path);
            match read_database(root, path) {
                Ok(read) => {
                    (settings, note.database) = (read, Some(name));
                    note.check_units(&settings, root);
                    note.responses = settings.digest_of_responses(root, &());
                }
                Err(error) => note.problems.push(format!("{name} is not used: {error:#}")),
            }
        }
        self.add_configured(root, &mut settings, &mut note.problems);
        if !settings.flags.is_empty() {
            note.digest =
                xxhash_rust::xxh3::xxh3_64(&postcard::to_stdvec(&settings).unwrap_or_default());
        }
        (settings, note)
    }

    /// The configuration's paths come before the build's, and its defines replace those.
    fn add_configured(
        &self,
        root: &Root,
        settings: &mut BuildSettings,
        problems: &mut Vec<String>,
    ) {
        let BuildKeys { include_paths, defines, .. } = &self.keys;
        if settings.flags.is_empty() && !(include_paths.is_empty() && defines.is_empty()) {
            settings.flags.push(BuildFlags::default());
        }
        let mut paths = Vec::new();
        for text in include_paths {
            match root.below(&normalized(&root.path().join(text.replace('\\', "/")))) {
                Some(path) => paths.push(path),
                None => problems.push(format!("includePaths holds {text}, which lies outside the root and is ignored; --further-root can add a folder")),
            }
        }
        for flags in &mut settings.flags {
            flags.include_paths.splice(..0, paths.iter().cloned());
            defines.iter().for_each(|it| flags.define(it));
        }
    }
}

fn shown(root: &Root, path: &Path) -> String {
    root.below(path).map_or_else(|| path.display().to_string(), |it| it.to_string())
}

fn is_for_builds(name: &str) -> bool {
    BUILD_FOLDERS.iter().any(|it| name.to_lowercase().starts_with(it))
}

fn usual_places(root: &Root) -> Vec<PathBuf> {
    let folders_in = |folder: &PathBuf| {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let mut all: Vec<PathBuf> = entries
            .filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir()))
            .map(|it| it.path())
            .collect();
        all.sort();
        all
    };
    let is_for_builds =
        |folder: &PathBuf| is_for_builds(&folder.file_name().unwrap_or_default().to_string_lossy());
    let top = root.path().to_path_buf();
    let first: Vec<PathBuf> =
        folders_in(&top).into_iter().filter(is_for_builds).take(MOST_FOLDERS).collect();
    let is_above_builds = |folder: &&PathBuf| !folder.join(DATABASE_FILE).exists();
    let second: Vec<PathBuf> =
        first.iter().filter(is_above_builds).flat_map(folders_in).take(MOST_FOLDERS).collect();
    let third: Vec<PathBuf> = second
        .iter()
        .filter(|it| is_for_builds(it))
        .flat_map(folders_in)
        .take(MOST_FOLDERS)
        .collect();
    [vec![top], first, second, third]
        .concat()
        .into_iter()
        .map(|it| it.join(DATABASE_FILE))
        .collect()
}

fn normalized(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut whole, part| {
        if part == Component::ParentDir {
            whole.pop();
        } else {
            whole.push(part);
        }
        whole
    })
}

/// Where one entry's paths start.
struct WorkingFolder<'a> {
    root: &'a Root,
    path: PathBuf,
    /// Every entry names the same few folders.
    known: &'a Memo<PathBuf, Option<RelativePath>>,
    response_files: &'a RefCell<BTreeSet<RelativePath>>,
}

impl Places for WorkingFolder<'_> {
    fn inside(&self, path: &str) -> Option<RelativePath> {
        let whole = normalized(&self.path.join(path.replace('\\', "/")));
        self.known.get(whole.as_path(), || self.root.below(&whole))
    }

    fn response(&self, path: &str) -> Option<String> {
        let path = self.inside(path)?;
        self.response_files.borrow_mut().insert(path.clone());
        self.text_of(&path)
    }

    fn has_file(&self, path: &RelativePath) -> bool {
        self.root.holds_file(path)
    }
}

impl WorkingFolder<'_> {
    fn text_of(&self, path: &RelativePath) -> Option<String> {
        Some(decode(self.root.read(path).ok()?.bytes, None).ok()?.text)
    }

    /// The sources that a generated file of a unity build includes. Any other generated file has none.
    fn sources_in(&self, generated: &RelativePath) -> Vec<RelativePath> {
        let is_unity = ["unity", "unified", "jumbo"]
            .iter()
            .any(|it| generated.name().to_lowercase().contains(it));
        let text = is_unity.then(|| self.text_of(generated)).flatten().unwrap_or_default();
        let targets = text.lines().filter_map(|it| {
            it.strip_prefix("#include")?.trim().strip_prefix(['"', '<'])?.strip_suffix(['"', '>'])
        });
        targets
            .filter_map(|it| {
                self.root.below(&normalized(&self.root.join(&generated.parent()).join(it)))
            })
            .collect()
    }
}

/// Entries are handed on as they are read, since the file may have gigabytes.
struct EachEntry<F>(F);

impl<'de, F: FnMut(Entry)> Visitor<'de> for EachEntry<F> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an array of compile commands")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut entries: A) -> Result<(), A::Error> {
        while let Some(entry) = entries.next_element()? {
            self.0(entry);
        }
        Ok(())
    }
}

/// If it fits this tree nowhere, it was written for another.
fn read_database(root: &Root, path: &Path) -> Result<BuildSettings> {
    let file = File::open(path)?;
    ensure!(file.metadata()?.len() <= LARGEST_DATABASE, "it is larger than the limit of 4 GiB");
    let (mut settings, mut numbers, known) =
        (BuildSettings::default(), HashMap::default(), Memo::default());
    let (mut outside, own) =
        (None, root.below(&path.with_file_name("")).filter(|it| !it.is_root()));
    let response_files = RefCell::default();
    let add = |entry: Entry| {
        let folder = WorkingFolder {
            root,
            path: path.with_file_name(entry.directory.replace('\\', "/")),
            known: &known,
            response_files: &response_files,
        };
        let Some(unit) = folder.inside(&entry.file) else { return outside = Some(entry.file) };
        let is_generated = own.as_ref().is_some_and(|own| {
            own.shared_folders(&unit) == own.parts().count() && own.parts().any(is_for_builds)
        });
        let units = if is_generated { folder.sources_in(&unit) } else { vec![unit.clone()] };
        if units.is_empty() {
            return;
        }
        settings.unity_files.extend(is_generated.then(|| unit.to_string()));
        let arguments =
            entry.arguments.unwrap_or_else(|| words(&entry.command.unwrap_or_default()));
        let number =
            *numbers.entry(flags_of(&arguments, &unit, &folder)).or_insert_with_key(|flags| {
                settings.flags.push(BuildFlags { number: settings.flags.len(), ..flags.clone() });
                settings.flags.len() as u32 - 1
            });
        settings.units.extend(units.into_iter().map(|it| (it, number)));
    };
    let text =
        BufReader::new(encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(file));
    serde_json::Deserializer::from_reader(text).deserialize_seq(EachEntry(add))?;
    if let (true, Some(example)) = (settings.units.is_empty(), outside) {
        anyhow::bail!("it names no file of this tree, but {example}; generate it again here");
    }
    settings.response_files = response_files.into_inner();
    settings.units.sort_by(|a, b| a.0.cmp(&b.0));
    settings.units.dedup_by(|a, b| a.0 == b.0);
    Ok(settings)
}
