//! Spells the name that a match holds.

use super::Extractor;
use crate::syntax::lex::TokenKind;
use crate::syntax::parse::matches::{Declarator, DeclaratorForm, Match};

pub struct Declared {
    /// The tokens of the words before the last `::`.
    pub qualifiers: Vec<usize>,
    /// The first token of the last name.
    pub word: usize,
    pub name: String,
    pub form: DeclaratorForm,
    /// The token that opens its parameter list, if it declares a function.
    pub parameters: Option<usize>,
    /// Not a pointer, reference, array or function.
    pub is_plain: bool,
}

impl Extractor<'_> {
    /// Returns nothing for a name that the source lacks.
    pub(super) fn declared(&self, found: &Match) -> Option<Declared> {
        let &Declarator { ref qualifiers, first, last, form, parameters, is_plain } =
            found.declarator.as_ref()?;
        let token = |piece: u32| self.parsed.skeleton.pieces[piece as usize].token as usize;
        let (word, last) =
            (token(first), token(last) - usize::from(form == DeclaratorForm::Conversion));
        let is_real =
            form != DeclaratorForm::Identifier || self.tokens.kind(word) == TokenKind::Word;
        is_real.then(|| Declared {
            qualifiers: qualifiers.iter().copied().map(token).collect(),
            word,
            name: self.tokens.join_tightly(word..=last),
            form,
            parameters: parameters.map(token),
            is_plain,
        })
    }
}
