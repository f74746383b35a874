//! Which file an `#include` means, with no include path to go by. Every tool asks here.

use std::rc::Rc;

use foldhash::HashSet;

use super::catalog::Catalog;
use crate::project::{RelativePath, Root};
use crate::snapshot::Alias;
use crate::store::FileId;
use crate::syntax::facts::{Import, ImportKind, Include, IncludeKind};

/// A project may have files of these names, but `<name.h>` means the system's.
const SYSTEM_HEADERS: &str = "assert complex ctype dirent errno fcntl fenv float inttypes io limits \
    locale malloc math memory poll pthread sched semaphore setjmp signal stdarg stdbool stddef stdint \
    stdio stdlib string strings time unistd wchar wctype windows";

impl Catalog<'_> {
    /// Like [`Self::included_files`], and also finds a file that is not indexed, which costs a look at the disk.
    pub fn included_paths(
        &self,
        from: &RelativePath,
        target: &str,
        is_quoted: bool,
    ) -> Vec<RelativePath> {
        match file_on_disk(self.snapshot.root, from, target, is_quoted) {
            Some(path) => vec![path],
            None => {
                self.included_files(from, target, is_quoted).into_iter().map(|it| it.1).collect()
            }
        }
    }

    /// Beside the file, else at the root, else the nearest whose path ends in `target`. The path may
    /// go through a link.
    pub fn included_files(
        &self,
        from: &RelativePath,
        target: &str,
        is_quoted: bool,
    ) -> Vec<(FileId, RelativePath)> {
        let target = target.replace('\\', "/");
        let is_system = match target.strip_suffix(".h") {
            _ if is_quoted => false,
            Some(stem) => {
                stem.starts_with("sys/") || SYSTEM_HEADERS.split(' ').any(|it| it == stem)
            }
            None => target.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_'),
        };
        if is_system {
            return Vec::new();
        }
        let named = self.files_named(target.rsplit('/').next().unwrap_or_default());
        if let [only @ (_, path)] = &*named
            && path.as_str() == target
            && path != from
        {
            return vec![only.clone()];
        }
        let beside = || RelativePath::parse(&format!("{}/{target}", from.parent()));
        let (beside, end) =
            (is_quoted.then(beside).flatten(), target.trim_start_matches(['.', '/']));
        let nearness = |path: &RelativePath| {
            let whole = path.as_str().as_bytes();
            let (before, own) = whole.split_at(whole.len().saturating_sub(end.len()));
            match before.last() {
                _ if path == from => None,
                _ if Some(path) == beside.as_ref() => Some(usize::MAX),
                _ if !own.eq_ignore_ascii_case(end.as_bytes()) => None,
                None => Some(usize::MAX - 1),
                Some(&last) => (last == b'/').then(|| from.shared_folders(path)),
            }
        };
        let mut ranked: Vec<_> =
            named.iter().filter_map(|it| nearness(&it.1).map(|rank| (it.clone(), rank))).collect();
        for Alias { written, real } in self.or_note(self.snapshot.aliases_for(&target)) {
            let file = self.files_named(real.name()).iter().find(|it| it.1 == real).cloned();
            ranked.extend(file.filter(|it| it.1 != *from).zip(nearness(&written)));
        }
        let best = ranked.iter().map(|(_, rank)| *rank).max();
        let mut seen = HashSet::default();
        ranked.retain(|((id, _), rank)| Some(*rank) == best && seen.insert(*id));
        ranked.into_iter().map(|(file, _)| file).collect()
    }

    fn files_named(&self, name: &str) -> Rc<[(FileId, RelativePath)]> {
        self.files_by_name.get(name, || self.or_note(self.snapshot.files_named(name)).into())
    }
}

/// Where an include is found without an index.
pub fn include_on_disk(
    root: &Root,
    from: &RelativePath,
    include: &Include,
) -> Option<RelativePath> {
    match include.kind {
        IncludeKind::Macro => None,
        kind => file_on_disk(root, from, &include.target, kind == IncludeKind::Quote),
    }
}

/// Beside the file if the target is quoted, else at the root.
fn file_on_disk(
    root: &Root,
    from: &RelativePath,
    target: &str,
    is_quoted: bool,
) -> Option<RelativePath> {
    let target = target.replace('\\', "/");
    if target.starts_with('/') {
        return None;
    }
    let beside = is_quoted.then(|| format!("{}/{target}", from.parent()));
    let mut places =
        beside.into_iter().chain([target]).filter_map(|path| RelativePath::parse(&path));
    places.find_map(|path| root.real_file(&path))
}

/// What a file includes or imports as a header, each with whether it is in quotes.
pub fn headers<'a>(
    includes: &'a [Include],
    imports: &'a [Import],
) -> impl Iterator<Item = (&'a str, bool)> {
    let included = includes.iter().map(|it| (it.target.as_str(), it.kind != IncludeKind::Angle));
    let units =
        imports.iter().filter(|it| it.kind == ImportKind::HeaderUnit).map(|it| &it.resolved);
    included.chain(units.map(|name| (name.trim_matches(['<', '>', '"']), !name.starts_with('<'))))
}
