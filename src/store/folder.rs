//! The index's folder: generations of the database, and the pointer that names the current one.
//!
//! A generation's name is never used twice and its file is never renamed, so a reader that has one
//! open is not disturbed by the next.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::{Result, Store, StoreError, Summary};
use crate::base::files::replace_file;
use crate::project::{BuildOptions, DEFAULT_INDEX_FOLDER};

/// Covers the schema, the packing of facts and the rules of extraction. An older index is rebuilt.
pub const FORMAT: u32 = 7;

pub const POINTER_FILE: &str = "current.json";
const GENERATION_PREFIX: &str = "index-";
const GENERATION_SUFFIX: &str = ".sqlite";

/// Holds the options too, so that they outlive a damaged or outdated database.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pointer {
    pub format: u32,
    pub database: String,
    pub root: PathBuf,
    pub options: BuildOptions,
}

#[derive(Debug, Clone)]
pub struct IndexFolder(PathBuf);

impl IndexFolder {
    pub fn new(path: &Path) -> io::Result<Self> {
        // Resolved as far as it exists, so that it has the same path once it is created.
        let path = std::path::absolute(path)?;
        let resolved = path.ancestors().find_map(|above| {
            let rest = path.strip_prefix(above).ok()?;
            Some(dunce::canonicalize(above).ok()?.join(rest).components().collect())
        });
        Ok(Self(resolved.unwrap_or(path)))
    }

    /// Whether the default folder of `root` holds an index, or the start of one.
    pub fn is_in(root: &Path) -> bool {
        let folder = Self(root.join(DEFAULT_INDEX_FOLDER));
        folder.file(POINTER_FILE).exists() || folder.has_signs_of_index()
    }

    pub fn is_default(&self) -> bool {
        self.0.ends_with(DEFAULT_INDEX_FOLDER)
    }

    fn has_signs_of_index(&self) -> bool {
        [".update.lock", "index.sqlite"].iter().any(|name| self.file(name).exists())
            || self.generation_files().next().is_some()
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// The path of something that is written in place. A link there is removed first: an index
    /// folder may arrive with a checkout, and must not lead a write to some other file.
    pub fn own_file(&self, name: &str) -> PathBuf {
        let path = self.file(name);
        if path.is_symlink() {
            let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir(&path));
        }
        path
    }

    /// Where a generated pair is kept.
    pub fn certificate_and_key(&self) -> (PathBuf, PathBuf) {
        let folder = self.own_file("certs");
        (folder.join("management-cert.pem"), folder.join("management-key.pem"))
    }

    /// The pointer and the databases.
    pub fn store_files(&self) -> impl Iterator<Item = String> {
        [POINTER_FILE.into()].into_iter().chain(self.generation_files())
    }

    /// Fails if one of `replaced`, or the pointer, is somebody else's file.
    pub fn create(&self, replaced: &[&str]) -> io::Result<()> {
        let is_index = self.is_default() || self.has_signs_of_index();
        let mut taken =
            replaced.iter().chain([&POINTER_FILE]).filter(|name| self.file(name).exists());
        if let Some(name) = taken.next().filter(|_| !is_index) {
            return Err(io::Error::other(format!("it holds a {name} that is not an index's")));
        }
        fs::create_dir_all(&self.0)?;
        // A folder with the user's own files in it must stay visible to git.
        let is_ours = self.is_default() || fs::read_dir(&self.0)?.next().is_none();
        if is_ours && !self.own_file(".gitignore").exists() {
            fs::write(self.file(".gitignore"), "*\n")?;
        }
        Ok(())
    }

    /// Fails for an index from a newer cppidx, but not for an older one.
    pub fn pointer(&self) -> Result<Pointer> {
        let bytes = match fs::read(self.file(POINTER_FILE)) {
            Ok(bytes) => bytes,
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                ) =>
            {
                return Err(StoreError::Missing(self.0.display().to_string()));
            }
            Err(error) => return Err(error.into()),
        };
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let damaged = |error| StoreError::damaged(format!("{POINTER_FILE}: {error}"));
        if serde_json::from_slice::<Version>(&bytes).map_err(damaged)?.format > FORMAT {
            return Err(self.newer());
        }
        serde_json::from_slice(&bytes).map_err(damaged)
    }

    pub fn open(&self) -> Result<Store> {
        let mut pointer = self.pointer()?;
        loop {
            let opened = self.open_generation(&pointer);
            // A build may have switched the pointer and removed that generation meanwhile.
            let latest = self.pointer()?;
            if latest.database == pointer.database {
                return opened;
            }
            pointer = latest;
        }
    }

    fn open_generation(&self, pointer: &Pointer) -> Result<Store> {
        let path = self.file(&pointer.database);
        if pointer.format < FORMAT {
            return Err(StoreError::Older);
        } else if !is_generation(&pointer.database) || !path.is_file() || path.is_symlink() {
            return Err(StoreError::damaged("its database is missing"));
        }
        let store = Store::open(&path, pointer.clone())?;
        match store
            .connection
            .pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))?
            .cmp(&FORMAT)
        {
            std::cmp::Ordering::Less => Err(StoreError::Older),
            std::cmp::Ordering::Equal => Ok(store),
            std::cmp::Ordering::Greater => Err(self.newer()),
        }
    }

    fn newer(&self) -> StoreError {
        StoreError::Newer(self.0.display().to_string())
    }

    /// The root and options of the last build, from whichever of the pointer and the database is still whole.
    pub fn remembered(&self) -> Pointer {
        let from_database = |name: String| {
            Store::open(&self.file(&name), Pointer::default())
                .and_then(|store| store.summary())
                .ok()
        };
        self.pointer().ok().filter(|pointer| !pointer.root.as_os_str().is_empty()).unwrap_or_else(
            || {
                let summary = self
                    .generation_files()
                    .filter(|name| is_generation(name))
                    .find_map(from_database)
                    .unwrap_or_default();
                Pointer { root: summary.root, options: summary.options, ..Pointer::default() }
            },
        )
    }

    pub fn point_to(&self, pointer: &Pointer) -> io::Result<()> {
        replace_file(&self.file(POINTER_FILE), |file| {
            serde_json::to_writer_pretty(&mut *file, pointer)?;
            file.flush()?;
            file.get_ref().sync_all()
        })
    }

    /// Removes what earlier and interrupted builds left. The caller holds the write lock.
    pub fn remove_other_generations(&self, kept: &str) {
        for name in
            self.generation_files().filter(|name| kept.is_empty() || !name.starts_with(kept))
        {
            // Windows refuses while a reader has it open; a later build or an idle watcher tries again.
            let _ = fs::remove_file(self.file(&name));
        }
    }

    fn generation_files(&self) -> impl Iterator<Item = String> {
        let names = fs::read_dir(&self.0)
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|entry| entry.file_name().into_string().ok());
        names.filter(|name| is_generation(name.trim_end_matches("-wal").trim_end_matches("-shm")))
    }
}

/// A database that is being written. Its file is removed unless it is published.
pub(super) struct NewGeneration {
    folder: IndexFolder,
    name: String,
    is_published: bool,
}

impl NewGeneration {
    /// The caller holds the write lock.
    pub fn in_folder(folder: &IndexFolder) -> Self {
        if let Ok(pointer) = folder.pointer() {
            folder.remove_other_generations(&pointer.database);
        }
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let name = format!("{GENERATION_PREFIX}{:x}{GENERATION_SUFFIX}", now.as_micros());
        Self { folder: folder.clone(), name, is_published: false }
    }

    pub fn path(&self) -> PathBuf {
        self.folder.file(&self.name)
    }

    /// Makes it the current one. Its connection must be closed.
    pub fn publish(mut self, summary: Summary) -> Result<()> {
        File::options().write(true).open(self.path())?.sync_all()?;
        let Summary { root, options, .. } = summary;
        self.folder.point_to(&Pointer {
            format: FORMAT,
            database: self.name.clone(),
            root,
            options,
        })?;
        self.is_published = true;
        self.folder.remove_other_generations(&self.name);
        Ok(())
    }
}

impl Drop for NewGeneration {
    fn drop(&mut self) {
        if !self.is_published {
            let _ = fs::remove_file(self.path());
        }
    }
}

fn is_generation(name: &str) -> bool {
    let number =
        name.strip_prefix(GENERATION_PREFIX).and_then(|rest| rest.strip_suffix(GENERATION_SUFFIX));
    number.is_some_and(|number| {
        number.len() > 12 && number.bytes().all(|byte| byte.is_ascii_hexdigit())
    })
}
