//! Parsed bodies, kept by their content for the life of the process.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use xxhash_rust::xxh3::Xxh3;

use crate::navigate::Entity;
use crate::syntax::body::Body;
use crate::syntax::facts::Declaration;

/// Of source text in each of the two generations. A parsed body takes about twenty times its text.
const GENERATION_BYTES: usize = 1 << 20;

#[derive(Default)]
struct Cache {
    recent: HashMap<u128, Arc<Body>>,
    older: HashMap<u128, Arc<Body>>,
    recent_bytes: usize,
}

fn cache() -> MutexGuard<'static, Cache> {
    static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
    CACHE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn cached(key: u128) -> Option<Arc<Body>> {
    let cache = cache();
    cache.recent.get(&key).or(cache.older.get(&key)).cloned()
}

fn key(declaration: &Declaration, code: &str) -> u128 {
    let mut hasher = Xxh3::new();
    [declaration.kind.name(), &declaration.signature, "\0", code]
        .iter()
        .for_each(|part| hasher.update(part.as_bytes()));
    hasher.digest128()
}

/// `text` is the whole file.
pub fn code_of<'a>(declaration: &Declaration, text: &'a str) -> &'a str {
    declaration.code.and_then(|code| text.get(code.range())).unwrap_or_default()
}

/// `function` has its text.
pub fn is_body_cached(function: &Entity) -> bool {
    cached(key(function, code_of(function, function.outline.text()))).is_some()
}

pub fn body_of(declaration: &Declaration, code: &str) -> Arc<Body> {
    let key = key(declaration, code);
    let body = cached(key).unwrap_or_else(|| match code {
        "" => Arc::default(),
        _ => Arc::new(Body::of(declaration, code)),
    });
    let mut cache = cache();
    if cache.recent_bytes > GENERATION_BYTES {
        *cache = Cache { older: std::mem::take(&mut cache.recent), ..Cache::default() };
    }
    if code.len() <= GENERATION_BYTES && cache.recent.insert(key, body.clone()).is_none() {
        cache.recent_bytes += code.len() + declaration.signature.len();
    }
    body
}
