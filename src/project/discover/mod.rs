//! Decides which files are the project's sources. A whole walk and a single path follow the same rules.

mod configure;
mod judge;
mod walk;

use std::fs;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use serde::Serialize;
use strum::{EnumString, IntoStaticStr};

use super::build_settings::DATABASE_FILE;
use super::config::{CONFIG_FILE, Reading, Settings};
use super::git::{Checkout, IGNORE_FILE, Ignores};
use super::{
    BuildOptions, BuildSettings, RelativePath, Root, SettingsInputs, Stamp, query_folder, sniff,
};
use judge::{has_source_name, may_be_document};

#[derive(Debug, Clone)]
pub struct SourceFile {
    pub path: RelativePath,
    pub reading: Arc<Reading>,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, EnumString, IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum SkipReason {
    HiddenFolder,
    ExcludedByName,
    BuildOutput,
    GitIgnored,
    SymbolicLink,
    UnreadableFolder,
    NotARegularFile,
    NameNotUnicode,
    /// A linked git work tree, which is a project of its own.
    WorkTree,
}

/// A folder, or a file with a source extension.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Skipped {
    pub path: RelativePath,
    pub reason: SkipReason,
}

#[derive(Default)]
pub struct Discovered {
    /// Each with its stamp, if those were asked for.
    pub files: Vec<(SourceFile, Option<Stamp>)>,
    /// Those that may be orientation documents, going by their names.
    pub documents: Vec<RelativePath>,
    /// The files that are neither sources nor hidden, if those were asked for.
    pub others: Vec<(SourceFile, Option<Stamp>)>,
    pub skipped: Vec<Skipped>,
    /// Problems in configuration files.
    pub warnings: Vec<String>,
}

impl Discovered {
    pub fn merged(mut self, mut other: Discovered) -> Discovered {
        if self.files.len() < other.files.len() {
            std::mem::swap(&mut self, &mut other);
        }
        self.files.append(&mut other.files);
        self.documents.append(&mut other.documents);
        self.others.append(&mut other.others);
        self.skipped.append(&mut other.skipped);
        self.warnings.append(&mut other.warnings);
        self
    }

    /// In path order.
    pub fn take_sources(&mut self) -> Vec<SourceFile> {
        let files = std::mem::take(&mut self.files).into_iter();
        let mut sources: Vec<_> = files.map(|(source, _)| source).collect();
        sources.par_sort_unstable_by(|a, b| a.path.cmp(&b.path));
        sources
    }

    fn skip(&mut self, path: RelativePath, reason: SkipReason) {
        self.skipped.push(Skipped { path, reason });
    }
}

/// What holds inside one folder.
#[derive(Clone)]
struct Folder {
    path: RelativePath,
    settings: Arc<Settings>,
    ignores: Option<Arc<Ignores>>,
    is_git_ignored: bool,
    /// It has a built-in name such as `out`, or lies in such a folder, within a work tree.
    is_output: bool,
    /// How many folders, from this one up, are entered only because of an include path.
    generated_depth: usize,
}

pub struct Discovery<'a> {
    root: &'a Root,
    options: BuildOptions,
    /// What the options say, kept because that may load queries.
    settings: OnceLock<Arc<Settings>>,
    /// The root folder and what opening it found, kept because that runs git.
    top: OnceLock<(Folder, Vec<String>)>,
    observer: &'a dyn Observer,
    takes_stamps: bool,
    /// Set if files that are not sources are wanted. Those of the index itself are not.
    index_folder: Option<&'a Path>,
    build_settings: Arc<BuildSettings>,
}

/// Hears what a result depends on, before that is read, so that a watch set then misses nothing.
pub trait Observer: Sync {
    fn folder(&self, _path: &RelativePath) {}
    /// A folder that a configuration file or a sign of a build in it may keep from being skipped.
    fn skipped_folder(&self, _path: &RelativePath) {}
    /// A folder of `.scm` files, on which the facts of any source may depend.
    fn query_folder(&self, _folder: &Path) {}
    /// A file on which the whole tree depends: git's ignore rules, or a build's commands.
    fn setting_file(&self, _file: &Path) {}
    /// Whether the path is hidden depends on what this index file of git's lists.
    fn git_index(&self, _file: &Path, _path: &RelativePath) {}
}

impl Observer for () {}

/// As when git is not on the path, or distrusts the folder's owner.
fn without_git(
    error: &anyhow::Error,
    settings: &Settings,
    found: &mut Discovered,
) -> Option<Arc<Ignores>> {
    let warning = || format!("{error:#}; what git ignores is not skipped");
    found.warnings.extend(settings.git_ignore.then(warning));
    None
}

impl<'a> Discovery<'a> {
    pub fn new(root: &'a Root, options: &BuildOptions) -> Self {
        Self {
            root,
            options: options.clone(),
            settings: OnceLock::new(),
            top: OnceLock::new(),
            observer: &(),
            takes_stamps: false,
            index_folder: None,
            build_settings: Arc::default(),
        }
    }

    /// A stamp costs less while its folder is open.
    pub fn with_stamps(self) -> Self {
        Self { takes_stamps: true, ..self }
    }

    pub fn with_other_files(self, index_folder: &'a Path) -> Self {
        Self { index_folder: Some(index_folder), ..self }
    }

    pub fn finds_other_files(&self) -> bool {
        self.index_folder.is_some()
    }

    /// Headers on their include paths are sources, though git ignores them.
    pub fn with_build_settings(self, build_settings: Arc<BuildSettings>) -> Self {
        Self { build_settings, ..self }
    }

    /// Starts no git process, and reads no compile commands.
    pub fn settings_inputs(&self) -> SettingsInputs {
        let keys =
            self.settings_above(&RelativePath::default(), &mut Vec::new()).build_keys.clone();
        SettingsInputs::find(
            self.root,
            self.options.compile_commands.as_deref(),
            keys,
            self.observer,
        )
    }

    pub fn observed_by(self, observer: &'a dyn Observer) -> Self {
        Self { observer, ..self }
    }

    /// Every source at or below `path`, in no order. The path need not exist.
    pub fn find(&self, path: &RelativePath) -> Discovered {
        let (top, warnings) = self.top.get_or_init(|| self.open_root());
        let mut found = Discovered { warnings: warnings.clone(), ..Discovered::default() };
        let mut folder = top.clone();
        for name in path.parts() {
            let child = folder.path.child(name);
            let Ok(metadata) = fs::symlink_metadata(self.root.join(&child)) else { return found };
            if !metadata.is_dir() {
                if child == *path {
                    self.judge_file(
                        &folder,
                        name,
                        metadata.file_type(),
                        || Some(metadata),
                        &mut found,
                    );
                }
                return found;
            }
            match self.enter(&folder, name, &mut found) {
                Ok(inner) => folder = inner,
                Err(reason) => {
                    found.skipped.extend(reason.map(|reason| Skipped { path: child, reason }));
                    return found;
                }
            }
        }
        found.merged(self.walk(&folder, self.list(&folder)))
    }

    /// Whether the sources in this folder are the project's.
    pub fn enters(&self, path: &RelativePath) -> bool {
        let (top, _) = self.top.get_or_init(|| self.open_root());
        let step = |folder: Folder, name| self.enter(&folder, name, &mut Discovered::default());
        path.parts().try_fold(top.clone(), step).is_ok()
    }

    /// What is wrong with git or the configuration at the root.
    pub fn warnings_at_root(&self) -> Vec<String> {
        self.top.get_or_init(|| self.open_root()).1.clone()
    }

    /// How a file is to be read, from the configuration files above it. Starts no git process.
    pub fn reading(&self, path: &RelativePath, warnings: &mut Vec<String>) -> Arc<Reading> {
        self.settings_above(path, warnings).reading.clone()
    }

    /// Whether only its contents say that a file of this name is a source.
    pub fn depends_on_contents(name: &str) -> bool {
        !name.contains('.') || sniff::has_list_name(name)
    }

    pub fn has_document_name(path: &RelativePath) -> bool {
        may_be_document(&path.parent(), path.name())
    }

    /// Whether a file of this name could be a source. Starts no git process.
    pub fn has_source_name(&self, path: &RelativePath) -> bool {
        has_source_name(&self.settings_above(path, &mut Vec::new()), path.name())
    }

    /// The folder whose sources must be looked for again after a change to `path`, if it is more than `path`.
    pub fn reach_of_change(path: &RelativePath) -> Option<RelativePath> {
        if matches!(path.name(), CONFIG_FILE | IGNORE_FILE | ".git") {
            return Some(path.parent());
        }
        if query_folder::is_query_file(path.name().as_ref())
            || path.name() == DATABASE_FILE
            || path.name().ends_with(".rsp")
        {
            return Some(RelativePath::default());
        }
        // It may be the first or last sign of a build in a folder up to three levels up.
        let is_output_name = |folder: &RelativePath| {
            super::default_excluded_folders().any(|name| name.eq_ignore_ascii_case(folder.name()))
        };
        sniff::is_sign_of_build(path.name())
            .then(|| path.ancestors().take(3).filter(is_output_name).last())?
    }

    fn open_root(&self) -> (Folder, Vec<String>) {
        let is_top = self.root.path().join(".git").exists();
        let above = if is_top { Ok(None) } else { Ignores::above(self.root.path(), self.observer) };
        let mut found = Discovered::default();
        let (path, settings) = (RelativePath::default(), self.base_settings(&mut found.warnings));
        let ignores = above.unwrap_or_else(|error| without_git(&error, &settings, &mut found));
        self.observer.folder(&path);
        let folder = self.with_own_rules(
            Folder {
                path,
                settings,
                ignores,
                is_git_ignored: false,
                is_output: false,
                generated_depth: 0,
            },
            &mut found,
        );
        (folder, found.warnings)
    }

    fn enter(
        &self,
        parent: &Folder,
        name: &str,
        found: &mut Discovered,
    ) -> Result<Folder, Option<SkipReason>> {
        let folder = self.judge_folder(parent, name)?;
        self.observer.folder(&folder.path);
        if self.is_other_work_tree(&folder.path) {
            return Err(Some(SkipReason::WorkTree));
        }
        Ok(self.with_own_rules(folder, found))
    }

    /// A plain folder may gather the work trees of repositories that lie elsewhere. Those are its
    /// sources; any other linked work tree is a second copy of something.
    fn is_other_work_tree(&self, folder: &RelativePath) -> bool {
        Checkout::at(&self.root.join(folder)).is_some_and(|checkout| {
            checkout.is_linked()
                && (checkout.common_folder().starts_with(self.root.path())
                    || Checkout::around(&self.root.join(&folder.parent())).is_some())
        })
    }

    /// Adds the folder's own configuration and ignore rules to those it inherits.
    fn with_own_rules(&self, mut folder: Folder, found: &mut Discovered) -> Folder {
        let absolute = self.root.join(&folder.path);
        if absolute.join(".git").exists()
            && let Some(ignores) = Ignores::of_repository(&absolute, self.observer)
                .unwrap_or_else(|error| without_git(&error, &folder.settings, found))
        {
            (folder.ignores, folder.is_git_ignored, folder.is_output) =
                (Some(ignores), false, false);
        }
        folder.ignores = folder.ignores.map(|ignores| ignores.with_own_file(&absolute));
        folder.settings = self.configure(&folder.path, folder.settings, &mut found.warnings);
        folder
    }
}
