//! How a cut reply says where all its places lie, and which of them come first.

use std::cmp::Reverse;

use crate::navigate::spread;
use crate::project::RelativePath;

const MOST_FOLDERS: usize = 8;
const MOST_FILES: usize = 3;
/// More do not fit a reply.
const FEW_PLACES: usize = 200;

/// What a reply with many places is about. It says where they lie, and lists the nearest to this file first.
#[derive(Clone, Copy)]
pub struct Home<'a> {
    path: Option<&'a RelativePath>,
    has_many: bool,
}

impl<'a> Home<'a> {
    /// Without a path, none is nearer than another.
    pub fn of(path: Option<&'a RelativePath>, places: usize) -> Self {
        let has_many = places > FEW_PLACES;
        Self { path: path.filter(|_| has_many), has_many }
    }

    /// A key to sort by. It is the same for all if they are few.
    pub fn distance(self, path: &RelativePath) -> Reverse<usize> {
        Reverse(self.path.map_or(0, |home| home.shared_folders(path)))
    }

    /// Like [`folder_note`], if they are many.
    pub fn note<'p>(
        self,
        heading: &str,
        files: impl Iterator<Item = (&'p RelativePath, usize)>,
    ) -> Option<String> {
        self.has_many.then(|| folder_note(heading, files))?
    }
}

/// `files` have a count each. Nothing if all lie in one folder.
pub fn folder_note<'a>(
    heading: &str,
    files: impl Iterator<Item = (&'a RelativePath, usize)>,
) -> Option<String> {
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
    (folders.len() > 1).then(|| format!("{heading}: {}", parts.join(", ")))
}

/// Nothing if no file stands out.
pub fn file_note<'a>(files: impl Iterator<Item = (&'a RelativePath, usize)>) -> Option<String> {
    let mut files: Vec<_> = files.collect();
    files.sort_by_key(|it| Reverse(it.1));
    let parts: Vec<_> =
        files.iter().take(MOST_FILES).map(|(path, count)| format!("{path} {count}")).collect();
    (files.len() > 1 && files[0].1 > 1).then(|| format!("Most in: {}", parts.join(", ")))
}
