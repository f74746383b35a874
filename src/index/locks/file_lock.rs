//! The system's lock on an open file. It leaves the text after the first byte open to readers.

pub use system::{try_lock, unlock};

#[derive(PartialEq, Eq)]
pub enum Mode {
    Shared,
    Exclusive,
}

#[cfg(not(windows))]
mod system {
    use std::fs::{File, TryLockError};

    pub fn try_lock(file: &File, mode: super::Mode) -> Result<(), TryLockError> {
        if mode == super::Mode::Shared { file.try_lock_shared() } else { file.try_lock() }
    }

    pub fn unlock(file: &File) -> std::io::Result<()> {
        file.unlock()
    }
}

/// Nobody else can read what is locked there, and the standard library locks the whole file.
#[cfg(windows)]
mod system {
    use std::fs::{File, TryLockError};
    use std::io::Error;
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Foundation::ERROR_LOCK_VIOLATION;
    use windows_sys::Win32::Storage::FileSystem::{
        LOCKFILE_EXCLUSIVE_LOCK, LOCKFILE_FAIL_IMMEDIATELY, LockFileEx, UnlockFile,
    };

    pub fn try_lock(file: &File, mode: super::Mode) -> Result<(), TryLockError> {
        let exclusive = if mode == super::Mode::Shared { 0 } else { LOCKFILE_EXCLUSIVE_LOCK };
        let (flags, mut start) = (exclusive | LOCKFILE_FAIL_IMMEDIATELY, Default::default());
        // SAFETY: the handle is open, and the call is done with `start` when it returns.
        if unsafe { LockFileEx(file.as_raw_handle(), flags, 0, 1, 0, &mut start) } != 0 {
            return Ok(());
        }
        let error = Error::last_os_error();
        let is_taken = error.raw_os_error() == Some(ERROR_LOCK_VIOLATION as i32);
        Err(if is_taken { TryLockError::WouldBlock } else { TryLockError::Error(error) })
    }

    pub fn unlock(file: &File) -> std::io::Result<()> {
        // SAFETY: the handle is open.
        let is_done = unsafe { UnlockFile(file.as_raw_handle(), 0, 0, 1, 0) } != 0;
        is_done.then_some(()).ok_or_else(Error::last_os_error)
    }
}
