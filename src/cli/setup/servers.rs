//! A client's table of MCP servers.

use anyhow::Result;
use serde_json::{Value, json};

use super::arguments::{ROOT_FLAG, fixed_path};
use super::clients::Client;
use super::settings::{ClientSettings, Json, parse_toml};
use crate::cli::program;
use crate::index::Project;

const PYTHON_SERVER: &str = "code_index_mcp_server.py";
/// What says how to reach a server. An entry's other keys are the user's.
const CONNECTION: [&[&str]; 9] = [
    &["type"],
    &["command"],
    &["args"],
    &["url"],
    &["httpUrl"],
    &["bearer_token_env_var"],
    &["headers", "Authorization"],
    &["http_headers", "Authorization"],
    &["env", "CPPIDX_AUTHORIZATION"],
];

pub struct Servers {
    client: Client,
    settings: Box<dyn ClientSettings>,
    /// The keys that lead to it.
    table: &'static [&'static str],
}

impl Servers {
    pub fn read(client: Client, text: &str) -> Result<Self> {
        let settings: Box<dyn ClientSettings> = match client {
            Client::Codex => Box::new(parse_toml(text)?),
            _ => Box::new(Json::parse(text)?),
        };
        Ok(Self { client, table: client.servers_path(&*settings), settings })
    }

    /// Of the whole file.
    pub fn text(&self) -> String {
        self.settings.to_string()
    }

    /// Touches only the values that differ.
    pub fn put(&mut self, name: &str, entry: &Value) -> Result<()> {
        for keys in CONNECTION {
            let path = [self.table, &[name], keys].concat();
            let wanted = keys.iter().fold(entry, |it, key| &it[key]);
            if self.settings.get(&path) == *wanted {
                continue;
            } else if !wanted.is_null() {
                self.settings.set(&path, wanted)?;
                continue;
            }
            self.settings.remove(&path);
            let holder = &path[..self.table.len() + 2];
            if self.settings.get(holder) == json!({}) {
                self.settings.remove(holder);
            }
        }
        Ok(())
    }

    pub fn add_defaults(&mut self, name: &str, defaults: &[(&str, Value)]) -> Result<()> {
        let table = self.table;
        let add =
            |(key, value): &(&str, _)| self.add_default(&[table, &[name, key]].concat(), value);
        defaults.iter().try_for_each(add)
    }

    /// `path` starts at the top of the file.
    pub fn add_default(&mut self, path: &[&str], value: &Value) -> Result<()> {
        if self.settings.get(path).is_null() { self.settings.set(path, value) } else { Ok(()) }
    }

    pub fn remove(&mut self, name: &str) {
        self.settings.remove(&[self.table, &[name]].concat());
    }

    fn names(&self) -> Vec<String> {
        let entries = self.settings.get(self.table);
        entries.as_object().into_iter().flatten().map(|(name, _)| name.clone()).collect()
    }

    /// The program that an entry starts, which is empty if it names none, and its arguments.
    fn command_line(&self, name: &str) -> Vec<String> {
        let entry = self.settings.get(&[self.table, &[name]].concat());
        let command = entry["command"]
            .as_array()
            .map_or(std::slice::from_ref(&entry["command"]), Vec::as_slice);
        let words = command.iter().chain(entry["args"].as_array().into_iter().flatten());
        let text = |word: &Value| match word {
            Value::String(text) => text.clone(),
            Value::Null => String::new(),
            other => other.to_string(),
        };
        words.map(text).collect()
    }

    /// Empty unless the entry runs the subcommand `serve`.
    pub fn arguments(&self, name: &str) -> Vec<String> {
        let words = self.command_line(name);
        let (_, own) = program::split(&words);
        if own.first().is_some_and(|it| it == "serve") { own.into() } else { Vec::new() }
    }

    /// Whether some entry starts cppidx for this project, or for a part of it.
    pub fn serves(&self, project: &Project) -> bool {
        self.names().iter().any(|name| {
            let arguments = self.arguments(name);
            match fixed_path(&arguments, ROOT_FLAG) {
                Some(folder) => {
                    dunce::canonicalize(folder).is_ok_and(|it| it.starts_with(project.root.path()))
                }
                None => {
                    !arguments.is_empty()
                        && program::is_named_by(
                            &program::split(&self.command_line(name)).0.join(" "),
                        )
                }
            }
        })
    }

    /// The entries that start the Python indexer, each with the flags that it is given.
    pub fn python_entries(&self) -> Vec<(String, Vec<String>)> {
        let with_flags = |name: String| {
            let words = self.command_line(&name);
            let script = words.iter().position(|word| word.ends_with(PYTHON_SERVER))?;
            Some((name, words[script + 1..].into()))
        };
        self.names().into_iter().filter_map(with_flags).collect()
    }

    /// Each keeps its name, its flags and everything else, and so the classic tools.
    pub fn convert(&mut self, command: &[String]) -> Result<()> {
        for (name, flags) in self.python_entries() {
            let entry = self.client.stdio_entry(command, &[vec!["serve".into()], flags].concat());
            for key in ["command", "args"].into_iter().filter(|key| !entry[key].is_null()) {
                self.settings.set(&[self.table, &[&name, key]].concat(), &entry[key])?;
            }
        }
        Ok(())
    }
}

pub fn is_root(folder: &str, project: &Project) -> bool {
    dunce::canonicalize(folder).is_ok_and(|folder| folder == project.root.path())
}
