//! Derives the files of a build, and again those that a change has made stale.

use anyhow::Result;

use super::includes::BuildIncludes;
use super::locks::lock::Lock;
use super::scan::derived;
use super::{Pace, Progress, Project, Scanned, pipeline};
use crate::base::hash::sha256;
use crate::derive::{Building, Indexed, Library, WrittenIncludes, affected};
use crate::project::{BuildOptions, BuildSettings, Discovery, SourceFile, decode};
use crate::store::{
    BulkWriter, FileId, FileRecord, FileRow, ReadTransaction, Store, Tag, buckets_of,
};
use crate::syntax::Reader;
use crate::syntax::facts::Facts;

/// Each thread remembers the project's includes by itself, at up to 60 MB for Chromium.
const MOST_THREADS: usize = 6;
/// Someone who cannot wait reads this many other files, which takes a few milliseconds.
pub(super) const READS_IN_HASTE: usize = 48;
/// Each note costs a look at the word filter. With more, a build is quicker.
const MOST_NOTES: usize = 50_000;

enum Derived {
    Words(Vec<u32>),
    /// The file as it was, as it is, and the scopes in which it has a `using`.
    Facts(Box<(FileRow, FileRecord, Vec<Tag>)>),
}

impl Project {
    /// `sources` are in path order.
    pub(super) fn derive_build(
        &self,
        writer: BulkWriter,
        sources: &[SourceFile],
        options: &BuildOptions,
        settings: &BuildSettings,
        includes: &mut BuildIncludes,
    ) -> Result<BulkWriter> {
        let mut readings: Vec<_> = sources.iter().map(|it| &it.reading).collect();
        readings.sort_by_key(|it| std::sync::Arc::as_ptr(it));
        readings.dedup_by_key(|it| std::sync::Arc::as_ptr(it));
        let given = settings.defined_names();
        let is_described = |name: &str| {
            given.contains(name)
                || readings.iter().any(|it| {
                    it.dialect.describes(name).or(it.dialect.describes_base(name)).is_some()
                })
        };
        let discovery = &Discovery::new(&self.root, options);
        writer.derive(settings, is_described, |state, definers, files, writer| {
            let building = Some(Building { definers, includes: &includes.resolved });
            let indexed = Indexed { root: &self.root, discovery, state, building };
            let derive = |library: &mut Library, &id: &FileId| {
                let derived = self.derive_stored(library, state, sources, id)?;
                library.shed();
                library.check().map(|()| derived)
            };
            pipeline::in_order(
                Pace::for_files(self.threads().min(MOST_THREADS)),
                files,
                || Library::new(&indexed),
                derive,
                |&id, derived| match derived {
                    Derived::Words(buckets) => Ok(writer.add_words(id, buckets)?),
                    Derived::Facts(all) => {
                        includes.using_scopes.insert(id, all.2);
                        Ok(writer.replace(&all.0, all.1)?)
                    }
                },
            )
        })
    }

    fn derive_stored(
        &self,
        library: &Library,
        state: &ReadTransaction,
        sources: &[SourceFile],
        id: FileId,
    ) -> Result<Derived> {
        let (file, packed) = {
            let store = state.store();
            (store.file(id)?, store.packed(id)?)
        };
        let source = file
            .as_ref()
            .and_then(|file| sources.binary_search_by(|it| it.path.cmp(&file.path)).ok());
        let (Some(file), Some(source)) = (file, source.map(|at| &sources[at])) else {
            return Ok(Derived::Words(Vec::new()));
        };
        let alone = packed.whole()?;
        // A file that has changed since is read again by the next update.
        let text = || {
            let read = self.root.read_discovered(&source.path).ok()?;
            let is_same =
                read.stamp.vouches_for(file.stamp) || Some(sha256(&read.bytes)) == file.hash;
            Some(decode(read.bytes, source.reading.encoding).ok().filter(|_| is_same)?.text)
        };
        let derivation = derived(library, source, &alone, text);
        if derivation.facts.is_none() {
            return Ok(Derived::Words(buckets_of("", &Facts::default(), &derivation.consulted)));
        }
        let facts = derivation.applied_to(alone);
        let record = FileRecord::new(
            FileRow::new(source, file.key, file.stamp, file.hash, &facts, file.is_generated),
            &facts,
            "",
            Vec::new(),
            Default::default(),
        );
        let using_scopes = WrittenIncludes::of(&facts).using_scopes;
        Ok(Derived::Facts(Box::new((file, record, using_scopes))))
    }

    /// Derives again what the index notes as stale. With `is_hasty`, only if that is quick; the notes then wait for the next writer.
    pub(super) fn settle(
        &self,
        lock: &Lock,
        slot: &mut Option<Store>,
        is_hasty: bool,
        progress: &Progress,
    ) -> Result<()> {
        loop {
            let store = self.current_store(slot)?;
            let summary = store.summary()?;
            if summary.stale.is_empty() {
                return Ok(());
            }
            let (state, discovery) = (
                &ReadTransaction::begin(store.reopen()?)?,
                &Discovery::new(&self.root, &summary.options),
            );
            let indexed = Indexed { root: &self.root, discovery, state, building: None };
            let library = Library::reading_at_most(
                &indexed,
                if is_hasty { READS_IN_HASTE } else { usize::MAX },
            );
            let is_flooded = summary.stale.len() > MOST_NOTES;
            let paths = if is_flooded { Vec::new() } else { affected(&library, &summary.stale)? };
            let is_most_of_it =
                is_flooded || paths.len() > (summary.counts.files as usize / 3).max(1000);
            if is_hasty && (is_most_of_it || library.is_exhausted()) {
                return Ok(());
            } else if is_most_of_it {
                self.build_holding(lock, &summary.options, progress)?;
                continue;
            }
            let common = store.common_grams()?;
            let derive = |(library, slot): &mut (Library, Option<Reader>), path: &_| {
                let source = SourceFile {
                    reading: discovery.reading(path, &mut Vec::new()),
                    path: Clone::clone(path),
                };
                let dialect = &source.reading.dialect;
                let read = |text: &str| {
                    Reader::kept_in(slot, dialect.queries()).read(text, &dialect.macros)
                };
                let mut scanned = Scanned::new(&self.root, &source, self.root.read(path), read);
                scanned.iter_mut().for_each(|it| _ = it.derive(&source, library));
                library
                    .check()
                    .map(|()| scanned.map(|it| it.record(&source, &summary.options, &common)))
            };
            let mut edit = store.edit()?;
            edit.take_stale();
            let mut write = |path: &_, record: Option<FileRecord>| match record {
                Some(record) => Ok(edit.put(record).map(drop)?),
                None => Ok(edit.remove(path)?),
            };
            if is_hasty || paths.len() <= super::update::FEW_FILES {
                let mut own = (library, None);
                paths.iter().try_for_each(|path| write(path, derive(&mut own, path)?))?;
                if own.0.is_exhausted() {
                    return Ok(());
                }
            } else {
                pipeline::in_order(
                    Pace::for_files(self.threads().min(MOST_THREADS)),
                    &paths,
                    || (Library::new(&indexed), None),
                    derive,
                    write,
                )?;
            }
            // A file that proved to have changed has left notes of its own.
            edit.commit()?;
        }
    }
}
