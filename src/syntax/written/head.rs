//! Reads the stored parts of a declaration's head: its type, parameters, template headers and bases.

use std::ops::Range;

use super::types::items;
use super::{Core, Primitive, WrittenType, typed};
use crate::syntax::facts::{Declaration, Flag, HeadText, Kind, Storage};
use crate::syntax::heuristics::angles::angle_end;
use crate::syntax::heuristics::macros::MacroRules;
use crate::syntax::lex::{TokenKind, Tokens, tokenize};
use crate::syntax::limits::CUT_MARK;

#[derive(Debug, Clone, Default)]
pub struct Head {
    /// The parameters of all its template headers, in order. A parameter's `written` type is its default.
    pub template: Vec<WrittenParameter>,
    /// It may drop out of an overload set for reasons that syntax does not show.
    pub is_constrained: bool,
    pub is_specialisation: bool,
    /// The arguments after the name of a specialisation, or after the class in a member's name.
    pub specialised: Vec<WrittenType>,
    /// A function's result, the type of data, or what an alias stands for.
    pub written: WrittenType,
    pub parameters: Vec<WrittenParameter>,
    /// C++23's `this Kite& self`, which takes no argument.
    pub object: Option<WrittenParameter>,
    /// It takes more arguments than `parameters`, or may.
    pub is_open: bool,
    pub is_const: bool,
    /// It has `&&` after its parameters.
    pub needs_temporary: bool,
    pub is_static: bool,
    pub is_explicit: bool,
    /// It says `virtual`, `override` or `final`.
    pub is_virtual: bool,
    /// `enum class`
    pub is_scoped: bool,
    /// For a test, the names among which its fixture is.
    pub bases: Vec<WrittenType>,
}

#[derive(Debug, Clone, Default)]
pub struct WrittenParameter {
    pub name: Option<String>,
    pub written: WrittenType,
    pub has_default: bool,
    pub is_pack: bool,
    /// It is one word that may be a macro for any number of parameters, and not a type.
    pub may_be_macro: bool,
}

impl Head {
    /// `rules` are those of the declaration's file.
    pub fn of(declaration: &Declaration, rules: &MacroRules) -> Self {
        let Declaration { kind, parts, .. } = declaration;
        let tokens_of = |part| tokenize(declaration.text_of(part), rules);
        let type_in = |text: &str, may_be_named: bool| {
            let tokens = tokenize(text, rules);
            typed(&tokens, 0..tokens.code_end, may_be_named).0
        };
        let mut head = Self {
            is_const: declaration.has(Flag::Const),
            needs_temporary: declaration.has(Flag::Rvalue),
            is_static: declaration.has(Flag::Static) || declaration.has_storage(Storage::Static),
            is_explicit: declaration.has(Flag::Explicit),
            is_virtual: [Flag::Virtual, Flag::Override, Flag::Final, Flag::Pure]
                .iter()
                .any(|it| declaration.has(*it)),
            is_scoped: declaration.has(Flag::Scoped),
            is_constrained: declaration.has(Flag::Constrained),
            bases: declaration.bases().map(|base| type_in(base, false)).collect(),
            ..Self::default()
        };
        if parts.template != HeadText::Absent {
            head.read_template_headers(&tokens_of(&parts.template));
        }
        if parts.template_arguments != HeadText::Absent {
            let list = tokens_of(&parts.template_arguments);
            let arguments = items(&list, 1..list.code_end.saturating_sub(1));
            head.specialised =
                arguments.into_iter().map(|item| typed(&list, item, false).0).collect();
        }
        if kind.is_class_or_enum() {
            head.is_specialisation = parts.template_arguments != HeadText::Absent;
        }

        let written = declaration
            .data
            .as_ref()
            .map_or(declaration.text_of(&parts.written_type), |data| &data.type_text);
        if !written.is_empty() && (*kind != Kind::Macro || !written.contains('(')) {
            head.written = type_in(written, *kind == Kind::TypedefDeclaration);
        }
        if parts.parameters == HeadText::Absent {
            head.is_open = kind.is_callable();
        } else if *kind == Kind::Macro {
            head.read_macro_parameters(&tokens_of(&parts.parameters));
        } else {
            head.read_parameters(&tokens_of(&parts.parameters));
        }
        head
    }

    /// Reads what a user writes after a function's name, such as `(int) const`.
    pub fn of_query(text: &str, rules: &MacroRules) -> Self {
        let (tokens, mut head) = (tokenize(text, rules), Self::default());
        head.read_parameters(&tokens);
        head.is_const = tokens.text(tokens.after(0)) == "const";
        head
    }

    /// The fewest arguments that a call needs.
    pub fn required(&self) -> usize {
        self.parameters.iter().take_while(|it| !it.has_default && !it.may_be_macro).count()
    }

    pub fn takes(&self, count: usize) -> bool {
        let has_no_most = self.is_open || self.parameters.iter().any(|it| it.may_be_macro);
        count >= self.required() && (has_no_most || count <= self.parameters.len())
    }

    fn read_template_headers(&mut self, tokens: &Tokens) {
        let mut index = 0;
        while index < tokens.code_end {
            let ("template", Some(close)) =
                (tokens.text(index), angle_end(tokens, index + 1, tokens.code_end))
            else {
                index = tokens.after(index);
                continue;
            };
            self.is_specialisation |= close == index + 2;
            for item in items(tokens, index + 2..close) {
                let equals = outer(tokens, item.clone())
                    .find(|&index| tokens.kind(index) == TokenKind::Equals);
                let last = equals.unwrap_or(item.end).saturating_sub(1);
                let is_named = last > item.start
                    && tokens.kind(last) == TokenKind::Word
                    && tokens.kind(last - 1) != TokenKind::Scope;
                self.is_constrained |=
                    !is_named || !matches!(tokens.text(item.start), "class" | "typename");
                self.template.push(WrittenParameter {
                    name: is_named.then(|| tokens.text(last).into()),
                    written: equals
                        .map(|equals| typed(tokens, equals + 1..item.end, false).0)
                        .unwrap_or_default(),
                    has_default: equals.is_some(),
                    is_pack: (item.start..=last)
                        .any(|index| tokens.kind(index) == TokenKind::Ellipsis),
                    may_be_macro: false,
                });
            }
            index = close + 1;
        }
    }

    /// `tokens` start with the `(`.
    fn read_parameters(&mut self, tokens: &Tokens) {
        self.is_open = tokens.kind(0) != TokenKind::OpenParen || tokens.source.ends_with(CUT_MARK);
        for item in items(tokens, 1..tokens.partner(0)) {
            let has = |kind| outer(tokens, item.clone()).any(|index| tokens.kind(index) == kind);
            let (written, name) = typed(tokens, item.clone(), true);
            let first = tokens.text(item.start);
            let may_be_macro = name.is_none()
                && tokens.after_call(item.start) == item.end
                && tokens.rules.may_stand_for_parameters(first);
            let is_macro = may_be_macro
                && (item.len() > 1
                    || tokens.rules.stands_for_arguments(first)
                    || tokens.rules.ignored.contains(first));
            if has(TokenKind::Ellipsis) || is_macro {
                self.is_open = true;
                self.parameters.extend(name.map(|name| WrittenParameter {
                    name: Some(name),
                    has_default: true,
                    is_pack: true,
                    ..WrittenParameter::default()
                }));
            } else if first == "this" {
                let (written, name) = typed(tokens, item.start + 1..item.end, true);
                self.is_const =
                    written.is_const || written.reference != Some(super::ReferenceKind::Lvalue);
                self.object =
                    Some(WrittenParameter { name, written, ..WrittenParameter::default() });
            } else if written != WrittenType::of(Core::Primitive(Primitive::Void)) {
                // A macro after the name may supply the default.
                let has_default = has(TokenKind::Equals)
                    || tokens.kind(item.end - 1) == TokenKind::CloseParen
                        && written.core != Core::Function
                        && name.is_some();
                self.parameters.push(WrittenParameter {
                    name,
                    written,
                    has_default,
                    is_pack: false,
                    may_be_macro,
                });
            }
        }
    }

    /// A macro's parameters have names only.
    fn read_macro_parameters(&mut self, tokens: &Tokens) {
        let name = |item: Range<usize>| WrittenParameter {
            name: Some(tokens.text(item.start).into()),
            ..WrittenParameter::default()
        };
        self.parameters = tokens.arguments(0).map(name).collect();
        self.is_open = true;
    }
}

/// The tokens of `range` outside brackets and template lists, with each opening one.
pub(super) fn outer(tokens: &Tokens, range: Range<usize>) -> impl Iterator<Item = usize> {
    let next = move |&index: &usize| {
        Some(tokens.after(angle_end(tokens, index, range.end).unwrap_or(index)))
    };
    std::iter::successors(Some(range.start), next).take_while(move |&index| index < range.end)
}
