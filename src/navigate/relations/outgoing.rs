//! What one body calls and touches.

use std::rc::Rc;

use anyhow::Result;

use crate::base::memo::Memo;
use crate::navigate::{Entity, View};
use crate::project::RelativePath;
use crate::sema::{
    Access, Catalog, Decl, FileClassifier, Found, MOST_CANDIDATES, Occurrence, Referent, Resolver,
    Spelling, TranslationUnit, body_of, code_of, note_graph,
};
use crate::syntax::body::{Body, Role, Site};
use crate::syntax::facts::Kind;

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
        Self { access, spelling, text: site.text.to_string(), line, target }
    }
}

pub(super) fn first_line(owner: &Entity) -> u32 {
    owner.lines.start_line + owner.code.map_or(0, |code| code.line_offset)
}

/// Each list is in source order.
pub struct BodyGraph {
    pub calls: Vec<Reference>,
    pub accesses: Vec<Reference>,
    /// The fields and variables that are called.
    pub pointers: Vec<Reference>,
    pub flow: Vec<(&'static str, u32)>,
}

pub struct MacroCalls {
    /// The names of the macros that were expanded.
    pub macros: Vec<String>,
    /// Each at the line of its macro.
    pub calls: Vec<Reference>,
    /// The macros whose expansions outgrew their budget.
    pub runaways: Vec<String>,
}

/// A call as it is exported: with the declaration that lookup finds, and no candidates.
pub struct CallRow {
    pub caller: Entity,
    pub name: String,
    pub reference: Reference,
}

/// What a site calls, if a reader would count it as a call.
fn called(site: &Site, resolver: &Resolver) -> Option<Referent> {
    let is_shown = site.role == Role::Call
        || site.role == Role::Implicit && matches!(&*site.name, "operator[]" | "operator()");
    if !is_shown {
        return None;
    }
    match resolver.classify_call(site).referent {
        Referent::Nothing => None,
        // An operator on an operand of unknown type is most likely built in.
        Referent::UnknownReceiver | Referent::NotFound
            if site.name == "operator[]" && site.role == Role::Implicit =>
        {
            None
        }
        Referent::Each { mut found, is_open: false } if found.len() == 1 => {
            Some(Referent::Resolved(found.remove(0)))
        }
        Referent::Each { found, .. } => Some(Referent::Ambiguous(found)),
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
            let reference = |site: &Site, callee: Referent| {
                let target = match callee {
                    Referent::Resolved(Found { decl, .. }) => Target::Resolved(
                        definitions
                            .get(&decl.key(), || catalog.definition_of(&decl))
                            .entity
                            .clone(),
                    ),
                    Referent::Ambiguous(found) => among(&found),
                    Referent::UnknownReceiver => namesakes(site, &resolver),
                    _ => Target::Unresolved,
                };
                Reference::at(site, function, &resolver, target)
            };
            let accessed = |site: &Site| match resolver.classify_name(site).referent {
                Referent::Nothing | Referent::Namespace(_) => None,
                Referent::Each { found, .. } => Some(reference(site, Referent::Ambiguous(found))),
                Referent::Resolved(found) if !found.decl.kind.is_data() => None,
                Referent::Ambiguous(found) if !found[0].decl.kind.is_data() => None,
                referent => Some(reference(site, referent)),
            };
            let through_pointer = |site: &Site| match resolver.classify_name(site).referent {
                Referent::Resolved(data) if site.role == Role::Call && data.decl.kind.is_data() => {
                    Some(reference(site, Referent::Resolved(data)))
                }
                _ => None,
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
                pointers: body.sites.iter().filter_map(through_pointer).collect(),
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

    /// The calls of the project's functions that the macros in a body make. `function` has its text, and may be a macro.
    pub fn calls_through_macros(&self, function: &Entity) -> Result<MacroCalls> {
        Catalog::ask(self, |catalog| {
            let classifier = FileClassifier::new(catalog, &function.outline);
            let (macros, occurrences) = classifier.called_by_macros(function);
            let reference = |Occurrence { offset, verdict, .. }| {
                let target = match (verdict.referent.candidates(), verdict.doubt) {
                    ([], _) => return None,
                    ([only], None) => {
                        Target::Resolved(catalog.definition_of(&only.decl).entity.clone())
                    }
                    ([only], _) if function.kind == Kind::Macro => {
                        Target::Resolved(catalog.definition_of(&only.decl).entity.clone())
                    }
                    (several, _) => among(several),
                };
                let line = classifier.table.line(offset as u32);
                Some(Reference {
                    access: Access::Call,
                    spelling: verdict.spelling,
                    text: verdict.text.into(),
                    line,
                    target,
                })
            };
            Ok(MacroCalls {
                runaways: catalog.runaways.take().into_iter().collect(),
                macros,
                calls: occurrences.into_iter().filter_map(reference).collect(),
            })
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
                            Some(Referent::Resolved(found)) => {
                                Target::Resolved(found.decl.entity.clone())
                            }
                            Some(Referent::Ambiguous(_)) => unlisted,
                            Some(Referent::UnknownReceiver) if catalog.has_method(&site.name) => {
                                unlisted
                            }
                            Some(_) => Target::Unresolved,
                        };
                        let reference = Reference::at(site, &caller, &resolver, target);
                        let name = match &reference.target {
                            Target::Resolved(functor) if functor.name == "operator()" => {
                                functor.name.clone()
                            }
                            _ => site.name.to_string(),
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
