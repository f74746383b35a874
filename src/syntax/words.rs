//! Every word of a file, comments and strings too, as buckets for the word filter.

use super::facts::{Declaration, Facts, Kind};

/// Chromium's 47 million word-file pairs come to 45 for each bucket.
pub const BUCKET_BITS: u32 = 20;

/// Lower-case letters, digits and `_` as themselves; 0 for what ends a word.
static FOLDED: [u8; 256] = {
    let mut table = [0; 256];
    let mut byte = 0u8;
    while byte < 128 {
        if byte.is_ascii_alphanumeric() || byte == b'_' {
            table[byte as usize] = byte.to_ascii_lowercase();
        }
        byte += 1;
    }
    table
};

pub fn is_word_byte(byte: u8) -> bool {
    FOLDED[byte as usize] != 0
}

/// Where `word` stands whole in `text`.
pub fn places_of(text: &str, word: &str) -> impl Iterator<Item = usize> {
    let is_edge = |byte: Option<&u8>| byte.is_none_or(|&byte| !is_word_byte(byte));
    let bytes = text.as_bytes();
    memchr::memmem::find_iter(bytes, word.as_bytes())
        .filter(move |&at| is_edge(bytes[..at].last()) && is_edge(bytes.get(at + word.len())))
}

pub fn has_word(text: &str, word: &str) -> bool {
    places_of(text, word).next().is_some()
}

/// Calls `found` with the bucket of each word. Numbers are left out: tables hold millions.
pub fn for_each_bucket(text: &str, mut found: impl FnMut(u32)) {
    let mut bytes = text.bytes().map(|byte| FOLDED[byte as usize]);
    while let Some(first) = bytes.find(|&byte| byte != 0) {
        let rest = bytes.by_ref().take_while(|&byte| byte != 0);
        let hash = rest.fold(u64::from(first), |hash, byte| hash.rotate_left(7) ^ u64::from(byte));
        if !first.is_ascii_digit() {
            found((hash.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - BUCKET_BITS)) as u32);
        }
    }
}

/// A second bucket of a word, for the few files in which a class or an alias is built on it.
pub fn as_base(bucket: u32) -> u32 {
    bucket ^ 0xA5A5A
}

/// The part of a signature that holds a class's bases, or what an alias may stand for.
pub fn built_on(declaration: &Declaration) -> Option<&str> {
    let signature = declaration.signature.as_str();
    match declaration.kind {
        kind if kind.is_class() => Some(signature.split_once(':')?.1),
        Kind::Macro => signature.splitn(3, ' ').nth(2).filter(|value| {
            !value.starts_with(|first: char| first.is_ascii_digit())
                && !signature.contains(['(', '"'])
        }),
        kind => kind.is_alias().then_some(signature),
    }
}

/// Finds the distinct buckets of one file after another.
pub struct WordSet {
    seen: Vec<u64>,
}

impl Default for WordSet {
    fn default() -> Self {
        Self { seen: vec![0; 1 << (BUCKET_BITS - 6)] }
    }
}

impl WordSet {
    pub fn buckets(&mut self, text: &str, facts: &Facts) -> Vec<u32> {
        let mut buckets = Vec::new();
        let mut add = |bucket: u32| {
            let (slot, bit) = (&mut self.seen[bucket as usize >> 6], 1 << (bucket & 63));
            if *slot & bit == 0 {
                *slot |= bit;
                buckets.push(bucket);
            }
        };
        for_each_bucket(text, &mut add);
        for bases in facts.declarations.iter().filter_map(built_on) {
            for_each_bucket(bases, |bucket| add(as_base(bucket)));
        }
        for &bucket in &buckets {
            self.seen[bucket as usize >> 6] = 0;
        }
        buckets
    }
}
