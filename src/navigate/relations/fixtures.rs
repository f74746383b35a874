//! The tests for which a framework runs a function, as part of their fixture.

use std::rc::Rc;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::carriers::WORK_FOR_A_FILE;
use super::finder::Finder;
use super::incoming::{Use, Way};
use super::mentions::{by_nearness, may_hold};
use super::outgoing::{Reference, Target};
use super::position::Position;
use super::sight::{OutOfSight, Sight};
use super::subclasses::derived;
use super::sweep::FileUses;
use crate::navigate::{Entity, FileFilter};
use crate::project::RelativePath;
use crate::sema::{
    Access, Catalog, Class, Doubt, FileClassifier, Sought, Spelling, is_constructor,
};
use crate::syntax::facts::Kind;
use crate::syntax::heuristics::conventions::FIXTURE_METHODS;

/// Of more files that spell the names of the classes, the includes say which can mean the fixture.
const FEW_FILES: usize = 100;
/// In a search that is for nothing else. It comes to about a second.
const MOST_WORK: usize = 3 << 20;

impl Sought {
    /// Its class, if a test framework would run it around each test of that class.
    fn fixture(&self) -> Option<&Rc<Class>> {
        let is_run = FIXTURE_METHODS.contains(&&*self.decl.name)
            || is_constructor(&self.decl) && self.decl.head.required() == 0;
        if is_run { self.lineage.first() } else { None }
    }
}

impl Finder<'_> {
    pub fn tests_with(&mut self, subject: &Sought, filter: &FileFilter) -> Result<Vec<Use>> {
        let Some(fixture) = subject.fixture() else { return Ok(Vec::new()) };
        let (snapshot, own) = (self.catalog.snapshot, &fixture.decl.entity);
        let derived = derived(self.catalog, &fixture.decl, &mut self.coverage)?;
        let classes: Vec<&Entity> =
            derived.classes.iter().map(|it| &it.entity).chain([own]).collect();
        let aliases = derived.aliases.iter().map(|(name, file)| (name, *file));
        let names =
            Vec::from_iter(classes.iter().map(|it| (&it.name, it.outline.file.id)).chain(aliases));
        let mut by_name: HashMap<&str, usize> = HashMap::default();
        names.iter().for_each(|it| *by_name.entry(it.0).or_default() += 1);
        let spelling = |name: &str| self.catalog.or_note(may_hold(snapshot, name, ""));
        let by_name =
            Vec::from_iter(by_name.into_iter().map(|(name, count)| (name, count, spelling(name))));
        let mut files = HashSet::from_iter(by_name.iter().flat_map(|it| &it.2).copied());
        if files.len() > FEW_FILES
            && let Some(sight) = Sight::new(self.catalog)
        {
            let seeing = sight.seeing(&Vec::from_iter(names.iter().map(|it| it.1)));
            files.retain(|file| sight.has(&seeing, *file));
            let mut out_of_sight = OutOfSight::default();
            for (name, count, mut others) in by_name {
                others.retain(|it| !files.contains(it));
                out_of_sight.add(self.catalog, name, count, &others);
            }
            files.extend(out_of_sight.spelled(snapshot)?.into_iter().map(|it| it.0));
        }
        let files = Vec::from_iter(files);
        let mut paths = by_nearness(snapshot.paths_of(&files)?, own.path());
        paths.retain(|path| filter.accepts(path));
        let own_work = self.coverage.is_thorough().then_some(MOST_WORK);
        let search = |catalog: &Catalog, subjects: &[Sought], path: &_, _| {
            in_file(catalog, &subjects[0].decl, path, &classes)
        };
        let (swept, _) = self.search(std::slice::from_ref(subject), &paths, own_work, search)?;
        Ok(swept.into_iter().flat_map(|it| it.uses).collect())
    }
}

/// The last of `classes` is that of `run`, and the others derive from it.
fn in_file(
    catalog: &Catalog,
    run: &Entity,
    path: &RelativePath,
    classes: &[&Entity],
) -> Result<FileUses> {
    let mut found = FileUses { work: WORK_FOR_A_FILE, ..FileUses::default() };
    let is_test = |it: &Entity| it.glance(|kind, _, _| kind == Kind::Test);
    let file = catalog.snapshot.outline_at(path)?.filter(|it| it.entities().any(|it| is_test(&it)));
    let Some(file) = file.map_or(Ok(None), |it| catalog.snapshot.with_text(&it))? else {
        return Ok(found);
    };
    let classifier = FileClassifier::in_search_of(catalog, &file, &[]);
    found.work += WORK_FOR_A_FILE;
    for test in file.entities().filter(is_test) {
        let own = classifier.unit.fixture_of(&catalog.decl(&test));
        let Some(at) = own.and_then(|own| classes.iter().position(|it| it.key() == own.decl.key()))
        else {
            continue;
        };
        let (used, line) = (run.clone(), test.lines.start_line);
        let doubt = (at + 1 < classes.len()).then_some(Doubt::VirtualDispatch);
        found.uses.push(Use {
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
    found.lighten(&classifier);
    Ok(found)
}
