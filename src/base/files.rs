//! Writing files safely.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::Path;
use std::time::Duration;

/// Writes beside `path` and then renames, so that nobody reads half a file.
pub fn replace_file<E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<File>) -> std::result::Result<(), E>,
) -> std::result::Result<(), E> {
    let mut name = path.file_name().unwrap_or_default().to_owned();
    name.push(".part");
    let part = path.with_file_name(name);
    let attempt = || {
        // Whatever has the name goes, since it may be a link.
        let _ = fs::remove_file(&part);
        let mut file = BufWriter::new(File::create_new(&part)?);
        write(&mut file)?;
        drop(file.into_inner().map_err(|error| error.into_error())?);
        // Windows refuses while a reader, such as a virus scanner, has either file open.
        for _ in (0..50).filter(|_| cfg!(windows)) {
            match fs::rename(&part, path) {
                Ok(()) => return Ok(()),
                Err(_) => std::thread::sleep(Duration::from_millis(20)),
            }
        }
        Ok(fs::rename(&part, path)?)
    };
    attempt().inspect_err(|_| drop(fs::remove_file(&part)))
}

/// Before a secret is written. Elsewhere than on Unix, a file takes the access rules of its folder.
pub fn keep_private(file: &File) -> io::Result<()> {
    #[cfg(unix)]
    return file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600));
    #[cfg(not(unix))]
    file.metadata().map(drop)
}
