//! The classes that derive from a project's class inside a function, where the index does not see them.

use std::rc::Rc;

use anyhow::Result;
use regex::Regex;

use super::mentions::{Coverage, holding};
use crate::navigate::Entity;
use crate::sema::{Catalog, Decl, Resolver, TranslationUnit, code_of};
use crate::syntax::text::lines::LineTable;

/// The files that name one of so many classes of a hierarchy are read.
const MOST_CLASSES: usize = 200;

pub struct LocalRelative {
    /// The function that defines the class.
    pub function: Entity,
    /// The class's name, and then that of the method if one is sought.
    pub name: String,
    pub line: u32,
}

/// Those that derive from one of `classes`, and with `method` only those that declare a method of that name.
pub(super) fn local_subclasses(
    catalog: &Catalog,
    classes: &[Rc<Decl>],
    method: Option<&str>,
    coverage: &mut Coverage,
) -> Result<Vec<LocalRelative>> {
    let names: Vec<&str> = classes.iter().take(MOST_CLASSES).map(|it| it.name.as_str()).collect();
    let any_name = names.iter().map(|it| regex::escape(it)).collect::<Vec<_>>().join("|");
    // A class that is no local one mostly starts its line.
    let head = Regex::new(
        &format!(r"[^\n]\b(?:class|struct)\b[^;{{}}()]*:[^;{{}}()]*\b(?:{any_name})\b")
            .replace(r"\b", r"(?-u:\b)"),
    )?;
    let mut found = Vec::new();
    let paths = coverage.candidates(catalog.snapshot, &names, method)?;
    for path in holding(catalog.snapshot.root, paths, |text| head.is_match(text))
        .iter()
        .filter(|path| coverage.admit(path))
    {
        let Some(outline) = catalog.snapshot.outline_with_text(path)? else { continue };
        let (unit, table) =
            (TranslationUnit::of_file(catalog, &outline), LineTable::new(outline.text()));
        for function in outline.entities().filter(|it| head.is_match(code_of(it, outline.text()))) {
            let owner = catalog.decl(&function);
            let (Some(body), Some(code)) = (catalog.body(&owner), function.code) else { continue };
            let resolver = Resolver::new(&unit, &owner, &body);
            for class in
                body.local_classes.iter().filter(|it| resolver.derives_from(it, &classes[0]))
            {
                let own = if class.name.is_empty() { "(unnamed)" } else { &class.name };
                let places: Vec<(String, u32)> = match method {
                    Some(method) => class
                        .methods
                        .iter()
                        .filter(|it| it.0 == method)
                        .map(|it| (format!("{own}::{method}"), it.1))
                        .collect(),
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
    }
    Ok(found)
}
