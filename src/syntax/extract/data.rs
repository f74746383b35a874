//! Variables, fields, enumerators and concepts.

use super::declarator::Declared;
use super::symbols::ANONYMOUS_ENUM;
use super::{Extractor, Surrounding};
use crate::syntax::facts::{DataDetails, Flag, Initializer, Kind, ScopeKind, Storage, qualify};
use crate::syntax::lex::{OneLine, TokenKind};
use crate::syntax::parse::matches::{Extent, Match, Point};

impl Extractor<'_> {
    pub(super) fn variable(
        &mut self,
        found: &Match,
        declarator: Extent,
        declared: Declared,
        declarators_start: Point,
    ) {
        let context = self.context;
        let scope = self.qualified_scope(context.scope, &declared.qualifiers);
        // A qualifier is a class, unless this file shows it to be a namespace.
        let scope_kind = match declared.qualifiers.is_empty() {
            true => context.scope_kind,
            false if self.namespaces.contains(&scope) => ScopeKind::Namespace,
            false => ScopeKind::Class,
        };
        let is_field = matches!(scope_kind, ScopeKind::Class | ScopeKind::Struct);
        let kind = match (is_field, context.template.is_some()) {
            (true, true) if !context.is_in_class() => Kind::Field,
            (_, true) => Kind::VariableTemplate,
            (true, false) => Kind::Field,
            (false, false) => Kind::GlobalVariable,
        };
        let (own_first, own_last) = self.parsed.own_tokens(declarator).into_inner();
        let name_first = declared.qualifiers.first().copied().unwrap_or(declared.word);
        let specifiers = self.specifier_tokens(found, declarators_start.piece);
        let (type_text, storage) = self.type_and_storage([
            specifiers,
            own_first..name_first,
            declared.word + 1..own_last + 1,
        ]);
        self.spend(type_text.len());
        let (initializer_kind, value) = self.initializer_after(own_last);
        // Up to the `,` or `;` that the parser saw next.
        let next = declarator.last.piece as usize + 1;
        let end = self.parsed.skeleton.pieces.get(next).map_or(0, |piece| piece.token as usize);
        let code = (initializer_kind != Initializer::None)
            .then(|| self.code(found, value..=end.saturating_sub(1)))
            .flatten();
        let variable = self.add(found, kind, scope, declared.name, declared.word);
        variable.flags.insert_if(Flag::Qualified, !declared.qualifiers.is_empty());
        (variable.data, variable.code) =
            (Some(DataDetails { scope_kind, type_text, storage, initializer_kind }), code);
    }

    /// Reads the runs of tokens around a variable's name.
    fn type_and_storage(&self, runs: [std::ops::Range<usize>; 3]) -> (String, Vec<Storage>) {
        let (mut line, mut storage) = (OneLine::with_capacity(24), Vec::new());
        let specifiers_end = runs[0].end;
        for run in runs {
            let mut index = self.tokens.skip_markers(run.start);
            while index < run.end {
                let (token, text) = (self.tokens[index], self.tokens.text(index));
                let is_specifier = index < specifiers_end;
                if token.kind == TokenKind::OpenBrace && is_specifier {
                    index = self.tokens.partner(index);
                } else if let (true, Ok(word)) = (is_specifier, text.parse()) {
                    storage.push(word);
                    index += usize::from(self.tokens.kind(index + 1) == TokenKind::Text);
                } else if !token.is_annotation && !line.push(text, token.is_spaced)
                    || storage.len() > 16
                {
                    break;
                }
                index = self.tokens.skip_markers(index + 1);
            }
        }
        (line.finish(), storage)
    }

    /// With its first token.
    fn initializer_after(&self, declarator_end: usize) -> (Initializer, usize) {
        let mut index = declarator_end + 1;
        let mut is_in_bit_width = false;
        loop {
            index = self.tokens.skip_markers(index);
            match self.tokens.kind(index) {
                TokenKind::End => return (Initializer::None, index),
                _ if self.tokens[index].is_annotation => {}
                TokenKind::Equals => return (Initializer::Equals, index),
                TokenKind::OpenBrace => return (Initializer::Brace, index),
                TokenKind::OpenParen if !is_in_bit_width => return (Initializer::Paren, index),
                TokenKind::Colon => is_in_bit_width = true,
                TokenKind::Less | TokenKind::OpenParen => {}
                TokenKind::Number | TokenKind::Word if is_in_bit_width => {}
                _ => return (Initializer::None, index),
            }
            index = self.tokens.after(index);
        }
    }

    pub(super) fn enumerator(&mut self, found: &Match) -> Option<Surrounding> {
        let scope = &self.facts.scopes[self.context.scope as usize];
        let type_text = match self.context.type_name {
            Some(_) => scope.clone(),
            None => qualify(scope, ANONYMOUS_ENUM).into_owned(),
        };
        let has_value =
            self.extent(found).any(|index| self.tokens.kind(index) == TokenKind::Equals);
        self.named_value(
            found,
            Kind::Enumerator,
            type_text,
            if has_value { Initializer::Equals } else { Initializer::None },
        )
    }

    pub(super) fn concept(&mut self, found: &Match) -> Option<Surrounding> {
        self.named_value(found, Kind::Concept, "concept".into(), Initializer::Equals)
    }

    fn named_value(
        &mut self,
        found: &Match,
        kind: Kind,
        type_text: String,
        initializer_kind: Initializer,
    ) -> Option<Surrounding> {
        let Declared { name, word, .. } = self.declared(found)?;
        self.spend(type_text.len());
        let details = DataDetails {
            scope_kind: self.context.scope_kind,
            type_text,
            storage: Vec::new(),
            initializer_kind,
        };
        self.add(found, kind, self.context.scope, name, word).data = Some(details);
        Some(self.closed(found))
    }
}
