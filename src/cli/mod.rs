//! Arguments and terminals. No other module sees clap's types or prints a result.

mod build;
mod classify;
mod client_config;
mod corpus;
mod export;
mod file;
mod flags;
mod grep_habits;
mod hook;
mod http;
mod location;
mod modules;
mod output;
mod program;
mod query_folder;
mod question;
mod report;
mod serve;
mod setup;
mod tui;
mod update;

use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};

use crate::base::notice::flush_notices;
use crate::base::notice::notice;

/// Find and read exact C++ source ranges, with no build and no compiler.
#[derive(Parser)]
#[command(name = "cppidx", version, args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Question(question::Question),
    /// Add the server to a coding agent's configuration
    Setup(setup::Setup),
    /// Index a project from scratch
    Build(build::Build),
    /// Index again what has changed
    Update(update::Update),
    /// Keep the index current until interrupted
    Watch(serve::Watch),
    /// Serve the index over MCP, on stdio or HTTP
    Serve(Box<serve::Serve>),
    /// Build, watch and serve from one screen
    Tui(tui::Tui),
    /// Update the files that a coding agent's post-edit JSON on stdin names
    Hook(hook::Hook),
    /// Show the size of the index
    Summary(report::SummaryCommand),
    /// List what could not be parsed, or what was skipped
    Diagnostics(report::Diagnostics),
    /// Write the modules, their imports and their importers as JSON
    ModuleMap(modules::ModuleMapCommand),
    /// Print the tree of module names, or of one module's imports
    ModuleTree(modules::ModuleTreeCommand),
    /// Print an MCP client's configuration for this project
    ClientConfig(client_config::ClientConfig),
    /// Write all symbols, data or calls as JSON Lines
    Export(export::ExportCommand),
    /// Write the facts of one file as JSON
    File(file::File),
    /// Show how one file is pre-scanned, parsed and captured
    Inspect(file::Inspect),
    /// Say which symbol the name at a place stands for, and how certainly
    Classify(classify::Classify),
    /// Compare the facts of each file in a folder with its snapshot
    Corpus(corpus::Corpus),
    /// Print the completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the `cppidx` command with this process's arguments.
pub fn run() -> ExitCode {
    let command = match Cli::try_parse() {
        Ok(cli) => cli.command,
        Err(error) => return refuse_usage(&error),
    };
    let result = match command {
        Command::Question(question) => match question.run() {
            // As grep does.
            Ok(false) => return ExitCode::FAILURE,
            result => result.map(drop),
        },
        Command::Setup(setup) => setup.run(),
        Command::Completions { shell } => output::file("-".as_ref(), |output| {
            // It would panic on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "cppidx", &mut script);
            Ok(output.write_all(&script)?)
        }),
        Command::Build(build) => build.run(),
        Command::Update(update) => update.run(),
        Command::Watch(watch) => watch.run(),
        Command::Serve(serve) => serve.run(),
        Command::Tui(tui) => tui.run(),
        Command::Hook(hook) => hook.run(),
        Command::Summary(summary) => summary.run(),
        Command::Diagnostics(diagnostics) => diagnostics.run(),
        Command::ModuleMap(map) => map.run(),
        Command::ModuleTree(tree) => tree.run(),
        Command::ClientConfig(config) => config.run(),
        Command::Export(export) => export.run(),
        Command::File(file) => file.run(),
        Command::Inspect(inspect) => inspect.run(),
        Command::Classify(classify) => classify.run(),
        Command::Corpus(corpus) => corpus.run(),
    };
    let status = match result {
        Err(error) if !is_closed_pipe(&error) => {
            notice(format!("{error:#}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    };
    flush_notices();
    status
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .root_cause()
        .downcast_ref::<std::io::Error>()
        .is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe)
}

/// Says in one line what is wrong and where to look.
fn refuse_usage(error: &clap::Error) -> ExitCode {
    if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        let _ = error.print();
        return ExitCode::from(error.exit_code() as u8);
    }
    let subcommand = std::env::args_os()
        .nth(1)
        .and_then(|name| name.into_string().ok())
        .filter(|name| Command::has_subcommand(name));
    let text = error.to_string();
    let said = text
        .lines()
        .take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"))
        .map(str::trim);
    let said =
        said.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ").replace(" tip: ", "; ");
    let help = ["cppidx", subcommand.as_deref().unwrap_or_default(), "--help"]
        .join(" ")
        .replace("  ", " ");
    notice(format!("{}; see `{help}`", said.trim_start_matches("error: ")));
    // An agent would feed the hook's failure to its model.
    if subcommand.as_deref() == Some("hook") { ExitCode::SUCCESS } else { ExitCode::from(2) }
}
