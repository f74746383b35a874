//! Replaces macros by the standard's rules: arguments, `#`, `##`, `__VA_OPT__` and rescanning.

use std::cell::OnceCell;
use std::sync::Arc;

use compact_str::CompactString;

use super::definition::Definition;
use super::lexeme::{Lexeme, lexemes, push_joined};
use super::operators;
use crate::syntax::lex::{TokenKind, plain_tokens};
use crate::syntax::limits::{EXPANSION_DEPTH, EXPANSION_WORK};

/// The definitions in force at one place.
pub trait Macros {
    /// Never a function-like one for a word that is not called.
    fn definition(&self, name: &str, usage: Usage) -> Option<Arc<Definition>>;

    /// False only if the name has no definition in any usage.
    fn may_define(&self, _name: &str) -> bool {
        true
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Usage {
    /// A `(` follows.
    pub is_called: bool,
    /// It is the word that the expansion began with.
    pub is_outermost: bool,
}

/// The expansion outgrew its budget.
#[derive(Debug, PartialEq, Eq)]
pub struct Runaway;

/// What a call in a text becomes.
pub struct Expansion {
    pub tokens: Vec<Lexeme>,
    /// The offset at which the call ends.
    pub end: usize,
}

pub struct Expander<'a> {
    macros: &'a dyn Macros,
    /// The macros being replaced, outermost first.
    active: Vec<CompactString>,
    work_left: usize,
    depth: usize,
    has_replaced: bool,
    /// The word after `defined` is left alone.
    pub(super) is_in_condition: bool,
    /// The macros in the bodies of functions are left as they are. They are most of the work, and declare nothing.
    pub spares_bodies: bool,
}

/// What is still to be read, last token first. `None` ends the replacement of the innermost active macro.
type Input = Vec<Option<Lexeme>>;

struct Argument {
    written: Vec<Lexeme>,
    expanded: OnceCell<Vec<Lexeme>>,
}

impl<'a> Expander<'a> {
    pub fn new(macros: &'a dyn Macros) -> Self {
        Self {
            macros,
            active: Vec::new(),
            work_left: EXPANSION_WORK,
            depth: 0,
            has_replaced: false,
            is_in_condition: false,
            spares_bodies: false,
        }
    }

    pub fn work_done(&self) -> usize {
        EXPANSION_WORK - self.work_left
    }

    /// Expands the word at `start` of `source` with its arguments. Nothing if it is no macro there, or if its
    /// arguments hold a directive.
    pub fn call_at(&mut self, source: &str, start: usize) -> Result<Option<Expansion>, Runaway> {
        let mut rest = plain_tokens(&source[start..]).peekable();
        let (mut written, mut end, mut expansion) = (Vec::new(), start, None::<Expansion>);
        let mut depth = 0;
        while let Some(token) = rest.next() {
            let text = token.text(&source[start..]);
            if text == "#" && token.starts_line {
                break;
            }
            let offset = Some(start as u32 + token.start);
            push_joined(
                &mut written,
                Lexeme { offset, is_spaced: token.is_spaced, ..Lexeme::new(text, token.kind) },
            );
            self.spend(1)?;
            end = end.max(start + token.end as usize);
            depth += i32::from(token.kind == TokenKind::OpenParen)
                - i32::from(token.kind == TokenKind::CloseParen);
            if depth > 0 {
                continue;
            }
            let is_called = rest.peek().is_some_and(|it| it.kind == TokenKind::OpenParen);
            if written.len() == 1 {
                match self.macros.definition(text, Usage { is_called, is_outermost: true }) {
                    None => break,
                    Some(definition) if definition.is_function_like() => continue,
                    Some(_) => {}
                }
            }
            self.has_replaced = false;
            let tokens = self.expand(written.clone())?;
            // The result may end in the name of a macro, whose arguments come next in the source.
            let takes_more = |last: &Lexeme| {
                last.is_word()
                    && !last.is_painted
                    && self
                        .macros
                        .definition(&last.text, Usage { is_called, is_outermost: false })
                        .is_some()
            };
            let is_whole =
                !(is_called && self.has_replaced && tokens.last().is_some_and(takes_more));
            expansion = self.has_replaced.then_some(Expansion { tokens, end });
            if is_whole {
                break;
            }
        }
        Ok(expansion)
    }

    pub fn expand(&mut self, tokens: Vec<Lexeme>) -> Result<Vec<Lexeme>, Runaway> {
        let (mut output, mut owes_space) = (Vec::<Lexeme>::with_capacity(tokens.len()), false);
        let mut input: Input = tokens.into_iter().rev().map(Some).collect();
        let mut body_depth = 0;
        while let Some(mut token) = self.next(&mut input) {
            token.is_spaced |= std::mem::take(&mut owes_space);
            match token.kind {
                TokenKind::OpenBrace
                    if body_depth > 0
                        || self.spares_bodies && self.depth == 0 && ends_function_head(&output) =>
                {
                    body_depth += 1
                }
                TokenKind::CloseBrace if body_depth > 0 => body_depth -= 1,
                _ => {}
            }
            let replacement =
                if body_depth > 0 { None } else { self.replacement(&token, &mut input, &output)? };
            match replacement {
                None => output.push(token),
                Some(mut tokens) => {
                    tokens.first_mut().into_iter().for_each(|first| first.is_spaced = false);
                    owes_space = token.is_spaced;
                    self.active.push(token.text);
                    input.push(None);
                    input.extend(tokens.into_iter().rev().map(Some));
                }
            }
        }
        Ok(output)
    }

    fn next(&mut self, input: &mut Input) -> Option<Lexeme> {
        loop {
            match input.pop()? {
                None => drop(self.active.pop()),
                Some(mut token) => {
                    token.is_painted |= token.is_word() && self.active.contains(&token.text);
                    return Some(token);
                }
            }
        }
    }

    fn may_replace(&self, token: &Lexeme) -> bool {
        token.is_word() && !token.is_painted && self.macros.may_define(&token.text)
    }

    fn spend(&mut self, work: usize) -> Result<(), Runaway> {
        let left = self.work_left.checked_sub(work);
        self.work_left = left.unwrap_or(0);
        left.map(drop).ok_or(Runaway)
    }

    /// Takes the macro's arguments from `input`. Nothing if the word stays as it is.
    fn replacement(
        &mut self,
        word: &Lexeme,
        input: &mut Input,
        before: &[Lexeme],
    ) -> Result<Option<Vec<Lexeme>>, Runaway> {
        let follows_defined = || {
            before
                .iter()
                .rev()
                .take(2)
                .find(|it| it.kind != TokenKind::OpenParen)
                .is_some_and(|it| it.text == "defined")
        };
        if !word.is_word() || word.is_painted || self.is_in_condition && follows_defined() {
            return Ok(None);
        }
        self.spend(1 + self.active.len() / 16)?;
        let is_called =
            input.iter().rev().flatten().next().is_some_and(|it| it.kind == TokenKind::OpenParen);
        let usage = Usage { is_called, is_outermost: !self.has_replaced };
        let Some(definition) = self.macros.definition(&word.text, usage) else { return Ok(None) };
        let Some(arguments) = self.arguments(&definition, input)? else { return Ok(None) };
        self.has_replaced = true;
        let mut tokens = self.substitute(&definition, &definition.body, &arguments)?;
        let mut owes_space = false;
        tokens.retain_mut(|token| {
            token.is_spaced |= owes_space;
            owes_space = token.text.is_empty() && token.is_spaced;
            !token.text.is_empty()
        });
        Ok(Some(if definition.is_description { operators::apply(&tokens, 0) } else { tokens }))
    }

    /// Nothing, and `input` as it was, if the list is not closed or has the wrong length.
    fn arguments(
        &mut self,
        definition: &Definition,
        input: &mut Input,
    ) -> Result<Option<Vec<Argument>>, Runaway> {
        let Some(wanted) = definition.parameter_count else { return Ok(Some(Vec::new())) };
        // The positions of the parentheses, and of the commas between arguments.
        let (mut edges, mut depth, mut count) = (Vec::new(), 0, 0);
        for token in input.iter().rev().flatten() {
            let is_edge = match token.kind {
                TokenKind::OpenParen => depth == 0,
                TokenKind::CloseParen => depth == 1,
                TokenKind::Comma => {
                    depth == 1 && !(definition.is_variadic && edges.len() == wanted)
                }
                _ => false,
            };
            edges.extend(is_edge.then_some(count));
            depth += i32::from(token.kind == TokenKind::OpenParen)
                - i32::from(token.kind == TokenKind::CloseParen);
            count += 1;
            if depth == 0 {
                break;
            }
        }
        self.spend(count)?;
        let given = edges.len().saturating_sub(1);
        let fits = given == wanted
            || definition.is_variadic && given + 1 == wanted
            || wanted == 0 && count == 2;
        if depth != 0 || !fits {
            return Ok(None);
        }
        self.next(input);
        let mut take = |pair: &[usize]| {
            let mut written = Vec::with_capacity(pair[1] - pair[0] - 1);
            written.extend((pair[0] + 1..pair[1]).filter_map(|_| self.next(input)));
            self.next(input);
            Argument { written, expanded: OnceCell::new() }
        };
        Ok(Some(edges.windows(2).map(&mut take).collect()))
    }

    fn expanded<'b>(&mut self, argument: Option<&'b Argument>) -> Result<&'b [Lexeme], Runaway> {
        let Some(argument) = argument else { return Ok(&[]) };
        if let Some(known) = argument.expanded.get() {
            return Ok(known);
        } else if self.depth == EXPANSION_DEPTH {
            return Err(Runaway);
        } else if !argument.written.iter().any(|it| self.may_replace(it)) {
            return Ok(&argument.written);
        }
        self.depth += 1;
        let tokens = self.expand(argument.written.clone())?;
        self.depth -= 1;
        Ok(argument.expanded.get_or_init(|| tokens))
    }

    /// The result may hold placemarkers. `arguments` lacks the variable ones if the call does.
    fn substitute(
        &mut self,
        definition: &Definition,
        body: &[(Lexeme, Option<usize>)],
        arguments: &[Argument],
    ) -> Result<Vec<Lexeme>, Runaway> {
        let text = |at: usize| body.get(at).map_or("", |it| &*it.0.text);
        let variable =
            definition.parameter_count.filter(|_| definition.is_variadic).map(|count| count - 1);
        // Inside `__VA_OPT__` there can be no other.
        let is_whole = body.len() == definition.body.len();
        let is_optional =
            |at| is_whole && variable.is_some() && text(at) == "__VA_OPT__" && text(at + 1) == "(";
        self.spend(body.len())?;
        let mut output = Vec::<Lexeme>::with_capacity(body.len() + 8);
        let (mut at, mut is_pasting, mut owes_space) = (0, false, false);
        while at < body.len() {
            if text(at) == "##" && at > 0 && at + 1 < body.len() {
                (is_pasting, at) = (true, at + 1);
                continue;
            }
            // Most tokens are simply copied.
            if let ((token, None), false) =
                (&body[at], is_pasting || text(at).starts_with(['#', '_']))
            {
                let is_spaced = std::mem::take(&mut owes_space) || token.is_spaced;
                output.push(Lexeme { is_spaced, ..token.clone() });
                at += 1;
                continue;
            }
            let is_string = text(at) == "#"
                && (is_optional(at + 1) || body.get(at + 1).is_some_and(|it| it.1.is_some()));
            let start = at + usize::from(is_string);
            let end =
                if is_optional(start) { after_parentheses(body, start + 1) } else { start + 1 };
            let is_as_written = is_string || is_pasting || text(end) == "##";
            let mut run = match body[start].1.map(|position| arguments.get(position)) {
                Some(argument) if is_as_written => {
                    argument.map(|it| it.written.clone()).unwrap_or_default()
                }
                Some(argument) => self.expanded(argument)?.to_vec(),
                None if !is_optional(start) => vec![body[start].0.clone()],
                None if self.expanded(variable.and_then(|it| arguments.get(it)))?.is_empty() => {
                    Vec::new()
                }
                None => self.substitute(
                    definition,
                    body.get(start + 2..end - 1).unwrap_or_default(),
                    arguments,
                )?,
            };
            self.spend(run.iter().map(|it| 1 + it.text.len() / 16).sum::<usize>().max(1))?;
            if is_string {
                run = vec![stringized(&run)];
            } else if run.is_empty() && is_as_written {
                run.push(Lexeme::new("", TokenKind::Other));
            }
            // GNU's `, ## __VA_ARGS__` drops the comma when the variable arguments are left out.
            let pastes_variable = is_pasting && variable.is_some() && body[start].1 == variable;
            let is_after_comma = pastes_variable && text(at - 2) == ",";
            let is_left_out = || {
                arguments.len() <= variable.unwrap_or(0)
                    || variable == Some(0) && run[0].text.is_empty()
            };
            if pastes_variable
                && is_left_out()
                && let Some(comma) =
                    output.iter_mut().rfind(|it| !it.text.is_empty()).filter(|it| it.text == ",")
            {
                *comma = Lexeme::new("", TokenKind::Other);
            }
            owes_space |= body[at].0.is_spaced && !is_pasting;
            if is_pasting
                && !is_after_comma
                && let Some(left) = output.pop()
            {
                let joined = pasted(left, run.remove(0));
                output.extend(joined);
            } else if let (Some(first), false) = (run.first_mut(), is_after_comma) {
                first.is_spaced = std::mem::take(&mut owes_space);
            }
            output.append(&mut run);
            (at, is_pasting) = (end, false);
        }
        Ok(output)
    }
}

fn ends_function_head(tokens: &[Lexeme]) -> bool {
    let head = &tokens[tokens
        .iter()
        .rposition(|it| {
            matches!(it.kind, TokenKind::Semicolon | TokenKind::OpenBrace | TokenKind::CloseBrace)
        })
        .map_or(0, |end| end + 1)..];
    let is_qualifier =
        |it: &&Lexeme| matches!(&*it.text, "const" | "noexcept" | "override" | "final");
    let opens_scope =
        |it: &Lexeme| matches!(&*it.text, "struct" | "class" | "union" | "enum" | "namespace");
    let after_template = head
        .iter()
        .rposition(|it| it.kind == TokenKind::Greater)
        .filter(|_| head[0].text == "template")
        .unwrap_or(0);
    head.iter().rfind(|it| !is_qualifier(it)).is_some_and(|it| it.kind == TokenKind::CloseParen)
        && !head[after_template..].iter().any(opens_scope)
}

fn after_parentheses(body: &[(Lexeme, Option<usize>)], open: usize) -> usize {
    let mut depth = 0;
    let closes = |(token, _): &(Lexeme, _)| {
        depth += i32::from(token.kind == TokenKind::OpenParen)
            - i32::from(token.kind == TokenKind::CloseParen);
        depth == 0
    };
    body[open..].iter().position(closes).map_or(body.len(), |at| open + at + 1)
}

/// Two tokens that make no single one stay side by side, as they do for MSVC.
fn pasted(left: Lexeme, right: Lexeme) -> Vec<Lexeme> {
    if left.text.is_empty() {
        return vec![Lexeme { is_spaced: left.is_spaced, ..right }];
    } else if right.text.is_empty() {
        return vec![left];
    }
    match &lexemes(&[&*left.text, &*right.text].concat())[..] {
        [one] => vec![Lexeme { is_spaced: left.is_spaced, is_pasted: true, ..one.clone() }],
        _ => vec![left, Lexeme { is_spaced: false, ..right }],
    }
}

fn stringized(tokens: &[Lexeme]) -> Lexeme {
    let mut text = String::from('"');
    for token in tokens.iter().filter(|it| !it.text.is_empty()) {
        text.extend((token.is_spaced && text.len() > 1).then_some(' '));
        match token.kind {
            TokenKind::Text => text += &token.text.replace('\\', "\\\\").replace('"', "\\\""),
            _ => text += &token.text,
        }
    }
    Lexeme::new(&(text + "\""), TokenKind::Text)
}
