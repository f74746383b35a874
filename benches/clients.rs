//! `clients TREE` has 32 HTTP clients make 50,000 calls, while the index is
//! rebuilt again and again. Each reply is checked.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::measure::percentile;
use crate::project::{Indexed, Symbol};

const CLIENTS: usize = 32;
const CALLS: usize = 50_000;
/// The calls are made in this many parts, and memory is read after each.
const PARTS: usize = 10;

pub fn bench(tree: &Path) -> Result<()> {
    let indexed = Indexed::new(tree)?;
    let symbols = indexed.sample(2000)?;
    let mut command = indexed.command("serve");
    command.args(["--transport=http", "--http-port=0", "--enable-management-api"]);
    let mut child = command.stderr(Stdio::piped()).spawn()?;
    let mut lines = BufReader::new(child.stderr.take().context("no stderr")?).lines();
    let url = lines.find_map(|line| {
        Some(line.ok()?.split_once("listening on ")?.1.strip_suffix("/mcp")?.to_owned())
    });
    std::thread::spawn(move || lines.count());
    let measured = measure(&url.context("the server did not start")?, &symbols);
    child.kill()?;
    child.wait()?;
    measured
}

struct Client<'a> {
    url: &'a str,
    agent: ureq::Agent,
}

impl<'a> Client<'a> {
    fn new(url: &'a str) -> Self {
        Self { url, agent: ureq::Agent::config_builder().proxy(None).build().new_agent() }
    }

    fn post(&self, path: &str, body: &Value) -> Result<Value> {
        let mut reply = self.agent.post(format!("{}{path}", self.url)).send(body.to_string())?;
        Ok(serde_json::from_str(&reply.body_mut().read_to_string()?)?)
    }

    fn status(&self) -> Result<Value> {
        let mut reply = self.agent.get(format!("{}/management/status", self.url)).call()?;
        Ok(serde_json::from_str(&reply.body_mut().read_to_string()?)?)
    }

    /// Finds a symbol, reads it or asks what is at its line.
    fn call(&self, number: usize, symbols: &[Symbol]) -> Result<Duration> {
        let Symbol { symbol_id, qualified_name, relative_path, start_line, .. } =
            &symbols[number / 3 % symbols.len()];
        let (tool, arguments) = match number % 3 {
            0 => ("find_symbol", json!({"query": qualified_name, "file": relative_path})),
            1 => ("read_symbol", json!({"symbolId": symbol_id})),
            _ => {
                ("get_nearest_symbol_for_line", json!({"file": relative_path, "line": start_line}))
            }
        };
        let request = json!({"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": {"name": tool, "arguments": arguments}});
        let (start, reply) = (Instant::now(), self.post("/mcp", &request)?);
        let (time, result) = (start.elapsed(), &reply["result"]);
        let is_right =
            result["content"][0]["text"].as_str().is_some_and(|it| it.contains(relative_path));
        ensure!(
            reply["id"] == number && result["isError"] == false && is_right,
            "{request}: {reply}"
        );
        Ok(time)
    }
}

fn measure(url: &str, symbols: &[Symbol]) -> Result<()> {
    let (operator, clients) = (Client::new(url), [url; CLIENTS].map(Client::new));
    let (mut times, mut memory, mut builds) = (Vec::new(), Vec::new(), 0);
    let start = Instant::now();
    for part in 0..PARTS {
        let (next, end) = (&AtomicUsize::new(part * CALLS / PARTS), (part + 1) * CALLS / PARTS);
        std::thread::scope(|scope| {
            let converse = |client| {
                let numbers = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
                scope.spawn(move || {
                    numbers
                        .take_while(|it| *it < end)
                        .map(|it| Client::call(client, it, symbols))
                        .collect::<Result<Vec<_>>>()
                })
            };
            let threads = clients.each_ref().map(converse);
            while !threads.iter().all(|thread| thread.is_finished()) {
                let runner = &operator.status()?["runner"];
                if runner["running"] == false {
                    ensure!(builds == 0 || runner["lastExitCode"] == 0, "a build failed");
                    operator.post("/management/command", &json!({"command": "build"}))?;
                    builds += 1;
                }
                std::thread::sleep(Duration::from_millis(50));
            }
            for thread in threads {
                times.extend(thread.join().ok().context("a client crashed")??);
            }
            Ok(())
        })?;
        let bytes = operator.status()?["dashboard"]["server"]["ramBytes"].as_u64();
        memory.push(bytes.context("the server does not know its memory")? / 1_000_000);
    }
    let seconds = start.elapsed().as_secs_f64();
    operator.post("/management/command", &json!({"command": "stop_command"}))?;
    println!(
        "{} calls by {CLIENTS} clients in {seconds:.1} s, none failed; {builds} builds",
        times.len()
    );
    for (label, share) in
        [("median", 0.5), ("95%", 0.95), ("99%", 0.99), ("99.9%", 0.999), ("slowest", 1.0)]
    {
        println!("{label:8}{:>8.1} ms", percentile(times.clone(), share).as_secs_f64() * 1e3);
    }
    println!("the server's memory in MB, after each {} calls: {memory:?}", CALLS / PARTS);
    Ok(())
}
