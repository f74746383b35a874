//! One file as a translation unit: what it can see.

use std::cell::Cell;
use std::rc::Rc;

use foldhash::HashMap;

use super::catalog::{Catalog, FileRef, Memo, Symbol};
use super::includes::{Edge, Node};
use super::types::{Scope, Type};
use crate::syntax::facts::{Kind, UnitKind, Using};

/// Lookups for one expression. Recursive templates and aliases would otherwise never end.
const STEPS: u32 = 20_000;
const DEEPEST: u32 = 48;
/// Of the files that declare one name in one scope.
const MOST_FILES: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sight {
    /// Its types can be reached through other declarations, but not named.
    Indirect,
    Exports,
    Whole,
}

/// How far a lookup goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// What the file's own code can name.
    Nameable,
    /// Also what its modules keep to themselves.
    Included,
    /// Any header: a fragment relies on its includer, and some includes cannot be followed.
    Anywhere,
}

pub type MacroWithText = (Rc<Symbol>, Rc<str>);

pub struct Unit<'a> {
    pub catalog: &'a Catalog<'a>,
    pub(super) file: FileRef,
    sights: HashMap<FileRef, Sight>,
    /// By scope: a file, and an index into its usings.
    usings: HashMap<String, Vec<(Rc<Node>, usize)>>,
    pub(super) directives: Memo<String, Rc<[Rc<str>]>>,
    pub(super) scopes: Memo<String, Scope>,
    pub(super) bases: Memo<(FileRef, usize), Rc<[Type]>>,
    /// Nothing for one that cannot declare a local.
    pub(super) declaring_macros: Memo<String, Option<MacroWithText>>,
    steps: Cell<u32>,
    depth: Cell<u32>,
}

impl<'a> Unit<'a> {
    /// Of the file that holds `symbol`.
    pub fn of(catalog: &'a Catalog<'a>, symbol: &Symbol) -> Self {
        let (mut sights, mut nodes) = (HashMap::default(), Vec::new());
        let mut pending = vec![(symbol.file, Sight::Whole)];
        while let Some((id, sight)) = pending.pop() {
            if sights.get(&id).is_some_and(|known| *known >= sight) {
                continue;
            }
            let is_new = sights.insert(id, sight).is_none();
            let Some(node) = catalog.node(id) else { continue };
            let through = |edge| match (sight, edge) {
                (Sight::Whole, Edge::Include | Edge::Sibling { .. }) => Sight::Whole,
                (Sight::Whole, Edge::Import { .. }) => Sight::Exports,
                (_, Edge::Import { is_exported: true } | Edge::Sibling { is_exported: true }) => {
                    sight
                }
                _ => Sight::Indirect,
            };
            pending.extend(node.edges.iter().map(|&(file, edge)| (file, through(edge))));
            nodes.extend((is_new && !node.links.usings.is_empty()).then_some(node));
        }
        let mut usings = HashMap::<String, Vec<_>>::default();
        for node in nodes {
            for (index, using) in node.links.usings.iter().enumerate() {
                let scope = node.links.scopes[using.scope as usize].clone();
                usings.entry(scope).or_default().push((node.clone(), index));
            }
        }
        let (directives, scopes, bases, declaring_macros, depth) = Default::default();
        let (file, steps) = (symbol.file, Cell::new(STEPS));
        Self {
            catalog,
            file,
            sights,
            usings,
            directives,
            scopes,
            bases,
            declaring_macros,
            steps,
            depth,
        }
    }

    pub(super) fn sees(&self, file: FileRef) -> bool {
        self.sights.contains_key(&file)
    }

    pub(super) fn usings(&self, scope: &str) -> impl Iterator<Item = &Using> {
        self.usings.get(scope).into_iter().flatten().map(|(node, index)| &node.links.usings[*index])
    }

    pub(super) fn declared(
        &self,
        scope: Option<&str>,
        name: &str,
        reach: Reach,
        accepts: impl Fn(Kind) -> bool,
    ) -> Vec<Rc<Symbol>> {
        let is_near = |file, kind| accepts(kind) && (reach == Reach::Anywhere || self.sees(file));
        let mut found = self.catalog.declared(scope, name, MOST_FILES, is_near);
        found.retain(|symbol| match (reach, self.sights.get(&symbol.file)) {
            (_, Some(Sight::Whole)) | (Reach::Included, _) => true,
            (Reach::Nameable, sight) => symbol.exported && sight == Some(&Sight::Exports),
            (Reach::Anywhere, _) => is_for_other_files(symbol),
        });
        found
    }

    /// Runs one step of a lookup, unless the lookup has gone too far.
    pub(super) fn step<T>(&self, step: impl FnOnce() -> Option<T>) -> Option<T> {
        let depth = self.depth.get();
        if depth == 0 {
            self.steps.set(STEPS);
        }
        self.steps.set(self.steps.get().checked_sub(1).filter(|_| depth < DEEPEST)?);
        self.depth.set(depth + 1);
        let result = step();
        self.depth.set(depth);
        result
    }
}

pub(super) fn is_for_other_files(symbol: &Symbol) -> bool {
    let extension =
        symbol.path().name().rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
    match symbol.outline.file.unit_kind {
        UnitKind::NonModule => {
            !matches!(&*extension, "c" | "cc" | "cpp" | "cxx" | "c++" | "m" | "mm" | "cu")
        }
        _ => symbol.exported,
    }
}
