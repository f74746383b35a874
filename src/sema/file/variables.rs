//! Tells the variables that have the name of a sought method without a parse. They are most occurrences of a name such as `size`.

use std::ops::Range;

use foldhash::HashSet;

use super::FileClassifier;
use crate::sema::Sought;
use crate::sema::catalog::is_method;
use crate::syntax::facts::Kind;
use crate::syntax::heuristics::macros::Grade;
use crate::syntax::lex::{TokenKind, Zone, plain_tokens};

impl FileClassifier<'_> {
    /// The offsets of those of `words` that plainly are no use of the sought methods.
    pub(super) fn plain_variables(&self, words: &[Range<usize>]) -> HashSet<usize> {
        let needs_call = |it: &Sought| {
            it.declarations.iter().any(|it| is_method(it.kind))
                && it.declarations.iter().all(|it| !it.head.is_static)
        };
        let Some(all @ [first, ..]) = self.subjects else { return HashSet::default() };
        let name = first.decl.name.as_str();
        if !all.iter().all(needs_call) {
            return HashSet::default();
        }
        let is_candidate = |word: &&Range<usize>| {
            self.text[(*word).clone()] == *name
                && stands_alone(self.text, word)
                && self.zone(word) == Zone::Code
        };
        let placed: Vec<_> = words
            .iter()
            .filter(is_candidate)
            .filter_map(|word| Some((self.code_owner(word)?, word)))
            .collect();
        let mut found = HashSet::default();
        for run in placed.chunk_by(|a, b| a.0 == b.0) {
            let owner = self.file.decl(run[0].0);
            // Some dialects name a method without calling it, so the function must show that it has such a variable.
            let has_variable = run.iter().any(|it| is_used_as_object(&self.text[it.1.end..]))
                || owner.head.parameters.iter().any(|it| it.name.as_deref() == Some(name));
            let Some(code) = owner.code.map(|it| it.range()).filter(|_| has_variable) else {
                continue;
            };
            found.extend(run.iter().map(|it| it.1.start));
            if run.iter().any(|it| ends_argument(&self.text[it.1.end..])) {
                for offset in self.macro_arguments(&self.text[code.clone()], name) {
                    found.remove(&(code.start + offset));
                }
            }
        }
        found
    }

    /// The offsets at which `name` ends an argument inside a macro's call. The macro may make a call of it.
    fn macro_arguments(&self, code: &str, name: &str) -> Vec<usize> {
        let is_macro = |callee: &&str| {
            self.outline.reading.dialect.macros.grade(callee) != Grade::Plain
                || self.unit.catalog.has(callee, Kind::Macro)
        };
        let (mut callees, mut last, mut offsets) = (Vec::new(), None, Vec::new());
        for token in plain_tokens(code) {
            let word = (token.kind == TokenKind::Word).then(|| token.text(code));
            if token.kind == TokenKind::OpenParen {
                callees.push(last);
            } else if token.kind == TokenKind::CloseParen {
                callees.pop();
            } else if word == Some(name)
                && ends_argument(&code[token.end as usize..])
                && callees.iter().flatten().any(is_macro)
            {
                offsets.push(token.start as usize);
            }
            last = word;
        }
        offsets
    }
}

fn ends_argument(after: &str) -> bool {
    after.trim_start().starts_with([',', ')'])
}

/// Whether the word is surely neither called, nor qualified, nor a member of something.
fn stands_alone(text: &str, word: &Range<usize>) -> bool {
    let (before, after) = (text[..word.start].trim_end(), text[word.end..].trim_start());
    // A comment or a directive may hide what comes before it.
    let is_first_on_line = text[before.len()..word.start].contains('\n');
    let last_line = before.rsplit('\n').next().filter(|_| is_first_on_line).unwrap_or_default();
    let is_hidden = last_line.contains("//") || last_line.contains('#');
    let leads = [".", "->", "::", "/", "\\", "template"];
    // As in `(max)()`.
    let is_called = after.trim_start_matches([')', ' ', '\t', '\r', '\n']).starts_with(['(', '/']);
    !is_hidden
        && !is_called
        && !leads.iter().any(|it| before.ends_with(it))
        && after.starts_with(|next: char| ".,;)]}[=!+-*&|?>".contains(next))
}

fn is_used_as_object(after: &str) -> bool {
    let after = after.trim_start();
    [".", "[", "=", "->", "+="].iter().any(|it| after.starts_with(it)) && !after.starts_with("==")
}
