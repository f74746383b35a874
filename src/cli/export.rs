//! `cppidx export`, which writes the index as JSON lines.

use std::borrow::Cow;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::{Args, ValueEnum};
use serde::Serialize;

use super::location::Location;
use super::output;
use crate::base::memory;
use crate::index::{self, Pace, Session, Sweeping, in_order};
use crate::navigate::{CallRow, Entity, ReferenceRow, Target, View};
use crate::project::{OptionChanges, RelativePath};
use crate::store::{FileRow, Sorter};
use crate::syntax::body::keep_more_shapes;
use crate::tools::record_json;

/// Neighbouring files share what is looked up in their headers. So many tokens give about 60 MB of rows.
const TOKENS_FOR_A_TASK: u64 = 1_000_000;
/// A smaller project is still shared out among the threads.
const FEWEST_TASKS: u64 = 32;
/// The other threads go on so far while the earliest task is still running.
const TASKS_AHEAD_FOR_A_THREAD: usize = 12;
const BLOCK_BYTES: usize = 64 << 10;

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
                view.references_in(paths, |row| write_reference(row, lines))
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
        write: impl Fn(&View, &[RelativePath], &mut Lines) -> Result<()> + Sync,
    ) -> Result<usize> {
        memory::keep_much();
        keep_more_shapes();
        let files = View::ask(session, |view| view.files_within(&RelativePath::default()))?;
        let (tasks, threads, mut rows) = (tasks_of(files), session.project.threads(), 0);
        let task = |_: &mut (), paths: &Vec<RelativePath>| {
            View::ask(session, |view| {
                let mut lines = Lines::default();
                write(view, paths, &mut lines)?;
                Ok(lines)
            })
        };
        output::file(&self.output, |output| {
            in_order(
                Pace { threads, most_items_ahead: TASKS_AHEAD_FOR_A_THREAD * threads },
                &tasks,
                || (),
                task,
                |_, lines| {
                    rows += lines.count;
                    lines.write_to(output)
                },
            )
        })?;
        Ok(rows)
    }
}

/// The rows of one task. They wait for those of earlier tasks, compressed to about a sixth.
#[derive(Default)]
struct Lines {
    blocks: Vec<Box<[u8]>>,
    rest: Vec<u8>,
    count: usize,
}

impl Lines {
    fn push(&mut self, record: &impl Serialize) -> Result<()> {
        serde_json::to_writer(&mut self.rest, record)?;
        self.rest.push(b'\n');
        self.count += 1;
        if self.rest.len() >= BLOCK_BYTES {
            self.blocks.push(lz4_flex::compress_prepend_size(&self.rest)[..].into());
            self.rest.clear();
        }
        Ok(())
    }

    fn write_to(self, output: &mut dyn Write) -> Result<()> {
        for block in self.blocks {
            output.write_all(&lz4_flex::decompress_size_prepended(&block)?)?;
        }
        Ok(output.write_all(&self.rest)?)
    }
}

/// Runs of neighbouring files with about the same number of tokens.
fn tasks_of(mut files: Vec<FileRow>) -> Vec<Vec<RelativePath>> {
    files.retain(|it| it.hash.is_some());
    let total: u64 = files.iter().map(|it| u64::from(it.tokens)).sum();
    let size = (total / FEWEST_TASKS).min(TOKENS_FOR_A_TASK);
    let (mut tasks, mut task, mut tokens) = (Vec::new(), Vec::new(), 0);
    for file in files {
        tokens += u64::from(file.tokens);
        task.push(file.path);
        if tokens > size {
            tasks.push(std::mem::take(&mut task));
            tokens = 0;
        }
    }
    tasks.push(task);
    tasks
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TargetRecord<'a> {
    relative_path: &'a RelativePath,
    start_line: u32,
    qualified_name: Cow<'a, str>,
}

impl<'a> TargetRecord<'a> {
    fn of(target: &'a Entity) -> Self {
        Self {
            relative_path: target.path(),
            start_line: target.lines.start_line,
            qualified_name: target.outline.facts.qualified_name(target),
        }
    }
}

fn write_reference(row: &ReferenceRow, lines: &mut Lines) -> Result<()> {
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
    lines.push(&record)
}

fn write_call(row: &CallRow, lines: &mut Lines) -> Result<()> {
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
    lines.push(&Call { relative_path, line, caller, callee_name: &row.name, status, target })
}
