//! Whether a linker could join two declarations in different files.

use std::rc::Rc;

use crate::sema::catalog::{Catalog, Decl};
use crate::sema::signatures::have_same_parameters;
use crate::sema::unit::is_for_other_files;
use crate::syntax::facts::{Flag, Kind};

/// What a declaration's own file says of its symbol. A member never counts as defined here, since its header may define
/// it for one platform and a source for another.
#[derive(Clone, Copy)]
pub struct Linkage {
    pub is_internal: bool,
    pub is_defined_here: bool,
}

impl Catalog<'_> {
    /// One `static` makes the later declarations internal too.
    pub(super) fn linkage(&self, decl: &Rc<Decl>) -> Linkage {
        *decl.linkage.get_or_init(|| {
            let mut linkage =
                Linkage { is_internal: decl.has_internal_linkage(), is_defined_here: false };
            if decl.kind == Kind::Enumerator {
                linkage.is_internal |= !is_for_other_files(decl);
                return linkage;
            } else if decl.has(Flag::InClass) {
                return linkage;
            }
            // Each program has its own.
            linkage.is_internal |= decl.name == "main" && decl.container().is_empty();
            for other in
                self.namesakes_in_file(decl).iter().filter(|it| have_same_parameters(it, decl))
            {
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
        // Two files that each define it belong to different programs, or platforms.
        let is_defined_twice = ours.is_defined_here && theirs.is_defined_here;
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
