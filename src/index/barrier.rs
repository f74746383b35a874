//! Lets any process wait until the watcher has committed every change made so far.
//!
//! The asker creates a cookie file. Its event reaches the watcher after those of all earlier writes,
//! so the watcher commits what it has and deletes the cookie. If it cannot commit, it renames the
//! cookie instead. A watcher that polls keeps no cookie folder, and so is never asked.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use super::lock::Purpose;
use crate::store::IndexFolder;

const COOKIE_FOLDER: &str = "cookies";
const REFUSED_EXTENSION: &str = "refused";
/// Long enough for a branch switch; after it the asker looks for itself.
const PATIENCE: Duration = Duration::from_secs(3);

pub fn cookie_folder(folder: &IndexFolder) -> PathBuf {
    folder.own_file(COOKIE_FOLDER)
}

pub fn new_cookie(folder: &IndexFolder) -> Option<PathBuf> {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    let name = format!("{}-{}", std::process::id(), NEXT.fetch_add(1, Ordering::Relaxed));
    let cookie = cookie_folder(folder).join(name);
    File::create_new(&cookie).ok().map(|_| cookie)
}

/// Returns whether a watcher vouches for the index.
pub fn pass(folder: &IndexFolder) -> bool {
    let can_answer = || Purpose::Watcher.is_held(folder) && !Purpose::Build.is_held(folder);
    let Some(cookie) = can_answer().then(|| new_cookie(folder)).flatten() else { return false };
    // A suspended watcher is waited for in full only once, until it answers again.
    static WAS_SILENT: AtomicBool = AtomicBool::new(false);
    let patience = if WAS_SILENT.load(Ordering::Relaxed) { PATIENCE / 30 } else { PATIENCE };
    let start = Instant::now();
    while cookie.exists() {
        let waited = start.elapsed();
        if waited > patience || waited > Duration::from_millis(5) && !can_answer() {
            let _ = fs::remove_file(&cookie);
            WAS_SILENT.store(waited > patience, Ordering::Relaxed);
            return false;
        }
        std::thread::sleep((waited / 8).clamp(Duration::from_micros(10), Duration::from_millis(5)));
    }
    WAS_SILENT.store(false, Ordering::Relaxed);
    let is_refused = fs::remove_file(cookie.with_extension(REFUSED_EXTENSION)).is_ok();
    !is_refused && cookie_folder(folder).exists()
}

pub fn is_waiting_cookie(path: &Path) -> bool {
    path.extension().is_none() && path.is_file()
}

pub fn answer(cookie: &Path, is_committed: bool) {
    // It is gone if its asker has given up.
    let _ = if is_committed {
        fs::remove_file(cookie)
    } else {
        fs::rename(cookie, cookie.with_extension(REFUSED_EXTENSION))
    };
}
