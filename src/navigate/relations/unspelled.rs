//! Finds the calls that do not spell their function's name, in the code that has to do with its class.

use std::rc::Rc;

use anyhow::Result;
use foldhash::HashSet;

use super::carriers::{Carriers, Ways};
use super::coverage::Gap;
use super::finder::{BATCH, Finder, closest, use_of};
use super::incoming::{Use, Way};
use super::mentions::holding;
use super::outgoing::{Reference, Target};
use super::position::Position;
use super::subclasses::derived;
use crate::navigate::structure::dependencies::includers_of;
use crate::navigate::{Entity, FileFilter};
use crate::project::RelativePath;
use crate::sema::{
    Access, Class, Doubt, FileClassifier, Judgement, Occurrence, Referent, Sought, Spelling,
    TranslationUnit, code_of, is_constructor, is_copy_or_move, is_destructor, is_for_other_files,
    is_special, rewritten_as,
};
use crate::syntax::facts::{Flag, Kind};
use crate::syntax::heuristics::conventions::FIXTURE_METHODS;

/// With more files that only have a carrier, those that do not include the declaration are left out.
const FEW_FILES: usize = 100;
const MOST_INCLUDERS: usize = 1000;

impl Sought {
    /// A range-for calls `begin` and `end`.
    pub(super) fn has_unspelled_calls(&self) -> bool {
        is_special(&self.decl)
            || !self.lineage.is_empty()
                && self.decl.kind.is_callable()
                && matches!(&*self.decl.name, "begin" | "end")
    }

    /// Its class, if a test framework would run it around each test of that class.
    fn fixture(&self) -> Option<&Rc<Class>> {
        let is_run = FIXTURE_METHODS.contains(&&*self.decl.name)
            || is_constructor(&self.decl) && self.decl.head.required() == 0;
        if is_run { self.lineage.first() } else { None }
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
        let first = &subjects[0];
        let (mut carriers, mut paths) = self.files_with_calls(subjects)?;
        paths.retain(|path| files.accepts(path));
        let mut uses = Vec::new();
        for batch in paths.chunks(BATCH) {
            crate::base::cancel::check()?;
            let outlines: Vec<_> = batch.iter().filter_map(|path| self.open(path)).collect();
            let may_call = |owner: &Entity| {
                let code = code_of(owner, owner.outline.text());
                let is_near = first
                    .literal_suffix()
                    .map_or_else(|| carriers.are_in(owner, code), |suffix| code.contains(suffix));
                // `Dye indigo(blue);` may be a variable.
                let may_have_values = owner.kind == Kind::FunctionDeclaration
                    || owner.text_of(&owner.parts.parameters).contains('=');
                let builds_something = owner.is_definition()
                    && !owner.kind.is_alias()
                    && owner.kind != Kind::Namespace;
                is_near && (owner.code.is_some() || may_have_values || builds_something)
            };
            let owners: Vec<Vec<Entity>> =
                outlines.iter().map(|it| it.entities().filter(may_call).collect()).collect();
            self.prepare(&owners.concat());
            for body in
                owners.iter().flatten().filter_map(|it| self.catalog.body(&self.catalog.decl(it)))
            {
                let class = carriers.types.first().cloned().unwrap_or_default();
                body.locals
                    .iter()
                    .for_each(|local| self.note_holders(&local.written, &class, &mut carriers));
            }
            for (outline, owners) in outlines.iter().zip(&owners) {
                let classifier = FileClassifier::new(self.catalog, outline);
                for call in owners
                    .iter()
                    .flat_map(|owner| classifier.implicit_calls(owner))
                    .filter(|it| first.is_named_by(it))
                {
                    // Without the declaration in sight, an unknown operand cannot call it.
                    let may_reach = |it: &Sought| {
                        !call.verdict.referent.candidates().is_empty()
                            || it.declarations.iter().any(|it| classifier.unit.includes(it))
                    };
                    if let Some((Judgement::Use(doubt), subject)) =
                        closest(subjects, &call, &classifier)
                        && may_reach(subject)
                    {
                        uses.push(Use {
                            way: Way::Unspelled,
                            ..use_of(subject, call, doubt, &classifier)
                        });
                    }
                }
            }
        }
        self.note_gaps(subjects, carriers);
        Ok(uses)
    }

    /// Those that name the class come first.
    fn files_with_calls(&mut self, subjects: &[Sought]) -> Result<(Carriers, Vec<RelativePath>)> {
        let (first, snapshot) = (&subjects[0], self.catalog.snapshot);
        if let Some(suffix) = first.literal_suffix() {
            // The word filter knows no numbers.
            return Ok((
                Carriers::default(),
                holding(snapshot, snapshot.paths_where(|_| true)?, |text| text.contains(suffix)),
            ));
        }
        let parameters = subjects
            .iter()
            .flat_map(|it| &it.decl.head.parameters)
            .filter_map(|it| Some(it.written.path()?.last()));
        let (types, home): (Vec<&str>, _) = match first.lineage.first() {
            Some(class) => (vec![&class.decl.name], &class.decl),
            None => (
                parameters.filter(|name| self.catalog.knows(name)).collect(),
                &first.declarations[0],
            ),
        };
        if types.is_empty() {
            self.coverage.note(Gap::NoClass);
        }
        let converts =
            |it: &Sought| is_constructor(&it.decl) && !it.declarations[0].head.is_explicit;
        let ways = Ways {
            on_objects: subjects.iter().any(|it| {
                !is_constructor(&it.decl) || is_copy_or_move(&it.decl) && !it.decl.has(Flag::Delete)
            }),
            on_arguments: subjects.iter().any(|it| converts(it) && !is_copy_or_move(&it.decl)),
        };
        let carriers = self.carriers(&types, ways, home)?;
        let mut paths = self.coverage.mentions(snapshot, &types, home.path())?;
        let words: Vec<&str> =
            carriers.types.iter().chain(&carriers.others).map(String::as_str).collect();
        let known: HashSet<RelativePath> = paths.iter().cloned().collect();
        let mut more = self.coverage.mentions(snapshot, &words, home.path())?;
        more.retain(|path| !known.contains(path));
        // Carriers may have common names, but a call needs the declaration in sight.
        if more.len() > FEW_FILES
            && let Some(includers) =
                includers_of(self.catalog, home.outline.file.id, MOST_INCLUDERS)?
        {
            more.retain(|path| includers.contains(path));
        }
        paths.append(&mut more);
        if !is_for_other_files(home) {
            paths.retain(|path| path == home.path());
        }
        Ok((carriers, paths))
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

    /// The tests for which a framework runs the subject, as part of their fixture.
    pub fn tests_with(&mut self, subject: &Sought) -> Result<Vec<Use>> {
        let Some(fixture) = subject.fixture() else { return Ok(Vec::new()) };
        let subclasses = derived(self.catalog, &fixture.decl, &mut self.coverage)?.classes;
        let classes: Vec<_> = subclasses
            .iter()
            .map(|it| self.catalog.decl(&it.entity))
            .chain([fixture.decl.clone()])
            .collect();
        let names: Vec<&str> = classes.iter().map(|it| it.name.as_str()).collect();
        let mut uses = Vec::new();
        for path in self.coverage.mentions(self.catalog.snapshot, &names, fixture.decl.path())? {
            let Some(file) = self.open(&path) else { continue };
            let unit = TranslationUnit::of_file(self.catalog, &file);
            for test in file.entities().filter(|it| it.kind == Kind::Test) {
                let own = unit.fixture_of(&self.catalog.decl(&test));
                let Some(own) = own.filter(|own| classes.iter().any(|it| it.is(&own.decl))) else {
                    continue;
                };
                let (used, line) = (subject.decl.entity.clone(), test.lines.start_line);
                let doubt = (!own.decl.is(&fixture.decl)).then_some(Doubt::VirtualDispatch);
                uses.push(Use {
                    position: Position::new(&file, line, 1),
                    reference: Reference {
                        access: Access::Call,
                        spelling: Spelling::Plain,
                        text: used.name.clone(),
                        line,
                        target: Target::Resolved(used.clone()),
                    },
                    user: Some(test),
                    used,
                    way: Way::Unspelled,
                    stored_in: None,
                    doubt,
                    own_doubt: doubt,
                    doubtful_hop: None,
                    depth: 1,
                });
            }
        }
        Ok(uses)
    }
}
