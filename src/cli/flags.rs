//! The flags that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::query_folder::QueryFolder;
use crate::project::{OptionChanges, Root, folder_name};

/// Defines `--name` and `--no-name`, of which the last wins.
macro_rules! switch {
    ($type:ident, $name:literal $(| $alias:literal)?, $help:literal) => {
        #[derive(clap::Args)]
        #[group(skip)]
        pub struct $type {
            #[arg(id = $name, long = $name, $(visible_alias = $alias,)? help = $help, overrides_with = concat!("no-", $name))]
            on: bool,
            #[arg(id = concat!("no-", $name), long = concat!("no-", $name), $(visible_alias = concat!("no-", $alias),)? help = concat!("The opposite of --", $name))]
            off: bool,
        }

        impl From<&$type> for Option<bool> {
            fn from(switch: &$type) -> Self {
                (switch.on || switch.off).then_some(switch.on)
            }
        }
    };
}
pub(super) use switch;

switch!(
    Extensionless,
    "include-extensionless-headers",
    "Index files without an extension that look like headers"
);
switch!(GitIgnore, "git-ignore", "Skip what git ignores (default)");
switch!(FoldCase, "case-insensitive-paths", "Derive file ids from paths in lower case (default)");
switch!(
    EmitDetail,
    "emit-diagnostic-file-indexes" | "emit-debug-file-indexes",
    "Offer parser detail in get_file_structure"
);
switch!(BlankComments, "blank-comments", "Accepted for compatibility; comments are never parsed");
switch!(ShowProgress, "progress", "Show progress on a terminal (default)");

#[derive(Args)]
pub struct DiscoveryFlags {
    /// Index these extensions instead of the built-in ones
    #[arg(long, value_name = "EXT", num_args = 1.., action = clap::ArgAction::Set)]
    extensions: Option<Vec<String>>,
    /// Skip every folder of this name; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = folder_name)]
    exclude_dir: Vec<String>,
    #[command(flatten)]
    extensionless: Extensionless,
    #[command(flatten)]
    git_ignore: GitIgnore,
    #[command(flatten)]
    fold_case: FoldCase,
    #[command(flatten)]
    emit_detail: EmitDetail,
    #[command(flatten)]
    queries: QueryFolder,
    /// Take include paths and defines from this compile_commands.json, or from the one in this folder
    #[arg(long, value_name = "PATH")]
    compile_commands: Option<PathBuf>,
    /// Also index this folder outside the project, such as an SDK; may be repeated
    #[arg(long, value_name = "DIR")]
    further_root: Vec<PathBuf>,
    /// Forget the further roots of the index
    #[arg(long, conflicts_with = "further_root")]
    no_further_roots: bool,
}

impl DiscoveryFlags {
    pub fn changes(&self, root: &Root) -> Result<OptionChanges> {
        let split = |texts: &Vec<String>| {
            texts
                .iter()
                .flat_map(|text| text.split([',', ' ']))
                .filter(|item| !item.is_empty())
                .map(str::to_owned)
                .collect()
        };
        let database = |path: &PathBuf| -> Result<PathBuf> {
            let real = dunce::canonicalize(path).with_context(|| {
                format!("cannot read the compile commands in {}", path.display())
            })?;
            Ok(real.strip_prefix(root.path()).unwrap_or(&real).into())
        };
        let further = self
            .further_root
            .iter()
            .map(|it| root.allow_further(it))
            .collect::<Result<Vec<_>>>()?;
        Ok(OptionChanges {
            compile_commands: self.compile_commands.as_ref().map(database).transpose()?,
            further_roots: (self.no_further_roots || !further.is_empty()).then_some(further),
            extensions: self
                .extensions
                .as_ref()
                .map(split)
                .filter(|named: &Vec<_>| !named.is_empty()),
            exclude_dirs: self
                .exclude_dir
                .iter()
                .filter(|name| !name.is_empty())
                .cloned()
                .collect(),
            include_extensionless_headers: (&self.extensionless).into(),
            git_ignore: (&self.git_ignore).into(),
            case_insensitive_paths: (&self.fold_case).into(),
            emit_diagnostics: (&self.emit_detail).into(),
            queries: self.queries.checked(root)?,
        })
    }
}

/// For an enum of a module that does not know clap.
pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: strum::VariantNames
        + std::str::FromStr<Err = strum::ParseError>
        + Clone
        + Send
        + Sync
        + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse::<T>())
}

/// 0 for all cores; a negative number means one.
pub fn jobs(text: &str) -> Result<usize> {
    Ok(usize::try_from(text.parse::<i64>().ok().context("give a whole number")?).unwrap_or(1))
}

pub fn seconds(text: &str) -> Result<Duration> {
    let seconds: f64 = text
        .parse()
        .ok()
        .filter(|seconds: &f64| seconds.is_finite())
        .context("give a number of seconds")?;
    Ok(Duration::from_secs_f64(seconds.clamp(0.0, 86_400.0)))
}

#[derive(Args)]
pub struct Jobs {
    /// Parsing threads; 0 means one for each core
    #[arg(long, value_name = "N", default_value = "0", value_parser = jobs, allow_negative_numbers = true)]
    pub jobs: usize,
}
