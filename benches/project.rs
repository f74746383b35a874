//! A tree with its index below `target`, and a minimal MCP client of it.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::measure::{cppidx, run};

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Symbol {
    pub symbol_id: String,
    pub r#type: String,
    pub short_name: String,
    pub qualified_name: String,
    pub relative_path: String,
    pub start_line: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct File {
    pub relative_path: String,
    pub symbols: usize,
}

pub struct Indexed {
    pub tree: PathBuf,
    pub index: PathBuf,
}

impl Indexed {
    /// The index is kept for the next benchmark.
    pub fn place(tree: &Path) -> Result<Self> {
        let name = tree.file_name().context("the tree has no name")?;
        Ok(Self { tree: tree.into(), index: Path::new(env!("CARGO_TARGET_TMPDIR")).join(name) })
    }

    pub fn new(tree: &Path) -> Result<Self> {
        let indexed = Self::place(tree)?;
        run(&mut indexed.command("update")).or_else(|_| run(&mut indexed.command("build")))?;
        Ok(indexed)
    }

    pub fn command(&self, name: &str) -> Command {
        let mut command = cppidx();
        command.arg(name).arg("--root").arg(&self.tree).arg("--index-root").arg(&self.index);
        command
    }

    pub fn files(&self) -> Result<Vec<File>> {
        #[derive(Deserialize)]
        struct Manifest {
            files: Vec<File>,
        }
        let bytes = std::fs::read(self.index.join("manifest.json"))?;
        Ok(serde_json::from_slice::<Manifest>(&bytes)?.files)
    }

    /// The number and size of the indexed files.
    pub fn read_sources(&self) -> Result<(usize, u64)> {
        let files = self.files()?;
        let sizes = files
            .iter()
            .map(|it| Ok(std::fs::read(self.tree.join(&it.relative_path))?.len() as u64));
        Ok((files.len(), sizes.sum::<Result<_>>()?))
    }

    /// Gives `folder` every `step`th source, as a link where that is possible.
    pub fn copy_sources(&self, folder: &Path, step: usize) -> Result<()> {
        for File { relative_path, .. } in self.files()?.iter().step_by(step) {
            let (from, to) = (self.tree.join(relative_path), folder.join(relative_path));
            std::fs::create_dir_all(to.parent().unwrap_or(folder))?;
            std::fs::hard_link(&from, &to).or_else(|_| std::fs::copy(&from, &to).map(drop))?;
        }
        Ok(())
    }

    /// About `count` symbols, evenly spread over all.
    pub fn sample(&self, count: usize) -> Result<Vec<Symbol>> {
        let files = self.files()?;
        let step = (files.iter().map(|file| file.symbols).sum::<usize>() / count).max(1);
        let (mut server, mut before, mut chosen) = (self.serve("classic")?, 0, Vec::new());
        for File { relative_path, symbols } in files {
            let first = (step - before % step) % step;
            before += symbols;
            if first < symbols {
                let listed = server.call("list_file_symbols", json!({"file": relative_path}))?;
                let listed: Vec<Symbol> = serde_json::from_value(listed)?;
                // A long list is cut.
                let picks = (first..symbols).step_by(step);
                chosen.extend(picks.map(|at| listed[at % listed.len()].clone()));
            }
        }
        Ok(chosen)
    }

    pub fn serve(&self, tools: &str) -> Result<Server> {
        let mut command = self.command("serve");
        command.args(["--tools", tools]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::null()).spawn()?;
        Ok(Server { output: BufReader::new(child.stdout.take().context("no output")?), child })
    }

    /// Returns once its watcher has caught up with the tree.
    pub fn serve_watching(&self, tools: &str) -> Result<Server> {
        let report = self.index.join(".watch_update_summary.json");
        let _ = std::fs::remove_file(&report);
        let mut server = self.serve(tools)?;
        while !report.exists() {
            ensure!(server.child.try_wait()?.is_none(), "the server ended");
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        Ok(server)
    }
}

pub struct Server {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Server {
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        let input = self.child.stdin.as_mut().context("no input")?;
        input.write_all(format!("{request}\n").as_bytes())?;
        let mut line = String::new();
        self.output.read_line(&mut line)?;
        let result = serde_json::from_str::<Value>(&line)?["result"].take();
        ensure!(!result.is_null(), "{request}: {line}");
        Ok(result)
    }

    /// The first text of a call that must succeed.
    pub fn text(&mut self, tool: &str, arguments: Value) -> Result<String> {
        let result = self.request("tools/call", json!({"name": tool, "arguments": arguments}))?;
        ensure!(result["isError"] == false, "{tool} {arguments}: {result}");
        Ok(result["content"][0]["text"].as_str().context("no text")?.into())
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Value> {
        Ok(serde_json::from_str(&self.text(tool, arguments)?)?)
    }

    /// As Linux gives it.
    pub fn peak_memory(&self) -> String {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id()))
            .unwrap_or_default();
        status
            .lines()
            .find_map(|it| it.strip_prefix("VmHWM:"))
            .map_or("an unknown size", str::trim)
            .into()
    }

    /// Resident now, in megabytes.
    pub fn memory(&self) -> Result<f64> {
        let (mut system, pid) = (sysinfo::System::new()?, sysinfo::Pid::from_u32(self.child.id()));
        system.refresh_processes(sysinfo::ProcessesToUpdate::Some(&[pid]), false);
        Ok(system.process(pid).context("the server ended")?.memory() as f64 / 1e6)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
