//! A file's change as declarations that were added, removed or changed.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;

use super::{FileChange, Texts, hunks};
use crate::navigate::{Entity, Outline, View};
use crate::syntax::facts::{Kind, Lines};
use crate::syntax::limits::CUT_MARK;
use crate::syntax::text::lines::LineTable;

#[derive(Clone)]
pub enum SymbolEdit {
    Added(Entity),
    Removed(Entity),
    Changed { old: Entity, new: Entity },
}

#[derive(Default)]
pub struct Edits {
    /// In line order. What lies inside an added or removed declaration is not listed.
    pub edits: Vec<SymbolEdit>,
    /// Changed lines outside any declaration, such as includes and comments.
    pub other_lines: usize,
    lines: Vec<ChangedLine>,
}

pub struct ChangedLine {
    /// `+` or `-`.
    pub mark: char,
    /// In the old text for a removed line, and otherwise in the new.
    pub number: u32,
    pub text: String,
    /// The innermost declaration of that version.
    owner: Entity,
}

impl Edits {
    /// In the order of a diff. What is added or removed has the lines of its members too.
    pub fn lines_of<'a>(&'a self, edit: &'a SymbolEdit) -> impl Iterator<Item = &'a ChangedLine> {
        self.lines.iter().filter(move |line| match (edit, line.mark) {
            (SymbolEdit::Added(whole), '+') | (SymbolEdit::Removed(whole), '-') => {
                whole.lines.contains(line.owner.lines)
            }
            (SymbolEdit::Changed { new: own, .. }, '+')
            | (SymbolEdit::Changed { old: own, .. }, '-') => own.is(&line.owner),
            _ => false,
        })
    }
}

impl SymbolEdit {
    /// As it is afterwards, unless it is removed.
    pub fn entity(&self) -> &Entity {
        let (Self::Added(entity) | Self::Removed(entity) | Self::Changed { new: entity, .. }) =
            self;
        entity
    }
}

/// One version's declarations, each with the index of its counterpart in the other version.
struct Side {
    entities: Vec<Entity>,
    partners: Vec<Option<usize>>,
    /// For each line, the innermost declaration.
    owners: Vec<Option<usize>>,
}

impl Side {
    fn new(outline: Option<Arc<Outline>>) -> Self {
        let all = outline.iter().flat_map(|outline| outline.entities());
        let entities: Vec<Entity> = all.filter(|it| it.kind != Kind::Namespace).collect();
        let mut owners = vec![None; outline.map_or(0, |it| it.file.lines) as usize + 1];
        for (index, Lines { start_line, end_line }) in
            entities.iter().map(|it| it.lines).enumerate()
        {
            owners
                .iter_mut()
                .take(end_line as usize + 1)
                .skip(start_line as usize)
                .for_each(|it| *it = Some(index));
        }
        Self { partners: vec![None; entities.len()], entities, owners }
    }

    /// Those without a counterpart, and not inside another such.
    fn unmatched(&self) -> Vec<Entity> {
        let mut found: Vec<Entity> = Vec::new();
        for (entity, _) in
            self.entities.iter().zip(&self.partners).filter(|(_, partner)| partner.is_none())
        {
            let is_inside =
                |outer: &Entity| outer.kind.has_members() && outer.lines.contains(entity.lines);
            if !found.last().is_some_and(is_inside) {
                found.push(entity.clone());
            }
        }
        found
    }
}

/// Pairs those that have the same key, in order.
fn pair(old: &mut Side, new: &mut Side, key: impl Fn(&Entity) -> String) {
    let mut waiting: foldhash::HashMap<(Kind, String), Vec<usize>> = Default::default();
    for (index, entity) in
        old.entities.iter().enumerate().rev().filter(|(at, _)| old.partners[*at].is_none())
    {
        waiting.entry((entity.kind, key(entity))).or_default().push(index);
    }
    for (index, entity) in new.entities.iter().enumerate() {
        if new.partners[index].is_none()
            && let Some(partner) = waiting.get_mut(&(entity.kind, key(entity))).and_then(Vec::pop)
        {
            (new.partners[index], old.partners[partner]) = (Some(partner), Some(index));
        }
    }
}

impl View<'_> {
    pub fn edits(&self, change: &FileChange, texts: &Texts) -> Result<Edits> {
        let [mut old, mut new] = [
            self.parse_text(&change.path, &texts.before)?,
            self.parse_text(&change.path, &texts.after)?,
        ]
        .map(Side::new);
        pair(&mut old, &mut new, |it| it.qualified_name() + it.identity());
        pair(&mut old, &mut new, Entity::qualified_name);
        let (mut changed, mut other_lines, mut lines) = (BTreeSet::new(), 0, Vec::new());
        for line in hunks(&texts.before, &texts.after, 0)
            .iter()
            .flat_map(|it| &it.lines)
            .filter(|it| !it.text.trim().is_empty())
        {
            let side = if line.mark == '+' { &new } else { &old };
            match side.owners.get(line.number as usize).copied().flatten() {
                Some(own) => {
                    changed.extend(
                        side.partners[own].map(|it| if line.mark == '+' { own } else { it }),
                    );
                    let owner = side.entities[own].clone();
                    lines.push(ChangedLine {
                        mark: line.mark,
                        number: line.number,
                        text: line.text.into(),
                        owner,
                    });
                }
                None => other_lines += 1,
            }
        }
        // Several may share a line.
        let differs = |at: &usize| {
            new.partners[*at]
                .is_some_and(|it| old.entities[it].signature != new.entities[*at].signature)
        };
        changed.extend((0..new.entities.len()).filter(differs));
        let [before, after] = [&old, &new]
            .map(|side| LineTable::new(side.entities.first().map_or("", |it| it.outline.text())));
        let pairs = changed
            .into_iter()
            .filter_map(|at| Some((&old.entities[new.partners[at]?], &new.entities[at])));
        // A diff may blame the lines of one that has only moved, or of a neighbour on its line.
        let real = pairs.filter(|(old, new)| match old.data.is_some() {
            true => old.signature != new.signature || old.signature.ends_with(CUT_MARK),
            false => !before.texts(old.lines).eq(after.texts(new.lines)),
        });
        let mut edits: Vec<SymbolEdit> = real
            .map(|(old, new)| SymbolEdit::Changed { old: old.clone(), new: new.clone() })
            .collect();
        edits.extend(
            new.unmatched()
                .into_iter()
                .map(SymbolEdit::Added)
                .chain(old.unmatched().into_iter().map(SymbolEdit::Removed)),
        );
        edits.sort_by_key(|edit| edit.entity().lines.start_line);
        Ok(Edits { edits, other_lines, lines })
    }
}
