//! The pre-scan of a body: respells what macros and `#if` make the grammar misread.

use std::ops::Range;

use super::MacroUse;
use crate::syntax::heuristics::angles::angle_end;
use crate::syntax::heuristics::conventions::{EMPTY_WORDS, NAMING_MACROS};
use crate::syntax::heuristics::declarators::{declares_local, local_function_pointer};
use crate::syntax::heuristics::keywords::{Keyword, keyword, leads_expression};
use crate::syntax::heuristics::macros::{Grade, MacroRules};
use crate::syntax::heuristics::names::{is_name, operator_name};
use crate::syntax::lex::{self, Token, TokenKind, Tokens};

pub struct Thinned<'a> {
    /// Without the markers of `#if`.
    pub tokens: Tokens<'a>,
    pub text: String,
    /// It had an `#if`.
    pub has_arms: bool,
    /// Where in `text` each written token starts, and which it is.
    pub places: Vec<(usize, usize)>,
}

#[derive(Clone, Copy, Default)]
struct Respelling {
    before: &'static str,
    instead: Option<&'static str>,
    after: &'static str,
}

struct Writer<'a> {
    out: Thinned<'a>,
    /// Each is decided before its token is reached.
    edits: Vec<Respelling>,
    /// The first token of the current statement.
    statement: usize,
    /// For each open brace, whether it is a local class's.
    braces: Vec<bool>,
    is_in_class_head: bool,
}

impl<'a> Thinned<'a> {
    pub fn new(opening: &str, code: &'a str, closing: &str, rules: &'a MacroRules) -> Self {
        let marked = lex::tokenize(code, rules);
        let has_arms = marked.list.iter().any(|token| token.kind.is_marker());
        let tokens = without_markers(marked);
        let edits = vec![Respelling::default(); tokens.list.len() + 2];
        let out = Self { tokens, text: opening.into(), has_arms, places: Vec::new() };
        let mut writer =
            Writer { out, edits, statement: 0, braces: Vec::new(), is_in_class_head: false };
        if opening == super::VALUE_OPENING && writer.out.tokens.kind(0) == TokenKind::OpenParen {
            // Or `name(make())` would declare a function.
            let close = writer.out.tokens.partner(0);
            (writer.edits[0].instead, writer.edits[close].instead) = (Some("{"), Some("}"));
        }
        let mut index = 0;
        while index < writer.out.tokens.code_end {
            index = writer.take(index);
        }
        writer.out.text.push_str(closing);
        writer.out
    }

    /// The token at a byte of the text.
    pub fn token_at(&self, offset: usize) -> usize {
        let after = self.places.partition_point(|&(start, _)| start <= offset);
        self.places.get(after.saturating_sub(1)).map_or(0, |&(_, token)| token)
    }

    /// The statements that a word in capitals starts.
    pub fn macro_uses(&self) -> Vec<MacroUse> {
        let (tokens, mut uses, mut ends) = (&self.tokens, Vec::new(), vec![self.tokens.code_end]);
        for index in 0..tokens.code_end {
            match tokens.kind(index) {
                TokenKind::OpenBrace => ends.push(tokens.partner(index)),
                TokenKind::CloseBrace if ends.len() > 1 => drop(ends.pop()),
                TokenKind::Word
                    if tokens.grade(index) == Grade::Capitals
                        && starts_statement(tokens, index) =>
                {
                    let arguments = (tokens.kind(index + 1) == TokenKind::OpenParen)
                        .then(|| tokens.arguments(index + 1));
                    let text = |argument: Range<usize>| {
                        if argument.is_empty() {
                            String::new()
                        } else {
                            tokens.join(argument.start..=argument.end - 1)
                        }
                    };
                    let reach = tokens.after(index + usize::from(arguments.is_some()))
                        ..ends[ends.len() - 1];
                    uses.push(MacroUse {
                        name: tokens.text(index).into(),
                        arguments: arguments.into_iter().flatten().take(8).map(text).collect(),
                        reach,
                    });
                }
                _ => {}
            }
        }
        uses
    }
}

fn starts_statement(tokens: &Tokens, index: usize) -> bool {
    use TokenKind::*;
    index == 0
        || matches!(tokens.kind(index - 1), Semicolon | OpenBrace | CloseBrace | CloseParen)
        || matches!(tokens.text(index - 1), "else" | "do")
}

/// The token after an attribute or an `asm` statement, which hold no calls.
fn end_of_extension(tokens: &Tokens, word: usize) -> Option<usize> {
    let is_asm = tokens.text(word).trim_matches('_') == "asm";
    let is_modifier = |at: &usize| {
        is_asm && matches!(tokens.text(*at).trim_matches('_'), "volatile" | "goto" | "inline")
    };
    let open = (word + 1..word + 4).find(|at| !is_modifier(at))?;
    let is_it = is_asm
        || tokens.text(word) != "throw" && keyword(tokens.text(word)) == Some(Keyword::Attribute);
    // The braces after `noexcept` are a body.
    let has_operand =
        tokens.kind(open) == TokenKind::OpenParen || is_asm && tokens.kind(open).opens();
    (is_it && has_operand).then(|| tokens.after(open))
}

/// The last token of the name that `operator` starts, if it is called.
fn end_of_operator(tokens: &Tokens, word: usize) -> Option<usize> {
    let end =
        operator_name(tokens, word, |open| Some(angle_end(tokens, open, tokens.code_end)? + 1))
            .end();
    let end = angle_end(tokens, end, tokens.code_end).map_or(end, |close| close + 1);
    (tokens.kind(end) == TokenKind::OpenParen).then_some(end - 1)
}

/// All arms of an `#if` follow each other, with a separator where one ends in the middle of a statement.
fn without_markers(mut tokens: Tokens) -> Tokens {
    use TokenKind::*;
    let (mut kept, mut open): (Vec<Token>, Vec<usize>) =
        (Vec::with_capacity(tokens.code_end + 1), Vec::new());
    for &token in &tokens.list[..=tokens.code_end] {
        let ends_value = || {
            kept.last().is_some_and(|last| {
                matches!(last.kind, Word | Number | Text | CloseParen | CloseBracket)
            })
        };
        match token.kind {
            Else if ends_value() => {
                let is_in_list = open.last().is_some_and(|&at| kept[at].kind != OpenBrace);
                kept.push(Token::empty(if is_in_list { Comma } else { Semicolon }, token.start));
            }
            kind if kind.is_marker() => {}
            kind => {
                if kind.opens() {
                    open.push(kept.len());
                } else if let Some(at) = open.pop_if(|_| kind.closes()) {
                    kept[at].partner = kept.len() as u32;
                }
                kept.push(token);
            }
        }
    }
    (tokens.code_end, tokens.list) = (kept.len() - 1, kept);
    tokens
}

impl Writer<'_> {
    /// Writes the token and returns the next to write.
    fn take(&mut self, index: usize) -> usize {
        use TokenKind::*;
        let tokens = &self.out.tokens;
        let (kind, text) = (tokens.kind(index), tokens.text(index));
        let mut next = index + 1;
        match kind {
            Word if EMPTY_WORDS.contains(&text) && tokens.kind(next) == Word => return next,
            // The grammar is older than C++26's `template for`, `^^name` and `[:splice:]`.
            Word if text == "template" && tokens.text(next) == "for" => return next,
            Star if text == "^" && tokens.text(next) == "^" => {
                if keyword(tokens.text(next + 1)).is_some() {
                    self.edits[next + 1].instead = Some("_");
                }
                return next + 1;
            }
            OpenBracket if tokens.is_splice(index) => {
                let close = tokens.partner(index);
                let is_member = index > 0 && matches!(tokens.kind(index - 1), Dot | Arrow);
                if is_member || (index..close).all(|at| tokens.kind(at) != OpenParen) {
                    (self.edits[index].instead, next) = (Some("_"), close + 1);
                } else {
                    for (at, instead) in
                        [(index, "("), (index + 1, ""), (close - 1, ""), (close, ")")]
                    {
                        self.edits[at].instead = Some(instead);
                    }
                }
            }
            Word if let Some(end) = end_of_extension(tokens, index) => return end,
            Word if text == "operator"
                && let Some(last) = end_of_operator(tokens, index) =>
            {
                // One identifier that spans its tokens: the grammar knows few of them in a call.
                self.edits[index].instead = Some("o");
                self.write(index);
                self.out.places.push((self.out.text.len(), last));
                self.out.text.push('p');
                return last + 1;
            }
            // The grammar would take `void (*done)() = f;` for an assignment to a call.
            Word if index == self.statement
                && let Some(name) = local_function_pointer(tokens, index) =>
            {
                let end = tokens.after(tokens.after(next));
                (next..end)
                    .filter(|&at| at != name)
                    .for_each(|at| self.edits[at].instead = Some(""));
                (self.edits[index].instead, self.edits[index].after) = (Some("void"), " *");
            }
            // They name a method without calling it.
            Word if NAMING_MACROS.contains(&text) && tokens.kind(next) == OpenParen => {
                (self.edits[index].instead, next) = (Some("_"), tokens.after(next));
            }
            Word if matches!(text, "class" | "struct" | "union") => self.is_in_class_head = true,
            // The grammar reads the suffix of `"text"_s` if it is left alone.
            Text if tokens.is_suffix(next) => {
                self.edits[index].instead = Some(if text.ends_with('"') { "\"\"" } else { "'c'" })
            }
            // A macro between strings, as `PRIu64`, is one more.
            Text => {
                let is_text = |at: usize| {
                    tokens.kind(at) == Text
                        || is_name(tokens, at) && !matches!(tokens.kind(at + 1), OpenParen | Scope)
                };
                while text.ends_with('"') && is_text(next) {
                    next += 1;
                }
                let is_wide = !text.starts_with(['"', '\'', 'R']) && !text.starts_with("u8");
                let spellings =
                    if text.ends_with('\'') { ["'c'", "L'c'"] } else { ["\"\"", "L\"\""] };
                self.edits[index].instead.get_or_insert(spellings[usize::from(is_wide)]);
            }
            Word if is_name(tokens, index)
                && tokens.kind(next) == Text
                && tokens.text(next).ends_with('"') =>
            {
                self.edits[index].instead = Some("")
            }
            Word if self.edits[index].instead == Some("") => {}
            Word if is_name(tokens, index) && self.braces.last() != Some(&true) => self.name(index),
            OpenBrace => {
                self.braces.push(std::mem::take(&mut self.is_in_class_head));
                // A table of literals calls nothing.
                let close = tokens.partner(index);
                if close > index + 64 && (index..close).all(|at| tokens.kind(at) != Word) {
                    next = close;
                }
            }
            CloseBrace => drop(self.braces.pop()),
            // The grammar would take `size() = 0;` for a pure virtual function.
            Number
                if text == "0"
                    && index > 1
                    && tokens.kind(index - 1) == Equals
                    && tokens.kind(index - 2) == CloseParen
                    && self.braces.last() != Some(&true) =>
            {
                self.edits[index].instead = Some("1")
            }
            Semicolon | Equals | OpenParen | CloseParen => self.is_in_class_head = false,
            Other if text == "#" => return next,
            _ => {}
        }
        self.write(index);
        if matches!(kind, Semicolon | OpenBrace | CloseBrace) || self.edits[index].after == ";" {
            self.statement = next;
        }
        next
    }

    fn write(&mut self, index: usize) {
        let Respelling { before, instead, after } = self.edits[index];
        let token = self.out.tokens[index];
        let spelled = instead.unwrap_or(match token.kind {
            TokenKind::Comma => ",",
            TokenKind::Semicolon => ";",
            TokenKind::CloseBrace => "}",
            _ => self.out.tokens.text(index),
        });
        self.out.text.push_str(before);
        // A line end lets the parser recover sooner.
        self.out.text.extend(token.is_spaced.then_some(if token.starts_line { '\n' } else { ' ' }));
        self.out.places.push((self.out.text.len(), index));
        self.out.text.push_str(spelled);
        self.out.text.push_str(after);
    }

    fn name(&mut self, word: usize) {
        use TokenKind::*;
        let tokens = &self.out.tokens;
        let (is_macro, is_first) = (
            tokens.grade(word) != Grade::Plain,
            word == self.statement || starts_statement(tokens, word),
        );
        let next = tokens[word + 1];
        let is_member = word > 0 && matches!(tokens.text(word - 1), "." | "->");
        let list_end =
            angle_end(tokens, word + 1, tokens.code_end).filter(|_| is_member && !next.is_spaced);
        if list_end
            .is_some_and(|close| tokens.kind(close + 1) == OpenParen && !tokens[close].is_spaced)
        {
            // Or `a.get<0>(b)` would be two comparisons.
            self.edits[word].before = "template ";
        }
        if next.kind != OpenParen {
            let is_alone = next.kind == Word
                && (next.starts_line || leads_expression(tokens.text(word + 1)))
                || next.kind == OpenBrace && next.is_spaced
                || self.ends_block(word, word + 1)
                || matches!(tokens.text(word + 1), "static" | "constexpr" | "thread_local");
            // As in `char *RESTRICT name` and `struct state FAR *name`.
            let is_in_declarator = word > 0
                && (tokens.kind(word - 1) == Star
                    && is_name(tokens, word + 1)
                    && !next.starts_line
                    || next.kind == Star
                        && word > self.statement
                        && is_name(tokens, word - 1)
                        && tokens.grade(word - 1) == Grade::Plain);
            if is_macro && is_first && is_alone && !self.is_in_class_head {
                (self.edits[word].instead, self.statement) = (Some(""), word + 1);
            } else if is_macro && is_in_declarator {
                self.edits[word].instead = Some("");
            }
            return;
        }
        let (open, close) = (word + 1, tokens.partner(word + 1));
        if self.edits[open].instead.is_some() || declares_local(tokens, self.statement, word) {
            // The grammar would take `T x(f(y));` for a function's declaration.
            (self.edits[open].instead, self.edits[close].instead) = (Some("{"), Some("}"));
            if tokens.kind(close + 1) == Comma && tokens.kind(close + 3) == OpenParen {
                self.edits[close + 3].instead = Some("{");
            }
            return;
        }
        let lacks_semicolon = is_first
            && (tokens.kind(close + 1) == OpenBrace
                || is_macro && self.ends_block(word, close + 1)
                || tokens.kind(close + 1) == Word
                    && !matches!(tokens.text(close + 1), "and" | "or"));
        if lacks_semicolon {
            self.edits[close].after = ";";
        }
        let may_declare = word == self.statement && (is_macro || lacks_semicolon);
        for argument in tokens.arguments(open).collect::<Vec<_>>() {
            self.argument(argument, may_declare);
        }
    }

    /// Whether `close` ends a block of statements, not a list, whose last statement starts at `word`.
    fn ends_block(&self, word: usize, close: usize) -> bool {
        use TokenKind::*;
        let tokens = &self.out.tokens;
        tokens.kind(close) == CloseBrace
            && word > 0
            && (tokens.kind(word - 1) != OpenBrace
                || word == 1
                || tokens.kind(word - 2) == CloseParen)
    }

    /// Makes an expression of a macro's argument that is none.
    fn argument(&mut self, argument: Range<usize>, may_declare: bool) {
        use TokenKind::*;
        let tokens = &self.out.tokens;
        if argument.is_empty() {
            return self.edits[argument.end].before = "_";
        }
        let (first, last) = (argument.start, argument.end - 1);
        let outer = || {
            std::iter::successors(Some(first), |&at| Some(tokens.after(at)))
                .take_while(|&at| at <= last)
        };
        let has = |kind| outer().any(|at| tokens.kind(at) == kind);
        let is_type = matches!(tokens.kind(last), Star | Ampersand)
            || matches!(keyword(tokens.text(last)), Some(Keyword::Primitive | Keyword::Qualifier));
        let is_operator =
            outer().all(|at| matches!(tokens.kind(at), Other | Less | Greater | Equals));
        let follows_type = || match tokens.kind(last - 1) {
            Word => !leads_expression(tokens.text(last - 1)),
            Greater => has(Less) && !tokens[last - 1].is_spaced,
            Star | Ampersand => {
                last > first + 1
                    && (tokens[last].is_spaced != tokens[last - 1].is_spaced
                        || keyword(tokens.text(first)).is_some())
            }
            _ => false,
        };
        if has(Semicolon) || keyword(tokens.text(first)) == Some(Keyword::Statement) {
            (self.edits[first].before, self.edits[argument.end].before) = ("{", ";}");
        } else if is_type && !has(Less) || is_operator {
            argument
                .for_each(|at| self.edits[at].instead = Some(if at == last { "_" } else { "" }));
        } else if may_declare
            && last > first
            && is_name(tokens, last)
            && tokens.kind(first) == Word
            && !has(OpenParen)
            && follows_type()
        {
            // `ASSIGN_OR_RETURN(Type name, value)` and `foreach (Type name, list)`
            argument.for_each(|at| self.write(at));
            self.out.text.push(';');
            (first..=last)
                .for_each(|at| self.edits[at].instead = Some(if at == last { "_" } else { "" }));
        }
    }
}
