//! Namespaces, types, functions, aliases and macros.

use std::ops::Range;

use super::declarator::Declared;
use super::{Extractor, Statement, Surrounding};
use crate::syntax::facts::{Flag, HeadText, Kind, ScopeKind, Using, UsingKind, split_scope};
use crate::syntax::heuristics::conventions::{Convention, convention, has_fixture};
use crate::syntax::lex::TokenKind;
use crate::syntax::limits::{MACRO_ARGUMENTS, NESTING};
use crate::syntax::parse::matches::{DeclaratorForm, Match, Point};
use crate::syntax::parse::queries::Construct;

pub const ANONYMOUS_ENUM: &str = "<anonymous enum>";
/// A macro whose value has more tokens is not taken for a type or a constant.
const LONGEST_MACRO_TYPE: usize = 64;

impl Extractor<'_> {
    pub(super) fn namespace(&mut self, found: &Match) -> Option<Surrounding> {
        let mut scope = self.context.scope;
        if let Some(Declared { qualifiers, word, .. }) = self.declared(found) {
            for word in qualifiers.into_iter().chain([word]).take(NESTING) {
                let name = self.tokens.join(word..=word);
                self.add(found, Kind::Namespace, scope, name.clone(), word);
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
                        exported: self.context.is_exported,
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
        let is_in_unnamed_namespace = self.context.is_in_unnamed_namespace || found.name.is_none();
        Some(Surrounding {
            scope,
            scope_kind,
            is_in_unnamed_namespace,
            namespace: scope,
            last_line,
            ..self.context.inside()
        })
    }

    /// A class, struct, union or enum.
    pub(super) fn class(&mut self, found: &Match, kind: Kind) -> Option<Surrounding> {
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
                self.add(found, kind.without_body(), outer, name?, word?);
                self.describe_class(found, word, !qualifiers.is_empty());
            }
            return None;
        }
        let mut class = None;
        if let Some(name) = name.or_else(|| (kind == Kind::Enum).then(|| ANONYMOUS_ENUM.into())) {
            class = Some(self.facts.declarations.len());
            self.add(
                found,
                kind,
                outer,
                name,
                word.unwrap_or(*self.parsed.own_tokens(found.node).start()),
            );
            self.describe_class(found, word, !qualifiers.is_empty());
        }
        let scope_kind = match kind {
            Kind::Class => ScopeKind::Class,
            Kind::Enum => ScopeKind::Enum,
            _ => ScopeKind::Struct,
        };
        let scope = self.nested_scope(outer, word.as_slice());
        let last_line = self.lines(self.extent(found)).end_line;
        // The members of an unnamed union are those of the class around it.
        let access = if word.is_none() {
            self.context.access
        } else {
            (kind == Kind::Class).then_some(Flag::Private)
        };
        Some(Surrounding {
            scope,
            scope_kind,
            type_name: word,
            last_line,
            class,
            access,
            ..self.context.inside()
        })
    }

    /// Completes the class or enum that was just added, whose name is the token `word`.
    fn describe_class(&mut self, found: &Match, word: Option<usize>, is_qualified: bool) {
        let key = *self.parsed.own_tokens(found.node).start();
        let is_scoped = self.tokens.text(key) == "enum"
            && matches!(self.tokens.text(key + 1), "class" | "struct");
        let arguments = word.map(|word| self.arguments_after(word)).unwrap_or_default();
        let class = self.added();
        class.flags.insert_if(Flag::Scoped, is_scoped);
        class.flags.insert_if(Flag::Qualified, is_qualified);
        class.parts.template_arguments = arguments;
    }

    /// One declarator of a function, variable or typedef statement.
    pub(super) fn declarator(&mut self, found: &Match) -> Option<Surrounding> {
        let node = found.name?;
        let begun = self.context.statement.filter(|statement| statement.is(found));
        let mut statement = begun.unwrap_or(Statement::new(found, node.first));
        if begun.is_none() {
            self.functions.clear();
        }
        let specifiers = self.specifier_tokens(found, statement.declarators_start.piece);
        match self.declared(found) {
            Some(declared) if found.construct == Construct::Typedef => {
                statement.typedef_name =
                    statement.typedef_name.or(declared.is_plain.then_some(declared.word));
                self.add(
                    found,
                    Kind::TypedefDeclaration,
                    self.context.scope,
                    declared.name,
                    declared.word,
                );
                let (first, last) = self.parsed.own_tokens(node).into_inner();
                self.added().parts.written_type =
                    self.typedef_type(specifiers, first..last + 1, statement.typedef_name);
            }
            Some(declared) if declared.parameters.is_some() => {
                self.function(found, declared, specifiers)
            }
            Some(declared) => self.variable(found, node, declared, statement.declarators_start),
            None => {}
        }
        Some(Surrounding { statement: Some(statement), ..self.context })
    }

    fn function(&mut self, found: &Match, mut declared: Declared, specifiers: Range<usize>) {
        let context = self.context;
        if let (true, None, Some(declarator)) = (context.is_friend, found.second, &found.declarator)
        {
            self.friend(declarator.first);
            return;
        }
        let (own_word, label) = (declared.word, self.parsed.skeleton.label(declared.word));
        let mut is_test = label.is_some_and(|label| label.is_test);
        let (mut name, mut word) = (std::mem::take(&mut declared.name), own_word);
        if let Some(named) = self.named_by_pattern.take_if(|it| it.macro_word == own_word) {
            (name, word, is_test) = (named.name.name, named.name.word, named.is_test);
            declared.qualifiers = named.name.qualifiers;
        } else if let Some(label) = label {
            name.clone_from(&label.name);
            word = self.word_in_arguments(own_word, &name).unwrap_or(own_word);
        }
        let is_member = context.is_in_class() && !context.is_friend;
        let is_class_name =
            || context.type_name.is_some_and(|class| self.tokens.text(class) == name);
        let kind = match declared.form {
            DeclaratorForm::Destructor => Kind::Destructor,
            DeclaratorForm::Operator | DeclaratorForm::Conversion => Kind::Operator,
            DeclaratorForm::Identifier if is_test => Kind::Test,
            DeclaratorForm::Identifier if !is_member => Kind::Function,
            DeclaratorForm::Identifier if is_class_name() => Kind::Constructor,
            DeclaratorForm::Identifier => Kind::Method,
        };
        let outer = if context.is_friend { context.namespace } else { context.scope };
        let scope = self.qualified_scope(outer, &declared.qualifiers);
        self.functions.extend(found.name.map(|node| (node, self.facts.declarations.len())));
        let kind_by_body = if found.second.is_some() { kind } else { kind.without_body() };
        let meaning = label.and_then(|_| convention(self.tokens.text(own_word), self.tokens.rules));
        let function = self.add(found, kind_by_body, scope, name, word);
        function
            .flags
            .insert_if(Flag::Test, !is_test && matches!(meaning, Some(Convention::Test(_))));
        function.flags.insert_if(Flag::Qualified, !declared.qualifiers.is_empty());
        function.flags.insert_if(
            Flag::Virtual,
            is_member && matches!(meaning, Some(Convention::FunctionName(_))),
        );
        let is_declared_only = found.second.is_none()
            && matches!(meaning, Some(Convention::Test(_) | Convention::Function(_)));
        self.add_function_parts(found, &declared, specifiers);
        if is_declared_only {
            self.added().parts.parameters = HeadText::Apart("()".into());
        }
        if is_test && has_fixture(self.tokens.text(own_word)) {
            let arguments: Vec<_> =
                self.tokens.arguments(own_word + 1).take(MACRO_ARGUMENTS).collect();
            self.added().parts.bases =
                arguments.into_iter().map(|argument| self.excerpt(argument)).collect();
        }
    }

    /// The argument of the macro at `word` that is `name`, as in `STDMETHOD(name)`.
    fn word_in_arguments(&self, word: usize, name: &str) -> Option<usize> {
        (word + 1..self.tokens.after_call(word)).find(|&at| self.tokens.text(at) == name)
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

    pub(super) fn alias(&mut self, found: &Match) -> Option<Surrounding> {
        let kind =
            if self.context.template.is_some() { Kind::TypeAliasTemplate } else { Kind::TypeAlias };
        let Declared { name, word, .. } = self.declared(found)?;
        self.add(found, kind, self.context.scope, name, word);
        if let Some((first, last)) =
            found.written_type.map(|it| self.parsed.covered(it).into_inner())
        {
            self.added().parts.written_type = self.excerpt(first..last + 1);
        }
        Some(self.closed(found))
    }

    /// A context in which nothing inside the match is indexed.
    pub(super) fn closed(&self, found: &Match) -> Surrounding {
        Surrounding { statement: Some(Statement::new(found, Point::default())), ..self.context }
    }

    pub(super) fn macro_definition(&mut self, found: &Match) -> Option<()> {
        let Declared { name, word, .. } = self.declared(found)?;
        let last = *self.extent(found).end();
        let has_parameters =
            self.tokens.kind(word + 1) == TokenKind::OpenParen && !self.tokens[word + 1].is_spaced;
        let close = (word..=last)
            .find(|&index| !has_parameters || self.tokens.kind(index) == TokenKind::CloseParen);
        let code = close.and_then(|close| self.code(found, close + 1..=last));
        self.add(found, Kind::Macro, 0, name, word).code = code;
        if has_parameters {
            self.added().parts.parameters = self.excerpt(word + 1..close? + 1);
            self.added().parts.replacement = self.excerpt(close? + 1..last + 1);
        } else if last - word <= LONGEST_MACRO_TYPE {
            self.added().parts.written_type = self.excerpt(word + 1..last + 1);
        } else {
            self.added().parts.replacement = self.excerpt(word + 1..last + 1);
        }
        Some(())
    }

    pub(super) fn namespace_alias(&mut self, found: &Match) -> Option<()> {
        let Declared { name, word, .. } = self.declared(found)?;
        self.add(found, Kind::NamespaceAlias, self.context.scope, name.clone(), word);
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
        self.facts.usings.push(Using {
            kind,
            scope,
            name,
            target,
            exported: self.context.is_exported,
            lines,
            active_to_line,
        });
    }
}
