//! Finds the best few declarations while opening as few files as possible.
//!
//! The name index gives leads: files that hold a match, each with a bound on how early that match
//! can sort. Files are opened in that order until no later lead can improve the page.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use foldhash::HashSet;

use crate::navigate::{Entity, FileFilter, MatchKind, Order, Outline, View};
use crate::project::RelativePath;
use crate::store::{FileId, FileSet, Posting, Tag, Tags, tag};
use crate::syntax::facts::{Kind, qualify};

/// Beyond the page, this many files are opened just to give an exact total.
const FILES_FOR_A_TOTAL: usize = 200;
/// About 0.1 s.
const MOST_FILES: usize = 3000;
const MOST_LEADS: usize = 100_000;

/// The first items of an ordered result.
pub struct Page<T> {
    pub items: Vec<T>,
    /// A lower bound unless the search was complete.
    pub total: usize,
    pub is_complete: bool,
}

impl<T> Page<T> {
    pub fn of(mut items: Vec<T>, limit: usize) -> Self {
        let total = items.len();
        items.truncate(limit);
        Self { items, total, is_complete: true }
    }
}

/// What sorts before the qualified name does.
pub type Rank = (u8, u8);
type Key = (Rank, String, RelativePath, u32, usize);
/// A file, and whether it stands for exactly one match.
type Lead = (FileId, bool);

#[derive(Default, Clone)]
struct WantedTags {
    pairs: HashSet<(Tag, Tag)>,
    /// A bit for each first byte of a name's tag. It turns most away more quickly.
    first_bytes: [u32; 8],
}

impl WantedTags {
    fn add(&mut self, name: &str, scope: &str) {
        let name = tag(name);
        self.first_bytes[usize::from(name[0] / 32)] |= 1 << (name[0] % 32);
        self.pairs.insert((name, tag(scope)));
    }

    fn has(&self, Tags { name, scope, .. }: Tags) -> bool {
        self.first_bytes[usize::from(name[0] / 32)] >> (name[0] % 32) & 1 == 1
            && self.pairs.contains(&(name, scope))
    }
}

#[derive(Clone)]
pub struct Collector<'a> {
    view: &'a View<'a>,
    pub files: FileFilter,
    order: Order,
    limit: usize,
    /// For each place in the order, the files that hold a match there or later.
    leads: BTreeMap<(Rank, String), Vec<Lead>>,
    pub lead_count: usize,
    /// The tags of the names and scopes that the leads stand for. Only those are unpacked.
    wanted: WantedTags,
    /// Files in which anything may match.
    unspecific: FileSet,
    best: BTreeMap<Key, (MatchKind, Entity)>,
    opened: HashSet<RelativePath>,
    total: usize,
    pub is_complete: bool,
    /// Lets a filtered search end with its page.
    pub skips_total: bool,
    pub most_files: usize,
}

impl<'a> Collector<'a> {
    pub fn new(view: &'a View<'a>, files: &FileFilter, order: Order, limit: usize) -> Self {
        let (leads, wanted, unspecific, best, opened) = Default::default();
        Self {
            view,
            files: files.clone(),
            order,
            limit,
            leads,
            lead_count: 0,
            wanted,
            unspecific,
            skips_total: false,
            most_files: MOST_FILES,
            best,
            opened,
            total: 0,
            is_complete: true,
        }
    }

    /// Follows the index from each of `names`. `judge` is given a kind, a scope and a name; where
    /// the kind is absent it says how the members of that scope would match.
    pub fn add_leads(
        &mut self,
        names: &[impl AsRef<str>],
        judge: impl Fn(Option<Kind>, &str, &str) -> Option<MatchKind>,
    ) -> Result<()> {
        self.add_leads_among(names, |_, _| Ok(()), judge)
    }

    /// `narrow` drops postings of a name before their scopes are looked up.
    pub fn add_leads_among(
        &mut self,
        names: &[impl AsRef<str>],
        narrow: impl Fn(&str, &mut Vec<Posting>) -> Result<()>,
        judge: impl Fn(Option<Kind>, &str, &str) -> Option<MatchKind>,
    ) -> Result<()> {
        let names: BTreeSet<String> =
            names.iter().map(|it| it.as_ref().to_ascii_lowercase()).collect();
        for name in names {
            if self.lead_count > MOST_LEADS {
                self.is_complete = false;
                break;
            }
            for (name, postings) in self.view.postings(&name)?.iter() {
                let mut postings = postings.to_vec();
                narrow(name, &mut postings)?;
                for run in postings.chunk_by(|a, b| a.scope == b.scope) {
                    let scope = &*self.view.scope(run[0].scope)?;
                    let mut kinds = Vec::new();
                    for posting in run {
                        kinds.extend(Some(posting.kind).filter(|it| !kinds.contains(it)));
                    }
                    for (kind, fit) in
                        kinds.into_iter().filter_map(|kind| Some((kind, judge(kind, scope, name)?)))
                    {
                        let place = self.order.place(fit, kind, qualify(scope, name));
                        let files = run
                            .iter()
                            .filter(|posting| posting.kind == kind)
                            .map(|posting| (posting.file, kind.is_some()));
                        match kind {
                            Some(_) => self.wanted.add(name, scope),
                            None => {
                                files.clone().for_each(|(file, _)| self.unspecific.insert(file))
                            }
                        }
                        self.leads
                            .entry(place)
                            .or_default()
                            .extend(files.inspect(|_| self.lead_count += 1));
                    }
                }
            }
        }
        Ok(())
    }

    /// Adds files about which nothing is known but that they may hold matches.
    pub fn add_files(&mut self, files: impl IntoIterator<Item = FileId>) {
        self.leads.entry(Default::default()).or_default().extend(
            files
                .into_iter()
                .inspect(|file| self.unspecific.insert(*file))
                .map(|file| (file, false)),
        );
    }

    /// With the `judge` of [`Self::add_leads`].
    pub fn finish_by_name(
        self,
        judge: impl Fn(Option<Kind>, &str, &str) -> Option<MatchKind>,
    ) -> Result<Page<(MatchKind, Entity)>> {
        self.finish(|entity| entity.glance(|kind, scope, name| judge(Some(kind), scope, name)))
    }

    pub fn finish(
        mut self,
        judge: impl Fn(&Entity) -> Option<MatchKind>,
    ) -> Result<Page<(MatchKind, Entity)>> {
        if let FileFilter::One(outline) = &self.files.clone() {
            self.leads.clear();
            self.is_complete = true;
            self.open(outline, true, &judge);
        }
        // A file that is passed over here may yet be opened for another lead, and is then counted in full.
        let (mut seen, mut passed) = (FileSet::default(), Vec::new());
        let is_filtered = matches!(self.files, FileFilter::Where(_)) && !self.skips_total;
        for ((rank, name), mut leads) in std::mem::take(&mut self.leads) {
            leads.retain(|(file, _)| !seen.contains(*file));
            let may_matter = is_filtered
                || self.may_enter((rank, &name, None))
                || self.opened.len() < FILES_FOR_A_TOTAL && leads.iter().any(|lead| !lead.1);
            if !may_matter {
                passed.extend(leads);
                continue;
            }
            // Once a file that is in path order comes too late for the page, so do all after it.
            let (summary, mut is_past_page) = (&self.view.summary, false);
            leads.sort_unstable_by_key(|&(file, _)| (summary.is_in_order(file), file));
            for (file, is_one) in leads {
                if is_past_page
                    && !is_filtered
                    && (is_one || self.opened.len() >= FILES_FOR_A_TOTAL)
                {
                    passed.push((file, is_one));
                    continue;
                }
                let path = self.view.path(file)?.filter(|path| self.files.accepts(path));
                let Some(path) = path.filter(|path| !self.opened.contains(path)) else { continue };
                let may_enter = self.may_enter((rank, &name, Some(&path)));
                is_past_page = !may_enter && summary.is_in_order(file);
                if self.opened.len() < self.most_files && may_enter
                    || !is_one && self.opened.len() < FILES_FOR_A_TOTAL
                {
                    seen.insert(file);
                    let is_whole = self.unspecific.contains(file);
                    self.view.outline_by_id(file)?.inspect(|it| self.open(it, is_whole, &judge));
                } else {
                    self.is_complete &= !may_enter;
                    passed.push((file, is_one));
                }
            }
        }
        for (_, is_one) in passed.into_iter().filter(|(file, _)| !seen.contains(*file)) {
            self.total += usize::from(is_one);
            self.is_complete &= is_one;
        }
        Ok(Page {
            items: self.best.into_values().collect(),
            total: self.total,
            is_complete: self.is_complete,
        })
    }

    fn may_enter(&self, (rank, name, path): (Rank, &str, Option<&RelativePath>)) -> bool {
        if self.best.len() < self.limit {
            return true;
        }
        let last = self.best.last_key_value();
        last.is_none_or(|(key, _)| (rank, name, path) <= (key.0, key.1.as_str(), Some(&key.2)))
    }

    fn open(
        &mut self,
        outline: &Arc<Outline>,
        is_whole: bool,
        judge: &impl Fn(&Entity) -> Option<MatchKind>,
    ) {
        if !self.files.accepts(&outline.file.path) || !self.opened.insert(outline.file.path.clone())
        {
            return;
        }
        let tagged = outline.tagged(|it| is_whole || self.wanted.has(it));
        let found: Vec<_> = tagged.filter_map(|entity| Some((judge(&entity)?, entity))).collect();
        for (fit, entity) in found {
            self.total += 1;
            let (rank, name) =
                self.order.place(fit, Some(entity.kind), outline.facts.qualified_name(&entity));
            if self.may_enter((rank, &name, Some(entity.path()))) {
                self.best.insert(
                    (rank, name, entity.path().clone(), entity.lines.start_line, entity.index),
                    (fit, entity),
                );
                if self.best.len() > self.limit {
                    self.best.pop_last();
                }
            }
        }
    }
}
