//! `questions LEVELDB GODOT INFINITY` asks the same questions of cppidx and
//! of rg and sed, and counts calls and bytes. It needs a Unix shell, rg, GNU sed and git.
//!
//! Each line of a file in `questions/` starts with a mark:
//!
//! | Mark | Line |
//! |---|---|
//! | `?` | A question |
//! | `!` | A command that prepares the copy of the tree |
//! | `>` | The arguments of cppidx |
//! | `$` | One call of the others. It may use what earlier calls showed |
//! | `+` | A file, or a line with the start of its text, that the answer must name |
//! | `-` | A line that looks alike, and that a right answer does not name |
//! | `~` | A text that the answer must hold |
//! | `<` | A file that a reader would also open |

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use regex::Regex;

const PROJECTS: [(&str, &str); 3] = [
    ("leveldb", include_str!("questions/leveldb.txt")),
    ("Godot", include_str!("questions/godot.txt")),
    ("infinity", include_str!("questions/infinity.txt")),
];
/// The most compact output of rg that still has line numbers.
const RG_OPTIONS: &str = "--heading\n--line-number\n--sort=path\n";

struct Question<'a>(Vec<(&'a str, &'a str)>);

struct Fact<'a> {
    path: &'a str,
    line: Option<(usize, &'a str)>,
}

#[derive(Default, Clone, Copy)]
struct Score {
    calls: usize,
    bytes: usize,
    right: usize,
}

impl<'a> Question<'a> {
    fn lines(&self, mark: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(own, _)| *own == mark).map(|(_, text)| *text)
    }

    /// Fails if the source does not say so.
    fn facts(&self, mark: &'a str, tree: &Path) -> Result<Vec<Fact<'a>>> {
        let fact = |text: &'a str| {
            let (path, rest) = text
                .split_once(':')
                .map_or((text, None), |(path, rest)| (path, rest.split_once(' ')));
            let line =
                rest.map(|(line, start)| line.parse().map(|line| (line, start))).transpose()?;
            let source =
                String::from_utf8_lossy(&fs::read(tree.join(path)).context(text.to_owned())?)
                    .into_owned();
            let holds = |(line, start): (usize, &str)| {
                source.lines().nth(line - 1).is_some_and(|it| it.trim().starts_with(start))
            };
            ensure!(line.is_none_or(holds), "the source does not say {text}");
            Ok(Fact { path, line })
        };
        self.lines(mark).map(fact).collect()
    }

    fn score(&self, outputs: &[String], tree: &Path) -> Result<Score> {
        let answer = outputs.concat();
        let is_right = self.facts("+", tree)?.iter().all(|fact| fact.is_named_in(&answer))
            && !self.facts("-", tree)?.iter().any(|fact| fact.is_named_in(&answer))
            && self.lines("~").all(|text| answer.contains(text));
        Ok(Score { calls: outputs.len(), bytes: answer.len(), right: is_right.into() })
    }

    fn bytes_of_files(&self, tree: &Path) -> Result<u64> {
        let paths: BTreeSet<&str> =
            self.facts("+", tree)?.iter().map(|it| it.path).chain(self.lines("<")).collect();
        paths.iter().map(|path| Ok(tree.join(path).metadata()?.len())).sum()
    }
}

impl Fact<'_> {
    /// The file's name, and its line before the next row that names a file.
    fn is_named_in(&self, answer: &str) -> bool {
        let name = self.path.rsplit('/').next().unwrap_or_default();
        let Some((line, _)) = self.line else { return answer.contains(name) };
        let patterns = [
            r"\w\.(h|cc|cpp|cppm)\b".into(),
            format!(r"\b{}\b", regex::escape(name)),
            format!(r"\b{line}\b"),
        ];
        let [any_file, own_file, number] =
            patterns.map(|it: String| Regex::new(&it).expect("the pattern is valid"));
        let mut is_in_file = false;
        answer.lines().any(|row| {
            is_in_file = if any_file.is_match(row) { own_file.is_match(row) } else { is_in_file };
            is_in_file && number.is_match(row)
        })
    }
}

fn shell(command: &str, folder: &Path, scratch: &Path) -> Result<String> {
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).current_dir(folder).stdin(Stdio::null());
    shell
        .env("RIPGREP_CONFIG_PATH", scratch.join("rg"))
        .env("CPPIDX", env!("CARGO_BIN_EXE_cppidx"));
    Ok(String::from_utf8_lossy(&shell.output()?.stdout).into_owned())
}

pub fn bench(trees: &[PathBuf]) -> Result<()> {
    let (mut totals, mut files, mut asked) = ([Score::default(); 2], 0, 0);
    println!("{:>19}{:>19}{:>9}", "cppidx", "rg and sed", "files");
    for ((project, text), source) in PROJECTS.iter().zip(trees) {
        let scratch = tempfile::tempdir()?;
        let tree = scratch.path().join(project);
        fs::write(scratch.path().join("rg"), RG_OPTIONS)?;
        ensure!(
            Command::new("cp").arg("-RH").arg(source).arg(&tree).status()?.success(),
            "cannot copy {}",
            source.display()
        );
        let run = |command: &str| shell(command, &tree, scratch.path());
        for block in text.split("\n\n") {
            let question =
                Question(block.lines().filter_map(|line| line.split_once(' ')).collect());
            question.lines("!").try_for_each(|command| run(command).map(drop))?;
            let ours = question
                .lines(">")
                .map(|arguments| run(&format!("\"$CPPIDX\" {arguments} --root .")));
            let outputs = [
                ours.collect::<Result<Vec<_>>>()?,
                question.lines("$").map(run).collect::<Result<_>>()?,
            ];
            for (outputs, total) in outputs.iter().zip(&mut totals) {
                let Score { calls, bytes, right } = question.score(outputs, &tree)?;
                print!("{calls:>3} ×{bytes:>7} {:6}", if right == 1 { "right" } else { "wrong" });
                *total = Score {
                    calls: total.calls + calls,
                    bytes: total.bytes + bytes,
                    right: total.right + right,
                };
            }
            let bytes = question.bytes_of_files(&tree)?;
            (files, asked) = (files + bytes, asked + 1);
            println!("{bytes:>9}  {project}: {}", question.lines("?").collect::<String>());
        }
    }
    for (name, Score { calls, bytes, right }) in ["cppidx", "rg and sed"].iter().zip(totals) {
        println!("{name}: {right} of {asked} right, {calls} calls, {bytes} bytes");
    }
    println!("reading the files that hold the answers: {files} bytes");
    Ok(())
}
