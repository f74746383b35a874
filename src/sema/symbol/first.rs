//! Finds a declaration's first declaration. Spelling settles most. Name lookup, which must follow every include, is
//! asked only about those that match nothing by spelling.

use std::cmp::Reverse;
use std::rc::Rc;

use super::Family;
use crate::derive::{FileNames, headers};
use crate::project::RelativePath;
use crate::sema::catalog::{Catalog, Decl};
use crate::sema::library;
use crate::sema::lookup::Query;
use crate::sema::signatures::{
    constraints, differing_names, have_identical_types, have_same_parameters, may_have_same_shape,
};
use crate::sema::types::{Found, Meaning};
use crate::sema::unit::{TranslationUnit, is_for_other_files};
use crate::syntax::facts::{Flag, Kind, UsingKind, is_operator_name};

/// How two declarations of one name compare by their spelling, if their scopes are the same.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    Same,
    /// One is C's `int f();`, which declares a function of any parameters.
    OldStyle,
    /// An alias may hide that their parameters are the same.
    Unknown,
    Different,
}

/// Whether another file may declare it again. Two copies of a header each declare their enumerators.
pub fn can_be_redeclared(decl: &Decl) -> bool {
    !decl.is_definition() || decl.kind == Kind::Enumerator
}

impl Catalog<'_> {
    pub fn first_declaration(&self, decl: &Rc<Decl>) -> Rc<Decl> {
        let Some(family) = Family::of(decl.kind) else { return decl.clone() };
        self.symbols.first.get(&decl.key(), || {
            self.or_note(crate::base::cancel::check());
            let mut first = decl.clone();
            // Lookup may lead two declarations to each other, so only a falling precedence ends the search for sure.
            while let Some(earlier) = self.earlier_declaration(&first, family)
                && self.precedence(&earlier) < self.precedence(&first)
            {
                first = earlier;
                if first.first.get() == Some(&first.key()) {
                    break;
                }
            }
            // Hundreds of copies of a prototype may lead to the same one.
            first.first.get_or_init(|| first.key());
            decl.first.get_or_init(|| first.key());
            first
        })
    }

    /// The order in which declarations qualify as the first. A prototype whose file lacks the definition can be linked
    /// with all the others, so it comes before them.
    fn precedence<'d>(&self, decl: &'d Rc<Decl>) -> ([bool; 4], &'d RelativePath, usize) {
        let is_member = decl.has(Flag::InClass);
        let is_defined_here = !is_member && self.linkage(decl).is_defined_here;
        (
            [!is_member, !can_be_redeclared(decl), is_defined_here, !is_for_other_files(decl)],
            decl.path(),
            decl.index,
        )
    }

    /// Another declaration of the same symbol. Only one that lookup finds may lack a smaller precedence.
    fn earlier_declaration(&self, decl: &Rc<Decl>, family: Family) -> Option<Rc<Decl>> {
        let mut candidates = self.rivals_in_file(decl).to_vec();
        let is_file_local = decl.has(Flag::InClass) || self.linkage(decl).is_internal;
        if !is_file_local {
            let prototypes = self.namesakes(decl.container(), &decl.name, family, true);
            candidates.extend(
                prototypes
                    .iter()
                    .filter(|it| it.file != decl.file && can_be_redeclared(it))
                    .cloned(),
            );
        }
        candidates.retain(|it| !it.is(decl));
        if candidates.is_empty() && !decl.has(Flag::Qualified) {
            return None;
        }
        let own = self.precedence(decl);
        let with = |wanted: Likeness| -> Vec<&Rc<Decl>> {
            let may_be_it =
                |it: &&Rc<Decl>| wanted != Likeness::Same || it.spelling == decl.spelling;
            let is_it =
                |it: &&Rc<Decl>| self.likeness(decl, it) == wanted && self.precedence(it) < own;
            let mut found: Vec<_> = candidates.iter().filter(may_be_it).filter(is_it).collect();
            found.sort_by_cached_key(|&it| self.precedence(it));
            found
        };

        let mut same = with(Likeness::Same);
        // `T` and `y::T` are spelled alike, but another overload may be the one that is meant.
        if !same.is_empty() && !narrow(&mut same, |it| have_identical_types(it, decl)) {
            let mut rivals = with(Likeness::Unknown);
            rivals.retain(|it| self.may_differ_by_aliases(decl, it));
            if same.len() + rivals.len() > 1
                && let Some(found) = self.by_lookup(decl, [same.clone(), rivals].concat())
            {
                return Some(found);
            }
        }
        if decl.head.is_constrained {
            narrow(&mut same, |it| {
                it.text_of(&it.parts.requires) == decl.text_of(&decl.parts.requires)
            });
            narrow(&mut same, |it| it.head.written == decl.head.written);
        }
        if let Some(&best) = same.first() {
            if decl.has(Flag::InClass) || !best.has(Flag::InClass) {
                return Some(best.clone());
            }
            let members: Vec<_> = same.into_iter().filter(|it| it.has(Flag::InClass)).collect();
            return Some(self.member_defined_by(decl, members));
        } else if let Some(&old_style) = with(Likeness::OldStyle).first() {
            return Some(old_style.clone());
        }

        let mut unknown = with(Likeness::Unknown);
        let is_qualified = decl.has(Flag::Qualified);
        let is_only_prototype = candidates.iter().filter(|it| can_be_redeclared(it)).count() == 1;
        // A qualified name must have been declared before, though a macro may have declared a constructor or an operator.
        let must_be_it = |it: &Decl| {
            is_qualified
                && it.kind == Kind::MethodDeclaration
                && (it.file == decl.file || self.includes_directly(decl, it))
        };
        if is_only_prototype
            && let [only] = unknown[..]
            && must_be_it(only)
        {
            return Some(only.clone());
        }
        unknown.retain(|it| self.may_differ_by_aliases(decl, it));
        if let [only] = unknown[..]
            && must_be_it(only)
            && decl.head.specialised.is_empty()
        {
            return Some(only.clone());
        }
        if unknown.is_empty() && !(is_qualified && self.may_have_another_scope(decl, family)) {
            return None;
        }
        self.by_lookup(decl, unknown)
    }

    pub(super) fn likeness(&self, a: &Rc<Decl>, b: &Rc<Decl>) -> Likeness {
        let are_members = a.has(Flag::InClass) && b.has(Flag::InClass);
        let are_equals = are_members || a.is_definition() == b.is_definition();
        // A file repeats a declaration in the same words, if at all.
        let are_siblings = a.file == b.file && are_equals;
        let is_old_style = || {
            let is_in_c = |it: &Decl| it.path().as_str().ends_with(".c");
            let lacks_parameters = |it: &Decl| it.head.parameters.is_empty() && !it.is_definition();
            (lacks_parameters(a) || lacks_parameters(b)) && (is_in_c(a) || is_in_c(b))
        };
        let by_parameters =
            if have_same_parameters(a, b) && (!are_siblings || have_identical_types(a, b)) {
                Likeness::Same
            } else if is_old_style() {
                Likeness::OldStyle
            } else if are_siblings || !may_have_same_shape(&a.head, &b.head) {
                return Likeness::Different;
            } else {
                Likeness::Unknown
            };

        let arm = |it: &Decl| it.outline.facts.conditions.arm_at(it.name_line());
        let is_one_an_enumerator = (a.kind == Kind::Enumerator) != (b.kind == Kind::Enumerator);
        let has_member = a.has(Flag::InClass) || b.has(Flag::InClass);
        // An enumerator is never the definition of a member, though it has no mark of its class.
        let is_different = if are_members || has_member && is_one_an_enumerator {
            let class = |it: &Decl| self.file_of(&it.outline).class_around(it);
            // Only another arm of an `#if` declares a member a second time, or defines anything so.
            a.file != b.file || arm(a) == arm(b) || class(a) != class(b)
        } else if has_member {
            a.head.is_specialisation != b.head.is_specialisation
                || [a, b].iter().any(|it| it.has(Flag::InClass) && it.is_definition())
        } else {
            let are_definitions = are_siblings && a.kind.is_callable() && a.is_definition();
            are_definitions && arm(a) == arm(b) || are_other_specialisations(a, b)
        };
        let is_constrained = a.head.is_constrained || b.head.is_constrained;
        if is_different
            || is_constrained && are_equals && constraints(a) != constraints(b)
            || self.cannot_be_linked(a, b)
        {
            return Likeness::Different;
        }
        by_parameters
    }

    /// Lookup can only make two spellings one type through an alias, a macro or a template parameter.
    pub(super) fn may_differ_by_aliases(&self, a: &Decl, b: &Decl) -> bool {
        // Hundreds of headers overload one operator, each for its own types.
        if is_operator_name(&a.name)
            && a.file != b.file
            && is_for_other_files(a)
            && is_for_other_files(b)
        {
            return false;
        }
        let is_parameter = |name: &str| {
            [a, b]
                .iter()
                .flat_map(|it| &it.head.template)
                .any(|it| it.name.as_deref() == Some(name))
        };
        differing_names(&a.head, &b.head)
            .all(|names| names.iter().any(|name| is_parameter(name) || self.is_alias(name)))
    }

    /// Whether the name is, anywhere in the project, another name for a type or a namespace.
    pub(super) fn is_alias(&self, name: &str) -> bool {
        let is_one =
            |kind: Kind| kind.is_alias() || matches!(kind, Kind::NamespaceAlias | Kind::Macro);
        self.symbols.is_alias.get(name, || {
            library::global(name).is_some()
                || self.places(None, name).any(|(_, kind)| kind.is_some_and(is_one))
        })
    }

    /// Whether another scope has a prototype of this name, which the definition's scope may be a spelling of.
    fn may_have_another_scope(&self, decl: &Decl, family: Family) -> bool {
        let own = self.scope_id(decl.container());
        let is_prototype =
            |kind: Kind| Family::of(kind) == Some(family) && !kind.is_function_definition();
        self.postings(&decl.name)
            .iter()
            .any(|it| Some(it.scope) != own && it.kind.is_some_and(is_prototype))
    }

    /// `members` are spelled like the definition, in classes of its scope's name: copies of a header, classes of
    /// different programs or `#if` arms, or specialisations.
    fn member_defined_by(&self, definition: &Rc<Decl>, mut members: Vec<&Rc<Decl>>) -> Rc<Decl> {
        if members.len() > 1 {
            let arguments = |member: &Decl| {
                let file = self.file_of(&member.outline);
                file.decl(file.class_around(member).start).head.specialised.clone()
            };
            if !narrow(&mut members, |it| arguments(it) == definition.head.specialised) {
                narrow(&mut members, |it| arguments(it).is_empty());
            }
        }
        if members.len() > 1
            && let condition @ Some(_) = definition.condition()
        {
            narrow(&mut members, |it| it.condition() == condition);
        }
        let is_near = narrow(&mut members, |it| it.file == definition.file)
            || narrow(&mut members, |it| self.includes_directly(definition, it));
        let usings = &definition.outline.facts.usings;
        let may_mean_another = || {
            usings
                .iter()
                .any(|it| matches!(it.kind, UsingKind::Directive | UsingKind::NamespaceAlias))
        };
        let is_plain =
            matches!(members[..], [only] if is_for_other_files(only)) && !may_mean_another();
        if !is_near
            && !is_plain
            && let Some(member) = self.by_lookup(definition, Vec::new())
        {
            return member;
        }
        // In the definition's own file, the class that it means is the last one before it.
        let nearness = |it: &Decl| {
            let is_before = it.file == definition.file && it.index < definition.index;
            (is_before.then_some(it.index), it.path().shared_folders(definition.path()))
        };
        members.sort_by_key(|it| Reverse(nearness(it)));
        members[0].clone()
    }

    /// Whether one of its own includes means the header on some include path. A copied folder has a path of its own.
    fn includes_directly(&self, includer: &Decl, header: &Decl) -> bool {
        let facts = &includer.outline.facts;
        let mut namesakes = headers(&facts.includes, &facts.module.imports)
            .filter(|it| it.0.ends_with(header.path().name()));
        namesakes.any(|(target, is_quoted)| {
            if target.starts_with('.') {
                return self
                    .included_files(includer.path(), target, is_quoted)
                    .iter()
                    .any(|it| it.0 == header.file);
            }
            header
                .path()
                .as_str()
                .strip_suffix(target)
                .is_some_and(|start| start.is_empty() || start.ends_with('/'))
        })
    }

    /// Looks up the scope of `decl` and the types of its parameters. `others` are candidates in its scope as spelled.
    fn by_lookup(&self, decl: &Rc<Decl>, others: Vec<&Rc<Decl>>) -> Option<Rc<Decl>> {
        let unit = TranslationUnit::of(self, decl);
        let own = unit.found(decl);
        let mut candidates: Vec<Found> = Vec::new();
        if let Some(class) = own.scope.class() {
            let members = unit.own_members(class, &decl.name).into_iter();
            candidates.extend(members.map(|decl| Found { decl, scope: own.scope.clone() }));
        } else if decl.has(Flag::Qualified)
            && let Some(Meaning::Values { found, .. }) =
                unit.in_namespace(own.scope.name(), Query::value(&decl.name))
        {
            candidates = found;
        }
        // A member's definition must see its class.
        let may_be_it = |it: &&Rc<Decl>| !it.has(Flag::InClass) || unit.sees(it.file);
        candidates.extend(others.into_iter().filter(may_be_it).map(|it| unit.found(it)));
        let is_it = |other: &Found| {
            Family::of(other.decl.kind) == Family::of(decl.kind)
                && !other.decl.is(decl)
                && can_be_redeclared(&other.decl)
                && self.likeness(decl, &other.decl) != Likeness::Different
                && unit.have_same_signature(&own, other)
        };
        let found = candidates.into_iter().filter(is_it).map(|it| it.decl);
        // Overloads may differ in aliases that look alike from here.
        found.min_by_key(|it| !have_same_parameters(it, decl))
    }
}

/// Keeps those that `test` takes, unless that is none. Returns whether it took any.
fn narrow(members: &mut Vec<&Rc<Decl>>, test: impl Fn(&Decl) -> bool) -> bool {
    let kept: Vec<_> = members.iter().copied().filter(|it| test(it)).collect();
    let has_any = !kept.is_empty();
    if has_any {
        *members = kept;
    }
    has_any
}

/// A template and each of its specialisations are symbols of their own.
fn are_other_specialisations(a: &Decl, b: &Decl) -> bool {
    let (ours, theirs) = (&a.head, &b.head);
    // Either may leave its arguments to be deduced.
    let are_spelled = !ours.specialised.is_empty() && !theirs.specialised.is_empty();
    ours.is_specialisation != theirs.is_specialisation
        || are_spelled && ours.specialised != theirs.specialised
        || ours.is_specialisation && ours.written != theirs.written
}
