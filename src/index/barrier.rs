//! Lets any process wait until the watcher has committed every change made so far.
//!
//! The asker creates a cookie file. Its event reaches the watcher after those of all earlier writes,
//! so the watcher commits what it has and deletes the cookie. If it cannot commit, it renames the
//! cookie instead, with the changed paths in it if it knows them. A watcher that polls keeps no cookie folder, and so is never asked.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use super::lock::Purpose;
use crate::project::RelativePath;
use crate::store::IndexFolder;

const COOKIE_FOLDER: &str = "cookies";
const REFUSED_EXTENSION: &str = "refused";
/// Long enough for a branch switch; after it the asker looks for itself.
const PATIENCE: Duration = Duration::from_secs(3);
/// An idle watcher answers within this, and a sleep would take longer.
const USUAL_WAIT: Duration = Duration::from_micros(400);

pub fn cookie_folder(folder: &IndexFolder) -> PathBuf {
    folder.own_file(COOKIE_FOLDER)
}

pub fn new_cookie(folder: &IndexFolder) -> Option<PathBuf> {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    let name = format!("{}-{}", std::process::id(), NEXT.fetch_add(1, Ordering::Relaxed));
    let cookie = cookie_folder(folder).join(name);
    File::create_new(&cookie).ok().map(|_| cookie)
}

/// A watcher that is itself building has no time to answer.
fn can_answer(folder: &IndexFolder) -> bool {
    let holder = |purpose: Purpose| purpose.owner(folder).map(|mut owner| owner.remove("pid"));
    match holder(Purpose::Build) {
        None => Purpose::Watcher.is_held(folder),
        builder => holder(Purpose::Watcher).is_some_and(|watcher| Some(watcher) != builder),
    }
}

/// If a watcher vouches for the index, returns the changed files that it could not write.
pub fn pass(folder: &IndexFolder) -> Option<Vec<RelativePath>> {
    let cookie = can_answer(folder).then(|| new_cookie(folder))??;
    // A suspended watcher is waited for in full only once, until it answers again.
    static WAS_SILENT: AtomicBool = AtomicBool::new(false);
    let patience = if WAS_SILENT.load(Ordering::Relaxed) { PATIENCE / 30 } else { PATIENCE };
    let start = Instant::now();
    while cookie.exists() {
        let waited = start.elapsed();
        if waited > patience || waited > Duration::from_millis(5) && !can_answer(folder) {
            let _ = fs::remove_file(&cookie);
            WAS_SILENT.store(waited > patience, Ordering::Relaxed);
            return None;
        }
        match waited < USUAL_WAIT {
            true => std::thread::yield_now(),
            false => std::thread::sleep((waited / 8).min(Duration::from_millis(5))),
        }
    }
    WAS_SILENT.store(false, Ordering::Relaxed);
    let refusal = cookie.with_extension(REFUSED_EXTENSION);
    let Ok(listed) = fs::read(&refusal) else {
        return cookie_folder(folder).exists().then(Vec::new);
    };
    let _ = fs::remove_file(refusal);
    let paths: Vec<String> = serde_json::from_slice(&listed).ok()?;
    paths.into_iter().map(RelativePath::from_stored).collect()
}

pub fn is_waiting_cookie(path: &Path) -> bool {
    path.extension().is_none() && path.is_file()
}

pub fn waiting_cookies(cookie_folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(cookie_folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| is_waiting_cookie(path)).collect()
}

/// `unwritten` is absent if the asker must look for itself.
pub fn answer(cookie: &Path, unwritten: Option<&[RelativePath]>) {
    let refuse = || {
        // Failing that, the cookie holds no whole list.
        if let (Some(paths), Ok(mut file)) = (unwritten, File::options().write(true).open(cookie)) {
            let _ = file.write_all(&serde_json::to_vec(paths)?);
        }
        fs::rename(cookie, cookie.with_extension(REFUSED_EXTENSION))
    };
    // It is gone if its asker has given up.
    let _ = if unwritten.is_some_and(<[_]>::is_empty) { fs::remove_file(cookie) } else { refuse() };
}
