//! Parsed bodies, kept by their content for the life of the process.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard};
use std::time::SystemTime;

use foldhash::HashMap;
use xxhash_rust::xxh3::{Xxh3, xxh3_128_with_seed};

use crate::base::generations::Generations;
use crate::base::mutex::locked;
use crate::snapshot::{Entity, Outline};
use crate::store::EntityId;
use crate::syntax::body::Body;
use crate::syntax::facts::Declaration;

/// Each of the two generations holds the bodies of this much source text. A parsed body takes about twenty times its text.
const GENERATION_BYTES: usize = 1 << 20;

struct Cache {
    bodies: Generations<Arc<Body>>,
    /// For the bodies that were resolved as a whole, for as long as they are kept.
    graphs: HashMap<u128, GraphNote>,
}

impl Default for Cache {
    fn default() -> Self {
        Self { bodies: Generations::new(GENERATION_BYTES), graphs: HashMap::default() }
    }
}

#[derive(Clone, Copy)]
pub struct GraphNote {
    pub key: u128,
    pub function: EntityId,
    pub edges: usize,
    pub time: SystemTime,
}

fn cache() -> MutexGuard<'static, Cache> {
    static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
    locked(&CACHE)
}

fn cached(key: u128) -> Option<Arc<Body>> {
    cache().bodies.get(key).cloned()
}

/// A body depends on its code, its parameters and the settings of its file.
fn key(declaration: &Entity, code: &str) -> u128 {
    let mut hasher = Xxh3::new();
    hasher.update(&declaration.outline.file.reading.to_le_bytes());
    for part in [
        declaration.kind.name(),
        &declaration.signature,
        declaration.text_of(&declaration.parts.parameters),
        "\0",
        code,
    ] {
        hasher.update(part.as_bytes());
    }
    hasher.digest128()
}

/// `text` is the whole file.
pub fn code_of<'a>(declaration: &'a Declaration, text: &'a str) -> &'a str {
    declaration
        .code
        .and_then(|code| text.get(code.range()))
        .or(declaration.made_code())
        .unwrap_or_default()
}

/// `function` has its text.
pub fn is_body_cached(function: &Entity) -> bool {
    cached(key(function, code_of(function, function.outline.text()))).is_some()
}

pub fn body_of(declaration: &Entity, code: &str) -> Arc<Body> {
    kept(key(declaration, code), code.len() + declaration.signature.len(), || match code {
        "" => Body::default(),
        _ => Body::of(declaration, code, declaration.dialect()),
    })
}

/// Statements that are no whole body, such as what a macro expands to in each of thousands of files.
pub(super) fn statements_of(code: &str, file: &Outline) -> Arc<Body> {
    let key = xxh3_128_with_seed(code.as_bytes(), !file.file.reading as u64);
    kept(key, code.len(), || Body::of_statements(code, &file.reading.dialect))
}

fn kept(key: u128, bytes: usize, parse: impl FnOnce() -> Body) -> Arc<Body> {
    let body = cached(key).unwrap_or_else(|| Arc::new(parse()));
    let Cache { bodies, graphs } = &mut *cache();
    if bodies.keep(key, body.clone(), bytes) {
        graphs.retain(|key, _| bodies.get(*key).is_some());
    }
    body
}

/// `function` has its text.
pub fn note_graph(function: &Entity, edges: usize) {
    let key = key(function, code_of(function, function.outline.text()));
    cache()
        .graphs
        .insert(key, GraphNote { key, function: function.id(), edges, time: SystemTime::now() });
}

/// How many bodies are kept, and their graphs with the newest first.
pub fn cache_contents() -> (usize, Vec<GraphNote>) {
    let cache = cache();
    let mut graphs: Vec<GraphNote> = cache.graphs.values().copied().collect();
    graphs.sort_by_key(|graph| std::cmp::Reverse(graph.time));
    (cache.bodies.count(), graphs)
}

pub fn clear_cache(with_bodies: bool) {
    let mut cache = cache();
    if with_bodies { *cache = Cache::default() } else { cache.graphs.clear() }
}
