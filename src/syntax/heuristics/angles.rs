//! Pairs the `<` of a template list with its `>`, which only the context can do.

use crate::syntax::lex::{TokenKind, Tokens};

/// Bounds the search for a `>`, which in an expression may never come.
const LONGEST_LIST: usize = 400;

/// Which `<` inside the list open lists of their own, from the most to the least likely rule.
#[derive(Clone, Copy)]
pub enum Nesting {
    AnyAfterWord,
    /// `N < 4` is a comparison.
    OnlyUnspaced,
    /// And so is `N<4`.
    OnlyUnspacedBeforeWord,
}

/// Tokens whose template lists can be found. The pre-scan searches within a budget, and remembers what it finds.
pub trait TemplateLists {
    fn tokens(&self) -> &Tokens<'_>;

    /// The index after the template list at `open`, if there is one.
    fn after_list(&mut self, open: usize) -> Option<usize>;
}

impl TemplateLists for &Tokens<'_> {
    fn tokens(&self) -> &Tokens<'_> {
        self
    }

    fn after_list(&mut self, open: usize) -> Option<usize> {
        Some(angle_end(self, open, self.code_end)? + 1)
    }
}

/// The `>` before `end` that closes a list at `open`, by the likeliest rule.
pub fn angle_end(tokens: &Tokens, open: usize, end: usize) -> Option<usize> {
    let end = end.min(open + LONGEST_LIST);
    angle_close(tokens, open, Nesting::AnyAfterWord, |index| index < end)
}

/// The `<` of the list that the token closes, if it is a `>` that closes one.
pub fn angle_start(tokens: &Tokens, close: usize) -> Option<usize> {
    if tokens.kind(close) != TokenKind::Greater {
        return None;
    }
    let mut depth = 0;
    for index in (close.saturating_sub(LONGEST_LIST).max(1)..=close).rev() {
        match tokens.kind(index) {
            TokenKind::Greater => depth += 1,
            TokenKind::Less if depth > 1 => depth -= 1,
            TokenKind::Less if angle_end(tokens, index, close + 1) == Some(close) => {
                return Some(index);
            }
            TokenKind::Semicolon => break,
            _ => {}
        }
    }
    None
}

/// The `>` that closes a list at `open`. The search ends at the first index that `may_read` refuses.
pub fn angle_close(
    tokens: &Tokens,
    open: usize,
    nesting: Nesting,
    mut may_read: impl FnMut(usize) -> bool,
) -> Option<usize> {
    if tokens.kind(open) != TokenKind::Less {
        return None;
    }
    let (mut depth, mut index) = (1, tokens.skip_markers(open + 1));
    while may_read(index) {
        match tokens.kind(index) {
            TokenKind::Greater if depth == 1 => return Some(index),
            TokenKind::Greater => depth -= 1,
            TokenKind::Less if opens_list(tokens, index, nesting) => depth += 1,
            // Braces in a list are a value, and a word cannot follow a value.
            TokenKind::OpenBrace if tokens.kind(tokens.after(index)) == TokenKind::Word => break,
            kind if kind.opens() => index = tokens.after(index) - 1,
            kind if kind.closes() => break,
            TokenKind::Semicolon | TokenKind::End => break,
            _ => {}
        }
        index = tokens.skip_markers(index + 1);
    }
    None
}

fn opens_list(tokens: &Tokens, less: usize, nesting: Nesting) -> bool {
    let is_spaced =
        tokens[less].is_spaced && tokens[less + 1].is_spaced && !tokens[less + 1].starts_line;
    tokens.kind(less - 1) == TokenKind::Word
        && match nesting {
            Nesting::AnyAfterWord => true,
            Nesting::OnlyUnspaced => !is_spaced,
            Nesting::OnlyUnspacedBeforeWord => {
                !is_spaced && tokens.kind(less + 1) != TokenKind::Number
            }
        }
}
