//! The flags of a build, which the index remembers for its updates.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct BuildOptions {
    /// Replaces the built-in list.
    pub extensions: Option<Vec<String>>,
    pub exclude_dirs: Vec<String>,
    pub include_extensionless_headers: bool,
    pub git_ignore: bool,
    pub case_insensitive_paths: bool,
    pub emit_diagnostics: bool,
    /// The folder of `.scm` files. It is relative to the root if it lies inside that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub queries: Option<PathBuf>,
    /// Likewise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compile_commands: Option<PathBuf>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub further_roots: Vec<PathBuf>,
}

impl Default for BuildOptions {
    fn default() -> Self {
        Self {
            extensions: None,
            exclude_dirs: Vec::new(),
            include_extensionless_headers: false,
            git_ignore: true,
            case_insensitive_paths: true,
            emit_diagnostics: false,
            queries: None,
            compile_commands: None,
            further_roots: Vec::new(),
        }
    }
}

/// The options that one command line names.
#[derive(Debug, Clone, Default)]
pub struct OptionChanges {
    pub extensions: Option<Vec<String>>,
    pub exclude_dirs: Vec<String>,
    pub include_extensionless_headers: Option<bool>,
    pub git_ignore: Option<bool>,
    pub case_insensitive_paths: Option<bool>,
    pub emit_diagnostics: Option<bool>,
    pub queries: Option<PathBuf>,
    pub compile_commands: Option<PathBuf>,
    /// Replaces the list.
    pub further_roots: Option<Vec<PathBuf>>,
}

impl OptionChanges {
    pub fn applied_to(&self, base: &BuildOptions) -> BuildOptions {
        let mut exclude_dirs = [base.exclude_dirs.as_slice(), &self.exclude_dirs].concat();
        exclude_dirs.sort();
        exclude_dirs.dedup();
        BuildOptions {
            extensions: self.extensions.clone().or_else(|| base.extensions.clone()),
            exclude_dirs,
            include_extensionless_headers: self
                .include_extensionless_headers
                .unwrap_or(base.include_extensionless_headers),
            git_ignore: self.git_ignore.unwrap_or(base.git_ignore),
            case_insensitive_paths: self
                .case_insensitive_paths
                .unwrap_or(base.case_insensitive_paths),
            emit_diagnostics: self.emit_diagnostics.unwrap_or(base.emit_diagnostics),
            queries: self.queries.clone().or_else(|| base.queries.clone()),
            compile_commands: self
                .compile_commands
                .clone()
                .or_else(|| base.compile_commands.clone()),
            further_roots: self.further_roots.clone().unwrap_or_else(|| base.further_roots.clone()),
        }
    }
}

impl From<BuildOptions> for OptionChanges {
    fn from(options: BuildOptions) -> Self {
        Self {
            extensions: options.extensions,
            exclude_dirs: options.exclude_dirs,
            include_extensionless_headers: Some(options.include_extensionless_headers),
            git_ignore: Some(options.git_ignore),
            case_insensitive_paths: Some(options.case_insensitive_paths),
            emit_diagnostics: Some(options.emit_diagnostics),
            queries: options.queries,
            compile_commands: options.compile_commands,
            further_roots: Some(options.further_roots),
        }
    }
}
