//! What an operator sees and steers, from the management API or the terminal: jobs, the watcher, logs and status.

mod job;
mod log;
mod process;
mod runner;
pub mod status;
mod watcher;

pub use job::Job;
pub use log::{Event, Log};
pub use process::Process;
pub use runner::{PROGRESS_VARIABLE, Runner, RunnerState, Stream};
pub use watcher::Watcher;

/// A server takes its token from this variable, which other users cannot see as they can a flag.
pub const TOKEN_VARIABLE: &str = "MCP_CPP_MANAGEMENT_TOKEN";

/// Local time, to the second.
pub fn now() -> String {
    local_time(std::time::SystemTime::now())
}

fn local_time(time: std::time::SystemTime) -> String {
    let stamp = jiff::Timestamp::try_from(time).unwrap_or_default();
    stamp
        .to_zoned_datetime(jiff::tz::TimeZone::system())
        .strftime("%Y-%m-%dT%H:%M:%S%:z")
        .to_string()
}
