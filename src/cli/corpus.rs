//! `cppidx corpus`: regression tests for the pre-scan, the grammar and the queries.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::output;
use super::query_folder::QueryFolder;
use crate::index::Scanned;
use crate::navigate::unified_diff;
use crate::project::{BuildOptions, Discovery, RelativePath, Root, SourceFile, decode};
use crate::syntax::Reader;
use crate::syntax::corpus::{expectations, snapshot};

const SNAPSHOT_SUFFIX: &str = ".snap";
const BODIES_SUFFIX: &str = ".bodies";
const STRUCTURE_SUFFIX: &str = ".structure";
const EXPECTATION_SUFFIX: &str = ".expect";

#[derive(Args)]
pub struct Corpus {
    /// A folder of source files, each with its FILE.snap and perhaps a FILE.expect
    folder: PathBuf,
    /// Write the snapshots anew. Facts in .expect files must still hold
    #[arg(long)]
    bless: bool,
    /// Expect a FILE.bodies, the snapshot of calls and accesses, of every case and not only where there is one
    #[arg(long)]
    bodies: bool,
    #[command(flatten)]
    queries: QueryFolder,
}

impl Corpus {
    pub fn run(self) -> Result<()> {
        let root = Root::open(&self.folder)?;
        let options = BuildOptions { git_ignore: false, ..BuildOptions::default() };
        let mut found = Discovery::new(&root, &options).find(&RelativePath::default());
        ensure!(found.warnings.is_empty(), "{}", found.warnings.join("; "));
        let mut sources = found.take_sources();
        ensure!(!sources.is_empty(), "{} holds no C or C++ file", self.folder.display());
        sources.iter_mut().try_for_each(|source| self.queries.apply_to(source))?;
        let mut slot = None;
        let mut failed = self.report_orphans(&root, &sources)?;
        for source in &sources {
            let reader = Reader::kept_in(&mut slot, source.reading.dialect.queries());
            failed += usize::from(!self.check(&root, source, reader)?);
        }
        let advice = if self.bless {
            "blessing cannot change an .expect file"
        } else {
            "read the differences, and accept those that are right with --bless"
        };
        ensure!(failed == 0, "{failed} of {} cases failed; {advice}", sources.len());
        output::line(format_args!("{} cases passed", sources.len()))
    }

    /// Returns whether the case passes.
    fn check(&self, root: &Root, source: &SourceFile, reader: &mut Reader) -> Result<bool> {
        let (path, dialect) = (&source.path, &source.reading.dialect);
        let scanned =
            Scanned::new(root, source, root.read(path), |text| reader.read(text, &dialect.macros));
        let Scanned { facts, content, .. } =
            scanned.with_context(|| format!("{path} has disappeared"))?;
        let beside = |suffix: &str| root.path().join(format!("{path}{suffix}"));
        let expected = read_text(&beside(EXPECTATION_SUFFIX))?.unwrap_or_default();
        let unmet = expectations::unmet(&expected, &facts);
        unmet.iter().try_for_each(|(line, problem)| {
            output::line(format_args!("{path}{EXPECTATION_SUFFIX}:{line}: {problem}"))
        })?;
        let mut snapshots = vec![(SNAPSHOT_SUFFIX, snapshot::render(&facts))];
        if self.bodies || beside(BODIES_SUFFIX).exists() {
            let text = content.map(|(_, decoded)| decoded.text).unwrap_or_default();
            snapshots.push((BODIES_SUFFIX, snapshot::render_bodies(&facts, &text, dialect)));
        }
        if beside(STRUCTURE_SUFFIX).exists() {
            snapshots.push((STRUCTURE_SUFFIX, snapshot::render_structure(&facts)));
        }
        let mut passes = unmet.is_empty();
        for (suffix, actual) in snapshots {
            passes &= Self::compare(root, path, suffix, &actual, self.bless && unmet.is_empty())?;
        }
        Ok(passes)
    }

    /// Returns whether the snapshot beside the source now holds `actual`.
    fn compare(
        root: &Root,
        path: &RelativePath,
        suffix: &str,
        actual: &str,
        blesses: bool,
    ) -> Result<bool> {
        let file = root.path().join(format!("{path}{suffix}"));
        let recorded = read_text(&file)?;
        if recorded.as_deref() == Some(actual) {
            return Ok(true);
        } else if blesses {
            output::file(&file, |file| Ok(file.write_all(actual.as_bytes())?))?;
            output::line(format_args!("blessed {path}{suffix}"))?;
            return Ok(true);
        }
        let old_name =
            format!("{path}{suffix}{}", if recorded.is_none() { " (missing)" } else { "" });
        let diff = match unified_diff(recorded.as_deref().unwrap_or_default(), actual, 3) {
            hunks if hunks.is_empty() => hunks,
            hunks => format!("--- {old_name}\n+++ {path}\n{hunks}"),
        };
        if diff.is_empty() {
            output::line(old_name)?
        } else {
            diff.lines().try_for_each(output::line)?
        }
        Ok(false)
    }

    /// Expectations and snapshots whose source is gone would otherwise stop being checked unnoticed.
    fn report_orphans(&self, root: &Root, sources: &[SourceFile]) -> Result<usize> {
        let suffixes = [EXPECTATION_SUFFIX, SNAPSHOT_SUFFIX, BODIES_SUFFIX, STRUCTURE_SUFFIX];
        let extensions = Some(suffixes.map(String::from).into());
        let options = BuildOptions { git_ignore: false, extensions, ..BuildOptions::default() };
        let found = Discovery::new(root, &options).find(&RelativePath::default()).take_sources();
        let is_orphan = |file: &&SourceFile| {
            let path = file.path.as_str();
            let source = suffixes.iter().find_map(|suffix| path.strip_suffix(suffix));
            source.is_some_and(|name| sources.iter().all(|source| source.path.as_str() != name))
        };
        let orphans: Vec<_> = found.iter().filter(is_orphan).collect();
        orphans.iter().try_for_each(|orphan| {
            output::line(format_args!("{}: no source file of that name is indexed", orphan.path))
        })?;
        Ok(orphans.len())
    }
}

/// Nothing if the file does not exist. An editor or git may have changed its line ends.
fn read_text(path: &Path) -> Result<Option<String>> {
    let read = || -> Result<String> { Ok(decode(fs::read(path)?, None)?.text) };
    path.exists().then(read).transpose().with_context(|| format!("cannot read {}", path.display()))
}
