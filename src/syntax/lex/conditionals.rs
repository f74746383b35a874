//! Follows one arm of each `#if` whose arms open or close brackets for the code around them.

use foldhash::HashMap;

use super::token::{Token, TokenKind};
use crate::syntax::heuristics::macros::MacroRules;

/// Where an arm's marker stands in the output, and what the arm does to the bracket depth.
struct Branch {
    marker: usize,
    depth: i32,
    lowest: i32,
}

impl Branch {
    fn is_balanced(&self) -> bool {
        self.depth == 0 && self.lowest == 0
    }

    fn pass(&mut self, lowest: i32, change: i32) {
        self.lowest = self.lowest.min(self.depth + lowest);
        self.depth += change;
    }
}

struct Follower<'a> {
    source: &'a str,
    rules: &'a MacroRules,
    output: Vec<Token>,
    /// What each followed condition was taken to be, so that `#ifdef A {` meets its `#ifdef A }`.
    assumed: HashMap<String, bool>,
}

pub fn resolve(source: &str, rules: &MacroRules, tokens: Vec<Token>) -> Vec<Token> {
    let output = Vec::with_capacity(tokens.len());
    let mut follower = Follower { source, rules, output, assumed: HashMap::default() };
    let mut open: Vec<Vec<Branch>> = Vec::new();
    for token in tokens {
        let arm = Branch { marker: follower.output.len(), depth: 0, lowest: 0 };
        follower.output.push(Token { partner: 0, ..token });
        let (lowest, change) = match token.kind {
            TokenKind::If => {
                open.push(vec![arm]);
                continue;
            }
            TokenKind::Else => {
                if let Some(arms) = open.last_mut() {
                    arms.push(arm);
                }
                continue;
            }
            TokenKind::EndIf => follower.close(&open.pop().unwrap_or_default()),
            kind if kind.opens() => (0, 1),
            kind if kind.closes() => (-1, -1),
            _ => continue,
        };
        if let Some(arm) = open.last_mut().and_then(|arms| arms.last_mut()) {
            arm.pass(lowest, change);
        }
    }
    follower.output
}

impl Follower<'_> {
    /// Rewrites the group that ends the output, and returns its lowest and final depth.
    fn close(&mut self, arms: &[Branch]) -> (i32, i32) {
        if arms.iter().all(Branch::is_balanced) {
            return (0, 0);
        }
        let start = arms[0].marker;
        let group = self.output.split_off(start);
        let inside = |arm: usize| {
            let end = arms.get(arm + 1).map_or(group.len() - 1, |next| next.marker - start);
            &group[arms[arm].marker - start + 1..end]
        };
        // Where each arm ends with the same `}`, following the last keeps them all inside the braces.
        let only_closes = |arm: usize| {
            let code = inside(arm).iter().filter(|token| token.kind != TokenKind::Semicolon);
            let whole = whole_statements(inside(arm));
            (arms[arm].depth, arms[arm].lowest) == (-1, -1)
                && inside(arm).get(whole).is_some_and(|token| token.kind == TokenKind::CloseBrace)
                && code
                    .clone()
                    .next_back()
                    .is_some_and(|last| last.start == inside(arm)[whole].start)
        };
        let followed = match arms.len() > 1 && (0..arms.len()).all(only_closes) {
            true => Some(arms.len() - 1),
            false => self.choose(arms, &group),
        };
        let is_between_statements = self.output.last().is_none_or(|token| {
            use TokenKind::*;
            matches!(token.kind, Semicolon | OpenBrace | CloseBrace) || token.kind.is_marker()
        }) || self.ends_with_lone_macro();
        let mut lost = Vec::new();
        for arm in (0..arms.len()).filter(|&arm| Some(arm) != followed).map(inside) {
            if is_between_statements && let Some(open) = self.open_namespaces(arm) {
                self.output.extend(arm);
                let end =
                    Token::empty(TokenKind::CloseBrace, arm.last().map_or(0, |last| last.end));
                self.output.extend(std::iter::repeat_n(end, open));
                continue;
            }
            let (whole, rest) =
                arm.split_at(if is_between_statements { whole_statements(arm) } else { 0 });
            self.output.extend(whole);
            let [first, _, ..] = rest else { continue };
            // The arms of an inner group may no longer be in source order.
            let marker =
                rest.iter().fold(Token::empty(TokenKind::LostArm, first.start), |all, it| Token {
                    start: all.start.min(it.start),
                    end: all.end.max(it.end),
                    ..all
                });
            if is_between_statements
                && names_another(self.source, rest, followed.map(inside).unwrap_or_default())
            {
                // After the followed head it would lie in the body, where nothing is reported.
                self.output.push(marker);
            } else if rest.iter().filter(|token| token.kind == TokenKind::Semicolon).count() > 1 {
                lost.push(marker);
            }
        }
        self.output.extend(followed.map(inside).unwrap_or_default());
        self.output.extend(lost);
        followed.map_or((0, 0), |arm| (arms[arm].lowest, arms[arm].depth))
    }

    /// Whether the last line is just `NAME` or `NAME(word)`, as a macro that opens or closes a namespace is.
    fn ends_with_lone_macro(&self) -> bool {
        use TokenKind::*;
        let name = match &self.output[..] {
            [.., name, open, _, close] if (open.kind, close.kind) == (OpenParen, CloseParen) => {
                name
            }
            [.., name] => name,
            [] => return false,
        };
        let word = name.text(self.source);
        name.kind == Word
            && name.starts_line
            && word.contains('_')
            && self.rules.looks_like_macro(word)
    }

    /// How many namespaces an arm leaves open, if that is all that is unfinished in it.
    fn open_namespaces(&self, arm: &[Token]) -> Option<usize> {
        let (mut open, mut is_namespace) = (Vec::new(), false);
        for token in arm {
            match token.kind {
                TokenKind::Word => is_namespace |= token.text(self.source) == "namespace",
                TokenKind::Semicolon => is_namespace = false,
                kind if kind.opens() => open.push(std::mem::take(&mut is_namespace)),
                kind if kind.closes() => drop(open.pop()?),
                _ => {}
            }
        }
        let last = arm.iter().rfind(|token| !token.kind.is_marker())?;
        let ends_statement = matches!(last.kind, TokenKind::Semicolon | TokenKind::CloseBrace);
        (ends_statement && open.iter().all(|&is_namespace| is_namespace)).then_some(open.len())
    }

    /// The first arm that does not contradict an earlier choice. Given the choice, it is one with a
    /// bracket to spare, since another conditional will have the partner.
    fn choose(&mut self, arms: &[Branch], group: &[Token]) -> Option<usize> {
        arms.iter().position(|arm| {
            let marker = group[arm.marker - arms[0].marker];
            let directive = marker.text(self.source);
            condition(directive).is_none_or(|(subject, holds)| {
                *self.assumed.entry(subject).or_insert(holds != arm.is_balanced()) == holds
            })
        })
    }
}

/// Whether `arm` is the head of a function that `followed` does not name, as `main` beside `WinMain`.
pub fn names_another(source: &str, arm: &[Token], followed: &[Token]) -> bool {
    let text = |token: &Token| token.text(source);
    let open = arm.iter().position(|token| {
        !matches!(token.kind, TokenKind::Word | TokenKind::Star | TokenKind::Scope)
    });
    let Some([first, .., name]) =
        open.filter(|&open| arm[open].kind == TokenKind::OpenParen).map(|open| &arm[..open])
    else {
        return false;
    };
    !matches!(text(first), "else" | "return" | "if")
        && text(name).contains(|letter: char| letter.is_ascii_lowercase())
        && !text(name).starts_with("__")
        && followed.iter().all(|token| text(token) != text(name))
}

/// What a directive tests, spelled one way, and whether that must hold. `#else` tests nothing.
fn condition(directive: &str) -> Option<(String, bool)> {
    let line = directive[1..].trim_start();
    let (name, test) = line.split_at(line.find(|letter: char| !letter.is_ascii_alphabetic())?);
    let mut subject = test.replace("defined", "");
    subject.retain(|letter| !letter.is_whitespace() && !matches!(letter, '(' | ')' | '\\'));
    match subject.strip_prefix('!') {
        _ if name == "else" => None,
        Some(negated) if !negated.contains(['&', '|']) => Some((negated.into(), false)),
        _ => Some((subject, !name.ends_with("ndef"))),
    }
}

/// How many tokens at the start of an arm form complete statements, which any arm may contribute.
fn whole_statements(arm: &[Token]) -> usize {
    let (mut depth, mut length) = (0, 0);
    for (index, token) in arm.iter().enumerate() {
        match token.kind {
            kind if kind.opens() || kind == TokenKind::If => depth += 1,
            kind if kind.closes() || kind == TokenKind::EndIf => depth -= 1,
            _ => {}
        }
        if depth < 0 {
            break;
        } else if depth == 0 && matches!(token.kind, TokenKind::Semicolon | TokenKind::CloseBrace) {
            length = index + 1;
        }
    }
    length
}
