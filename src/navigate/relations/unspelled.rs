//! Finds the calls that do not spell their function's name, in the code that has to do with its class.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::carriers::{Carriers, Extent, Lead, WORK_FOR_A_FILE, Ways, holders};
use super::coverage::Gap;
use super::finder::{Finder, MANY_FILES, closest, use_of};
use super::incoming::{Use, Way};
use super::mentions::{by_nearness, holding, may_hold};
use super::sight::{OutOfSight, Sight};
use super::sweep::{BYTES_FOR_ONE_WORK, FileUses};
use crate::navigate::{Entity, FileFilter, Outline};
use crate::project::RelativePath;
use crate::sema::{
    Catalog, Decl, FileClassifier, Judgement, Occurrence, Referent, Sought, code_of,
    is_constructor, is_copy_or_move, is_destructor, is_for_other_files, is_special, rewritten_as,
};
use crate::store::{Brief, FileId, FileSet};
use crate::syntax::facts::{Flag, Kind};

/// With more files that have only a carrier, each counts where its declaration and the class are in sight.
const FEW_FILES: usize = 100;
/// In a search that is for nothing else. Whole bodies are resolved, so it comes to about five seconds on two cores.
const MOST_WORK: usize = 12 << 20;

type CarriersByFile<'a> = HashMap<FileId, HashMap<&'a str, Extent>>;

/// The words that make a declaration worth resolving.
#[derive(Default)]
struct Clues<'a> {
    /// That of a user-defined literal, which is then the only clue.
    suffix: Option<&'a str>,
    /// The class's own names.
    types: Vec<&'a str>,
    carriers: CarriersByFile<'a>,
}

impl Clues<'_> {
    fn are_in(&self, owner: &Brief, file: &Outline) -> bool {
        let code = owner.code_in(file.text());
        if let Some(suffix) = self.suffix {
            return code.contains(suffix);
        }
        let carriers = self.carriers.get(&file.file.id);
        let has_one = |text: &str, least: Extent| {
            text.split(|it: char| !it.is_alphanumeric() && it != '_').any(|word| {
                self.types.contains(&word) || carriers.and_then(|it| it.get(word)) >= Some(&least)
            })
        };
        // The class before a definition's name is its scope, and no mention.
        let name = owner.name_offset.in_signature.map_or(0, usize::from);
        let (before, rest) =
            owner.signature().split_at_checked(name).unwrap_or((owner.signature(), ""));
        let before = before.trim_end_matches(|it: char| it.is_alphanumeric() || "_:".contains(it));
        let of_scope = if owner.kind.is_data() { Extent::Namesakes } else { Extent::Members };
        has_one(owner.name, Extent::Namesakes)
            || has_one(&file.facts.scopes[owner.scope as usize], of_scope)
            || [before, rest, code].iter().any(|text| has_one(text, Extent::Mentions))
    }
}

impl Sought {
    /// A range-for calls `begin` and `end`.
    pub(super) fn has_unspelled_calls(&self) -> bool {
        is_special(&self.decl)
            || !self.lineage.is_empty()
                && self.decl.kind.is_callable()
                && matches!(&*self.decl.name, "begin" | "end")
    }

    fn literal_suffix(&self) -> Option<&str> {
        self.decl.name.strip_prefix("operator\"\"").map(str::trim)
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
    /// `subjects` are overloads.
    pub fn unspelled(&mut self, subjects: &[Sought], files: &FileFilter) -> Result<Vec<Use>> {
        let (first, snapshot) = (&subjects[0], self.catalog.snapshot);
        let home = first.lineage.first().map_or(&first.declarations[0], |class| &class.decl);
        let mut clues = Clues { suffix: first.literal_suffix(), ..Clues::default() };
        let (mut leads, mut paths) = (Vec::new(), Vec::new());
        if let Some(suffix) = clues.suffix {
            // The word filter knows no numbers.
            paths =
                holding(snapshot, snapshot.paths_where(|_| true)?, |text| text.contains(suffix));
        } else if self.coverage.admit_name(home.path()) {
            for lead in self.own_types(subjects) {
                let naming = self.files_naming(&lead, home)?;
                self.coverage.candidates += naming.len();
                paths.extend(naming.iter().cloned());
                leads.push((lead, naming));
            }
        }
        let mut carriers = self.carriers(&leads, home)?;
        clues.types.extend(leads.iter().map(|it| it.0.name.as_str()));
        clues.carriers = self.carriers_by_file(&carriers, &paths, home)?;
        // Those that name the class come first.
        let others = Vec::from_iter(clues.carriers.keys().copied());
        paths.extend(by_nearness(snapshot.paths_of(&others)?, home.path()));
        let mut seen = HashSet::default();
        let may_call = |path: &RelativePath| {
            let is_within = || {
                let file = self.catalog.or_note(snapshot.id_at(path));
                file.is_some_and(|it| clues.carriers.contains_key(&it))
            };
            clues.suffix.is_some() || is_for_other_files(home) || is_within()
        };
        paths.retain(|path| files.accepts(path) && may_call(path) && seen.insert(path.clone()));

        let own_work =
            (self.coverage.is_thorough() && is_special(&first.decl)).then_some(MOST_WORK);
        let is_light = own_work.is_some() && paths.len() > MANY_FILES;
        let search = |own: &Catalog, subjects: &[Sought], path: &_, most_work| {
            in_file(own, subjects, path, &clues, most_work, is_light)
        };
        let (swept, _) = self.search(subjects, &paths, own_work, search)?;
        let mut uses = Vec::new();
        for in_file in swept {
            uses.extend(in_file.uses);
            carriers.libraries.extend(in_file.libraries);
        }
        self.note_gaps(subjects, carriers);
        Ok(uses)
    }

    /// The class of a member, or the types of the project that a free operator takes.
    fn own_types(&mut self, subjects: &[Sought]) -> Vec<Lead> {
        let converts =
            |it: &Sought| is_constructor(&it.decl) && !it.declarations[0].head.is_explicit;
        let copies = || subjects.iter().filter(|it| is_copy_or_move(&it.decl));
        let on_fields = is_constructor(&subjects[0].decl);
        let on_arguments = subjects.iter().any(|it| converts(it) && !is_copy_or_move(&it.decl));
        // The assignment that the compiler writes converts its argument too.
        let is_assigned = on_arguments && copies().next().is_none();
        let on_objects = !on_fields || is_assigned || copies().any(|it| !it.decl.has(Flag::Delete));
        let ways = Ways { on_objects, on_arguments, on_fields, is_wrapper: false };
        if let Some(class) = subjects[0].lineage.first() {
            let (name, types) = (class.decl.name.clone(), vec![class.decl.entity.clone()]);
            return vec![Lead { name, ways, types }];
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

    /// Those that each file may have. `naming` are the files that name the class, which `home` defines.
    fn carriers_by_file<'c>(
        &mut self,
        carriers: &'c Carriers,
        naming: &[RelativePath],
        home: &Decl,
    ) -> Result<CarriersByFile<'c>> {
        let (catalog, own) = (self.catalog, home.outline.file.id);
        let spelling = |name: &str| catalog.or_note(may_hold(catalog.snapshot, name, ""));
        if !is_for_other_files(home) {
            let all = HashMap::from_iter(carriers.names.iter().map(|it| (&**it.0, it.1.extent)));
            let files = catalog.guests_of(own).into_iter().chain([own]);
            return Ok(files.map(|file| (file, all.clone())).collect());
        }
        let naming: Vec<FileId> =
            naming.iter().filter_map(|it| catalog.or_note(catalog.snapshot.id_at(it))).collect();
        let mut distinct = HashSet::from_iter(naming.iter().copied());
        let most = distinct.len() + FEW_FILES;
        let mut all = carriers.names.keys().flat_map(|it| spelling(it));
        let are_many = all.any(|it| distinct.insert(it) && distinct.len() > most);
        let sight = are_many.then(|| Sight::new(self.catalog)).flatten();
        let class_seen = sight.as_ref().map(|it| it.seeing(&[own])).unwrap_or_default();
        // A file that names the class without an include for it has sight that the index does not know.
        let mut blind = FileSet::default();
        naming.into_iter().filter(|it| !class_seen.contains(*it)).for_each(|it| blind.insert(it));
        let (mut by_file, mut most) = (CarriersByFile::default(), 0);
        let mut out_of_sight = OutOfSight::default();
        for (name, carrier) in &carriers.names {
            crate::base::cancel::check()?;
            let mut files = spelling(name);
            most = most.max(files.len());
            if let Some(sight) = &sight {
                let (seen, others);
                seen = LazyCell::new(|| sight.seeing(&carrier.files));
                (files, others) = files.into_iter().partition::<Vec<_>, _>(|&it| {
                    blind.contains(it) || sight.has(&class_seen, it) && sight.has(&seen, it)
                });
                out_of_sight.add(catalog, name, carrier.files.len(), &others);
            }
            for file in files {
                by_file.entry(file).or_default().insert(name, carrier.extent);
            }
        }
        for (file, name) in out_of_sight.spelled(catalog.snapshot)? {
            by_file.entry(file).or_default().insert(name, carriers.names[name].extent);
        }
        self.coverage.candidates += most;
        Ok(by_file)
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

fn in_file(
    catalog: &Catalog,
    subjects: &[Sought],
    path: &RelativePath,
    clues: &Clues,
    most_work: usize,
    is_light: bool,
) -> Result<FileUses> {
    let mut found = FileUses::default();
    let Some(outline) = catalog.snapshot.outline_with_text(path)? else { return Ok(found) };
    let (classifier, text) = (FileClassifier::new(catalog, &outline), outline.text());
    let may_call = |owner: &Entity| {
        // `Dye indigo(blue);` may be a variable.
        let may_have_values = owner.kind == Kind::FunctionDeclaration
            || owner.text_of(&owner.parts.parameters).contains('=');
        let builds_something =
            owner.is_definition() && !owner.kind.is_alias() && owner.kind != Kind::Namespace;
        owner.code.is_some() || may_have_values || builds_something
    };
    let is_near = |it: &Entity| clues.are_in(&outline.facts.declarations.brief(it.index), &outline);
    for owner in outline.entities().filter(is_near).filter(may_call) {
        if found.work > most_work {
            found.account.totals.unchecked += 1;
            break;
        }
        found.work += code_of(&owner, text).len();
        if let (Some(body), Some(class)) =
            (catalog.body(&catalog.decl(&owner)), clues.types.first())
        {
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
            if let Some((Judgement::Use(doubt), subject)) = closest(subjects, &call, &classifier)
                && may_reach(subject)
            {
                found
                    .uses
                    .push(Use { way: Way::Unspelled, ..use_of(subject, call, doubt, &classifier) });
            }
        }
    }
    found.work += WORK_FOR_A_FILE + text.len() / BYTES_FOR_ONE_WORK;
    if is_light {
        found.lighten(&classifier);
    }
    Ok(found)
}
