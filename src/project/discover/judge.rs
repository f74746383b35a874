//! Whether one folder or file belongs to the project, and why not.

use std::collections::BTreeSet;
use std::fs::{FileType, Metadata};
use std::path::Path;
use std::sync::Arc;

use super::{Discovered, Discovery, Folder, SkipReason, Skipped, SourceFile};
use crate::project::config::Settings;
use crate::project::git::Ignores;
use crate::project::{DEFAULT_INDEX_FOLDER, RelativePath, Stamp, sniff};
use crate::syntax::has_unit_name;

impl Discovery<'_> {
    /// The reason is absent for the folders of git and of the index, which nobody misses.
    pub(super) fn judge_folder(
        &self,
        parent: &Folder,
        name: &str,
    ) -> Result<Folder, Option<SkipReason>> {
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

    pub(super) fn judge_file(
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

pub(super) fn has_source_name(settings: &Settings, name: &str) -> bool {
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
pub(super) fn may_be_document(folder: &RelativePath, name: &str) -> bool {
    let is_foreign =
        |part| matches!(part, "node_modules" | "__pycache__" | "dist" | "build" | "out");
    name.rsplit_once('.').is_some_and(|(stem, extension)| {
        extension.eq_ignore_ascii_case("md")
            && (["readme", "agents"].iter().any(|known| known.eq_ignore_ascii_case(stem))
                || stem.to_ascii_lowercase().contains("topology"))
            && !folder.parts().any(is_foreign)
    })
}
