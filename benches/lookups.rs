//! `lookups TREE` times a server's start and its searches by name, over stdio with the watcher on.
//!
//! The queries are made from an even sample of the symbols.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::json;

use crate::measure::{HEADING, print_spread, timed};
use crate::project::{Indexed, Server, Symbol};

const STARTS: usize = 21;
const IDLE: Duration = Duration::from_secs(5);

pub fn bench(tree: &Path) -> Result<()> {
    let indexed = Indexed::new(tree)?;
    let symbols = indexed.sample(1000)?;
    println!("{HEADING}");
    let start = || {
        let mut server = None;
        timed(|| server.insert(indexed.serve("classic")?).request("tools/list", json!({})))
    };
    print_spread("start to tools/list", &(0..STARTS).map(|_| start()).collect::<Result<Vec<_>>>()?);

    let mut server = indexed.serve_watching("all")?;
    std::thread::sleep(IDLE);
    let fresh = server.memory()?;
    // In path order, each would find the previous one's file at hand.
    let mut shuffled: Vec<&Symbol> = symbols.iter().collect();
    shuffled.sort_by_key(|it| xxhash_rust::xxh3::xxh3_64(it.symbol_id.as_bytes()));
    let exact = shuffled.iter().map(|symbol| timed(|| find_then_read(&mut server, symbol)));
    print_spread("find_symbol, then read_symbol", &exact.collect::<Result<Vec<_>>>()?);
    for tool in ["cpp_find", "cpp_show"] {
        let ask = |it: &&Symbol| timed(|| server.text(tool, json!({"query": it.qualified_name})));
        let times = shuffled.iter().map(ask).collect::<Result<Vec<_>>>()?;
        print_spread(&format!("exact, {tool}"), &times);
    }

    let names = symbols.iter().map(|symbol| symbol.short_name.as_str());
    let is_plain = |name: &&str| {
        name.len() >= 8 && name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_')
    };
    let names: Vec<&str> = names.filter(is_plain).step_by(3).collect();
    let middles: Vec<String> = names.iter().map(|name| name[1..name.len() - 1].into()).collect();
    let globs: Vec<String> =
        names.iter().map(|name| format!("{}*{}", &name[..4], &name[name.len() - 3..])).collect();
    let humps: Vec<String> = names.iter().filter_map(|name| initials(name)).collect();
    let searches = [
        ("substring", "find_symbol", "query", &middles),
        ("substring", "cpp_find", "query", &middles),
        ("glob", "find_symbols_glob", "pattern", &globs),
        ("glob", "cpp_find", "query", &globs),
        ("humps", "cpp_find", "query", &humps),
    ];
    for (kind, tool, key, queries) in searches {
        let times = queries.iter().map(|query| timed(|| server.text(tool, json!({key: query}))));
        print_spread(&format!("{kind}, {tool}"), &times.collect::<Result<Vec<_>>>()?);
    }
    std::thread::sleep(IDLE);
    println!(
        "idle memory: {fresh:.0} MB at first, {:.0} MB after these searches",
        server.memory()?
    );
    Ok(())
}

fn find_then_read(server: &mut Server, symbol: &Symbol) -> Result<String> {
    let found = server.call("find_symbol", json!({"query": symbol.qualified_name}))?;
    ensure!(!found[0].is_null(), "{} was not found", symbol.qualified_name);
    server.text("read_symbol", json!({"symbolId": found[0]["symbolId"]}))
}

/// `MRFW` for `MakeRoomForWrite`; nothing for a name with fewer than three humps.
fn initials(name: &str) -> Option<String> {
    let starts = name
        .as_bytes()
        .windows(2)
        .filter(|it| it[0].is_ascii_uppercase() && it[1].is_ascii_lowercase());
    Some(starts.map(|it| char::from(it[0])).collect::<String>()).filter(|it| it.len() >= 3)
}
