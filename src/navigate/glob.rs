//! The contract's patterns: any case, anchored, `*` and `?` also match `/`, and braces are plain.

use anyhow::{Result, anyhow};
use globset::{GlobBuilder, GlobSet};

#[derive(Clone)]
pub struct Glob {
    set: GlobSet,
    /// The runs of characters that every match holds.
    literals: Vec<String>,
}

impl Glob {
    pub fn new(pattern: &str) -> Result<Self> {
        let (mut translated, mut literals) = (String::new(), vec![String::new()]);
        let mut rest = pattern;
        while let Some(letter) = rest.chars().next() {
            // A `]` that comes first belongs to the class, so `operator[]` holds none.
            let first_member = if rest.starts_with("[!") { 3 } else { 2 };
            let class_end = rest
                .get(first_member..)
                .filter(|_| letter == '[')
                .and_then(|members| members.find(']'));
            let length = class_end.map_or(letter.len_utf8(), |end| first_member + end + 1);
            match letter {
                '*' if translated.ends_with('*') => {}
                _ if class_end.is_some() || matches!(letter, '*' | '?') => {
                    translated.push_str(&rest[..length]);
                    literals.push(String::new());
                }
                _ => {
                    let letter = if letter == '\\' { '/' } else { letter };
                    translated.push_str(&globset::escape(letter.encode_utf8(&mut [0; 4])));
                    literals.last_mut().into_iter().for_each(|literal| literal.push(letter));
                }
            }
            rest = &rest[length..];
        }
        let glob =
            GlobBuilder::new(&translated).case_insensitive(true).backslash_escape(false).build();
        let set = glob.and_then(|glob| GlobSet::builder().add(glob).build());
        Ok(Self {
            set: set
                .map_err(|error| anyhow!("the pattern is not a valid glob: {}", error.kind()))?,
            literals,
        })
    }

    pub fn matches(&self, text: &str) -> bool {
        self.set.is_match(text)
    }

    /// The longest run that every match holds and that `separator` does not split.
    pub(super) fn longest_literal(&self, separator: impl Fn(char) -> bool) -> &str {
        self.literals
            .iter()
            .flat_map(|literal| literal.split(&separator))
            .max_by_key(|run| run.len())
            .unwrap_or_default()
    }
}
