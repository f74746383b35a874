//! `callers TREE` times "who calls this?" as a new server's first question.
//!
//! It samples the functions whose name between 2 and 50 files mention.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::json;

use crate::measure::percentile;
use crate::project::Indexed;

const SAMPLES: usize = 1500;
const BANDS: [(u64, u64); 3] = [(2, 10), (11, 25), (26, 50)];

pub fn bench(tree: &Path) -> Result<()> {
    let indexed = Indexed::new(tree)?;
    let functions =
        indexed.sample(SAMPLES, |symbol| matches!(&*symbol.r#type, "function" | "method"))?;

    // It owns the watcher, so the timed servers do not check the whole tree first.
    let mut owner = indexed.serve()?;
    owner.call("get_project_summary", json!({}))?;
    let mut times = BANDS.map(|_| Vec::new());
    for function in &functions {
        let mut server = indexed.serve()?;
        server.call("get_project_summary", json!({}))?;
        let start = Instant::now();
        let reply = server.call("get_call_xrefs_to", json!({"symbolId": function.symbol_id}))?;
        let (time, files) = (
            start.elapsed(),
            reply["search"]["candidateFiles"].as_u64().context("no count of files")?,
        );
        if let Some(band) =
            BANDS.iter().position(|(fewest, most)| (fewest..=most).contains(&&files))
        {
            times[band].push(time);
        }
    }
    println!("{:>10}{:>10}{:>10}{:>10}{:>10}", "files", "samples", "median", "95%", "slowest");
    for ((fewest, most), times) in BANDS.iter().zip(times).filter(|(_, times)| !times.is_empty()) {
        let [median, slow, slowest] = [0.5, 0.95, 1.0]
            .map(|share| percentile(times.clone(), share))
            .map(|time: Duration| time.as_millis());
        println!(
            "{:>10}{:>10}{median:>7} ms{slow:>7} ms{slowest:>7} ms",
            format!("{fewest}-{most}"),
            times.len()
        );
    }
    Ok(())
}
