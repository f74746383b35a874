//! `cppidx export`, which writes the index as JSON lines.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::{Args, ValueEnum};
use rayon::prelude::*;
use serde::Serialize;

use super::location::Location;
use super::output;
use crate::index::{self, Session, Sweeping};
use crate::navigate::{CallRow, Entity, ReferenceRow, Target, View};
use crate::project::{OptionChanges, RelativePath};
use crate::store::Sorter;
use crate::tools::record_json;

/// Neighbouring files share what is looked up in their headers.
const FILES_FOR_A_TASK: usize = 128;

#[derive(Args)]
pub struct ExportCommand {
    #[command(flatten)]
    location: Location,
    #[arg(long)]
    kind: RowKind,
    /// The file to write, or - for stdout
    #[arg(long, value_name = "PATH")]
    output: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, strum::Display)]
#[strum(serialize_all = "snake_case")]
enum RowKind {
    Symbols,
    Data,
    Calls,
    References,
}

impl ExportCommand {
    pub fn run(self) -> Result<()> {
        let session =
            Session::new(self.location.project(0)?, Sweeping::Never, OptionChanges::default());
        let rows = match self.kind {
            RowKind::Calls => self.by_files(&session, |view, paths, lines| {
                view.calls_in(paths)?.iter().try_for_each(|row| write_call(row, lines))
            })?,
            RowKind::References => self.by_files(&session, |view, paths, lines| {
                view.references_in(paths)?.iter().try_for_each(|row| write_reference(row, lines))
            })?,
            kind => self.declarations(&session, kind == RowKind::Data)?,
        };
        if output::is_stdout(&self.output) {
            return Ok(());
        }
        output::line(format_args!(
            "Exported {rows} {} rows to {}",
            self.kind,
            self.output.display()
        ))
    }

    fn declarations(&self, session: &Arc<Session>, is_data: bool) -> Result<usize> {
        let sorter = session.ask(|store, _| {
            let sorter = Sorter::new()?;
            for file in store.files_within(&RelativePath::default())? {
                let (facts, file_id) = (store.facts(file.id)?, index::file_id(store, &file.path)?);
                for declaration in
                    facts.declarations.iter().filter(|it| it.kind.is_data() == is_data)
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
        Ok(rows)
    }

    /// In path order, a few tasks at a time, so that memory does not grow with the project.
    fn by_files(
        &self,
        session: &Arc<Session>,
        write: impl Fn(&View, &[RelativePath], &mut Vec<u8>) -> Result<()> + Sync,
    ) -> Result<usize> {
        let (paths, mut rows) = (View::ask(session, |view| view.paths_where(|_| true))?, 0);
        let task = |paths: &[RelativePath]| {
            View::ask(session, |view| {
                let mut lines = Vec::new();
                write(view, paths, &mut lines)?;
                Ok(lines)
            })
        };
        output::file(&self.output, |output| {
            for round in paths.chunks(FILES_FOR_A_TASK * 6 * rayon::current_num_threads()) {
                for lines in round
                    .par_chunks(FILES_FOR_A_TASK)
                    .with_max_len(1)
                    .map(task)
                    .collect::<Result<Vec<_>>>()?
                {
                    rows += memchr::memchr_iter(b'\n', &lines).count();
                    output.write_all(&lines)?;
                }
            }
            Ok(())
        })?;
        Ok(rows)
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TargetRecord<'a> {
    relative_path: &'a RelativePath,
    start_line: u32,
    qualified_name: String,
}

impl<'a> TargetRecord<'a> {
    fn of(target: &'a Entity) -> Self {
        Self {
            relative_path: target.path(),
            start_line: target.lines.start_line,
            qualified_name: target.qualified_name(),
        }
    }
}

fn write_reference(row: &ReferenceRow, lines: &mut Vec<u8>) -> Result<()> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct ReferenceRecord<'a> {
        relative_path: &'a RelativePath,
        line: u32,
        column: u32,
        name: &'a str,
        role: &'static str,
        status: &'static str,
        target: Option<TargetRecord<'a>>,
    }
    let status = match &row.target {
        Some(_) => "resolved",
        None if row.is_possible => "ambiguous",
        None => "unresolved",
    };
    let record = ReferenceRecord {
        relative_path: row.position.path(),
        line: row.position.line,
        column: row.position.column,
        name: &row.name,
        role: row.access.into(),
        status,
        // `typedef struct {…} name;` has two declarations that start on one line.
        target: row
            .target
            .as_ref()
            .map(|it| TargetRecord { start_line: it.name_line(), ..TargetRecord::of(it) }),
    };
    serde_json::to_writer(&mut *lines, &record)?;
    Ok(lines.write_all(b"\n")?)
}

fn write_call(row: &CallRow, lines: &mut Vec<u8>) -> Result<()> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Call<'a> {
        relative_path: &'a RelativePath,
        line: u32,
        caller: String,
        callee_name: &'a str,
        status: &'static str,
        target: Option<TargetRecord<'a>>,
    }
    let (status, target) = match &row.reference.target {
        Target::Resolved(target) => ("resolved", Some(target)),
        Target::Ambiguous { .. } => ("ambiguous", None),
        Target::Unresolved => ("unresolved", None),
    };
    let target = target.map(TargetRecord::of);
    let (relative_path, line, caller) =
        (row.caller.path(), row.reference.line, row.caller.qualified_name());
    serde_json::to_writer(
        &mut *lines,
        &Call { relative_path, line, caller, callee_name: &row.name, status, target },
    )?;
    Ok(lines.write_all(b"\n")?)
}
