//! What lies at, before and after a span of lines.

use std::sync::Arc;

use crate::navigate::{Entity, Outline};
use crate::store::Brief;
use crate::syntax::facts::{Kind, Lines};

/// How a declaration stands to the span, from the closest relation to the loosest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relation {
    Contains,
    Overlaps,
    Before,
    After,
}

impl Outline {
    /// The innermost declaration on the line, other than a namespace.
    pub fn declaration_at(self: &Arc<Self>, line: u32) -> Option<Entity> {
        self.innermost(line, |_| true)
    }

    /// What a reader would say that the line is in: a body, a type, or a declaration of several lines.
    pub fn owner_of(self: &Arc<Self>, line: u32) -> Option<Entity> {
        self.innermost(line, |it| {
            it.kind.is_function_definition() || it.kind.has_members() || it.lines.count() > 1
        })
    }

    /// In source order. It unpacks little else.
    pub fn starting_within(self: &Arc<Self>, lines: Lines) -> impl Iterator<Item = Entity> {
        let all = &self.facts.declarations;
        let indexes = all.starting_before(lines.start_line)
            ..all.starting_before(lines.end_line.saturating_add(1));
        indexes.map(|index| Entity { outline: self.clone(), index })
    }

    /// Those that hold all the lines, in source order.
    pub fn holding(self: &Arc<Self>, lines: Lines) -> impl Iterator<Item = Entity> {
        let all = &self.facts.declarations;
        let earlier = 0..all.starting_before(lines.start_line.saturating_add(1));
        let holding = earlier.filter(move |&at| all.brief(at).lines.contains(lines));
        holding.map(|index| Entity { outline: self.clone(), index })
    }

    /// What the macro call on that line makes.
    pub fn made_at(self: &Arc<Self>, line: u32) -> impl Iterator<Item = Entity> {
        let near = self.holding(Lines::new(line, line));
        near.filter(move |it| it.made().is_some_and(|it| it.line == line))
    }

    fn innermost(self: &Arc<Self>, line: u32, admits: impl Fn(&Brief) -> bool) -> Option<Entity> {
        let holds = |it: &Brief| {
            it.kind != Kind::Namespace && it.lines.contains(Lines::new(line, line)) && admits(it)
        };
        let all = &self.facts.declarations;
        let index =
            (0..all.starting_before(line.saturating_add(1))).rfind(|&at| holds(&all.brief(at)))?;
        Some(Entity { outline: self.clone(), index })
    }

    /// Each admitted entity with its gap in lines, by relation, then gap, then length, then start.
    pub fn around(
        self: &Arc<Self>,
        span: Lines,
        admits: impl Fn(&Entity) -> bool,
    ) -> Vec<(Relation, u32, Entity)> {
        let relate = |entity: Entity| match entity.lines {
            lines if lines.contains(span) => (Relation::Contains, 0, entity),
            lines if lines.overlaps(span) => (Relation::Overlaps, 0, entity),
            lines if lines.end_line < span.start_line => {
                (Relation::Before, span.start_line - lines.end_line, entity)
            }
            lines => (Relation::After, lines.start_line - span.end_line, entity),
        };
        let mut related: Vec<_> = self.entities().filter(admits).map(relate).collect();
        // Of two on the same lines, the one declared inside the other is the closer.
        related.sort_by_key(|(relation, gap, entity)| {
            (
                *relation,
                *gap,
                entity.lines.count(),
                entity.lines.start_line,
                std::cmp::Reverse(entity.container().len()),
            )
        });
        related
    }
}
