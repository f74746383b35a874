//! Finds the calls that do not spell their function's name, in the code that has to do with its class.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use foldhash::HashSet;

use super::carriers::{Carriers, Extent, Lead, WORK_FOR_A_FILE, Ways, holders, literal_suffix};
use super::clues::Clues;
use super::coverage::Gap;
use super::finder::{Finder, MANY_FILES, closest, use_of};
use super::incoming::{Use, Way, sought};
use super::sweep::{BYTES_FOR_ONE_WORK, FileUses};
use crate::navigate::{Entity, FileFilter};
use crate::project::RelativePath;
use crate::sema::{
    Catalog, Decl, FileClassifier, Judgement, Occurrence, Referent, Sought, TranslationUnit,
    builds_something, code_of, is_constructor, is_copy_or_move, is_destructor, is_for_other_files,
    is_special, rewritten_as,
};
use crate::syntax::facts::{Flag, Kind, is_operator_name};
use crate::syntax::has_unit_name;

/// In a search that is for nothing else. Whole bodies are resolved, so it comes to about five seconds on two cores.
const MOST_WORK: usize = 12 << 20;
/// Only a resolved body shows that an `auto` declaration has the type, and its name is then followed in another round.
const MOST_ROUNDS: usize = 8;

/// One pass over the files.
struct Round<'a> {
    clues: Clues<'a>,
    /// The class's name, and those of its carriers in all rounds so far.
    known: &'a HashSet<String>,
    class: Option<&'a str>,
    /// The headers outside the question's filter, which are only read for their `auto` declarations.
    outside: HashSet<&'a RelativePath>,
    /// The results hold no text.
    is_light: bool,
}

impl Sought {
    /// A range-for calls `begin` and `end`.
    pub(super) fn has_unspelled_calls(&self) -> bool {
        is_special(&self.decl)
            || !self.lineage.is_empty()
                && self.decl.kind.is_callable()
                && matches!(&*self.decl.name, "begin" | "end")
    }

    /// Its class, or else its first declaration.
    fn home(&self) -> &Decl {
        self.lineage.first().map_or(&self.declarations[0], |class| &class.decl)
    }

    /// Whether it may be called to convert an argument of another type.
    fn converts(&self) -> bool {
        is_constructor(&self.decl)
            && !self.declarations[0].head.is_explicit
            && !is_copy_or_move(&self.decl)
    }

    /// Whether the call may be of a function of this name.
    fn is_named_by(&self, call: &Occurrence) -> bool {
        let (called, own) = (call.verdict.text.as_str(), self.decl.name.as_str());
        let is_rewritten = called
            .strip_prefix("operator")
            .and_then(rewritten_as)
            .is_some_and(|it| own.strip_prefix("operator") == Some(it));
        let needs_free_operator = matches!(call.verdict.referent, Referent::NotFound);
        (called == own
            || call.verdict.referent.candidates().iter().any(|it| it.decl.name == own)
            || is_rewritten
            || called.starts_with('~') && own.starts_with('~'))
            && (!needs_free_operator || self.lineage.is_empty())
    }
}

impl Finder<'_> {
    /// `subjects` have one name.
    pub fn unspelled(&mut self, subjects: &[Sought], files: &FileFilter) -> Result<Vec<Use>> {
        // What belongs to one source is sought there alone.
        let mut by_source: BTreeMap<Option<&RelativePath>, Vec<&Entity>> = BTreeMap::new();
        for it in subjects {
            let source = (!is_for_other_files(it.home())).then(|| it.home().path());
            by_source.entry(source).or_default().push(&it.decl.entity);
        }
        let (mut uses, mut places) = (Vec::new(), HashSet::default());
        let place = |it: &Use| (it.position.file.file.id, it.position.line, it.position.column);
        for overloads in by_source.values() {
            let mut own = self.in_rounds(&sought(self.catalog, overloads), files)?;
            own.retain(|it| !places.contains(&place(it)));
            places.extend(own.iter().map(place));
            uses.append(&mut own);
        }
        Ok(uses)
    }

    /// `subjects` all belong to one source, or all to headers.
    fn in_rounds(&mut self, subjects: &[Sought], files: &FileFilter) -> Result<Vec<Use>> {
        let (first, catalog) = (&subjects[0], self.catalog);
        let (home, homes) = (first.home(), Vec::from_iter(subjects.iter().map(Sought::home)));
        let mut suffixes = Vec::from_iter(literal_suffix(&first.decl).map(String::from));
        let has_leads = suffixes.is_empty() && self.coverage.admit_name(home.path());
        let mut leads = if has_leads { self.own_types(subjects) } else { Vec::new() };
        let (class, ways) = leads.first().map(|it| (it.name.clone(), it.ways)).unzip();
        let (ways, sources) = (ways.unwrap_or_default(), sources(catalog, subjects));
        let (mut uses, mut gaps) = (Vec::<Use>::new(), Carriers::default());
        let (mut known, mut followed) = (HashSet::default(), HashSet::default());
        let mut deduced: Vec<Entity> = Vec::new();
        for number in 0.. {
            let mut named = Vec::new();
            for lead in leads {
                let naming = self.files_naming(&lead, home)?;
                self.coverage.candidates += naming.len();
                named.push((lead, naming));
            }
            let mut carriers = self.carriers(&named, &sources, home)?;
            carriers.suffixes.extend(suffixes.drain(..));
            for it in deduced.drain(..) {
                carriers.add(it.name.clone(), Extent::Mentions, it.outline.file.id);
            }
            known.extend(named.iter().map(|it| &it.0.name).chain(carriers.names.keys()).cloned());
            let (clues, all) = self.clues(&named, &carriers, &homes)?;
            let (mut paths, mut outside): (Vec<_>, Vec<_>) =
                all.into_iter().partition(|path| files.accepts(path));
            outside.retain(|path| !has_unit_name(path.name()));
            paths.extend_from_slice(&outside);

            // The later rounds together get a quarter as much.
            let most_work = if number == 0 { MOST_WORK } else { MOST_WORK >> (number + 2) };
            let own_work =
                (self.coverage.is_thorough() && is_special(&first.decl)).then_some(most_work);
            let is_light = own_work.is_some() && paths.len() > MANY_FILES;
            let outside = outside.iter().collect();
            let round = Round { clues, known: &known, class: class.as_deref(), outside, is_light };
            let search = |own: &Catalog, subjects: &[Sought], path: &_, most_work| {
                round.in_file(own, subjects, path, most_work)
            };
            let (swept, _) = self.search(subjects, &paths, own_work, search)?;
            let user = |it: &Use| it.user.as_ref().map(Entity::key);
            let done: HashSet<_> = uses.iter().map(user).collect();
            for in_file in swept {
                uses.extend(in_file.uses.into_iter().filter(|it| !done.contains(&user(it))));
                gaps.libraries.extend(in_file.libraries);
                deduced.extend(in_file.deduced);
            }
            gaps.is_cut |= carriers.is_cut;
            gaps.libraries.extend(carriers.libraries);

            let is_used = ways.on_objects || ways.on_arguments;
            deduced.retain(|it| (is_used || it.kind.is_alias()) && followed.insert(it.key()));
            if deduced.is_empty() || self.coverage.is_cut() || number + 1 == MOST_ROUNDS {
                gaps.is_cut |= !deduced.is_empty() && !self.coverage.is_cut();
                break;
            }
            let types = deduced.extract_if(.., |it| !it.kind.is_callable() && !it.kind.is_data());
            leads = types.map(|it| Lead { name: it.name.clone(), ways, types: vec![it] }).collect();
            suffixes.extend(deduced.iter().filter_map(literal_suffix).map(String::from));
            deduced.retain(|it| !is_operator_name(&it.name));
        }
        self.note_gaps(subjects, gaps);
        Ok(uses)
    }

    /// The class of a member, or the types of the project that a free operator takes.
    fn own_types(&mut self, subjects: &[Sought]) -> Vec<Lead> {
        let copies = || subjects.iter().filter(|it| is_copy_or_move(&it.decl));
        let on_fields = is_constructor(&subjects[0].decl);
        let on_arguments = subjects.iter().any(Sought::converts);
        // The assignment that the compiler writes converts its argument too.
        let is_assigned = on_arguments && copies().next().is_none();
        let on_objects = !on_fields || is_assigned || copies().any(|it| !it.decl.has(Flag::Delete));
        let ways = Ways { on_objects, on_arguments, on_fields, is_wrapper: false };
        let classes = subjects.iter().filter_map(|it| Some(&it.lineage.first()?.decl.entity));
        let mut types = Vec::from_iter(classes.cloned());
        types.dedup_by_key(|it| it.key());
        if let Some(class) = types.first() {
            return vec![Lead { name: class.name.clone(), ways, types }];
        }
        let parameters = subjects.iter().flat_map(|it| &it.decl.head.parameters);
        let names: BTreeSet<&str> = parameters
            .filter_map(|it| Some(it.written.path()?.last()))
            .filter(|name| self.catalog.knows(name))
            .collect();
        if names.is_empty() {
            self.coverage.note(Gap::NoClass);
        }
        names.into_iter().map(|name| Lead { name: name.into(), ways, types: Vec::new() }).collect()
    }

    fn note_gaps(&mut self, subjects: &[Sought], carriers: Carriers) {
        let first = &subjects[0].decl;
        if carriers.is_cut {
            self.coverage.note(Gap::TooManyCarriers);
        }
        // A base may be one of the commonest classes of the project.
        if subjects.iter().any(Sought::overrides_something) {
            self.coverage.note(Gap::ThroughBases);
        }
        if is_destructor(first) {
            self.coverage.note(Gap::Destruction);
        } else if subjects.iter().any(|it| is_copy_or_move(&it.decl) || it.decl.name == "operator=")
        {
            self.coverage.note(Gap::Copies);
        }
        if !carriers.libraries.is_empty() && is_special(first) {
            self.coverage.note(Gap::Libraries(carriers.libraries.into_iter().collect()));
        }
    }
}

/// The types of the project that the subjects convert from.
fn sources(catalog: &Catalog, subjects: &[Sought]) -> Vec<Entity> {
    let converting = subjects.iter().filter(|it| it.converts() && it.decl.head.required() <= 1);
    let types =
        converting.flat_map(|it| TranslationUnit::of(catalog, &it.decl).parameter_types(&it.decl));
    types.map(|it| it.entity.clone()).collect()
}

/// The types on which the function is called without its name, as an operator is, or `begin` by a range-for.
fn operands(unit: &TranslationUnit, function: &Decl) -> Vec<Entity> {
    if !function.kind.is_callable() || !is_operator_name(&function.name) && function.name != "begin"
    {
        return Vec::new();
    }
    let class = unit.owner(function).filter(|_| !function.has(Flag::Friend));
    let types = class.map_or_else(|| unit.parameter_types(function), |it| vec![it.decl.clone()]);
    types.iter().map(|it| it.entity.clone()).collect()
}

impl Round<'_> {
    fn in_file(
        &self,
        catalog: &Catalog,
        subjects: &[Sought],
        path: &RelativePath,
        most_work: usize,
    ) -> Result<FileUses> {
        let mut found = FileUses::default();
        let Some(outline) = catalog.snapshot.outline_with_text(path)? else { return Ok(found) };
        let (classifier, text) = (FileClassifier::new(catalog, &outline), outline.text());
        let may_call = |owner: &Entity| {
            // `Dye indigo(blue);` may be a variable.
            let may_have_values = owner.kind == Kind::FunctionDeclaration
                || owner.text_of(&owner.parts.parameters).contains('=');
            owner.code.is_some() || may_have_values || builds_something(owner)
        };
        let is_near =
            |it: &Entity| self.clues.are_in(&outline.facts.declarations.brief(it.index), &outline);
        for owner in outline.entities().filter(is_near) {
            if found.work > most_work {
                found.account.totals.unchecked += 1;
                break;
            }
            let is_known = |it: &Decl| self.known.contains(&it.name);
            let may_be_deduced = ["auto", "decltype"].iter().any(|it| owner.signature.contains(it));
            if may_be_deduced
                && classifier.deduced_type(&owner).is_some_and(|it| it.involves(&is_known))
            {
                found.deduced.extend(operands(&classifier.unit, &catalog.decl(&owner)));
                found.deduced.push(owner.clone());
            }
            if !may_call(&owner) || self.outside.contains(path) {
                continue;
            }
            found.work += code_of(&owner, text).len();
            if let (Some(body), Some(class)) = (catalog.body(&catalog.decl(&owner)), self.class) {
                found
                    .libraries
                    .extend(body.locals.iter().flat_map(|it| holders(catalog, &it.written, class)));
            }
            let calls = classifier.implicit_calls(&owner).into_iter();
            for call in calls.filter(|it| subjects[0].is_named_by(it)) {
                // Without the declaration in sight, an unknown operand cannot call it.
                let may_reach = |it: &Sought| {
                    !call.verdict.referent.candidates().is_empty()
                        || it.declarations.iter().any(|it| classifier.unit.includes(it))
                };
                if let Some((Judgement::Use(doubt), subject)) =
                    closest(subjects, &call, &classifier)
                    && may_reach(subject)
                {
                    found.uses.push(Use {
                        way: Way::Unspelled,
                        ..use_of(subject, call, doubt, &classifier)
                    });
                }
            }
        }
        found.work += WORK_FOR_A_FILE + text.len() / BYTES_FOR_ONE_WORK;
        if self.is_light {
            found.lighten(&classifier);
        }
        Ok(found)
    }
}
