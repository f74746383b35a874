//! Every word of a file, comments and strings too, as buckets for the word filter.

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

pub fn has_word(text: &str, word: &str) -> bool {
    let is_edge = |byte: Option<&u8>| byte.is_none_or(|&byte| !is_word_byte(byte));
    let bytes = text.as_bytes();
    memchr::memmem::find_iter(bytes, word)
        .any(|at| is_edge(bytes[..at].last()) && is_edge(bytes.get(at + word.len())))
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
    pub fn buckets(&mut self, text: &str) -> Vec<u32> {
        let mut buckets = Vec::new();
        for_each_bucket(text, |bucket| {
            let (slot, bit) = (&mut self.seen[bucket as usize >> 6], 1 << (bucket & 63));
            if *slot & bit == 0 {
                *slot |= bit;
                buckets.push(bucket);
            }
        });
        for &bucket in &buckets {
            self.seen[bucket as usize >> 6] = 0;
        }
        buckets
    }
}
