//! The settings that hold in a folder, from the options and the configuration files above it.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::Discovery;
use crate::project::config::{BuildKeys, CONFIG_FILE, Settings};
use crate::project::{RelativePath, query_folder};
use crate::syntax::QuerySet;

impl Discovery<'_> {
    pub(super) fn settings_above(
        &self,
        path: &RelativePath,
        warnings: &mut Vec<String>,
    ) -> Arc<Settings> {
        let mut folder = RelativePath::default();
        let mut settings = self.configure(&folder, self.base_settings(warnings), warnings);
        for name in path.parent().parts() {
            folder = folder.child(name);
            settings = self.configure(&folder, settings, warnings);
        }
        settings
    }

    pub(super) fn configure(
        &self,
        folder: &RelativePath,
        inherited: Arc<Settings>,
        warnings: &mut Vec<String>,
    ) -> Arc<Settings> {
        let path = folder.child(CONFIG_FILE);
        if fs::symlink_metadata(self.root.join(&path)).is_err() {
            return inherited;
        }
        let mut warn = |line: Option<usize>, problem: String| {
            warnings.push(format!(
                "{path}{}: {problem}",
                line.map(|line| format!(":{line}")).unwrap_or_default()
            ));
        };
        match self.root.read(&path) {
            Ok(contents) => {
                let mut settings = inherited.configured(contents.bytes, &mut warn);
                if !folder.is_root() && settings.build_keys != BuildKeys::default() {
                    warn(None, "includePaths, defines and compileCommands count only at the root, and are ignored".into());
                }
                if let Some(name) = settings.query_folder.take() {
                    let queries = self
                        .queries_inside_root(&self.root.join(folder).join(name.replace('\\', "/")));
                    if let Some(problem) = use_queries(&mut settings, queries) {
                        warn(None, problem);
                    }
                }
                Arc::new(settings)
            }
            Err(error) => {
                warn(None, format!("{error}; the file is ignored"));
                inherited
            }
        }
    }

    pub(super) fn base_settings(&self, warnings: &mut Vec<String>) -> Arc<Settings> {
        let settings = self.settings.get_or_init(|| {
            let mut settings = Settings::new(&self.options);
            if let Some(folder) = self.options.queries.as_ref().map(|it| self.root.path().join(it))
            {
                self.observer.query_folder(&folder);
                use_queries(&mut settings, query_folder::load_queries(&folder));
            }
            Arc::new(settings)
        });
        warnings.extend(settings.reading.query_problem.clone());
        settings.clone()
    }

    /// A file of the project must not make cppidx read, or quote, anything outside it.
    fn queries_inside_root(&self, folder: &Path) -> anyhow::Result<Arc<QuerySet>> {
        let is_outside = |path: &Path| {
            dunce::canonicalize(path).is_ok_and(|it| !it.starts_with(self.root.path()))
        };
        anyhow::ensure!(!is_outside(folder), "queries must name a folder inside the root");
        self.observer.query_folder(folder);
        let files = query_folder::query_files(folder)?;
        anyhow::ensure!(
            !files.iter().any(|file| is_outside(file)),
            "a file in the queries folder leads out of the root"
        );
        query_folder::compile(&files)
    }
}

/// Returns what is wrong, if the queries could not be loaded.
fn use_queries(settings: &mut Settings, loaded: anyhow::Result<Arc<QuerySet>>) -> Option<String> {
    let loaded = loaded.and_then(query_folder::fit_for_index);
    let reading = Arc::make_mut(&mut settings.reading);
    reading.query_problem =
        loaded.as_ref().err().map(|error| format!("{error:#}; the built-in queries are used"));
    reading.dialect.queries = loaded.ok();
    reading.query_problem.clone()
}
