//! Times commands.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

pub fn cppidx() -> Command {
    Command::new(env!("CARGO_BIN_EXE_cppidx"))
}

/// The wall time of a command, and its peak memory in bytes where the system tells.
pub fn run(command: &mut Command) -> Result<(Duration, u64)> {
    let start = Instant::now();
    let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    let (is_success, peak) =
        wait(child.with_context(|| format!("cannot start {:?}", command.get_program()))?)?;
    ensure!(is_success, "{command:?} failed");
    Ok((start.elapsed(), peak))
}

#[cfg(unix)]
fn wait(child: std::process::Child) -> Result<(bool, u64)> {
    let mut status = 0;
    // SAFETY: zeros are a valid `rusage`, and the child has not been waited for yet.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        ensure!(
            libc::wait4(child.id() as i32, &mut status, 0, &mut usage) > 0,
            "cannot wait for the command"
        );
        usage
    };
    Ok((status == 0, usage.ru_maxrss as u64 * if cfg!(target_os = "macos") { 1 } else { 1024 }))
}

#[cfg(not(unix))]
fn wait(mut child: std::process::Child) -> Result<(bool, u64)> {
    Ok((child.wait()?.success(), 0))
}

/// `share` is 0.5 for the median.
pub fn percentile(mut times: Vec<Duration>, share: f64) -> Duration {
    times.sort();
    times[((times.len() - 1) as f64 * share).round() as usize]
}
