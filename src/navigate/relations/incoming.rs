//! The uses of anything, and level by level the uses of its users.

use std::rc::Rc;

use anyhow::Result;
use foldhash::HashSet;

use super::coverage::{Coverage, Purpose};
use super::finder::{Account, BATCH, Finder};
use super::outgoing::Reference;
use super::position::Position;
use super::through_macros::Leads;
use super::turns::beside;
use crate::navigate::{Entity, FileFilter, View};
use crate::sema::{
    Access, Catalog, Decl, Doubt, EnumSwitch, Sought, TranslationUnit, code_of, is_special,
};
use crate::syntax::body::Body;
use crate::syntax::facts::Kind;
use crate::syntax::text::words::has_word;

/// A `switch` that names neither an enum nor any of so many of its first values is not found.
const MOST_SWITCH_WORDS: usize = 200;

/// So many users whose use is unlikely lead on to the next level, in all.
const MOST_DOUBTFUL_LEADS: usize = 12;

#[derive(Clone, Copy)]
pub struct UseSearch {
    /// 1 for direct uses, 2 for their callers too, and so on.
    pub depth: u32,
    /// Keeps only the uses that lie in tests.
    pub tests_only: bool,
    /// Passes over the reads of a field or a variable.
    pub writes_only: bool,
    /// The direct uses are all that is asked for, and may take several seconds.
    pub is_thorough: bool,
}

impl UseSearch {
    pub fn to_depth(depth: u32) -> Self {
        Self { depth, tests_only: false, writes_only: false, is_thorough: false }
    }

    /// Unless a depth is given, tests are looked for far away.
    pub fn new(depth: Option<u32>, tests_only: bool) -> Self {
        let depth = depth.unwrap_or(if tests_only { 20 } else { 1 });
        Self { tests_only, is_thorough: depth == 1, ..Self::to_depth(depth) }
    }
}

/// How a place comes to use something.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    /// The name stands at its position.
    Spelled,
    /// As a constructor, an operator or a conversion is called, or as a framework does it.
    Unspelled,
    /// A macro that is called at its position expands to the name.
    Macro,
}

#[derive(Clone)]
pub struct Use {
    pub position: Position,
    /// The declaration that holds it. There is none around an `#if` or a macro call at namespace scope.
    pub user: Option<Entity>,
    /// The subject of the search at depth 1, and otherwise one of its users.
    pub used: Entity,
    pub reference: Reference,
    pub way: Way,
    /// The field or variable that takes the function's address.
    pub stored_in: Option<Entity>,
    /// The greatest along the way from the subject.
    pub doubt: Option<Doubt>,
    pub own_doubt: Option<Doubt>,
    /// The first user on the way from the subject whose use is only possible.
    pub doubtful_hop: Option<Entity>,
    pub depth: u32,
}

impl Use {
    pub fn is_possible(&self) -> bool {
        if self.depth == 1 { Doubt::concerns_name(self.doubt) } else { self.doubt.is_some() }
    }
}

#[derive(Default)]
pub struct Uses {
    /// Certain ones first, then by depth, path and line.
    pub uses: Vec<Use>,
    /// The other occurrences of the subject's name. Constructors and operators have none to count.
    pub account: Option<Account>,
    pub switches: Vec<EnumSwitch>,
    pub coverage: Coverage,
}

/// A declaration whose uses the next level is.
#[derive(Clone)]
pub(super) struct Lead {
    pub entity: Entity,
    doubt: Option<Doubt>,
    doubtful_hop: Option<Entity>,
    /// It holds a function, and only the calls through it matter.
    is_pointer: bool,
}

impl View<'_> {
    pub fn uses(&self, subject: &Entity, search: UseSearch) -> Result<Uses> {
        self.uses_in(&[subject], search, &FileFilter::All)
    }

    /// Only the uses in `files`, though the way to them may lead through any file. `subjects` have one name.
    pub fn uses_in(
        &self,
        subjects: &[&Entity],
        search: UseSearch,
        files: &FileFilter,
    ) -> Result<Uses> {
        Catalog::ask(self, |catalog| {
            let mut finder = Finder::new(catalog);
            if search.is_thorough {
                finder.coverage = Coverage::new(Purpose::Thorough);
            }
            let mut found = finder.levels(subjects, search, files, |_| false)?;
            if search.depth > 0 && !search.tests_only && !search.writes_only {
                for subject in subjects {
                    finder.add_type_uses(subject, files, &mut found)?;
                }
            }
            found.uses.retain(|it| {
                files.accepts(it.position.path())
                    && (!search.tests_only
                        || it.user.as_ref().is_some_and(|it| catalog.is_test(it)))
            });
            found.uses.sort_by_cached_key(|it| {
                (
                    // A virtual call is likelier to run the function than its address is.
                    (it.doubt.is_some(), it.doubt != Some(Doubt::VirtualDispatch), it.doubt),
                    it.depth,
                    it.position.path().clone(),
                    it.position.line,
                    it.position.column,
                )
            });
            Ok(Uses { coverage: finder.coverage, ..found })
        })
    }
}

/// The uses that spell a name, and the count of all its occurrences.
type Spelled = (Vec<Use>, Account);

impl Finder<'_> {
    /// It ends early after a level with a use that `is_goal` takes.
    pub fn levels(
        &mut self,
        subjects: &[&Entity],
        search: UseSearch,
        files: &FileFilter,
        is_goal: impl Fn(&Use) -> bool,
    ) -> Result<Uses> {
        rayon::spawn(Body::prepare);
        let (mut found, mut seen) = (Uses::default(), HashSet::default());
        let files_at = |depth| if depth == search.depth { files } else { &FileFilter::All };
        if search.depth > 0 {
            let sought = sought(self.catalog, subjects);
            seen.extend(sought.iter().flat_map(|it| &it.declarations).map(|it| it.key()));
            (found.uses, found.account) = self.direct(&sought, files_at(1), true)?;
            found.uses.retain(|it| !search.writes_only || it.reference.access == Access::Write);
            self.coverage.end_level();
        }
        let (mut level, mut doubtful_left) = (0..found.uses.len(), MOST_DOUBTFUL_LEADS);
        for depth in 2..=search.depth {
            if found.uses[level.clone()].iter().any(&is_goal) {
                break;
            }
            // Following every namesake would soon reach the whole project.
            let (likely, doubtful): (Vec<&Use>, Vec<&Use>) = found.uses[level.clone()]
                .iter()
                .partition(|it| it.own_doubt <= Some(Doubt::InMacro));
            let mut leads: Vec<Lead> =
                likely.into_iter().flat_map(|it| leads_from(self.catalog, it)).collect();
            let mut doubtful: Vec<Lead> =
                doubtful.into_iter().flat_map(|it| leads_from(self.catalog, it)).collect();
            if doubtful.len() <= doubtful_left {
                doubtful_left -= doubtful.len();
                leads.append(&mut doubtful);
            }
            self.coverage.unfollowed += doubtful.len();
            leads.sort_by_key(|lead| lead.doubt);
            for Lead { entity, doubt, doubtful_hop, is_pointer } in leads {
                if seen.contains(&self.catalog.decl(&entity).key())
                    || !self.coverage.admit_name(entity.path())
                {
                    continue;
                }
                let sought = sought(self.catalog, &[&entity]);
                seen.extend(sought[0].declarations.iter().map(|it| it.key()));
                let mut uses = self.direct(&sought, files_at(depth), false)?.0;
                uses.retain(|it| !is_pointer || it.reference.access == Access::Call);
                let doubtful_hop = &doubtful_hop;
                found.uses.extend(uses.into_iter().map(|it| Use {
                    doubt: it.doubt.max(doubt),
                    doubtful_hop: doubtful_hop.clone(),
                    depth,
                    ..it
                }));
            }
            self.coverage.end_level();
            level = level.end..found.uses.len();
        }
        Ok(found)
    }

    pub(super) fn direct(
        &mut self,
        subjects: &[Sought],
        files: &FileFilter,
        counts_all: bool,
    ) -> Result<(Vec<Use>, Option<Account>)> {
        let (mut uses, mut account) = (Vec::new(), None);
        if !is_special(&subjects[0].decl) {
            let (leads, spelled) = self.pasted_and_spelled(subjects, files, counts_all)?;
            (uses, account) = (spelled.0, Some(spelled.1));
            if let Some(leads) = leads {
                uses.extend(self.through_macros(subjects, &uses, leads, files)?);
            }
        }
        uses.extend(self.by_other_names(&subjects[0], files)?);
        if subjects[0].has_unspelled_calls() {
            uses.extend(self.unspelled(subjects, files)?);
        }
        for subject in subjects {
            uses.extend(self.tests_with(subject, files)?);
        }
        Ok((uses, account))
    }

    /// The macros that may paste the name together, unless it is no use to look, and the uses that spell it.
    fn pasted_and_spelled(
        &mut self,
        subjects: &[Sought],
        files: &FileFilter,
        counts_all: bool,
    ) -> Result<(Option<Leads>, Spelled)> {
        let first = &subjects[0];
        let declarations = [&first.decl].into_iter().chain(&first.declarations);
        let declarations = &Vec::from_iter(declarations.map(|it| it.entity.clone()));
        if matches!(first.decl.kind, Kind::Macro | Kind::Namespace) {
            return Ok((None, self.spelled(subjects, files, counts_all)?));
        } else if !self.coverage.is_thorough() {
            // The names of a search by levels share what this catalog knows of macros.
            let spelled = self.spelled(subjects, files, counts_all)?;
            return Ok((Some(self.leads_by_pasting(declarations)?), spelled));
        }
        let pasted = |own: &Catalog| {
            let mut aside = Finder::new(own);
            Ok((aside.leads_by_pasting(declarations)?, aside.coverage.gaps))
        };
        let ((leads, gaps), spelled) =
            beside(self.catalog, pasted, || self.spelled(subjects, files, counts_all))?;
        gaps.into_iter().for_each(|gap| self.coverage.note(gap));
        Ok((Some(leads), spelled))
    }

    /// The switches over an enum, or the constructions of a class on lines that do not name it.
    fn add_type_uses(
        &mut self,
        subject: &Entity,
        files: &FileFilter,
        found: &mut Uses,
    ) -> Result<()> {
        let decl = self.catalog.decl(subject);
        if subject.kind == Kind::Enum {
            found.switches.extend(self.switches(&decl, files)?);
        } else if subject.kind.is_class() && !self.coverage.is_cut() {
            let constructors = TranslationUnit::of(self.catalog, &decl).own_constructors(&decl);
            if constructors.is_empty() {
                return Ok(());
            }
            let sought =
                sought(self.catalog, &constructors.iter().map(|it| &it.entity).collect::<Vec<_>>());
            // What it lacks is no lack in the list of the name's uses.
            let mut aside = Finder::new(self.catalog);
            aside.coverage = Coverage::new(Purpose::Glance);
            let line = |it: &Use| (it.position.path().clone(), it.position.line);
            let listed: HashSet<_> = found.uses.iter().map(line).collect();
            let calls = aside.unspelled(&sought, files)?.into_iter();
            found.uses.extend(calls.filter(|it| it.doubt.is_none() && !listed.contains(&line(it))));
            if aside.coverage.is_cut() {
                self.coverage.note(super::Gap::Constructions);
            }
        }
        Ok(())
    }

    fn switches(&mut self, enumeration: &Decl, files: &FileFilter) -> Result<Vec<EnumSwitch>> {
        let values = TranslationUnit::of(self.catalog, enumeration).enumerators_of(enumeration);
        let mut words: Vec<&str> =
            values.iter().take(MOST_SWITCH_WORDS).map(|it| it.name.as_str()).collect();
        let mut paths = match enumeration.head.is_scoped {
            true => self.coverage.mentions(
                self.catalog.snapshot,
                &[&enumeration.name],
                enumeration.path(),
            )?,
            false => Vec::new(),
        };
        paths.extend(self.coverage.mentions_beside(
            self.catalog.snapshot,
            &words,
            "switch",
            enumeration.path(),
        )?);
        words.push(&enumeration.name);
        paths.retain(|path| files.accepts(path));
        paths.sort();
        paths.dedup();
        let mut switches = Vec::new();
        for batch in paths.chunks(BATCH) {
            crate::base::cancel::check()?;
            let outlines: Vec<_> = batch.iter().filter_map(|path| self.open(path)).collect();
            let may_have_one = |owner: &Entity| {
                let code = code_of(owner, owner.outline.text());
                has_word(code, "switch")
                    && words
                        .iter()
                        .any(|word| has_word(code, word) || has_word(&owner.signature, word))
            };
            let owners: Vec<Entity> =
                outlines.iter().flat_map(|it| it.entities()).filter(may_have_one).collect();
            self.prepare(&owners);
            for in_file in owners.chunk_by(|a, b| a.path() == b.path()) {
                let unit = TranslationUnit::of_file(self.catalog, &in_file[0].outline);
                switches.extend(
                    in_file.iter().flat_map(|owner| unit.switches_over(enumeration, owner)),
                );
            }
        }
        Ok(switches)
    }
}

pub(super) fn sought(catalog: &Catalog, overloads: &[&Entity]) -> Vec<Sought> {
    let decls: Vec<Rc<Decl>> = overloads.iter().map(|it| catalog.decl(it)).collect();
    let together: Rc<[Rc<Decl>]> =
        decls.iter().flat_map(|it| catalog.declarations_of(it)).collect();
    decls.into_iter().map(|decl| Sought::new(catalog, decl, together.clone())).collect()
}

pub(super) fn leads_from(catalog: &Catalog, found: &Use) -> Vec<Lead> {
    let lead = |entity: &Entity, beyond: Option<Doubt>, is_pointer| {
        let doubt = found.doubt.max(beyond);
        let doubtful_hop = found.doubtful_hop.clone().or_else(|| doubt.map(|_| entity.clone()));
        Lead { entity: entity.clone(), doubt, doubtful_hop, is_pointer }
    };
    let through_pointer =
        found.stored_in.iter().map(|it| lead(it, Some(Doubt::ThroughPointer), true));
    let mut leads: Vec<Lead> = through_pointer.collect();
    let Some(user) = &found.user else { return leads };
    match user.kind {
        Kind::Test => {}
        // A default member initialiser runs in each constructor.
        Kind::Field if user.code.is_some() && found.reference.access == Access::Call => {
            let field = catalog.decl(user);
            let unit = TranslationUnit::of(catalog, &field);
            if let Some(class) = unit.owner(&field) {
                let constructors = unit.own_constructors(&class.decl);
                leads.extend(constructors.iter().map(|it| lead(it, None, false)));
                leads.extend(
                    constructors
                        .is_empty()
                        .then(|| lead(&class.decl, Some(Doubt::AddressTaken), false)),
                );
            }
        }
        Kind::Field => {}
        // The calls of a macro that names a function are among its uses already.
        Kind::Macro if found.used.kind.is_callable() || found.used.kind.is_data() => {}
        // A macro may be redefined, and a table only holds a function.
        Kind::Macro => leads.push(lead(user, Some(Doubt::InMacro), false)),
        kind if kind.is_data() => leads.push(lead(user, Some(Doubt::AddressTaken), false)),
        kind if kind.is_callable() => leads.push(lead(user, None, false)),
        _ => {}
    }
    leads
}
