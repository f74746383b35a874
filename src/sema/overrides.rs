//! Which methods override which.

use std::cell::LazyCell;
use std::rc::Rc;

use super::catalog::Decl;
use super::types::{Class, Found, Scope, Type};
use super::unit::TranslationUnit;

impl TranslationUnit<'_> {
    /// The virtual methods of its class's bases that `method` overrides, nearest first.
    pub fn overridden(&self, method: &Rc<Decl>) -> Vec<Rc<Decl>> {
        let method = self.found(method);
        let Some(class) = method.scope.class() else { return Vec::new() };
        let bases = self.ancestry(class).into_iter().skip(1);
        let found: Vec<_> =
            bases.filter_map(|(_, base)| Some((self.counterpart(&base, &method)?, base))).collect();
        // Being virtual is inherited.
        let is_virtual = |base: &Rc<Class>| {
            let declares_it = |class: &Class| {
                found.iter().any(|(it, own)| it.head.is_virtual && own.decl.is(&class.decl))
            };
            self.ancestry(base).iter().any(|(_, it)| declares_it(it))
        };
        found.iter().filter(|(_, base)| is_virtual(base)).map(|(it, _)| it.clone()).collect()
    }

    /// Whether the method's class has a base that could be any class, such as a template parameter.
    pub fn has_open_base(&self, method: &Rc<Decl>) -> bool {
        let Some(class) = self.owner(method) else { return false };
        // A library's template may derive from its argument, but not from one that derives from it.
        let ancestry = LazyCell::new(|| self.ancestry(&class));
        let is_own = |it: &Rc<Class>| ancestry.iter().any(|own| own.1.decl.is(&it.decl));
        let is_other = |argument: &Type| !argument.class().is_some_and(is_own);
        let may_be_anything = |base: &Type| {
            base.is_unknown() || base.is_opaque() && base.template_arguments().iter().any(is_other)
        };
        self.foreign_bases(&class).iter().any(may_be_anything)
    }

    /// The method of `class` itself that would override `method`, or be overridden by it.
    fn counterpart(&self, class: &Rc<Class>, method: &Found) -> Option<Rc<Decl>> {
        let is_destructor = method.decl.name.starts_with('~');
        let name =
            if is_destructor { format!("~{}", class.decl.name) } else { method.decl.name.clone() };
        self.own_members(class, &name).into_iter().find(|decl| {
            let own = Found { decl: decl.clone(), scope: Scope::Class(class.clone()) };
            decl.kind.is_callable() && self.have_same_signature(&own, method)
        })
    }
}
