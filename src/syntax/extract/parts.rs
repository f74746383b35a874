//! Cuts the parts of a head out of the tokens: its type, parameters and template arguments.

use std::ops::{Range, RangeInclusive};

use super::Extractor;
use super::declarator::Declared;
use crate::syntax::facts::{Flag, HeadText};
use crate::syntax::heuristics::keywords::keyword;
use crate::syntax::lex::{OneLine, TokenKind, Tokens};
use crate::syntax::limits::{CUT_MARK, PART_CHARACTERS};
use crate::syntax::parse::matches::{DeclaratorForm, Match};

/// A `requires` clause starts within this many tokens of the parameters.
const FARTHEST_REQUIRES: usize = 200;

/// Each token of a signature, with the offset at which it ends there.
#[derive(Default)]
pub struct SignatureMap(Vec<(usize, usize)>);

impl SignatureMap {
    /// Returns the signature that the tokens spell, and from now on maps that one.
    pub fn spell(&mut self, tokens: &Tokens, head: RangeInclusive<usize>) -> String {
        let span = tokens.span(head.clone());
        let mut line = OneLine::with_capacity((span.end - span.start) as usize);
        self.0.clear();
        tokens.join_into(&mut line, head, |token, end| self.0.push((token, end)));
        let signature = line.finish();
        let kept = signature.strip_suffix(CUT_MARK).unwrap_or(&signature).len();
        self.0.truncate(self.0.partition_point(|&(_, end)| end <= kept));
        signature
    }

    fn end_of(&self, token: usize) -> Option<usize> {
        Some(self.0[self.0.binary_search_by_key(&token, |(token, _)| *token).ok()?].1)
    }

    /// Nothing for a literal, which may have been respelled.
    pub fn start_of(&self, tokens: &Tokens, token: usize) -> Option<u16> {
        if tokens.kind(token) == TokenKind::Text {
            return None;
        }
        self.end_of(token)?.checked_sub(tokens.text(token).len())?.try_into().ok()
    }

    fn find(&self, tokens: &Tokens, range: &Range<usize>) -> Option<HeadText> {
        let start = self.start_of(tokens, range.start)?;
        let length = u16::try_from(self.end_of(range.end - 1)?).ok()?.checked_sub(start)?;
        Some(HeadText::InSignature { start, length })
    }
}

impl Extractor<'_> {
    /// The tokens as a part of the declaration whose signature was spelled last.
    pub(super) fn excerpt(&mut self, tokens: Range<usize>) -> HeadText {
        if tokens.is_empty() {
            return HeadText::Absent;
        }
        self.signature.find(self.tokens, &tokens).unwrap_or_else(|| self.spelled_apart([tokens]))
    }

    /// Like [`Self::excerpt`], for a type that other declarators may interrupt.
    pub(super) fn excerpt_of_two(&mut self, first: Range<usize>, second: Range<usize>) -> HeadText {
        if first.end == second.start {
            self.excerpt(first.start..second.end)
        } else {
            self.spelled_apart([first, second])
        }
    }

    fn spelled_apart(&mut self, runs: impl IntoIterator<Item = Range<usize>>) -> HeadText {
        let mut line = OneLine::with_limit(PART_CHARACTERS);
        for run in runs.into_iter().filter(|run| !run.is_empty()) {
            if !self.tokens[run.start].is_spaced {
                line.push(" ", false);
            }
            self.tokens.join_into(&mut line, run.start..=run.end - 1, |_, _| {});
        }
        let text = line.finish();
        self.spend(text.len());
        HeadText::Apart(text.trim_start().into())
    }

    /// The tokens that all the declarators of a statement share.
    pub(super) fn specifier_tokens(&self, found: &Match, declarators_start: u32) -> Range<usize> {
        *self.parsed.covered(found.node).start()
            ..self.parsed.skeleton.pieces[declarators_start as usize].token as usize
    }

    /// Gives the function that was just added its result type and parameters.
    pub(super) fn add_function_parts(
        &mut self,
        found: &Match,
        declared: &Declared,
        mut specifiers: Range<usize>,
    ) {
        let Some(open) =
            declared.parameters.filter(|&open| self.tokens.kind(open) == TokenKind::OpenParen)
        else {
            return;
        };
        let after = self.tokens.after(open);
        let written_type = if declared.form == DeclaratorForm::Conversion {
            self.excerpt(declared.word + 1..open)
        } else if let Some(result) = self.trailing_result(after, *self.extent(found).end()) {
            self.excerpt(result)
        } else if found.name.is_some_and(|declarator| declarator.first == found.node.first) {
            // A constructor has no type, whatever specifiers it has.
            HeadText::Absent
        } else {
            let own_first =
                found.name.map_or(declared.word, |it| *self.parsed.own_tokens(it).start());
            let mut name_first = declared.qualifiers.first().copied().unwrap_or(declared.word);
            // The parentheses of `(max)(int)` only keep a macro away.
            if own_first == name_first
                && self.tokens.kind(name_first.saturating_sub(1)) == TokenKind::OpenParen
            {
                name_first -= 1;
                specifiers.end = specifiers.end.min(name_first);
            }
            self.excerpt_of_two(specifiers, own_first.min(name_first)..name_first)
        };
        // `int open PROTO((int flags))`
        let is_doubled = self.tokens.is_doubled(open);
        let parameters = self.excerpt(if is_doubled { open + 1..after - 1 } else { open..after });
        let mut arguments = declared
            .qualifiers
            .last()
            .map(|&class| self.arguments_after(class))
            .unwrap_or_default();
        if arguments == HeadText::Absent && declared.form == DeclaratorForm::Identifier {
            arguments = self.arguments_after(declared.word);
        }
        let head_end = found
            .second
            .map_or(*self.extent(found).end(), |body| self.parsed.first_piece(body).first as usize);
        let requires = (after..head_end.min(after + FARTHEST_REQUIRES))
            .find(|&at| self.tokens.text(at) == "requires");
        let clause = requires.map(|at| self.excerpt(at..head_end)).unwrap_or_default();
        self.added().flags.insert_if(Flag::Constrained, requires.is_some());
        let parts = &mut self.added().parts;
        parts.requires = clause;
        (parts.written_type, parts.parameters, parts.template_arguments) =
            (written_type, parameters, arguments);
    }

    /// The type after `->`, if the tokens from `index` to `last` have one before the declarator ends.
    fn trailing_result(&self, mut index: usize, last: usize) -> Option<Range<usize>> {
        use TokenKind::*;
        let mut start = None;
        while index <= last {
            match (self.tokens.kind(index), self.tokens.text(index)) {
                (Arrow, _) if start.is_none() => start = Some(index + 1),
                (Comma | Semicolon | Colon | Equals | OpenBrace, _) | (_, "requires" | "try") => {
                    break;
                }
                (_, "override" | "final") if start.is_some() => break,
                (_, "pre" | "post")
                    if start.is_some() && self.tokens.kind(index + 1) == OpenParen =>
                {
                    break;
                }
                _ => {}
            }
            index = self.tokens.step(index);
        }
        Some(start?..index.min(last + 1))
    }

    /// The template list that the pre-scan found after the word.
    pub(super) fn arguments_after(&mut self, word: usize) -> HeadText {
        if self.tokens.kind(word + 1) != TokenKind::Less {
            return HeadText::Absent;
        }
        self.excerpt(word + 1..self.tokens.after(word + 1))
    }

    /// A typedef's type with its own declarator. A class that it defines is there by name alone.
    pub(super) fn typedef_type(
        &mut self,
        specifiers: Range<usize>,
        declarator: Range<usize>,
        name_of_unnamed: Option<usize>,
    ) -> HeadText {
        let mut outside_brackets =
            std::iter::successors(Some(specifiers.start), |&at| Some(self.tokens.step(at)))
                .take_while(|&at| at < specifiers.end);
        let Some(brace) = outside_brackets.find(|&at| self.tokens.kind(at) == TokenKind::OpenBrace)
        else {
            return self.excerpt_of_two(specifiers, declarator);
        };
        let head_end = (specifiers.start..brace)
            .find(|&at| self.tokens.kind(at) == TokenKind::Colon)
            .unwrap_or(brace);
        let has_tag = self.tokens.kind(head_end - 1) == TokenKind::Word
            && keyword(self.tokens.text(head_end - 1)).is_none();
        let tag = if has_tag { Some(head_end - 1) } else { name_of_unnamed };
        self.spelled_apart([tag.map_or(0..0, |tag| tag..tag + 1), declarator])
    }
}
