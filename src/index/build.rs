//! Indexes a whole tree into a new generation.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::includes::BuildIncludes;
use super::locks::lock::{Lock, PATIENCE, Purpose};
use super::records::json_files::SNAPSHOT_FILES;
use super::{Project, Stopwatch, Timing, pipeline, read_document};
use crate::base::memory;
use crate::base::notice::notice;
use crate::derive::{Basis, IncludingFiles};
use crate::project::{BuildOptions, Discovery, RelativePath, SourceFile};
use crate::store::{BulkWriter, StoreError, Summary};
use crate::syntax::text::grams::{CommonGrams, distinct_grams};

/// These take a few hundredths of a second.
const MOST_SAMPLED_FILES: usize = 1000;
const MOST_SAMPLED_BYTES: usize = 64 << 10;

/// How far a build has come, for another thread to show.
#[derive(Default)]
pub struct Progress {
    done: AtomicUsize,
    total: AtomicUsize,
}

impl Progress {
    /// Files done, and files in all; that is 0 while they are still being found.
    pub fn get(&self) -> (usize, usize) {
        (self.done.load(Ordering::Relaxed), self.total.load(Ordering::Relaxed))
    }

    pub(super) fn begin(&self, total: usize) {
        self.done.store(0, Ordering::Relaxed);
        self.total.store(total, Ordering::Relaxed);
    }

    pub(super) fn advance(&self) {
        self.done.fetch_add(1, Ordering::Relaxed);
    }
}

impl Project {
    pub fn build(&self, options: &BuildOptions, progress: &Progress) -> Result<Vec<Timing>> {
        if self.stashed_index().is_some() {
            let folder = self.folder.path().display();
            crate::base::notice::notice(format!(
                "a git stash holds an index; delete {folder} before `git stash pop`"
            ));
        }
        self.create_folder()?;
        let lock = Lock::for_writing(&self.folder)?;
        let timings = self.build_holding(&lock, options, progress);
        self.release(lock);
        timings
    }

    pub(super) fn create_folder(&self) -> Result<()> {
        let advice = "choose another with --output-root or --index-root";
        self.folder.create(&SNAPSHOT_FILES).with_context(|| {
            format!("cannot create the index folder {} ({advice})", self.folder.path().display())
        })
    }

    pub(super) fn build_holding(
        &self,
        _write_lock: &Lock,
        options: &BuildOptions,
        progress: &Progress,
    ) -> Result<Vec<Timing>> {
        if let Err(newer @ StoreError::Newer(_)) = self.folder.pointer() {
            return Err(newer.into());
        }
        let _building = Lock::acquire(&self.folder, Purpose::Build, PATIENCE)?;
        self.ensure_readable()?;
        let mut stopwatch = Stopwatch::start();
        progress.begin(0);
        self.root.mount(&options.further_roots).iter().for_each(notice);
        let discovery = Discovery::new(&self.root, options);
        let (settings, build_settings) = discovery.settings_inputs().load(&self.root);
        build_settings.problems().for_each(notice);
        let settings = Arc::new(settings);
        let discovery = discovery.with_other_files(self.folder.path());
        let mut found =
            discovery.with_build_settings(settings.clone()).find(&RelativePath::default());
        found.warnings.sort();
        found.warnings.iter().for_each(notice);
        let files = found.take_sources();
        stopwatch.lap("discover");

        progress.begin(files.len());
        let mut summary = Summary::new(self.root.path().into(), options.clone());
        summary.build_settings = build_settings;
        let common = self.common_grams(&files);
        let basis = Basis::new(summary.build_settings.digest, &found.skipped);
        let (mut writer, mut including) =
            (BulkWriter::new(&self.folder, summary, &common)?, IncludingFiles::default());
        pipeline::parse_all(self, options, &common, &files, |source, parsed| {
            progress.advance();
            if let Some((record, includes)) = parsed {
                including.add(writer.add(record)?, source.path.clone(), includes);
            }
            Ok(())
        })?;
        let documents: Vec<_> =
            found.documents.par_iter().filter_map(|path| read_document(&self.root, path)).collect();
        documents.iter().try_for_each(|row| writer.add_document(row))?;
        let others: Vec<_> = found.others.into_iter().map(|(file, _)| file).collect();
        self.read_other_files(&others, &common, false, |_, record| {
            Ok(record.map_or(Ok(()), |record| writer.add_other(record))?)
        })?;
        drop(others);
        stopwatch.lap("parse");
        let mut includes = BuildIncludes::of(including, &settings, &basis);
        memory::release();
        stopwatch.lap("includes");
        let mut writer = self.derive_build(writer, &files, options, &settings, &mut includes)?;
        writer.add_includes(&includes.into_table(), basis.digest())?;
        drop(files);
        memory::release();
        stopwatch.lap("derive");
        writer.finish(&found.skipped)?;
        stopwatch.lap("names");
        self.write_snapshots(&self.folder.open()?)?;
        self.note_check();
        stopwatch.lap("snapshots");
        Ok(stopwatch.timings)
    }

    /// Learns them from the start of some of the sources.
    fn common_grams(&self, sources: &[SourceFile]) -> CommonGrams {
        let sample: Vec<_> =
            sources.iter().step_by((sources.len() / MOST_SAMPLED_FILES).max(8)).collect();
        let grams_of = |source: &&SourceFile| {
            let bytes =
                self.root.read_discovered(&source.path).map(|it| it.bytes).unwrap_or_default();
            distinct_grams(&bytes[..bytes.len().min(MOST_SAMPLED_BYTES)])
        };
        let mut grams: Vec<_> = sample.par_iter().flat_map_iter(grams_of).collect();
        grams.par_sort_unstable();
        CommonGrams::among(&grams, sample.len())
    }

    /// A root that has gone away must not pass for an empty project.
    pub(super) fn ensure_readable(&self) -> Result<()> {
        let listing = std::fs::read_dir(self.root.path());
        ensure!(listing.is_ok(), "cannot list the project root {}", self.root.path().display());
        Ok(())
    }
}
