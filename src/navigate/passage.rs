//! As much of a file's text as it takes to show some of its declarations with their comments.

use anyhow::Result;

use super::{Entity, View};
use crate::store::Brief;
use crate::syntax::facts::{Kind, Lines};
use crate::syntax::text::lines::LineTable;

pub struct Passage {
    /// All are in one file. A save may just have moved or removed some of those that were asked for.
    pub entities: Vec<Entity>,
    /// The number of its first line and its text, unless that is the whole text of their outline.
    part: Option<(u32, String)>,
}

impl Passage {
    pub fn text(&self) -> &str {
        self.part.as_ref().map_or_else(|| self.entities[0].outline.text(), |(_, text)| text)
    }

    pub fn table(&self) -> LineTable<'_> {
        LineTable::from_line(self.text(), self.part.as_ref().map_or(1, |(first, _)| *first))
    }
}

impl View<'_> {
    /// `entities` are in one file, and each is needed up to its `last_line`. Nothing if all of them are gone.
    pub fn passage(
        &self,
        entities: Vec<Entity>,
        last_line: impl Fn(&Entity) -> u32,
    ) -> Result<Option<Passage>> {
        if let part @ Some(_) = self.part_around(&entities, last_line) {
            return Ok(Some(Passage { entities, part }));
        }
        let current = entities.iter().filter_map(|it| self.entity_with_text(it).transpose());
        let entities = current.collect::<Result<Vec<_>>>()?;
        Ok((!entities.is_empty()).then_some(Passage { entities, part: None }))
    }

    /// It starts with an earlier declaration, since the lexer must start outside comments and strings.
    fn part_around(
        &self,
        entities: &[Entity],
        last_line: impl Fn(&Entity) -> u32,
    ) -> Option<(u32, String)> {
        let earliest = entities.iter().min_by_key(|it| it.lines.start_line)?;
        let (outline, last) = (&earliest.outline, entities.iter().map(last_line).max()?);
        // A short file has no marks, and is read whole.
        outline.facts.line_marks.first()?;
        // A `#define` may stand among the annotations of a declaration.
        let is_before = |it: &Brief| {
            it.lines.start_line < earliest.lines.start_line
                && (it.kind != Kind::Macro || earliest.kind == Kind::Macro)
        };
        let mut earlier = (0..earliest.index).map(|at| outline.facts.declarations.brief(at));
        let first = earlier.rfind(is_before).map_or(1, |it| it.lines.start_line);
        let text = self.lines_alone(outline, Lines::new(first, last))?;
        // Before that declaration, its line may hold the end of a comment or a string.
        let may_end_something = |line: &str| line.contains("*/") || line.contains('"');
        (first == 1 || !text.lines().next().is_some_and(may_end_something)).then_some((first, text))
    }
}
