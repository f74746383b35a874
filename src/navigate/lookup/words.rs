//! Names by their parts: `room write` and `MRFW` both find `MakeRoomForWrite`.

use super::Closeness;
use crate::navigate::search::name::contains_in_any_case;
use crate::store::Sieve;
use crate::syntax::text::words::starts_hump;

/// Longer queries are not matched by humps: each letter has a bit.
const LONGEST_HUMPS: usize = 63;

pub struct Words {
    /// In lower case, and not empty.
    words: Vec<String>,
    /// All but the last word were written as its scopes.
    is_qualified: bool,
    /// What the humps of a name must spell.
    letters: Vec<u8>,
    humps: Option<HumpTest>,
}

/// Says whether humps can spell the letters, without a branch: most names fail, each at another place.
struct HumpTest {
    /// For each byte, a bit for each count of letters that ends with it.
    counts: [u64; 256],
    all: u64,
    /// For each byte, its place in [`CLASSES`].
    classes: [u8; 256],
    /// A bit for each three classes in a row whose middle one starts a hump.
    starts: u64,
}

const CLASSES: [u8; 4] = *b"_aA0";

impl HumpTest {
    fn new(letters: &[u8]) -> Option<Self> {
        let all = (2..=LONGEST_HUMPS).contains(&letters.len()).then(|| 1 << letters.len())?;
        let mut counts = [0; 256];
        for (letter, count) in letters.iter().zip(1..) {
            counts[usize::from(*letter)] |= 1 << count;
            counts[usize::from(letter.to_ascii_uppercase())] |= 1 << count;
        }
        let classes = std::array::from_fn(|byte| match byte as u8 {
            b'a'..=b'z' => 1,
            b'A'..=b'Z' => 2,
            b'0'..=b'9' => 3,
            _ => 0,
        });
        let is_start = |run: &usize| starts_hump(&[4, 2, 0].map(|at| CLASSES[run >> at & 3]), 1);
        let starts = (0..64).filter(is_start).fold(0, |bits, run| bits | 1 << run);
        Some(Self { counts, all, classes, starts })
    }

    fn is_spelt_by(&self, name: &[u8]) -> bool {
        let class = |byte: Option<&u8>| self.classes[usize::from(*byte.unwrap_or(&0))];
        let (mut run, mut here, mut anywhere) = (class(name.first()), 0, 1);
        for (at, &byte) in name.iter().enumerate() {
            run = (run << 2 | class(name.get(at + 1))) & 63;
            let if_start = (self.starts >> run & 1).wrapping_neg();
            here = (here | anywhere & if_start) << 1 & self.counts[usize::from(byte)];
            anywhere |= here;
        }
        anywhere & self.all != 0
    }
}

impl Words {
    pub fn new(query: &str) -> Option<Self> {
        let parts = query.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let words: Vec<String> =
            parts.filter(|it| !it.is_empty()).map(str::to_ascii_lowercase).collect();
        let (is_qualified, last) = (query.contains("::"), words.len().checked_sub(1)?);
        let own = words[if is_qualified { last } else { 0 }..].iter().flat_map(|word| word.bytes());
        let letters: Vec<u8> = own.filter(u8::is_ascii_alphanumeric).collect();
        Some(Self { humps: HumpTest::new(&letters), letters, words, is_qualified })
    }

    pub fn are_several(&self) -> bool {
        self.words.len() > 1
    }

    pub fn longest(&self) -> &str {
        self.words.iter().max_by_key(|word| word.len()).map_or("", String::as_str)
    }

    /// Holds for every name that has all the words.
    pub fn sieve(&self) -> Sieve {
        Sieve::All(self.words.iter().map(|word| Sieve::holding(word)).collect())
    }

    /// Every word is in the name or its scope, and one in the name. A word that starts a hump is better.
    pub fn fit(&self, scope: &str, name: &str) -> Option<Closeness> {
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
    pub fn hump_fit(&self, name: &str) -> Option<Closeness> {
        let (letters, bytes) = (&self.letters, name.as_bytes());
        if !self.humps.as_ref()?.is_spelt_by(bytes) {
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
                here[count] =
                    if byte.eq_ignore_ascii_case(&letters[count - 1]) { before } else { None };
                anywhere[count] = anywhere[count].max(here[count]);
            }
        }
        anywhere[letters.len()].map(|used| (u8::from(humps > used), 8 * (humps - used)))
    }
}
