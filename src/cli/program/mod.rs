//! How a client's settings name this program.

mod installation;

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use installation::{Installation, is_on_path_for_now};

/// For settings that other machines share.
pub const NAME: &str = "cppidx";
/// The programs through which a command may start it.
const RUNNERS: [&str; 4] = ["uvx", "pipx", "npx", SHELL[0]];
/// Starts a batch file, which is how npm installs a program on Windows.
const SHELL: [&str; 2] = ["cmd", "/c"];

/// The programs that a name could start in any terminal, in the order of the `PATH`.
fn on_path(name: &str, suffix: &str) -> Vec<PathBuf> {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let lasting = std::env::split_paths(&folders).filter(|it| !is_on_path_for_now(it));
    let files = lasting.map(|folder| folder.join([name, suffix].concat()));
    files.filter(|file| file.is_absolute() && file.is_file()).collect()
}

pub fn is_on_path() -> bool {
    !on_path(NAME, EXE_SUFFIX).is_empty() || is_batch_file_on_path()
}

fn is_batch_file_on_path() -> bool {
    cfg!(windows) && !on_path(NAME, ".cmd").is_empty()
}

/// Who reads the settings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// A client whose `PATH` is not known.
    Pinned,
    ThisMachine,
    Team,
}

/// The words that start this program, before its own arguments.
pub fn command(reach: Reach) -> Result<Vec<String>> {
    let own = dunce::canonicalize(std::env::current_exe()?)?;
    Ok(match Installation::of(&own) {
        _ if reach != Reach::Pinned && is_on_path() => {
            let shell = SHELL.into_iter().filter(|_| is_batch_file_on_path());
            shell.chain([NAME]).map(String::from).collect()
        }
        Installation::Cached(runner) => runner.command(reach == Reach::Pinned),
        Installation::Plain if reach == Reach::Team => vec![NAME.into()],
        Installation::Plain | Installation::Enclosed => vec![lasting_path()?],
    })
}

/// The same for a line that a shell runs, and which so needs no other.
pub fn command_in_shell(reach: Reach) -> Result<Vec<String>> {
    Ok(command(reach)?.into_iter().skip_while(|word| SHELL.contains(&word.as_str())).collect())
}

/// An absolute path with its links kept, since a package manager moves what they lead to at each upgrade.
fn lasting_path() -> Result<String> {
    let own = dunce::canonicalize(std::env::current_exe()?)?;
    let typed = std::env::args_os().next().and_then(|word| std::path::absolute(word).ok());
    let is_own = |path: &Path| dunce::canonicalize(path).is_ok_and(|real| real == own);
    let path =
        on_path(NAME, EXE_SUFFIX).into_iter().chain(typed).find(|path| is_own(path)).unwrap_or(own);
    path.into_os_string().into_string().ok().context("the path of cppidx is not valid Unicode")
}

/// Whether a command in some machine's settings, without cppidx's own arguments, starts it.
pub fn is_named_by(command: &str) -> bool {
    let is_run = command.strip_suffix(NAME).is_some_and(|runner| {
        runner.ends_with(' ') && runner.split([' ', '\'', '"']).any(is_runner)
    });
    is_run
        || stem(command) == NAME
        || lasting_path().is_ok_and(|own| Path::new(&own) == Path::new(command))
}

/// A command line as what starts the program, and the program's own arguments.
pub fn split(words: &[String]) -> (&[String], &[String]) {
    let is_run = words.first().is_some_and(|it| is_runner(it));
    let name = words.iter().position(|it| is_run && it == NAME).unwrap_or(0);
    words.split_at((name + 1).min(words.len()))
}

fn is_runner(program: &str) -> bool {
    RUNNERS.contains(&stem(program))
}

/// The path may be another system's.
fn stem(path: &str) -> &str {
    let file = path.rsplit(['/', '\\']).next().unwrap_or_default();
    file.strip_suffix(".exe").unwrap_or(file)
}
