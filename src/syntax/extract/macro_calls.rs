//! Macro calls that stand among declarations, and the declarations that a user's patterns make of them.

use std::ops::Range;

use super::Extractor;
use crate::syntax::facts::{DataDetails, Initializer, Kind, ScopeKind};
use crate::syntax::lex::TokenKind;
use crate::syntax::parse::matches::{Extent, Match};
use crate::syntax::parse::queries::Construct;

/// The name that a pattern finds in a macro call.
pub struct CapturedName {
    pub name: String,
    pub word: usize,
    /// The tokens of the words before the last `::`.
    pub qualifiers: Vec<usize>,
}

/// A pattern's name for the function whose head is the macro at the token `macro_word`.
pub struct NamedBody {
    pub macro_word: usize,
    pub name: CapturedName,
    pub is_test: bool,
}

impl Extractor<'_> {
    pub(super) fn is_macro_call(&self, found: &Match) -> bool {
        self.parsed.first_piece(found.node).text(self.tokens) == "@"
    }

    pub(super) fn macro_call(&mut self, found: &Match) -> Option<()> {
        let (macro_word, last) = self.parsed.covered(found.node).into_inner();
        if found.construct == Construct::MacroCall {
            let call = self.mention(self.tokens.join(macro_word..=macro_word), macro_word, last);
            self.facts.mentions.macro_calls.push(call);
            return Some(());
        }
        let name = self.captured_name(found)?;
        let is_test = found.construct == Construct::Test;
        if (is_test || found.construct == Construct::Function)
            && self.parsed.skeleton.label(macro_word).is_some()
            && self.named_by_pattern.as_ref().is_none_or(|it| it.macro_word != macro_word)
        {
            // The body that follows is indexed in any case, and takes the first name that a pattern gives.
            self.named_by_pattern = Some(NamedBody { macro_word, name, is_test });
            return Some(());
        }

        let is_member = self.context.is_in_class();
        let kind = match found.construct {
            Construct::Function if is_member => Kind::MethodDeclaration,
            Construct::Function => Kind::FunctionDeclaration,
            Construct::Variable if is_member => Kind::Field,
            Construct::Variable => Kind::GlobalVariable,
            Construct::Test => Kind::Test,
            Construct::Class => Kind::Class,
            Construct::Struct => Kind::Struct,
            Construct::Union => Kind::Union,
            Construct::Enum => Kind::Enum,
            Construct::Enumerator => Kind::Enumerator,
            Construct::Alias | Construct::Typedef => Kind::TypeAlias,
            _ => return None,
        };
        let scope = self.qualified_scope(self.context.scope, &name.qualifiers);
        self.add(&Match { second: None, ..found.clone() }, kind, scope, name.name, name.word);
        let type_tokens = found.written_type.map_or(0..0, |it| self.argument_tokens(it));
        if kind.is_data() {
            let type_text = if type_tokens.is_empty() {
                String::new()
            } else {
                self.tokens.join(type_tokens.start..=type_tokens.end - 1)
            };
            let scope_kind =
                if name.qualifiers.is_empty() { self.context.scope_kind } else { ScopeKind::Class };
            self.added().data = Some(DataDetails {
                scope_kind,
                type_text,
                storage: self
                    .queries
                    .setting(found.pattern, "storage")
                    .parse()
                    .into_iter()
                    .collect(),
                initializer_kind: Initializer::None,
            });
        } else if kind.is_class() && !type_tokens.is_empty() {
            self.added().parts.bases = vec![self.excerpt(type_tokens)];
        } else {
            self.added().parts.written_type = self.excerpt(type_tokens);
        }
        Some(())
    }

    /// Empty for an argument that was left out.
    fn argument_tokens(&self, argument: Extent) -> Range<usize> {
        let (first, last) = self.parsed.covered(argument).into_inner();
        let is_empty = matches!(self.tokens.kind(first), TokenKind::Comma | TokenKind::CloseParen);
        if is_empty { 0..0 } else { first..last + 1 }
    }

    /// `@name` may be a word, a qualified name or a string. The pattern may add a prefix and a suffix.
    fn captured_name(&self, found: &Match) -> Option<CapturedName> {
        let tokens = self.argument_tokens(found.name?);
        let word = tokens.clone().next_back()?;
        let own = self.tokens.join(word..=word);
        let is_path = tokens
            .clone()
            .rev()
            .zip([TokenKind::Word, TokenKind::Scope].iter().cycle())
            .all(|(at, kind)| self.tokens.kind(at) == *kind);
        let own = match own.split_once('"') {
            Some((_, inside)) if tokens.len() == 1 => inside.strip_suffix('"').unwrap_or(inside),
            _ if is_path => &own,
            _ => return None,
        };
        let [prefix, suffix] =
            ["prefix", "suffix"].map(|key| self.queries.setting(found.pattern, key));
        let name = [prefix, own, suffix].concat();
        let qualifiers =
            (tokens.start..word).filter(|&at| self.tokens.kind(at) == TokenKind::Word).collect();
        (!name.is_empty() && !name.contains('\n')).then_some(CapturedName {
            name,
            word,
            qualifiers,
        })
    }
}
