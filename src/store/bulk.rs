//! Writes a whole new generation. Nobody sees it until it is complete.

use std::fs::OpenOptions;
use std::path::PathBuf;

use rusqlite::Connection;

use super::folder::{FORMAT, NewGeneration};
use super::grams::{self, GramWriter, Shelf};
use super::interner::Interner;
use super::name_log::NameLog;
use super::words::SegmentWriter;
use super::{
    Definers, DocumentRow, FileId, FileRecord, FileRow, IncludeTable, IndexFolder, OtherRecord,
    Pointer, ReadTransaction, Result, Store, StoreError, Summary, files, modules,
};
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
    names: NameLog,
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
    names: &'a mut NameLog,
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
        self.names.replace(&self.state.store().connection, old.id, &record.names)?;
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
        Ok(Self {
            names: NameLog::new(&connection)?,
            connection,
            generation,
            summary,
            words: SegmentWriter::new(),
            grams: GramWriter::new(Shelf::Sources),
            other_grams: GramWriter::new(Shelf::Others),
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
        self.names.add(&self.connection, file, &record.names)?;
        self.grams.add(&self.connection, file.0, &record.grams)?;
        self.words.add(&self.connection, file, record.buckets.into_iter()).map(|()| file)
    }

    pub fn add_other(&mut self, record: OtherRecord) -> Result<()> {
        self.other_grams.add(&self.connection, record.file.write(&self.connection)?, &record.grams)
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

        let is_macro = |name: &str| is_described(name) || !definers.of(name).is_empty();
        let cue_names = std::mem::take(&mut self.cue_names).into_strings();
        let matters: Vec<_> =
            (0..cue_names.count()).map(|it| is_macro(cue_names.get(it))).collect();
        let cued = std::mem::take(&mut self.cues).into_iter().filter(|it| matters[it.1 as usize]);
        let mut files: Vec<FileId> = cued.map(|it| it.0).chain(store.guests()?).collect();
        drop(cue_names);
        files.sort();
        files.dedup();
        let state = ReadTransaction::around(store);
        let mut writer = DerivedWriter {
            state: &state,
            summary: &mut self.summary,
            words: &mut self.words,
            names: &mut self.names,
        };
        derive(&state, &definers, &files, &mut writer)?;
        self.connection = state.into_store().connection;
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
        let Self { generation, connection, mut summary, mut words, names, .. } = self;
        // The disk takes what is written so far while the rest is written.
        let file = OpenOptions::new().write(true).open(generation.path())?;
        let early_sync = std::thread::spawn(move || file.sync_data());
        words.flush(&connection)?;
        names.write(&connection, &mut summary.counts, || {
            files::write_skipped(&connection, skipped)?;
            Ok(connection.execute_batch(include_str!("indexes.sql"))?)
        })?;
        summary.count_modules(&connection)?;
        summary.list_shared_keys(&connection)?;
        summary.write(&connection)?;
        early_sync.join().unwrap_or(Ok(()))?;
        connection.execute_batch("COMMIT; PRAGMA journal_mode = WAL")?;
        connection.close().map_err(|(_, error)| error)?;
        generation.publish(summary)
    }
}
