//! `cppidx client-config`

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::location::Location;
use super::output;
use super::program::{self, Reach};

#[derive(Args)]
pub struct ClientConfig {
    #[command(flatten)]
    location: Location,
}

impl ClientConfig {
    pub fn run(self) -> Result<()> {
        let project = self.location.project(0)?;
        let (root, index) = (project.root.path(), project.folder.path().to_string_lossy());
        let mut words = program::command(Reach::Pinned)?;
        words.extend(
            ["serve", "--project-root", &root.to_string_lossy(), "--index-root", &index]
                .map(String::from),
        );
        // The Python indexer's name for the entry, since prompts address tools by it.
        output::json(&json!({"mcpServers": {"mcp-cpp-project-indexer": {
            "command": words[0],
            "args": words[1..],
        }}}))
    }
}
