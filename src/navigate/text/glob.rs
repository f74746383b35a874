//! The contract's patterns: any case, anchored, `*` and `?` also match `/`, and braces are plain.
//!
//! globset would match bytes, so that `?` and "any case" failed on letters beyond ASCII.

use anyhow::{Result, anyhow};
use regex::Regex;

#[derive(Clone)]
pub struct Glob {
    regex: Regex,
    /// The runs of characters that every match holds.
    literals: Vec<String>,
}

impl Glob {
    pub fn new(pattern: &str) -> Result<Self> {
        let pattern = pattern.trim().replace('\\', "/");
        // The index spells `operator ==` without the space.
        let tight = |part: &str| part.starts_with(|letter: char| letter.is_ascii_punctuation());
        let pattern = match pattern.split_once("operator ") {
            Some((before, after)) if tight(after) && !after.starts_with(['*', '?', '_']) => {
                format!("{before}operator{after}")
            }
            _ => pattern,
        };
        let (mut source, mut literals) = (String::new(), vec![String::new()]);
        let mut rest = pattern.trim_start_matches("./");
        while let Some(letter) = rest.chars().next() {
            // A `]` that comes first belongs to the class, so `operator[]` holds none.
            let first_member = if rest.starts_with("[!") { 2 } else { 1 };
            let mut members =
                rest.char_indices().skip(first_member + 1).take_while(|_| letter == '[');
            let class_end = members.find(|(_, member)| *member == ']').map(|(at, _)| at);
            let (piece, after) = rest.split_at(class_end.map_or(letter.len_utf8(), |end| end + 1));
            match (letter, class_end) {
                (_, Some(end)) => {
                    let ranges: Vec<_> =
                        piece[first_member..end].split('-').map(regex::escape).collect();
                    source += &format!("[{}{}]", &"^"[..first_member - 1], ranges.join("-"));
                }
                ('*', _) => source += ".*",
                ('?', _) => source += ".",
                _ => source += &regex::escape(piece),
            }
            match literals.last_mut() {
                Some(run)
                    if class_end.is_none() && letter.is_ascii() && !matches!(letter, '*' | '?') =>
                {
                    run.push(letter)
                }
                _ => literals.push(String::new()),
            }
            rest = after;
        }
        let regex = Regex::new(&format!("(?is)^{source}$"));
        let invalid = |_| anyhow!("the pattern is not a valid glob; check the ranges in its [ ]");
        Ok(Self { regex: regex.map_err(invalid)?, literals })
    }

    pub fn matches(&self, text: &str) -> bool {
        self.may_end_with(text) && self.may_start_with(text) && self.regex.is_match(text)
    }

    pub fn literals(&self) -> impl Iterator<Item = &str> {
        self.literals.iter().map(String::as_str)
    }

    /// Whether every match starts with `part`, which is not empty.
    pub fn starts_with(&self, part: &str) -> bool {
        !part.is_empty() && self.literals[0].starts_with(part)
    }

    pub fn may_start_with(&self, text: &str) -> bool {
        self.literals[0].bytes().zip(text.bytes()).all(|(a, b)| a.eq_ignore_ascii_case(&b))
    }

    pub fn may_end_with(&self, text: &str) -> bool {
        let end = self.literals[self.literals.len() - 1].bytes();
        end.rev().zip(text.bytes().rev()).all(|(a, b)| a.eq_ignore_ascii_case(&b))
    }

    /// The longest ASCII run that every match holds and that `separator` does not split.
    pub fn longest_literal(&self, separator: impl Fn(char) -> bool) -> &str {
        let runs = self.literals.iter().flat_map(|literal| literal.split(&separator));
        runs.max_by_key(|run| run.len()).unwrap_or_default()
    }
}
