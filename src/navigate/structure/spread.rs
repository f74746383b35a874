//! How many places lie in which folders.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::project::RelativePath;

/// A folder with more than this share of all is told by its parts.
const LARGEST_SHARE: f64 = 0.3;

type Counted<'a> = (&'a RelativePath, usize);

/// Folders with their counts, the largest first. A count leaves out the folders inside that are listed too.
pub fn spread<'a>(files: impl IntoIterator<Item = Counted<'a>>) -> Vec<(RelativePath, usize)> {
    let files: Vec<Counted> = files.into_iter().collect();
    let sum = |files: &[Counted]| files.iter().map(|it| it.1).sum::<usize>();
    let largest = (sum(&files) as f64 * LARGEST_SHARE) as usize;
    let (mut open, mut folders) = (vec![(RelativePath::default(), files)], Vec::new());
    while let Some((folder, files)) = open.pop() {
        let start = if folder.is_root() { 0 } else { folder.as_str().len() + 1 };
        let mut inner: HashMap<Option<&str>, Vec<Counted>> = HashMap::default();
        for file in files {
            let name = file.0.as_str()[start..].split_once('/').map(|(name, _)| name);
            inner.entry(name).or_default().push(file);
        }
        for (name, files) in inner {
            match name {
                Some(name) if sum(&files) > largest => open.push((folder.child(name), files)),
                _ => folders.push((
                    name.map_or_else(|| folder.clone(), |it| folder.child(it)),
                    sum(&files),
                )),
            }
        }
    }
    folders.sort_by(|a, b| (Reverse(a.1), &a.0).cmp(&(Reverse(b.1), &b.0)));
    folders
}
