//! The instantiations of a template that the project spells out. They tell what a dependent name in it means.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use super::catalog::{Catalog, Decl};
use super::evaluate::Resolver;
use super::file::FileClassifier;
use super::fingerprint::Fingerprint;
use super::referent::Referent;
use super::types::{Found, Scope, Type};
use super::unit::TranslationUnit;
use crate::base::memo::Memo;
use crate::snapshot::Outline;
use crate::store::FileId;
use crate::syntax::body::{Id, Site};
use crate::syntax::facts::Kind;
use crate::syntax::text::buckets::{Case, required_words};
use crate::syntax::text::words::places_of;

/// If more files name a template, only its own is read.
const MOST_FILES: usize = 24;
const MOST_INSTANCES: usize = 32;
/// A template that only other templates instantiate is followed through so many.
const MOST_LEVELS: usize = 2;
/// If more functions have its name, each file's calls are resolved once for them all.
const FEW_NAMESAKES: usize = 4;

#[derive(Clone)]
pub struct Instance {
    /// The file that instantiates it, which sees both the template and its arguments.
    pub file: Arc<Outline>,
    /// The class with its arguments, or the scope of the function.
    pub scope: Scope,
    /// Those of a function.
    pub arguments: Vec<Type>,
}

#[derive(Clone, Default)]
pub struct Instances {
    pub all: Vec<Instance>,
    /// There may be others.
    pub is_open: bool,
}

/// What the places of one name in a file call.
#[derive(Default)]
pub(super) struct Callees {
    /// Each with the offset of its call.
    pub resolved: Vec<(usize, Rc<Decl>)>,
    pub has_unknown: bool,
}

#[derive(Default)]
pub struct InstanceMemos {
    callees: Memo<(FileId, String), Rc<Callees>>,
    known: Memo<((FileId, usize), usize), Rc<Instances>>,
    /// How many searches for instances are under way.
    level: Cell<usize>,
}

impl Instance {
    fn types(&self) -> impl Iterator<Item = &Type> {
        self.scope.class().into_iter().flat_map(|class| &class.arguments).chain(&self.arguments)
    }

    /// Whether it would give the same answers, even if some of the types are unknown.
    fn is_like(&self, other: &Instance) -> bool {
        let fingerprint =
            |it: &Instance| Fingerprint::of(()).scope(&it.scope).types(&it.arguments).finish();
        self.types().zip(other.types()).all(|(a, b)| a.is_same(b) == Some(true))
            || self.file.file.id == other.file.file.id
                && fingerprint(self).is_some_and(|it| Some(it) == fingerprint(other))
    }
}

impl Instances {
    pub fn unknown() -> Self {
        Self { all: Vec::new(), is_open: true }
    }

    pub fn add(&mut self, more: Instances) {
        self.is_open |= more.is_open;
        for next in more.all {
            if self.all.len() == MOST_INSTANCES {
                self.is_open = true;
            } else if !self.all.iter().any(|known| known.is_like(&next)) {
                self.all.push(next);
            }
        }
    }
}

impl Catalog<'_> {
    fn instances_of(&self, template: &Rc<Decl>) -> Rc<Instances> {
        let level = self.instances.level.get();
        if level == MOST_LEVELS {
            return Rc::new(Instances::unknown());
        }
        self.instances.known.get(&(template.key(), level), || {
            self.instances.level.set(level + 1);
            let found = self.search_instances(template);
            self.instances.level.set(level);
            Rc::new(found)
        })
    }

    fn search_instances(&self, template: &Rc<Decl>) -> Instances {
        let holders = self.or_note(self.snapshot.files_with_words(&required_words(
            &template.name,
            true,
            Case::Exact,
        )));
        let holders =
            holders.filter(|it| it.len() <= MOST_FILES && !super::implicit::is_special(template));
        let mut instances = Instances { all: Vec::new(), is_open: holders.is_none() };
        let files = holders.unwrap_or_else(|| vec![template.file]).into_iter();
        let mut outlines: Vec<_> = files
            .filter_map(|id| self.or_note(self.snapshot.with_text(&self.file(id)?.outline)))
            .collect();
        // The ids of files depend on the history of the index.
        outlines.sort_by(|a, b| a.file.path.cmp(&b.file.path));
        let name = &template.name;
        let is_overloaded =
            template.kind.is_callable() && self.count_of(name, Kind::is_callable) > FEW_NAMESAKES;
        for outline in outlines {
            if instances.is_open && instances.all.len() == MOST_INSTANCES {
                break;
            }
            let places = || Vec::from_iter(places_of(outline.text(), name));
            let classifier = || FileClassifier::in_search_of(self, &outline, &[]);
            let offsets = if is_overloaded {
                let read = || Rc::new(classifier().callees_at(&places(), name));
                let callees =
                    self.instances.callees.get_owned((outline.file.id, name.clone()), read);
                instances.is_open |= callees.has_unknown;
                let own = callees.resolved.iter().filter(|it| self.is_same_symbol(&it.1, template));
                own.map(|(offset, _)| *offset).collect()
            } else {
                places()
            };
            if !offsets.is_empty() {
                instances.add(classifier().instances_at(&offsets, template));
            }
        }
        instances
    }
}

impl Resolver<'_> {
    /// The function template that the body is of, or else the nearest class template around it.
    fn template(&self) -> Option<Rc<Decl>> {
        if !self.unit.own_parameters(self.owner, &self.context.scope).is_empty() {
            return self.owner.kind.is_callable().then(|| self.unit.catalog.decl(self.owner));
        }
        let class = self.context.scope.class().filter(|it| !it.decl.head.template.is_empty())?;
        Some(class.decl.clone())
    }

    /// Asks once for each instance of the template that the body belongs to, and says whether there may be more.
    fn in_each_instance<T>(&self, question: impl Fn(&Resolver) -> T) -> Option<(Vec<T>, bool)> {
        let instances = self.unit.catalog.instances_of(&self.template()?);
        let ask = |instance: &Instance| {
            let unit = TranslationUnit::of_file(self.unit.catalog, &instance.file);
            let context = unit.instantiated(self.owner, &instance.scope, &instance.arguments);
            question(&Resolver::in_context(&unit, self.owner, self.body, context))
        };
        Some((instances.all.iter().map(ask).collect(), instances.is_open))
    }

    /// What a site that depends on a template parameter means in the instances in sight, if any tells.
    pub(super) fn in_instances(
        &self,
        question: impl Fn(&Resolver) -> Referent,
    ) -> Option<Referent> {
        let (answers, mut is_open) = self.in_each_instance(question)?;
        let mut found: Vec<Found> = Vec::new();
        for answer in answers {
            match answer {
                Referent::Resolved(one) if found.iter().any(|it| it.decl.is(&one.decl)) => {}
                Referent::Resolved(one) => found.push(one),
                Referent::Library => {}
                _ => is_open = true,
            }
        }
        (!found.is_empty()).then_some(Referent::Each { found, is_open })
    }

    /// The instances of the function template that the site calls, if it calls that one.
    pub(super) fn instances_called(&self, site: &Site, template: &Rc<Decl>) -> Instances {
        let own = self.instance_called(site.expression, template);
        if !own.all.iter().flat_map(Instance::types).any(Type::is_unknown) {
            return own;
        }
        let Some((each, is_open)) =
            self.in_each_instance(|it| it.instance_called(site.expression, template))
        else {
            return own;
        };
        let mut all = Instances { all: Vec::new(), is_open };
        each.into_iter().for_each(|more| all.add(more));
        all
    }

    fn instance_called(&self, call: Id, template: &Rc<Decl>) -> Instances {
        let is_it = |it: &Found| self.unit.catalog.is_same_symbol(&it.decl, template);
        match (self.callee(call), self.arguments_of(call)) {
            (Referent::Resolved(found), Some(arguments)) if is_it(&found) => {
                let mut context = self.unit.deduced(&found, &arguments);
                let own = self.unit.own_parameters(&found.decl, &found.scope).iter();
                let arguments = own.map(|it| {
                    it.name
                        .as_deref()
                        .and_then(|name| context.binding(name).cloned())
                        .unwrap_or_default()
                });
                let instance = Instance {
                    file: self.unit.outline.clone(),
                    scope: found.scope.clone(),
                    arguments: arguments.collect(),
                };
                Instances { all: vec![instance], is_open: false }
            }
            (Referent::Resolved(_) | Referent::Library, _) => Instances::default(),
            _ => Instances::unknown(),
        }
    }
}
