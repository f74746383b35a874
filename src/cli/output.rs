//! Writing to the terminal and to files that the user names.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::base::files::replace_file;
use crate::base::notice::printable;
use crate::index::Progress;
use crate::operate::PROGRESS_VARIABLE;

pub fn line(text: impl Display) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", printable(&text.to_string()))?)
}

/// `Label: value` lines.
pub fn fields(fields: &[(&str, &dyn Display)]) -> Result<()> {
    fields.iter().try_for_each(|(label, value)| line(format_args!("{label}: {value}")))
}

pub fn json(value: &impl Serialize) -> Result<()> {
    json_file(Path::new("-"), value)
}

pub fn json_file(path: &Path, value: &impl Serialize) -> Result<()> {
    file(path, |output| {
        serde_json::to_writer_pretty(&mut *output, value).map_err(io::Error::from)?;
        Ok(writeln!(output)?)
    })
}

pub fn is_stdout(path: &Path) -> bool {
    path == Path::new("-")
}

/// Writes to stdout for `-`. A file is replaced only once all of it is written.
pub fn file(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let is_device_or_link = fs::symlink_metadata(path).is_ok_and(|metadata| !metadata.is_file());
    let attempt = || {
        if is_stdout(path) || is_device_or_link {
            let target: Box<dyn Write> = if is_stdout(path) {
                Box::new(io::stdout().lock())
            } else {
                Box::new(File::create(path)?)
            };
            let mut output = BufWriter::new(target);
            write(&mut output)?;
            return Ok(output.flush()?);
        }
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        replace_file(path, |output| write(output))
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// Runs `work`, with a bar on stderr if that is a terminal, or with lines for a parent that asks.
pub fn with_progress<T>(is_wanted: bool, progress: &Progress, work: impl FnOnce() -> T) -> T {
    let mark = std::env::var(PROGRESS_VARIABLE).ok();
    if !is_wanted || !io::stderr().is_terminal() && mark.is_none() {
        return work();
    }
    let (running, ended) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let style = ProgressStyle::with_template(
                "{msg:9} {wide_bar} {human_pos}/{human_len} files, {elapsed}",
            );
            let bar = ProgressBar::new(0)
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
            loop {
                let (done, total) = progress.get();
                // The bar draws nothing off a terminal. If the parent has gone, the work goes on.
                if let Some(mark) = &mark {
                    let _ = io::stderr().write_all(format!("{mark} {done} {total}\n").as_bytes());
                }
                bar.set_length(total as u64);
                bar.set_position(done as u64);
                bar.set_message(if total == 0 {
                    "Finding"
                } else if done < total {
                    "Indexing"
                } else {
                    "Writing"
                });
                if ended.recv_timeout(Duration::from_millis(100)) != Err(RecvTimeoutError::Timeout)
                {
                    return bar.finish_and_clear();
                }
            }
        });
        let _running = running;
        work()
    })
}
