//! Finds where `##` may build a name. The patterns of the project's macros say how the name could be split, and the
//! part that no macro spells must be an argument somewhere.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::coverage::Gap;
use super::finder::Finder;
use super::mentions::{found_in, holding};
use super::through_macros::Leads;
use crate::navigate::Entity;
use crate::project::RelativePath;
use crate::sema::FileClassifier;
use crate::store::{FileId, FileSet};
use crate::syntax::expand::{callees_with_argument, is_joint, is_parameter, unspelled_parts};
use crate::syntax::facts::Kind;
use crate::syntax::text::words::has_word;

/// Of more files than this, only those that also name a pasting macro are read.
const FEW_FILES: usize = 200;
/// So many files may give one part as an argument.
const MOST_SUPPLIERS: usize = 100;
/// A name is split at so many of its humps, for macros that paste two arguments together, if few files hold both halves.
const MOST_SPLITS: usize = 8;
const FEW_WITH_HALVES: usize = 40;
const MOST_PASTINGS: usize = 2;

/// A macro call that has a part of the name as an argument.
struct Supply {
    callee: String,
    /// Where the argument stands, if that may be in a `#define`.
    in_directive: Option<usize>,
}

/// The calls that have `part` as an argument, at an offset that `accepts` takes. Nothing if there are none.
fn supplies(text: &str, part: &str, accepts: impl Fn(usize) -> bool) -> Option<Vec<Supply>> {
    let calls = callees_with_argument(text, part);
    let supply = |(callee, at): (&str, usize)| Supply {
        callee: callee.into(),
        in_directive: may_be_in_directive(text, at).then_some(at),
    };
    let all: Vec<_> =
        calls.filter(|it| accepts(it.1) && !is_parameter(text, it.1, part)).map(supply).collect();
    (!all.is_empty()).then_some(all)
}

impl Finder<'_> {
    pub(super) fn leads_by_pasting(&mut self, subject: &Entity) -> Result<Leads> {
        let (snapshot, name, mut leads) =
            (self.catalog.snapshot, subject.name.as_str(), Leads::default());
        for (part, pasters) in &self.pasters_by_part(name, &mut leads)? {
            let paths = snapshot.paths_of(&self.narrowed(self.files_with(&[part])?, pasters)?)?;
            let suppliers = found_in(snapshot, paths, |text| supplies(text, part, |_| true));
            self.add_suppliers(&mut leads, suppliers, part, name, pasters)?;
        }
        let joints = (1..name.len()).filter(|&at| is_joint(name, at));
        // The macro may give the underscore between them.
        let halves =
            joints.take(MOST_SPLITS).map(|at| name.split_at(at)).flat_map(|(half, other)| {
                [(half, other)]
                    .into_iter()
                    .chain(other.strip_prefix('_').map(|other| (half, other)))
            });
        for (half, other) in halves.filter(|it| !it.1.is_empty()) {
            let files = Some(self.files_with(&[half, other])?)
                .filter(|it| it.len() <= FEW_WITH_HALVES)
                .unwrap_or_default();
            let pairs = found_in(snapshot, snapshot.paths_of(&files)?, |text| {
                supplies(text, half, |at| {
                    text[at + half.len()..].trim_start_matches([',', ' ']).starts_with(other)
                })
            });
            self.add_suppliers(&mut leads, pairs, half, name, &BTreeSet::new())?;
        }
        Ok(leads)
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

    fn narrowed(&self, mut files: Vec<FileId>, pasters: &BTreeSet<String>) -> Result<Vec<FileId>> {
        if files.len() > FEW_FILES {
            let mut naming = FileSet::default();
            for paster in pasters.iter().take(FEW_FILES) {
                let read = || self.catalog.or_note(self.files_with(&[paster])).into();
                self.naming_pasters.get(paster, read).iter().for_each(|it| naming.insert(*it));
            }
            files.retain(|it| naming.contains(*it));
        }
        Ok(files)
    }

    /// Follows the macro calls among `suppliers` that have `part` as an argument.
    fn add_suppliers(
        &mut self,
        leads: &mut Leads,
        suppliers: Vec<(RelativePath, Vec<Supply>)>,
        part: &str,
        name: &str,
        pasters: &BTreeSet<String>,
    ) -> Result<()> {
        let (catalog, snapshot) = (self.catalog, self.catalog.snapshot);
        let mut followed = 0;
        for (path, supplies) in suppliers {
            let definitions = LazyCell::new(|| {
                let outline = catalog.or_note(snapshot.outline_with_text(&path))?;
                Some((catalog.macros_of(outline.file.id), outline))
            });
            let mut is_followed = false;
            for Supply { callee, in_directive } in &supplies {
                let holder = in_directive.and_then(|offset| {
                    let (all, outline) = definitions.as_ref()?;
                    let holds_it =
                        |it: &&Entity| it.code.is_some_and(|code| code.range().contains(&offset));
                    Some((all.iter().find(holds_it)?, outline))
                });
                if let Some((list, outline)) = holder.filter(|(it, _)| {
                    !leads.macros.contains(&it.name) && !leads.callees.contains(&it.name)
                }) {
                    is_followed = true;
                    if FileClassifier::in_search_of(catalog, outline, &[]).expands_to(list, name) {
                        leads.macros.insert(list.name.clone());
                    } else {
                        self.add_users_of_list(leads, list, callee, pasters)?;
                    }
                } else if holder.is_none() && catalog.has(callee, Kind::Macro) {
                    is_followed = true;
                    leads.paths.insert(path.clone());
                    leads.supplied.entry(callee.into()).or_default().insert(part.into());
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
        let neighbours = self.catalog.macros_of(list.outline.file.id);
        while let Some(larger) = neighbours
            .iter()
            .find(|it| {
                !lists.contains(&it.name)
                    && lists.iter().any(|name| has_word(it.replacement(), name))
            })
            .filter(|_| lists.len() < FEW_FILES)
        {
            lists.insert(larger.name.clone());
        }
        for name in lists {
            let files = self.narrowed(self.files_with(&[&name])?, pasters)?;
            let has_it = |text: &str| has_word(text, &name);
            let snapshot = self.catalog.snapshot;
            leads.paths.extend(holding(snapshot, snapshot.paths_of(&files)?, has_it));
            leads.callees.insert(name);
        }
        Ok(())
    }
}

/// Unpacking a file's macros takes longer than a look at the line.
fn may_be_in_directive(text: &str, offset: usize) -> bool {
    let (earlier, line) = text[..offset].rsplit_once('\n').unwrap_or(("", &text[..offset]));
    line.contains('#') || line.contains("*/") || earlier.trim_end().ends_with('\\')
}
