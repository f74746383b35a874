//! Times commands.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

/// `CPPIDX` names another build to measure.
pub fn cppidx() -> Command {
    Command::new(std::env::var_os("CPPIDX").unwrap_or(env!("CARGO_BIN_EXE_cppidx").into()))
}

/// The wall time of a command, and its peak memory in bytes where the system tells.
pub fn run(command: &mut Command) -> Result<(Duration, u64)> {
    // On Linux a child's peak starts at its parent's, which this lowers to the present size.
    let _ = std::fs::write("/proc/self/clear_refs", "5");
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

pub fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<Duration> {
    let start = Instant::now();
    work().map(|_| start.elapsed())
}

/// A row under [`HEADING`], in milliseconds.
pub fn print_spread(label: &str, times: &[Duration]) {
    let [median, slow, slowest] =
        [0.5, 0.95, 1.0].map(|share| percentile(times.into(), share).as_secs_f64() * 1e3);
    println!("{label:40}{:>8}{median:>9.2}{slow:>9.2}{slowest:>9.2}", times.len());
}

pub const HEADING: &str =
    "milliseconds                             samples   median      95%  slowest";
