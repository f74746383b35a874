//! Joins the declarations and definitions of one thing.

use anyhow::Result;
use foldhash::HashMap;

use super::Fit;
use crate::navigate::resolve::{Catalog, Unit, have_same_head};
use crate::navigate::{Entity, View};
use crate::project::Origin;
use crate::syntax::facts::{Include, Kind, Storage, qualify, split_scope};
use crate::syntax::written::Head;

#[derive(Clone)]
pub struct Thing {
    /// Never empty. Those without a body come first.
    pub declarations: Vec<Entity>,
    pub(super) fit: Fit,
    /// Name lookup has been asked for its other declarations.
    is_completed: bool,
}

impl Thing {
    pub fn of(entity: Entity) -> Self {
        Self { declarations: vec![entity], fit: Fit::default(), is_completed: false }
    }

    /// Its definition, if it has one.
    pub fn main(&self) -> &Entity {
        self.declarations.iter().find(|it| !is_announcement(it)).unwrap_or(&self.declarations[0])
    }

    /// From the declaration, which spells every scope.
    pub fn name(&self) -> String {
        self.declarations[0].qualified_name()
    }

    pub fn origin(&self) -> Origin {
        let main = self.main();
        let floor = if main.kind == Kind::Test { Origin::Test } else { Origin::Project };
        self.declarations.iter().map(|it| it.path().origin()).min().unwrap_or(floor).max(floor)
    }

    fn definitions(&self) -> impl Iterator<Item = &Entity> {
        self.declarations.iter().filter(|it| !is_announcement(it))
    }

    /// Whatever aliases stand for, no function is declared twice in its class, or defined twice
    /// in a file.
    fn is_overloaded_by(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.declarations[0], &other.declarations[0]);
        let is_beside_ours = |it: &Entity| self.definitions().any(|own| own.path() == it.path());
        let are_defined =
            other.definitions().next().is_some() && other.definitions().all(is_beside_ours);
        // If spelling gave it more definitions than we have, one may be ours.
        let is_fair = other.definitions().count() <= self.definitions().count().max(1);
        (is_in_class(ours) && is_in_class(theirs) || are_defined)
            && is_fair
            && ours.kind.is_callable()
            && !have_same_head(&Head::of(ours), &Head::of(theirs))
    }

    /// A member in two copies of one header. Each has its nearer definitions, unless an include
    /// says otherwise.
    fn is_copied_by(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.declarations[0], &other.declarations[0]);
        let names_only_ours = |include: &Include| {
            let end = include.target.trim_start_matches(['.', '/']);
            ours.path().as_str().ends_with(end) && !theirs.path().as_str().ends_with(end)
        };
        is_in_class(ours)
            && is_in_class(theirs)
            && ours.container() == theirs.container()
            && ours.path() != theirs.path()
            && ours.path().name() == theirs.path().name()
            && [self, other].iter().all(|it| !is_announcement(it.main()))
            && !other.definitions().flat_map(|it| &it.outline.facts.includes).any(names_only_ours)
    }

    /// It is a type that the project only declares.
    pub(super) fn is_only_announced(&self) -> bool {
        self.main().kind.is_forward_declaration()
    }
}

/// It says that something exists, which is defined elsewhere.
fn is_announcement(entity: &Entity) -> bool {
    // The index calls `= default` and `= delete` declarations, but the language does not.
    let after_sign = entity.signature.rsplit_once('=').map(|it| it.1.trim_matches([' ', ';']));
    let is_defined =
        entity.kind.is_function_definition() || matches!(after_sign, Some("default" | "delete"));
    entity.kind.is_callable() && !is_defined
        || entity.has_storage(Storage::Extern)
        || entity.kind == Kind::Field && entity.has_storage(Storage::Static)
}

fn is_in_class(entity: &Entity) -> bool {
    matches!(
        entity.kind,
        Kind::Method | Kind::MethodDeclaration | Kind::Constructor | Kind::ConstructorDeclaration
    )
}

/// By spelling alone, which is quick enough for hundreds of matches.
pub(super) fn group(matches: Vec<(Fit, Entity)>) -> Vec<Thing> {
    let mut by_name: HashMap<String, Vec<(Fit, Entity)>> = HashMap::default();
    for (fit, entity) in matches {
        let name = qualify(split_scope(entity.container()).1, &entity.name).into_owned();
        by_name.entry(name).or_default().push((fit, entity));
    }
    by_name.into_values().flat_map(group_namesakes).collect()
}

fn group_namesakes(mut namesakes: Vec<(Fit, Entity)>) -> Vec<Thing> {
    namesakes.sort_by_cached_key(|(_, it)| {
        (
            it.kind.is_forward_declaration(),
            !is_announcement(it),
            it.path().origin(),
            it.path().clone(),
        )
    });
    // Only an announcement takes others in, so the rest need not be compared with each newcomer.
    let (mut things, mut open): (Vec<Thing>, Vec<(usize, Head)>) = Default::default();
    for (fit, entity) in namesakes {
        if entity.kind == Kind::Namespace || entity.kind.is_forward_declaration() {
            let is_known = |thing: &Thing| {
                let known = thing.main();
                known.container() == entity.container()
                    && known.kind <= Kind::EnumDeclaration
                    && (known.kind == Kind::Namespace) == (entity.kind == Kind::Namespace)
            };
            if things.iter().any(is_known) {
                continue;
            }
        }
        let (head, first) = (Head::of(&entity), |at: usize| &things[at].declarations[0]);
        let announced = open
            .iter()
            .filter(|(at, first_head)| announces((first(*at), first_head), (&entity, &head)))
            .max_by_key(|(at, _)| first(*at).path().shared_folders(entity.path()));
        if let Some(&(at, _)) = announced {
            things[at].declarations.push(entity);
        } else {
            open.extend(is_announcement(&entity).then_some((things.len(), head)));
            things.push(Thing { fit, ..Thing::of(entity) });
        }
    }
    things
}

fn announces((first, first_head): (&Entity, &Head), (other, head): (&Entity, &Head)) -> bool {
    let is_private = |it: &Entity, head: &Head| {
        it.is_internal
            || head.is_static
                && matches!(
                    it.kind,
                    Kind::Function | Kind::FunctionDeclaration | Kind::GlobalVariable
                )
    };
    // Under `using namespace`, a definition spells only the end of its scope.
    let is_same_scope = || {
        first.container().strip_suffix(other.container()).is_some_and(|start| {
            start.is_empty() || start.ends_with("::") && !is_announcement(other)
        })
    };
    !is_in_class(other)
        && is_same_scope()
        && (first.path() == other.path()
            || !is_private(first, first_head) && !is_private(other, head))
        && match first.kind.is_data() {
            true => other.kind.is_data(),
            false => other.kind.is_callable() && have_same_head(first_head, head),
        }
}

impl View<'_> {
    /// With the declarations that name lookup finds, which sees through aliases and `using`.
    pub fn completed(&self, things: Vec<Thing>) -> Result<Vec<Thing>> {
        Catalog::ask(self, |catalog| {
            let mut done: Vec<Thing> = Vec::new();
            for thing in &things {
                let mut declarations = thing.declarations.clone();
                let first = &declarations[0];
                if done.iter().flat_map(|it| &it.declarations).any(|it| it.is(first)) {
                    continue;
                } else if !thing.is_completed && (first.kind.is_callable() || first.kind.is_data())
                {
                    let symbol = catalog.symbol(first);
                    let is_settled = |other: &Entity| {
                        let holds = |it: &Thing| it.declarations.iter().any(|it| it.is(other));
                        let is_other =
                            |it: &Thing| thing.is_overloaded_by(it) || thing.is_copied_by(it);
                        holds(thing) || things.iter().any(|it| holds(it) && is_other(it))
                    };
                    let others = catalog
                        .may_have_more_declarations(&symbol, is_settled)
                        .then(|| Unit::of(catalog, &symbol).declarations_of(&symbol));
                    for other in others.into_iter().flatten() {
                        if !declarations.iter().any(|it| it.is(&other.entity)) {
                            declarations.push(other.entity.clone());
                        }
                    }
                    declarations.sort_by_key(|it| !is_announcement(it));
                }
                done.push(Thing { declarations, fit: thing.fit, is_completed: true });
            }
            Ok(done)
        })
    }
}
