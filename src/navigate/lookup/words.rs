//! Names by their parts: `room write` and `MRFW` both find `MakeRoomForWrite`.

use super::Fit;
use crate::navigate::name::contains_in_any_case;
use crate::store::Sieve;
use crate::syntax::words::starts_hump;

/// Longer queries and names are not matched by humps, whose work is the product of the two.
const LONGEST_HUMPS: usize = 63;

pub struct Words {
    /// In lower case, and not empty.
    words: Vec<String>,
    /// All but the last word were written as its scopes.
    is_qualified: bool,
    /// What the humps of a name must spell.
    letters: Vec<u8>,
}

impl Words {
    pub fn new(query: &str) -> Option<Self> {
        let parts = query.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let words: Vec<String> =
            parts.filter(|it| !it.is_empty()).map(str::to_ascii_lowercase).collect();
        let (is_qualified, last) = (query.contains("::"), words.len().checked_sub(1)?);
        let own = words[if is_qualified { last } else { 0 }..].iter().flat_map(|word| word.bytes());
        Some(Self { letters: own.filter(u8::is_ascii_alphanumeric).collect(), words, is_qualified })
    }

    pub fn are_several(&self) -> bool {
        self.words.len() > 1
    }

    pub fn longest(&self) -> &str {
        self.words.iter().max_by_key(|word| word.len()).map_or("", String::as_str)
    }

    /// Every word is in the name or its scope, and one in the name. A word that starts a hump is better.
    pub fn fit(&self, scope: &str, name: &str) -> Option<Fit> {
        let (own, others): (Vec<_>, Vec<_>) =
            self.words.iter().partition(|word| contains_in_any_case(name, word));
        let is_named = if self.is_qualified {
            own.last().copied() == self.words.last()
        } else {
            !own.is_empty()
        };
        (is_named && others.iter().all(|word| self.is_in_scope(scope, word))).then(|| {
            let bytes = name.as_bytes();
            let starts_hump = |word: &&String| {
                let is_at = |at: usize| {
                    bytes
                        .get(at..at + word.len())
                        .is_some_and(|it| it.eq_ignore_ascii_case(word.as_bytes()))
                };
                (0..bytes.len())
                    .any(|at| is_at(at) && (starts_hump(bytes, at) || bytes[at] == b'_'))
            };
            let covered: usize = own.iter().map(|word| word.len()).sum();
            (
                u8::from(!own.iter().all(starts_hump))
                    + u8::from(!others.is_empty() && !self.is_qualified),
                name.len().saturating_sub(covered) + 4 * others.len(),
            )
        })
    }

    /// Unless it was written as a scope, it must be whole humps: `level` is not in `leveldb`.
    fn is_in_scope(&self, scope: &str, word: &str) -> bool {
        let bytes = scope.as_bytes();
        let is_edge = |at: usize| {
            at == bytes.len() || starts_hump(bytes, at) || !bytes[at].is_ascii_alphanumeric()
        };
        let mut places = bytes
            .windows(word.len())
            .enumerate()
            .filter(|(_, it)| it.eq_ignore_ascii_case(word.as_bytes()));
        places.any(|(at, _)| self.is_qualified || is_edge(at) && is_edge(at + word.len()))
    }

    pub fn admit_scope(&self, scope: &str) -> bool {
        let scopes = &self.words[..self.words.len() - 1];
        !self.is_qualified || scopes.iter().all(|word| contains_in_any_case(scope, word))
    }

    /// Holds for every name that [`hump_fit`](Self::hump_fit) takes.
    pub fn hump_sieve(&self, uses_all: bool) -> Sieve {
        Sieve::spelling(&self.letters, uses_all)
    }

    /// The letters are starts of the name's humps, in order. The fewer humps are passed over, the better.
    pub fn hump_fit(&self, name: &str) -> Option<Fit> {
        let (letters, bytes) = (&self.letters, name.as_bytes());
        // Rules out most names quickly. The bit makes a letter small, and is set in every digit.
        let mut rest = bytes.iter().enumerate();
        let is_possible = letters.iter().enumerate().all(|(count, letter)| {
            rest.any(|(at, byte)| {
                byte | 0x20 == *letter
                    && (count > 0 && at > 0 && bytes[at - 1] | 0x20 == letters[count - 1]
                        || starts_hump(bytes, at))
            })
        });
        if !is_possible || !(2..=LONGEST_HUMPS).contains(&letters.len()) {
            return None;
        }
        // For each count of letters, the most humps that spell them: ending at this byte, and ending anywhere.
        let (mut here, mut anywhere) = ([None; LONGEST_HUMPS + 1], [None; LONGEST_HUMPS + 1]);
        let mut humps = 0;
        anywhere[0] = Some(0);
        for (at, byte) in bytes.iter().enumerate() {
            let is_start = starts_hump(bytes, at);
            humps += usize::from(is_start);
            for count in (1..=letters.len()).rev() {
                let before = if is_start {
                    anywhere[count - 1].map(|used| used + 1)
                } else {
                    here[count - 1]
                };
                here[count] = before.filter(|_| byte.eq_ignore_ascii_case(&letters[count - 1]));
                anywhere[count] = anywhere[count].max(here[count]);
            }
        }
        anywhere[letters.len()].map(|used| (u8::from(humps > used), 8 * (humps - used)))
    }
}
