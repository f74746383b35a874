//! Runs one command of this program at a time, as a child, so that it can be stopped at any moment.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Serialize;

use super::{Log, Process, now};
use crate::base::mutex::locked;

/// A command that finds this set starts each line of progress with its value.
pub const PROGRESS_VARIABLE: &str = "CPPIDX_PROGRESS_MARK";
const PROGRESS_MARK: &str = "\u{1}progress";
const TIME_TO_END: Duration = Duration::from_secs(5);
const LONGEST_LINE: usize = 2000;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stream {
    Stdout,
    System,
}

#[derive(Serialize)]
pub struct Line {
    pub stream: Stream,
    pub message: String,
}

#[derive(Default, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RunnerState {
    pub running: bool,
    pub pid: Option<u32>,
    pub last_command: Option<String>,
    pub last_exit_code: Option<i32>,
    started_at: Option<String>,
    finished_at: Option<String>,
    /// Files done, and files in all.
    pub progress: Option<(u64, u64)>,
}

#[derive(Default)]
pub struct Runner {
    pub log: Log<Line>,
    current: Mutex<(RunnerState, Option<Child>)>,
    ended: Condvar,
}

fn this_program() -> std::io::Result<Command> {
    let path = std::env::current_exe()?;
    // After an upgrade the path is gone, but Linux still has the program that is running.
    let is_replaced = cfg!(target_os = "linux") && !path.exists();
    Ok(Command::new(if is_replaced { "/proc/self/exe".into() } else { path }))
}

impl Runner {
    pub fn state(&self) -> RunnerState {
        locked(&self.current).0.clone()
    }

    pub fn say(&self, message: impl Into<String>) {
        self.log.push(Line { stream: Stream::System, message: message.into() });
    }

    /// Returns false if another is running. Secrets belong in `variables`, which are not logged.
    pub fn start(
        self: &Arc<Self>,
        arguments: &[String],
        variables: &[(&str, &str)],
    ) -> Result<bool> {
        let mut current = locked(&self.current);
        if current.0.running {
            return Ok(false);
        }
        let (output, writer) = std::io::pipe()?;
        let child = this_program()?
            .args(arguments)
            .envs(variables.iter().copied())
            .env(PROGRESS_VARIABLE, PROGRESS_MARK)
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .spawn()
            .context("cannot start another cppidx")?;
        let command = format!("cppidx {}", arguments.join(" "));
        self.say(format!("> {command}"));
        let state = RunnerState {
            running: true,
            pid: Some(child.id()),
            last_command: Some(command),
            started_at: Some(now()),
            ..RunnerState::default()
        };
        *current = (state, Some(child));
        let runner = self.clone();
        std::thread::spawn(move || {
            BufReader::new(output)
                .split(b'\n')
                .map_while(Result::ok)
                .for_each(|line| runner.hear(&line));
            runner.finish();
        });
        Ok(true)
    }

    fn hear(&self, line: &[u8]) {
        let line = String::from_utf8_lossy(&line[..line.len().min(LONGEST_LINE)]);
        let Some(counts) = line.strip_prefix(PROGRESS_MARK) else {
            return self.log.push(Line { stream: Stream::Stdout, message: line.trim_end().into() });
        };
        let mut numbers = counts.split_whitespace().flat_map(str::parse);
        locked(&self.current).0.progress = numbers.next().zip(numbers.next());
    }

    fn finish(&self) {
        let (state, child) = &mut *locked(&self.current);
        // A process that a signal ended has no code.
        let code = child.take().and_then(|mut child| child.wait().ok()?.code()).unwrap_or(-1);
        self.say(format!("Process exited with code {code}."));
        (state.running, state.pid, state.progress) = (false, None, None);
        (state.last_exit_code, state.finished_at) = (Some(code), Some(now()));
        self.ended.notify_all();
    }

    /// Returns once it has ended. With `asks_first`, it has five seconds to end by itself.
    pub fn stop(&self, asks_first: bool) {
        let mut current = locked(&self.current);
        let Some(pid) = current.0.pid else { return };
        let is_running = |current: &mut (RunnerState, Option<Child>)| current.0.pid == Some(pid);
        self.say("Stopping the command.");
        for is_forced in [!(asks_first && Process::ask_to_end(pid)), true] {
            if let Some(child) = current.1.as_mut().filter(|child| is_forced && child.id() == pid) {
                // It fails only if the child has just ended.
                let _ = child.kill();
            }
            let waited = self.ended.wait_timeout_while(current, TIME_TO_END, is_running);
            current = waited.unwrap_or_else(std::sync::PoisonError::into_inner).0;
        }
    }
}
