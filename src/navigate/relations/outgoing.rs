//! What one body calls and touches.

use std::rc::Rc;

use anyhow::Result;

use super::bodies::{body_of, code_of, note_graph};
use crate::navigate::{Entity, View};
use crate::project::RelativePath;
use crate::sema::{
    Callee, Catalog, Decl, Found, MOST_CANDIDATES, Memo, Resolver, Spelling, TranslationUnit,
};
use crate::syntax::body::{Body, Role, Site};
use crate::syntax::facts::Kind;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Call,
    Read,
    Write,
}

#[derive(Clone)]
pub enum Target {
    Resolved(Entity),
    Ambiguous {
        candidates: Vec<Entity>,
        /// Some were left out.
        is_cut: bool,
    },
    /// Nothing in the project.
    Unresolved,
}

/// One place in a body that calls or accesses something.
#[derive(Clone)]
pub struct Reference {
    pub access: Access,
    pub spelling: Spelling,
    pub text: String,
    pub line: u32,
    pub target: Target,
}

impl Reference {
    pub(super) fn at(site: &Site, owner: &Entity, resolver: &Resolver, target: Target) -> Self {
        let access = match site.role {
            Role::Call | Role::Implicit => Access::Call,
            Role::Read => Access::Read,
            Role::Write => Access::Write,
        };
        let (spelling, line) = (resolver.spelling(site.expression), first_line(owner) + site.line);
        Self { access, spelling, text: site.text.clone(), line, target }
    }
}

pub(super) fn first_line(owner: &Entity) -> u32 {
    owner.lines.start_line + owner.code.map_or(0, |code| code.line_offset)
}

/// Each list is in source order.
pub struct BodyGraph {
    pub calls: Vec<Reference>,
    pub accesses: Vec<Reference>,
    pub flow: Vec<(&'static str, u32)>,
}

/// A call as it is exported: with the declaration that lookup finds, and no candidates.
pub struct CallRow {
    pub caller: Entity,
    pub name: String,
    pub reference: Reference,
}

/// What a site calls, if a reader would count it as a call.
fn called(site: &Site, resolver: &Resolver) -> Option<Callee> {
    let is_shown = site.role == Role::Call
        || site.role == Role::Implicit && matches!(&*site.name, "operator[]" | "operator()");
    if !is_shown {
        return None;
    }
    match resolver.classify(site, false).callee {
        Callee::Nothing => None,
        Callee::Forwarded(_) => Some(Callee::Outside),
        callee => Some(callee),
    }
}

fn namesakes(site: &Site, resolver: &Resolver) -> Target {
    let (found, is_cut) = resolver.members_meant(site);
    if found.is_empty() && !is_cut {
        return Target::Unresolved;
    }
    Target::Ambiguous { candidates: found.iter().map(|it| it.entity.clone()).collect(), is_cut }
}

pub(super) fn among(found: &[Found]) -> Target {
    let candidates = found.iter().take(MOST_CANDIDATES).map(|it| it.decl.entity.clone()).collect();
    Target::Ambiguous { candidates, is_cut: found.len() > MOST_CANDIDATES }
}

impl View<'_> {
    /// `function` has its text. A call points at its callee's definition where there is one.
    pub fn body_graph(&self, function: &Entity) -> Result<BodyGraph> {
        let body = body_of(function, code_of(function, function.outline.text()));
        Catalog::ask(self, |catalog| {
            let owner = catalog.decl(function);
            let unit = TranslationUnit::of(catalog, &owner);
            let (resolver, definitions) =
                (Resolver::new(&unit, &owner, &body), Memo::<_, Rc<Decl>>::default());
            let reference = |site: &Site, callee: Callee| {
                let target = match callee {
                    Callee::Resolved(Found { decl, .. }) => Target::Resolved(
                        definitions
                            .get(&decl.key(), || catalog.definition_of(&decl))
                            .entity
                            .clone(),
                    ),
                    Callee::Ambiguous(found) => among(&found),
                    Callee::UnknownReceiver => namesakes(site, &resolver),
                    _ => Target::Unresolved,
                };
                Reference::at(site, function, &resolver, target)
            };
            let accessed = |site: &Site| match resolver.classify(site, true).callee {
                Callee::Nothing => None,
                Callee::Resolved(found) if !found.decl.kind.is_data() => None,
                Callee::Ambiguous(found) if !found[0].decl.kind.is_data() => None,
                referent => Some(reference(site, referent)),
            };
            let accesses =
                body.sites.iter().filter(|site| matches!(site.role, Role::Read | Role::Write));
            Ok(BodyGraph {
                calls: body
                    .sites
                    .iter()
                    .filter_map(|site| Some(reference(site, called(site, &resolver)?)))
                    .collect(),
                accesses: accesses.filter_map(accessed).collect(),
                flow: body
                    .flow
                    .iter()
                    .map(|&(word, line)| (word, first_line(function) + line))
                    .collect(),
            })
        })
        .inspect(|graph| {
            note_graph(function, graph.calls.len() + graph.accesses.len() + graph.flow.len())
        })
    }

    /// Every call in the functions and initialisers of `paths`, by file and line.
    pub fn calls_in(&self, paths: &[RelativePath]) -> Result<Vec<CallRow>> {
        Catalog::ask(self, |catalog| {
            let mut rows = Vec::new();
            for path in paths {
                let Some(outline) = self.outline_with_text(path)? else { continue };
                let (file, mut unit) = (catalog.file_of(&outline), None);
                for caller in
                    outline.entities().filter(|it| it.code.is_some() && it.kind != Kind::Macro)
                {
                    let code = code_of(&caller, outline.text());
                    if !code.contains(['(', '{', '[']) {
                        continue;
                    }
                    let (owner, body) =
                        (file.decl(caller.index), Body::of(&caller, code, caller.dialect()));
                    let unit = unit.get_or_insert_with(|| TranslationUnit::of(catalog, &owner));
                    let resolver = Resolver::new(unit, &owner, &body);
                    for site in &body.sites {
                        let unlisted = Target::Ambiguous { candidates: Vec::new(), is_cut: true };
                        let target = match called(site, &resolver) {
                            None => continue,
                            Some(Callee::Resolved(found)) => {
                                Target::Resolved(found.decl.entity.clone())
                            }
                            Some(Callee::Ambiguous(_)) => unlisted,
                            Some(Callee::UnknownReceiver) if catalog.has_method(&site.name) => {
                                unlisted
                            }
                            Some(_) => Target::Unresolved,
                        };
                        let reference = Reference::at(site, &caller, &resolver, target);
                        let name = match &reference.target {
                            Target::Resolved(functor) if functor.name == "operator()" => {
                                functor.name.clone()
                            }
                            _ => site.name.clone(),
                        };
                        rows.push(CallRow { caller: caller.clone(), name, reference });
                    }
                }
            }
            Ok(rows)
        })
    }

    /// With its text: the definition of a function that has just one, else `function` itself.
    pub fn definition(&self, function: &Entity) -> Result<Option<Entity>> {
        self.entity_with_text(&self.definitions(&[function])?[0])
    }

    /// One for each, which is the function itself if it has no single definition.
    pub fn definitions(&self, functions: &[&Entity]) -> Result<Vec<Entity>> {
        Catalog::ask(self, |catalog| {
            let defined = |it: &&Entity| catalog.definition_of(&catalog.decl(it)).entity.clone();
            Ok(functions.iter().map(defined).collect())
        })
    }
}
