//! Settles a base by the name index alone, where no further include could change what it means. Following the includes of
//! each class with a base of some name would be most of the work for a large hierarchy.

use super::catalog::{Catalog, Decl};
use crate::snapshot::Entity;
use crate::store::FileId;
use crate::syntax::facts::{Flag, Kind, qualify, split_scope};
use crate::syntax::text::words::has_word;
use crate::syntax::written::Path;

impl Catalog<'_> {
    /// Whether one of the bases of `class` that spell the name of `base` means it. Nothing if only lookup can tell.
    pub fn plainly_derives(&self, class: &Decl, base: &Decl) -> Option<bool> {
        if base.parts.template_arguments != Default::default() {
            return None;
        }
        let mut derives = false;
        for (text, written) in class.bases().zip(&class.head.bases) {
            if has_word(text, &base.name) {
                let path = written.path()?;
                let (last, outer) = path.parts.split_last()?;
                let is_simple = last.name == base.name
                    && outer.iter().all(|it| it.arguments.is_none())
                    && !self.may_be_parameter(class, &path.parts[0].name);
                let means_it = self.plainly_means(class, is_simple.then_some(path)?, base)?;
                // A namesake may derive from its argument.
                if !means_it && last.arguments.is_some() {
                    return None;
                }
                derives |= means_it;
            }
        }
        (class.bases().count() == class.head.bases.len()).then_some(derives)
    }

    /// Whether a template header of the class, or of one around it, has the word.
    fn may_be_parameter(&self, class: &Decl, word: &str) -> bool {
        let outer = |inner: &Entity| {
            let file = self.file(class.file).filter(|_| inner.has(Flag::InClass))?;
            let index = Some(file.class_around(inner).start).filter(|it| *it < inner.index)?;
            Some(Entity { outline: file.outline.clone(), index })
        };
        std::iter::successors(Some(class.entity.clone()), outer)
            .any(|it| has_word(it.text_of(&it.parts.template), word))
    }

    /// Whether the qualified name of another type ends in the same two parts.
    fn has_twin(&self, name: &str, is_type: impl Fn(Kind) -> bool) -> bool {
        let (own, last) = split_scope(name);
        let scopes = self.scopes_of_types.get(last, || {
            let postings = self.postings(last);
            let types = postings.iter().filter(|it| it.kind.is_some_and(&is_type));
            let mut scopes: Vec<_> =
                types.map(|it| self.or_note(self.snapshot.scope(it.scope))).collect();
            scopes.sort_by_cached_key(|it| split_scope(it).1.to_owned());
            scopes.into()
        });
        let ending = split_scope(own).1;
        let later = &scopes[scopes.partition_point(|it| split_scope(it).1 < ending)..];
        later.iter().take_while(|it| split_scope(it).1 == ending).any(|it| **it != *own)
    }

    fn plainly_means(&self, class: &Decl, path: &Path, base: &Decl) -> Option<bool> {
        let is_type = |kind: Kind| {
            kind.is_class() || kind.is_alias() || matches!(kind, Kind::Macro | Kind::NamespaceAlias)
        };
        let parts: Vec<&str> = path.parts.iter().map(|it| it.name.as_str()).collect();
        let innermost = if path.is_global { "" } else { class.container() };
        let scopes = std::iter::successors(Some(innermost), |it| {
            (!it.is_empty()).then(|| split_scope(it).0)
        });
        let mut having = scopes.filter(|scope| self.places(Some(scope), parts[0]).next().is_some());
        let scope = having.next()?;
        let name = qualify(scope, &parts.join("::")).into_owned();
        let places = self.places(Some(split_scope(&name).0), &base.name);
        let mut meant: Vec<(FileId, Kind)> = places
            .filter_map(|(file, kind)| Some((file, kind.filter(|it| is_type(*it))?)))
            .collect();
        let is_own = meant.iter().any(|it| it.0 == class.file);
        meant.retain(|it| !is_own || it.0 == class.file);

        let is_at_namespace_scope = !class.has(Flag::InClass) && !class.has(Flag::Qualified);
        let hides_all_others = scope == innermost
            && is_at_namespace_scope
            && matches!(meant[..], [(file, _)] if is_own || self.has_include_of(class.file, file));
        // If two scopes have the first part, the includes say which is in sight.
        if !hides_all_others && having.next().is_some() {
            return None;
        }
        // A `using`, an inline namespace or a base of an enclosing class could bring in a namesake of the first part.
        let starts_in_namespace =
            self.places(Some(scope), parts[0]).any(|it| it.1 == Some(Kind::Namespace));
        let has_no_rival = hides_all_others
            || self.count_of(&base.name, is_type) <= 1
            || scope == innermost && (is_own || is_at_namespace_scope && parts.len() > 1)
            || self.count_of(parts[0], is_type) <= usize::from(!starts_in_namespace)
                && !(starts_in_namespace && self.has_twin(&name, is_type));
        if !has_no_rival || meant.is_empty() || meant.iter().any(|it| !it.1.is_class()) {
            return None;
        }
        match meant[..] {
            _ if name != base.qualified_name() => Some(false),
            [(file, _)] if is_own || !base.has_internal_linkage() => Some(file == base.file),
            _ => None,
        }
    }
}
