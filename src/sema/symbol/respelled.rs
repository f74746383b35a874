//! Finds the scopes under which a symbol's definitions may be filed, other than its own.
//!
//! A definition is filed under the scope that it spells. That may be only the end of the real one under
//! `using namespace`, may lack an inline namespace, or may go through an alias.

use std::rc::Rc;

use crate::sema::catalog::{Catalog, Decl};
use crate::store::{FileSet, Posting};
use crate::syntax::facts::{Flag, Kind, Storage, qualify, split_scope};

impl Catalog<'_> {
    /// `is_defined` says that a definition was found in its own scope.
    pub(super) fn other_spellings_of_scope(&self, first: &Decl, is_defined: bool) -> Vec<String> {
        let (own, postings) = (first.container(), self.postings(&first.name));
        if own.is_empty()
            || postings.first().map(|it| it.scope) == postings.last().map(|it| it.scope)
        {
            return Vec::new();
        }
        let may_have_others = !is_defined || self.has_stray_definitions(&first.name);
        let mut scopes = if first.has(Flag::InClass) && may_have_others {
            self.scopes_ending_in_class(own, &postings)
        } else {
            Vec::new()
        };
        if first.kind.is_prototype() || first.has_storage(Storage::Extern) {
            scopes.extend(
                self.scopes_of_definitions(&first.name, first.kind.is_data()).iter().cloned(),
            );
        }
        scopes.sort();
        scopes.dedup();
        scopes.retain(|scope| scope != own && self.may_spell(scope, own));
        scopes
    }

    /// Whether some scope has the name only in kinds that a definition outside its class may have.
    fn has_stray_definitions(&self, name: &str) -> bool {
        self.symbols.has_stray_definitions.get(name, || {
            let is_member = |it: &Posting| {
                matches!(
                    it.kind.map(Kind::without_body),
                    Some(Kind::MethodDeclaration | Kind::ConstructorDeclaration)
                )
            };
            self.postings(name)
                .chunk_by(|a, b| a.scope == b.scope)
                .any(|all| !all.iter().any(is_member))
        })
    }

    /// Whether each part of `written` is an alias, or a part of `own` in order.
    fn may_spell(&self, written: &str, own: &str) -> bool {
        let mut rest: Vec<&str> = own.split("::").collect();
        let is_in_order = written.split("::").all(|part| {
            let at = rest.iter().position(|it| *it == part);
            at.inspect(|&at| drop(rest.drain(..=at))).is_some()
        });
        // An alias or a using-declaration may stand in any namespace, so only the qualifier itself tells.
        let mut innermost = written.rsplit("::").take(2);
        is_in_order
            || split_scope(written).1 == split_scope(own).1
            || innermost.any(|part| self.is_alias(part))
    }

    /// The scopes that end in the name of the class `own`, in files that have `members` and define no such class.
    fn scopes_ending_in_class(&self, own: &str, members: &[Posting]) -> Vec<String> {
        let (outer, class) = split_scope(own);
        let (own_outer, postings) = (self.scope_id(outer), self.postings(class));
        let mut holders = FileSet::default();
        members.iter().for_each(|posting| holders.insert(posting.file));
        let mut scopes = Vec::new();
        for in_scope in
            postings.chunk_by(|a, b| a.scope == b.scope).filter(|it| Some(it[0].scope) != own_outer)
        {
            let defines_class = |posting: &Posting| posting.kind.is_some_and(Kind::is_class);
            let only_adds_members = |in_file: &[Posting]| {
                in_file[0].kind.is_none()
                    && holders.contains(in_file[0].file)
                    && !in_file.iter().any(defines_class)
            };
            if !in_scope.chunk_by(|a, b| a.file == b.file).any(only_adds_members) {
                continue;
            }
            let scope = self.or_note(self.snapshot.scope(in_scope[0].scope));
            // Where a class has that very name, only a `using namespace` can make it mean ours.
            let is_end_of_ours = scope.is_empty() || outer.ends_with(&format!("::{scope}"));
            if is_end_of_ours || !in_scope.iter().any(defines_class) {
                scopes.push(qualify(&scope, class).into_owned());
            }
        }
        scopes
    }

    /// The scopes in which the name is defined outside any class, and never declared.
    fn scopes_of_definitions(&self, name: &str, is_data: bool) -> Rc<[String]> {
        self.symbols.scopes_of_definitions.get_owned((name.into(), is_data), || {
            // A qualified variable is filed as a field, since its scope may be a class.
            let kinds: &[Kind] =
                if is_data { &[Kind::GlobalVariable, Kind::Field] } else { &[Kind::Function] };
            let is_definition = |it: &Posting| it.kind.is_some_and(|kind| kinds.contains(&kind));
            let postings = self.postings(name);
            let scopes = postings
                .chunk_by(|a, b| a.scope == b.scope)
                .filter(|all| all.iter().all(is_definition));
            scopes.map(|all| self.or_note(self.snapshot.scope(all[0].scope)).to_string()).collect()
        })
    }
}
