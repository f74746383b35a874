//! From a name as written to what it stands for, through namespaces, `using` and aliases.

use std::rc::Rc;

use super::catalog::Decl;
use super::fingerprint::Fingerprint;
use super::library;
use super::remembered::Place;
use super::types::{Base, Context, LocalType, Meaning, Naming, Scope, Type};
use super::unit::{Reach, TranslationUnit};
use crate::syntax::body::LocalName;
use crate::syntax::facts::{Kind, UsingKind, qualify, split_scope};
use crate::syntax::written::{Core, Path, WrittenType};

/// A namespace that this many files open is taken to be in sight, which spares looking at thousands.
const COMMON_NAMESPACE: usize = 500;

/// One part of a name to look up.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub name: &'a str,
    pub arguments: Option<&'a [Type]>,
    /// Functions and data are passed over.
    pub is_type: bool,
    pub reach: Reach,
}

impl<'a> Query<'a> {
    pub fn value(name: &'a str) -> Self {
        Self { name, arguments: None, is_type: false, reach: Reach::Included }
    }

    pub fn accepts(self, kind: Kind) -> bool {
        match kind {
            Kind::Enum => true,
            Kind::Constructor | Kind::ConstructorDeclaration | Kind::Test => false,
            _ => kind.is_class() || kind.is_alias() || !self.is_type && is_value(kind),
        }
    }
}

pub fn is_value(kind: Kind) -> bool {
    kind.is_callable() || kind.is_data()
}

impl TranslationUnit<'_> {
    pub(super) fn type_of(&self, written: &WrittenType, context: &Context) -> Type {
        let named = match &written.core {
            Core::Named(path) => match self.meaning(path, context, true) {
                Meaning::Type(named, _) => named,
                _ => Type::default(),
            },
            Core::Primitive(primitive) => (*primitive).into(),
            Core::Function => {
                Base::Function(self.expanded(&written.signature, context).into()).into()
            }
            Core::TypeOf(expression) => self.type_of_expression(expression, context),
            Core::Value(value) => Base::Value(*value).into(),
            Core::Auto | Core::Unknown => Type::default(),
        };
        let is_array = written.pointers == written.bounds
            && (named.is_array || named.pointers == 0 && written.bounds > 0);
        let named = named.within(written.is_const).with_pointers(written.pointers);
        Type {
            is_array,
            is_temporary: false,
            reference: written.reference.or(named.reference),
            ..named
        }
    }

    pub(super) fn types_of(
        &self,
        written: Option<&[WrittenType]>,
        context: &Context,
    ) -> Option<Vec<Type>> {
        Some(self.expanded(written?, context))
    }

    pub(super) fn meaning(&self, path: &Path, context: &Context, is_type: bool) -> Meaning {
        let walk = || {
            let mut meaning = path.is_global.then(|| Meaning::Namespace("".into()));
            for (index, part) in path.parts.iter().enumerate() {
                let arguments = self.types_of(part.arguments.as_deref(), context);
                let query = Query {
                    name: &part.name,
                    arguments: arguments.as_deref(),
                    is_type: is_type || index + 1 < path.parts.len(),
                    reach: if context.locals.is_some() { Reach::Nameable } else { Reach::Included },
                };
                meaning = Some(match meaning {
                    None => self.unqualified(query, context),
                    Some(outer) => {
                        let inner = self.qualified(&outer, query)?;
                        let is_missing = index == 1
                            && path.parts[0].name != "std"
                            && path.parts[0].arguments.is_none()
                            && matches!(&inner, Meaning::Type(it, _) if it.library().is_some_and(|it| it.name == query.name));
                        is_missing
                            .then(|| self.in_macro_namespace(query, context))
                            .flatten()
                            .unwrap_or(inner)
                    }
                });
            }
            meaning
        };
        self.allowance.step(walk).unwrap_or_else(Meaning::unknown)
    }

    /// A namespace that an unknown macro opens is not indexed, so `outer::name` may be a plain name in sight.
    fn in_macro_namespace(&self, query: Query, context: &Context) -> Option<Meaning> {
        let mut namespaces = context
            .scope
            .outwards()
            .filter(|it| it.name().is_empty() || self.dialect().macros.looks_like_macro(it.name()));
        match namespaces.find_map(|it| self.in_namespace(it.name(), query))? {
            Meaning::Values { found, .. } => Some(Meaning::Values { found, is_doubtful: true }),
            Meaning::Type(named, naming) => {
                let naming = match naming {
                    Naming::Declaration(decl) => Naming::OneOf([decl].into()),
                    other => other,
                };
                Some(Meaning::Type(Base::Class(named.class()?.doubtful()).into(), naming))
            }
            Meaning::Namespace(_) => None,
        }
    }

    fn qualified(&self, outer: &Meaning, query: Query) -> Option<Meaning> {
        match outer {
            Meaning::Namespace(name) => {
                let anywhere =
                    || self.in_namespace(name, Query { reach: Reach::Anywhere, ..query });
                Some(
                    self.in_namespace(name, query)
                        .or_else(|| {
                            if name.is_empty() {
                                self.macro_alias(
                                    query,
                                    &Context::at(Scope::Namespace(name.clone())),
                                )
                            } else {
                                None
                            }
                        })
                        .or_else(anywhere)
                        .unwrap_or_else(|| library_name(query)),
                )
            }
            Meaning::Type(outer, _) => match &outer.base {
                Base::Class(class) => Some(match self.in_class(class, query)? {
                    Meaning::Type(ref inner, ref naming)
                        if class.is_doubtful
                            && let Base::Class(nested) = &inner.base =>
                    {
                        Meaning::Type(
                            Type { base: Base::Class(nested.doubtful()), ..inner.clone() },
                            naming.clone(),
                        )
                    }
                    meaning => meaning,
                }),
                Base::Enum(decl) => {
                    let name = decl.qualified_name();
                    let scope = Scope::Namespace(decl.container().into());
                    let mut values = self.catalog.listed_named(decl, query.name);
                    values.extend(self.catalog.file(decl.file)?.named(Some(&name), query.name));
                    self.choose(values, &scope, query)
                }
                Base::Library(outer) => {
                    Some(Meaning::Type(outer.nested(query.name, query.arguments), Naming::NotFound))
                }
                _ => None,
            },
            Meaning::Values { .. } => None,
        }
    }

    pub(super) fn unqualified(&self, query: Query, context: &Context) -> Meaning {
        let outwards = |query: Query| self.outwards_from(&context.scope, query);
        let bound = || context.bindings.iter().rfind(|(name, _)| *name == query.name);
        let directed = || {
            let directives = context.locals_in_reach().filter_map(|(_, local)| match local {
                LocalName::Directive(path) => {
                    Some(self.meaning(path, &Context::at(context.scope.clone()), true))
                }
                _ => None,
            });
            let each = directives.map(|target| match target {
                Meaning::Namespace(name) => self.in_namespace(&name, query),
                // `using enum`
                ref named @ Meaning::Type(Type { base: Base::Enum(_), .. }, _) => {
                    self.qualified(named, query)
                }
                _ => None,
            });
            each.fold(None, Meaning::merge)
        };
        (query.name == "std")
            .then(|| library_name(query))
            .or_else(|| self.local_name(query, context))
            .or_else(|| Some(Meaning::Type(bound()?.1.clone(), Naming::Local)))
            .or_else(|| self.in_class(context.fixture.as_ref()?, query))
            .or_else(|| match outwards(query) {
                // A member hides what a directive brings.
                Some(Meaning::Values { found, is_doubtful })
                    if found[0].scope.class().is_some() =>
                {
                    Some(Meaning::Values { found, is_doubtful })
                }
                found => Meaning::merge(found, directed()),
            })
            .or_else(|| self.macro_alias(query, context))
            .or_else(|| {
                if self.is_from_std(query.name, context) {
                    return None;
                }
                outwards(Query { reach: Reach::Anywhere, ..query })
            })
            .unwrap_or_else(|| library_name(query))
    }

    /// In the innermost of `scope` and those around it that has the name.
    fn outwards_from(&self, scope: &Scope, query: Query) -> Option<Meaning> {
        let look = || {
            scope.outwards().find_map(|scope| match &scope {
                Scope::Class(_) if query.reach == Reach::Anywhere => None,
                Scope::Class(class) => self
                    .template_argument(class, query.name)
                    .map(|argument| Meaning::Type(argument, Naming::Local))
                    .or_else(|| self.in_enclosing_class(class, query)),
                Scope::Namespace(name) => self.in_namespace(name, query),
            })
        };
        let mut question = Fingerprint::of_name(query);
        question.optional_types(query.arguments);
        self.recall(&self.remembered.unqualified, question.scope(scope), look)
    }

    /// A common standard name under `using namespace std`, which a header elsewhere cannot be.
    fn is_from_std(&self, name: &str, context: &Context) -> bool {
        let has_directive = |scope: Scope| {
            self.usings(scope.name())
                .iter()
                .any(|using| using.target.trim_start_matches(':') == "std")
        };
        library::is_known(name) && context.scope.outwards().any(has_directive)
    }

    fn local_name(&self, query: Query, context: &Context) -> Option<Meaning> {
        let mut each = context.locals_in_reach().rev().filter_map(|(index, local)| {
            let earlier =
                || Context { locals: context.locals.map(|all| &all[..index]), ..context.clone() };
            match local {
                LocalName::Type(name, written) if name == query.name => {
                    Some(Meaning::Type(self.type_of(written, &earlier()), Naming::Local))
                }
                LocalName::Class { name, bases, members } if name == query.name => {
                    let type_of = |written| self.type_of(written, &earlier());
                    let members = members
                        .iter()
                        .map(|(name, written)| (name.clone(), type_of(written)))
                        .collect();
                    let class = LocalType { bases: bases.iter().map(type_of).collect(), members };
                    Some(Meaning::Type(Base::Local(class.into()).into(), Naming::Local))
                }
                LocalName::Synonym(name, path) if name == query.name => {
                    Some(self.synonym(path, &earlier(), query))
                }
                LocalName::Bases(bases) if context.token.is_some() => bases
                    .iter()
                    .find_map(|base| self.in_class(self.type_of(base, &earlier()).class()?, query)),
                _ => None,
            }
        });
        let innermost = each.next()?;
        // Blocks, or the arms of an `#if`, may each give a type's name a meaning of their own.
        Some(match (innermost, each.next()) {
            (Meaning::Type(inner, naming), Some(Meaning::Type(other, _))) => {
                Meaning::Type(inner.or_else(other), naming)
            }
            (innermost, _) => innermost,
        })
    }

    /// What `using path;` brings, with the query's template arguments.
    pub(super) fn synonym(&self, path: &Path, context: &Context, query: Query) -> Meaning {
        let outer = match &path.parts[..] {
            [_] if path.is_global => Meaning::Namespace("".into()),
            [] | [_] => return self.meaning(path, context, query.is_type),
            [parts @ .., _] => self.meaning(
                &Path { is_global: path.is_global, parts: parts.to_vec() },
                context,
                true,
            ),
        };
        let query = Query { name: path.last(), reach: Reach::Included, ..query };
        self.allowance.step(|| self.qualified(&outer, query)).unwrap_or_else(Meaning::unknown)
    }

    /// `#define RS RenderingServer`
    fn macro_alias(&self, query: Query, context: &Context) -> Option<Meaning> {
        let definitions = self.macros(query.name);
        let definition = definitions.iter().find(|it| !it.head.is_open)?;
        Some(match &definition.head.written.core {
            Core::Named(path) if path.last() == query.name && !path.is_qualified() => None?,
            Core::Named(path) if definition.head.written.pointers == 0 => {
                self.meaning(path, context, query.is_type)
            }
            _ => Meaning::Type(self.type_of(&definition.head.written, context), Naming::Unknown),
        })
    }

    pub(super) fn macros(&self, name: &str) -> Rc<[Rc<Decl>]> {
        self.macros_within(name, Reach::Nameable)
    }

    pub(super) fn macros_within(&self, name: &str, reach: Reach) -> Rc<[Rc<Decl>]> {
        // Every word is asked about, and one may have a hundred thousand declarations.
        let look = || match self.catalog.has(name, Kind::Macro) {
            true => self.declared(None, name, reach, |kind| kind == Kind::Macro).into(),
            false => Rc::default(),
        };
        self.recall(&self.remembered.macros, &Fingerprint::of((name, reach)), look)
    }

    pub(super) fn in_namespace(&self, namespace: &str, query: Query) -> Option<Meaning> {
        let look = || self.with_directives_of(namespace, query);
        self.recall_meaning(Place::Namespace(namespace), query, look)
    }

    fn with_directives_of(&self, namespace: &str, query: Query) -> Option<Meaning> {
        let mut meaning = self.directly_in(namespace, query);
        let (mut reached, mut next) = (self.directives(namespace).to_vec(), 0);
        while matches!(meaning, None | Some(Meaning::Values { .. }))
            && let Some(other) = reached.get(next).cloned()
        {
            let further = self.directives(&other);
            let further: Vec<_> =
                further.iter().filter(|it| !reached.contains(it)).cloned().collect();
            reached.extend(further);
            meaning = Meaning::merge(
                meaning,
                (*other != *namespace).then(|| self.directly_in(&other, query)).flatten(),
            );
            next += 1;
        }
        let mut all = [namespace].into_iter().chain(reached.iter().map(|it| &**it));
        meaning.or_else(|| all.find_map(|namespace| self.implied(namespace, query)))
    }

    /// The namespaces whose names `namespace` takes in.
    fn directives(&self, namespace: &str) -> Rc<[Rc<str>]> {
        self.remembered.directives.get(namespace, || {
            let mut found: Vec<Rc<str>> = Vec::new();
            let context = Context::at(Scope::Namespace(namespace.into()));
            for using in self.usings(namespace).iter() {
                // Each is looked up with the help of those before it.
                self.remembered.directives.set(namespace.into(), found.as_slice().into());
                let target = match using.kind {
                    UsingKind::Directive | UsingKind::InlineNamespace => {
                        self.remembered.while_listing(|| {
                            self.meaning(&Path::parse(&using.target), &context, true)
                        })
                    }
                    _ => continue,
                };
                let target: Rc<str> = match target {
                    Meaning::Namespace(name) => name,
                    Meaning::Type(Type { base: Base::Enum(decl), .. }, _) => {
                        decl.qualified_name().into()
                    }
                    _ => continue,
                };
                if !found.contains(&target) {
                    found.push(target);
                }
            }
            found.into()
        })
    }

    fn directly_in(&self, namespace: &str, query: Query) -> Option<Meaning> {
        // A project's own `uint32_t` is for compilers that lack it.
        if namespace.is_empty()
            && let Some(built_in) = library::global(query.name)
        {
            return Some(Meaning::Type(built_in, Naming::NotFound));
        }
        let places = self.catalog.places(Some(namespace), query.name);
        let is_near = |file| query.reach == Reach::Anywhere || self.sees(file);
        let has = |test: &dyn Fn(Option<Kind>) -> bool| {
            places.clone().any(|(file, kind)| test(kind) && is_near(file))
        };
        let scope = || Scope::Namespace(namespace.into());
        let mut openers =
            places.clone().filter(|(_, kind)| *kind == Some(Kind::Namespace)).enumerate();
        if openers.any(|(count, (file, _))| count == COMMON_NAMESPACE || is_near(file)) {
            return Some(Meaning::Namespace(qualify(namespace, query.name).into()));
        }
        let mut decls =
            self.declared(Some(namespace), query.name, query.reach, |kind| query.accepts(kind));
        decls.extend(self.enumerators(namespace, query));
        let mut meaning = self.choose(decls, &scope(), query);
        let (usings, mut targets) = (self.usings(namespace), Vec::new());
        for using in usings.iter().filter(|using| using.name == query.name) {
            // `using a::b;` inside `a` itself adds nothing.
            let is_circular =
                using.target.trim_start_matches(':') == qualify(namespace, query.name);
            if !is_circular
                && !targets.contains(&&using.target)
                && !matches!(meaning, Some(Meaning::Namespace(_)))
            {
                targets.push(&using.target);
                let brought =
                    self.synonym(&Path::parse(&using.target), &Context::at(scope()), query);
                meaning = match (meaning, brought) {
                    (Some(Meaning::Type(own, naming)), Meaning::Type(brought, _)) => {
                        Some(Meaning::Type(own.or_else(brought), naming))
                    }
                    (meaning, brought) => Meaning::merge(meaning, Some(brought)),
                };
            }
        }
        let is_declared = || has(&|kind| kind.is_some_and(Kind::is_forward_declaration));
        meaning.or_else(|| is_declared().then(|| self.defined_elsewhere(&scope(), query)))
    }

    /// A name that is only seen as a scope: the `a` of `namespace a::b`, or a class that a macro declares.
    fn implied(&self, namespace: &str, query: Query) -> Option<Meaning> {
        if !query.is_type {
            return None;
        }
        let mut places = self.catalog.places(Some(namespace), query.name);
        let is_near = |(file, _)| query.reach == Reach::Anywhere || self.sees(file);
        let is_scope = |(_, kind): (_, Option<Kind>)| kind.is_none_or(|it| it == Kind::Namespace);
        (places.clone().all(is_scope) && places.any(is_near))
            .then(|| Meaning::Namespace(qualify(namespace, query.name).into()))
    }

    /// Finds the definition of a class that the file only declares.
    pub(super) fn defined_elsewhere(&self, scope: &Scope, query: Query) -> Meaning {
        let query = Query { is_type: true, reach: Reach::Anywhere, ..query };
        let decls =
            self.declared(Some(scope.name()), query.name, query.reach, |kind| query.accepts(kind));
        match self.choose(decls, scope, query) {
            Some(defined @ Meaning::Type(_, Naming::Declaration(_))) => defined,
            _ => {
                let declared = self.declared(
                    Some(scope.name()),
                    query.name,
                    Reach::Included,
                    Kind::is_forward_declaration,
                );
                Meaning::Type(
                    Type::default(),
                    declared.into_iter().next().map_or(Naming::Unknown, Naming::Declaration),
                )
            }
        }
    }

    /// Those that an unscoped enum puts into `scope`.
    fn enumerators(&self, scope: &str, query: Query) -> Vec<Rc<Decl>> {
        if query.is_type || !self.catalog.has(query.name, Kind::Enumerator) {
            return Vec::new();
        }
        let mut found =
            self.declared(None, query.name, query.reach, |kind| kind == Kind::Enumerator);
        found.retain(|it| {
            split_scope(it.container()).0 == scope
                && self.enum_of(it).is_some_and(|it| !it.head.is_scoped)
        });
        found
    }

    pub(super) fn enum_of(&self, enumerator: &Decl) -> Option<Rc<Decl>> {
        let (scope, name) = split_scope(enumerator.container());
        let file = self.catalog.file(enumerator.file)?;
        let own = file
            .named(Some(scope), name)
            .find(|it| it.kind == Kind::Enum && it.lines.contains(enumerator.lines));
        let fills =
            |it: &Rc<Decl>| self.catalog.lists_in(it).iter().any(|list| list.id == enumerator.file);
        own.or_else(|| {
            self.catalog
                .declared(Some(scope), name, usize::MAX, |_, kind| kind == Kind::Enum)
                .into_iter()
                .find(fills)
        })
    }
}

fn library_name(query: Query) -> Meaning {
    Meaning::Type(
        library::named(query.name, query.arguments.unwrap_or_default().to_vec()),
        Naming::NotFound,
    )
}
