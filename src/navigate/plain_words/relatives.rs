//! What other declarations say of a function: its prototype, and the method that it overrides.

use anyhow::Result;
use foldhash::HashMap;

use super::fields::{Candidate, CountedFile};
use crate::navigate::Entity;
use crate::sema::{Catalog, TranslationUnit};
use crate::snapshot::Snapshot;
use crate::syntax::text::words::has_word;

/// A name that more functions have, such as `main`, says nothing of which is meant.
const MOST_NAMESAKES: usize = 8;
/// Each costs a look at the bases of its namesakes' classes.
const MOST_INTERFACES: usize = 6;
/// An override does what the interface says only in its own way.
const INHERITED_SHARE: f64 = 0.7;

impl Candidate {
    fn take_on(&mut self, summary: &[f64], share: f64) {
        for (number, said) in summary.iter().enumerate() {
            let gain = (share * said - self.summary[number]).max(0.0);
            self.summary[number] += gain;
            self.counts.frequencies[number] += gain;
        }
    }
}

/// A prototype's comment describes the definition. Returns the prototypes that were folded into theirs.
pub fn fold_prototypes(files: &mut [CountedFile]) -> Vec<Candidate> {
    let name = |it: &Candidate| {
        it.entity.glance(|_, scope, name| {
            xxhash_rust::xxh3::xxh3_64_with_seed(
                name.as_bytes(),
                xxhash_rust::xxh3::xxh3_64(scope.as_bytes()),
            )
        })
    };
    let mut definitions: HashMap<u64, Vec<(usize, usize)>> = HashMap::default();
    let mut prototypes = Vec::new();
    for (number, file) in files.iter_mut().enumerate() {
        prototypes.extend(
            file.candidates.extract_if(.., |it| it.kind.is_prototype()).map(|it| (number, it)),
        );
        for (at, candidate) in
            file.candidates.iter().enumerate().filter(|it| it.1.kind.is_callable())
        {
            definitions.entry(name(candidate)).or_default().push((number, at));
        }
    }
    let mut folded = Vec::new();
    for (home, prototype) in prototypes {
        let Some(places) =
            definitions.get(&name(&prototype)).filter(|it| it.len() <= MOST_NAMESAKES)
        else {
            files[home].candidates.push(prototype);
            continue;
        };
        for &(file, at) in places {
            files[file].candidates[at].take_on(&prototype.summary, 1.0);
        }
        folded.push(prototype);
    }
    folded
}

/// An interface is documented once, and its overrides hold the code. Those that fit the question best pass their comments on.
pub fn inherit_comments(
    snapshot: &Snapshot,
    files: &mut [CountedFile],
    prototypes: &[Candidate],
) -> Result<()> {
    let terms = |it: &Candidate| it.summary.iter().filter(|it| **it >= 1.0).count();
    let all = files.iter().flat_map(|it| &it.candidates).chain(prototypes);
    let documented =
        all.filter(|it| it.kind.is_callable() && it.comment.is_some() && terms(it) > 1);
    let mut interfaces: Vec<_> =
        documented.filter(|it| has_word(&it.entity.signature, "virtual")).collect();
    interfaces.sort_by_key(|it| std::cmp::Reverse(terms(it)));
    let interfaces: Vec<(Entity, Vec<f64>)> = interfaces
        .iter()
        .take(MOST_INTERFACES)
        .map(|it| (it.entity.clone(), it.summary.clone()))
        .collect();
    Catalog::ask(snapshot, |catalog| {
        for (interface, summary) in &interfaces {
            let all = files.iter_mut().flat_map(|it| &mut it.candidates);
            let defined = all.filter(|it| it.kind.is_function_definition());
            let namesakes: Vec<_> = defined
                .filter(|it| it.entity.glance(|_, _, name| name == interface.name))
                .collect();
            for candidate in
                Some(namesakes).into_iter().filter(|it| it.len() <= MOST_NAMESAKES).flatten()
            {
                let method = catalog.decl(&candidate.entity);
                if TranslationUnit::of(catalog, &method)
                    .overridden(&method)
                    .iter()
                    .any(|it| it.entity.is(interface))
                {
                    candidate.take_on(summary, INHERITED_SHARE);
                }
            }
        }
        Ok(())
    })
}
