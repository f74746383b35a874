//! Which declarations are one symbol. Nothing else decides that.
//!
//! Each declaration has a *first declaration*: the prototype or member that it defines or repeats, or else itself. A
//! symbol is all the declarations that have the same first one, so it does not depend on which was asked about, or
//! on how many others a search found.

mod first;
mod linkage;
mod respelled;
mod types;

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::catalog::{Catalog, Decl};
use crate::base::memo::Memo;
use crate::project::Origin;
use crate::snapshot::Entity;
use crate::store::FileId;
use crate::syntax::facts::{Flag, Kind};
use first::Likeness;
pub use linkage::Linkage;

/// At most this many of the files that declare one name in one scope are compared.
const MOST_FILES: usize = 500;

/// A function, a variable, a type, a namespace or a macro.
#[derive(Clone)]
pub struct Symbol {
    /// It is never empty, and definitions come last. A type's forward declarations are left out if it has a
    /// definition, and a namespace is listed once.
    pub declarations: Vec<Entity>,
}

impl Symbol {
    /// Its definition, if it has one.
    pub fn main(&self) -> &Entity {
        self.definitions().next().unwrap_or(&self.declarations[0])
    }

    pub fn definitions(&self) -> impl Iterator<Item = &Entity> {
        self.declarations.iter().filter(|it| it.is_definition())
    }

    /// The qualified name from its first declaration, which spells every scope.
    pub fn name(&self) -> String {
        self.declarations[0].qualified_name()
    }

    pub fn has(&self, declaration: &Entity) -> bool {
        self.declarations.iter().any(|it| it.is(declaration))
    }

    pub fn origin(&self) -> Origin {
        let floor = if self.main().kind == Kind::Test { Origin::Test } else { Origin::Project };
        self.declarations.iter().map(|it| it.origin()).min().unwrap_or(floor).max(floor)
    }
}

/// What can be declared several times.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Family {
    Function,
    Data,
}

impl Family {
    fn of(kind: Kind) -> Option<Self> {
        match kind {
            Kind::Test => None,
            _ if kind.is_callable() => Some(Self::Function),
            _ if kind.is_data() => Some(Self::Data),
            _ => None,
        }
    }
}

/// A scope, a name, a family, and whether only prototypes are wanted.
type NamesakeQuery = (String, String, Family, bool);

/// A file, the index of a scope in it, a name and a family.
type FileQuery = (FileId, u32, String, Option<Family>);

#[derive(Default)]
pub struct SymbolMemos {
    first: Memo<(FileId, usize), Rc<Decl>>,
    principals: Memo<(FileId, usize), Rc<Decl>>,
    in_file: Memo<FileQuery, Rc<[Rc<Decl>]>>,
    namesakes: Memo<NamesakeQuery, Rc<[Rc<Decl>]>>,
    is_alias: Memo<String, bool>,
    has_stray_definitions: Memo<String, bool>,
    scopes_of_definitions: Memo<(String, bool), Rc<[String]>>,
}

impl Catalog<'_> {
    pub fn is_same_symbol(&self, a: &Rc<Decl>, b: &Rc<Decl>) -> bool {
        a.is(b) || a.name == b.name && self.first_declaration(a).is(&self.first_declaration(b))
    }

    /// Every declaration of the symbol that `decl` declares, itself included, with definitions last.
    pub fn declarations_of(&self, decl: &Rc<Decl>) -> Vec<Rc<Decl>> {
        let Some(family) = Family::of(decl.kind) else { return vec![decl.clone()] };
        let first = self.first_declaration(decl);
        let belongs = |other: &Rc<Decl>| match other.first.get() {
            _ if other.is(&first) => false,
            Some(known) => *known == first.key(),
            None => self.may_redeclare(other, &first) && self.is_same_symbol(other, &first),
        };
        let mut all = vec![first.clone()];
        if !first::can_be_redeclared(&first) {
            all.extend(self.rivals_in_file(&first).iter().filter(|it| belongs(it)).cloned());
        } else if self.linkage(&first).is_internal {
            all.extend(self.namesakes_in_file(&first).iter().filter(|it| belongs(it)).cloned());
        } else {
            all.extend(
                self.namesakes(first.container(), &first.name, family, false)
                    .iter()
                    .filter(|it| belongs(it))
                    .cloned(),
            );
            let is_defined = all.iter().any(|it| it.is_definition());
            for scope in self.other_spellings_of_scope(&first, is_defined) {
                let others = self.namesakes(&scope, &first.name, family, false);
                all.extend(
                    others.iter().filter(|it| it.has(Flag::Qualified) && belongs(it)).cloned(),
                );
            }
        }

        if !all.iter().any(|it| it.is(decl)) {
            all.push(decl.clone());
        }
        let order = |it: &Decl| (it.origin(), !super::unit::is_for_other_files(it));
        all.sort_by(|a, b| {
            let by_role = (a.is_definition(), !a.has(Flag::InClass))
                .cmp(&(b.is_definition(), !b.has(Flag::InClass)));
            by_role.then_with(|| (order(a), a.path(), a.index).cmp(&(order(b), b.path(), b.index)))
        });
        all
    }

    /// A quick test that spares finding the first declaration of most namesakes.
    fn may_redeclare(&self, other: &Rc<Decl>, first: &Rc<Decl>) -> bool {
        match self.likeness(other, first) {
            Likeness::Different => false,
            // A definition most likely has a prototype that is spelled like it, which is found sooner than an alias.
            Likeness::Unknown => other.is_definition() || self.may_differ_by_aliases(other, first),
            Likeness::Same | Likeness::OldStyle => true,
        }
    }

    pub fn symbol_of(&self, entity: &Entity) -> Symbol {
        if Family::of(entity.kind).is_none() || self.stands_alone(entity) {
            return Symbol { declarations: vec![entity.clone()] };
        }
        Symbol {
            declarations: self
                .declarations_of(&self.decl(entity))
                .iter()
                .map(|it| it.entity.clone())
                .collect(),
        }
    }

    /// Whether the name index alone shows that nothing else declares it, which spares reading its head.
    fn stands_alone(&self, entity: &Entity) -> bool {
        let is_unique = self.postings(&entity.name).len() == 1;
        is_unique
            || entity.is_definition()
                && !entity.has(Flag::Qualified)
                && self.places(Some(entity.container()), &entity.name).count() == 1
    }

    /// The distinct symbols among `found`, each with the value of one of its declarations there.
    pub fn symbols_among<T>(&self, mut found: Vec<(T, Entity)>) -> Vec<(T, Symbol)> {
        found.sort_by_cached_key(|(_, it)| {
            (it.kind.is_forward_declaration(), it.is_definition(), it.origin(), it.path().clone())
        });
        let mut symbols: Vec<(T, Symbol)> = Vec::new();
        let (mut taken, mut named_scopes) = (HashMap::default(), HashSet::default());
        for (value, entity) in found {
            // Namespaces and forward declarations are the same by name alone.
            let is_namespace = entity.kind == Kind::Namespace;
            let is_repeat = (is_namespace || entity.kind.is_class_or_enum())
                && !named_scopes.insert((is_namespace, entity.qualified_name()))
                && (is_namespace || entity.kind.is_forward_declaration());
            if is_repeat || taken.contains_key(&(entity.outline.file.id, entity.index)) {
                continue;
            }
            let symbol = self.symbol_of(&entity);
            let key = |it: &Entity| (it.outline.file.id, it.index);
            // A symbol with declarations in more files than are compared comes up again for each of the rest.
            let known = symbol.declarations.iter().find_map(|it| taken.get(&key(it)).copied());
            let at = known.unwrap_or(symbols.len());
            if known.is_none() {
                symbols.push((value, Symbol { declarations: Vec::new() }));
            }
            for declaration in symbol.declarations {
                if taken.insert(key(&declaration), at).is_none() {
                    symbols[at].1.declarations.push(declaration);
                }
            }
        }
        symbols
    }

    /// Its definition, or `decl` itself if it has none, or several as for different platforms.
    pub fn definition_of(&self, decl: &Rc<Decl>) -> Rc<Decl> {
        if !decl.kind.is_prototype() {
            return decl.clone();
        }
        let mut definitions = self.declarations_of(decl);
        definitions.retain(|it| it.kind.is_function_definition());
        if definitions.len() == 1 { definitions.remove(0) } else { decl.clone() }
    }

    /// With `needs_prototype`, a function's definitions are left out, and their files are not opened.
    fn namesakes(
        &self,
        scope: &str,
        name: &str,
        family: Family,
        needs_prototype: bool,
    ) -> Rc<[Rc<Decl>]> {
        let is_wanted = |_, kind: Kind| {
            Family::of(kind) == Some(family) && !(needs_prototype && kind.is_function_definition())
        };
        let key = (scope.to_owned(), name.to_owned(), family, needs_prototype);
        self.symbols
            .namesakes
            .get_owned(key, || self.declared(Some(scope), name, MOST_FILES, is_wanted).into())
    }

    /// Those of the same scope, name and family, in source order and with `decl` among them.
    fn namesakes_in_file(&self, decl: &Decl) -> Rc<[Rc<Decl>]> {
        let family = Family::of(decl.kind);
        self.symbols.in_file.get_owned((decl.file, decl.scope, decl.name.clone(), family), || {
            let file = self.file_of(&decl.outline);
            file.named(Some(decl.container()), &decl.name)
                .filter(|it| Family::of(it.kind) == family)
                .collect()
        })
    }

    /// Those in its own file that could declare the same, with `decl` among them.
    fn rivals_in_file(&self, decl: &Decl) -> Rc<[Rc<Decl>]> {
        let namesakes = self.namesakes_in_file(decl);
        if !decl.has(Flag::InClass)
            || namesakes.iter().filter(|it| it.has(Flag::InClass)).nth(1).is_none()
        {
            return namesakes;
        }
        let siblings = self.file_of(&decl.outline).siblings_of(decl).into_iter();
        siblings.filter(|it| Family::of(it.kind) == Family::of(decl.kind)).collect()
    }
}
