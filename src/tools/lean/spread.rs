//! The notes with which a cut reply says where all its places lie.

use std::cmp::Reverse;

use crate::navigate::spread;
use crate::project::RelativePath;

const MOST_FOLDERS: usize = 8;
const MOST_FILES: usize = 3;

/// `files` have a count each. Nothing if all lie in one folder.
pub fn folder_note<'a>(files: impl Iterator<Item = (&'a RelativePath, usize)>) -> Option<String> {
    let folders = spread(files);
    let (named, rest) = folders.split_at(folders.len().min(MOST_FOLDERS));
    let label =
        |folder: &RelativePath| if folder.is_root() { ".".into() } else { folder.to_string() };
    let mut parts: Vec<_> =
        named.iter().map(|(folder, count)| format!("{}/ {count}", label(folder))).collect();
    parts.extend(
        (!rest.is_empty())
            .then(|| format!("elsewhere {}", rest.iter().map(|it| it.1).sum::<usize>())),
    );
    (folders.len() > 1).then(|| format!("By folder: {}", parts.join(", ")))
}

/// Nothing if no file stands out.
pub fn file_note<'a>(files: impl Iterator<Item = (&'a RelativePath, usize)>) -> Option<String> {
    let mut files: Vec<_> = files.collect();
    files.sort_by_key(|it| Reverse(it.1));
    let parts: Vec<_> =
        files.iter().take(MOST_FILES).map(|(path, count)| format!("{path} {count}")).collect();
    (files.len() > 1 && files[0].1 > 1).then(|| format!("Most in: {}", parts.join(", ")))
}
