//! The names of a build's files. They wait in the database as sorted runs, and are merged at the end.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rusqlite::{Connection, params};

use super::interner::{Interner, Strings};
use super::name_blocks::{BlockWriter, Entries, in_any_case, push_entry};
use super::name_pages::NamePages;
use super::names::{self, Posting, ScopeId};
use super::{BaseKey, Counts, FileId, FileSet, Names, Result, StoreError, Tag, bases};

/// The names of so many postings fit the processor's cache.
const RUN_POSTINGS: usize = if cfg!(test) { 5 } else { 1 << 18 };

pub(super) struct NameLog {
    scopes: Interner,
    /// Of the files as they were first read.
    added: Runs,
    /// These stand instead of what `added` has of the `replaced` files.
    replacing: Runs,
    replaced: FileSet,
}

/// The entries of a run, and whether they replace others.
type ClosedRun = (Vec<u8>, bool);

#[derive(Default)]
struct Runs {
    are_replacing: bool,
    /// Of the open run, as are the postings.
    names: Interner,
    postings: Vec<(u32, Posting)>,
    bases: Vec<(BaseKey, FileId, Tag)>,
}

impl Runs {
    fn add(
        &mut self,
        connection: &Connection,
        file: FileId,
        names: &Names,
        all_scopes: &mut Interner,
    ) -> Result<()> {
        let scopes: Vec<_> = names.scopes.iter().map(|it| ScopeId(all_scopes.intern(it))).collect();
        for (name, scope, kind) in names.iter() {
            let posting = Posting { scope: scopes[scope], file, kind };
            self.postings.push((self.names.intern(name), posting));
        }
        self.bases.extend(names.bases.iter().map(|&(base, tag)| (base, file, tag)));
        if self.postings.len() >= RUN_POSTINGS {
            let insert = "INSERT INTO name_runs VALUES (?, ?)";
            connection.prepare_cached(insert)?.execute(self.close())?;
        }
        Ok(())
    }

    fn close(&mut self) -> ClosedRun {
        let names = std::mem::take(&mut self.names).into_strings();
        let order = key_order(&names);
        let mut places = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&name, place)| places[name as usize] = place);
        let mut postings = std::mem::take(&mut self.postings);
        postings.iter_mut().for_each(|(name, _)| *name = places[*name as usize]);
        postings
            .sort_unstable_by_key(|(place, it)| u64::from(*place) << 32 | u64::from(it.scope.0));
        let (mut run, mut last, mut own, mut bytes) = (Vec::new(), "", Vec::new(), Vec::new());
        for (name, group) in order.into_iter().zip(postings.chunk_by(|a, b| a.0 == b.0)) {
            own.clear();
            own.extend(group.iter().map(|it| it.1));
            names::encode(&own, &mut bytes);
            push_entry(&mut run, last.as_bytes(), names.get(name).as_bytes(), &bytes);
            last = names.get(name);
        }
        (run, self.are_replacing)
    }
}

impl NameLog {
    pub fn new(connection: &Connection) -> Result<Self> {
        connection.execute_batch("CREATE TABLE name_runs (entries BLOB, are_replacing INTEGER)")?;
        let (mut scopes, (added, replaced)) = (Interner::default(), Default::default());
        scopes.intern("");
        let replacing = Runs { are_replacing: true, ..Runs::default() };
        Ok(Self { scopes, added, replacing, replaced })
    }

    pub fn add(&mut self, connection: &Connection, file: FileId, names: &Names) -> Result<()> {
        self.added.add(connection, file, names, &mut self.scopes)
    }

    /// At most once for a file.
    pub fn replace(&mut self, connection: &Connection, file: FileId, names: &Names) -> Result<()> {
        self.replaced.insert(file);
        self.replacing.add(connection, file, names, &mut self.scopes)
    }

    /// The names then fill the pages that the runs leave.
    fn take_runs(&mut self, connection: &Connection) -> Result<Vec<ClosedRun>> {
        let mut select = connection.prepare("SELECT entries, are_replacing FROM name_runs")?;
        let stored = select.query_map([], |row| row.try_into())?;
        let mut runs = stored.collect::<rusqlite::Result<Vec<ClosedRun>>>()?;
        connection.execute_batch("DROP TABLE name_runs")?;
        runs.extend([self.added.close(), self.replacing.close()]);
        Ok(runs)
    }

    /// `meanwhile` has the database while other threads make the name pages.
    pub fn write(
        mut self,
        connection: &Connection,
        counts: &mut Counts,
        meanwhile: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let runs = self.take_runs(connection)?;
        let (mut blocks, mut bytes) = (BlockWriter::new(connection), Vec::new());
        let (mut all, mut is_scope) = (Strings::default(), Vec::new());
        self.merge(runs, |name, postings| {
            all.push(str::from_utf8(name).map_err(StoreError::damaged)?);
            is_scope.push(names::is_scope(postings));
            names::count_keys(counts, postings, 1);
            names::encode(postings, &mut bytes);
            blocks.add(name, &bytes)
        })?;
        blocks.flush()?;
        let Self { scopes, added, replacing, replaced } = self;
        let mut pages = None;
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                pages = Some(NamePages::of(all.count(), |it| (all.get(it), is_scope[it as usize])));
            });
            write_scopes(connection, scopes.into_strings())?;
            let kept = added.bases.into_iter().filter(|it| !replaced.contains(it.1));
            bases::write_all(connection, kept.chain(replacing.bases))?;
            meanwhile()
        })?;
        pages.map_or(Ok(()), |pages| pages.write(connection))
    }

    /// Gives `visit` each name of the runs, in the order of the table, with its postings in theirs.
    fn merge(
        &self,
        closed: Vec<ClosedRun>,
        mut visit: impl FnMut(&[u8], &[Posting]) -> Result<()>,
    ) -> Result<()> {
        let mut runs: Vec<_> = closed.iter().map(|it| Entries::new(&it.0)).collect();
        let mut heads = BinaryHeap::new();
        // The key is the name in lower case, a zero, and the name.
        let mut advance = |heads: &mut BinaryHeap<_>, run: usize, mut key: Vec<u8>| -> Result<()> {
            if let Some((name, postings)) = runs[run].take()? {
                key.clear();
                key.extend(name.iter().map(u8::to_ascii_lowercase).chain([0]));
                key.extend_from_slice(name);
                heads.push(Reverse((key, run, postings)));
            }
            Ok(())
        };
        for run in 0..closed.len() {
            advance(&mut heads, run, Vec::new())?;
        }
        let mut postings = Vec::new();
        while let Some(Reverse((key, run, bytes))) = heads.pop() {
            let holds = |it: &Posting| closed[run].1 || !self.replaced.contains(it.file);
            postings.extend(names::decode(bytes)?.into_iter().filter(holds));
            if heads.peek().is_none_or(|Reverse(next)| next.0 != key) && !postings.is_empty() {
                postings.sort_unstable();
                visit(&key[key.len() / 2 + 1..], &postings)?;
                postings.clear();
            }
            advance(&mut heads, run, key)?;
        }
        Ok(())
    }
}

fn write_scopes(connection: &Connection, scopes: Strings) -> Result<()> {
    let mut insert = connection.prepare("INSERT INTO scopes VALUES (?, ?)")?;
    for id in 0..scopes.count() {
        insert.execute(params![id, scopes.get(id)])?;
    }
    Ok(())
}

fn key_order(names: &Strings) -> Vec<u32> {
    // Most comparisons end within the first bytes, which saves a trip to the strings.
    let prefix = |name: u32| {
        let mut bytes = [0; 16];
        let folded = names.get(name).bytes().map(|byte| byte.to_ascii_lowercase());
        bytes.iter_mut().zip(folded).for_each(|(slot, byte)| *slot = byte);
        u128::from_be_bytes(bytes)
    };
    let mut keyed: Vec<_> = (0..names.count()).map(|name| (prefix(name), name)).collect();
    keyed.sort_unstable_by(|a, b| {
        a.0.cmp(&b.0).then_with(|| {
            let [own, other] = [a.1, b.1].map(|name| names.get(name).as_bytes());
            in_any_case(own, other).then_with(|| own.cmp(other))
        })
    });
    keyed.iter().map(|(_, name)| *name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::{Dialect, Reader};

    #[test]
    fn runs_merge_in_order_without_what_was_replaced() {
        let dialect = Dialect::default();
        let names_of =
            |text| Names::of(&Reader::new(dialect.queries()).read(text, &dialect.macros));
        let db = &Connection::open_in_memory().unwrap();
        let mut log = NameLog::new(db).unwrap();
        log.add(db, FileId(1), &names_of("int b, B, ab, a_, gone;")).unwrap();
        log.add(db, FileId(2), &names_of("int c, b, A, ab, a;")).unwrap();
        log.add(db, FileId(3), &names_of("int b;")).unwrap();
        log.replace(db, FileId(1), &names_of("int b, made;")).unwrap();
        let runs = log.take_runs(db).unwrap();
        assert_eq!(runs.len(), 4);
        let mut merged = Vec::new();
        let note = |name: &[u8], postings: &[Posting]| {
            let files = Vec::from_iter(postings.iter().map(|it| it.file.0));
            merged.push(format!("{}{files:?}", name.escape_ascii()));
            Ok(())
        };
        log.merge(runs, note).unwrap();
        assert_eq!(merged.join(" "), "A[2] a[2] ab[2] b[1, 2, 3] c[2] made[1]");
    }
}
