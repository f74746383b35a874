//! How each client spells a server's entry.

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::clients::Client;
use super::settings::ClientSettings;

pub enum BearerToken {
    Text(String),
    /// The name of an environment variable that the client reads.
    Variable(String),
}

impl Client {
    /// The keys that lead to the table of servers.
    pub fn servers_path(self, settings: &dyn ClientSettings) -> &'static [&'static str] {
        match self {
            Self::Codex => &["mcp_servers"],
            // Its second version also reads the first one's layout.
            Self::OpenCode if settings.get(&["mcp", "servers"]).is_object() => &["mcp", "servers"],
            Self::OpenCode => &["mcp"],
            Self::VsCode | Self::VisualStudio => &["servers"],
            Self::Zed => &["context_servers"],
            _ => &["mcpServers"],
        }
    }

    pub fn stdio_entry(self, command: &[String], arguments: &[String]) -> Value {
        let words = [command, arguments].concat();
        let (program, arguments) = (&words[0], &words[1..]);
        match self {
            Self::ClaudeCode | Self::CopilotCli | Self::VsCode | Self::VisualStudio => {
                json!({"type": "stdio", "command": program, "args": arguments})
            }
            Self::OpenCode => {
                json!({"type": "local", "command": words})
            }
            _ => json!({"command": program, "args": arguments}),
        }
    }

    /// The settings of an entry that put its tools before the model at once, and not behind a search.
    pub fn always_loaded(self) -> Vec<(&'static str, Value)> {
        match self {
            Self::ClaudeCode => vec![("alwaysLoad", json!(true))],
            Self::Codex => vec![("omit_tools_from", json!(["deferred"]))],
            Self::CopilotCli => vec![("tools", json!(["*"])), ("deferTools", json!("never"))],
            _ => Vec::new(),
        }
    }

    pub fn url_entry(self, url: &str, token: Option<&BearerToken>) -> Result<Value> {
        let mut entry = match self {
            Self::ClaudeCode | Self::CopilotCli | Self::VsCode | Self::VisualStudio => {
                json!({"type": "http", "url": url})
            }
            // Its file takes only programs, so this one stands between.
            Self::ClaudeDesktop => json!({"command": "npx", "args": ["-y", "mcp-remote", url]}),
            // There `url` means the older transport.
            Self::GeminiCli => json!({"httpUrl": url}),
            Self::OpenCode => json!({"type": "remote", "url": url}),
            _ => json!({"url": url}),
        };
        let bearer = |token: &str| json!({"Authorization": format!("Bearer {token}")});
        match (self, token) {
            (_, None) => {}
            (
                Self::ClaudeCode | Self::CopilotCli | Self::GeminiCli,
                Some(BearerToken::Variable(name)),
            ) => entry["headers"] = bearer(&format!("${{{name}}}")),
            (Self::Cursor | Self::VsCode, Some(BearerToken::Variable(name))) => {
                entry["headers"] = bearer(&format!("${{env:{name}}}"))
            }
            (Self::OpenCode, Some(BearerToken::Variable(name))) => {
                entry["headers"] = bearer(&format!("{{env:{name}}}"))
            }
            (Self::Codex, Some(BearerToken::Variable(name))) => {
                entry["bearer_token_env_var"] = json!(name)
            }
            (_, Some(BearerToken::Variable(_))) => {
                bail!("this client cannot read a token from the environment; use --token")
            }
            (Self::Codex, Some(BearerToken::Text(token))) => entry["http_headers"] = bearer(token),
            (Self::ClaudeDesktop, Some(BearerToken::Text(token))) => {
                entry["args"] = json!([
                    "-y",
                    "mcp-remote",
                    url,
                    "--header",
                    "Authorization:${CPPIDX_AUTHORIZATION}"
                ]);
                entry["env"] = json!({"CPPIDX_AUTHORIZATION": format!("Bearer {token}")});
            }
            (_, Some(BearerToken::Text(token))) => entry["headers"] = bearer(token),
        }
        Ok(entry)
    }
}
