//! Loads a folder of `.scm` files that a flag or a configuration file names.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, ensure};

use super::decode;
use crate::syntax::QuerySet;

/// Compiling takes time in proportion to the text, and every hook waits for it.
const MOST_BYTES: u64 = 1 << 20;
const MOST_KEPT: usize = 8;

/// The sets that were compiled last. A server reads the folder for each update and many questions.
static COMPILED: Mutex<Vec<Arc<QuerySet>>> = Mutex::new(Vec::new());

pub fn is_query_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "scm")
}

/// The `.scm` files directly in `folder`, in path order.
pub fn query_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = std::fs::read_dir(folder)
        .with_context(|| format!("cannot list the query folder {}", folder.display()))?;
    let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    // An editor's lock file is a link that leads nowhere.
    paths.retain(|path| is_query_file(path) && path.is_file());
    ensure!(
        !paths.is_empty(),
        "{} holds no .scm file; start from a copy of cppidx's queries folder",
        folder.display()
    );
    paths.sort();
    Ok(paths)
}

pub fn load_queries(folder: &Path) -> Result<Arc<QuerySet>> {
    compile(&query_files(folder)?)
}

/// An index without any pattern would be empty, which nobody means.
pub fn fit_for_index(queries: Arc<QuerySet>) -> Result<Arc<QuerySet>> {
    ensure!(!queries.finds_nothing(), "the query files hold no pattern");
    Ok(queries)
}

pub(super) fn compile(paths: &[PathBuf]) -> Result<Arc<QuerySet>> {
    let bytes: u64 = paths.iter().filter_map(|path| path.metadata().ok()).map(|it| it.len()).sum();
    ensure!(bytes <= MOST_BYTES, "the query files exceed the limit of 1 MiB");
    let mut contents = Vec::new();
    for path in paths {
        let read = || -> Result<String> { Ok(decode(std::fs::read(path)?, None)?.text) };
        let name = path.display().to_string();
        let text = read().with_context(|| format!("cannot read {name}"))?;
        contents.push((name, text));
    }
    let files: Vec<_> =
        contents.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();

    let digest = QuerySet::digest_of(&files);
    let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = compiled.iter().find(|it| it.digest == digest) {
        return Ok(known.clone());
    }
    let set = Arc::new(QuerySet::new(&files)?);
    compiled.truncate(MOST_KEPT - 1);
    compiled.insert(0, set.clone());
    Ok(set)
}
