//! Whether a call of a macro could paste its arguments into a name, judged without expanding it.

use foldhash::HashSet;

use super::catalog::{Catalog, Decl};
use crate::syntax::facts::Kind;
use crate::syntax::heuristics::keywords::is_reserved;
use crate::syntax::lex::{TokenKind, plain_tokens};
use crate::syntax::limits::CUT_MARK;
use crate::syntax::text::words::has_word;

/// A macro that leads to more definitions is taken to paste, since expanding its calls is then quicker.
const MOST_DEFINITIONS: usize = 60;

impl Catalog<'_> {
    /// False for a word that is no macro.
    pub fn may_paste(&self, name: &str) -> bool {
        self.pasters.get(name, || {
            let (mut pending, mut seen) = (vec![name.to_owned()], HashSet::default());
            let mut definitions = 0;
            while let Some(name) = pending.pop() {
                definitions += self.count_of(&name, |it| it == Kind::Macro);
                if definitions > MOST_DEFINITIONS {
                    return true;
                }
                for definition in self.declared(None, &name, usize::MAX, |_, it| it == Kind::Macro)
                {
                    let Some(words) = words_of(&definition) else { return true };
                    pending.extend(words.into_iter().filter(|it| seen.insert(it.clone())));
                }
            }
            false
        })
    }
}

/// The words of its replacement that may be macros. Nothing if it pastes, or calls whatever it is given.
fn words_of(definition: &Decl) -> Option<Vec<String>> {
    let (text, parameters) =
        (definition.replacement(), definition.text_of(&definition.parts.parameters));
    if text.contains("##") || text.ends_with(CUT_MARK) {
        return None;
    }
    let mut words = Vec::new();
    for token in plain_tokens(text).filter(|it| it.kind == TokenKind::Word) {
        let word = token.text(text);
        let is_parameter = word == "__VA_ARGS__" || has_word(parameters, word);
        if is_parameter && text[token.end as usize..].trim_start().starts_with('(') {
            return None;
        }
        words.extend((!is_parameter && !is_reserved(word)).then(|| word.into()));
    }
    Some(words)
}
