//! `callers TREE` times "who calls this?" as a new server's first question.
//!
//! It samples the functions whose name between 2 and 100 files mention.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::json;

use crate::measure::{HEADING, print_spread};
use crate::project::Indexed;

const SAMPLES: usize = 600;
const BANDS: [(u64, u64); 4] = [(2, 10), (11, 25), (26, 50), (51, 100)];

pub fn bench(tree: &Path) -> Result<()> {
    let indexed = Indexed::new(tree)?;
    let mut functions = indexed.sample(SAMPLES)?;
    functions.retain(|symbol| matches!(&*symbol.r#type, "function" | "method"));

    // It owns the watcher, so the timed servers do not check the whole tree first.
    let _owner = indexed.serve_watching("classic")?;
    let mut times = BANDS.map(|_| Vec::new());
    for function in &functions {
        let mut server = indexed.serve("classic")?;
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
    println!("{HEADING}");
    for ((fewest, most), times) in BANDS.iter().zip(&times).filter(|(_, times)| !times.is_empty()) {
        print_spread(&format!("{fewest} to {most} files"), times);
    }
    print_spread("all", &times.concat());
    Ok(())
}
