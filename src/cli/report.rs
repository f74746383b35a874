//! `cppidx summary`, `diagnostics` and `export`, which report on the index as it stands.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::flags::Location;
use super::output;
use crate::index::{self, PROJECT_SCHEMA, Project, Session, Sweeping};
use crate::project::{OptionChanges, RelativePath};
use crate::store::{Sorter, Store};
use crate::tools::record_json;

/// Waits for a watcher's pending changes, if one is running.
fn read<T>(location: &Location, read: impl Fn(&Project, &Store) -> Result<T>) -> Result<T> {
    let session = Session::new(location.project(0)?, Sweeping::Never, OptionChanges::default());
    session.ask(|store, _| read(&session.project, store))
}

#[derive(Args)]
pub struct Summary {
    #[command(flatten)]
    location: Location,
}

impl Summary {
    pub fn run(self) -> Result<()> {
        read(&self.location, |project, store| {
            let (summary, skipped) = (store.summary()?, store.skipped()?.len());
            let counts = summary.counts;
            output::fields(&[
                ("Root", &project.root.path().display()),
                ("Index root", &project.folder.path().display()),
                ("Schema", &PROJECT_SCHEMA),
                ("Files", &counts.files),
                ("Symbols", &counts.symbols),
                ("Names", &counts.names),
                ("Data", &counts.data),
                ("Modules", &counts.modules),
                ("Diagnostics", &counts.diagnostics),
                ("Skipped", &skipped),
                ("Options", &serde_json::to_string(&summary.options)?),
            ])
        })
    }
}

#[derive(Args)]
pub struct Diagnostics {
    #[command(flatten)]
    location: Location,
    /// List the skipped files and folders instead, with the reason for each
    #[arg(long)]
    skipped: bool,
}

impl Diagnostics {
    pub fn run(self) -> Result<()> {
        let rows = read(&self.location, |_, store| {
            Ok(if self.skipped {
                let row = |skipped: crate::project::Skipped| {
                    (
                        skipped.reason.into(),
                        format!("{}: {}", skipped.path, <&str>::from(skipped.reason)),
                    )
                };
                store.skipped()?.into_iter().map(row).collect()
            } else {
                index::diagnostics(store)?.into_iter().map(diagnostic_row).collect::<Vec<_>>()
            })
        })?;
        let mut counts = BTreeMap::new();
        rows.iter().for_each(|(code, _)| *counts.entry(code).or_insert(0) += 1);
        output::fields(&[(if self.skipped { "Skipped" } else { "Diagnostics" }, &rows.len())])?;
        counts
            .iter()
            .try_for_each(|(code, count)| output::line(format_args!("  {code}: {count}")))?;
        rows.iter().try_for_each(|(_, text)| output::line(text))
    }
}

fn diagnostic_row(diagnostic: index::DiagnosticRecord) -> (&'static str, String) {
    let range = diagnostic
        .range
        .map(|lines| format!(":{}-{}", lines.start_line, lines.end_line))
        .unwrap_or_default();
    let (path, code) = (diagnostic.relative_path.unwrap_or_default(), diagnostic.code.name());
    (code, format!("{path}{range}: {code}: {}", diagnostic.message))
}

#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    location: Location,
    #[arg(long)]
    kind: ExportKind,
    /// The file to write, or - for stdout
    #[arg(long, value_name = "PATH")]
    output: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum ExportKind {
    Symbols,
    Data,
}

impl Export {
    pub fn run(self) -> Result<()> {
        let is_data = self.kind == ExportKind::Data;
        let sorter = read(&self.location, |_, store| {
            let sorter = Sorter::new()?;
            for file in store.files_within(&RelativePath::default())? {
                let (facts, file_id) = (store.facts(file.id)?, index::file_id(store, &file.path)?);
                for declaration in facts
                    .declarations
                    .iter()
                    .filter(|declaration| declaration.kind.is_data() == is_data)
                {
                    let json = record_json(&file, &file_id, &facts, declaration)?;
                    sorter.add(
                        &facts.qualified_name(declaration),
                        file.path.as_str(),
                        declaration.lines,
                        &json,
                    )?;
                }
            }
            Ok(sorter)
        })?;
        let mut rows = 0;
        output::file(&self.output, |output| {
            sorter.drain(|json| {
                rows += 1;
                Ok(output.write_all(json).and_then(|()| output.write_all(b"\n"))?)
            })
        })?;
        if output::is_stdout(&self.output) {
            return Ok(());
        }
        output::line(format_args!(
            "Exported {rows} {} rows to {}",
            if is_data { "data" } else { "symbols" },
            self.output.display()
        ))
    }
}
