//! The n-gram filter: for each file, a Bloom filter of its runs of five bytes.
//!
//! It says which files may hold any piece of a line, in any ASCII case. Most runs of a file are in
//! thousands of others too, and would rule out few. Those are left out, which keeps the filter small.

const GRAM_BYTES: usize = 5;
/// A filter has so many slices of equal width, and the bits of one gram lie in one of them.
/// So a search reads one slice of each file.
pub const SLICES: usize = 128;
/// A filter starts with a bit or more for each byte of text.
const BYTES_FOR_A_WIDTH: usize = 8 * SLICES;
/// It is folded as long as no more than this share of its bits is then set.
const FULLEST: f64 = 0.42;
/// Widths are powers of two. A file with more than a million rare grams says "maybe" more often.
const WIDEST_SLICE: usize = 4096;
/// More grams of one literal would rule out no more files.
const MOST_GRAMS_OF_A_LITERAL: usize = 12;
/// A gram is common if one in so many of the sampled files has it.
const COMMON_SHARE: usize = 16;
const COMMON_SLOTS: usize = 1 << 16;
/// The Kelvin sign and the long s, which match `k` and `s` where case is ignored.
const LOOKALIKES: [char; 2] = ['\u{212A}', '\u{17F}'];

/// The hash of five bytes, the same in any ASCII case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gram(pub u32);

impl Gram {
    /// The bytes are the first of `window`.
    #[inline(always)]
    fn of(window: [u8; 8]) -> Self {
        let folded = (u64::from_le_bytes(window) | 0x2020_2020_2020_2020) << (64 - 8 * GRAM_BYTES)
            >> (64 - 8 * GRAM_BYTES);
        Self((folded.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32)
    }

    pub fn slice(self) -> usize {
        self.0 as usize % SLICES
    }

    /// Its two bits in a filter of any size, in which the slices take turns. Only the low bits of each count.
    #[inline(always)]
    fn bits(self) -> [usize; 2] {
        [self.0 as usize, (self.0 ^ self.0.swap_bytes().wrapping_mul(SLICES as u32)) as usize]
    }

    /// `slice` is the one of a file's filter that [`Self::slice`] names.
    pub fn may_be_in(self, slice: &[u8]) -> bool {
        let is_set = |bit: usize| {
            slice
                .get((bit / 8) & slice.len().wrapping_sub(1))
                .is_some_and(|it| it >> (bit % 8) & 1 == 1)
        };
        self.bits().into_iter().all(|bit| is_set(bit / SLICES))
    }
}

/// Calls `found` with each gram of each line, after its indentation.
#[inline(always)]
fn for_each_gram(text: &[u8], mut found: impl FnMut(Gram)) {
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', text).chain([text.len()]) {
        let line = text[std::mem::replace(&mut start, end + 1)..end].trim_ascii_start();
        match text.get(end - line.len()..end + 8 - GRAM_BYTES) {
            Some(padded) => padded.array_windows().for_each(|window| found(Gram::of(*window))),
            None => [line, &[0; 8 - GRAM_BYTES]]
                .concat()
                .array_windows()
                .for_each(|window| found(Gram::of(*window))),
        }
    }
}

/// The grams that no filter of one index holds. A build learns them from a sample of the project.
pub struct CommonGrams {
    /// By the high half of a gram, its low half.
    slots: Box<[u16; COMMON_SLOTS]>,
    grams: Vec<Gram>,
}

impl CommonGrams {
    /// Of two that need the same slot, the later one gets it.
    pub fn new(grams: Vec<Gram>) -> Self {
        let mut slots = Box::new([0; COMMON_SLOTS]);
        grams.iter().for_each(|gram| slots[gram.0 as usize >> 16] = gram.0 as u16);
        Self { slots, grams }
    }

    /// `sampled` is the result of [`distinct_grams`] for each of `files`, sorted.
    pub fn among(sampled: &[Gram], files: usize) -> Self {
        let fewest = (files / COMMON_SHARE).max(3);
        let mut runs: Vec<_> = sampled.chunk_by(Gram::eq).filter(|it| it.len() >= fewest).collect();
        runs.sort_by_key(|run| run.len());
        Self::new(runs.into_iter().map(|run| run[0]).collect())
    }

    pub fn grams(&self) -> &[Gram] {
        &self.grams
    }

    #[inline(always)]
    fn has(&self, gram: Gram) -> bool {
        self.slots[gram.0 as usize >> 16] == gram.0 as u16
    }
}

pub fn distinct_grams(text: &[u8]) -> Vec<Gram> {
    let mut grams = Vec::new();
    for_each_gram(text, |gram| grams.push(gram));
    grams.sort_unstable();
    grams.dedup();
    grams
}

/// The filter of one file: its slices, one after the other.
#[derive(Default)]
pub struct GramFilter(pub Vec<u8>);

impl GramFilter {
    pub fn of(text: &str, common: &CommonGrams) -> Self {
        if !text.is_ascii() && LOOKALIKES.iter().any(|&letter| text.contains(letter)) {
            return Self::of_any_text();
        }
        // A byte for each bit is written without being read, and a common gram without a branch.
        let mut flags =
            vec![
                0u8;
                text.len().div_ceil(BYTES_FOR_A_WIDTH).next_power_of_two().min(WIDEST_SLICE)
                    * 8
                    * SLICES
            ];
        let last = flags.len() - 1;
        for_each_gram(text.as_bytes(), |gram| {
            let gram = std::hint::select_unpredictable(common.has(gram), Gram(0), gram);
            gram.bits().into_iter().for_each(|bit| flags[bit & last] = 1);
        });
        let pack = |eight: &[[u8; SLICES]]| {
            eight.iter().rev().fold([0; SLICES], |bytes, flags| {
                std::array::from_fn(|slice| bytes[slice] << 1 | flags[slice])
            })
        };
        let mut columns: Vec<[u8; SLICES]> = flags.as_chunks().0.chunks(8).map(pack).collect();
        // Counting the distinct grams first would take longer than folding a filter that proves too wide.
        while columns.len() > 1 {
            let (low, high) = columns.split_at(columns.len() / 2);
            let folded: Vec<[u8; SLICES]> = low
                .iter()
                .zip(high)
                .map(|(low, high)| std::array::from_fn(|at| low[at] | high[at]))
                .collect();
            let set: u32 = folded
                .as_flattened()
                .as_chunks()
                .0
                .iter()
                .map(|it| u64::from_le_bytes(*it).count_ones())
                .sum();
            if f64::from(set) > FULLEST * (8 * SLICES * folded.len()) as f64 {
                break;
            }
            columns = folded;
        }
        let mut bytes = Vec::with_capacity(columns.len() * SLICES);
        (0..SLICES).for_each(|slice| bytes.extend(columns.iter().map(|column| column[slice])));
        Self(bytes)
    }

    /// It says "maybe" to everything.
    pub fn of_any_text() -> Self {
        Self(vec![u8::MAX; SLICES])
    }

    pub fn width(&self) -> usize {
        self.0.len() / SLICES
    }

    pub fn slice(&self, number: usize) -> &[u8] {
        &self.0[number * self.width()..][..self.width()]
    }
}

/// What a text must hold to match a pattern.
#[derive(Debug, Clone, PartialEq)]
pub enum Required<T> {
    One(T),
    /// With no parts, any text will do.
    All(Vec<Required<T>>),
    Any(Vec<Required<T>>),
}

impl<T> Required<T> {
    pub const NOTHING: Self = Self::All(Vec::new());

    pub fn is_nothing(&self) -> bool {
        match self {
            Self::One(_) => false,
            Self::All(parts) => parts.iter().all(Self::is_nothing),
            Self::Any(parts) => parts.iter().any(Self::is_nothing),
        }
    }
}

/// Pieces of one line, in any ASCII case.
pub type Literals = Required<Vec<u8>>;

impl Literals {
    pub fn grams(&self, common: &CommonGrams) -> Required<Gram> {
        let of_each = |parts: &[Self]| parts.iter().map(|part| part.grams(common)).collect();
        match self {
            Self::All(parts) => Required::All(of_each(parts)),
            Self::Any(parts) => Required::Any(of_each(parts)),
            Self::One(literal) => {
                let mut grams = Vec::new();
                for_each_gram(literal, |gram| grams.extend((!common.has(gram)).then_some(gram)));
                let step = grams.len().div_ceil(MOST_GRAMS_OF_A_LITERAL).max(1);
                Required::All(grams.into_iter().step_by(step).map(Required::One).collect())
            }
        }
    }
}

/// The ASCII letter that `letter` matches where case is ignored, if a filter allows for it.
pub fn lookalike_of(letter: char) -> Option<char> {
    LOOKALIKES.iter().zip(['k', 's']).find(|(it, _)| **it == letter).map(|(_, plain)| plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admits(filter: &GramFilter, required: &Required<Gram>) -> bool {
        match required {
            Required::One(gram) => gram.may_be_in(filter.slice(gram.slice())),
            Required::All(parts) => parts.iter().all(|part| admits(filter, part)),
            Required::Any(parts) => parts.iter().any(|part| admits(filter, part)),
        }
    }

    proptest::proptest! {
        #[test]
        fn a_filter_admits_each_piece_of_its_lines(text in "[a-dA-D é_*\n]{0,2200}", length in 1..30usize) {
            let common = CommonGrams::new(distinct_grams(&text.as_bytes()[..text.len() / 4]));
            let filter = GramFilter::of(&text, &common);
            for piece in text.lines().flat_map(|line| line.as_bytes().windows(length)) {
                assert!(admits(&filter, &Literals::One(piece.to_ascii_uppercase()).grams(&common)));
            }
        }
    }

    #[test]
    fn a_filter_refuses_nearly_all_other_grams() {
        let word = |number: u32| format!("{:06x}", number.wrapping_mul(0x9E37_79B1) >> 8);
        let common = CommonGrams::new(Vec::new());
        let filter = GramFilter::of(&(0..5000).map(word).collect::<Vec<_>>().join("\n"), &common);
        let others = (5000..15_000).map(|it| Literals::One(word(it).into()).grams(&common));
        let admitted = others.filter(|it| admits(&filter, it)).count();
        // Two grams have four bits, which are all set for 3.1% in the fullest filter. Another 1% share a gram with the text.
        assert!(admitted < 520, "{admitted} of 10,000");
    }
}
