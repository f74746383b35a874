//! Writes a whole new generation. Nobody sees it until it is complete.

use std::fs::OpenOptions;
use std::path::PathBuf;

use rayon::prelude::*;
use rusqlite::{Connection, params};

use super::folder::{FORMAT, NewGeneration};
use super::grams::{self, GramWriter, Shelf};
use super::interner::{Interner, Strings};
use super::name_pages::NamePages;
use super::names::{self, Posting, ScopeId};
use super::words::SegmentWriter;
use super::{
    BaseKey, Definers, DocumentRow, FileId, FileRecord, FileRow, FileSet, IncludeTable,
    IndexFolder, Names, OtherRecord, Pointer, ReadTransaction, Result, Store, StoreError, Summary,
    Tag, bases, files, modules,
};
use crate::base::memo::Memo;
use crate::project::{BuildSettings, Skipped};
use crate::syntax::facts::Kind;
use crate::syntax::text::grams::CommonGrams;

pub struct BulkWriter {
    connection: Connection,
    /// Dropped after the connection, so that the file is closed when it is removed.
    generation: NewGeneration,
    summary: Summary,
    words: SegmentWriter,
    grams: GramWriter,
    other_grams: GramWriter,
    scopes: Interner,
    names: Interner,
    postings: Vec<(u32, Posting)>,
    bases: Vec<(BaseKey, FileId, Tag)>,
    definers: Definers,
    cue_names: Interner,
    /// In the order of the files.
    cues: Vec<(FileId, u32)>,
}

/// Takes the derived facts of a build's files, in their order.
pub struct DerivedWriter<'a> {
    state: &'a ReadTransaction,
    summary: &'a mut Summary,
    words: &'a mut SegmentWriter,
    /// Their names wait, since derivations are still reading the others.
    names: Vec<(FileId, Names)>,
}

impl DerivedWriter<'_> {
    /// For a file whose facts stay as they are.
    pub fn add_words(&mut self, file: FileId, buckets: Vec<u32>) -> Result<()> {
        self.words.add(&self.state.store().connection, file, buckets.into_iter())
    }

    /// The record need hold only the words that the file's text lacks.
    pub fn replace(&mut self, old: &FileRow, record: FileRecord) -> Result<()> {
        record.file.write(&self.state.store().connection, Some(old.id), &record.packed)?;
        self.summary.count(old, -1);
        self.summary.count(&record.file, 1);
        self.names.push((old.id, record.names));
        self.add_words(old.id, record.buckets)
    }
}

impl BulkWriter {
    /// The caller holds the write lock until [`finish`](Self::finish) returns.
    pub fn new(folder: &IndexFolder, summary: Summary, common: &CommonGrams) -> Result<Self> {
        let generation = NewGeneration::in_folder(folder);
        let connection = Connection::open(generation.path())?;
        // A page is one disk block, so that SQLite notices a lost one.
        // No journal is needed: a build that is cut short is never pointed to.
        connection.execute_batch(&format!(
            "PRAGMA page_size = 4096; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
             PRAGMA cache_size = -4096; PRAGMA user_version = {FORMAT}; BEGIN; {}",
            include_str!("schema.sql")
        ))?;
        grams::write_common(&connection, common)?;
        let mut scopes = Interner::default();
        scopes.intern("");
        Ok(Self {
            connection,
            generation,
            summary,
            words: SegmentWriter::new(),
            grams: GramWriter::new(Shelf::Sources),
            other_grams: GramWriter::new(Shelf::Others),
            scopes,
            names: Interner::default(),
            postings: Vec::new(),
            bases: Vec::new(),
            definers: Definers::default(),
            cue_names: Interner::default(),
            cues: Vec::new(),
        })
    }

    /// Files must come in path order.
    pub fn add(&mut self, record: FileRecord) -> Result<FileId> {
        let file = record.file.write(&self.connection, None, &record.packed)?;
        modules::write_imports(&self.connection, &record.imports)?;
        self.summary.count(&record.file, 1);
        self.summary.last_built = file.0;
        record.macro_rows.write(&self.connection, file)?;
        self.cues.extend(record.cues.iter().map(|cue| (file, self.cue_names.intern(cue))));
        record
            .names
            .iter()
            .filter(|it| it.2 == Some(Kind::Macro))
            .for_each(|(name, ..)| self.definers.add(name, file));
        self.add_names(file, &record.names);
        self.grams.add(&self.connection, file.0, &record.grams)?;
        self.words.add(&self.connection, file, record.buckets.into_iter()).map(|()| file)
    }

    pub fn add_other(&mut self, record: OtherRecord) -> Result<()> {
        self.other_grams.add(&self.connection, record.file.write(&self.connection)?, &record.grams)
    }

    fn add_names(&mut self, file: FileId, names: &Names) {
        let scopes: Vec<u32> = names.scopes.iter().map(|scope| self.scopes.intern(scope)).collect();
        self.bases.extend(names.bases.iter().map(|&(base, tag)| (base, file, tag)));
        for (name, scope, kind) in names.iter() {
            self.postings.push((
                self.names.intern(name),
                Posting { scope: ScopeId(scopes[scope]), file, kind },
            ));
        }
    }

    /// Once all files are added, lets `derive` read them and replace some. It is given the files that may have
    /// something to derive: those with a cue that is a macro or that `is_described` takes, and those that have a host.
    pub fn derive<E: From<StoreError>>(
        mut self,
        settings: &BuildSettings,
        is_described: impl Fn(&str) -> bool,
        derive: impl FnOnce(
            &ReadTransaction,
            &Definers,
            &[FileId],
            &mut DerivedWriter,
        ) -> std::result::Result<(), E>,
    ) -> std::result::Result<Self, E> {
        self.words.flush(&self.connection)?;
        for grams in [&mut self.grams, &mut self.other_grams] {
            grams.flush(&self.connection)?;
        }
        super::settings::write(&self.connection, settings, &self.summary.build_settings)?;
        let definers = std::mem::take(&mut self.definers).sorted();
        self.connection
            .execute_batch(include_str!("file_indexes.sql"))
            .map_err(StoreError::from)?;
        let store = Store {
            connection: self.connection,
            pointer: Pointer::default(),
            is_frozen: false,
            path: PathBuf::new(),
            identity: None,
        };

        let matters = Memo::default();
        let is_macro = |name: &str| is_described(name) || !definers.of(name).is_empty();
        let cued = std::mem::take(&mut self.cues)
            .into_iter()
            .filter(|(_, cue)| matters.get(cue, || is_macro(self.cue_names.get(*cue))));
        let mut files: Vec<FileId> = cued.map(|it| it.0).chain(store.guests()?).collect();
        files.sort();
        files.dedup();
        let state = ReadTransaction::around(store);
        let mut writer = DerivedWriter {
            state: &state,
            summary: &mut self.summary,
            words: &mut self.words,
            names: Vec::new(),
        };
        derive(&state, &definers, &files, &mut writer)?;

        let (derived, mut replaced) = (writer.names, FileSet::default());
        self.connection = state.into_store().connection;
        drop(definers);
        derived.iter().for_each(|(file, _)| replaced.insert(*file));
        self.postings.retain(|(_, posting)| !replaced.contains(posting.file));
        self.bases.retain(|it| !replaced.contains(it.1));
        derived.into_iter().for_each(|(file, names)| self.add_names(file, &names));
        Ok(self)
    }

    pub fn add_includes(&mut self, table: &IncludeTable, basis: u64) -> Result<()> {
        table.write(&self.connection, basis)
    }

    pub fn add_document(&mut self, row: &DocumentRow) -> Result<()> {
        self.summary.count_document(row, 1);
        row.write(&self.connection)
    }

    /// Completes the generation and makes it the current one.
    pub fn finish(self, skipped: &[Skipped]) -> Result<()> {
        let Self {
            generation,
            connection,
            mut summary,
            mut words,
            scopes,
            names,
            mut postings,
            bases,
            ..
        } = self;
        // The disk takes what is written so far, and the names are sorted, while the rest is written.
        let file = OpenOptions::new().write(true).open(generation.path())?;
        let early_sync = std::thread::spawn(move || file.sync_data());
        let (names, mut order) = (names.into_strings(), Vec::new());
        words.flush(&connection)?;
        drop(words);
        rayon::in_place_scope(|scope| -> Result<()> {
            scope.spawn(|_| order = sort_postings(&names, &mut postings));
            write_scopes(&connection, scopes.into_strings())?;
            bases::write_all(&connection, bases)?;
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
        for run in postings.chunk_by(|a, b| a.0 == b.0) {
            let name = names.get(order[run[0].0 as usize]);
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
