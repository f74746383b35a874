//! Bases and derived classes, and the methods that override one another.

use std::cell::LazyCell;
use std::rc::Rc;

use anyhow::Result;
use foldhash::HashSet;

use super::coverage::{Coverage, Purpose};
use super::local_classes::{LocalRelative, Mark, local_subclasses};
use super::subclasses::{derived, naming_outside_base};
use super::turns::map_in_turns;
use crate::navigate::{Entity, View};
use crate::sema::{Catalog, Decl, TranslationUnit, may_have_same_shape};
use crate::store::FileId;
use crate::syntax::facts::Flag;
use crate::syntax::written::Path;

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
    /// Methods that override it if a base of theirs, such as a template parameter, stands for its class.
    pub possible: Vec<Entity>,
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
                Hierarchy { coverage: Coverage::new(Purpose::Hierarchy), ..Hierarchy::default() };
            let direct = naming_outside_base(catalog, Path::parse(name), &mut hierarchy.coverage)?;
            let mut seen: HashSet<_> = direct.iter().map(|it| it.entity.id()).collect();
            for class in &direct {
                hierarchy.below.push(relative(class, class, 1));
                let further = derived(catalog, class, &mut hierarchy.coverage)?.classes.into_iter();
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
    let mut coverage = Coverage::new(Purpose::Hierarchy);
    let derived = derived(catalog, subject, &mut coverage)?;
    let outside_bases =
        TranslationUnit::of(catalog, subject).outside_bases(subject).map(Into::into).collect();
    let local =
        local_subclasses(catalog, subject, Mark::Bases(&derived.names(subject)), &mut coverage)?;
    let (above, below) = (bases_of(catalog, subject), derived.classes);
    Ok(Hierarchy { above, below, local, possible: Vec::new(), outside_bases, coverage })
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
        Hierarchy { above, coverage: Coverage::new(Purpose::Hierarchy), ..Hierarchy::default() };
    let is_virtual = !overridden.is_empty() || own.iter().any(|it| it.head.is_virtual);
    let Some(class) = unit.owner(subject) else { return Ok(hierarchy) };
    if overridden.is_empty() && own.iter().any(|it| it.has(Flag::Override) || it.has(Flag::Final)) {
        hierarchy.outside_bases = unit.outside_bases(&class.decl).map(Into::into).collect();
    }
    if !is_virtual {
        return Ok(hierarchy);
    }
    // Each destructor has a name of its own.
    let subclasses = subject
        .name
        .starts_with('~')
        .then(|| derived(catalog, &class.decl, &mut hierarchy.coverage))
        .transpose()?;
    let mut namesakes: Vec<(FileId, String)> = if let Some(subclasses) = &subclasses {
        let classes = subclasses.classes.iter();
        classes.map(|it| (it.entity.outline.file.id, format!("~{}", it.entity.name))).collect()
    } else {
        catalog
            .files_with_method(&subject.name)
            .into_iter()
            .map(|it| (it, subject.name.clone()))
            .collect()
    };
    namesakes.sort();
    namesakes.dedup();
    namesakes.retain(|it| {
        catalog.or_note(catalog.snapshot.path(it.0)).is_some_and(|it| hierarchy.coverage.admit(&it))
    });
    let (top, own): (&Entity, Vec<&Entity>) = (subject, own.iter().map(|it| &it.entity).collect());
    let in_files = map_in_turns(catalog, &namesakes, |catalog, (file, name)| {
        let methods = catalog.methods_in(*file, name);
        let possible = possibly_overriding(catalog, &methods, top);
        Ok((overriding(catalog, &methods, top, &own), possible))
    })?;
    for (certain, possible) in in_files {
        hierarchy.below.extend(certain);
        hierarchy.possible.extend(possible);
    }
    // A base cannot derive from the class, whatever its own bases are.
    let bases = LazyCell::new(|| bases_of(catalog, &class.decl));
    hierarchy
        .possible
        .retain(|it| bases.iter().all(|base| base.entity.qualified_name() != it.container()));
    hierarchy.possible.sort_by_cached_key(|it| (it.path().clone(), it.lines));
    hierarchy.below.sort_by_cached_key(|it| (it.depth, it.entity.path().clone(), it.entity.lines));
    let names = subclasses.as_ref().map(|it| it.names(&class.decl));
    let mark = names.as_ref().map_or(Mark::Method(&subject.name), Mark::Destructors);
    hierarchy.local = local_subclasses(catalog, &class.decl, mark, &mut hierarchy.coverage)?;
    Ok(hierarchy)
}

/// Those of one file's `methods` that override `subject`, whose declarations are `own`.
fn overriding(
    catalog: &Catalog,
    methods: &[Rc<Decl>],
    subject: &Entity,
    own: &[&Entity],
) -> Vec<Relative> {
    let unit = std::cell::LazyCell::new(|| TranslationUnit::of(catalog, &methods[0]));
    let reaches_subject =
        |uppers: &[Rc<Decl>]| uppers.iter().any(|it| own.iter().any(|own| own.is(it)));
    let relative = |method: &Rc<Decl>| {
        let mut between = Some(unit.overridden(method)).filter(|it| reaches_subject(it))?;
        between.retain(|it| reaches_subject(&unit.overridden(it)));
        let through = between.first().map_or(subject, |it| &it.entity).clone();
        Some(Relative { entity: method.entity.clone(), through, depth: between.len() + 1 })
    };
    methods.iter().filter_map(relative).collect()
}

/// Those of one file's `methods` that are like `subject`, in a class with a base that could be its class.
fn possibly_overriding(catalog: &Catalog, methods: &[Rc<Decl>], subject: &Entity) -> Vec<Entity> {
    let subject = catalog.decl(subject);
    let may_override = |method: &&Rc<Decl>| {
        let unit = TranslationUnit::of(catalog, method);
        method.container() != subject.container()
            && may_have_same_shape(&method.head, &subject.head)
            && unit.has_open_base(method)
            && unit.overridden(method).is_empty()
    };
    methods.iter().filter(may_override).map(|it| it.entity.clone()).collect()
}
