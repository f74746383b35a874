//! Whether a linker could join two declarations in different files.

use std::rc::Rc;

use crate::sema::catalog::{Catalog, Decl};
use crate::sema::signatures::have_same_parameters;
use crate::sema::unit::is_for_other_files;
use crate::syntax::facts::{Flag, Kind};

/// What a declaration's own file says of its symbol.
#[derive(Clone, Copy)]
pub struct Linkage {
    pub is_internal: bool,
    pub is_defined_here: bool,
}

impl Catalog<'_> {
    /// One `static` makes the later declarations internal too.
    pub(super) fn linkage(&self, decl: &Rc<Decl>) -> Linkage {
        self.symbols.linkage.get(&decl.key(), || {
            let mut linkage =
                Linkage { is_internal: decl.has_internal_linkage(), is_defined_here: false };
            if decl.kind == Kind::Enumerator {
                linkage.is_internal |= !is_for_other_files(decl);
                return linkage;
            }
            for other in self.namesakes_in_file(decl).filter(|it| have_same_parameters(it, decl)) {
                linkage.is_internal |= other.has_internal_linkage();
                linkage.is_defined_here |= other.is_definition();
            }
            linkage
        })
    }

    pub(super) fn cannot_be_linked(&self, a: &Rc<Decl>, b: &Rc<Decl>) -> bool {
        if a.file == b.file {
            return false;
        }
        let (ours, theirs) = (self.linkage(a), self.linkage(b));
        // Two files that each define it belong to different programs, or platforms. A member may be defined in its
        // header for one platform and in a source for another.
        let is_member = a.has(Flag::InClass) || b.has(Flag::InClass);
        let is_defined_twice = ours.is_defined_here && theirs.is_defined_here && !is_member;
        let is_in_two_modules =
            module_of(a).zip(module_of(b)).is_some_and(|(ours, theirs)| ours != theirs);
        ours.is_internal || theirs.is_internal || is_defined_twice || is_in_two_modules
    }
}

/// The module that it is attached to.
fn module_of(decl: &Decl) -> Option<&str> {
    let module = decl.outline.facts.module.declaration.as_ref()?;
    (module.lines.start_line <= decl.lines.start_line).then_some(&module.name)
}
