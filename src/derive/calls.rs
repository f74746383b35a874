//! Finds the macro calls of a file whose expansions change what it declares.

use std::ops::Range;

use foldhash::HashSet;

use super::frameworks::{self, Mark};
use super::vantage::Vantage;
use crate::syntax::expand::{Cue, CueRole, Expansion, Lexeme, Runaway, after_group};
use crate::syntax::facts::{Diagnostic, DiagnosticCode, Facts, Kind, Lines};
use crate::syntax::heuristics::conventions::convention;
use crate::syntax::heuristics::keywords::{Keyword, keyword};
use crate::syntax::heuristics::macros::Grade;
use crate::syntax::lex::TokenKind;
use crate::syntax::text::lines::LineTable;
use crate::syntax::text::words::whole_places_of;
use crate::syntax::{Dialect, MacroRules};

pub struct Call {
    pub span: Range<usize>,
    pub lines: Lines,
    /// What it becomes with each choice of definitions, the likeliest first.
    pub variants: Vec<Vec<Lexeme>>,
    pub is_property: bool,
}

#[derive(Default)]
pub struct Found {
    /// In the order of the text.
    pub calls: Vec<Call>,
    pub marks: Vec<(Lines, Mark)>,
    /// For the first call that outgrew its budget.
    pub runaway: Option<Diagnostic>,
}

impl Call {
    /// How many more braces it opens than it closes.
    pub fn depth(&self) -> i32 {
        depth_of(&self.variants[0])
    }
}

/// `cues` are in the order of the text.
pub fn find<'a>(
    cues: impl Iterator<Item = &'a Cue<'a>>,
    alone: &Facts,
    vantage: &Vantage,
    text: &dyn Fn() -> &'a str,
    table: &dyn Fn() -> &'a LineTable<'a>,
) -> Found {
    let (mut found, mut passed, mut last_end) = (Found::default(), HashSet::default(), 0);
    for cue in cues {
        let must_be_macro = matches!(cue.role, CueRole::Call | CueRole::Leader);
        let line = cue.lines.start_line;
        let is_called = !matches!(cue.role, CueRole::Scope | CueRole::DoubtfulName);
        if passed.contains(&(cue.name, cue.role))
            || !vantage.may_be_macro(cue.name)
            || !vantage.is_macro(cue.name, line, is_called, must_be_macro)
        {
            continue;
        }
        if !cue.excerpt.is_empty() && !may_lead(cue, vantage) {
            // An export macro leads every declaration of a header.
            passed.insert((cue.name, cue.role));
            continue;
        }
        let (text, table) = (text(), table());
        let within =
            table.offset(line, cue.column) as usize..table.start(cue.lines.end_line + 1) as usize;
        let start = text
            .get(within.clone())
            .and_then(|it| whole_places_of(it, cue.name).next())
            .map(|at| within.start + at);
        let Some(start) = start.filter(|start| *start >= last_end) else { continue };
        let Ok(expansions) = declaring_expansions(vantage, text, start, line, must_be_macro) else {
            let message = format!(
                "the expansion of {} outgrew its budget; what it declares is not indexed",
                cue.name
            );
            found.runaway.get_or_insert(Diagnostic {
                code: DiagnosticCode::MacroNotExpanded,
                message,
                lines: Some(cue.lines),
            });
            passed.insert((cue.name, cue.role));
            continue;
        };
        let Some(end) = expansions.first().map(|it| it.end) else { continue };
        let lines = Lines::new(table.line(start as u32), table.line(end as u32 - 1));
        if is_named_within(alone, table, lines, start + cue.name.len()..end) {
            continue;
        }
        let mut call = Call { span: start..end, lines, variants: Vec::new(), is_property: false };
        for Expansion { tokens, .. } in expansions {
            let tokens = frameworks::take_marks(tokens, alone, &mut call, &mut found.marks);
            call.variants.push(without_annotations(tokens));
        }
        // Definitions often differ in their annotations alone.
        call.variants.dedup_by(|a, b| a.iter().map(|it| &it.text).eq(b.iter().map(|it| &it.text)));
        if matters(&mut call, cue.role, vantage.dialect) {
            last_end = end;
            found.calls.push(call);
        }
    }
    drop_plain_groups(&mut found.calls);
    found
}

/// Judges by the signature, which spares reading the file.
fn may_lead(cue: &Cue, vantage: &Vantage) -> bool {
    let is_more = |it: Expansion| {
        it.tokens.iter().any(|it| it.text.starts_with('$'))
            || ends_something(&without_annotations(it.tokens))
    };
    vantage
        .expansions(cue.excerpt, 0, cue.lines.start_line, true)
        .map_or(true, |all| all.into_iter().any(is_more))
}

/// A macro in a body may be what closes it, so a call that leaves a brace open is expanded in full.
fn declaring_expansions(
    vantage: &Vantage,
    text: &str,
    start: usize,
    line: u32,
    must_be_macro: bool,
) -> Result<Vec<Expansion>, Runaway> {
    vantage.spares_bodies.set(true);
    let all = vantage.expansions(text, start, line, must_be_macro)?;
    vantage.spares_bodies.set(false);
    let leaves_body_open = |it: &Expansion| {
        depth_of(&it.tokens) != 0 && it.tokens.iter().any(|it| it.kind == TokenKind::OpenParen)
    };
    if all.iter().any(leaves_body_open) {
        vantage.expansions(text, start, line, must_be_macro)
    } else {
        Ok(all)
    }
}

/// Whether a convention or a user's pattern has made a declaration of the call's arguments already.
fn is_named_within(
    alone: &Facts,
    table: &LineTable,
    lines: Lines,
    arguments: Range<usize>,
) -> bool {
    let later = &alone.declarations
        [alone.declarations.partition_point(|it| it.lines.start_line < lines.start_line)..];
    let mut near = later.iter().take(8).take_while(|it| it.lines.start_line <= lines.end_line);
    near.any(|it| {
        it.kind != Kind::Macro
            && arguments.contains(&(table.offset(it.name_line(), it.name_offset.column) as usize))
    })
}

/// Also leaves the call only the variants that can stand side by side.
fn matters(call: &mut Call, role: CueRole, dialect: &Dialect) -> bool {
    let rules = &dialect.macros;
    let is_statement = |tokens: &Vec<Lexeme>| {
        depth_of(tokens) == 0 && tokens.first().is_none_or(|it| !it.kind.closes())
    };
    if !matches!(role, CueRole::Call | CueRole::Leader) || !call.variants.iter().all(is_statement) {
        call.variants.truncate(1);
    }
    let first = &call.variants[0];
    match role {
        CueRole::DoubtfulName
            if says_nothing(first, rules)
                && first
                    .iter()
                    .all(|it| keyword(&it.text).is_some() || it.kind == TokenKind::Text) =>
        {
            true
        }
        CueRole::Scope => {
            !first.is_empty() && first.iter().all(|it| it.is_word() || it.kind == TokenKind::Scope)
        }
        CueRole::Leader => {
            call.variants.iter().any(|it| ends_something(it) && !says_nothing(it, rules))
        }
        // One arm of an `#if` defines the function, and a macro stands in for it in the other.
        CueRole::CalledName if is_parenthesised_value(first) => false,
        CueRole::Call | CueRole::CalledName => {
            call.variants.iter().any(|it| !says_nothing(it, rules))
        }
        _ => false,
    }
}

/// Whether the tokens are one group that is no declarator, as `(name)` and `(*name)` are.
fn is_parenthesised_value(tokens: &[Lexeme]) -> bool {
    let [open, inner @ .., _] = tokens else { return false };
    let is_part =
        |it: &[Lexeme]| matches!(it, [word] if word.is_word() && keyword(&word.text).is_none());
    // A calling convention may come before the star. One among the arguments belongs to a parameter.
    let mut before_parameters = inner.iter().take_while(|it| it.kind != TokenKind::OpenParen);
    let is_declarator = before_parameters
        .any(|it| it.offset.is_none() && matches!(&*it.text, "*" | "&"))
        || inner.split(|it| it.kind == TokenKind::Scope).all(is_part);
    open.kind == TokenKind::OpenParen && after_group(tokens, 0) == tokens.len() && !is_declarator
}

fn depth_of(tokens: &[Lexeme]) -> i32 {
    tokens
        .iter()
        .map(|it| {
            i32::from(it.kind == TokenKind::OpenBrace) - i32::from(it.kind == TokenKind::CloseBrace)
        })
        .sum()
}

/// Whether the tokens are more than a part of the next declaration's type.
fn ends_something(tokens: &[Lexeme]) -> bool {
    use TokenKind::*;
    let is_list = tokens.iter().any(|it| it.kind == Comma)
        && !tokens.iter().any(|it| matches!(it.kind, Less | OpenParen));
    is_list
        || tokens.iter().any(|it| matches!(it.kind, Semicolon | OpenBrace | CloseBrace))
        || tokens
            .last()
            .is_some_and(|it| it.kind == Colon || keyword(&it.text) == Some(Keyword::Class))
}

/// Whether the tokens are at most specifiers, friends, and macros that nothing defines.
fn says_nothing(tokens: &[Lexeme], rules: &MacroRules) -> bool {
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        let is_unknown_macro =
            rules.grade(&token.text) != Grade::Plain && token.offset.is_none() && !token.is_pasted;
        at = match (token.kind, keyword(&token.text)) {
            (TokenKind::Semicolon | TokenKind::Text, _)
            | (_, Some(Keyword::Specifier | Keyword::Qualifier)) => at + 1,
            (_, Some(Keyword::Friend))
                if !tokens.iter().any(|it| it.kind == TokenKind::OpenBrace) =>
            {
                tokens[at..]
                    .iter()
                    .position(|it| it.kind == TokenKind::Semicolon)
                    .map_or(tokens.len(), |end| at + end)
            }
            (TokenKind::Word, None)
                if is_unknown_macro && convention(&token.text, rules).is_none() =>
            {
                after_call(tokens, at)
            }
            _ => return false,
        };
    }
    true
}

fn after_call(tokens: &[Lexeme], word: usize) -> usize {
    if tokens.get(word + 1).is_some_and(|it| it.kind == TokenKind::OpenParen) {
        after_group(tokens, word + 1)
    } else {
        word + 1
    }
}

/// Nobody writes the name of an inline namespace that a macro opens, so that becomes a plain group.
fn without_annotations(mut tokens: Vec<Lexeme>) -> Vec<Lexeme> {
    let (mut kept, mut at) = (0, 0);
    while at < tokens.len() {
        let text = |at: usize| tokens.get(at).map_or("", |it| &*it.text);
        match text(at) {
            "__attribute__" | "__declspec" | "_Pragma" | "__pragma" | "static_assert"
            | "_Static_assert" => at = after_call(&tokens, at),
            ";" if kept > 0 && tokens[kept - 1].kind == TokenKind::OpenBrace => at += 1,
            "[" if text(at + 1) == "[" => at = after_group(&tokens, at),
            "inline" if text(at + 1) == "namespace" && text(at + 3) == "{" => {
                (tokens[at + 1], tokens[at + 2]) = (
                    Lexeme::new("extern", TokenKind::Word),
                    Lexeme::new("\"C++\"", TokenKind::Text),
                );
                at += 1;
            }
            _ => {
                tokens.swap(kept, at);
                (kept, at) = (kept + 1, at + 1);
            }
        }
    }
    tokens.truncate(kept);
    tokens
}

/// Two macros that only open and close `extern "C" {` are no reason to read the file again.
fn drop_plain_groups(calls: &mut Vec<Call>) {
    let texts = |call: &Call| call.variants[0].iter().take(4).map(|it| it.kind).collect::<Vec<_>>();
    let (mut open, mut is_dropped) = (Vec::new(), vec![false; calls.len()]);
    for (index, call) in calls.iter().enumerate() {
        use TokenKind::*;
        if call.depth() > 0 {
            open.push(index);
        } else if call.depth() < 0
            && let Some(opener) = open.pop()
            && texts(&calls[opener]) == [Word, Text, OpenBrace]
            && texts(call) == [CloseBrace]
        {
            (is_dropped[opener], is_dropped[index]) = (true, true);
        }
    }
    let mut is_dropped = is_dropped.into_iter();
    calls.retain(|_| !is_dropped.next().unwrap_or_default());
}
