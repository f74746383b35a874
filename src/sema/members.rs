//! Lookup in a class and its bases.

use std::rc::Rc;

use super::catalog::{Decl, is_method};
use super::fingerprint::Fingerprint;
use super::lookup::Query;
use super::remembered::Place;
use super::types::{Base, Class, Context, Found, Meaning, Naming, Scope, Type};
use super::unit::{Reach, TranslationUnit};
use crate::syntax::facts::{Declaration, Flag, Kind, Storage, Using, UsingKind, split_scope};
use crate::syntax::written::{Path, WrittenType};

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

    /// The classes of the operands that stand beside a parameter that `accepts` takes.
    pub fn operands_beside(
        &self,
        operator: &Decl,
        accepts: impl Fn(&WrittenType) -> bool,
    ) -> Vec<Rc<Class>> {
        if let Some(own) = self.owner(operator) {
            return vec![own];
        }
        let [left, right] = &operator.head.parameters[..] else { return Vec::new() };
        let context = self.context_in(operator);
        let pairs = [(left, right), (right, left)].into_iter().filter(|it| accepts(&it.0.written));
        pairs.filter_map(|it| self.type_of(&it.1.written, &context).class().cloned()).collect()
    }

    /// The classes and enums of the project that the function takes.
    pub fn parameter_types(&self, function: &Decl) -> Vec<Rc<Decl>> {
        let context = self.context_in(function);
        let types = function.head.parameters.iter().map(|it| self.type_of(&it.written, &context));
        types.filter(|it| it.pointers == 0).filter_map(|it| it.declaration().cloned()).collect()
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

    pub(super) fn bases(&self, class: &Class) -> Rc<[Type]> {
        self.recall(&self.remembered.bases, Fingerprint::of(()).class(class), || {
            let context = self.bound(&class.decl, class.outer.clone(), &class.arguments);
            self.expanded(&class.decl.head.bases, &context).into()
        })
    }

    /// The direct bases, as written, that the project does not define.
    pub fn outside_bases<'d>(
        &self,
        class: &'d Rc<Decl>,
    ) -> impl Iterator<Item = &'d str> + use<'d> {
        let context = Context::of(class, self.scope_of(class));
        let is_outside: Vec<bool> = class
            .head
            .bases
            .iter()
            .map(|it| self.type_of(it, &context).class().is_none())
            .collect();
        class.bases().zip(is_outside).filter(|it| it.1).map(|(written, _)| written)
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

    /// Those in the class's own braces.
    pub(super) fn own_members(&self, class: &Class, name: &str) -> Vec<Rc<Decl>> {
        let Some(file) = self.catalog.file(class.decl.file) else { return Vec::new() };
        let scope = class.decl.qualified_name();
        let own = file.named(Some(&scope), name).filter(|it| class.decl.lines.contains(it.lines));
        own.chain(self.catalog.listed_named(&class.decl, name)).collect()
    }

    /// Its own, and those that `using Base::Base;` inherits.
    pub(super) fn constructors(&self, class: &Rc<Class>) -> Vec<Found> {
        let own = self.own_members(class, &class.decl.name).into_iter();
        let own = own.filter(|decl| decl.kind.is_callable());
        let mut all: Vec<_> =
            own.map(|decl| Found { decl, scope: Scope::Class(class.clone()) }).collect();
        let inheriting: Vec<&Using> =
            self.member_usings(class).filter(|it| self.is_inheriting(it, class)).collect();
        let bases = if inheriting.is_empty() { Vec::new() } else { self.base_classes(class) };
        for base in &bases {
            if bases.len() == 1 || inheriting.iter().any(|it| it.name == base.decl.name) {
                all.extend(
                    self.allowance.step(|| Some(self.constructors(base))).unwrap_or_default(),
                );
            }
        }
        all
    }

    /// Those that the class declares, in their order.
    pub fn own_constructors(&self, class: &Rc<Decl>) -> Vec<Rc<Decl>> {
        let mut own = self.own_members(&self.class(class), &class.name);
        own.retain(|decl| decl.kind.is_callable());
        own
    }

    pub(super) fn inherits_constructors(&self, class: &Class) -> bool {
        self.member_usings(class).any(|it| self.is_inheriting(it, class))
    }

    /// `using Base::Base;`, where the first may be an alias of the second.
    fn is_inheriting(&self, using: &Using, class: &Class) -> bool {
        let path = Path::parse(&using.target);
        let is_base = |base: &WrittenType| base.path().is_some_and(|it| it.last() == using.name);
        matches!(&path.parts[..], [.., outer, last] if outer.name == last.name)
            || class.decl.head.bases.iter().any(is_base)
    }

    /// The using-declarations in the class's own braces.
    fn member_usings<'c>(&self, class: &'c Class) -> impl Iterator<Item = &'c Using> + use<'c> {
        let facts = &class.decl.outline.facts;
        facts.usings.iter().filter(move |it| {
            it.kind == UsingKind::Declaration
                && class.decl.lines.contains(it.lines)
                && facts.scopes[it.scope as usize].ends_with(&class.decl.name)
        })
    }

    /// What the class declares directly and `accepts` takes, in order.
    pub(super) fn members_where(
        &self,
        class: &Class,
        accepts: impl Fn(&Declaration) -> bool,
    ) -> Vec<Rc<Decl>> {
        let Some(file) = self.catalog.file(class.decl.file) else { return Vec::new() };
        let (facts, scope) = (&file.outline.facts, class.decl.qualified_name());
        let later = facts
            .declarations
            .indexes()
            .skip(class.decl.index + 1)
            .map(|at| (at, &facts.declarations[at]));
        let inside = later.take_while(|(_, it)| class.decl.lines.contains(it.lines));
        inside
            .filter(|(_, it)| accepts(it) && facts.scope_of(it) == scope)
            .map(|(at, _)| file.decl(at))
            .chain(self.catalog.listed_members(&class.decl).into_iter().filter(|it| accepts(it)))
            .filter(|it| !it.has(Flag::Property))
            .collect()
    }

    /// The fields that each object has, in order.
    pub(super) fn fields(&self, class: &Class) -> Vec<Rc<Decl>> {
        self.members_where(class, |it| it.kind == Kind::Field && !it.has_storage(Storage::Static))
    }

    /// An unqualified name in a template is not sought in the bases that depend on its parameters.
    pub(super) fn in_enclosing_class(&self, class: &Rc<Class>, query: Query) -> Option<Meaning> {
        let bases = &class.decl.head.bases;
        if query.name == class.decl.name || !bases.iter().any(|base| self.is_dependent(base, class))
        {
            return self.in_class(class, query);
        }
        let query = Query { reach: Reach::Included, ..query };
        let inherited = || {
            let context = Context::of(&class.decl, class.outer.clone());
            let others = bases.iter().filter(|base| !self.is_dependent(base, class));
            others
                .map(|base| self.in_class(self.type_of(base, &context).class()?, query))
                .fold(None, Meaning::merge)
        };
        self.allowance.step(|| self.declared_in(class, query).or_else(inherited))
    }

    pub(super) fn in_class(&self, class: &Rc<Class>, query: Query) -> Option<Meaning> {
        let query = Query { reach: Reach::Included, ..query };
        if query.name == class.decl.name {
            if query.arguments.is_none() {
                return Some(Meaning::Type(
                    Base::Class(class.clone()).into(),
                    Naming::Declaration(class.decl.clone()),
                ));
            }
            let decls = self.declared(
                Some(class.decl.container()),
                query.name,
                query.reach,
                Kind::is_class,
            );
            return self.choose(decls, &class.outer, query);
        }
        let (own, inherited) = (|| self.declared_in(class, query), || self.inherited(class, query));
        match Place::of(class) {
            place @ Place::Instance(..) => {
                self.allowance.step(|| self.recall_meaning(place, query, own).or_else(inherited))
            }
            place => self
                .recall_meaning(place, query, || self.allowance.step(|| own().or_else(inherited))),
        }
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
            decls.extend(self.enumerators_in(class, query));
        }
        let mut meaning = self.choose(decls, &scope, query);
        for using in self
            .member_usings(class)
            .filter(|it| it.name == query.name && !self.is_inheriting(it, class))
        {
            let path = Path::parse(&using.target);
            let brought = match self.synonym(&path, &Context::at(scope.clone()), query) {
                // The stored target has lost the arguments of a base that is a template.
                Meaning::Type(_, Naming::Unknown) => {
                    self.inherited(class, query).unwrap_or_else(Meaning::unknown)
                }
                brought => brought,
            };
            meaning = Meaning::merge(meaning, Some(brought));
        }
        meaning.or_else(|| is_declared.then(|| self.defined_elsewhere(&scope, query)))
    }

    /// Those that the class's unscoped enums put into it. The class may be one that the file does not include.
    fn enumerators_in(&self, class: &Class, query: Query) -> Vec<Rc<Decl>> {
        if query.is_type || !self.catalog.has(query.name, Kind::Enumerator) {
            return Vec::new();
        }
        let places = self.catalog.places(None, query.name);
        let files = places.filter(|it| it.1 == Some(Kind::Enumerator)).map(|it| it.0);
        let own = self
            .catalog
            .file(class.decl.file)
            .into_iter()
            .chain(self.catalog.lists_in(&class.decl));
        let is_own = |it: &Rc<Decl>| {
            it.kind == Kind::Enumerator
                && (it.file != class.decl.file || class.decl.lines.contains(it.lines))
                && split_scope(it.container()).0 == class.decl.qualified_name()
                && self.enum_of(it).is_some_and(|it| !it.head.is_scoped)
        };
        let holders = own.filter(|file| files.clone().any(|it| it == file.id));
        holders
            .flat_map(|file| file.named(None, query.name).filter(is_own).collect::<Vec<_>>())
            .collect()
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
