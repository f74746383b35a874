//! Decides which files are the project's sources. A whole walk and a single path follow the same rules.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, DirEntry, FileType, Metadata};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use serde::Serialize;
use strum::{EnumString, IntoStaticStr};

use super::build_settings::DATABASE_FILE;
use super::config::{BuildKeys, CONFIG_FILE, Reading, Settings};
use super::git::{Checkout, IGNORE_FILE, Ignores};
use super::query_folder;
use super::{
    BuildOptions, BuildSettings, DEFAULT_INDEX_FOLDER, RelativePath, Root, SettingsInputs, Stamp,
    sniff,
};
use crate::syntax::{QuerySet, has_unit_name};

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

type Listing = Vec<(OsString, DirEntry)>;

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

    fn settings_above(&self, path: &RelativePath, warnings: &mut Vec<String>) -> Arc<Settings> {
        let mut folder = RelativePath::default();
        let mut settings = self.configure(&folder, self.base_settings(warnings), warnings);
        for name in path.parent().parts() {
            folder = folder.child(name);
            settings = self.configure(&folder, settings, warnings);
        }
        settings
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

    fn configure(
        &self,
        folder: &RelativePath,
        inherited: Arc<Settings>,
        warnings: &mut Vec<String>,
    ) -> Arc<Settings> {
        let path = folder.child(CONFIG_FILE);
        if fs::symlink_metadata(self.root.join(&path)).is_err() {
            return inherited;
        }
        let mut warn = |line: Option<usize>, problem: String| {
            warnings.push(format!(
                "{path}{}: {problem}",
                line.map(|line| format!(":{line}")).unwrap_or_default()
            ));
        };
        match self.root.read(&path) {
            Ok(contents) => {
                let mut settings = inherited.configured(contents.bytes, &mut warn);
                if !folder.is_root() && settings.build_keys != BuildKeys::default() {
                    warn(None, "includePaths, defines and compileCommands count only at the root, and are ignored".into());
                }
                if let Some(name) = settings.query_folder.take() {
                    let queries = self
                        .queries_inside_root(&self.root.join(folder).join(name.replace('\\', "/")));
                    if let Some(problem) = use_queries(&mut settings, queries) {
                        warn(None, problem);
                    }
                }
                Arc::new(settings)
            }
            Err(error) => {
                warn(None, format!("{error}; the file is ignored"));
                inherited
            }
        }
    }

    fn base_settings(&self, warnings: &mut Vec<String>) -> Arc<Settings> {
        let settings = self.settings.get_or_init(|| {
            let mut settings = Settings::new(&self.options);
            if let Some(folder) = self.options.queries.as_ref().map(|it| self.root.path().join(it))
            {
                self.observer.query_folder(&folder);
                use_queries(&mut settings, query_folder::load_queries(&folder));
            }
            Arc::new(settings)
        });
        warnings.extend(settings.reading.query_problem.clone());
        settings.clone()
    }

    /// A file of the project must not make cppidx read, or quote, anything outside it.
    fn queries_inside_root(&self, folder: &Path) -> anyhow::Result<Arc<QuerySet>> {
        let is_outside = |path: &Path| {
            dunce::canonicalize(path).is_ok_and(|it| !it.starts_with(self.root.path()))
        };
        anyhow::ensure!(!is_outside(folder), "queries must name a folder inside the root");
        self.observer.query_folder(folder);
        let files = query_folder::query_files(folder)?;
        anyhow::ensure!(
            !files.iter().any(|file| is_outside(file)),
            "a file in the queries folder leads out of the root"
        );
        query_folder::compile(&files)
    }

    fn list(&self, folder: &Folder) -> Option<Listing> {
        let entries = fs::read_dir(self.root.join(&folder.path)).ok()?;
        Some(entries.flatten().map(|entry| (entry.file_name(), entry)).collect())
    }

    fn walk(&self, folder: &Folder, listing: Option<Listing>) -> Discovered {
        let mut found = Discovered::default();
        let Some(entries) = listing else {
            found.skip(folder.path.clone(), SkipReason::UnreadableFolder);
            return found;
        };
        let further = if folder.path.is_root() { self.root.further_names() } else { Vec::new() };
        let mut inner: Vec<Folder> =
            further.iter().filter_map(|name| self.judge_folder(folder, name).ok()).collect();
        for (name, entry) in entries {
            let Ok(kind) = entry.file_type() else { continue };
            match name.to_str() {
                Some(name) if kind.is_dir() => match self.judge_folder(folder, name) {
                    Ok(folder) => inner.push(folder),
                    Err(reason) => found.skipped.extend(
                        reason.map(|reason| Skipped { path: folder.path.child(name), reason }),
                    ),
                },
                // On Windows, the times in a listing may lag behind the file's.
                Some(name) => self.judge_file(
                    folder,
                    name,
                    kind,
                    || entry.metadata().ok().filter(|_| cfg!(unix)),
                    &mut found,
                ),
                None if kind.is_dir()
                    || has_source_name(&folder.settings, &name.to_string_lossy()) =>
                {
                    found.skip(
                        folder.path.child(&name.to_string_lossy()),
                        SkipReason::NameNotUnicode,
                    );
                }
                None => {}
            }
        }
        let walk_inner = |folder: Folder| {
            self.observer.folder(&folder.path);
            let (listing, mut found) = (self.list(&folder), Discovered::default());
            let has_rules = listing.iter().flatten().any(|(name, _)| {
                [".git", IGNORE_FILE, CONFIG_FILE].iter().any(|it| name.eq_ignore_ascii_case(it))
            });
            if has_rules && self.is_other_work_tree(&folder.path) {
                found.skip(folder.path, SkipReason::WorkTree);
                return found;
            }
            let folder = if has_rules { self.with_own_rules(folder, &mut found) } else { folder };
            self.walk(&folder, listing).merged(found)
        };
        inner
            .into_par_iter()
            .map(walk_inner)
            .reduce(Discovered::default, Discovered::merged)
            .merged(found)
    }

    /// The reason is absent for the folders of git and of the index, which nobody misses.
    fn judge_folder(&self, parent: &Folder, name: &str) -> Result<Folder, Option<SkipReason>> {
        let path = parent.path.child(name);
        if parent.path.is_root()
            && path.is_in_further_root()
            && self.root.further_names().iter().any(|it| it == name)
        {
            // The project's own rules say nothing of it.
            let settings = self.base_settings(&mut Vec::new());
            return Ok(Folder {
                path,
                settings,
                ignores: None,
                is_git_ignored: false,
                is_output: false,
                generated_depth: 0,
            });
        }
        let judged = if parent.generated_depth > 0 {
            Err(Some(SkipReason::BuildOutput))
        } else {
            self.judge_own_folder(parent, name)
        };
        let generated =
            Folder { path, generated_depth: parent.generated_depth + 1, ..parent.clone() };
        match judged {
            Err(Some(
                SkipReason::GitIgnored | SkipReason::BuildOutput | SkipReason::HiddenFolder,
            )) if self.may_hold_generated(&generated, parent) => Ok(generated),
            Err(_) if parent.generated_depth > 0 => Err(None),
            judged => judged,
        }
    }

    /// Whether a folder that would be skipped leads to an include path, or lies in one that would be skipped too.
    fn may_hold_generated(&self, folder: &Folder, parent: &Folder) -> bool {
        let (all, own) = (self.build_settings.include_paths(), folder.path.as_str());
        let inside = format!("{own}/");
        let leads_into = |paths: &BTreeSet<String>| {
            paths.range(inside.clone()..).next().is_some_and(|next| next.starts_with(&inside))
        };
        let leads_to_one = leads_into(all) || leads_into(self.build_settings.unity_files());
        all.contains(own)
            || leads_to_one
            || parent.generated_depth > 0
                && self.is_on_include_path(parent)
                && !folder.path.name().starts_with('.')
    }

    fn is_on_include_path(&self, folder: &Folder) -> bool {
        let all = self.build_settings.include_paths();
        // `-I.` does not make every build folder one.
        let mut above = folder.path.ancestors().take(folder.generated_depth.saturating_sub(1));
        all.contains(folder.path.as_str()) || above.any(|it| all.contains(it.as_str()))
    }

    fn judge_own_folder(&self, parent: &Folder, name: &str) -> Result<Folder, Option<SkipReason>> {
        let (settings, lower_name) = (&parent.settings, name.to_lowercase());
        if name.starts_with('.') {
            return Err((name != ".git" && name != DEFAULT_INDEX_FOLDER)
                .then_some(SkipReason::HiddenFolder));
        } else if settings.excluded.contains(&lower_name) {
            return Err(Some(SkipReason::ExcludedByName));
        }
        let mut folder = Folder { path: parent.path.child(name), ..parent.clone() };
        let absolute = self.root.join(&folder.path);
        let has_output_name = settings.output_names.contains(&lower_name);
        match &folder.ignores {
            Some(ignores) => {
                folder.is_git_ignored =
                    parent.is_git_ignored || ignores.is_ignored(&absolute, true);
                folder.is_output |= has_output_name;
                // An ignored folder may opt in with a configuration file of its own.
                let opts_in = || {
                    self.observer.skipped_folder(&folder.path);
                    !folder.is_output
                        && !self
                            .configure(&folder.path, settings.clone(), &mut Vec::new())
                            .git_ignore
                };
                match self.hidden_by_git(&folder, folder.is_git_ignored, &folder.path) {
                    Some(reason) if !opts_in() => Err(Some(reason)),
                    _ => Ok(folder),
                }
            }
            None if has_output_name => {
                self.observer.skipped_folder(&folder.path);
                if sniff::holds_build_output(&absolute) {
                    Err(Some(SkipReason::BuildOutput))
                } else {
                    Ok(folder)
                }
            }
            None => Ok(folder),
        }
    }

    fn judge_file(
        &self,
        folder: &Folder,
        name: &str,
        kind: FileType,
        metadata: impl FnOnce() -> Option<Metadata>,
        found: &mut Discovered,
    ) {
        let is_linked_folder =
            || kind.is_symlink() && self.root.join(&folder.path.child(name)).is_dir();
        let hidden = |path: &RelativePath| {
            let is_ignored = |ignores: &Arc<Ignores>| {
                folder.is_git_ignored || ignores.is_ignored(&self.root.join(path), false)
            };
            self.hidden_by_git(folder, folder.ignores.as_ref().is_some_and(is_ignored), path)
        };
        let is_named_by_build = || match has_unit_name(name) {
            true => self.build_settings.unity_files().contains(folder.path.child(name).as_str()),
            false => self.is_on_include_path(folder),
        };
        if folder.generated_depth > 0
            && !(is_named_by_build() && has_source_name(&folder.settings, name))
        {
            return;
        }
        if kind.is_file() && may_be_document(&folder.path, name) {
            found.documents.extend(Some(folder.path.child(name)).filter(|it| hidden(it).is_none()));
        }
        let is_source = has_source_name(&folder.settings, name)
            && (!kind.is_file()
                || !Self::depends_on_contents(name)
                || folder.settings.lists_extension(name)
                || sniff::is_source(&self.root.join(&folder.path.child(name))));
        let is_other = !is_source && kind.is_file() && self.wants_other(folder, name);
        if !is_source && !is_other && !is_linked_folder() {
            return;
        }
        let path = folder.path.child(name);
        if kind.is_symlink() {
            found.skip(path, SkipReason::SymbolicLink);
        } else if !kind.is_file() {
            found.skip(path, SkipReason::NotARegularFile);
        } else if let Some(reason) = hidden(&path).filter(|_| is_other || !is_named_by_build()) {
            // Only a source is missed.
            found.skipped.extend(is_source.then_some(Skipped { path, reason }));
        } else {
            let stamp = self.takes_stamps.then(metadata).flatten().as_ref().map(Stamp::of);
            let list = if is_source { &mut found.files } else { &mut found.others };
            list.push((SourceFile { path, reading: folder.settings.reading.clone() }, stamp));
        }
    }

    fn wants_other(&self, folder: &Folder, name: &str) -> bool {
        let is_outside = |index: &Path| !self.root.join(&folder.path).starts_with(index);
        !name.starts_with('.')
            && folder.generated_depth == 0
            && self.index_folder.is_some_and(is_outside)
            && !folder.path.is_in_further_root()
    }

    /// Neither an ignore rule nor a built-in name hides what git tracks.
    fn hidden_by_git(
        &self,
        folder: &Folder,
        is_ignored: bool,
        path: &RelativePath,
    ) -> Option<SkipReason> {
        let ignored = (is_ignored && folder.settings.git_ignore).then_some(SkipReason::GitIgnored);
        let reason = ignored.or(folder.is_output.then_some(SkipReason::BuildOutput))?;
        let repository = &folder.ignores.as_ref()?.repository;
        self.observer.git_index(&repository.index_file, path);
        (!repository.tracks(&self.root.join(path))).then_some(reason)
    }
}

fn has_source_name(settings: &Settings, name: &str) -> bool {
    match name.rsplit_once('.') {
        Some((stem, _)) => {
            !stem.is_empty()
                && (settings.lists_extension(name)
                    || settings.takes_lists && sniff::has_list_name(name))
        }
        None => settings.include_extensionless_headers,
    }
}

/// Documents in the folders of packages and build output are copies, or other people's.
fn may_be_document(folder: &RelativePath, name: &str) -> bool {
    let is_foreign =
        |part| matches!(part, "node_modules" | "__pycache__" | "dist" | "build" | "out");
    name.rsplit_once('.').is_some_and(|(stem, extension)| {
        extension.eq_ignore_ascii_case("md")
            && (["readme", "agents"].iter().any(|known| known.eq_ignore_ascii_case(stem))
                || stem.to_ascii_lowercase().contains("topology"))
            && !folder.parts().any(is_foreign)
    })
}

/// Returns what is wrong, if the queries could not be loaded.
fn use_queries(settings: &mut Settings, loaded: anyhow::Result<Arc<QuerySet>>) -> Option<String> {
    let loaded = loaded.and_then(query_folder::fit_for_index);
    let reading = Arc::make_mut(&mut settings.reading);
    reading.query_problem =
        loaded.as_ref().err().map(|error| format!("{error:#}; the built-in queries are used"));
    reading.dialect.queries = loaded.ok();
    reading.query_problem.clone()
}
