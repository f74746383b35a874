//! Which declaration each part of a file belongs to, and which class or namespace is open there.

use std::ops::Range;
use std::sync::Arc;

use crate::snapshot::Outline;
use crate::syntax::facts::Kind;
use crate::syntax::lex::{TokenKind, Tokens};
use crate::syntax::text::lines::LineTable;

/// Numbers are indexes of the file's declarations, and each list is in the order of the text.
pub struct Owners {
    /// The offset of each one's name.
    names: Vec<(u32, usize)>,
    /// The bytes of each one's code.
    codes: Vec<(Range<u32>, usize)>,
    /// The classes and namespaces that one macro opens and another closes.
    opened: Vec<usize>,
    outline: Arc<Outline>,
}

/// The text from one `;`, brace or body to the next.
pub struct Statement {
    pub offsets: Range<u32>,
    /// The class, enum or namespace in whose braces it stands.
    pub enclosing: Option<usize>,
}

impl Owners {
    pub fn of(outline: &Arc<Outline>, table: &LineTable) -> Self {
        let (mut names, mut codes, mut opened) = (Vec::new(), Vec::new(), Vec::new());
        for (index, it) in outline.facts.declarations.briefs() {
            names.push((table.offset(it.name_line(), it.name_offset.column), index));
            // A `#define` may stand inside a body, so macros are found by their names.
            let code = it.code.filter(|_| it.kind != Kind::Macro);
            codes.extend(code.map(|code| (code.start..code.start + code.length, index)));
            let is_opened = it.kind.has_members() && it.is_made() && it.lines.count() > 2;
            opened.extend(is_opened.then_some(index));
        }
        names.sort_unstable();
        codes.sort_by_key(|(code, _)| code.start);
        Self { names, codes, opened, outline: outline.clone() }
    }

    /// The innermost class or namespace that macros open before the line and close after it.
    pub fn made_around(&self, line: u32) -> Option<usize> {
        let all = &self.outline.facts.declarations;
        let earlier =
            &self.opened[..self.opened.partition_point(|&it| all[it].lines.start_line < line)];
        earlier
            .iter()
            .rev()
            .take(crate::syntax::limits::NESTING)
            .copied()
            .find(|&it| line < all[it].lines.end_line)
    }

    pub fn names_within(&self, offsets: Range<u32>) -> &[(u32, usize)] {
        let [start, end] = [offsets.start, offsets.end]
            .map(|offset| self.names.partition_point(|it| it.0 < offset));
        &self.names[start..end.max(start)]
    }

    pub fn code_at(&self, offset: u32) -> Option<&(Range<u32>, usize)> {
        self.codes
            .get(self.codes.partition_point(|(code, _)| code.end <= offset))
            .filter(|(code, _)| code.contains(&offset))
    }

    /// The code that holds the offset, or else all the text between two pieces of code.
    pub fn stretch_at(&self, offset: u32, text_length: usize) -> Range<usize> {
        let next = self.codes.partition_point(|(code, _)| code.end <= offset);
        let start = next.checked_sub(1).map_or(0, |last| self.codes[last].0.end as usize);
        match self.codes.get(next) {
            Some((code, _)) if code.start <= offset => code.start as usize..code.end as usize,
            Some((code, _)) => start..code.start as usize,
            None => start..text_length,
        }
    }

    /// The last declaration whose name starts at or before the offset, if that is a macro.
    pub fn macro_before(&self, offset: u32) -> Option<usize> {
        let &(_, index) = self.names_within(0..offset + 1).last()?;
        (self.outline.facts.declarations[index].kind == Kind::Macro).then_some(index)
    }

    /// The declaration of the statement whose head holds the offset, which is on `line`, with the offset of its name.
    pub fn head_at(&self, statement: &Range<u32>, offset: u32, line: u32) -> Option<(u32, usize)> {
        let holds_it = |&&(_, index): &&(u32, usize)| {
            let declaration = &self.outline.facts.declarations[index];
            declaration.kind != Kind::Macro
                && !(declaration.made().is_some() && declaration.kind.has_members())
                && (declaration.lines.start_line..=declaration.lines.end_line).contains(&line)
        };
        let before = self.names_within(statement.start..offset + 1).last().filter(holds_it);
        before
            .or_else(|| self.names_within(offset..statement.end).first().filter(holds_it))
            .copied()
    }

    /// All that stands outside code, in order.
    pub fn statements(&self, tokens: &Tokens) -> Vec<Statement> {
        let declarations = &self.outline.facts.declarations;
        let (mut statements, mut open) = (Vec::new(), Vec::<Option<usize>>::new());
        let (mut start, mut index) = (0, 0);
        while index < tokens.code_end {
            let (token, enclosing) = (tokens[index], open.last().copied().flatten());
            let mut end = None;
            index += 1;
            if let Some((code, owner)) = self.code_at(token.start) {
                index = tokens.list[..tokens.code_end]
                    .partition_point(|it| it.start < code.end)
                    .max(index);
                end = declarations.brief(*owner).kind.is_callable().then_some(code.end);
            } else if token.kind == TokenKind::OpenBrace {
                let named = self
                    .names_within(start..token.start)
                    .iter()
                    .rfind(|it| declarations.brief(it.1).kind.has_members());
                let close = tokens[(token.partner as usize).max(index - 1)];
                if named.is_some() || !self.names_within(token.start..close.start).is_empty() {
                    open.push(named.map(|it| it.1).or(enclosing));
                    end = Some(token.end);
                } else {
                    index = tokens.after(index - 1);
                }
            } else if token.kind == TokenKind::CloseBrace {
                open.pop();
                end = Some(token.end);
            } else if token.kind == TokenKind::Semicolon {
                end = Some(token.end);
            } else if token.kind == TokenKind::OpenParen {
                index = tokens.after(index - 1);
            }
            if let Some(end) = end {
                statements.push(Statement {
                    offsets: std::mem::replace(&mut start, end)..end,
                    enclosing,
                });
            }
        }
        statements.push(Statement { offsets: start..u32::MAX, enclosing: None });
        statements
    }
}
