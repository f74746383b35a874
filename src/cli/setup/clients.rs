//! Where each client keeps its settings, and how it spells them.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::ValueEnum;
use serde_json::{Value, json};

use crate::project::{application_data, folder_in, home};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Client {
    ClaudeCode,
    ClaudeDesktop,
    Codex,
    Cursor,
    #[value(name = "vscode", alias = "vs-code")]
    VsCode,
    VisualStudio,
    #[value(alias = "lmstudio")]
    LmStudio,
}

pub enum Token {
    Text(String),
    /// The name of an environment variable that the client reads.
    Variable(String),
}

/// A post-edit hook: an item of a list in a JSON file.
pub struct Hook {
    pub file: &'static str,
    pub event: &'static str,
    pub item: Value,
    /// The file must say which version of its format it has.
    pub is_versioned: bool,
}

impl Client {
    /// The project's own, if the client has such a file and the user's is not asked for.
    pub fn config_file(self, root: &Path, of_user: bool) -> Result<PathBuf> {
        Ok(match (self, of_user) {
            (Self::ClaudeCode, false) => root.join(".mcp.json"),
            (Self::ClaudeCode, true) => folder_in("CLAUDE_CONFIG_DIR", "")?.join(".claude.json"),
            (Self::ClaudeDesktop, _) => {
                application_data()?.join("Claude/claude_desktop_config.json")
            }
            (Self::Codex, false) => root.join(".codex/config.toml"),
            (Self::Codex, true) => folder_in("CODEX_HOME", ".codex")?.join("config.toml"),
            (Self::Cursor, false) => root.join(".cursor/mcp.json"),
            (Self::Cursor, true) => home()?.join(".cursor/mcp.json"),
            (Self::VsCode, false) => root.join(".vscode/mcp.json"),
            (Self::VsCode, true) => application_data()?.join("Code/User/mcp.json"),
            (Self::VisualStudio, false) => root.join(".vs/mcp.json"),
            (Self::VisualStudio, true) => home()?.join(".mcp.json"),
            (Self::LmStudio, _) => home()?.join(".lmstudio/mcp.json"),
        })
    }

    pub fn servers_key(self) -> &'static str {
        match self {
            Self::Codex => "mcp_servers",
            Self::VsCode | Self::VisualStudio => "servers",
            _ => "mcpServers",
        }
    }

    pub fn stdio_entry(self, program: &str, arguments: &[String]) -> Value {
        match self {
            Self::ClaudeCode | Self::VsCode | Self::VisualStudio => {
                json!({"type": "stdio", "command": program, "args": arguments})
            }
            _ => json!({"command": program, "args": arguments}),
        }
    }

    pub fn url_entry(self, url: &str, token: Option<&Token>) -> Result<Value> {
        let mut entry = match self {
            Self::ClaudeCode | Self::VsCode | Self::VisualStudio => {
                json!({"type": "http", "url": url})
            }
            // Its file takes only programs, so this one stands between.
            Self::ClaudeDesktop => json!({"command": "npx", "args": ["-y", "mcp-remote", url]}),
            _ => json!({"url": url}),
        };
        let bearer = |token: &str| json!({"Authorization": format!("Bearer {token}")});
        match (self, token) {
            (_, None) => {}
            (Self::ClaudeCode, Some(Token::Variable(name))) => {
                entry["headers"] = bearer(&format!("${{{name}}}"))
            }
            (Self::Cursor | Self::VsCode, Some(Token::Variable(name))) => {
                entry["headers"] = bearer(&format!("${{env:{name}}}"))
            }
            (Self::Codex, Some(Token::Variable(name))) => {
                entry["bearer_token_env_var"] = json!(name)
            }
            (_, Some(Token::Variable(_))) => {
                bail!("this client cannot read a token from the environment; use --token")
            }
            (Self::Codex, Some(Token::Text(token))) => entry["http_headers"] = bearer(token),
            (Self::ClaudeDesktop, Some(Token::Text(token))) => {
                entry["args"] = json!([
                    "-y",
                    "mcp-remote",
                    url,
                    "--header",
                    "Authorization:${CPPIDX_AUTHORIZATION}"
                ]);
                entry["env"] = json!({"CPPIDX_AUTHORIZATION": format!("Bearer {token}")});
            }
            (_, Some(Token::Text(token))) => entry["headers"] = bearer(token),
        }
        Ok(entry)
    }

    /// Below the root, with the text that a new such file starts with.
    pub fn rules_file(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::ClaudeCode => Some(("CLAUDE.md", "")),
            Self::Codex => Some(("AGENTS.md", "")),
            Self::Cursor => Some((
                ".cursor/rules/cppidx.mdc",
                "---\ndescription: Finding and reading C++\nalwaysApply: true\n---\n",
            )),
            Self::VsCode | Self::VisualStudio => Some((".github/copilot-instructions.md", "")),
            Self::ClaudeDesktop | Self::LmStudio => None,
        }
    }

    pub fn hook(self, command: &str) -> Option<Hook> {
        let run = json!({"type": "command", "command": command});
        let (file, event, item) = match self {
            Self::ClaudeCode => (
                ".claude/settings.json",
                "PostToolUse",
                json!({"matcher": "Edit|Write", "hooks": [run]}),
            ),
            Self::Cursor => (".cursor/hooks.json", "afterFileEdit", json!({"command": command})),
            Self::VsCode => (".github/hooks/cppidx.json", "PostToolUse", run),
            Self::ClaudeDesktop | Self::Codex | Self::LmStudio | Self::VisualStudio => return None,
        };
        Some(Hook { file, event, item, is_versioned: self == Self::Cursor })
    }
}
