//! What the control centre remembers of one project. Users also edit the file by hand.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::base::files::{keep_private, replace_file};
use crate::base::hash::{hex, sha256};
use crate::index::Project;
use crate::project::{application_data, decode};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct TuiSettings {
    pub theme: String,
    pub http_url: String,
    pub management_api_enabled: bool,
    pub management_token: Option<String>,
    pub jobs: usize,
    pub emit_diagnostic_file_indexes: bool,
    /// With whatever else the user has put there.
    #[serde(flatten)]
    rest: Map<String, Value>,
    #[serde(skip)]
    pub path: PathBuf,
    /// From the environment. It beats the saved one, and is not saved.
    #[serde(skip)]
    pub passing_token: Option<String>,
    /// As last read or written, to tell our changes from the user's.
    #[serde(skip)]
    saved: Map<String, Value>,
}

impl Default for TuiSettings {
    fn default() -> Self {
        Self {
            theme: "textual-dark".into(),
            http_url: "http://127.0.0.1:8765".into(),
            management_api_enabled: false,
            management_token: None,
            jobs: 0,
            emit_diagnostic_file_indexes: false,
            rest: Map::new(),
            path: PathBuf::new(),
            passing_token: None,
            saved: Map::new(),
        }
    }
}

fn read<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    let parse =
        || -> Result<T> { Ok(serde_json::from_str(&decode(std::fs::read(path)?, None)?.text)?) };
    let saved = path.exists().then(parse).unwrap_or_else(|| Ok(T::default()));
    saved.with_context(|| format!("cannot read {}; mend or delete it", path.display()))
}

impl TuiSettings {
    /// A file that cannot be read is an error, since it would be overwritten on leaving.
    pub fn load(project: &Project, indexer_root: Option<&Path>) -> Result<Self> {
        let [root, index] = [project.root.path(), project.folder.path()]
            .map(|path| path.to_string_lossy().replace('\\', "/"));
        let name = root
            .rsplit('/')
            .next()
            .unwrap_or_default()
            .replace(|it: char| !it.is_alphanumeric() && it != '-', "_");
        let key = format!("{name}-{}", hex(&sha256(format!("{root}\n{index}").as_bytes())[..8]));
        let folder = indexer_root
            .map_or_else(|| application_data().map(|it| it.join("cppidx")), |it| Ok(it.into()))?;
        let path = folder.join(".ui-settings").join(format!("{key}.json"));
        let mut settings: Self = read(&path)?;
        settings.saved = settings.members()?;
        let own = [
            ("schema", "mcp-cpp-project-indexer.ui_settings.v1"),
            ("lastProjectRoot", &root),
            ("lastIndexRoot", &index),
            ("settingsKey", &key),
        ];
        settings.rest.extend(own.map(|(name, value)| (name.into(), value.into())));
        Ok(Self { path, ..settings })
    }

    pub fn token(&self) -> Option<&str> {
        let tokens = self.passing_token.iter().chain(&self.management_token);
        tokens.map(|token| token.trim()).find(|token| !token.is_empty())
    }

    /// The server's scheme, host and port.
    pub fn address(&self) -> Result<(&'static str, String, u16)> {
        let parts = || {
            let url: ureq::http::Uri = self.http_url.parse().ok()?;
            let (scheme, port) = [("http", 80), ("https", 443)]
                .into_iter()
                .find(|it| Some(it.0) == url.scheme_str())?;
            Some((scheme, url.host()?.into(), url.port_u16().unwrap_or(port)))
        };
        parts().with_context(|| {
            format!("the HTTP URL {:?} is not like http://127.0.0.1:8765", self.http_url)
        })
    }

    fn members(&self) -> Result<Map<String, Value>> {
        Ok(serde_json::from_value(serde_json::to_value(self)?)?)
    }

    /// Keeps what the user has changed in the file meanwhile.
    pub fn save(&mut self) -> Result<()> {
        let (mut merged, ours): (Map<String, Value>, _) = (read(&self.path)?, self.members()?);
        for (key, value) in &ours {
            if self.saved.get(key) != Some(value) || !merged.contains_key(key) {
                merged.insert(key.clone(), value.clone());
            }
        }
        self.saved = ours;
        let write = || -> std::io::Result<()> {
            std::fs::create_dir_all(self.path.parent().unwrap_or(&self.path))?;
            replace_file(&self.path, |file| {
                keep_private(file.get_ref())?;
                Ok(serde_json::to_writer_pretty(file, &merged)?)
            })
        };
        write().with_context(|| format!("cannot write {}", self.path.display()))
    }
}
