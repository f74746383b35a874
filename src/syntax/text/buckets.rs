//! Every word of a file, comments and strings too, and every term of those words, as buckets for the word filter.

use std::ops::RangeInclusive;

use strum::VariantArray;

use super::chunks::{bits, for_each_chunk};
use super::terms::{Stems, Term, parts};
use super::words::is_word_byte;
use crate::syntax::facts::Facts;

/// Chromium's 47 million word-file pairs come to 45 for each bucket.
const WORD_BITS: u32 = 20;
/// The upper half of the buckets is for terms.
pub const BUCKET_BITS: u32 = WORD_BITS + 1;

/// The low bits of a bucket are the case of a word's first two letters, which keeps `Cleanup` and
/// `THE` apart from prose. The others are the same in any case.
const CASE_BITS: u32 = 0b11;

/// What is worked out for so many words fits the processor's nearest cache.
const WORDS_AT_ONCE: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Case {
    Exact,
    Any,
}

/// Where one word is filed.
pub type Buckets = RangeInclusive<u32>;

/// The words that any text which holds `part` has whole.
pub fn required_words(part: &str, is_whole: bool, case: Case) -> Vec<Buckets> {
    let is_word = |letter: char| letter.is_ascii() && is_word_byte(letter as u8);
    let (mut words, free) = (Vec::new(), if case == Case::Any { CASE_BITS } else { 0 });
    for_each_bucket(if is_whole { part } else { part.trim_matches(is_word) }, |bucket| {
        words.push(bucket & !free..=bucket | free)
    });
    words
}

/// The bucket of the word that `text` starts with.
#[inline(always)]
fn bucket(text: &[u8], length: usize) -> u32 {
    let eight = |at: usize| {
        let padded = || std::array::from_fn(|next| text.get(at + next).copied().unwrap_or(0));
        u64::from_le_bytes(text[at..].first_chunk().copied().unwrap_or_else(padded))
            | 0x2020_2020_2020_2020
    };
    let mix =
        |hash: u64, more: u64| (hash.rotate_left(29) ^ more).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let last = (length - 1) / 8 * 8;
    let hash = (0..last / 8).fold(0, |hash, at| mix(hash, eight(at * 8)));
    let hash = mix(mix(hash, eight(last) << (8 * (last + 8 - length))), 0) >> (64 - WORD_BITS);
    let case = text[0] >> 5 & 1 | text[usize::from(length > 1)] >> 4 & 2;
    hash as u32 & !CASE_BITS | u32::from(case)
}

fn for_each_bucket(text: &str, mut found: impl FnMut(u32)) {
    for_each_word(text, |rest, length| found(bucket(rest, length)));
}

/// Calls `found` with the text from each word on, and the word's length. Numbers are left out: tables hold millions.
///
/// It finds the words of 64 bytes at once, since a branch at each end of a word is mispredicted.
#[inline(always)]
pub fn for_each_word<'a>(text: &'a str, mut found: impl FnMut(&'a [u8], usize)) {
    let (text, mut carried) = (text.as_bytes(), 0);
    for_each_chunk(text, |start, chunk| {
        let inside = bits(chunk, is_word_byte);
        let mut starts = inside & !(inside << 1 | carried) & !bits(chunk, |it| it.is_ascii_digit());
        carried = inside >> 63;
        while starts != 0 {
            let at = starts.trailing_zeros() as usize;
            let (word, mut length) = (&text[start + at..], (inside >> at).trailing_ones() as usize);
            if at + length == 64 {
                length += word[length..].iter().take_while(|&&byte| is_word_byte(byte)).count();
            }
            found(word, length);
            starts &= starts - 1;
        }
    });
}

/// Where a word is filed for the files whose derived facts depend on it.
pub fn as_consulted(word: &str) -> Vec<Buckets> {
    required_words(word, true, Case::Exact)
        .into_iter()
        .map(|it| consulted(*it.start()))
        .map(|it| it..=it)
        .collect()
}

fn consulted(bucket: u32) -> u32 {
    bucket ^ 0x3C3C3
}

/// How much a file has to do with a term. It is in the low bits of the term's bucket.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, VariantArray)]
pub enum Prominence {
    OneWord,
    FewWords,
    ManyWords,
    /// The name of a function or a type that the file defines has it.
    DefinedName,
}

impl Prominence {
    pub fn in_bucket(bucket: u32) -> Self {
        Self::VARIANTS[(bucket & CASE_BITS) as usize]
    }
}

pub fn term_buckets(term: Term) -> Buckets {
    let first = 1 << WORD_BITS | term.0 >> (32 - WORD_BITS) & !CASE_BITS;
    first..=first | CASE_BITS
}

/// Counts the distinct words of a file that have each term.
struct TermCounts {
    stems: Stems,
    /// Splitting a word takes far longer than a look at what it gave in an earlier file.
    split: Vec<SplitWord>,
    /// By the slot of a term, which is its bucket without the prominence.
    counts: Vec<u8>,
    found: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct SplitWord {
    check: u32,
    length: u32,
    slots: [u32; 6],
}

impl TermCounts {
    const IN_DEFINED_NAME: u8 = u8::MAX;
    /// A longer word is encoded data.
    const LONGEST_WORD: usize = 120;
    const SPLIT_WORDS: usize = 1 << 14;

    fn new() -> Self {
        // A hook reads one file, and would pay more for the memory than the cache saves.
        let split = vec![SplitWord::default(); 64];
        Self {
            stems: Stems::default(),
            split,
            counts: vec![0; 1 << (WORD_BITS - 2)],
            found: Vec::new(),
        }
    }

    /// Each step is taken for all the words before the next, so that the processor waits for many reads at once.
    fn add(&mut self, words: &[&[u8]], change: impl Fn(u8) -> u8) {
        let hashes: Vec<u64> = words.iter().map(|it| xxhash_rust::xxh3::xxh3_64(it)).collect();
        let last = self.split.len() - 1;
        let known: Vec<SplitWord> =
            hashes.iter().map(|it| self.split[*it as usize & last]).collect();
        let mut slots = Vec::with_capacity(words.len() * 3);
        for ((word, hash), known) in words.iter().zip(hashes).zip(known) {
            let (start, check) = (slots.len(), (hash >> 32) as u32 | 1);
            if known.check == check {
                slots.extend(known.slots);
                slots.truncate(start + known.length as usize);
            } else if word.len() <= Self::LONGEST_WORD {
                let terms =
                    parts(word).filter(|it| it.len() > 1 && !word[it.start].is_ascii_digit());
                slots.extend(terms.map(|it| self.stems.term(&word[it]).0 >> (34 - WORD_BITS)));
                let (own, mut split) =
                    (&slots[start..], SplitWord { check, ..SplitWord::default() });
                if let Some(kept) = split.slots.get_mut(..own.len()) {
                    kept.copy_from_slice(own);
                    self.split[hash as usize & last] =
                        SplitWord { length: own.len() as u32, ..split };
                }
            }
        }
        for slot in slots {
            let count = &mut self.counts[slot as usize];
            push_if(&mut self.found, slot, *count == 0);
            *count = change(*count);
        }
    }

    fn drain(&mut self) -> impl Iterator<Item = u32> {
        self.split.resize((2 * self.split.len()).min(Self::SPLIT_WORDS), SplitWord::default());
        self.found.drain(..).map(|slot| {
            let prominence = match std::mem::take(&mut self.counts[slot as usize]) {
                1 => Prominence::OneWord,
                2..=3 => Prominence::FewWords,
                Self::IN_DEFINED_NAME => Prominence::DefinedName,
                _ => Prominence::ManyWords,
            };
            1 << WORD_BITS | slot << 2 | prominence as u32
        })
    }
}

/// Without a branch, which would often be mispredicted.
#[inline(always)]
fn push_if<T: Copy>(all: &mut Vec<T>, item: T, condition: bool) {
    let length = all.len() + usize::from(condition);
    all.push(item);
    all.truncate(length);
}

/// Finds the distinct buckets of one file after another.
pub struct WordSet {
    seen: Vec<u64>,
    terms: TermCounts,
}

impl Default for WordSet {
    fn default() -> Self {
        Self { seen: vec![0; 1 << (WORD_BITS - 6)], terms: TermCounts::new() }
    }
}

impl WordSet {
    /// `cues` are the words that may be macros which matter to the file.
    pub fn buckets(&mut self, text: &str, facts: &Facts, cues: &[String]) -> Vec<u32> {
        let mut buckets = Vec::with_capacity((text.len() / 16).min(4096));
        let mut add_new = |bucket: u32| {
            let (slot, bit) = (&mut self.seen[bucket as usize >> 6], 1 << (bucket & 63));
            let is_new = *slot & bit == 0;
            *slot |= bit;
            push_if(&mut buckets, bucket, is_new);
            is_new
        };
        let mut distinct = Vec::with_capacity((text.len() / 32).min(4096));
        for_each_word(text, |rest, length| {
            push_if(&mut distinct, &rest[..length], add_new(bucket(rest, length)));
        });
        distinct
            .chunks(WORDS_AT_ONCE)
            .for_each(|it| self.terms.add(it, |count| (count + 1).min(4)));
        // The facts that a derivation gives come without the text, whose terms are filed already.
        let written =
            facts.declarations.iter().filter(|it| !text.is_empty() && it.made().is_none());
        let defined = written.filter(|it| it.kind.is_function_definition() || it.kind.is_class());
        let names: Vec<&[u8]> = defined.map(|it| it.name.as_bytes()).collect();
        names
            .chunks(WORDS_AT_ONCE)
            .for_each(|it| self.terms.add(it, |_| TermCounts::IN_DEFINED_NAME));
        let mut add = |bucket: u32| _ = add_new(bucket);
        for declaration in facts.declarations.iter().filter(|it| it.derived.is_some()) {
            for_each_bucket(&declaration.signature, &mut add);
            for_each_bucket(declaration.made_code().unwrap_or_default(), &mut add);
        }
        for (header, _) in facts.includes.iter().flat_map(|it| &it.named) {
            for_each_bucket(header, &mut add);
        }
        for word in facts.consulted.iter().chain(cues) {
            for_each_bucket(word, |bucket| add(consulted(bucket)));
        }
        for &bucket in &buckets {
            self.seen[bucket as usize >> 6] = 0;
        }
        buckets.extend(self.terms.drain());
        buckets
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn a_word_has_one_bucket_wherever_it_stands(text in "([a-zA-Z_0-9]{0,150}|[a-z]{1,9}[ @é\\[]){0,30}") {
            let words = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
            let words = words.filter(|word| word.starts_with(|it: char| !it.is_ascii_digit()));
            let alone = |case, spell: fn(&str) -> String| -> Vec<Buckets> {
                words.clone().flat_map(|word| required_words(&spell(word), true, case)).collect()
            };
            let (exact, any) = (alone(Case::Exact, str::to_owned), alone(Case::Any, str::to_ascii_uppercase));
            assert_eq!(required_words(&text, true, Case::Exact), exact);
            assert!(exact.iter().zip(&any).all(|(exact, any)| any.contains(exact.start())));
        }
    }
}
