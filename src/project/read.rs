//! Reads files, and tells without reading whether one may have changed.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::decode::{SAMPLE_BYTES, decode};
use super::line_marks::marked_lines;
use super::{RelativePath, Root};

pub const LARGEST_FILE: u64 = 64 << 20;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("it does not exist")]
    Missing,
    #[error("it leads outside the project root")]
    OutsideRoot,
    #[error("it is not a regular file")]
    NotAFile,
    #[error("it is larger than the limit of 64 MiB")]
    TooLarge,
    #[error("it is binary, not text")]
    Binary,
    #[error("it cannot be read: {0}")]
    Other(io::Error),
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound
            | io::ErrorKind::NotADirectory
            | io::ErrorKind::InvalidInput => Self::Missing,
            _ => Self::Other(error),
        }
    }
}

/// A digest of a file's size, times and identity.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stamp(pub i64);

impl Stamp {
    /// For a file that must be read again: one that could not be read, or was read so soon after a
    /// write that another write could leave its times unchanged.
    pub const UNSETTLED: Stamp = Stamp(0);

    pub fn of(metadata: &Metadata) -> Self {
        let (modified, changed, identity) = times_and_identity(metadata);
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        if now.abs_diff(changed) < tick_of(changed) {
            return Self::UNSETTLED;
        }
        let fields =
            [modified.as_nanos() as u64, changed.as_nanos() as u64, metadata.len(), identity];
        Self(xxhash_rust::xxh3::xxh3_64(fields.map(u64::to_le_bytes).as_flattened()) as i64 | 1)
    }

    /// Nothing if the file may have been written after `time`.
    pub fn if_settled_by(metadata: &Metadata, time: SystemTime) -> Option<Self> {
        let (_, changed, _) = times_and_identity(metadata);
        (UNIX_EPOCH + changed + tick_of(changed) < time).then(|| Self::of(metadata))
    }

    /// Whether the two stamps prove that the file is as it was.
    pub fn vouches_for(self, other: Stamp) -> bool {
        self == other && self != Self::UNSETTLED
    }
}

/// File systems that record fractions of a second tick within 10 ms; the others within 2 s.
fn tick_of(time: Duration) -> Duration {
    Duration::from_millis(if time.subsec_nanos() == 0 { 2100 } else { 20 })
}

fn times_and_identity(metadata: &Metadata) -> (Duration, Duration, u64) {
    let since_epoch = |time: io::Result<SystemTime>| {
        time.ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default()
    };
    let modified = since_epoch(metadata.modified());
    #[cfg(unix)]
    {
        // Programs can set the modification time back, but not the change time.
        use std::os::unix::fs::MetadataExt;
        (
            modified,
            Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32),
            metadata.ino(),
        )
    }
    // A folder's listing has no change time and no file id, and opening each file would be slow.
    #[cfg(not(unix))]
    (modified, modified, since_epoch(metadata.created()).as_nanos() as u64)
}

/// Differs once another file or folder has taken the place of this one.
pub fn identity_of(path: &Path) -> Option<u64> {
    Some(times_and_identity(&path.metadata().ok()?).2)
}

/// Whether the file has another name too, as after `cp -al`. Only Unix tells.
pub fn is_hard_linked(path: &Path) -> bool {
    #[cfg(unix)]
    let names = |metadata: Metadata| std::os::unix::fs::MetadataExt::nlink(&metadata);
    #[cfg(not(unix))]
    let names = |_| 1;
    path.metadata().map_or(1, names) > 1
}

pub struct Contents {
    pub bytes: Vec<u8>,
    /// Taken before the bytes, so a write in between shows as a change later.
    pub stamp: Stamp,
}

impl Root {
    /// Follows links only as far as they stay inside the root.
    pub fn read(&self, path: &RelativePath) -> Result<Contents, ReadError> {
        read_regular_file(&self.confined(path)?)
    }

    /// Quicker than reading the whole. Nothing unless the file has marks, and still has that stamp.
    pub fn read_lines(
        &self,
        path: &RelativePath,
        stamp: Stamp,
        marks: &[u32],
        wanted: RangeInclusive<u32>,
    ) -> Option<String> {
        marks.first()?;
        let (file, _) = open_regular_file(&self.confined(path).ok()?).ok()?;
        let lines = marked_lines(file, marks, wanted)?;
        self.stamp(path)?.vouches_for(stamp).then_some(lines)
    }

    /// Whether there is a file or a folder.
    pub fn holds(&self, path: &RelativePath) -> bool {
        self.confined(path).is_ok()
    }

    /// The one existing path that differs from this at most in the case of its letters.
    pub fn in_any_case(&self, path: &RelativePath) -> Option<RelativePath> {
        let mut found = vec![RelativePath::default()];
        for part in path.parts().map(str::to_lowercase) {
            let children = |folder: RelativePath| {
                let entries = self.confined(&folder).ok().and_then(|real| fs::read_dir(real).ok());
                let names = entries.into_iter().flatten().flatten().map(|entry| entry.file_name());
                let same = names
                    .flat_map(|name| name.into_string())
                    .filter(|name| name.to_lowercase() == part);
                same.map(move |name| folder.child(&name))
            };
            // Links that lead back up could multiply the paths without end.
            found = found.into_iter().flat_map(children).take(16).collect();
        }
        found.pop().filter(|_| found.is_empty())
    }

    /// A file as git would store it: for a link, that is the path in it.
    pub fn read_unfollowed(&self, path: &RelativePath) -> Result<Vec<u8>, ReadError> {
        let real = self.confined(&path.parent())?.join(path.name());
        match fs::read_link(&real) {
            Ok(target) => Ok(target.into_os_string().into_encoded_bytes()),
            Err(_) => Ok(read_regular_file(&real)?.bytes),
        }
    }

    pub fn holds_file(&self, path: &RelativePath) -> bool {
        self.confined(path).is_ok_and(|real| real.is_file())
    }

    /// The file that a path leads to, by the path that has no link in it.
    pub fn real_file(&self, path: &RelativePath) -> Option<RelativePath> {
        let real = self.confined(path).ok().filter(|real| real.is_file())?;
        Some(self.below(&real).unwrap_or_else(|| path.clone()))
    }

    /// Differs once another folder has taken the root's place.
    pub fn identity(&self) -> Option<u64> {
        identity_of(self.path())
    }

    /// Where a path leads, if that is through a link and stays inside the root.
    pub fn link_target(&self, path: &RelativePath) -> Option<RelativePath> {
        self.below(&self.confined(path).ok()?).filter(|real| real != path)
    }

    /// How a disk that ignores case spells `path`, if that is otherwise.
    pub fn respelt(&self, path: &RelativePath) -> Option<RelativePath> {
        let is_same = |real: &RelativePath| {
            real.as_str().to_lowercase() == path.as_str().to_lowercase()
                && !self.join(path).is_symlink()
        };
        self.link_target(path).filter(is_same)
    }

    fn confined(&self, path: &RelativePath) -> Result<PathBuf, ReadError> {
        let real = dunce::canonicalize(self.join(path))?;
        // On Windows a path of over 260 characters starts with `\\?\`, though the root may not.
        let (base, _) = self.base_of(path);
        let is_inside =
            real.starts_with(&base) || cfg!(windows) && real.starts_with(fs::canonicalize(base)?);
        if is_inside { Ok(real) } else { Err(ReadError::OutsideRoot) }
    }

    /// For a path that discovery has just reached without following a link.
    pub fn read_discovered(&self, path: &RelativePath) -> Result<Contents, ReadError> {
        read_regular_file(&self.join(path))
    }

    /// For a discovered file. It reads only the start, which tells a binary file of any size.
    pub fn text_size(&self, path: &RelativePath) -> Result<u64, ReadError> {
        let (file, metadata) = open_regular_file(&self.join(path))?;
        let mut start = Vec::with_capacity(SAMPLE_BYTES);
        file.take(SAMPLE_BYTES as u64).read_to_end(&mut start)?;
        decode(start, None)?;
        if metadata.len() > LARGEST_FILE { Err(ReadError::TooLarge) } else { Ok(metadata.len()) }
    }

    /// Whether a discovered file may be text, and is too large to read or is refused by the system.
    pub fn is_unreadable_text(&self, path: &RelativePath) -> bool {
        matches!(self.text_size(path), Err(ReadError::TooLarge | ReadError::Other(_)))
    }

    /// Nothing if the path is gone or no longer a regular file.
    pub fn stamp(&self, path: &RelativePath) -> Option<Stamp> {
        fs::symlink_metadata(self.join(path))
            .ok()
            .filter(Metadata::is_file)
            .map(|metadata| Stamp::of(&metadata))
    }
}

/// Reads as [`Root::read`] does, but resolves a folder's links only once for files that come in a row.
#[derive(Clone)]
pub struct FolderReader<'a> {
    root: &'a Root,
    checked: RelativePath,
}

impl<'a> FolderReader<'a> {
    pub fn new(root: &'a Root) -> Self {
        Self { root, checked: RelativePath::default() }
    }

    pub fn read(&mut self, path: &RelativePath) -> Result<Vec<u8>, ReadError> {
        let folder = path.parent();
        if folder != self.checked {
            self.root.confined(&folder)?;
            self.checked = folder;
        }
        Ok(self.root.read_discovered(path)?.bytes)
    }
}

/// It follows no link at the end of the path, and does not wait for a pipe's writer.
fn open_regular_file(path: &Path) -> Result<(File, Metadata), ReadError> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(
        &mut options,
        libc::O_NOFOLLOW | libc::O_NONBLOCK | libc::O_NOCTTY,
    );
    let is_irregular = || fs::symlink_metadata(path).is_ok_and(|it| !it.is_file());
    if !cfg!(unix) && is_irregular() {
        return Err(ReadError::NotAFile);
    }
    let opened = options.read(true).open(path);
    let file =
        opened.map_err(|error| if is_irregular() { ReadError::NotAFile } else { error.into() })?;
    let metadata = file.metadata()?;
    if metadata.is_file() { Ok((file, metadata)) } else { Err(ReadError::NotAFile) }
}

fn read_regular_file(path: &Path) -> Result<Contents, ReadError> {
    let (file, metadata) = open_regular_file(path)?;
    if metadata.len() > LARGEST_FILE {
        return Err(ReadError::TooLarge);
    }
    let stamp = Stamp::of(&metadata);
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    file.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LARGEST_FILE {
        Err(ReadError::TooLarge)
    } else {
        Ok(Contents { bytes, stamp })
    }
}
