//! The names through which code can reach a class without spelling it: its aliases and derived classes, and the
//! fields, variables and functions that are declared with any of those. A call that nobody spells stands near one.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use anyhow::Result;
use foldhash::HashSet;
use memchr::memmem;

use super::finder::Finder;
use super::mentions::{may_hold, nearest_first};
use super::sight::{Sight, files_that_may_name};
use super::turns::map_in_turns;
use crate::navigate::Entity;
use crate::project::RelativePath;
use crate::sema::{Catalog, Decl, TranslationUnit, is_constructor, is_for_other_files};
use crate::store::FileId;
use crate::syntax::facts::{Flag, Kind, is_operator_name, split_scope};
use crate::syntax::text::words::{has_word, whole_places_of};
use crate::syntax::written::WrittenType;

/// So many types, and so many names in all, are followed.
const MOST_TYPES: usize = 500;
const MOST_NAMES: usize = 4000;
/// A look at a file's declarations takes as long as parsing so many bytes.
pub(super) const WORK_FOR_A_FILE: usize = 300;
/// In a search that is for nothing else. It comes to a second or two.
const MOST_FILES: usize = 16_000;
/// Of more files that spell a type's name, those that cannot mean it are left out.
const FEW_FILES: usize = 20;

/// How the sought calls come about, which decides the declarations that can lead to one.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ways {
    /// They are made on an object that is at hand, as an operator's and a copy's are.
    pub on_objects: bool,
    /// They convert an argument.
    pub on_arguments: bool,
    /// They build an object, as braces around an aggregate do for its fields.
    pub on_fields: bool,
    /// The lead is not their class. It is one that is built from that or has an operator that takes it, or a macro
    /// that gives it.
    pub is_wrapper: bool,
}

impl Ways {
    const WRAPPER: Self =
        Self { on_objects: false, on_arguments: false, on_fields: false, is_wrapper: true };
    /// Of a class whose operator may convert its other operand.
    const OPERAND: Self = Self { on_objects: true, ..Self::WRAPPER };

    /// That of a type which is reached in these ways.
    fn extent(self) -> Extent {
        let is_only_named = self == Self::WRAPPER;
        if is_only_named { Extent::Mentions } else { Extent::Members }
    }
}

/// The types, or the macros, of one name.
pub struct Lead {
    pub name: String,
    pub ways: Ways,
    /// Empty if it is only known by its name.
    pub types: Vec<Entity>,
}

impl Lead {
    /// A class does not have `Request` by deriving from `Request::Delegate`.
    fn is_in_base(&self, base: &str) -> bool {
        let is_class = self.types.first().is_some_and(|it| it.kind.is_class());
        let is_scope = |at: usize| is_class && base[at + self.name.len()..].starts_with("::");
        whole_places_of(base, &self.name).any(|at| !is_scope(at))
    }

    /// A macro that gives an object may be wrapped in others.
    fn is_macro(&self) -> bool {
        self.ways.is_wrapper && self.types.first().is_some_and(|it| it.kind == Kind::Macro)
    }
}

/// Which declarations a carrier makes worth resolving. Each takes in those before it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    /// Those that bear its name: a class that has a field of the type, and its constructors and destructor.
    #[default]
    Namesakes,
    /// Those that spell it.
    Mentions,
    /// Its members too, which reach it as `*this`.
    Members,
}

#[derive(Default)]
pub struct Carrier {
    pub extent: Extent,
    /// That of each of its declarations.
    pub files: Vec<FileId>,
}

#[derive(Default)]
pub struct Carriers {
    pub names: BTreeMap<String, Carrier>,
    /// Those of the user-defined literals that give the type.
    pub suffixes: BTreeSet<String>,
    /// The templates outside the project that some declaration gives the type to.
    pub libraries: BTreeSet<String>,
    pub is_cut: bool,
}

/// What the declarations of one file have to do with a lead.
#[derive(Default)]
struct Findings {
    types: Vec<(Entity, Ways)>,
    names: Vec<(String, Extent)>,
    suffixes: Vec<String>,
    libraries: BTreeSet<String>,
    /// A free operator may convert an operand to the type, and its other operand is no clue to that.
    converts_operand: bool,
}

impl Finder<'_> {
    /// The files that may name the lead, nearest first. `home` is a declaration in the file that defines the class.
    pub fn files_naming(&self, lead: &Lead, home: &Decl) -> Result<Vec<RelativePath>> {
        let (catalog, snapshot) = (self.catalog, self.catalog.snapshot);
        let mut files =
            may_hold(snapshot, &lead.name, if lead.is_macro() { "define" } else { "" })?;
        if !is_for_other_files(home) {
            // A header may declare something with a class that only this source defines.
            let unit = TranslationUnit::of(catalog, home);
            let others = catalog.with_hosts_and_guests(home.outline.file.id);
            files.retain(|file| unit.sees(*file) || others.contains(file));
        } else if files.len() > FEW_FILES
            && !lead.types.is_empty()
            && let Some(near) = files_that_may_name(catalog, &lead.types)?
            && let Some(sight) = Sight::new(catalog)
        {
            files.retain(|file| sight.has(&near, *file));
        }
        Ok(nearest_first(snapshot, snapshot.paths_of(&files)?, &[&lead.name], home.path()))
    }

    /// `first` are the class's own names, each with the files that may name it. `sources` are the types that the
    /// sought calls convert.
    pub fn carriers(
        &mut self,
        first: &[(Lead, Vec<RelativePath>)],
        sources: &[Entity],
        home: &Decl,
    ) -> Result<Carriers> {
        let (mut carriers, mut own_names) = (Carriers::default(), HashSet::default());
        let mut seen: HashSet<_> = first
            .iter()
            .flat_map(|(it, _)| it.types.iter().map(|own| (own.key(), it.ways)))
            .collect();
        // The search for the calls needs most of the budget.
        let most_files = match self.coverage.is_thorough() {
            true => MOST_FILES,
            false => self.coverage.work_left() / WORK_FOR_A_FILE / 4,
        };
        let (mut level, mut files_left, mut later);
        (level, files_left) = (first, most_files);
        while !level.is_empty() {
            let own = level.iter().filter(|it| !it.0.ways.is_wrapper);
            own_names.extend(own.map(|it| it.0.name.clone()));
            let mut visits: Vec<_> = level
                .iter()
                .flat_map(|(lead, paths)| paths.iter().map(move |it| (lead, it)))
                .collect();
            carriers.is_cut |= visits.len() > files_left;
            visits.truncate(files_left);
            files_left -= visits.len();
            // A catalog of its own lets go of the files afterwards.
            let found = Catalog::ask(self.catalog.snapshot, |fresh| {
                map_in_turns(fresh, &visits, |own, (lead, path)| {
                    Findings::in_file(own, path, lead, &own_names)
                })
            })?;
            let mut next: BTreeMap<(String, Ways), Vec<Entity>> = BTreeMap::new();
            for (file, in_file) in found.into_iter().flatten() {
                let Findings { mut types, names, suffixes, libraries, converts_operand } = in_file;
                if converts_operand {
                    types.extend(sources.iter().map(|it| (it.clone(), Ways::OPERAND)));
                }
                for (named, ways) in types.into_iter().filter(|it| seen.insert((it.0.key(), it.1)))
                {
                    carriers.add(named.name.clone(), ways.extent(), named.outline.file.id);
                    next.entry((named.name.clone(), ways)).or_default().push(named);
                }
                names.into_iter().for_each(|(name, extent)| carriers.add(name, extent, file));
                carriers.suffixes.extend(suffixes);
                carriers.libraries.extend(libraries);
            }
            let may_go_on = seen.len() <= MOST_TYPES && files_left > 0;
            carriers.is_cut |= !may_go_on && !next.is_empty();
            later = Vec::new();
            let mut wanted = 0;
            for ((name, ways), types) in next.into_iter().filter(|_| may_go_on) {
                let lead = Lead { name, ways, types };
                let paths = self.files_naming(&lead, home)?;
                wanted += paths.len();
                later.push((lead, paths));
                if wanted > files_left {
                    break;
                }
            }
            level = &later;
        }
        if !self.coverage.is_thorough() {
            self.coverage.charge_work((most_files - files_left) * WORK_FOR_A_FILE);
        }
        Ok(carriers)
    }
}

impl Carriers {
    pub fn add(&mut self, name: String, extent: Extent, file: FileId) {
        if self.names.len() < MOST_NAMES || self.names.contains_key(&name) {
            let carrier = self.names.entry(name).or_default();
            carrier.extent = carrier.extent.max(extent);
            carrier.files.push(file);
        } else {
            self.is_cut = true;
        }
    }
}

impl Findings {
    /// `own_names` are those of the class itself, its aliases and its derived classes.
    fn in_file(
        catalog: &Catalog,
        path: &RelativePath,
        lead: &Lead,
        own_names: &HashSet<String>,
    ) -> Result<Option<(FileId, Self)>> {
        let Some(outline) = catalog.snapshot.outline_at(path)? else { return Ok(None) };
        let (mut found, word) = (Self::default(), memmem::Finder::new(&lead.name));
        let spells_it = |it: &Entity| {
            outline.facts.declarations.may_spell(it.index, &word)
                && has_word(&it.signature, &lead.name)
        };
        for entity in outline.entities().filter(spells_it) {
            found.add(catalog, &catalog.decl(&entity), lead, own_names);
        }
        catalog.forget_source(&outline);
        Ok(Some((outline.file.id, found)))
    }

    fn add(
        &mut self,
        catalog: &Catalog,
        decl: &Rc<Decl>,
        lead: &Lead,
        own_names: &HashSet<String>,
    ) {
        let (class, name, ways) = (split_scope(decl.container()).1, lead.name.as_str(), lead.ways);
        let is_type = decl.kind.is_alias()
            || decl.kind.is_class() && decl.bases().any(|base| lead.is_in_base(base))
            || decl.kind == Kind::Macro && !lead.is_macro() && !decl.signature.contains('(');
        let written = &decl.head.written;
        let names_it = |written: &WrittenType| written.names().contains(&name);
        // Code that reaches a member of the type itself has come by the type already.
        let gives_one = names_it(written) && class != name && !own_names.contains(class);
        let holds_one = gives_one
            && decl.kind.is_data()
            && written.pointers == written.bounds
            && written.reference.is_none();
        // `Current() = {1}` converts its right side.
        let is_indirect = written.reference.is_some() || ways.is_wrapper && written.pointers > 0;
        let is_assigned_to = ways.on_arguments && is_indirect && !written.is_const;
        let converts_to_it =
            |it: &WrittenType| ways.on_arguments && it.pointers == 0 && names_it(it);
        let takes_one = decl.head.parameters.iter().any(|it| converts_to_it(&it.written));
        let unit = LazyCell::new(|| TranslationUnit::of(catalog, decl));
        let owner =
            || Some(decl.has(Flag::InClass).then(|| unit.owner(decl))??.decl.entity.clone());
        if is_type {
            self.types.push((decl.entity.clone(), ways));
        } else if decl.kind == Kind::Macro && (ways.on_objects || lead.is_macro()) {
            self.types.push((decl.entity.clone(), Ways::WRAPPER));
        } else if decl.kind == Kind::Enum && decl.name == name && !decl.head.is_scoped {
            let values = unit.enumerators_of(decl);
            self.names.extend(values.iter().map(|it| (it.name.clone(), Extent::Mentions)));
        } else if is_constructor(decl) && takes_one {
            // Whatever is of that class may be built from such an argument.
            let on_arguments = !decl.head.is_explicit;
            let wrapper = (!ways.is_wrapper && class != name).then(owner).flatten();
            self.types.extend(wrapper.map(|it| (it, Ways { on_arguments, ..Ways::WRAPPER })));
            self.names.push((class.into(), Extent::Mentions));
        } else if is_operator_name(&decl.name)
            || decl.kind.is_callable() && decl.name == "begin" && ways.on_objects
        {
            // A range-for calls `begin` as others call an operator. Whatever has its class leads to the type.
            let is_free = decl.has(Flag::Friend)
                || !decl.has(Flag::InClass) && (class.is_empty() || unit.owner(decl).is_none());
            if gives_one && (ways.on_objects || is_assigned_to) {
                if let Some(suffix) = literal_suffix(decl) {
                    self.suffixes.push(suffix.into());
                } else if !is_free {
                    let ways = if ways.on_objects { ways } else { Ways::OPERAND };
                    self.types.extend(owner().map(|it| (it, ways)));
                    self.names.push((class.into(), Extent::Members));
                } else if !decl.head.parameters.iter().any(|it| names_it(&it.written)) {
                    let operands = unit.parameter_types(decl).into_iter();
                    self.types.extend(operands.map(|it| (it.entity.clone(), Ways::OPERAND)));
                }
            }
            self.names.extend(
                (gives_one && decl.name == "begin").then(|| (decl.name.clone(), Extent::Mentions)),
            );
            if takes_one && !ways.is_wrapper && !decl.has(Flag::Delete) {
                let mut others = unit.operands_beside(decl, converts_to_it);
                // Only an operand of its class finds a friend.
                self.converts_operand |= is_free
                    && !decl.has(Flag::Friend)
                    && others.iter().all(|it| it.decl.name == name);
                others.retain(|it| !(ways.on_objects && it.decl.name == name));
                self.types.extend(others.iter().map(|it| (it.decl.entity.clone(), Ways::OPERAND)));
            }
        } else if decl.kind == Kind::Macro
            || holds_one
            || gives_one && (ways.on_objects || is_assigned_to)
            || takes_one
        {
            self.names.push((decl.name.clone(), Extent::Mentions));
            if holds_one && decl.kind == Kind::Field {
                let mut constructors =
                    decl.outline.named_among(0..usize::MAX, Some(decl.container()), class);
                let is_aggregate = constructors.next().is_none()
                    && !decl.has(Flag::Private)
                    && !decl.has(Flag::Protected);
                if is_aggregate && ways.on_fields {
                    let ways = Ways { on_arguments: true, ..Ways::WRAPPER };
                    self.types.extend(owner().map(|it| (it, ways)));
                }
                // Braces, a binding and a defaulted operator each reach a field without its name.
                let is_open = is_aggregate || ways.on_objects;
                let extent = if is_open { Extent::Members } else { Extent::Namesakes };
                self.names.push((class.into(), extent));
            }
        }
        if !ways.is_wrapper {
            self.libraries.extend(holders(catalog, written, name));
        }
    }
}

pub fn literal_suffix(function: &Entity) -> Option<&str> {
    function.name.strip_prefix("operator\"\"").map(str::trim)
}

/// The templates outside the project that `written` gives the type to.
pub fn holders(catalog: &Catalog, written: &WrittenType, type_name: &str) -> Vec<String> {
    let parts = written.path().map_or(&[][..], |path| &path.parts);
    let is_type = |argument: &WrittenType| {
        argument.pointers == 0 && argument.path().is_some_and(|it| it.last() == type_name)
    };
    let holders = parts.iter().filter(|part| part.arguments.iter().flatten().any(is_type));
    holders.filter(|it| !catalog.knows(&it.name)).map(|it| it.name.to_string()).collect()
}
