//! A file's change as declarations that were added, removed or changed.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;

use super::contents::Contents;
use super::{FileChange, Texts, hunks};
use crate::navigate::{Entity, Outline, View};
use crate::syntax::facts::{Flag, Kind, Lines};
use crate::syntax::limits::CUT_MARK;
use crate::syntax::text::lines::LineTable;

#[derive(Clone)]
pub enum SymbolEdit {
    Added(Entity),
    Removed(Entity),
    Changed {
        old: Entity,
        new: Entity,
    },
    /// Only its white space has changed.
    Reformatted {
        old: Entity,
        new: Entity,
    },
}

#[derive(Default)]
pub struct Edits {
    /// In line order, with the reformatted ones last. What lies inside an added or removed declaration is not listed.
    pub edits: Vec<SymbolEdit>,
    /// Changed lines outside any declaration, such as includes and comments.
    pub other_lines: usize,
    /// Each list is in line order.
    removed_lines: Vec<ChangedLine>,
    added_lines: Vec<ChangedLine>,
}

pub struct ChangedLine {
    /// `+` or `-`.
    pub mark: char,
    /// In the old text for a removed line, and otherwise in the new.
    pub number: u32,
    pub text: String,
    /// The innermost declaration of that version.
    owner: Entity,
    place_in_diff: usize,
}

impl Edits {
    /// In the order of a diff. What is added or removed has the lines of its members too.
    pub fn lines_of(&self, edit: &SymbolEdit) -> Vec<&ChangedLine> {
        let (old, new) = match edit {
            SymbolEdit::Added(new) => (None, Some(new)),
            SymbolEdit::Removed(old) => (Some(old), None),
            SymbolEdit::Changed { old, new } | SymbolEdit::Reformatted { old, new } => {
                (Some(old), Some(new))
            }
        };
        let (is_whole, mut found) = (old.is_none() || new.is_none(), Vec::new());
        for (own, all) in [(old, &self.removed_lines), (new, &self.added_lines)] {
            let Some(own) = own else { continue };
            let later = &all[all.partition_point(|it| it.number < own.lines.start_line)..];
            let within = later.iter().take_while(|it| it.number <= own.lines.end_line);
            found.extend(within.filter(|it| match is_whole {
                true => own.lines.contains(it.owner.lines),
                false => own.is(&it.owner),
            }));
        }
        found.sort_by_key(|it| it.place_in_diff);
        found
    }
}

impl SymbolEdit {
    /// As it is afterwards, unless it is removed.
    pub fn entity(&self) -> &Entity {
        let (Self::Added(entity)
        | Self::Removed(entity)
        | Self::Changed { new: entity, .. }
        | Self::Reformatted { new: entity, .. }) = self;
        entity
    }

    pub fn is_reformatted(&self) -> bool {
        matches!(self, Self::Reformatted { .. })
    }
}

/// One version's declarations, each with the index of its counterpart in the other version.
struct Side<'a> {
    entities: Vec<Entity>,
    partners: Vec<Option<usize>>,
    /// For each line, the innermost declaration.
    owners: Vec<Option<usize>>,
    table: LineTable<'a>,
    contents: Contents,
}

impl<'a> Side<'a> {
    fn new(outline: &'a Option<Arc<Outline>>) -> Self {
        let all = outline.iter().flat_map(|outline| outline.entities());
        let entities: Vec<Entity> = all.filter(|it| it.kind != Kind::Namespace).collect();
        let mut owners = vec![None; outline.as_ref().map_or(0, |it| it.file.lines) as usize + 1];
        for (index, Lines { start_line, end_line }) in
            entities.iter().map(|it| it.lines).enumerate()
        {
            owners
                .iter_mut()
                .take(end_line as usize + 1)
                .skip(start_line as usize)
                .for_each(|it| *it = Some(index));
        }
        let text = outline.as_ref().map_or("", |it| it.text());
        let table = LineTable::new(text);
        let contents = Contents::of(text, &table, &entities, &owners);
        Self { partners: vec![None; entities.len()], entities, owners, table, contents }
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

/// What has become of the declaration at `at` in `after`, if anything. `is_blamed` says that the diff has a line of it.
fn edit_of(before: &Side, after: &Side, at: usize, is_blamed: bool) -> Option<SymbolEdit> {
    let was = after.partners[at]?;
    let (old, new) = (before.entities[was].clone(), after.entities[at].clone());
    let keeps = |part: fn(&Contents, usize) -> u64| {
        part(&before.contents, was) == part(&after.contents, at)
    };
    // What a macro makes depends on more than its own text.
    let is_written = old.made().is_none() && new.made().is_none();
    let is_alone = !before.contents.is_shared(was) && !after.contents.is_shared(at);
    let has_passed_a_label = keeps(Contents::around)
        && [Flag::Private, Flag::Protected].into_iter().any(|it| old.has(it) != new.has(it));
    if has_passed_a_label
        || is_written && is_alone && !new.kind.has_members() && !keeps(Contents::own)
    {
        return Some(SymbolEdit::Changed { old, new });
    }
    let has_new_head = old.signature != new.signature;
    // A diff may blame the lines of one that has only moved, or of a neighbour on its line.
    let is_touched = match old.data.is_some() {
        true => has_new_head || is_blamed && old.signature.ends_with(CUT_MARK),
        false => {
            (has_new_head || is_blamed)
                && !before.table.texts(old.lines).eq(after.table.texts(new.lines))
        }
    };
    let condition = |it: &Entity| it.condition().map(|it| it.replace(' ', ""));
    let is_same = || {
        is_written
            && keeps(Contents::own)
            && (keeps(Contents::margin) || keeps(Contents::around))
            && condition(&old) == condition(&new)
    };
    match is_touched.then(is_same)? {
        true if text_of(&old) == text_of(&new) => None,
        true => Some(SymbolEdit::Reformatted { old, new }),
        false => Some(SymbolEdit::Changed { old, new }),
    }
}

fn text_of(entity: &Entity) -> Option<&str> {
    let whole = entity.spans.whole;
    entity.outline.text().get(whole.start as usize..whole.end as usize)
}

impl View<'_> {
    pub fn edits(&self, change: &FileChange, texts: &Texts) -> Result<Edits> {
        let outlines = [
            self.parse_text(&change.path, &texts.before)?,
            self.parse_text(&change.path, &texts.after)?,
        ];
        let [mut old, mut new] = outlines.each_ref().map(Side::new);
        pair(&mut old, &mut new, |it| it.qualified_name() + it.identity());
        pair(&mut old, &mut new, Entity::qualified_name);
        let (mut blamed, mut found) = (BTreeSet::new(), Edits::default());
        for (place_in_diff, line) in hunks(&texts.before, &texts.after, 0)
            .iter()
            .flat_map(|it| &it.lines)
            .filter(|it| !it.text.trim().is_empty())
            .enumerate()
        {
            let (side, lines) = match line.mark {
                '+' => (&new, &mut found.added_lines),
                _ => (&old, &mut found.removed_lines),
            };
            match side.owners.get(line.number as usize).copied().flatten() {
                Some(own) => {
                    blamed.extend(
                        side.partners[own].map(|it| if line.mark == '+' { own } else { it }),
                    );
                    let owner = side.entities[own].clone();
                    lines.push(ChangedLine {
                        mark: line.mark,
                        number: line.number,
                        text: line.text.into(),
                        owner,
                        place_in_diff,
                    });
                }
                None => found.other_lines += 1,
            }
        }
        let edit = |at| edit_of(&old, &new, at, blamed.contains(&at));
        let mut edits: Vec<SymbolEdit> = (0..new.entities.len()).filter_map(edit).collect();
        edits.extend(
            new.unmatched()
                .into_iter()
                .map(SymbolEdit::Added)
                .chain(old.unmatched().into_iter().map(SymbolEdit::Removed)),
        );
        edits.sort_by_key(|edit| (edit.is_reformatted(), edit.entity().lines.start_line));
        Ok(Edits { edits, ..found })
    }
}
