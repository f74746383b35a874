//! The classes that a body defines: their members, and what they derive from and override.

use std::rc::Rc;

use super::catalog::Decl;
use super::classify::{Access, Verdict};
use super::evaluate::Resolver;
use super::referent::Referent;
use super::types::{Base, Class, Found, LocalType, Meaning, Naming, Type};
use crate::syntax::body::LocalClass;
use crate::syntax::written::Path;

/// The nearest classes of the project among the bases, past any local ones.
fn project_bases(bases: &[Type]) -> Vec<Rc<Class>> {
    let nearest = |base: &Type| match &base.base {
        Base::Local(local) => project_bases(&local.bases),
        _ => base.class().cloned().into_iter().collect(),
    };
    bases.iter().flat_map(nearest).collect()
}

impl Resolver<'_> {
    fn bases_of_local(&self, class: &LocalClass) -> Vec<Rc<Class>> {
        project_bases(
            &class.bases.iter().map(|it| self.unit.type_of(it, &self.context)).collect::<Vec<_>>(),
        )
    }

    /// Whether a class of the body derives from `base`, at any distance.
    pub fn derives_from(&self, class: &LocalClass, base: &Decl) -> bool {
        self.bases_of_local(class)
            .iter()
            .flat_map(|it| self.unit.ancestry(it))
            .any(|(_, it)| it.decl.is(base))
    }

    /// If a local class declares a method at the offset, the methods of that name that it may override.
    pub(super) fn overridden_by_local(&self, offset: u32) -> Option<Verdict> {
        let (class, name) = self.body.local_classes.iter().find_map(|class| {
            Some((class, &class.methods.iter().find(|(_, at)| *at == offset)?.0))
        })?;
        let found: Vec<Found> = self
            .bases_of_local(class)
            .iter()
            .flat_map(|base| self.unit.methods(base, name))
            .collect();
        (!found.is_empty())
            .then(|| Verdict::of(Referent::Each { found, is_open: false }, Access::Override, None))
    }

    pub(super) fn member_of_local(&self, class: &LocalType, path: &Path) -> Meaning {
        let mut in_bases = class.bases.iter().map(|base| self.member(base, path));
        let inherited = in_bases
            .find(|it| matches!(it, Meaning::Values { .. } | Meaning::Type(_, Naming::Local)));
        let may_override = project_bases(&class.bases)
            .iter()
            .any(|base| !self.unit.methods(base, path.last()).is_empty());
        match class.members.iter().find(|(name, _)| name == path.last()) {
            Some((_, own)) => Meaning::Type(
                own.clone(),
                if may_override { Naming::Unknown } else { Naming::Local },
            ),
            None => inherited.unwrap_or_else(Meaning::unknown),
        }
    }
}
