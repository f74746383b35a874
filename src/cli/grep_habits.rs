//! The flags of grep and rg that people type from habit, as arguments of `cpp_grep`.

use clap::{ArgAction, Args};
use serde_json::{Map, Value};

#[derive(Args, Default)]
pub struct GrepHabits {
    /// Search for this; several are alternatives, and the other words are then paths
    #[arg(short = 'e', long = "regexp", value_name = "TEXT", allow_hyphen_values = true)]
    patterns: Vec<String>,
    /// The same as --list files
    #[arg(short = 'l', long)]
    files_with_matches: bool,
    /// The same as --list counts
    #[arg(short = 'c', long)]
    count: bool,
    /// Never take the query as a regular expression
    #[arg(short = 'F', long, conflicts_with = "regex")]
    fixed_strings: bool,
    /// Only files whose name fits this glob
    #[arg(short = 'g', long, visible_alias = "include", value_name = "GLOB")]
    glob: Vec<String>,
    /// Only files of this type, as rg names them
    #[arg(short = 't', long = "type", value_name = "TYPE", value_parser = globs_of_type)]
    types: Vec<Vec<String>>,
    /// No files whose name fits this glob
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// No files in a folder of this name
    #[arg(long, value_name = "NAME")]
    exclude_dir: Vec<String>,
    /// What these ask for is always done.
    #[arg(short = 'r', short_aliases = ['R', 'n', 'H', 'I', 's'], long = "recursive", aliases = ["line-number", "with-filename", "no-heading"], hide = true, action = ArgAction::Count)]
    _implied: u8,
}

fn globs_of_type(name: &str) -> Result<Vec<String>, &'static str> {
    let known = ignore::types::TypesBuilder::new().add_defaults().definitions();
    let named = known.iter().find(|it| it.name() == name);
    named.map(|it| it.globs().into()).ok_or("no such type; try cpp, c, cmake or --glob")
}

/// `*.{h,cc}` is `*.h` and `*.cc`.
fn alternatives(glob: &str) -> Vec<String> {
    let parts =
        glob.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
    let Some((before, (choices, after))) = parts else { return vec![glob.into()] };
    choices.split(',').map(|choice| format!("{before}{choice}{after}")).collect()
}

impl GrepHabits {
    /// Whether the flags give the query, so that the other words are paths.
    pub fn has_query(&self) -> bool {
        !self.patterns.is_empty()
    }

    /// `places` are the files and folders after the query. A file must lie in one, and fit a glob too.
    pub fn path_rules(&self, places: &[String]) -> Vec<String> {
        let (negated, mut globs): (Vec<_>, Vec<_>) =
            self.glob.iter().flat_map(|it| alternatives(it)).partition(|it| it.starts_with('!'));
        // As in rg, a glob overrules the types.
        if globs.is_empty() {
            globs = self.types.concat();
        }
        // A glob is for the whole of a file's name.
        let below =
            |folder: &str, glob: &str| [format!("{folder}{glob}"), format!("{folder}*/{glob}")];
        let within = |place: &String| match place.ends_with('/') && !globs.is_empty() {
            true => globs.iter().flat_map(|glob| below(place, glob)).collect(),
            false => vec![place.clone()],
        };
        let included: Vec<_> = match places {
            [] => globs.iter().flat_map(|glob| below("./", glob)).collect(),
            _ => places.iter().flat_map(within).collect(),
        };
        let unwanted = self
            .exclude
            .iter()
            .flat_map(|it| alternatives(it))
            .chain(negated.iter().map(|it| it[1..].to_owned()));
        let excluded = unwanted.flat_map(|glob| below("!./", &glob));
        let folders = self
            .exclude_dir
            .iter()
            .flat_map(|name| [format!("!./{name}/"), format!("!*/{name}/*")]);
        included.into_iter().chain(excluded).chain(folders).collect()
    }

    pub fn apply(&self, arguments: &mut Map<String, Value>) {
        let list = [(self.count, "counts"), (self.files_with_matches, "files")]
            .into_iter()
            .rfind(|it| it.0);
        arguments.extend(list.map(|(_, list)| ("list".into(), list.into())));
        let written = arguments.get("query").and_then(Value::as_str).unwrap_or_default().to_owned();
        let patterns = if self.has_query() { &self.patterns[..] } else { &[written] };
        // Only a query that could be taken for a regular expression needs escaping.
        let is_plain =
            matches!(patterns, [only] if crate::navigate::Syntax::likely(only, false).len() == 1);
        let query = if self.fixed_strings && !is_plain {
            arguments.insert("regex".into(), true.into());
            patterns
                .iter()
                .map(|it| regex::escape(it).replace(r"\|", "[|]"))
                .collect::<Vec<_>>()
                .join("|")
        } else {
            patterns.join(if arguments.contains_key("regex") { "|" } else { r"\|" })
        };
        arguments.insert("query".into(), query.into());
    }
}
