//! A name as a caller writes it, and how well a declaration's name fits it.

use serde::Serialize;

use crate::syntax::facts::{qualify, split_scope};
use crate::syntax::text::words::is_word_byte;

/// From the best fit to the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MatchKind {
    ExactQualifiedName,
    ExactShortName,
    CaseInsensitiveQualifiedName,
    CaseInsensitiveShortName,
    /// `DBImpl::Get` for `leveldb::DBImpl::Get`.
    #[serde(rename = "qualified_name_substring")]
    PartlyQualified,
    #[serde(rename = "qualified_name_substring")]
    PartlyQualifiedInAnyCase,
    /// `absl::Mutex` for `absl::lts_2024::Mutex`: inline namespaces and plain enums go unwritten.
    #[serde(rename = "metadata_match")]
    ScopesLeftOut,
    QualifiedNameSubstring,
    SignatureSubstring,
}

pub struct AskedName {
    /// As written, for tests and macro-headed bodies, whose names may hold anything.
    pub written: String,
    /// Spelled as the index does: no template arguments, and no space that is not between words.
    pub whole: String,
    /// Where the last part starts in `whole`.
    last: usize,
}

impl AskedName {
    pub fn new(text: &str) -> Self {
        let written = text.trim().to_owned();
        let is_keyword_at = |at: usize| {
            let (before, after) = (&written[..at], &written.as_bytes()[at + "operator".len()..]);
            (before.is_empty() || before.trim_end().ends_with("::"))
                && after.first().is_some_and(|&byte| !is_word_byte(byte))
        };
        let operator_at =
            written.match_indices("operator").map(|(at, _)| at).find(|&at| is_keyword_at(at));
        let (path, operator) = written.split_at(operator_at.unwrap_or(written.len()));
        let path = if operator.is_empty() { path.strip_suffix("()").unwrap_or(path) } else { path };
        let path = tight(&without_template_arguments(path));
        let path = path.strip_prefix("::").unwrap_or(&path);
        let last =
            if operator.is_empty() { path.rfind("::").map_or(0, |at| at + 2) } else { path.len() };
        Self { whole: path.to_owned() + &tight(operator), written, last }
    }

    pub fn last_part(&self) -> &str {
        &self.whole[self.last..]
    }

    /// The innermost first.
    pub fn scope_parts(&self) -> impl Iterator<Item = &str> {
        let innermost = split_scope(&self.whole[..self.last.saturating_sub(2)]);
        let parts = std::iter::successors(Some(innermost), |(outer, _)| Some(split_scope(outer)));
        parts.map(|(_, part)| part).take_while(|part| !part.is_empty())
    }

    pub fn is_qualified(&self) -> bool {
        self.last > 0
    }

    /// How the declaration fits if its own name is the one asked for.
    pub fn fits_whole(&self, scope: &str, name: &str) -> Option<MatchKind> {
        // A test's description may hold `::` and spaces, so it is also compared as written.
        let (asked_scope, asked) = if name.eq_ignore_ascii_case(self.last_part()) {
            (&self.whole[..self.last.saturating_sub(2)], self.last_part())
        } else {
            let at = self
                .written
                .len()
                .checked_sub(name.len())
                .filter(|&at| self.written.is_char_boundary(at))?;
            let (before, asked) = self.written.split_at(at);
            let scope = if before.is_empty() { before } else { before.strip_suffix("::")? };
            asked.eq_ignore_ascii_case(name).then_some((scope, asked))?
        };
        let ends_with = |same: fn(&str, &str) -> bool| {
            let at = scope.len().checked_sub(asked_scope.len() + 2);
            at.and_then(|at| scope.get(at..)?.strip_prefix("::"))
                .is_some_and(|end| same(end, asked_scope))
        };
        Some(match (name == asked, asked_scope.is_empty()) {
            (true, _) if scope == asked_scope => MatchKind::ExactQualifiedName,
            (true, true) => MatchKind::ExactShortName,
            _ if scope.eq_ignore_ascii_case(asked_scope) => MatchKind::CaseInsensitiveQualifiedName,
            (false, true) => MatchKind::CaseInsensitiveShortName,
            (true, false) if ends_with(str::eq) => MatchKind::PartlyQualified,
            _ if ends_with(str::eq_ignore_ascii_case) => MatchKind::PartlyQualifiedInAnyCase,
            _ => None?,
        })
    }

    /// Whether the name is the one asked for, and its scopes include the written ones in order.
    pub fn fits_with_scopes_left_out(&self, scope: &str, name: &str) -> bool {
        let mut scopes = scope.split("::");
        let mut asked = self.whole[..self.last.saturating_sub(2)].split("::");
        name == self.last_part() && asked.all(|asked| scopes.any(|scope| scope == asked))
    }

    pub fn is_part_of(&self, scope: &str, name: &str) -> bool {
        let qualified = qualify(scope, name);
        !self.whole.is_empty() && contains_in_any_case(&qualified, &self.whole)
            || self.written != self.whole && contains_in_any_case(&qualified, &self.written)
    }
}

pub fn contains_in_any_case(text: &str, part: &str) -> bool {
    part.is_empty()
        || text
            .as_bytes()
            .windows(part.len())
            .any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
}

/// Leaves the text alone unless each list follows a word and is closed.
fn without_template_arguments(text: &str) -> String {
    let (mut kept, mut depth) = (String::new(), 0);
    for letter in text.chars() {
        match letter {
            '<' if depth > 0 || kept.bytes().next_back().is_some_and(is_word_byte) => depth += 1,
            '>' if depth > 0 => depth -= 1,
            _ if depth == 0 => kept.push(letter),
            _ => {}
        }
    }
    if depth == 0 { kept } else { text.into() }
}

fn tight(text: &str) -> String {
    text.split_whitespace().fold(String::new(), |mut tight, part| {
        if tight.bytes().next_back().is_some_and(is_word_byte)
            && part.bytes().next().is_some_and(is_word_byte)
        {
            tight.push(' ');
        }
        tight + part
    })
}
