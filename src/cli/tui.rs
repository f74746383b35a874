//! `cppidx tui`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::flags::{EmitDetail, jobs, switch};
use super::location::RootFlags;
use crate::index::Project;
use crate::operate::TOKEN_VARIABLE;
use crate::project::variable;
use crate::tui::TuiSettings;

switch!(
    ManagementApi,
    "enable-management-api",
    "Start the server with the management API [default: as saved]"
);

#[derive(Args)]
pub struct Tui {
    #[command(flatten)]
    roots: RootFlags,
    /// Keep the settings below this folder [default: the user's configuration folder]
    #[arg(long, value_name = "DIR")]
    indexer_root: Option<PathBuf>,
    /// Parsing threads; 0 means one for each core [default: as saved]
    #[arg(long, value_name = "N", value_parser = jobs, allow_negative_numbers = true)]
    jobs: Option<usize>,
    /// Where the server is, or is to be [default: as saved, else http://127.0.0.1:8765]
    #[arg(long, value_name = "URL")]
    http_url: Option<String>,
    #[command(flatten)]
    management_api: ManagementApi,
    /// The server's token [default: $MCP_CPP_MANAGEMENT_TOKEN, else as saved]
    #[arg(long, value_name = "TOKEN")]
    management_token: Option<String>,
    #[command(flatten)]
    detail: EmitDetail,
}

impl Tui {
    pub fn run(self) -> Result<()> {
        let project = self.roots.project(".".as_ref(), 0)?;
        let mut settings = TuiSettings::load(&project, self.indexer_root.as_deref())?;
        let is_new = !settings.path.exists();
        let as_built = is_new.then(|| project.folder.remembered().options.emit_diagnostics);
        settings.jobs = self.jobs.unwrap_or(settings.jobs);
        settings.http_url = self.http_url.unwrap_or(settings.http_url);
        settings.management_api_enabled =
            Option::from(&self.management_api).unwrap_or(settings.management_api_enabled);
        settings.passing_token =
            variable(TOKEN_VARIABLE).filter(|_| self.management_token.is_none());
        settings.management_token = self.management_token.or(settings.management_token);
        settings.emit_diagnostic_file_indexes = Option::from(&self.detail)
            .or(as_built)
            .unwrap_or(settings.emit_diagnostic_file_indexes);
        crate::tui::run(Project { jobs: settings.jobs, ..project }, settings)
    }
}
