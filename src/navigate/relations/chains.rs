//! The shortest chains of calls from one function to another. The search goes down from the first through its
//! certain calls, and then up from the second until the two meet.

use anyhow::Result;
use foldhash::HashMap;

use super::coverage::Coverage;
use super::finder::Finder;
use super::incoming::{Use, UseSearch, leads_from};
use super::position::Position;
use crate::navigate::{Entity, FileFilter, View};
use crate::sema::{Access, Catalog, Doubt, FileClassifier, Resolver, is_special};
use crate::store::FileId;

const MOST_CHAINS: usize = 5;
const LONGEST_CHAIN: u32 = 20;
/// The way down reads at most this many bodies.
const MOST_BODIES: usize = 2000;

/// The first declaration of a function.
type FunctionKey = (FileId, usize);

/// One call in a chain.
#[derive(Clone)]
pub struct Hop {
    pub caller: Option<Entity>,
    pub position: Position,
    pub doubt: Option<Doubt>,
}

pub struct Chains {
    /// They have one length, and each starts in the first function.
    pub chains: Vec<Vec<Hop>>,
    /// There are others of that length.
    pub has_more: bool,
    pub coverage: Coverage,
}

/// For each function that was reached, the calls that reach it first, each with the function at its other end.
#[derive(Default)]
struct Reached(HashMap<FunctionKey, Vec<(FunctionKey, Hop)>>);

impl Reached {
    /// The ways from where the search began to `key`.
    fn ways_to(&self, key: FunctionKey) -> Vec<Vec<Hop>> {
        let mut ways = Vec::new();
        for (earlier, hop) in &self.0[&key] {
            if ways.len() <= MOST_CHAINS {
                ways.extend(
                    self.ways_to(*earlier).into_iter().map(|way| [way, vec![hop.clone()]].concat()),
                );
            }
        }
        if ways.is_empty() { vec![Vec::new()] } else { ways }
    }

    /// Adds the next level, and returns the functions that are new in it.
    fn add_level(&mut self, calls: Vec<(FunctionKey, FunctionKey, Hop)>) -> Vec<FunctionKey> {
        let (mut level, mut order) = (Reached::default(), Vec::new());
        for (reached, earlier, hop) in calls.into_iter().filter(|it| !self.0.contains_key(&it.0)) {
            let known = level.0.entry(reached).or_insert_with(|| {
                order.push(reached);
                Vec::new()
            });
            if known.iter().all(|it| it.0 != earlier) {
                known.push((earlier, hop));
            }
        }
        self.0.extend(level.0);
        order
    }
}

impl View<'_> {
    /// `from` and `to` are each the overloads of one name.
    pub fn chains(&self, from: &[&Entity], to: &[&Entity]) -> Result<Chains> {
        Catalog::ask(self, |catalog| {
            let key = |entity: &Entity| key_of(catalog, entity);
            let (goals, mut finder): (Vec<_>, _) =
                (to.iter().map(|it| key(it)).collect(), Finder::new(catalog));
            let (down, returning) = downwards(catalog, from, &goals)?;
            let is_called =
                |it: &&FunctionKey| down.0.get(*it).is_some_and(|calls| !calls.is_empty());
            let mut chains: Vec<_> =
                goals.iter().filter(is_called).flat_map(|it| down.ways_to(*it)).collect();
            chains.extend(returning.iter().flat_map(|(caller, hop)| {
                down.ways_to(*caller).into_iter().map(|way| [way, vec![hop.clone()]].concat())
            }));
            if chains.is_empty() {
                let meets = |found: &Use| {
                    found.user.as_ref().is_some_and(|it| down.0.contains_key(&key(it)))
                };
                let uses = finder
                    .levels(to, UseSearch::to_depth(LONGEST_CHAIN), &FileFilter::All, meets)?
                    .uses;
                let mut up = Reached(goals.iter().map(|it| (*it, Vec::new())).collect());
                for level in uses.chunk_by(|a, b| a.depth == b.depth) {
                    // A prototype that names a type runs nothing.
                    let runs = |it: &&Use| {
                        it.reference.access == Access::Call
                            || it.user.as_ref().is_none_or(|it| it.code.is_some())
                    };
                    let calls = level.iter().filter(runs).flat_map(|found| {
                        let hop = Hop {
                            caller: found.user.clone(),
                            position: found.position.clone(),
                            doubt: found.own_doubt,
                        };
                        let reached = leads_from(catalog, found)
                            .into_iter()
                            .map(|it| it.entity)
                            .chain(found.user.clone());
                        reached.map(move |it| (key(&it), key(&found.used), hop.clone()))
                    });
                    let calls = calls.filter(|it| up.0.contains_key(&it.1)).collect();
                    for middle in
                        up.add_level(calls).into_iter().filter(|it| down.0.contains_key(it))
                    {
                        for rest in up.ways_to(middle) {
                            let starts = down.ways_to(middle).into_iter();
                            chains.extend(starts.map(|start| {
                                start.into_iter().chain(rest.iter().rev().cloned()).collect()
                            }));
                        }
                    }
                }
            }
            let shortest = chains.iter().map(Vec::len).min();
            chains.retain(|it| Some(it.len()) == shortest);
            chains.sort_by_key(|chain| chain.iter().map(|hop| hop.doubt).max());
            let has_more = chains.len() > MOST_CHAINS;
            chains.truncate(MOST_CHAINS);
            Ok(Chains { chains, has_more, coverage: finder.coverage })
        })
    }
}

fn key_of(catalog: &Catalog, function: &Entity) -> FunctionKey {
    catalog.first_declaration(&catalog.decl(function)).key()
}

/// It ends with the level that reaches one of `goals`. Also returns the calls that come back to a goal among `from`.
fn downwards(
    catalog: &Catalog,
    from: &[&Entity],
    goals: &[FunctionKey],
) -> Result<(Reached, Vec<(FunctionKey, Hop)>)> {
    let mut functions: HashMap<FunctionKey, Entity> =
        from.iter().map(|&it| (key_of(catalog, it), it.clone())).collect();
    let mut level: Vec<FunctionKey> = from.iter().map(|it| key_of(catalog, it)).collect();
    let (mut reached, mut room) =
        (Reached(level.iter().map(|it| (*it, Vec::new())).collect()), MOST_BODIES);
    for _ in 0..LONGEST_CHAIN {
        let Some(left) = room.checked_sub(level.len()) else { break };
        let mut calls = Vec::new();
        for caller in level {
            crate::base::cancel::check()?;
            for definition in catalog.declarations_of(&catalog.decl(&functions[&caller])) {
                for (callee, hop) in certain_calls(catalog, &definition.entity)? {
                    calls.push((key_of(catalog, &callee), caller, hop));
                    functions.insert(key_of(catalog, &callee), callee);
                }
            }
        }
        let is_return =
            |callee: &FunctionKey| goals.contains(callee) && reached.0.contains_key(callee);
        let returning: Vec<_> =
            calls.iter().filter(|it| is_return(&it.0)).map(|it| (it.1, it.2.clone())).collect();
        if !returning.is_empty() {
            return Ok((reached, returning));
        }
        (level, room) = (reached.add_level(calls), left);
        if level.iter().any(|it| goals.contains(it)) {
            break;
        }
    }
    Ok((reached, Vec::new()))
}

fn certain_calls(catalog: &Catalog, function: &Entity) -> Result<Vec<(Entity, Hop)>> {
    let with_text =
        if function.code.is_some() { catalog.snapshot.entity_with_text(function)? } else { None };
    let Some(function) = with_text else { return Ok(Vec::new()) };
    let (classifier, owner) =
        (FileClassifier::new(catalog, &function.outline), catalog.decl(&function));
    let (Some(body), Some(code)) = (catalog.body(&owner), function.code) else {
        return Ok(Vec::new());
    };
    let resolver = Resolver::new(&classifier.unit, &owner, &body);
    let spelled = body
        .sites
        .iter()
        .map(|site| ((code.start + site.offset) as usize, resolver.classify_call(site)));
    let spelled =
        spelled.filter(|(_, it)| it.referent.candidates().iter().all(|it| !is_special(&it.decl)));
    let unspelled =
        classifier.implicit_calls(&function).into_iter().map(|it| (it.offset, it.verdict));
    let mut calls = Vec::new();
    for (offset, verdict) in
        spelled.chain(unspelled).filter(|(_, it)| it.access == Access::Call && it.is_certain())
    {
        let hop = Hop {
            caller: Some(function.clone()),
            position: Position::of(&classifier, offset),
            doubt: None,
        };
        calls.extend(
            verdict.referent.candidates().iter().map(|it| (it.decl.entity.clone(), hop.clone())),
        );
    }
    Ok(calls)
}
