//! Blanks the statements of a body on which some words do not depend, since parsing them is most of a search's work.
//!
//! A statement stays if it holds one of the words, or may declare a name that a later kept statement has.
//! A method call that is an argument of another call stays alone, as a statement.

use std::ops::Range;
use std::rc::Rc;

use foldhash::HashSet;

use crate::syntax::heuristics::macros::{Grade, MacroRules};
use crate::syntax::lex::{TokenKind, Tokens, tokenize};

/// A shorter body is parsed as quickly as it is sliced.
const SHORTEST: usize = 200;
/// Deeper blocks are kept whole.
const DEEPEST: usize = 32;

struct Slicer<'a> {
    tokens: &'a Tokens<'a>,
    /// The offsets of the words, in order.
    words: &'a [u32],
    macro_text: &'a dyn Fn(&str) -> Rc<str>,
    needed: HashSet<&'a str>,
    dropped: Vec<Range<usize>>,
    /// The dropped tokens that turn into semicolons.
    ends: Vec<usize>,
}

/// A function's `code` with all offsets and lines as they were. Nothing if all of it is needed.
/// `macro_text` gives what a macro is replaced by, if that may declare a local.
pub fn slice(
    code: &str,
    words: &[u32],
    rules: &MacroRules,
    macro_text: &dyn Fn(&str) -> Rc<str>,
) -> Option<String> {
    if code.len() < SHORTEST {
        return None;
    }
    let tokens = &tokenize(code, rules);
    // An `#if` may cut through statements, and other directives are tokens apart.
    let has_directive =
        code.contains('#') && code.lines().any(|line| line.trim_start().starts_with('#'));
    let groups = std::iter::successors(Some(0), |&at| {
        Some(tokens.after(at)).filter(|&next| next < tokens.code_end)
    });
    let open =
        groups.last().filter(|&at| tokens.kind(at) == TokenKind::OpenBrace && !has_directive)?;
    let (needed, dropped, ends) = Default::default();
    let mut slicer = Slicer { tokens, words, macro_text, needed, dropped, ends };
    slicer.block(open, 0);
    let mut bytes = (!slicer.dropped.is_empty()).then(|| code.as_bytes().to_vec())?;
    for statement in slicer.dropped {
        let span = tokens.span(statement.start..=statement.end - 1);
        let stretch = bytes.get_mut(span.start as usize..span.end as usize)?;
        stretch.iter_mut().for_each(|byte| *byte = if *byte == b'\n' { b'\n' } else { b' ' });
    }
    slicer.ends.into_iter().for_each(|end| bytes[tokens[end].start as usize] = b';');
    String::from_utf8(bytes).ok()
}

impl Slicer<'_> {
    /// Goes from the last statement to the first, as declarations come before their uses.
    fn block(&mut self, open: usize, depth: usize) {
        let (close, mut statements, mut at) = (self.tokens.partner(open), Vec::new(), open + 1);
        while at < close {
            let end = self.end_of_statement(at, close);
            statements.push(std::mem::replace(&mut at, end)..end);
        }
        for statement in statements.into_iter().rev() {
            let calls = self.lone_calls(statement.clone(), 0);
            calls.iter().flatten().for_each(|call| self.need(call.clone()));
            let declares = || !self.has_own_scope(statement.start) && self.declares(&statement);
            let Some(calls) = calls.filter(|_| !declares()) else {
                self.keep(statement, depth);
                continue;
            };
            let mut start = statement.start;
            for call in calls {
                self.dropped.push(std::mem::replace(&mut start, call.end)..call.start);
                self.ends.push(call.end);
            }
            self.dropped.push(start..statement.end);
        }
    }

    /// The arguments that hold the words among these tokens, if each is a method call that means the same alone.
    fn lone_calls(&self, range: Range<usize>, depth: usize) -> Option<Vec<Range<usize>>> {
        let (tokens, mut calls) = (self.tokens, Vec::new());
        if !self.holds_word(&range) {
            return Some(calls);
        } else if depth == DEEPEST {
            return None;
        }
        for at in self.outermost(range.clone()) {
            // A control statement may declare a name, and a macro may put its argument anywhere.
            if self.has_own_scope(at) {
                return None;
            } else if !self.holds_word(&(at..tokens.after(at))) {
                continue;
            } else if tokens.kind(at) != TokenKind::OpenParen
                || at == range.start
                || tokens.kind(at - 1) == TokenKind::Word && tokens.grade(at - 1) != Grade::Plain
            {
                return None;
            }
            for argument in tokens.arguments(at).filter(|it| !it.is_empty()) {
                let whole =
                    || self.is_method_call(argument.clone()).then(|| vec![argument.clone()]);
                calls.extend(self.lone_calls(argument.clone(), depth + 1).or_else(whole)?);
            }
        }
        Some(calls)
    }

    /// Whether the tokens are a chain such as `a.b()->c(d)`, which reads the same as a statement.
    fn is_method_call(&self, range: Range<usize>) -> bool {
        use TokenKind::*;
        let tokens = self.tokens;
        let is_member = |at: usize| at > range.start && matches!(tokens.kind(at - 1), Dot | Arrow);
        let fits = |at: usize| match tokens.kind(at) {
            Word if tokens.grade(at) != Grade::Plain => false,
            Word if self.holds_word(&(at..at + 1)) => {
                is_member(at) && tokens.kind(at + 1) == OpenParen
            }
            Word => tokens.kind(at + 1) != Word,
            Dot | Arrow | Scope | OpenParen => at > range.start,
            _ => false,
        };
        // A bracket that the lexer has supplied has no byte for the semicolon.
        !tokens.text(range.end).is_empty()
            && self.outermost(range.clone()).all(fits)
            && self.outermost(range.clone()).any(is_member)
    }

    /// The tokens, with each group standing as its opening bracket.
    fn outermost(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(range.start), |&at| Some(self.tokens.after(at)))
            .take_while(move |&at| at < range.end)
    }

    fn need(&mut self, range: Range<usize>) {
        let tokens = self.tokens;
        let words = range.filter(|&at| tokens.kind(at) == TokenKind::Word);
        self.needed.extend(words.map(|at| tokens.text(at)));
    }

    fn has_own_scope(&self, start: usize) -> bool {
        matches!(self.tokens.text(start), "if" | "for" | "while" | "switch" | "do" | "try" | "{")
    }

    /// What it cannot tell apart, it takes for one statement.
    fn end_of_statement(&self, start: usize, close: usize) -> usize {
        let (tokens, mut at) = (self.tokens, start);
        let has_do = |end: usize| (start..end).any(|at| tokens.text(at) == "do");
        while at < close {
            let next = tokens.after(at).min(close);
            let may_end = match tokens.kind(at) {
                TokenKind::Semicolon => true,
                TokenKind::OpenBrace => {
                    self.has_own_scope(start)
                        && matches!(tokens.kind(next), TokenKind::Word | TokenKind::OpenBrace)
                }
                _ => false,
            };
            if may_end
                && !matches!(tokens.text(next), "else" | "catch")
                && !(tokens.text(next) == "while" && has_do(next))
            {
                return next;
            }
            at = next;
        }
        close
    }

    fn holds_word(&self, statement: &Range<usize>) -> bool {
        let span = self.tokens.span(statement.start..=statement.end - 1);
        let next = self.words.partition_point(|&word| word < span.start);
        self.words.get(next).is_some_and(|&word| word < span.end)
    }

    fn declares(&self, statement: &Range<usize>) -> bool {
        use TokenKind::*;
        let (tokens, mut parentheses) = (self.tokens, 0);
        statement.clone().any(|at| {
            parentheses +=
                i32::from(tokens.kind(at) == OpenParen) - i32::from(tokens.kind(at) == CloseParen);
            let word = tokens.text(at);
            if tokens.kind(at) != Word {
                return false;
            } else if matches!(
                word,
                "using" | "typedef" | "namespace" | "struct" | "class" | "union" | "enum"
            ) || parentheses == 0
                && tokens.grade(at) == Grade::Capitals
                && self.macro_declares(at)
            {
                return true;
            }
            let before = (statement.start..at)
                .rev()
                .map(|at| tokens.kind(at))
                .find(|it| !matches!(it, Star | Ampersand));
            let follows_type = match before {
                Some(Word | Greater | CloseParen | CloseBrace | OpenBracket | Ellipsis) => true,
                Some(Comma) => parentheses == 0,
                // As in `void (*call)()`.
                Some(OpenParen) => {
                    tokens.kind(at - 1) != OpenParen
                        && matches!(tokens.kind(at + 2), OpenParen | OpenBracket)
                }
                _ => false,
            };
            follows_type
                && !matches!(tokens.kind(at + 1), Dot | Arrow | Scope)
                && self.needed.contains(word)
        })
    }

    /// The name may stand in the macro's text, be pasted together there, or be one of its arguments.
    fn macro_declares(&self, name: usize) -> bool {
        let (tokens, text) = (self.tokens, (self.macro_text)(self.tokens.text(name)));
        let is_needed = |argument: Range<usize>| {
            argument.len() == 1 && self.needed.contains(tokens.text(argument.start))
        };
        text.contains("##")
            || text
                .split(|it: char| !it.is_alphanumeric() && it != '_')
                .any(|word| self.needed.contains(word))
            || !text.is_empty()
                && tokens.kind(name + 1) == TokenKind::OpenParen
                && tokens.arguments(name + 1).any(is_needed)
    }

    /// The blocks of a control statement are sliced in turn. That of a lambda is not, since its result may matter.
    fn keep(&mut self, statement: Range<usize>, depth: usize) {
        let (tokens, mut groups, mut at) = (self.tokens, Vec::new(), statement.start);
        let mut may_be_block = depth < DEEPEST
            && (self.has_own_scope(at) || matches!(tokens.text(at), "case" | "default"));
        while at < statement.end {
            may_be_block &= !matches!(
                tokens.text(at),
                "[" | "=" | "struct" | "class" | "union" | "enum" | "new"
            );
            let follows_head = at == statement.start
                || matches!(tokens.text(at - 1), ")" | ":" | "else" | "do" | "try");
            groups.push((
                at,
                may_be_block && follows_head && tokens.kind(at) == TokenKind::OpenBrace,
            ));
            at = tokens.after(at);
        }
        for (at, is_block) in groups.into_iter().rev() {
            if is_block {
                self.block(at, depth + 1);
            } else {
                self.need(at..tokens.after(at));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_statements_that_a_word_depends_on_stay() {
        let code = r#"{
            using Tray = Rack::Tray;
            Shop shop, *other;
            int unrelated = Count(shop);
            auto [oven, rack] = shop.Open();
            Log(oven, "é"); WITH_DOOR(hinge); CHECK(oven);
            for (auto oven : spare) { oven.Clean(); }
            do Wait(); while (Busy());
            if (auto lid = oven.lid) { Shout(); lid->Heat(); Sigh(); } else { Leave(); }
            oven.Close();
        }"#;
        let word = code.find("Heat").unwrap();
        let sliced = slice(code, &[word as u32], &MacroRules::default(), &|name| {
            if name == "WITH_DOOR" { "Door oven;" } else { "" }.into()
        })
        .unwrap();
        assert_eq!(
            (sliced.find("Heat"), sliced.lines().count()),
            (Some(word), code.lines().count())
        );
        assert_eq!(
            sliced.split_whitespace().collect::<Vec<_>>().join(" "),
            "{ using Tray = Rack::Tray; Shop shop, *other; auto [oven, rack] = shop.Open(); WITH_DOOR(hinge); \
             if (auto lid = oven.lid) { lid->Heat(); } else { } }"
        );
    }

    #[test]
    fn a_method_call_in_an_argument_stays_alone_unless_its_place_may_matter() {
        let code = r#"{
            Oven oven; Tray tray; Rack rack;
            Post(Here(), Bind(&Shop::Bake, oven.Heat(), tray), Get(1)->door.Heat(
              2));
            auto kept = Make(oven.Heat(), rack);
            Post(kept.Heat());
            CHECK(oven.Heat()); Take(oven.Heat); Take(Heat()); Each([](Lid lid) { Use(lid.Heat()); });
            again: if (Lid lid = Open(); Is(lid.Heat())) Stop();
        }"#;
        let words = Vec::from_iter(code.match_indices("Heat").map(|it| it.0 as u32));
        let sliced = slice(code, &words, &MacroRules::default(), &|_| "".into()).unwrap();
        assert_eq!(sliced.lines().count(), code.lines().count());
        assert_eq!(
            sliced.split_whitespace().collect::<Vec<_>>().join(" "),
            "{ Oven oven; Rack rack; oven.Heat(); Get(1)->door.Heat( 2); auto kept = Make(oven.Heat(), rack); \
             kept.Heat(); CHECK(oven.Heat()); Take(oven.Heat); Take(Heat()); Each([](Lid lid) { Use(lid.Heat()); }); \
             again: if (Lid lid = Open(); Is(lid.Heat())) Stop(); }"
        );
    }
}
