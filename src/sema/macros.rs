//! The project's own macros, as far as they give an expression its type or declare a local.

use super::bodies::statements_of;
use super::catalog::Decl;
use super::evaluate::Resolver;
use super::types::Type;
use super::unit::TranslationUnit;
use crate::syntax::body::{Expression, Id, MacroUse, slice};
use crate::syntax::expand::spell;
use crate::syntax::facts::Kind;
use crate::syntax::text::words::has_word;
use crate::syntax::written::Path;
use std::rc::Rc;

/// So many macro uses at the start of a body, and again before a name, may have declared that name.
const NEAR_MACROS: usize = 8;

impl TranslationUnit<'_> {
    /// `code` is the owner's. The result lacks the statements on which the words at those offsets do not depend.
    pub fn sliced(
        &self,
        owner: &Decl,
        code: &str,
        words: impl Iterator<Item = usize>,
    ) -> Option<String> {
        let mut offsets: Vec<u32> = words.map(|offset| offset as u32).collect();
        offsets.sort_unstable();
        let code = Some(code).filter(|_| owner.kind.is_callable())?;
        slice(code, &offsets, &owner.dialect().macros, &|name| self.declaring_texts(name))
    }

    /// The texts of all its definitions that may declare a local, which is quicker than choosing among them.
    fn declaring_texts(&self, name: &str) -> Rc<str> {
        if let Some(described) = self.dialect().describes(name) {
            return described.replacement().into();
        }
        self.catalog.declaring_texts.get(name, || {
            let definitions =
                self.catalog.declared(None, name, usize::MAX, |_, kind| kind == Kind::Macro);
            let texts: Vec<_> = definitions
                .iter()
                .map(|it| it.replacement())
                .filter(|it| may_declare(it))
                .collect();
            texts.join(" ").into()
        })
    }

    /// Its text, if it may declare a local.
    fn declaring_macro(&self, name: &str) -> Option<Rc<str>> {
        self.remembered.declaring_macros.get(name, || {
            let described = self.dialect().describes(name).map(|it| it.replacement());
            let code =
                described.or_else(|| Some(self.macros(name).first()?.replacement().into()))?;
            may_declare(&code).then(|| code.into())
        })
    }
}

impl Resolver<'_> {
    /// A local that a macro earlier in the block declares, as `Q_D(Widget)` does `d`.
    pub(super) fn macro_local(&self, path: &Path, at: usize) -> Option<Type> {
        if path.is_qualified() {
            return None;
        }
        // Such macros come first in a function or just before their use.
        let earlier = self.body.macros.partition_point(|used| used.reach.start <= at);
        let just_before = earlier.saturating_sub(NEAR_MACROS)..earlier;
        let near = (0..just_before.start.min(NEAR_MACROS)).chain(just_before).rev();
        let uses = near.map(|index| (&self.body.macros[index], &self.macro_locals[index]));
        uses.filter(|(used, _)| used.reach.contains(&at)).find_map(|(used, locals)| {
            let code = self.unit.declaring_macro(&used.name)?;
            let name = path.last();
            if !has_word(&code, name)
                && !code.contains("##")
                && !used.arguments.iter().any(|it| it == name)
            {
                return None;
            }
            let declare = || {
                let body = statements_of(&self.expansion_of(used), &self.unit.outline);
                let each = |inner: &Resolver| {
                    body.locals
                        .iter()
                        .enumerate()
                        .map(|(index, local)| (local.name.clone(), inner.local(index)))
                        .collect()
                };
                self.inside(&body, &self.context, each)
            };
            let locals = locals.get_or_init(declare);
            Some(locals.iter().find(|(name, _)| name == path.last())?.1.clone())
        })
    }

    fn expansion_of(&self, used: &MacroUse) -> String {
        let line = self.owner.lines.end_line;
        self.unit.expanding(&[], |vantage| {
            let is_called = !vantage.is_macro(&used.name, line, false, true);
            let call = if is_called {
                format!("{}({})", used.name, used.arguments.join(","))
            } else {
                used.name.clone()
            };
            let all = self.unit.expansions(vantage, &call, 0, line);
            all.iter().map(|it| spell(&it.tokens)).find(|it| may_declare(it)).unwrap_or_default()
        })
    }

    /// Whether one of the body's first macros may declare a type of this name.
    pub(super) fn may_macro_declare(&self, name: &str) -> bool {
        let mut definitions = self
            .body
            .macros
            .iter()
            .take(NEAR_MACROS)
            .filter_map(|used| self.unit.declaring_macro(&used.name));
        definitions.any(|code| {
            has_word(&code, name) && ["using", "typedef"].iter().any(|word| has_word(&code, word))
        })
    }

    /// `#define LOGGER (Logger::instance())`
    pub(super) fn macro_value(&self, name: &str) -> Option<Type> {
        let [definition] = &self.unit.macros(name)[..] else { return None };
        let code = match self.unit.catalog.code(definition) {
            _ if definition.head.is_open => return None,
            Some(code) => code,
            None => definition.text_of(&definition.parts.written_type).into(),
        };
        self.value_of(&code, &self.context)
    }

    /// What `<<` applies to if the expression is a macro such as `LOG(INFO)`. That is the end of its expansion,
    /// which need not be one expression.
    pub(super) fn macro_stream(&self, id: Id) -> Option<Type> {
        let callee = if let Expression::Call { callee, .. } = self.body.expressions[id] {
            callee
        } else {
            id
        };
        let Expression::Name { path, .. } = &self.body.expressions[callee] else { return None };
        let definition = self.unit.macros(path.last()).first()?.clone();
        Some(self.unit.remembered.streams.get(&definition.name, || {
            self.unit.remembered.streams.set(definition.name.clone(), Type::default());
            let code = self.unit.catalog.code(&definition).unwrap_or_default();
            let body = statements_of(&format!("{code}\n<< 0"), &definition.outline);
            let last = body.sites.last().map(|site| &body.expressions[site.expression]);
            let Some(Expression::Operator { symbol: "<<", operands }) = last else {
                return Type::default();
            };
            self.inside(&body, &self.context, |inner| inner.left_of_shift(operands[0]))
        }))
    }
}

/// Spares the parsing of macros that only check or log.
fn may_declare(code: &str) -> bool {
    let first = code
        .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .find(|word| !word.is_empty());
    !matches!(first, None | Some("do" | "if" | "while" | "switch" | "return"))
}
