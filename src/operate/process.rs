//! What the system says of a process.

use serde::{Deserialize, Serialize};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, Signal, System};

#[derive(Default, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Process {
    pub pid: u32,
    pub rss_bytes: Option<u64>,
    pub vms_bytes: Option<u64>,
    pub threads: Option<usize>,
    /// In seconds since 1970.
    pub create_time: Option<f64>,
    cpu_user_seconds: Option<f64>,
    cpu_system_seconds: Option<f64>,
    pub cpu_time_seconds: Option<f64>,
    pub cpu_time_text: String,
    pub cpu_cores_average: Option<f64>,
    pub cpu_percent_machine: Option<f64>,
    pub cpu_text: String,
}

fn with_process<T>(pid: u32, look: impl FnOnce(&sysinfo::Process) -> T) -> Option<T> {
    let (mut system, pid) = (System::new().ok()?, Pid::from_u32(pid));
    let wanted = ProcessRefreshKind::nothing().with_memory().with_cpu().with_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, wanted);
    system.process(pid).map(look)
}

/// Of its CPU time, the share outside the kernel. Only Linux tells this way.
fn user_share(pid: u32) -> Option<f64> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let mut ticks = stat.rsplit_once(") ")?.1.split(' ').skip(11).flat_map(str::parse::<f64>);
    let (user, system) = ticks.next().zip(ticks.next())?;
    Some(user / (user + system).max(1.0))
}

impl Process {
    pub fn of(pid: u32) -> Self {
        let measured = with_process(pid, |process| {
            let seconds = process.accumulated_cpu_time() as f64 / 1e3;
            let cores = seconds / process.run_time().max(1) as f64;
            let percent =
                cores * 100.0 / std::thread::available_parallelism().map_or(1, usize::from) as f64;
            let share = user_share(pid);
            Self {
                pid,
                cpu_user_seconds: share.map(|share| seconds * share),
                cpu_system_seconds: share.map(|share| seconds * (1.0 - share)),
                rss_bytes: Some(process.memory()),
                vms_bytes: Some(process.virtual_memory()),
                threads: process.tasks().map(|others| others.len() + 1),
                create_time: Some(process.start_time() as f64),
                cpu_time_seconds: Some(seconds),
                cpu_time_text: format!("{seconds:.1}s"),
                cpu_cores_average: Some(cores),
                cpu_percent_machine: Some(percent),
                cpu_text: format!("{cores:.2}c / {percent:.1}%"),
            }
        });
        measured.unwrap_or_else(|| Self {
            pid,
            cpu_time_text: "-".into(),
            cpu_text: "-".into(),
            ..Self::default()
        })
    }

    pub fn uptime_seconds(&self) -> Option<u64> {
        Some(
            std::time::UNIX_EPOCH
                .elapsed()
                .ok()?
                .as_secs()
                .saturating_sub(self.create_time? as u64),
        )
    }

    /// Returns false where the system has no way to ask.
    pub(super) fn ask_to_end(pid: u32) -> bool {
        with_process(pid, |process| process.kill_with(Signal::Term)).flatten().unwrap_or(false)
    }
}
