//! The classes that derive from a project's class inside a function, where the index does not see them.

use std::collections::BTreeSet;

use anyhow::Result;
use foldhash::HashSet;

use super::coverage::Coverage;
use super::turns::map_in_turns;
use crate::navigate::Entity;
use crate::project::RelativePath;
use crate::sema::{Catalog, Resolver, TranslationUnit, body_of, code_of};
use crate::store::{BaseKey, Brief};
use crate::syntax::base_clauses;
use crate::syntax::facts::Kind;
use crate::syntax::text::buckets::{Case, required_words};
use crate::syntax::text::lines::LineTable;
use crate::syntax::text::words::{has_word, places_of};

pub struct LocalRelative {
    /// The function that defines the class.
    pub function: Entity,
    /// The class's name, and then that of the method if one is sought.
    pub name: String,
    pub line: u32,
}

/// What tells the local classes that are worth a look.
#[derive(Clone, Copy)]
pub(super) enum Mark<'a> {
    /// They name one of these as a base.
    Bases(&'a HashSet<&'a str>),
    /// The same, and their destructors are what is listed.
    Destructors(&'a HashSet<&'a str>),
    /// They declare this method, which is then what is listed.
    Method(&'a str),
}

/// Those that derive from `base`, at any distance.
pub(super) fn local_subclasses(
    catalog: &Catalog,
    base: &Entity,
    mark: Mark,
    coverage: &mut Coverage,
) -> Result<Vec<LocalRelative>> {
    let (snapshot, mut files) = (catalog.snapshot, Vec::new());
    match mark {
        Mark::Bases(names) | Mark::Destructors(names) => {
            for name in names {
                files.extend(snapshot.built_on(BaseKey::of_local(name))?);
            }
        }
        Mark::Method(name) => {
            let spelling = snapshot.files_with_words(&required_words(name, true, Case::Exact))?;
            files = snapshot.built_on(BaseKey::ANY_LOCAL)?;
            files.retain(|(file, _)| {
                spelling.as_ref().is_none_or(|it| it.binary_search(file).is_ok())
            });
        }
    }
    let files: Vec<_> = files.into_iter().map(|(file, _)| file).collect();
    let paths = BTreeSet::from_iter(snapshot.paths_of(&files)?);
    let paths: Vec<_> = paths.into_iter().filter(|path| coverage.admit(path)).collect();
    let in_files = map_in_turns(catalog, &paths, |own, path| in_file(own, path, base, mark))?;
    Ok(in_files.into_iter().flatten().collect())
}

fn in_file(
    catalog: &Catalog,
    path: &RelativePath,
    base: &Entity,
    mark: Mark,
) -> Result<Vec<LocalRelative>> {
    let (mut found, base) = (Vec::new(), catalog.decl(base));
    let Some(outline) = catalog.snapshot.outline_with_text(path)? else { return Ok(found) };
    let (unit, table) =
        (TranslationUnit::of_file(catalog, &outline), LineTable::new(outline.text()));
    let has_one = |function: &Brief| {
        let code = function.code_in(outline.text());
        match mark {
            Mark::Bases(names) | Mark::Destructors(names) => {
                base_clauses(code).any(|it| names.contains(it.1))
            }
            Mark::Method(name) => base_clauses(code).next().is_some_and(|_| has_word(code, name)),
        }
    };
    let all = outline.facts.declarations.briefs();
    for (index, _) in all.filter(|(_, it)| it.kind != Kind::Macro && has_one(it)) {
        let function = Entity { outline: outline.clone(), index };
        let owner = catalog.decl(&function);
        let code = code_of(&function, outline.text());
        let mut words: Vec<usize> = base_clauses(code).map(|it| it.0).collect();
        match mark {
            Mark::Method(name) => words.extend(places_of(code, name)),
            Mark::Destructors(_) => words.extend(places_of(code, "~")),
            Mark::Bases(_) => {}
        }
        let sliced = unit.sliced(&owner, code, words.into_iter());
        let body = body_of(&function, sliced.as_deref().unwrap_or(code));
        let resolver = Resolver::new(&unit, &owner, &body);
        for class in body.local_classes.iter().filter(|it| resolver.derives_from(it, &base)) {
            let own = if class.name.is_empty() { "(unnamed)" } else { &class.name };
            let methods_named = |method: &str| {
                let named = class.methods.iter().filter(|it| it.0 == method);
                named.map(|it| (format!("{own}::{method}"), it.1)).collect()
            };
            let places: Vec<(String, u32)> = match mark {
                Mark::Method(method) => methods_named(method),
                Mark::Destructors(_) => methods_named(&format!("~{own}")),
                Mark::Bases(_) => vec![(own.into(), class.offsets.start)],
            };
            let relative = |(name, offset): (String, u32)| LocalRelative {
                function: function.clone(),
                name,
                // What a macro makes lies at its call.
                line: function
                    .code
                    .map_or(function.name_line(), |it| table.line(it.start + offset)),
            };
            found.extend(places.into_iter().map(relative));
        }
    }
    Ok(found)
}
