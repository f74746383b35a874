//! Tells the variables that have the name of a sought method without a parse. They are most occurrences of a name such as `size`.

use std::ops::Range;

use foldhash::HashSet;

use super::FileClassifier;
use crate::sema::Decl;
use crate::sema::catalog::is_method;
use crate::syntax::expand::callees_with_argument;
use crate::syntax::facts::Kind;
use crate::syntax::heuristics::macros::Grade;
use crate::syntax::lex::Zone;

impl FileClassifier<'_> {
    /// The offsets of those of `words` that plainly are no use of the sought methods.
    pub(super) fn plain_variables(&self, words: &[Range<usize>]) -> HashSet<usize> {
        let needs_call = |method: &Decl| is_method(method.kind) && !method.head.is_static;
        let subjects = self.subjects.unwrap_or_default();
        let Some(name) = subjects
            .first()
            .map(|it| it.decl.name.as_str())
            .filter(|_| subjects.iter().all(|it| it.declarations.iter().all(|it| needs_call(it))))
        else {
            return HashSet::default();
        };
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
            // A macro may make a call of its argument.
            for (callee, at) in callees_with_argument(&self.text[code.clone()], name) {
                if owner.dialect().macros.grade(callee) != Grade::Plain
                    || self.unit.catalog.has(callee, Kind::Macro)
                {
                    found.remove(&(code.start + at));
                }
            }
        }
        found
    }
}

/// Whether the word is surely neither called, nor qualified, nor a member of something.
fn stands_alone(text: &str, word: &Range<usize>) -> bool {
    let (before, after) = (text[..word.start].trim_end(), text[word.end..].trim_start());
    // A comment or a directive may hide what comes before it.
    let is_first_on_line = text[before.len()..word.start].contains('\n');
    let last_line = before.rsplit('\n').next().filter(|_| is_first_on_line).unwrap_or_default();
    let is_hidden = last_line.contains("//") || last_line.contains('#');
    let leads = [".", "->", "::", "/", "\\", "template"];
    !is_hidden
        && !leads.iter().any(|it| before.ends_with(it))
        && after.starts_with(|next: char| ".,;)]}[=!+-*&|?>".contains(next))
}

fn is_used_as_object(after: &str) -> bool {
    let after = after.trim_start();
    after.starts_with(['.', '[', '=']) || after.starts_with("->") || after.starts_with("+=")
}
