//! Namespaces, types, functions, aliases and macros.

use super::declarator::Declared;
use super::{Context, Extractor, Statement};
use crate::syntax::facts::{Kind, ScopeKind, Using, UsingKind, split_scope};
use crate::syntax::lex::TokenKind;
use crate::syntax::limits::NESTING;
use crate::syntax::matches::{Form, Match, Point};
use crate::syntax::queries::Subject;

pub const ANONYMOUS_ENUM: &str = "<anonymous enum>";

impl Extractor<'_> {
    pub(super) fn namespace(&mut self, found: &Match) -> Option<Context> {
        let mut scope = self.context.scope;
        if let Some(Declared { qualifiers, word, .. }) = self.declared(found) {
            for word in qualifiers.into_iter().chain([word]).take(NESTING) {
                let name = self.tokens.join(word..=word);
                self.add(found, Kind::Namespace, scope, name.clone());
                if (word.saturating_sub(2)..word).any(|index| self.tokens.text(index) == "inline")
                    && self.tokens.kind(word - 1) == TokenKind::Word
                {
                    let (kind, lines) =
                        (UsingKind::InlineNamespace, self.lines(self.extent(found)));
                    self.facts.usings.push(Using {
                        kind,
                        scope,
                        name: String::new(),
                        target: name,
                        lines,
                        active_to_line: u32::MAX,
                    });
                }
                scope = self.nested_scope(scope, &[word]);
                self.namespaces.insert(scope);
            }
        }
        let scope_kind = if scope == 0 { ScopeKind::Global } else { ScopeKind::Namespace };
        let last_line = self.lines(self.extent(found)).end_line;
        let is_internal = self.context.is_internal || found.name.is_none();
        Some(Context {
            scope,
            scope_kind,
            is_internal,
            namespace: scope,
            last_line,
            ..self.context.inside()
        })
    }

    /// A class, struct, union or enum.
    pub(super) fn class(&mut self, found: &Match, kind: Kind) -> Option<Context> {
        let (qualifiers, word) = match found.name {
            Some(_) => {
                self.declared(found).map(|declared| (declared.qualifiers, Some(declared.word)))?
            }
            None => {
                (Vec::new(), self.context.statement.and_then(|statement| statement.typedef_name))
            }
        };
        let outer = self.qualified_scope(self.context.scope, &qualifiers);
        let name = word.map(|word| self.name_at(word));
        if found.second.is_none() {
            // `friend class A;` and `f(struct A *)` declare nothing here.
            let end = *self.extent(found).end();
            let ends_statement =
                [end, end + 1].iter().any(|&index| self.tokens.kind(index) == TokenKind::Semicolon);
            if ends_statement && !self.context.is_friend {
                self.add(found, kind.without_body(), outer, name?);
            }
            return None;
        }
        if let Some(name) = name.or_else(|| (kind == Kind::Enum).then(|| ANONYMOUS_ENUM.into())) {
            self.add(found, kind, outer, name);
        }
        let scope_kind = match kind {
            Kind::Class => ScopeKind::Class,
            Kind::Enum => ScopeKind::Enum,
            _ => ScopeKind::Struct,
        };
        let scope = self.nested_scope(outer, word.as_slice());
        let last_line = self.lines(self.extent(found)).end_line;
        Some(Context { scope, scope_kind, type_name: word, last_line, ..self.context.inside() })
    }

    /// One declarator of a function, variable or typedef statement.
    pub(super) fn declarator(&mut self, found: &Match) -> Option<Context> {
        let node = found.name?;
        let begun = self.context.statement.filter(|statement| statement.is(found));
        let mut statement = begun.unwrap_or(Statement::new(found, node.first));
        match self.declared(found) {
            Some(declared) if found.subject == Subject::Typedef => {
                statement.typedef_name =
                    statement.typedef_name.or(declared.is_plain.then_some(declared.word));
                self.add(found, Kind::TypedefDeclaration, self.context.scope, declared.name);
            }
            Some(declared) if declared.is_function => self.function(found, declared),
            Some(declared) => self.variable(found, node, declared, statement.declarators_start),
            None => {}
        }
        Some(Context { statement: Some(statement), ..self.context })
    }

    fn function(&mut self, found: &Match, declared: Declared) {
        let context = self.context;
        if context.is_friend && found.second.is_none() {
            return;
        }
        let label = self.parsed.skeleton.label(declared.word);
        let name = label.map_or(declared.name, |label| label.name.clone());
        let is_member = context.is_in_class() && !context.is_friend;
        let kind = match declared.form {
            Form::Destructor => Kind::Destructor,
            Form::Operator | Form::Conversion => Kind::Operator,
            Form::Identifier if label.is_some_and(|label| label.is_test) => Kind::Test,
            Form::Identifier if !is_member => Kind::Function,
            Form::Identifier
                if context.type_name.is_some_and(|class| self.tokens.text(class) == name) =>
            {
                Kind::Constructor
            }
            Form::Identifier => Kind::Method,
        };
        let outer = if context.is_friend { context.namespace } else { context.scope };
        let scope = self.qualified_scope(outer, &declared.qualifiers);
        self.add(
            found,
            if found.second.is_some() { kind } else { kind.without_body() },
            scope,
            name,
        );
    }

    /// The scope that written qualifiers name. Inside `namespace a`, `a::f` is `a::f` and not `a::a::f`.
    pub(super) fn qualified_scope(&mut self, outer: u32, qualifiers: &[usize]) -> u32 {
        let [first, rest @ ..] = qualifiers else { return outer };
        let first = self.tokens.text(*first);
        let mut enclosing = self.facts.scopes[outer as usize].as_str();
        // `namespace json { json::json() {} }` names a class after its namespace.
        let is_innermost_class = |enclosing: &str| {
            rest.is_empty() && enclosing.len() == self.facts.scopes[outer as usize].len()
        };
        while !enclosing.is_empty() {
            let (parent, name) = split_scope(enclosing);
            let is_type_name = first.starts_with(|letter: char| letter.is_ascii_uppercase());
            if name == first && !is_innermost_class(enclosing) && !(is_type_name && rest.is_empty())
            {
                let scope = self.scope_indexes.get(enclosing).copied().unwrap_or(outer);
                return self.nested_scope(scope, rest);
            }
            enclosing = parent;
        }
        self.nested_scope(outer, qualifiers)
    }

    pub(super) fn alias(&mut self, found: &Match) -> Option<Context> {
        let kind =
            if self.context.template.is_some() { Kind::TypeAliasTemplate } else { Kind::TypeAlias };
        self.add(found, kind, self.context.scope, self.declared(found)?.name);
        Some(self.closed(found))
    }

    /// A context in which nothing inside the match is indexed.
    pub(super) fn closed(&self, found: &Match) -> Context {
        Context { statement: Some(Statement::new(found, Point::default())), ..self.context }
    }

    pub(super) fn macro_definition(&mut self, found: &Match) -> Option<()> {
        let Declared { name, word, .. } = self.declared(found)?;
        let last = *self.extent(found).end();
        let has_parameters =
            self.tokens.kind(word + 1) == TokenKind::OpenParen && !self.tokens[word + 1].is_spaced;
        let close = (word..=last)
            .find(|&index| !has_parameters || self.tokens.kind(index) == TokenKind::CloseParen);
        let code = close.and_then(|close| self.code(found, close + 1..=last));
        self.add(found, Kind::Macro, 0, name).code = code;
        Some(())
    }

    pub(super) fn namespace_alias(&mut self, found: &Match) -> Option<()> {
        let Declared { name, word, .. } = self.declared(found)?;
        self.add(found, Kind::NamespaceAlias, self.context.scope, name.clone());
        let target = self.tokens.join_tightly(word + 2..=self.extent(found).end() - 1);
        self.add_using(found, UsingKind::NamespaceAlias, name, target);
        Some(())
    }

    pub(super) fn using(&mut self, found: &Match) -> Option<()> {
        let target = self.parsed.covered(found.name?);
        let is_directive = matches!(self.tokens.text(target.start() - 1), "namespace" | "enum");
        let target = self.tokens.join_tightly(target);
        let (kind, name) = if is_directive {
            (UsingKind::Directive, "")
        } else {
            (UsingKind::Declaration, split_scope(&target).1)
        };
        self.add_using(found, kind, name.into(), target.clone());
        Some(())
    }

    fn add_using(&mut self, found: &Match, kind: UsingKind, name: String, target: String) {
        let (scope, lines, active_to_line) =
            (self.context.scope, self.lines(self.extent(found)), self.context.last_line);
        self.facts.usings.push(Using { kind, scope, name, target, lines, active_to_line });
    }
}
