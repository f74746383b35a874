//! The members that a class or an enum gets from a file which is included between its braces.

use std::rc::Rc;

use super::catalog::{Catalog, CatalogFile, Decl};
use crate::derive::FileNames;
use crate::syntax::facts::{Include, IncludeKind};

impl Catalog<'_> {
    /// In the order of their includes.
    pub(super) fn lists_in(&self, outer: &Decl) -> Vec<Rc<CatalogFile>> {
        let is_inside = |it: &&Include| {
            it.is_placed && (outer.lines.start_line..outer.lines.end_line).contains(&it.line)
        };
        let inside = outer.outline.facts.includes.iter().filter(is_inside);
        let files = inside.flat_map(|it| {
            self.included_files(outer.path(), &it.target, it.kind == IncludeKind::Quote)
        });
        let mut lists: Vec<Rc<CatalogFile>> = Vec::new();
        for (id, _) in files {
            lists.extend(self.file(id).filter(|_| lists.iter().all(|it| it.id != id)));
        }
        lists
    }

    pub(super) fn listed_named(&self, outer: &Decl, name: &str) -> Vec<Rc<Decl>> {
        let named = |list: &Rc<CatalogFile>| {
            list.named(Some(&outer.qualified_name()), name).collect::<Vec<_>>()
        };
        self.lists_in(outer).iter().flat_map(named).collect()
    }

    /// In their order.
    pub fn listed_members(&self, outer: &Decl) -> Vec<Rc<Decl>> {
        let members = |list: &Rc<CatalogFile>| {
            let scope = outer.qualified_name();
            list.outline
                .entities()
                .filter(|it| it.container() == scope)
                .map(|it| list.decl(it.index))
                .collect::<Vec<_>>()
        };
        self.lists_in(outer).iter().flat_map(members).collect()
    }
}
