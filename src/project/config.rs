//! The settings of a folder: the build's options, changed by each `indexer_config.json` above it.

use std::collections::BTreeSet;
use std::sync::Arc;

use encoding_rs::Encoding;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{BuildOptions, decode};
use crate::syntax::{Dialect, MacroRules};

pub const CONFIG_FILE: &str = "indexer_config.json";

const KEYS: &str = "extensions addExtensions removeExtensions excludeDirs addExcludeDirs removeExcludeDirs \
    ignoreMacros keepIdentifiers testMacros encoding includeExtensionlessHeaders useGitIgnore queries \
    macros includePaths defines compileCommands";

pub fn default_extensions() -> impl Iterator<Item = &'static str> {
    ".c .c++ .cc .ccm .cpp .cppm .cu .cuh .cxx .cxxm .h .h++ .hh .hpp .hxx .inl .ipp .ixx .mm .mpp .tcc .tpp".split(' ')
}

pub fn default_excluded_folders() -> impl Iterator<Item = &'static str> {
    ".git .mcp-cpp-project-indexer .vs .vscode Debug MinSizeRel RelWithDebInfo Release __pycache__ \
     arm64 bin build node_modules obj out x64 x86"
        .split(' ')
}

/// The settings that a file's facts depend on.
#[derive(Debug, Clone, Default)]
pub struct Reading {
    pub encoding: Option<&'static Encoding>,
    pub dialect: Dialect,
    /// Why the queries that were named are not in use.
    pub query_problem: Option<String>,
}

impl Reading {
    /// Changes whenever the same bytes could give other facts. It is 0 for the defaults.
    pub fn digest(&self) -> i64 {
        let Dialect { macros, descriptions, queries } = &self.dialect;
        let has_own_macros = *macros != MacroRules::default() || !descriptions.lines.is_empty();
        if self.encoding.is_none() && !has_own_macros && queries.is_none() {
            return 0;
        }
        let MacroRules { ignored, identifiers, tests } = macros;
        let queries = queries.as_ref().map(|it| it.digest);
        let described = serde_json::json!([
            self.encoding.map(Encoding::name),
            ignored,
            identifiers,
            tests,
            queries,
            descriptions.lines
        ]);
        xxhash_rust::xxh3::xxh3_64(described.to_string().as_bytes()) as i64
    }
}

/// The keys that stand for the flags of a build. Only the root's count.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct BuildKeys {
    pub include_paths: Vec<String>,
    pub defines: Vec<String>,
    pub database: Option<String>,
}

/// Names and extensions are in lower case.
#[derive(Clone)]
pub struct Settings {
    pub extensions: BTreeSet<String>,
    /// Named by the user, so they always hide.
    pub excluded: BTreeSet<String>,
    /// Built in, so they hide only what looks like build output.
    pub output_names: BTreeSet<String>,
    pub include_extensionless_headers: bool,
    /// `.def` and `.inc` files that hold C count too, unless the user has replaced the extensions.
    pub takes_lists: bool,
    pub git_ignore: bool,
    pub reading: Arc<Reading>,
    /// The `queries` key of the file that was applied last, which its reader has yet to load.
    pub query_folder: Option<String>,
    /// Those of the file that was applied last.
    pub build_keys: BuildKeys,
}

impl Settings {
    pub fn new(options: &BuildOptions) -> Self {
        Self {
            extensions: match &options.extensions {
                Some(named) => named.iter().map(|text| extension(text)).collect(),
                None => default_extensions().map(extension).collect(),
            },
            excluded: options.exclude_dirs.iter().map(|name| folded_folder_name(name)).collect(),
            output_names: default_excluded_folders().map(folded_folder_name).collect(),
            include_extensionless_headers: options.include_extensionless_headers,
            takes_lists: options.extensions.is_none(),
            git_ignore: options.git_ignore,
            reading: Arc::default(),
            query_folder: None,
            build_keys: BuildKeys::default(),
        }
    }

    pub fn lists_extension(&self, name: &str) -> bool {
        name.rsplit_once('.').is_some_and(|(_, it)| {
            self.extensions.contains(it) || self.extensions.contains(&it.to_lowercase())
        })
    }

    /// Applies a configuration file. `warn` hears of each problem, with its line if known.
    pub fn configured(&self, bytes: Vec<u8>, warn: &mut dyn FnMut(Option<usize>, String)) -> Self {
        let mut settings = Self { build_keys: BuildKeys::default(), ..self.clone() };
        let text = match decode(bytes, None) {
            Ok(decoded) => decoded.text,
            Err(error) => {
                warn(None, format!("{error}; the file is ignored"));
                return settings;
            }
        };
        match jsonc_parser::parse_to_serde_value::<Value>(&text, &Default::default()) {
            Ok(Value::Object(keys)) => settings.apply(&keys, &mut |key, problem| {
                let line = text
                    .lines()
                    .position(|line| {
                        line.contains(&format!("\"{key}\"")) && !line.trim_start().starts_with("//")
                    })
                    .map(|index| index + 1);
                warn(line, format!("{key} {problem}"));
            }),
            Ok(Value::Null) => {}
            Ok(_) => warn(Some(1), "expected an object in braces; the file is ignored".into()),
            Err(error) => {
                warn(Some(error.line_display()), format!("{}; the file is ignored", error.kind()))
            }
        }
        settings
    }

    fn apply(&mut self, keys: &Map<String, Value>, warn: &mut dyn FnMut(&str, &str)) {
        let known: Vec<&str> = KEYS.split(' ').collect();
        for key in keys.keys().filter(|key| !known.contains(&key.as_str())) {
            let likeness =
                known.iter().map(|it| (strsim::normalized_damerau_levenshtein(key, it), it));
            if let Some((0.7.., meant)) = likeness.max_by(|a, b| a.0.total_cmp(&b.0)) {
                warn(key, &format!("is unknown (did you mean {meant}?); the key is ignored"));
            }
        }
        for key in known.iter().filter(|key| key.ends_with("Dirs")) {
            for name in keys.get(*key).and_then(strings).unwrap_or_default() {
                if let Err(advice) = folder_name(name) {
                    warn(key, &format!("holds {name}, which is ignored; {advice}"));
                }
            }
        }
        let mut list = |key: &str, tidy: fn(&str) -> String| {
            let items = strings(keys.get(key).filter(|value| !value.is_null())?);
            if items.is_none() {
                warn(key, "must be a list of strings; the key is ignored");
            }
            Some(items?.into_iter().map(tidy).collect::<BTreeSet<String>>())
        };
        if let Some(extensions) = list("extensions", extension) {
            (self.extensions, self.takes_lists) = (extensions, false);
        }
        self.extensions.extend(list("addExtensions", extension).unwrap_or_default());
        let removed = list("removeExtensions", extension).unwrap_or_default();
        self.takes_lists &=
            !removed.iter().any(|it| super::sniff::has_list_name(&format!(".{it}")));
        self.extensions = &self.extensions - &removed;
        if let Some(excluded) = list("excludeDirs", folded_folder_name) {
            (self.excluded, self.output_names) = (excluded, BTreeSet::new());
        }
        self.excluded.extend(list("addExcludeDirs", folded_folder_name).unwrap_or_default());
        let removed = list("removeExcludeDirs", folded_folder_name).unwrap_or_default();
        (self.excluded, self.output_names) =
            (&self.excluded - &removed, &self.output_names - &removed);

        let reading = Arc::make_mut(&mut self.reading);
        reading.dialect.macros.ignored.extend(list("ignoreMacros", macro_name).unwrap_or_default());
        reading
            .dialect
            .macros
            .identifiers
            .extend(list("keepIdentifiers", str::to_owned).unwrap_or_default());
        reading.dialect.macros.tests.extend(list("testMacros", macro_name).unwrap_or_default());
        if let Some(label) = keys.get("encoding").filter(|value| !value.is_null()) {
            match label
                .as_str()
                .and_then(code_page)
                .filter(|page| !page.name().starts_with("UTF-16"))
            {
                Some(encoding) => reading.encoding = Some(encoding),
                None => warn(
                    "encoding",
                    "must name a code page, such as \"shift_jis\", \"gbk\" or \"windows-1251\"; the key is ignored",
                ),
            }
        }
        self.apply_preprocessor_keys(keys, warn);
        match keys.get("queries") {
            Some(Value::String(folder)) => self.query_folder = Some(folder.clone()),
            Some(Value::Null) | None => {}
            Some(_) => warn("queries", "must be the path of a folder; the key is ignored"),
        }
        for (key, setting) in [
            ("includeExtensionlessHeaders", &mut self.include_extensionless_headers),
            ("useGitIgnore", &mut self.git_ignore),
        ] {
            match keys.get(key) {
                Some(Value::Bool(value)) => *setting = *value,
                Some(Value::Null) | None => {}
                Some(_) => warn(key, "must be true or false; the key is ignored"),
            }
        }
    }
}

impl Settings {
    fn apply_preprocessor_keys(
        &mut self,
        keys: &Map<String, Value>,
        warn: &mut dyn FnMut(&str, &str),
    ) {
        // Their items may hold commas.
        let [macros, include_paths, defines] = ["macros", "includePaths", "defines"].map(|key| {
            let items =
                keys.get(key).filter(|value| !value.is_null()).map(Vec::<String>::deserialize);
            items.unwrap_or(Ok(Vec::new())).unwrap_or_else(|_| {
                warn(key, "must be a list of strings; the key is ignored");
                Vec::new()
            })
        });
        for line in macros {
            if let Err(problem) = Arc::make_mut(&mut self.reading).dialect.descriptions.add(&line) {
                warn("macros", &format!("holds {line}, which is ignored; {problem}"));
            }
        }
        let database = keys.get("compileCommands").filter(|value| !value.is_null());
        if database.is_some_and(|it| !it.is_string()) {
            warn("compileCommands", "must be the path of a file; the key is ignored");
        }
        self.build_keys = BuildKeys {
            include_paths,
            defines,
            database: database.and_then(Value::as_str).map(str::to_owned),
        };
    }
}

/// An array of strings, or one string with commas.
fn strings(value: &Value) -> Option<Vec<&str>> {
    let texts: Vec<&str> = match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().map(Value::as_str).collect::<Option<_>>()?,
        _ => return None,
    };
    Some(
        texts
            .into_iter()
            .flat_map(|text| text.split(','))
            .map(str::trim)
            .filter(|item| !item.is_empty())
            .collect(),
    )
}

fn extension(text: &str) -> String {
    text.trim().trim_start_matches(['*', '.']).to_lowercase()
}

fn macro_name(text: &str) -> String {
    text.split('(').next().unwrap_or(text).trim().into()
}

pub fn folder_name(text: &str) -> Result<String, &'static str> {
    let name = text.trim().trim_start_matches("./").trim_matches(['/', '\\']);
    let is_plain = !name.contains(['/', '\\', '*']);
    is_plain.then(|| name.into()).ok_or("give a folder's name, not a path or a pattern")
}

/// Empty for what is no folder's name.
fn folded_folder_name(text: &str) -> String {
    folder_name(text).unwrap_or_default().to_lowercase()
}

/// The labels of the Encoding Standard, and the numbers by which Windows knows the Asian ones.
fn code_page(label: &str) -> Option<&'static Encoding> {
    let label = label.trim().to_lowercase();
    let label = match label.trim_start_matches("cp").trim_start_matches("windows-") {
        "932" => "shift_jis",
        "936" => "gbk",
        "949" => "euc-kr",
        "950" => "big5",
        "latin-1" => "latin1",
        _ => &label,
    };
    Encoding::for_label_no_replacement(label.as_bytes())
        .or_else(|| Encoding::for_label_no_replacement(label.replace('_', "-").as_bytes()))
}
