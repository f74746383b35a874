//! The classes that derive from a project's class inside a function, where the index does not see them.

use std::collections::BTreeSet;

use anyhow::Result;
use foldhash::HashSet;

use super::coverage::Coverage;
use super::turns::map_in_turns;
use crate::navigate::Entity;
use crate::project::RelativePath;
use crate::sema::{Catalog, Resolver, TranslationUnit, code_of};
use crate::store::BaseKey;
use crate::syntax::base_clauses;
use crate::syntax::text::lines::LineTable;

pub struct LocalRelative {
    /// The function that defines the class.
    pub function: Entity,
    /// The class's name, and then that of the method if one is sought.
    pub name: String,
    pub line: u32,
}

/// Those that derive from `base`, by its name or one of `other_names`. With `method`, only those that declare it.
pub(super) fn local_subclasses<'a>(
    catalog: &Catalog,
    base: &'a Entity,
    other_names: impl Iterator<Item = &'a str>,
    method: Option<&str>,
    coverage: &mut Coverage,
) -> Result<Vec<LocalRelative>> {
    let (names, mut paths): (HashSet<&str>, _) =
        (other_names.chain([&*base.name]).collect(), BTreeSet::new());
    for name in &names {
        for (file, _) in catalog.snapshot.built_on(BaseKey::of_local(name))? {
            paths.extend(catalog.snapshot.path(file)?);
        }
    }
    let paths: Vec<_> = paths.into_iter().filter(|path| coverage.admit(path)).collect();
    let in_files =
        map_in_turns(catalog, &paths, |own, path| in_file(own, path, base, &names, method))?;
    Ok(in_files.into_iter().flatten().collect())
}

fn in_file(
    catalog: &Catalog,
    path: &RelativePath,
    base: &Entity,
    names: &HashSet<&str>,
    method: Option<&str>,
) -> Result<Vec<LocalRelative>> {
    let (mut found, base) = (Vec::new(), catalog.decl(base));
    let Some(outline) = catalog.snapshot.outline_with_text(path)? else { return Ok(found) };
    let (unit, table) =
        (TranslationUnit::of_file(catalog, &outline), LineTable::new(outline.text()));
    let has_one =
        |it: &Entity| base_clauses(code_of(it, outline.text())).any(|it| names.contains(it.1));
    for function in outline.entities().filter(has_one) {
        let owner = catalog.decl(&function);
        let (Some(body), Some(code)) = (catalog.body(&owner), function.code) else { continue };
        let resolver = Resolver::new(&unit, &owner, &body);
        for class in body.local_classes.iter().filter(|it| resolver.derives_from(it, &base)) {
            let own = if class.name.is_empty() { "(unnamed)" } else { &class.name };
            let places: Vec<(String, u32)> = match method {
                Some(method) => {
                    let named = class.methods.iter().filter(|it| it.0 == method);
                    named.map(|it| (format!("{own}::{method}"), it.1)).collect()
                }
                None => vec![(own.into(), class.offsets.start)],
            };
            let relative = |(name, offset): (String, u32)| LocalRelative {
                function: function.clone(),
                name,
                line: table.line(code.start + offset),
            };
            found.extend(places.into_iter().map(relative));
        }
    }
    Ok(found)
}
