//! Numbers distinct strings, keeping them in one buffer: a full build holds millions.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

#[derive(Default)]
pub struct Interner {
    strings: Strings,
    /// Each number with the high half of its string's hash, so that growing reads no string.
    table: HashTable<(u32, u32)>,
    hasher: RandomState,
}

#[derive(Default)]
pub struct Strings {
    text: String,
    ends: Vec<usize>,
}

impl Strings {
    pub fn get(&self, number: u32) -> &str {
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.text[start..self.ends[number as usize]]
    }

    /// Returns its number.
    pub fn push(&mut self, string: &str) -> u32 {
        self.text.push_str(string);
        self.ends.push(self.text.len());
        self.count() - 1
    }

    pub fn count(&self) -> u32 {
        self.ends.len() as u32
    }
}

impl Interner {
    pub fn intern(&mut self, string: &str) -> u32 {
        let short_hash = (self.hasher.hash_one(string) >> 32) as u32;
        let widen = |short_hash: u32| u64::from(short_hash) * 0x1_0000_0001;
        let is_same =
            |&(number, hash): &(u32, u32)| hash == short_hash && self.strings.get(number) == string;
        if let Some(&(number, _)) = self.table.find(widen(short_hash), is_same) {
            return number;
        }
        let number = self.strings.push(string);
        self.table.insert_unique(widen(short_hash), (number, short_hash), |&(_, hash)| widen(hash));
        number
    }

    pub fn get(&self, number: u32) -> &str {
        self.strings.get(number)
    }

    pub fn into_strings(self) -> Strings {
        self.strings
    }
}
