//! Reads the flags of one compiler command, as gcc, clang and MSVC spell them.

use std::path::Path;

use super::BuildFlags;
use crate::project::RelativePath;

/// A reserved name, whose value no condition can tell.
const UNKNOWN: &str = "__version";
/// Response files may name others.
const DEEPEST: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Switch {
    QuotePath,
    Path,
    SystemPath,
    Forced,
    Define,
    Undefine,
}

/// Each takes a value, in the same argument or the next. The longer of two that begin alike comes first.
const SWITCHES: &[(&str, Switch)] = &[
    ("-include-directory", Switch::Path),
    ("-include", Switch::Forced),
    ("include", Switch::Forced),
    ("imacros", Switch::Forced),
    ("FI", Switch::Forced),
    ("iquote", Switch::QuotePath),
    ("isystem", Switch::SystemPath),
    ("idirafter", Switch::SystemPath),
    ("imsvc", Switch::SystemPath),
    ("external:I", Switch::SystemPath),
    ("I", Switch::Path),
    ("-define-macro", Switch::Define),
    ("D", Switch::Define),
    ("U", Switch::Undefine),
];

/// How a command's paths are found.
pub trait Places {
    fn inside(&self, path: &str) -> Option<RelativePath>;
    /// The text of a response file, if that lies in the project.
    fn response(&self, path: &str) -> Option<String>;
    fn has_file(&self, path: &RelativePath) -> bool;
}

/// Splits at spaces outside quotes. Windows paths are full of backslashes, so one escapes only a quote, a bracket, or a space in a word without others.
pub fn words(command: &str) -> Vec<String> {
    let (mut all, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut letters = command.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            '\\' if let Some(next) = letters.next_if(|it| {
                matches!(it, '"' | '\'' | '(' | ')')
                    || *it == ' ' && !word.as_ref().is_some_and(|it| it.contains('\\'))
            }) =>
            {
                word.get_or_insert_default().push(next)
            }
            '"' | '\'' if quote.is_none_or(|open| open == letter) => {
                quote = quote.xor(Some(letter));
                word.get_or_insert_default();
            }
            _ if letter.is_whitespace() && quote.is_none() => all.extend(word.take()),
            _ => word.get_or_insert_default().push(letter),
        }
    }
    all.extend(word);
    all
}

pub fn flags_of(arguments: &[String], file: &RelativePath, places: &dyn Places) -> BuildFlags {
    let mut all = Vec::new();
    add_with_responses(&mut all, arguments, places, 0);
    let is_named = |word: &String, names: &[&str]| {
        let program = word.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
        Path::new(&program).file_stem().is_some_and(|stem| names.iter().any(|it| stem == *it))
    };
    // A launcher such as ccache may come first.
    let is_msvc = all.iter().take(2).any(|it| is_named(it, &["cl", "clang-cl"]))
        || all.iter().any(|it| it == "--driver-mode=cl");
    let (mut flags, mut paths) = (predefined(&all, is_msvc, file), Vec::new());
    let mut rest = all.iter().skip(1).map(String::as_str).filter(|it| *it != "-Xclang");
    while let Some(argument) = rest.next() {
        let Some(name) =
            argument.strip_prefix('-').or_else(|| argument.strip_prefix('/').filter(|_| is_msvc))
        else {
            continue;
        };
        let found = SWITCHES
            .iter()
            .find_map(|(spelling, option)| Some((name.strip_prefix(spelling)?, *option)));
        let Some((joined, option)) = found.filter(|_| name != "include-pch") else { continue };
        let value = if joined.is_empty() {
            rest.next().unwrap_or_default()
        } else {
            joined.strip_prefix('=').unwrap_or(joined)
        };
        match option {
            Switch::QuotePath | Switch::Path | Switch::SystemPath => {
                paths.extend(places.inside(value).map(|it| (option, it)))
            }
            Switch::Forced => {
                let is_path = value.starts_with(['/', '.']) || value.contains(':');
                let inside = places.inside(value).filter(|it| is_path || places.has_file(it));
                flags
                    .forced_includes
                    .push(inside.map_or_else(|| value.replace('\\', "/"), |it| it.to_string()));
            }
            Switch::Define if is_msvc && !value.contains('=') => {
                flags.define(&value.replacen('#', "=", 1))
            }
            Switch::Define => flags.define(value),
            Switch::Undefine => drop(flags.defines.insert(value.into(), None)),
        }
    }
    paths.sort_by_key(|it| it.0);
    flags.include_paths = paths.into_iter().map(|it| it.1).collect();
    flags
}

fn add_with_responses(
    all: &mut Vec<String>,
    arguments: &[String],
    places: &dyn Places,
    depth: usize,
) {
    for argument in arguments {
        match argument
            .strip_prefix('@')
            .filter(|_| depth < DEEPEST && all.len() < 1 << 16)
            .and_then(|it| places.response(it))
        {
            Some(text) => add_with_responses(all, &words(&text), places, depth + 1),
            None if let Some(list) = argument.strip_prefix("-Wp,") => {
                all.extend(list.split(',').map(str::to_owned))
            }
            None => all.push(argument.clone()),
        }
    }
}

/// The macros by which code most often tells compilers and systems apart, as far as the command shows them.
fn predefined(arguments: &[String], is_msvc: bool, file: &RelativePath) -> BuildFlags {
    let mut flags = BuildFlags::default();
    let is_target =
        |it: &&String| it.starts_with("--target") || it.contains("-pc-") || it.contains("-w64-");
    let says = |word: &str| {
        arguments
            .iter()
            .take(2)
            .chain(arguments.iter().filter(is_target))
            .any(|it| it.to_lowercase().contains(word))
    };
    let is_windows = is_msvc || says("mingw") || says("windows") || says(".exe");
    for (name, value, is_defined) in [
        ("_WIN32", "1", is_windows),
        ("_MSC_VER", UNKNOWN, is_msvc),
        ("__GNUC__", UNKNOWN, !is_msvc),
    ] {
        flags.defines.insert(name.into(), is_defined.then(|| (String::new(), value.into())));
    }
    let others: &[&str] =
        if is_windows { &["__linux__", "__APPLE__", "__unix__"] } else { &["_WIN64"] };
    flags.defines.extend(
        others
            .iter()
            .chain(file.name().ends_with(".c").then_some(&"__cplusplus"))
            .map(|it| (it.to_string(), None)),
    );
    flags
}
