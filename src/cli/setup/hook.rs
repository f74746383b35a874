//! The hook that a client runs after each edit.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::arguments::INDEX_FLAG;
use super::clients::Client;
use super::entry::own_index_folder;
use super::file::Files;
use super::settings::{ClientSettings, Json};
use crate::cli::program::{self, Reach};
use crate::index::Project;

/// Where a client keeps it: in a list in a JSON file.
pub struct HookEntry {
    client: Client,
    pub file: &'static str,
    event: &'static str,
    /// Picks the tools after which it runs, for a client that groups its hooks so.
    matcher: Option<&'static str>,
}

impl HookEntry {
    pub fn of(client: Client) -> Option<Self> {
        let (file, event, matcher) = match client {
            Client::ClaudeCode => (".claude/settings.json", "PostToolUse", Some("Edit|Write")),
            Client::Codex => (".codex/hooks.json", "PostToolUse", Some("Edit|Write")),
            Client::Cursor => (".cursor/hooks.json", "afterFileEdit", None),
            Client::GeminiCli => (".gemini/settings.json", "AfterTool", Some("write_file|replace")),
            Client::VsCode => (".github/hooks/cppidx.json", "PostToolUse", None),
            _ => return None,
        };
        Some(Self { client, file, event, matcher })
    }

    pub fn next_step(&self) -> Option<&'static str> {
        let step = "trust the hook with /hooks in Codex; until then it does not run";
        (self.client == Client::Codex).then_some(step)
    }

    /// The command that runs it, if it is there. A file that cannot be read has none.
    pub fn command_in(&self, root: &Path, files: &mut Files) -> Option<String> {
        let settings = Json::parse(&files.open(&root.join(self.file)).ok()?.text).ok()?;
        let own = settings.find_item(&["hooks", self.event], "hooks", is_ours)?;
        own["command"].as_str().map(str::to_owned)
    }

    pub fn put(&self, project: &Project, is_pinned: bool, files: &mut Files) -> Result<()> {
        let program =
            program::command_in_shell(if is_pinned { Reach::Pinned } else { Reach::Team })?;
        let index = own_index_folder(project).map(|folder| [INDEX_FLAG.into(), folder]);
        let words = program.into_iter().chain(["hook".into()]).chain(index.into_iter().flatten());
        let command = words.map(|word| quoted(&word)).collect::<Vec<_>>().join(" ");
        self.edit(project.root.path(), files, |settings| {
            let path = ["hooks", self.event];
            // One that is there keeps its place and its other settings.
            settings.set_in_items(&path, "hooks", is_our_shell_line, "command", &json!(command));
            if settings.find_item(&path, "hooks", is_ours).is_some() {
                return Ok(());
            }
            if self.client == Client::Cursor && settings.get(&["version"]).is_null() {
                settings.set(&["version"], &json!(1))?;
            }
            settings.push(&["hooks"], self.event, &self.item(&command))
        })
    }

    pub fn remove(&self, root: &Path, files: &mut Files) -> Result<()> {
        self.edit(root, files, |settings| {
            let path = ["hooks", self.event];
            settings.remove_items(&path, "hooks", is_ours);
            for path in [&path[..], &path[..1]] {
                if [json!([]), json!({})].contains(&settings.get(path)) {
                    settings.remove(path);
                }
            }
            Ok(())
        })
    }

    fn item(&self, command: &str) -> Value {
        let run = json!({"type": "command", "command": command});
        match self.matcher {
            Some(matcher) => json!({"matcher": matcher, "hooks": [run]}),
            None if self.client == Client::Cursor => json!({"command": command}),
            None => run,
        }
    }

    fn edit(
        &self,
        root: &Path,
        files: &mut Files,
        change: impl FnOnce(&mut Json) -> Result<()>,
    ) -> Result<()> {
        let file = files.open(&root.join(self.file))?;
        let refusal = || format!("nothing was changed, because {} cannot be edited", self.file);
        let mut settings = Json::parse(file.editable_text()?).with_context(refusal)?;
        let before = settings.to_string();
        change(&mut settings).with_context(refusal)?;
        if settings.to_string() != before {
            file.text = settings.to_string();
        }
        Ok(())
    }
}

fn is_ours(item: &Value) -> bool {
    is_our_shell_line(item)
        || item["args"][0] == "hook" && item["command"].as_str().is_some_and(program::is_named_by)
}

fn is_our_shell_line(item: &Value) -> bool {
    let command = item["command"].as_str().and_then(|command| command.split_once(" hook"));
    command.is_some_and(|(program, rest)| {
        program::is_named_by(program.trim_matches(['\'', '"']))
            && (rest.is_empty() || rest.starts_with(" --"))
    })
}

/// For the shell that runs a hook.
fn quoted(word: &str) -> String {
    let word = if cfg!(windows) { word.replace('\\', "/") } else { word.into() };
    // PowerShell takes a quoted program for a string, so a drive's `:` must not need quotes.
    if word.chars().all(|letter| letter.is_ascii_alphanumeric() || "/._-:=".contains(letter)) {
        word
    } else if cfg!(windows) {
        format!("\"{word}\"")
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
