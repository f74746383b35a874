//! One file as a translation unit: what it can see.

use std::rc::Rc;
use std::sync::Arc;

use super::allowance::Allowance;
use super::catalog::{Catalog, Decl};
use super::include_graph::{Closure, Visibility};
use super::remembered::Remembered;
use crate::derive::{FileMacros, Vantage};
use crate::snapshot::Outline;
use crate::store::FileId;
use crate::syntax::Dialect;
use crate::syntax::expand::Expansion;
use crate::syntax::facts::{Kind, UnitKind, Using};
use crate::syntax::text::words::word_around;

/// At most this many of the files that declare one name in one scope are opened.
const MOST_FILES: usize = 200;

/// How far a lookup goes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reach {
    /// What the file's own code can name.
    Nameable,
    /// Also what its modules keep to themselves.
    Included,
    /// Any header: a fragment relies on its includer, and some includes cannot be followed.
    Anywhere,
}

/// File by file.
#[derive(Clone)]
pub(super) struct SeenUsings(Rc<[Rc<[Using]>]>);

impl SeenUsings {
    pub fn iter(&self) -> impl Iterator<Item = &Using> {
        self.0.iter().flat_map(|it| it.iter())
    }
}

pub struct TranslationUnit<'a> {
    pub catalog: &'a Catalog<'a>,
    pub(super) file: FileId,
    pub(super) outline: Arc<Outline>,
    pub(super) remembered: Rc<Remembered>,
    pub(super) allowance: Allowance,
}

impl<'a> TranslationUnit<'a> {
    /// The unit of the file that holds `decl`.
    pub fn of(catalog: &'a Catalog<'a>, decl: &Decl) -> Self {
        Self::of_file(catalog, &decl.outline)
    }

    pub fn of_file(catalog: &'a Catalog<'a>, outline: &Arc<Outline>) -> Self {
        Self {
            catalog,
            file: outline.file.id,
            outline: outline.clone(),
            remembered: catalog.remembered(outline),
            allowance: Allowance::default(),
        }
    }

    fn closure(&self) -> &Closure {
        self.remembered.closure.get_or_init(|| self.catalog.closure(self.file))
    }

    /// Lets `look` expand macros as this file has them, inside `hosts` if it has any.
    pub(super) fn expanding<T>(
        &self,
        hosts: &[(Rc<FileMacros>, u32)],
        look: impl FnOnce(&Vantage) -> T,
    ) -> T {
        let own = self.remembered.own_macros.get_or_init(|| {
            let all = &self.outline.facts.declarations;
            let macros = all.tagged(|it| it.is_macro).map(|at| &all[at]);
            Rc::new(FileMacros::of(&self.outline.facts, macros))
        });
        let sees = |file| self.sees(file);
        let vantage = Vantage::new(
            &self.catalog.library,
            &self.outline.file.path,
            self.dialect(),
            own.clone(),
            hosts,
            &sees,
        );
        look(&vantage.for_text_of(self.outline.text().len()))
    }

    /// A macro that has outgrown its budget once is not tried again in this question.
    pub(super) fn expansions(
        &self,
        vantage: &Vantage,
        code: &str,
        start: usize,
        line: u32,
    ) -> Vec<Expansion> {
        let name = word_around(code, start).map_or("", |it| &code[it]);
        let is_runaway = self.catalog.runaways.borrow().contains(name);
        let expansions =
            if is_runaway { Ok(Vec::new()) } else { vantage.expansions(code, start, line, true) };
        expansions.unwrap_or_else(|_| {
            self.catalog.runaways.borrow_mut().insert(name.into());
            Vec::new()
        })
    }

    pub(super) fn dialect(&self) -> &Dialect {
        &self.outline.reading.dialect
    }

    pub fn sees(&self, file: FileId) -> bool {
        self.closure().visibility(file).is_some()
    }

    /// Those that it sees in the scope.
    pub(super) fn usings(&self, scope: &str) -> SeenUsings {
        self.remembered
            .usings
            .get(scope, || SeenUsings(self.catalog.usings_in(self.closure(), scope).into()))
    }

    pub(super) fn declared(
        &self,
        scope: Option<&str>,
        name: &str,
        reach: Reach,
        accepts: impl Fn(Kind) -> bool,
    ) -> Vec<Rc<Decl>> {
        let is_near = |file, kind| accepts(kind) && (reach == Reach::Anywhere || self.sees(file));
        let mut found = self.catalog.declared(scope, name, MOST_FILES, is_near);
        found.retain(|decl| match (reach, self.closure().visibility(decl.file)) {
            (_, Some(Visibility::Whole)) | (Reach::Included, _) => true,
            (Reach::Nameable, visibility) => {
                decl.exported && visibility == Some(Visibility::Exports)
            }
            (Reach::Anywhere, _) => is_for_other_files(decl),
        });
        found
    }

    /// Whether the file includes the one that holds `decl`, at any distance, or is that file.
    pub fn includes(&self, decl: &Decl) -> bool {
        self.sees(decl.file)
    }
}

pub fn is_for_other_files(decl: &Decl) -> bool {
    match decl.outline.file.unit_kind {
        UnitKind::NonModule => !crate::syntax::has_unit_name(decl.path().name()),
        _ => decl.exported,
    }
}
