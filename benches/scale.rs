//! `scale FILE TREE` shows how a build's time and memory grow: with a share of TREE, and with one
//! file made of copies of FILE. On Linux it also says how much of a build is serial.

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::measure::run;
use crate::project::Indexed;

pub fn bench(file: &Path, tree: &Path) -> Result<()> {
    println!(
        "{:24}{:>12}{:>10}{:>10}{:>12}",
        "", "source, MB", "seconds", "peak, MB", "MB a second"
    );
    let whole = Indexed::new(tree)?;
    for step in [10, 3, 1] {
        build(&format!("every {step} of the files"), |folder| whole.copy_sources(folder, step))?;
    }
    if cfg!(target_os = "linux") {
        serial_share(&whole)?;
    }
    let text = fs::read_to_string(file)?;
    for megabytes in [2, 6, 20, 60] {
        let copies = (0..megabytes * 1_000_000 / text.len())
            .map(|it| format!("namespace n{it} {{\n{text}\n}}\n"));
        build("one file", |folder| {
            Ok(fs::write(folder.join("long.cc"), copies.collect::<String>())?)
        })?;
    }
    Ok(())
}

fn build(label: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    fill(scratch.path())?;
    let indexed = Indexed { tree: scratch.path().into(), index: scratch.path().join(".index") };
    let (time, peak) = run(&mut indexed.command("build"))?;
    let (seconds, source) = (time.as_secs_f64(), indexed.read_sources()?.1 as f64 / 1e6);
    println!(
        "{label:24}{source:>12.0}{seconds:>10.2}{:>10}{:>12.1}",
        peak / 1_000_000,
        source / seconds
    );
    Ok(())
}

/// All that is serial runs on the main thread, so no number of cores makes a build quicker than that.
fn serial_share(indexed: &Indexed) -> Result<()> {
    const TICKS_A_SECOND: f64 = 100.0;
    let seconds = |path: String| -> Option<f64> {
        let stat = fs::read_to_string(path).ok()?;
        let user_and_system = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
        user_and_system.map(|ticks| Some(ticks.parse::<f64>().ok()? / TICKS_A_SECOND)).sum()
    };
    let mut child = indexed.command("build").stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let (id, mut main, mut all) = (child.id(), 0.0, 0.0);
    while child.try_wait()?.is_none() {
        std::thread::sleep(Duration::from_millis(100));
        main = seconds(format!("/proc/{id}/task/{id}/stat")).unwrap_or(main);
        all = seconds(format!("/proc/{id}/stat")).unwrap_or(all);
    }
    ensure!(child.wait()?.success(), "the build failed");
    println!(
        "the main thread takes {main:.1} of {all:.1} processor seconds; 16 cores would take {main:.0} to {:.0} s",
        main + (all - main) / 16.0
    );
    Ok(())
}
