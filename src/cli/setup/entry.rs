//! The server's entry: which paths it holds, and how an earlier one is brought up to date.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::Setup;
use super::arguments::{INDEX_FLAG, ROOT_FLAG, fixed_path, flag_value, remove_flag, set_flag};
use super::clients::{Client, Folder};
use super::dialect::BearerToken;
use super::file::Files;
use super::servers::{Servers, is_root};
use crate::base::notice::notice;
use crate::cli::program::{self, Reach};
use crate::index::{Project, root_around};
use crate::project::DEFAULT_INDEX_FOLDER;

const START_FLAG: &str = "--start-dir";

/// What became of the entry.
pub struct ServerEntry {
    pub path: PathBuf,
    pub is_in_project: bool,
    /// It names the program and the project by absolute paths.
    pub is_pinned: bool,
    /// It, or another in its file, starts cppidx for the project.
    pub is_served: bool,
}

impl ServerEntry {
    pub fn reach(&self) -> Reach {
        match (self.is_pinned, self.is_in_project) {
            (true, _) => Reach::Pinned,
            (false, true) => Reach::Team,
            (false, false) => Reach::ThisMachine,
        }
    }
}

impl Setup {
    pub(super) fn edit_entry(
        &mut self,
        project: &Project,
        files: &mut Files,
    ) -> Result<ServerEntry> {
        let root = project.root.path();
        let own = self.client.project_file(root).filter(|_| !self.user);
        let path = match (&self.config, own) {
            (Some(path), _) => std::path::absolute(path)?,
            (None, Some(path)) => path,
            (None, None) => self.client.user_file()?,
        };
        // The project may be the home folder.
        let is_in_project = !self.user && project.root.below(&path).is_some();
        let file = files.open(&path)?;
        let refusal =
            || format!("nothing was changed, because {} cannot be edited", path.display());
        let mut servers =
            Servers::read(self.client, file.editable_text()?).with_context(refusal)?;
        let before = servers.text();
        if !self.convert
            && !self.remove
            && let Some((name, _)) = servers.python_entries().first()
        {
            self.convert = self.offer_conversion(name)?;
        }
        let earlier = servers.arguments(&self.name);
        let is_pinned = self.is_pinned(project, &earlier, is_in_project);
        let mut entry =
            ServerEntry { path: path.clone(), is_in_project, is_pinned, is_served: false };
        if self.remove {
            servers.remove(&self.name);
        } else if self.convert {
            servers.convert(&program::command(Reach::Pinned)?).with_context(refusal)?;
        } else {
            let other = fixed_path(&earlier, ROOT_FLAG).filter(|it| !is_root(it, project));
            // A file inside the project has moved with it.
            if let (Some(other), false) = (other, is_in_project) {
                bail!(
                    "nothing was changed, because the entry \"{}\" serves {other}; add another with --name, or --remove it first",
                    self.name
                );
            }
            let connection = match &self.url {
                Some(url) => self.url_entry(url)?,
                None => {
                    let arguments = self.arguments(project, &entry, earlier);
                    self.client.stdio_entry(&program::command(entry.reach())?, &arguments)
                }
            };
            servers.put(&self.name, &connection).with_context(refusal)?;
            self.add_defaults(&mut servers, &path).with_context(refusal)?;
        }
        entry.is_served = servers.serves(project);
        if servers.text() != before {
            file.text = servers.text();
        }
        file.holds_secret = self.token.is_some();
        if file.holds_secret && is_in_project {
            let path = path.display();
            notice(format!("{path} will hold the token; keep it out of git, or use --token-env"));
        }
        Ok(entry)
    }

    /// An entry that follows the client's folder cannot say where an index is, or single out a project.
    fn is_pinned(&self, project: &Project, earlier: &[String], is_in_project: bool) -> bool {
        let is_elsewhere = |index: &str| !Path::new(index).ends_with(DEFAULT_INDEX_FOLDER);
        self.pin
            || self.client.folder() == Folder::Unknown
            || own_index_folder(project).is_some()
            || fixed_path(earlier, INDEX_FLAG).is_some_and(is_elsewhere)
            || self.location.root.is_some() && !is_in_project
    }

    /// The settings other than the connection, unless the user has set them.
    fn add_defaults(&self, servers: &mut Servers, path: &Path) -> Result<()> {
        // The classic tools would fill a prompt. A server at a URL marks its lean ones itself.
        if flag_value(&servers.arguments(&self.name), "--tools") == Some("lean") {
            servers.add_defaults(&self.name, &self.client.always_loaded())?;
        }
        // Claude Code reads this file too, in any project below it, and faults one without that key.
        if self.client == Client::VisualStudio && path.ends_with(".mcp.json") {
            servers.add_default(&["mcpServers"], &json!({}))?;
        }
        Ok(())
    }

    /// The entry keeps the flags that its user chose.
    fn arguments(
        &self,
        project: &Project,
        entry: &ServerEntry,
        mut words: Vec<String>,
    ) -> Vec<String> {
        if words.is_empty() {
            words = ["serve", "--tools", "lean"].map(String::from).into();
        }
        let root = project.root.path();
        if entry.is_pinned {
            remove_flag(&mut words, START_FLAG);
            set_flag(&mut words, ROOT_FLAG, &root.to_string_lossy());
            if let Some(folder) = own_index_folder(project) {
                set_flag(&mut words, INDEX_FLAG, &folder);
            }
            return words;
        }
        if let Some(folder) = fixed_path(&words, ROOT_FLAG) {
            let real = dunce::canonicalize(folder).unwrap_or_default();
            // Only the user can have named a part of the project.
            if real != root && real.starts_with(root) {
                notice(format!("the entry still names {folder}, which holds on this machine only"));
                return words;
            }
            notice(format!(
                "the entry follows the client's folder in place of {folder}; --pin names the project again"
            ));
        }
        for flag in [ROOT_FLAG, INDEX_FLAG] {
            if fixed_path(&words, flag).is_some() {
                remove_flag(&mut words, flag);
            }
        }
        let has_start = [ROOT_FLAG, START_FLAG].iter().any(|it| flag_value(&words, it).is_some());
        if let (Folder::Variable(variable), false) = (self.client.folder(), has_start) {
            set_flag(&mut words, START_FLAG, variable);
        }
        let found = root_around(root);
        if found != root {
            notice(format!(
                "the server will serve all of {} until `cppidx build` has been run in {}; --pin names that folder instead",
                found.display(),
                root.display()
            ));
        }
        words
    }

    fn url_entry(&self, url: &str) -> Result<Value> {
        ensure!(
            url.starts_with("http://") || url.starts_with("https://"),
            "--url must start with http:// or https://"
        );
        ensure!(
            self.token.as_ref().or(self.token_env.as_ref()).is_none_or(|it| !it.trim().is_empty()),
            "the token is empty"
        );
        let token = self
            .token
            .clone()
            .map(BearerToken::Text)
            .or(self.token_env.clone().map(BearerToken::Variable));
        self.client.url_entry(url, token.as_ref())
    }

    fn offer_conversion(&self, name: &str) -> Result<bool> {
        let (found, input) =
            (format!("the entry \"{name}\" starts the Python indexer"), std::io::stdin());
        if !input.is_terminal() || self.dry_run || self.url.is_some() {
            notice(format!(
                "{found}; --convert makes it start cppidx, with the same flags and tools"
            ));
            return Ok(false);
        }
        notice(format!(
            "{found}. Convert it, keeping its flags and tools, instead of adding another? [y/N]"
        ));
        let mut reply = String::new();
        input.read_line(&mut reply)?;
        Ok(matches!(&*reply.trim().to_lowercase(), "y" | "yes"))
    }
}

/// Nothing if it is the default one.
pub fn own_index_folder(project: &Project) -> Option<String> {
    let folder = project.folder.path();
    (folder != project.root.path().join(DEFAULT_INDEX_FOLDER))
        .then(|| folder.to_string_lossy().into())
}

/// Whether the client's file in the project has an entry that serves it.
pub fn is_set_up(client: Client, project: &Project, files: &mut Files) -> bool {
    let Some(path) = client.project_file(project.root.path()) else { return false };
    let servers = files.open(&path).and_then(|file| Servers::read(client, &file.text));
    servers.is_ok_and(|servers| servers.serves(project))
}
