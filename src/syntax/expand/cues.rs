//! The words among a file's declarations that may be macros which change what it declares.

use crate::syntax::facts::{Declaration, Facts, Flag, HeadText, IncludeKind, Kind, Lines};
use crate::syntax::heuristics::keywords::keyword;
use crate::syntax::heuristics::macros::Grade;
use crate::syntax::text::words::is_word_byte;
use crate::syntax::{Dialect, MacroRules};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum CueRole {
    /// It stands where a declaration could.
    Call,
    /// It was taken for an annotation, a type or an enumerator, and may hold whole declarations.
    Leader,
    /// It names a base that is known to derive from its template arguments.
    Base,
    /// It was taken for the name of a function, a variable or a class, and has arguments.
    CalledName,
    /// It was taken for a name, and a word beside it for an annotation. It may be the other way round.
    DoubtfulName,
    /// It names a namespace, or stands before `::` in a declared name.
    Scope,
    /// It follows `#include`.
    Include,
}

pub struct Cue<'a> {
    pub name: &'a str,
    pub role: CueRole,
    /// The word is the first of its spelling at or after this column of the first line.
    pub lines: Lines,
    pub column: u32,
    /// The head from the word on, if a signature shows that.
    pub excerpt: &'a str,
}

/// In no order. Nothing is looked up, so most of them are no macros.
pub fn cues<'a>(facts: &'a Facts, dialect: &Dialect) -> Vec<Cue<'a>> {
    let rules = &dialect.macros;
    let calls = facts.mentions.macro_calls.iter();
    let mut all: Vec<Cue> = calls
        .map(|it| Cue {
            name: &it.name,
            role: CueRole::Call,
            lines: it.lines,
            column: it.column,
            excerpt: "",
        })
        .collect();
    for include in facts.includes.iter().filter(|it| it.kind == IncludeKind::Macro) {
        let lines = Lines::new(include.line, include.line);
        all.push(Cue {
            name: first_word(&include.target),
            role: CueRole::Include,
            lines,
            column: 1,
            excerpt: "",
        });
    }
    let is_enumerator =
        |at: usize| facts.declarations.get(at).is_some_and(|it| it.kind == Kind::Enumerator);
    for (index, declaration) in facts.declarations.iter().enumerate() {
        let line = declaration.name_line();
        let at_name = |name, role| Cue {
            name,
            role,
            lines: Lines::new(line, line),
            column: declaration.name_offset.column,
            excerpt: "",
        };
        match declaration.kind {
            Kind::Macro | Kind::Test => {}
            // A list's macro stands first or last in its enum.
            Kind::Enumerator => {
                let is_at_edge =
                    !is_enumerator(index + 1) || !is_enumerator(index.saturating_sub(1));
                let is_bare = !declaration.signature.contains('=')
                    && rules.looks_like_macro(&declaration.name);
                all.extend(
                    (is_at_edge && is_bare).then(|| at_name(&declaration.name, CueRole::Leader)),
                );
            }
            _ => add_cues_of(declaration, rules, &mut all),
        }
        let templates = declaration
            .bases()
            .filter_map(|base| Some(last_word(base.split_once('<')?.0.trim_end())));
        all.extend(
            templates
                .filter(|it| dialect.describes_base(it).is_some())
                .map(|it| at_name(it, CueRole::Base)),
        );
    }
    all.retain(|it| it.role == CueRole::Include || dialect.may_expand(it.name));
    all
}

fn add_cues_of<'a>(declaration: &'a Declaration, rules: &MacroRules, all: &mut Vec<Cue<'a>>) {
    let Declaration { kind, signature, name_offset, .. } = declaration;
    let Some((before, rest)) =
        name_offset.in_signature.and_then(|at| signature.split_at_checked(at.into()))
    else {
        return;
    };
    let name = first_word(rest);
    let after = rest[name.len()..].trim_start();
    let is_capitals = |word: &str| rules.grade(word) == Grade::Capitals;
    let (previous, next) = (last_word(before.trim_end()), first_word(after));
    let is_typeless = declaration.parts.written_type == HeadText::Absent
        && matches!(kind.without_body(), Kind::FunctionDeclaration | Kind::MethodDeclaration)
        && !declaration.has(Flag::Qualified);
    let is_name = |word: &str| !word.is_empty() && keyword(word).is_none();
    let role = match kind {
        Kind::Namespace => Some(CueRole::Scope),
        Kind::Constructor | Kind::ConstructorDeclaration => None,
        _ if after.starts_with('(') => {
            (is_typeless || is_capitals(name)).then_some(CueRole::CalledName)
        }
        _ if is_name(next) => Some(CueRole::DoubtfulName),
        _ if kind.is_class_or_enum() => is_capitals(previous).then_some(CueRole::DoubtfulName),
        _ => {
            let has_type = before.trim_end().len() > previous.len();
            (is_name(previous)
                && has_type
                && (rules.grade(name) != Grade::Plain || is_capitals(previous)))
            .then_some(CueRole::DoubtfulName)
        }
    };
    let line = declaration.name_line();
    all.extend(role.filter(|_| is_name(name)).map(|role| Cue {
        name,
        role,
        lines: Lines::new(line, line),
        column: name_offset.column,
        excerpt: "",
    }));

    let in_head = |name, role| Cue {
        name,
        role,
        lines: Lines::new(declaration.lines.start_line, line),
        column: 1,
        excerpt: "",
    };
    if declaration.has(Flag::Qualified) {
        let mut scopes = before;
        while let Some(outer) = scopes.strip_suffix("::") {
            let word = last_word(outer);
            all.extend(is_capitals(word).then(|| in_head(word, CueRole::Scope)));
            scopes = &outer[..outer.len() - word.len()];
        }
    }
    let leader = first_word(before);
    all.extend(
        is_capitals(leader).then(|| Cue { excerpt: signature, ..in_head(leader, CueRole::Leader) }),
    );
}

fn first_word(text: &str) -> &str {
    &text[..text.bytes().take_while(|&it| it.is_ascii() && is_word_byte(it)).count()]
}

fn last_word(text: &str) -> &str {
    &text[text.len()
        - text.bytes().rev().take_while(|&it| it.is_ascii() && is_word_byte(it)).count()..]
}
