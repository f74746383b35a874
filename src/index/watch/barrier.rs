//! Lets any process wait until the watcher has committed every change that it has heard of.
//!
//! The asker creates a cookie file. Its event reaches the watcher after those of earlier writes, so
//! the watcher commits what it has and deletes the cookie. If it cannot commit, it renames the
//! cookie instead, with its backlog in it. Only some systems promise that order, so the watcher also
//! leaves word of how its events are delivered. A watcher that has no events keeps no cookie folder,
//! and so is never asked.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::base::cancel;
use crate::base::cancel::Cancelled;
use crate::base::files::replace_file;
use crate::index::locks::lock::Purpose;
use crate::index::plan::Plan;
use crate::project::{Delivery, RelativePath};
use crate::store::IndexFolder;

const COOKIE_FOLDER: &str = "cookies";
const REFUSED_EXTENSION: &str = "refused";
const DELIVERY_FILE: &str = "delivery.txt";
/// Left by an asker who got no answer, for those who come later.
const SILENCE_FILE: &str = "silence.mark";
/// Long enough for a branch switch; after it the asker looks for itself.
const PATIENCE: Duration = Duration::from_secs(3);
/// For a watcher that is suspended, or did not answer the last asker.
const SHORT_PATIENCE: Duration = Duration::from_millis(100);
/// An idle watcher answers within this, and a sleep would take longer.
const USUAL_WAIT: Duration = Duration::from_micros(400);
/// So many changed files are parsed for one question, in about a second, when they cannot be written.
const MOST_UNWRITTEN_FILES: usize = 2000;

/// The changed files that are not in the index.
#[derive(Clone, Serialize, Deserialize)]
pub enum Backlog {
    Few(Vec<RelativePath>),
    Many { files: usize, cause: String },
}

impl Backlog {
    pub const NONE: Self = Self::Few(Vec::new());

    /// `cause` says why the plan cannot be carried out.
    pub fn of(plan: &Plan, cause: &str) -> Self {
        match plan.changed_paths().count() {
            ..=MOST_UNWRITTEN_FILES => Self::Few(plan.changed_paths().cloned().collect()),
            files => Self::Many { files, cause: cause.into() },
        }
    }
}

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

/// If a watcher vouches for the index, returns what it could not write and what its word is worth.
pub fn pass(folder: &IndexFolder) -> Result<Option<(Backlog, Delivery)>, Cancelled> {
    let Some(cookie) = can_answer(folder).then(|| new_cookie(folder)).flatten() else {
        return Ok(None);
    };
    let is_answered = await_answer(folder, &cookie);
    if !matches!(is_answered, Ok(true)) {
        let _ = fs::remove_file(&cookie);
    }
    Ok(if is_answered? { read_answer(&cookie) } else { None })
}

fn await_answer(folder: &IndexFolder, cookie: &Path) -> Result<bool, Cancelled> {
    let (start, silence) = (Instant::now(), cookie.with_file_name(SILENCE_FILE));
    let mut may_be_busy = false;
    while cookie.exists() {
        cancel::check()?;
        let waited = start.elapsed();
        if waited > SHORT_PATIENCE && !may_be_busy {
            may_be_busy = !silence.exists() && !Purpose::Watcher.is_owner_suspended(folder);
        }
        if waited > if may_be_busy { PATIENCE } else { SHORT_PATIENCE } {
            // Without the mark, the next asker only waits longer.
            let _ = File::create_new(silence);
            return Ok(false);
        } else if waited > Duration::from_millis(5) && !can_answer(folder) {
            return Ok(false);
        } else if waited < USUAL_WAIT {
            std::thread::yield_now();
        } else {
            std::thread::sleep((waited / 8).min(Duration::from_millis(5)));
        }
    }
    Ok(true)
}

fn read_answer(cookie: &Path) -> Option<(Backlog, Delivery)> {
    let refusal = cookie.with_extension(REFUSED_EXTENSION);
    let backlog = match fs::read(&refusal) {
        Ok(bytes) => {
            let _ = fs::remove_file(refusal);
            serde_json::from_slice(&bytes).ok()?
        }
        Err(_) => Backlog::NONE,
    };
    // The cookie is also gone if its whole folder is, and then so is this file.
    let delivery = fs::read_to_string(cookie.with_file_name(DELIVERY_FILE)).ok()?;
    Some((backlog, delivery.parse().ok()?))
}

pub fn is_waiting_cookie(path: &Path) -> bool {
    path.extension().is_none() && path.is_file()
}

pub fn waiting_cookies(cookie_folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(cookie_folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| is_waiting_cookie(path)).collect()
}

/// For the watcher, before it answers.
pub fn tell_delivery(cookie_folder: &Path, delivery: Delivery) -> std::io::Result<()> {
    let word: &str = delivery.into();
    replace_file(&cookie_folder.join(DELIVERY_FILE), |file| file.write_all(word.as_bytes()))
}

/// For the watcher, once it is listening again.
pub fn end_silence(cookie_folder: &Path) {
    // There is usually no mark.
    let _ = fs::remove_file(cookie_folder.join(SILENCE_FILE));
}

pub fn is_silence_mark(path: &Path) -> bool {
    path.ends_with(SILENCE_FILE)
}

/// `backlog` is absent if the asker must look for itself.
pub fn answer(cookie: &Path, backlog: Option<&Backlog>) {
    let refuse = || {
        // Failing that, the cookie holds no backlog that can be read.
        if let (Some(backlog), Ok(mut file)) = (backlog, File::options().write(true).open(cookie)) {
            let _ = file.write_all(&serde_json::to_vec(backlog)?);
        }
        fs::rename(cookie, cookie.with_extension(REFUSED_EXTENSION))
    };
    let is_current = matches!(backlog, Some(Backlog::Few(paths)) if paths.is_empty());
    // It is gone if its asker has given up.
    let _ = if is_current { fs::remove_file(cookie) } else { refuse() };
}
