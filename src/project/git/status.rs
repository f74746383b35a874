//! How the work tree and the staging area differ from `HEAD`.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{Blob, ChangeKind, WorkTree};
use crate::project::RelativePath;

pub struct GitStatus {
    pub path: RelativePath,
    /// Where it was, if it is renamed or copied.
    pub old_path: Option<RelativePath>,
    /// The two letters of `git status --porcelain`.
    pub code: String,
    pub is_staged: bool,
    pub is_unstaged: bool,
    pub is_untracked: bool,
    pub in_head: Option<Blob>,
    pub staged: Option<Blob>,
}

impl GitStatus {
    pub fn kind(&self) -> ChangeKind {
        ChangeKind::of(&self.code)
    }
}

impl WorkTree {
    /// What has changed at or below `path`, in path order. A rename shows only if both ends lie there.
    /// The files of a submodule are compared with its own `HEAD`.
    pub fn status(&self, path: &RelativePath, with_untracked: bool) -> Result<Vec<GitStatus>> {
        let inner = |folder: RelativePath| Some((self.nested(&folder)?, folder));
        let (mut found, nested): (_, Vec<_>) = match path.ancestors().find_map(inner) {
            Some(around) => (Vec::new(), vec![around]),
            None => {
                let submodules = if path.is_root() { self.submodules() } else { Vec::new() };
                (
                    self.own_status(path, with_untracked)?,
                    submodules.into_iter().filter_map(inner).collect(),
                )
            }
        };
        for (tree, folder) in nested {
            let rest = path
                .parts()
                .skip(folder.parts().count())
                .fold(RelativePath::default(), |rest, part| rest.child(part));
            let from_root = |path: RelativePath| folder.child(path.as_str());
            found.extend(tree.status(&rest, with_untracked)?.into_iter().map(|it| GitStatus {
                path: from_root(it.path),
                old_path: it.old_path.map(from_root),
                ..it
            }));
        }
        found.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(found)
    }

    pub fn submodules(&self) -> Vec<RelativePath> {
        let file = self.top.join(".gitmodules");
        let list = |file: &str| {
            self.git
                .text(&["config", "-z", "--file", file, "--get-regexp", r"^submodule\..*\.path$"])
                .ok()
        };
        let listing = file.to_str().filter(|_| file.is_file()).and_then(list).unwrap_or_default();
        let paths =
            listing.split('\0').filter_map(|entry| self.relative(entry.split_once('\n')?.1));
        paths.collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn own_status(&self, path: &RelativePath, with_untracked: bool) -> Result<Vec<GitStatus>> {
        let listing = self.git.without_filters()?.text(&[
            "status",
            "--porcelain=v2",
            "-z",
            "--find-renames",
            // Git would look into a submodule with that repository's filters on.
            "--ignore-submodules=dirty",
            if with_untracked { "--untracked-files=all" } else { "--untracked-files=no" },
            "--",
            &format!("./{path}"),
        ])?;
        let (mut records, mut found) = (listing.split_terminator('\0'), Vec::new());
        while let Some(record) = records.next() {
            let old_path = record.starts_with('2').then(|| records.next()).flatten();
            found.extend(self.parse_status(record, old_path));
        }
        found.sort_by(|a, b| a.path.cmp(&b.path));
        // After `git rm --cached` a file is both deleted and untracked.
        found.dedup_by(|untracked, deleted| {
            let is_same = untracked.path == deleted.path;
            if is_same {
                (deleted.code, deleted.is_untracked) = (untracked.code.clone(), true);
            }
            is_same
        });
        Ok(found)
    }

    fn parse_status(&self, record: &str, old_path: Option<&str>) -> Option<GitStatus> {
        // How many fields there are, and which hold the mode and id in `HEAD` and in the staging area.
        let (count, [in_head, staged]) = match record.as_bytes().first()? {
            b'1' => (9, [(3, 6), (4, 7)]),
            b'2' => (10, [(3, 6), (4, 7)]),
            b'u' => (11, [(4, 8), (4, 8)]),
            b'?' => (2, [(2, 2); 2]),
            _ => return None,
        };
        let fields: Vec<&str> = record.splitn(count, ' ').collect();
        let is_untracked = count == 2;
        let code = if is_untracked { "??".into() } else { fields.get(1)?.replace('.', " ") };
        let blob = |(mode, id): (usize, usize)| self.blob(fields.get(mode)?, fields.get(id)?);
        Some(GitStatus {
            path: self.relative(fields.get(count - 1)?)?,
            old_path: old_path.and_then(|path| self.relative(path)),
            is_staged: !is_untracked && !code.starts_with(' '),
            is_unstaged: !is_untracked && !code.ends_with(' '),
            is_untracked,
            in_head: blob(in_head),
            staged: blob(staged),
            code,
        })
    }
}
