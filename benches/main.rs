//! The benchmarks behind `docs/figures.md`. Each module says what it measures.

mod build;
mod callers;
mod clients;
#[cfg(target_os = "linux")]
mod limits;
mod lookups;
mod measure;
mod modules;
mod project;
mod questions;
mod scale;
mod search;
mod text;
mod totals;
mod update;
mod whole;
mod work_tree;
mod worst;

use std::path::PathBuf;

use clap::{Parser, Subcommand};

#[derive(Parser)]
#[command(bin_name = "cargo bench --")]
struct Arguments {
    #[command(subcommand)]
    benchmark: Benchmark,
    /// Cargo adds it.
    #[arg(long, global = true, hide = true)]
    bench: bool,
}

#[derive(Subcommand)]
enum Benchmark {
    /// A full build, against Universal Ctags
    Build { tree: PathBuf },
    /// From an edit of FILE to the index
    Update { file: PathBuf, trees: Vec<PathBuf> },
    /// The first answer in a new git work tree, against a full build
    WorkTree { tree: PathBuf },
    /// A server's start, its idle memory, and searches by name
    Lookups { tree: PathBuf },
    /// Text search against rg, and an update with nothing to do against find
    Text { tree: PathBuf },
    /// Rare substrings and questions in plain words, against rg
    Search { tree: PathBuf },
    /// Every tool with its worst arguments
    Worst { tree: PathBuf },
    /// Each limit from both sides, and files of 64 MiB, under a cap on memory and time
    #[cfg(target_os = "linux")]
    Limits,
    /// Builds of ever more of TREE, and of ever longer files
    Scale { file: PathBuf, tree: PathBuf },
    /// Callers, with nothing cached
    Callers { tree: PathBuf },
    /// All uses of a name and whole hierarchies, against rg
    Whole { tree: PathBuf },
    /// The totals of occurrences for 500 names, against rg
    Totals { tree: PathBuf },
    /// The module tools, on a generated project
    Modules,
    /// Many HTTP clients during a rebuild
    Clients { tree: PathBuf },
    /// Calls and bytes, against rg and sed
    Questions { leveldb: PathBuf, godot: PathBuf, infinity: PathBuf },
}

fn main() -> anyhow::Result<()> {
    match Arguments::parse().benchmark {
        Benchmark::Build { tree } => build::bench(&tree),
        Benchmark::Update { file, trees } => update::bench(&file, &trees),
        Benchmark::WorkTree { tree } => work_tree::bench(&tree),
        Benchmark::Lookups { tree } => lookups::bench(&tree),
        Benchmark::Text { tree } => text::bench(&tree),
        Benchmark::Search { tree } => search::bench(&tree),
        Benchmark::Worst { tree } => worst::bench(&tree),
        #[cfg(target_os = "linux")]
        Benchmark::Limits => limits::bench(),
        Benchmark::Scale { file, tree } => scale::bench(&file, &tree),
        Benchmark::Callers { tree } => callers::bench(&tree),
        Benchmark::Whole { tree } => whole::bench(&tree),
        Benchmark::Totals { tree } => totals::bench(&tree),
        Benchmark::Modules => modules::bench(),
        Benchmark::Clients { tree } => clients::bench(&tree),
        Benchmark::Questions { leveldb, godot, infinity } => {
            questions::bench(&[leveldb, godot, infinity])
        }
    }
}
