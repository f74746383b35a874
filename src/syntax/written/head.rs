//! What a declaration's signature says about its type, parameters and bases.

use std::ops::Range;

use super::types::items;
use super::{Core, Path, Primitive, WrittenType, angle_end, path_at, tokenize, typed};
use crate::syntax::facts::{Declaration, Kind, Storage, is_operator_name};
use crate::syntax::lex::{TokenKind, Tokens};
use crate::syntax::limits::CUT_MARK;
use crate::syntax::prescan::{Grade, grade, has_fixture};

#[derive(Debug, Clone, Default)]
pub struct Head {
    /// Of all its template headers, in order. A default is the `written` type.
    pub template: Vec<Parameter>,
    /// It may drop out of an overload set for reasons that syntax does not show.
    pub is_constrained: bool,
    pub is_specialisation: bool,
    /// The arguments after the name of a specialised class.
    pub specialised: Vec<WrittenType>,
    /// A function's result, the type of data, or what an alias stands for.
    pub written: WrittenType,
    pub parameters: Vec<Parameter>,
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
pub struct Parameter {
    pub name: Option<String>,
    pub written: WrittenType,
    pub has_default: bool,
    pub is_pack: bool,
}

impl Head {
    pub fn of(declaration: &Declaration) -> Self {
        let Declaration { kind, name, signature, .. } = declaration;
        let tokens = tokenize(signature);
        let mut head = Self::default();
        let start = head.read_template_headers(&tokens);
        let rest = start..tokens.code_end;
        match (kind, &declaration.data) {
            (_, Some(data)) => {
                let tokens = tokenize(&data.type_text);
                head.written = typed(&tokens, 0..tokens.code_end, false).0;
                head.is_static = declaration.has_storage(Storage::Static);
            }
            (Kind::Test, _) if has_fixture(tokens.text(start)) => {
                let arguments = items(&tokens, start + 2..tokens.partner(start + 1));
                head.bases =
                    arguments.into_iter().map(|item| typed(&tokens, item, false).0).collect();
            }
            (Kind::Macro, _) => head.read_macro(signature),
            (Kind::Enum | Kind::EnumDeclaration, _) => {
                head.is_scoped =
                    rest.take(6).any(|index| matches!(tokens.text(index), "class" | "struct"))
            }
            (Kind::TypeAlias | Kind::TypeAliasTemplate, _) => {
                let equals = outer(&tokens, rest.clone())
                    .find(|&index| tokens.kind(index) == TokenKind::Equals);
                head.written =
                    typed(&tokens, equals.map_or(rest.end, |equals| equals + 1)..rest.end, false).0;
            }
            (Kind::TypedefDeclaration, _) => head.written = typedef(&tokens, rest, name),
            _ if kind.is_callable() => {
                head.read_function(&tokens, rest, name, signature.ends_with(CUT_MARK))
            }
            _ => head.read_class(&tokens, rest, name),
        }
        head
    }

    /// The fewest arguments that a call needs.
    pub fn required(&self) -> usize {
        self.parameters.iter().take_while(|parameter| !parameter.has_default).count()
    }

    pub fn takes(&self, count: usize) -> bool {
        count >= self.required() && (self.is_open || count <= self.parameters.len())
    }

    /// Returns the index after them.
    fn read_template_headers(&mut self, tokens: &Tokens) -> usize {
        let (mut start, mut index) = (0, 0);
        while index < tokens.code_end
            && !matches!(tokens.kind(index), TokenKind::Less | TokenKind::Equals)
        {
            let close = angle_end(tokens, index + 1, tokens.code_end)
                .filter(|_| tokens.text(index) == "template");
            let Some(close) = close else {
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
                self.template.push(Parameter {
                    name: is_named.then(|| tokens.text(last).into()),
                    written: equals
                        .map(|equals| typed(tokens, equals + 1..item.end, false).0)
                        .unwrap_or_default(),
                    has_default: equals.is_some(),
                    is_pack: (item.start..=last)
                        .any(|index| tokens.kind(index) == TokenKind::Ellipsis),
                });
            }
            (start, index) = (close + 1, close + 1);
        }
        self.is_constrained |= start > 0
            && ["enable_if", "EnableIf", "requires", "decltype"]
                .iter()
                .any(|word| tokens.source.contains(word));
        start
    }

    fn read_class(&mut self, tokens: &Tokens, range: Range<usize>, name: &str) {
        let colon =
            outer(tokens, range.clone()).find(|&index| tokens.kind(index) == TokenKind::Colon);
        let own = outer(tokens, range.start..colon.unwrap_or(range.end))
            .filter(|&index| tokens.text(index) == name)
            .last();
        self.is_specialisation = own.is_some_and(|own| tokens.kind(own + 1) == TokenKind::Less);
        let named = own.and_then(|own| path_at(tokens, own..range.end, 0).0.parts.pop());
        self.specialised = named.and_then(|part| part.arguments).unwrap_or_default();
        let bases = items(tokens, colon.map_or(range.end, |colon| colon + 1)..range.end);
        self.bases = bases.into_iter().map(|base| typed(tokens, base, false).0).collect();
    }

    fn read_function(&mut self, tokens: &Tokens, range: Range<usize>, name: &str, is_cut: bool) {
        let Some((word, open)) = find_parameters(tokens, range.clone(), name) else {
            self.is_open = true;
            return;
        };
        let close = tokens.partner(open);
        // The result ends where the qualified name starts.
        let mut starts: Vec<usize> = outer(tokens, range.start..word)
            .filter(|&index| tokens.kind(index) != TokenKind::Less)
            .collect();
        starts.pop_if(|last| {
            tokens.kind(*last) == TokenKind::OpenParen && tokens.partner(*last) > word
        });
        let mut name_start = starts.last().map_or(range.start, |&last| {
            tokens.after(last).max(angle_end(tokens, last + 1, word).map_or(0, |close| close + 1))
        });
        while let [.., qualifier, scope] = starts[..]
            && tokens.kind(scope) == TokenKind::Scope
        {
            name_start = qualifier;
            starts.truncate(starts.len() - 2);
        }
        let is_conversion = name
            .strip_prefix("operator ")
            .is_some_and(|rest| !rest.starts_with("new") && !rest.starts_with("delete"));
        self.written = typed(
            tokens,
            if is_conversion { word + 1..open } else { range.start..name_start },
            false,
        )
        .0;
        for index in starts.into_iter().chain(outer(tokens, close + 1..range.end)) {
            match (tokens.text(index), index > close) {
                ("static", _) => self.is_static = true,
                ("explicit", _) => self.is_explicit = true,
                ("virtual" | "override" | "final", _) => self.is_virtual = true,
                ("const", true) => self.is_const = true,
                ("&&", true) => self.needs_temporary = true,
                ("->", true) => {
                    let end = (index..range.end)
                        .find(|&end| matches!(tokens.text(end), "requires" | "override" | "final"));
                    self.written = typed(tokens, index + 1..end.unwrap_or(range.end), false).0;
                    self.is_virtual |= end.is_some_and(|end| tokens.text(end) != "requires");
                    break;
                }
                (":" | "=" | "requires", true) => break,
                _ => {}
            }
        }
        for item in items(tokens, open + 1..close) {
            let has = |kind| outer(tokens, item.clone()).any(|index| tokens.kind(index) == kind);
            let (written, name) = typed(tokens, item.clone(), true);
            let is_macro = name.is_none()
                && tokens.text(item.start).contains('_')
                && grade(tokens.text(item.start)) == Grade::Capitals
                && (item.len() == 1 || tokens.after(item.start + 1) == item.end);
            if has(TokenKind::Ellipsis) || is_macro {
                // A macro may stand for several parameters.
                self.is_open = true;
                self.parameters.extend(name.map(|name| Parameter {
                    name: Some(name),
                    has_default: true,
                    is_pack: true,
                    ..Parameter::default()
                }));
            } else if written != WrittenType::of(Core::Primitive(Primitive::Void))
                && tokens.text(item.start) != "this"
            {
                // So may one that supplies the default.
                let has_default = has(TokenKind::Equals)
                    || tokens.kind(item.end - 1) == TokenKind::CloseParen
                        && written.core != Core::Function
                        && name.is_some();
                self.parameters.push(Parameter { name, written, has_default, is_pack: false });
            }
        }
        self.is_open |= is_cut && close + 2 >= range.end;
    }

    /// Its parameters have names only. One without a list may stand for a type or a namespace.
    fn read_macro(&mut self, signature: &str) {
        let tokens = tokenize(signature.trim_start_matches('#'));
        if tokens.kind(2) == TokenKind::OpenParen && !tokens[2].is_spaced {
            let name = |item: Range<usize>| Parameter {
                name: Some(tokens.text(item.start).into()),
                ..Parameter::default()
            };
            (self.parameters, self.is_open) = (tokens.arguments(2).map(name).collect(), true);
        } else if (2..tokens.code_end).all(|index| tokens.kind(index) != TokenKind::OpenParen) {
            self.written = typed(&tokens, 2..tokens.code_end, false).0;
        }
    }
}

/// The tokens of `range` outside brackets and template lists, with each opening one.
fn outer(tokens: &Tokens, range: Range<usize>) -> impl Iterator<Item = usize> {
    let next = move |&index: &usize| {
        Some(tokens.after(angle_end(tokens, index, range.end).unwrap_or(index)))
    };
    std::iter::successors(Some(range.start), next).take_while(move |&index| index < range.end)
}

/// The function's name, or its `operator`, and the `(` of its parameters.
fn find_parameters(tokens: &Tokens, range: Range<usize>, name: &str) -> Option<(usize, usize)> {
    let is_operator = is_operator_name(name);
    let word = if is_operator { "operator" } else { name.trim_start_matches('~') };
    let list_after = |at: usize| {
        let mut next = at + 1;
        if is_operator {
            next = (at + 2..range.end).find(|&index| tokens.kind(index) == TokenKind::OpenParen)?;
        }
        next = angle_end(tokens, next, range.end).map_or(next, |close| close + 1);
        // `(max)(int)` and `max NO_EXPANSION (int)`
        next += usize::from(
            tokens.kind(next) == TokenKind::CloseParen
                || grade(tokens.text(next)) == Grade::Capitals,
        );
        let is_doubled = tokens.kind(next + 1) == TokenKind::OpenParen
            && tokens.after(next + 1) == tokens.partner(next.min(range.end));
        (tokens.kind(next) == TokenKind::OpenParen).then_some((at, next + usize::from(is_doubled)))
    };
    let mut places = outer(tokens, range.clone()).chain(range.clone());
    places.find_map(|at| list_after(Some(at).filter(|&at| tokens.text(at) == word)?))
}

fn typedef(tokens: &Tokens, range: Range<usize>, name: &str) -> WrittenType {
    let declarators = items(tokens, range);
    let Some(first) = declarators.first() else { return WrittenType::default() };
    let (mut written, _) = typed(tokens, first.clone(), true);
    if let Some(own) = declarators[1..]
        .iter()
        .find(|own| outer(tokens, (*own).clone()).any(|index| tokens.text(index) == name))
    {
        written.pointers =
            own.clone().filter(|&index| tokens.kind(index) == TokenKind::Star).count() as u8;
    }
    // A body too long for the signature has taken the names after it along.
    let tag = first.start + 2;
    if tokens.kind(tag) == TokenKind::Word && tokens.kind(tag + 1) == TokenKind::OpenBrace {
        written.core = Core::Named(Path::word(tokens.text(tag)));
    }
    written
}
