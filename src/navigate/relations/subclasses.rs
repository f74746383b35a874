//! The classes that derive from a class, at any distance. The index says which declarations name it as a base.

use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::coverage::Coverage;
use super::hierarchy::Relative;
use super::sight::files_that_may_name;
use super::turns::map_in_turns;
use crate::base::mutex::locked;
use crate::navigate::Entity;
use crate::project::RelativePath;
use crate::sema::{Catalog, Decl, TranslationUnit};
use crate::store::{BaseKey, FileId, Tag};
use crate::syntax::body::Body;
use crate::syntax::facts::{Flag, Kind};
use crate::syntax::has_unit_name;
use crate::syntax::text::words::has_word;
use crate::syntax::written::{Path, WrittenType};

/// So many are all looked at.
const FEW_CANDIDATES: usize = 8;
const MANY_CANDIDATES: usize = 200;

/// A name by which classes may derive from `base`.
struct Lead {
    base: Entity,
    depth: usize,
    /// The base itself, or some aliases, macros and templates of one name.
    bearers: Vec<Entity>,
}

impl Lead {
    fn name(&self) -> &str {
        &self.bearers[0].name
    }
}

enum Finding {
    /// With its distance from the base.
    Subclass(usize, Entity),
    /// Its name leads to the base too.
    Name(Entity),
    /// An alias that may lead to the base, and from which no class derives.
    Alias(Entity),
}

/// A file in which some declarations may be built on a name.
struct Candidates {
    file: FileId,
    path: RelativePath,
    /// Those of the declarations' names.
    tags: Vec<Tag>,
    is_guest: OnceLock<bool>,
}

/// The candidates for each name that was looked up. Hundreds of classes in one hierarchy may have the same name.
#[derive(Default)]
struct ByName(Mutex<HashMap<String, Arc<[Arc<Candidates>]>>>);

impl ByName {
    /// In path order, without those that can mean none of the lead's bearers, where that is quick to tell.
    fn candidates(&self, catalog: &Catalog, lead: &Lead) -> Result<Vec<Arc<Candidates>>> {
        let known = locked(&self.0).get(lead.name()).cloned();
        let all = match known {
            Some(all) => all,
            None => {
                let all = Candidates::all(catalog, lead.name())?.into();
                locked(&self.0).entry(lead.name().into()).or_insert(all).clone()
            }
        };
        let is_worth_it = all.iter().map(|it| it.tags.len()).sum::<usize>() > FEW_CANDIDATES;
        let near = if is_worth_it { files_that_may_name(catalog, &lead.bearers)? } else { None };
        // A guest sees what its hosts do.
        let may_name_it = |it: &&Arc<Candidates>| {
            near.as_ref().is_none_or(|near| near.contains(it.file))
                || *it
                    .is_guest
                    .get_or_init(|| !catalog.library.includes_of_guest(&it.path).is_empty())
        };
        Ok(all.iter().filter(may_name_it).cloned().collect())
    }
}

impl Candidates {
    /// In path order.
    fn all(catalog: &Catalog, name: &str) -> Result<Vec<Arc<Self>>> {
        let (mut all, rows) = (Vec::new(), catalog.snapshot.built_on(BaseKey::of(name))?);
        for in_file in rows.chunk_by(|a, b| a.0 == b.0) {
            let (file, tags) = (in_file[0].0, in_file.iter().map(|it| it.1).collect());
            let at = |path| Arc::new(Self { file, path, tags, is_guest: OnceLock::new() });
            all.extend(catalog.snapshot.path(file)?.map(at));
        }
        all.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(all)
    }

    fn built_on(&self, catalog: &Catalog, name: &str) -> Result<Vec<Rc<Decl>>> {
        let Some(outline) = catalog.snapshot.outline_by_id(self.file)? else {
            return Ok(Vec::new());
        };
        let tagged = outline.tagged(|it| self.tags.contains(&it.name));
        let may_be = |kind: Kind, _: &str, _: &str| {
            kind.is_class() || kind.is_alias() || kind == Kind::Macro
        };
        let built = tagged.filter(|it| it.glance(may_be) && it.built_on().any(|base| base == name));
        Ok(built.map(|it| catalog.decl(&it)).collect())
    }
}

pub(super) struct Derived {
    /// The nearest come first.
    pub classes: Vec<Relative>,
    /// Those of the aliases and macros that lead to the subject or to one of them.
    other_names: HashSet<String>,
    /// The names of the aliases in headers that may stand for one of them, each with its file.
    pub aliases: Vec<(String, FileId)>,
}

impl Derived {
    /// All by which a class may derive from the subject.
    pub fn names<'a>(&'a self, subject: &'a Entity) -> HashSet<&'a str> {
        let own = self.classes.iter().map(|it| &it.entity).chain([subject]).map(|it| &it.name);
        own.chain(&self.other_names).map(String::as_str).collect()
    }
}

pub(super) fn derived(
    catalog: &Catalog,
    subject: &Decl,
    coverage: &mut Coverage,
) -> Result<Derived> {
    let lead_from = |class: &Entity, depth| {
        (!class.has(Flag::Final)).then(|| Lead {
            base: class.clone(),
            depth,
            bearers: vec![class.clone()],
        })
    };
    let (mut below, mut seen) = (Vec::new(), HashSet::from_iter([subject.key()]));
    let (mut leads, mut bearers) = (Vec::from_iter(lead_from(subject, 0)), HashSet::default());
    let (mut other_names, by_name) = (HashSet::default(), ByName::default());
    let mut aliases = Vec::new();
    while !leads.is_empty() && !coverage.is_cut() {
        let (level, mut files) = (std::mem::take(&mut leads), Vec::new());
        let each = map_in_turns(catalog, &level, |own, lead| by_name.candidates(own, lead))?;
        for (lead, all) in level.iter().zip(each) {
            files
                .extend(all.into_iter().filter(|it| coverage.admit(&it.path)).map(|it| (lead, it)));
        }
        if files.len() > MANY_CANDIDATES {
            // Some of so many classes have a subclass inside a function.
            rayon::spawn(Body::prepare);
        }
        let findings = all_findings(catalog, &files)?;
        for ((Lead { base, depth, .. }, _), findings) in files.iter().zip(findings) {
            for finding in findings {
                if let Finding::Name(it) | Finding::Alias(it) = &finding
                    && it.kind.is_alias()
                    && !has_unit_name(it.path().name())
                {
                    aliases.push((it.name.clone(), it.outline.file.id));
                }
                match finding {
                    Finding::Subclass(distance, entity) if seen.insert(entity.key()) => {
                        leads.extend(lead_from(&entity, depth + distance));
                        below.push(Relative {
                            entity,
                            through: base.clone(),
                            depth: depth + distance,
                        });
                    }
                    Finding::Name(bearer) if bearers.insert((base.key(), bearer.key())) => {
                        other_names.insert(bearer.name.clone());
                        match leads
                            .iter_mut()
                            .find(|it| it.name() == bearer.name && it.base.is(base))
                        {
                            Some(lead) => lead.bearers.push(bearer),
                            None => leads.push(Lead {
                                base: base.clone(),
                                depth: *depth,
                                bearers: vec![bearer],
                            }),
                        }
                    }
                    _ => {}
                }
            }
        }
    }
    below.sort_by_cached_key(|it| (it.depth, it.entity.path().clone(), it.entity.lines));
    Ok(Derived { classes: below, other_names, aliases })
}

/// Those of each pair, in their order. The pairs of one file are looked at together, so that it is loaded once.
fn all_findings(
    catalog: &Catalog,
    pairs: &[(&Lead, Arc<Candidates>)],
) -> Result<Vec<Vec<Finding>>> {
    let mut order: Vec<usize> = (0..pairs.len()).collect();
    order.sort_by_key(|&at| pairs[at].1.file);
    let by_file: Vec<_> = order.chunk_by(|&a, &b| pairs[a].1.file == pairs[b].1.file).collect();
    let found = map_in_turns(catalog, &by_file, |own, numbers| {
        let outline = own.snapshot.outline_by_id(pairs[numbers[0]].1.file)?;
        let Some(outline) = outline else { return Ok(Vec::new()) };
        let unit = TranslationUnit::of_file(own, &outline);
        numbers.iter().map(|&at| Ok((at, findings(&unit, pairs[at].0, &pairs[at].1)?))).collect()
    })?;
    let mut all = Vec::from_iter(pairs.iter().map(|_| Vec::new()));
    found.into_iter().flatten().for_each(|(at, findings)| all[at] = findings);
    Ok(all)
}

/// The classes of one file that derive from the base and name it, perhaps as a mixin's argument.
fn findings(unit: &TranslationUnit, lead: &Lead, file: &Candidates) -> Result<Vec<Finding>> {
    let catalog = unit.catalog;
    let (decls, base, name) =
        (file.built_on(catalog, lead.name())?, &catalog.decl(&lead.base), lead.name());
    let finding = |decl: &Rc<Decl>| {
        if !decl.kind.is_class() {
            let leads_there = || {
                let named = unit.class_named_by(decl);
                named.is_some_and(|it| unit.ancestry(&it).iter().any(|(_, it)| it.decl.is(base)))
            };
            if decl.head.written.pointers > 0 || decl.head.written.path().is_none() {
                return None;
            }
            // A macro may give each of thousands of classes an alias that nothing uses.
            return match catalog.is_built_on(&decl.name) {
                true => (decl.kind == Kind::Macro || leads_there())
                    .then(|| Finding::Name(decl.entity.clone())),
                false => Some(Finding::Alias(decl.entity.clone())),
            };
        } else if !decl.bases().any(|it| has_word(it, name)) {
            // The name is the default of a parameter that it derives from.
            return Some(Finding::Name(decl.entity.clone()));
        }
        let distance =
            match (name == base.name).then(|| catalog.plainly_derives(decl, base)).flatten() {
                Some(derives) => derives.then_some(1),
                None => distance_to(unit, decl, base, name != base.name),
            };
        Some(Finding::Subclass(distance?, decl.entity.clone()))
    };
    // Many classes give their own name to a base, as in `UserData<Self>`.
    Ok(decls.iter().filter(|it| !it.is(base)).filter_map(finding).collect())
}

/// The classes whose base clause spells `base` or an alias of it, and means no class of the project by that.
pub(super) fn naming_outside_base(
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
        for file in Candidates::all(catalog, name)?.iter().filter(|it| coverage.admit(&it.path)) {
            for decl in file.built_on(catalog, name)? {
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
        }
    }
    Ok(classes)
}

/// Nothing also if a nearer base leads to `class`, which is then found in its right place.
fn distance_to(
    unit: &TranslationUnit,
    class: &Rc<Decl>,
    base: &Decl,
    is_by_alias: bool,
) -> Option<usize> {
    let mut parts = class.head.bases.iter().filter_map(|it| it.path()).flat_map(|it| &it.parts);
    let has_mixin = parts.any(|part| part.arguments.is_some());
    let class = unit.class(class);
    if unit.base_classes(&class).iter().any(|it| it.decl.is(base)) {
        return Some(1);
    }
    let ancestors = if has_mixin || is_by_alias { unit.ancestry(&class) } else { Vec::new() };
    ancestors.into_iter().skip(1).find(|(_, it)| it.decl.is(base)).map(|(distance, _)| distance)
}
