//! The project's root, and paths that cannot leave it.

use std::cmp::Ordering;
use std::fmt;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::further_roots::FurtherRoots;

/// A path below the root, with `/` between its parts and no `.` or `..`. The root itself is empty.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RelativePath(String);

impl RelativePath {
    /// Resolves `.` and `..` in the text alone. Returns nothing for a path that climbs out.
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = Vec::new();
        for part in text.split('/') {
            match part {
                "" | "." => {}
                ".." => drop(parts.pop()?),
                // On Windows these would start a new absolute path when joined.
                _ if cfg!(windows) && part.contains([':', '\\']) => return None,
                _ => parts.push(part),
            }
        }
        Some(Self(parts.join("/")))
    }

    /// Like [`parse`](Self::parse), and quick for text that is in the right form already.
    pub fn from_stored(text: String) -> Option<Self> {
        let is_plain = cfg!(unix) && !text.starts_with('/') && !text.contains("..");
        if is_plain { Some(Self(text)) } else { Self::parse(&text) }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn child(&self, name: &str) -> Self {
        Self(if self.is_root() { name.into() } else { [&self.0, "/", name].concat() })
    }

    pub fn name(&self) -> &str {
        &self.0[memchr::memrchr(b'/', self.0.as_bytes()).map_or(0, |slash| slash + 1)..]
    }

    pub fn parent(&self) -> Self {
        Self(self.0.rsplit_once('/').map_or("", |(parent, _)| parent).into())
    }

    /// The folders above it, from its own up to the root.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self.clone()), |path| (!path.is_root()).then(|| path.parent()))
            .skip(1)
    }

    /// How many leading parts the two have in common.
    pub fn shared_folders(&self, other: &Self) -> usize {
        if self.is_root() || other.is_root() {
            return 0;
        }
        let [ours, theirs] = [self, other].map(|path| path.0.bytes().chain([b'/']));
        ours.zip(theirs).take_while(|(a, b)| a == b).filter(|&(a, _)| a == b'/').count()
    }

    pub fn parts(&self) -> impl Iterator<Item = &str> {
        self.0.split('/').filter(|part| !part.is_empty())
    }
}

/// Without regard to case, which is the order of every listing.
pub fn compare_in_any_case(own: &str, other: &str) -> Ordering {
    let [ours, theirs] = [own, other].map(|it| it.as_bytes().as_chunks::<8>().0);
    let skipped = 8 * ours.iter().zip(theirs).take_while(|(a, b)| a == b).count();
    let rests = own.as_bytes()[skipped..].iter().zip(&other.as_bytes()[skipped..]);
    let shared = skipped + rests.take_while(|(a, b)| a == b).count();
    let first = |text: &str| text.as_bytes().get(shared).map(u8::to_ascii_lowercase);
    if let (Some(ours @ ..128), Some(theirs @ ..128)) = (first(own), first(other))
        && ours != theirs
    {
        return ours.cmp(&theirs);
    }
    let shared = own.floor_char_boundary(shared);
    let (own, other) = (&own[shared..], &other[shared..]);
    let by_letters =
        own.chars().flat_map(char::to_lowercase).cmp(other.chars().flat_map(char::to_lowercase));
    by_letters.then_with(|| own.cmp(other))
}

impl TryFrom<String> for RelativePath {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::from_stored(text).ok_or("the path leaves the root")
    }
}

impl Ord for RelativePath {
    fn cmp(&self, other: &Self) -> Ordering {
        compare_in_any_case(&self.0, &other.0)
    }
}

impl PartialOrd for RelativePath {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for RelativePath {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0} lies outside the project root; give a path inside it")]
pub struct OutsideRoot(pub String);

/// An existing folder, with links resolved.
#[derive(Debug, Clone)]
pub struct Root {
    folder: PathBuf,
    pub(super) further: FurtherRoots,
}

impl PartialEq for Root {
    fn eq(&self, other: &Self) -> bool {
        self.folder == other.folder
    }
}

impl Root {
    pub fn open(path: &Path) -> Result<Self> {
        let advice = "name the folder that holds the sources";
        let root = dunce::canonicalize(path)
            .ok()
            .with_context(|| format!("project root {} does not exist; {advice}", path.display()))?;
        ensure!(root.is_dir(), "project root {} is not a folder; {advice}", path.display());
        ensure!(
            root.to_str().is_some(),
            "the path of the project root {} is not valid Unicode; rename it",
            root.display()
        );
        Ok(Self { folder: root, further: FurtherRoots::default() })
    }

    /// A root that holds no file.
    #[cfg(test)]
    pub fn nowhere() -> Self {
        Self {
            folder: Path::new(env!("CARGO_MANIFEST_DIR")).join("no such folder"),
            further: FurtherRoots::default(),
        }
    }

    pub fn path(&self) -> &Path {
        &self.folder
    }

    pub fn join(&self, path: &RelativePath) -> PathBuf {
        let (base, rest) = self.base_of(path);
        if rest.is_empty() { base } else { base.join(rest) }
    }

    /// The root or the further root that a path lies in, and the rest of the path.
    pub(super) fn base_of<'a>(&self, path: &'a RelativePath) -> (PathBuf, &'a str) {
        let (first, rest) = path.0.split_once('/').unwrap_or((&path.0, ""));
        let further =
            || self.further.find(|(name, folder)| (name == first).then(|| (folder.clone(), rest)));
        path.is_in_further_root()
            .then(further)
            .flatten()
            .unwrap_or_else(|| (self.folder.clone(), &path.0))
    }

    /// Takes a path as people paste it: relative or absolute, with either kind of slash.
    pub fn relative(&self, text: &str) -> Result<RelativePath, OutsideRoot> {
        let is_name_with_backslash =
            cfg!(unix) && text.contains('\\') && self.folder.join(text).exists();
        let slashed = if is_name_with_backslash { text.into() } else { text.replace('\\', "/") };
        let path = Path::new(&slashed);
        let relative =
            if path.has_root() { self.below(path) } else { RelativePath::parse(&slashed) };
        relative.ok_or_else(|| OutsideRoot(text.into()))
    }

    /// An absolute path, which need not exist, as a relative one.
    pub fn below(&self, path: &Path) -> Option<RelativePath> {
        let in_further = |(name, folder): &(String, PathBuf)| {
            let rest =
                path.strip_prefix(folder).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
            RelativePath::parse(&format!("{name}/{rest}")).filter(RelativePath::is_in_further_root)
        };
        if let Some(found) = self.further.find(in_further) {
            return Some(found);
        }
        // The root may be reached through a link, as /tmp is on macOS.
        let is_root =
            |ancestor: &&Path| dunce::canonicalize(ancestor).is_ok_and(|real| real == self.folder);
        let has_parent_step = path.components().any(|part| part == Component::ParentDir);
        let rest = match path.strip_prefix(&self.folder) {
            Ok(rest) if !has_parent_step => rest,
            _ => path.strip_prefix(path.ancestors().find(is_root)?).ok()?,
        };
        let parts: Option<Vec<&str>> =
            rest.components().map(|part| part.as_os_str().to_str()).collect();
        RelativePath::parse(&parts?.join("/"))
    }
}
