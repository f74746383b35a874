//! How this program was installed, as the folders around it show.

use std::path::Path;

use serde_json::Value;

use super::{NAME, SHELL, on_path};

pub enum Installation {
    /// A runner has fetched it into a cache, which may be emptied at any time.
    Cached(Runner),
    /// In a Python environment or below `node_modules`, which a client's `PATH` need not hold.
    Enclosed,
    Plain,
}

pub struct Runner {
    program: &'static str,
    /// Those that fetch the same package again.
    arguments: Vec<String>,
}

impl Installation {
    /// `own` is the program's path, without links.
    pub fn of(own: &Path) -> Self {
        if let Some(folder) =
            own.ancestors().find(|it| it.parent().is_some_and(|it| it.ends_with("_npx")))
        {
            let packages =
                local_npm_packages(folder).into_iter().map(|it| format!("--package={it}"));
            let arguments = ["--yes".into()].into_iter().chain(packages).collect();
            return Self::Cached(Runner { program: "npx", arguments });
        }
        let Some(environment) = own.parent().and_then(python_environment) else {
            let is_npm = own.ancestors().any(|it| it.ends_with("node_modules"));
            return if is_npm { Self::Enclosed } else { Self::Plain };
        };
        let cache = environment.parent().unwrap_or(environment);
        let from = |flag: &str| local_wheel(environment).map(|url| format!("{flag}={url}"));
        if cache.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"archive-v")) {
            Self::Cached(Runner { program: "uvx", arguments: Vec::from_iter(from("--from")) })
        } else if cache.join("CACHEDIR.TAG").exists()
            && environment.join("pipx_metadata.json").exists()
        {
            let arguments = ["run".into()].into_iter().chain(from("--spec")).collect();
            Self::Cached(Runner { program: "pipx", arguments })
        } else {
            Self::Enclosed
        }
    }
}

impl Runner {
    pub fn command(self, is_pinned: bool) -> Vec<String> {
        let path =
            on_path(self.program, std::env::consts::EXE_SUFFIX).into_iter().find(|_| is_pinned);
        let program = path.map_or(self.program.into(), |it| it.to_string_lossy().into());
        let shell = SHELL.into_iter().filter(|_| cfg!(windows) && self.program == "npx");
        let start = shell.map(String::from).chain([program]);
        start.chain(self.arguments).chain([NAME.into()]).collect()
    }
}

/// Whether a folder is on the `PATH` only while a runner runs or an environment is active.
pub fn is_on_path_for_now(folder: &Path) -> bool {
    folder.ends_with("node_modules/.bin") || python_environment(folder).is_some()
}

fn python_environment(programs: &Path) -> Option<&Path> {
    programs.parent().filter(|it| it.join("pyvenv.cfg").exists())
}

fn read_json(path: &Path) -> Option<Value> {
    serde_json::from_slice(&std::fs::read(path).ok()?).ok()
}

/// The URL of the wheel, unless that came from an index.
fn local_wheel(environment: &Path) -> Option<String> {
    let record =
        format!("site-packages/{NAME}-{}.dist-info/direct_url.json", env!("CARGO_PKG_VERSION"));
    let by_version = environment.join("lib").read_dir().into_iter().flatten().flatten();
    let mut libraries = by_version.map(|it| it.path()).chain([environment.join("Lib")]);
    let record = libraries.find_map(|it| read_json(&it.join(&record)))?;
    record["url"].as_str().map(str::to_owned)
}

/// The packages in a folder of npx that came from files, and not from a registry.
fn local_npm_packages(folder: &Path) -> Vec<String> {
    let manifest = read_json(&folder.join("package.json")).unwrap_or_default();
    let sources = manifest["dependencies"].as_object().into_iter().flat_map(|it| it.values());
    let files = sources.filter_map(|it| it.as_str()?.strip_prefix("file:"));
    let paths = files.filter_map(|file| dunce::canonicalize(folder.join(file)).ok());
    paths.map(|path| path.to_string_lossy().into()).collect()
}
