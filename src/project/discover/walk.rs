//! Lists a folder and all below it, in parallel.

use std::ffi::OsString;
use std::fs::{self, DirEntry};

use rayon::prelude::*;

use super::judge::has_source_name;
use super::{Discovered, Discovery, Folder, SkipReason, Skipped};
use crate::project::config::CONFIG_FILE;
use crate::project::git::IGNORE_FILE;

type Listing = Vec<(OsString, DirEntry)>;

impl Discovery<'_> {
    pub(super) fn list(&self, folder: &Folder) -> Option<Listing> {
        let entries = fs::read_dir(self.root.join(&folder.path)).ok()?;
        Some(entries.flatten().map(|entry| (entry.file_name(), entry)).collect())
    }

    pub(super) fn walk(&self, folder: &Folder, listing: Option<Listing>) -> Discovered {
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
}
