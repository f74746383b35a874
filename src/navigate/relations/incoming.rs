//! Who calls a function, and who reads or writes a field or a variable.

use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use foldhash::HashSet;
use rayon::prelude::*;

use super::bodies::{body_of, code_of};
use super::hierarchy::derived;
use super::mentions::Coverage;
use super::outgoing::{Access, Reference, Target, among, first_line};
use crate::navigate::{Entity, FileFilter, Outline, View};
use crate::project::RelativePath;
use crate::sema::{
    Catalog, Decl, Doubt, Memo, Resolver, SiteUse, Sought, Spelling, TranslationUnit,
};
use crate::syntax::body::{Body, Site, lines_with_use};
use crate::syntax::facts::{Kind, Lines};

/// Files whose bodies are parsed in parallel before they are resolved.
const BATCH: usize = 64;

#[derive(Clone, Copy)]
pub struct UseSearch {
    /// 1 for direct uses, 2 for their callers too, and so on.
    pub depth: u32,
    /// Keeps only the uses that lie in tests.
    pub tests_only: bool,
    /// Passes over the reads of a field or a variable.
    pub writes_only: bool,
}

impl UseSearch {
    pub fn to_depth(depth: u32) -> Self {
        Self { depth, tests_only: false, writes_only: false }
    }

    /// Unless a depth is given, tests are looked for far away.
    pub fn new(depth: Option<u32>, tests_only: bool) -> Self {
        Self { tests_only, ..Self::to_depth(depth.unwrap_or(if tests_only { 20 } else { 1 })) }
    }
}

pub struct Use {
    pub user: Entity,
    /// The subject of the search at depth 1, and otherwise one of its users.
    pub used: Entity,
    pub reference: Reference,
    /// The greatest along the way from the subject.
    pub doubt: Option<Doubt>,
    pub depth: u32,
}

pub struct Uses {
    /// Certain ones first, then by depth, path and line.
    pub uses: Vec<Use>,
    pub coverage: Coverage,
}

impl View<'_> {
    pub fn uses(&self, subject: &Entity, search: UseSearch) -> Result<Uses> {
        self.uses_in(&[subject], search, &FileFilter::All)
    }

    /// Only the uses in `files`, though the way to them may lead through any file.
    pub fn uses_in(
        &self,
        subjects: &[&Entity],
        search: UseSearch,
        files: &FileFilter,
    ) -> Result<Uses> {
        rayon::spawn(Body::prepare);
        Catalog::ask(self, |catalog| {
            let mut finder =
                Finder { catalog, coverage: Coverage::default(), texts: Memo::default() };
            let (mut uses, mut seen) = (Vec::new(), HashSet::default());
            let mut level = Vec::from_iter(subjects.iter().map(|&it| (it.clone(), None)));
            let mut asked_together: Rc<[Rc<Decl>]> =
                subjects.iter().flat_map(|it| catalog.declarations_of(&catalog.decl(it))).collect();
            for depth in 1..=search.depth {
                let first = uses.len();
                let searched = if depth == search.depth { files } else { &FileFilter::All };
                for (entity, doubt) in level {
                    let decl = catalog.decl(&entity);
                    if seen.contains(&decl.key()) || !finder.coverage.admit_name(entity.path()) {
                        continue;
                    }
                    let subject = Sought::new(catalog, decl, asked_together.clone());
                    seen.extend(subject.declarations.iter().map(|it| it.key()));
                    let found = finder.uses(&subject, searched)?.into_iter().filter(|it| {
                        !search.writes_only || depth > 1 || it.reference.access == Access::Write
                    });
                    uses.extend(found.map(|it| Use { doubt: it.doubt.max(doubt), depth, ..it }));
                }
                finder.coverage.end_level();
                asked_together = Rc::default();
                // Following every namesake would soon reach the whole project.
                let onward = uses[first..].iter().filter(|it| {
                    it.doubt <= Some(Doubt::InMacro)
                        && !matches!(it.user.kind, Kind::Test | Kind::Field)
                });
                let further = |it: &Use| it.doubt.max(doubt_beyond(&it.user));
                level = onward.map(|it| (it.user.clone(), further(it))).collect();
                level.sort_by_key(|(_, doubt)| *doubt);
            }
            uses.retain(|it| files.accepts(it.user.path()));
            uses.retain(|it| !search.tests_only || it.user.kind == Kind::Test);
            uses.sort_by_cached_key(|it| {
                (it.doubt, it.depth, it.user.path().clone(), it.reference.line)
            });
            Ok(Uses { uses, coverage: finder.coverage })
        })
    }
}

/// The doubt that passes to the users of `user`: a table only holds a function, and a macro may be redefined.
fn doubt_beyond(user: &Entity) -> Option<Doubt> {
    match user.kind {
        Kind::Macro => Some(Doubt::InMacro),
        kind if kind.is_data() => Some(Doubt::AddressTaken),
        _ => None,
    }
}

fn use_at(subject: &Sought, site: &Site, user: &Entity, resolver: &Resolver) -> Option<Use> {
    let SiteUse { doubt, candidates } = subject.judge(site, resolver)?;
    let used = subject.decl.entity.clone();
    let target = match &candidates[..] {
        [] if doubt.is_none() => Target::Resolved(used.clone()),
        [] => Target::Ambiguous { candidates: vec![used.clone()], is_cut: false },
        [only] if doubt < Some(Doubt::Overloaded) => {
            Target::Resolved(if subject.is(only) { used.clone() } else { only.decl.entity.clone() })
        }
        several => among(several),
    };
    let mut reference = Reference::at(site, user, resolver, target);
    if used.kind.is_data() && reference.access == Access::Call {
        reference.access = Access::Read;
    }
    Some(Use { user: user.clone(), used, reference, doubt, depth: 1 })
}

struct Finder<'a> {
    catalog: &'a Catalog<'a>,
    coverage: Coverage,
    texts: Memo<RelativePath, Option<Arc<Outline>>>,
}

/// A declaration whose code may use the subject.
type User = (Entity, Arc<Body>);

impl Finder<'_> {
    /// With its text, if the budget allows.
    fn open(&mut self, path: &RelativePath) -> Option<Arc<Outline>> {
        let read = || self.catalog.or_note(self.catalog.snapshot.outline_with_text(path));
        self.coverage.admit(path).then(|| self.texts.get(path, read))?
    }

    fn uses(&mut self, subject: &Sought, files: &FileFilter) -> Result<Vec<Use>> {
        let mut paths = self.coverage.mentions(
            self.catalog.snapshot,
            &subject.words(),
            false,
            subject.decl.path(),
        )?;
        paths.retain(|path| files.accepts(path));
        self.coverage.misses_implicit_uses |= subject.has_implicit_uses();
        let mut uses = self.tests_with(subject)?;
        for batch in paths.chunks(BATCH) {
            crate::base::cancel::check()?;
            let mut files = Vec::new();
            for path in batch {
                let Some(outline) = self.open(path) else { continue };
                let may_use = |it: &Entity| {
                    it.code.is_some() && subject.may_be_in(it, code_of(it, outline.text()))
                };
                let users: Vec<Entity> = outline.entities().filter(may_use).collect();
                users.iter().for_each(|it| self.coverage.charge(it, code_of(it, outline.text())));
                files.push((outline, users));
            }
            let users = files.iter().flat_map(|(_, users)| users);
            let codes: Vec<_> = users.map(|it| (it, code_of(it, it.outline.text()))).collect();
            let bodies: Vec<_> =
                codes.into_par_iter().map(|(user, code)| body_of(user, code)).collect();
            let mut bodies = bodies.into_iter();
            for (outline, users) in files {
                let users: Vec<User> = users.into_iter().zip(&mut bodies).collect();
                uses.extend(self.resolve(subject, &users)?);
                self.note_other_mentions(subject, &outline, &users);
            }
        }
        Ok(uses)
    }

    /// `users` are of one file.
    fn resolve(&self, subject: &Sought, users: &[User]) -> Result<Vec<Use>> {
        let (mut unit, mut uses) = (None, Vec::new());
        for (user, body) in users {
            crate::base::cancel::check()?;
            let mut sites = body.sites.iter().filter(|site| subject.may_be_at(site)).peekable();
            if sites.peek().is_some() {
                let owner = self.catalog.decl(user);
                let unit = unit.get_or_insert_with(|| TranslationUnit::of(self.catalog, &owner));
                let resolver = Resolver::new(unit, &owner, body);
                uses.extend(sites.filter_map(|site| use_at(subject, site, user, &resolver)));
            }
        }
        Ok(uses)
    }

    /// Whatever the parser missed, or lies outside any code, must not pass for "no caller".
    fn note_other_mentions(&mut self, subject: &Sought, outline: &Arc<Outline>, users: &[User]) {
        let name = &subject.decl.name;
        if !subject.decl.kind.is_callable() || subject.has_implicit_uses() {
            return;
        }
        let (mut lines, mut ranges) = (HashSet::default(), Vec::new());
        for (user, body) in users {
            let sites = body.sites.iter().filter(|site| site.name == *name);
            lines.extend(sites.map(|site| first_line(user) + site.line));
            ranges
                .extend(body.locals.iter().any(|local| local.name == *name).then_some(user.lines));
        }
        for it in outline.entities().filter(|it| it.name == *name || it.kind == Kind::Test) {
            ranges.push(Lines::new(
                it.lines.start_line,
                if it.code.is_some() || it.kind == Kind::Test {
                    first_line(&it)
                } else {
                    it.lines.end_line
                },
            ));
        }
        let is_unexplained = |line| {
            !lines.contains(&line)
                && !ranges.iter().any(|range| range.contains(Lines::new(line, line)))
        };
        let others = lines_with_use(outline.text(), name, is_unexplained);
        self.coverage
            .other_mentions
            .extend(others.into_iter().map(|line| (outline.file.path.clone(), line)));
    }

    /// The tests for which a framework runs the subject, as part of their fixture.
    fn tests_with(&mut self, subject: &Sought) -> Result<Vec<Use>> {
        let Some(fixture) = subject.fixture() else { return Ok(Vec::new()) };
        let view = self.catalog.snapshot;
        let subclasses = derived(self.catalog, &fixture.decl, &mut self.coverage)?;
        let classes: Vec<_> = subclasses
            .iter()
            .map(|it| self.catalog.decl(&it.entity))
            .chain([fixture.decl.clone()])
            .collect();
        let (names, mut uses) =
            (classes.iter().map(|it| it.name.as_str()).collect::<Vec<_>>(), Vec::new());
        for path in self.coverage.mentions(view, &names, false, fixture.decl.path())? {
            let (outline, mut unit) = (self.open(&path), None);
            for test in outline
                .iter()
                .flat_map(|outline| outline.entities())
                .filter(|it| it.kind == Kind::Test)
            {
                let decl = self.catalog.decl(&test);
                let own = unit
                    .get_or_insert_with(|| TranslationUnit::of(self.catalog, &decl))
                    .fixture_of(&decl);
                let Some(own) = own.filter(|own| classes.iter().any(|it| it.is(&own.decl))) else {
                    continue;
                };
                let used = subject.decl.entity.clone();
                let reference = Reference {
                    access: Access::Call,
                    spelling: Spelling::Plain,
                    text: used.name.clone(),
                    line: test.lines.start_line,
                    target: Target::Resolved(used.clone()),
                };
                let doubt = (!own.decl.is(&fixture.decl)).then_some(Doubt::VirtualDispatch);
                uses.push(Use { user: test, used, reference, doubt, depth: 1 });
            }
        }
        Ok(uses)
    }
}
