//! Writes a whole new generation. Nobody sees it until it is complete.

use std::fs::OpenOptions;

use rayon::prelude::*;
use rusqlite::{Connection, params};

use super::folder::{FORMAT, NewGeneration};
use super::interner::{Interner, Strings};
use super::name_pages::NamePages;
use super::names::{self, Posting, ScopeId};
use super::words::SegmentWriter;
use super::{DocumentRow, FileRecord, IndexFolder, Result, Summary, files, modules};
use crate::project::Skipped;

pub struct BulkWriter {
    connection: Connection,
    /// Dropped after the connection, so that the file is closed when it is removed.
    generation: NewGeneration,
    summary: Summary,
    words: SegmentWriter,
    scopes: Interner,
    names: Interner,
    postings: Vec<(u32, Posting)>,
}

impl BulkWriter {
    /// The caller holds the write lock until [`finish`](Self::finish) returns.
    pub fn new(folder: &IndexFolder, summary: Summary) -> Result<Self> {
        let generation = NewGeneration::in_folder(folder);
        let connection = Connection::open(generation.path())?;
        // A page is one disk block, so that SQLite notices a lost one.
        // No journal is needed: a build that is cut short is never pointed to.
        connection.execute_batch(&format!(
            "PRAGMA page_size = 4096; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
             PRAGMA cache_size = -4096; PRAGMA user_version = {FORMAT}; BEGIN; {}",
            include_str!("schema.sql")
        ))?;
        let mut scopes = Interner::default();
        scopes.intern("");
        Ok(Self {
            connection,
            generation,
            summary,
            words: SegmentWriter::new(),
            scopes,
            names: Interner::default(),
            postings: Vec::new(),
        })
    }

    /// Files must come in path order.
    pub fn add(&mut self, record: FileRecord) -> Result<()> {
        let file = record.file.write(&self.connection, None, &record.packed)?;
        modules::write_imports(&self.connection, &record.imports)?;
        self.summary.count(&record.file, 1);
        self.summary.last_built = file.0;
        let scopes: Vec<u32> =
            record.names.scopes.iter().map(|scope| self.scopes.intern(scope)).collect();
        for (name, scope, kind) in record.names.iter() {
            self.postings.push((
                self.names.intern(name),
                Posting { scope: ScopeId(scopes[scope]), file, kind },
            ));
        }
        self.words.add(&self.connection, file, record.buckets.into_iter())
    }

    pub fn add_document(&mut self, row: &DocumentRow) -> Result<()> {
        self.summary.count_document(row, 1);
        row.write(&self.connection)
    }

    /// Completes the generation and makes it the current one.
    pub fn finish(self, skipped: &[Skipped]) -> Result<()> {
        let Self { generation, connection, mut summary, mut words, scopes, names, mut postings } =
            self;
        // The disk takes what is written so far, and the names are sorted, while the rest is written.
        let file = OpenOptions::new().write(true).open(generation.path())?;
        let early_sync = std::thread::spawn(move || file.sync_data());
        let (names, mut order) = (names.into_strings(), Vec::new());
        words.flush(&connection)?;
        drop(words);
        rayon::in_place_scope(|scope| -> Result<()> {
            scope.spawn(|_| order = sort_postings(&names, &mut postings));
            write_scopes(&connection, scopes.into_strings())?;
            files::write_skipped(&connection, skipped)?;
            Ok(connection.execute_batch(include_str!("indexes.sql"))?)
        })?;
        write_names(&connection, &mut summary, &names, &order, &postings)?;
        drop((names, order, postings));
        summary.count_modules(&connection)?;
        summary.list_shared_keys(&connection)?;
        summary.write(&connection)?;
        early_sync.join().unwrap_or(Ok(()))?;
        connection.execute_batch("COMMIT; PRAGMA journal_mode = WAL")?;
        connection.close().map_err(|(_, error)| error)?;
        generation.publish(summary)
    }
}

fn write_scopes(connection: &Connection, scopes: Strings) -> Result<()> {
    let mut insert = connection.prepare("INSERT INTO scopes VALUES (?, ?)")?;
    for id in 0..scopes.count() {
        insert.execute(params![id, scopes.get(id)])?;
    }
    Ok(())
}

/// Returns the names in the order of the table's key. Each posting gets its name's place in that.
fn sort_postings(names: &Strings, postings: &mut [(u32, Posting)]) -> Vec<u32> {
    let order = key_order(names);
    let mut places = vec![0; order.len()];
    order.iter().zip(0..).for_each(|(&name, place)| places[name as usize] = place);
    postings.par_iter_mut().for_each(|(name, _)| *name = places[*name as usize]);
    postings.par_sort_unstable_by_key(|&(place, posting)| {
        (u64::from(place) << 32 | u64::from(posting.scope.0), posting.file, posting.kind)
    });
    order
}

/// Inserts in the order of the primary key, so that SQLite only ever appends.
fn write_names(
    connection: &Connection,
    summary: &mut Summary,
    names: &Strings,
    order: &[u32],
    postings: &[(u32, Posting)],
) -> Result<()> {
    let mut is_scope = vec![false; order.len()];
    for (place, _) in postings.iter().filter(|(_, posting)| posting.kind.is_none()) {
        is_scope[order[*place as usize] as usize] = true;
    }
    let mut pages = None;
    rayon::in_place_scope(|scope| -> Result<()> {
        scope.spawn(|_| {
            pages = Some(NamePages::of(names.count(), |it| (names.get(it), is_scope[it as usize])))
        });
        let mut insert = connection.prepare("INSERT INTO names VALUES (?, ?, ?)")?;
        let (mut group, mut bytes) = (Vec::new(), Vec::new());
        for (run, &name) in postings.chunk_by(|a, b| a.0 == b.0).zip(order) {
            let name = names.get(name);
            group.clear();
            group.extend(run.iter().map(|(_, posting)| *posting));
            names::count_keys(&mut summary.counts, &group, 1);
            names::encode(&group, &mut bytes);
            insert.execute(params![name, names::spelling(name), bytes])?;
        }
        Ok(())
    })?;
    pages.map_or(Ok(()), |pages| pages.write(connection))
}

fn key_order(names: &Strings) -> Vec<u32> {
    let folded = |name: u32| names.get(name).bytes().map(|byte| byte.to_ascii_lowercase());
    // Most comparisons end within the first bytes, which saves a trip to the strings.
    let prefix = |name: u32| {
        let mut bytes = [0; 12];
        bytes.iter_mut().zip(folded(name)).for_each(|(slot, byte)| *slot = byte);
        let (words, _) = bytes.as_chunks::<4>();
        [0, 1, 2].map(|word| u32::from_be_bytes(words[word]))
    };
    let mut keyed: Vec<([u32; 3], u32)> =
        (0..names.count()).into_par_iter().map(|name| (prefix(name), name)).collect();
    keyed.par_sort_unstable_by(|a, b| {
        let spelling = |name: u32| names::spelling(names.get(name));
        a.0.cmp(&b.0)
            .then_with(|| folded(a.1).cmp(folded(b.1)))
            .then_with(|| spelling(a.1).cmp(&spelling(b.1)))
    });
    keyed.into_iter().map(|(_, name)| name).collect()
}
