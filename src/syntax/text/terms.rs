//! Text as the terms of a search in plain words: the parts of identifiers, stemmed.

use std::ops::Range;

use rust_stemmers::{Algorithm, Stemmer};

use super::words::starts_hump;

/// Longer parts are no English, and shorter ones have no ending.
const STEMMED_LENGTHS: std::ops::RangeInclusive<usize> = 4..=20;
const CACHE_SLOTS: usize = 1 << 15;

/// The hash of a stem.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(pub u32);

/// Where the humps of an ASCII word lie: `HTTPServer2_port` has `HTTP`, `Server`, `2` and `port`.
pub fn parts(word: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + word[at..].iter().position(u8::is_ascii_alphanumeric)?;
        at = start + 1;
        // Most letters are small ones, which start no hump after a letter.
        let goes_on = |at: usize| {
            word[at].is_ascii_lowercase() && word[start].is_ascii_alphabetic()
                || word[at].is_ascii_alphanumeric() && !starts_hump(word, at)
        };
        while at < word.len() && goes_on(at) {
            at += 1;
        }
        Some(start..at)
    })
}

fn hash_in_any_case(part: &[u8]) -> u64 {
    let mix = |hash: u64, eight: &[u8]| {
        let bytes = eight.iter().fold(0, |bytes, byte| bytes << 8 | u64::from(byte | 0x20));
        (hash.rotate_left(29) ^ bytes).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    };
    mix(part.chunks(8).fold(0, mix), &[])
}

/// Stemming takes far longer than a look at what it gave before.
pub struct Stems {
    stemmer: Stemmer,
    /// Part of the hash of a part, and its term.
    cache: Vec<(u32, u32)>,
}

impl Default for Stems {
    fn default() -> Self {
        Self { stemmer: Stemmer::create(Algorithm::English), cache: vec![(0, 0); CACHE_SLOTS] }
    }
}

impl Stems {
    pub fn term(&mut self, part: &[u8]) -> Term {
        let hash = hash_in_any_case(part);
        if !STEMMED_LENGTHS.contains(&part.len()) {
            return Term((hash >> 32) as u32);
        }
        let (slot, check) = (&mut self.cache[(hash >> 49) as usize], (hash >> 17) as u32 | 1);
        if slot.0 != check {
            let word = String::from_utf8_lossy(part).to_ascii_lowercase();
            *slot = (check, (hash_in_any_case(self.stemmer.stem(&word).as_bytes()) >> 32) as u32);
        }
        Term(slot.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(word: &str) -> Vec<Term> {
        parts(word.as_bytes()).map(|at| Stems::default().term(word[at].as_bytes())).collect()
    }

    #[test]
    fn identifiers_split_at_humps_and_inflections_share_a_term() {
        let word = "_HTTPServer2x_port";
        let split: Vec<_> = parts(word.as_bytes()).map(|at| &word[at]).collect();
        assert_eq!(split, ["HTTP", "Server", "2", "x", "port"]);
        assert_eq!(terms("RemovingStaleTabs"), terms("REMOVE_stale_tab"));
        assert_ne!(terms("tab"), terms("table"));
    }
}
