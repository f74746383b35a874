//! The commands that an operator starts, as arguments of this program.

use crate::index::Project;
use crate::project::OptionChanges;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Job {
    Build,
    Update,
    FastUpdate,
    ModuleMap,
    Watch,
}

impl Job {
    /// A build keeps the options of the index that it replaces, apart from `changes`.
    pub fn arguments(self, project: &Project, changes: &OptionChanges) -> Vec<String> {
        let command = match self {
            Self::Build => "build",
            Self::Update => "update",
            Self::FastUpdate => "update --known-files-only",
            Self::ModuleMap => "module-map",
            Self::Watch => "watch",
        };
        let mut words: Vec<String> = command.split(' ').map(String::from).collect();
        words.push(format!("--root={}", project.root.path().display()));
        words.push(format!("--index-root={}", project.folder.path().display()));
        if self == Self::ModuleMap {
            return words;
        }
        let kept = (self == Self::Build)
            .then(|| changes.applied_to(&project.folder.remembered().options).into());
        let options: &OptionChanges = kept.as_ref().unwrap_or(changes);
        words.push(format!("--jobs={}", project.jobs));
        words
            .extend(options.extensions.iter().map(|all| format!("--extensions={}", all.join(","))));
        words.extend(options.exclude_dirs.iter().map(|name| format!("--exclude-dir={name}")));
        words.extend(
            options
                .queries
                .iter()
                .map(|it| format!("--queries={}", project.root.path().join(it).display())),
        );
        let switches = [
            ("include-extensionless-headers", options.include_extensionless_headers),
            ("git-ignore", options.git_ignore),
            ("case-insensitive-paths", options.case_insensitive_paths),
            ("emit-diagnostic-file-indexes", options.emit_diagnostics),
        ];
        words.extend(switches.iter().filter_map(|(name, is_on)| {
            Some(format!("--{}{name}", if (*is_on)? { "" } else { "no-" }))
        }));
        words
    }
}
