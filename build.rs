//! Builds the C++ parser: the grammar of the tree-sitter-cpp crate, with `grammar-patches/` applied.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// Names the tree-sitter-cpp crate's folder, for builds where `cargo metadata` cannot find it.
const CRATE_FOLDER_VARIABLE: &str = "CPPIDX_TREE_SITTER_CPP_DIR";
/// Differs from the stock name because the stock parser is linked too.
const GRAMMAR_NAME: &str = "cppidx";

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=grammar-patches");
    println!("cargo::rerun-if-env-changed={CRATE_FOLDER_VARIABLE}");
    // The main thread would get 1 MiB of stack, which is half of what any other gets.
    if env::var("TARGET")?.ends_with("windows-msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:8388608");
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").context("OUT_DIR is not set")?);
    let stock = match env::var_os(CRATE_FOLDER_VARIABLE) {
        Some(folder) => PathBuf::from(folder),
        None => find_stock_crate(&out).with_context(|| {
            format!("cannot find tree-sitter-cpp; set {CRATE_FOLDER_VARIABLE} to its folder")
        })?,
    };
    let grammar = patched_grammar(&stock.join("src/grammar.json"))?;
    let mut words = BTreeSet::new();
    collect_words(&grammar["rules"], &mut words);
    fs::write(out.join("keywords.txt"), Vec::from_iter(words).join("\n"))?;
    generate_parser(&grammar, &out)?;
    compile(&out, &stock.join("src/scanner.c"))
}

/// Asks cargo about a stub manifest: our own would need the dev-dependencies, which may be absent.
fn find_stock_crate(out: &Path) -> Result<PathBuf> {
    let stub = out.join("stub");
    fs::create_dir_all(&stub)?;
    fs::write(stub.join("lib.rs"), "")?;
    fs::write(
        stub.join("Cargo.toml"),
        "[package]\nname = 'stub'\nedition = '2021'\n[lib]\npath = 'lib.rs'\n\
         [dependencies]\ntree-sitter-cpp = '=0.23.4'\n[workspace]\n",
    )?;
    let output = Command::new(env::var_os("CARGO").context("CARGO is not set")?)
        .args(["metadata", "--offline", "--format-version=1"])
        .args(["--filter-platform", &env::var("TARGET")?, "--manifest-path"])
        .arg(stub.join("Cargo.toml"))
        .output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: Value = serde_json::from_slice(&output.stdout)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest = packages
        .find(|package| package["name"] == "tree-sitter-cpp")
        .and_then(|package| package["manifest_path"].as_str())
        .context("cargo metadata does not list it")?;
    Ok(Path::new(manifest).with_file_name(""))
}

fn patched_grammar(stock: &Path) -> Result<Value> {
    let mut grammar = read_json(stock)?;
    let mut patches: Vec<PathBuf> =
        fs::read_dir("grammar-patches")?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    patches.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    patches.sort();
    for path in patches {
        let steps: json_patch::Patch = serde_json::from_value(read_json(&path)?["patch"].take())
            .with_context(|| format!("{} holds no JSON Patch", path.display()))?;
        json_patch::patch(&mut grammar, &steps)
            .with_context(|| format!("{} does not apply", path.display()))?;
    }
    grammar["name"] = GRAMMAR_NAME.into();
    Ok(grammar)
}

/// Every word that a rule spells out.
fn collect_words<'a>(rule: &'a Value, words: &mut BTreeSet<&'a str>) {
    let is_word = |text: &&str| text.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_');
    match rule {
        Value::Object(_) if rule["type"] == "STRING" => {
            words.extend(rule["value"].as_str().filter(is_word))
        }
        Value::Object(parts) => parts.values().for_each(|part| collect_words(part, words)),
        Value::Array(parts) => parts.iter().for_each(|part| collect_words(part, words)),
        _ => {}
    }
}

fn read_json(path: &Path) -> Result<Value> {
    let read = || -> Result<Value> { Ok(serde_json::from_slice(&fs::read(path)?)?) };
    read().with_context(|| format!("cannot read {}", path.display()))
}

fn generate_parser(grammar: &Value, out: &Path) -> Result<()> {
    use tree_sitter_generate as generate;
    let (_, code) = generate::generate_parser_for_grammar(
        &grammar.to_string(),
        Some((0, 23, 4)),
        generate::OptLevel::default(),
        &mut Vec::new(),
    )?;
    // The generator turns optimisation off for large lexers, to compile sooner; we want the speed.
    let lines =
        code.lines().filter(|line| !(line.starts_with("#pragma") && line.contains("optimize")));
    fs::write(out.join("parser.c"), lines.collect::<Vec<_>>().join("\n"))?;
    let headers = out.join("tree_sitter");
    fs::create_dir_all(&headers)?;
    fs::write(headers.join("parser.h"), generate::PARSER_HEADER)?;
    fs::write(headers.join("alloc.h"), generate::ALLOC_HEADER)?;
    Ok(())
}

fn compile(out: &Path, scanner: &Path) -> Result<()> {
    // Beside parser.c, the scanner sees the same headers instead of its crate's older ones.
    fs::write(out.join("scanner.c"), fs::read(scanner)?)?;
    let mut build = cc::Build::new();
    for function in ["create", "destroy", "scan", "serialize", "deserialize"] {
        build.define(
            &format!("tree_sitter_cpp_external_scanner_{function}"),
            format!("tree_sitter_{GRAMMAR_NAME}_external_scanner_{function}").as_str(),
        );
    }
    build.std("c11").warnings(false).debug(false).include(out).flag_if_supported("-utf-8");
    build.file(out.join("parser.c")).file(out.join("scanner.c"));
    Ok(build.try_compile("cppidx-grammar")?)
}
