//! The terms of a question in plain words, and where a text has them.

use foldhash::HashMap;

use crate::navigate::ranking::is_stop_word;
use crate::syntax::text::buckets::for_each_word;
use crate::syntax::text::terms::{Stems, Term, parts};

/// The words of a longer question are not all looked for.
pub const MOST_WORDS: usize = 24;
/// They say what to do with the code, or nothing, and seldom what the code is.
const WEAK_WORDS: &str = "add after allow also before being but class code correctly don fix function has have if instead its make \
    more no not now only properly some than their then they use we whether while you";
const TASK_WORDS: &str = "allow avoid broken bug crash crashes doesn don fails fix improve instead not prevent should support when wrong";
/// Code and prose say the same with any word of one group.
const SYNONYMS: &str = "remove delete erase,create make new,show display visible,hide hidden invisible,close exit quit shutdown,\
    start begin launch startup,stop abort cancel,error fail failure,save store write persist,load read,update refresh reload,\
    find search lookup,check validate verify,render draw paint,copy duplicate clone,setting option preference config configuration,\
    directory folder dir,size length len,position pos location,initialize init setup,message msg,parameter param argument arg,\
    application app,database db,button btn,number num count,string str text,convert translate conversion,click press,\
    mouse pointer,key keyboard,free release destroy,previous prev,temporary temp tmp,source src,destination dest dst,buffer buf,\
    index idx,command cmd,window wnd,context ctx,image img,maximum max,minimum min,color colour,hexadecimal hex,character char,attribute attr,reference ref,allocate alloc,calculate compute calc,format fmt,second sec,equal eq,compare cmp,address addr,url uri";
const SHORTEST_ABBREVIATION: usize = 4;

/// What a weak word, or two words joined, counts for against a plain one.
const MINOR_WEIGHT: f64 = 0.3;
/// What one occurrence of a stand-in counts for.
const ABBREVIATION_SHARE: f32 = 0.3;
const SYNONYM_SHARE: f32 = 0.15;

/// One thing that the question asks for.
pub struct Asked {
    /// In lower case.
    pub word: String,
    pub term: Term,
    pub weight: f64,
    /// It is two neighbours as one word, as `tool tip` is in `tooltip`.
    pub is_joined: bool,
}

impl Asked {
    pub fn is_weak(&self) -> bool {
        self.weight < 1.0 && !self.is_joined
    }
}

pub struct Question {
    pub asked: Vec<Asked>,
    pub is_cut: bool,
    /// It reads as a change to be made, or a fault, and not as what some code does.
    pub is_task: bool,
    /// What each term counts for: an index into `asked`, and a share of one occurrence.
    meanings: HashMap<Term, Vec<(usize, f32)>>,
    /// By the first two letters of a part. Most parts are passed over without being stemmed.
    may_start: Vec<bool>,
}

/// A place where a text has one of the asked terms.
#[derive(Clone, Copy)]
pub struct Occurrence {
    pub offset: u32,
    pub asked: usize,
    pub share: f32,
}

fn start_of(part: &[u8]) -> usize {
    usize::from(part[0] & 31) << 5 | usize::from(part.get(1).map_or(0, |second| second & 31))
}

/// A title starts with a capital, and a task has a word for the change or for what is wrong.
fn is_task(text: &str, words: &[Vec<String>]) -> bool {
    let is_one_of = |list: &str, word: &Vec<String>| list.split(' ').any(|it| *word == [it]);
    let is_title = text.starts_with(char::is_uppercase)
        && !words.first().is_some_and(|it| is_one_of("how what where which who", it));
    is_title || text.contains(": ") || words.iter().any(|word| is_one_of(TASK_WORDS, word))
}

impl Question {
    pub fn new(text: &str) -> Self {
        let mut words: Vec<Vec<String>> = Vec::new();
        for_each_word(text, |rest, length| {
            let lower = |at: std::ops::Range<usize>| {
                String::from_utf8_lossy(&rest[at]).to_ascii_lowercase()
            };
            words.push(parts(&rest[..length]).map(lower).collect());
        });
        let mut question = Self {
            asked: Vec::new(),
            is_cut: false,
            is_task: is_task(text, &words),
            meanings: HashMap::default(),
            may_start: vec![false; 1024],
        };
        let (stems, is_kept) = (&mut Stems::default(), |word: &&Vec<String>| {
            !word.is_empty() && !is_stop_word(&word.concat())
        });
        for word in words.iter().filter(is_kept) {
            for part in word.iter().filter(|part| part.len() > 1) {
                question.is_cut |= question.asked.len() >= MOST_WORDS;
                if !question.is_cut {
                    let is_weak = word.len() == 1
                        && WEAK_WORDS
                            .split(' ')
                            .any(|it| stems.term(it.as_bytes()) == stems.term(part.as_bytes()));
                    question.ask(stems, part, if is_weak { MINOR_WEIGHT } else { 1.0 }, false);
                }
            }
        }
        let within = words.iter().flat_map(|word| {
            word.windows(2).map(<[String]>::concat).chain((word.len() > 2).then(|| word.concat()))
        });
        let neighbours = words.windows(2).filter(|pair| pair.iter().all(|it| is_kept(&it)));
        let across = neighbours.map(|pair| format!("{}{}", pair[0][pair[0].len() - 1], pair[1][0]));
        for joined in within.chain(across).take(MOST_WORDS) {
            question.ask(stems, &joined, MINOR_WEIGHT, true);
        }
        question
    }

    fn ask(&mut self, stems: &mut Stems, word: &str, weight: f64, is_joined: bool) {
        let (term, number) = (stems.term(word.as_bytes()), self.asked.len());
        if self.asked.iter().any(|it| it.term == term) {
            return;
        }
        self.asked.push(Asked { word: word.into(), term, weight, is_joined });
        let mut spellings = vec![(word, 1.0)];
        if weight == 1.0 {
            spellings.extend(
                (SHORTEST_ABBREVIATION..word.len().min(16))
                    .map(|end| (&word[..end], ABBREVIATION_SHARE)),
            );
            for group in SYNONYMS.split(',') {
                if group.split(' ').any(|it| stems.term(it.as_bytes()) == term) {
                    spellings.extend(group.split(' ').map(|it| (it, SYNONYM_SHARE)));
                }
            }
        }
        for (spelling, share) in spellings {
            self.may_start[start_of(spelling.as_bytes())] = true;
            let meanings = self.meanings.entry(stems.term(spelling.as_bytes())).or_default();
            if meanings.iter().all(|it| it.0 != number) {
                meanings.push((number, share));
            }
        }
    }

    /// In the order of the text. `words` gets each word with its offset.
    pub fn occurrences<'t>(
        &self,
        text: &'t str,
        stems: &mut Stems,
        mut words: impl FnMut((u32, &'t [u8])),
    ) -> Vec<Occurrence> {
        let (mut found, mut ranges, mut joined) = (Vec::new(), Vec::new(), Vec::new());
        for_each_word(text, |rest, length| {
            let offset = (text.len() - rest.len()) as u32;
            words((offset, &rest[..length]));
            ranges.clear();
            ranges.extend(parts(&rest[..length.min(200)]));
            for (at, part) in ranges
                .iter()
                .enumerate()
                .filter(|(_, it)| self.may_start[start_of(&rest[it.start..it.end])])
            {
                // The part alone, with the next one, and the whole word.
                let ends = [
                    Some(at + 1),
                    (at + 1 < ranges.len()).then_some(at + 2),
                    (at == 0 && ranges.len() > 2).then_some(ranges.len()),
                ];
                for end in ends.into_iter().flatten().filter(|_| part.len() > 1) {
                    joined.clear();
                    ranges[at..end].iter().for_each(|part| joined.extend(&rest[part.clone()]));
                    for &(asked, share) in
                        self.meanings.get(&stems.term(&joined)).into_iter().flatten()
                    {
                        found.push(Occurrence { offset, asked, share });
                    }
                }
            }
        });
        found
    }
}
