//! BM25 over weighted fields, which ranks both symbols and orientation documents.

/// How much a term tells, if `holders` of `total` documents have it.
pub fn rarity(holders: f64, total: f64) -> f64 {
    (1.0 + (total.max(holders) - holders + 0.5) / (holders + 0.5)).ln()
}

/// One document as the query sees it. Each field counts by its weight.
#[derive(Default, Clone)]
pub struct Counts {
    /// How often it has each of the query's terms.
    pub frequencies: Vec<f64>,
    pub length: f64,
}

#[derive(Clone, Copy)]
pub struct Bm25 {
    /// How long the repeats of a term go on adding to the score.
    pub k1: f64,
    /// How much length is held against a document.
    pub b: f64,
}

impl Bm25 {
    /// The score of each document. They are taken from `total`, of which the others have no term.
    pub fn scores(self, documents: &[&Counts], total: usize) -> Vec<f64> {
        let terms = documents.first().map_or(0, |it| it.frequencies.len());
        let holders =
            |term: usize| documents.iter().filter(|it| it.frequencies[term] > 0.0).count();
        let rarities: Vec<f64> =
            (0..terms).map(|term| rarity(holders(term) as f64, total as f64)).collect();
        self.scores_by(&rarities, documents)
    }

    pub fn scores_by(self, rarities: &[f64], documents: &[&Counts]) -> Vec<f64> {
        let average_length =
            documents.iter().map(|it| it.length).sum::<f64>() / documents.len() as f64;
        let score = |document: &&Counts| {
            let damping = self.k1 * (1.0 - self.b + self.b * document.length / average_length);
            let gain = |(rarity, frequency): (&f64, &f64)| {
                rarity * frequency * (self.k1 + 1.0) / (frequency + damping)
            };
            rarities.iter().zip(&document.frequencies).map(gain).sum()
        };
        documents.iter().map(score).collect()
    }
}

const STOP_WORDS: &str = "a an and are as at be by can do does for from how in into is it look of on or \
    should that the this to was what when where which who why with would";

/// `word` is in lower case.
pub fn is_stop_word(word: &str) -> bool {
    STOP_WORDS.split(' ').any(|stop| stop == word)
}
