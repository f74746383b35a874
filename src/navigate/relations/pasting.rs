//! Finds where `##` may build a name. The patterns of the project's macros say how the name could be split, and the
//! part that no macro spells must be an argument somewhere.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use super::coverage::Gap;
use super::finder::Finder;
use super::mentions::holding;
use super::supplies::{Calls, Candidates, PartSearch, Suppliers, Supply, suppliers};
use super::through_macros::Leads;
use crate::navigate::{Entity, Outline};
use crate::sema::FileClassifier;
use crate::store::FileId;
use crate::syntax::expand::{is_joint, unspelled_parts};
use crate::syntax::facts::Kind;
use crate::syntax::lex::{TokenKind, plain_tokens};
use crate::syntax::text::words::has_word;

/// Of more files than this, only those that also name a pasting macro are read.
const FEW_FILES: usize = 200;
/// So many files may give one part as an argument.
const MOST_SUPPLIERS: usize = 100;
/// A name is split at so many of its humps, for macros that paste two arguments together, if few files hold both halves.
const MOST_SPLITS: usize = 8;
const FEW_WITH_HALVES: usize = 40;
const MOST_PASTINGS: usize = 2;

impl Finder<'_> {
    /// `declarations` are those of the subject.
    pub(super) fn leads_by_pasting(&mut self, declarations: &[Entity]) -> Result<Leads> {
        let (name, mut leads) = (declarations[0].name.as_str(), Leads::default());
        let for_part = |(part, pasters)| PartSearch {
            part,
            calls: Calls::All,
            files: self.narrowed(part, &pasters),
            pasters,
        };
        let mut searches: Vec<_> =
            self.pasters_by_part(name, &mut leads)?.into_iter().map(for_part).collect();
        searches.extend(self.searches_for_halves(name));
        searches.extend(self.searches_like_declarations(declarations));
        for (search, suppliers) in searches.iter().zip(suppliers(self.catalog.snapshot, &searches)?)
        {
            self.add_suppliers(&mut leads, suppliers, search, name)?;
        }
        Ok(leads)
    }

    /// A name that is declared as `FN(Store)` is used that way too, whatever gives the rest of it.
    fn searches_like_declarations<'n>(&self, declarations: &'n [Entity]) -> Vec<PartSearch<'n>> {
        let (name, mut calls) = (&declarations[0].name, BTreeSet::new());
        for made in declarations.iter().filter_map(|it| it.made()) {
            let words = plain_tokens(&made.call).skip(1).filter(|it| it.kind == TokenKind::Word);
            let parts =
                words.map(|it| it.text(&made.call)).filter(|it| it != name && name.contains(it));
            calls.extend(parts.max_by_key(|it| it.len()).map(|part| (made.macro_name(), part)));
        }
        let search = |(callee, part)| PartSearch {
            part,
            calls: Calls::Of(callee),
            pasters: BTreeSet::new(),
            files: all_of(self.files_with(&[part, callee])),
        };
        calls.into_iter().map(search).collect()
    }

    fn searches_for_halves<'n>(&self, name: &'n str) -> impl Iterator<Item = PartSearch<'n>> {
        let joints = (1..name.len()).filter(|&at| is_joint(name, at));
        // The macro may give the underscore between them.
        let halves =
            joints.take(MOST_SPLITS).map(|at| name.split_at(at)).flat_map(|(half, other)| {
                [(half, other)]
                    .into_iter()
                    .chain(other.strip_prefix('_').map(|other| (half, other)))
            });
        let searches = halves.filter(|it| !it.1.is_empty()).map(|(part, other)| PartSearch {
            part,
            calls: Calls::Followed(other),
            pasters: BTreeSet::new(),
            files: all_of(self.files_with(&[part, other])),
        });
        searches.filter(|it| it.files.len() <= FEW_WITH_HALVES)
    }

    /// For each part that must be an argument somewhere, the macros that would paste it. A macro whose parts cannot be searched for becomes a lead.
    fn pasters_by_part<'n>(
        &self,
        name: &'n str,
        leads: &mut Leads,
    ) -> Result<BTreeMap<&'n str, BTreeSet<String>>> {
        let mut by_part: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
        // A part may be pasted together in turn.
        let (mut wholes, mut is_split) = (vec![(name, MOST_PASTINGS)], BTreeSet::new());
        while let Some((whole, pastings)) = wholes.pop() {
            for paste in self.catalog.snapshot.pastes_of(whole)? {
                let ways = unspelled_parts(&paste.pattern, whole);
                let spelled = paste.pattern.bytes().filter(|it| *it != b'*').count();
                let lead = ((spelled + 1) * 2 > name.len()).then(|| paste.name.clone());
                // Two arguments may meet anywhere in the name.
                leads.macros.extend(lead.clone().filter(|_| paste.pattern.contains("**")));
                // A pattern such as `*_*` fits most names somehow. The search for two halves stands in for it.
                for parts in ways.iter().filter(|_| ways.len() == 1 || spelled > 1) {
                    let words =
                        parts.iter().filter(|it| !it.starts_with(|it: char| it.is_ascii_digit()));
                    match words.max_by_key(|it| it.len()) {
                        // The word filter knows no numbers.
                        None => leads.macros.extend(lead.clone()),
                        // One letter is an argument all over a large project, and seldom a part of a part.
                        Some(part) if part.len() == 1 && pastings < MOST_PASTINGS => {
                            leads.macros.extend(lead.clone())
                        }
                        Some(&part) => {
                            if pastings > 1 && ways.len() == 1 && is_split.insert(part) {
                                wholes.push((part, pastings - 1));
                            }
                            by_part.entry(part).or_default().insert(paste.name.clone());
                        }
                    }
                }
            }
        }
        Ok(by_part)
    }

    /// The files that may hold the word. If they are many, those that may name one of `pasters` too.
    fn narrowed(&self, word: &str, pasters: &BTreeSet<String>) -> Candidates {
        let (files, mut naming) = (self.files_with(&[word]), Candidates::new());
        if files.len() <= FEW_FILES {
            return all_of(files);
        }
        for paster in pasters {
            let with_paster = self.files_with(&[paster]).into_iter();
            for file in with_paster.filter(|it| files.binary_search(it).is_ok()) {
                naming.entry(file).or_default().push(paster.clone());
            }
        }
        naming
    }

    /// Follows the macro calls among `suppliers` that have the part as an argument.
    fn add_suppliers(
        &mut self,
        leads: &mut Leads,
        suppliers: Suppliers,
        PartSearch { part, pasters, .. }: &PartSearch,
        name: &str,
    ) -> Result<()> {
        let (catalog, snapshot) = (self.catalog, self.catalog.snapshot);
        let mut followed = 0;
        for (path, supplies) in suppliers {
            let definitions = LazyCell::new(|| {
                catalog.or_note(snapshot.outline_with_text(&path)).map(Definitions::of)
            });
            let mut is_followed = false;
            for supply @ Supply { callees, in_directive, .. } in &supplies {
                let holder = in_directive.and_then(|offset| definitions.as_ref()?.around(offset));
                if let Some(list) = holder.as_ref().filter(|it| {
                    !leads.macros.contains(&it.name) && !leads.callees.contains(&it.name)
                }) {
                    is_followed = true;
                    if FileClassifier::in_search_of(catalog, &list.outline, &[])
                        .expands_to(list, name)
                    {
                        leads.macros.insert(list.name.clone());
                    } else {
                        self.add_users_of_list(leads, list, &callees[0], pasters)?;
                    }
                } else if holder.is_none()
                    && let Some(callee) = self.outermost_paster(supply)
                {
                    is_followed = true;
                    leads.paths.insert(path.clone());
                    leads.supplied.entry(callee.into()).or_default().insert((*part).into());
                }
            }
            followed += usize::from(is_followed);
            if followed > MOST_SUPPLIERS {
                self.coverage.note(Gap::Macros);
                break;
            }
        }
        Ok(())
    }

    /// The outermost of the macros that the part passes through and that may paste it.
    fn outermost_paster<'s>(&self, supply: &'s Supply) -> Option<&'s str> {
        let Supply { callees, arguments, .. } = supply;
        // It may call a macro that it is given.
        let is_given_one = || {
            let mut words = plain_tokens(arguments).filter(|it| it.kind == TokenKind::Word);
            words.any(|it| self.catalog.may_paste(it.text(arguments)))
        };
        let macros = callees.iter().take_while(|it| self.catalog.has(it, Kind::Macro)).enumerate();
        let pasters =
            macros.filter(|(at, it)| self.catalog.may_paste(it) || *at == 0 && is_given_one());
        pasters.last().map(|it| it.1.as_str())
    }

    /// `list` calls `callee`, which each of its users may give or define.
    fn add_users_of_list(
        &mut self,
        leads: &mut Leads,
        list: &Entity,
        callee: &str,
        pasters: &BTreeSet<String>,
    ) -> Result<()> {
        let is_given = has_word(list.text_of(&list.parts.parameters), callee);
        if !is_given && !self.catalog.has(callee, Kind::Macro) {
            return Ok(());
        }
        let mut lists = BTreeSet::from([list.name.clone()]);
        // A list is part of larger ones in its own file.
        let mut pending = vec![list.name.clone()];
        while let Some(name) = pending.pop().filter(|_| lists.len() < FEW_FILES) {
            let larger = self.catalog.macros_naming(list.outline.file.id, &name).into_iter();
            pending.extend(larger.map(|it| it.name.clone()).filter(|it| lists.insert(it.clone())));
        }
        for name in lists {
            let files = Vec::from_iter(self.narrowed(&name, pasters).into_keys());
            let has_it = |text: &str| has_word(text, &name);
            let snapshot = self.catalog.snapshot;
            leads.paths.extend(holding(snapshot, snapshot.paths_of(&files)?, has_it));
            leads.callees.insert(name);
        }
        Ok(())
    }
}

fn all_of(files: Vec<FileId>) -> Candidates {
    files.into_iter().map(|it| (it, Vec::new())).collect()
}

/// The macros of one file.
struct Definitions {
    outline: Arc<Outline>,
    /// The replacement and the index of each, in order.
    replacements: Vec<(Range<usize>, usize)>,
}

impl Definitions {
    fn of(outline: Arc<Outline>) -> Self {
        let all = &outline.facts.declarations;
        let macros = all.tagged(|it| it.is_macro);
        let replacements =
            macros.filter_map(|at| Some((all.brief(at).code?.range(), at))).collect();
        Self { outline, replacements }
    }

    /// The one whose replacement holds the offset.
    fn around(&self, offset: usize) -> Option<Entity> {
        let later = self.replacements.partition_point(|it| it.0.end <= offset);
        let (_, index) = self.replacements.get(later).filter(|it| it.0.contains(&offset))?;
        Some(Entity { outline: self.outline.clone(), index: *index })
    }
}
