//! `limits` tries each limit from both sides, and then the densest files that are allowed. Every
//! process that it starts has a cap on its address space and its processor time.

use std::fs;

use anyhow::{Result, ensure};
use serde_json::json;

use crate::measure::run;
use crate::project::{Indexed, Server};

const MOST_MEMORY: u64 = 4 << 30;
const MOST_SECONDS: u64 = 60;
const FILE: usize = 64 << 20;
const REQUEST: usize = 4 << 20;

/// An opening, and what is repeated to fill the file.
const DENSE: [(&str, &str); 16] = [
    ("", "int a;"),
    ("", "void f(){}\n"),
    ("", "struct a{};"),
    ("", "#define a\n"),
    ("", "#if a\n{\n#else\n"),
    ("", "a<"),
    ("", "a::"),
    ("", "("),
    ("", "{"),
    ("", "?;"),
    ("", "M(a)\n"),
    ("int ", "a,"),
    ("enum{", "a,"),
    ("import ", "a."),
    ("#define a ", "+-"),
    ("char a[]={", "0x00,"),
];

pub fn bench() -> Result<()> {
    for (resource, most) in [(libc::RLIMIT_AS, MOST_MEMORY), (libc::RLIMIT_CPU, MOST_SECONDS)] {
        // SAFETY: it only reads the struct.
        let status =
            unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most }) };
        ensure!(status == 0, "cannot set the cap");
    }
    println!("{:36}{:>9}{:>10}  diagnostic", "", "seconds", "peak, MB");
    let padded = |size: usize| format!("int kept;{}", " ".repeat(size - 9));
    both_sides("bytes of a file", FILE, padded, "64 MiB")?;
    for (open, close) in [("namespace n {", "}"), ("#if A\n", "\n#endif\n")] {
        let nested = |depth| format!("int kept;\n{}{}", open.repeat(depth), close.repeat(depth));
        both_sides(&format!("nested {open:?}"), 1024, nested, "1,024")?;
    }
    let nested = |depth| format!("int kept = {}0{};", "(".repeat(depth), ")".repeat(depth));
    both_sides("nested \"(\"", 1024, nested, "1,024")?;
    let declared = |parts: usize| format!("int kept;{}", "int a;".repeat(parts.div_ceil(3) - 1));
    both_sides("parts of declarations", 3_000_000, declared, "3 million")?;
    let tokens = |count: usize| format!("int kept;{}", ";".repeat(count - 3));
    both_sides("tokens", 32_000_000, tokens, "32 million")?;
    for (count, runs_out) in [(100, false), (100_000, true)] {
        let source = format!("int kept;\n{}", "int a = b < c,\n".repeat(count));
        let label = format!("work on {count} open templates");
        ensure!(build(&label, &source)?.0.contains("work allowed") == runs_out, "{label}");
    }
    replies()?;
    for (opening, unit) in DENSE {
        let mut source = format!("int kept;\n{opening}");
        source += &unit.repeat((FILE - source.len()) / unit.len());
        let (_, mut server, _scratch) = build(&format!("64 MiB of {unit:?}"), &source)?;
        ensure!(is_kept(&mut server)?, "{unit:?} cost what came before it");
    }
    Ok(())
}

/// Returns the diagnostics and a server.
fn build(label: &str, source: &str) -> Result<(String, Server, tempfile::TempDir)> {
    let scratch = tempfile::tempdir()?;
    fs::write(scratch.path().join("a.cc"), source)?;
    let indexed = Indexed { tree: scratch.path().into(), index: scratch.path().join(".index") };
    let (time, peak) = run(&mut indexed.command("build"))?;
    let diagnostics = String::from_utf8(indexed.command("diagnostics").output()?.stdout)?;
    let last = diagnostics.lines().rfind(|line| line.contains("a.cc")).unwrap_or_default();
    println!("{label:36}{:>9.2}{:>10}  {last:.110}", time.as_secs_f64(), peak / 1_000_000);
    Ok((diagnostics, indexed.serve("all")?, scratch))
}

fn is_kept(server: &mut Server) -> Result<bool> {
    Ok(server.text("find_data", json!({"query": "kept"}))?.contains("kept"))
}

fn both_sides(
    what: &str,
    limit: usize,
    source: impl Fn(usize) -> String,
    name: &str,
) -> Result<()> {
    let (diagnostics, mut server, _scratch) = build(&format!("{limit} {what}"), &source(limit))?;
    ensure!(!diagnostics.contains("a.cc") && is_kept(&mut server)?, "{what}: {diagnostics}");
    let (diagnostics, ..) = build(&format!("{} {what}", limit + 1), &source(limit + 1))?;
    ensure!(diagnostics.contains(name), "{what}: {diagnostics}");
    Ok(())
}

fn replies() -> Result<()> {
    let declared =
        |(name, length): (&str, usize)| format!("void {name}({});\n", "x".repeat(length - 9));
    let lengths = [("a", 1000), ("b", 1001), ("c", 2000), ("d", 2001)];
    let source = lengths.map(declared).concat() + &declared(("e", 990)).repeat(300);
    let (_, mut server, _scratch) = build("signatures, lines, replies, requests", &source)?;
    for (name, is_cut) in [("a", false), ("b", true)] {
        let found = server.call("find_symbol", json!({"query": name, "exactOnly": true}))?;
        let signature = found[0]["signature"].as_str().unwrap_or_default();
        ensure!(signature.chars().count() == 1000 && signature.ends_with('…') == is_cut);
    }
    let mut read = |first: u32, last: u32| {
        server.text("read_range", json!({"file": "a.cc", "startLine": first, "endLine": last}))
    };
    ensure!(!read(3, 3)?.contains('…') && read(4, 4)?.contains('…'), "a line of 2,000 characters");
    for (last, is_cut) in [(177, false), (182, true)] {
        let text = read(5, last)?;
        ensure!(text.len() <= 200_000 && text.contains("\"truncated\": true") == is_cut);
    }
    for (last, is_cut) in [(11, false), (13, true)] {
        let text = server.text("cpp_show", json!({"query": format!("a.cc:5-{last}")}))?;
        ensure!(text.len() <= 8000 && text.contains("[cut") == is_cut, "a lean reply");
    }
    let envelope = json!({"jsonrpc": "2.0", "id": 1, "method": "ping", "params": {"pad": ""}});
    for (size, is_refused) in [(REQUEST, false), (REQUEST + 1, true)] {
        let padding = "x".repeat(size - envelope.to_string().len());
        let refusal = server.request("ping", json!({"pad": padding})).err();
        ensure!(refusal.is_some_and(|it| it.to_string().contains("4 MiB")) == is_refused);
    }
    Ok(())
}
