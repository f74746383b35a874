//! Sorts a file's tokens into code and directives, and drops the arms of `#if 0`.

use super::arms::Arms;
use super::cursor::Cursor;
use super::token::{Token, TokenKind};
use super::zones::Zone;
use crate::syntax::damage::Damage;
use crate::syntax::facts::{DiagnosticCode, Span};
use crate::syntax::limits::{NESTING, TOKENS, TOO_DEEP, TOO_MANY_TOKENS};

pub struct Sorted {
    /// With a marker at each edge of a live `#if` arm.
    pub code: Vec<Token>,
    /// The `#include` and `#define` lines.
    pub directives: Vec<Token>,
    pub count: u32,
    pub arms: Arms,
    /// The name after each `#undef`.
    pub undefs: Vec<Token>,
    /// It has `#pragma once`.
    pub is_once: bool,
    /// If they are asked for, all the tokens that are not in `code`.
    rest: Option<Vec<(Token, Zone)>>,
}

struct Conditional {
    opening: Span,
    is_inside_dead_arm: bool,
    has_live_arm: bool,
}

struct TokenSorter<'a> {
    source: &'a str,
    cursor: Cursor<'a>,
    sorted: Sorted,
    open: Vec<Conditional>,
    is_dead: bool,
    line: Vec<Token>,
    damage: &'a mut Damage,
}

pub fn sort(source: &str, damage: &mut Damage) -> Sorted {
    sort_with(source, damage, None)
}

/// The code, and every other token with its zone.
pub fn code_and_rest(source: &str) -> (Vec<Token>, Vec<(Token, Zone)>) {
    let sorted = sort_with(source, &mut Damage::default(), Some(Vec::new()));
    (sorted.code, sorted.rest.unwrap_or_default())
}

fn sort_with(source: &str, damage: &mut Damage, rest: Option<Vec<(Token, Zone)>>) -> Sorted {
    let sorted = Sorted {
        code: Vec::with_capacity(source.len() / 5),
        directives: Vec::new(),
        count: 0,
        arms: Arms::default(),
        undefs: Vec::new(),
        is_once: false,
        rest,
    };
    let cursor = Cursor::new(source);
    TokenSorter {
        source,
        cursor,
        sorted,
        open: Vec::new(),
        is_dead: false,
        line: Vec::new(),
        damage,
    }
    .run()
}

impl TokenSorter<'_> {
    fn run(mut self) -> Sorted {
        while let Some(byte) = self.after_plain_code() {
            let is_directive = byte == b'#' && self.cursor.starts_line();
            let token = self.cursor.take(byte);
            if self.sorted.count as usize >= TOKENS {
                let rest = Span { end: self.source.len() as u32, ..token.span() };
                self.damage.report(rest, DiagnosticCode::LimitReached, TOO_MANY_TOKENS);
                break;
            }
            self.sorted.count += 1;
            if is_directive {
                self.directive(token);
            } else if self.is_dead {
                self.sorted.rest.iter_mut().for_each(|rest| rest.push((token, Zone::Dead)));
                self.cursor.unterminated = None;
            } else {
                self.sorted.code.push(token);
                if token.kind == TokenKind::Text {
                    self.report_unterminated();
                }
            }
        }
        self.report_unterminated();
        while let Some(conditional) = self.open.last() {
            let code = DiagnosticCode::UnmatchedConditional;
            self.damage.report(conditional.opening, code, "this #if has no #endif");
            self.end_conditional(Token::empty(TokenKind::EndIf, self.source.len() as u32));
        }
        self.sorted
    }

    /// Takes the tokens that need no closer look, and returns the first byte of the next.
    fn after_plain_code(&mut self) -> Option<u8> {
        if !self.is_dead {
            let (Sorted { code, count, .. }, cursor) = (&mut self.sorted, &mut self.cursor);
            let before = code.len();
            cursor.take_code(code, before + TOKENS.saturating_sub(*count as usize));
            *count += (code.len() - before) as u32;
            self.report_unterminated();
        }
        self.cursor.peek()
    }

    fn report_unterminated(&mut self) {
        if let Some(span) = self.cursor.unterminated.take() {
            self.damage.report(
                span,
                DiagnosticCode::UnterminatedText,
                "a comment or literal is not closed",
            );
        }
    }

    fn directive(&mut self, hash: Token) {
        let Some(word) = self.cursor.next_on_line() else { return };
        let name = word.text(self.source);
        let is_include = matches!(name, "include" | "include_next" | "import");
        self.line.clear();
        if is_include {
            self.line.extend(self.cursor.header_name());
        }
        while self.sorted.count as usize + self.line.len() < TOKENS
            && let Some(token) = self.cursor.next_on_line()
        {
            // Prose such as `#error don't` need not close its quotes.
            if token.kind == TokenKind::Text {
                self.cursor.unterminated = None;
            }
            self.line.push(token);
        }
        self.note_zones(word, name);
        let count_before = self.sorted.count - 1;
        self.sorted.count += 1 + self.line.len() as u32;
        let whole = Token { end: self.line.last().unwrap_or(&word).end, ..hash };
        let opening = |kind| Token { kind, end: word.end, ..hash };
        match (name, self.line.first().map(|token| token.kind)) {
            ("if" | "ifdef" | "ifndef", _) => self.begin_conditional(whole, name),
            ("elif" | "elifdef" | "elifndef" | "else" | "endif", _) if self.open.is_empty() => {
                let code = DiagnosticCode::UnmatchedConditional;
                self.damage.report(whole.span(), code, "this directive has no #if");
            }
            ("elif" | "elifdef" | "elifndef" | "else", _) => self.begin_arm(whole, name),
            ("endif", _) => self.end_conditional(whole),
            ("define", Some(TokenKind::Word)) => {
                self.sorted.arms.note_define(&self.line, self.source, count_before);
                self.keep(opening(TokenKind::Define));
            }
            ("undef", Some(TokenKind::Word)) if !self.is_dead => {
                self.sorted.undefs.push(self.line[0])
            }
            ("pragma", Some(_)) => self.sorted.is_once |= self.line[0].text(self.source) == "once",
            (_, Some(TokenKind::Word | TokenKind::Text)) if is_include => {
                self.keep(opening(TokenKind::Include));
            }
            _ => {}
        }
    }

    fn note_zones(&mut self, word: Token, name: &str) {
        let Some(rest) = &mut self.sorted.rest else { return };
        let is_dead = match self.open.last() {
            Some(conditional) if name.starts_with("el") => conditional.is_inside_dead_arm,
            _ => self.is_dead,
        };
        let zone = if is_dead { Zone::Dead } else { Zone::of_directive(name) };
        rest.push((word, Zone::NoName));
        rest.extend(self.line.iter().map(|&token| (token, zone)));
    }

    fn keep(&mut self, opening: Token) {
        if !self.is_dead {
            self.sorted.directives.push(opening);
            self.sorted.directives.append(&mut self.line);
        }
    }

    fn begin_conditional(&mut self, directive: Token, name: &str) {
        if self.open.len() == NESTING {
            self.damage.report(directive.span(), DiagnosticCode::LimitReached, TOO_DEEP);
        }
        let (opening, is_inside_dead_arm) = (directive.span(), self.is_dead);
        self.open.push(Conditional { opening, is_inside_dead_arm, has_live_arm: false });
        self.begin_arm(directive, name);
    }

    fn begin_arm(&mut self, directive: Token, name: &str) {
        self.sorted.arms.begin(directive, name, &self.line, self.source, self.sorted.count);
        let is_zero = matches!(name, "if" | "elif") && self.condition_is_zero();
        let is_too_deep = self.open.len() > NESTING;
        let Some(conditional) = self.open.last_mut() else { return };
        self.is_dead = conditional.is_inside_dead_arm || is_zero || is_too_deep;
        if !self.is_dead {
            let kind = if conditional.has_live_arm { TokenKind::Else } else { TokenKind::If };
            conditional.has_live_arm = true;
            self.sorted.code.push(Token { kind, ..directive });
        }
    }

    fn end_conditional(&mut self, directive: Token) {
        let Some(conditional) = self.open.pop() else { return };
        self.sorted.arms.end(directive);
        if conditional.has_live_arm {
            self.sorted.code.push(Token { kind: TokenKind::EndIf, ..directive });
        }
        self.is_dead = conditional.is_inside_dead_arm;
    }

    /// `0`, `(0)` or `0 && …`.
    fn condition_is_zero(&self) -> bool {
        let mut words = self.line.iter().map(|token| token.text(self.source));
        let mut operands = words.clone().filter(|word| !matches!(*word, "(" | ")"));
        matches!(operands.next(), Some("0" | "false"))
            && matches!(operands.next(), None | Some("&&"))
            && !words.any(|word| word == "||")
    }
}
