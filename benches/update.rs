//! `update FILE TREE...` times how soon an edit of FILE is in the index.
//!
//! Each tree is copied into a scratch git repository and given a copy of FILE, so the same edits
//! are timed in projects of different sizes.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::measure::{cppidx, percentile, run};
use crate::project::Indexed;

const ROUNDS: usize = 41;
const EDITED: &str = "edited.cc";
/// Lets the watcher finish with one save before the next.
const PAUSE: Duration = Duration::from_millis(30);

pub fn bench(file: &Path, trees: &[PathBuf]) -> Result<()> {
    let text = fs::read_to_string(file)?;
    let scratch = tempfile::tempdir()?;
    let prepare = |(number, tree): (usize, &PathBuf)| {
        Copy::new(tree, scratch.path().join(number.to_string()), &text)
    };
    let copies = trees.iter().enumerate().map(prepare).collect::<Result<Vec<_>>>()?;

    // In turn, so that a busy moment falls on every tree alike.
    let mut times = vec![Vec::new(); copies.len()];
    for round in 0..ROUNDS {
        for (copy, times) in copies.iter().zip(&mut times) {
            copy.save(EDITED, &format!("int changed{round}();"))?;
            times.push(
                run(cppidx().args(["update", "--changed-file", EDITED]).current_dir(&copy.root))?.0,
            );
        }
    }
    println!(
        "{}: {} lines; milliseconds over {ROUNDS} edits",
        file.display(),
        text.lines().count()
    );
    let mut first = None;
    for ((tree, copy), times) in trees.iter().zip(&copies).zip(times) {
        println!(
            "{:44}{:>8}{:>8}",
            tree.file_name().unwrap_or_default().display(),
            "median",
            "95%"
        );
        let median = report("update --changed-file, whole process", times);
        println!(
            "  {:42}{:>8.2}",
            "ratio to the first tree",
            median.div_duration_f64(*first.get_or_insert(median))
        );
        let mut watcher =
            cppidx().arg("watch").current_dir(&copy.root).stderr(Stdio::null()).spawn()?;
        let timed = copy.time_watcher();
        watcher.kill()?;
        watcher.wait()?;
        timed?;
    }
    Ok(())
}

fn report(label: &str, times: Vec<Duration>) -> Duration {
    let [median, slow] = [0.5, 0.95].map(|share| percentile(times.clone(), share));
    println!("  {label:42}{:>8.2}{:>8.2}", median.as_secs_f64() * 1e3, slow.as_secs_f64() * 1e3);
    median
}

struct Copy<'a> {
    root: PathBuf,
    text: &'a str,
}

impl<'a> Copy<'a> {
    fn new(tree: &Path, root: PathBuf, text: &'a str) -> Result<Self> {
        Indexed::new(tree)?.copy_sources(&root, 1)?;
        let copy = Self { root, text };
        copy.save(EDITED, "")?;
        run(Command::new("git").arg("init").current_dir(&copy.root))?;
        run(cppidx().arg("build").current_dir(&copy.root))?;
        Ok(copy)
    }

    fn save(&self, name: &str, added: &str) -> Result<()> {
        Ok(fs::write(self.root.join(name), format!("{}\n{added}\n", self.text))?)
    }

    fn time_watcher(&self) -> Result<()> {
        self.watched_save(EDITED, "int warm();")?;
        let (mut visible, mut parses) = (Vec::new(), [const { Vec::new() }; 3]);
        for round in 0..ROUNDS {
            let saves = [
                (format!("unseen{round}.cc"), String::new()),
                (EDITED.into(), format!("int added{round}() {{}}")),
                (EDITED.into(), format!("int added{round}() {{ return 1; }}")),
            ];
            for ((name, added), parses) in saves.iter().zip(&mut parses) {
                let (waited, parsed) = self.watched_save(name, added)?;
                visible.push(waited);
                parses.push(parsed);
            }
        }
        report("from save to the watcher's commit", visible);
        let labels = [
            "text to facts, no old tree",
            "text to facts, a declaration edited",
            "text to facts, a body edited",
        ];
        labels.into_iter().zip(parses).for_each(|(label, times)| _ = report(label, times));
        Ok(())
    }

    /// Asks nothing, since a question would skip the debounce. Returns the wait and the parse time.
    fn watched_save(&self, name: &str, added: &str) -> Result<(Duration, Duration)> {
        let summary_file = self.root.join(".mcp-cpp-project-indexer/.watch_update_summary.json");
        std::thread::sleep(PAUSE);
        let _ = fs::remove_file(&summary_file);
        self.save(name, added)?;
        let start = Instant::now();
        loop {
            if let Ok(bytes) = fs::read(&summary_file) {
                let (waited, summary) = (start.elapsed(), serde_json::from_slice::<Value>(&bytes)?);
                let mut timings = summary["incrementalAggregationTimings"]
                    .as_array()
                    .context("the summary has no timings")?
                    .iter();
                if let Some(seconds) = timings
                    .find(|timing| timing["phase"] == "parse")
                    .and_then(|timing| timing["seconds"].as_f64())
                {
                    return Ok((waited, Duration::from_secs_f64(seconds)));
                }
            }
            ensure!(
                start.elapsed() < Duration::from_secs(120),
                "the watcher did not commit the save"
            );
            std::thread::sleep(Duration::from_micros(500));
        }
    }
}
