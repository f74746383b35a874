//! Lookup in a class and its bases.

use std::rc::Rc;

use super::catalog::{Decl, is_method};
use super::lookup::Query;
use super::types::{Base, Class, Context, Found, Meaning, Scope, Type};
use super::unit::{Reach, TranslationUnit};
use crate::syntax::facts::{Flag, Kind, UsingKind};
use crate::syntax::written::Path;

/// Bounds a hierarchy that recursive templates make endless.
const MOST_ANCESTORS: usize = 200;

impl TranslationUnit<'_> {
    /// `decl` is the definition of a class.
    pub fn class(&self, decl: &Rc<Decl>) -> Rc<Class> {
        Class::new(decl.clone(), self.scope_of(decl), Vec::new())
    }

    /// The class of which `decl` is a member.
    pub fn owner(&self, decl: &Decl) -> Option<Rc<Class>> {
        self.scope_of(decl).class().cloned()
    }

    /// The class in whose braces a friend function is defined.
    pub(super) fn befriender(&self, function: &Decl) -> Option<Rc<Class>> {
        if !function.has(Flag::Friend) {
            return None;
        }
        let file = self.catalog.file(function.file)?;
        let all = &file.outline.facts.declarations;
        let holds = |&at: &usize| all[at].kind.is_class() && all[at].lines.contains(function.lines);
        Some(self.class(&file.decl((0..function.index).rfind(holds)?)))
    }

    pub fn fixture_of(&self, test: &Decl) -> Option<Rc<Class>> {
        let context = Context::at(self.scope_of(test));
        test.head.bases.iter().find_map(|name| self.type_of(name, &context).class().cloned())
    }

    /// One for each base as written.
    pub(super) fn bases(&self, class: &Class) -> Rc<[Type]> {
        let compute = || {
            let context = self.bound(&class.decl, class.outer.clone(), &class.arguments);
            class.decl.head.bases.iter().map(|base| self.type_of(base, &context)).collect()
        };
        let is_instance = |scope: Scope| scope.class().is_some_and(|it| !it.arguments.is_empty());
        if !class.arguments.is_empty() || class.outer.outwards().any(is_instance) {
            return compute();
        }
        self.bases.get(&class.decl.key(), compute)
    }

    /// The direct bases, as written, that the project does not define.
    pub fn outside_bases<'d>(
        &self,
        class: &'d Rc<Decl>,
    ) -> impl Iterator<Item = &'d str> + use<'d> {
        let types = self.bases(&self.class(class));
        class
            .bases()
            .enumerate()
            .filter(move |(at, _)| types[*at].class().is_none())
            .map(|(_, written)| written)
    }

    /// The direct bases that the project defines.
    pub fn base_classes(&self, class: &Class) -> Vec<Rc<Class>> {
        self.bases(class).iter().filter_map(Type::class).cloned().collect()
    }

    /// The class, then its bases, nearest first, each with its distance.
    pub fn ancestry(&self, class: &Rc<Class>) -> Vec<(usize, Rc<Class>)> {
        let (mut found, mut next) = (vec![(0, class.clone())], 0);
        while found.len() < MOST_ANCESTORS
            && let Some((distance, class)) = found.get(next).cloned()
        {
            for base in self.base_classes(&class) {
                if !found.iter().any(|(_, known)| known.decl.is(&base.decl)) {
                    found.push((distance + 1, base));
                }
            }
            next += 1;
        }
        found
    }

    pub(super) fn template_argument(&self, class: &Class, name: &str) -> Option<Type> {
        class
            .decl
            .head
            .template
            .iter()
            .find(|parameter| parameter.name.as_deref() == Some(name))?;
        let context = self.bound(&class.decl, class.outer.clone(), &class.arguments);
        Some(context.bindings.into_iter().rfind(|(bound, _)| *bound == name)?.1)
    }

    /// Those in the class's own braces.
    pub(super) fn own_members(&self, class: &Class, name: &str) -> Vec<Rc<Decl>> {
        let Some(file) = self.catalog.file(class.decl.file) else { return Vec::new() };
        let scope = class.decl.qualified_name();
        file.named(Some(&scope), name).filter(|it| class.decl.lines.contains(it.lines)).collect()
    }

    pub(super) fn constructors(&self, class: &Rc<Class>) -> Vec<Found> {
        let own = self.own_members(class, &class.decl.name).into_iter();
        let own = own.filter(|decl| decl.kind.is_callable());
        own.map(|decl| Found { decl, scope: Scope::Class(class.clone()) }).collect()
    }

    pub(super) fn in_class(&self, class: &Rc<Class>, query: Query) -> Option<Meaning> {
        let query = Query { reach: Reach::Included, ..query };
        if query.name == class.decl.name {
            if query.arguments.is_none() {
                return Some(Meaning::Type(Base::Class(class.clone()).into()));
            }
            let decls = self.declared(
                Some(class.decl.container()),
                query.name,
                query.reach,
                Kind::is_class,
            );
            return self.choose(decls, &class.outer, query);
        }
        self.step(|| self.declared_in(class, query).or_else(|| self.inherited(class, query)))
    }

    fn declared_in(&self, class: &Rc<Class>, query: Query) -> Option<Meaning> {
        let scope = Scope::Class(class.clone());
        let mut decls = self.own_members(class, query.name);
        let is_declared = decls.iter().any(|decl| decl.kind.is_forward_declaration());
        decls.retain(|decl| query.accepts(decl.kind));
        if decls.is_empty() {
            // A nested class defined out of line, or a member of a specialisation or from a macro.
            let mut names = vec![class.name.clone()];
            if is_declared {
                names.extend([class.decl.qualified_name(), class.decl.name.clone()]);
                names.dedup();
            }
            if class.decl.head.is_specialisation {
                names.clear();
            }
            for name in &names {
                decls.extend(
                    self.declared(Some(name), query.name, query.reach, |kind| query.accepts(kind)),
                );
            }
            decls.extend(self.enumerators(&class.name, query));
        }
        let mut meaning = self.choose(decls, &scope, query);
        let usings = class.decl.outline.facts.usings.iter();
        for using in usings.filter(|it| it.kind == UsingKind::Declaration && it.name == query.name)
        {
            let own_scope = &class.decl.outline.facts.scopes[using.scope as usize];
            if class.decl.lines.contains(using.lines) && *own_scope == class.decl.qualified_name() {
                let brought =
                    self.synonym(&Path::parse(&using.target), &Context::at(scope.clone()), query);
                meaning = Meaning::merge(meaning, Some(brought));
            }
        }
        meaning.or_else(|| is_declared.then(|| self.defined_elsewhere(&scope, query)))
    }

    fn inherited(&self, class: &Class, query: Query) -> Option<Meaning> {
        let each = self.base_classes(class).into_iter().map(|base| self.in_class(&base, query));
        each.fold(None, Meaning::merge)
    }

    /// `method`, then its namesakes in the specialisations of its class.
    pub(super) fn with_rivals(&self, method: Found) -> Vec<Found> {
        let (own, scope) = (&method.decl, &method.scope);
        let rivals =
            self.declared(Some(own.container()), &own.name, Reach::Included, is_method).into_iter();
        let rivals = rivals.filter(|it| {
            scope
                .class()
                .is_some_and(|class| it.file != own.file || !class.decl.lines.contains(it.lines))
        });
        [method.clone()]
            .into_iter()
            .chain(rivals.map(|decl| Found { decl, scope: scope.clone() }))
            .collect()
    }

    /// The functions of that name, with those of its bases.
    pub(super) fn methods(&self, class: &Rc<Class>, name: &str) -> Vec<Found> {
        match self.in_class(class, Query::value(name)) {
            Some(Meaning::Values { found, .. }) => found,
            _ => Vec::new(),
        }
    }

    /// Up to `most` methods or fields of any class, those in sight first, and whether there are more.
    pub fn members_named(
        &self,
        name: &str,
        are_methods: bool,
        most: usize,
        fits: impl Fn(&Decl) -> bool,
    ) -> (Vec<Rc<Decl>>, bool) {
        let is_member = |kind| if are_methods { is_method(kind) } else { kind == Kind::Field };
        let mut found = self.declared(None, name, Reach::Included, is_member);
        found.retain(|it| fits(it));
        let mut is_cut = false;
        if found.is_empty() {
            let places = self.catalog.places(None, name);
            is_cut = places.filter(|(_, kind)| kind.is_some_and(is_member)).count() > 4 * most;
            found = self.catalog.declared(None, name, 4 * most, |_, kind| is_member(kind));
            found.retain(|it| fits(it));
        }
        is_cut |= found.len() > most;
        found.truncate(most);
        (found, is_cut)
    }

    /// Its bases that are not classes of the project, at any distance.
    pub(super) fn foreign_bases(&self, class: &Rc<Class>) -> Vec<Type> {
        let bases = self.ancestry(class).into_iter().flat_map(|(_, it)| self.bases(&it).to_vec());
        bases.filter(|base| base.class().is_none()).collect()
    }
}
