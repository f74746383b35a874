//! `worst TREE` calls every tool with the commonest names and the widest patterns, every number at
//! its maximum, on the file with the most symbols. It prints each tool's slowest call and longest reply,
//! and fails if a reply is too long, or is as long as it may be and does not say that it is cut.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use regex::Regex;
use serde_json::{Map, Value, json};

use crate::project::Indexed;

const TEXTS: [&str; 5] = ["*", "Get", "size", "e", "*a*b*"];
const LONGEST_REPLY: usize = 200_000;
/// A note in a second text item also counts.
const CUT_MARKS: &str =
    r#"\[cut: |There are more|"\w*[tT]runcated": ?(true|[1-9])|"complete": ?false"#;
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

    let (cut_marks, mut silent) = (Regex::new(CUT_MARKS)?, Vec::new());
    println!("{:32}{:>9}{:>9}{:>5}{:>8}  slowest with", "", "ms", "bytes", "cut", "errors");
    for tool in server.request("tools/list", json!({}))?["tools"].as_array().context("no tools")? {
        let name = tool["name"].as_str().unwrap_or_default();
        let mut calls: Vec<Value> =
            cases.iter().map(|case| arguments(&tool["inputSchema"], case)).collect();
        calls.dedup();
        let (mut slowest, mut longest, mut cut, mut errors) = ((0, String::new()), 0, 0, 0);
        for arguments in &calls {
            let start = Instant::now();
            let result =
                server.request("tools/call", json!({"name": name, "arguments": arguments}))?;
            slowest = slowest.max((start.elapsed().as_millis(), arguments.to_string()));
            let text = result["content"][0]["text"].as_str().unwrap_or_default();
            longest = longest.max(text.len());
            ensure!(text.len() <= LONGEST_REPLY, "{name} {arguments}: {} bytes", text.len());
            let is_flagged = !result["content"][1].is_null() || cut_marks.is_match(text);
            if !is_flagged && is_full(text, arguments) {
                silent.push(format!("{name} {arguments}"));
            }
            cut += usize::from(is_flagged);
            errors += usize::from(result["isError"] == true);
        }
        println!(
            "{name:32}{:>9}{longest:>9}{cut:>5}{errors:>6}/{}  {:.70}",
            slowest.0,
            calls.len(),
            slowest.1
        );
    }
    println!("the server's memory: {:.0} MB", server.memory()?);
    ensure!(silent.is_empty(), "cut silently:\n{}", silent.join("\n"));
    Ok(())
}

/// It has nearly all the bytes that it may, or a list with all the items.
fn is_full(text: &str, arguments: &Value) -> bool {
    let reply: Value = serde_json::from_str(text).unwrap_or_default();
    // The nearest so many are the whole answer.
    let fields = reply.as_object().into_iter().flatten().filter(|it| !it.0.starts_with("nearest"));
    let lists = fields.map(|(_, value)| value).chain([&reply]);
    let mut lengths = lists.filter_map(Value::as_array).map(Vec::len);
    text.len() > LONGEST_REPLY * 98 / 100 || lengths.any(|length| arguments["limit"] == length)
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
