//! A tree with its index in a scratch folder, and a minimal MCP client of it.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::measure::{cppidx, run};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Symbol {
    pub symbol_id: String,
    pub r#type: String,
    pub qualified_name: String,
    pub relative_path: String,
    pub start_line: u32,
}

pub struct Indexed {
    tree: PathBuf,
    index: TempDir,
}

impl Indexed {
    pub fn new(tree: &Path) -> Result<Self> {
        let indexed = Self { tree: tree.into(), index: tempfile::tempdir()? };
        run(&mut indexed.command("build"))?;
        Ok(indexed)
    }

    pub fn command(&self, name: &str) -> Command {
        let mut command = cppidx();
        command.arg(name).arg("--root").arg(&self.tree).arg("--index-root").arg(self.index.path());
        command
    }

    /// Up to `count` of the wanted symbols, chosen by a hash of their ids.
    pub fn sample(&self, count: usize, is_wanted: impl Fn(&Symbol) -> bool) -> Result<Vec<Symbol>> {
        let mut export = self.command("export");
        let mut child = export
            .args(["--kind=symbols", "--output=-"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let mut chosen = std::collections::BTreeMap::new();
        for line in BufReader::new(child.stdout.take().context("no output")?).lines() {
            let symbol: Symbol = serde_json::from_str(&line?)?;
            if is_wanted(&symbol) {
                chosen.insert(xxhash_rust::xxh3::xxh3_64(symbol.symbol_id.as_bytes()), symbol);
            }
            if chosen.len() > count {
                chosen.pop_last();
            }
        }
        child.wait()?;
        Ok(chosen.into_values().collect())
    }

    pub fn serve(&self) -> Result<Server> {
        let mut command = self.command("serve");
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        Ok(Server { output: BufReader::new(child.stdout.take().context("no output")?), child })
    }
}

pub struct Server {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Server {
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Value> {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}});
        self.child
            .stdin
            .as_mut()
            .context("no input")?
            .write_all(format!("{request}\n").as_bytes())?;
        let mut line = String::new();
        self.output.read_line(&mut line)?;
        let reply: Value = serde_json::from_str(&line)?;
        let text = reply["result"]["content"][0]["text"].as_str().with_context(|| line.clone())?;
        serde_json::from_str(text).with_context(|| line.clone())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
