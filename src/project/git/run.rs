//! Starts git so that it writes nothing, reaches no network and runs no other program.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use super::failure;
use crate::base::cancel;

const LONGEST_OUTPUT: u64 = 256 << 20;
/// Clients commonly give up on a call after 60 s.
const PATIENCE: Duration = Duration::from_secs(50);
/// Once a server's input has ended. Clients allow it about 2 s to exit.
const LAST_PATIENCE: Duration = Duration::from_secs(1);
/// How often a call that waits for git looks whether it was cancelled.
const GLANCE: Duration = Duration::from_millis(10);
const EMPTY_VARIABLE: &str = "CPPIDX_NOTHING";

/// Hooks inherit these from git, and they would point every command at the hook's repository.
const INHERITED_VARIABLES: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
    "GIT_CONFIG",
];

#[derive(Clone)]
pub struct Git {
    folder: PathBuf,
    may_give_up: bool,
    /// Those that are set to nothing.
    blanked_keys: Vec<String>,
}

impl Git {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), may_give_up: true, blanked_keys: Vec::new() }
    }

    /// For discovery, which would rather wait than miss files. It is not cancelled either.
    pub fn without_deadline(self) -> Self {
        Self { may_give_up: false, ..self }
    }

    /// For a command that reads files in the work tree, which git would pass through their filters.
    pub fn without_filters(&self) -> Result<Self> {
        let listing = self.bytes(&["config", "-z", "--name-only", "--list"])?;
        let mut blanked_keys = Vec::new();
        for key in listing.split(|&byte| byte == 0).filter(|key| key.starts_with(b"filter.")) {
            let key =
                str::from_utf8(key).ok().context("a git filter's name is not valid Unicode")?;
            blanked_keys.push(key.into());
        }
        Ok(Self { blanked_keys, ..self.clone() })
    }

    pub fn text(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(arguments)?).into_owned())
    }

    pub fn bytes(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        if self.may_give_up {
            cancel::check()?;
        }
        let (name, mut command) = (arguments[0], self.command(arguments));
        let mut child = command.spawn().context("cannot start git")?;
        let (stdout, stderr) = child.stdout.take().zip(child.stderr.take()).context("no pipe")?;
        let (sender, receiver) = channel();
        std::thread::spawn(move || sender.send(read_up_to(stdout, LONGEST_OUTPUT + 1)));
        let complaint = std::thread::spawn(move || read_up_to(stderr, LONGEST_OUTPUT));
        let output = self.await_output(name, &receiver).inspect_err(|_| stop(&mut child));
        let (status, output) = (child.wait()?, output?);
        if !status.success() {
            let complaint = complaint.join().ok().and_then(Result::ok).unwrap_or_default();
            bail!(failure::explain(name, status, &String::from_utf8_lossy(&complaint)));
        }
        Ok(output)
    }

    fn await_output(
        &self,
        name: &str,
        output: &Receiver<std::io::Result<Vec<u8>>>,
    ) -> Result<Vec<u8>> {
        let start = Instant::now();
        let bytes = loop {
            match output.recv_timeout(GLANCE) {
                Err(RecvTimeoutError::Timeout) if self.may_give_up => {
                    cancel::check()?;
                    ensure!(start.elapsed() < PATIENCE, "git {name} took over {PATIENCE:?}");
                    ensure!(
                        start.elapsed() < LAST_PATIENCE || !cancel::has_input_ended(),
                        "git {name} was stopped at the end of input; keep stdin open until the reply"
                    );
                }
                Err(RecvTimeoutError::Timeout) => {}
                received => break received??,
            }
        };
        ensure!(
            bytes.len() as u64 <= LONGEST_OUTPUT,
            "git {name} gave more than the limit of 256 MiB"
        );
        Ok(bytes)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        for setting in ["core.fsmonitor=false", "core.hooksPath=/dev/null"] {
            command.args(["-c", setting]);
        }
        for key in &self.blanked_keys {
            if key.contains('=') {
                // `-c` would split the key there. This way needs git 2.31.
                command.arg(format!("--config-env={key}={EMPTY_VARIABLE}")).env(EMPTY_VARIABLE, "");
            } else {
                command.args(["-c", &format!("{key}=")]);
            }
        }
        command.args(["--no-pager", "--literal-pathspecs", "-C"]).arg(&self.folder).args(arguments);
        command.envs([
            ("GIT_OPTIONAL_LOCKS", "0"),
            ("GIT_NO_LAZY_FETCH", "1"),
            ("GIT_ALLOW_PROTOCOL", "none"),
            ("GIT_TERMINAL_PROMPT", "0"),
            // Its complaints are read.
            ("LC_ALL", "C"),
        ]);
        for name in INHERITED_VARIABLES {
            command.env_remove(name);
        }
        // In a terminal it stays in our group, so that Ctrl+C reaches it.
        #[cfg(unix)]
        if cancel::is_in_call() {
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
        }
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }
}

fn read_up_to(pipe: impl Read, most: u64) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.take(most).read_to_end(&mut bytes).map(|_| bytes)
}

/// `git` may be a script, so what it has started goes with it.
fn stop(child: &mut Child) {
    #[cfg(unix)]
    if cancel::is_in_call() {
        // SAFETY: it only sends a signal, to the group of a child that has not been waited for.
        unsafe { libc::killpg(child.id() as libc::pid_t, libc::SIGKILL) };
    }
    // It may have ended by itself.
    let _ = child.kill();
}
