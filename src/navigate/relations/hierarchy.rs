//! Bases and derived classes, and the methods that override one another.

use std::cell::OnceCell;
use std::rc::Rc;

use anyhow::Result;
use foldhash::HashSet;

use super::local_classes::{LocalRelative, local_subclasses};
use super::mentions::Coverage;
use crate::navigate::{Entity, View};
use crate::project::RelativePath;
use crate::sema::{Catalog, Decl, TranslationUnit};
use crate::syntax::facts::{Flag, Kind};
use crate::syntax::text::words::has_word;
use crate::syntax::written::{Path, WrittenType};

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
    /// Those that are defined inside functions.
    pub local: Vec<LocalRelative>,
    /// The direct bases, as written, that are no class of the project.
    pub outside_bases: Vec<String>,
    pub coverage: Coverage,
}

fn relative(decl: &Decl, through: &Decl, depth: usize) -> Relative {
    Relative { entity: decl.entity.clone(), through: through.entity.clone(), depth }
}

impl View<'_> {
    /// Nearest first, without the search for derived classes.
    pub fn bases(&self, class: &Entity) -> Result<Vec<Relative>> {
        Catalog::ask(self, |catalog| Ok(bases_of(catalog, &catalog.decl(class))))
    }

    /// The classes that derive from one which the project names and does not define, as from an SDK's.
    /// Each that names it directly is reached through itself.
    pub fn hierarchy_of_outside_base(&self, name: &str) -> Result<Hierarchy> {
        Catalog::ask(self, |catalog| {
            let mut hierarchy =
                Hierarchy { coverage: Coverage::for_hierarchy(), ..Hierarchy::default() };
            let direct = naming_outside_base(catalog, Path::parse(name), &mut hierarchy.coverage)?;
            let mut seen: HashSet<_> = direct.iter().map(|it| it.entity.id()).collect();
            for class in &direct {
                hierarchy.below.push(relative(class, class, 1));
                let further = derived(catalog, class, &mut hierarchy.coverage)?.into_iter();
                let unseen = further.filter(|it| seen.insert(it.entity.id()));
                hierarchy.below.extend(unseen.map(|it| Relative { depth: it.depth + 1, ..it }));
            }
            hierarchy.below.sort_by_key(|it| it.depth);
            Ok(hierarchy)
        })
    }

    /// `subject` is a method or a class. A forward declaration or an alias may stand for the class.
    pub fn hierarchy(&self, subject: &Entity) -> Result<Hierarchy> {
        Catalog::ask(self, |catalog| match catalog.decl(subject) {
            class if class.kind.is_class() => of_class(catalog, &class),
            method if method.kind.is_callable() => of_method(catalog, &method),
            other => TranslationUnit::of(catalog, &other)
                .class_declared_by(&other)
                .map_or(Ok(Hierarchy::default()), |class| of_class(catalog, &class)),
        })
    }
}

fn bases_of(catalog: &Catalog, subject: &Rc<Decl>) -> Vec<Relative> {
    let unit = TranslationUnit::of(catalog, subject);
    let ancestry = unit.ancestry(&unit.class(subject));
    let above = ancestry.iter().skip(1).filter_map(|(depth, base)| {
        let (_, subclass) = ancestry
            .iter()
            .find(|(_, it)| unit.base_classes(it).iter().any(|it| it.decl.is(&base.decl)))?;
        Some(relative(&base.decl, &subclass.decl, *depth))
    });
    above.collect()
}

fn of_class(catalog: &Catalog, subject: &Rc<Decl>) -> Result<Hierarchy> {
    let mut coverage = Coverage::for_hierarchy();
    let below = derived(catalog, subject, &mut coverage)?;
    let outside_bases =
        TranslationUnit::of(catalog, subject).outside_bases(subject).map(Into::into).collect();
    let classes: Vec<_> = [subject.clone()]
        .into_iter()
        .chain(below.iter().map(|it| catalog.decl(&it.entity)))
        .collect();
    let local = local_subclasses(catalog, &classes, None, &mut coverage)?;
    Ok(Hierarchy { above: bases_of(catalog, subject), below, local, outside_bases, coverage })
}

pub(super) fn derived(
    catalog: &Catalog,
    subject: &Rc<Decl>,
    coverage: &mut Coverage,
) -> Result<Vec<Relative>> {
    let (mut below, mut seen) = (Vec::new(), HashSet::from_iter([subject.key()]));
    let (mut pending, mut next) = (vec![(0, subject.clone())], 0);
    while !coverage.is_cut()
        && let Some((depth, base)) = pending.get(next).cloned()
    {
        crate::base::cancel::check()?;
        for (distance, subclass) in subclasses(catalog, &base, coverage)? {
            if seen.insert(subclass.key()) {
                below.push(relative(&subclass, &base, depth + distance));
                pending.push((depth + distance, subclass));
            }
        }
        next += 1;
    }
    below.sort_by_cached_key(|it| (it.depth, it.entity.path().clone(), it.entity.lines));
    Ok(below)
}

/// Visits the classes and aliases whose bases or type spell `name`, file by file, as far as `coverage` admits.
fn visit_built_on(
    catalog: &Catalog,
    name: &str,
    near: &RelativePath,
    coverage: &mut Coverage,
    mut visit: impl FnMut(Vec<Rc<Decl>>),
) -> Result<()> {
    let may_be_built_on =
        |kind: Kind, _: &str, _: &str| kind.is_class() || kind.is_alias() || kind == Kind::Macro;
    let spells_it = |it: &Entity| {
        it.glance(may_be_built_on) && it.built_on().any(|bases| has_word(bases, name))
    };
    let paths = coverage.mentions(catalog.snapshot, &[name], true, near)?;
    for path in paths.iter().filter(|path| coverage.admit(path)) {
        if let Some(outline) = catalog.snapshot.outline_at(path)? {
            visit(outline.entities().filter(spells_it).map(|it| catalog.decl(&it)).collect());
        }
    }
    Ok(())
}

/// The classes that derive from `base` and name it or an alias of it, perhaps as a mixin's argument.
fn subclasses(
    catalog: &Catalog,
    base: &Rc<Decl>,
    coverage: &mut Coverage,
) -> Result<Vec<(usize, Rc<Decl>)>> {
    let (mut subclasses, mut names, mut next) = (Vec::new(), vec![base.name.clone()], 0);
    if base.has(Flag::Final) {
        return Ok(subclasses);
    }
    while let Some(name) = names.get(next).cloned() {
        visit_built_on(catalog, &name, base.path(), coverage, |in_file| {
            let unit = OnceCell::new();
            for decl in in_file {
                let unit = || unit.get_or_init(|| TranslationUnit::of(catalog, &decl));
                if decl.kind.is_class() && !decl.bases().any(|it| has_word(it, &name)) {
                    // The name is the default of a parameter that it derives from.
                    names.extend(Some(decl.name.clone()).filter(|it| !names.contains(it)));
                } else if decl.kind.is_class()
                    && name == base.name
                    && let Some(derives) = catalog.plainly_derives(&decl, base)
                {
                    subclasses.extend(derives.then_some((1, decl)));
                } else if decl.kind.is_class() {
                    subclasses.extend(
                        distance_to(unit(), &decl, base).map(|distance| (distance, decl.clone())),
                    );
                } else if decl.head.written.pointers == 0
                    && decl.head.written.path().is_some_and(|path| path.last() == name)
                    && !names.contains(&decl.name)
                    && (decl.kind == Kind::Macro
                        || unit().class_declared_by(&decl).is_some_and(|it| it.is(base)))
                {
                    names.push(decl.name.clone());
                }
            }
        })?;
        next += 1;
    }
    Ok(subclasses)
}

/// The classes whose base clause spells `base` or an alias of it, and means no class of the project by that.
fn naming_outside_base(
    catalog: &Catalog,
    base: Path,
    coverage: &mut Coverage,
) -> Result<Vec<Rc<Decl>>> {
    let (mut classes, mut spellings, mut next) = (Vec::<Rc<Decl>>::new(), vec![base], 0);
    while let Some(spelling) = spellings.get(next).cloned().filter(|it| !it.parts.is_empty()) {
        next += 1;
        let name = spelling.last();
        // Either may leave out scopes that a `using` or an enclosing namespace supplies.
        let is_it = |written: &WrittenType| {
            let (Some(path), 0) = (written.path(), written.pointers) else { return false };
            path.parts.iter().rev().zip(spelling.parts.iter().rev()).all(|(a, b)| a.name == b.name)
        };
        visit_built_on(catalog, name, &RelativePath::default(), coverage, |in_file| {
            for decl in in_file {
                if !decl.kind.is_class() {
                    let alias = Path::parse(&decl.qualified_name());
                    if is_it(&decl.head.written) && !spellings.contains(&alias) {
                        spellings.push(alias);
                    }
                } else if decl.head.bases.iter().any(is_it)
                    && !classes.iter().any(|it| it.is(&decl))
                {
                    let unit = TranslationUnit::of(catalog, &decl);
                    let own = unit.base_classes(&unit.class(&decl));
                    let is_unknown_base = own.len() < decl.head.bases.len();
                    if is_unknown_base && own.iter().all(|it| it.decl.name != name) {
                        classes.push(decl);
                    }
                }
            }
        })?;
    }
    Ok(classes)
}

/// Nothing also if a nearer base leads to `class`, which is then found in its right place.
fn distance_to(unit: &TranslationUnit, class: &Rc<Decl>, base: &Decl) -> Option<usize> {
    let mut parts = class.head.bases.iter().filter_map(|it| it.path()).flat_map(|it| &it.parts);
    let has_mixin = parts.any(|part| part.arguments.is_some());
    let mut ancestors = unit.ancestry(&unit.class(class)).into_iter().skip(1);
    let (distance, _) = ancestors.find(|(_, it)| it.decl.is(base))?;
    (distance == 1 || has_mixin).then_some(distance)
}

fn of_method(catalog: &Catalog, subject: &Rc<Decl>) -> Result<Hierarchy> {
    let unit = TranslationUnit::of(catalog, subject);
    let (own, overridden) = (catalog.declarations_of(subject), unit.overridden(subject));
    let mut above: Vec<Relative> = Vec::new();
    for (index, upper) in overridden.iter().enumerate() {
        let overrides_it = |lower: &Rc<Decl>| unit.overridden(lower).iter().any(|it| it.is(upper));
        above.push(match overridden[..index].iter().rposition(overrides_it) {
            Some(lower) => relative(upper, &overridden[lower], above[lower].depth + 1),
            None => relative(upper, subject, 1),
        });
    }
    let mut hierarchy =
        Hierarchy { above, coverage: Coverage::for_hierarchy(), ..Hierarchy::default() };
    let is_virtual = !overridden.is_empty() || own.iter().any(|it| it.head.is_virtual);
    let (Some(class), true) = (unit.owner(subject), is_virtual) else {
        return Ok(hierarchy);
    };
    let namesakes: Vec<_> = if subject.name.starts_with('~') {
        // Each has a name of its own.
        let classes = derived(catalog, &class.decl, &mut hierarchy.coverage)?;
        let destructor = |it: &Relative| {
            catalog
                .file_of(&it.entity.outline)
                .named(Some(&it.entity.qualified_name()), &format!("~{}", it.entity.name))
                .next()
        };
        classes.iter().filter_map(destructor).collect()
    } else {
        catalog.methods_named(&subject.name)
    };
    for in_file in namesakes.chunk_by(|a, b| a.path() == b.path()) {
        let Some(unit) = hierarchy
            .coverage
            .admit(in_file[0].path())
            .then(|| TranslationUnit::of(catalog, &in_file[0]))
        else {
            continue;
        };
        for method in in_file {
            let reaches_subject =
                |uppers: &[Rc<Decl>]| uppers.iter().any(|it| own.iter().any(|own| own.is(it)));
            let mut between = unit.overridden(method);
            if reaches_subject(&between) {
                between.retain(|it| reaches_subject(&unit.overridden(it)));
                hierarchy.below.push(relative(
                    method,
                    between.first().unwrap_or(subject),
                    between.len() + 1,
                ));
            }
        }
    }
    hierarchy.below.sort_by_key(|it| it.depth);
    let overriding = hierarchy
        .below
        .iter()
        .filter_map(|it| Some(unit.owner(&catalog.decl(&it.entity))?.decl.clone()));
    let classes: Vec<_> = [class.decl.clone()].into_iter().chain(overriding).collect();
    hierarchy.local =
        local_subclasses(catalog, &classes, Some(&subject.name), &mut hierarchy.coverage)?;
    Ok(hierarchy)
}
