//! Locks in the index folder. The system frees them when their process ends, however it ends.

use std::collections::BTreeMap;
use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

use super::file_lock::{Mode, try_lock, unlock};
use crate::index::Project;
use crate::project::is_hard_linked;
use crate::store::IndexFolder;

/// How long a command waits for another that is writing.
pub const PATIENCE: Duration = Duration::from_secs(30);

pub const BUSY: &str = "another process is writing the index";

#[derive(Debug, Clone, Copy)]
pub enum Purpose {
    /// One writer at a time.
    Update,
    /// Held beside `Update` during a full build, so that others can tell not to wait.
    Build,
    Watcher,
}

impl Purpose {
    fn name(self) -> &'static str {
        match self {
            Self::Update => "update",
            Self::Build => "build",
            Self::Watcher => "watcher",
        }
    }

    pub fn path(self, folder: &IndexFolder) -> PathBuf {
        folder.own_file(&format!(".{}.lock", self.name()))
    }

    /// Asks with a shared lock, so that two who ask do not take each other for the holder.
    pub fn is_held(self, folder: &IndexFolder) -> bool {
        File::open(self.path(folder)).is_ok_and(|file| match try_lock(&file, Mode::Shared) {
            Ok(()) => unlock(&file).is_err(),
            Err(error) => matches!(error, TryLockError::WouldBlock),
        })
    }

    /// What its holder says of itself, if it is held.
    pub fn owner(self, folder: &IndexFolder) -> Option<BTreeMap<String, String>> {
        let mut file = self.is_held(folder).then(|| File::open(self.path(folder)))?.ok()?;
        let mut text = String::new();
        let _ = file.seek(SeekFrom::Start(1)).and_then(|_| file.read_to_string(&mut text));
        let pairs = text.lines().filter_map(|line| line.split_once('='));
        Some(pairs.map(|(key, value)| (key.into(), value.into())).collect())
    }

    /// Whether its holder has been stopped, as by Ctrl+Z.
    pub fn is_owner_suspended(self, folder: &IndexFolder) -> bool {
        let status = || {
            let pid: Pid = self.owner(folder)?.get("pid")?.parse().ok()?;
            let (mut system, only) = (System::new().ok()?, ProcessesToUpdate::Some(&[pid]));
            system.refresh_processes_specifics(only, false, ProcessRefreshKind::nothing());
            Some(system.process(pid)?.status())
        };
        status() == Some(ProcessStatus::Stop)
    }
}

/// Held by the HTTP server of one index on one address, and deleted when that ends.
pub struct PortLock(Lock);

impl PortLock {
    pub fn take(project: &Project, host: &str, port: u16) -> Result<Self> {
        project.create_folder()?;
        let host =
            host.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_");
        let path = project.folder.own_file(&format!(".http-{host}-{port}.lock"));
        let lock = Lock::at(path, "http", Duration::ZERO)?;
        lock.map(Self)
            .with_context(|| format!("another server of this index holds the lock for port {port}"))
    }
}

impl Drop for PortLock {
    fn drop(&mut self) {
        // A leftover file means nothing.
        let _ = fs::remove_file(&self.0.path);
    }
}

pub struct Lock {
    file: File,
    path: PathBuf,
}

impl Lock {
    /// Nothing if another process still holds it after `patience`.
    pub fn acquire(
        folder: &IndexFolder,
        purpose: Purpose,
        patience: Duration,
    ) -> Result<Option<Self>> {
        Self::at(purpose.path(folder), purpose.name(), patience)
    }

    fn at(path: PathBuf, label: &str, patience: Duration) -> Result<Option<Self>> {
        let attempt = || -> io::Result<Option<File>> {
            let file = OpenOptions::new()
                .read(true)
                .write(true)
                .create(true)
                .truncate(false)
                .open(&path)?;
            let (start, mut pause) = (Instant::now(), Duration::from_micros(200));
            loop {
                match try_lock(&file, Mode::Exclusive) {
                    Ok(()) => return Ok(Some(file)),
                    Err(TryLockError::Error(error)) => return Err(error),
                    Err(TryLockError::WouldBlock) if start.elapsed() >= patience => {
                        return Ok(None);
                    }
                    Err(TryLockError::WouldBlock) => std::thread::sleep(pause),
                }
                pause = (pause * 2).min(Duration::from_millis(10));
            }
        };
        let own_file = || {
            let file = attempt()?;
            // After `cp -al` it would lock the copy's index as well.
            if file.is_some() && is_hard_linked(&path) {
                fs::remove_file(&path)?;
                return attempt();
            }
            Ok(file)
        };
        let file = own_file().with_context(|| format!("cannot lock {}", path.display()))?;
        Ok(file.map(|file| Self { file, path }).inspect(|lock| drop(lock.describe(label))))
    }

    /// Fails if another process holds it.
    pub fn at_once(folder: &IndexFolder, purpose: Purpose) -> Result<Self> {
        Self::acquire(folder, purpose, Duration::ZERO)?.context(BUSY)
    }

    /// The write lock, waited for as long as a command should.
    pub fn for_writing(folder: &IndexFolder) -> Result<Self> {
        Self::acquire(folder, Purpose::Update, PATIENCE)?.with_context(|| {
            format!("another process has been writing the index in {} for 30 s; try again when it is done", folder.path().display())
        })
    }

    /// For people who look into the file. A full disk must not keep the lock from being taken.
    fn describe(&self, label: &str) -> io::Result<()> {
        let time = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let host = gethostname::gethostname();
        let text = format!(
            "\0label={label}\npid={}\nhost={}\ntime={time}\n",
            std::process::id(),
            host.display()
        );
        let mut file = &self.file;
        file.rewind()?;
        file.write_all(text.as_bytes())?;
        file.set_len(text.len() as u64)
    }

    /// False once the file has been deleted, as by `git clean`, after which it excludes nobody; or
    /// has been linked into a copy of the project, after which it excludes too many.
    pub fn is_in_place(&self) -> bool {
        #[cfg(unix)]
        if let (Ok(held), Ok(named)) = (self.file.metadata(), fs::metadata(&self.path)) {
            use std::os::unix::fs::MetadataExt;
            return (held.dev(), held.ino()) == (named.dev(), named.ino()) && named.nlink() == 1;
        }
        fs::metadata(&self.path).is_ok()
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = self.file.set_len(1);
        // Closing would do, but a child process that is just starting may hold a copy of the handle.
        let _ = unlock(&self.file);
    }
}
