//! Whether the definitions of a macro lead to a `##`, judged without expanding it.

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

/// The words of its replacement that may be macros. Nothing if it pastes.
fn words_of(definition: &Decl) -> Option<Vec<String>> {
    let (text, parameters) =
        (definition.replacement(), definition.text_of(&definition.parts.parameters));
    if text.contains("##") || text.ends_with(CUT_MARK) {
        return None;
    }
    let words = plain_tokens(text).filter(|it| it.kind == TokenKind::Word).map(|it| it.text(text));
    Some(words.filter(|it| !has_word(parameters, it) && !is_reserved(it)).map(Into::into).collect())
}
