//! Which file an `#include` means. Every tool asks here.

use std::rc::Rc;

use foldhash::HashSet;

use super::library::Library;
use super::vantage::Vantage;
use crate::project::{BuildSettings, RelativePath};
use crate::store::FileId;
use crate::syntax::expand::Expansion;
use crate::syntax::facts::{Facts, Import, ImportKind, Include, IncludeKind};

/// A project may have files of these names, but `<name.h>` means the system's.
const SYSTEM_HEADERS: &str = "alloca assert complex ctype dirent dlfcn errno fcntl features fenv float inttypes io limits \
    locale malloc math memory netdb poll pthread sched semaphore setjmp signal stdarg stdbool stddef stdint \
    stdio stdlib string strings termios time unistd wchar wctype windows";
/// A bare `<name.h>` that fits more files equally well, none of them near, means none of them.
const MOST_FAR_NAMESAKES: usize = 4;

pub trait FileNames {
    /// By the last part of the path, in any case.
    fn files_named(&self, name: &str) -> Rc<[(FileId, RelativePath)]>;

    fn build_settings(&self) -> &BuildSettings;

    /// The paths that `target` could have through symbolic links, each with the path that it leads to.
    fn aliases_for(&self, _target: &str) -> Vec<(RelativePath, RelativePath)> {
        Vec::new()
    }

    /// Beside the file, else on its include path, else at the root, else the nearest whose path ends in `target`.
    fn included_files(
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
        let settings = self.build_settings();
        let named = self.files_named(target.rsplit('/').next().unwrap_or_default());
        if let [only @ (_, path)] = &*named
            && path.as_str() == target
            && path != from
            && !is_system
        {
            return vec![only.clone()];
        }
        let beside = || RelativePath::parse(&format!("{}/{target}", from.parent()));
        let (beside, end) =
            (is_quoted.then(beside).flatten(), target.trim_start_matches(['.', '/']));
        let is_absolute = target.starts_with('/') || target.contains(":/");
        let nearness = |path: &RelativePath| {
            let whole = path.as_str().as_bytes();
            let (before, own) = whole.split_at(whole.len().saturating_sub(end.len()));
            let by_name = match before.last() {
                _ if path == from => return None,
                _ if Some(path) == beside.as_ref() => return Some((usize::MAX, 0)),
                // Generated files, such as those of a unity build, name their sources in full.
                _ if is_absolute
                    && target.strip_suffix(path.as_str()).is_some_and(|it| it.ends_with('/')) =>
                {
                    return Some((0, whole.len()));
                }
                _ if !own.eq_ignore_ascii_case(end.as_bytes()) => return None,
                None => usize::MAX,
                Some(b'/') => from.shared_folders(path),
                Some(_) => return None,
            };
            let by_flags =
                settings.precedence(from, path.as_str().get(..before.len().saturating_sub(1))?);
            (by_flags > 0 || !is_system || path.is_in_further_root()).then_some((by_flags, by_name))
        };
        let mut ranked: Vec<_> =
            named.iter().filter_map(|it| nearness(&it.1).map(|rank| (it.clone(), rank))).collect();
        for (written, real) in self.aliases_for(&target) {
            let file = self.files_named(real.name()).iter().find(|it| it.1 == real).cloned();
            ranked.extend(file.filter(|it| it.1 != *from).zip(nearness(&written)));
        }
        let best = ranked.iter().map(|(_, rank)| *rank).max();
        let mut seen = HashSet::default();
        ranked.retain(|((id, _), rank)| Some(*rank) == best && seen.insert(*id));
        if !is_quoted
            && !target.contains('/')
            && best < Some((0, 2))
            && ranked.len() > MOST_FAR_NAMESAKES
        {
            return Vec::new();
        }
        ranked.into_iter().map(|(file, _)| file).collect()
    }

    /// What the build includes before the file's first line.
    fn forced_includes(&self, from: &RelativePath) -> Vec<FileId> {
        let forced =
            self.build_settings().flags_for(from).into_iter().flat_map(|it| &it.forced_includes);
        forced.flat_map(|target| self.included_files(from, target, false)).map(|it| it.0).collect()
    }
}

/// Links are left out, since no event says that one now leads elsewhere.
impl FileNames for Library<'_> {
    fn files_named(&self, name: &str) -> Rc<[(FileId, RelativePath)]> {
        self.files_by_name.get(name, || self.or_note(self.sources.files_named(name)).into())
    }

    fn build_settings(&self) -> &BuildSettings {
        self.settings()
    }
}

/// What a file includes or imports as a header, each with whether it is in quotes.
pub fn headers<'a>(
    includes: &'a [Include],
    imports: &'a [Import],
) -> impl Iterator<Item = (&'a str, bool)> {
    let included = includes.iter().flat_map(|it| {
        let written =
            it.named.is_empty().then_some((it.target.as_str(), it.kind != IncludeKind::Angle));
        it.named.iter().map(|(target, is_quoted)| (target.as_str(), *is_quoted)).chain(written)
    });
    let units =
        imports.iter().filter(|it| it.kind == ImportKind::HeaderUnit).map(|it| &it.resolved);
    included.chain(units.map(|name| (name.trim_matches(['<', '>', '"']), !name.starts_with('<'))))
}

/// For each include of the file, the headers that its macro may name.
pub(super) fn named_by_macros(facts: &Facts, vantage: &Vantage) -> Vec<Vec<(String, bool)>> {
    let header = |expansion: Expansion| {
        let text: String = expansion.tokens.iter().map(|it| &*it.text).collect();
        let between = |open, close| Some(text.strip_prefix(open)?.strip_suffix(close)?.to_owned());
        between('"', '"').map(|it| (it, true)).or_else(|| Some((between('<', '>')?, false)))
    };
    let named = |include: &Include| match include.kind {
        IncludeKind::Macro => vantage
            .expansions(&include.target, 0, include.line, true)
            .into_iter()
            .flatten()
            .filter_map(header)
            .collect(),
        _ => Vec::new(),
    };
    facts.includes.iter().map(named).collect()
}
