//! `worst TREE` calls every tool with the commonest names and the widest patterns, every number at
//! its maximum, on the file with the most symbols. It prints each tool's slowest call and longest reply.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

use crate::project::Indexed;

const TEXTS: [&str; 5] = ["*", "Get", "size", "e", "*a*b*"];
/// They would narrow the search.
const NARROWING: [&str; 9] = [
    "word",
    "exactOnly",
    "callees",
    "writes",
    "tests",
    "testsOnly",
    "compact",
    "omitNulls",
    "omitEmpty",
];

pub fn bench(tree: &Path) -> Result<()> {
    let indexed = Indexed::new(tree)?;
    let largest =
        indexed.files()?.into_iter().max_by_key(|file| file.symbols).context("no files")?;
    let mut server = indexed.serve_watching("all")?;
    let mut cases = Vec::new();
    for text in TEXTS {
        let symbol = server
            .call("find_symbol", json!({"query": text, "symbolTypes": ["method"], "limit": 1}))?;
        let data = server.call("find_data", json!({"query": text, "limit": 1}))?;
        cases.push(json!({
            "query": text, "pattern": text, "moduleName": text, "reason": text, "revision": "HEAD",
            "file": largest.relative_path, "symbolId": symbol[0]["symbolId"], "dataId": data[0]["dataId"],
            "container": text, "line": 1, "items": [{"kind": "file", "file": largest.relative_path}],
        }));
    }
    // The lean tools also take files and ids.
    let header = server.call("find_files", json!({"pattern": "*base/logging.h", "limit": 1}))?;
    let ids = [1, 2].map(|case| cases[case]["symbolId"].clone());
    for query in
        [largest.relative_path.into(), header[0]["relativePath"].clone()].into_iter().chain(ids)
    {
        let mut case = cases[0].clone();
        case["query"] = query;
        cases.push(case);
    }

    println!("{:32}{:>9}{:>9}{:>8}  slowest with", "", "ms", "bytes", "errors");
    for tool in server.request("tools/list", json!({}))?["tools"].as_array().context("no tools")? {
        let name = tool["name"].as_str().unwrap_or_default();
        let mut calls: Vec<Value> =
            cases.iter().map(|case| arguments(&tool["inputSchema"], case)).collect();
        calls.dedup();
        let (mut slowest, mut longest, mut errors) = ((0, String::new()), 0, 0);
        for arguments in &calls {
            let start = Instant::now();
            let result =
                server.request("tools/call", json!({"name": name, "arguments": arguments}))?;
            slowest = slowest.max((start.elapsed().as_millis(), arguments.to_string()));
            longest = longest.max(result["content"][0]["text"].as_str().map_or(0, str::len));
            errors += usize::from(result["isError"] == true);
        }
        println!(
            "{name:32}{:>9}{longest:>9}{errors:>6}/{}  {:.70}",
            slowest.0,
            calls.len(),
            slowest.1
        );
    }
    println!("the server's memory: {:.0} MB", server.memory()?);
    Ok(())
}

fn arguments(schema: &Value, case: &Value) -> Value {
    let is_required =
        |key: &str| schema["required"].as_array().is_some_and(|all| all.contains(&key.into()));
    let mut arguments = Map::new();
    for (key, property) in schema["properties"].as_object().into_iter().flatten() {
        let value = match property["type"].as_str() {
            _ if is_required(key) || ["query", "line"].contains(&&**key) => case[key].clone(),
            Some("integer") => property["maximum"].clone(),
            Some("boolean") if !NARROWING.contains(&&**key) => true.into(),
            _ => Value::Null,
        };
        arguments.extend((!value.is_null()).then(|| (key.clone(), value)));
    }
    arguments.into()
}
