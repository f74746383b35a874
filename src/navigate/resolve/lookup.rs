//! From a name as written to what it stands for, through namespaces, `using` and aliases.

use std::rc::Rc;

use super::catalog::Symbol;
use super::library;
use super::types::{Base, Class, Context, Found, Meaning, Scope, Type};
use super::unit::{Reach, Unit};
use crate::syntax::body::LocalName;
use crate::syntax::facts::{Kind, UsingKind, qualify, split_scope};
use crate::syntax::is_in_capitals;
use crate::syntax::written::{Core, Path, WrittenType};

const MOST_SPECIALISATIONS: usize = 100;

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
            _ => kind.is_class() || is_alias(kind) || !self.is_type && is_value(kind),
        }
    }
}

fn is_value(kind: Kind) -> bool {
    kind.is_callable() || kind.is_data()
}

pub fn is_alias(kind: Kind) -> bool {
    matches!(kind, Kind::TypeAlias | Kind::TypeAliasTemplate | Kind::TypedefDeclaration)
}

fn names_itself(alias: &Symbol) -> bool {
    alias.head.written.path().is_some_and(|path| !path.is_qualified() && path.last() == alias.name)
}

pub fn is_forward(kind: Kind) -> bool {
    (Kind::ClassDeclaration..=Kind::EnumDeclaration).contains(&kind)
}

impl Unit<'_> {
    pub(super) fn type_of(&self, written: &WrittenType, context: &Context) -> Type {
        let named = match &written.core {
            Core::Named(path) => match self.meaning(path, context, true) {
                Meaning::Type(named) => named,
                _ => Type::default(),
            },
            Core::Primitive(primitive) => (*primitive).into(),
            Core::Function => Base::Function.into(),
            Core::Auto | Core::Unknown => Type::default(),
        };
        let named = named.within(written.is_const);
        Type {
            pointers: named.pointers.saturating_add(written.pointers),
            is_temporary: false,
            ..named
        }
    }

    pub(super) fn types_of(
        &self,
        written: Option<&[WrittenType]>,
        context: &Context,
    ) -> Option<Vec<Type>> {
        Some(written?.iter().map(|argument| self.type_of(argument, context)).collect())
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
                            && matches!(&inner, Meaning::Type(it) if it.library().is_some_and(|it| it.name == query.name));
                        is_missing
                            .then(|| self.in_macro_namespace(query, context))
                            .flatten()
                            .unwrap_or(inner)
                    }
                });
            }
            meaning
        };
        self.step(walk).unwrap_or_else(Meaning::unknown)
    }

    /// A namespace that a macro opens is not indexed, so `outer::name` may be a plain name in sight.
    fn in_macro_namespace(&self, query: Query, context: &Context) -> Option<Meaning> {
        let mut namespaces =
            context.scope.outwards().filter(|it| it.name().is_empty() || is_in_capitals(it.name()));
        match namespaces.find_map(|it| self.in_namespace(it.name(), query))? {
            Meaning::Values { found, .. } => Some(Meaning::Values { found, is_doubtful: true }),
            Meaning::Type(named) => {
                Some(Meaning::Type(Base::Class(named.class()?.doubtful()).into()))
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
                        .or_else(anywhere)
                        .unwrap_or_else(|| library_name(query)),
                )
            }
            Meaning::Type(outer) => match &outer.base {
                Base::Class(class) => self.in_class(class, query),
                Base::Enum(symbol) => {
                    let name = symbol.qualified_name();
                    let scope = Scope::Namespace(symbol.container().into());
                    self.choose(
                        self.catalog.file(symbol.file)?.named(Some(&name), query.name).collect(),
                        &scope,
                        query,
                    )
                }
                Base::Library(outer) => {
                    Some(Meaning::Type(outer.nested(query.name, query.arguments)))
                }
                _ => None,
            },
            Meaning::Values { .. } => None,
        }
    }

    fn unqualified(&self, query: Query, context: &Context) -> Meaning {
        let outwards = |query: Query| {
            context.scope.outwards().find_map(|scope| match &scope {
                Scope::Class(_) if query.reach == Reach::Anywhere => None,
                Scope::Class(class) => self
                    .template_argument(class, query.name)
                    .map(Meaning::Type)
                    .or_else(|| self.in_class(class, query)),
                Scope::Namespace(name) => self.in_namespace(name, query),
            })
        };
        let bound = || context.bindings.iter().rfind(|(name, _)| *name == query.name);
        let directed = || {
            let directives = context.locals.into_iter().flatten().filter_map(|local| match local {
                LocalName::Directive(path) => {
                    Some(self.meaning(path, &Context::at(context.scope.clone()), true))
                }
                _ => None,
            });
            let each = directives.map(|target| match target {
                Meaning::Namespace(name) => self.in_namespace(&name, query),
                _ => None,
            });
            each.fold(None, Meaning::merge)
        };
        (query.name == "std")
            .then(|| library_name(query))
            .or_else(|| self.local_name(query, context))
            .or_else(|| Some(Meaning::Type(bound()?.1.clone())))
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
                outwards(Query { reach: Reach::Anywhere, ..query })
                    .filter(|_| !self.is_from_std(query.name, context))
            })
            .unwrap_or_else(|| library_name(query))
    }

    /// A common standard name under `using namespace std`, which a header elsewhere cannot be.
    fn is_from_std(&self, name: &str, context: &Context) -> bool {
        let has_directive = |scope: Scope| {
            self.usings(scope.name()).any(|using| using.target.trim_start_matches(':') == "std")
        };
        library::is_known(name) && context.scope.outwards().any(has_directive)
    }

    fn local_name(&self, query: Query, context: &Context) -> Option<Meaning> {
        let locals = context.locals?;
        let is_it = |local: &LocalName| matches!(local, LocalName::Type(name, _) | LocalName::Synonym(name, _) if name == query.name);
        let at = locals.iter().position(is_it)?;
        let earlier = Context { locals: Some(&locals[..at]), ..context.clone() };
        Some(match &locals[at] {
            // Blocks may each give the name a meaning of their own.
            LocalName::Type(_, written)
                if locals[at..].iter().any(|other| {
                    is_it(other) && !matches!(other, LocalName::Type(_, same) if same == written)
                }) =>
            {
                Meaning::unknown()
            }
            LocalName::Type(_, written) => Meaning::Type(self.type_of(written, &earlier)),
            LocalName::Synonym(_, path) | LocalName::Directive(path) => {
                self.synonym(path, &earlier, query)
            }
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
        self.step(|| self.qualified(&outer, query)).unwrap_or_else(Meaning::unknown)
    }

    /// `#define RS RenderingServer`
    fn macro_alias(&self, query: Query, context: &Context) -> Option<Meaning> {
        let definition = self.macros(query.name).into_iter().find(|it| !it.head.is_open)?;
        Some(match &definition.head.written.core {
            Core::Named(path) if path.last() == query.name && !path.is_qualified() => None?,
            Core::Named(path) if definition.head.written.pointers == 0 => {
                self.meaning(path, context, query.is_type)
            }
            _ => Meaning::Type(self.type_of(&definition.head.written, context)),
        })
    }

    pub(super) fn macros(&self, name: &str) -> Vec<Rc<Symbol>> {
        self.declared(None, name, Reach::Nameable, |kind| kind == Kind::Macro)
    }

    pub(super) fn in_namespace(&self, namespace: &str, query: Query) -> Option<Meaning> {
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
        meaning
    }

    /// The namespaces whose names `namespace` takes in.
    fn directives(&self, namespace: &str) -> Rc<[Rc<str>]> {
        self.directives.get(namespace, || {
            let mut found: Vec<Rc<str>> = Vec::new();
            let context = Context::at(Scope::Namespace(namespace.into()));
            for using in self.usings(namespace) {
                // Each is looked up with the help of those before it.
                self.directives.set(namespace.into(), found.as_slice().into());
                let target = match using.kind {
                    UsingKind::Directive | UsingKind::InlineNamespace => {
                        self.meaning(&Path::parse(&using.target), &context, true)
                    }
                    _ => continue,
                };
                if let Meaning::Namespace(target) = target
                    && !found.contains(&target)
                {
                    found.push(target);
                }
            }
            found.into()
        })
    }

    fn directly_in(&self, namespace: &str, query: Query) -> Option<Meaning> {
        // A project's own `uint32_t` is for compilers that lack it.
        if let Some(built_in) = library::global(query.name).filter(|_| namespace.is_empty()) {
            return Some(Meaning::Type(built_in));
        }
        let places = self.catalog.places(Some(namespace), query.name);
        let is_near = |file| query.reach == Reach::Anywhere || self.sees(file);
        let has = |test: &dyn Fn(Option<Kind>) -> bool| {
            places.iter().any(|&(file, kind)| test(kind) && is_near(file))
        };
        let scope = || Scope::Namespace(namespace.into());
        let as_namespace = || Meaning::Namespace(qualify(namespace, query.name).into());
        if has(&|kind| kind == Some(Kind::Namespace)) {
            return Some(as_namespace());
        }
        let mut symbols =
            self.declared(Some(namespace), query.name, query.reach, |kind| query.accepts(kind));
        symbols.extend(self.enumerators(namespace, query));
        let mut meaning = self.choose(symbols, &scope(), query);
        let mut targets = Vec::new();
        for using in self.usings(namespace).filter(|using| using.name == query.name) {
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
                    (Some(Meaning::Type(own)), Meaning::Type(brought)) => {
                        Some(Meaning::Type(own.or_else(brought)))
                    }
                    (meaning, brought) => Meaning::merge(meaning, Some(brought)),
                };
            }
        }
        meaning.or_else(|| match () {
            _ if has(&|kind| kind.is_some_and(is_forward)) => {
                Some(self.defined_elsewhere(&scope(), query))
            }
            // The `a` of `namespace a::b`, or a class that a macro declares.
            _ if query.is_type
                && has(&|_| true)
                && places.iter().all(|(_, kind)| kind.is_none_or(|it| it == Kind::Namespace)) =>
            {
                Some(as_namespace())
            }
            _ => None,
        })
    }

    /// Of a class that the file only declares.
    pub(super) fn defined_elsewhere(&self, scope: &Scope, query: Query) -> Meaning {
        let query = Query { is_type: true, reach: Reach::Anywhere, ..query };
        let symbols =
            self.declared(Some(scope.name()), query.name, query.reach, |kind| query.accepts(kind));
        self.choose(symbols, scope, query).unwrap_or_else(Meaning::unknown)
    }

    /// Those that an unscoped enum puts into `scope`.
    pub(super) fn enumerators(&self, scope: &str, query: Query) -> Vec<Rc<Symbol>> {
        if query.is_type {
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

    pub(super) fn enum_of(&self, enumerator: &Symbol) -> Option<Rc<Symbol>> {
        let (scope, name) = split_scope(enumerator.container());
        let file = self.catalog.file(enumerator.file)?;
        file.named(Some(scope), name)
            .find(|it| it.kind == Kind::Enum && it.lines.contains(enumerator.lines))
    }

    /// What the declarations of one name in one scope amount to.
    pub(super) fn choose(
        &self,
        mut symbols: Vec<Rc<Symbol>>,
        scope: &Scope,
        query: Query,
    ) -> Option<Meaning> {
        if symbols.iter().any(|symbol| is_value(symbol.kind)) {
            symbols.retain(|symbol| is_value(symbol.kind));
            // Any library may have a global of the same name.
            let is_doubtful =
                scope.name().is_empty() && !symbols.iter().any(|symbol| self.sees(symbol.file));
            let found = symbols.into_iter().map(|symbol| Found { symbol, scope: scope.clone() });
            return Some(Meaning::Values { found: found.collect(), is_doubtful });
        }
        let rank = |it: &Symbol| {
            (
                it.head.is_specialisation,
                !it.kind.is_class() && it.kind != Kind::Enum,
                it.file != self.file,
                !self.sees(it.file),
            )
        };
        let best = symbols.iter().min_by_key(|symbol| rank(symbol))?.clone();
        let is_rival = |other: &Rc<Symbol>| rank(other) == rank(&best) && other.file != best.file;
        if !self.sees(best.file) && symbols.iter().any(is_rival) {
            return Some(Meaning::unknown());
        }
        let arguments = query.arguments.unwrap_or_default();
        if let Some(instance) = self.specialised(&symbols, &best, scope, arguments) {
            return Some(Meaning::Type(Base::Class(instance).into()));
        }
        let named = |symbol: &Rc<Symbol>| match symbol.kind {
            Kind::Enum => Base::Enum(symbol.clone()).into(),
            kind if kind.is_class() => {
                Base::Class(Class::new(symbol.clone(), scope.clone(), arguments.to_vec())).into()
            }
            _ => self.aliased(symbol, scope, arguments),
        };
        // Apart from `typedef struct a a;`, a second declaration means an `#if`.
        let is_alternative = |it: &&Rc<Symbol>| {
            !it.is(&best)
                && it.file == best.file
                && is_alias(it.kind)
                && !names_itself(it)
                && !it.lines.overlaps(best.lines)
                && scope.class().is_none_or(|class| class.symbol.lines.contains(it.lines))
        };
        let either = |first: Type, second: Type| match (first.class(), second.class()) {
            (Some(heir), Some(base))
                if self.base_classes(heir).iter().any(|it| it.name == base.name) =>
            {
                second
            }
            _ => first.or_else(second),
        };
        Some(Meaning::Type(
            symbols.iter().filter(is_alternative).take(8).map(named).fold(named(&best), either),
        ))
    }

    /// Nothing if no specialisation among `symbols` can take the place of `primary`.
    fn specialised(
        &self,
        symbols: &[Rc<Symbol>],
        primary: &Rc<Symbol>,
        scope: &Scope,
        arguments: &[Type],
    ) -> Option<Rc<Class>> {
        let mut possible = Vec::new();
        for symbol in symbols
            .iter()
            .filter(|it| it.head.is_specialisation && !arguments.is_empty())
            .take(MOST_SPECIALISATIONS)
        {
            let context = Context::of(symbol, scope.clone());
            let matches = |(pattern, argument): (&WrittenType, &Type)| match self
                .type_of(pattern, &context)
            {
                pattern if pattern.pointers > argument.pointers && !argument.is_opaque() => {
                    Some(false)
                }
                pattern => pattern
                    .is_same(argument)
                    .map(|is_same| is_same && pattern.is_const == argument.is_const),
            };
            let each: Vec<_> = symbol.head.specialised.iter().zip(arguments).map(matches).collect();
            let class = Class::new(symbol.clone(), scope.clone(), arguments.to_vec());
            if symbol.head.template.is_empty() && each.iter().all(|it| *it == Some(true)) {
                return Some(class);
            }
            possible.extend((!each.contains(&Some(false))).then_some(class));
        }
        match primary.head.is_specialisation {
            true if possible.len() == 1 => possible.pop(),
            true => Some(possible.first()?.doubtful()),
            false => possible
                .first()
                .map(|_| Class::new(primary.clone(), scope.clone(), arguments.to_vec()).doubtful()),
        }
    }

    fn aliased(&self, alias: &Symbol, scope: &Scope, arguments: &[Type]) -> Type {
        // `typedef struct a a;` with no definition in sight.
        if names_itself(alias) {
            let query = Query { is_type: true, ..Query::value(&alias.name) };
            let outer = scope.outwards().nth(1).filter(|_| scope.class().is_some());
            let meaning = match outer {
                Some(outer) => self.meaning(
                    alias.head.written.path().unwrap_or(&Path::default()),
                    &Context::at(outer),
                    true,
                ),
                None => {
                    let classes = self.declared(
                        Some(scope.name()),
                        query.name,
                        Reach::Anywhere,
                        Kind::is_class,
                    );
                    self.choose(classes, scope, query).unwrap_or_else(Meaning::unknown)
                }
            };
            return if let Meaning::Type(named) = meaning { named } else { Type::default() };
        }
        self.type_of(&alias.head.written, &self.bound(alias, scope.clone(), arguments))
    }

    /// The context of a template's signature, given its first arguments.
    pub(super) fn bound<'s>(
        &self,
        template: &'s Symbol,
        scope: Scope,
        arguments: &[Type],
    ) -> Context<'s> {
        let mut context = Context::at(scope);
        for (index, parameter) in template.head.template.iter().enumerate() {
            let argument = match arguments.get(index) {
                _ if parameter.is_pack || template.head.is_specialisation => Type::default(),
                Some(given) => given.clone(),
                None if arguments.is_empty() => Type::default(),
                None => self.type_of(&parameter.written, &context),
            };
            context.bindings.extend(parameter.name.as_deref().map(|name| (name, argument)));
        }
        context
    }

    /// The scope that `symbol` belongs to, which an out-of-line definition may spell only in part.
    pub(super) fn scope_of(&self, symbol: &Symbol) -> Scope {
        // Specialisations and the arms of an `#if` give several classes one name.
        let around = || {
            let file = self.catalog.file(symbol.file)?;
            let (outer, name) = split_scope(symbol.container());
            let own = file
                .named(Some(outer), name)
                .find(|it| it.kind.is_class() && it.lines.contains(symbol.lines))?;
            Some(Scope::Class(self.class(&own)))
        };
        around().unwrap_or_else(|| self.scope_named(symbol.container()))
    }

    fn scope_named(&self, qualified: &str) -> Scope {
        if qualified.is_empty() {
            return Scope::Namespace("".into());
        }
        self.scopes.get(qualified, || {
            let (outer, name) = split_scope(qualified);
            let outer = self.scope_named(outer);
            let query = Query { is_type: true, ..Query::value(name) };
            let inner = self.step(|| match &outer {
                Scope::Class(class) => self.in_class(class, query),
                Scope::Namespace(_) => Some(self.unqualified(query, &Context::at(outer.clone()))),
            });
            let plain = qualify(outer.name(), name);
            let is_namespace = || {
                self.catalog
                    .places(Some(outer.name()), name)
                    .iter()
                    .any(|&(file, kind)| kind == Some(Kind::Namespace) && self.sees(file))
            };
            let defined_class = || {
                // The scope is itself a place of its name, which hides a class that `using` brings.
                let near = outer.outwards().flat_map(|it| {
                    [vec![it.name().into()], self.directives(it.name()).to_vec()].concat()
                });
                let mut near = near.map(|it: Rc<str>| {
                    (self.declared(Some(&it), name, Reach::Included, Kind::is_class), it)
                });
                near.find_map(|(classes, it)| self.choose(classes, &Scope::Namespace(it), query))
            };
            let inner = match inner {
                Some(Meaning::Namespace(_)) if !is_namespace() => defined_class().or(inner),
                _ => inner,
            };
            match inner {
                // Its own members are compiled only where it is the one that is meant.
                Some(Meaning::Type(Type { base: Base::Class(class), .. })) => {
                    Scope::Class(Rc::new(Class { is_doubtful: false, ..Class::clone(&class) }))
                }
                Some(Meaning::Namespace(name)) => Scope::Namespace(name),
                _ => Scope::Namespace(plain.into()),
            }
        })
    }
}

fn library_name(query: Query) -> Meaning {
    Meaning::Type(library::named(query.name, query.arguments.unwrap_or_default().to_vec()))
}
