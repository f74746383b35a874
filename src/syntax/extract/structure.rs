//! What a class says besides its members, and a function besides its name: bases, access, friends and specifiers.

use super::Extractor;
use crate::syntax::facts::{Flag, Mention};
use crate::syntax::heuristics::conventions::SLOT_LABELS;
use crate::syntax::parse::matches::Match;

impl Extractor<'_> {
    pub(super) fn base(&mut self, found: &Match) -> Option<()> {
        let class = self.context.class?;
        let tokens = self.parsed.covered(found.node);
        let base = self.excerpt(*tokens.start()..tokens.end() + 1);
        self.facts.declarations[class].parts.bases.push(base);
        Some(())
    }

    /// The label holds until the next one, or the end of its class.
    pub(super) fn access(&mut self, found: &Match) -> Option<()> {
        let label = self.parsed.first_piece(found.node);
        self.context.access = label.text(self.tokens).parse().ok();
        self.context.is_among_slots =
            SLOT_LABELS.contains(&self.tokens.text(label.token as usize + 1));
        Some(())
    }

    pub(super) fn specifier(&mut self, found: &Match) -> Option<()> {
        let flag: Flag = self.parsed.first_piece(found.node).text(self.tokens).parse().ok()?;
        let begun =
            self.functions.partition_point(|(declarator, _)| declarator.first <= found.node.first);
        let &(declarator, index) = self.functions[..begun].last()?;
        if found.node.last <= declarator.last {
            self.facts.declarations[index].flags.insert(flag);
        }
        Some(())
    }

    /// `name` is the piece that stands for the friend's whole name.
    pub(super) fn friend(&mut self, name: u32) -> Option<()> {
        let piece = self.parsed.skeleton.pieces[name as usize];
        let (first, last) = (piece.first as usize, piece.last as usize);
        let friend = self.mention(self.tokens.join_tightly(first..=last), first, last);
        self.facts.mentions.friends.push(friend);
        Some(())
    }

    pub(super) fn mention(&mut self, name: String, first: usize, last: usize) -> Mention {
        self.spend(name.len());
        let column = self.table.column(self.tokens[first].start);
        Mention { name, scope: self.context.scope, lines: self.lines(first..=last), column }
    }
}
