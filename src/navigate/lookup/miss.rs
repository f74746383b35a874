//! What to say when a name is not found: which are near, and where it could be hiding.

use std::collections::BTreeSet;

use anyhow::Result;

use super::signature::Signature;
use super::{SymbolMatch, Wanted};
use crate::navigate::{AskedName, FileFilter, Pattern, TextScope, View};
use crate::project::{Checkout, RelativePath, SkipReason, decode};
use crate::store::NameFilter;
use crate::syntax::facts::Lines;

const MOST_NEAR: usize = 5;
const MOST_PLACES: usize = 3;
/// A miss looks at this many entries of skipped folders, and reads this many bytes. Each comes to about 50 ms.
const MOST_SKIPPED_ENTRIES: usize = 3000;
const MOST_SKIPPED_BYTES: usize = 16 << 20;

/// Where text is that the index may have missed.
#[derive(Default)]
pub struct Whereabouts {
    /// Lines that hold it and could not be parsed.
    pub damaged: Vec<(RelativePath, u32)>,
    /// Files that hold it and are not indexed.
    pub skipped: Vec<RelativePath>,
    /// Files that could not be read, and folders that were too large to look through.
    pub unsearched: Vec<RelativePath>,
    /// What those lead to is not searched either.
    pub has_links_leaving_root: bool,
    /// Other lines that hold it.
    pub mentions: Vec<(RelativePath, u32)>,
}

impl View<'_> {
    /// The same name in other scopes, else names that hold it or differ by a slip.
    pub fn symbols_near(&self, query: &str) -> Result<Vec<SymbolMatch>> {
        let (name, any) = (own_name(query), Wanted::default());
        let mut near = self.matches(&name, &any)?.1.items;
        let (lower, allowed) = (name.to_ascii_lowercase(), (name.len() / 4).min(2));
        if near.is_empty() && allowed > 0 && name.is_ascii() {
            // A slip leaves one of three pieces whole.
            let pieces = lower.as_bytes().chunks(lower.len().div_ceil(3)).flat_map(str::from_utf8);
            let slips = |other: &str| strsim::osa_distance(&other.to_ascii_lowercase(), &lower);
            let admits =
                |it: &str, _| it.len().abs_diff(lower.len()) <= allowed && slips(it) <= allowed;
            let (names, _) =
                self.names_matching(&NameFilter::holding(&pieces.collect::<Vec<_>>(), &admits))?;
            let names: BTreeSet<_> =
                names.iter().map(|it| (slips(it), it.to_ascii_lowercase())).collect();
            for (_, name) in names.iter().take(MOST_NEAR) {
                near.extend(self.named(name, &any)?.items);
            }
        }
        let scope = AskedName::new(query).whole.rsplit("::").nth(1).unwrap_or_default().to_owned();
        near.sort_by_key(|symbol| !symbol.main().container().ends_with(&scope));
        near.truncate(MOST_NEAR);
        Ok(near)
    }

    pub fn whereabouts_of_name(&self, query: &str) -> Result<Whereabouts> {
        let name = own_name(query);
        let pattern = Pattern::literal(&name, true, true)?;
        let mut found = self.whereabouts(&pattern)?;
        let holders = self.files_with_words(&pattern.words)?;
        let may_hold = |id| holders.as_ref().is_none_or(|all| all.binary_search(&id).is_ok());
        for file in self.files_with_diagnostics()?.into_iter().filter(|file| may_hold(file.id)) {
            let Some(outline) = self.outline_with_text(&file.path)? else { continue };
            for lines in outline.facts.diagnostics.iter().filter_map(|it| it.lines) {
                let first = pattern.lines(outline.text(), lines, 1)?;
                found.damaged.extend(first.iter().map(|hit| (file.path.clone(), hit.line)));
            }
        }
        found.damaged.sort();
        found.damaged.dedup();
        found.damaged.truncate(MOST_PLACES);
        let mentions =
            self.search_text(&pattern, &TextScope::Ranked(FileFilter::All), 0, MOST_PLACES)?;
        found.mentions = mentions.matches.into_iter().map(|hit| (hit.path, hit.line)).collect();
        found.mentions.retain(|place| !found.damaged.contains(place));
        Ok(found)
    }

    /// Looks through the sources that the index leaves out, as far as that is quick.
    pub fn whereabouts(&self, pattern: &Pattern) -> Result<Whereabouts> {
        let failed = self.files_with_diagnostics()?.into_iter().filter(|file| file.hash.is_none());
        let mut found = Whereabouts {
            unsearched: failed.map(|file| file.path).collect(),
            has_links_leaving_root: !self.links_leaving_root()?.is_empty(),
            ..Whereabouts::default()
        };
        let (mut entries, mut bytes) = (0, 0);
        let has_source_name = self.source_names();
        for skipped in self.skipped()? {
            if matches!(skipped.reason, SkipReason::SymbolicLink | SkipReason::WorkTree) {
                continue;
            }
            let mut walk = ignore::WalkBuilder::new(self.root.join(&skipped.path));
            // Agents keep their work trees in hidden folders.
            walk.standard_filters(false).filter_entry(|entry| !is_linked_work_tree(entry));
            for entry in walk.build() {
                entries += 1;
                let has_room = entries <= MOST_SKIPPED_ENTRIES
                    && bytes <= MOST_SKIPPED_BYTES
                    && found.skipped.len() < MOST_PLACES;
                let (Ok(entry), true) = (entry, has_room) else {
                    found.unsearched.push(skipped.path);
                    break;
                };
                let Some(path) = self.root.below(entry.path()).filter(|path| has_source_name(path))
                else {
                    continue;
                };
                let Ok(decoded) = self.root.read(&path).and_then(|it| decode(it.bytes, None))
                else {
                    continue;
                };
                bytes += decoded.text.len();
                if !pattern.lines(&decoded.text, Lines::new(1, u32::MAX), 1)?.is_empty() {
                    found.skipped.push(path);
                }
            }
        }
        Ok(found)
    }
}

fn is_linked_work_tree(entry: &ignore::DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
        && Checkout::at(entry.path()).is_some_and(|checkout| checkout.is_linked())
}

fn own_name(query: &str) -> String {
    let name = Signature::parse(query).map_or_else(|| query.into(), |signature| signature.name);
    AskedName::new(&name).last_part().into()
}
