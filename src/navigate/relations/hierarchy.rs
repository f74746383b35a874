//! Bases and derived classes, and the methods that override one another.

use std::rc::Rc;

use anyhow::Result;
use foldhash::HashSet;

use super::mentions::Coverage;
use crate::navigate::resolve::{Catalog, Symbol, Unit, is_alias};
use crate::navigate::{Entity, View};
use crate::syntax::facts::Kind;
use crate::syntax::words::has_word;

pub struct Relative {
    pub entity: Entity,
    /// The relative, or the subject, through which it is reached.
    pub through: Entity,
    pub depth: usize,
}

/// Each list has the nearest first.
#[derive(Default)]
pub struct Hierarchy {
    /// Bases, or overridden methods.
    pub above: Vec<Relative>,
    /// Derived classes, or overrides.
    pub below: Vec<Relative>,
    pub coverage: Coverage,
}

fn relative(symbol: &Symbol, through: &Symbol, depth: usize) -> Relative {
    Relative { entity: symbol.entity.clone(), through: through.entity.clone(), depth }
}

impl View<'_> {
    /// Of a class or a method. Empty for anything else.
    pub fn hierarchy(&self, subject: &Entity) -> Result<Hierarchy> {
        Catalog::ask(self, |catalog| match catalog.symbol(subject) {
            class if class.kind.is_class() => of_class(catalog, &class),
            method if method.kind.is_callable() => of_method(catalog, &method),
            _ => Ok(Hierarchy::default()),
        })
    }
}

fn of_class(catalog: &Catalog, subject: &Rc<Symbol>) -> Result<Hierarchy> {
    let unit = Unit::of(catalog, subject);
    let ancestry = unit.ancestry(&unit.class(subject));
    let above = ancestry.iter().skip(1).filter_map(|(depth, base)| {
        let (_, heir) = ancestry
            .iter()
            .find(|(_, it)| unit.base_classes(it).iter().any(|it| it.symbol.is(&base.symbol)))?;
        Some(relative(&base.symbol, &heir.symbol, *depth))
    });
    let mut hierarchy = Hierarchy { above: above.collect(), ..Hierarchy::default() };
    let mut seen = HashSet::from_iter([subject.key()]);
    let (mut pending, mut next) = (vec![(0, subject.clone())], 0);
    while let Some((depth, base)) = pending.get(next).cloned() {
        for (distance, heir) in heirs(catalog, &base, &mut hierarchy.coverage)? {
            if seen.insert(heir.key()) {
                hierarchy.below.push(relative(&heir, &base, depth + distance));
                pending.push((depth + distance, heir));
            }
        }
        next += 1;
    }
    hierarchy.below.sort_by_cached_key(|it| (it.depth, it.entity.path().clone(), it.entity.lines));
    Ok(hierarchy)
}

/// The classes that derive from `base` and name it or an alias of it, perhaps as a mixin's argument.
fn heirs(
    catalog: &Catalog,
    base: &Rc<Symbol>,
    coverage: &mut Coverage,
) -> Result<Vec<(usize, Rc<Symbol>)>> {
    let (mut heirs, mut names, mut next) = (Vec::new(), vec![base.name.clone()], 0);
    while let Some(name) = names.get(next).cloned() {
        let paths = catalog.view.mentions(&[&name], base.path())?;
        coverage.candidate_files += paths.len();
        for path in paths.iter().take_while(|_| coverage.admit_file()) {
            let (outline, mut unit) = (catalog.view.outline_at(path)?, None);
            let declarations = outline.iter().flat_map(|outline| outline.entities());
            for entity in declarations.filter(|it| {
                !it.kind.is_callable() && !it.kind.is_data() && has_word(&it.signature, &name)
            }) {
                let symbol = catalog.symbol(&entity);
                let is_alias = is_alias(symbol.kind) || symbol.kind == Kind::Macro;
                if is_alias
                    && symbol.head.written.pointers == 0
                    && symbol.head.written.path().is_some_and(|path| path.last() == name)
                    && !names.contains(&symbol.name)
                {
                    names.push(symbol.name.clone());
                } else if symbol.kind.is_class() && !symbol.head.bases.is_empty() {
                    let unit = unit.get_or_insert_with(|| Unit::of(catalog, &symbol));
                    let ancestry = unit.ancestry(&unit.class(&symbol));
                    // One that a nearer base would also give is found from that base, in its right place.
                    let is_direct =
                        |distance: usize| {
                            distance == 1
                                || symbol.head.bases.iter().filter_map(|it| it.path()).any(|path| {
                                    path.parts.iter().any(|part| part.arguments.is_some())
                                })
                        };
                    let found = ancestry
                        .iter()
                        .skip(1)
                        .find(|(distance, it)| it.symbol.is(base) && is_direct(*distance));
                    heirs.extend(found.map(|(distance, _)| (*distance, symbol.clone())));
                }
            }
        }
        next += 1;
    }
    Ok(heirs)
}

fn of_method(catalog: &Catalog, subject: &Rc<Symbol>) -> Result<Hierarchy> {
    let unit = Unit::of(catalog, subject);
    let (own, overridden) = (catalog.declarations_of(subject), unit.overridden(subject));
    let chain = [subject].into_iter().chain(&overridden).zip(&overridden);
    let above =
        chain.zip(1..).map(|((lower, upper), depth)| relative(upper, lower, depth)).collect();
    let mut hierarchy = Hierarchy { above, ..Hierarchy::default() };
    let Some(class) = unit
        .owner(subject)
        .filter(|_| !overridden.is_empty() || own.iter().any(|it| it.head.is_virtual))
    else {
        return Ok(hierarchy);
    };
    let namesakes: Vec<_> = if subject.name.starts_with('~') {
        // Each has a name of its own.
        let classes = of_class(catalog, &class.symbol)?;
        hierarchy.coverage = classes.coverage;
        let destructor = |it: &Relative| {
            catalog
                .file_of(&it.entity.outline)
                .named(Some(&it.entity.qualified_name()), &format!("~{}", it.entity.name))
                .next()
        };
        classes.below.iter().filter_map(destructor).collect()
    } else {
        catalog.methods_named(&subject.name)
    };
    for in_file in namesakes.chunk_by(|a, b| a.path() == b.path()) {
        hierarchy.coverage.candidate_files += 1;
        let Some(unit) = hierarchy.coverage.admit_file().then(|| Unit::of(catalog, &in_file[0]))
        else {
            continue;
        };
        for method in in_file {
            let upper = unit.overridden(method);
            if let Some(at) = upper.iter().position(|it| own.iter().any(|own| own.is(it))) {
                hierarchy.below.push(relative(
                    method,
                    if at == 0 { subject } else { &upper[0] },
                    at + 1,
                ));
            }
        }
    }
    hierarchy.below.sort_by_key(|it| it.depth);
    Ok(hierarchy)
}
