//! `--queries`: a user's folder of `.scm` files.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::Args;

use crate::project::{Root, SourceFile, fit_for_index, load_queries};

#[derive(Args)]
pub struct QueryFolder {
    /// Use the .scm files in this folder: a changed copy of the built-in queries, or patterns for macro calls
    #[arg(long, value_name = "DIR")]
    queries: Option<PathBuf>,
}

impl QueryFolder {
    /// Makes a file be read with these queries, if any were named.
    pub fn apply_to(&self, source: &mut SourceFile) -> Result<()> {
        if let Some(folder) = &self.queries {
            Arc::make_mut(&mut source.reading).dialect.queries = Some(load_queries(folder)?);
        }
        Ok(())
    }

    /// The folder as an index remembers it. Fails if its queries do not compile.
    pub fn checked(&self, root: &Root) -> Result<Option<PathBuf>> {
        let Some(folder) = &self.queries else { return Ok(None) };
        fit_for_index(load_queries(folder)?)?;
        let folder = dunce::canonicalize(folder)?;
        Ok(Some(folder.strip_prefix(root.path()).unwrap_or(&folder).into()))
    }
}
