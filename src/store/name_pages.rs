//! From part of a name to whole ones.
//!
//! The distinct names are kept in pages, one to a line. For each term, such as a run of three
//! letters, a bitmap says which pages may have it, and only those are read. Names with the same
//! initials lie together, so that the bitmaps also narrow a search by humps. Those with few come
//! first, so that a search that is cut has seen the closest. A name that is gone may linger.

use std::collections::BTreeSet;

use rayon::prelude::*;
use regex::bytes::Regex;
use rusqlite::{Connection, OptionalExtension, params};

use super::names::NO_KIND;
use super::numbers::ensure_not_zeroed;
use super::{Result, Store, StoreError, name_blocks};
use crate::syntax::text::words::starts_hump;

/// So that a page fits one block of the database.
const PAGE_BYTES: usize = 4000;
/// Follows a name that is, or once was, a scope.
const SCOPE_MARK: u8 = 1;
const TRIPLES: usize = 8192;
const PAIRS: usize = 2048;
/// The letters, and one for all digits.
const INITIALS: usize = 27;
/// One bitmap alone may take just over half a block of the database, and waste the rest.
const TERMS_IN_A_ROW: usize = 8;
const TERMS: usize = (TRIPLES + PAIRS + 2 * INITIALS).next_multiple_of(TERMS_IN_A_ROW);

/// `run` has two letters or three.
fn run_term(run: &[u8]) -> usize {
    let number =
        run.iter().fold(0, |number, byte| number << 8 | u32::from(byte.to_ascii_lowercase()));
    let hash = (number.wrapping_mul(0x9E37_79B1) >> 19) as usize;
    if run.len() == 3 { hash % TRIPLES } else { TRIPLES + hash % PAIRS }
}

fn initial(letter: u8) -> usize {
    usize::from(letter.to_ascii_lowercase().wrapping_sub(b'a')).min(INITIALS - 1)
}

/// Some name of the page has that initial, or else some name lacks it.
fn initial_term(initial: usize, is_had: bool) -> usize {
    TRIPLES + PAIRS + 2 * initial + usize::from(is_had)
}

/// One bit for each.
fn initials(name: &[u8]) -> u32 {
    let starts = (0..name.len()).filter(|&at| starts_hump(name, at));
    starts.fold(0, |set, at| set | 1 << initial(name[at]))
}

/// What a page must have to be worth reading.
pub enum Sieve {
    Term(usize),
    All(Vec<Sieve>),
    Any(Vec<Sieve>),
}

impl Sieve {
    /// For names that hold `part`, in any ASCII case.
    pub fn holding(part: &str) -> Self {
        let runs = part.as_bytes().windows(part.len().clamp(2, 3));
        Self::All(runs.take(32).map(|run| Self::Term(run_term(run))).collect())
    }

    /// For names in which each letter starts a hump, or goes on from the letter before it.
    /// With `uses_all`, no hump is passed over.
    pub fn spelling(letters: &[u8], uses_all: bool) -> Self {
        let starts = |at: usize| Self::Term(initial_term(initial(letters[at]), true));
        let run = |from: usize, to: usize| Self::Term(run_term(&letters[from..=to]));
        let ways = |at: usize| {
            let second = (at > 0).then(|| Self::All(vec![starts(at - 1), run(at - 1, at)]));
            let later = (at > 1).then(|| run(at - 2, at));
            Self::Any([starts(at)].into_iter().chain(second).chain(later).collect())
        };
        let foreign =
            (0..INITIALS).filter(|&it| uses_all && letters.iter().all(|&own| initial(own) != it));
        let lacked = foreign.map(|it| Self::Term(initial_term(it, false)));
        Self::All((0..letters.len().min(32)).map(ways).chain(lacked).collect())
    }

    /// One bit for each of `pages`, in bytes.
    fn apply(&self, connection: &Connection, pages: usize) -> Result<Vec<u8>> {
        let combine = |parts: &[Sieve], start: u8, join: fn(u8, u8) -> u8| {
            parts.iter().try_fold(vec![start; pages.div_ceil(8)], |bits, part| {
                let more = part.apply(connection, pages)?;
                Ok(bits.into_iter().zip(more).map(|(a, b)| join(a, b)).collect())
            })
        };
        match self {
            Self::All(parts) => combine(parts, u8::MAX, |a, b| a & b),
            Self::Any(parts) => combine(parts, 0, |a, b| a | b),
            Self::Term(term) => {
                let mut select =
                    connection.prepare_cached("SELECT pages FROM name_terms WHERE id = ?")?;
                let row = select.query_row([term / TERMS_IN_A_ROW], |row| row.get::<_, Vec<u8>>(0));
                let row = row.optional()?.unwrap_or_default();
                let width = row.len() / TERMS_IN_A_ROW;
                let mut bits = row[term % TERMS_IN_A_ROW * width..][..width].to_vec();
                ensure_not_zeroed(&bits)?;
                bits.resize(pages.div_ceil(8), 0);
                Ok(bits)
            }
        }
    }
}

fn push_line(page: &mut Vec<u8>, name: &str, is_scope: bool) {
    page.extend_from_slice(name.as_bytes());
    page.extend(is_scope.then_some(SCOPE_MARK));
    page.push(b'\n');
}

/// The pages and bitmaps of a full build.
pub(super) struct NamePages {
    pages: Vec<Vec<u8>>,
    /// For every eight pages, one byte for each term.
    columns: Vec<Vec<u8>>,
}

impl NamePages {
    /// `name` gives each of `count` names, and whether it is a scope.
    pub fn of<'a>(count: u32, name: impl Fn(u32) -> (&'a str, bool) + Sync) -> Self {
        let keyed = |number: u32| {
            let set = initials(name(number).0.as_bytes());
            u64::from(set.count_ones() << INITIALS | set) << 32 | u64::from(number)
        };
        let mut order: Vec<u64> = (0..count).into_par_iter().map(keyed).collect();
        order.par_sort_unstable();
        let mut pages: Vec<Vec<u8>> = Vec::new();
        for (name, is_scope) in order.into_iter().map(|key| name(key as u32)) {
            if pages.last().is_none_or(|page| page.len() + name.len() > PAGE_BYTES) {
                pages.push(Vec::with_capacity(PAGE_BYTES + 2));
            }
            pages.last_mut().into_iter().for_each(|page| push_line(page, name, is_scope));
        }
        let column = |eight: &[Vec<u8>]| {
            let mut column = vec![0; TERMS];
            for (bit, page) in eight.iter().enumerate() {
                let mut note = |term: usize| column[term] |= 1 << bit;
                page.windows(3).map(run_term).for_each(&mut note);
                page.windows(2).map(run_term).for_each(&mut note);
                let sets = page.split_inclusive(|&byte| byte == b'\n').map(initials);
                let (any, all) = sets.fold((0, u32::MAX), |(any, all), set| (any | set, all & set));
                for (set, is_had) in [(any, true), (!all, false)] {
                    (0..INITIALS)
                        .filter(|it| set >> it & 1 == 1)
                        .for_each(|it| note(initial_term(it, is_had)));
                }
            }
            column
        };
        Self { columns: pages.par_chunks(8).map(column).collect(), pages }
    }

    pub fn write(self, connection: &Connection) -> Result<()> {
        let mut insert = connection.prepare("INSERT INTO name_pages VALUES (?, ?)")?;
        for (id, page) in self.pages.into_iter().enumerate() {
            insert.execute(params![id, page])?;
        }
        let mut insert = connection.prepare("INSERT INTO name_terms VALUES (?, ?)")?;
        for id in 0..TERMS / TERMS_IN_A_ROW {
            // The last byte is there so that no sound bitmap ends in zeros.
            let bits = |term| {
                self.columns.iter().map(move |column: &Vec<u8>| column[term]).chain([u8::MAX])
            };
            let row: Vec<u8> =
                (id * TERMS_IN_A_ROW..).take(TERMS_IN_A_ROW).flat_map(bits).collect();
            insert.execute(params![id, row])?;
        }
        Ok(())
    }
}

/// For an update. These pages have no bitmaps, and every search reads them.
pub(super) fn add(connection: &Connection, name: &str, is_scope: bool) -> Result<()> {
    let mut last =
        connection.prepare_cached("SELECT id, names FROM recent_names ORDER BY id DESC LIMIT 1")?;
    let last: Option<(i64, Vec<u8>)> =
        last.query_row([], |row| Ok((row.get(0)?, row.get(1)?))).optional()?;
    let (id, page) = last.filter(|(_, page)| page.len() + name.len() <= PAGE_BYTES).unzip();
    let mut page = page.unwrap_or_default();
    push_line(&mut page, name, is_scope);
    connection
        .prepare_cached("INSERT OR REPLACE INTO recent_names VALUES (?, ?)")?
        .execute(params![id, page])?;
    Ok(())
}

/// Each step is quicker than the next, and must let through all that the next takes.
pub struct NameFilter<'a> {
    pub sieve: Sieve,
    /// Finds something in the name.
    pub pattern: Option<Regex>,
    /// Is also told whether the name may be a scope.
    pub admits: &'a dyn Fn(&str, bool) -> bool,
    /// What every name that it takes starts with, in any ASCII case, as far as that is known.
    pub start: &'a str,
    /// A search that has found something ends after so many pages.
    pub most_pages: usize,
    pub most_names: usize,
}

impl<'a> NameFilter<'a> {
    pub fn new(sieve: Sieve, admits: &'a dyn Fn(&str, bool) -> bool) -> Self {
        Self {
            sieve,
            pattern: None,
            admits,
            start: "",
            most_pages: usize::MAX,
            most_names: MOST_NAMES,
        }
    }

    /// Also lets through only the names that hold one of `parts`, in any ASCII case.
    pub fn holding(parts: &[&str], admits: &'a dyn Fn(&str, bool) -> bool) -> Self {
        let choices: Vec<String> = parts.iter().map(|part| regex::escape(part)).collect();
        let sieve = Sieve::Any(parts.iter().map(|part| Sieve::holding(part)).collect());
        let pattern = Regex::new(&format!("(?i-u){}", choices.join("|")));
        Self { pattern: pattern.ok(), ..Self::new(sieve, admits) }
    }

    pub fn accepts(&self, name: &str, is_scope: bool) -> bool {
        self.pattern.as_ref().is_none_or(|it| it.is_match(name.as_bytes()))
            && (self.admits)(name, is_scope)
    }

    fn scan(&self, page: &[u8], found: &mut BTreeSet<String>) -> Result<()> {
        ensure_not_zeroed(page)?;
        let mut take = |line: &str| {
            let scope = line.strip_suffix(char::from(SCOPE_MARK));
            let name = scope.unwrap_or(line);
            found.extend((self.admits)(name, scope.is_some()).then(|| name.into()));
        };
        let text = |bytes| str::from_utf8(bytes).map_err(StoreError::damaged);
        let mut from = 0;
        let Some(pattern) = &self.pattern else {
            let lines = text(page)?;
            for end in memchr::memchr_iter(b'\n', page) {
                take(&lines[std::mem::replace(&mut from, end + 1)..end]);
            }
            return Ok(());
        };
        while from < page.len()
            && let Some(hit) = pattern.find_at(page, from)
        {
            let (before, after) = page.split_at(hit.start());
            let start = memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
            let end = before.len() + memchr::memchr(b'\n', after).unwrap_or(after.len());
            take(text(&page[start..end])?);
            from = end + 1;
        }
        Ok(())
    }
}

/// How many distinct names one substring or glob may bring up.
const MOST_NAMES: usize = 10_000;

impl Store {
    /// The names that pass the filter, until it has about enough, and whether those are all.
    pub fn names_matching(&self, filter: &NameFilter) -> Result<(Vec<String>, bool)> {
        if filter.start.len() >= 3 {
            return self.names_starting(filter);
        }
        let (connection, mut found) = (&self.connection, BTreeSet::new());
        let mut recent = connection.prepare_cached("SELECT names FROM recent_names")?;
        for page in recent.query_map([], |row| row.get::<_, Vec<u8>>(0))? {
            filter.scan(&page?, &mut found)?;
        }
        let count = "SELECT coalesce(max(id) + 1, 0) FROM name_pages";
        let pages = connection.prepare_cached(count)?.query_row([], |row| row.get(0))?;
        let bits = filter.sieve.apply(connection, pages)?;
        let mut select = connection.prepare_cached("SELECT names FROM name_pages WHERE id = ?")?;
        for (read, id) in (0..pages).filter(|id| bits[id / 8] >> (id % 8) & 1 == 1).enumerate() {
            if found.len() >= filter.most_names || read >= filter.most_pages && !found.is_empty() {
                return Ok((found.into_iter().collect(), false));
            }
            select
                .query_row([id], |row| Ok(filter.scan(row.get_ref(0)?.as_blob()?, &mut found)))??;
        }
        Ok((found.into_iter().collect(), true))
    }

    /// These lie together in the table of names.
    fn names_starting(&self, filter: &NameFilter) -> Result<(Vec<String>, bool)> {
        let (start, mut found) = (filter.start.as_bytes(), Vec::new());
        name_blocks::scan(&self.connection, filter.start, false, |name, postings| {
            let own = name.as_bytes().get(..start.len());
            let has_start = own.is_some_and(|it| it.eq_ignore_ascii_case(start));
            let is_taken = has_start && (filter.admits)(name, postings.contains(&NO_KIND));
            found.extend(is_taken.then(|| name.into()));
            Ok(has_start && found.len() < filter.most_names)
        })?;
        let is_complete = found.len() < filter.most_names;
        Ok((found, is_complete))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sieve_keeps_the_page_of_each_name_and_drops_most_others() {
        let word = |number: usize| -> String {
            let letters = xxhash_rust::xxh3::xxh3_64(&number.to_le_bytes()).to_le_bytes();
            letters[..5]
                .iter()
                .zip(*b"Aaaaa")
                .map(|(byte, first)| char::from(first + byte % 26))
                .collect()
        };
        let names: Vec<String> =
            (0..20_000).map(|it| [it, it / 7, it % 500].map(word).concat()).collect();
        let made = NamePages::of(names.len() as u32, |it| (&names[it as usize], it % 2 == 0));
        let (pages, connection) = (made.pages.clone(), Connection::open_in_memory().unwrap());
        connection.execute_batch(include_str!("schema.sql")).unwrap();
        made.write(&connection).unwrap();
        let (mut kept, mut asked) = (0, 0);
        for name in names.iter().step_by(97) {
            let own = pages
                .iter()
                .position(|page| memchr::memmem::find(page, name.as_bytes()).is_some())
                .unwrap();
            let humps = [0, 5, 6, 10].map(|at| name.as_bytes()[at]);
            for sieve in [
                Sieve::holding(&name[2..11].to_uppercase()),
                Sieve::spelling(&humps, false),
                Sieve::spelling(&humps, true),
            ] {
                let bits = sieve.apply(&connection, pages.len()).unwrap();
                assert_eq!(bits[own / 8] >> (own % 8) & 1, 1, "{name}");
                (kept, asked) = (
                    kept + bits.iter().map(|it| it.count_ones() as usize).sum::<usize>(),
                    asked + pages.len(),
                );
            }
        }
        assert!(kept * 2 < asked, "{kept} of {asked}");
    }
}
