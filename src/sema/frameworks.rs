//! Names whose meaning comes from a framework: Qt's `SIGNAL(…)` and `SLOT(…)`, and Unreal's `Super::`.

use super::classify::{Access, Verdict};
use super::evaluate::Resolver;
use super::lookup::Query;
use super::names::Surroundings;
use super::referent::Referent;
use super::types::{Base, Context, Meaning, Naming};
use super::unit::TranslationUnit;
use crate::syntax::body::Expression;
use crate::syntax::heuristics::conventions::NAMING_MACROS;
use crate::syntax::written::Path;

impl Resolver<'_> {
    /// The method that `SIGNAL(…)` or `SLOT(…)` names is one of the argument before it, or else of `this`.
    pub(super) fn named_in_connection(&self, place: &Surroundings) -> Option<Verdict> {
        let (tokens, word, body) = (place.tokens, place.name.tokens.start, self.body);
        let naming = word.checked_sub(2).filter(|&it| NAMING_MACROS.contains(&tokens.text(it)))?;
        let is_naming = |id: &usize| {
            tokens
                .starting_at(body.offsets[*id])
                .is_some_and(|it| NAMING_MACROS.contains(&tokens.text(it)))
        };
        let before = body.expressions.iter().find_map(|it| {
            let Expression::Call { arguments, .. } = it else { return None };
            Some(
                &arguments[..arguments
                    .iter()
                    .position(|it| body.offsets[*it] == tokens[naming].start)?],
            )
        })?;
        let class = match before.last()? {
            signal if is_naming(signal) => self.unit.owner(self.owner)?,
            object => match self.type_of(*object).base {
                Base::Class(class) => class,
                _ => return None,
            },
        };
        let Meaning::Values { mut found, is_doubtful: false } =
            self.unit.in_class(&class, Query::value(tokens.text(word)))?
        else {
            return None;
        };
        let count = tokens.arguments(word + 1).count();
        found.retain(|it| it.decl.kind.is_callable() && it.decl.head.takes(count));
        let referent = if found.len() == 1 {
            Referent::Resolved(found.pop()?)
        } else {
            Referent::Ambiguous(Some(found).filter(|it| !it.is_empty())?)
        };
        Some(Verdict::of(referent, Access::Read, Some(self.owner.kind)))
    }
}

impl TranslationUnit<'_> {
    /// Whether the path starts with a framework's name for a base. What the project's bases lack is then the framework's.
    pub(super) fn is_through_base_alias(&self, path: &Path, context: &Context) -> bool {
        let [first, _] = &path.parts[..] else { return false };
        matches!(self.meaning(&Path::parse(&first.name), context, true), Meaning::Type(_, Naming::Declaration(alias))
            if alias.kind.is_alias() && alias.made().is_some_and(|it| self.dialect().describes(it.macro_name()).is_some_and(|it| it.replacement().contains("$base"))))
    }
}
