//! `cppidx summary` and `diagnostics`, which report on the index as it stands.

use std::collections::BTreeMap;

use anyhow::Result;
use clap::Args;

use super::location::Location;
use super::output;
use crate::index::{self, PROJECT_SCHEMA, Project, Session, Sweeping};
use crate::project::OptionChanges;
use crate::store::Store;

/// Waits for a watcher's pending changes, if one is running.
pub fn read<T>(location: &Location, read: impl Fn(&Project, &Store) -> Result<T>) -> Result<T> {
    let session = Session::new(location.project(0)?, Sweeping::Never, OptionChanges::default());
    session.ask(|store, _| read(&session.project, store))
}

#[derive(Args)]
pub struct SummaryCommand {
    #[command(flatten)]
    location: Location,
}

impl SummaryCommand {
    pub fn run(self) -> Result<()> {
        read(&self.location, |project, store| {
            let (summary, skipped) = (store.summary()?, store.skipped()?.len());
            let counts = summary.counts;
            let unresolved = store.unresolved_imports()?;
            output::fields(&[
                ("Root", &project.root.path().display()),
                ("Index root", &project.folder.path().display()),
                ("Schema", &PROJECT_SCHEMA),
                ("Files", &counts.files),
                ("Symbols", &counts.symbols),
                ("Names", &counts.names),
                ("Data", &counts.data),
                ("Modules", &counts.modules),
                ("Unresolved imports", &unresolved),
                ("Orientation nodes", &counts.orientation_nodes),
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
