//! The benchmarks behind `docs/figures.md`. Each module says what it measures.

mod build;
mod callers;
mod clients;
mod measure;
mod modules;
mod project;
mod questions;
mod update;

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
    /// Callers, with nothing cached
    Callers { tree: PathBuf },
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
        Benchmark::Callers { tree } => callers::bench(&tree),
        Benchmark::Modules => modules::bench(),
        Benchmark::Clients { tree } => clients::bench(&tree),
        Benchmark::Questions { leveldb, godot, infinity } => {
            questions::bench(&[leveldb, godot, infinity])
        }
    }
}
