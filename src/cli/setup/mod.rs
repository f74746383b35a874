//! `cppidx setup`. Every file is read and changed in memory before the first is written.

mod arguments;
mod clients;
mod dialect;
mod entry;
mod file;
mod hook;
mod owner;
mod rules;
mod servers;
mod settings;

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::location::{Location, refuse_unmeant_root};
use super::output;
use super::program::{self, Reach};
use crate::base::notice::notice;
use crate::index::Project;
use crate::tools::Toolset;
use clients::Client;
use entry::ServerEntry;
use file::Files;
use hook::HookEntry;

#[derive(Args)]
pub struct Setup {
    client: Client,
    /// Also add the rules for agents to the project's instructions
    #[arg(long)]
    rules: bool,
    /// Also add a hook that updates the index after each edit
    #[arg(long)]
    hook: bool,
    /// Name the program and the project by absolute paths, which hold on this machine only
    #[arg(long, conflicts_with_all = ["url", "remove"])]
    pin: bool,
    /// Connect to a running server there, instead of starting one
    #[arg(long, conflicts_with_all = ["convert", "hook"])]
    url: Option<String>,
    /// The token for --url. It is written into the file
    #[arg(long, requires = "url", conflicts_with = "token_env")]
    token: Option<String>,
    /// The environment variable from which the client is to read the token
    #[arg(long, requires = "url", value_name = "NAME")]
    token_env: Option<String>,
    /// Instead, make the Python indexer's entries start cppidx, with the classic tools
    #[arg(long)]
    convert: bool,
    /// Take the entry, the rules and the hook out again
    #[arg(long, conflicts_with_all = ["convert", "url"])]
    remove: bool,
    /// Show the changes, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// The entry's name
    #[arg(long, default_value = "cppidx", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    name: String,
    /// Use the user's settings, and not the project's
    #[arg(long)]
    user: bool,
    /// Use this file for the entry
    #[arg(long, value_name = "PATH", conflicts_with = "user")]
    config: Option<PathBuf>,
    #[command(flatten)]
    location: Location,
}

impl Setup {
    pub fn run(mut self) -> Result<()> {
        let (project, mut files) = (self.location.project(0)?, Files::default());
        let entry = self.edit_entry(&project, &mut files)?;
        let adds_command = self.url.is_none() && !self.convert && !self.remove;
        if adds_command && (entry.is_pinned || entry.is_in_project || self.rules || self.hook) {
            refuse_unmeant_root(&project, self.location.root.is_some(), "--root")?;
        }
        if self.remove {
            self.remove_rules_and_hook(&project, &entry, &mut files)?;
        } else {
            self.put_rules_and_hook(&project, &entry, &mut files)?;
        }
        let changed = files.changed()?;
        if changed.is_empty() {
            return output::line("Nothing to change");
        }
        for file in &changed {
            if self.dry_run {
                output::line(format_args!("Would change {}", file.path.display()))?;
                without_tokens(&file.diff())?.lines().try_for_each(output::line)?;
            } else {
                file.write()?;
                output::line(format_args!("Changed {}", file.path.display()))?;
            }
        }
        if self.dry_run || self.remove {
            return Ok(());
        }
        if adds_command && entry.reach() == Reach::Team && !program::is_on_path() {
            output::line(match &program::command(Reach::Team)?[..] {
                [only] if only == program::NAME => {
                    "Next: put cppidx on the PATH, where the client looks for it, or use --pin."
                }
                _ => {
                    "The command fits this machine's installation. To share the entry, put cppidx on the PATH and run this again."
                }
            })?;
        }
        if changed.iter().any(|file| file.path == entry.path) {
            let step = self.client.next_step(&self.name, entry.is_in_project);
            output::line(format_args!("Next: {step}."))?;
        }
        let is_changed =
            |hook: &HookEntry| changed.iter().any(|file| file.path.ends_with(hook.file));
        if let Some(step) =
            HookEntry::of(self.client).filter(is_changed).and_then(|it| it.next_step())
        {
            output::line(format_args!("Next: {step}."))?;
        }
        Ok(())
    }

    /// Those that an earlier run wrote beside the entry are brought up to date unasked.
    fn put_rules_and_hook(
        &self,
        project: &Project,
        entry: &ServerEntry,
        files: &mut Files,
    ) -> Result<()> {
        let root = project.root.path();
        if self.rules && !rules::is_possible(self.client) {
            notice("this client has no file of rules; the server sends them as its instructions");
        } else if self.rules {
            let toolset = if self.convert { Toolset::Classic } else { Toolset::Lean };
            rules::put(self.client, root, Some(toolset), files)?;
        } else if entry.is_in_project {
            rules::put(self.client, root, None, files)?;
        }
        let Some(hook) = HookEntry::of(self.client) else {
            if self.hook {
                notice("setup knows no hook for this client; the server's watcher sees edits");
            }
            return Ok(());
        };
        // One with flags of its own is the user's choice.
        let is_plain = hook.command_in(root, files).is_some_and(|it| it.ends_with(" hook"));
        if self.hook || is_plain && entry.is_in_project && !entry.is_pinned && !self.convert {
            hook.put(project, entry.is_pinned, files)?;
        }
        Ok(())
    }

    fn remove_rules_and_hook(
        &self,
        project: &Project,
        entry: &ServerEntry,
        files: &mut Files,
    ) -> Result<()> {
        if entry.is_served || entry::is_set_up(self.client, project, files) {
            notice("another entry serves this project, so any rules and hook stay");
            return Ok(());
        }
        rules::remove(self.client, project, files)?;
        let root = project.root.path();
        match HookEntry::of(self.client) {
            Some(hook) if hook.command_in(root, files).is_some() => hook.remove(root, files),
            _ => Ok(()),
        }
    }
}

/// The old lines may hold one as well as the new. A reference to a variable is no secret.
fn without_tokens(diff: &str) -> Result<String> {
    let bearer = regex::Regex::new(r#"(?i)(Bearer +)[^${"\n](?:\\.|[^"\n])*"#)?;
    Ok(bearer.replace_all(diff, "$1<token>").into())
}
