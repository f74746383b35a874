//! Whether a word is a macro, by its spelling and the project's configuration.

use std::collections::BTreeSet;

/// Macros that `indexer_config.json` names because their shape misleads.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct MacroRules {
    /// These are dropped wherever they stand in a declaration, with their arguments.
    pub ignored: BTreeSet<String>,
    /// These are never taken for macros.
    pub identifiers: BTreeSet<String>,
    /// These head the body of a test.
    pub tests: BTreeSet<String>,
}

/// The rules for text that belongs to no file, such as a query.
pub static NO_RULES: MacroRules =
    MacroRules { ignored: BTreeSet::new(), identifiers: BTreeSet::new(), tests: BTreeSet::new() };

/// How much a word looks like a macro. Only its position can decide.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    Plain,
    /// `__device__`, `_In_opt_`: annotations, but also a standard library's own names.
    Reserved,
    Capitals,
}

impl MacroRules {
    pub fn grade(&self, word: &str) -> Grade {
        match grade_by_spelling(word) {
            Grade::Plain if self.tests.contains(word) || self.ignored.contains(word) => {
                Grade::Capitals
            }
            _ if self.identifiers.contains(word) => Grade::Plain,
            grade => grade,
        }
    }

    pub fn looks_like_macro(&self, word: &str) -> bool {
        self.grade(word) == Grade::Capitals
    }

    /// Whether the word is `__VA_ARGS__`, or a project's macro such as `PASS_ARGS`.
    pub fn stands_for_arguments(&self, word: &str) -> bool {
        self.looks_like_macro(word)
            && word.split('_').any(|part| matches!(part, "ARG" | "ARGS" | "PARAMS"))
    }

    /// Whether the word only says how a parameter is used, as `_In_opt_`, `__out` and `IN` do in Windows code.
    pub fn is_parameter_annotation(&self, word: &str) -> bool {
        let is_sal = matches!(word.as_bytes(), [b'_', b'A'..=b'Z', .., b'_'])
            || matches!(
                word.strip_prefix("__").and_then(|it| it.split('_').next()),
                Some("in" | "out" | "inout" | "deref")
            );
        (is_sal || matches!(word, "IN" | "OUT" | "INOUT" | "OPTIONAL"))
            && !self.identifiers.contains(word)
    }

    /// Whether a word that is a whole parameter may be a macro for several. It may as well be a type, as
    /// `SC_HANDLE` is.
    pub fn may_stand_for_parameters(&self, word: &str) -> bool {
        self.looks_like_macro(word) && word.contains('_')
    }
}

fn grade_by_spelling(word: &str) -> Grade {
    let bytes = word.as_bytes();
    if bytes.len() > 1
        && bytes.iter().all(|byte| !byte.is_ascii_lowercase() && byte.is_ascii())
        && bytes.iter().any(u8::is_ascii_uppercase)
    {
        Grade::Capitals
    } else if matches!(bytes, [b'_', b'_' | b'A'..=b'Z', ..]) {
        Grade::Reserved
    } else {
        Grade::Plain
    }
}
