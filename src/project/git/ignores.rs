//! What git tracks and ignores.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::run::Git;
use crate::project::Observer;

pub const IGNORE_FILE: &str = ".gitignore";
/// Git's own limit.
const LARGEST_IGNORE_FILE: u64 = 100 << 20;

fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    Git::new(folder).without_deadline().text(arguments)
}

pub struct Repository {
    top: PathBuf,
    ignores_case: bool,
    pub index_file: PathBuf,
    /// Sorted. Asked for only once something would be hidden.
    tracked: OnceLock<Vec<String>>,
}

impl Repository {
    /// Whether git tracks the file, or anything in the folder.
    pub fn tracks(&self, path: &Path) -> bool {
        let tracked = self.tracked.get_or_init(|| {
            let listing = git(&self.top, &["ls-files", "-z"]).unwrap_or_default();
            let mut paths: Vec<String> =
                listing.split_terminator('\0').map(str::to_owned).collect();
            paths.sort_unstable();
            paths
        });
        let Some(relative) = path.strip_prefix(&self.top).ok().and_then(Path::to_str) else {
            return false;
        };
        let relative = relative.replace(std::path::MAIN_SEPARATOR, "/");
        let folder = format!("{relative}/");
        let next = tracked.get(tracked.partition_point(|path| *path < folder));
        tracked.binary_search(&relative).is_ok()
            || next.is_some_and(|path| path.starts_with(&folder))
    }
}

/// The ignore rules in force in one folder, innermost first.
pub struct Ignores {
    pub repository: Arc<Repository>,
    rules: Gitignore,
    outer: Option<Arc<Ignores>>,
}

impl Ignores {
    /// The rules that reach a project's root from above. Nothing outside a work tree, or where git ignores the root itself.
    pub fn above(root: &Path, observer: &dyn Observer) -> Result<Option<Arc<Self>>> {
        let top = root.ancestors().skip(1).find(|folder| folder.join(".git").exists());
        let Some(top) = top else { return Ok(None) };
        let Some(mut ignores) = Self::of_repository(top, observer)? else { return Ok(None) };
        let mut folder = top.to_path_buf();
        for part in root.strip_prefix(top)? {
            observer.setting_file(&folder.join(IGNORE_FILE));
            ignores = ignores.with_own_file(&folder);
            folder.push(part);
            if ignores.is_ignored(&folder, true) {
                return Ok(None);
            }
        }
        Ok(Some(ignores))
    }

    /// The rules of the work tree that starts at `top`, before any `.gitignore`.
    pub fn of_repository(top: &Path, observer: &dyn Observer) -> Result<Option<Arc<Self>>> {
        let locate = || {
            git(
                top,
                &[
                    "rev-parse",
                    "--show-cdup",
                    "--git-path",
                    "info/exclude",
                    "--git-path",
                    "index",
                    "--git-path",
                    "config",
                ],
            )
        };
        let paths = locate().or_else(|_| {
            // Git may be creating it just now; these are what makes a folder a repository.
            ["HEAD", "objects", "refs"]
                .iter()
                .for_each(|name| observer.setting_file(&top.join(".git").join(name)));
            locate()
        })?;
        let ["", exclude, index, settings] = paths.lines().collect::<Vec<_>>()[..] else {
            return Ok(None);
        };
        observer.setting_file(&top.join(settings));
        // Git itself reads each value, since a path and a boolean have many spellings.
        let setting = |kind: &str, key: &str| {
            let value = git(top, &["config", "-z", kind, "--get", key]).ok()?;
            Some(value.trim_end_matches('\0').to_owned())
        };
        let global = setting("--path", "core.excludesFile")
            .map(|path| top.join(path))
            .or_else(ignore::gitignore::gitconfig_excludes_path);
        let files: Vec<PathBuf> = global.into_iter().chain([top.join(exclude)]).collect();
        let repository = Arc::new(Repository {
            top: top.into(),
            ignores_case: setting("--bool", "core.ignoreCase").is_some_and(|it| it == "true"),
            index_file: top.join(index),
            tracked: OnceLock::new(),
        });
        files.iter().for_each(|file| observer.setting_file(file));
        let none = Arc::new(Self { repository, rules: Gitignore::empty(), outer: None });
        Ok(Some(files.iter().fold(none, |ignores, file| ignores.with_file(top, file))))
    }

    /// Adds the folder's `.gitignore`. Like git, it does not follow a link there.
    pub fn with_own_file(self: Arc<Self>, folder: &Path) -> Arc<Self> {
        let file = folder.join(IGNORE_FILE);
        if file.is_symlink() { self } else { self.with_file(folder, &file) }
    }

    /// Adds the rules in `file`, which speak of paths below `folder`.
    fn with_file(self: Arc<Self>, folder: &Path, file: &Path) -> Arc<Self> {
        let is_fit = file
            .metadata()
            .is_ok_and(|found| found.is_file() && found.len() <= LARGEST_IGNORE_FILE);
        let Some(bytes) = is_fit.then(|| std::fs::read(file).ok()).flatten() else {
            return self;
        };
        let mut builder = GitignoreBuilder::new(folder);
        // Like git, pass over a line that is no valid pattern.
        let _ = builder.case_insensitive(self.repository.ignores_case);
        for line in String::from_utf8_lossy(&bytes).trim_start_matches('\u{FEFF}').lines() {
            let _ = builder.add_line(None, &with_plain_braces(line));
        }
        match builder.build() {
            Ok(rules) if !rules.is_empty() => {
                Arc::new(Self { repository: self.repository.clone(), rules, outer: Some(self) })
            }
            _ => self,
        }
    }

    pub fn is_ignored(&self, path: &Path, is_folder: bool) -> bool {
        let chain = std::iter::successors(Some(self), |ignores| ignores.outer.as_deref());
        let mut verdicts = chain.map(|ignores| ignores.rules.matched(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

/// The ignore crate reads `{a,b}` as a choice; git does not.
fn with_plain_braces(pattern: &str) -> String {
    let (mut escaped, mut follows_backslash) = (String::new(), false);
    for letter in pattern.chars() {
        escaped.extend((matches!(letter, '{' | '}') && !follows_backslash).then_some('\\'));
        escaped.push(letter);
        follows_backslash = letter == '\\' && !follows_backslash;
    }
    escaped
}
