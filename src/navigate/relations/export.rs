//! Every declaration and use in some files, with what each refers to.

use anyhow::Result;
use compact_str::CompactString;

use super::position::Position;
use crate::navigate::{Entity, View};
use crate::project::RelativePath;
use crate::sema::{Access, Catalog, Doubt, FileClassifier, Occurrence, Referent};
use crate::syntax::facts::Kind;
use crate::syntax::heuristics::keywords::is_reserved;

pub struct ReferenceRow {
    pub position: Position,
    /// For a call that has no word, the name of its function.
    pub name: CompactString,
    pub access: Access,
    /// The same declaration for every place of one symbol. Absent unless the place is certain.
    pub target: Option<Entity>,
    /// It has no target, and something of the project may be meant.
    pub is_possible: bool,
}

impl View<'_> {
    /// Gives `take` the rows of each file in turn, by position. Locals and the standard library's names are left out.
    pub fn references_in(
        &self,
        paths: &[RelativePath],
        mut take: impl FnMut(&ReferenceRow) -> Result<()>,
    ) -> Result<()> {
        Catalog::ask(self, |catalog| {
            let mut rows = Vec::new();
            for path in paths {
                let Some(outline) = self.outline_with_text(path)? else { continue };
                let (classifier, text) = (FileClassifier::new(catalog, &outline), outline.text());
                let all = classifier.zones().words().map(|it| it.start as usize..it.end as usize);
                let words: Vec<_> = all.filter(|it| !is_reserved(&text[it.clone()])).collect();
                let (spelled, calls) = classifier.words_and_calls(&words);
                for (word, occurrence) in words.iter().zip(&spelled) {
                    add_rows(&mut rows, &classifier, &text[word.clone()], occurrence);
                }
                for call in calls.iter().filter(|it| !it.verdict.referent.candidates().is_empty()) {
                    add_rows(&mut rows, &classifier, &call.verdict.text, call);
                }
                rows.sort_by_key(|row: &ReferenceRow| (row.position.line, row.position.column));
                rows.drain(..).try_for_each(|row| take(&row))?;
                catalog.forget_source(&outline);
            }
            Ok(())
        })
    }
}

/// A name that certainly stands for several, as in the instances of a template, has a row for each.
fn add_rows(
    rows: &mut Vec<ReferenceRow>,
    classifier: &FileClassifier,
    name: &str,
    occurrence: &Occurrence,
) {
    let (verdict, catalog) = (&occurrence.verdict, classifier.unit.catalog);
    let may_be_known = || !matches!(verdict.referent, Referent::NotFound) && catalog.knows(name);
    let row = |target: Option<Entity>| ReferenceRow {
        position: Position::of(classifier, occurrence.offset),
        name: name.into(),
        access: verdict.access,
        is_possible: target.is_none() && may_be_known(),
        target,
    };
    let first = rows.len();
    match &verdict.referent {
        Referent::Nothing | Referent::Library => return,
        _ if Doubt::concerns_name(verdict.doubt) || verdict.access == Access::Override => {}
        Referent::Namespace(name) => {
            rows.extend(catalog.namespace_named(name).map(|it| row(Some(it.entity.clone()))))
        }
        other => {
            let all = other.candidates();
            let is_macro = all.first().is_some_and(|it| it.decl.kind == Kind::Macro);
            let targets = all.iter().take(if is_macro { 1 } else { all.len() });
            rows.extend(targets.map(|it| row(Some(catalog.principal(&it.decl).entity.clone()))));
        }
    }
    if rows.len() == first {
        rows.push(row(None));
    }
}
