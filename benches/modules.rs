//! `modules` times each module tool on a generated project.
//!
//! It has 4,000 modules in 7,000 files. Every file imports six modules, and one hub that all import.

use std::fs;
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::json;

use crate::measure::{HEADING, print_spread};
use crate::project::Indexed;

const MODULES: usize = 4000;
const FILES: usize = 7000;
const CALLS: usize = 400;
const TOOLS: [&str; 9] = [
    "find_module",
    "list_module_files",
    "search_modules",
    "get_module_map_summary",
    "get_module_info",
    "list_module_imports",
    "list_module_imported_by",
    "get_module_tree",
    "get_module_header_comment",
];

/// Every fourth is a primary module, and the next three are its partitions.
fn name(module: usize) -> String {
    let primary = format!("App.Area{}.Unit{}", module / 100, module / 4);
    if module.is_multiple_of(4) { primary } else { format!("{primary}:Part{}", module % 4) }
}

fn generate(root: &Path) -> Result<()> {
    for file in 0..FILES {
        let primary = name(file * 4 % MODULES);
        let mut text = match file {
            ..MODULES => format!("// Module {file}.\nexport module {};\n", name(file)),
            _ if file.is_multiple_of(10) => String::new(),
            _ => format!("module {primary};\n"),
        };
        let others = (1..=6).map(|step| name((file * 37 + step * 611) * 4 % MODULES));
        for import in ["std".into(), name(0)].into_iter().chain(others) {
            text += &format!("import {import};\n");
        }
        text.extend(
            (0..20).map(|number| format!("int f{file}_{number}() {{ return {number}; }}\n")),
        );
        let folder = root.join(format!("area{}", file / 100));
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(format!("unit{file}.cppm")), text)?;
    }
    Ok(())
}

pub fn bench() -> Result<()> {
    let tree = tempfile::tempdir()?;
    generate(tree.path())?;
    let indexed = Indexed { tree: tree.path().into(), index: tree.path().join(".index") };
    let mut server = indexed.serve_watching("classic")?;
    let counts = server.call("get_project_summary", json!({}))?["counts"].take();
    ensure!(counts["files"] == FILES && counts["modules"] == MODULES, "indexed {counts}");
    println!("{HEADING}");
    for tool in TOOLS {
        let mut times = Vec::new();
        for call in 0..CALLS {
            // One call in ten is the worst case, so that it counts in the percentile.
            let (module, pattern) = match call % 10 {
                0 => (0, "*".into()),
                _ => (call * 997 % MODULES, format!("App.Area{}.*", call % 40)),
            };
            let start = Instant::now();
            server.call(tool, json!({"moduleName": name(module), "pattern": pattern}))?;
            times.push(start.elapsed());
        }
        print_spread(tool, &times);
    }
    Ok(())
}
